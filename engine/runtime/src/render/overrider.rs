//! Carries out a tool's [`Overrides`].

use arrayvec::ArrayVec;
use dalsegno_core::conductor::Conductor;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_mixer::{Mixer, Switches};

use crate::channel::exchange::Reader;
use crate::inspect::{Draft, Overrides};

/// Whether tools may do more than watch.
pub(crate) const ATTACH: bool = cfg!(feature = "attach");

#[derive(Clone, Copy)]
struct Hold {
    register: NameId,
    /// `None` once it is to be let go.
    wanted: Option<f32>,
    /// What it was last set to here. `None` while no bank has it, and after a restore.
    written: Option<f32>,
    /// What it would be if it were not held.
    of_game: Option<f32>,
}

pub(crate) struct Overrider {
    overrides: Reader<Overrides>,
    holds: Vec<Hold>,
    is_over: bool,
    /// Whether the mixer may have a switch on.
    has_switched: bool,
    /// Whether the conductor may have drafts.
    has_drafted: bool,
}

impl Overrider {
    pub(super) fn new(overrides: Reader<Overrides>, registers: usize) -> Self {
        Self {
            overrides,
            holds: Vec::with_capacity(registers),
            is_over: false,
            has_switched: false,
            has_drafted: false,
        }
    }

    /// Takes the latest overrides.
    pub(super) fn refresh(&mut self) {
        self.overrides.refresh();
        self.holds.iter_mut().for_each(|hold| hold.wanted = None);
        for &(register, value) in &self.overrides.get().held {
            let has_room = self.holds.len() < self.holds.capacity();
            match self.holds.iter_mut().find(|hold| hold.register == register) {
                Some(hold) => hold.wanted = Some(value),
                None if has_room => {
                    self.holds.push(Hold { register, wanted: Some(value), written: None, of_game: None })
                }
                None => {}
            }
        }
    }

    /// Lets everything go.
    pub(super) fn end(&mut self) {
        self.is_over = true;
        self.holds.iter_mut().for_each(|hold| hold.wanted = None);
    }

    /// Whether it has left anything to undo.
    pub(super) fn is_in_force(&self) -> bool {
        self.has_switched || self.has_drafted || !self.holds.is_empty()
    }

    /// The next write that brings a register to where it is held, or back to where the game wants it.
    pub(super) fn next_write(&mut self, conductor: &Conductor) -> Option<Command> {
        while let Some(at) = self.holds.iter().position(|hold| hold.wanted.is_none()) {
            let Hold { register, of_game, .. } = self.holds.swap_remove(at);
            if let Some(value) = of_game.filter(|_| conductor.register(register).is_some()) {
                return Some(Command::Set { register, value });
            }
        }
        self.holds.iter_mut().filter(|hold| hold.written != hold.wanted).find_map(|hold| {
            hold.of_game.get_or_insert(conductor.register(hold.register)?.into());
            hold.written = hold.wanted;
            Some(Command::Set { register: hold.register, value: hold.wanted? })
        })
    }

    /// If a command of the game's writes a held register, keeps its value for later and gives that of the hold.
    pub(super) fn intercept(&mut self, command: &Command) -> Option<Command> {
        let Command::Set { register, value } = *command else { return None };
        let hold = self.holds.iter_mut().find(|hold| hold.register == register)?;
        hold.of_game = Some(value);
        Some(Command::Set { register, value: hold.wanted? })
    }

    /// The game has restored a save, whose values it now wants.
    pub(super) fn note_restore(&mut self) {
        self.holds.iter_mut().for_each(|hold| (hold.written, hold.of_game) = (None, None));
    }

    /// What the conductor is to have, unless that is none and it has none.
    pub(super) fn drafts(&mut self) -> Option<ArrayVec<Draft, { Draft::MOST }>> {
        let drafts = if self.is_over { &[][..] } else { &self.overrides.get().drafts };
        let had_any = std::mem::replace(&mut self.has_drafted, !drafts.is_empty());
        (had_any || self.has_drafted).then(|| drafts.iter().copied().take(Draft::MOST).collect())
    }

    /// Buses and mixers come and go, so the switches are set for every quantum.
    pub(super) fn switch(&mut self, conductor: &Conductor, mixer: &mut Mixer) {
        let Overrides { muted, soloed, .. } = self.overrides.get();
        let has_any = !(self.is_over || muted.is_empty() && soloed.is_empty());
        if std::mem::replace(&mut self.has_switched, has_any) || has_any {
            let switches = |name| Switches { mute: muted.contains(&name), solo: soloed.contains(&name) };
            mixer.switch(conductor.buses().filter(|_| has_any).map(|(name, slot)| (slot.into(), switches(name))));
        }
    }
}
