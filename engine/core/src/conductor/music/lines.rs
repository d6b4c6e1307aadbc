//! Grids and lengths of time.

use arrayvec::ArrayVec;

use crate::conductor::scope::Owner;
use crate::conductor::step::Step;
use crate::conductor::store::Key;
use dalsegno_format::bank::{Duration, Grid, TimeUnit};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{MAX_TICK, QUARTER, SECOND, Tick, Unit};

/// The grid lines that a playhead has stood on in one frame: where it arrived, and wherever it then jumped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::conductor) struct Lines {
    counts: ArrayVec<(Unit, i64), 8>,
    markers: ArrayVec<NameId, 8>,
    pub end: bool,
}

fn remember<T: PartialEq, const N: usize>(list: &mut ArrayVec<T, N>, item: T) {
    if !list.contains(&item) {
        // The latest matter most.
        list.drain(..(list.len() + 1).saturating_sub(N));
        list.push(item);
    }
}

impl Lines {
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty() && self.markers.is_empty() && !self.end
    }

    pub fn has(&self, grid: Grid) -> bool {
        match grid {
            Grid::Now => true,
            Grid::Every(every, unit) => {
                self.counts.iter().any(|it| it.0 == unit && it.1 % i64::from(every.max(1)) == 0)
            }
            Grid::Marker(name) => self.markers.iter().any(|marker| name.is_none_or(|name| name == *marker)),
            Grid::End => self.end,
        }
    }

    pub fn add_count(&mut self, unit: Unit, count: i64) {
        remember(&mut self.counts, (unit, count));
    }

    pub fn add_marker(&mut self, name: NameId) {
        remember(&mut self.markers, name);
    }

    pub fn merge(&mut self, other: &Self) {
        other.counts.iter().for_each(|&(unit, count)| self.add_count(unit, count));
        other.markers.iter().for_each(|&name| self.add_marker(name));
        self.end |= other.end;
    }
}

impl Step<'_> {
    /// The lines that a scope's handlers see on this frame.
    pub fn lines_for(&self, owner: Owner) -> Lines {
        let Some(playback) = self.music_of(owner).map(|key| &self.state.playbacks[key]) else {
            return Lines::default();
        };
        match owner {
            _ if playback.rests() => Lines::default(),
            Owner::Playback(_) => playback.lines.clone(),
            Owner::Player(_) | Owner::Sound(_) => {
                let mut lines = self.state.players[playback.player].passed.clone();
                lines.merge(&playback.lines);
                lines
            }
        }
    }

    /// The first line of a grid after `tick`, or else the sequence's end.
    fn next_line(&self, playback: Key, grid: Grid, tick: Tick) -> Tick {
        let (sequence, scope) = (self.sequence_of(playback), &self.state.playbacks[playback].scope);
        let line = match grid {
            Grid::Now => Some(tick + 1),
            Grid::Every(every, unit) => Some(sequence.time.line_after(unit, every, tick)),
            Grid::Marker(name) => {
                let later = &sequence.markers[sequence.markers.partition_point(|marker| marker.tick <= tick)..];
                later.iter().find(|it| name.is_none_or(|name| name == it.name.id())).map(|marker| marker.tick)
            }
            Grid::End => scope.script.and_then(|script| {
                let ends = &self.banks.script_index(self.state.scripts[script].code).pass_ends;
                ends.get(ends.partition_point(|end| *end <= tick)).copied()
            }),
        };
        line.map_or(sequence.end, |line| line.min(sequence.end))
    }

    /// How long from now something must start so that it has run for `lead` on a line of the grid: the first line
    /// that leaves room. At or below zero, it starts on this frame. Jumps that scripts may yet make are not foreseen.
    pub fn time_to_lead_in(&self, key: Key, grid: Grid, lead: i128) -> Option<i128> {
        let (playback, sequence) = (&self.state.playbacks[key], self.sequence_of(key));
        let (start, end) = (self.time_at(key, sequence.time.origin()), self.time_at(key, sequence.end));
        let earliest = playback.time - playback.pace + lead;
        let passes = match earliest - end {
            ..0 => 0,
            over if self.wraps(key) => over / (end - start) + 1,
            _ => return None,
        };
        let later = passes * (end - start);
        let line = self.next_line(key, grid, self.tick_at(key, earliest - later));
        Some(self.time_at(key, line) + later - lead - playback.time)
    }

    /// If something with a pickup of `lead` is to start on this frame, how late it is.
    pub fn lateness_on(&self, key: Key, grid: Grid, lead: i128) -> Option<i128> {
        let playback = &self.state.playbacks[key];
        match grid {
            Grid::Now => Some(playback.late),
            _ if playback.rests() => None,
            _ if lead == 0 => playback.lines.has(grid).then_some(playback.late),
            _ => self.time_to_lead_in(key, grid, lead).filter(|wait| *wait <= 0).map(|wait| -wait),
        }
    }

    /// A length of time from now, as a playhead counts it. Beats and bars follow the written tempo and metre.
    pub fn length_of(&self, duration: Duration, owner: Option<Owner>) -> i128 {
        let Duration { numerator, denominator, unit } = duration;
        if numerator.signum() * denominator.signum() != 1 {
            return 0;
        }
        let (over, under) = (i64::from(numerator).abs(), i64::from(denominator).abs());
        let scaled = |one: i128| one * i128::from(self.state.rate) * i128::from(over) / i128::from(under);
        let (unit, key) = match (unit, self.grid_of(owner)) {
            (TimeUnit::Musical(unit), Some(key)) => (unit, key),
            (TimeUnit::Seconds, _) => return scaled(SECOND),
            (TimeUnit::Musical(Unit::Beat), None) => return scaled(SECOND / 2),
            (TimeUnit::Musical(Unit::Bar), None) => return scaled(SECOND * 2),
        };
        let (map, from) = (&self.sequence_of(key).time, self.exact_tick(key));
        let count = map.count_at(unit, from);
        let whole = map.start_of(unit, count + over / under) + (from - map.start_of(unit, count));
        let one = if unit == Unit::Bar { map.meter_at(whole).bar() } else { map.meter_at(whole).beat() };
        let to = whole + (i128::from(one) * i128::from(over % under) / i128::from(under)) as Tick;
        (self.time_at(key, to.min(2 * MAX_TICK + QUARTER)) - self.time_at(key, from)).max(0)
    }

    /// A length of time from now in frames, at the present pace.
    pub fn frames_in(&self, duration: Duration, owner: Option<Owner>) -> u64 {
        let music = self.grid_of(owner).filter(|_| duration.unit != TimeUnit::Seconds);
        let pace = music.map_or(SECOND, |key| self.state.playbacks[key].pace);
        ((self.length_of(duration, owner) + pace / 2) / pace).min(1 << 48) as u64
    }
}
