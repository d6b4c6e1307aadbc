//! Decides what a MIDI text event is: commands, a label, a loop marker or prose.

use std::collections::HashMap;

use dalsegno_format::name::NameId;

use crate::lex::{is_blank, lex};
use crate::limits::MAX_LINE;
use crate::names::Names;
use crate::parse::{COMMANDS, Parser, after_hash, begins_command};
use crate::report::{Line, Problem};
use crate::syntax::{Action, Block, Expr, Kind, Statement, Target, Term, Word};
use crate::{TextEvent, chord};

pub enum Meaning<'a> {
    Commands,
    /// The statements that a plain marker stands for, if any, and a warning if it looks meant as a command.
    Plain(Vec<Statement<'a>>, Option<(Line<'a>, Problem)>),
}

/// The events without the copies that come of exporting one marker track into several files or tracks.
pub fn distinct(events: &[TextEvent]) -> impl Iterator<Item = &TextEvent> {
    let mut first = HashMap::new();
    events.iter().filter(move |event| {
        let (file, track) = *first.entry((event.tick, &event.text, event.marker)).or_insert((&event.file, event.track));
        *file == event.file && (track == event.track || holds_commands(&event.text))
    })
}

fn holds_commands(text: &str) -> bool {
    // `#loop end` is spelt like a marker, but is the closer of `#loop`.
    let is_marker = |rest: &str| loop_marker(name_in(text)).is_some() && !rest.trim().eq_ignore_ascii_case("end");
    after_hash(text).is_some_and(|(word, rest)| begins_command(word, rest) && !is_marker(rest))
}

/// What a marker calls its place.
fn name_in(text: &str) -> &str {
    let text = text.trim_matches(is_blank);
    text.strip_prefix('#').unwrap_or(text).trim_matches(is_blank)
}

pub fn classify<'a>(event: &'a TextEvent, names: &Names) -> Meaning<'a> {
    if holds_commands(&event.text) {
        return Meaning::Commands;
    }
    let text = event.text.trim_matches(is_blank);
    let line = Line { file: &event.file, event: Some((event.track, event.tick)), number: 1, text, run: None };
    let (name, span) = (name_in(text), 0..text.len());
    let statement = |kind| Statement { line, span: span.clone(), tick: Some(event.tick), plain: true, kind };
    let label = statement(Kind::Label(Word { text: name, span: span.clone(), quoted: true }));
    // A lone bracket in a plain text event is more likely part of a lyric.
    let looping = loop_marker(name).filter(|_| event.marker || name.len() > 1 || text.starts_with('#'));
    let symbol = name.split_once(is_blank).filter(|(word, _)| word.eq_ignore_ascii_case("chord"));
    let chord = symbol.map(|(_, symbol)| chord::tones(symbol.trim_matches(is_blank)));
    let mut statements = match looping {
        Some(LoopMarker::Start(passes)) => {
            let passes = passes.map(|passes| Expr { span: span.clone(), term: Term::Number(passes, 1) });
            vec![statement(Kind::Loop(passes)), label]
        }
        Some(LoopMarker::Miscounted) => {
            let problem =
                Problem::new(&span, "this loop marker is ignored, because its count is not a number of passes");
            let labels = event.marker.then_some(label).into_iter().collect();
            return Meaning::Plain(labels, Some((line, problem.help("write `loopStart=3`, or `loopStart` for ever"))));
        }
        Some(LoopMarker::End) => vec![label, statement(Kind::Close(Block::Loop))],
        None if event.marker && !name.is_empty() => vec![label],
        None => Vec::new(),
    };
    // It is a label as well, as any marker with no `#` is.
    statements.extend(chord.flatten().map(|tones| statement(Kind::Chord(tones))));
    if let Some(tones) = chord {
        let is_slip = tones.is_none() && text.trim_start_matches('#').starts_with(char::is_lowercase);
        return Meaning::Plain(statements, is_slip.then(|| (line, chord::unknown(&span))));
    }
    let warning =
        if looping.is_none() && text.len() <= MAX_LINE { mistyped_command(line, event.marker, names) } else { None };
    Meaning::Plain(statements, warning.map(|problem| (line, problem)))
}

#[derive(Clone, Copy)]
enum LoopMarker {
    /// With its passes, unless it is endless.
    Start(Option<i64>),
    /// A start whose count cannot be read.
    Miscounted,
    End,
}

fn loop_marker(name: &str) -> Option<LoopMarker> {
    let (word, count) = name.split_once('=').map_or((name, ""), |(word, count)| (word.trim(), count.trim()));
    let edge = word.split_at_checked(4).filter(|(head, _)| head.eq_ignore_ascii_case("loop"));
    let edge = edge.map(|(_, edge)| edge.trim_start_matches(|c| is_blank(c) || c == '_' || c == '-'));
    let is = |bracket, spelt| word == bracket || edge.is_some_and(|edge| edge.eq_ignore_ascii_case(spelt));
    let passes = if count.is_empty() { Some(0) } else { count.parse::<u16>().ok() };
    if is("[", "start") {
        Some(passes.map_or(LoopMarker::Miscounted, |passes| LoopMarker::Start((passes > 0).then_some(passes.into()))))
    } else {
        is("]", "end").then_some(LoopMarker::End)
    }
}

/// Whether text that is no command was likely meant as one.
fn mistyped_command(line: Line, marker: bool, names: &Names) -> Option<Problem> {
    let fate = if marker { "it is only a label" } else { "it is ignored" };
    let first_line = line.text.lines().next()?;
    let parse = |text| Parser::new(names, false).line(Line { text, ..line }).ok()?.into_iter().next();
    let span = 0..first_line.len();
    let Some((word, rest)) = after_hash(first_line) else {
        let problem = Problem::new(&span, format!("this looks like a command, but with no `#` {fate}"));
        return reads_as_command(&parse(first_line)?, marker, names).then(|| problem.help("start it with `#`"));
    };
    let problem = Problem::new(&span, format!("`{word}` is not a command, so {fate}"));
    let word = word.to_lowercase();
    // A lone word is most often a section's name: `#Ending` is not a slip for `#endif`.
    let (slips, alone) = if rest.trim().is_empty() { (1, true) } else { ((word.len() / 3).clamp(1, 2), false) };
    let candidates = COMMANDS.into_iter().chain(["loopStart", "loopEnd"]);
    let mut near: Vec<_> = candidates
        .filter(|command| command.len().abs_diff(word.len()) <= slips)
        .map(|command| (strsim::osa_distance(&word, &command.to_lowercase()), command))
        .filter(|(distance, _)| *distance <= slips)
        .collect();
    near.sort_unstable();
    let fits = |command: &str| match alone {
        true => command == "else" || command.len() > 4 && (command.starts_with("end") || command.starts_with("loop")),
        false => Parser::new(names, false).line(Line { text: &format!("{command}{rest}"), ..line }).is_ok(),
    };
    match near.iter().find(|(_, command)| fits(command)) {
        Some((_, command)) => Some(problem.help(format!("did you mean `{command}`?"))),
        None if rest.contains(['=', '<', '>', ';']) => {
            Some(problem.help("a command starts with a word such as `if`, `set` or `goto`").suggesting(&word, COMMANDS))
        }
        None => None,
    }
}

/// Tells `goto battle` from `Call me` and `Loop 2`, which parse as well.
fn reads_as_command(statement: &Statement, marker: bool, names: &Names) -> bool {
    let text = statement.line.text;
    let tokens = lex(text).unwrap_or_default();
    let has_number = text.contains(|c: char| c.is_ascii_digit());
    match &statement.kind {
        Kind::If(_) | Kind::ElseIf(_) | Kind::When(..) | Kind::Every(_) | Kind::OnStop | Kind::Goto(_) => true,
        Kind::Close(block) => *block != Block::Loop || marker && text.starts_with(char::is_lowercase),
        Kind::Do(Action::Sweep(..)) => true,
        Kind::Do(Action::Set(Target::Name(_), _) | Action::Var(_, Some(_))) if has_number => true,
        Kind::At(_) | Kind::Chord(_) => false,
        Kind::Run(..) => text.contains('(') && text.starts_with(char::is_lowercase),
        _ => tokens.get(1).is_some_and(|operand| {
            names.is_known(NameId::of(operand.text)) && !operand.text.starts_with(char::is_numeric)
                || marker && text.starts_with(char::is_lowercase)
                || has_number && tokens.len() > 2
        }),
    }
}
