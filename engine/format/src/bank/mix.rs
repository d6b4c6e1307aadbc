//! Buses, their effects, and snapshots.

use serde::{Deserialize, Serialize};

use super::{EffectKind, Index, Response, Room};
use crate::name::{Name, NameId};

/// A low-pass at or above this many Hz is off.
pub const OPEN: f32 = 20_000.0;

/// Buses that duck one bus: it keeps a level for each in place.
pub const MAX_DUCKS: usize = 8;

/// A node of the mix.
#[derive(Clone, Debug, PartialEq)]
pub struct Bus {
    /// Buses of one name in several banks are one bus.
    pub name: Name,
    /// What it feeds. Only the master has none.
    pub parent: Option<Index>,
    /// Its settings with no snapshot.
    pub settings: BusSettings,
    /// Sounds at once on it and below it; 0 is no limit.
    pub polyphony: u32,
    /// What happens past that.
    pub limit: Limit,
    /// What turns it down.
    pub ducks: Vec<Duck>,
    /// What its signal passes through, in order.
    pub effects: Vec<Effect>,
    /// The other buses that it feeds, each with a level in dB.
    pub sends: Vec<(Index, f32)>,
    /// The share of the power of its left and right that goes to a centre speaker instead, 0 to 1.
    pub centre: f32,
    /// Its send to an LFE, 0 to 1.
    pub lfe: f32,
}

/// One link of a bus's chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// What scripts, snapshots and the game call it.
    pub name: Name,
    /// What it does.
    pub kind: EffectKind,
    /// In the order of [`EffectKind::settings`]. Those past the end have their defaults.
    pub values: Vec<f32>,
    /// The bus that a compressor listens to, if not its own.
    pub sidechain: Option<Index>,
    /// For convolution.
    pub response: Option<Response>,
}

impl Bus {
    /// The root.
    pub const MASTER: Index = 0;
    /// Where sequences play by default.
    pub const MUSIC: Index = 1;
    /// Where sounds play by default.
    pub const SFX: Index = 2;
    /// An emitter plays one sound at a time on it and below it.
    pub const VOICE: Index = 3;
    /// For beds.
    pub const AMBIENCE: Index = 4;

    /// A bus that changes nothing.
    pub fn plain(name: &str, parent: Option<Index>) -> Self {
        let (settings, ducks, effects, sends, centre, lfe) = Default::default();
        Self {
            name: name.into(),
            parent,
            settings,
            polyphony: 0,
            limit: Limit::Steal,
            ducks,
            effects,
            sends,
            centre,
            lfe,
        }
    }

    /// Whether it says nothing but its name and its parent.
    pub fn is_plain(&self) -> bool {
        self.settings == BusSettings::default() && self.polyphony == 0 && self.ducks.is_empty() && !self.is_routed()
    }

    /// Whether it has effects or sends, whose settings are its knobs.
    pub fn has_knobs(&self) -> bool {
        !self.effects.is_empty() || !self.sends.is_empty()
    }

    /// Whether it has effects, or feeds anything but its parent and the shared effects.
    pub fn is_routed(&self) -> bool {
        self.has_knobs() || self.centre > 0.0 || self.lfe > 0.0
    }

    /// A bus and those above it in a table. It never ends if they form a circle, which no valid bank's do.
    pub fn lineage(buses: &[Self], bus: Index) -> impl Iterator<Item = Index> {
        std::iter::successors(Some(bus), |bus| buses.get(*bus as usize)?.parent)
    }

    /// The five buses that every bank's table begins with.
    pub fn standard() -> Vec<Self> {
        let children = ["music", "sfx", "voice", "ambience"].map(|name| Self::plain(name, Some(Self::MASTER)));
        std::iter::once(Self::plain("master", None)).chain(children).collect()
    }
}

/// What can be set on a bus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BusSettings {
    /// In dB.
    pub gain: f32,
    /// In Hz; see [`OPEN`].
    pub lowpass: f32,
    /// The send to the room, 0 to 1.
    pub reverb: f32,
    /// The send to the chorus, 0 to 1.
    pub chorus: f32,
}

impl Default for BusSettings {
    fn default() -> Self {
        Self { gain: 0.0, lowpass: OPEN, reverb: 0.0, chorus: 0.0 }
    }
}

/// One of [`BusSettings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BusParam {
    /// The level.
    Gain,
    /// The cutoff.
    Lowpass,
    /// The send to the room.
    Reverb,
    /// The send to the chorus.
    Chorus,
}

impl BusParam {
    /// Each of them.
    pub const ALL: [Self; 4] = [Self::Gain, Self::Lowpass, Self::Reverb, Self::Chorus];

    /// What project files and timelines call it. Scripts say `volume` for the gain, which is on another scale there.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gain => "gain",
            Self::Lowpass => "lowpass",
            Self::Reverb => "reverb",
            Self::Chorus => "chorus",
        }
    }
}

impl std::ops::Index<BusParam> for BusSettings {
    type Output = f32;

    fn index(&self, param: BusParam) -> &f32 {
        [&self.gain, &self.lowpass, &self.reverb, &self.chorus][param as usize]
    }
}

impl std::ops::IndexMut<BusParam> for BusSettings {
    fn index_mut(&mut self, param: BusParam) -> &mut f32 {
        [&mut self.gain, &mut self.lowpass, &mut self.reverb, &mut self.chorus][param as usize]
    }
}

/// Turns a bus down while anything plays on another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Duck {
    /// The bus that is listened for, with those below it.
    pub by: Index,
    /// In dB, zero or less.
    pub gain: f32,
    /// Seconds to go down.
    pub attack: f32,
    /// Seconds to come back.
    pub release: f32,
}

/// A named state of the mix, which lies over those before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// What scripts and the game call it.
    pub name: Name,
    /// The values that it replaces, in the units of [`BusSettings`].
    pub settings: Vec<(Index, BusParam, f32)>,
    /// The dB that it adds to the gains of buses.
    pub trims: Vec<(Index, f32)>,
    /// The settings of effects and the sends that it replaces, each by its bus and its name.
    pub knobs: Vec<(Index, NameId, f32)>,
    /// The room while it holds.
    pub room: Option<Room>,
    /// Seconds to come and go, where the caller gives no time.
    pub fade: f32,
}

/// What happens to a request past a limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limit {
    /// The oldest fades out.
    #[default]
    Steal,
    /// The newest is refused.
    Block,
}
