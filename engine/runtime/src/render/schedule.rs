//! Commands that wait for their frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dalsegno_format::command::{Command, Handle, Subject};
use dalsegno_format::name::NameId;

/// Commands in order of frame, and on one frame in the order sent. The game never sends more than there is room for.
pub(crate) struct Schedule {
    /// Frame, serial and slot.
    order: BinaryHeap<Reverse<(u64, u64, usize)>>,
    slots: Vec<Command>,
    free: Vec<usize>,
    done: u64,
}

impl Schedule {
    pub(crate) fn new(capacity: usize) -> Self {
        let (slots, free) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        Self { order: BinaryHeap::with_capacity(capacity), slots, free, done: 0 }
    }

    pub(crate) fn add(&mut self, frame: u64, serial: u64, command: Command) {
        let slot = self.free.pop().unwrap_or(self.slots.len());
        match self.slots.get_mut(slot) {
            Some(free) => *free = command,
            None => self.slots.push(command),
        }
        self.order.push(Reverse((frame, serial, slot)));
    }

    pub(crate) fn next_frame(&self) -> Option<u64> {
        self.order.peek().map(|Reverse((frame, ..))| *frame)
    }

    pub(crate) fn take_due(&mut self, now: u64) -> Option<Command> {
        self.next_frame().filter(|&frame| frame <= now)?;
        let Reverse((.., slot)) = self.order.pop()?;
        self.free.push(slot);
        self.done += 1;
        self.slots.get(slot).copied()
    }

    /// Becomes a copy of one of the same capacity, within its own memory.
    pub(crate) fn copy_from(&mut self, Self { order, slots, free, done }: &Self) {
        self.order.clone_from(order);
        self.slots.clone_from(slots);
        self.free.clone_from(free);
        self.done = *done;
    }

    /// If the command stops a handle whose play is waiting, takes that back, and gives its sound and the handle.
    pub(crate) fn cancel(&mut self, command: &Command) -> Option<(NameId, Handle)> {
        let Command::Stop { subject: Subject::Handle(handle), .. } = *command else { return None };
        let (slot, sound) = self.order.iter().find_map(|&Reverse((.., slot))| match self.slots[slot] {
            Command::Play { sound, handle: own, .. } if own == Some(handle) => Some((slot, sound)),
            _ => None,
        })?;
        self.order.retain(|Reverse((.., other))| *other != slot);
        self.free.push(slot);
        self.done += 1;
        Some((sound, handle))
    }

    /// How many have been taken.
    pub(crate) fn done(&self) -> u64 {
        self.done
    }
}
