//! One voice's ring of pages, as the renderer sees it.

use std::sync::Arc;

use ringbuf::HeapCons;
use ringbuf::traits::Consumer;

use super::gate::Gate;
use super::page::{Key, Page, RING_PAGES, Request};
use super::signal::{Signal, Stretch};
use super::worker::Worker;
use dalsegno_format::run::BankSlot;

/// Frames of a head that give a ring time to start afresh.
const TIME_TO_RESTART: i64 = 2048;

/// The renderer's line to the worker, which it keeps alive.
pub struct Supplier {
    pub requests: rtrb::Producer<Request>,
    pub worker: Arc<Worker>,
    /// Whether a late page is waited for.
    pub offline: bool,
}

pub struct Lane {
    index: usize,
    /// The decoder makes it when the lane is first used, and sends it through `delivery`.
    ring: Option<HeapCons<Page>>,
    delivery: rtrb::Consumer<HeapCons<Page>>,
    /// The latest request, with its page moved on to the one that is, or will be, at the front of the ring.
    request: Option<Request>,
    ticket: u32,
    pub voice: Option<u32>,
    /// The quantum in which it was last read.
    pub used: u64,
    pub gate: Gate,
}

impl Lane {
    pub fn new(index: usize, delivery: rtrb::Consumer<HeapCons<Page>>) -> Self {
        Self { index, ring: None, delivery, request: None, ticket: 0, voice: None, used: 0, gate: Gate::open() }
    }

    /// How far into the ring a page is, if it is there or is the next to come.
    pub fn steps_to(&self, key: Key, page: u32) -> Option<usize> {
        self.steps_along_route(key, page).filter(|&steps| steps <= self.pages().count())
    }

    pub fn has_page(&self, key: Key, number: u32) -> bool {
        self.request.is_some_and(|request| request.key == key) && self.pages().any(|page| page.number == number)
    }

    fn steps_along_route(&self, key: Key, page: u32) -> Option<usize> {
        let request = self.request.filter(|request| request.key == key)?;
        let route = std::iter::successors(Some(request.page), |&page| Some(request.route.after(page)));
        route.take(RING_PAGES).position(|number| number == page)
    }

    fn pages(&self) -> impl Iterator<Item = &Page> {
        self.ring.iter().flat_map(Consumer::iter).filter(|page| page.ticket == self.ticket)
    }

    /// Whether more is on its way, from a stream of so many pages.
    #[cfg(all(test, feature = "stream"))]
    pub fn is_filling(&mut self, pages: u32) -> bool {
        self.drop_pages(0);
        let next = |request: Request| self.pages().last().map_or(request.page, |page| request.route.after(page.number));
        self.ring.iter().flat_map(Consumer::iter).count() < RING_PAGES
            && self.request.is_some_and(|request| next(request) < pages)
    }

    /// Gives up what it has of the bank in this slot.
    pub fn forget(&mut self, slot: BankSlot) {
        if self.request.take_if(|request| request.key.slot == slot).is_some() {
            self.ticket = self.ticket.wrapping_add(1);
        }
    }

    /// Drops the answers to earlier requests, and then `count` pages.
    fn drop_pages(&mut self, count: usize) {
        self.ring = self.ring.take().or_else(|| self.delivery.pop().ok());
        if let Some(ring) = &mut self.ring {
            ring.skip(ring.iter().take_while(|page| page.ticket != self.ticket).count() + count);
        }
    }

    /// Drops the pages before unrolled frame `first`, or has the ring start afresh if it is not on its way there.
    pub fn follow(&mut self, signal: &Signal, first: i64, supplier: &mut Supplier) {
        self.drop_pages(0);
        let Some((page, needed_at)) = signal.next_page(first) else { return };
        match (self.steps_to(signal.key, page), self.request) {
            // When a voice leaves its loop, the ring is still good up to the seam, where a head takes over.
            (Some(steps), Some(request))
                if request.route == signal.route(needed_at) || needed_at - first < TIME_TO_RESTART =>
            {
                self.drop_pages(steps);
                self.request = Some(Request { page, ..request });
            }
            _ => self.restart(signal, page, needed_at, supplier),
        }
    }

    /// If the queue is full, the next window asks again.
    fn restart(&mut self, signal: &Signal, page: u32, needed_at: i64, supplier: &mut Supplier) {
        self.ticket = self.ticket.wrapping_add(1);
        self.drop_pages(0);
        let route = signal.route(needed_at);
        let request = Request { lane: self.index, ticket: self.ticket, key: signal.key, page, route };
        self.request = supplier.requests.push(request).is_ok().then_some(request);
    }

    /// Copies what is at hand into `out`, and returns how many of `frames` frames from `first` come before any gap.
    pub fn copy(
        &mut self,
        signal: &Signal,
        first: i64,
        frames: usize,
        out: &mut [&mut [i16]; 2],
        supplier: &mut Supplier,
    ) -> usize {
        let mut done = 0;
        while done < frames {
            let at = first + done as i64;
            let (stretch, length) = signal.stretch(at);
            let channels = match stretch {
                Stretch::Silence => [[].as_slice(); 2],
                Stretch::Head(channels) => channels,
                Stretch::Page { number, offset } => match self.page(signal, number, at, supplier) {
                    Some(page) => page.channels.each_ref().map(|channel| &channel[offset..]),
                    None => break,
                },
            };
            for (out, channel) in out.iter_mut().zip(channels) {
                let out = out.get_mut(done..).unwrap_or_default();
                let count = length.min(out.len()).min(channel.len());
                out[..count].copy_from_slice(&channel[..count]);
            }
            done += length.min(frames - done);
        }
        done
    }

    fn page(&mut self, signal: &Signal, number: u32, needed_at: i64, supplier: &mut Supplier) -> Option<&Page> {
        while supplier.offline && !self.has_page(signal.key, number) {
            match self.steps_along_route(signal.key, number) {
                Some(_) => self.drop_pages(0),
                None => self.restart(signal, number, needed_at, supplier),
            }
            supplier.worker.wait();
        }
        self.pages()
            .find(|page| page.number == number)
            .filter(|page| page.is_sound && self.has_page(signal.key, number))
    }
}
