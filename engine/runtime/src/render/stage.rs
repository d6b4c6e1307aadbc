//! A conductor joined to a mixer: all of the state that decides the samples.

use dalsegno_core::conductor::{Conductor, Coordinates};
use dalsegno_core::output::Output;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Bank, Index};
use dalsegno_format::event::Event;
use dalsegno_format::run::{BankSlot, Run};

use super::report::Reporter;
use crate::config::Config;
use crate::stream::Streams;
use dalsegno_mixer::{Mixer, MixerSettings, Rack};

/// A recording begins on a fresh stage, as its replay will.
pub(crate) struct Stage {
    pub conductor: Conductor,
    pub mixer: Mixer,
    /// Has the layout that the mixer takes when this quantum ends, and then the old one, until that is sent away.
    incoming: Option<Box<Mixer>>,
    pub outgoing: Option<Box<Mixer>>,
    pub streams: Streams,
    /// The engine's frame on which the conductor's count began.
    pub origin: u64,
}

/// Sends the conductor's runs to the mixer, and its events to the game.
pub(crate) struct Wiring<'a> {
    mixer: &'a mut Mixer,
    pub streams: &'a mut Streams,
    reporter: &'a mut Reporter,
    origin: u64,
}

impl Output for Wiring<'_> {
    fn run(&mut self, run: &Run, bank: &Bank) {
        self.runs(&[(*run, bank)]);
    }

    fn runs(&mut self, runs: &[(Run, &Bank)]) {
        self.mixer.run(runs, self.streams);
    }

    fn expect(&mut self, slot: BankSlot, bank: &Bank, sample: Index, frame: u32) {
        self.streams.expect(slot, bank, sample, frame);
    }

    fn is_watching(&self) -> bool {
        self.reporter.watcher.is_some()
    }

    fn event(&mut self, event: &Event) {
        self.reporter.event(Event { frame: self.origin + event.frame, ..*event });
    }
}

impl Stage {
    pub(crate) fn new(config: &Config, streams: Streams) -> Box<Self> {
        let capacities = config.capacities();
        let settings = Self::mixer_settings(config);
        let mut conductor = Conductor::new(config.rate, config.seed, &capacities);
        conductor.set_coordinates(Coordinates(config.axes, config.unit));
        Box::new(Self { conductor, mixer: Mixer::new(&settings), incoming: None, outgoing: None, streams, origin: 0 })
    }

    pub(crate) fn mixer_settings(config: &Config) -> MixerSettings {
        let capacities = config.capacities();
        MixerSettings {
            rate: config.rate,
            layout: config.speakers,
            quality: config.quality,
            // The last is for the edges of joins.
            voice_slots: capacities.voice_slots() + 1,
            buses: config.buses as usize,
            vector_unit: config.vector_unit,
            dry: config.dry,
        }
    }

    pub(crate) fn install(&mut self, rack: Option<Box<Rack>>) {
        if let Some(rack) = rack.filter(|_| dalsegno_core::link::EFFECTS) {
            self.incoming.as_deref_mut().unwrap_or(&mut self.mixer).install(rack);
        }
    }

    /// Takes a mixer whose layout is to follow, and leaves in its place any that was waiting to.
    pub(crate) fn expect_speakers(&mut self, mixer: &mut Option<Box<Mixer>>) {
        std::mem::swap(&mut self.incoming, mixer);
        self.incoming.iter_mut().zip(mixer).for_each(|(new, passed_over)| new.take_game_effects(passed_over));
        // With nothing to fade out, what starts on this frame is heard whole.
        if self.mixer.is_silent() && self.frame().is_multiple_of(QUANTUM as u64) {
            self.change_speakers();
        }
    }

    /// Between quanta, takes the layout that waits, if any. True if it has, and the last quantum must be faded out.
    pub(crate) fn change_speakers(&mut self) -> bool {
        let is_free = cfg!(feature = "surround") && self.outgoing.is_none();
        let Some(mut other) = self.incoming.take_if(|_| is_free) else { return false };
        self.mixer.take_layout(&mut other);
        self.outgoing = Some(other);
        true
    }

    /// Takes the game's effects from a stage that it replaces.
    pub(crate) fn take_game_effects(&mut self, old: &mut Self) {
        old.incoming.iter_mut().for_each(|incoming| self.mixer.take_game_effects(incoming));
        self.mixer.take_game_effects(&mut old.mixer);
    }

    /// The first frame that has not been decided.
    pub(crate) fn frame(&self) -> u64 {
        self.origin + self.conductor.frame()
    }

    pub(crate) fn wired<'a>(&'a mut self, reporter: &'a mut Reporter) -> (&'a mut Conductor, Wiring<'a>) {
        let Self { conductor, mixer, streams, origin, .. } = self;
        (conductor, Wiring { mixer, streams, reporter, origin: *origin })
    }

    pub(crate) fn advance(&mut self, frame: u64, reporter: &mut Reporter) {
        if frame > self.frame() {
            let (conductor, mut out) = self.wired(reporter);
            conductor.advance(frame - out.origin, &mut out);
        }
    }

    /// Mixes the quantum whose end has just been reached.
    pub(crate) fn finish(&mut self, out: &mut [f32], reporter: &mut Reporter) {
        self.mixer.finish(&self.conductor.mix(), out);
        let start = self.frame() - QUANTUM as u64;
        if cfg!(feature = "feeds") {
            reporter.taps.iter_mut().for_each(|tap| tap.copy(&self.mixer));
            if start.is_multiple_of(8 * QUANTUM as u64) {
                self.streams.feeds.follow(&self.conductor);
            }
        }
        self.streams.end_quantum(|bank, sample| reporter.starved(start, bank, sample));
        reporter.measure(out);
        reporter.follow_music(&self.conductor, start, self.frame());
    }
}
