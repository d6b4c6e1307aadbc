//! Where a playback is in its sequence, and how fast it moves.
//!
//! It counts written time multiplied by the output rate. In that unit a frame and a tick are both whole numbers, so
//! nothing is ever rounded and nothing drifts.

use crate::link::FOLLOW;
use std::ops::RangeInclusive;

use crate::conductor::lines::Lines;
use dalsegno_format::bank::Sequence;
use dalsegno_format::save::Place;
use dalsegno_format::time::{BarBeat, MAX_TICK, SECOND, Tick, Unit};

const MARKERS_AT_ONCE: usize = 256;

#[derive(Clone, Debug)]
pub struct Transport {
    rate: u32,
    pub time: i128,
    /// Like `time`, but it never jumps. Notes end by it.
    pub elapsed: i128,
    /// How far `time` moves in a frame.
    pub pace: i128,
    /// The last tick that `time` has reached.
    pub tick: Tick,
    /// How far `time` is past the line or statement that this frame is for. Whatever follows starts that late.
    pub late: i128,
    pub lines: Lines,
    pub next: Cursors,
}

/// What a playback has yet to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursors {
    pub beat: Tick,
    /// A beat has begun that has not been reported.
    pub beat_unreported: bool,
    pub marker: usize,
    pub unreported_marker: usize,
    pub control: usize,
    pub note: usize,
}

impl Transport {
    pub fn new(rate: u32, late: i128) -> Self {
        Self {
            rate,
            time: 0,
            elapsed: 0,
            pace: SECOND,
            tick: 0,
            late,
            lines: Lines::default(),
            next: Cursors::default(),
        }
    }

    pub fn time_at(&self, sequence: &Sequence, tick: Tick) -> i128 {
        sequence.time.time_at(tick) * i128::from(self.rate)
    }

    pub fn tick_at(&self, sequence: &Sequence, time: i128) -> Tick {
        sequence.time.tick_at(time.div_euclid(self.rate.into()))
    }

    /// The tick that this frame stands for.
    pub fn exact_tick(&self, sequence: &Sequence) -> Tick {
        self.tick_at(sequence, self.time - self.late).max(0)
    }

    /// Moves on, and says whether a beat has begun.
    pub fn advance(&mut self, sequence: &Sequence, frames: u64) -> bool {
        self.ring_on(frames);
        self.time += self.pace * i128::from(frames);
        (self.lines, self.late) = (Lines::default(), self.pace / 2);
        self.read_position(sequence)
    }

    /// Lets time pass for the notes of a playback that is over.
    pub fn ring_on(&mut self, frames: u64) {
        self.elapsed += self.pace * i128::from(frames);
    }

    /// Notes the tick and the lines that it has reached, and says whether a beat has begun.
    pub fn read_position(&mut self, sequence: &Sequence) -> bool {
        let (map, tick, mut line) = (&sequence.time, self.tick_at(sequence, self.time), None);
        self.tick = tick;
        let has_beat = self.next.beat <= tick;
        if has_beat {
            let bar = map.count_at(Unit::Bar, tick);
            if map.start_of(Unit::Bar, bar) >= self.next.beat {
                self.lines.add_count(Unit::Bar, bar);
            }
            self.lines.add_count(Unit::Beat, map.count_at(Unit::Beat, tick));
            line = Some(self.next.beat);
            (self.next.beat, self.next.beat_unreported) = (map.line_after(Unit::Beat, 1, tick), true);
        }
        while let Some(marker) = sequence.markers.get(self.next.marker).filter(|marker| marker.tick <= tick) {
            self.lines.add_marker(marker.name.id());
            self.next.marker += 1;
            // Lines keep only the latest, so a pile of markers need not be gone through.
            if sequence.markers.get(self.next.marker + MARKERS_AT_ONCE).is_some_and(|later| later.tick <= tick) {
                self.next.marker = sequence.markers.partition_point(|marker| marker.tick <= tick) - MARKERS_AT_ONCE;
            }
            line = line.or(Some(marker.tick));
        }
        if let Some(line) = (tick >= sequence.end).then_some(sequence.end).or(line) {
            self.arrive(sequence, line);
        }
        has_beat
    }

    /// Makes `tick` what this frame stands for, if it lies within the frame.
    pub fn arrive(&mut self, sequence: &Sequence, tick: Tick) {
        let late = self.time - self.time_at(sequence, tick);
        if late < self.pace.max(SECOND) {
            self.late = late;
        }
    }

    /// Goes to `tick`, as late as it was. Its own `tick` stays until [`Self::read_position`].
    pub fn locate(&mut self, sequence: &Sequence, tick: Tick) {
        let marker = sequence.markers.partition_point(|marker| marker.tick < tick);
        self.next = Cursors {
            beat: sequence.time.line_after(Unit::Beat, 1, tick - 1),
            beat_unreported: false,
            marker,
            unreported_marker: marker,
            control: sequence.controls.partition_point(|change| change.tick < tick),
            note: sequence.notes.partition_point(|note| note.tick < tick),
        };
        self.time = self.time_at(sequence, tick) + self.late;
    }

    /// The beats, bars and markers that it would find on a frame that spans these ticks.
    pub fn lines_within(&self, sequence: &Sequence, ticks: &RangeInclusive<Tick>) -> Lines {
        let mut there = Self::new(self.rate, 0);
        there.locate(sequence, *ticks.start());
        there.time = self.time_at(sequence, *ticks.end());
        there.read_position(sequence);
        there.lines
    }

    /// The next tick on which the file has anything to do.
    pub fn next_tick(&self, sequence: &Sequence) -> Tick {
        let ticks = [
            sequence.notes.get(self.next.note).map(|note| note.tick),
            sequence.controls.get(self.next.control).map(|change| change.tick),
            sequence.markers.get(self.next.marker).map(|marker| marker.tick),
        ];
        let curves = sequence.register_curves.iter().take_while(|_| FOLLOW).map(|(_, points)| points);
        let points = curves.filter_map(|points| points.get(points.partition_point(|(tick, _)| *tick <= self.tick)));
        ticks
            .into_iter()
            .flatten()
            .chain(points.map(|(tick, _)| *tick))
            .fold(sequence.end.min(self.next.beat), Tick::min)
    }

    /// The first tick that it has yet to play, in terms that outlive a change to the sequence.
    pub fn saved(&self, sequence: &Sequence, is_over: bool) -> Place {
        // The pace follows from the tempos, and the lines have records of their own.
        let Self { time, tick, late, next, rate: _, elapsed: _, pace: _, lines: _ } = *self;
        let map = &sequence.time;
        let pending = [
            sequence.notes.get(next.note).map(|note| note.tick),
            sequence.controls.get(next.control).map(|change| change.tick),
            sequence.markers.get(next.unreported_marker).map(|marker| marker.tick),
            next.beat_unreported.then(|| map.start_of(Unit::Beat, map.count_at(Unit::Beat, tick))),
        ];
        let tick = pending.into_iter().flatten().filter(|_| !is_over).fold(tick + 1, Tick::min);
        let before = &sequence.markers[..sequence.markers.partition_point(|marker| marker.tick <= tick)];
        let label = before.split_last().map(|(last, earlier)| {
            let namesakes = earlier.iter().filter(|marker| marker.name.id() == last.name.id()).count();
            (last.name.id(), namesakes as u32, tick - last.tick)
        });
        Place { label, bar_beat: map.bar_beat(tick), ahead: time - self.time_at(sequence, tick), late }
    }
}

/// Where a saved place lies in a sequence as it is now.
pub fn tick_of(place: &Place, sequence: &Sequence) -> Tick {
    let by_label = place.label.and_then(|(name, number, since)| {
        let marker = sequence.markers.iter().filter(|marker| marker.name.id() == name).nth(number as usize)?;
        Some(marker.tick + since.clamp(0, MAX_TICK))
    });
    let BarBeat { bar, beat, ticks } = place.bar_beat;
    let by_bar = || sequence.time.tick_of(BarBeat { bar, beat: beat.clamp(1, 256), ticks: ticks.clamp(0, MAX_TICK) });
    by_label.unwrap_or_else(by_bar).clamp(0, sequence.end)
}
