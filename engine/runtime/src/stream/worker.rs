//! The thread that keeps the rings full.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "only offline rendering waits for it")]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ringbuf::traits::{Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::reader::BankReader;
use super::{PAGE, Page, RING_PAGES, Request};

/// How often the thread looks for work. The renderer cannot wake it, as that is a call into the system.
const POLL: Duration = Duration::from_millis(3);

/// The thread starts with the first bank that has streams, and is joined when this is dropped.
pub struct Worker {
    shared: Arc<Shared>,
    decoder: Mutex<Option<Decoder>>,
    thread: OnceLock<JoinHandle<()>>,
}

struct Shared {
    /// By slot. With a lock each, a slow reader holds up no game call but the one that frees its own bank.
    banks: Box<[Mutex<Option<Box<BankReader>>>]>,
    is_over: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Worker {
    pub fn new(requests: rtrb::Consumer<Request>, deliveries: Vec<rtrb::Producer<HeapCons<Page>>>) -> Self {
        let shared = Shared { banks: (0..=u8::MAX).map(|_| Mutex::default()).collect(), is_over: false.into() };
        let decoder = Decoder {
            requests,
            lanes: deliveries.into_iter().map(|delivery| Supply { delivery, ring: None, next: None }).collect(),
        };
        Self { shared: Arc::new(shared), decoder: Mutex::new(Some(decoder)), thread: OnceLock::new() }
    }

    /// Where no thread can be started, streams play their heads and then starve.
    pub fn add_bank(&self, slot: u8, reader: BankReader) {
        *lock(&self.shared.banks[usize::from(slot)]) = Some(Box::new(reader));
        let shared = self.shared.clone();
        if let Some(decoder) = lock(&self.decoder).take()
            && let Ok(thread) =
                thread::Builder::new().name("dalsegno streams".into()).spawn(move || decoder.run(&shared))
        {
            self.thread.get_or_init(|| thread);
        }
    }

    /// The bank and its reader are dropped before this returns.
    pub fn remove_bank(&self, slot: u8) {
        *lock(&self.shared.banks[usize::from(slot)]) = None;
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.is_over.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            // It fails only if the host's reader panicked, which has been printed already.
            thread.join().ok();
        }
    }
}

/// The renderer's line to the thread, which it keeps alive.
pub struct Link {
    pub requests: rtrb::Producer<Request>,
    pub worker: Arc<Worker>,
    pub offline: bool,
}

impl Link {
    pub fn send(&mut self, request: Request) -> bool {
        self.requests.push(request).is_ok()
    }

    /// Whether a late page is to be waited for. Never so in real time.
    pub fn is_patient(&self) -> bool {
        self.offline && self.worker.thread.get().is_some_and(|thread| !thread.is_finished())
    }

    pub fn wait(&self) {
        self.worker.thread.get().inspect(|thread| thread.thread().unpark());
        thread::sleep(Duration::from_micros(50));
    }
}

struct Decoder {
    requests: rtrb::Consumer<Request>,
    lanes: Vec<Supply>,
}

/// The thread's end of a lane.
struct Supply {
    delivery: rtrb::Producer<HeapCons<Page>>,
    /// Made on first use, so that a game pays only for the lanes that it has needed.
    ring: Option<HeapProd<Page>>,
    /// For the page that it needs next.
    next: Option<Request>,
}

impl Supply {
    fn pages(&self) -> usize {
        self.ring.as_ref().map_or(0, Observer::occupied_len)
    }

    fn push(&mut self, page: Page) -> bool {
        let ring = self.ring.get_or_insert_with(|| {
            let (ring, far_end) = HeapRb::new(RING_PAGES).split();
            // It is the only thing ever sent, so there is room.
            self.delivery.push(far_end).ok();
            ring
        });
        ring.try_push(page).is_ok()
    }
}

impl Decoder {
    fn run(mut self, shared: &Shared) {
        while !shared.is_over.load(Ordering::Relaxed) {
            if !self.decode_page(shared) {
                thread::park_timeout(POLL);
            }
        }
    }

    /// Serves the emptiest ring. Returns whether there was anything to do.
    fn decode_page(&mut self, shared: &Shared) -> bool {
        while let Ok(request) = self.requests.pop() {
            self.lanes[request.lane].next = Some(request);
        }
        let hungry = self.lanes.iter_mut().filter(|lane| lane.next.is_some() && lane.pages() < RING_PAGES);
        let Some(lane) = hungry.min_by_key(|lane| lane.pages()) else { return false };
        let Some(request @ Request { ticket, key, page: number, route, .. }) = lane.next.take() else { return false };
        let mut page = Page { ticket, number, is_sound: false, channels: [[0; PAGE]; 2] };
        let mut bank = lock(&shared.banks[usize::from(key.slot)]);
        page.is_sound = bank.as_mut().and_then(|bank| bank.read(key, number, &mut page.channels)).is_some();
        if bank.as_ref().is_none_or(|bank| bank.has_page(key, route.after(number))) {
            lane.next = Some(Request { page: route.after(number), ..request });
        }
        lane.push(page)
    }
}
