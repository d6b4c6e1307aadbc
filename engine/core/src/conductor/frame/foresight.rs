//! Works out where a playback will go on a frame that is a few frames off, by rehearsing that frame on copies.
//!
//! It follows the order of `drive`. What the game does until then cannot be known.

use std::ops::RangeInclusive;

use arrayvec::ArrayVec;

use super::state::Frame;
use crate::conductor::banks::{Asset, Banks};
use crate::conductor::ids::{PlaybackId, ScriptId};
use crate::conductor::lines::Lines;
use crate::conductor::music::{Opening, Waiting};
use crate::conductor::script::{Action, Rehearsal, Thread, Wait};
use crate::output::{Output, Probe};
use dalsegno_format::bank::{Bank, Grid, Op, Target};
use dalsegno_format::command::Command;
use dalsegno_format::event::{CodePlace, Event};
use dalsegno_format::run::Run;
use dalsegno_format::time::{Tick, Unit};

/// Where a playback's stems are next placed.
pub struct Destination {
    pub sequence: Asset,
    pub tick: Tick,
    /// It is the same playback that goes on there.
    pub is_jump: bool,
}

/// What has happened so far on the rehearsed frame.
struct Outcome {
    id: PlaybackId,
    tick: Tick,
    lines: Lines,
    has_jumped: bool,
    waiting: Option<Waiting>,
    /// Registers that have been written, the latest last.
    written: ArrayVec<(Asset, i32), 8>,
}

/// Shows a script the frame as it would be by then.
struct Foreseen<'a> {
    banks: &'a Banks,
    code: Asset,
    sequence: Asset,
    outcome: &'a Outcome,
}

impl Output for Foreseen<'_> {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, _: &Event) {}

    fn probe(&mut self) -> Option<&mut dyn Probe> {
        Some(self)
    }
}

impl Probe for Foreseen<'_> {
    fn steer(&mut self, place: CodePlace, value: i32) -> i32 {
        match self.banks.script(self.code).code[place.pc as usize] {
            Op::Get(Target::Register(index)) => {
                self.outcome.written.iter().rfind(|it| it.0 == Asset { index, ..self.code }).map_or(value, |it| it.1)
            }
            Op::Position(unit) => {
                let place = self.banks.sequence(self.sequence).time.bar_beat(self.outcome.tick);
                if unit == Unit::Bar { place.bar } else { place.beat }
            }
            _ => value,
        }
    }
}

/// Where a playback goes from one of these `ticks`, if it leaves its place there with no fade and no pickup.
pub fn destination(f: &mut Frame, id: PlaybackId, ticks: RangeInclusive<Tick>) -> Option<Destination> {
    let music = f.playbacks.timing(f.cx.as_ref(), id);
    let (asset, player, wraps) = (music.playback.sequence, music.playback.player, music.wraps());
    let sequence = f.cx.banks.sequence(asset);
    let (tick, mut lines) = (*ticks.end(), music.playback.transport.lines_within(sequence, &ticks));
    lines.end = ticks.contains(&sequence.end);
    let waiting = f.players.next_change(f.cx.as_ref(), f.playbacks, id).map(|change| change.waiting);
    let outcome = &mut Outcome { id, tick, lines, has_jumped: false, waiting, written: ArrayVec::new() };

    f.cx.random.rehearse(true);
    let mut own = f.cx.tree[id].script.map(|script| (script, Rehearsal::of(&f.scripts[script])));
    if let Some((_, rehearsal)) = &mut own
        && matches!(rehearsal.script.main.wait, Wait::Tick(tick) if ticks.contains(&tick))
    {
        let main = rehearsal.script.main;
        run(f, rehearsal, main, outcome);
    }
    if outcome.due(f).is_none() && outcome.tick >= sequence.end && wraps {
        outcome.jump(f, sequence.restart());
    }
    let players = f.cx.tree[player].script.map(|script| (script, Rehearsal::of(&f.scripts[script])));
    for (script, mut rehearsal) in own.into_iter().chain(players) {
        serve(f, script, &mut rehearsal, outcome);
    }
    f.cx.random.rehearse(false);

    let Some(waiting) = outcome.due(f) else {
        return outcome.has_jumped.then_some(Destination { sequence: asset, tick: outcome.tick, is_jump: true });
    };
    let from = (f.playbacks.timing(f.cx.as_ref(), id), outcome.tick);
    let Opening { sequence, tick, .. } =
        waiting.opening(f.cx.banks, &f.playbacks.places, f.cx.tree[player].bank, from)?;
    waiting.fade_out.or(waiting.fade_in).is_none().then_some(Destination { sequence, tick, is_jump: false })
}

impl Outcome {
    /// The switch that is carried out on this frame.
    fn due(&self, f: &Frame) -> Option<Waiting> {
        let music = f.playbacks.timing(f.cx.as_ref(), self.id);
        let is_last_chance = self.tick >= music.sequence.end && !music.wraps();
        self.waiting.filter(|waiting| is_last_chance || self.lines.has(waiting.grid))
    }

    fn jump(&mut self, f: &Frame, tick: Tick) {
        let music = f.playbacks.timing(f.cx.as_ref(), self.id);
        self.lines.merge(&music.playback.transport.lines_within(music.sequence, &(tick..=tick)));
        (self.tick, self.has_jumped) = (tick, true);
    }

    fn shown<'a, 'f: 'a>(&'a self, f: &Frame<'f>, code: Asset) -> Foreseen<'a> {
        Foreseen { banks: f.cx.banks, code, sequence: f.playbacks[self.id].sequence, outcome: self }
    }
}

fn serve(f: &mut Frame, script: ScriptId, rehearsal: &mut Rehearsal, outcome: &mut Outcome) {
    let (code, at_end) =
        (f.scripts[script].code, outcome.tick >= f.cx.banks.sequence(f.playbacks[outcome.id].sequence).end);
    let Some(mut round) = rehearsal.begin_round(f.cx.banks, outcome.lines.clone(), at_end) else { return };
    while outcome.due(f).is_none() {
        let mut probe = outcome.shown(f, code);
        let fired = round.next_to_fire(&mut rehearsal.interpreter(f.host_with(Some(&mut probe))));
        let Some((thread, Ok(()))) = fired else { return };
        run(f, rehearsal, thread, outcome);
    }
}

/// Runs a thread until it waits, or a switch is due.
fn run(f: &mut Frame, rehearsal: &mut Rehearsal, mut thread: Thread, outcome: &mut Outcome) {
    let (code, sequence) = (rehearsal.script.code, f.playbacks[outcome.id].sequence);
    let is_main = matches!(std::mem::replace(&mut thread.wait, Wait::Ready), Wait::Tick(_));
    loop {
        let mut probe = outcome.shown(f, code);
        let next = rehearsal.interpreter(f.host_with(Some(&mut probe))).next_action(&mut thread);
        let Ok(Some((_, action))) = next else { return };
        match action {
            Action::At(tick) if tick > outcome.tick => return,
            Action::EndPass => {
                outcome.lines.end = true;
                if outcome.waiting.is_some_and(|waiting| outcome.lines.has(waiting.grid)) {
                    return;
                }
            }
            Action::Seek { tick, pc } => {
                outcome.jump(f, tick);
                thread.pc = pc;
            }
            Action::Command(Command::Goto { label, .. }) => {
                if let Some(marker) = f.cx.banks.get(sequence.bank).label(sequence.index, label) {
                    outcome.jump(f, marker.tick);
                    thread.pc = if is_main { marker.pc } else { thread.pc };
                }
            }
            Action::Command(Command::Switch { switch, .. }) => {
                let playback = &f.playbacks[outcome.id];
                let is_playing = playback.counts_as == switch.to && switch.on != Some(Grid::End);
                let own = f.cx.tree[playback.player].bank;
                outcome.waiting = Waiting::of(f.cx.banks, own, switch, playback.counts_as).filter(|_| !is_playing);
            }
            Action::Set(Target::Variable(slot), value) => rehearsal.script.variables[usize::from(slot)] = value,
            Action::Set(Target::Register(index), value) => {
                _ = outcome.written.try_push((Asset { index, ..code }, value.clamp(0, 127)));
            }
            Action::Wait(_) | Action::End | Action::Play { wait: true, .. } | Action::Command(Command::Call { .. }) => {
                return;
            }
            _ => {}
        }
    }
}
