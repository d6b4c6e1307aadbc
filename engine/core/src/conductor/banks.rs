//! The banks that a conductor holds.

use std::sync::Arc;

use super::bus_tree::BusTree;
use super::store::Bounded;
use crate::link::{Capacities, EFFECTS, Linked};
use dalsegno_format::bank::{
    Bank, Bus, Contents, Curve, Index, Kind, Knob, PitchMap, Script, ScriptIndex, Sequence, Sound,
};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;

/// One entry of one table of one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Asset {
    pub bank: BankSlot,
    pub index: Index,
}

#[derive(Clone)]
pub struct Banks {
    slots: Vec<Arc<Linked>>,
    /// What an unused slot holds.
    empty: Arc<Linked>,
    /// Oldest first.
    loaded: Bounded<BankSlot>,
    withdrawn: Bounded<BankSlot>,
    buses: BusTree,
}

impl Banks {
    pub fn new(capacities: &Capacities) -> Self {
        let contents = Contents { buses: Bus::standard(), ..Contents::default() };
        let bank = Arc::new(Bank::new(contents, Vec::new()).expect("the standard buses alone are a valid bank"));
        let (register_slots, bus_slots) = (Vec::new(), Vec::new());
        let empty = Arc::new(Linked { bank, serial: BankSerial(0), slot: 0, register_slots, bus_slots });
        let count = capacities.bank_slots();
        let (loaded, withdrawn) = (Bounded::new(count), Bounded::new(count));
        Self { slots: vec![empty.clone(); count], empty, loaded, withdrawn, buses: BusTree::new(capacities.buses) }
    }

    /// Takes the banks of another, in place of none. This frees nothing.
    pub fn copy_from(&mut self, Self { slots, empty, loaded, withdrawn, buses }: &Self) {
        let used = self.slots.iter_mut().zip(slots).filter(|(_, linked)| !Arc::ptr_eq(linked, empty));
        used.for_each(|(own, linked)| own.clone_from(linked));
        self.loaded.clone_from(loaded);
        self.withdrawn.clone_from(withdrawn);
        self.buses.clone_from(buses);
    }

    pub fn give_up(&mut self, take: &mut dyn FnMut(Arc<Linked>)) {
        let used = self.slots.iter_mut().filter(|linked| !Arc::ptr_eq(linked, &self.empty));
        used.for_each(|linked| take(std::mem::replace(linked, self.empty.clone())));
    }

    pub fn buses(&self) -> &BusTree {
        &self.buses
    }

    fn join_buses(&mut self) {
        self.buses.adopt(self.loaded.iter().map(|slot| &*self.slots[usize::from(*slot)]));
    }

    pub fn add(&mut self, linked: Arc<Linked>) {
        let slot = linked.slot;
        if let Some(place) = self.slots.get_mut(usize::from(slot)) {
            *place = linked;
            self.loaded.push(slot);
            self.join_buses();
        }
    }

    /// Hides a bank from look-ups by name, and gives its slot.
    pub fn withdraw(&mut self, serial: BankSerial) -> Option<BankSlot> {
        let at = self.loaded().position(|linked| linked.serial == serial)?;
        let slot = self.loaded.remove(at);
        self.withdrawn.push(slot);
        self.join_buses();
        Some(slot)
    }

    pub fn take_retired(&mut self, is_used: impl Fn(BankSlot) -> bool) -> Option<Arc<Linked>> {
        let at = self.withdrawn.iter().position(|slot| !is_used(*slot))?;
        let slot = self.withdrawn.remove(at);
        Some(std::mem::replace(&mut self.slots[usize::from(slot)], self.empty.clone()))
    }

    pub fn get(&self, slot: BankSlot) -> &Linked {
        self.slots.get(usize::from(slot)).unwrap_or(&self.empty)
    }

    pub fn loaded(&self) -> impl DoubleEndedIterator<Item = &Linked> {
        self.loaded.iter().map(|slot| self.get(*slot))
    }

    pub fn named(&self, name: NameId) -> Option<(BankSerial, BankSlot)> {
        self.loaded().find(|linked| linked.about.name.id() == name).map(|linked| (linked.serial, linked.slot))
    }

    /// Looks in the asker's own bank, then in the others, newest first.
    pub fn find(&self, kind: Kind, name: NameId, own: Option<BankSlot>) -> Option<Asset> {
        let own = own.filter(|slot| self.loaded.contains(slot));
        let mut slots = own.into_iter().chain(self.loaded.iter().rev().copied());
        slots.find_map(|bank| Some(Asset { bank, index: self.get(bank).find(kind, name)? }))
    }

    pub fn sequence(&self, asset: Asset) -> &Sequence {
        let bank = self.get(asset.bank);
        bank.sequences.get(asset.index as usize).unwrap_or_else(|| bank.indexes.live.sequence(asset.index))
    }

    /// The live sequence of an instrument, looked for in the same order.
    pub fn find_live(&self, instrument: NameId, own: Option<BankSlot>) -> Option<Asset> {
        let mut slots = own.into_iter().chain(self.loaded.iter().rev().copied());
        slots.find_map(|bank| Some(Asset { bank, index: self.get(bank).indexes.live.find(instrument)? }))
    }

    pub fn sound(&self, asset: Asset) -> &Sound {
        &self.get(asset.bank).sounds[asset.index as usize]
    }

    pub fn script(&self, asset: Asset) -> &Script {
        &self.get(asset.bank).scripts[asset.index as usize]
    }

    pub fn script_index(&self, asset: Asset) -> &ScriptIndex {
        &self.get(asset.bank).indexes.scripts[asset.index as usize]
    }

    pub fn curve(&self, asset: Asset) -> &Curve {
        &self.get(asset.bank).curves[asset.index as usize]
    }

    /// A part may keep a map from a bank that has since gone.
    pub fn pitch_map(&self, asset: Asset) -> Option<&PitchMap> {
        self.get(asset.bank).pitch_maps.get(asset.index as usize)
    }

    /// Those of the bus in a slot.
    pub fn knobs(&self, bus: u16) -> &[Knob] {
        let node = self.buses.get(bus);
        node.name
            .filter(|_| EFFECTS)
            .map_or(&[], |_| &self.get(node.declared.0).indexes.knobs[node.declared.1 as usize])
    }

    /// A knob of the bus in a slot, with its place among them.
    pub fn knob(&self, bus: u16, name: NameId) -> Option<(usize, &Knob)> {
        self.knobs(bus).iter().enumerate().find(|(_, knob)| knob.name.id() == name)
    }

    pub fn bus_slot(&self, bank: BankSlot, bus: Index) -> u16 {
        self.get(bank).bus_slots[bus as usize]
    }
}
