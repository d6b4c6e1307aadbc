//! Loudness and true peak as EBU R 128 defines them, while the audio plays.

use dalsegno_format::QUANTUM;
use ebur128::{EbuR128, Mode};

use crate::layout::{Layout, MAX_CHANNELS};
use crate::meter::Loudness;
use crate::remix::Remix;

/// Tenths of a second in the short-term and the momentary window.
const SHORT_TERM: usize = 30;
const MOMENTARY: usize = 4;

/// Measures the output. It never allocates once it is made, and its reading changes ten times a second.
pub struct LoudnessMeter {
    /// `None` at a rate that the standard's filters cannot be made for.
    meter: Option<EbuR128>,
    /// Samples in a tenth of a second, and until the next is over.
    tenth: usize,
    left: usize,
    /// The energy of the latest tenths, newest first. The library would sum 3 s of samples for each reading.
    energies: [f64; SHORT_TERM],
    reading: Loudness,
    layout: Layout,
}

impl LoudnessMeter {
    /// For output at this rate, with this layout's channels.
    pub fn new(rate: u32, layout: Layout) -> Self {
        let mut meter = EbuR128::new(layout.channels() as u32, rate, Mode::I | Mode::TRUE_PEAK | Mode::HISTOGRAM).ok();
        if let (Some(meter), Layout::Surround71) = (&mut meter, layout) {
            use ebur128::Channel::*;
            meter.set_channel_map(&[Left, Right, Center, Unused, Mp135, Mm135, Mp090, Mm090]).ok();
        }
        let tenth = (rate as usize / 10).max(1) * layout.channels();
        Self { meter, tenth, left: tenth, energies: [0.0; SHORT_TERM], reading: Loudness::default(), layout }
    }

    /// Takes a quantum of any layout, as its own speakers would play it.
    pub fn add_quantum(&mut self, samples: &[f32]) {
        let (from, to) = (samples.len() / QUANTUM, self.layout.channels());
        let Some(layout) = Layout::of_channels(from).filter(|_| from != to) else { return self.add(samples) };
        let (remix, mut fitted) = (Remix::new(layout, self.layout), [0.0; MAX_CHANNELS * QUANTUM]);
        for (at, sample) in fitted[..to * QUANTUM].iter_mut().enumerate() {
            *sample = remix.channel(&samples[at / to * from..][..from], at % to);
        }
        self.add(&fitted[..to * QUANTUM]);
    }

    /// Takes whole, interleaved frames.
    pub fn add(&mut self, mut samples: &[f32]) {
        let Some(meter) = &mut self.meter else { return };
        while !samples.is_empty() {
            let (now, later) = samples.split_at(samples.len().min(self.left));
            meter.add_frames_f32(now).ok();
            (samples, self.left) = (later, self.left - now.len());
            if self.left == 0 {
                self.left = self.tenth;
                self.energies.rotate_right(1);
                self.energies[0] = meter.loudness_window(100).map_or(0.0, |lufs| libm::exp10(lufs / 10.0));
                let mean =
                    |tenths: usize| 10.0 * libm::log10(self.energies[..tenths].iter().sum::<f64>() / tenths as f64);
                let peak = (0..meter.channels()).flat_map(|channel| meter.true_peak(channel)).fold(0.0, f64::max);
                self.reading = Loudness {
                    momentary: mean(MOMENTARY) as f32,
                    short_term: mean(SHORT_TERM) as f32,
                    integrated: meter.loudness_global().unwrap_or(f64::NEG_INFINITY) as f32,
                    true_peak: 20.0 * libm::log10(peak) as f32,
                };
            }
        }
    }

    /// The latest reading.
    pub fn read(&self) -> Loudness {
        self.reading
    }
}
