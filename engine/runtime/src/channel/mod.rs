//! Carries the game's calls to the renderer, in order.
//!
//! Every call gets a serial number. Writes, moves, bus settings and stops wait in a log, which can grow, and in which
//! a later one does away with an earlier. All else travels in a ring, which can be full. The renderer sees a copy of
//! the log through an [`exchange`], and takes from the two by serial, as far as the copy says that both are complete.

pub(crate) mod exchange;
mod log;
#[cfg(test)]
mod model;
mod queue;
#[cfg(test)]
mod tests;

pub(crate) use self::queue::{Item, NOW, Receiver, Sender, channel, is_never_refused};

/// All that the two threads share. `model` puts loom's in their place.
mod shared {
    pub use crossbeam_utils::atomic::AtomicCell;
    pub use rtrb::{Consumer, Producer, RingBuffer};

    const _: () = assert!(AtomicCell::<Option<Box<u8>>>::is_lock_free());
}
