//! Finding things in the tree.

use super::{Scope, Tree};
use crate::conductor::address::Home;
use crate::conductor::bus_tree::BusTree;
use crate::conductor::ids::*;
use crate::conductor::store::{Pool, Walk};
use dalsegno_format::command::Handle;
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::Life;

/// Walks a scope's children, newest first, without borrowing the tree. Those added meanwhile are not seen.
pub struct Children(Option<ScopeId>);

impl Children {
    pub fn of(tree: &Tree, id: ScopeId) -> Self {
        Self(tree[id].first_child)
    }

    pub fn next(&mut self, tree: &Tree) -> Option<ScopeId> {
        let child = self.0?;
        self.0 = tree[child].next_sibling;
        Some(child)
    }
}

/// Walks every scope without borrowing the tree: players, then playbacks, then sounds.
#[derive(Default)]
pub struct Scopes {
    kind: u8,
    walk: Walk,
}

impl Scopes {
    pub fn next(&mut self, tree: &Tree) -> Option<ScopeId> {
        loop {
            let found = match self.kind {
                0 => self.walk.next(&tree.players).map(ScopeId::Player),
                1 => self.walk.next(&tree.playbacks).map(ScopeId::Playback),
                _ => return self.walk.next(&tree.sounds).map(ScopeId::Sound),
            };
            match found {
                Some(id) => return Some(id),
                None => *self = Self { kind: self.kind + 1, walk: Walk::default() },
            }
        }
    }
}

impl Tree {
    pub fn players(&self) -> &Pool<OfPlayer, Scope> {
        &self.players
    }

    pub fn playbacks(&self) -> &Pool<OfPlayback, Scope> {
        &self.playbacks
    }

    pub fn sounds(&self) -> &Pool<OfSound, Scope> {
        &self.sounds
    }

    pub fn has(&self, id: ScopeId) -> bool {
        match id {
            ScopeId::Player(id) => self.players.has(id),
            ScopeId::Playback(id) => self.playbacks.has(id),
            ScopeId::Sound(id) => self.sounds.has(id),
        }
    }

    pub fn scopes(&self) -> impl Iterator<Item = ScopeId> {
        let mut scopes = Scopes::default();
        std::iter::from_fn(move || scopes.next(self))
    }

    /// A scope and those above it.
    pub fn lineage(&self, id: Option<ScopeId>) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(id, |id| self[*id].parent)
    }

    pub fn root_of(&self, id: ScopeId) -> ScopeId {
        self.lineage(Some(id)).last().unwrap_or(id)
    }

    pub fn children(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(self[id].first_child, |child| self[*child].next_sibling)
    }

    pub fn children_oldest_first(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(self.children(id).last(), |child| self[*child].previous_sibling)
    }

    /// Who holds a scope's local registers.
    pub fn home_of(&self, id: ScopeId) -> Home {
        self[id].emitter.map_or_else(|| Home::Root(self.root_of(id)), Home::Emitter)
    }

    pub fn has_any_suspended(&self) -> bool {
        self.suspended > 0
    }

    /// Whether a bus or one above it is paused.
    pub fn is_bus_paused(&self, bus: u16, buses: &BusTree) -> bool {
        self.paused_buses.iter().any(|(paused, _)| buses.is_under(bus, *paused))
    }

    pub fn uses_emitter(&self, emitter: EmitterId) -> bool {
        self.on_emitters.get(emitter).is_some()
    }

    pub fn uses_bank(&self, slot: BankSlot) -> bool {
        self.scopes().any(|id| self[id].bank == slot)
    }

    /// Whether any scope under the same root as this one comes from that bank.
    pub fn family_uses_bank(&self, id: ScopeId, slot: BankSlot) -> bool {
        fn below(tree: &Tree, id: ScopeId, slot: BankSlot) -> bool {
            tree[id].bank == slot || tree.children(id).any(|child| below(tree, child, slot))
        }
        self[id].bank == slot || below(self, self.root_of(id), slot)
    }

    pub fn running_player(&self, name: NameId) -> Option<PlayerId> {
        self.players.iter().find(|(_, it)| it.name == name && it.life == Life::Live).map(|(id, _)| id)
    }

    /// The player that the game means when it names none: `main`, or else the oldest.
    pub fn lead_player(&self) -> Option<PlayerId> {
        let live = self.players.iter().filter(|(_, it)| it.life == Life::Live);
        live.min_by_key(|(_, it)| (it.name != NameId::MAIN, it.serial)).map(|(id, _)| id)
    }

    /// The playback that a scope is, or that the nearest player above it plays.
    pub fn own_music(&self, id: ScopeId) -> Option<PlaybackId> {
        id.playback().or_else(|| self[self.lineage(Some(id)).find_map(ScopeId::player)?].current)
    }

    /// The playback whose grid and parts a scope's script follows. The game, and a sound with no music of its own,
    /// follow the lead player.
    pub fn music_of(&self, id: impl Into<Option<ScopeId>>) -> Option<PlaybackId> {
        let lead = || self[self.lead_player()?].current;
        match id.into() {
            None => lead(),
            Some(id @ ScopeId::Sound(_)) => self.own_music(id).or_else(lead),
            Some(id) => self.own_music(id),
        }
    }

    /// A scope and all below it, counted.
    pub fn count_from(&self, id: ScopeId) -> usize {
        1 + self.children(id).map(|child| self.count_from(child)).sum::<usize>()
    }

    pub fn count(&self) -> usize {
        self.players.len() + self.playbacks.len() + self.sounds.len()
    }

    /// The game's handle for the sound that a scope is, or is part of.
    pub fn handle_of(&self, id: Option<ScopeId>) -> Option<Handle> {
        self.lineage(id).find_map(|above| self[above].handle)
    }

    /// The player and the sequence that an event in a scope is said to have happened in.
    pub fn setting_of(&self, id: Option<ScopeId>) -> (Option<NameId>, Option<NameId>) {
        let mut sequence = None;
        for above in self.lineage(id) {
            let scope = &self[above];
            match above {
                ScopeId::Playback(_) => sequence = sequence.or(Some(scope.name)),
                // The notes that the game plays are in no music.
                ScopeId::Player(_) if scope.name == NameId::NONE => return (None, None),
                ScopeId::Player(_) => return (Some(scope.name), sequence.or(scope.current.map(|id| self[id].name))),
                ScopeId::Sound(_) => {}
            }
        }
        (None, sequence)
    }
}
