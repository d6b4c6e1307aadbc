//! Grids and lengths of time, as one playback counts them.

use super::playback::Playback;
use crate::conductor::banks::{Asset, Banks};
use crate::conductor::tree::Scope;
use dalsegno_format::bank::{Duration, Grid, Sequence, TimeUnit};
use dalsegno_format::time::{MAX_TICK, QUARTER, SECOND, Tick, Unit, Written};

/// A playback, with all that is needed to ask about its time.
#[derive(Clone, Copy)]
pub struct Timing<'a> {
    pub playback: &'a Playback,
    pub scope: &'a Scope,
    pub sequence: &'a Sequence,
    pub banks: &'a Banks,
    pub rate: u32,
}

impl Timing<'_> {
    pub fn time_at(&self, tick: Tick) -> i128 {
        self.playback.transport.time_at(self.sequence, tick)
    }

    pub fn tick_at(&self, time: i128) -> Tick {
        self.playback.transport.tick_at(self.sequence, time)
    }

    pub fn exact_tick(&self) -> Tick {
        self.playback.transport.exact_tick(self.sequence)
    }

    /// The beats since bar 1.
    pub fn beats(&self) -> f64 {
        self.sequence.time.beats_at(self.exact_tick())
    }

    /// The tick that a seek leads to. A place past the end is the end or, in a loop, lies in a later pass.
    pub fn tick_of(&self, bar: Option<i32>, after: Duration) -> Tick {
        let (map, end) = (&self.sequence.time, self.sequence.end);
        let (over, under) = (i64::from(after.numerator.max(0)), i64::from(after.denominator.max(1)));
        let from = map.start_of(Unit::Bar, bar.map_or(0, |bar| i64::from(bar) - 1));
        let tick = match after.unit {
            TimeUnit::Seconds => {
                let start = bar.map_or(0, |_| map.time_at(from));
                self.folded(start + SECOND * i128::from(over) / i128::from(under))
            }
            TimeUnit::Musical(unit) => {
                let count = map.count_at(unit, from) + over / under;
                let [start, next] = [count, count + 1].map(|count| map.start_of(unit, count));
                start + (i128::from(next - start) * i128::from(over % under) / i128::from(under)) as Tick
            }
        };
        let (start, pass) = (self.sequence.restart(), end - self.sequence.restart());
        if tick >= end && self.wraps() && pass > 0 { start + (tick - end) % pass } else { tick.clamp(0, end) }
    }

    /// The tick at a written time. Each pass of a loop has the same tempos, so time is folded before it is converted.
    fn folded(&self, time: Written) -> Tick {
        let map = &self.sequence.time;
        let (start, end) = (map.time_at(self.sequence.restart()), map.time_at(self.sequence.end));
        map.tick_at(if time >= end && self.wraps() && end > start {
            start + (time - end) % (end - start)
        } else {
            time
        })
    }

    pub fn is_at_end(&self) -> bool {
        self.playback.ending || self.playback.transport.tick >= self.sequence.end
    }

    pub fn wraps(&self) -> bool {
        self.sequence.looped && self.playback.may_wrap()
    }

    /// Whether a loop of its script ends on this tick.
    pub fn ends_pass_at(&self, tick: Tick) -> bool {
        let script = self.sequence.script.map(|index| Asset { index, ..self.playback.sequence });
        script.is_some_and(|script| self.banks.script_index(script).pass_ends.contains(&tick))
    }

    /// The first line of a grid after `tick`, or else the sequence's end.
    fn next_line(&self, grid: Grid, tick: Tick) -> Tick {
        let sequence = self.sequence;
        let line = match grid {
            Grid::Now => Some(tick + 1),
            Grid::Every(every, unit) => Some(sequence.time.line_after(unit, every, tick)),
            Grid::Marker(name) => {
                let later = &sequence.markers[sequence.markers.partition_point(|marker| marker.tick <= tick)..];
                later.iter().find(|it| name.is_none_or(|name| name == it.name.id())).map(|marker| marker.tick)
            }
            Grid::End => self.scope.script.and(sequence.script).and_then(|index| {
                let ends = &self.banks.script_index(Asset { index, ..self.playback.sequence }).pass_ends;
                ends.get(ends.partition_point(|end| *end <= tick)).copied()
            }),
        };
        line.map_or(sequence.end, |line| line.min(sequence.end))
    }

    /// How long from now something must start so that it has run for `lead` on a line of the grid: the first line
    /// that leaves time for it. At or below zero, it starts on this frame. Jumps that are yet to be made are not foreseen.
    pub fn time_to_lead_in(&self, grid: Grid, lead: i128) -> Option<i128> {
        let transport = &self.playback.transport;
        let (start, end) = (self.time_at(self.sequence.restart()), self.time_at(self.sequence.end));
        let earliest = transport.time - transport.pace + lead;
        let passes = match earliest - end {
            ..0 => 0,
            over if self.wraps() => over / (end - start) + 1,
            _ => return None,
        };
        let later = passes * (end - start);
        let line = self.next_line(grid, self.tick_at(earliest - later));
        Some(self.time_at(line) + later - lead - transport.time)
    }

    /// If something with a pickup of `lead` is to start on this frame, how late it is.
    pub fn lateness_on(&self, grid: Grid, lead: i128) -> Option<i128> {
        let transport = &self.playback.transport;
        match grid {
            Grid::Now => Some(transport.late),
            _ if self.scope.rests() => None,
            _ if lead == 0 => transport.lines.has(grid).then_some(transport.late),
            _ => self.time_to_lead_in(grid, lead).filter(|wait| *wait <= 0).map(|wait| -wait),
        }
    }

    /// The length of the pickup of a sequence that is to join this one at `tempo`.
    pub fn lead_of(&self, sequence: Asset, tempo: f64) -> i128 {
        let map = &self.banks.sequence(sequence).time;
        let (own_pace, pace) = (libm::round(tempo * 1e4) as i128, self.playback.transport.pace / (SECOND / 1_000_000));
        map.time_at(map.origin()) * i128::from(self.rate) / own_pace * pace
    }

    /// Beats or bars from now, by the written tempo and metre.
    fn length_in(&self, unit: Unit, over: i64, under: i64) -> i128 {
        let (map, from) = (&self.sequence.time, self.exact_tick());
        let count = map.count_at(unit, from);
        let whole = map.start_of(unit, count + over / under) + (from - map.start_of(unit, count));
        let one = if unit == Unit::Bar { map.meter_at(whole).bar() } else { map.meter_at(whole).beat() };
        let to = whole + (i128::from(one) * i128::from(over % under) / i128::from(under)) as Tick;
        (self.time_at(to.min(2 * MAX_TICK + QUARTER)) - self.time_at(from)).max(0)
    }
}

/// A length of time from now, as a transport counts it.
pub fn length_of(duration: Duration, music: Option<Timing>, rate: u32) -> i128 {
    let Duration { numerator, denominator, unit } = duration;
    if numerator.signum() * denominator.signum() != 1 {
        return 0;
    }
    let (over, under) = (i64::from(numerator).abs(), i64::from(denominator).abs());
    let scaled = |one: i128| one * i128::from(rate) * i128::from(over) / i128::from(under);
    match (unit, music) {
        (TimeUnit::Musical(unit), Some(music)) => music.length_in(unit, over, under),
        (TimeUnit::Seconds, _) => scaled(SECOND),
        (TimeUnit::Musical(Unit::Beat), None) => scaled(SECOND / 2),
        (TimeUnit::Musical(Unit::Bar), None) => scaled(SECOND * 2),
    }
}

/// The same in frames, at the present pace.
pub fn frames_in(duration: Duration, music: Option<Timing>, rate: u32) -> u64 {
    let pace = music.filter(|_| duration.unit != TimeUnit::Seconds).map_or(SECOND, |it| it.playback.transport.pace);
    ((length_of(duration, music, rate) + pace / 2) / pace).min(1 << 48) as u64
}
