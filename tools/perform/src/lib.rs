//! Plays a bank as a game would, from a timeline: into samples and a trace, or through a sound device.

#[cfg(feature = "device")]
mod live;
mod rig;
mod run;
mod timeline;
mod trace;

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use dalsegno::tools::Opened;
use dalsegno::{Config, Quality, VectorUnit};
use dalsegno_format::bank::{Bank, Profile};
use dalsegno_lang::Message;

pub use self::rig::Rig;
use self::run::Run;
use self::timeline::Plan;
pub use self::timeline::{Step, Timeline};

#[cfg(not(feature = "device"))]
mod live {
    use super::{Failure, Report, Sink};

    pub(super) fn play(
        _: u32,
        _: Option<&str>,
        _: impl FnOnce(Sink) -> Result<Report, Failure>,
    ) -> Result<Report, Failure> {
        Err(Failure::NoDevice("this program was built without sound devices".into()))
    }
}

/// The longest performance, in seconds: a day.
pub const MAX_SECONDS: f64 = 86_400.0;
/// The largest block, in frames. It is held in memory.
const MAX_BLOCK: usize = 1 << 24;
const DEFAULT_BLOCK: usize = 1024;

/// Calls its argument, which does some of the audio thread's work. Tests put an allocation guard round it.
pub type Guard = fn(&mut dyn FnMut());

/// How to perform. What is `None` comes from the timeline's `engine` lines, or else is the engine's default.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What the game does. With none, it starts `main` or the only sequence.
    pub timeline: Option<Timeline>,
    /// Registers to write first, each with a number or a named value.
    pub set: Vec<(String, String)>,
    /// The length. With none it ends at the timeline's `end`, or when all is silent.
    pub seconds: Option<f64>,
    /// Frames a second.
    pub rate: Option<u32>,
    /// The most frames to render in one call. It never changes the samples.
    pub block: Option<usize>,
    /// Decides every random choice.
    pub seed: Option<u64>,
    /// The resampler.
    pub quality: Option<Quality>,
    /// No reverb or chorus.
    pub dry: bool,
    /// The widest vector unit to use.
    pub vector_unit: VectorUnit,
    /// Lets streams starve, as they would in a game, rather than wait for them.
    pub impatient: bool,
    /// Wraps each render call.
    pub guard: Option<Guard>,
}

/// The bank to perform.
#[derive(Clone)]
pub struct Input {
    name: String,
    opened: Opened,
}

impl Input {
    /// A bank that has just been built from the file or folder `name`.
    pub fn bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Message> {
        Self::new(name.to_owned(), Opened::bytes(Arc::new(bytes)))
    }

    /// A bank's file.
    pub fn file(path: &Path) -> Result<Self, Message> {
        Self::new(path.display().to_string(), Opened::file(path))
    }

    fn new(name: String, opened: dalsegno::Result<Opened>) -> Result<Self, Message> {
        Ok(Self { opened: opened.map_err(|error| Message::error(&name, error.to_string()))?, name })
    }

    /// The bank.
    pub fn bank(&self) -> &Arc<Bank> {
        self.opened.bank()
    }
}

/// How a performance went.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Its length.
    pub frames: u64,
    /// Its largest sample.
    pub peak: f32,
    /// What went wrong while the rest played on, each once.
    pub faults: Vec<Message>,
}

/// Why a performance stopped short.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The bank or the timeline is at fault.
    #[error("{0}")]
    Input(#[from] Message),
    /// The sink refused the samples.
    #[error("cannot write the audio: {0}")]
    Audio(io::Error),
    /// The trace could not be written.
    #[error("cannot write the trace: {0}")]
    Trace(io::Error),
    /// There is nothing to play on, for this reason.
    #[error("{0}")]
    NoDevice(String),
}

/// Takes interleaved stereo as it is made.
pub type Sink<'a> = &'a mut dyn FnMut(&[f32]) -> io::Result<()>;

/// A bank and a timeline that have been checked against one another.
pub struct Performance {
    /// The input's name, for messages.
    name: String,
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
        let mut plan = Plan::new(input, options, config.rate)?;
        plan.end = options.seconds.map(|seconds| timeline::frame_of(seconds, config.rate)).or(plan.end);
        let (name, guard) = (input.name.clone(), options.guard);
        Ok(Self { name, config, plan, block, guard, rehearsal: OnceLock::new() })
    }

    /// The engine that it is played on.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Each step in order, with its frame and the text of its line, if it has one.
    pub fn cues(&self) -> impl Iterator<Item = (u64, &Step, Option<&str>)> {
        self.plan.cues.iter().map(|cue| (cue.frame, &cue.step, self.plan.line_of(cue)))
    }

    /// The names that the timeline uses and no bank holds, such as emitters'.
    pub fn names(&self) -> Vec<String> {
        self.plan.names.values().cloned().collect()
    }

    /// What is doubtful in the timeline.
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
        self.plan.end.map_or_else(|| self.rehearsal.get_or_init(|| Run::new(self)?.rehearse()).clone(), Ok)
    }

    /// Renders as fast as it can. Frame N of the audio is frame N of the timeline and of the trace.
    pub fn render(&self, sink: Sink, trace: Option<&mut dyn Write>) -> Result<Report, Failure> {
        self.frames()?;
        Run::new(self)?.perform(sink, trace, false)
    }

    /// Plays the same samples through the device with this id or name, or the default. Endless music plays for ever.
    pub fn play(&self, device: Option<&str>, trace: Option<&mut dyn Write>) -> Result<Report, Failure> {
        let run = Run::new(self)?;
        live::play(self.config.rate, device, |sink| run.perform(sink, trace, true))
    }
}

/// An engine that is large enough for the bank, unless the timeline says how large.
fn config(bank: &Bank, options: &Options) -> Config {
    let mut config = Config::default();
    if bank.about.profile == Profile::Ps1 {
        config.rate = 44_100;
    }
    config.voices = config.voices.max(bank.about.voices);
    config.registers = config.registers.max(bank.registers.len() as u32);
    config.buses = config.buses.max(bank.buses.len() as u32);
    if let Some(timeline) = &options.timeline {
        timeline.configure(&mut config);
    }
    config.rate = options.rate.unwrap_or(config.rate);
    config.seed = options.seed.unwrap_or(config.seed);
    config.quality = options.quality.or(config.quality);
    config.dry |= options.dry;
    config.vector_unit = options.vector_unit;
    config.offline = !options.impatient;
    config
}

/// A whole performance in memory.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// Frames a second.
    pub rate: u32,
    /// Interleaved stereo.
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
