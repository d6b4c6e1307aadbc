//! Takes a voice's window through its resampler, its filter and the panner to its bus.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::run::{Run, Sends};

use crate::buses::{Buses, Feed};
use crate::filter::{self, Glide};
use crate::panner::{Panner, loudness, pan};
use crate::plane::{Plane, Ramp, part_way};
use crate::resample::Kernel;
use crate::settings::MixerSettings;
use crate::signal::SENDS;
use crate::simd::{LANES, Unit, prefetch};
use crate::voice_sends::SendGlides;

/// A voice's way through the mixer, as on a desk: what is remembered between its runs. Every run reads all but the last.
#[derive(Clone, Copy)]
#[repr(C)]
struct Strip {
    sends: [f32; SENDS],
    glide: Glide,
    /// Its last run waits to be filtered. The next must not overtake it.
    filtering: bool,
    /// It has sends to other buses.
    sending: bool,
    filters: [filter::State; 2],
}

/// A channel in the filter's batch.
#[derive(Clone, Copy, Default)]
struct Waiting {
    voice: usize,
    channel: usize,
    /// It goes by its shares.
    is_placed: bool,
    feed: Feed,
}

pub struct Strips {
    /// By the voice's slot.
    slots: Vec<Strip>,
    sends: Vec<SendGlides>,
    /// Sends would be thrown away, so none are made.
    dry: bool,
    unit: Unit,
    /// In any layout but stereo.
    pub panner: Option<Panner>,
    resampled: Plane,
    batch: Box<filter::Batch>,
    waiting: [Waiting; LANES],
}

impl Strips {
    pub fn new(settings: &MixerSettings, unit: Unit) -> Self {
        let strip =
            Strip { sends: [0.0; SENDS], glide: Glide::OFF, filtering: false, sending: false, filters: [[0.0; 2]; 2] };
        Self {
            slots: vec![strip; settings.voice_slots],
            sends: vec![SendGlides::default(); settings.voice_slots],
            dry: settings.dry,
            unit,
            panner: Panner::new(settings.layout, settings.rate, settings.voice_slots),
            resampled: Plane::SILENT,
            batch: filter::Batch::new(),
            waiting: [Waiting::default(); LANES],
        }
    }

    #[inline(always)]
    pub fn has(&self, voice: u32) -> bool {
        (voice as usize) < self.slots.len()
    }

    #[inline(always)]
    pub fn prefetch(&self, voice: u32) {
        prefetch(self.slots.as_ptr().wrapping_add(voice as usize), 0);
        if let Some(panner) = &self.panner {
            panner.prefetch(voice as usize);
        }
    }

    /// Mixes a run, given a window for each channel of its sample.
    #[inline(always)]
    pub fn play(&mut self, run: &Run, kernel: Kernel, windows: &[&[i16]], buses: &mut Buses) {
        let strip = &self.slots[run.voice as usize];
        let sends = run.reverb.to_bits() | run.chorus.to_bits() | strip.sends[0].to_bits() | strip.sends[1].to_bits();
        let sends = run.sends.levels.iter().fold(sends, |bits, level| bits | level.to_bits());
        let is_plain =
            sends == 0 && run.lowpass.is_none() && strip.glide.is_off() && !strip.filtering && !strip.sending;
        match windows {
            // Most sound effects: with nothing to remember or to glide, only the panning is left.
            [window] if is_plain => {
                kernel.resample(self.unit, window, run, &mut self.resampled);
                if self.panner.is_some() {
                    self.place(run, buses);
                } else {
                    buses.add_to_stereo(&mut self.resampled, run);
                }
            }
            [window] if strip.glide.is_wet() && run.lowpass.is_some() && !run.fresh && self.panner.is_none() => {
                self.play_filtered(run, kernel, window, buses);
            }
            _ => self.play_in_full(run, kernel, windows, buses),
        }
    }

    /// The same for the other layouts, out of stereo's way.
    #[inline(never)]
    fn place(&mut self, run: &Run, buses: &mut Buses) {
        let Some(panner) = &mut self.panner else { return };
        if panner.advance(run, 1) {
            buses.add_placed(&mut self.resampled, run, panner.shares(run.voice as usize, 0));
        } else {
            buses.add_to_stereo(&mut self.resampled, run);
        }
    }

    /// Most notes, and sounds at a distance: what [`Self::play_in_full`] comes to for one channel in stereo, once its
    /// filter has faded in.
    fn play_filtered(&mut self, run: &Run, kernel: Kernel, window: &[i16], buses: &mut Buses) {
        let (voice, frames, sends) = (run.voice as usize, usize::from(run.frames), self.begin(run, 1, buses));
        let strip = &mut self.slots[voice];
        let Some(sweep) = strip.glide.advance(run.lowpass, frames) else { return };
        let lane = self.batch.push(&sweep, strip.filters[0], frames);
        self.waiting[lane] =
            Waiting { voice, channel: 0, is_placed: false, feed: feed(run, false, [0, 1], sends, [1.0; 2]) };
        strip.filtering = true;
        kernel.resample(self.unit, window, run, &mut self.batch.planes[lane]);
    }

    /// Makes room in the filter's batch and moves the sends on. It gives those to the shared effects.
    #[inline(always)]
    fn begin(&mut self, run: &Run, channels: usize, buses: &mut Buses) -> [[f32; SENDS]; 2] {
        let (slot, frames) = (run.voice as usize, usize::from(run.frames));
        if self.slots[slot].filtering || self.batch.free_lanes() < channels {
            self.flush(buses);
        }
        let (strip, sends) = (&mut self.slots[slot], if self.dry { [0.0; SENDS] } else { [run.reverb, run.chorus] });
        if run.fresh {
            (strip.sends, strip.glide) = (sends, Glide::at(run.lowpass));
            strip.filters = [[0.0; 2]; 2];
        }
        if strip.sending || run.sends.levels != [0.0; Sends::MOST] {
            strip.sending = self.sends[slot].advance(&run.sends, frames, run.fresh);
        }
        strip.glide_sends(sends, frames)
    }

    fn play_in_full(&mut self, run: &Run, kernel: Kernel, windows: &[&[i16]], buses: &mut Buses) {
        let (slot, frames, sends) =
            (run.voice as usize, usize::from(run.frames), self.begin(run, windows.len(), buses));
        let strip = &mut self.slots[slot];
        let others = strip.sending.then(|| &self.sends[slot]);
        let sweep = strip.glide.advance(run.lowpass, frames);
        let is_placed = self.panner.as_mut().is_some_and(|panner| panner.advance(run, windows.len()));
        for (channel, window) in windows.iter().enumerate() {
            let place = [channel, windows.len()];
            let shares = self.panner.as_ref().filter(|_| is_placed).map(|panner| panner.shares(slot, channel));
            let Some(sweep) = &sweep else {
                kernel.resample(self.unit, window, run, &mut self.resampled);
                buses.add(&mut self.resampled, &feed(run, is_placed, place, sends, [1.0; 2]), shares, others);
                continue;
            };
            let lane = self.batch.push(sweep, strip.filters[channel], frames);
            kernel.resample(self.unit, window, run, &mut self.batch.planes[lane]);
            if sweep.wet != [1.0; 2] {
                self.batch.seed(lane, sweep);
                buses.add(
                    &mut self.batch.planes[lane],
                    &feed(run, is_placed, place, sends, [1.0 - sweep.wet[0], 1.0 - sweep.wet[1]]),
                    shares,
                    others,
                );
            }
            self.waiting[lane] =
                Waiting { voice: slot, channel, is_placed, feed: feed(run, is_placed, place, sends, sweep.wet) };
            strip.filtering = true;
        }
    }

    /// Filters and mixes the channels that wait.
    #[inline]
    pub fn flush(&mut self, buses: &mut Buses) {
        if self.batch.free_lanes() < LANES {
            self.filter_batch(buses);
        }
    }

    fn filter_batch(&mut self, buses: &mut Buses) {
        let waiting = &self.waiting[..LANES - self.batch.free_lanes()];
        self.batch.run(self.unit);
        for (lane, waiting) in waiting.iter().enumerate() {
            let strip = &mut self.slots[waiting.voice];
            (strip.filters[waiting.channel], strip.filtering) = (self.batch.state(lane), false);
            let shares =
                self.panner.as_ref().filter(|_| waiting.is_placed).map(|it| it.shares(waiting.voice, waiting.channel));
            buses.add(
                &mut self.batch.planes[lane],
                &waiting.feed,
                shares,
                strip.sending.then(|| &self.sends[waiting.voice]),
            );
        }
    }
}

impl Strip {
    /// The sends on the run's first frame and after its last. A change takes a quantum, however short the run.
    #[inline]
    fn glide_sends(&mut self, to: [f32; SENDS], frames: usize) -> [[f32; SENDS]; 2] {
        let from = self.sends;
        if from != to {
            self.sends = [part_way(from[0], to[0], frames), part_way(from[1], to[1], frames)];
        }
        [from, self.sends]
    }
}

/// How one channel of so many reaches its bus. `share` scales it, on the first frame and after the last.
#[inline(always)]
fn feed(
    run: &Run,
    is_placed: bool,
    [channel, channels]: [usize; 2],
    sends: [[f32; SENDS]; 2],
    share: [f32; 2],
) -> Feed {
    let mut ends = [[[0.0; 2]; 2]; 2];
    for (end, gain) in [run.gain, run.gain_after].into_iter().enumerate() {
        let [left, right] = pan(gain, channel, channels, run.placed);
        let (left, right) = (left * share[end], right * share[end]);
        let mono = (left + right) * FRAC_1_SQRT_2;
        ends[end] = [[left, right], [mono * sends[end][0], mono * sends[end][1]]];
    }
    let ramp = |pair: usize, plane: usize| Ramp::over(ends[0][pair][plane], ends[1][pair][plane], run.frames);
    let gains = [[ramp(0, 0), ramp(0, 1)], [ramp(1, 0), ramp(1, 1)]];
    let loudness = match is_placed {
        true => loudness_over(run, channels, share),
        false => [0.0; 2],
    };
    Feed { bus: run.bus, offset: run.offset, frames: run.frames, gains, loudness }
}

/// Inlined, its square roots would be worked out for every run in stereo too.
#[inline(never)]
fn loudness_over(run: &Run, channels: usize, share: [f32; 2]) -> [f32; 2] {
    [loudness(run.gain, channels) * share[0], loudness(run.gain_after, channels) * share[1]]
}
