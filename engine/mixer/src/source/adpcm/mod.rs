//! Decodes ADPCM voices as they play, so that a bank stays compressed in memory.
//!
//! A block can be decoded only with the two frames before it. So each channel of a voice keeps a [`Cursor`] on the
//! block where its next window starts, and a voice that has none seeks from the bank's nearest checkpoint. Most windows
//! are a few blocks in a row and are held in a [`Batch`]; those that meet a seam are filled one block at a time.

mod batch;
mod channel;

use dalsegno_format::bank::{AdpcmHistory, Bank, Codec, Sample};
use dalsegno_format::run::Run;

use self::batch::Batch;
use self::channel::{Channel, Cursor};
use super::Source;
use super::window::Window;
use crate::resample::Kernel;
use crate::simd::{LANES, Unit};

/// What is remembered of a voice between its runs.
#[derive(Clone, Copy)]
struct Decoder {
    cursors: [Cursor; 2],
    /// Its last run is in the batch. The next must not overtake it.
    is_held: bool,
}

pub struct Adpcm {
    unit: Unit,
    /// By the voice's slot.
    decoders: Vec<Decoder>,
    batch: Box<Batch>,
    /// The runs in the batch, with their numbers of channels.
    held: Vec<(Run, Kernel, usize)>,
}

impl Adpcm {
    pub fn new(voices: usize, unit: Unit) -> Self {
        let decoders = vec![Decoder { cursors: [Cursor::NOWHERE; 2], is_held: false }; voices];
        Self { unit, decoders, batch: Batch::new(), held: Vec::with_capacity(LANES) }
    }

    /// Whether a window that starts on `frame` of its sample can wait in the batch.
    #[inline]
    pub fn can_hold(frame: usize, window: &Window) -> bool {
        Batch::fits(frame, window)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    #[inline]
    pub fn holds(&self, voice: u32) -> bool {
        !self.is_empty() && self.decoders[voice as usize].is_held
    }

    /// How many more channels the batch can take.
    #[inline]
    pub fn free_lanes(&self) -> usize {
        self.batch.free_lanes()
    }

    /// Keeps a run until [`Self::flush`].
    #[inline]
    pub fn hold(
        &mut self,
        run: &Run,
        kernel: Kernel,
        bank: &Bank,
        (sample, history): (&Sample, &AdpcmHistory),
        frame: usize,
        window: &Window,
    ) {
        let (decoder, channels) = (&mut self.decoders[run.voice as usize], if sample.channels == 2 { 2 } else { 1 });
        decoder.is_held = true;
        for (channel, cursor) in decoder.cursors_for(run)[..channels].iter().enumerate() {
            self.batch.push(&Channel::new(bank, sample, history, channel), *cursor, frame, window);
        }
        self.held.push((*run, kernel, channels));
    }

    /// Decodes the runs that it holds, and gives each to `play` with a window for each of its channels.
    #[inline]
    pub fn flush(&mut self, mut play: impl FnMut(&Run, Kernel, &[&[i16]])) {
        self.batch.run(self.unit);
        let mut lane = 0;
        for (run, kernel, channels) in &self.held {
            let last = lane + channels - 1;
            let cursors = [self.batch.cursor(lane), self.batch.cursor(last)];
            self.decoders[run.voice as usize] = Decoder { cursors, is_held: false };
            play(run, *kernel, &[self.batch.window(lane), self.batch.window(last)][..*channels]);
            lane += channels;
        }
        self.held.clear();
    }
}

impl Decoder {
    #[inline]
    fn cursors_for(&mut self, run: &Run) -> &mut [Cursor; 2] {
        if run.fresh {
            self.cursors = [Cursor::NOWHERE; 2];
        }
        &mut self.cursors
    }
}

impl Source for Adpcm {
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]) {
        let Some(sample @ Sample { codec: Codec::Adpcm(history), .. }) = bank.samples.get(run.sample as usize) else {
            return;
        };
        let (cursors, advance) = (self.decoders[run.voice as usize].cursors_for(run), Window::advance_of(run));
        for (channel, out) in [left, right].into_iter().enumerate().filter(|(_, out)| !out.is_empty()) {
            let cursor = &mut cursors[channel];
            Channel::new(bank, sample, history, channel).assemble(cursor, &run.unrolling, first, advance, out);
        }
    }
}
