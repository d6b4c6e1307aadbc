//! What is fixed when an engine is made.

use std::ops::RangeInclusive;

use dalsegno_core::conductor::{Axes, Capacities};
use dalsegno_mixer::{Layout, Quality, VectorUnit};

use crate::error::{Error, ErrorKind, Result};

/// What is fixed when an engine is made. Start from the default and change what you need.
///
/// ```
/// let mut config = dalsegno::Config::default();
/// config.rate = 44_100;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// Frames a second, from 8,000 to 192,000. The default is 48,000.
    pub rate: u32,
    /// What the player listens on, and so the channels of each frame. The default is stereo.
    pub speakers: Layout,
    /// Decides every random choice. The default is 0.
    pub seed: u64,
    /// The resampler. The default, `None`, is `Spu` for a bank with the `ps1` profile and `Sinc` for any other.
    pub quality: Option<Quality>,
    /// Leaves out reverb and chorus.
    pub dry: bool,
    /// Which way the game's coordinates run. With the wrong hand, left and right change places.
    pub axes: Axes,
    /// The metres in one unit of the game's positions and velocities: 0.01 for centimetres. The default is 1.
    pub unit: f32,
    /// The widest vector unit to use. All give the same samples.
    pub vector_unit: VectorUnit,
    /// The most voices that are audible at once. A bank may ask for fewer.
    pub voices: u32,
    /// Sounds that play at once, heard or not.
    pub sounds: u32,
    /// Players that are open at once.
    pub players: u32,
    /// Emitters that exist at once.
    pub emitters: u32,
    /// Global registers in all the banks that are ever loaded.
    pub registers: u32,
    /// Buses in all the banks that are ever loaded.
    pub buses: u32,
    /// Banks that are loaded at once.
    pub banks: u32,
    /// Calls that may wait for the renderer, and a quarter as many that may wait for their frame.
    pub queue: u32,
    /// Events that may wait to be polled.
    pub events: u32,
    /// Streamed samples that play at once. Each takes 160 KiB from its first use. The default is 24.
    pub streams: u32,
    /// Lets the render call wait for streams, so that they never starve. For rendering faster than real time.
    pub offline: bool,
    /// Starts no thread to read streams and free banks: the host calls [`Engine::pump`](crate::Engine::pump) instead.
    /// Where there are no threads, as in a browser, this is always so.
    pub pumped: bool,
    /// The id or name of the device for `Engine::open`. `None` follows the system's default.
    pub device: Option<String>,
    /// The frames to ask the device for in each buffer.
    pub buffer: u32,
}

impl Default for Config {
    fn default() -> Self {
        let usual = Capacities::default();
        Self {
            rate: 48_000,
            speakers: Layout::Stereo,
            seed: 0,
            quality: None,
            dry: false,
            axes: Axes::Right,
            unit: 1.0,
            vector_unit: VectorUnit::default(),
            voices: usual.voices as u32,
            sounds: usual.sounds as u32,
            players: usual.players as u32,
            emitters: usual.emitters as u32,
            registers: usual.registers as u32,
            buses: usual.buses as u32,
            banks: usual.banks as u32,
            queue: 2048,
            events: 1024,
            streams: 24,
            offline: false,
            pumped: false,
            device: None,
            buffer: 512,
        }
    }
}

/// Refuses a layout that this build cannot mix for.
pub(crate) fn check_speakers(speakers: Layout) -> Result<()> {
    if speakers == Layout::Stereo || cfg!(feature = "surround") {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Argument, "the engine was built without `surround`, and mixes only stereo"))
}

impl Config {
    /// The settings that bear on the samples and are plain counts, as recordings name them, each with its limits.
    /// Slots are 16 bits wide, but a bank's is 8 and it may need two.
    pub(crate) fn counts(&mut self) -> [(&'static str, &mut u32, RangeInclusive<u32>); 8] {
        [
            ("rate", &mut self.rate, 8_000..=192_000),
            ("voices", &mut self.voices, 1..=16_384),
            ("sounds", &mut self.sounds, 1..=16_384),
            ("players", &mut self.players, 1..=256),
            ("emitters", &mut self.emitters, 1..=16_384),
            ("registers", &mut self.registers, 1..=16_384),
            ("buses", &mut self.buses, 5..=1024),
            ("banks", &mut self.banks, 1..=127),
        ]
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(1e-6..=1e6).contains(&self.unit) {
            let text = format!("`unit` is {}, but must be from 0.000001 to 1000000 metres", self.unit);
            return Err(Error::new(ErrorKind::Argument, text));
        }
        check_speakers(self.speakers)?;
        let mut copy = self.clone();
        let counts = copy.counts().map(|(name, value, limits)| (name, *value, limits));
        let others = [
            ("queue", self.queue, 1..=1 << 20),
            ("events", self.events, 1..=1 << 20),
            ("streams", self.streams, 1..=1024),
            ("buffer", self.buffer, 16..=1 << 16),
        ];
        match counts.into_iter().chain(others).find(|(_, value, limits)| !limits.contains(value)) {
            Some((name, value, limits)) => Err(Error::new(
                ErrorKind::Argument,
                format!("`{name}` is {value}, but must be from {} to {}", limits.start(), limits.end()),
            )),
            None => Ok(()),
        }
    }

    /// Calls that may wait for their frame.
    pub(crate) fn scheduled(&self) -> usize {
        self.queue.div_ceil(4) as usize
    }

    pub(crate) fn capacities(&self) -> Capacities {
        Capacities {
            voices: self.voices as _,
            sounds: self.sounds as _,
            players: self.players as _,
            emitters: self.emitters as _,
            registers: self.registers as _,
            buses: self.buses as _,
            banks: self.banks as _,
        }
    }
}
