//! What the project says that its game does, and what it expects of its music.

use dalsegno_format::bank::{Contents, Index, Op, Player, Target, Trigger};
use dalsegno_lang::{Checks, Expectation, Owner, Program, Registers, ScriptFile};

use super::names::Sorted;
use super::resolver::Resolver;
use crate::project::keys;
use crate::project::value::{At, Several, Text};

/// Call once the scripts have been compiled, since they bring labels and symbols.
pub(super) fn add_checks(resolver: &mut Resolver, contents: &Contents, checks: &mut Checks, written: &keys::Check) {
    let sequences = || contents.sequences.iter().map(|sequence| sequence.name.text());
    let music = || sequences().chain(contents.players.iter().map(|player| player.name.text()));
    let labels = contents.sequences.iter().flat_map(|sequence| &sequence.markers).map(|marker| marker.name.text());
    let buses = contents.buses.iter().map(|bus| bus.name.text());
    checks.allow = written.allow.iter().map(|name| name.value.clone()).collect();
    checks.start = matching(resolver, &written.start, "player or sequence", music());
    checks.switch = matching(resolver, &written.switch, "sequence", sequences());
    checks.call = matching(resolver, &written.call, "sequence", sequences());
    checks.goto = matching(resolver, &written.goto, "label", labels);
    checks.pause = matching(resolver, &written.pause, "player, sequence or bus", music().chain(buses));
    if written.expect.is_empty() {
        return;
    }
    // A condition is compiled as a player's `when`, in a copy, so that the bank stays as it is.
    let scratch = &mut Contents::clone(contents);
    scratch.players.push(Player::default());
    for At { value: expect, span } in &written.expect {
        let (condition, then) = match (&expect.never, &expect.when, &expect.playing, &expect.within) {
            (Some(never), None, None, None) => (never, None),
            (None, Some(when), Some(playing), Some(within)) => {
                let playing = named(resolver, playing, "sequence or player", music());
                let Some(then) = playing.zip(resolver.duration(within)) else { continue };
                (when, Some(then))
            }
            _ => {
                resolver
                    .messages
                    .error(span, "an expectation has either `never`, or all of `when`, `playing` and `within`");
                continue;
            }
        };
        match compile(scratch, condition) {
            Ok(code) => checks.expect.push(Expectation {
                name: expect.name.as_ref().unwrap_or(condition).value.clone(),
                condition: code,
                text: condition.value.clone(),
                then,
                place: resolver.messages.document.error(&condition.span, ""),
            }),
            Err((text, help)) => resolver.messages.report(|document| {
                help.into_iter().fold(document.error(&condition.span, text), |message, help| message.with_help(help))
            }),
        }
    }
    checks.symbols = std::mem::take(&mut scratch.symbols);
}

fn named<'n>(resolver: &mut Resolver, name: &Text, kind: &str, known: impl Iterator<Item = &'n str>) -> Option<String> {
    let known: Vec<_> = known.collect();
    let found = known.iter().find(|it| it.to_lowercase() == name.to_lowercase()).map(|it| it.to_string());
    if found.is_none() {
        report_unknown(resolver, name, kind, &known);
    }
    found
}

fn matching<'n>(
    resolver: &mut Resolver,
    written: &Several<String>,
    kind: &str,
    known: impl Iterator<Item = &'n str>,
) -> Vec<String> {
    let known: Vec<_> = known.take(if written.is_empty() { 0 } else { usize::MAX }).collect();
    let (sorted, mut names) = (Sorted::new(known.iter().copied()), Vec::new());
    for pattern in written.iter() {
        let matches = sorted.matching(pattern);
        if matches.is_empty() {
            report_unknown(resolver, pattern, kind, &known);
        }
        names.extend(matches.into_iter().map(str::to_owned));
    }
    names
}

fn report_unknown(resolver: &mut Resolver, name: &Text, kind: &str, known: &[&str]) {
    resolver.messages.report(|document| {
        let message = document.error(&name.span, format!("there is no {kind} called `{}`", name.value));
        message.suggesting(name, known.iter().copied())
    });
}

/// The ops of a condition, or what is wrong with it and what to do.
fn compile(scratch: &mut Contents, condition: &str) -> Result<Vec<Op>, (String, Option<String>)> {
    let refuse = |text: &str| Err((text.to_owned(), None));
    if condition.contains([';', '\n', '\r']) || condition.contains("//") {
        return refuse("expected one condition, such as `boss == 1 and not playing(menu)`");
    }
    let mut program = Program::new(Owner::Player(scratch.players.len() as Index - 1));
    program.files.push(ScriptFile::whole(String::new(), format!("when ({condition}) do end")));
    let compiled = dalsegno_lang::compile(scratch, &[program], Registers::Declared);
    if let Some(error) = compiled.messages.iter().find(|message| message.is_error()) {
        return Err((error.text.clone(), error.help.clone()));
    }
    let script = scratch.scripts.pop().unwrap_or_default();
    let Some(Trigger::When { condition: start, .. }) = script.handlers.first().map(|handler| handler.trigger) else {
        return refuse("expected a condition");
    };
    let code: Vec<_> = script.code[start as usize..].iter().copied().take_while(|op| op.is_expression()).collect();
    let is_allowed = |at: usize| match code[at] {
        Op::Get(Target::Register(index)) => !scratch.registers[index as usize].local,
        Op::Playing => matches!(code[..at], [.., Op::Push(_)]),
        op => !matches!(op, Op::Get(_) | Op::Position(_) | Op::Random | Op::Pick(_) | Op::CountSamples),
    };
    match (0..code.len()).all(is_allowed) {
        true => Ok(code),
        false => refuse("an expectation can read only global registers, and `playing` of a name"),
    }
}
