//! All that scripts can ask of the rest of the conductor.

use crate::conductor::banks::Asset;
use crate::conductor::cause::Cause;
use crate::conductor::ids::{ScopeId, SoundId};
use dalsegno_format::bank::{Index, Target};
use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{Tick, Unit};

/// What scripts can see. They change none of it themselves.
pub trait World {
    /// The name and value of a register, as the script `code` in `scope` means it.
    fn register(&self, scope: ScopeId, code: Asset, register: Index) -> (NameId, u8);

    /// Any other target but a variable, and how many things were looked through to find it.
    fn read(&self, scope: ScopeId, code: Asset, target: Target) -> (i32, usize);

    /// The bar or the beat of a scope's music.
    fn position(&self, scope: ScopeId, unit: Unit) -> i32;

    /// Likewise with the number looked through.
    fn count_playing(&self, name: NameId) -> (i32, usize);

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

    /// An event in a scope, on the present frame.
    fn event(&self, kind: EventKind, scope: ScopeId, cause: Cause) -> Event;
}
