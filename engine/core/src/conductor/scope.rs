//! The tree of what is playing. Pauses, fades and local registers travel down it.

use super::registers::Locals;
use super::state::State;
use super::step::Step;
use super::store::{Key, Walk};
use crate::voice::Steering;
use dalsegno_format::bank::Reads;
use dalsegno_format::event::Reason;
use dalsegno_format::name::NameId;
pub(super) use dalsegno_format::save::Life;

/// Scopes inside one another. Walks of the tree recurse, and a sound that plays itself must stop somewhere.
const MAX_DEPTH: usize = 16;

/// A node of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Player(Key),
    Playback(Key),
    Sound(Key),
}

/// What players, playbacks and sounds have in common.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub name: NameId,
    pub bank: u8,
    pub serial: u64,
    pub parent: Option<Owner>,
    pub first_child: Option<Owner>,
    pub next_sibling: Option<Owner>,
    previous_sibling: Option<Owner>,
    pub life: Life,
    pub ended_by: Reason,
    /// It was itself asked to pause.
    pub paused: bool,
    /// It stands still, because of itself, its bus or a scope above it.
    pub held: bool,
    /// It began under a pause, as a jingle in a pause menu does, and that pause does not hold it.
    pub exempt: bool,
    /// As a factor, or as power in a cross-fade.
    pub fade: f32,
    pub crossfades: bool,
    pub script: Option<Key>,
    pub bus: Option<u16>,
    pub emitter: Option<Key>,
    /// Only those of a root with no emitter are used.
    pub locals: Locals,
    pub voices: u32,
    touched: bool,
    pub doubtful: bool,
}

impl State {
    pub fn scope(&self, owner: Owner) -> &Scope {
        match owner {
            Owner::Player(key) => &self.players[key].scope,
            Owner::Playback(key) => &self.playbacks[key].scope,
            Owner::Sound(key) => &self.sounds[key].scope,
        }
    }

    pub fn scope_mut(&mut self, owner: Owner) -> &mut Scope {
        match owner {
            Owner::Player(key) => &mut self.players[key].scope,
            Owner::Playback(key) => &mut self.playbacks[key].scope,
            Owner::Sound(key) => &mut self.sounds[key].scope,
        }
    }

    pub fn exists(&self, owner: Owner) -> bool {
        match owner {
            Owner::Player(key) => self.players.has(key),
            Owner::Playback(key) => self.playbacks.has(key),
            Owner::Sound(key) => self.sounds.has(key),
        }
    }

    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        let players = self.players.iter().map(|(key, _)| Owner::Player(key));
        let playbacks = self.playbacks.iter().map(|(key, _)| Owner::Playback(key));
        players.chain(playbacks).chain(self.sounds.iter().map(|(key, _)| Owner::Sound(key)))
    }

    /// A scope and those above it.
    pub fn lineage(&self, owner: Option<Owner>) -> impl Iterator<Item = Owner> {
        std::iter::successors(owner, |owner| self.scope(*owner).parent)
    }

    pub fn children(&self, owner: Owner) -> impl Iterator<Item = Owner> {
        std::iter::successors(self.scope(owner).first_child, |child| self.scope(*child).next_sibling)
    }

    /// A scope that is not yet in the tree, unless it would lie too deep.
    pub fn new_scope(&mut self, name: NameId, bank: u8, parent: Option<Owner>, bus: Option<u16>) -> Option<Scope> {
        (self.lineage(parent).count() < MAX_DEPTH).then(|| Scope {
            name,
            bank,
            serial: self.next_serial(),
            parent,
            first_child: None,
            next_sibling: None,
            previous_sibling: None,
            life: Life::Live,
            ended_by: Reason::Finished,
            paused: false,
            held: false,
            exempt: false,
            fade: 1.0,
            crossfades: false,
            script: None,
            bus,
            emitter: parent.and_then(|parent| self.scope(parent).emitter),
            locals: Locals::UNSET,
            voices: 0,
            touched: false,
            doubtful: false,
        })
    }

    /// Enters a new scope in the tree.
    pub fn plant(&mut self, owner: Owner) {
        self.attach(owner, self.scope(owner).parent);
        self.scope_mut(owner).exempt = !matches!(owner, Owner::Playback(_));
        if let Some(emitter) = self.scope(owner).emitter {
            self.space.emitters[emitter].users += 1;
        }
        self.update_hold(owner);
        self.changed |= Reads::PLAYING;
    }

    pub fn attach(&mut self, owner: Owner, parent: Option<Owner>) {
        let next = parent.and_then(|parent| self.scope_mut(parent).first_child.replace(owner));
        if let Some(next) = next {
            self.scope_mut(next).previous_sibling = Some(owner);
        }
        let scope = self.scope_mut(owner);
        (scope.parent, scope.next_sibling, scope.previous_sibling) = (parent, next, None);
    }

    pub fn detach(&mut self, owner: Owner) {
        let &Scope { parent, next_sibling, previous_sibling, .. } = self.scope(owner);
        match (previous_sibling, parent) {
            (Some(previous), _) => self.scope_mut(previous).next_sibling = next_sibling,
            (None, Some(parent)) => self.scope_mut(parent).first_child = next_sibling,
            (None, None) => {}
        }
        if let Some(next) = next_sibling {
            self.scope_mut(next).previous_sibling = previous_sibling;
        }
    }

    fn for_children(&mut self, owner: Owner, mut act: impl FnMut(&mut Self, Owner)) {
        let mut next = self.scope(owner).first_child;
        while let Some(child) = next {
            next = self.scope(child).next_sibling;
            act(self, child);
        }
    }

    /// Works out again whether a scope and those below it stand still.
    pub fn update_hold(&mut self, owner: Owner) {
        let scope = self.scope(owner);
        let above = match (scope.parent, owner) {
            // Players that a sequence started keep in step with it through a call; its sounds play on.
            (Some(Owner::Playback(parent)), Owner::Player(_)) => self.playbacks[parent].rests(),
            (parent, _) => parent.is_some_and(|parent| self.scope(parent).held),
        };
        let exempt = scope.exempt && above;
        let held = scope.paused || (above && !exempt) || scope.bus.is_some_and(|bus| self.buses.is_paused(bus));
        let scope = self.scope_mut(owner);
        scope.exempt = exempt;
        if std::mem::replace(&mut scope.held, held) != held {
            self.touch_alone(owner);
            self.unsettled = true;
        }
        self.for_children(owner, Self::update_hold);
    }

    /// Has the voices of a scope and of those below it steered at the end of this frame.
    pub fn touch(&mut self, owner: Owner) {
        self.touch_alone(owner);
        self.for_children(owner, Self::touch);
    }

    pub fn touch_alone(&mut self, owner: Owner) {
        if !self.scope(owner).touched {
            self.scope_mut(owner).touched = self.touched.push(owner);
        }
    }

    /// What a scope and those above it do to its voices.
    pub fn steering(&self, owner: Owner) -> Steering {
        self.lineage(Some(owner)).fold(Steering::default(), |steering, above| {
            let Scope { fade, crossfades, .. } = *self.scope(above);
            let own = if let Owner::Sound(key) = above { self.sounds[key].steering() } else { Steering::default() };
            let fade = if crossfades { libm::sqrtf(fade) } else { fade };
            combine(steering, Steering { gain: own.gain * fade, ..own })
        })
    }
}

/// One steering on top of another.
pub(super) fn combine(a: Steering, b: Steering) -> Steering {
    Steering {
        gain: (a.gain * b.gain).min(1e6),
        pan: a.pan + b.pan,
        cents: a.cents + b.cents,
        lowpass: a.lowpass.min(b.lowpass),
    }
}

impl Step<'_> {
    pub fn steer_touched(&mut self) {
        // Steering one voice can steal another, which touches more.
        let mut next = 0;
        while let Some(&owner) = self.state.touched.get(next) {
            next += 1;
            if !self.state.exists(owner) {
                continue;
            }
            self.state.scope_mut(owner).touched = false;
            match owner {
                Owner::Playback(key) => self.steer_playback(key),
                Owner::Sound(key) => self.steer_sound(key),
                Owner::Player(_) => {}
            }
        }
        self.state.touched.clear();
    }

    /// Acts on each child. The action may add children, but none leaves the tree before the next review.
    pub fn for_children(&mut self, owner: Owner, mut act: impl FnMut(&mut Self, Owner)) {
        let mut next = self.state.scope(owner).first_child;
        while let Some(child) = next {
            next = self.state.scope(child).next_sibling;
            act(self, child);
        }
    }

    /// Acts on every scope: players, then playbacks, then sounds.
    pub fn for_owners(&mut self, mut act: impl FnMut(&mut Self, Owner)) {
        let [mut players, mut playbacks, mut sounds] = <[Walk; 3]>::default();
        while let Some(key) = players.next(&self.state.players) {
            act(self, Owner::Player(key));
        }
        while let Some(key) = playbacks.next(&self.state.playbacks) {
            act(self, Owner::Playback(key));
        }
        while let Some(key) = sounds.next(&self.state.sounds) {
            act(self, Owner::Sound(key));
        }
    }
}
