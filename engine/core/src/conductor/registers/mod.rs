//! Registers as scripts see them: the globals, the locals, and the game's writes that are being held back.

#[cfg(test)]
mod tests;

use super::address::{Cell, Home};
use super::banks::Banks;
use super::clock::Clock;
use super::ids::{OfEmitter, OfPlayer, OfSound, ScopeId};
use super::restoring::Restoring;
use super::sizes::Sizes;
use super::store::{Bounded, Lookup, SparseColumn};
use crate::link::{Linked, MAX_LOCALS};
use dalsegno_format::bank::Register;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Record, Save, Spot};

/// The local registers of one sound, player or emitter.
type Locals = [f32; MAX_LOCALS];

/// Stands for a local register's default, which a bank loaded later may be the one to give.
const DEFAULT: f32 = -1.0;
const UNSET: Locals = [DEFAULT; MAX_LOCALS];

/// The nearest whole number.
fn whole(value: f32) -> u8 {
    (value + 0.5) as u8
}

#[derive(Clone, Copy, Debug)]
struct Global {
    name: NameId,
    value: f32,
    /// Until it is written it follows its default through reloads.
    written: bool,
    hysteresis: u8,
    hold: f32,
    smooth: f32,
}

impl Global {
    fn of(register: &Register) -> Self {
        let Register { hysteresis, hold, smooth, .. } = *register;
        Self { name: register.name.id(), value: register.default.into(), written: false, hysteresis, hold, smooth }
    }
}

/// A write by the game that has yet to last its hold time.
#[derive(Clone, Copy, Debug)]
struct HeldWrite {
    slot: u16,
    value: u8,
    due: u64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Registers {
    globals: Bounded<Global>,
    /// Only those of the banks now loaded.
    by_name: Lookup<NameId, u16>,
    /// Counts the changes to those two.
    revision: u64,
    held: Bounded<HeldWrite>,
    /// Until one has, binds need not look for any.
    has_had_fractions: bool,
    /// Each local's name, default and `smooth`.
    locals: [(NameId, u8, f32); MAX_LOCALS],
    of_players: SparseColumn<OfPlayer, Locals>,
    of_sounds: SparseColumn<OfSound, Locals>,
    of_emitters: SparseColumn<OfEmitter, Locals>,
}

impl Registers {
    pub fn new(globals: usize, sizes: &Sizes) -> Self {
        Self {
            globals: Bounded::new(globals),
            by_name: Lookup::new(globals),
            revision: 0,
            held: Bounded::new(globals),
            has_had_fractions: false,
            locals: [(NameId::default(), 0, 0.0); MAX_LOCALS],
            of_players: SparseColumn::new(sizes.players),
            of_sounds: SparseColumn::new(sizes.sounds),
            of_emitters: SparseColumn::new(sizes.emitters),
        }
    }

    pub fn adopt(&mut self, banks: &Banks) {
        self.revision += 1;
        self.by_name.clear();
        for (register, &slot) in banks.loaded().flat_map(|bank| bank.registers.iter().zip(&bank.register_slots)) {
            let (name, value, at) = (register.name.id(), register.default, usize::from(slot));
            if register.local {
                self.locals[at] = (name, value, register.smooth);
                continue;
            }
            let fresh = Global::of(register);
            while self.globals.len() <= at && self.globals.push(fresh) {}
            let old = self.globals[at];
            self.globals[at] = if old.written { Global { value: old.value, written: true, ..fresh } } else { fresh };
            self.by_name.set(name, slot);
        }
    }

    /// An import may outlive the bank that declared its registers.
    pub fn make_room_for(&mut self, import: &Linked) {
        let globals = import.registers.iter().zip(&import.register_slots).filter(|(register, _)| !register.local);
        for (register, &slot) in globals {
            let fresh = Global::of(register);
            while self.globals.len() <= usize::from(slot) && self.globals.push(fresh) {}
        }
    }

    pub fn global_slot(&self, name: NameId) -> Option<u16> {
        self.by_name.get(name)
    }

    pub fn local_slot(&self, name: NameId) -> Option<u16> {
        self.locals.iter().position(|local| local.0 == name).map(|slot| slot as u16)
    }

    pub fn name(&self, cell: Cell) -> NameId {
        match cell {
            Cell::Global(slot) => self.globals[usize::from(slot)].name,
            Cell::Local(_, slot) => self.locals[usize::from(slot)].0,
        }
    }

    /// The seconds that a write by the game takes.
    pub fn smoothing(&self, cell: Cell) -> f32 {
        match cell {
            Cell::Global(slot) => self.globals[usize::from(slot)].smooth,
            Cell::Local(_, slot) => self.locals[usize::from(slot)].2,
        }
    }

    fn locals_of(&self, home: Home) -> &Locals {
        let locals = match home {
            Home::Root(ScopeId::Player(id)) => self.of_players.get(id),
            Home::Root(ScopeId::Sound(id)) => self.of_sounds.get(id),
            Home::Emitter(id) => self.of_emitters.get(id),
            Home::Root(ScopeId::Playback(_)) => None,
        };
        locals.unwrap_or(&UNSET)
    }

    pub fn has_had_fractions(&self) -> bool {
        self.has_had_fractions
    }

    /// What conditions see.
    pub fn read(&self, cell: Cell) -> u8 {
        whole(self.exact(cell))
    }

    /// With its fraction.
    pub fn exact(&self, cell: Cell) -> f32 {
        match cell {
            Cell::Global(slot) => self.globals[usize::from(slot)].value,
            Cell::Local(home, slot) => match self.locals_of(home)[usize::from(slot)] {
                DEFAULT => self.locals[usize::from(slot)].1.into(),
                value => value,
            },
        }
    }

    /// Says whether the value is a new one.
    pub fn write(&mut self, cell: Cell, value: f32) -> bool {
        let differs = self.exact(cell) != value;
        self.has_had_fractions |= value != f32::from(whole(value));
        match cell {
            Cell::Global(slot) => {
                let global = &mut self.globals[usize::from(slot)];
                (global.value, global.written) = (value, true);
                self.revision += 1;
            }
            Cell::Local(home, slot) => {
                let mut locals = *self.locals_of(home);
                locals[usize::from(slot)] = value;
                match home {
                    Home::Root(ScopeId::Player(id)) => self.of_players.set(id, Some(locals)),
                    Home::Root(ScopeId::Sound(id)) => self.of_sounds.set(id, Some(locals)),
                    Home::Emitter(id) => self.of_emitters.set(id, Some(locals)),
                    Home::Root(ScopeId::Playback(_)) => {}
                }
            }
        }
        differs
    }

    /// Passes a write by the game through the register's hysteresis and hold time, and gives what to write now.
    /// A register that has either takes only whole numbers. `seen` is what it holds, or is being smoothed to.
    pub fn admit(&mut self, slot: u16, exact: f32, seen: f32, clock: &Clock) -> Option<f32> {
        let Global { hysteresis, hold, .. } = self.globals[usize::from(slot)];
        let (value, seen) = (whole(exact), whole(seen));
        let value = if value.abs_diff(seen) > hysteresis || value == 0 || value == 127 { value } else { seen };
        let due = clock.after(hold);
        let earlier = self.held.iter().position(|write| write.slot == slot).map(|at| self.held.remove(at));
        if due == clock.now || value == seen {
            return Some(if hysteresis == 0 && hold == 0.0 { exact } else { value.into() });
        }
        // A count that keeps climbing has been "higher" all along, so its time runs on.
        let same_way = earlier.filter(|earlier| (earlier.value > seen) == (value > seen));
        self.held.push(HeldWrite { slot, value, due: same_way.map_or(due, |earlier| earlier.due) });
        None
    }

    /// A write that has lasted its hold time.
    pub fn take_due(&mut self, now: u64) -> Option<(Cell, u8)> {
        let write = self.held.remove(self.held.iter().position(|write| write.due <= now)?);
        Some((Cell::Global(write.slot), write.value))
    }

    pub fn next_due(&self) -> Option<u64> {
        self.held.iter().map(|write| write.due).min()
    }

    pub fn drop_held_writes(&mut self) {
        self.held.clear();
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Every global, in order of id.
    #[inline]
    pub fn view(&self) -> impl Iterator<Item = (NameId, u8)> {
        let globals = &self.globals[..];
        self.by_name
            .iter()
            .map(move |(name, slot)| (name, globals.get(usize::from(slot)).map_or(0, |it| whole(it.value))))
    }

    pub fn capture(&self, save: &mut Save, clock: &Clock) {
        // Locals are captured with their homes.
        let Self {
            globals,
            held,
            by_name,
            has_had_fractions: _,
            revision: _,
            locals: _,
            of_players: _,
            of_sounds: _,
            of_emitters: _,
        } = self;
        for (name, slot) in by_name.iter() {
            save.push(&Record::Value(Spot::Global(name), globals[usize::from(slot)].value.into()));
        }
        for &HeldWrite { slot, value, due } in held.iter() {
            let register = globals[usize::from(slot)].name;
            save.push(&Record::HeldWrite { register, value, frames: clock.until(due) });
        }
    }

    pub fn capture_locals(&self, save: &mut Save, home: Home, spot: impl Fn(NameId) -> Spot) {
        let set = self.locals_of(home).iter().zip(&self.locals).filter(|(value, _)| **value != DEFAULT);
        set.for_each(|(value, (name, ..))| save.push(&Record::Value(spot(*name), (*value).into())));
    }

    pub fn restore(&mut self, record: Record, restoring: &Restoring) {
        if let Record::HeldWrite { register, value, frames } = record
            && let Some(slot) = self.global_slot(register)
        {
            self.held.push(HeldWrite { slot, value: value.min(127), due: restoring.frame_in(frames) });
        }
    }
}

#[cfg(feature = "explore")]
impl Registers {
    /// Gives a local register one value in every home.
    pub fn reset_local(&mut self, slot: u16, value: u8) {
        self.locals[usize::from(slot)].1 = value;
        let homes = self.of_players.values_mut().chain(self.of_sounds.values_mut());
        homes.for_each(|locals| locals[usize::from(slot)] = DEFAULT);
    }

    pub fn fingerprint(&self, h: &mut impl std::hash::Hasher) {
        // The checker writes past any hold, and locals go with their homes.
        let Self {
            globals,
            held: _,
            by_name: _,
            has_had_fractions: _,
            revision: _,
            locals: _,
            of_players: _,
            of_sounds: _,
            of_emitters: _,
        } = self;
        // Most have been forgotten.
        for (global, slot) in globals.iter().zip(0..).filter(|it| whole(it.0.value) != super::digest::UNKNOWN) {
            h.write_u32(slot << 8 | u32::from(whole(global.value)));
        }
    }

    pub fn fingerprint_locals(&self, home: Home, h: &mut impl std::hash::Hasher) {
        h.write(&self.locals_of(home).map(|value| if value == DEFAULT { u8::MAX } else { whole(value) }));
    }
}
