//! The tree of what is playing. Pauses, fades and local registers travel down it.

mod find;
mod save;
mod scope;
#[cfg(test)]
mod tests;

pub use self::find::{Children, Scopes};
pub use self::scope::{NewScope, Scope};
use super::bus_tree::BusTree;
use super::ids::*;
use super::params::combine;
use super::sizes::Sizes;
use super::store::{Bounded, Pool, SparseColumn};
use crate::voice::Steering;
use dalsegno_format::bank::Index;
use dalsegno_format::event::{BankSerial, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::save::Life;

/// Scopes inside one another. Walks of the tree recurse, and a sound that plays itself must stop somewhere.
const MAX_DEPTH: usize = 16;

/// Who has paused a bus. Either can resume it, but the game's pause is its own setting and no part of the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pauser {
    Game,
    Script,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Tree {
    /// Whether any sound may have markers to report.
    has_markers: bool,
    players: Pool<OfPlayer, Scope>,
    playbacks: Pool<OfPlayback, Scope>,
    sounds: Pool<OfSound, Scope>,
    /// Numbers scopes, notes and voices in order of age.
    serial: u64,
    paused_buses: Bounded<(u16, Pauser)>,
    /// How many scopes stand still.
    suspended: usize,
    /// How many scopes each emitter has.
    on_emitters: SparseColumn<OfEmitter, u32>,
    /// Scopes whose voices are to be steered at the end of this frame.
    to_steer: Bounded<ScopeId>,
    /// Scopes that may have come to an end.
    to_review: Bounded<ScopeId>,
}

impl<I: Into<ScopeId>> std::ops::Index<I> for Tree {
    type Output = Scope;

    #[inline]
    fn index(&self, id: I) -> &Scope {
        match id.into() {
            ScopeId::Player(id) => &self.players[id],
            ScopeId::Playback(id) => &self.playbacks[id],
            ScopeId::Sound(id) => &self.sounds[id],
        }
    }
}

impl Tree {
    pub fn new(sizes: &Sizes, buses: usize) -> Self {
        Self {
            has_markers: false,
            players: Pool::new(sizes.players),
            playbacks: Pool::new(sizes.playbacks),
            sounds: Pool::new(sizes.sounds),
            serial: 0,
            paused_buses: Bounded::new(2 * buses),
            suspended: 0,
            on_emitters: SparseColumn::new(sizes.emitters),
            to_steer: Bounded::new(sizes.scopes * 2),
            to_review: Bounded::new(sizes.scopes * 2),
        }
    }

    #[inline]
    fn scope_mut(&mut self, id: impl Into<ScopeId>) -> &mut Scope {
        match id.into() {
            ScopeId::Player(id) => &mut self.players[id],
            ScopeId::Playback(id) => &mut self.playbacks[id],
            ScopeId::Sound(id) => &mut self.sounds[id],
        }
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// Each of these fails if there are too many, or if the scope would lie too deep.
    pub fn add_player(&mut self, new: NewScope) -> Option<PlayerId> {
        let scope = self.new_scope(new)?;
        self.players.insert(scope).inspect(|id| self.plant((*id).into()))
    }

    pub fn add_playback(&mut self, new: NewScope) -> Option<PlaybackId> {
        let scope = self.new_scope(new)?;
        self.playbacks.insert(scope).inspect(|id| self.plant((*id).into()))
    }

    pub fn add_sound(&mut self, new: NewScope) -> Option<SoundId> {
        let scope = self.new_scope(new)?;
        self.sounds.insert(scope).inspect(|id| self.plant((*id).into()))
    }

    fn new_scope(&mut self, new: NewScope) -> Option<Scope> {
        let emitter = new.emitter.or_else(|| self[new.parent?].emitter);
        let fits = self.lineage(new.parent).count() < MAX_DEPTH;
        fits.then(|| Scope::new(NewScope { emitter, ..new }, self.next_serial()))
    }

    fn plant(&mut self, id: ScopeId) {
        self.attach(id, self[id].parent);
        self.scope_mut(id).exempt = id.playback().is_none();
        self.count_on_emitter(id, 1);
    }

    fn count_on_emitter(&mut self, id: ScopeId, change: i32) {
        if let Some(emitter) = self[id].emitter {
            let count = self.on_emitters.get(emitter).map_or(0, |count| *count).saturating_add_signed(change);
            self.on_emitters.set(emitter, (count > 0).then_some(count));
        }
    }

    fn attach(&mut self, id: ScopeId, parent: Option<ScopeId>) {
        let next = parent.and_then(|parent| self.scope_mut(parent).first_child.replace(id));
        if let Some(next) = next {
            self.scope_mut(next).previous_sibling = Some(id);
        }
        let scope = self.scope_mut(id);
        (scope.parent, scope.next_sibling, scope.previous_sibling) = (parent, next, None);
    }

    /// Takes a scope out, and gives its children to its parent.
    pub fn remove(&mut self, id: ScopeId) {
        let parent = self[id].parent;
        self.for_children(id, |tree, child| tree.attach(child, parent));
        let Scope { next_sibling, previous_sibling, .. } = self[id];
        match (previous_sibling, parent) {
            (Some(previous), _) => self.scope_mut(previous).next_sibling = next_sibling,
            (None, Some(parent)) => self.scope_mut(parent).first_child = next_sibling,
            (None, None) => {}
        }
        if let Some(next) = next_sibling {
            self.scope_mut(next).previous_sibling = previous_sibling;
        }
        self.count_on_emitter(id, -1);
        self.suspended -= usize::from(self[id].suspended);
        match id {
            ScopeId::Player(id) => self.players.remove(id),
            ScopeId::Playback(id) => self.playbacks.remove(id),
            ScopeId::Sound(id) => self.sounds.remove(id),
        }
    }

    fn for_children(&mut self, id: ScopeId, mut act: impl FnMut(&mut Self, ScopeId)) {
        let mut children = Children::of(self, id);
        while let Some(child) = children.next(self) {
            act(self, child);
        }
    }

    pub fn set_life(&mut self, id: ScopeId, life: Life) {
        self.scope_mut(id).life = life;
    }

    pub fn name_emitter(&mut self, id: SoundId, name: Option<NameId>) {
        self.sounds[id].emitter_name = name;
    }

    pub fn set_sample(&mut self, id: SoundId, bank: BankSerial, sample: Index) {
        self.sounds[id].sample = Some((bank, sample));
    }

    pub fn set_markers_from(&mut self, id: SoundId, frame: Option<u32>) {
        self.sounds[id].markers_from = frame;
        self.has_markers |= frame.is_some();
    }

    pub fn has_markers(&self) -> bool {
        self.has_markers
    }

    /// Each sound that still has any must then be given its frame again.
    pub fn forget_markers(&mut self) {
        self.has_markers = false;
    }

    pub fn set_ended_by(&mut self, id: ScopeId, reason: Reason) {
        self.scope_mut(id).ended_by = reason;
    }

    pub fn set_script(&mut self, id: ScopeId, script: Option<ScriptId>) {
        self.scope_mut(id).script = script;
    }

    /// Gives what the player played before.
    pub fn set_current(&mut self, id: PlayerId, playback: Option<PlaybackId>) -> Option<PlaybackId> {
        std::mem::replace(&mut self.players[id].current, playback)
    }

    pub fn set_superseded(&mut self, id: PlaybackId, superseded: bool) {
        self.playbacks[id].superseded = superseded;
    }

    /// This and the next two take effect with [`Self::update_suspension`].
    pub fn set_calling(&mut self, id: PlaybackId, calling: bool) {
        self.playbacks[id].calling = calling;
    }

    pub fn set_paused(&mut self, id: ScopeId, paused: bool) {
        self.scope_mut(id).paused = paused;
    }

    pub fn pause_bus(&mut self, bus: u16, by: Pauser) {
        if !self.paused_buses.contains(&(bus, by)) {
            self.paused_buses.push((bus, by));
        }
    }

    pub fn resume_buses(&mut self, which: impl Fn(u16, Pauser) -> bool) {
        self.paused_buses.retain(|(bus, by)| !which(*bus, *by));
    }

    /// Works out again whether a scope and those below it stand still, and says whether any has changed.
    pub fn update_suspension(&mut self, id: ScopeId, buses: &BusTree) -> bool {
        let scope = &self[id];
        let above = match (scope.parent, id) {
            // Players that a sequence started keep in step with it through a call; its sounds play on.
            (Some(parent @ ScopeId::Playback(_)), ScopeId::Player(_)) => self[parent].rests(),
            (parent, _) => parent.is_some_and(|parent| self[parent].suspended),
        };
        let exempt = scope.exempt && above;
        let suspended =
            scope.paused || (above && !exempt) || scope.bus.is_some_and(|bus| self.is_bus_paused(bus, buses));
        let scope = self.scope_mut(id);
        scope.exempt = exempt;
        let mut changed = std::mem::replace(&mut scope.suspended, suspended) != suspended;
        if changed {
            self.suspended = if suspended { self.suspended + 1 } else { self.suspended - 1 };
            self.queue_steering(id);
        }
        self.for_children(id, |tree, child| changed |= tree.update_suspension(child, buses));
        changed
    }

    pub fn set_fade(&mut self, id: ScopeId, fade: f32) {
        self.scope_mut(id).fade = fade;
    }

    /// From now on its fade is one of equal power.
    pub fn set_crossfading(&mut self, id: ScopeId) {
        self.scope_mut(id).crossfades = true;
    }

    pub fn set_tail(&mut self, id: SoundId) {
        self.sounds[id].is_tail = true;
        self.queue_steering_below(id.into());
    }

    pub fn set_steering(&mut self, id: SoundId, steering: Steering) {
        self.sounds[id].steering = steering;
    }

    /// What a scope and those above it do to its voices.
    pub fn steering(&self, id: ScopeId) -> Steering {
        self.fades(id).fold(Steering::default(), |steering, (above, fade)| {
            let own = self[above].steering;
            combine(steering, Steering { gain: own.gain * fade, ..own })
        })
    }

    /// A scope and those above it, each with the gain that its fade leaves.
    #[inline]
    fn fades(&self, id: ScopeId) -> impl Iterator<Item = (ScopeId, f32)> {
        let mut is_above_tail = false;
        self.lineage(Some(id)).map(move |above| {
            let Scope { fade, crossfades, is_tail, .. } = self[above];
            let fade = if std::mem::replace(&mut is_above_tail, is_tail) { 1.0 } else { fade };
            (above, if crossfades { libm::sqrtf(fade) } else { fade })
        })
    }

    /// Two factors of [`Self::steering`]: the gain of the scopes above it, and all their fades with its own.
    pub fn gains_above(&self, id: ScopeId) -> [f32; 2] {
        let above = self.lineage(self[id].parent).map(|above| self[above].steering.gain).product();
        [above, self.fades(id).map(|(_, fade)| fade).product()]
    }

    /// Has a scope's own voices steered at the end of this frame.
    pub fn queue_steering(&mut self, id: ScopeId) {
        if !self[id].needs_steering {
            self.scope_mut(id).needs_steering = self.to_steer.push(id);
        }
    }

    /// The same for the scopes below it too.
    pub fn queue_steering_below(&mut self, id: ScopeId) {
        self.queue_steering(id);
        self.for_children(id, Self::queue_steering_below);
    }

    /// Walks the queue, which may grow meanwhile, and empties it at the end.
    pub fn next_to_steer(&mut self, next: &mut usize) -> Option<ScopeId> {
        while let Some(&id) = self.to_steer.get(*next) {
            *next += 1;
            if self.has(id) {
                self.scope_mut(id).needs_steering = false;
                return Some(id);
            }
        }
        self.to_steer.clear();
        None
    }

    /// Has a scope looked at before this frame is settled, since it may have come to an end.
    pub fn queue_review(&mut self, id: impl Into<Option<ScopeId>>) {
        if let Some(id) = id.into().filter(|id| self.has(*id) && !self[*id].needs_review) {
            self.scope_mut(id).needs_review = self.to_review.push(id);
        }
    }

    pub fn next_to_review(&mut self) -> Option<ScopeId> {
        while let Some(id) = self.to_review.pop() {
            if self.has(id) {
                self.scope_mut(id).needs_review = false;
                return Some(id);
            }
        }
        None
    }

    pub fn has_any_to_review(&self) -> bool {
        !self.to_review.is_empty()
    }
}
