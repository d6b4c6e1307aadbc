//! A timeline made ready for one bank: its calls in order of frame, with every name checked.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use dalsegno::tools::Kind;
use dalsegno_format::bank::{Grid, Register};
use dalsegno_format::command::{Command, Handle, Subject};
use dalsegno_format::name::{Name, NameId};
use dalsegno_lang::Message;

use super::banks::Shelf;
use super::words::{Problem, Word, Words};
use super::{MAX_MESSAGES, MAX_SECONDS, Setting, Timeline};
use crate::{Input, Options};

/// Handles that a timeline names count from here, clear of any that a recording numbers.
const FIRST_NAMED_HANDLE: u64 = 1 << 62;

/// What one line does.
#[derive(Clone)]
pub enum Step {
    /// Anything that the conductor does.
    Command(Command),
    /// Loads or reloads a bank.
    Load(Box<Input>),
    /// Unloads the bank of this name.
    Unload(String),
    /// Saves under this name.
    Save(String),
    /// Restores what was saved under this name.
    Restore(String),
    /// Restores a save that the line itself holds.
    RestoreBytes {
        /// Its file.
        save: Vec<u8>,
        /// Whether the game's own settings of buses are restored too.
        everything: bool,
    },
}

/// A step on its frame.
pub(crate) struct Cue {
    pub frame: u64,
    pub step: Step,
    /// Its line, if it has one.
    span: Option<Range<usize>>,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub cues: Vec<Cue>,
    /// The frame after the last.
    pub end: Option<u64>,
    /// Names that no bank holds, such as emitters'.
    pub names: HashMap<NameId, String>,
    pub handles: HashMap<Handle, String>,
    pub warnings: Vec<Message>,
    input: String,
    timeline: Timeline,
}

/// What is known part of the way through a timeline.
pub(super) struct Planner<'a> {
    pub plan: Plan,
    pub shelf: Shelf<'a>,
    pub frame: u64,
    pub line: Option<Range<usize>>,
    pub slots: HashSet<String>,
    handles: HashMap<NameId, Handle>,
    emitters: HashSet<NameId>,
    /// The first use of each name that is not known, with the name if it may yet turn out to be an emitter's.
    unknown: Vec<(Problem, NameId, bool)>,
}

impl Plan {
    pub(crate) fn new(input: &Input, options: &Options, rate: u32) -> Result<Self, Vec<Message>> {
        let timeline = options.timeline.clone().unwrap_or_default();
        let (handles, emitters, unknown, slots) = Default::default();
        let (plan, shelf) = (Self::default(), Shelf::new(input, &timeline));
        let mut planner = Planner { plan, shelf, frame: 0, line: None, slots, handles, emitters, unknown };
        if !timeline.settings.contains(&Setting::Preload(false)) {
            planner.load(input.clone());
        }
        let mut errors = planner.add_lines(&timeline, rate);
        let Planner { mut plan, shelf, emitters, unknown, .. } = planner;
        for (problem, ..) in unknown.into_iter().filter(|(_, id, maybe)| !(*maybe && emitters.contains(id))) {
            // A game may really have asked for what was not there, and its recording must still replay.
            match timeline.settings.contains(&Setting::Version) {
                true => plan.warnings.push(timeline.warning(problem)),
                false => errors.push(timeline.error(problem)),
            }
        }
        plan.warnings.extend(shelf.doubts.into_iter().map(|problem| timeline.warning(problem)));
        if options.timeline.is_some() && timeline.lines.is_empty() {
            let warning = Message::warning(&timeline.name, "this timeline has no calls, so nothing will play");
            plan.warnings.push(warning.with_help("begin it with a line such as `0 start main`"));
        }
        errors.sort_by_key(|error| error.line_column);
        let mut opening: Vec<_> = options.set.iter().map(|(name, value)| preset(input, name, value)).collect();
        opening.extend(options.timeline.is_none().then(|| default_start(input)));
        let mut at = plan.cues.iter().take_while(|cue| cue.frame == 0 && !matches!(cue.step, Step::Command(_))).count();
        for command in opening {
            match command {
                Ok(command) => {
                    plan.cues.insert(at, Cue { frame: 0, step: Step::Command(command), span: None });
                    at += 1;
                }
                Err(message) => errors.push(message),
            }
        }
        if errors.is_empty() { Ok(Self { input: input.name.clone(), timeline, ..plan }) } else { Err(errors) }
    }

    /// The text of a cue's line after its time, if it has a line.
    pub(crate) fn line_of(&self, cue: &Cue) -> Option<&str> {
        cue.span.clone().map(|span| &self.timeline.text[span])
    }

    /// An error that shows the line of `cue`.
    pub(crate) fn blame(&self, cue: &Cue, text: String) -> Message {
        match &cue.span {
            Some(span) => self.timeline.error(Problem::new(span.clone(), text)),
            None => Message::error(&self.input, text),
        }
    }
}

impl Planner<'_> {
    fn add_lines(&mut self, timeline: &Timeline, rate: u32) -> Vec<Message> {
        let mut lines: Vec<_> = timeline.lines.iter().map(|(moment, span)| (moment.frame(rate), span)).collect();
        lines.sort_by_key(|(frame, _)| *frame);
        let problems = lines.into_iter().filter_map(|(frame, span)| {
            let Some(frame) = frame else {
                return Some(Problem::new(span.clone(), format!("a timeline lasts at most {MAX_SECONDS} seconds")));
            };
            (self.frame, self.line) = (frame, Some(span.clone()));
            Words::split(&timeline.text, span.clone()).and_then(|mut words| self.add_call(&mut words)).err()
        });
        problems.take(MAX_MESSAGES).map(|problem| timeline.error(problem)).collect()
    }

    pub(super) fn add(&mut self, step: Step) {
        self.plan.cues.push(Cue { frame: self.frame, step, span: self.line.clone() });
    }

    pub(super) fn load(&mut self, input: Input) {
        self.shelf.put(&input);
        self.add(Step::Load(Box::new(input)));
    }

    /// The next word, as the name of something in a loaded bank.
    pub(super) fn name(&mut self, kind: Kind, words: &mut Words) -> Result<NameId, Problem> {
        Ok(self.known(kind, &words.next(&format!("the name of a {}", kind.noun()))?))
    }

    pub(super) fn known(&mut self, kind: Kind, word: &Word) -> NameId {
        self.check(word, &[kind], kind.noun(), false)
    }

    pub(super) fn emitter(&mut self, words: &mut Words) -> Result<NameId, Problem> {
        let id = self.remember(&words.next("the name of an emitter")?);
        self.emitters.insert(id);
        Ok(id)
    }

    /// Gives a new handle this name.
    pub(super) fn new_handle(&mut self, word: &Word) -> Handle {
        numbered_handle(word).unwrap_or_else(|| {
            let handle = Handle(FIRST_NAMED_HANDLE + self.plan.handles.len() as u64);
            self.handles.insert(word.id(), handle);
            self.plan.handles.insert(handle, word.text.to_string());
            handle
        })
    }

    pub(super) fn subject(&mut self, word: &Word) -> Subject {
        match numbered_handle(word).or_else(|| self.handles.get(&word.id()).copied()) {
            Some(handle) => Subject::Handle(handle),
            None if self.emitters.contains(&word.id()) => Subject::Name(word.id()),
            None => {
                let kinds = [Kind::Player, Kind::Sound, Kind::Bus];
                Subject::Name(self.check(word, &kinds, "player, sound, bus, emitter or handle", true))
            }
        }
    }

    fn check(&mut self, word: &Word, kinds: &[Kind], noun: &str, may_be_emitter: bool) -> NameId {
        let id = word.id();
        if kinds.iter().any(|&kind| self.shelf.has(kind, id)) {
            return id;
        }
        let is_new = self.unknown.len() < MAX_MESSAGES && self.unknown.iter().all(|(_, known, _)| *known != id);
        if is_new {
            let handles = self.plan.handles.values().filter(|_| may_be_emitter).map(String::as_str);
            let mut known: Vec<_> = kinds.iter().flat_map(|&kind| self.shelf.names(kind)).chain(handles).collect();
            known.sort_unstable();
            known.dedup();
            let problem = word.problem(format!("there is no {noun} named `{}`", word.text));
            self.unknown.push((problem.suggesting(&word.text, known), id, may_be_emitter));
        }
        self.remember(word)
    }

    fn remember(&mut self, word: &Word) -> NameId {
        let id = word.id();
        if word.hash().is_none() {
            self.plan.names.entry(id).or_insert_with(|| word.text.to_string());
        }
        id
    }
}

fn numbered_handle(word: &Word) -> Option<Handle> {
    word.text.strip_prefix('@').filter(|_| !word.quoted)?.parse().ok().map(Handle)
}

/// A number, which saturates as a game's does, or one of the register's named values.
pub(super) fn register_value(register: Option<&Register>, word: &Word) -> Result<u8, Problem> {
    let named = register.map_or(&[][..], |register| &register.values);
    let by_name = named.iter().find(|(name, _)| name.id() == word.id()).map(|(_, value)| *value);
    let number = word.text.parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    number.map(|number| number.clamp(0.0, 127.0) as u8).or(by_name).ok_or_else(|| {
        let problem = word.problem(format!("`{}` is neither a whole number nor a named value", word.text));
        problem.suggesting(&word.text, named.iter().map(|(name, _)| name.text()))
    })
}

/// `--set NAME=VALUE`.
fn preset(input: &Input, name: &str, value: &str) -> Result<Command, Message> {
    let (registers, id) = (&input.bank().registers, NameId::of(name.trim()));
    let word = Word { text: value.trim().into(), quoted: false, span: 0..0 };
    let names = registers.iter().map(|register| register.name.text());
    let value = match registers.iter().find(|register| register.name.id() == id) {
        None => Err(word.problem(format!("there is no register named `{name}`")).suggesting(name, names)),
        Some(register) if register.local => Err(word.problem(format!("`{name}` is local: each sound has its own"))),
        register => register_value(register, &word),
    }
    .map_err(|problem| {
        let message = Message::error(&input.name, problem.text).at(format!("--set {name}={value}"));
        problem.help.into_iter().fold(message, Message::with_help)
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
