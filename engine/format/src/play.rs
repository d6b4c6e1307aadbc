//! How one sound is played, beyond what its bank says.

use serde::{Deserialize, Serialize};

use crate::bank::{Duration, Grid, OPEN};

/// What the game can set on one sound. Each acts on top of what the bank and scripts do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SoundParam {
    /// In dB.
    Gain,
    /// In semitones.
    Pitch,
    /// From -1 to 1.
    Pan,
    /// In Hz.
    Lowpass,
}

impl SoundParam {
    /// Each of them, in order.
    pub const ALL: [Self; 4] = [Self::Gain, Self::Pitch, Self::Pan, Self::Lowpass];
}

/// How one sound is played. The default leaves everything to its bank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayOptions {
    /// The value of each [`SoundParam`].
    pub settings: [f32; 4],
    /// How far into its sample it starts.
    pub from: Option<Duration>,
    /// The length of a fade in.
    pub fade: Option<Duration>,
    /// Whether it loops or plays once.
    pub looping: Option<bool>,
    /// The grid that it waits for.
    pub next: Option<Grid>,
}

impl Default for PlayOptions {
    fn default() -> Self {
        Self { settings: [0.0, 0.0, 0.0, OPEN], from: None, fade: None, looping: None, next: None }
    }
}

impl std::ops::Index<SoundParam> for PlayOptions {
    type Output = f32;

    fn index(&self, param: SoundParam) -> &f32 {
        &self.settings[param as usize]
    }
}

impl std::ops::IndexMut<SoundParam> for PlayOptions {
    fn index_mut(&mut self, param: SoundParam) -> &mut f32 {
        &mut self.settings[param as usize]
    }
}
