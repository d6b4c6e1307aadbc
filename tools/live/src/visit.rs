//! What a tool does with one run of a game.

use std::collections::HashMap;

use dalsegno::Layout;
use dalsegno::protocol::{Held, MAX_ITEMS, Reply, Report, Request};
use dalsegno_format::command::Command;
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_perform::{Input, Operation};

use crate::connection::{Connection, Failure};
use crate::delivery::deliver;
use crate::glossary::Glossary;
use crate::news::{Game, News};
use crate::tape::{REEL_CALLS, REEL_SECONDS};

pub(crate) struct Visit {
    pub connection: Connection,
    pub game: Game,
    /// The game's frame when it began, and the tool's.
    origin: [u64; 2],
    glossary: Glossary,
    /// As the last report had them.
    banks: Vec<Held>,
    /// The last build that was offered in place of each bank, so that a refusal is not asked for again.
    offered: HashMap<NameId, (BankSerial, u32)>,
    /// The tool's frame on which the tape's reel was begun, and its calls. `None` if one is wanted.
    reel: Option<(u64, usize)>,
}

impl Visit {
    pub(crate) fn new(connection: Connection, game: Game, origin: [u64; 2]) -> Self {
        let (glossary, banks, offered, reel) = Default::default();
        Self { connection, game, origin, glossary, banks, offered, reel }
    }

    /// Gives the tool's frame.
    pub(crate) fn look(&mut self, look: &Request, input: &Input, news: &mut Vec<News>) -> Result<u64, Failure> {
        let (Reply::Report(mut report), output) = self.connection.ask(look, &[])? else {
            return Err(Failure::nonsense());
        };
        self.count_from_origin(&mut report);
        self.glossary.explain(&report, &[input.bank().clone()], &mut self.connection, news)?;
        self.banks.clone_from(&report.banks);
        if report.lost > 0 {
            news.push(News::Trouble(format!("{} events came faster than they could be taken", report.lost)));
        }
        if report.has_gap {
            news.push(News::Trouble(
                "calls came faster than they could be taken, so the recording begins again".into(),
            ));
        }
        let (frame, longest) = (report.frame, REEL_SECONDS * u64::from(self.game.config.rate));
        let has_room = |(start, calls): &(u64, usize)| *calls < REEL_CALLS && frame.saturating_sub(*start) < longest;
        self.reel = self
            .reel
            .map(|(start, calls)| (start, calls + report.calls.len()))
            .filter(has_room)
            .filter(|_| !report.has_gap);
        let output = output.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        news.push(News::Report(report, output.map(|it| if it.is_nan() { 0.0 } else { it.clamp(-1.0, 1.0) }).collect()));
        Ok(frame)
    }

    fn count_from_origin(&self, Report { frame, view, events, calls, .. }: &mut Report) {
        /// Centuries, so that no sum of frames overflows.
        const LAST: u64 = 1 << 50;
        let frames = events.iter_mut().map(|event| &mut event.frame).chain(calls.iter_mut().map(|call| &mut call.0));
        for frame in frames.chain(view.iter_mut().map(|view| &mut view.frame)).chain([frame]) {
            *frame = (frame.saturating_sub(self.origin[0]).min(LAST) + self.origin[1]).min(LAST);
        }
    }

    /// Begins a reel of the tape if one is due.
    pub(crate) fn keep_recording(&mut self, frame: u64) -> Result<(), Failure> {
        if self.reel.is_none() {
            self.connection.tell(&Request::Mark)?;
            self.reel = Some((frame, 0));
        }
        Ok(())
    }

    /// Replaces each of the game's banks of which `input` is another build. What the game has not loaded stays out.
    pub(crate) fn update(&mut self, input: &Input, news: &mut Vec<News>) -> Result<(), Failure> {
        let name = &input.bank().about.name;
        let has = |language: &str| self.held(NameId::of(&format!("{name}.{language}"))).is_some();
        let languages = input.bank().dialogue.spoken().iter().filter(|language| has(language.text()));
        // The languages go first, so that a line which is being spoken goes on in its new recording.
        let banks: Vec<_> = languages.filter_map(|it| input.language(it.id())?.ok()).chain([input.clone()]).collect();
        for bank in banks {
            let (name, checksum) = (&bank.bank().about.name, bank.bank().checksum());
            let Some(held) = self.held(name.id()).filter(|held| held.checksum != checksum) else { continue };
            if self.offered.get(&name.id()) != Some(&(held.serial, checksum)) {
                match self.load(&bank, news) {
                    Err(Failure::Refused(why)) => news.push(News::Trouble(format!("the game refused `{name}`: {why}"))),
                    outcome => outcome?,
                }
                self.offered.insert(name.id(), (held.serial, checksum));
            }
        }
        Ok(())
    }

    fn held(&self, name: NameId) -> Option<Held> {
        self.banks.iter().copied().find(|held| held.name == name)
    }

    fn load(&mut self, input: &Input, news: &mut Vec<News>) -> Result<(), Failure> {
        let held = self.held(input.bank().about.name.id()).filter(|_| !input.opened().is_import());
        if held.is_none_or(|held| held.checksum != input.bank().checksum()) {
            news.push(News::Sent(deliver(&mut self.connection, input.opened(), held.map(|held| held.serial))?));
            // Its serial is not known until the next report.
            self.banks.retain(|other| Some(*other) != held);
        }
        Ok(())
    }

    pub(crate) fn send(&mut self, commands: &[Command]) -> Result<(), Failure> {
        commands.chunks(MAX_ITEMS).try_for_each(|some| self.connection.tell(&Request::Send(some.to_vec())))
    }

    /// `saves` are what the tool's own `save` lines have made.
    pub(crate) fn carry_out(
        &mut self,
        operation: &Operation,
        saves: &mut HashMap<String, Vec<u8>>,
        news: &mut Vec<News>,
    ) -> Result<(), Failure> {
        let game = &mut self.connection;
        let mut restore = |save: &[u8], everything, keep: &[NameId]| {
            game.begin_upload().and_then(|()| game.upload(save))?;
            game.tell(&Request::Restore { everything, keep: keep.to_vec() })
        };
        match operation {
            Operation::Restore(slot, keep) => restore(saves.get(slot).map_or(&[], Vec::as_slice), false, keep),
            Operation::RestoreBytes { save, everything, keep } => restore(save, *everything, keep),
            Operation::Command(command) => self.send(&[*command]),
            Operation::OnBeat(cue) => game.tell(&Request::Cue(*cue)),
            Operation::Load(input) => self.load(input, news),
            Operation::Unload(name) => {
                self.banks.retain(|held| held.name != NameId::of(name));
                game.tell(&Request::Unload(NameId::of(name)))
            }
            Operation::Speakers(layout) => {
                let name = Layout::NAMED.iter().find(|(_, own)| own == layout).map_or("", |(name, _)| name);
                game.tell(&Request::Speakers(name.into()))
            }
            Operation::Save(slot) => {
                game.ask(&Request::Save, &[]).map(|(_, save)| drop(saves.insert(slot.clone(), save)))
            }
            Operation::Ask(_) => {
                Err(Failure::Refused("a game is not asked for `song`, `forecast` or `latency`".into()))
            }
        }
    }
}
