//! Where each player is in its music, as that is heard.
//!
//! What is heard lies some way behind what is rendered. So the renderer keeps the last few seconds of each player's way
//! as *legs*, along each of which it moves at one pace, and the game reads a frame off them.

use std::collections::VecDeque;

use dalsegno_core::conductor::{Conductor, SongView};
use dalsegno_format::bank::Sequence;
use dalsegno_format::name::NameId;
use dalsegno_format::time::{QUARTER, SECOND, Written};

use crate::name::Id;

/// How long a leg is kept: the most latency that a game can add, and as much for the device.
const KEPT_SECONDS: u64 = 4;
/// A sweep of the tempo takes up to about a hundred a second.
const KEPT_LEGS: usize = 512;

/// Where a player is heard to be, from [`Engine::song`](crate::Engine::song).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Song {
    /// The sequence that it is playing.
    pub sequence: Id,
    /// From the start of that, at its written tempo. A loop or a jump takes it back.
    pub seconds: f64,
    /// The sequence's length, in the same seconds.
    pub length: f64,
    /// The same place in beats, from 0 at bar 1. A pickup's are negative.
    pub beats: f64,
    /// The beats that the player has played, counted on through loops, jumps, switches and calls. Until the first of
    /// those it equals `beats`, and it always has the same fraction. [`Batch::submit_on`](crate::Batch::submit_on)
    /// goes by it.
    pub count: f64,
    /// From 1; a pickup lies in bar 0.
    pub bar: i32,
    /// From 1, within the bar.
    pub beat: i32,
    /// Beats a minute, with what scripts have made of the tempo.
    pub tempo: f64,
    /// Whether it stands still.
    pub paused: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    from: u64,
    until: u64,
    /// As it stood on the frame `at`.
    pub view: SongView,
    at: u64,
}

impl Leg {
    /// In written seconds a second.
    fn speed(&self) -> f64 {
        if self.view.paused { 0.0 } else { self.view.pace }
    }

    fn seconds_on(&self, frame: u64, rate: u32) -> f64 {
        self.view.seconds + (frame as f64 - self.at as f64) * self.speed() / f64::from(rate)
    }

    pub(crate) fn song_on(&self, frame: u64, rate: u32, sequence: &Sequence) -> Song {
        let (map, length) = (&sequence.time, sequence.time.seconds_at(sequence.end));
        let seconds = self.seconds_on(frame, rate).clamp(0.0, length);
        let tick = map.tick_at((seconds * SECOND as f64) as Written);
        // A beat falls on its nearest frame, as its event does.
        let nearest = map.tick_at(((seconds + 0.5 * self.view.pace / f64::from(rate)) * SECOND as f64) as Written);
        let (beats, place) = (map.beats_at(tick), map.bar_beat(nearest.min(sequence.end - 1)));
        let beat_nanos =
            map.tempo_at(tick).nanos_per_quarter as f64 * map.meter_at(tick).beat() as f64 / QUARTER as f64;
        Song {
            sequence: Id(self.view.name),
            seconds,
            length,
            beats,
            count: self.view.beat_offset + beats,
            bar: place.bar,
            beat: place.beat,
            tempo: 60e9 / beat_nanos * self.view.pace,
            paused: self.view.paused,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Legs {
    /// One for each player that is playing.
    present: Vec<Leg>,
    /// In the order in which they ended.
    past: VecDeque<Leg>,
    revision: u64,
    followed: u64,
    /// The latest frame since then on which any music has left its place.
    moved_on: Option<u64>,
}

impl Legs {
    pub(crate) fn new(players: u32) -> Self {
        let (present, past) = (Vec::with_capacity(2 * players as usize), VecDeque::with_capacity(KEPT_LEGS));
        Self { present, past, ..Self::default() }
    }

    pub(crate) fn note_move(&mut self, frame: u64) {
        self.moved_on = Some(frame);
    }

    /// Catches up with a conductor that stands on the engine's frame `now`.
    pub(crate) fn follow(&mut self, conductor: &Conductor, now: u64, rate: u32) {
        let start = std::mem::replace(&mut self.followed, now);
        let moved_on = self.moved_on.take().map(|frame| frame.clamp(start, now));
        self.present.iter_mut().for_each(|leg| leg.until = 0);
        for view in conductor.songs() {
            let mut new = Leg { from: moved_on.unwrap_or(start), until: u64::MAX, view, at: now };
            if let Some(at) = self.present.iter().position(|leg| leg.view.player == view.player) {
                let old = &mut self.present[at];
                let ahead = (view.seconds - old.seconds_on(now, rate)) * f64::from(rate);
                // A pace that creeps is let stray by a frame before it earns a new leg.
                let is_same = SongView { seconds: view.seconds, pace: view.pace, ..old.view } == view;
                if is_same && ahead.abs() < 1.0 && (view.pace - old.view.pace).abs() < 0.005 {
                    old.until = u64::MAX;
                    continue;
                }
                if moved_on.is_none() && new.speed() != old.speed() {
                    // Only the pace has changed, which was where the two legs meet.
                    let ago = libm::round(ahead / (new.speed() - old.speed())) as u64;
                    new.from = now.saturating_sub(ago).max(start);
                }
                self.end(at, new.from, rate);
            }
            if self.present.len() < self.present.capacity() {
                self.present.push(new);
                self.revision += 1;
            }
        }
        while let Some(at) = self.present.iter().position(|leg| leg.until == 0) {
            self.end(at, moved_on.unwrap_or(start), rate);
        }
    }

    fn end(&mut self, at: usize, until: u64, rate: u32) {
        let is_forgotten = |leg: &Leg| leg.until + KEPT_SECONDS * u64::from(rate) < until;
        while self.past.len() == KEPT_LEGS || self.past.front().is_some_and(is_forgotten) {
            self.past.pop_front();
        }
        self.past.push_back(Leg { until, ..self.present.swap_remove(at) });
        self.revision += 1;
    }

    /// Brings a copy up to date, within its own memory.
    pub(crate) fn copy_to(&self, copy: &mut Self) {
        if std::mem::replace(&mut copy.revision, self.revision) != self.revision {
            copy.present.clone_from(&self.present);
            copy.past.clone_from(&self.past);
        }
    }

    pub(crate) fn on(&self, player: NameId, frame: u64) -> Option<&Leg> {
        let mut legs = self.present.iter().chain(&self.past);
        legs.find(|leg| leg.view.player == player && (leg.from..leg.until).contains(&frame))
    }
}
