//! Takes a voice's window through its resampler and its filter to its bus.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::run::Run;

use super::adpcm::Cursor;
use super::buses::{Buses, Feed};
use super::filter::{self, Glide};
use super::plane::{Plane, Ramp, part_way};
use super::resample::Kernel;
use super::simd::{LANES, Unit};

/// What the mixer remembers of a voice between its runs.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Voice {
    pub cursors: [Cursor; 2],
    /// Its last run waits to be decoded, or to be filtered. The next must not overtake it.
    pub decoding: bool,
    filtering: bool,
    /// To the reverb and the chorus.
    sends: [f32; 2],
    glide: Glide,
    filters: [filter::State; 2],
}

/// A channel in the filter's batch.
#[derive(Clone, Copy, Default)]
struct Waiting {
    voice: usize,
    channel: usize,
    feed: Feed,
}

pub struct Voices {
    pub slots: Vec<Voice>,
    /// Sends would be thrown away, so none are made.
    pub dry: bool,
    unit: Unit,
    resampled: Plane,
    batch: Box<filter::Batch>,
    waiting: [Waiting; LANES],
}

impl Voices {
    pub fn new(slots: usize, dry: bool, unit: Unit) -> Self {
        let voice = Voice {
            cursors: [Cursor::NOWHERE; 2],
            decoding: false,
            filtering: false,
            sends: [0.0; 2],
            glide: Glide::OFF,
            filters: [[0.0; 2]; 2],
        };
        let waiting = [Waiting::default(); LANES];
        Self { slots: vec![voice; slots], dry, unit, resampled: Plane::SILENT, batch: filter::Batch::new(), waiting }
    }

    /// Mixes a run, given a window for each channel of its sample.
    #[inline(always)]
    pub fn play(&mut self, run: &Run, kernel: Kernel, windows: &[&[i16]], buses: &mut Buses) {
        let voice = &self.slots[run.voice as usize];
        let sends = run.reverb.to_bits() | run.chorus.to_bits() | voice.sends[0].to_bits() | voice.sends[1].to_bits();
        match windows {
            // Most sound effects: with nothing to remember or to glide, only the two sides are left.
            [window] if sends == 0 && run.lowpass.is_none() && voice.glide.is_off() && !voice.filtering => {
                kernel.resample(self.unit, window, run, &mut self.resampled);
                buses.add_sides(&mut self.resampled, run);
            }
            _ => self.play_in_full(run, kernel, windows, buses),
        }
    }

    fn play_in_full(&mut self, run: &Run, kernel: Kernel, windows: &[&[i16]], buses: &mut Buses) {
        let (slot, frames) = (run.voice as usize, usize::from(run.frames));
        if self.slots[slot].filtering || self.batch.room() < windows.len() {
            self.flush(buses);
        }
        let (voice, sends) = (&mut self.slots[slot], if self.dry { [0.0; 2] } else { [run.reverb, run.chorus] });
        if run.fresh {
            (voice.sends, voice.glide) = (sends, Glide::at(run.lowpass));
            voice.filters = [[0.0; 2]; 2];
        }
        let sends = voice.glide_sends(sends, frames);
        let sweep = voice.glide.advance(run.lowpass, frames);
        for (channel, window) in windows.iter().enumerate() {
            let feed = |share| feed(run, windows.len(), channel, sends, share);
            let Some(sweep) = &sweep else {
                kernel.resample(self.unit, window, run, &mut self.resampled);
                buses.add(&mut self.resampled, &feed([1.0; 2]));
                continue;
            };
            let lane = self.batch.push(sweep, voice.filters[channel], frames);
            kernel.resample(self.unit, window, run, &mut self.batch.planes[lane]);
            if sweep.wet != [1.0; 2] {
                self.batch.seed(lane, sweep);
                buses.add(&mut self.batch.planes[lane], &feed([1.0 - sweep.wet[0], 1.0 - sweep.wet[1]]));
            }
            self.waiting[lane] = Waiting { voice: slot, channel, feed: feed(sweep.wet) };
            voice.filtering = true;
        }
    }

    /// Filters and mixes the channels that wait.
    pub fn flush(&mut self, buses: &mut Buses) {
        let waiting = &self.waiting[..LANES - self.batch.room()];
        if waiting.is_empty() {
            return;
        }
        self.batch.run(self.unit);
        for (lane, waiting) in waiting.iter().enumerate() {
            let voice = &mut self.slots[waiting.voice];
            (voice.filters[waiting.channel], voice.filtering) = (self.batch.state(lane), false);
            buses.add(&mut self.batch.planes[lane], &waiting.feed);
        }
    }
}

impl Voice {
    /// The sends on the run's first frame and after its last. A change takes a quantum, however short the run.
    #[inline]
    fn glide_sends(&mut self, to: [f32; 2], frames: usize) -> [[f32; 2]; 2] {
        let from = self.sends;
        if from != to {
            self.sends = [part_way(from[0], to[0], frames), part_way(from[1], to[1], frames)];
        }
        [from, self.sends]
    }
}

/// How one channel reaches its bus. `share` scales it, on the first frame and after the last.
#[inline(always)]
fn feed(run: &Run, channels: usize, channel: usize, sends: [[f32; 2]; 2], share: [f32; 2]) -> Feed {
    let levels = |gain: [f32; 2], sends: [f32; 2], share: f32| {
        let left = if channel == 0 { gain[0] * share } else { 0.0 };
        let right = if channel == channels - 1 { gain[1] * share } else { 0.0 };
        let mono = (left + right) * FRAC_1_SQRT_2;
        [left, right, mono * sends[0], mono * sends[1]]
    };
    let (first, after) = (levels(run.gain, sends[0], share[0]), levels(run.gain_after, sends[1], share[1]));
    let ramp = |plane: usize| Ramp::over(first[plane], after[plane], run.frames);
    Feed { bus: run.bus, offset: run.offset, frames: run.frames, gains: [ramp(0), ramp(1), ramp(2), ramp(3)] }
}
