//! Picks out of a sequence's script the loops that a SEQ can play: those that are always taken, and never nested.

use dalsegno_format::bank::{Bank, Op, Script, Sequence};
use dalsegno_format::time::Tick;

use super::Losses;
use crate::midi::seq::ENDLESS;

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub start: Tick,
    pub end: Tick,
    /// In all, or [`ENDLESS`].
    pub passes: u8,
}

/// In order, and none inside another.
pub(super) fn loops(bank: &Bank, sequence: &Sequence, losses: &mut Losses) -> Vec<Loop> {
    let script = sequence.script.and_then(|script| bank.scripts.get(script as usize));
    let mut found = script.map(|script| placed(bank, sequence, script, losses)).unwrap_or_default();
    found.extend(sequence.looped.then_some(Loop { start: sequence.restart(), end: sequence.end, passes: ENDLESS }));
    let mut loops: Vec<Loop> = Vec::new();
    for next in found.into_iter().filter(|next| next.start < next.end) {
        if loops.last().is_some_and(|last| last.passes == ENDLESS) {
            break;
        }
        while loops.pop_if(|last| last.end > next.start).is_some() {
            losses.add("a SEQ cannot nest loops, so the inner ones play once", sequence.name.text());
        }
        loops.push(next);
    }
    loops
}

fn placed(bank: &Bank, sequence: &Sequence, script: &Script, losses: &mut Losses) -> Vec<Loop> {
    let label = |symbol: i32| {
        let name = bank.symbols.get(symbol as usize)?;
        sequence.markers.iter().find(|marker| marker.name.id() == name.id()).map(|marker| marker.tick)
    };
    // Code before `certain_from` may be jumped over, or belongs to a handler.
    let (mut loops, mut now, mut certain_from) = (Vec::new(), 0, 0);
    let ends = script.sources.iter().skip(1).map(|next| next.pc as usize).chain([script.code.len()]);
    for (source, end) in script.sources.iter().zip(ends) {
        let code = script.code.get(source.pc as usize..end).unwrap_or_default();
        now = source.tick.unwrap_or(now);
        let is_action = |op: &Op| !matches!(op, Op::At(_) | Op::Enter | Op::Halt | Op::EndPass);
        let actions: Vec<_> = code.iter().copied().filter(is_action).collect();
        let jump = match actions[..] {
            [Op::Repeat { passes, .. }, Op::JumpUnless(_), Op::Seek { tick, .. }] => Some((tick, Some(passes))),
            [Op::Seek { tick, .. }] => Some((tick, None)),
            [Op::Push(symbol), Op::Goto] => label(symbol).map(|tick| (tick, None)),
            _ => None,
        };
        if let Some((start, passes)) = jump.filter(|&(start, _)| start < now && source.pc >= certain_from) {
            if passes.is_some_and(|passes| passes >= u16::from(ENDLESS)) {
                losses.add("a SEQ counts at most 126 passes of a loop", sequence.name.text());
            }
            loops.push(Loop { start, end: now, passes: passes.map_or(ENDLESS, |passes| passes.min(126) as u8) });
        } else if !matches!(actions[..], [] | [Op::Push(_), Op::Count(_)]) {
            let what = format!("a SEQ holds no commands but plain loops, so `{}` loses", sequence.name.text());
            losses.add(&what, format!("`{}`", source.text));
        }
        for op in code {
            match *op {
                Op::Jump(pc) | Op::JumpUnless(pc) => certain_from = certain_from.max(pc),
                Op::Halt => certain_from = u32::MAX,
                _ => {}
            }
        }
    }
    loops
}
