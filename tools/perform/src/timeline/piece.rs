//! Some whole lines of a timeline, with their times read.

use std::ops::Range;
use std::sync::Arc;

use dalsegno::timeline::{Help, Line, Problem, Setting};
use dalsegno_lang::Message;
use dalsegno_media::text;

/// The longest performance, in seconds: a day.
pub const MAX_SECONDS: f64 = 86_400.0;
/// A file that is no timeline at all would otherwise get a message for every line.
pub(super) const MAX_MESSAGES: usize = 20;

#[derive(Debug, Default)]
pub(super) struct Piece {
    /// The timeline's, for messages.
    pub name: String,
    pub text: String,
    lines_before: usize,
    pub settings: Vec<Setting>,
    /// Each call's time, and its place in `text`.
    pub calls: Vec<(Moment, Range<usize>)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Moment {
    Seconds(f64),
    Frame(u64),
}

impl Piece {
    pub(super) fn parse(name: &str, text: &str, lines_before: usize) -> Result<Arc<Self>, Vec<Message>> {
        let mut piece = Self { name: name.to_owned(), lines_before, ..Self::default() };
        let (text, mut problems, mut start) = (text::tidy(text), Vec::new(), 0);
        for line in text.split_inclusive(['\n', '\r']) {
            problems.extend(piece.add_line(&text, start..start + line.len()).err());
            if problems.len() == MAX_MESSAGES {
                break;
            }
            start += line.len();
        }
        piece.text = text;
        match problems.is_empty() {
            true => Ok(Arc::new(piece)),
            false => Err(problems.into_iter().map(|problem| piece.error(problem)).collect()),
        }
    }

    fn add_line(&mut self, text: &str, span: Range<usize>) -> Result<(), Problem> {
        if text[span.clone()].trim_start().starts_with('#') {
            return Ok(());
        }
        let mut line = Line::split(text, span.clone())?;
        if line.take("engine") {
            self.settings.push(Setting::parse(&mut line)?);
        } else if !line.is_empty() {
            let moment = moment(&mut line)?;
            self.calls.push((moment, line.word("a call, such as `start main`")?.span.start..span.end));
        }
        Ok(())
    }

    pub(super) fn error(&self, problem: Problem) -> Message {
        let message = Message::error(&self.name, problem.text).showing(&self.text, problem.span);
        let number = self.lines_before + message.line_column.map_or(1, |(line, _)| line);
        with_help(message.on_line(number), problem.help)
    }
}

/// Of choices it offers the nearest, or else lists them if they are few.
pub(super) fn with_help(message: Message, help: Option<Help>) -> Message {
    match help {
        Some(Help::Advice(advice)) => message.with_help(advice),
        Some(Help::Choices(typed, known)) => match dalsegno_lang::suggest(&typed, known.iter().map(String::as_str)) {
            Some(nearest) => message.with_help(format!("did you mean `{nearest}`?")),
            None if (1..=24).contains(&known.len()) => message.with_help(format!("try `{}`", known.join("`, `"))),
            None => message,
        },
        None => message,
    }
}

pub(crate) fn frame_of(seconds: f64, rate: u32) -> u64 {
    (seconds * f64::from(rate)).round() as u64
}

fn moment(line: &mut Line) -> Result<Moment, Problem> {
    let word = line.word("a time")?;
    let written = word.text.to_lowercase();
    let (number, unit) = written.split_at(written.trim_end_matches(char::is_alphabetic).len());
    let spaced = || ["f", "s", "ms"].into_iter().find(|unit| line.take(unit)).unwrap_or("s");
    let unit = Some(unit).filter(|unit| !unit.is_empty()).unwrap_or_else(spaced);
    let moment = match (unit, number.parse::<f64>()) {
        ("f", Ok(frame)) if frame.fract() == 0.0 && frame >= 0.0 => Moment::Frame(frame as u64),
        ("s", Ok(seconds)) if seconds >= 0.0 => Moment::Seconds(seconds),
        ("ms", Ok(millis)) if millis >= 0.0 => Moment::Seconds(millis / 1000.0),
        _ => {
            let help = match written.contains(',') {
                true => "write decimals with a point, and put spaces between the words",
                false => "each line begins with seconds from 0, such as `1.5`, or with whole frames, such as `96000f`",
            };
            return Err(word.problem(format!("`{}` is not a time", word.text)).with_help(help));
        }
    };
    Ok(moment)
}

impl Moment {
    /// `None` if it is too late.
    pub(super) fn frame(self, rate: u32) -> Option<u64> {
        let frame = match self {
            Self::Seconds(seconds) => frame_of(seconds, rate),
            Self::Frame(frame) => frame,
        };
        (frame <= frame_of(MAX_SECONDS, rate)).then_some(frame)
    }

    /// Whether it comes no earlier than `other` at any rate.
    pub(super) fn follows(self, other: Self) -> bool {
        match (self, other) {
            (Self::Seconds(own), Self::Seconds(other)) => own >= other,
            (Self::Frame(own), Self::Frame(other)) => own >= other,
            (_, Self::Seconds(other)) => other == 0.0,
            (_, Self::Frame(other)) => other == 0,
        }
    }
}
