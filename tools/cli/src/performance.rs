//! What `render` and `play` share: the input, and what the game does to it.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use dalsegno::{Layout, Quality};
use dalsegno_author::build::InputKind;
use dalsegno_perform::{Input, Performance, Timeline};

use crate::console::{Outcome, tell};
use crate::input::InputArguments;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// What a game would do, one call a line [default: start `main`, or the only sequence]
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Set a register before anything plays, to a number or one of its named values; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Stop after this long [default: when all is silent]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    pub seconds: Option<f64>,
    /// Frames a second [default: 48000, or 44100 in the ps1 profile]
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(8000..=192_000))]
    rate: Option<u32>,
    /// Frames asked for at once; the samples do not depend on it
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    block: Option<u32>,
    /// Decides every random choice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The resampler [default: sinc, or spu in the ps1 profile]
    #[arg(long)]
    quality: Option<Resampler>,
    /// What it is heard on; channels are in WAV's order [default: stereo]
    #[arg(long, value_name = "LAYOUT", value_parser = layout())]
    speakers: Option<Layout>,
    /// Leave out reverb and chorus
    #[arg(long)]
    dry: bool,
    /// Write every note, sound and decision as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Resampler {
    Sinc,
    Cubic,
    Linear,
    Spu,
}

/// A built input, with how to perform it.
pub struct Prepared {
    pub input: Input,
    pub options: dalsegno_perform::Options,
    /// All that was read.
    pub files: Vec<PathBuf>,
}

impl Arguments {
    pub fn prepare(&self) -> Outcome<Prepared> {
        let (input, files) = match InputKind::of(&self.input.path)? {
            // Its streams can stay on disk.
            (InputKind::Bank, path) if self.input.options().is_ok() => (Input::file(&path)?, vec![path]),
            _ => {
                let built = self.input.build()?;
                (
                    Input::built(&self.input.path.display().to_string(), &built.bank, &built.languages, None)?,
                    built.files,
                )
            }
        };
        let options = dalsegno_perform::Options {
            timeline: self.timeline.as_deref().map(Timeline::read).transpose()?,
            set: self.set.clone(),
            seconds: self.seconds,
            rate: self.rate,
            block: self.block.map(|frames| frames as usize),
            seed: self.seed,
            quality: self.quality.map(|quality| match quality {
                Resampler::Sinc => Quality::Sinc,
                Resampler::Cubic => Quality::Cubic,
                Resampler::Linear => Quality::Linear,
                Resampler::Spu => Quality::Spu,
            }),
            speakers: self.speakers,
            dry: self.dry,
            ..Default::default()
        };
        Ok(Prepared { input, options, files: files.into_iter().chain(self.timeline.clone()).collect() })
    }
}

impl Prepared {
    /// Checks the timeline's names against the bank, and prints the warnings.
    pub fn performance(&self) -> Outcome<Performance> {
        let performance = Performance::new(&self.input, &self.options)?;
        tell(performance.warnings());
        Ok(performance)
    }
}

fn layout() -> impl TypedValueParser<Value = Layout> {
    let named = |name: String| Layout::NAMED.iter().find(|it| it.0 == name).map(|it| it.1).unwrap_or_default();
    PossibleValuesParser::new(Layout::NAMED.iter().map(|it| it.0)).map(named)
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        None | Some(("", _) | (_, "")) => Err("write a register's name, `=` and a value, with no spaces"),
        Some((_, value))
            if value.parse::<f64>().is_ok_and(f64::is_finite) && !matches!(value.parse(), Ok(0_u8..=127)) =>
        {
            Err("a register holds a whole number from 0 to 127")
        }
        Some((name, value)) => Ok((name.into(), value.into())),
    }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 && seconds <= dalsegno_perform::MAX_SECONDS => Ok(seconds),
        _ if text.contains(',') => Err("write a decimal point, not a comma"),
        _ => Err("give a number of seconds above 0, and a day at most"),
    }
}
