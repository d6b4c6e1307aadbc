//! What a restore leaves playing: each family that is on one of some buses.
//!
//! A sound is on its own bus. A player is on that of any sequence that it is playing or, with none, on `music`.

use arrayvec::ArrayVec;

use super::banks::Banks;
use super::ids::ScopeId;
use super::sizes::Sizes;
use super::store::Lookup;
use super::tree::Tree;
use dalsegno_format::bank::Kind;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Id, MAX_KEPT_BUSES, Record, Save, SavedScope};

#[derive(Clone)]
pub struct Keeping {
    buses: ArrayVec<u16, MAX_KEPT_BUSES>,
    /// Those of the scopes that play on.
    names: Lookup<NameId, ()>,
    /// The saved scopes that are not brought back, since they would be on those buses.
    left_out: Lookup<Id, ()>,
}

impl Keeping {
    pub fn new(sizes: &Sizes) -> Self {
        Self { buses: ArrayVec::new(), names: Lookup::new(sizes.scopes), left_out: Lookup::new(sizes.scopes) }
    }

    pub fn begin(&mut self, buses: &[NameId], banks: &Banks) {
        self.buses = buses.iter().filter_map(|name| banks.buses().named(*name)).take(MAX_KEPT_BUSES).collect();
        self.names.clear();
        self.left_out.clear();
    }

    pub fn has_any(&self) -> bool {
        !self.buses.is_empty()
    }

    pub fn has_bus(&self, bus: u16, banks: &Banks) -> bool {
        self.buses.iter().any(|kept| banks.buses().is_under(bus, *kept))
    }

    fn has_music(&self, banks: &Banks) -> bool {
        banks.buses().named(NameId::of("music")).is_some_and(|bus| self.has_bus(bus, banks))
    }

    /// Whether a family that is playing goes on.
    pub fn keeps(&self, root: ScopeId, tree: &Tree, banks: &Banks) -> bool {
        let is_on = |scope: ScopeId| tree[scope].bus.is_some_and(|bus| self.has_bus(bus, banks));
        let mut playbacks = tree.children(root).filter(|child| child.playback().is_some()).peekable();
        match root {
            _ if !self.has_any() => false,
            ScopeId::Player(_) if playbacks.peek().is_none() => self.has_music(banks),
            ScopeId::Player(_) => playbacks.any(is_on),
            _ => is_on(root),
        }
    }

    /// Call once only the kept scopes are left. A saved player's record comes before those that say what it plays.
    pub fn survey(&mut self, save: &Save, tree: &Tree, banks: &Banks) {
        tree.scopes().for_each(|scope| self.names.set(tree[scope].name, ()));
        let mut root = None;
        for record in save.records() {
            match record {
                Record::Player { scope: SavedScope { id, name, parent: None, .. }, .. } => {
                    root = Some((id, false));
                    if tree.running_player(name).is_some() {
                        self.left_out.set(id, ());
                    }
                }
                Record::Playback { scope, .. } => {
                    let Some((id, has_played)) = root.as_mut().filter(|root| scope.parent == Some(root.0)) else {
                        continue;
                    };
                    let own = banks.named(scope.bank).map(|(_, slot)| slot);
                    let asset =
                        banks.find(Kind::Sequence, scope.name, own).or_else(|| banks.find_live(scope.name, own));
                    *has_played = true;
                    if asset.is_some_and(|it| self.has_bus(banks.bus_slot(it.bank, banks.sequence(it).bus), banks)) {
                        self.left_out.set(*id, ());
                    }
                }
                Record::Playing { of, .. } if root == Some((of, false)) && self.has_music(banks) => {
                    self.left_out.set(of, ());
                }
                _ => {}
            }
        }
    }

    pub fn has_name(&self, name: NameId) -> bool {
        self.names.get(name).is_some()
    }

    pub fn leave_out(&mut self, id: Id) {
        self.left_out.set(id, ());
    }

    pub fn has_left_out(&self, id: Id) -> bool {
        self.left_out.get(id).is_some()
    }

    /// Whether a saved scope is left out, as it is if its parent was.
    pub fn leaves_out(&mut self, scope: &SavedScope) -> bool {
        if scope.parent.is_some_and(|parent| self.has_left_out(parent)) {
            self.leave_out(scope.id);
        }
        self.has_left_out(scope.id)
    }
}
