//! The PlayStation's envelope and pitch register.
//!
//! The console steps a 15-bit level at 44100 Hz. The same arithmetic is done here, but each stretch of equal steps is
//! taken at once, so any distance costs a bounded amount.

use super::time::NEVER;
use dalsegno_format::bank::CONSOLE_CLOCK as CLOCK;
use dalsegno_format::run::Position;

const FULL: i64 = 0x7fff;
/// The counter's value at which the level takes a step.
const DUE: u64 = 0x8000;
/// Above this level an exponential rise slows down.
const KNEE: i64 = 0x6000;

/// The nearest step that the pitch register can hold: 12 bits of fraction, and just under two octaves up at most.
pub fn console_step(step: Position, rate: u32) -> Position {
    let unit = CLOCK << 20;
    let register = ((step * u64::from(rate) + unit / 2) / unit).clamp(1, 0x3fff);
    register * unit / u64::from(rate)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Attack,
    Decay,
    Sustain,
    /// A rising sustain that has reached the top.
    Full,
    Release,
    Off,
}

/// The console's envelope for one voice.
#[derive(Clone, Copy, Debug)]
pub struct Adsr {
    tick: u64,
    /// The tick on which this phase ends.
    phase_end: u64,
    release_tick: u64,
    rate: u32,
    words: [u16; 2],
    level: u16,
    counter: u16,
    phase: Phase,
}

impl Adsr {
    pub fn new(words: [u16; 2], rate: u32) -> Self {
        let phase = Phase::Attack;
        let mut adsr = Self { tick: 0, phase_end: 0, release_tick: NEVER, rate, words, level: 0, counter: 0, phase };
        adsr.find_phase_end();
        adsr
    }

    /// Moves on to `age`, which never goes back.
    pub fn at(&mut self, age: u64) -> f32 {
        let tick = self.tick_at(age);
        while self.tick < tick {
            if self.run(tick) {
                self.find_phase_end();
            }
        }
        f32::from(self.level) / 32768.0
    }

    /// Its level when it was last moved on, or its peak if that is still to come.
    pub fn loudness(&self) -> f32 {
        if self.phase == Phase::Attack { 1.0 } else { f32::from(self.level) / 32768.0 }
    }

    /// Keys off at `age`, which may lie ahead.
    pub fn release(&mut self, age: u64) {
        self.release_tick = self.tick_at(age).max(self.tick);
        self.find_phase_end();
    }

    /// The age at which the next phase begins, and whether the level moves until then.
    pub fn stage(&self) -> (u64, bool) {
        (self.age_at(self.phase_end), self.pace().is_some())
    }

    pub fn is_over(&self) -> bool {
        self.phase == Phase::Off
    }

    /// The age from which it stays at 0.
    pub fn end(&self) -> u64 {
        let mut ahead = *self;
        while !ahead.is_over() && ahead.run(NEVER) {}
        self.age_at(ahead.tick)
    }

    /// The first frame comes after the first tick, so that a note sounds on its own frame.
    fn tick_at(&self, age: u64) -> u64 {
        age.saturating_mul(CLOCK) / u64::from(self.rate) + 1
    }

    fn age_at(&self, tick: u64) -> u64 {
        let scaled = tick.saturating_sub(1).checked_mul(u64::from(self.rate)).filter(|_| tick != NEVER);
        scaled.map_or(NEVER, |scaled| scaled.div_ceil(CLOCK))
    }

    fn find_phase_end(&mut self) {
        let mut ahead = *self;
        ahead.run(NEVER);
        self.phase_end = ahead.tick;
    }

    fn sustain_level(&self) -> i64 {
        i64::from((self.words[0] & 15) + 1) * 2048
    }

    /// The size of a step, the counter's increment, and the level from which either may differ.
    fn pace(&self) -> Option<(i64, u64, i64)> {
        let [first, second] = self.words.map(i64::from);
        let (exponential, falls, shift, step) = match self.phase {
            Phase::Attack => (first >> 15 == 1, false, first >> 10 & 31, first >> 8 & 3),
            Phase::Decay => (true, true, first >> 4 & 15, 0),
            Phase::Sustain => (second >> 15 == 1, second >> 14 & 1 == 1, second >> 8 & 31, second >> 6 & 3),
            // The console can fall silent in two ticks, which clicks; these shifts take about 5 ms.
            Phase::Release if second & 0x20 == 0 => (false, true, (second & 31).max(7), 0),
            Phase::Release => (true, true, (second & 31).max(6), 0),
            Phase::Full | Phase::Off => return None,
        };
        if shift == 31 && (step == 3 || self.phase == Phase::Release) {
            return None;
        }
        let level = i64::from(self.level);
        let delta = if falls { step - 8 } else { 7 - step } << (11 - shift).max(0);
        let increment = DUE >> (shift - 11).max(0);
        let floor = if self.phase == Phase::Decay { self.sustain_level() } else { 0 };
        let (delta, increment, bound) = match (exponential, falls) {
            (false, true) => (delta, increment, floor),
            (false, false) => (delta, increment, FULL),
            (true, true) => {
                let scaled = ((delta * level) >> 15).min(-1);
                (scaled, increment, floor.max(((scaled + 1) << 15) / delta))
            }
            (true, false) if level <= KNEE => (delta, increment, KNEE + 1),
            (true, false) if shift < 10 => (delta / 4, increment, FULL),
            (true, false) if shift == 10 => (delta / 2, increment / 2, FULL),
            (true, false) => (delta, increment / 4, FULL),
        };
        Some((delta, increment.max(1), bound))
    }

    /// Ticks up to `until`, but stops where the phase changes, and says whether it did.
    fn run(&mut self, until: u64) -> bool {
        let keyed = !matches!(self.phase, Phase::Release | Phase::Off);
        let until = if keyed { until.min(self.release_tick) } else { until };
        while self.tick < until {
            let Some((delta, increment, bound)) = self.pace() else {
                self.tick = until;
                break;
            };
            let level = i64::from(self.level);
            // The phase is tested after every tick, so a fall with nothing to do still gets one.
            let idle = delta < 0 && level <= bound;
            let ticks = if idle { 1 } else { until - self.tick };
            let (first, period) = ((DUE - u64::from(self.counter)).div_ceil(increment), DUE.div_ceil(increment));
            if ticks < first {
                self.counter += (ticks * increment) as u16;
                self.tick += ticks;
            } else {
                let to_bound = (((bound - level) * delta.signum()).max(1) as u64).div_ceil(delta.unsigned_abs());
                let steps = to_bound.min(1 + (ticks - first) / period);
                self.level = (level + delta * steps as i64).clamp(0, FULL) as u16;
                self.counter = 0;
                self.tick += first + (steps - 1) * period;
            }
            let level = i64::from(self.level);
            let next = match self.phase {
                Phase::Attack if level == FULL => Phase::Decay,
                Phase::Decay if level <= self.sustain_level() => Phase::Sustain,
                Phase::Sustain if level == FULL && delta > 0 => Phase::Full,
                Phase::Sustain | Phase::Release if level == 0 && delta < 0 => Phase::Off,
                _ => continue,
            };
            (self.phase, self.counter) = (next, 0);
            return true;
        }
        let released = keyed && self.tick == self.release_tick && self.tick != NEVER;
        if released {
            (self.phase, self.counter) = (Phase::Release, 0);
        }
        released
    }
}
