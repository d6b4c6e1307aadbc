//! How to perform.

use dalsegno::{Config, Layout, Quality, VectorUnit};
use dalsegno_format::bank::{Bank, Profile};

use crate::timeline::Timeline;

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
    /// What it is heard on, and so the channels of each frame.
    pub speakers: Option<Layout>,
    /// No reverb or chorus.
    pub dry: bool,
    /// The widest vector unit to use.
    pub vector_unit: VectorUnit,
    /// Lets streams starve, as they would in a game, rather than wait for them.
    pub impatient: bool,
    /// Wraps each render call.
    pub guard: Option<Guard>,
}

/// An engine that is large enough for the bank, unless the timeline says how large.
pub(crate) fn config(bank: &Bank, options: &Options) -> Config {
    let mut config = Config::default();
    if bank.about.profile == Profile::Ps1 {
        config.rate = 44_100;
    }
    config.voices = config.voices.max(bank.about.voices);
    config.registers = config.registers.max(bank.registers.len() as u32);
    config.banks = config.banks.max(8 + u32::from(bank.dialogue.spoken)).min(127);
    config.buses = config.buses.max(bank.buses.len() as u32);
    if let Some(timeline) = &options.timeline {
        timeline.configure(&mut config);
    }
    config.rate = options.rate.unwrap_or(config.rate);
    config.seed = options.seed.unwrap_or(config.seed);
    config.quality = options.quality.or(config.quality);
    config.speakers = options.speakers.unwrap_or(config.speakers);
    config.dry |= options.dry;
    config.vector_unit = options.vector_unit;
    config.offline = !options.impatient;
    config
}
