//! Orders what shares a tick, and pairs the loop markers of game MIDI.
//!
//! Commands keep the order they came in. A plain marker has no written order against other tracks and files, so it
//! goes before what they place on its tick, but after whatever ends the section before it.

use std::collections::HashMap;

use dalsegno_format::bank::Sequence;

use crate::report::{Problem, Report, Ruler};
use crate::syntax::{Action, Block, Kind, Named, Statement};

/// `placed` is already sorted by tick.
pub fn arrange<'a>(
    placed: Vec<Statement<'a>>,
    sequence: &Sequence,
    ruler: &Ruler,
    report: &mut Report,
) -> Vec<Statement<'a>> {
    let mut ranks = Vec::with_capacity(placed.len());
    for together in placed.chunk_by(|a, b| a.tick == b.tick) {
        ranks.extend(rank(together));
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(placed).collect();
    ranked.sort_by_key(|(rank, statement)| (statement.tick, *rank));
    pair_loop_markers(ranked.into_iter().map(|(_, statement)| statement), sequence, ruler, report)
}

/// A sort key for each statement of one tick: `2i + 1` for those that stay put, and `2i` to go just before one.
fn rank(together: &[Statement]) -> Vec<usize> {
    let ends_loop = |index: usize| together.get(index).is_some_and(|s| s.plain && matches!(s.kind, Kind::Close(_)));
    let floats = |index: usize| together[index].plain && !ends_loop(index) && !ends_loop(index + 1);
    let track = |index: usize| (together[index].line.file, together[index].line.event.map(|(track, _)| track));

    let (mut depth, mut lowest, mut handlers) = (0_isize, 0, 0);
    let mut depths = vec![0];
    let (mut section_end, mut gotos) = (0, HashMap::new());
    for (index, statement) in together.iter().enumerate() {
        handlers += handler_step(&statement.kind);
        match &statement.kind {
            _ if floats(index) => {}
            Kind::Close(_) => depth -= 1,
            Kind::Else | Kind::ElseIf(_) | Kind::Goto(_) | Kind::Do(Action::End) if depth == lowest => {
                section_end = index + 1;
            }
            Kind::Goto(Named::Literal(label)) if handlers <= 0 => drop(gotos.insert(label.id(), index + 1)),
            kind => depth += isize::from(kind.opens().is_some()),
        }
        if depth < lowest {
            (lowest, section_end) = (depth, index + 1);
        }
        depths.push(depth);
    }
    // From each position, the first one outside every block that closes on this tick.
    let mut outside: Vec<_> = (0..depths.len()).collect();
    for index in (0..together.len()).rev() {
        if depths[outside[index + 1]] < depths[index] {
            outside[index] = outside[index + 1];
        }
    }

    let mut ranks: Vec<_> = (0..together.len()).map(|index| 2 * index + 1).collect();
    let mut latest = HashMap::new();
    for (index, statement) in together.iter().enumerate() {
        if floats(index) {
            let own_jump = if let Kind::Label(name) = &statement.kind { gotos.get(&name.id()) } else { None };
            let earliest = outside[own_jump.map_or(section_end, |after| section_end.max(*after))];
            ranks[index] = 2 * earliest.max(latest.get(&track(index)).copied().unwrap_or(0));
        } else {
            latest.insert(track(index), index + 1);
        }
    }
    let mut next = HashMap::new();
    for (index, statement) in together.iter().enumerate().rev() {
        if floats(index) {
            ranks[index] = ranks[index].min(next.get(&track(index)).map_or(usize::MAX, |next| 2 * next));
        } else if !statement.plain {
            next.insert(track(index), index);
        }
    }
    ranks
}

/// A lone `loopStart` loops at the end, and a lone `loopEnd` goes back to bar 1. A pair that is empty or the wrong way
/// round is dropped. Each gets a warning.
fn pair_loop_markers<'a>(
    placed: impl Iterator<Item = Statement<'a>>,
    sequence: &Sequence,
    ruler: &Ruler,
    report: &mut Report,
) -> Vec<Statement<'a>> {
    let (mut kept, mut open) = (Vec::<Option<Statement>>::new(), Vec::new());
    let (origin, mut first) = (Some(sequence.time.origin()), None);
    let mut warn = |marker: &Statement, text: &str| {
        let problem = Problem::new(&marker.span, text);
        report.warning(ruler, &marker.line, problem.help("put `loopStart` before the music and `loopEnd` after it"));
    };
    const EMPTY: &str = "this loop marker is ignored, because its loop would be empty";
    let mut any_loop = false;
    for statement in placed {
        let is_marker_here = |other: &Statement| other.plain && other.tick == statement.tick;
        match statement.kind {
            Kind::Loop(_) => open.push(kept.len()),
            Kind::Close(Block::Loop) => match open.pop() {
                Some(start) if statement.plain && kept[start].as_ref().is_some_and(is_marker_here) => {
                    kept[start] = None;
                    warn(&statement, EMPTY);
                    continue;
                }
                None if statement.plain && !any_loop && statement.tick > origin => {
                    first = Some((kept.len(), Statement { tick: origin, kind: Kind::Loop(None), ..statement.clone() }));
                }
                None if statement.plain => {
                    warn(&statement, "this loop marker is ignored, because no loop is open");
                    continue;
                }
                _ => {}
            },
            _ => {}
        }
        any_loop |= matches!(statement.kind, Kind::Close(Block::Loop));
        kept.push(Some(statement));
    }
    let end = Some(sequence.end);
    if let Some((close, marker)) = &first {
        match open.first().and_then(|&start| kept[start].take_if(|start| start.plain)) {
            Some(_) => {
                warn(marker, "this loop is ignored, because it does not end after its start");
                (kept[*close], first) = (None, None);
            }
            None => warn(marker, "this loop has no start, so it goes back to bar 1"),
        }
    }
    for start in open.into_iter().rev() {
        if let Some(empty) = kept[start].take_if(|start| start.plain && start.tick >= end) {
            warn(&empty, EMPTY);
        } else if let Some(start) = kept[start].clone().filter(|start| start.plain) {
            warn(&start, "this loop has no end, so it ends with the music");
            kept.push(Some(Statement { tick: end, kind: Kind::Close(Block::Loop), ..start }));
        }
    }
    let mut statements: Vec<_> = kept.into_iter().flatten().collect();
    if let Some((_, first)) = first {
        statements.insert(statements.partition_point(|statement| statement.tick < origin), first);
    }
    statements
}

/// How a statement changes the number of open handlers.
pub fn handler_step(kind: &Kind) -> isize {
    match kind {
        Kind::Close(block) if block.is_handler() => -1,
        _ => kind.opens().is_some_and(Block::is_handler).into(),
    }
}
