//! The grid lines of one frame.

use arrayvec::ArrayVec;

use dalsegno_format::bank::Grid;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Id, Line, Record, Save};
use dalsegno_format::time::Unit;

/// The grid lines that a playhead has stood on in one frame: where it arrived, and wherever it then jumped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lines<const N: usize = 8> {
    counts: ArrayVec<(Unit, i64), N>,
    markers: ArrayVec<NameId, N>,
    pub end: bool,
}

fn remember<T: PartialEq, const N: usize>(list: &mut ArrayVec<T, N>, item: T) {
    if !list.contains(&item) {
        // The latest matter most.
        list.drain(..(list.len() + 1).saturating_sub(N));
        list.push(item);
    }
}

impl<const N: usize> Lines<N> {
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

    pub fn capture(&self, save: &mut Save, of: Id) {
        let Self { counts, markers, end } = self;
        let counts = counts.iter().map(|&(unit, count)| Line::Count(unit, count));
        let lines = counts.chain(markers.iter().copied().map(Line::Marker)).chain(end.then_some(Line::End));
        lines.for_each(|line| save.push(&Record::Line(of, line)));
    }

    pub fn restore(&mut self, line: Line) {
        match line {
            Line::Count(unit, count) => self.add_count(unit, count),
            Line::Marker(name) => self.add_marker(name),
            Line::End => self.end = true,
        }
    }

    pub fn merge<const M: usize>(&mut self, other: &Lines<M>) {
        other.counts.iter().for_each(|&(unit, count)| self.add_count(unit, count));
        other.markers.iter().for_each(|&name| self.add_marker(name));
        self.end |= other.end;
    }
}
