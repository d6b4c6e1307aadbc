//! The banks that a conductor holds.

use std::sync::Arc;

use super::bus_tree::BusTree;
use super::drafts::Drafts;
use super::imports::Imports;
use super::store::Bounded;
use crate::link::{BASE_SLOT, Capacities, EFFECTS, Linked};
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
    imports: Imports,
    buses: BusTree,
    pub drafts: Drafts,
}

impl Banks {
    pub fn new(capacities: &Capacities) -> Self {
        let contents = Contents { buses: Bus::standard(), ..Contents::default() };
        let bank = Arc::new(Bank::new(contents, Vec::new()).expect("the standard buses alone are a valid bank"));
        let (register_slots, bus_slots) = (Vec::new(), Vec::new());
        let empty = Arc::new(Linked { bank, serial: BankSerial(0), slot: 0, register_slots, bus_slots });
        let count = capacities.bank_slots();
        let (loaded, withdrawn) = (Bounded::new(count), Bounded::new(count));
        Self {
            slots: vec![empty.clone(); count],
            empty,
            loaded,
            withdrawn,
            imports: Imports::new(),
            buses: BusTree::new(capacities.buses),
            drafts: Drafts::default(),
        }
    }

    /// Takes the banks of another, in place of none. This frees nothing.
    pub fn copy_from(&mut self, Self { slots, empty, loaded, withdrawn, imports, buses, drafts }: &Self) {
        self.imports.clone_from(imports);
        let used = self.slots.iter_mut().zip(slots).filter(|(_, linked)| !Arc::ptr_eq(linked, empty));
        used.for_each(|(own, linked)| own.clone_from(linked));
        self.loaded.clone_from(loaded);
        self.withdrawn.clone_from(withdrawn);
        self.buses.clone_from(buses);
        self.drafts.clone_from(drafts);
    }

    pub fn give_up(&mut self, take: &mut dyn FnMut(Arc<Linked>)) {
        self.imports.give_up(take);
        let used = self.slots.iter_mut().filter(|linked| !Arc::ptr_eq(linked, &self.empty));
        used.for_each(|linked| take(std::mem::replace(linked, self.empty.clone())));
    }

    pub fn buses(&self) -> &BusTree {
        &self.buses
    }

    fn join_buses(&mut self) {
        let get = |slot: &BankSlot| self.slots.get(usize::from(*slot)).map(|it| &**it).or(self.imports.get(*slot));
        self.buses.adopt(self.loaded.iter().filter_map(get));
    }

    pub fn add(&mut self, linked: Arc<Linked>) {
        let slot = linked.slot;
        match self.slots.get_mut(usize::from(slot)) {
            Some(place) => *place = linked,
            None => self.imports.add(linked),
        }
        if slot <= BASE_SLOT {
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

    /// The same for an import.
    pub fn withdraw_import(&mut self, name: NameId) -> Option<BankSlot> {
        self.imports.withdraw(name)
    }

    pub fn take_retired(&mut self, is_used: impl Fn(BankSlot) -> bool) -> Option<Arc<Linked>> {
        let Some(at) = self.withdrawn.iter().position(|slot| !is_used(*slot)) else {
            return self.imports.take_retired(is_used);
        };
        let slot = self.withdrawn.remove(at);
        Some(std::mem::replace(&mut self.slots[usize::from(slot)], self.empty.clone()))
    }

    pub fn get(&self, slot: BankSlot) -> &Linked {
        self.slots.get(usize::from(slot)).map(|it| &**it).or_else(|| self.imports.get(slot)).unwrap_or(&self.empty)
    }

    /// Imports are not among them, but their base is.
    pub fn loaded(&self) -> impl DoubleEndedIterator<Item = &Linked> {
        self.loaded.iter().map(|slot| self.get(*slot))
    }

    pub fn named(&self, name: NameId) -> Option<(BankSerial, BankSlot)> {
        self.loaded().find(|linked| linked.about.name.id() == name).map(|linked| (linked.serial, linked.slot))
    }

    /// Looks for an import, then in the asker's own bank, then in the others, newest first.
    pub fn find(&self, kind: Kind, name: NameId, own: Option<BankSlot>) -> Option<Asset> {
        let own = own.filter(|slot| self.loaded.contains(slot));
        let import =
            self.imports.named(name).filter(|_| matches!(kind, Kind::Sound | Kind::Sequence)).map(|it| it.slot);
        let mut slots = import.into_iter().chain(own).chain(self.loaded.iter().rev().copied());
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
        let (bank, bus) = (self.get(bank), bus as usize);
        // An import has no slots, since it may outlive the bank that declared its bus.
        let by_name = || [bus, Bus::SFX as usize].into_iter().find_map(|it| self.buses.named(bank.buses[it].name.id()));
        bank.bus_slots.get(bus).copied().or_else(by_name).unwrap_or(0)
    }
}
