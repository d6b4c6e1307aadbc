//! Turns the conductor's runs into stereo audio, one quantum at a time.
//!
//! ```text
//! run -> window -> resampler -> low-pass -> bus -> ... -> master -> limiter
//!                                            '-> reverb, chorus -^
//! ```
//!
//! The mixer decides nothing: all that it keeps is signal. The recursive stages, ADPCM decoding and the low-pass, hold
//! runs back until they can do 16 at once. That number is the same on every vector unit, and so is the order of summing.
//!
//! Games use the `dalsegno` crate; this one is its inside and makes no promise of a stable API.

// Kernels index small arrays by constants, which keeps them in registers even in a lightly optimised build.
#![allow(clippy::needless_range_loop)]
// Without `simd128` there is no vector unit to run the kernels.
#![cfg_attr(all(target_arch = "wasm32", not(target_feature = "simd128")), allow(dead_code, unused))]

mod adpcm;
mod buses;
mod effects;
mod filter;
mod limiter;
mod meter;
mod plane;
mod resample;
mod settings;
mod simd;
#[cfg(test)]
mod tests;
mod voices;
mod window;

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{AdpcmHistory, Bank, Codec, Profile, Sample};
use dalsegno_format::run::{MAX_STEP, Mix, Run};

use self::buses::Buses;
use self::effects::Effects;
use self::limiter::Limiter;
pub use self::meter::Meter;
use self::resample::{Kernel, Tables};
pub use self::settings::{MixerSettings, Quality, VectorUnit};
use self::simd::{LANES, Unit, prefetch};
use self::voices::Voices;
use self::window::Window;

/// A run with all its gains below this is not mixed: at its loudest it is half a step of 16-bit audio (-96 dB).
const UNHEARD: f32 = 1.0 / 65536.0;

/// Supplies the frames of streamed samples.
pub trait StreamSource {
    /// Writes the run's unrolled signal from frame `first` on, which may be negative, to all of `left` and `right`.
    /// `right` is empty for a mono sample.
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]);
}

/// All of the signal path. It never allocates once it is made.
pub struct Mixer {
    unit: Unit,
    quality: Option<Quality>,
    tables: Tables,
    /// For each channel, a window that cannot be read in place.
    scratch: [Vec<i16>; 2],
    decoder: Box<adpcm::Batch>,
    /// The runs in the decoder's batch, with their numbers of channels.
    decoding: Vec<(Run, Kernel, usize)>,
    voices: Voices,
    buses: Buses,
    effects: Effects,
    limiter: Limiter,
}

/// How a run is to be read.
struct Plan<'a> {
    sample: &'a Sample,
    channels: usize,
    kernel: Kernel,
    window: Window,
    /// Where the window starts in the sample, if it is all in one piece.
    frame: Option<usize>,
    /// The channels of a 16-bit sample; empty for any other.
    left: &'a [i16],
    right: &'a [i16],
}

impl Mixer {
    /// Makes all that it will ever need.
    pub fn new(settings: &MixerSettings) -> Self {
        let unit = Unit::detect(settings.vector_unit);
        Self {
            unit,
            quality: settings.quality,
            tables: Tables::get(),
            scratch: [vec![0; window::LONGEST], vec![0; window::LONGEST]],
            decoder: adpcm::Batch::new(),
            decoding: Vec::with_capacity(LANES),
            voices: Voices::new(settings.voice_slots, settings.dry, unit),
            buses: Buses::new(settings.buses, settings.rate, unit),
            effects: Effects::new(settings.rate, settings.dry),
            limiter: Limiter::new(settings.rate),
        }
    }

    /// Mixes runs into the present quantum. One that breaks the limits of [`Run`] is dropped.
    ///
    /// Each is planned one turn early, so that its frames are on their way to the cache while the last is mixed.
    pub fn run(&mut self, runs: &[(Run, &Bank)], streams: &mut dyn StreamSource) {
        let mut plans = [None, None];
        for turn in 0..=runs.len() {
            if let Some((run, bank)) = runs.get(turn) {
                plans[turn % 2] = None;
                self.plan(run, bank, &mut plans[turn % 2]);
            }
            if let (Some(plan), Some((run, bank))) = (&plans[(turn + 1) % 2], runs.get(turn.wrapping_sub(1))) {
                self.carry_out(plan, run, bank, streams);
            }
        }
    }

    /// Fills in `plan`, unless the run is to be dropped. Returning it would cost a copy that stalls the processor.
    #[inline(always)]
    fn plan<'a>(&self, run: &Run, bank: &'a Bank, plan: &mut Option<Plan<'a>>) {
        let Some(voice) = self.voices.slots.get(run.voice as usize) else { return };
        let Some(sample) = bank.samples.get(run.sample as usize) else { return };
        if run.frames == 0 || usize::from(run.offset) + usize::from(run.frames) > QUANTUM || run.step > MAX_STEP {
            return;
        }
        let is_pcm = matches!(sample.codec, Codec::Pcm16);
        // A tenth of a typical score's runs are the ends of soft notes. Other codecs must keep their place.
        if run
            .gain
            .iter()
            .chain(&run.gain_after)
            .fold(is_pcm && !run.fresh, |so_far, gain| so_far & (gain.abs() < UNHEARD))
        {
            return;
        }
        let native = if bank.about.profile == Profile::Ps1 { Quality::Spu } else { Quality::Sinc };
        let kernel = Kernel::choose(self.quality.unwrap_or(native), run, self.tables);
        let (window, channels) = (Window::of(run, kernel.taps()), if sample.channels == 2 { 2 } else { 1 });
        let frame = window.in_place(&run.unrolling);
        let pcm = if is_pcm { bank.pcm(sample) } else { &[] };
        let (left, right) = (channel_of(pcm, sample, 0), channel_of(pcm, sample, 1));
        prefetch(voice, 0);
        if let (Some(frame), true) = (frame, is_pcm) {
            prefetch(left.as_ptr().wrapping_add(frame), window.len);
            if channels == 2 {
                prefetch(right.as_ptr().wrapping_add(frame), window.len);
            }
        }
        *plan = Some(Plan { sample, channels, kernel, window, frame, left, right });
    }

    #[inline(always)]
    fn carry_out(&mut self, plan: &Plan, run: &Run, bank: &Bank, streams: &mut dyn StreamSource) {
        if self.voices.slots[run.voice as usize].decoding {
            self.flush_decoder();
        }
        let windows = match plan.frame.filter(|frame| frame + plan.window.reach <= plan.left.len()) {
            Some(frame) => [&plan.left[frame..], &plan.right[frame..]],
            None if self.fetch(plan, run, bank, streams) => [&self.scratch[0][..], &self.scratch[1][..]],
            None => return,
        };
        self.voices.play(run, plan.kernel, &windows[..plan.channels], &mut self.buses);
    }

    /// Puts a window into the scratch memory and returns true, or leaves the run in the decoder's batch.
    #[inline(never)]
    fn fetch(&mut self, plan: &Plan, run: &Run, bank: &Bank, streams: &mut dyn StreamSource) -> bool {
        let (Window { first, len, .. }, [left, right]) = (plan.window, &mut self.scratch);
        match &plan.sample.codec {
            Codec::Pcm16 => {
                for (side, out) in [plan.left, plan.right].into_iter().zip([left, right]).take(plan.channels) {
                    window::assemble_pcm(side, &run.unrolling, first, &mut out[..len]);
                }
            }
            Codec::Adpcm(history) => return self.decode(plan, run, bank, history),
            Codec::Stream(_) => {
                streams.fill(run, bank, first, &mut left[..len], &mut right[..len * (plan.channels - 1)])
            }
        }
        true
    }

    fn decode(&mut self, plan: &Plan, run: &Run, bank: &Bank, history: &AdpcmHistory) -> bool {
        let &Plan { sample, channels, kernel, ref window, .. } = plan;
        let batched = plan.frame.filter(|&frame| adpcm::Batch::fits(frame, window));
        if batched.is_some() && self.decoder.room() < channels {
            self.flush_decoder();
        }
        let voice = &mut self.voices.slots[run.voice as usize];
        if run.fresh {
            voice.cursors = [adpcm::Cursor::NOWHERE; 2];
        }
        for (side, cursor) in voice.cursors[..channels].iter_mut().enumerate() {
            let channel = adpcm::Channel::new(bank, sample, history, side);
            match batched {
                Some(frame) => self.decoder.push(&channel, *cursor, frame, window),
                None => channel.assemble(cursor, &run.unrolling, window, &mut self.scratch[side]),
            }
        }
        if batched.is_some() {
            voice.decoding = true;
            self.decoding.push((*run, kernel, channels));
        }
        batched.is_none()
    }

    fn flush_decoder(&mut self) {
        self.decoder.run(self.unit);
        let mut lane = 0;
        for (run, kernel, channels) in &self.decoding {
            let (voice, last) = (&mut self.voices.slots[run.voice as usize], lane + channels - 1);
            (voice.cursors, voice.decoding) = ([self.decoder.cursor(lane), self.decoder.cursor(last)], false);
            let windows = [self.decoder.window(lane), self.decoder.window(last)];
            self.voices.play(run, *kernel, &windows[..*channels], &mut self.buses);
            lane += channels;
        }
        self.decoding.clear();
    }

    /// Ends the quantum and writes it out, [`Self::latency`] frames late.
    pub fn finish(&mut self, mix: &Mix, out: &mut [[f32; 2]; QUANTUM]) {
        if !self.decoding.is_empty() {
            self.flush_decoder();
        }
        self.voices.flush(&mut self.buses);
        self.buses.finish(mix, &mut self.effects, |master| self.limiter.process(self.unit, master, out));
    }

    /// Frames by which the limiter delays the output.
    pub fn latency(&self) -> usize {
        limiter::LATENCY
    }

    /// Shuts or opens the sends to the reverb and the chorus.
    pub fn set_dry(&mut self, dry: bool) {
        self.voices.dry = dry;
        self.effects.set_dry(dry);
    }

    /// Changes [`MixerSettings::quality`].
    pub fn set_quality(&mut self, quality: Option<Quality>) {
        self.quality = quality;
    }

    /// The levels of the bus in this slot.
    pub fn meter(&self, bus: usize) -> Meter {
        self.buses.meter(bus)
    }

    /// Whether every tail is over, so that with no more runs the output is exactly zero.
    pub fn is_silent(&self) -> bool {
        self.limiter.is_empty() && self.effects.are_asleep() && !self.buses.ring()
    }
}

/// One channel's part of a sample's planar data. A mono sample gives the same for both.
#[inline]
fn channel_of<'a, T>(planar: &'a [T], sample: &Sample, channel: usize) -> &'a [T] {
    let half = planar.len() / 2;
    if sample.channels == 2 { &planar[channel * half..][..half] } else { planar }
}
