//! Plays a take on a real engine, a quantum at a time, and winds back to any moment of it.

use std::collections::VecDeque;

use dalsegno::tools;
use dalsegno_author::Message;
use dalsegno_core::conductor::Conductor;
use dalsegno_format::QUANTUM;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_perform::{Input, Rig, Step, Timeline};

use crate::log::Log;
use crate::take::{Deed, Take};

/// The frames that the scope and the spectrum look back over.
pub const SCOPE: usize = 4096;
const QUANTUM_FRAMES: u64 = QUANTUM as u64;

pub struct Deck {
    pub input: Input,
    pub take: Take,
    pub rig: Rig,
    pub log: Log,
    /// The first deed that has not been carried out.
    next: usize,
    /// The frame of the take on which the present engine began.
    origin: u64,
    /// The furthest that the take has been played.
    pub played: u64,
    /// How often the log has begun again.
    pub windings: u64,
    /// Time stands still.
    pub held: bool,
    /// Interleaved stereo to be heard beside the take, and no part of it.
    pub preview: VecDeque<f32>,
    pub scope: VecDeque<f32>,
}

fn rig_for(take: &Take) -> Result<Rig, Vec<Message>> {
    let mut rig =
        Rig::new(&take.config, None).map_err(|error| vec![Message::error("the engine", error.to_string())])?;
    take.names.iter().for_each(|name| rig.words.remember(NameId::of(name), name));
    tools::begin_trace(&mut rig.renderer);
    Ok(rig)
}

impl Deck {
    pub fn new(input: Input, timeline: Option<Timeline>) -> Result<Self, Vec<Message>> {
        let take = Take::new(&input, timeline)?;
        let (rig, scope) = (rig_for(&take)?, vec![0.0; SCOPE].into());
        let (log, preview) = Default::default();
        let mut deck =
            Self { input, take, rig, log, next: 0, origin: 0, played: 0, windings: 0, held: false, preview, scope };
        deck.carry_out_until(1, |_, _| {});
        Ok(deck)
    }

    pub fn conductor(&self) -> &Conductor {
        tools::conductor(&self.rig.renderer)
    }

    /// The first frame of the take that has not been played.
    pub fn now(&self) -> u64 {
        self.origin + self.conductor().frame()
    }

    /// The end of all that has been played or is still to come.
    pub fn length(&self) -> u64 {
        self.played.max(self.take.deeds.last().map_or(0, |deed| deed.frame))
    }

    pub fn deeds_ahead(&self) -> usize {
        self.take.deeds.len() - self.next
    }

    /// What the game last wrote to a global register, if that was among its last thousand calls.
    pub fn last_write(&self, name: NameId) -> Option<u8> {
        self.take.deeds[..self.next].iter().rev().take(1000).find_map(|deed| match deed.step {
            Step::Command(Command::Set { register, value }) if register == name => Some(value),
            _ => None,
        })
    }

    /// Carries out the deeds before `end`. `reach` takes the engine to the frame of each.
    fn carry_out_until(&mut self, end: u64, mut reach: impl FnMut(&mut Self, u64)) {
        while let Some(deed) = self.take.deeds.get(self.next).filter(|deed| deed.frame < end).cloned() {
            reach(self, deed.frame);
            self.next += 1;
            self.carry_out(&deed.step);
        }
    }

    fn carry_out(&mut self, step: &Step) {
        if let Err(error) = self.rig.carry_out(step) {
            self.log.complain(self.now(), error.to_string());
        }
        self.read_events();
    }

    fn read_events(&mut self) {
        let Rig { renderer, words, engine, .. } = &mut self.rig;
        let events: Vec<_> = tools::take_trace(renderer).collect();
        events.iter().for_each(|event| self.log.note(event, self.origin, tools::conductor(renderer), words));
        // The game's own events are of no use here, but reading them also frees retired banks.
        while engine.poll().is_some() {}
    }

    /// Plays one quantum, as interleaved stereo.
    pub fn play(&mut self) -> [f32; 2 * QUANTUM] {
        let mut block = [0.0; 2 * QUANTUM];
        if !self.held {
            let end = self.now() + QUANTUM_FRAMES;
            self.carry_out_until(end, |deck, frame| tools::run_until(&mut deck.rig.renderer, frame - deck.origin));
            self.rig.renderer.render(&mut block);
            self.read_events();
            self.played = self.played.max(end);
        }
        let extra = self.preview.drain(..block.len().min(self.preview.len()));
        block.iter_mut().zip(extra).for_each(|(sample, extra)| *sample = (*sample + extra).clamp(-1.0, 1.0));
        self.scope.drain(..QUANTUM);
        self.scope.extend(block.chunks(2).map(|frame| (frame[0] + frame[1]) / 2.0));
        block
    }

    /// Does something now. Whatever the take held after this moment is given up for the new outcome.
    fn add(&mut self, deed: Deed) {
        self.played = self.now();
        self.take.deeds.truncate(self.next);
        self.take.deeds.push(Deed { frame: self.played, ..deed });
        self.carry_out_until(self.played + 1, |_, _| {});
    }

    pub fn command(&mut self, command: Command) {
        self.add(Deed { frame: 0, step: Step::Command(command), line: None });
    }

    /// Does what a line of a timeline says.
    pub fn obey(&mut self, line: &str) -> Result<(), Vec<Message>> {
        let deeds = self.take.read(&self.input, line)?;
        self.take.names.iter().for_each(|name| self.rig.words.remember(NameId::of(name), name));
        deeds.into_iter().for_each(|deed| self.add(deed));
        Ok(())
    }

    /// Plays on in a rebuilt bank.
    pub fn reload(&mut self, input: Input) {
        let old = std::mem::replace(&mut self.input, input.clone());
        self.take.replace_bank(&old, &input);
        self.log.branches.clear();
        if old.bank().about.name.id() == input.bank().about.name.id() {
            self.carry_out(&Step::Load(Box::new(input)));
        } else {
            // An engine would take it for a second bank.
            self.wind_to(self.now());
        }
    }

    /// Goes to any moment by playing the take silently from its start. A silent engine cannot go on aloud, so a fresh
    /// one takes over from a save.
    pub fn wind_to(&mut self, frame: u64) {
        let frame = frame.min(self.length()) / QUANTUM_FRAMES * QUANTUM_FRAMES;
        let (Ok(silent), Ok(fresh)) = (rig_for(&self.take), rig_for(&self.take)) else { return };
        (self.rig, self.log, self.next, self.origin) = (silent, Log::default(), 0, 0);
        self.windings += 1;
        // The deeds of frame 0 belong to the beginning: they load the bank.
        self.carry_out_until(frame.max(1), Self::skip_to);
        if frame == 0 {
            return;
        }
        self.skip_to(frame);
        const HANDOVER: &str = "";
        self.carry_out(&Step::Save(HANDOVER.to_owned()));
        let mut saves = std::mem::replace(&mut self.rig, fresh).saves;
        let save = saves.remove(HANDOVER).unwrap_or_default();
        (self.rig.saves, self.origin) = (saves, frame);
        // A save holds neither banks nor the parts that were silenced for listening.
        let lasts =
            |step: &&Step| matches!(step, Step::Load(_) | Step::Unload(_) | Step::Command(Command::Silence { .. }));
        let lasting: Vec<_> =
            self.take.deeds[..self.next].iter().map(|deed| &deed.step).filter(lasts).cloned().collect();
        for step in lasting.into_iter().chain([Step::RestoreBytes { save, everything: true }]) {
            self.rig.carry_out(&step).unwrap_or_else(|error| self.log.complain(frame, error.to_string()));
        }
        tools::take_trace(&mut self.rig.renderer).for_each(drop);
    }

    fn skip_to(&mut self, frame: u64) {
        while self.now() < frame {
            // In short steps, so that the events waiting to be read stay few.
            let frames = (frame - self.now()).min(self.take.config.rate.into());
            tools::skip(&mut self.rig.renderer, frames);
            self.read_events();
        }
    }

    /// The take as a timeline.
    pub fn timeline(&self) -> String {
        self.take.text(self.length(), &self.rig.words)
    }
}
