//! A copy of all that decides what will play, which the game's thread runs ahead in silence.

use dalsegno_core::conductor::Conductor;
use dalsegno_core::output::Output;
use dalsegno_format::bank::Bank;
use dalsegno_format::event::Event;
use dalsegno_format::run::Run;

use super::schedule::Schedule;
use crate::config::Config;
use crate::tally::Tally;

pub(crate) struct Double {
    /// Counts the engine's forecasts.
    pub number: u64,
    pub conductor: Conductor,
    pub schedule: Schedule,
    pub origin: u64,
    pub tally: Tally,
}

/// Keeps the events, each with the tally that it makes.
struct Listener {
    events: Vec<(Event, Tally)>,
    origin: u64,
    tally: Tally,
}

impl Output for Listener {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn runs(&mut self, _: &[(Run, &Bank)]) {}

    fn event(&mut self, event: &Event) {
        let event = Event { frame: self.origin + event.frame, ..*event };
        if self.tally.add(&event) {
            self.events.push((event, self.tally));
        }
    }

    fn is_watching(&self) -> bool {
        false
    }
}

impl Double {
    pub(crate) fn new(config: &Config) -> Box<Self> {
        let conductor = Conductor::new(config.rate, config.seed, &config.capacities());
        let schedule = Schedule::new(config.scheduled());
        Box::new(Self { number: 0, conductor, schedule, origin: 0, tally: Tally::default() })
    }

    pub(crate) fn frame(&self) -> u64 {
        self.origin + self.conductor.frame()
    }

    /// Plays on to a frame just as the renderer will, voices and all: a stolen voice or the end of a sound can steer a
    /// script. Only the mixer is left out.
    pub(crate) fn play_until(&mut self, until: u64) -> Vec<(Event, Tally)> {
        let mut out = Listener { events: Vec::new(), origin: self.origin, tally: self.tally };
        while self.frame() < until {
            while let Some(command) = self.schedule.take_due(self.frame()) {
                if self.schedule.cancel(&command).is_none() {
                    self.conductor.command(command, &mut out);
                }
            }
            let to = self.schedule.next_frame().map_or(until, |due| due.min(until));
            self.conductor.advance(to - self.origin, &mut out);
        }
        out.events
    }
}
