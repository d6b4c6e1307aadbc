//! Everything that has been done, as a timeline that can be played again, cut short and added to.

use std::fmt::Write;

use dalsegno::Config;
use dalsegno::tools::{self, QUALITIES, Words};
use dalsegno_author::Message;
use dalsegno_format::command::Command;
use dalsegno_perform::{Input, Options, Performance, Step, Timeline};

/// Typed lines are read as if they came at this time, after all that they may refer to.
const LAST_SECOND: u64 = 86_400;

/// One thing that was done.
#[derive(Clone)]
pub struct Deed {
    pub frame: u64,
    pub step: Step,
    /// How it was written, unless it is a command, which can be written from its parts.
    pub line: Option<String>,
}

pub struct Take {
    pub config: Config,
    pub deeds: Vec<Deed>,
    /// The names of emitters, which no bank holds.
    pub names: Vec<String>,
    /// The lines that a typed one may refer to, for their handles, emitters and saves.
    context: Timeline,
}

fn plan(input: &Input, timeline: Option<Timeline>) -> Result<(Performance, Vec<Deed>), Vec<Message>> {
    let performance = Performance::new(input, &Options { timeline, ..Options::default() })?;
    let deed = |(frame, step, line): (u64, &Step, Option<&str>)| {
        let line = line.filter(|_| !matches!(step, Step::Command(_))).map(|line| line.trim().to_owned());
        Deed { frame, step: step.clone(), line }
    };
    let deeds = performance.cues().map(deed).collect();
    Ok((performance, deeds))
}

impl Take {
    /// With no timeline it starts what `play` would, or nothing if that is not clear.
    pub fn new(input: &Input, timeline: Option<Timeline>) -> Result<Self, Vec<Message>> {
        let context = timeline.clone().unwrap_or_default();
        let (performance, deeds) = plan(input, timeline).or_else(|_| plan(input, Some(context.clone())))?;
        Ok(Self { config: performance.config().clone(), deeds, names: performance.names(), context })
    }

    /// Reads one line of a timeline that has no time.
    pub fn read(&mut self, input: &Input, line: &str) -> Result<Vec<Deed>, Vec<Message>> {
        let known = plan(input, Some(self.context.clone())).map_or(0, |(_, deeds)| deeds.len());
        let longer = self.context.with_line(&format!("{LAST_SECOND} {line}"))?;
        let (performance, mut deeds) = plan(input, Some(longer.clone()))?;
        let new = deeds.split_off(known.min(deeds.len()));
        let names_something = |deed: &Deed| match deed.step {
            Step::Command(Command::Play { handle, emitter, .. }) => handle.is_some() || emitter.is_some(),
            Step::Command(command) => matches!(command, Command::Move { .. }),
            _ => true,
        };
        if new.iter().any(names_something) {
            (self.context, self.names) = (longer, performance.names());
        }
        Ok(new)
    }

    /// Has the take play on a rebuilt bank from its beginning.
    pub fn replace_bank(&mut self, old: &Input, new: &Input) {
        for deed in &mut self.deeds {
            if matches!(&deed.step, Step::Load(input) if input.bank().about.name.id() == old.bank().about.name.id()) {
                deed.step = Step::Load(Box::new(new.clone()));
            }
        }
    }

    /// The timeline up to `end`.
    pub fn text(&self, end: u64, words: &Words) -> String {
        let (mut config, mut text) = (self.config.clone(), String::from("// A take from the simulator.\n"));
        let mut say = |line: std::fmt::Arguments| _ = writeln!(text, "{line}");
        say(format_args!("engine seed {}", config.seed));
        let mut usual = Config::default();
        for ((name, value, _), (_, usual, _)) in tools::counts(&mut config).into_iter().zip(tools::counts(&mut usual)) {
            if value != usual || name == "rate" {
                say(format_args!("engine {name} {value}"));
            }
        }
        if let Some((name, _)) = QUALITIES.iter().find(|(_, quality)| Some(*quality) == config.quality) {
            say(format_args!("engine quality {name}"));
        }
        if config.dry {
            say(format_args!("engine effects off"));
        }
        if self.deeds.first().is_none_or(|first| first.line.is_some() || !matches!(first.step, Step::Load(_))) {
            say(format_args!("engine preload off"));
        }
        for deed in self.deeds.iter().take_while(|deed| deed.frame <= end) {
            let written =
                if let Step::Command(command) = &deed.step { Some(tools::command_line(command, words)) } else { None };
            if let Some(line) = written.as_ref().or(deed.line.as_ref()) {
                say(format_args!("{}f {line}", deed.frame));
            }
        }
        say(format_args!("{end}f end"));
        text
    }
}
