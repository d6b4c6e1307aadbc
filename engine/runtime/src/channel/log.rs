//! The calls that are never refused, with those left out that a later one makes pointless.

use dalsegno_format::bank::Duration;
use dalsegno_format::command::{Command, Subject};
use dalsegno_format::name::NameId;
use rustc_hash::FxHashMap;

/// Pointless calls that may gather before they are swept out.
pub(super) const SLACK: usize = 256;

/// What a call sets on an emitter. The four kinds of move come first.
const AIM: u8 = 4;
const OCCLUDE: u8 = 5;

/// What a call overwrites.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Register(Option<Subject>, NameId),
    /// With what it sets. A move without a velocity is measured from the last that had one, so the two differ.
    Emitter(NameId, u8),
    Send(NameId, NameId),
    Listener(u8, bool),
    /// With whether it takes time, since one that does starts from the last that did not.
    Bus(NameId, u8, bool),
    Knob(NameId, NameId, bool),
    /// Likewise.
    Sound(Subject, u8, bool),
    Stop(Subject, Option<Duration>),
}

fn key(command: &Command) -> Option<Key> {
    Some(match *command {
        Command::Set { register, .. } => Key::Register(None, register),
        Command::SetLocal { of, register, .. } => Key::Register(Some(of), register),
        Command::Move { emitter, to, forward } => {
            Key::Emitter(emitter, u8::from(to.velocity.is_some()) + 2 * u8::from(forward.is_some()))
        }
        Command::Aim { emitter, .. } => Key::Emitter(emitter, AIM),
        Command::Occlude { emitter, .. } => Key::Emitter(emitter, OCCLUDE),
        Command::Send { emitter, bus, .. } => Key::Send(emitter, bus),
        Command::Listener { number, place } => Key::Listener(number, place.at.velocity.is_some()),
        Command::SetBus { bus, param, over, .. } => {
            Key::Bus(bus, param as u8, over.is_some_and(|it| it.numerator != 0))
        }
        Command::SetKnob { bus, knob, over, .. } => Key::Knob(bus, knob, over.is_some_and(|it| it.numerator != 0)),
        Command::SetSound { subject, param, over, .. } => {
            Key::Sound(subject, param as u8, over.is_some_and(|it| it.numerator != 0))
        }
        Command::Stop { subject, fade } => Key::Stop(subject, fade),
        _ => return None,
    })
}

struct Entry {
    serial: u64,
    command: Command,
    is_overwritten: bool,
}

pub(super) struct Log {
    entries: Vec<Entry>,
    overwritten: usize,
    /// Rises whenever entries are taken out. Within one edition the log only grows.
    edition: u64,
    /// The serial of the last entry with each key.
    latest: FxHashMap<Key, u64>,
    /// The serial of the last call that must see the registers, buses and listener as they were before it.
    last_reader: u64,
    /// The same for all emitters.
    last_change: u64,
    /// Past this many entries, stops merge as writes do.
    capacity: usize,
}

impl Log {
    pub(super) fn new(capacity: usize) -> Self {
        let (entries, overwritten, edition, latest, last_reader, last_change) = Default::default();
        Self { entries, overwritten, edition, latest, last_reader, last_change, capacity }
    }

    pub(super) fn takes(command: &Command) -> bool {
        key(command).is_some()
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn edition(&self) -> u64 {
        self.edition
    }

    pub(super) fn entries_from(&self, index: usize) -> impl Iterator<Item = (u64, Command)> {
        self.entries[index..].iter().map(|entry| (entry.serial, entry.command))
    }

    /// Adds a command that it [takes](Self::takes).
    pub(super) fn add(&mut self, serial: u64, command: Command) {
        let Some(key) = key(&command) else { return };
        if matches!(key, Key::Stop(..)) && self.len() < self.capacity {
            self.keep_for(serial, &command);
        }
        let kept_until = if matches!(key, Key::Emitter(..)) { self.last_change } else { self.last_reader };
        if let Some(earlier) = self.latest.insert(key, serial).filter(|&earlier| earlier > kept_until)
            && let Ok(index) = self.entries.binary_search_by_key(&earlier, |entry| entry.serial)
        {
            self.entries[index].is_overwritten = true;
            self.overwritten += 1;
        }
        self.entries.push(Entry { serial, command, is_overwritten: false });
        if 2 * self.overwritten > self.len() + SLACK {
            self.entries.retain(|entry| !entry.is_overwritten);
            (self.overwritten, self.edition) = (0, self.edition + 1);
        }
    }

    /// Keeps what a command is to see: the writes before it, and the place of the emitter that it may name.
    pub(super) fn keep_for(&mut self, serial: u64, command: &Command) {
        self.last_reader = serial;
        if let Command::Play { emitter: Some(name), .. }
        | Command::Remove { emitter: name }
        | Command::Stop { subject: Subject::Name(name), .. }
        | Command::Pause(Subject::Name(name))
        | Command::Resume(Subject::Name(name)) = *command
        {
            (0..=OCCLUDE).for_each(|what| _ = self.latest.remove(&Key::Emitter(name, what)));
        }
    }

    /// Keeps all that came before, as a save or a restore needs.
    pub(super) fn keep_all(&mut self, serial: u64) {
        (self.last_reader, self.last_change) = (serial, serial);
    }

    /// Drops the entries that the renderer has seen.
    pub(super) fn acknowledge(&mut self, seen: u64) {
        let done = self.entries.partition_point(|entry| entry.serial <= seen);
        if done > 0 {
            self.overwritten -= self.entries.drain(..done).filter(|entry| entry.is_overwritten).count();
            self.latest.retain(|_, serial| *serial > seen);
            self.edition += 1;
        }
    }
}
