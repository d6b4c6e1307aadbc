//! The streams thread. It alone reads streams and frees banks, so only here does the engine call its host unasked.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "only offline rendering waits for it")]

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::decoder::Decoder;
use super::reader::BankReader;
use dalsegno_format::run::BankSlot;

/// How often the thread looks for requests. The renderer cannot wake it, as that is a call into the system.
const POLL: Duration = Duration::from_millis(3);

thread_local!(static IS_WORKER: Cell<bool> = const { Cell::new(false) });

pub(crate) enum Message {
    /// A bank with streams has taken this slot.
    Add(BankSlot, Box<BankReader>),
    /// The bank in this slot has gone.
    Remove(BankSlot),
    /// Something that may be the last to hold a bank.
    Free(Box<dyn Send>),
}

/// Looks for banks that the renderer has let go, and says whether any are still to come.
pub(crate) type Reminder = Box<dyn Fn() -> bool + Send>;

/// Dropping it waits for the read that is under way, if any, and frees all that it holds.
pub(crate) struct Worker {
    shared: Arc<Shared>,
    /// With none, the host pumps.
    thread: Option<JoinHandle<()>>,
}

/// No lock is held while a bank is read or freed.
struct Shared {
    inbox: Mutex<VecDeque<Message>>,
    /// Messages that have been sent and not yet dealt with.
    pending: AtomicUsize,
    /// Taken out by whoever is doing the work.
    decoder: Mutex<Option<Decoder>>,
    reminder: Mutex<Option<Reminder>>,
    is_reminded: AtomicBool,
    is_over: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Worker {
    pub(super) fn new(decoder: Decoder, pumped: bool) -> Self {
        let (pending, reminder, is_reminded, is_over) = Default::default();
        // With room from the start, so that a poll which passes something on need not allocate.
        let inbox = Mutex::new(VecDeque::with_capacity(32));
        let shared =
            Arc::new(Shared { inbox, pending, decoder: Mutex::new(Some(decoder)), reminder, is_reminded, is_over });
        let own = shared.clone();
        let spawn = || thread::Builder::new().name("dalsegno streams".into()).spawn(move || own.run()).ok();
        Self { shared, thread: (!pumped).then(spawn).flatten() }
    }

    pub(crate) fn send(&self, message: Message) {
        self.shared.pending.fetch_add(1, Ordering::Relaxed);
        lock(&self.shared.inbox).push_back(message);
        self.wake();
    }

    /// Once this returns, the one before is not running and has been dropped.
    pub(crate) fn set_reminder(&self, reminder: Option<Reminder>) {
        *lock(&self.shared.reminder) = reminder;
    }

    /// Has the thread call the reminder until it says that no more is to come.
    pub(crate) fn remind(&self) {
        self.shared.is_reminded.store(true, Ordering::Relaxed);
        self.wake();
    }

    fn wake(&self) {
        self.thread.iter().for_each(|thread| thread.thread().unpark());
    }

    /// Does all the work that is waiting, unless there is a thread for it.
    pub(crate) fn pump(&self) {
        if self.thread.is_none() {
            self.shared.with_decoder(|decoder| while self.shared.work(decoder) {});
        }
    }

    /// Lets some work be done.
    pub(super) fn wait(&self) {
        let Some(thread) = &self.thread else { return self.pump() };
        thread.thread().unpark();
        thread::sleep(Duration::from_micros(50));
    }

    /// Waits until every message has been dealt with.
    pub(crate) fn flush(&self) {
        while self.shared.pending.load(Ordering::Acquire) > 0 {
            self.wait();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.is_over.store(true, Ordering::Relaxed);
        // What the thread frees is the host's, and may hold the engine's last handle.
        if let Some(thread) = self.thread.take().filter(|_| !IS_WORKER.get()) {
            thread.thread().unpark();
            thread.join().ok();
        }
    }
}

impl Shared {
    fn run(&self) {
        IS_WORKER.set(true);
        let mut is_expecting = false;
        self.with_decoder(|decoder| {
            while !self.is_over.load(Ordering::Relaxed) {
                while self.work(decoder) && !self.is_over.load(Ordering::Relaxed) {}
                is_expecting |= self.is_reminded.swap(false, Ordering::Relaxed);
                is_expecting = is_expecting && lock(&self.reminder).as_ref().is_some_and(|reminder| reminder());
                if is_expecting || decoder.has_readers() { thread::park_timeout(POLL) } else { thread::park() }
            }
        });
    }

    fn with_decoder(&self, work: impl FnOnce(&mut Decoder)) {
        let Some(mut decoder) = lock(&self.decoder).take() else { return };
        work(&mut decoder);
        *lock(&self.decoder) = Some(decoder);
    }

    /// Deals with the messages and decodes one page. Returns whether there may be more to do.
    fn work(&self, decoder: &mut Decoder) -> bool {
        // A bank's message is sent before the renderer hears of the bank, so in this order no request outruns it.
        decoder.take_requests();
        let next = || lock(&self.inbox).pop_front();
        while let Some(message) = next() {
            let obey = || match message {
                Message::Add(slot, reader) => decoder.add_reader(slot, reader),
                Message::Remove(slot) => decoder.remove_reader(slot),
                Message::Free(object) => drop(object),
            };
            // A panic in the host's `drop` has been printed, and the streams must go on.
            catch_unwind(AssertUnwindSafe(obey)).ok();
            self.pending.fetch_sub(1, Ordering::Release);
        }
        cfg!(feature = "stream") && decoder.decode_page()
    }
}
