//! What a check hands back.

use std::collections::HashSet;
use std::fmt;

use dalsegno_format::bank::{Bank, Index, Location};
use dalsegno_format::time::Tick;
use dalsegno_lang::Message;

use super::code::{self, Piece};

/// The outcome of [`super::check`].
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// What is wrong, and what could not be decided.
    pub findings: Vec<Finding>,
    /// The findings that the project allows.
    pub allowed: Vec<Finding>,
    /// For each register that the audio answers, the longest wait.
    pub waits: Vec<Wait>,
    /// What the game was taken to start.
    pub started: Vec<String>,
    /// The states that were visited.
    pub states: usize,
    /// No fault can happen but those that were found, provided that all of `assumes` holds.
    pub proven: bool,
    /// What the game is taken to do. Each is a sentence that goes on from "provided that".
    pub assumes: Vec<String>,
    /// Every state was visited. If not, music and statements that can never be reached may have gone unreported.
    pub is_exhaustive: bool,
    pub(super) unheard: Vec<(Index, Tick, Tick)>,
}

impl Report {
    /// Whether none of a row's music can ever be heard.
    pub fn is_unheard(&self, row: &super::Row) -> bool {
        let Some((sequence, ticks)) = &row.music else { return false };
        self.unheard.iter().any(|(other, start, end)| other == sequence && *start <= ticks.start && ticks.end <= *end)
    }
}

/// One diagnosis.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Such as `spin:main`: its kind, and what it is in. A project allows it by this.
    pub name: String,
    /// What to tell the user.
    pub message: Message,
    /// A timeline that shows it, if it is something that happens.
    pub witness: Option<String>,
}

impl Finding {
    /// The first part of its name.
    pub fn kind(&self) -> &str {
        self.name.split(':').next().unwrap_or_default()
    }
}

/// The longest time from the game's write of a register to the first difference that it makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    /// The register's name.
    pub register: String,
    /// Infinite if random choices can put the answer off for any length of time.
    pub beats: f64,
    /// Likewise.
    pub seconds: f64,
    /// No write on any frame waits longer. If not, this is the longest that was found.
    pub is_proven: bool,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            0.0 => f.write_str("no time"),
            f64::INFINITY => f.write_str("any length of time, by chance"),
            seconds => write!(f, "{} beat{}, {seconds} s", self.beats, if self.beats == 1.0 { "" } else { "s" }),
        }
    }
}

/// Where a finding is.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Statement(Index, &'a Location),
    Music(Index, Tick),
    /// Where this message points.
    Key(&'a Message),
    Project,
}

/// A finding's words.
pub struct Diagnosis<'a> {
    pub kind: &'static str,
    pub subject: String,
    pub place: Place<'a>,
    pub text: String,
    pub help: String,
}

/// Gathers findings, and gives each its place and a name of its own.
pub struct Findings<'b> {
    bank: &'b Bank,
    project: String,
    /// By script.
    owners: Vec<Option<Piece>>,
    names: HashSet<String>,
    pub all: Vec<Finding>,
}

/// Letters and digits joined by dashes, which is safe in a file's name and in a glob.
pub fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect()
}

impl<'b> Findings<'b> {
    pub fn new(bank: &'b Bank, project: String) -> Self {
        let owners = code::owners(bank);
        Self { bank, project, owners, names: HashSet::new(), all: Vec::new() }
    }

    pub fn owner(&self, script: Index) -> String {
        self.owners[script as usize].map_or(String::new(), |piece| slug(piece.name(self.bank).text()))
    }

    pub fn statement(&self, script: Index, pc: u32) -> Place<'b> {
        let source = self.bank.scripts[script as usize].source_at(pc);
        source.map_or(Place::Project, |source| Place::Statement(script, source))
    }

    /// A statement's owner and words. Unlike its line's number, they survive edits around it.
    pub fn subject(&self, script: Index, pc: u32) -> String {
        let text = self.bank.scripts[script as usize].source_at(pc).map_or("", |source| &source.text);
        format!("{}:{}", self.owner(script), slug(text.trim_end_matches(" then").trim_end_matches(" do")))
    }

    pub fn has(&self, kind: &str, subject: &str) -> bool {
        self.names.contains(&format!("{kind}:{subject}"))
    }

    pub fn warn(&mut self, diagnosis: Diagnosis) {
        self.add(diagnosis, false, None);
    }

    pub fn add(&mut self, diagnosis: Diagnosis, is_error: bool, witness: Option<String>) {
        let plain = format!("{}:{}", diagnosis.kind, diagnosis.subject);
        let numbered = (2..).map(|number| format!("{plain}:{number}"));
        let name =
            std::iter::once(plain.clone()).chain(numbered).find(|name| !self.names.contains(name)).unwrap_or_default();
        self.names.insert(name.clone());
        let text = format!("{} [{name}]", diagnosis.text);
        let in_file = |file: &str| if is_error { Message::error(file, &text) } else { Message::warning(file, &text) };
        let message = match diagnosis.place {
            Place::Project => in_file(&self.project),
            Place::Key(key) => match key.excerpt.as_ref().zip(key.line_column) {
                Some(((line, span), (number, _))) => in_file(&key.file).showing(line, span.clone()).on_line(number),
                None => in_file(&key.file),
            },
            Place::Music(index, tick) => {
                let sequence = &self.bank.sequences[index as usize];
                in_file(&self.project).at(format!("sequence {}, {}", sequence.name, code::bar_beat(sequence, tick)))
            }
            Place::Statement(script, source) => {
                let indent = (source.column as usize).saturating_sub(1).min(16_384);
                let line = " ".repeat(indent) + &source.text;
                let file = &self.bank.scripts[script as usize].files[source.file as usize];
                let message = in_file(file).showing(&line, indent..line.len()).on_line(source.line as usize);
                match (source.track.zip(source.tick), self.owners[script as usize]) {
                    (Some((0, tick)), Some(Piece::Sequence(index))) => {
                        message.at(code::bar_beat(&self.bank.sequences[index as usize], tick).to_string())
                    }
                    (Some((track, tick)), Some(Piece::Sequence(index))) => message
                        .at(format!("track {track}, {}", code::bar_beat(&self.bank.sequences[index as usize], tick))),
                    _ => message,
                }
            }
        };
        self.all.push(Finding { name, message: message.with_help(diagnosis.help), witness });
    }
}
