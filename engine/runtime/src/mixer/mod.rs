//! Turns the conductor's runs into stereo audio, one quantum at a time.
//!
//! ```text
//! run -> window -> resampler -> low-pass -> bus -> ... -> master -> limiter
//!                                            '-> reverb, chorus -^
//! ```
//!
//! The mixer decides nothing: all that it keeps is signal. The recursive stages, ADPCM decoding and the low-pass, hold
//! runs back until they can do 16 at once. That number is the same on every vector unit, and so is the order of summing.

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

use dalsegno_core::QUANTUM;
use dalsegno_core::bank::{AdpcmHistory, Bank, Codec, Profile, Sample};
use dalsegno_core::output::{MAX_STEP, Mix, Run};

use self::buses::Buses;
use self::effects::Effects;
use self::limiter::Limiter;
pub use self::meter::Meter;
use self::resample::{Kernel, Tables};
pub use self::settings::{MixerSettings, Quality, VectorUnit};
use self::simd::{LANES, Unit};
use self::voices::Voices;
use self::window::Window;

/// Supplies the frames of streamed samples.
pub trait StreamSource {
    /// Writes the run's unrolled signal from frame `first` on, which may be negative, to all of `left` and `right`.
    /// `right` is empty for a mono sample.
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]);
}

/// Plays every stream as silence.
#[cfg(any(test, not(feature = "stream")))]
#[derive(Default)]
pub struct NoStreams;

#[cfg(any(test, not(feature = "stream")))]
impl StreamSource for NoStreams {
    fn fill(&mut self, _: &Run, _: &Bank, _: i64, left: &mut [i16], right: &mut [i16]) {
        left.fill(0);
        right.fill(0);
    }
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

impl Mixer {
    pub fn new(settings: &MixerSettings) -> Self {
        let unit = Unit::detect(settings.vector_unit);
        Self {
            unit,
            quality: settings.quality,
            tables: Tables::get(),
            scratch: [vec![0; window::LONGEST], vec![0; window::LONGEST]],
            decoder: adpcm::Batch::new(),
            decoding: Vec::with_capacity(LANES),
            voices: Voices::new(settings.voice_slots, unit),
            buses: Buses::new(settings.buses, settings.rate, unit),
            effects: Effects::new(settings.rate, settings.dry),
            limiter: Limiter::new(settings.rate),
        }
    }

    /// Mixes a run into the present quantum. One that breaks the limits of [`Run`] is dropped.
    pub fn run(&mut self, run: &Run, bank: &Bank, streams: &mut dyn StreamSource) {
        let (Some(voice), Some(sample)) =
            (self.voices.slots.get(run.voice as usize), bank.samples.get(run.sample as usize))
        else {
            return;
        };
        if run.frames == 0 || usize::from(run.offset) + usize::from(run.frames) > QUANTUM || run.step > MAX_STEP {
            return;
        }
        if voice.decoding {
            self.flush_decoder();
        }
        let native = if bank.about.profile == Profile::Ps1 { Quality::Spu } else { Quality::Sinc };
        let kernel = Kernel::choose(self.quality.unwrap_or(native), run, self.tables);
        let window = Window::of(run, kernel.taps());
        let channels = if sample.channels == 2 { 2 } else { 1 };
        let [left, right] = &mut self.scratch;
        match &sample.codec {
            Codec::Pcm16 => {
                let pcm = bank.pcm(sample);
                let sides = [channel_of(pcm, sample, 0), channel_of(pcm, sample, 1)];
                if let Some(frame) =
                    window.in_place(&run.unrolling).filter(|frame| frame + window.reach <= sides[0].len())
                {
                    let windows = [&sides[0][frame..], &sides[1][frame..]];
                    for frames in &windows[..channels] {
                        // Hundreds of voices are more streams than the processor follows by itself.
                        simd::prefetch(frames.as_ptr().wrapping_add(window.len), window.advance);
                    }
                    return self.voices.play(run, kernel, &windows[..channels], &mut self.buses);
                }
                for (side, out) in sides.into_iter().zip([left, right]).take(channels) {
                    window::assemble_pcm(side, &run.unrolling, window.first, &mut out[..window.len]);
                }
            }
            Codec::Adpcm(history) => {
                if !self.decode(run, kernel, &window, bank, sample, history) {
                    return;
                }
            }
            Codec::Stream(_) => {
                streams.fill(
                    run,
                    bank,
                    window.first,
                    &mut left[..window.len],
                    &mut right[..window.len * (channels - 1)],
                );
            }
        }
        self.voices.play(run, kernel, &[&self.scratch[0][..], &self.scratch[1][..]][..channels], &mut self.buses);
    }

    /// Decodes a window into the scratch memory and returns true, or leaves the run in the decoder's batch.
    fn decode(
        &mut self,
        run: &Run,
        kernel: Kernel,
        window: &Window,
        bank: &Bank,
        sample: &Sample,
        history: &AdpcmHistory,
    ) -> bool {
        let channels = if sample.channels == 2 { 2 } else { 1 };
        let batched = window.in_place(&run.unrolling).filter(|&frame| adpcm::Batch::fits(frame, window));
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
        self.effects.set_dry(dry);
    }

    pub fn set_quality(&mut self, quality: Option<Quality>) {
        self.quality = quality;
    }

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
