//! Plays a take on a real engine, a quantum at a time, and winds back to any moment of it.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use dalsegno::inspect::Overrides;
use dalsegno::tools;
use dalsegno_author::Message;
use dalsegno_format::QUANTUM;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_perform::{Cue, Input, Operation, Rig, Timeline};

use crate::link::{Link, Reading};
use crate::log::Log;
use crate::take::Take;

/// The frames that the scope and the spectrum look back over.
pub const SCOPE: usize = 4096;
const QUANTUM_FRAMES: u64 = QUANTUM as u64;

pub struct Deck {
    pub input: Input,
    pub take: Take,
    rig: Rig,
    log: Log,
    /// They are no part of the take.
    overrides: Overrides,
    /// The first cue that has not been carried out.
    next: usize,
    /// The frame of the take on which the present engine began.
    origin: u64,
    /// The furthest that the take has been played.
    played: u64,
    /// Time stands still.
    pub held: bool,
    /// While the window shows a game, it stands still too, and goes on having this build loaded.
    aside: Option<Input>,
    /// Interleaved stereo to be heard beside the take, and no part of it.
    pub preview: VecDeque<f32>,
    scope: VecDeque<f32>,
}

/// What the window shows of the take.
pub struct Progress {
    /// The end of all that has been played or is still to come.
    pub length: u64,
    pub cues_ahead: usize,
    pub held: bool,
    /// The last [`SCOPE`] frames, in mono.
    pub scope: Vec<f32>,
}

fn rig_for(take: &Take) -> Result<Rig, Vec<Message>> {
    let failed = |error: dalsegno::Error| vec![Message::error("the engine", error.to_string())];
    let mut rig = Rig::new(&take.config, None).map_err(failed)?;
    take.names.iter().for_each(|name| rig.words.remember(NameId::of(name), name));
    rig.engine.measure_loudness(true).map_err(failed)?;
    rig.renderer.set_output_speakers(dalsegno::Layout::Stereo);
    rig.watch().map_err(failed)?;
    Ok(rig)
}

impl Deck {
    pub fn new(input: Input, timeline: Option<Timeline>) -> Result<Self, Vec<Message>> {
        let take = Take::new(&input, timeline)?;
        let (rig, scope) = (rig_for(&take)?, vec![0.0; SCOPE].into());
        let (log, overrides, preview) = Default::default();
        let mut deck = Self {
            input,
            take,
            rig,
            log,
            overrides,
            next: 0,
            origin: 0,
            played: 0,
            held: false,
            aside: None,
            preview,
            scope,
        };
        deck.carry_out_until(1, |_, _| {});
        Ok(deck)
    }

    /// The first frame of the take that has not been played.
    fn now(&self) -> u64 {
        self.origin + tools::frame(&self.rig.renderer)
    }

    fn length(&self) -> u64 {
        self.played.max(self.take.cues.last().map_or(0, |cue| cue.frame))
    }

    pub fn progress(&self) -> Progress {
        let (cues_ahead, scope) = (self.take.cues.len() - self.next, self.scope.iter().copied().collect());
        Progress { length: self.length(), cues_ahead, held: self.held, scope }
    }

    pub fn set_aside(&mut self) {
        self.aside = Some(self.input.clone());
    }

    pub fn is_set_aside(&self) -> bool {
        self.aside.is_some()
    }

    /// Goes on from where it was set aside, in the latest build.
    pub fn resume(&mut self) {
        if let Some(loaded) = self.aside.take().filter(|loaded| !Arc::ptr_eq(loaded.bank(), self.input.bank())) {
            let latest = std::mem::replace(&mut self.input, loaded);
            self.load(latest);
        }
    }

    /// Carries out the cues before `end`. `reach` takes the engine to the frame of each.
    fn carry_out_until(&mut self, end: u64, mut reach: impl FnMut(&mut Self, u64)) {
        while let Some(cue) = self.take.cues.get(self.next).filter(|cue| cue.frame < end).cloned() {
            reach(self, cue.frame);
            self.next += 1;
            self.carry_out(&cue.operation);
        }
    }

    fn carry_out(&mut self, operation: &Operation) {
        if let Operation::Command(command) = operation {
            self.log.note_command(command);
        }
        if let Err(error) = self.rig.carry_out(operation) {
            self.log.complain(self.now(), error.to_string());
        }
        self.read_events();
    }

    fn read_events(&mut self) {
        self.rig.events().iter().for_each(|event| self.log.note(event, self.origin, &self.rig.words));
    }

    /// Plays one quantum, as interleaved stereo.
    pub fn play(&mut self) -> [f32; 2 * QUANTUM] {
        let mut block = [0.0; 2 * QUANTUM];
        if !self.held && self.aside.is_none() {
            let end = self.now() + QUANTUM_FRAMES;
            self.carry_out_until(end, |deck, frame| tools::run_until(&mut deck.rig.renderer, frame - deck.origin));
            self.rig.renderer.render(&mut block);
            self.read_events();
            // Any call passes on the banks that the renderer has let go.
            self.rig.engine.pump();
            self.played = self.played.max(end);
        }
        let extra = self.preview.drain(..block.len().min(self.preview.len()));
        block.iter_mut().zip(extra).for_each(|(sample, extra)| *sample = (*sample + extra).clamp(-1.0, 1.0));
        self.scope.drain(..QUANTUM);
        self.scope.extend(block.chunks(2).map(|frame| (frame[0] + frame[1]) / 2.0));
        block
    }

    /// Does something now. Whatever the take held after this moment is given up for the new outcome.
    fn add(&mut self, mut cue: Cue) {
        self.played = self.now();
        cue.frame = self.played;
        self.take.cues.truncate(self.next);
        self.take.cues.push(cue);
        self.carry_out_until(self.played + 1, |_, _| {});
    }

    /// Goes to any moment by playing the take silently from its start. A silent engine cannot go on aloud, so a fresh
    /// one takes over from a save.
    pub fn wind_to(&mut self, frame: u64) {
        let frame = frame.min(self.length()) / QUANTUM_FRAMES * QUANTUM_FRAMES;
        let (Ok(silent), Ok(fresh)) = (rig_for(&self.take), rig_for(&self.take)) else { return };
        (self.rig, self.log, self.next, self.origin) = (silent, Log::default(), 0, 0);
        // The cues of frame 0 belong to the beginning: they load the bank.
        self.carry_out_until(frame.max(1), Self::skip_to);
        if frame == 0 {
            return self.rig.set_overrides(&self.overrides);
        }
        self.skip_to(frame);
        const HANDOVER: &str = "";
        self.carry_out(&Operation::Save(HANDOVER.to_owned()));
        let mut saves = std::mem::replace(&mut self.rig, fresh).saves;
        let save = saves.remove(HANDOVER).unwrap_or_default();
        (self.rig.saves, self.origin) = (saves, frame);
        let lasting: Vec<_> = self.take.cues[..self.next]
            .iter()
            .map(|cue| &cue.operation)
            .filter(|it| it.outlasts_saves())
            .cloned()
            .collect();
        for operation in
            lasting.into_iter().chain([Operation::RestoreBytes { save, everything: true, keep: Vec::new() }])
        {
            self.rig.carry_out(&operation).unwrap_or_else(|error| self.log.complain(frame, error.to_string()));
        }
        self.rig.events();
        self.rig.set_overrides(&self.overrides);
    }

    fn skip_to(&mut self, frame: u64) {
        while self.now() < frame {
            // A second at a time, so that the events waiting to be read stay few.
            let frames = (frame - self.now()).min(self.take.config.rate.into());
            tools::skip(&mut self.rig.renderer, frames);
            self.read_events();
        }
    }

    /// The take as a timeline, with whole paths.
    pub fn timeline(&self) -> String {
        self.take.text(self.length(), &self.rig.words, None)
    }

    /// The same for this file, with paths that lead from there.
    pub fn timeline_for(&self, file: &Path) -> String {
        self.take.text(self.length(), &self.rig.words, file.parent())
    }
}

impl Link for Deck {
    fn send(&mut self, commands: &[Command]) {
        for mut command in commands.iter().copied() {
            if self.overrides.absorb(&command) {
                self.rig.set_overrides(&self.overrides);
                continue;
            }
            // The window works in metres, and a timeline may have other coordinates.
            if let Command::Move { to, .. } = &mut command {
                to.position =
                    dalsegno::tools::Coordinates(self.take.config.axes, self.take.config.unit).of_game(to.position);
            }
            self.add(Cue::new(0, Operation::Command(command)));
        }
    }

    fn obey(&mut self, line: &str) -> Result<(), Vec<Message>> {
        let cues = self.take.read(&self.input, line)?;
        self.take.names.iter().for_each(|name| self.rig.words.remember(NameId::of(name), name));
        cues.into_iter().for_each(|cue| self.add(cue));
        Ok(())
    }

    fn set_overrides(&mut self, overrides: Overrides) {
        self.rig.set_overrides(&overrides);
        self.overrides = overrides;
    }

    fn load(&mut self, input: Input) {
        let old = std::mem::replace(&mut self.input, input.clone());
        if self.is_set_aside() {
            return;
        }
        let languages = self.take.replace_bank(&old, &input);
        self.log.branches.clear();
        if old.bank().about.name.id() == input.bank().about.name.id() {
            // The languages go first, so that a line which is being spoken goes on in its new recording.
            languages.into_iter().chain([input]).for_each(|bank| self.carry_out(&Operation::Load(Box::new(bank))));
            self.rig.words.drop_old_builds();
        } else {
            // An engine would take it for a second bank.
            self.wind_to(self.now());
        }
    }

    fn read(&mut self, focus: NameId) -> Reading<'_> {
        let mut view = self.rig.view(focus);
        view.frame += self.origin;
        let Self { take, input, rig, log, overrides, .. } = self;
        Reading { view, rate: take.config.rate, bank: input.bank(), words: &rig.words, log, overrides }
    }
}
