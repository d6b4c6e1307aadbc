//! A bank and a timeline, ready to be rendered or played.

use std::collections::HashMap;
use std::io::Write;
use std::sync::OnceLock;

use dalsegno::Config;
use dalsegno_format::command::Handle;
use dalsegno_lang::Message;

use crate::input::Input;
use crate::options::{Guard, Options, config};
use crate::outcome::{Failure, Report, Sink};
use crate::runner::Runner;
use crate::timeline::{self, Cue, MAX_SECONDS, Plan};

/// The largest block, in frames. It is held in memory.
const MAX_BLOCK: usize = 1 << 24;
const DEFAULT_BLOCK: usize = 1024;

/// A bank and a timeline that have been checked against one another.
pub struct Performance {
    config: Config,
    plan: Plan,
    block: usize,
    guard: Option<Guard>,
    rehearsal: OnceLock<Result<u64, Message>>,
}

impl Performance {
    /// Checks the options, and every line and name of the timeline.
    pub fn new(input: &Input, options: &Options) -> Result<Self, Vec<Message>> {
        let refuse = |text: String| vec![Message::error(&input.name, text)];
        let block = options.block.unwrap_or(DEFAULT_BLOCK);
        if !(1..=MAX_BLOCK).contains(&block) {
            return Err(refuse(format!("`--block` is {block}, but must be from 1 to {MAX_BLOCK}")));
        }
        if let Some(seconds) = options.seconds.filter(|seconds| !(0.0..=MAX_SECONDS).contains(seconds)) {
            return Err(refuse(format!("`--seconds` is {seconds}, but must be from 0 to {MAX_SECONDS}")));
        }
        let config = config(input.bank(), options);
        let mut plan = Plan::new(input, options.timeline.as_ref(), &options.set, config.rate)?;
        plan.end = options.seconds.map(|seconds| timeline::frame_of(seconds, config.rate)).or(plan.end);
        Ok(Self { config, plan, block, guard: options.guard, rehearsal: OnceLock::new() })
    }

    /// The engine that it is played on.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// All that is done, in order. It fails only if the timeline's file has changed since it was checked.
    pub fn cues(&self) -> impl Iterator<Item = Result<Cue, Message>> {
        self.plan.cues()
    }

    /// The names that the timeline uses and no bank holds, such as emitters'.
    pub fn names(&self) -> Vec<String> {
        self.plan.names.values().cloned().collect()
    }

    /// The names that it gives to sounds.
    pub fn handles(&self) -> &HashMap<Handle, String> {
        &self.plan.handles
    }

    /// The frame on which it is cut off, if a length or an `end` was given.
    pub fn end(&self) -> Option<u64> {
        self.plan.end
    }

    /// What may be a mistake in the timeline.
    pub fn warnings(&self) -> &[Message] {
        &self.plan.warnings
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.config.rate
    }

    /// The length, or a refusal of what would never end. Unless the length was given, this is found by a silent
    /// rehearsal, and is right to within a second and the reverb's tail.
    pub fn frames(&self) -> Result<u64, Message> {
        self.plan.end.map_or_else(|| self.rehearsal.get_or_init(|| self.runner()?.rehearse()).clone(), Ok)
    }

    /// Renders as fast as it can. Frame N of the audio is frame N of the timeline and of the trace.
    pub fn render(&self, sink: Sink, trace: Option<&mut dyn Write>) -> Result<Report, Failure> {
        self.frames()?;
        self.runner()?.perform(sink, trace, self.block, false)
    }

    /// Plays the same samples through the device with this id or name, or the default. Endless music plays for ever.
    pub fn play(&self, device: Option<&str>, trace: Option<&mut dyn Write>) -> Result<Report, Failure> {
        let runner = self.runner()?;
        crate::live::play(self.config.rate, self.config.speakers, device, |sink| {
            runner.perform(sink, trace, self.block, true)
        })
    }

    fn runner(&self) -> Result<Runner<'_>, Message> {
        Runner::new(&self.plan, &self.config, self.guard)
    }
}

/// A whole performance in memory.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// Frames a second.
    pub rate: u32,
    /// Interleaved frames, which are stereo unless other speakers were asked for.
    pub samples: Vec<f32>,
    /// JSON Lines.
    pub trace: String,
    /// How it went.
    pub report: Report,
}

/// Renders into memory.
pub fn render(input: &Input, options: &Options) -> Result<Rendered, Vec<Message>> {
    let performance = Performance::new(input, options)?;
    let (mut samples, mut trace) = (Vec::new(), Vec::new());
    let mut sink = |block: &[f32]| {
        samples.extend_from_slice(block);
        Ok(())
    };
    let report = performance.render(&mut sink, Some(&mut trace)).map_err(|failure| match failure {
        Failure::Input(message) => vec![message],
        other => vec![Message::error(&input.name, other.to_string())],
    })?;
    Ok(Rendered { rate: performance.rate(), samples, trace: String::from_utf8_lossy(&trace).into_owned(), report })
}
