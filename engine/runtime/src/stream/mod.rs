//! Samples that are read and decoded while they play, and the thread that does it.
//!
//! Each streamed voice borrows a lane: a ring of decoded pages, which the worker keeps full. The bank's resident heads
//! cover the time that a ring takes to start. Live, nothing here waits; offline, a late page is waited for.

mod decoder;
mod gate;
mod lane;
mod lanes;
mod page;
mod reader;
mod signal;
#[cfg(all(test, feature = "stream"))]
#[allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "a test may lock and wait")]
#[allow(clippy::unwrap_used, reason = "a test fails by panicking")]
mod tests;
mod worker;

pub(crate) use self::lanes::Streams;
pub(crate) use self::reader::{BankFile, BankReader};
pub(crate) use self::worker::{Message, Worker};
