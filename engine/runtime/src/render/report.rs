//! Tells the game what happened, through storage that was made in advance.

use std::time::Duration;

use crate::tap::{MAX_TAPS, TapWriter};
use dalsegno_core::conductor::Conductor;
use dalsegno_format::bank::Index;
use dalsegno_format::event::{Event, EventKind, Reason};
use dalsegno_format::run::BankSlot;
use dalsegno_mixer::{Loudness, Mixer};
use rtrb::Producer;

use super::notes::ChosenParts;
use super::watcher::Watcher;
use crate::channel::exchange::Writer;
use crate::config::Config;
use crate::song::Legs;
use crate::status::{BeatSpan, Beats, Buffer, Stats, Status, meters, refill};
use crate::tally::Tally;

/// Seconds over which the load is averaged.
const LOAD_SECONDS: f32 = 0.5;

/// What waits to be polled.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Notice {
    Event(Event),
    Starved { frame: u64, bank_slot: BankSlot, sample: Index },
}

/// Takes the next of the output, and tells how loud it has been.
pub(crate) type Gauge = Box<dyn FnMut(&[f32]) -> Loudness + Send>;

pub(crate) struct Reporter {
    notices: Producer<Notice>,
    /// What has gone wrong goes here as well, for the log.
    troubles: Producer<Notice>,
    status: Writer<Status>,
    rate: u32,
    beats: Beats,
    legs: Legs,
    pub tally: Tally,
    pub cues_taken: u64,
    pub chosen_parts: ChosenParts,
    load: f32,
    lost: u64,
    gauge: Option<Gauge>,
    loudness: Option<Loudness>,
    pub buffer: Buffer,
    #[expect(clippy::vec_box, reason = "each is made and freed on another thread")]
    pub taps: Vec<Box<TapWriter>>,
    /// Only while someone watches.
    pub watcher: Option<Box<Watcher>>,
}

impl Reporter {
    pub(crate) fn new(config: &Config, [notices, troubles]: [Producer<Notice>; 2], status: Writer<Status>) -> Self {
        let (rate, legs, (beats, tally, chosen_parts, buffer)) =
            (config.rate, Legs::new(config.players), Default::default());
        Self {
            notices,
            troubles,
            status,
            rate,
            beats,
            legs,
            tally,
            chosen_parts,
            load: 0.0,
            lost: 0,
            cues_taken: 0,
            gauge: None,
            loudness: None,
            buffer,
            taps: Vec::with_capacity(MAX_TAPS),
            watcher: None,
        }
    }

    pub(crate) fn event(&mut self, event: Event) {
        use EventKind::*;
        if let Some(watcher) = &mut self.watcher {
            watcher.event(event);
        }
        self.tally.add(&event);
        if matches!(event.kind, Jump { .. } | SequenceStart { .. } | SequenceEnd { .. }) {
            self.legs.note_move(event.frame);
        }
        match event.kind {
            NoteOn { name, channel, .. } | NoteOff { name, channel, .. } if !self.chosen_parts.has(name, channel) => {}
            VoiceStolen | Branch { .. } | SwitchWaiting { .. } => {}
            Register { local, .. } if local || event.reason == Some(Reason::Game) => {}
            _ => self.post(Notice::Event(event)),
        }
    }

    pub(crate) fn starved(&mut self, frame: u64, bank_slot: BankSlot, sample: Index) {
        self.watcher.iter_mut().for_each(|watcher| watcher.note_starved());
        self.post(Notice::Starved { frame, bank_slot, sample });
    }

    fn post(&mut self, notice: Notice) {
        if matches!(notice, Notice::Starved { .. } | Notice::Event(Event { kind: EventKind::Error(_), .. })) {
            self.troubles.push(notice).ok();
        }
        self.lost += u64::from(self.notices.push(notice).is_err());
    }

    /// Notes where the music stands at `now`, the end of the quantum that began on `start`.
    pub(crate) fn follow_music(&mut self, conductor: &Conductor, start: u64, now: u64) {
        self.legs.follow(conductor, now, self.rate);
        match conductor.clock().filter(|clock| !clock.paused) {
            Some(clock) => {
                let end = now + clock.frames_to_beat;
                let begun = end.saturating_sub(clock.beat_frames).min(now);
                self.beats.follow(BeatSpan { bar: clock.place.bar, beat: clock.place.beat, start: begun, end }, start);
            }
            None => self.beats.end_by(start),
        }
    }

    pub(crate) fn swap_gauge(&mut self, gauge: &mut Option<Gauge>) {
        std::mem::swap(&mut self.gauge, gauge);
        self.loudness = self.gauge.as_mut().map(|gauge| gauge(&[]));
    }

    #[cfg(feature = "attach")]
    pub(super) fn relay(&mut self) -> Option<&mut super::relay::Relay> {
        self.watcher.as_mut()?.relay.as_mut()
    }

    pub(crate) fn measure(&mut self, output: &[f32]) {
        #[cfg(feature = "attach")]
        self.relay().into_iter().for_each(|relay| relay.copy(output));
        self.loudness = self.gauge.as_mut().map(|gauge| gauge(output));
    }

    pub(crate) fn note_load(&mut self, spent: Option<Duration>, frames: u64) {
        let seconds = frames as f32 / self.rate as f32;
        let load = spent.map_or(0.0, |spent| spent.as_secs_f32() / seconds);
        self.load += (load - self.load) * (seconds / LOAD_SECONDS).min(1.0);
    }

    /// The conductor was put in place on the frame `origin`. `seen` and `schedule_done` are as in [`Status`].
    pub(crate) fn publish(&mut self, conductor: &Conductor, mixer: &Mixer, origin: u64, seen: u64, schedule_done: u64) {
        let (counts, now) = (conductor.counts(), origin + conductor.frame());
        let revision = (origin, conductor.registers_revision());
        self.legs.follow(conductor, now, self.rate);
        self.status.publish(|status| {
            (status.seen, status.schedule_done, status.rendered) = (seen, schedule_done, now);
            (status.buffer, status.loudness) = (self.buffer, self.loudness);
            status.beats.clone_from(&self.beats);
            self.legs.copy_to(&mut status.legs);
            status.tally = self.tally;
            status.cues = (self.cues_taken, conductor.cues().len() as u64);
            status.stats = Stats {
                voices: counts.audible as u32,
                virtual_voices: counts.unheard as u32,
                sounds: counts.sounds as u32,
                players: counts.players as u32,
                load: self.load,
                lost_events: self.lost,
                underruns: 0,
            };
            status.paused.refill(conductor);
            status.sounds.refill(conductor, origin);
            if std::mem::replace(&mut status.registers_revision, revision) != revision {
                refill(&mut status.registers, conductor.registers());
            }
            refill(&mut status.meters, meters(conductor, mixer));
        });
        if let Some(watcher) = &mut self.watcher {
            watcher.answer(conductor, mixer, now, self.load, self.loudness);
        }
    }
}
