//! Registers as scripts see them.

use super::banks::{Asset, Banks};
use super::scope::Owner;
use super::step::{Cause, Step};
use super::store::{Bounded, Key, Lookup};
use crate::link::MAX_LOCALS;
use dalsegno_format::bank::Reads;
use dalsegno_format::event::EventKind;
use dalsegno_format::name::NameId;

/// The local registers of one sound, player or emitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Locals(pub [u8; MAX_LOCALS]);

impl Locals {
    /// Stands for the default, which a bank loaded later may be the one to give.
    pub const DEFAULT: u8 = u8::MAX;
    pub const UNSET: Self = Self([Self::DEFAULT; MAX_LOCALS]);
}

/// Who holds a set of [`Locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Home {
    Root(Owner),
    Emitter(Key),
}

/// One register's storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Global(u16),
    Local(Home, u16),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Global {
    pub name: NameId,
    pub value: u8,
    /// Until it is written it follows its default through reloads.
    pub written: bool,
    hysteresis: u8,
    hold: f32,
}

/// A write by the game that has yet to last its hold time.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeldWrite {
    pub slot: u16,
    pub value: u8,
    pub due: u64,
}

#[derive(Clone)]
pub(super) struct Registers {
    pub globals: Bounded<Global>,
    /// Only those of the banks now loaded.
    pub by_name: Lookup<NameId, u16>,
    /// Each one's name and default.
    pub locals: [(NameId, u8); MAX_LOCALS],
    pub held: Bounded<HeldWrite>,
}

impl Registers {
    pub fn new(limit: usize) -> Self {
        let locals = [(NameId::default(), 0); MAX_LOCALS];
        Self { globals: Bounded::new(limit), by_name: Lookup::new(limit), locals, held: Bounded::new(limit) }
    }

    pub fn adopt(&mut self, banks: &Banks) {
        self.by_name.clear();
        for (register, &slot) in banks.loaded().flat_map(|bank| bank.registers.iter().zip(&bank.register_slots)) {
            let (name, value, at) = (register.name.id(), register.default, usize::from(slot));
            if register.local {
                self.locals[at] = (name, value);
                continue;
            }
            let fresh = Global { name, value, written: false, hysteresis: register.hysteresis, hold: register.hold };
            while self.globals.len() <= at && self.globals.push(fresh) {}
            let old = self.globals[at];
            self.globals[at] = if old.written { Global { value: old.value, written: true, ..fresh } } else { fresh };
            self.by_name.set(name, slot);
        }
    }

    pub fn local_slot(&self, name: NameId) -> Option<u16> {
        self.locals.iter().position(|local| local.0 == name).map(|slot| slot as u16)
    }

    pub fn next_due(&self) -> Option<u64> {
        self.held.iter().map(|write| write.due).min()
    }
}

impl super::state::State {
    pub fn home_of(&self, owner: Owner) -> Home {
        let root = || Home::Root(self.lineage(Some(owner)).last().unwrap_or(owner));
        self.scope(owner).emitter.map_or_else(root, Home::Emitter)
    }

    pub fn read_register(&self, cell: Cell) -> u8 {
        let (locals, slot) = match cell {
            Cell::Global(slot) => return self.registers.globals[usize::from(slot)].value,
            Cell::Local(Home::Root(owner), slot) => (&self.scope(owner).locals, usize::from(slot)),
            Cell::Local(Home::Emitter(key), slot) => (&self.space.emitters[key].locals, usize::from(slot)),
        };
        if locals.0[slot] == Locals::DEFAULT { self.registers.locals[slot].1 } else { locals.0[slot] }
    }

    pub fn register_name(&self, cell: Cell) -> NameId {
        match cell {
            Cell::Global(slot) => self.registers.globals[usize::from(slot)].name,
            Cell::Local(_, slot) => self.registers.locals[usize::from(slot)].0,
        }
    }

    /// Stores a value, telling no one.
    pub fn store_register(&mut self, cell: Cell, value: u8) {
        match cell {
            Cell::Global(slot) => {
                let global = &mut self.registers.globals[usize::from(slot)];
                (global.value, global.written) = (value, true);
            }
            Cell::Local(Home::Root(owner), slot) => self.scope_mut(owner).locals.0[usize::from(slot)] = value,
            Cell::Local(Home::Emitter(key), slot) => self.space.emitters[key].locals.0[usize::from(slot)] = value,
        }
    }
}

impl Step<'_> {
    /// Where a bank's register is, as `owner` sees it.
    pub fn cell_of(&self, register: Asset, owner: Owner) -> Cell {
        let bank = self.banks.get(register.bank);
        let slot = bank.register_slots[register.index as usize];
        match bank.registers[register.index as usize].local {
            true => Cell::Local(self.state.home_of(owner), slot),
            false => Cell::Global(slot),
        }
    }

    pub fn write_register(&mut self, cell: Cell, value: u8, owner: Option<Owner>, cause: Cause) {
        let (name, old) = (self.state.register_name(cell), self.state.read_register(cell));
        self.state.store_register(cell, value);
        if old != value {
            self.state.changed |= Reads::register(name);
            self.tell(EventKind::Register { name, value, local: matches!(cell, Cell::Local(..)) }, owner, cause);
        }
    }

    /// A write by the game, which scripts see only once it has passed the register's hysteresis and hold time.
    pub fn report(&mut self, slot: u16, value: u8) {
        let Global { value: seen, hysteresis, hold, .. } = self.state.registers.globals[usize::from(slot)];
        let value = if value.abs_diff(seen) > hysteresis || value == 0 || value == 127 { value } else { seen };
        let due = self.state.now.saturating_add(self.state.frames(hold));
        let held = &mut self.state.registers.held;
        let earlier = held.iter().position(|write| write.slot == slot).map(|at| held.remove(at));
        if due == self.state.now || value == seen {
            return self.write_register(Cell::Global(slot), value, None, Cause::GAME);
        }
        // A count that keeps climbing has been "higher" all along, so its time runs on.
        let same_way = earlier.filter(|earlier| (earlier.value > seen) == (value > seen));
        held.push(HeldWrite { slot, value, due: same_way.map_or(due, |earlier| earlier.due) });
    }

    pub fn admit_held_writes(&mut self) {
        while let Some(at) = self.state.registers.held.iter().position(|write| write.due <= self.state.now) {
            let HeldWrite { slot, value, .. } = self.state.registers.held.remove(at);
            self.write_register(Cell::Global(slot), value, None, Cause::GAME);
        }
    }
}
