//! Musical time in exact integers: ticks, tempo and metre.

use serde::{Deserialize, Serialize};

/// A place in a sequence, from the start of its file (so a pickup begins at 0).
pub type Tick = i64;

/// Ticks in a quarter note: 2^10 * 3^2 * 5^3 * 7 * 11, which every resolution that DAWs offer divides.
pub const QUARTER: Tick = 88_704_000;

/// The latest tick, about 35 days at 120 beats a minute. It keeps every product of times inside 128 bits.
pub const MAX_TICK: Tick = QUARTER * 6_000_000;

/// Time at the written tempo, as ticks times nanoseconds a quarter. No tempo change leaves a remainder in it.
pub type Written = i128;

/// One second of [`Written`] time.
pub const SECOND: Written = QUARTER as Written * 1_000_000_000;

/// A tempo that holds from `tick` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tempo {
    /// Where it takes effect.
    pub tick: Tick,
    /// The length of a quarter note.
    pub nanos_per_quarter: u64,
}

/// A metre that holds from `tick` on. It always opens a bar, cutting the one before it short if need be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meter {
    /// Where it takes effect.
    pub tick: Tick,
    /// Beats in a bar.
    pub numerator: u8,
    /// The note that is one beat: a power of two up to 128.
    pub denominator: u8,
}

impl Meter {
    /// The length of one beat.
    pub fn beat(&self) -> Tick {
        QUARTER * 4 / Tick::from(self.denominator)
    }

    /// The length of one whole bar.
    pub fn bar(&self) -> Tick {
        self.beat() * Tick::from(self.numerator)
    }
}

/// A tick as a musician names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BarBeat {
    /// From 1; a pickup lies in bar 0.
    pub bar: i32,
    /// From 1.
    pub beat: i32,
    /// Ticks past the beat.
    pub ticks: Tick,
}

/// A unit that is counted from bar 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unit {
    /// The metre's denominator.
    Beat,
    /// A bar, whole or cut short.
    Bar,
}

/// A sequence's tempo and metre, with the running sums that make each look-up a binary search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeMap {
    tempos: Vec<(Tempo, Written)>,
    meters: Vec<CountedMeter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct CountedMeter {
    meter: Meter,
    beats_before: i64,
    bars_before: i64,
}

impl CountedMeter {
    /// The units before this metre, and the length of one in it.
    fn count(&self, unit: Unit) -> (i64, Tick) {
        match unit {
            Unit::Beat => (self.beats_before, self.meter.beat()),
            Unit::Bar => (self.bars_before, self.meter.bar()),
        }
    }
}

impl TimeMap {
    /// A quarter note lasts from a microsecond to ten minutes, which covers all that MIDI can say.
    pub const NANOS_PER_QUARTER: std::ops::RangeInclusive<u64> = 1_000..=600_000_000_000;

    /// Both lists rise strictly by tick. The first tempo stands at tick 0, and the first metre where bar 1 begins.
    pub fn new(tempos: &[Tempo], meters: &[Meter]) -> Result<Self, &'static str> {
        let tempo_is_sound = |t: &Tempo| t.tick <= MAX_TICK && Self::NANOS_PER_QUARTER.contains(&t.nanos_per_quarter);
        if tempos.first().map(|t| t.tick) != Some(0)
            || !tempos.is_sorted_by(|a, b| a.tick < b.tick)
            || !tempos.iter().all(tempo_is_sound)
        {
            return Err("the tempo map is out of order or out of range");
        }
        let meter_is_sound =
            |m: &Meter| (0..=MAX_TICK).contains(&m.tick) && m.numerator > 0 && m.denominator.is_power_of_two();
        if meters.is_empty() || !meters.is_sorted_by(|a, b| a.tick < b.tick) || !meters.iter().all(meter_is_sound) {
            return Err("the metre map is out of order or out of range");
        }
        let mut map = Self { tempos: Vec::new(), meters: Vec::new() };
        for &tempo in tempos {
            let time = if map.tempos.is_empty() { 0 } else { map.time_at(tempo.tick) };
            map.tempos.push((tempo, time));
        }
        for &meter in meters {
            let before = |unit| if map.meters.is_empty() { 0 } else { map.count_at(unit, meter.tick - 1) + 1 };
            let counted = CountedMeter { meter, beats_before: before(Unit::Beat), bars_before: before(Unit::Bar) };
            map.meters.push(counted);
        }
        Ok(map)
    }

    /// Where bar 1 begins: the length of the pickup.
    pub fn origin(&self) -> Tick {
        self.meters[0].meter.tick
    }

    /// The written time from tick 0 to `tick`.
    pub fn time_at(&self, tick: Tick) -> Written {
        let (tempo, time) = last_where(&self.tempos, |(tempo, _)| tempo.tick <= tick);
        time + Written::from(tick - tempo.tick) * Written::from(tempo.nanos_per_quarter)
    }

    /// The last tick at or before `time`.
    pub fn tick_at(&self, time: Written) -> Tick {
        let (tempo, start) = last_where(&self.tempos, |(_, start)| *start <= time);
        let ticks = (time - start).div_euclid(Written::from(tempo.nanos_per_quarter));
        tempo.tick + ticks.clamp(-Written::from(MAX_TICK), 4 * Written::from(MAX_TICK)) as Tick
    }

    /// [`Self::time_at`] in seconds, for display.
    pub fn seconds_at(&self, tick: Tick) -> f64 {
        self.time_at(tick) as f64 / SECOND as f64
    }

    /// The tempo in force at `tick`.
    pub fn tempo_at(&self, tick: Tick) -> Tempo {
        last_where(&self.tempos, |(tempo, _)| tempo.tick <= tick).0
    }

    /// The metre in force at `tick`.
    pub fn meter_at(&self, tick: Tick) -> Meter {
        last_where(&self.meters, |m| m.meter.tick <= tick).meter
    }

    /// Which beat or bar `tick` lies in, counted from 0 at bar 1. A pickup's are negative.
    pub fn count_at(&self, unit: Unit, tick: Tick) -> i64 {
        let counted = last_where(&self.meters, |m| m.meter.tick <= tick);
        let (before, length) = counted.count(unit);
        before + (tick - counted.meter.tick).div_euclid(length)
    }

    /// Where that beat or bar begins: the inverse of [`Self::count_at`].
    pub fn start_of(&self, unit: Unit, count: i64) -> Tick {
        let counted = last_where(&self.meters, |m| m.count(unit).0 <= count);
        let (before, length) = counted.count(unit);
        let ticks = count.saturating_sub(before).saturating_mul(length);
        counted.meter.tick + ticks.clamp(-MAX_TICK, 8 * MAX_TICK)
    }

    /// The first line after `tick` of a grid of `every` beats or bars.
    pub fn line_after(&self, unit: Unit, every: u16, tick: Tick) -> Tick {
        let every = i64::from(every.max(1));
        self.start_of(unit, (self.count_at(unit, tick).div_euclid(every) + 1) * every)
    }

    /// How many beats `tick` lies after bar 1.
    pub fn beats_at(&self, tick: Tick) -> f64 {
        let count = self.count_at(Unit::Beat, tick);
        count as f64 + (tick - self.start_of(Unit::Beat, count)) as f64 / self.meter_at(tick).beat() as f64
    }

    /// The inverse of [`Self::beats_at`].
    pub fn tick_of_beats(&self, beats: f64) -> Tick {
        let whole = libm::floor(beats);
        let start = self.start_of(Unit::Beat, whole as i64);
        start + libm::round((beats - whole) * self.meter_at(start).beat() as f64) as Tick
    }

    /// Names a tick.
    pub fn bar_beat(&self, tick: Tick) -> BarBeat {
        let bar = self.count_at(Unit::Bar, tick);
        let (into_bar, beat) = (tick - self.start_of(Unit::Bar, bar), self.meter_at(tick).beat());
        BarBeat { bar: (bar + 1) as i32, beat: (into_bar / beat + 1) as i32, ticks: into_bar % beat }
    }

    /// The inverse of [`Self::bar_beat`]. A beat past the end of its bar runs on into the next.
    pub fn tick_of(&self, place: BarBeat) -> Tick {
        let bar = self.start_of(Unit::Bar, i64::from(place.bar) - 1);
        bar + (Tick::from(place.beat) - 1) * self.meter_at(bar).beat() + place.ticks
    }

    /// The tempo changes, in order.
    pub fn tempos(&self) -> impl Iterator<Item = Tempo> + '_ {
        self.tempos.iter().map(|(tempo, _)| *tempo)
    }

    /// The metre changes, in order.
    pub fn meters(&self) -> impl Iterator<Item = Meter> + '_ {
        self.meters.iter().map(|m| m.meter)
    }
}

/// The last entry that passes `test`, or else the first, which also governs what lies before it.
fn last_where<T>(entries: &[T], test: impl FnMut(&T) -> bool) -> &T {
    &entries[entries.partition_point(test).saturating_sub(1)]
}

impl Default for TimeMap {
    /// MIDI's own default: 4/4 at 120 beats a minute.
    fn default() -> Self {
        let meter = Meter { tick: 0, numerator: 4, denominator: 4 };
        Self {
            tempos: vec![(Tempo { tick: 0, nanos_per_quarter: 500_000_000 }, 0)],
            meters: vec![CountedMeter { meter, beats_before: 0, bars_before: 0 }],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pickup of one beat, a bar of 4/4, a bar cut to three beats, then 6/8 at half the tempo.
    fn awkward() -> TimeMap {
        let tempo = |quarters, nanos_per_quarter| Tempo { tick: quarters * QUARTER, nanos_per_quarter };
        let meter = |quarters, numerator, denominator| Meter { tick: quarters * QUARTER, numerator, denominator };
        TimeMap::new(&[tempo(0, 500_000_000), tempo(8, 1_000_000_000)], &[meter(1, 4, 4), meter(8, 6, 8)]).unwrap()
    }

    #[test]
    fn bars_follow_pickups_and_changes_of_metre() {
        let map = awkward();
        assert_eq!(map.bar_beat(0), BarBeat { bar: 0, beat: 4, ticks: 0 });
        assert_eq!(map.bar_beat(9 * QUARTER + 5), BarBeat { bar: 3, beat: 3, ticks: 5 });
        assert_eq!(map.line_after(Unit::Bar, 1, 5 * QUARTER), 8 * QUARTER);
        assert_eq!(map.line_after(Unit::Bar, 1, 8 * QUARTER), 11 * QUARTER);
        assert_eq!(map.line_after(Unit::Beat, 4, 5 * QUARTER), 8 * QUARTER + QUARTER / 2);
    }

    #[test]
    fn times_and_names_convert_both_ways() {
        let map = awkward();
        assert_eq!(map.time_at(10 * QUARTER), 6 * SECOND);
        for tick in (0..20 * QUARTER).step_by(9_999_991) {
            assert_eq!(map.tick_at(map.time_at(tick)), tick);
            assert_eq!(map.tick_of(map.bar_beat(tick)), tick);
        }
    }
}
