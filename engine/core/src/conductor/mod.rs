//! The control state of an engine, and all that changes it.
//!
//! The conductor sleeps from one event to the next. On a frame where something is due it *settles*: statements, then
//! handlers, then notes. Its state lies in parts that know little of one another; `frame` joins them.

// What the parts share.
mod address;
mod banks;
mod bus_tree;
mod cause;
mod clock;
mod context;
#[cfg(feature = "explore")]
mod digest;
mod drafts;
mod ids;
mod imports;
mod keeping;
mod lines;
mod params;
mod restoring;
mod sizes;
mod store;
#[cfg(test)]
mod testing;
mod view;
mod work;

// The parts.
mod cues;
mod mix;
mod motion;
mod music;
mod random;
mod registers;
mod script;
mod sounds;
mod space;
mod tree;
mod voices;

// What joins them.
#[cfg(feature = "explore")]
mod explore;
mod frame;
mod queries;

use std::sync::Arc;

use self::banks::Banks;
pub use self::bus_tree::{BusNode, BusTree};
use self::clock::NEVER;
#[cfg(feature = "explore")]
pub use self::explore::Playhead;
use self::frame::{Extent, State};
use self::restoring::Restoring;
use self::sizes::Sizes;
pub use self::space::{Axes, Coordinates};
pub use self::view::*;
pub use crate::link::Capacities;
use crate::link::{BASE_SLOT, Directory, Linked};
use crate::output::Output;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Bank;
use dalsegno_format::command::{Command, Cue};
use dalsegno_format::draft::Draft;
use dalsegno_format::event::{BankSerial, Event};
use dalsegno_format::name::NameId;
use dalsegno_format::run::{Mix, Run};
use dalsegno_format::save::Save;

/// Runs the loaded banks. It neither allocates nor frees after [`Self::new`], though a clone does.
#[derive(Clone)]
pub struct Conductor {
    banks: Banks,
    state: State,
    restoring: Restoring,
}

/// Passes on the runs and keeps the events back.
struct Unreported<'a>(Option<&'a mut dyn Output>);

impl Output for Unreported<'_> {
    fn run(&mut self, run: &Run, bank: &Bank) {
        self.0.iter_mut().for_each(|out| out.run(run, bank));
    }

    fn event(&mut self, _: &Event) {}

    fn is_watching(&self) -> bool {
        false
    }
}

impl Conductor {
    /// A conductor with no banks, at frame 0.
    pub fn new(rate: u32, seed: u64, capacities: &Capacities) -> Self {
        let (banks, state) = (Banks::new(capacities), State::new(rate.max(1), seed, capacities));
        Self { banks, state, restoring: Restoring::new(&Sizes::new(capacities)) }
    }

    /// Says how the game's positions, velocities and directions are to be read.
    pub fn set_coordinates(&mut self, coordinates: Coordinates) {
        self.state.space.coordinates = coordinates;
    }

    /// An empty save that can hold whatever an engine with these banks does.
    pub fn empty_save(Directory { capacities, largest, .. }: &Directory) -> Save {
        Save::with_capacity(Sizes::new(capacities).save_bytes(capacities, *largest))
    }

    /// Becomes an exact copy of a conductor of the same capacities, without allocating or freeing. It must be new, or
    /// have given up its banks.
    pub fn copy_from(&mut self, other: &Self) {
        self.banks.copy_from(&other.banks);
        self.state.clone_from(&other.state);
    }

    /// Hands over the banks of a copy, which is then fit only for [`Self::copy_from`].
    pub fn give_up_banks(&mut self, take: &mut dyn FnMut(Arc<Linked>)) {
        self.banks.give_up(take);
    }

    /// The first frame that has not been played. Commands land on it.
    pub fn frame(&self) -> u64 {
        self.state.clock.now
    }

    /// Adds a bank whose name no loaded one has, or an import in place of any of its name.
    pub fn install(&mut self, linked: Arc<Linked>, out: &mut dyn Output) {
        if linked.slot > BASE_SLOT {
            self.remove_import(linked.about.name.id(), out);
            self.state.registers.make_room_for(&linked);
            return self.banks.add(linked);
        }
        self.banks.add(linked);
        frame::adopt_banks(&mut self.state.frame(&self.banks, &mut Unreported(Some(out))));
    }

    /// Replaces the bank of the same name. What that was playing goes on in the new one, by way of `scratch`.
    pub fn reload(&mut self, linked: Arc<Linked>, scratch: &mut Save, out: &mut dyn Output) {
        let Some((serial, slot)) = self.banks.named(linked.about.name.id()) else { return self.install(linked, out) };
        frame::capture(&mut self.state.frame(&self.banks, &mut Unreported(None)), scratch, Some(slot));
        self.banks.withdraw(serial);
        self.install(linked, out);
        let quiet = &mut Unreported(Some(out));
        self.restoring.keeping.begin(&[], &self.banks);
        frame::restore(&mut self.state.frame(&self.banks, quiet), scratch, Extent::Reload(slot), &mut self.restoring);
        self.restoring.take_ends().for_each(|event| out.event(&event));
    }

    /// Records the present frame, before anything that is due on it. This changes nothing that is heard.
    pub fn capture(&mut self, save: &mut Save) {
        frame::capture(&mut self.state.frame(&self.banks, &mut Unreported(None)), save, None);
    }

    /// Cross-fades to a saved state. What the game has set or paused on buses stays, since that is its own setting.
    pub fn restore(&mut self, save: &Save, out: &mut dyn Output) {
        self.restore_keeping(save, &[], out);
    }

    /// The same, but what is on these buses plays on, in place of what the save has there.
    pub fn restore_keeping(&mut self, save: &Save, buses: &[NameId], out: &mut dyn Output) {
        self.restore_to(Extent::Score, save, buses, out);
    }

    /// Like [`Self::restore`], with the game's settings of buses too.
    pub fn restore_everything(&mut self, save: &Save, out: &mut dyn Output) {
        self.restore_to(Extent::Everything, save, &[], out);
    }

    fn restore_to(&mut self, extent: Extent, save: &Save, kept: &[NameId], out: &mut dyn Output) {
        self.restoring.keeping.begin(kept, &self.banks);
        frame::restore(&mut self.state.frame(&self.banks, out), save, extent, &mut self.restoring);
        self.restoring.take_ends().for_each(|event| out.event(&event));
    }

    /// Stops all that a bank is playing, and retires it once that has faded.
    pub fn remove(&mut self, serial: BankSerial, out: &mut dyn Output) {
        if let Some(slot) = self.banks.withdraw(serial) {
            let f = &mut self.state.frame(&self.banks, out);
            frame::close_bank(f, slot);
            frame::adopt_banks(f);
        }
    }

    /// The same for an import.
    pub fn remove_import(&mut self, name: NameId, out: &mut dyn Output) {
        if let Some(slot) = self.banks.withdraw_import(name) {
            frame::close_bank(&mut self.state.frame(&self.banks, out), slot);
        }
    }

    /// A bank that is no longer needed, to be dropped on another thread.
    pub fn take_retired(&mut self) -> Option<Arc<Linked>> {
        self.banks.take_retired(|slot| self.state.tree.uses_bank(slot) || self.state.voices.use_bank(slot))
    }

    /// Carries out a command on the present frame, before anything else that is due there.
    pub fn command(&mut self, command: Command, out: &mut dyn Output) {
        frame::obey(&mut self.state.frame(&self.banks, out), command);
    }

    /// Has these values heard in place of the banks' own, and of any earlier drafts.
    pub fn draft(&mut self, drafts: &[Draft], out: &mut dyn Output) {
        if self.banks.drafts.replace(drafts) {
            frame::adopt_drafts(&mut self.state.frame(&self.banks, out));
        }
    }

    /// Holds a command until its player has played so many beats.
    pub fn cue(&mut self, cue: Cue, out: &mut dyn Output) {
        frame::cue(&mut self.state.frame(&self.banks, out), cue);
    }

    /// Plays the frames before `to`, or to the end of the present quantum if that is sooner.
    pub fn advance(&mut self, to: u64, out: &mut dyn Output) {
        let end = (self.state.clock.now + 1).next_multiple_of(QUANTUM as u64);
        let f = &mut self.state.frame(&self.banks, out);
        frame::run_until(f, to.min(end));
        if to >= end {
            frame::mix_voices(f);
        }
    }

    /// Passes over frames as if playing them, with all their events but no runs, in a time that depends on the
    /// number of events. A voice may end a little sooner or later than it would have.
    pub fn skip(&mut self, frames: u64, out: &mut dyn Output) {
        let f = &mut self.state.frame(&self.banks, out);
        f.cx.clock.skipping = true;
        frame::run_until(f, f.cx.clock.now.saturating_add(frames));
        frame::mix_voices(f);
        f.cx.clock.skipping = false;
    }

    /// The buses, as they stood on the first frame of the quantum last played.
    pub fn mix(&self) -> Mix<'_> {
        self.state.desk.mix()
    }

    /// Whether nothing will be heard or happen until the next command.
    pub fn is_idle(&self) -> bool {
        self.state.clock.wake == NEVER && self.state.voices.are_at_rest()
    }

    /// The next frame on which anything may happen without a command.
    pub fn next_event(&self) -> Option<u64> {
        Some(self.state.clock.wake.min(self.state.voices.next_due())).filter(|frame| *frame != NEVER)
    }
}
