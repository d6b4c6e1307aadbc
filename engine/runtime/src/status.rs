//! What the renderer tells the game after each buffer, and what the game makes of it.

use std::time::Instant;

use crate::places::Places;
use arrayvec::ArrayVec;
use dalsegno_core::conductor::Conductor;
use dalsegno_format::command::{Handle, Subject};
use dalsegno_format::name::NameId;
use dalsegno_mixer::{Loudness, Meter, Mixer};

use crate::config::Config;

use crate::song::Legs;
use crate::tally::Tally;

/// Beats that are remembered: enough to span two seconds of latency at any sane tempo.
const BEATS: usize = 16;

/// What is being heard now. Frames count from the engine's first, as in events and [`crate::Batch::submit_at`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clock {
    /// Frames a second.
    pub rate: u32,
    /// The frame that is leaving the speakers. It moves smoothly between buffers, and never back unless the game
    /// [adds latency](crate::Engine::set_extra_latency).
    pub heard: u64,
    /// The first frame that has not been rendered, and so the earliest on which a call can land.
    pub rendered: u64,
    /// Where the music of `main`, or else of the oldest player, is heard to be. `None` while there is none.
    pub beat: Option<Beat>,
}

impl Clock {
    /// Seconds from now until `frame` is heard; negative if it has been.
    pub fn seconds_until(&self, frame: u64) -> f64 {
        (frame as f64 - self.heard as f64) / f64::from(self.rate)
    }
}

/// The beat that is being heard.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Beat {
    /// From 1; a pickup lies in bar 0.
    pub bar: i32,
    /// From 1, within the bar.
    pub beat: i32,
    /// How much of it has passed, from 0 to 1.
    pub phase: f32,
    /// The frame on which the next beat falls, if the tempo holds.
    pub next: u64,
}

/// How busy the engine is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Voices that are being mixed.
    pub voices: u32,
    /// Voices that keep their place but are not heard.
    pub virtual_voices: u32,
    /// Sounds that are playing.
    pub sounds: u32,
    /// Players that are open.
    pub players: u32,
    /// Time spent rendering over the time rendered, in about the last half second. Near 1 the audio breaks up.
    pub load: f32,
    /// Events that were dropped because too many were waiting to be polled.
    pub lost_events: u64,
    /// How often the engine's own device has said that it ran dry. It is 0 where the host pulls the audio.
    pub underruns: u64,
}

/// A beat as it was rendered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BeatSpan {
    pub bar: i32,
    pub beat: i32,
    pub start: u64,
    pub end: u64,
}

/// The last few beats, oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Beats(ArrayVec<BeatSpan, BEATS>);

impl Beats {
    /// A beat has begun, which ends the one before it.
    pub(crate) fn begin(&mut self, span: BeatSpan) {
        self.end_by(span.start);
        if self.0.is_full() {
            self.0.remove(0);
        }
        self.0.push(span);
    }

    /// The music has stopped.
    pub(crate) fn end_by(&mut self, frame: u64) {
        if let Some(last) = self.0.last_mut() {
            last.end = last.end.min(frame);
        }
    }

    /// The music is in this beat, which will end on `span.end`.
    pub(crate) fn follow(&mut self, span: BeatSpan, now: u64) {
        let goes_on = |last: &BeatSpan| last.end >= now && last.end > span.start + 1;
        match self.0.last_mut() {
            Some(last) if (last.bar, last.beat) == (span.bar, span.beat) && goes_on(last) => last.end = span.end,
            _ => self.begin(span),
        }
    }

    pub(crate) fn at(&self, frame: u64) -> Option<Beat> {
        let span = self.0.iter().rev().find(|span| span.start <= frame).filter(|span| frame < span.end)?;
        let phase = (frame - span.start) as f32 / (span.end - span.start) as f32;
        Some(Beat { bar: span.bar, beat: span.beat, phase, next: span.end })
    }
}

/// The last buffer that the host took.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Buffer {
    /// When it was asked for, where there is a wall clock and it means something.
    pub asked: Option<Instant>,
    /// The frame that was being heard then.
    pub heard: i64,
    /// The frame after its last.
    pub end: i64,
}

impl Buffer {
    /// The frame that is being heard now. With no wall clock, the buffer counts as played.
    pub(crate) fn heard_now(&self, rate: u32) -> u64 {
        let since = |asked: Instant| (asked.elapsed().as_secs_f64() * f64::from(rate)) as i64;
        self.asked.map_or(self.end, |asked| (self.heard + since(asked)).min(self.end)).max(0) as u64
    }
}

/// The renderer's state after a buffer. Its lists are made large enough in advance.
#[derive(Debug, Default)]
pub(crate) struct Status {
    /// The serial of the last call that was taken in.
    pub seen: u64,
    /// How many scheduled commands have been carried out.
    pub schedule_done: u64,
    /// How many cues have ever been taken in, and how many are waiting.
    pub cues: (u64, u64),
    pub rendered: u64,
    pub buffer: Buffer,
    pub beats: Beats,
    pub legs: Legs,
    pub tally: Tally,
    pub stats: Stats,
    pub registers: Vec<(NameId, u8)>,
    /// The frame on which their stage began, and its count of changes to them.
    pub registers_revision: (u64, u64),
    pub meters: Vec<(NameId, Meter)>,
    pub loudness: Option<Loudness>,
    pub paused: Paused,
    pub sounds: Places,
}

/// All that stands still.
#[derive(Debug, Default)]
pub(crate) struct Paused {
    handles: Vec<Handle>,
    /// With repeats.
    names: Vec<NameId>,
}

impl Paused {
    fn new(config: &Config) -> Self {
        // A sound has a name and an emitter, and a player may have a few playbacks.
        let names = 2 * config.sounds + 8 * config.players + config.buses;
        Self { handles: Vec::with_capacity(config.sounds as usize), names: Vec::with_capacity(names as usize) }
    }

    pub(crate) fn refill(&mut self, conductor: &Conductor) {
        let Self { handles, names } = self;
        handles.clear();
        names.clear();
        conductor.paused().for_each(|subject| match subject {
            Subject::Handle(handle) if handles.len() < handles.capacity() => handles.push(handle),
            Subject::Name(name) if names.len() < names.capacity() && names.last() != Some(&name) => names.push(name),
            _ => {}
        });
    }

    pub(crate) fn has(&self, subject: Subject) -> bool {
        match subject {
            Subject::Handle(handle) => self.handles.contains(&handle),
            Subject::Name(name) => self.names.contains(&name),
        }
    }
}

impl Status {
    pub(crate) fn new(config: &Config) -> Self {
        let (registers, buses) = (config.registers as usize, config.buses as usize);
        let (registers, meters) = (Vec::with_capacity(registers), Vec::with_capacity(buses));
        Self {
            registers,
            meters,
            paused: Paused::new(config),
            sounds: Places::new(config.sounds as usize),
            legs: Legs::new(config.players),
            ..Self::default()
        }
    }
}

/// Replaces what a list holds with as much as fits, so that it never grows.
pub(crate) fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    // Counting as it goes would double the cost of the registers, which may be published with every buffer.
    match items.size_hint() {
        (_, Some(most)) if most <= list.capacity() => list.extend(items),
        _ => list.extend(items.take(list.capacity())),
    }
}

pub(crate) fn meters(conductor: &Conductor, mixer: &Mixer) -> impl Iterator<Item = (NameId, Meter)> {
    conductor.buses().map(|(name, slot)| (name, mixer.meter(slot.into())))
}
