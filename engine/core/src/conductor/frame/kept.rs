//! Finds the families that a restore leaves playing, in the tree and in the save.

use crate::conductor::banks::Banks;
use crate::conductor::ids::ScopeId;
use crate::conductor::keeping::Keeping;
use crate::conductor::tree::Tree;
use dalsegno_format::bank::Kind;
use dalsegno_format::save::{Record, Save, SavedScope};

impl Keeping {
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
        tree.scopes().for_each(|scope| self.keep_name(tree[scope].name));
        let mut root = None;
        for record in save.records() {
            match record {
                Record::Player { scope: SavedScope { id, name, parent: None, .. }, .. } => {
                    root = Some((id, false));
                    if tree.running_player(name).is_some() {
                        self.leave_out(id);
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
                        self.leave_out(*id);
                    }
                }
                Record::Playing { of, .. } if root == Some((of, false)) && self.has_music(banks) => {
                    self.leave_out(of);
                }
                _ => {}
            }
        }
    }
}
