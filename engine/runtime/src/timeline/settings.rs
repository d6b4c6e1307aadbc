//! The `engine` lines, which set the engine up.

use std::fmt;

use dalsegno_core::conductor::Axes;
use dalsegno_mixer::{Layout, Quality};

use super::line::{Line, Problem, word_for};
use crate::config::Config;

/// Rises when an older reader would take a line to mean something else.
const VERSION: u32 = 1;

const QUALITIES: [(&str, Quality); 4] =
    [("sinc", Quality::Sinc), ("cubic", Quality::Cubic), ("linear", Quality::Linear), ("spu", Quality::Spu)];
const HANDS: [(&str, (Axes, Axes)); 2] =
    [("right", (Axes::Right, Axes::RightZUp)), ("left", (Axes::Left, Axes::LeftZUp))];
const SWITCH: [(&str, bool); 2] = [("on", true), ("off", false)];

/// An `engine` line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    /// Marks a recording.
    Version,
    /// Decides every random choice.
    Seed(u64),
    /// The resampler.
    Quality(Quality),
    /// What the player listens on.
    Speakers(Layout),
    /// Whether there are reverb and chorus.
    Effects(bool),
    /// Which way the game's coordinates run.
    Axes(Axes),
    /// The metres in the game's unit.
    Unit(f32),
    /// Whether the input is loaded before the first line.
    Preload(bool),
    /// The rate or a capacity, by its name.
    Count(&'static str, u32),
}

impl Setting {
    /// All of `config` that bears on the samples.
    pub fn all_of(config: &Config) -> Vec<Self> {
        let mut settings = vec![Self::Seed(config.seed)];
        settings.extend(config.clone().counts().map(|(name, value, _)| Self::Count(name, *value)));
        settings.extend(config.quality.map(Self::Quality));
        settings.extend((config.speakers != Layout::Stereo).then_some(Self::Speakers(config.speakers)));
        settings.push(Self::Effects(!config.dry));
        settings.extend((config.axes != Axes::Right).then_some(Self::Axes(config.axes)));
        settings.extend((config.unit != 1.0).then_some(Self::Unit(config.unit)));
        settings
    }

    /// Changes `config` as the line says.
    pub fn apply(self, config: &mut Config) {
        match self {
            Self::Seed(seed) => config.seed = seed,
            Self::Quality(quality) => config.quality = Some(quality),
            Self::Axes(axes) => config.axes = axes,
            Self::Unit(metres) => config.unit = metres,
            Self::Speakers(speakers) => config.speakers = speakers,
            Self::Effects(on) => config.dry = !on,
            Self::Count(name, value) => {
                config.counts().into_iter().filter(|count| count.0 == name).for_each(|count| *count.1 = value);
            }
            Self::Version | Self::Preload(_) => {}
        }
    }

    /// Reads what follows the word `engine`.
    pub fn parse(line: &mut Line) -> Result<Self, Problem> {
        let counts = Config::default().counts().map(|(name, _, limits)| (name, limits));
        let mut names = vec!["version", "seed", "quality", "speakers", "effects", "axes", "unit", "preload"];
        names.extend(counts.iter().map(|(name, _)| *name));
        let name = line.one_of("setting", names.iter().map(|&name| (name, name)))?;
        let setting = match (name, counts.into_iter().find(|(count, _)| *count == name)) {
            (_, Some((_, limits))) => Self::Count(name, line.integer(&format!("`{name}`"), limits)?),
            ("seed", _) => Self::Seed(line.integer("a seed", 0..=u64::MAX)?),
            ("quality", _) => Self::Quality(line.one_of("quality", QUALITIES)?),
            ("speakers", _) => Self::Speakers(line.one_of("layout", Layout::NAMED.iter().copied())?),
            ("effects", _) => Self::Effects(line.one_of("choice", SWITCH)?),
            ("axes", _) => {
                let (y_up, z_up) = line.one_of("handedness", HANDS)?;
                Self::Axes(if line.take("z-up") { z_up } else { y_up })
            }
            ("unit", _) => {
                let (span, metres) = (line.span(), line.float("the metres in one unit")?);
                Config { unit: metres, ..Config::default() }
                    .check()
                    .map_err(|error| Problem::new(span, error.to_string()))?;
                Self::Unit(metres)
            }
            ("preload", _) => Self::Preload(line.one_of("choice", SWITCH)?),
            _ => {
                let version = line.integer("the version", 1..=VERSION);
                version.map_err(|problem| problem.with_help("a newer Dalsegno may have recorded this"))?;
                Self::Version
            }
        };
        line.finish().map(|()| setting)
    }
}

/// The whole line.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Version => write!(f, "engine version {VERSION}"),
            Self::Seed(seed) => write!(f, "engine seed {seed}"),
            Self::Quality(quality) => write!(f, "engine quality {}", word_for(quality, &QUALITIES)),
            Self::Speakers(speakers) => write!(f, "engine speakers {}", word_for(speakers, Layout::NAMED)),
            Self::Effects(on) => write!(f, "engine effects {}", word_for(on, &SWITCH)),
            Self::Axes(axes) => {
                let (word, (_, z_up)) = HANDS[usize::from(matches!(axes, Axes::Left | Axes::LeftZUp))];
                write!(f, "engine axes {word}{}", if axes == z_up { " z-up" } else { "" })
            }
            Self::Unit(metres) => write!(f, "engine unit {metres}"),
            Self::Preload(on) => write!(f, "engine preload {}", word_for(on, &SWITCH)),
            Self::Count(name, value) => write!(f, "engine {name} {value}"),
        }
    }
}
