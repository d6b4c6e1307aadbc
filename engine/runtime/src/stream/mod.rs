//! Samples that are read and decoded while they play.
//!
//! Each streamed voice borrows a lane: a ring of decoded pages, which one thread keeps full. The bank's resident heads
//! cover the time that a ring takes to start. Live, nothing here waits; offline, a late page is waited for.

mod gate;
mod lane;
mod reader;
mod signal;
#[cfg(test)]
#[allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "a test may lock and wait")]
mod tests;
mod worker;

use std::sync::Arc;

use dalsegno_format::bank::{Bank, Index, Stream};
use dalsegno_format::run::{Run, Unrolling};

use self::gate::Gate;
use self::lane::Lane;
use self::signal::Signal;
use self::worker::{Link, Worker};
use crate::Config;
use crate::streaming::Source;

const PAGE: usize = Stream::PAGE as usize;

/// Pages in a ring. The widest window can touch five where it crosses a loop's seam.
const RING_PAGES: usize = 5;

/// Names a streamed sample. The checksum tells apart banks that have held one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key {
    slot: u8,
    checksum: u32,
    sample: Index,
}

/// The order in which a voice needs pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Route {
    /// The first and the last page of its loop.
    looped: Option<[u32; 2]>,
}

impl Route {
    fn after(self, page: u32) -> u32 {
        match self.looped {
            Some([first, last]) if page == last => first,
            _ => page + 1,
        }
    }
}

/// Asks for a lane's ring to be filled from a page on.
#[derive(Clone, Copy, Debug)]
struct Request {
    lane: usize,
    ticket: u32,
    key: Key,
    page: u32,
    route: Route,
}

struct Page {
    /// That of the request which it answers.
    ticket: u32,
    number: u32,
    /// False if it could not be read, or was damaged.
    is_sound: bool,
    channels: [[i16; PAGE]; 2],
}

/// The game's side, which hands banks to the decoding thread.
pub(crate) struct Streaming(Arc<Worker>);

impl Streaming {
    pub(crate) fn new(config: &Config) -> (Self, Streams) {
        let lanes = config.streams as usize;
        let (requests, inbox) = rtrb::RingBuffer::new(4 * lanes);
        let (producers, consumers): (Vec<_>, Vec<_>) = (0..lanes).map(|_| rtrb::RingBuffer::new(1)).unzip();
        let worker = Arc::new(Worker::new(inbox, producers));
        let streams = Streams {
            lanes: consumers.into_iter().enumerate().map(|(index, delivery)| Lane::new(index, delivery)).collect(),
            link: Some(Link { requests, worker: worker.clone(), offline: config.offline }),
            starved: Vec::with_capacity(lanes + 1),
            // A lane that has never been used has rested long enough.
            quantum: 2,
        };
        (Self(worker), streams)
    }

    pub(crate) fn add_bank(&mut self, slot: u8, bank: &Arc<Bank>, source: Box<dyn Source>) {
        if !bank.streamed().is_empty() {
            self.0.add_bank(slot, reader::BankReader::new(bank.clone(), source));
        }
    }

    pub(crate) fn remove_bank(&mut self, slot: u8) {
        self.0.remove_bank(slot);
    }
}

/// The renderer's side. The default has no lanes, and stands in on a new stage until that takes over the old one's.
#[derive(Default)]
pub(crate) struct Streams {
    lanes: Vec<Lane>,
    link: Option<Link>,
    /// In this quantum.
    starved: Vec<Key>,
    quantum: u64,
}

impl Streams {
    /// Reports the bank's slot and the sample of each stream that has just run dry.
    pub(crate) fn end_quantum(&mut self, mut starved: impl FnMut(u8, Index)) {
        self.starved.drain(..).for_each(|key| starved(key.slot, key.sample));
        self.quantum += 1;
    }

    /// Reads ahead for a voice that will soon start at `frame`.
    pub(crate) fn expect(&mut self, slot: u8, bank: &Bank, sample: Index, frame: u32) {
        let Some(signal) = Signal::whole(slot, bank, sample) else { return };
        let first = i64::from(frame) - i64::from(Unrolling::MARGIN);
        if let (Some(index), Some(link)) = (self.free_lane(&signal, first), &mut self.link) {
            let lane = &mut self.lanes[index];
            (lane.voice, lane.used) = (None, self.quantum);
            lane.follow(&signal, first, link);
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
        let offline = self.link.as_ref()?.offline;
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

    fn report(&mut self, key: Key) {
        if self.starved.len() < self.starved.capacity() && !self.starved.contains(&key) {
            self.starved.push(key);
        }
    }
}

impl dalsegno_mixer::Source for Streams {
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]) {
        let (needed, mut out) = (left.len() + gate::LOOK_AHEAD, [left, right]);
        out.iter_mut().for_each(|channel| channel.fill(0));
        let Some(signal) = Signal::new(run.bank, bank, run.sample, run.unrolling) else { return };
        let has_starved = match (self.lane_of(run, &signal, first), &mut self.link) {
            (Some(index), Some(link)) => {
                let lane = &mut self.lanes[index];
                lane.used = self.quantum;
                lane.follow(&signal, first, link);
                let ready = lane.copy(&signal, first, needed, &mut out, link);
                lane.gate.pass(first, ready, signal.pass(), out)
            }
            _ => run.fresh,
        };
        if has_starved {
            self.report(signal.key);
        }
    }
}
