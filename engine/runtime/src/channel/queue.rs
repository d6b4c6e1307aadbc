//! The two ends of the channel.

use dalsegno_format::command::Command;

use super::exchange::{self, Reader, Writer};
use super::log::Log;
use super::shared::{Consumer, Producer, RingBuffer};
use crate::error::{Error, ErrorKind, Result};

/// The frame of a call that is not scheduled.
pub(crate) const NOW: u64 = 0;

pub(crate) fn is_never_refused(command: &Command, frame: u64) -> bool {
    frame == NOW && Log::takes(command)
}

pub(crate) enum Item<T> {
    /// A command, and the frame that it waits for.
    Command(Command, u64),
    Other(T),
}

/// A copy of the sender's log.
#[derive(Default)]
struct LogCopy {
    edition: u64,
    entries: Vec<(u64, Command)>,
    /// Every call up to this serial is here or in the ring. It never lies inside a batch.
    complete: u64,
}

pub(crate) struct Sender<T> {
    ring: Producer<(u64, Item<T>)>,
    serial: u64,
    log: Log,
    copies: Writer<LogCopy>,
}

pub(crate) struct Receiver<T> {
    ring: Consumer<(u64, Item<T>)>,
    copies: Reader<LogCopy>,
    seen: u64,
}

pub(crate) fn channel<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    let (producer, consumer) = RingBuffer::new(capacity);
    let (writer, reader) = exchange::exchange(LogCopy::default);
    let sender = Sender { ring: producer, serial: 0, log: Log::new(capacity), copies: writer };
    (sender, Receiver { ring: consumer, copies: reader, seen: 0 })
}

impl<T> Sender<T> {
    /// The serial of the last call.
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// How many calls wait in the log.
    pub(crate) fn logged(&self) -> usize {
        self.log.len()
    }

    /// Sends all of `commands` or none.
    pub(crate) fn send(&mut self, commands: &[Command], frame: u64) -> Result<()> {
        let is_logged = |command: &Command| is_never_refused(command, frame);
        self.reserve(commands.iter().filter(|command| !is_logged(command)).count())?;
        for command in commands {
            self.serial += 1;
            if is_logged(command) {
                self.log.add(self.serial, *command);
            } else {
                self.log.keep_for(self.serial, command);
                self.ring.push((self.serial, Item::Command(*command, frame))).ok();
            }
        }
        self.publish();
        Ok(())
    }

    /// Makes sure that so many calls will fit in the ring.
    pub(crate) fn reserve(&self, calls: usize) -> Result<()> {
        if calls > 0 && self.ring.slots() < calls {
            return Err(Error::new(ErrorKind::Full, "the queue of calls is full until the renderer has run"));
        }
        Ok(())
    }

    /// Sends a call that is no command.
    pub(crate) fn post(&mut self, other: T) -> Result<()> {
        self.post_all(&mut [other].into_iter())
    }

    /// Sends all of several or none.
    pub(crate) fn post_all(&mut self, others: &mut dyn ExactSizeIterator<Item = T>) -> Result<()> {
        self.reserve(others.len())?;
        for other in others {
            self.serial += 1;
            self.log.keep_all(self.serial);
            self.ring.push((self.serial, Item::Other(other))).ok();
        }
        self.publish();
        Ok(())
    }

    /// Drops the calls that the renderer has seen.
    pub(crate) fn acknowledge(&mut self, seen: u64) {
        self.log.acknowledge(seen);
    }

    fn publish(&mut self) {
        self.copies.publish(|copy| {
            if copy.edition != self.log.edition() {
                copy.edition = self.log.edition();
                copy.entries.clear();
            }
            copy.entries.extend(self.log.entries_from(copy.entries.len()));
            copy.complete = self.serial;
        });
    }
}

impl<T> Receiver<T> {
    /// The serial of the last call that [`Self::next`] gave.
    pub(crate) fn seen(&self) -> u64 {
        self.seen
    }

    /// Settles which calls [`Self::next`] will give. Later ones wait, so that a busy game cannot hold up a quantum.
    pub(crate) fn begin_round(&mut self) {
        self.copies.refresh();
    }

    /// The next call of this round.
    pub(crate) fn next(&mut self) -> Option<Item<T>> {
        let LogCopy { entries, complete, .. } = self.copies.get();
        let logged = entries.get(entries.partition_point(|(serial, _)| *serial <= self.seen));
        let last = logged.map_or(*complete, |(serial, _)| *serial);
        let (serial, item) = match self.ring.peek().is_ok_and(|(serial, _)| *serial <= last) {
            true => self.ring.pop().ok()?,
            false => logged.map(|&(serial, command)| (serial, Item::Command(command, NOW)))?,
        };
        self.seen = serial;
        Some(item)
    }
}
