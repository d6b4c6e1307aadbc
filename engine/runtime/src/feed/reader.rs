//! The renderer's end of the feeds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dalsegno_core::conductor::Conductor;
use dalsegno_format::bank::FEED_FRAMES;
use dalsegno_format::event::BankSerial;
use dalsegno_format::run::{BankSlot, FRAME, Run};

/// Feeds in one engine. Each run of one looks through them.
pub(crate) const MAX_FEEDS: usize = 64;

/// Frames that are kept once they have been taken from the ring: about twice the longest window that a run reads.
const KEPT: usize = 1 << 14;

/// Seconds over which a feed that has run dry comes back.
const RAMP: f64 = 0.005;

pub(crate) struct FeedReader {
    /// The import whose audio it is.
    pub bank: (BankSlot, BankSerial),
    ring: rtrb::Consumer<i16>,
    channels: usize,
    underruns: Arc<AtomicU64>,
    kept: Vec<[i16; 2]>,
    /// How many frames have been kept, modulo 2^32.
    count: u32,
    /// What takes a voice's place in the sample to that count: for the latest voice, and for one that may still fade.
    shifts: [u32; 2],
    is_dry: bool,
    /// How far it has come back, and by how much more with each frame.
    level: f32,
    rise: f32,
    /// What dies away in place of the frame that it ran dry on.
    residue: [f32; 2],
    /// A run has read it since it was last followed.
    was_read: bool,
    is_done: bool,
}

impl FeedReader {
    pub(super) fn new(ring: rtrb::Consumer<i16>, rate: f64, channels: usize, underruns: Arc<AtomicU64>) -> Self {
        let (bank, count, shifts, residue, was_read, is_done) = Default::default();
        let (kept, rise) = (vec![[0; 2]; KEPT], (1.0 / (RAMP * rate)).min(0.125) as f32);
        Self {
            bank,
            ring,
            channels,
            underruns,
            kept,
            count,
            shifts,
            is_dry: true,
            level: 1.0,
            rise,
            residue,
            was_read,
            is_done,
        }
    }

    /// How far a place in the sample lies beyond the frames that have been kept, if it is anywhere near them.
    fn ahead(&self, place: u32, shift: u32) -> Option<i32> {
        let spare_bits = FEED_FRAMES.leading_zeros() + 1;
        let ahead = (place.wrapping_add(shift).wrapping_sub(self.count) << spare_bits).cast_signed() >> spare_bits;
        (ahead > -(KEPT as i32 / 4) && ahead <= KEPT as i32).then_some(ahead)
    }

    /// A voice that has been started, sought or restored goes on with the next frame in the ring, wherever it stands.
    fn take_up(&mut self, place: u32) {
        self.shifts = [self.count.wrapping_sub(place), self.shifts[0]];
    }

    /// Keeps so many more frames, from the ring as far as it has any.
    fn pull(&mut self, frames: i32) {
        let mut ready = self.ring.slots() / self.channels;
        for _ in 0..frames {
            let mut frame = [0.0; 2];
            if ready > 0 {
                (ready, self.is_dry, self.level) = (ready - 1, false, (self.level + self.rise).min(1.0));
                frame[..self.channels].fill_with(|| f32::from(self.ring.pop().unwrap_or(0)) * self.level);
            } else if !std::mem::replace(&mut self.is_dry, true) {
                self.underruns.fetch_add(1, Ordering::Relaxed);
                (self.level, self.residue) =
                    (0.0, self.kept[self.count.wrapping_sub(1) as usize % KEPT].map(f32::from));
            }
            self.residue = self.residue.map(|it| if it.abs() < 0.5 { 0.0 } else { it * (1.0 - 4.0 * self.rise) });
            self.kept[self.count as usize % KEPT] = [0, 1].map(|side| (frame[side] + self.residue[side]) as i16);
            self.count = self.count.wrapping_add(1);
        }
    }

    fn fill(&mut self, run: &Run, first: i64, out: [&mut [i16]; 2]) {
        let place = (run.position / FRAME) as u32;
        if run.fresh && (run.position == 0 || self.ahead(place, self.shifts[0]).is_none()) {
            self.take_up(place);
        }
        let near = self.shifts.into_iter().filter_map(|shift| self.ahead(place, shift));
        let Some(ahead) = near.min_by_key(|ahead| ahead.abs()) else { return };
        let start = ahead + (first - i64::from(place)) as i32;
        let from = self.count.wrapping_add_signed(start);
        self.pull(start + out[0].len() as i32);
        // What an earlier voice played is no part of this one's beginning.
        let before = first.min(0).unsigned_abs() as usize;
        for (side, channel) in out.into_iter().enumerate() {
            for (at, sample) in channel.iter_mut().enumerate().skip(before) {
                *sample = self.kept[(from as usize).wrapping_add(at) % KEPT][side];
            }
        }
        self.was_read = true;
    }
}

#[derive(Default)]
#[expect(clippy::vec_box, reason = "each is made and freed on another thread")]
pub(crate) struct Feeds(Vec<Box<FeedReader>>);

impl Feeds {
    pub(crate) fn new() -> Self {
        Self(Vec::with_capacity(MAX_FEEDS))
    }

    /// The game never has more than there is room for.
    pub(crate) fn add(&mut self, reader: Box<FeedReader>) {
        self.0.push(reader);
    }

    /// That import has gone.
    pub(crate) fn let_go(&mut self, serial: BankSerial) {
        self.0.iter_mut().for_each(|reader| reader.is_done |= reader.bank.1 == serial);
    }

    pub(crate) fn take_done(&mut self) -> Option<Box<FeedReader>> {
        Some(self.0.swap_remove(self.0.iter().position(|reader| reader.is_done)?))
    }

    fn reader(&mut self, slot: BankSlot) -> Option<&mut FeedReader> {
        self.0.iter_mut().find(|reader| reader.bank.0 == slot && !reader.is_done).map(|reader| &mut **reader)
    }

    /// `out` holds silence, and the right of it is empty for a mono feed.
    pub(crate) fn fill(&mut self, run: &Run, first: i64, out: [&mut [i16]; 2]) {
        if let Some(reader) = self.reader(run.bank).filter(|_| !run.is_edge) {
            reader.fill(run, first, out);
        }
    }

    /// Lets the feeds that are playing unheard keep time. Call it every few quanta.
    pub(crate) fn follow(&mut self, conductor: &Conductor) {
        if self.0.iter().any(|reader| !reader.was_read) {
            for (slot, position) in conductor.unheard_imports() {
                let (place, Some(reader)) = ((position / FRAME) as u32, self.reader(slot)) else { continue };
                match reader.ahead(place, reader.shifts[0]) {
                    Some(ahead) => reader.pull(ahead),
                    None => reader.take_up(place),
                }
            }
        }
        self.0.iter_mut().for_each(|reader| reader.was_read = false);
    }
}
