//! Keeps the lanes' rings full.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ringbuf::traits::{Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::page::{PAGE, Page, RING_PAGES, Request};
use super::reader::BankReader;
use dalsegno_format::run::BankSlot;

pub struct Decoder {
    requests: rtrb::Consumer<Request>,
    lanes: Vec<Supply>,
    /// Each with its bank's slot.
    readers: Vec<(BankSlot, Box<BankReader>)>,
}

/// The decoder's end of a lane.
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
    pub fn new(requests: rtrb::Consumer<Request>, deliveries: Vec<rtrb::Producer<HeapCons<Page>>>) -> Self {
        let lanes = deliveries.into_iter().map(|delivery| Supply { delivery, ring: None, next: None }).collect();
        Self { requests, lanes, readers: Vec::new() }
    }

    pub fn has_readers(&self) -> bool {
        !self.readers.is_empty()
    }

    pub fn add_reader(&mut self, slot: BankSlot, reader: Box<BankReader>) {
        self.readers.push((slot, reader));
    }

    pub fn remove_reader(&mut self, slot: BankSlot) {
        self.readers.retain(|(other, _)| *other != slot);
    }

    pub fn take_requests(&mut self) {
        while let Ok(request) = self.requests.pop() {
            self.lanes[request.lane].next = Some(request);
        }
    }

    /// Serves the emptiest ring. Returns whether there was anything to do.
    pub fn decode_page(&mut self) -> bool {
        let hungry = self.lanes.iter_mut().filter(|lane| lane.next.is_some() && lane.pages() < RING_PAGES);
        let Some(lane) = hungry.min_by_key(|lane| lane.pages()) else { return false };
        let Some(request @ Request { ticket, key, page: number, route, .. }) = lane.next.take() else { return false };
        let mut page = Page { ticket, number, is_sound: false, channels: [[0; PAGE]; 2] };
        let mut reader = self.readers.iter_mut().find(|(slot, _)| *slot == key.slot).map(|(_, reader)| reader);
        // The host's reader may panic, and symphonia does not promise to survive every damaged packet.
        let read = || reader.as_mut()?.read(key, number, &mut page.channels);
        page.is_sound = catch_unwind(AssertUnwindSafe(read)).is_ok_and(|read| read.is_some());
        if reader.is_none_or(|reader| reader.has_page(key, route.after(number))) {
            lane.next = Some(Request { page: route.after(number), ..request });
        }
        lane.push(page)
    }
}
