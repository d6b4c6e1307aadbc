//! The banks of one sound or one sequence that the game has loaded from outside. There may be thousands, so nothing
//! here looks through them all.

use std::sync::Arc;

use educe::Educe;

use super::store::Bounded;
use crate::link::{BASE_SLOT, Linked, MAX_IMPORTS};
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;

#[derive(Educe)]
#[educe(Clone)]
pub struct Imports {
    /// From [`BASE_SLOT`] on.
    slots: Bounded<Option<Arc<Linked>>>,
    /// The slots of those that have not been withdrawn, in order of name. The base is not among them.
    by_name: Bounded<BankSlot>,
    withdrawn: Bounded<BankSlot>,
}

impl Imports {
    pub fn new() -> Self {
        let (by_name, withdrawn) = (Bounded::new(MAX_IMPORTS), Bounded::new(MAX_IMPORTS));
        Self { slots: Bounded::new(MAX_IMPORTS + 1), by_name, withdrawn }
    }

    pub fn get(&self, slot: BankSlot) -> Option<&Linked> {
        self.slots.get(usize::from(slot.checked_sub(BASE_SLOT)?))?.as_deref()
    }

    fn search(&self, name: NameId) -> Result<usize, usize> {
        self.by_name.binary_search_by_key(&Some(name), |slot| self.get(*slot).map(|it| it.about.name.id()))
    }

    pub fn named(&self, name: NameId) -> Option<&Linked> {
        self.get(self.by_name[self.search(name).ok()?])
    }

    /// No other may have its name or its slot.
    pub fn add(&mut self, linked: Arc<Linked>) {
        let (slot, place) = (linked.slot, self.search(linked.about.name.id()));
        let at = usize::from(slot - BASE_SLOT);
        while self.slots.len() <= at && self.slots.push(None) {}
        self.slots[at] = Some(linked);
        if let Some(place) = place.err().filter(|_| slot != BASE_SLOT) {
            self.by_name.insert(place, slot);
        }
    }

    /// Hides one from look-ups by name, and gives its slot.
    pub fn withdraw(&mut self, name: NameId) -> Option<BankSlot> {
        let slot = self.by_name.remove(self.search(name).ok()?);
        self.withdrawn.push(slot);
        Some(slot)
    }

    /// Hands over those of a copy.
    pub fn give_up(&mut self, take: &mut dyn FnMut(Arc<Linked>)) {
        self.slots.iter_mut().filter_map(Option::take).for_each(take);
    }

    pub fn take_retired(&mut self, is_used: impl Fn(BankSlot) -> bool) -> Option<Arc<Linked>> {
        let slot = self.withdrawn.swap_remove(self.withdrawn.iter().rposition(|slot| !is_used(*slot))?);
        self.slots[usize::from(slot - BASE_SLOT)].take()
    }
}
