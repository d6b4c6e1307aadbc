//! What a restore leaves playing: each family that is on one of some buses.
//!
//! A sound is on its own bus. A player is on that of any sequence that it is playing or, with none, on `music`.

use arrayvec::ArrayVec;

use super::banks::Banks;
use super::sizes::Sizes;
use super::store::Lookup;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Id, MAX_KEPT_BUSES, SavedScope};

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

    pub fn has_music(&self, banks: &Banks) -> bool {
        banks.buses().named(NameId::of("music")).is_some_and(|bus| self.has_bus(bus, banks))
    }

    pub fn keep_name(&mut self, name: NameId) {
        self.names.set(name, ());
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
