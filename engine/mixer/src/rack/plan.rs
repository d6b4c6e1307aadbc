//! What a [`Rack`](super::Rack) is built from.

use dalsegno_format::bank::{EffectKind, Ps1Room, Response};
use dalsegno_format::name::NameId;

use crate::effects::GameEffect;

/// The effects and sends of all the buses.
#[derive(Default)]
pub struct RackPlan<'a> {
    /// By slot, the master first. A parent may come after its children.
    pub buses: Vec<BusPlan<'a>>,
    /// Takes the place of the shared room, of whose settings only `gain` then counts.
    pub ps1_room: Option<Ps1Room>,
}

/// One bus. Its signal passes through `effects`, `game`, its low-pass and its gain, and then to `parent` and `sends`.
#[derive(Default)]
pub struct BusPlan<'a> {
    /// The slot that it feeds; the master names itself.
    pub parent: u16,
    /// In order.
    pub effects: Vec<EffectPlan<'a>>,
    /// The game's own effect.
    pub game: Option<GamePlan>,
    /// The other buses that it feeds.
    pub sends: Vec<SendPlan>,
    /// The share of the power of its left and right that goes to a centre speaker instead, 0 to 1.
    pub centre: f32,
    /// Its send to an LFE, 0 to 1.
    pub lfe: f32,
}

/// One effect. It carries on from one of the same name, kind and response on its bus in the rack before.
#[derive(Clone, Copy, Debug)]
pub struct EffectPlan<'a> {
    /// Its name on its bus.
    pub name: NameId,
    /// What it does.
    pub kind: EffectKind,
    /// Where its settings start in `Mix::values`. One that lies past the end has its default.
    pub first_value: usize,
    /// For a compressor, the slot of the bus that it listens to, after that bus's gain.
    pub sidechain: Option<u16>,
    /// For convolution.
    pub response: Option<&'a Response>,
}

/// A bus's send, taken after its gain. It also follows the gains of those above that it would not pass through.
#[derive(Clone, Copy, Debug)]
pub struct SendPlan {
    /// The slot that it feeds.
    pub to: u16,
    /// Where its level is in `Mix::values`, in dB. At -120 or less it is off.
    pub value: usize,
}

/// A game's effect on a bus.
pub struct GamePlan {
    /// Tells it from any other that the game has given.
    pub serial: u64,
    /// What [`GameEffect::latency`] gave.
    pub latency: usize,
    /// `None` keeps the one with this serial from the rack before.
    pub effect: Option<Box<dyn GameEffect>>,
}
