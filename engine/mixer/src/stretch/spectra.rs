//! The work on one grain's spectrum. A *turn* is the change of phase that a bin is given, the same in both channels.

use super::input::Input;
use super::tables::{BINS, Tables};
use crate::fft::Fft;
use crate::simd::Unit;

/// Real parts and then imaginary ones, in the transform's order.
type Spectrum = Vec<f32>;

/// Scratch memory, which all stretchers share.
pub struct Spectra {
    fft: Fft,
    unit: Unit,
    places: &'static [u16],
    grain: [Spectrum; 2],
    other: [Spectrum; 2],
    powers: [Vec<f32>; 2],
}

/// The recording, as grains are cut from it.
#[derive(Clone, Copy)]
pub struct Cutter<'a> {
    pub input: &'a Input,
    pub channels: usize,
    pub window: &'a [f32],
}

pub fn unturn(turns: &mut [f32]) {
    turns[..BINS].fill(1.0);
    turns[BINS..].fill(0.0);
}

fn analyse(fft: &mut Fft, unit: Unit, cutter: Cutter, first: i64, spectra: &mut [Spectrum; 2]) {
    for (channel, spectrum) in spectra[..cutter.channels].iter_mut().enumerate() {
        cutter.input.read(channel, first, cutter.window, spectrum);
        spectrum[cutter.window.len()..].fill(0.0);
        fft.forward(unit, spectrum);
    }
}

fn measure(spectra: &[Spectrum], powers: &mut [f32]) {
    powers.fill(0.0);
    for (real, imaginary) in spectra.iter().map(|spectrum| spectrum.split_at(BINS)) {
        powers.iter_mut().zip(real.iter().zip(imaginary)).for_each(|(power, (re, im))| *power += re * re + im * im);
    }
}

impl Spectra {
    pub fn new(tables: &'static Tables, unit: Unit) -> Self {
        let pair = |len| [vec![0.0; len], vec![0.0; len]];
        Self {
            fft: tables.fft.clone(),
            unit,
            places: &tables.places,
            grain: pair(2 * BINS),
            other: pair(2 * BINS),
            powers: pair(BINS),
        }
    }

    /// Takes up the grain that starts at `first`.
    pub fn cut(&mut self, cutter: Cutter, first: i64) {
        analyse(&mut self.fft, self.unit, cutter, first, &mut self.grain);
    }

    /// Turns each peak of the grain, with the bins on its slopes, so that it sounds on as the one at `due` would have.
    pub fn follow(&mut self, cutter: Cutter, due: i64, turns: &mut [f32]) {
        analyse(&mut self.fft, self.unit, cutter, due, &mut self.other);
        let [unsorted, powers] = &mut self.powers;
        measure(&self.grain[..cutter.channels], unsorted);
        powers.iter_mut().zip(self.places).for_each(|(power, &place)| *power = unsorted[usize::from(place)]);
        let mut low = 0;
        while low < BINS {
            let peak = low + powers[low..].windows(2).take_while(|pair| pair[1] >= pair[0]).count();
            let high = peak + 1 + powers[peak..].windows(2).take_while(|pair| pair[1] < pair[0]).count();
            let (at, mut re, mut im) = (usize::from(self.places[peak]), 0.0, 0.0);
            for (due, own) in self.other.iter().zip(&self.grain).take(cutter.channels) {
                re += f64::from(due[at] * own[at] + due[BINS + at] * own[BINS + at]);
                im += f64::from(due[BINS + at] * own[at] - due[at] * own[BINS + at]);
            }
            let (cos, sin) = (f64::from(turns[at]), f64::from(turns[BINS + at]));
            let (re, im) = (re * cos - im * sin, re * sin + im * cos);
            let scale = 1.0 / (re * re + im * im).sqrt();
            let (cos, sin) = if scale < 1e6 { ((re * scale) as f32, (im * scale) as f32) } else { (1.0, 0.0) };
            for (bin, &place) in (low..high).zip(&self.places[low..high]) {
                turns[usize::from(place)] = cos;
                turns[BINS + usize::from(place)] = if (bin ^ peak) & 1 == 0 { sin } else { -sin };
            }
            low = high;
        }
    }

    /// Takes the turn off each bin that a hit takes over, so that the hit keeps its shape and held notes their phase.
    pub fn make_way(&mut self, cutter: Cutter, hit: i64, turns: &mut [f32]) {
        let len = cutter.window.len() as i64;
        for (first, powers) in [hit - len + len / 16, hit - len * 3 / 8].into_iter().zip(&mut self.powers) {
            analyse(&mut self.fft, self.unit, cutter, first, &mut self.other);
            measure(&self.other[..cutter.channels], powers);
        }
        let (cosines, sines) = turns.split_at_mut(BINS);
        for ((cos, sin), (before, after)) in
            cosines.iter_mut().zip(sines).zip(self.powers[0].iter().zip(&self.powers[1]))
        {
            (*cos, *sin) = if *after > 2.0 * before { (1.0, 0.0) } else { (*cos, *sin) };
        }
    }

    /// A channel of the grain with its turns, [`BINS`] times as large.
    pub fn turned(&mut self, channel: usize, turns: &[f32]) -> &[f32] {
        let ((real, imaginary), (cosines, sines)) = (self.grain[channel].split_at_mut(BINS), turns.split_at(BINS));
        for ((re, im), (cos, sin)) in real.iter_mut().zip(imaginary).zip(cosines.iter().zip(sines)) {
            (*re, *im) = (*re * cos - *im * sin, *re * sin + *im * cos);
        }
        self.fft.inverse(self.unit, &mut self.grain[channel]);
        &self.grain[channel]
    }

    /// A channel of a grain as it is.
    pub fn plain(&mut self, cutter: Cutter, channel: usize, first: i64) -> &[f32] {
        cutter.input.read(channel, first, cutter.window, &mut self.grain[channel]);
        &self.grain[channel]
    }
}
