//! A copy of what a bus plays, for visualisers, lip-sync and capture.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dalsegno_format::QUANTUM;
use dalsegno_mixer::Mixer;

use crate::error::{Error, ErrorKind, Result};

/// Taps in one engine.
pub(crate) const MAX_TAPS: usize = 32;

/// The most bins in a spectrum, which looks at twice as many frames.
const MAX_BINS: usize = 8192;

/// What a bus plays, after its effects and its gain, from [`Engine::tap`](crate::Engine::tap).
///
/// Any thread may have it, and it never locks or waits. Dropping it ends the tap.
pub struct Tap {
    ring: rtrb::Consumer<[f32; 2]>,
    lost: Arc<AtomicU64>,
    /// The latest frames that have been taken from the ring, the oldest at `next`.
    recent: Vec<[f32; 2]>,
    next: usize,
    #[cfg(feature = "feeds")]
    fft: Option<Arc<dyn realfft::RealToComplex<f32>>>,
}

/// The renderer's end.
pub(crate) struct TapWriter {
    bus: u16,
    ring: rtrb::Producer<[f32; 2]>,
    lost: Arc<AtomicU64>,
}

/// Both ends of a tap on the bus in that slot, whose ring holds so many frames.
pub(crate) fn open(bus: u16, capacity: usize) -> (Tap, Box<TapWriter>) {
    let ((producer, ring), lost) = (rtrb::RingBuffer::new(capacity), Arc::<AtomicU64>::default());
    let tap = Tap {
        ring,
        lost: lost.clone(),
        recent: vec![[0.0; 2]; 2 * MAX_BINS],
        next: 0,
        #[cfg(feature = "feeds")]
        fft: None,
    };
    (tap, Box::new(TapWriter { bus, ring: producer, lost }))
}

impl TapWriter {
    /// Call after each quantum has been mixed.
    pub(crate) fn copy(&mut self, mixer: &Mixer) {
        let (output, room) = (mixer.bus_output(self.bus.into()), self.ring.slots().min(QUANTUM));
        let frames = (0..room).map(|at| output.map_or([0.0; 2], |sides| sides.map(|side| side[at])));
        self.ring.write_chunk_uninit(room).map(|chunk| chunk.fill_from_iter(frames)).ok();
        self.lost.fetch_add((QUANTUM - room) as u64, Ordering::Relaxed);
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.ring.is_abandoned()
    }
}

impl Tap {
    fn take(&mut self) -> Option<[f32; 2]> {
        let frame = self.ring.pop().ok()?;
        self.recent[self.next] = frame;
        self.next = (self.next + 1) % self.recent.len();
        Some(frame)
    }

    /// Takes the oldest frames that are waiting, as interleaved stereo at the engine's rate, and says how many.
    pub fn read(&mut self, out: &mut [f32]) -> usize {
        out.as_chunks_mut::<2>().0.iter_mut().map_while(|out| self.take().map(|frame| *out = frame)).count()
    }

    /// Frames that were dropped because too many were waiting.
    pub fn lost(&self) -> u64 {
        self.lost.load(Ordering::Relaxed)
    }

    /// Takes all the frames that are waiting, and gives the spectrum of the latest: twice as many as there are `bins`.
    ///
    /// The number of bins is a power of two from 16 to 8,192. They lie evenly from 0 Hz to just under half the engine's
    /// rate. A sine in both channels reads as its amplitude.
    pub fn spectrum(&mut self, bins: &mut [f32]) -> Result<()> {
        if !(16..=MAX_BINS).contains(&bins.len()) || !bins.len().is_power_of_two() {
            let message = format!("there are {} bins, but must be a power of two from 16 to {MAX_BINS}", bins.len());
            return Err(Error::new(ErrorKind::Argument, message));
        }
        (0..self.ring.slots()).for_each(|_| _ = self.take());
        #[cfg(feature = "feeds")]
        self.analyse(bins);
        Ok(())
    }

    #[cfg(feature = "feeds")]
    fn analyse(&mut self, bins: &mut [f32]) {
        let length = 2 * bins.len();
        self.fft.take_if(|fft| fft.len() != length);
        let fft = self.fft.get_or_insert_with(|| realfft::RealFftPlanner::new().plan_fft_forward(length));
        let (mut input, mut output) = (fft.make_input_vec(), fft.make_output_vec());
        bins.fill(0.0);
        for side in 0..2 {
            for (at, sample) in input.iter_mut().enumerate() {
                let hann = 0.5 - 0.5 * (std::f32::consts::TAU * at as f32 / length as f32).cos();
                *sample = hann * self.recent[(self.next + self.recent.len() - length + at) % self.recent.len()][side];
            }
            fft.process(&mut input, &mut output).ok();
            bins.iter_mut().zip(&output).for_each(|(bin, it)| *bin += it.norm_sqr() / 2.0);
        }
        bins.iter_mut().for_each(|bin| *bin = bin.sqrt() * 4.0 / length as f32);
    }
}

impl std::fmt::Debug for Tap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tap").finish_non_exhaustive()
    }
}
