//! What a game would do, one call a line. Times and settings are read here, and the calls once the bank is known.

mod banks;
mod calls;
mod plan;
mod words;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno::Config;
use dalsegno::tools::{self, QUALITIES, RECORDING_VERSION};
use dalsegno_lang::Message;
use dalsegno_media::text;

pub use self::plan::Step;
pub(super) use self::plan::{Cue, Plan};
use self::words::{Problem, Words};
use super::MAX_SECONDS;

/// A file that is no timeline at all would otherwise get a message for every line.
const MAX_MESSAGES: usize = 20;

/// A timeline whose times and settings have been read.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    name: String,
    /// What its paths are relative to.
    folder: PathBuf,
    text: Arc<str>,
    settings: Vec<Setting>,
    /// Each call's time, and its place in `text`.
    lines: Vec<(Moment, Range<usize>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Moment {
    Seconds(f64),
    Frame(u64),
}

/// An `engine` line.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    /// Marks a recording.
    Version,
    Seed(u64),
    Quality(dalsegno::Quality),
    Effects(bool),
    /// Whether the input is loaded before the first line.
    Preload(bool),
    Count(&'static str, u32),
}

impl Timeline {
    /// Reads a file, in any encoding.
    pub fn read(path: &Path) -> Result<Self, Vec<Message>> {
        let timeline = Self::parse(&path.display().to_string(), &text::read(path).map_err(|message| vec![message])?)?;
        Ok(Self { folder: path.parent().map(Path::to_owned).unwrap_or_default(), ..timeline })
    }

    /// Reads text. Messages call it `name`, and its paths are relative to the working directory.
    pub fn parse(name: &str, text: &str) -> Result<Self, Vec<Message>> {
        let text: Arc<str> = text::tidy(text).into();
        let mut timeline = Self { name: name.to_owned(), text: text.clone(), ..Self::default() };
        let (mut errors, mut start) = (Vec::new(), 0);
        for line in text.split_inclusive(['\n', '\r']) {
            if let Err(problem) = timeline.add_line(&text, start..start + line.len()) {
                errors.push(timeline.error(problem));
            }
            if errors.len() == MAX_MESSAGES {
                break;
            }
            start += line.len();
        }
        if errors.is_empty() { Ok(timeline) } else { Err(errors) }
    }

    fn add_line(&mut self, text: &str, line: Range<usize>) -> Result<(), Problem> {
        if text[line.clone()].trim_start().starts_with('#') {
            return Ok(());
        }
        let mut words = Words::split(text, line.clone())?;
        if words.take("engine") {
            self.settings.push(setting(&mut words)?);
            words.finish()?;
        } else if !words.is_empty() {
            let moment = moment(&mut words)?;
            self.lines.push((moment, words.next("a call, such as `start main`")?.span.start..line.end));
        }
        Ok(())
    }

    /// The same timeline with one more line.
    pub fn with_line(&self, line: &str) -> Result<Self, Vec<Message>> {
        Ok(Self { folder: self.folder.clone(), ..Self::parse(&self.name, &format!("{}\n{line}", self.text))? })
    }

    /// Applies the `engine` lines.
    pub(super) fn configure(&self, config: &mut Config) {
        for &setting in &self.settings {
            match setting {
                Setting::Seed(seed) => config.seed = seed,
                Setting::Quality(quality) => config.quality = Some(quality),
                Setting::Effects(on) => config.dry = !on,
                Setting::Count(name, value) => {
                    tools::counts(config)
                        .into_iter()
                        .filter(|count| count.0 == name)
                        .for_each(|count| *count.1 = value);
                }
                Setting::Version | Setting::Preload(_) => {}
            }
        }
    }

    fn error(&self, problem: Problem) -> Message {
        self.place(Message::error(&self.name, &problem.text), problem)
    }

    fn warning(&self, problem: Problem) -> Message {
        self.place(Message::warning(&self.name, &problem.text), problem)
    }

    fn place(&self, message: Message, problem: Problem) -> Message {
        let message = message.showing(&self.text, problem.span);
        problem.help.into_iter().fold(message, Message::with_help)
    }
}

pub(super) fn frame_of(seconds: f64, rate: u32) -> u64 {
    (seconds * f64::from(rate)).round() as u64
}

fn moment(words: &mut Words) -> Result<Moment, Problem> {
    let word = words.next("a time")?;
    let written = word.text.to_lowercase();
    let (number, unit) = written.split_at(written.trim_end_matches(char::is_alphabetic).len());
    let spaced = || ["f", "s", "ms"].into_iter().find(|unit| words.take(unit)).unwrap_or("s");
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
    fn frame(self, rate: u32) -> Option<u64> {
        let frame = match self {
            Self::Seconds(seconds) => frame_of(seconds, rate),
            Self::Frame(frame) => frame,
        };
        (frame <= frame_of(MAX_SECONDS, rate)).then_some(frame)
    }
}

fn setting(words: &mut Words) -> Result<Setting, Problem> {
    const SWITCH: [(&str, bool); 2] = [("on", true), ("off", false)];
    let counts = tools::counts(&mut Config::default()).map(|(name, _, limits)| (name, limits));
    let mut names = vec!["version", "seed", "quality", "effects", "preload"];
    names.extend(counts.iter().map(|(name, _)| *name));
    let name = words.one_of("setting", names.iter().map(|&name| (name, name)))?;
    if let Some((_, limits)) = counts.into_iter().find(|(count, _)| *count == name) {
        return Ok(Setting::Count(name, words.integer(&format!("`{name}`"), limits)?));
    }
    Ok(match name {
        "seed" => Setting::Seed(words.integer("a seed", 0..=u64::MAX)?),
        "quality" => Setting::Quality(words.one_of("quality", QUALITIES)?),
        "effects" => Setting::Effects(words.one_of("choice", SWITCH)?),
        "preload" => Setting::Preload(words.one_of("choice", SWITCH)?),
        _ => {
            let version = words.integer("the version", 1..=RECORDING_VERSION);
            version.map_err(|problem| problem.with_help("a newer Dalsegno may have recorded this"))?;
            Setting::Version
        }
    })
}
