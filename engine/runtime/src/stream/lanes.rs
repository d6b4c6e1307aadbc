//! The renderer's side of streaming, which lends each streamed voice a lane.

use std::sync::Arc;

use crate::feed::Feeds;
use dalsegno_format::bank::{Bank, Index};
use dalsegno_format::run::{BankSlot, Run, Unrolling};
use dalsegno_mixer::Source;

use super::decoder::Decoder;
use super::gate::{Gate, LOOK_AHEAD};
use super::lane::{Lane, Supplier};
use super::page::Key;
use super::signal::Signal;
use super::worker::Worker;
use crate::config::Config;

/// The default has no lanes, and stands in on a new stage until that takes over the old one's.
#[derive(Default)]
pub(crate) struct Streams {
    pub(super) lanes: Vec<Lane>,
    pub(super) supplier: Option<Supplier>,
    /// They are read in the same way, and last through a change of stage too.
    pub feeds: Feeds,
    /// In this quantum.
    starved: Vec<Key>,
    quantum: u64,
}

impl Streams {
    /// The lanes, and the worker that fills them.
    pub(crate) fn new(config: &Config) -> (Self, Arc<Worker>) {
        let count = if cfg!(feature = "stream") { config.streams as usize } else { 0 };
        let (requests, inbox) = rtrb::RingBuffer::new(4 * count);
        let (producers, consumers): (Vec<_>, Vec<_>) = (0..count).map(|_| rtrb::RingBuffer::new(1)).unzip();
        let worker = Arc::new(Worker::new(Decoder::new(inbox, producers), config.pumped));
        let streams = Self {
            lanes: consumers.into_iter().enumerate().map(|(index, delivery)| Lane::new(index, delivery)).collect(),
            supplier: Some(Supplier { requests, worker: worker.clone(), offline: config.offline }),
            feeds: Feeds::new(),
            starved: Vec::with_capacity(count + 1),
            // A lane that has never been used has rested long enough.
            quantum: 2,
        };
        (streams, worker)
    }

    /// Reports the bank's slot and the sample of each stream that has just run dry.
    pub(crate) fn end_quantum(&mut self, mut starved: impl FnMut(BankSlot, Index)) {
        self.starved.drain(..).for_each(|key| starved(key.slot, key.sample));
        self.quantum += 1;
    }

    /// A bank has taken this slot. It may be the very build that last had it, whose rings have filled with pages that
    /// could not be read while it was gone.
    pub(crate) fn reuse_slot(&mut self, slot: BankSlot) {
        self.lanes.iter_mut().for_each(|lane| lane.forget(slot));
    }

    /// Every voice is about to begin again where it is, and should find the ring that it had.
    pub(crate) fn release_all(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.voice = None);
    }

    /// Reads ahead for a voice that will soon start at `frame`.
    pub(crate) fn expect(&mut self, slot: BankSlot, bank: &Bank, sample: Index, frame: u32) {
        let Some(signal) = Signal::whole(slot, bank, sample) else { return };
        let first = i64::from(frame) - i64::from(Unrolling::MARGIN);
        if let (Some(index), Some(supplier)) = (self.free_lane(&signal, first), &mut self.supplier) {
            let lane = &mut self.lanes[index];
            (lane.voice, lane.used) = (None, self.quantum);
            lane.follow(&signal, first, supplier);
        }
    }

    /// The lane that a voice has, or else a new one.
    fn lane_of(&mut self, run: &Run, signal: &Signal, first: i64) -> Option<usize> {
        if let Some(index) = self.lanes.iter().position(|lane| lane.voice == Some(run.voice)) {
            if !run.fresh {
                return Some(index);
            }
            self.lanes[index].voice = None;
        }
        // Offline, voices can take turns on a lane, since they wait for it.
        let offline = self.supplier.as_ref()?.offline;
        let index = self.free_lane(signal, first).or(offline.then_some(0))?;
        let lane = &mut self.lanes[index];
        (lane.voice, lane.gate) = (Some(run.voice), if run.fresh || offline { Gate::open() } else { Gate::shut() });
        Some(index)
    }

    /// A lane that already holds the audio, as after a pause, or else the one that has rested longest.
    fn free_lane(&self, signal: &Signal, first: i64) -> Option<usize> {
        let page = signal.next_page(first).map(|(page, _)| page);
        let is_cold = |lane: &Lane| page.and_then(|page| lane.steps_to(signal.key, page)).is_none();
        let free =
            self.lanes.iter().enumerate().filter(|(_, lane)| lane.voice.is_none() || lane.used + 1 < self.quantum);
        free.min_by_key(|(_, lane)| (is_cold(lane), lane.used)).map(|(index, _)| index)
    }

    /// Reads the edge of a join from a head, or from the lane of the voice that is ending or of the one that is expected.
    fn peek(&mut self, signal: &Signal, first: i64, out: &mut [&mut [i16]; 2]) {
        let frames = out[0].len();
        let page = signal.next_page(first).map(|(page, _)| page);
        let holds = |lane: &Lane| page.is_some_and(|page| lane.has_page(signal.key, page));
        let index = self.lanes.iter().position(holds).or_else(|| self.free_lane(signal, first)).unwrap_or(0);
        if let (Some(lane), Some(supplier)) = (self.lanes.get_mut(index), &mut self.supplier) {
            lane.copy(signal, first, frames, out, supplier);
        }
    }

    fn report(&mut self, key: Key) {
        if self.starved.len() < self.starved.capacity() && !self.starved.contains(&key) {
            self.starved.push(key);
        }
    }
}

impl Source for Streams {
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]) {
        let (needed, mut out) = (left.len() + LOOK_AHEAD, [left, right]);
        out.iter_mut().for_each(|channel| channel.fill(0));
        if cfg!(feature = "feeds") && bank.samples[run.sample as usize].is_feed() {
            return self.feeds.fill(run, first, out);
        }
        let Some(signal) = Signal::new(run.bank, bank, run.sample, run.unrolling) else { return };
        if run.is_edge {
            return self.peek(&signal, first, &mut out);
        }
        let has_starved = match (self.lane_of(run, &signal, first), &mut self.supplier) {
            (Some(index), Some(supplier)) => {
                let lane = &mut self.lanes[index];
                lane.used = self.quantum;
                lane.follow(&signal, first, supplier);
                let ready = lane.copy(&signal, first, needed, &mut out, supplier);
                lane.gate.pass(first, ready, signal.pass(), out)
            }
            _ => run.fresh,
        };
        if has_starved {
            self.report(signal.key);
        }
    }
}
