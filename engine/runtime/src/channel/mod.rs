//! Carries the game's calls to the renderer, in order.
//!
//! Every call gets a serial number. Most travel in a ring, which can be full. Writes wait in a log instead, which
//! can grow, and which the renderer sees through an [`exchange`]. A call that enters the ring takes the waiting
//! writes in with it, ahead of itself. The renderer reads the ring first, and skips any serial that it has seen.

pub(crate) mod exchange;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use dalsegno_format::bank::Duration;
use dalsegno_format::command::{Command, Subject};
use dalsegno_format::name::NameId;
use rtrb::{Consumer, Producer, RingBuffer};

use crate::error::{Error, ErrorKind, Result};

/// The frame of a call that is not scheduled.
pub(crate) const NOW: u64 = 0;

/// Writes that the log may gain before those that were overwritten are dropped.
const SLACK: usize = 256;

pub(crate) enum Item<T> {
    /// A command, and the frame that it waits for.
    Command(Command, u64),
    Other(T),
}

/// A copy of the sender's log. Within one edition the log only grows.
#[derive(Default)]
struct LogCopy {
    edition: u64,
    entries: Vec<(u64, Command)>,
}

pub(crate) struct Sender<T> {
    ring: Producer<(u64, Item<T>)>,
    serial: u64,
    log: Vec<(u64, Command)>,
    edition: u64,
    compacted_length: usize,
    copies: exchange::Writer<LogCopy>,
}

pub(crate) struct Receiver<T> {
    ring: Consumer<(u64, Item<T>)>,
    copies: exchange::Reader<LogCopy>,
    /// What was in the ring when this round began. Later calls wait, so that a busy game cannot hold up a quantum.
    left_in_round: usize,
    seen: u64,
}

pub(crate) fn channel<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    let (producer, consumer) = RingBuffer::new(capacity);
    let (writer, reader) = exchange::exchange(LogCopy::default);
    let sender = Sender { ring: producer, serial: 0, log: Vec::new(), edition: 0, compacted_length: 0, copies: writer };
    (sender, Receiver { ring: consumer, copies: reader, left_in_round: 0, seen: 0 })
}

/// What a command in the log overwrites.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Register(Option<Subject>, NameId),
    Stop(Subject, Option<Duration>),
}

/// Only commands that may never be refused have a key.
fn key(command: &Command) -> Option<Key> {
    match *command {
        Command::Set { register, .. } => Some(Key::Register(None, register)),
        Command::SetLocal { of, register, .. } => Some(Key::Register(Some(of), register)),
        Command::Stop { subject, fade } => Some(Key::Stop(subject, fade)),
        _ => None,
    }
}

impl<T> Sender<T> {
    /// The serial of the last call.
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// Sends all of `commands` or none. Writes and stops that are not scheduled always go.
    pub(crate) fn send(&mut self, commands: &[Command], frame: u64) -> Result<()> {
        let never_refused = frame == NOW && commands.iter().all(|command| key(command).is_some());
        // A stop prefers the ring, where the writes before it cannot be overwritten by those after.
        let only_writes = never_refused && !commands.iter().any(|command| matches!(command, Command::Stop { .. }));
        if only_writes || (never_refused && self.ring.slots() < self.log.len() + commands.len()) {
            self.append_to_log(commands);
            return Ok(());
        }
        self.post(commands.iter().map(|&command| Item::Command(command, frame)))
    }

    /// Makes sure that the next [`Self::post`] of so many items will succeed.
    pub(crate) fn reserve(&mut self, items: usize) -> Result<()> {
        if self.ring.slots() >= items {
            self.compact();
        }
        if self.ring.slots() < self.log.len() + items {
            return Err(Error::new(ErrorKind::Full, "the queue of calls is full until the renderer has run"));
        }
        Ok(())
    }

    /// Puts the waiting writes and `items` into the ring, where they appear all at once.
    pub(crate) fn post(&mut self, items: impl ExactSizeIterator<Item = Item<T>>) -> Result<()> {
        let count = items.len();
        self.reserve(count)?;
        if let Ok(chunk) = self.ring.write_chunk_uninit(self.log.len() + count) {
            let writes = self.log.drain(..).map(|(serial, command)| (serial, Item::Command(command, NOW)));
            chunk.fill_from_iter(writes.chain((self.serial + 1..).zip(items)));
        }
        self.serial += count as u64;
        self.begin_edition();
        Ok(())
    }

    /// Drops the writes that the renderer has seen.
    pub(crate) fn acknowledge(&mut self, seen: u64) {
        let done = self.log.partition_point(|(serial, _)| *serial <= seen);
        if done > 0 {
            self.log.drain(..done);
            self.edition += 1;
            self.compacted_length = self.compacted_length.saturating_sub(done);
        }
    }

    fn append_to_log(&mut self, commands: &[Command]) {
        self.log.extend((self.serial + 1..).zip(commands.iter().copied()));
        self.serial += commands.len() as u64;
        if self.log.len() > 2 * self.compacted_length + SLACK {
            self.compact();
        }
        self.copies.publish(|copy| {
            if copy.edition != self.edition {
                copy.edition = self.edition;
                copy.entries.clear();
            }
            copy.entries.extend_from_slice(&self.log[copy.entries.len()..]);
        });
    }

    /// Keeps the last write to each register, and the last of equal stops.
    fn compact(&mut self) {
        if self.log.len() > self.compacted_length.max(1) {
            let mut later = HashSet::new();
            self.log.reverse();
            self.log.retain(|(_, command)| later.insert(key(command)));
            self.log.reverse();
            self.begin_edition();
        }
    }

    fn begin_edition(&mut self) {
        self.edition += 1;
        self.compacted_length = self.log.len();
    }
}

impl<T> Receiver<T> {
    /// The serial of the last call that [`Self::next`] gave.
    pub(crate) fn seen(&self) -> u64 {
        self.seen
    }

    /// Settles which calls [`Self::next`] will give.
    pub(crate) fn begin_round(&mut self) {
        // In this order, every call in the ring that came before a write in the log is counted.
        self.copies.refresh();
        self.left_in_round = self.ring.slots();
    }

    /// The next call of this round.
    pub(crate) fn next(&mut self) -> Option<Item<T>> {
        while self.left_in_round > 0 {
            self.left_in_round -= 1;
            // What is skipped is a write, which owns nothing.
            if let Some((serial, item)) = self.ring.pop().ok().filter(|(serial, _)| *serial > self.seen) {
                self.seen = serial;
                return Some(item);
            }
        }
        let log = &self.copies.get().entries;
        let &(serial, command) = log.get(log.partition_point(|(serial, _)| *serial <= self.seen))?;
        self.seen = serial;
        Some(Item::Command(command, NOW))
    }
}
