//! Everything that has been done, as a timeline that can be played again, cut short and added to.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use dalsegno::Config;
use dalsegno::timeline::{Call, Setting};
use dalsegno::tools::Words;
use dalsegno_author::Message;
use dalsegno_format::command::Command;
use dalsegno_perform::{Cue, Input, Operation, Options, Performance, Timeline};

/// Typed lines are read as if they came at this time, after all that they may refer to.
const LAST_SECOND: u64 = 86_400;
/// A take is held in memory, so that it can be wound. This many calls take about half a gigabyte.
const MAX_CUES: usize = 3_000_000;

pub struct Take {
    pub config: Config,
    pub cues: Vec<Cue>,
    /// The names of emitters, which no bank holds.
    pub names: Vec<String>,
    /// The lines that a typed one may refer to, for their handles, emitters and saves.
    context: Timeline,
}

fn plan(input: &Input, timeline: Option<Timeline>) -> Result<(Performance, Vec<Cue>), Vec<Message>> {
    let performance = Performance::new(input, &Options { timeline, ..Options::default() })?;
    let cues = performance.cues().take(MAX_CUES + 1).collect::<Result<Vec<_>, _>>().map_err(|error| vec![error])?;
    if cues.len() > MAX_CUES {
        let error = Message::error("the timeline", format!("the simulator holds at most {MAX_CUES} calls"));
        return Err(vec![error.with_help("`dalsegno render` and `dalsegno play` take any number")]);
    }
    Ok((performance, cues))
}

impl Take {
    /// With no timeline it starts what `play` would, or nothing if that is not clear.
    pub fn new(input: &Input, timeline: Option<Timeline>) -> Result<Self, Vec<Message>> {
        let context = timeline.clone().unwrap_or_default();
        let (performance, cues) = plan(input, timeline).or_else(|_| plan(input, Some(context.clone())))?;
        Ok(Self { config: performance.config().clone(), cues, names: performance.names(), context })
    }

    /// Reads one line of a timeline that has no time.
    pub fn read(&mut self, input: &Input, line: &str) -> Result<Vec<Cue>, Vec<Message>> {
        let known = plan(input, Some(self.context.clone())).map_or(0, |(_, cues)| cues.len());
        let longer = self.context.with_line(&format!("{LAST_SECOND} {line}"))?;
        let (performance, mut cues) = plan(input, Some(longer.clone()))?;
        let new = cues.split_off(known.min(cues.len()));
        let names_something = |cue: &Cue| match cue.operation {
            Operation::Command(Command::Play { handle, emitter, .. }) => handle.is_some() || emitter.is_some(),
            Operation::Command(command) => matches!(
                command,
                Command::Move { .. } | Command::Aim { .. } | Command::Occlude { .. } | Command::Send { .. }
            ),
            _ => true,
        };
        if new.iter().any(names_something) {
            (self.context, self.names) = (longer, performance.names());
        }
        Ok(new)
    }

    /// Has the take play on a rebuilt bank from its beginning. Gives the banks of the languages that it loads.
    pub fn replace_bank(&mut self, old: &Input, new: &Input) -> Vec<Input> {
        let mut languages = BTreeMap::new();
        for cue in &mut self.cues {
            if let Operation::Load(input) = &mut cue.operation
                && let Some(speech) = input.bank().speech.as_ref().filter(|it| it.of.id() == old.bank().about.name.id())
                && let Some(Ok(rebuilt)) = new.language(speech.language.id())
            {
                languages.insert(speech.language.id(), rebuilt.clone());
                **input = rebuilt;
            }
            if matches!(&cue.operation, Operation::Load(input) if input.bank().about.name.id() == old.bank().about.name.id())
            {
                cue.operation = Operation::Load(Box::new(new.clone()));
            }
        }
        languages.into_values().collect()
    }

    /// The timeline up to `end`, for a file in `folder` or else in any.
    pub fn text(&self, end: u64, words: &Words, folder: Option<&Path>) -> String {
        let mut text = String::from("// A take from the simulator.\n");
        let usual = Setting::all_of(&Config::default());
        let is_said = |it: &Setting| matches!(it, Setting::Seed(_) | Setting::Count("rate", _)) || !usual.contains(it);
        let preloads =
            self.cues.first().is_some_and(|it| it.text().is_none() && matches!(it.operation, Operation::Load(_)));
        let settings = Setting::all_of(&self.config).into_iter().filter(is_said);
        let version = self.context.is_recording().then_some(Setting::Version);
        version
            .into_iter()
            .chain(settings)
            .chain((!preloads).then_some(Setting::Preload(false)))
            .for_each(|setting| _ = writeln!(text, "{setting}"));
        for cue in self.cues.iter().take_while(|cue| cue.frame <= end) {
            let lines = match cue.operation {
                Operation::Command(command) => vec![Call::Command(command).print(words)],
                _ => cue.lines(folder),
            };
            lines.into_iter().for_each(|line| _ = writeln!(text, "{}f {line}", cue.frame));
        }
        text + &format!("{end}f end\n")
    }
}
