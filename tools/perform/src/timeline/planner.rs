//! Turns lines into cues, knowing what has been loaded and named by the time of each.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use dalsegno::timeline::{Call, Line, Names, Problem, Setting, Supply, Word, is_grid};
use dalsegno::tools::{Kind, check_knob};
use dalsegno_format::bank::Register;
use dalsegno_format::command::{Command, Handle, Subject};
use dalsegno_format::name::NameId;
use dalsegno_lang::Message;

use super::cue::{Cue, Operation, Source};
use super::file::Timeline;
use super::piece::{MAX_MESSAGES, MAX_SECONDS, Piece};
use super::shelf::Shelf;
use crate::input::Input;

/// Handles that a timeline names count from here, clear of any that a recording numbers.
const FIRST_NAMED_HANDLE: u64 = 1 << 62;
/// Names that no bank holds are kept for the trace up to this many, as an engine keeps them.
const MAX_NAMES: usize = 1 << 16;

/// What is known of a timeline once all of it has been planned.
#[derive(Default)]
pub(super) struct Findings {
    pub end: Option<u64>,
    pub names: HashMap<NameId, String>,
    pub handles: HashMap<Handle, String>,
    pub warnings: Vec<Message>,
    pub errors: Vec<Message>,
}

/// What is known part of the way through a timeline.
pub(super) struct Planner<'a> {
    findings: Findings,
    shelf: Shelf<'a>,
    /// The bank to load before the first line.
    preload: Option<&'a Input>,
    is_recording: bool,
    rate: u32,
    piece: Arc<Piece>,
    /// What the `data` lines have given since the last import.
    data: Vec<u8>,
    /// That of the present line.
    source: Option<Source>,
    slots: HashSet<String>,
    handles: HashMap<NameId, Handle>,
    emitters: HashSet<NameId>,
    /// A word of the present line that has just made an emitter, and looks like a grid.
    grid_as_emitter: Option<Problem>,
    /// The first use of each name that is not known, and whether it may yet turn out to be an emitter's.
    unknown: Vec<(Message, NameId, bool)>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(input: &'a Input, timeline: &'a Timeline, rate: u32) -> Self {
        let (findings, piece, slots, handles, emitters, grid_as_emitter, unknown) = Default::default();
        let preload = Some(input).filter(|_| !timeline.settings.contains(&Setting::Preload(false)));
        let (shelf, is_recording) = (Shelf::new(input, timeline), timeline.is_recording());
        Self {
            findings,
            shelf,
            preload,
            is_recording,
            rate,
            piece,
            data: Vec::new(),
            source: None,
            slots,
            handles,
            emitters,
            grid_as_emitter,
            unknown,
        }
    }

    /// The cues of the next piece, and its errors.
    pub(super) fn plan(&mut self, piece: &Arc<Piece>) -> (Vec<Cue>, Vec<Message>) {
        self.piece = piece.clone();
        let mut cues = self.preload.take().map(|input| self.load_first(input)).unwrap_or_default();
        let mut calls: Vec<_> = piece.calls.iter().map(|(moment, span)| (moment.frame(self.rate), span)).collect();
        calls.sort_by_key(|(frame, _)| *frame);
        let problems = calls.into_iter().filter_map(|(frame, span)| {
            let Some(frame) = frame else {
                return Some(Problem::new(span.clone(), format!("a timeline lasts at most {MAX_SECONDS} seconds")));
            };
            let line = || Some((piece.clone(), span.clone()));
            let mut add = |operation| cues.push(Cue { frame, operation, line: line(), source: None });
            let problem = self.read(&piece.text, span.clone(), frame, &mut add).err();
            if let Some((source, cue)) = self.source.take().zip(cues.last_mut()) {
                cue.source = Some(Arc::new(source));
            }
            problem
        });
        let errors = problems.take(MAX_MESSAGES).map(|problem| piece.error(problem)).collect();
        (cues, errors)
    }

    pub(super) fn finish(self) -> Findings {
        let Self { mut findings, unknown, emitters, is_recording, .. } = self;
        let unknown = unknown.into_iter().filter(|(_, id, maybe)| !(*maybe && emitters.contains(id))).map(|it| it.0);
        // A game may really have asked for what was not there, and its recording must still replay.
        match is_recording {
            true => drop(findings.warnings.splice(..0, unknown.map(Message::into_warning))),
            false => findings.errors.extend(unknown),
        }
        findings
    }

    fn read(
        &mut self,
        text: &str,
        span: Range<usize>,
        frame: u64,
        add: &mut dyn FnMut(Operation),
    ) -> Result<(), Problem> {
        let mut line = Line::split(text, span.clone())?;
        let (call, grid_as_emitter) = (Call::parse(&mut line, self), self.grid_as_emitter.take());
        if let (Ok(Call::Command(Command::Play { .. }) | Call::PlayWith { .. }), Some(problem)) =
            (&call, grid_as_emitter)
        {
            self.warn(problem);
        }
        // A recording has the game's own loads.
        if let Ok(Call::Command(Command::Language { voice, .. })) = call
            && !self.is_recording
            && self.shelf.has(Kind::Language, voice)
            && let Some(bank) = self.shelf.language_to_load(voice).map_err(|text| Problem::new(span.clone(), text))?
        {
            add(self.load(bank));
        }
        if let Ok(Call::Command(Command::SetKnob { bus, knob, value, .. })) = call {
            self.check_knob(bus, knob, value).map_err(|text| Problem::new(span, text))?;
        }
        match call? {
            Call::Command(command) => add(Operation::Command(command)),
            Call::PlayWith { mut play, locals } => {
                if let Command::Play { sound, handle, .. } = &mut play {
                    let of = Subject::Handle(*handle.get_or_insert_with(|| self.handle_for(*sound)));
                    add(Operation::Command(play));
                    locals.into_iter().for_each(|(register, value)| {
                        add(Operation::Command(Command::SetLocal { of, register, value }))
                    });
                }
            }
            Call::Silence { sequence, parts, silent } => {
                let parts = self.parts_named(sequence, &parts)?;
                parts.into_iter().for_each(|part| add(Operation::Command(Command::Silence { sequence, part, silent })));
            }
            Call::Cue(cue) => add(Operation::OnBeat(cue)),
            Call::Ask(question) => add(Operation::Ask(question)),
            Call::Save(slot) => {
                self.slots.insert(slot.text.to_lowercase());
                add(Operation::Save(slot.text.to_lowercase()));
            }
            Call::Restore(slot, keep) => add(Operation::Restore(self.slot(&slot)?, keep)),
            Call::RestoreBytes { save, everything, keep } => {
                add(Operation::RestoreBytes { save: save.into(), everything, keep })
            }
            Call::Load(path) => add(self.load_file(self.shelf.open(&path)?, path.span)),
            Call::LoadRecorded { path, name, checksum, digits } => {
                let found = self.shelf.find(&path, &name, checksum)?;
                if found.bank().checksum() != checksum {
                    let text = format!("{} is not the bank that was recorded, so the samples may differ", found.name);
                    self.warn(Problem::new(digits, text));
                }
                add(self.load_file(found, path.span));
            }
            Call::Data(bytes) => self.data.extend_from_slice(&bytes),
            Call::Import(import) => {
                let (span, mut warnings) = (import.name.span.clone(), Vec::new());
                let path = if let Supply::File(path) = &import.supply { path.span.clone() } else { 0..0 };
                let data = std::mem::take(&mut self.data);
                let input = self.shelf.import(import, &data, &mut warnings)?;
                warnings.into_iter().for_each(|text| self.warn(Problem::new(span.clone(), text)));
                add(self.load_file(input, path));
                self.source.get_or_insert(Source::Data(data));
            }
            Call::Unload(bank) => {
                self.shelf.take_off(&bank)?;
                add(Operation::Unload(bank.text.into_owned()));
            }
            Call::Speakers(speakers) => add(Operation::Speakers(speakers)),
            Call::End => self.findings.end = self.findings.end.or(Some(frame)),
        }
        line.finish()
    }

    /// Loads the input, and the bank of its first language.
    fn load_first(&mut self, input: &Input) -> Vec<Cue> {
        let first = input.bank().dialogue.spoken().first().and_then(|language| input.language(language.id()));
        let first = first.and_then(|bank| bank.map_err(|error| self.findings.warnings.push(error.into_warning())).ok());
        [input.clone()].into_iter().chain(first).map(|bank| Cue::new(0, self.load(bank))).collect()
    }

    fn load(&mut self, input: Input) -> Operation {
        self.shelf.put(&input);
        Operation::Load(Box::new(input))
    }

    /// The same for what may have come from the file that the line names at `path`.
    fn load_file(&mut self, input: Input, path: Range<usize>) -> Operation {
        self.source = input.file.clone().map(|file| Source::File(path, file));
        self.load(input)
    }

    /// A name that no bus has is reported as any other, and a recording may be played on a changed score.
    fn check_knob(&self, bus: NameId, name: NameId, value: f32) -> Result<(), String> {
        if self.is_recording || !self.shelf.has(Kind::Bus, bus) || !self.shelf.has(Kind::Knob, name) {
            return Ok(());
        }
        let knob =
            self.shelf.knobs(bus).find(|knob| knob.name.id() == name).ok_or("this is a setting of another bus")?;
        check_knob(knob, value).map_err(|error| error.to_string())
    }

    /// For a sound that has no handle but needs one to be given its registers. The trace shows the sound's name.
    fn handle_for(&mut self, sound: NameId) -> Handle {
        let handle = Handle(FIRST_NAMED_HANDLE + self.findings.handles.len() as u64);
        let name = self.shelf.names(Kind::Sound).find(|name| NameId::of(name) == sound);
        self.findings.handles.insert(handle, name.unwrap_or_default().to_owned());
        handle
    }

    fn parts_named(&self, sequence: NameId, word: &Word) -> Result<Vec<u8>, Problem> {
        let parts = self.shelf.sequence(sequence).map_or(&[][..], |sequence| &sequence.parts);
        let named =
            (0..=u8::MAX).zip(parts).filter(|(_, part)| self.shelf.forms(word.id()).any(|id| id == part.name.id()));
        Some(named.map(|(index, _)| index).collect::<Vec<_>>()).filter(|named| !named.is_empty()).ok_or_else(|| {
            let problem = word.problem(format!("that sequence has no track or stem named `{}`", word.text));
            problem.suggesting(&word.text, parts.iter().map(|part| part.name.text()))
        })
    }

    fn slot(&self, word: &Word) -> Result<String, Problem> {
        let slot = word.text.to_lowercase();
        self.slots.get(&slot).cloned().ok_or_else(|| {
            let problem = word.problem(format!("nothing has been saved as `{}` by this time", word.text));
            problem.suggesting(&slot, self.slots.iter().map(String::as_str))
        })
    }

    fn warn(&mut self, problem: Problem) {
        if self.findings.warnings.len() < MAX_MESSAGES {
            self.findings.warnings.push(self.piece.error(problem).into_warning());
        }
    }

    fn check(&mut self, word: &Word, kinds: &[Kind], noun: &str, may_be_emitter: bool) -> NameId {
        let id = word.id();
        if let Some(known) = self.shelf.forms(id).find(|&id| kinds.iter().any(|&kind| self.shelf.has(kind, id))) {
            return known;
        }
        let is_new = self.unknown.len() < MAX_MESSAGES && self.unknown.iter().all(|(_, known, _)| *known != id);
        if is_new {
            let handles = self.findings.handles.values().filter(|_| may_be_emitter).map(String::as_str);
            let mut known: Vec<_> = kinds.iter().flat_map(|&kind| self.shelf.names(kind)).chain(handles).collect();
            known.sort_unstable();
            known.dedup();
            let problem = word.problem(format!("there is no {noun} named `{}`", word.text));
            self.unknown.push((self.piece.error(problem.suggesting(&word.text, known)), id, may_be_emitter));
        }
        self.remember(word)
    }

    fn remember(&mut self, word: &Word) -> NameId {
        let id = word.id();
        if word.hash().is_none() && self.findings.names.len() < MAX_NAMES {
            self.findings.names.entry(id).or_insert_with(|| word.text.to_string());
        }
        id
    }
}

impl Names for Planner<'_> {
    fn name(&mut self, kind: Kind, word: &Word) -> NameId {
        if kind != Kind::Emitter {
            return self.check(word, &[kind], kind.noun(), false);
        }
        let id = self.remember(word);
        if self.emitters.insert(id) && !self.is_recording && is_grid(word) {
            let problem = word.problem(format!("`{}` is taken for an emitter, so the sound plays at once", word.text));
            let help = "to wait for the music, write `next` in place of `on`; or, if this is an emitter, put its name in quotes";
            self.grid_as_emitter = Some(problem.with_help(help));
        }
        id
    }

    fn subject(&mut self, word: &Word) -> Subject {
        match self.handles.get(&word.id()) {
            Some(handle) => Subject::Handle(*handle),
            None if self.emitters.contains(&word.id()) => Subject::Name(word.id()),
            None => {
                let kinds = [Kind::Player, Kind::Sound, Kind::Bus, Kind::Instrument];
                Subject::Name(self.check(word, &kinds, "player, sound, bus, emitter or handle", true))
            }
        }
    }

    fn handle(&self, word: &Word) -> Option<Handle> {
        self.handles.get(&word.id()).copied()
    }

    fn new_handle(&mut self, word: &Word) -> Handle {
        let handle = Handle(FIRST_NAMED_HANDLE + self.findings.handles.len() as u64);
        self.handles.insert(word.id(), handle);
        self.findings.handles.insert(handle, word.text.to_string());
        handle
    }

    fn register(&self, name: NameId) -> Option<&Register> {
        self.shelf.register(name)
    }
}
