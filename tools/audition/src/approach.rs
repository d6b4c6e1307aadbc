//! The commands that go to a place in the music, or to a bar before a seam or a transition.

use dalsegno_format::bank::{Bank, Duration, Grid, Kind, Op, Sequence, TimeUnit};
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::name::{Name, NameId};
use dalsegno_format::time::{Tick, Unit};

use crate::scene::Player;

/// Rules with lists on both sides multiply, and a menu of more is of no use.
const MOST_TRANSITIONS: usize = 2000;

/// A beat goes by its bar and number, so that its notes and statements are not missed by a rounding.
pub fn locate(player: NameId, sequence: &Sequence, tick: Tick) -> Command {
    let (time, place) = (&sequence.time, sequence.time.bar_beat(tick));
    if place.bar >= 1 && time.start_of(Unit::Beat, time.count_at(Unit::Beat, tick)) == tick {
        let after = Duration { numerator: place.beat - 1, denominator: 1, unit: TimeUnit::Musical(Unit::Beat) };
        return Command::Locate { player, bar: Some(place.bar), after };
    }
    Command::Locate {
        player,
        bar: None,
        after: Duration::from_seconds((time.seconds_at(tick) * 1000.0).floor() / 1000.0),
    }
}

/// The start of the last whole bar before `line`, or the first beat after `limit` if that is later.
fn run_up(sequence: &Sequence, line: Tick, limit: Option<Tick>) -> Tick {
    let time = &sequence.time;
    let start = time.start_of(Unit::Bar, time.count_at(Unit::Bar, line) - 1).max(0);
    limit.filter(|limit| *limit >= start).map_or(start, |limit| time.line_after(Unit::Beat, 1, limit).min(line - 1))
}

/// Where a sequence goes round: at the ends of its script's loops, and at its own if it is looped. They rise.
fn seams(bank: &Bank, sequence: &Sequence) -> Vec<Tick> {
    let script = sequence.script.map(|script| &bank.scripts[script as usize]);
    let ends = script.into_iter().flat_map(|script| {
        let ends = (0..).zip(&script.code).filter(|(_, op)| **op == Op::EndPass);
        ends.filter_map(|(pc, _)| script.source_at(pc)?.tick)
    });
    let mut seams: Vec<_> = ends.chain(sequence.looped.then_some(sequence.end)).filter(|tick| *tick > 0).collect();
    seams.sort_unstable();
    seams
}

/// Goes to just before the next seam, or else the last.
pub fn seam(player: &Player) -> Option<Command> {
    let (sequence, seams) = (player.sequence(), seams(&player.bank, player.sequence()));
    let seam = seams.iter().find(|seam| **seam > player.tick).or(seams.last())?;
    Some(locate(player.id, sequence, run_up(sequence, *seam, None)))
}

/// Each way from one sequence to another that the bank has a rule for, with that rule's grid. A rule for any sequence
/// is taken from or to the one that is `playing`.
pub fn transitions(bank: &Bank, playing: Option<NameId>) -> Vec<([&Name; 2], Option<Grid>)> {
    let name = |id: &NameId| Some(&bank.sequences[bank.find(Kind::Sequence, *id)? as usize].name);
    let (mut seen, mut ways) = (std::collections::HashSet::new(), Vec::new());
    for rule in &bank.transitions {
        let all: Vec<_> = bank.sequences.iter().take_while(|_| rule.to.is_empty()).map(|it| it.name.id()).collect();
        let from = if rule.from.is_empty() { playing.as_slice() } else { &rule.from };
        for (from, to) in from.iter().flat_map(|from| rule.to.iter().chain(&all).map(move |to| (from, to))) {
            if ways.len() == MOST_TRANSITIONS {
                break;
            } else if from != to && seen.insert((*from, *to)) {
                ways.extend(name(from).zip(name(to)).map(|(from, to)| ([from, to], rule.on)));
            }
        }
    }
    ways.sort_by_key(|([from, to], _)| (Some(from.id()) != playing, from.text(), to.text()));
    ways
}

/// Plays the last bar of `from` before a line of the grid, and then the transition. The last command is the switch.
pub fn transition(bank: &Bank, players: &[Player], [from, to]: [NameId; 2], on: Option<Grid>) -> Vec<Command> {
    let Some(sequence) = bank.find(Kind::Sequence, from).map(|index| &bank.sequences[index as usize]) else {
        return Vec::new();
    };
    let mut commands = Vec::new();
    let player = players.iter().find(|player| player.sequence().name.id() == from).map_or(from, |player| player.id);
    if players.iter().all(|other| other.sequence().name.id() != from) {
        commands.extend(players.iter().map(|it| Command::Stop { subject: Subject::Name(it.id), fade: None }));
        commands.push(Command::Start { player, on: Grid::Now });
    }
    let bars = |count: u16| sequence.time.start_of(Unit::Bar, count.into()).min(sequence.end);
    let (on, line, limit) = match on {
        Some(Grid::End) => (Grid::End, seams(bank, sequence).first().copied().unwrap_or(sequence.end), None),
        Some(Grid::Marker(name)) => {
            let marked = sequence.markers.iter().filter(|marker| name.is_none_or(|name| marker.name.id() == name));
            let line = marked.clone().map(|marker| marker.tick).find(|tick| *tick > 0).unwrap_or(sequence.end);
            (Grid::Marker(name), line, marked.map(|marker| marker.tick).rfind(|tick| *tick < line))
        }
        Some(Grid::Every(count @ 2.., Unit::Bar)) => (Grid::Every(count, Unit::Bar), bars(count), None),
        // A finer grid would leave nothing to hear before it. Its transition is played on a bar line.
        // That is not the last one, where a script often makes a switch of its own.
        _ => (Grid::Every(1, Unit::Bar), if bars(2) < sequence.end { bars(2) } else { bars(1) }, None),
    };
    commands.push(locate(player, sequence, run_up(sequence, line, limit)));
    commands.push(Command::Switch { player: Some(player), switch: Switch { to, on: Some(on), ..Switch::default() } });
    commands
}
