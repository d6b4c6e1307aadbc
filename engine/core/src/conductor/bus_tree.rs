//! How the loaded banks' buses hang together. It changes only when a bank comes or goes.

use super::store::Bounded;
use crate::link::Linked;
use dalsegno_format::bank::{Index, Limit};
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;

/// One bus, as all the loaded banks have it.
#[derive(Clone, Copy, Debug, Default)]
pub struct BusNode {
    /// `None` once no loaded bank has it.
    pub name: Option<NameId>,
    /// The slot that it feeds.
    pub parent: u16,
    pub(super) polyphony: u32,
    pub(super) limit: Limit,
    /// The slot of the bank whose settings hold, and the bus's index there.
    pub declared: (BankSlot, Index),
    /// Where the values of its knobs start in a mix.
    pub first_value: usize,
    knobs: usize,
}

/// The buses of an engine.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct BusTree(Bounded<BusNode>);

impl BusTree {
    /// One with no buses yet.
    pub fn new(limit: usize) -> Self {
        Self(Bounded::new(limit))
    }

    /// Takes in the banks that are now loaded, oldest first.
    pub fn adopt<'a>(&mut self, banks: impl Iterator<Item = &'a Linked>) {
        self.0.iter_mut().for_each(|node| node.name = None);
        for bank in banks {
            for ((bus, &slot), index) in bank.buses.iter().zip(&bank.bus_slots).zip(0..) {
                while self.0.len() <= usize::from(slot) && self.0.push(BusNode::default()) {}
                let node = &mut self.0[usize::from(slot)];
                // A bank that only mentions a bus leaves its place and its settings to another.
                let parent = bus.parent.map_or(0, |parent| bank.bus_slots[parent as usize]);
                if node.name.is_none() || parent != 0 {
                    node.parent = parent;
                }
                if node.name.replace(bus.name.id()).is_none() || !bus.is_plain() {
                    (node.polyphony, node.limit, node.declared) = (bus.polyphony, bus.limit, (bank.slot, index));
                    node.knobs = bank.indexes.knobs[index as usize].len();
                }
            }
        }
        let mut next = 0;
        for node in self.0.iter_mut().filter(|node| node.name.is_some()) {
            node.first_value = next;
            next += node.knobs;
        }
    }

    /// By slot. A parent may come after its children.
    pub fn nodes(&self) -> &[BusNode] {
        &self.0
    }

    pub(super) fn get(&self, slot: u16) -> &BusNode {
        &self.0[usize::from(slot)]
    }

    /// The name and slot of each bus that a loaded bank has.
    pub fn names(&self) -> impl Iterator<Item = (NameId, u16)> {
        self.0.iter().zip(0..).filter_map(|(node, slot)| Some((node.name?, slot)))
    }

    /// The slot of a bus that a loaded bank has.
    pub fn named(&self, name: NameId) -> Option<u16> {
        self.0.iter().position(|node| node.name == Some(name)).map(|slot| slot as u16)
    }

    /// A bus and those above it.
    pub fn lineage(&self, bus: u16) -> impl Iterator<Item = u16> {
        std::iter::successors(Some(bus), |bus| (*bus != 0).then(|| self.get(*bus).parent))
    }

    pub(super) fn is_under(&self, bus: u16, top: u16) -> bool {
        self.lineage(bus).any(|above| above == top)
    }
}
