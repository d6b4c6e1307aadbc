//! Joins banks to one engine. This runs on the game's side, so that the renderer is handed finished tables.

mod agreement;

use std::sync::Arc;

use dalsegno_format::bank::{Bank, Kind, Register};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::{Name, NameId};
use dalsegno_format::run::BankSlot;

use self::agreement::check_agreement;

/// Whether buses can have effects and sends. Where they cannot, the optimiser leaves out all that serves them.
pub const EFFECTS: bool = cfg!(feature = "effects");

/// The same for all of a scene but plain emitters and one listener.
pub const SCENE: bool = cfg!(feature = "scene");

/// The same for glides, registers that follow controllers, and tuned sounds.
pub const FOLLOW: bool = cfg!(feature = "follow");

/// Local registers in one engine: every sound, player and emitter holds them all in place.
pub const MAX_LOCALS: usize = 64;

/// Sounds and sequences from outside a bank in one engine, with those that are still fading out.
pub const MAX_IMPORTS: usize = 16_384;

/// The name of the bank that gives imports the standard buses. It counts against no limit, and never goes.
pub const BASE: &str = "\0";

/// Its slot. Those of imports come after it.
pub const BASE_SLOT: BankSlot = 256;

/// How much an engine can hold, which is fixed when it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacities {
    /// Voices that are audible at once. The loaded banks may ask for fewer.
    pub voices: usize,
    /// Sounds at once, virtual ones included.
    pub sounds: usize,
    /// Players at once, those that only ring on included.
    pub players: usize,
    /// Emitters at once.
    pub emitters: usize,
    /// Names of global registers over the engine's life.
    pub registers: usize,
    /// Buses over the engine's life.
    pub buses: usize,
    /// Banks at once, at most 127.
    pub banks: usize,
}

impl Default for Capacities {
    fn default() -> Self {
        Self { voices: 256, sounds: 512, players: 32, emitters: 512, registers: 1024, buses: 64, banks: 16 }
    }
}

impl Capacities {
    /// Voices in all: as many again as are audible may be fading out, and any sound may be virtual.
    pub fn voice_slots(&self) -> usize {
        self.voices * 2 + self.sounds.max(256)
    }

    /// Each bank may have a predecessor that is still fading out.
    pub fn bank_slots(&self) -> usize {
        self.banks.min(127) * 2
    }
}

/// A bank, and where its registers and buses are in the engine.
#[derive(Debug)]
pub struct Linked {
    /// The bank.
    pub bank: Arc<Bank>,
    /// Its number in events.
    pub serial: BankSerial,
    /// Its number in runs, which a later bank may have once this one is reclaimed.
    pub slot: BankSlot,
    /// For each of its registers, the slot among the globals or among the locals.
    pub(crate) register_slots: Vec<u16>,
    /// For each of its buses.
    pub bus_slots: Vec<u16>,
}

impl std::ops::Deref for Linked {
    type Target = Bank;

    fn deref(&self) -> &Bank {
        &self.bank
    }
}

/// Why a bank cannot join the others.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// Two banks say different things about one register or bus.
    #[error("the {kind} `{name}` is declared differently in the loaded bank `{other}`")]
    Conflict {
        /// "register" or "bus".
        kind: &'static str,
        /// Its name.
        name: Name,
        /// The bank that was there first.
        other: Name,
    },
    /// The engine was made too small.
    #[error("the engine has room for only {1} {0}")]
    Full(&'static str, usize),
}

/// The most that any bank which an engine has held asks it to keep for one scope.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Largest {
    pub locals: usize,
    pub variables: usize,
    pub handlers: usize,
    /// Of all its buses together.
    pub knobs: usize,
}

/// Hands out the slots of one engine. A name keeps its slot for good, so its value outlives a reload.
#[derive(Clone, Debug)]
pub struct Directory {
    pub(crate) capacities: Capacities,
    pub(crate) largest: Largest,
    loaded: Vec<Arc<Linked>>,
    taken: Vec<bool>,
    serials: u32,
    /// The slots that imports have had, and those of them that are free again.
    import_slots: (BankSlot, Vec<BankSlot>),
    globals: Vec<NameId>,
    locals: Vec<NameId>,
    /// Without `effects` the mixer needs parents before their children, so each name has a slot for each parent.
    buses: Vec<(NameId, u16)>,
}

fn slot_of<T: PartialEq>(table: &mut Vec<T>, entry: T, noun: &'static str, most: usize) -> Result<u16, LinkError> {
    let most = most.min(u16::MAX.into());
    let slot = table.iter().position(|other| *other == entry).unwrap_or(table.len());
    if slot >= most {
        return Err(LinkError::Full(noun, most));
    }
    if slot == table.len() {
        table.push(entry);
    }
    Ok(slot as u16)
}

impl Directory {
    /// A directory of no banks.
    pub fn new(capacities: &Capacities) -> Self {
        Self {
            capacities: *capacities,
            largest: Largest::default(),
            loaded: Vec::new(),
            taken: vec![false; capacities.bank_slots()],
            serials: 0,
            import_slots: (0, Vec::new()),
            globals: Vec::new(),
            locals: Vec::new(),
            buses: Vec::new(),
        }
    }

    /// Finds a place for a bank, in place of any of the same name. An error changes nothing.
    pub fn link(&mut self, bank: Arc<Bank>) -> Result<Arc<Linked>, LinkError> {
        let mut next = self.clone();
        next.unlink(bank.about.name.id());
        next.loaded.iter().try_for_each(|other| check_agreement(&bank, other))?;
        let buses = self.capacities.buses;
        let most = self.taken.len() / 2;
        let counted = next.loaded.iter().filter(|it| it.slot != BASE_SLOT).count();
        let slot = next.taken.iter().position(|taken| !taken).filter(|_| counted < most);
        let slot = if bank.about.name.text() == BASE { Some(BASE_SLOT.into()) } else { slot };
        let slot = slot.ok_or(LinkError::Full("banks", most))?;
        let register_slots = next.place_registers(&bank)?;
        let mut bus_slots = Vec::<u16>::new();
        for bus in &bank.buses {
            let parent = bus.parent.filter(|_| !EFFECTS).and_then(|parent| bus_slots.get(parent as usize).copied());
            let taken = next.bus(bus.name.id()).filter(|_| slot == BASE_SLOT.into());
            bus_slots.push(
                taken.map_or_else(
                    || slot_of(&mut next.buses, (bus.name.id(), parent.unwrap_or(0)), "buses", buses),
                    Ok,
                )?,
            );
        }
        let knobs = |bank: &Bank| bank.indexes.knobs.iter().map(Vec::len).sum::<usize>();
        next.largest.knobs = next.largest.knobs.max(next.loaded.iter().fold(knobs(&bank), |sum, it| sum + knobs(it)));
        next.make_room_for(&bank);
        next.taken.get_mut(slot).into_iter().for_each(|taken| *taken = true);
        next.serials += 1;
        let serial = BankSerial(next.serials);
        let linked = Arc::new(Linked { bank, serial, slot: slot as BankSlot, register_slots, bus_slots });
        next.loaded.push(linked.clone());
        *self = next;
        Ok(linked)
    }

    /// Finds a place for the bank of one import, which only borrows its registers and buses.
    pub fn link_import(&mut self, bank: Arc<Bank>) -> Result<Arc<Linked>, LinkError> {
        let register_slots = self.place_registers(&bank)?;
        // Its buses are found by name as it plays.
        let bus_slots = Vec::new();
        let (used, free) = &mut self.import_slots;
        let slot = match free.pop() {
            Some(slot) => slot,
            None if usize::from(*used) == MAX_IMPORTS => {
                return Err(LinkError::Full("sounds and sequences from outside a bank", MAX_IMPORTS));
            }
            None => {
                *used += 1;
                BASE_SLOT + *used
            }
        };
        self.make_room_for(&bank);
        self.serials += 1;
        Ok(Arc::new(Linked { bank, serial: BankSerial(self.serials), slot, register_slots, bus_slots }))
    }

    fn place_registers(&mut self, bank: &Bank) -> Result<Vec<u16>, LinkError> {
        let place = |register: &Register| match register.local {
            true => slot_of(&mut self.locals, register.name.id(), "local registers", MAX_LOCALS),
            false => slot_of(&mut self.globals, register.name.id(), "registers", self.capacities.registers),
        };
        bank.registers.iter().map(place).collect()
    }

    fn make_room_for(&mut self, bank: &Bank) {
        self.largest.locals = self.locals.len();
        for script in &bank.scripts {
            self.largest.variables = self.largest.variables.max(script.variables.len());
            self.largest.handlers = self.largest.handlers.max(script.handlers.len());
        }
    }

    /// Forgets the bank of that name. Its slot stays taken until it is reclaimed.
    pub fn unlink(&mut self, name: NameId) -> Option<BankSerial> {
        let index = self.loaded.iter().position(|linked| linked.about.name.id() == name)?;
        Some(self.loaded.remove(index).serial)
    }

    /// Frees the slot of a bank that the conductor has retired.
    pub fn reclaim(&mut self, retired: Arc<Linked>) {
        match self.taken.get_mut(usize::from(retired.slot)) {
            Some(taken) => *taken = false,
            None => self.import_slots.1.push(retired.slot),
        }
    }

    /// The loaded banks, oldest first.
    pub fn banks(&self) -> &[Arc<Linked>] {
        &self.loaded
    }

    /// What the loaded banks say of a register.
    pub fn register(&self, name: NameId) -> Option<&Register> {
        let declared_in = |linked: &'_ Arc<Linked>| linked.find(Kind::Register, name);
        self.loaded.iter().find_map(|linked| Some(&linked.registers[declared_in(linked)? as usize]))
    }

    /// The slot of a bus.
    pub fn bus(&self, name: NameId) -> Option<u16> {
        let slot_in = |linked: &Arc<Linked>| Some(linked.bus_slots[linked.find(Kind::Bus, name)? as usize]);
        self.loaded.iter().find_map(slot_in)
    }
}
