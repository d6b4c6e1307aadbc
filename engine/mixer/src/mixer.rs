//! Takes each run from its source to its bus, and each quantum from the buses to the output.

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Audio, Bank, Codec, Profile, Sample};
use dalsegno_format::run::{MAX_STEP, Mix, Run};

use crate::buses::Buses;
use crate::layout::Layout;
use crate::meter::Meter;
use crate::monitor::Switches;
use crate::rack::Rack;
use crate::resample::{Kernel, Tables};
use crate::settings::{MixerSettings, Quality};
use crate::simd::Unit;
use crate::source::{Adpcm, Pcm, Source, Window};
#[cfg(feature = "stretch")]
use crate::stretch::Stretchers;
use crate::strips::Strips;

/// A run with all its gains below this is not mixed: at its loudest it is half a step of 16-bit audio (-96 dB).
const UNHEARD: f32 = 1.0 / 65536.0;

/// All of the signal path. It never allocates once it is made.
pub struct Mixer {
    quality: Option<Quality>,
    tables: Tables,
    /// For each channel, a window that cannot be read in place.
    scratch: [Vec<i16>; 2],
    adpcm: Adpcm,
    #[cfg(feature = "stretch")]
    stretchers: Stretchers,
    strips: Strips,
    buses: Buses,
}

/// How a run is to be read.
struct Plan<'a> {
    sample: &'a Sample,
    channels: usize,
    kernel: Kernel,
    window: Window,
    /// Where the window starts in the sample, if it is all in one piece.
    frame: Option<usize>,
    /// The window of each channel, if no source has to fill it.
    in_place: Option<[&'a [i16]; 2]>,
}

impl Mixer {
    /// Makes all that it will ever need, but for a [`Rack`].
    pub fn new(settings: &MixerSettings) -> Self {
        let unit = Unit::detect(settings.vector_unit);
        Self {
            quality: settings.quality,
            tables: Tables::get(),
            scratch: [vec![0; Window::LONGEST], vec![0; Window::LONGEST]],
            adpcm: Adpcm::new(settings.voice_slots, unit),
            #[cfg(feature = "stretch")]
            stretchers: Stretchers::new(settings, unit),
            strips: Strips::new(settings, unit),
            buses: Buses::new(settings, unit),
        }
    }

    /// Mixes runs into the present quantum. One that breaks the limits of [`Run`] is dropped.
    ///
    /// Each is planned one turn early, so that its frames are on their way to the cache while the last is mixed.
    pub fn run(&mut self, runs: &[(Run, &Bank)], streams: &mut dyn Source) {
        let Some(&(_, first)) = runs.first() else { return };
        let (mut plans, mut audio) = ([None, None], (first, first.audio()));
        for turn in 0..=runs.len() {
            if let Some((run, bank)) = runs.get(turn) {
                plans[turn % 2] = None;
                if !std::ptr::eq(*bank, audio.0) {
                    audio = (bank, bank.audio());
                }
                self.plan(run, audio, &mut plans[turn % 2]);
            }
            if let (Some(plan), Some((run, bank))) = (&plans[(turn + 1) % 2], runs.get(turn.wrapping_sub(1))) {
                self.carry_out(plan, run, bank, streams);
            }
        }
    }

    #[inline(always)]
    fn kernel(&self, run: &Run, bank: &Bank) -> Kernel {
        let native = if bank.about.profile == Profile::Ps1 { Quality::Spu } else { Quality::Sinc };
        Kernel::choose(self.quality.unwrap_or(native), run, self.tables)
    }

    /// Fills in `plan`, unless the run is to be dropped. Returning it would cost a copy that stalls the processor.
    #[inline(always)]
    fn plan<'a>(&self, run: &Run, (bank, audio): (&'a Bank, Audio<'a>), plan: &mut Option<Plan<'a>>) {
        let Some(sample) = bank.samples.get(run.sample as usize).filter(|_| self.strips.has(run.voice)) else { return };
        if run.frames == 0 || usize::from(run.offset) + usize::from(run.frames) > QUANTUM || run.step > MAX_STEP {
            return;
        }
        let is_pcm = matches!(sample.codec, Codec::Pcm16);
        // A tenth of a typical score's runs are the ends of soft notes. Other codecs must keep their place.
        if run.gain.is_below(UNHEARD) && run.gain_after.is_below(UNHEARD) && is_pcm && !run.fresh {
            return;
        }
        self.strips.prefetch(run.voice);
        let kernel = self.kernel(run, bank);
        // A copy spreads nothing across a join, but a stretched one may come a frame before its voice.
        if matches!(kernel, Kernel::Copy) && run.is_edge && !run.is_stretched {
            return;
        }
        let (window, channels) = (Window::of(run, kernel.taps()), if sample.channels == 2 { 2 } else { 1 });
        let frame = window.in_one_piece(&run.unrolling);
        let in_place = match frame {
            Some(frame) if is_pcm => Pcm::in_place(audio.pcm(sample), sample, frame, &window),
            _ => None,
        };
        *plan = Some(Plan { sample, channels, kernel, window, frame, in_place });
    }

    #[inline(always)]
    fn carry_out(&mut self, plan: &Plan, run: &Run, bank: &Bank, streams: &mut dyn Source) {
        if self.adpcm.holds(run.voice) {
            self.flush_adpcm();
        }
        #[cfg(feature = "stretch")]
        if self.stretchers.may_take(run) && self.stretch(plan, run, bank, streams) {
            return;
        }
        let windows = match plan.in_place {
            Some(windows) => windows,
            None if self.fetch(plan, run, bank, streams) => [&self.scratch[0][..], &self.scratch[1][..]],
            None => return,
        };
        self.strips.play(run, plan.kernel, &windows[..plan.channels], &mut self.buses);
    }

    /// Plays a run at its sample's own pitch and returns true, unless there is no stretcher for it.
    #[cfg(feature = "stretch")]
    #[inline(never)]
    fn stretch(
        &mut self,
        &Plan { sample, channels, .. }: &Plan,
        run: &Run,
        bank: &Bank,
        streams: &mut dyn Source,
    ) -> bool {
        if run.is_edge {
            return self.stretchers.edge(run, sample).map(|edge| self.run(&[(edge, bank)], streams)).is_some();
        }
        let source: &mut dyn Source = match sample.codec {
            Codec::Pcm16 => &mut Pcm,
            Codec::Adpcm(_) => &mut self.adpcm,
            _ => streams,
        };
        let Some((mut run, made)) = self.stretchers.advance(run, bank, sample, source) else { return false };
        let kernel = self.kernel(&run, bank);
        self.stretchers.write(made, &Window::of(&run, kernel.taps()), &mut run, &mut self.scratch[..channels]);
        self.strips.play(&run, kernel, &[&self.scratch[0][..], &self.scratch[1][..]][..channels], &mut self.buses);
        true
    }

    /// Has the sample's source fill the scratch memory and returns true, or leaves the run in the ADPCM batch.
    #[inline(never)]
    fn fetch(&mut self, plan: &Plan, run: &Run, bank: &Bank, streams: &mut dyn Source) -> bool {
        let &Plan { sample, channels, kernel, ref window, .. } = plan;
        let (source, len): (&mut dyn Source, _) = match &sample.codec {
            Codec::Pcm16 => (&mut Pcm, window.len),
            Codec::Stream(_) => (streams, window.len),
            Codec::Adpcm(history) => {
                if let Some(frame) = plan.frame.filter(|&frame| Adpcm::can_hold(frame, window)) {
                    if self.adpcm.free_lanes() < channels {
                        self.flush_adpcm();
                    }
                    self.adpcm.hold(run, kernel, bank, (sample, history), frame, window);
                    return false;
                }
                // A decoder must get as far as the next window, even where the resampler reads less.
                (&mut self.adpcm, window.len.max(window.advance + 1))
            }
        };
        let [left, right] = &mut self.scratch;
        source.fill(run, bank, window.first, &mut left[..len], &mut right[..len * (channels - 1)]);
        true
    }

    fn flush_adpcm(&mut self) {
        self.adpcm.flush(|run, kernel, windows| self.strips.play(run, kernel, windows, &mut self.buses));
    }

    /// Ends the quantum and writes it out, [`Self::latency`] frames late. `out` takes a quantum of interleaved frames.
    pub fn finish(&mut self, mix: &Mix, out: &mut [f32]) {
        if !self.adpcm.is_empty() {
            self.flush_adpcm();
        }
        self.strips.flush(&mut self.buses);
        #[cfg(feature = "stretch")]
        self.stretchers.end_quantum();
        self.buses.finish(mix, out);
    }

    /// Changes to a rack that was made with this mixer's settings. Effects that both have ring on, and the rest fade.
    pub fn install(&mut self, rack: Box<Rack>) {
        self.buses.install(rack);
    }

    /// The racks that it has done with, as one, to be dropped on another thread. Ask after each quantum.
    #[inline]
    pub fn take_retired(&mut self) -> Option<Box<Rack>> {
        self.buses.rack().take_older()
    }

    /// Takes the game's effects that its rack names, but was not given, from a mixer that it replaces.
    pub fn take_game_effects(&mut self, old: &mut Self) {
        for (node, old) in self.buses.rack().nodes.iter_mut().zip(&mut old.buses.rack().nodes) {
            node.chain.take_game_effects(&mut old.chain);
        }
    }

    /// Changes layouts with a fresh mixer whose settings differ only in that, and takes its rack. Call it between
    /// quanta, with the last faded out. The voices and the game's effects go on, but no tail does.
    pub fn take_layout(&mut self, other: &mut Self) {
        other.take_game_effects(self);
        std::mem::swap(&mut self.buses, &mut other.buses);
        std::mem::swap(&mut self.strips.panner, &mut other.strips.panner);
        self.buses.follow(&other.buses);
    }

    /// What it mixes for.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.buses.layout
    }

    /// The most that the limiter has ever taken off, in dB.
    pub fn limited(&self) -> f32 {
        self.buses.limited()
    }

    /// Frames by which the game's effects and the limiter delay the output.
    #[inline]
    pub fn latency(&self) -> usize {
        self.buses.latency()
    }

    /// Mutes and solos the buses in these slots, and no others. It needs the feature `attach`.
    pub fn switch(&mut self, switches: impl Iterator<Item = (usize, Switches)>) {
        self.buses.monitor().switch(switches);
    }

    /// The levels of the bus in this slot.
    #[inline]
    pub fn meter(&self, bus: usize) -> Meter {
        self.buses.meter(bus)
    }

    /// The left and right of what the bus in this slot gave in the last quantum, after its effects and gain. `None` is
    /// silence. The master's is before the limiter.
    pub fn bus_output(&self, bus: usize) -> Option<[&[f32]; 2]> {
        self.buses.output(bus)
    }

    /// Whether every tail is over, so that with no more runs the output is exactly zero.
    pub fn is_silent(&self) -> bool {
        !self.buses.ring()
    }
}
