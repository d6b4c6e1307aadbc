//! What the music will do in the next few seconds.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dalsegno_format::event as core;

use super::events::Event;
use super::shared::Shared;
use super::waiting::wait_for;
use crate::error::{Error, ErrorKind, Result};
use crate::render::{Double, Job};
use crate::tally::{FORECASTS, Tally};

/// A forecast's time and memory grow with its length.
const MOST_SECONDS: f64 = 60.0;

/// The notes, beats, markers and jumps of the next few seconds, from [`Engine::forecast`](crate::Engine::forecast).
///
/// The renderer copies its state when it next runs. The first call of [`Self::events`] after that plays the copy ahead
/// in silence, on the caller's thread.
///
/// ```
/// # use dalsegno::{Engine, EventKind, Forecast};
/// /// Once a frame: the seconds until the next cymbal.
/// fn wind_up(engine: &Engine, forecast: &mut Forecast) -> dalsegno::Result<Option<f64>> {
///     let (Some(events), clock) = (forecast.events(), engine.clock()) else { return Ok(None) };
///     let cymbal = events.iter().find(|it| it.kind == EventKind::NoteOn && it.key == 49 && it.frame > clock.heard);
///     let seconds = cymbal.map(|cymbal| clock.seconds_until(cymbal.frame));
///     if forecast.is_stale() || clock.seconds_until(forecast.frames().end) < 1.0 {
///         *forecast = engine.forecast(2.0)?;
///     }
///     Ok(seconds)
/// }
/// ```
#[must_use = "the events are collected from this"]
pub struct Forecast {
    shared: Arc<Shared>,
    number: u64,
    revision: u64,
    length: u64,
    made: OnceLock<Made>,
}

struct Made {
    frames: Range<u64>,
    /// As it stood before the first event.
    tally: Tally,
    reported: Vec<(core::Event, Tally)>,
    events: Vec<Event>,
}

impl Forecast {
    pub(super) fn new(shared: Arc<Shared>, seconds: f64) -> Result<Self> {
        if !FORECASTS {
            return Err(Error::new(ErrorKind::Argument, "the engine was built without `forecast`"));
        }
        if !(0.0..=MOST_SECONDS).contains(&seconds) {
            let message = format!("a forecast's length is {seconds} s, but must be from 0 to {MOST_SECONDS}");
            return Err(Error::new(ErrorKind::Argument, message));
        }
        let spare = shared.lock().outlook.spares.pop();
        let mut double = spare.unwrap_or_else(|| Double::new(&shared.config));
        let (number, revision) = {
            let state = &mut *shared.lock();
            state.outbox.reserve(true)?;
            let number = state.outlook.ask(&state.banks);
            double.number = number;
            state.start(Job::Forecast(double))?;
            (number, state.outlook.revision)
        };
        let length = libm::round(seconds * f64::from(shared.config.rate)) as u64;
        Ok(Self { shared, number, revision, length, made: OnceLock::new() })
    }

    fn made(&self) -> Option<&Made> {
        if FORECASTS && self.made.get().is_none() {
            let double = self.shared.lock().outlook.take(self.number);
            double.map(|double| self.made.get_or_init(|| self.make(double)));
        }
        self.made.get()
    }

    fn make(&self, mut double: Box<Double>) -> Made {
        let (frames, tally) = (double.frame()..double.frame() + self.length, double.tally);
        let reported = double.play_until(frames.end);
        let mut events = Vec::with_capacity(reported.len());
        // Other threads get their turns at the lock.
        for some in reported.chunks(256) {
            let state = self.shared.lock();
            some.iter().for_each(|(event, _)| Event::add_to(&mut events, event, &state.banks.words));
        }
        let state = &mut *self.shared.lock();
        state.outlook.put_away(double, &state.banks);
        Made { frames, tally, reported, events }
    }

    /// What every player will do, in order of frame, or `None` until the renderer has run. The kinds are notes of
    /// every part, beats, bars, markers, jumps, the starts and ends of sequences, and the music's `emit`s and writes.
    pub fn events(&self) -> Option<&[Event]> {
        self.made().map(|made| made.events.as_slice())
    }

    /// Waits for [`Self::events`], which takes about one buffer. It gives `None` if nothing is rendering.
    pub fn wait(&self, at_most: Duration) -> Option<&[Event]> {
        wait_for(at_most, || self.events())
    }

    /// The frames that it covers. They begin with the first that had not been rendered, and are empty until it is made.
    pub fn frames(&self) -> Range<u64> {
        self.made().map_or(0..0, |made| made.frames.clone())
    }

    /// Whether it can no longer be trusted. That is so from the moment at which the game makes a call that may change
    /// the music, such as giving a new value to a register that the score reads. It is also so once the music has
    /// departed from it for any other reason, and once all of it has been rendered.
    pub fn is_stale(&self) -> bool {
        let (made, state) = (self.made(), self.shared.lock());
        let status = state.status.get();
        let has_held = |made: &Made| {
            // The status may be older than the copy.
            let Some(count) = status.tally.count.checked_sub(made.tally.count) else { return true };
            let expected =
                (count as usize).checked_sub(1).map_or(Some(made.tally), |at| Some(made.reported.get(at)?.1));
            let is_overdue = made.reported.get(count as usize).is_some_and(|(next, _)| next.frame < status.rendered);
            expected == Some(status.tally) && !is_overdue && status.rendered < made.frames.end
        };
        state.outlook.revision != self.revision || !made.is_none_or(has_held)
    }

    pub(crate) fn reported(&self) -> impl Iterator<Item = &core::Event> {
        self.made().into_iter().flat_map(|made| &made.reported).map(|(event, _)| event)
    }
}

impl Drop for Forecast {
    fn drop(&mut self) {
        if FORECASTS && self.made.get().is_none() {
            let state = &mut *self.shared.lock();
            state.outlook.forget(self.number, &state.banks);
        }
    }
}

impl std::fmt::Debug for Forecast {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Forecast").finish_non_exhaustive()
    }
}
