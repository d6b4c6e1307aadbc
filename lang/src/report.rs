//! Turns a fault in a line into a message that names its place.

use std::ops::Range;

use dalsegno_format::time::{QUARTER, Tick, TimeMap};

use crate::limits::MAX_MESSAGES;
use crate::{Message, Severity, suggest};

/// Bytes of a [`Line`].
pub type Span = Range<usize>;

/// One line of a file or of a MIDI event.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub file: &'a str,
    /// The track and tick of the event that holds it.
    pub event: Option<(u32, Tick)>,
    pub number: usize,
    pub text: &'a str,
    /// In a procedure, the `run` that it is read for, as messages name that.
    pub run: Option<&'a str>,
}

impl<'a> Line<'a> {
    /// Each line of `text`, however lines end there.
    pub fn split(file: &'a str, event: Option<(u32, Tick)>, text: &'a str) -> impl Iterator<Item = Self> {
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        lines.zip(1..).map(move |(text, number)| Self { file, event, number, text, run: None })
    }
}

/// Something wrong in a line.
#[derive(Clone, Debug)]
pub struct Problem {
    pub span: Span,
    text: String,
    help: Option<String>,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(span: &Span, text: impl Into<String>) -> Self {
        Self { span: span.clone(), text: text.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says whose fault it is, where that is not the line's own.
    pub fn within(self, what: &str) -> Self {
        Self { text: format!("in {what}, {}", self.text), ..self }
    }

    /// Replaces the help with whichever of `known` is near to `typed`, if any is.
    pub fn suggesting<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match suggest(typed, known) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// How a program's ticks are named.
#[derive(Clone, Debug)]
pub struct Ruler {
    pub time: TimeMap,
    pub ticks_per_quarter: u32,
}

impl Ruler {
    /// `BAR:BEAT`, and `:TICK` where that is off the beat.
    pub fn name(&self, tick: Tick) -> String {
        let place = self.time.bar_beat(tick);
        match (i128::from(place.ticks) * i128::from(self.ticks_per_quarter)) / i128::from(QUARTER) {
            0 => format!("{}:{}", place.bar, place.beat),
            ticks => format!("{}:{}:{ticks}", place.bar, place.beat),
        }
    }

    /// The file and the place in it.
    pub fn locate(&self, line: &Line) -> String {
        match line.event {
            Some((0, tick)) => format!("{}, {}", line.file, self.name(tick)),
            Some((track, tick)) => format!("{}, track {track}, {}", line.file, self.name(tick)),
            None => format!("{}:{}", line.file, line.number),
        }
    }
}

/// The messages of one build.
#[derive(Default)]
pub struct Report {
    pub messages: Vec<Message>,
    pub errors: usize,
    warnings: usize,
}

impl Report {
    pub fn error(&mut self, ruler: &Ruler, line: &Line, problem: Problem) {
        self.add(Severity::Error, ruler, line, problem);
    }

    pub fn warning(&mut self, ruler: &Ruler, line: &Line, problem: Problem) {
        self.add(Severity::Warning, ruler, line, problem);
    }

    /// No further error would be shown, so the work may as well stop.
    pub fn is_full(&self) -> bool {
        self.errors > MAX_MESSAGES
    }

    fn add(&mut self, severity: Severity, ruler: &Ruler, line: &Line, problem: Problem) {
        let (count, kind) = match severity {
            Severity::Error => (&mut self.errors, "errors"),
            Severity::Warning => (&mut self.warnings, "warnings"),
        };
        *count += 1;
        if *count > MAX_MESSAGES {
            if *count == MAX_MESSAGES + 1 {
                let text = format!("there are more than {MAX_MESSAGES} {kind}; the rest are not shown");
                self.messages.push(Message::new(severity, line.file, text));
            }
            return;
        }
        let problem = if let Some(run) = line.run { problem.within(run) } else { problem };
        let mut message = Message::new(severity, line.file, problem.text).showing(line.text, problem.span);
        message = message.on_line(line.number);
        if let Some((track, tick)) = line.event {
            let place = ruler.name(tick);
            message = message.at(if track == 0 { place.to_string() } else { format!("track {track}, {place}") });
        }
        if let Some(help) = problem.help {
            message = message.with_help(help);
        }
        // A script that several sequences share would say each thing once for each of them.
        if !self.messages.contains(&message) {
            self.messages.push(message);
        } else if severity == Severity::Warning {
            *count -= 1;
        }
    }
}
