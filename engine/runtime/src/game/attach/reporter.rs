//! Gathers what an attached tool is told.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;

use dalsegno_core::link::BASE_SLOT;
use dalsegno_format::QUANTUM;
use dalsegno_format::name::NameId;

use crate::game::note::Note;
use crate::game::overheard::Overheard;
use crate::game::record;
use crate::game::shared::Shared;
use crate::game::transcript::{data_lines, data_of};
use crate::inspect::Inspector;
use crate::protocol::{Held, Landed, Report, Said};
use crate::render::{Done, Relayed};
use crate::timeline::Call;

/// The bytes of imports that one report spells out. A recording goes without any more.
const MAX_IMPORTED: usize = 16 << 20;

pub(super) struct Reporter {
    pub inspector: Inspector,
    relayed: Relayed,
    /// By serial, until they land.
    expected: VecDeque<(u64, Overheard)>,
    /// How many lost events the tool knows of.
    lost: u64,
}

impl Reporter {
    pub(super) fn new(inspector: Inspector, relayed: Relayed) -> Self {
        Self { inspector, relayed, expected: VecDeque::new(), lost: 0 }
    }

    /// With the output's bytes.
    pub(super) fn report(&mut self, shared: &Shared, focus: Option<NameId>, wants_output: bool) -> (Report, Vec<u8>) {
        // Counted first, so that each has its line by the time of the lock.
        let landed = self.relayed.calls.slots();
        let mut state = shared.lock();
        let banks = state.banks.current().map(|it| &it.linked).filter(|it| it.slot != BASE_SLOT);
        let banks =
            banks.map(|it| Held { serial: it.serial, name: it.about.name.id(), checksum: it.checksum() }).collect();
        let (frame, overheard) = (state.status.get().rendered, state.overheard.as_mut().map(std::mem::take));
        drop(state);
        self.expected.extend(overheard.into_iter().flatten());

        let view = focus.map(|_| self.inspector.view().clone());
        focus.into_iter().for_each(|focus| self.inspector.ask(focus));
        let (events, lost) = (self.inspector.events().collect(), self.inspector.lost());
        let lost = lost - std::mem::replace(&mut self.lost, lost);
        let (calls, has_gap) = (self.calls(landed), self.relayed.flags.has_gap.swap(false, Ordering::Relaxed));
        self.relayed.flags.wants_output.store(wants_output, Ordering::Relaxed);
        let (channels, output) = self.output();
        (Report { frame, view, banks, events, lost, calls, has_gap, channels }, output)
    }

    fn calls(&mut self, count: usize) -> Vec<(u64, Landed)> {
        let (mut calls, mut room) = (Vec::with_capacity(count), MAX_IMPORTED);
        for _ in 0..count {
            let Ok(&(frame, done)) = self.relayed.calls.peek() else { break };
            match done {
                Done::Command(command) => calls.push((frame, Landed::Command(command))),
                Done::Other(serial) => {
                    // Those before it were lost in a gap.
                    while self.expected.pop_front_if(|(expected, _)| *expected < serial).is_some() {}
                    if matches!(self.expected.front(), Some((own, Overheard::Opening(_, save))) if *own == serial && save.get().is_none())
                    {
                        break;
                    }
                    while let Some((_, overheard)) = self.expected.pop_front_if(|(expected, _)| *expected == serial) {
                        calls.extend(spell(overheard, &mut room).map(|landed| (frame, landed)));
                    }
                }
                Done::Continued | Done::Gap => {}
            }
            _ = self.relayed.calls.pop();
        }
        calls
    }

    /// The whole quanta that have one count of channels.
    fn output(&mut self) -> (u8, Vec<u8>) {
        let (ring, mut bytes) = (&mut self.relayed.output, Vec::new());
        let length = ring.peek().map_or(0, |length| *length as usize);
        while ring.peek().is_ok_and(|next| *next as usize == length)
            && let Ok(quantum) = ring.read_chunk(1 + length)
        {
            bytes.extend(quantum.into_iter().skip(1).flat_map(f32::to_le_bytes));
        }
        ((length / QUANTUM) as u8, bytes)
    }
}

fn spell(overheard: Overheard, room: &mut usize) -> Option<Landed> {
    let mut say = |Note { topic, line, import }| {
        *room = room.checked_sub(import.as_ref().map_or(0, |import| data_of(import).len()))?;
        let lines: Vec<_> = import.iter().flat_map(data_lines).chain([line]).collect();
        Some(Said { topic, text: lines.join("\n") }).filter(|said| !said.text.is_empty())
    };
    match overheard {
        Overheard::Call(note) => say(note).map(Landed::Said),
        Overheard::Opening(notes, save) => {
            let save = save.get().filter(|save| !save.is_empty())?.into();
            let restore = Note::plain(record::line(Call::RestoreBytes { save, everything: true, keep: Vec::new() }));
            Some(Landed::Opening(notes.into_iter().chain([restore]).filter_map(say).collect()))
        }
    }
}
