//! Places in the music that no script can tell apart, so that one may stand for them all.

use dalsegno_format::bank::{Entry, Grid, Index, Op, Sequence, Trigger};
use dalsegno_format::time::{Tick, Unit};

use super::calls::Call;
use super::code::Piece;
use super::counters::least_common_multiple;
use super::program::{Act, Program, Store};
use super::relations::{self, Arrival};

pub struct Periods {
    /// By sequence: the ticks after which every grid that can be in force on it repeats, or 0 if places matter.
    pub ticks: Vec<Tick>,
    /// By sequence: once its player has left it, its fade is nothing to any script.
    pub fades_idly: Vec<bool>,
}

/// The grids that a piece's handlers wait for, and [`Grid::End`] if it can tell one bar from another.
fn own_grids(program: &Program, piece: Piece) -> Vec<Grid> {
    let mut grids = Vec::new();
    for routine in program.routines_of(piece) {
        if let Some(Trigger::When { grid, .. } | Trigger::Every(grid)) = routine.trigger {
            grids.push(grid);
        }
        let counts_bars = program.sites_in(&routine.sites).iter().any(|it| it.code.contains(&Op::Position(Unit::Bar)));
        let has_places = routine.acts.iter().any(|act| matches!(act.op, Op::At(_) | Op::Goto));
        grids.extend((counts_bars || has_places).then_some(Grid::End));
        grids.extend(routine.acts.iter().filter_map(awaited));
    }
    grids
}

fn awaited(act: &Act) -> Option<Grid> {
    if let Op::Start(grid) = act.op { Some(grid) } else { relations::switch_grid(act.op)? }
}

impl Periods {
    pub fn of(program: &Program, calls: &[Call]) -> Self {
        let (bank, acts) = (program.bank, || program.routines.iter().flat_map(|routine| &routine.acts));
        let by_scripts = acts().flat_map(|act| relations::arrivals(program, act));
        let arrivals: Vec<Arrival> = by_scripts.chain(calls.iter().flat_map(|call| call.arrivals(bank))).collect();
        let mut plays_once = vec![false; bank.sequences.len()];
        arrivals.iter().for_each(|it| plays_once[it.sequence as usize] |= it.is_bridge);
        // A switch that a called sequence asks for may be left waiting for its caller's grid.
        let reaches_others = |piece: &Piece| !matches!(piece, Piece::Sequence(it) if !plays_once[*it as usize]);
        let mut shared = vec![Grid::Every(1, Unit::Bar)];
        for piece in Piece::all(bank).filter(reaches_others) {
            match piece {
                Piece::Sequence(_) => shared.extend(program.acts_of(piece).filter_map(awaited)),
                _ => shared.extend(own_grids(program, piece)),
            }
        }
        let keeps_places = arrivals.iter().any(|it| matches!(it.entry, Entry::Same | Entry::Last))
            || calls.iter().any(|call| matches!(call, Call::Goto(_)));
        shared.extend(keeps_places.then_some(Grid::End));
        let shared: std::collections::HashSet<_> = shared.into_iter().collect();

        let period = |(sequence, index): (&Sequence, Index)| {
            let leaving =
                bank.transitions.iter().filter(|it| it.from.is_empty() || it.from.contains(&sequence.name.id()));
            let stands_in = bank.transitions.iter().any(|it| it.into == Some(index));
            let grids = own_grids(program, Piece::Sequence(index)).into_iter().chain(leaving.filter_map(|it| it.on));
            let steers = sequence.register_curves.iter().any(|(register, _)| program.may_steer(*register));
            let repeats = sequence.looped && !steers && !plays_once[index as usize] && !stands_in;
            repeats.then(|| period_of(sequence, grids.chain(shared.iter().copied()))).flatten().unwrap_or(0)
        };
        let goes_on = |act: &Act| {
            matches!(act.op, Op::At(_) | Op::Wait(_) | Op::Play { wait: true } | Op::Start(_))
                || matches!(act.op, Op::Bind(target, _) | Op::Sweep(target, _) if Store::of(target, 0).is_shared())
        };
        let is_idle = |index| !program.acts_of(Piece::Sequence(index)).any(goes_on);
        Self {
            ticks: bank.sequences.iter().zip(0..).map(period).collect(),
            fades_idly: (0..bank.sequences.len() as Index).map(is_idle).collect(),
        }
    }
}

fn period_of(sequence: &Sequence, mut grids: impl Iterator<Item = Grid>) -> Option<Tick> {
    let (map, meter) = (&sequence.time, sequence.time.meter_at(0));
    let period = grids.try_fold(1, |period, grid| match grid {
        Grid::Now => Some(period),
        Grid::Every(count, Unit::Bar) => Some(least_common_multiple(period, Tick::from(count) * meter.bar())),
        Grid::Every(count, Unit::Beat) => Some(least_common_multiple(period, Tick::from(count) * meter.beat())),
        Grid::Marker(_) | Grid::End => None,
    })?;
    let is_even = map.origin() == 0 && map.tempos().count() == 1 && map.meters().count() == 1;
    (is_even && period > 0 && sequence.restart() % period == 0 && sequence.end % period == 0).then_some(period)
}
