//! A timeline made ready for one bank: its calls in order of frame, with every name checked.

use std::collections::HashMap;

use dalsegno::timeline::{Problem, Word, register_value};
use dalsegno::tools::Kind;
use dalsegno_format::bank::Grid;
use dalsegno_format::command::{Command, Handle};
use dalsegno_format::name::{Name, NameId};
use dalsegno_lang::Message;

use super::cue::{Cue, Operation};
use super::file::Timeline;
use super::piece::{MAX_MESSAGES, with_help};
use super::planner::Planner;
use crate::input::Input;

pub(crate) struct Plan {
    /// The frame after the last.
    pub end: Option<u64>,
    /// Names that no bank holds, such as emitters'.
    pub names: HashMap<NameId, String>,
    pub handles: HashMap<Handle, String>,
    pub warnings: Vec<Message>,
    input: Input,
    timeline: Timeline,
    rate: u32,
    /// What the options ask for, once the first banks are loaded.
    opening: Vec<Command>,
    /// Those of a long timeline are not kept, but planned again as they are needed.
    kept: Option<Vec<Cue>>,
}

impl Plan {
    /// `set` names registers to write first. With no timeline, it starts `main` or the only sequence.
    pub(crate) fn new(
        input: &Input,
        given: Option<&Timeline>,
        set: &[(String, String)],
        rate: u32,
    ) -> Result<Self, Vec<Message>> {
        let timeline = given.cloned().unwrap_or_default();
        let (mut planner, mut kept, mut errors) = (Planner::new(input, &timeline, rate), None, Vec::new());
        for piece in timeline.pieces() {
            let (cues, wrong) = planner.plan(&piece?);
            kept = Some(cues).filter(|_| !timeline.is_long());
            errors.extend(wrong);
            if errors.len() >= MAX_MESSAGES {
                break;
            }
        }
        let mut findings = planner.finish();
        errors.append(&mut findings.errors);
        if given.is_some() && !timeline.has_calls {
            let warning = Message::warning(&timeline.name, "this timeline has no calls, so nothing will play");
            findings.warnings.push(warning.with_help("begin it with a line such as `0 start main`"));
        }
        errors.sort_by_key(|error| error.line_column);
        let opening = set.iter().map(|(name, value)| preset(input, name, value));
        let opening = opening.chain(given.is_none().then(|| default_start(input)));
        let opening = opening.filter_map(|command| command.map_err(|error| errors.push(error)).ok()).collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        let (end, names, handles, warnings) = (findings.end, findings.names, findings.handles, findings.warnings);
        Ok(Self { end, names, handles, warnings, input: input.clone(), timeline, rate, opening, kept })
    }

    pub(crate) fn cues(&self) -> impl Iterator<Item = Result<Cue, Message>> {
        let mut planner = Planner::new(&self.input, &self.timeline, self.rate);
        let planned =
            self.kept.is_none().then(|| self.timeline.pieces()).into_iter().flatten().flat_map(move |piece| {
                let (cues, errors) = piece.map_or_else(|errors| (Vec::new(), errors), |piece| planner.plan(&piece));
                errors.into_iter().map(Err).chain(cues.into_iter().map(Ok))
            });
        let mut cues = self.kept.iter().flatten().cloned().map(Ok).chain(planned).peekable();
        let mut opening = self.opening.iter().map(|&command| Ok(Cue::new(0, Operation::Command(command))));
        let comes_first = |cue: &Cue| cue.frame == 0 && !matches!(cue.operation, Operation::Command(_));
        let mut is_open = false;
        std::iter::from_fn(move || {
            let early = cues.next_if(|cue| !is_open && cue.as_ref().is_ok_and(comes_first));
            is_open = early.is_none();
            early.or_else(|| opening.next()).or_else(|| cues.next())
        })
    }

    pub(crate) fn input_name(&self) -> &str {
        &self.input.name
    }

    /// An error that shows the line of `cue`.
    pub(crate) fn blame(&self, cue: &Cue, text: String) -> Message {
        match &cue.line {
            Some((piece, span)) => piece.error(Problem::new(span.clone(), text)),
            None => Message::error(self.input_name(), text),
        }
    }
}

/// `--set NAME=VALUE`.
fn preset(input: &Input, name: &str, value: &str) -> Result<Command, Message> {
    let (registers, id) = (&input.bank().registers, NameId::of(name.trim()));
    let word = Word::from(value.trim());
    let names = registers.iter().map(|register| register.name.text());
    let value = match registers.iter().find(|register| register.name.id() == id) {
        None => Err(word.problem(format!("there is no register named `{name}`")).suggesting(name, names)),
        Some(register) if register.local => Err(word.problem(format!("`{name}` is local: each sound has its own"))),
        register => register_value(register, &word),
    }
    .map_err(|problem| {
        let message = Message::error(&input.name, problem.text).at(format!("--set {name}={value}"));
        with_help(message, problem.help)
    })?;
    Ok(Command::Set { register: id, value })
}

fn default_start(input: &Input) -> Result<Command, Message> {
    let (bank, main) = (input.bank(), NameId::of("main"));
    let players: Vec<_> = Kind::Player.names(bank);
    let only = if let [only] = &bank.sequences[..] { Some(only.name.id()) } else { None };
    let player = players.iter().map(|name| name.id()).find(|&id| id == main).or(only).ok_or_else(|| {
        let (text, line) = match players.first() {
            Some(first) => ("there are several sequences, and none is named `main`", format!("start {first}")),
            None => {
                let sound = bank.sounds.first().map(|sound| &sound.name);
                ("there is no sequence to start", format!("play {}", sound.map_or("SOUND", Name::text)))
            }
        };
        Message::error(&input.name, text).with_help(format!("give a `--timeline` with a line such as `0 {line}`"))
    })?;
    Ok(Command::Start { player, on: Grid::Now })
}
