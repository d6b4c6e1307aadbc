//! All that passes between scripts and the rest of the conductor: what they can ask, and what they ask for.

use crate::conductor::banks::Asset;
use crate::conductor::ids::{ScopeId, SoundId};
use dalsegno_format::bank::{Duration, Target};
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_format::time::{Tick, Unit};

/// What scripts can see. They change none of it themselves.
pub trait World {
    /// A target other than a variable, as the script `code` in `scope` means it, and its name if it is a register.
    fn read(&self, scope: ScopeId, code: Asset, target: Target) -> (i32, Option<NameId>);

    /// The bar or the beat of a scope's music.
    fn position(&self, scope: ScopeId, unit: Unit) -> i32;

    fn count_playing(&self, name: NameId) -> i32;

    fn is_playing(&self, sound: SoundId) -> bool;

    fn name_of(&self, scope: ScopeId) -> NameId;

    /// Whether a scope's script stands still. Work `for_stop` goes on through any call except its own.
    fn rests(&self, scope: ScopeId, for_stop: Option<ScopeId>) -> bool;

    /// Whether a scope's handlers react. A sequence that its player has left may still be fading, but does not.
    fn listens(&self, scope: ScopeId) -> bool;

    /// The pace of a scope's music, and whether that is suspended.
    fn pace(&self, scope: ScopeId) -> Option<(i128, bool)>;

    /// Where a scope is in its sequence, if it is a playback.
    fn tick(&self, scope: ScopeId) -> Option<Tick>;

    /// How many sounds and motions an op may have to look through.
    fn load(&self) -> Load;
}

#[derive(Clone, Copy, Default)]
pub struct Load {
    pub sounds: u32,
    pub motions: u32,
}

/// One statement's effect on the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// What the game could ask for too. A player that is not named is the script's own.
    Command(Command),
    Play {
        sound: NameId,
        wait: bool,
    },
    Set(Target, i32),
    Sweep(Target, i32, Duration),
    Bind(Target, u32),
    Wait(Duration),
    Emit(NameId),
    /// A condition was decided, which is reported.
    Branch {
        taken: bool,
    },
    End,
    /// These tie a sequence's main thread to its transport. See [`dalsegno_format::bank::Op`].
    Enter,
    At(Tick),
    EndPass,
    Seek {
        tick: Tick,
        pc: u32,
    },
}
