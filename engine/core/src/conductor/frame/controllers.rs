//! Registers that a MIDI controller holds. Their values follow from the music's place, so nothing is kept.

use super::reader::cell_of;
use super::smoothing;
use super::state::Frame;
use crate::conductor::address::Cell;
use crate::conductor::banks::Asset;
use crate::conductor::cause::Cause;
use crate::conductor::ids::PlaybackId;
use crate::conductor::work;
use crate::link::FOLLOW;

/// The registers that a playback holds just now, and their values.
fn held<'a>(f: &'a Frame, id: PlaybackId) -> impl Iterator<Item = (Cell, u8)> + 'a {
    let (playback, scope) = (&f.playbacks[id], &f.cx.tree[id]);
    let curves = f.cx.banks.sequence(playback.sequence).register_curves.iter();
    curves.take_while(|_| scope.is_in_play() && !scope.calling).filter_map(move |(index, points)| {
        let &(_, value) = points[..points.partition_point(|(tick, _)| *tick <= playback.transport.tick)].last()?;
        Some((cell_of(f.cx.as_ref(), Asset { index: *index, ..playback.sequence }, id.into()), value))
    })
}

pub fn holds(f: &Frame, cell: Cell) -> bool {
    f.cx.tree.playbacks().iter().any(|(id, _)| held(f, id).any(|it| it.0 == cell))
}

/// Of several sequences that hold one register, the newest has it.
pub fn follow(f: &mut Frame, id: PlaybackId) {
    let count = if FOLLOW { f.cx.banks.sequence(f.playbacks[id].sequence).register_curves.len() } else { 0 };
    for _ in 0..count {
        let newer = || f.cx.tree.playbacks().iter().filter(|(_, it)| it.serial > f.cx.tree[id].serial);
        let is_taken = |cell: Cell| newer().any(|(other, _)| held(f, other).any(|it| it.0 == cell));
        let stale = held(f, id).find(|&(cell, value)| smoothing::goal(f, cell) != f32::from(value) && !is_taken(cell));
        f.cx.charge(work::looks(count * (10 + f.motions.all().len())));
        let Some((cell, value)) = stale else { return };
        smoothing::take_over(f, cell);
        smoothing::write(f, cell, value.into(), Some(id.into()), Cause::NONE);
    }
}
