//! The envelopes and LFOs that move a note's pitch, cutoff and gain.

use super::contour::Contour;
use super::time::frames_in;
use dalsegno_format::bank::{Lfo, ModTarget, Patch, Zone};
use dalsegno_format::math::{OCTAVES_PER_DB, bounded, exp2, float, sine};

/// The farthest that one envelope or LFO moves a pitch or a cutoff, in cents.
const DEEPEST: f32 = 12_000.0;

/// Cents of pitch, then of cutoff.
type Cents = [f32; 2];

/// An LFO, as a function of the voice's age.
#[derive(Clone, Copy, Debug, Default)]
struct Wave {
    start: u32,
    fade: u32,
    /// A whole turn is 2^32.
    step: u32,
    phase: u32,
    depth: Cents,
    /// In doublings.
    tremolo: f32,
    sine: bool,
}

impl Wave {
    fn follow(&mut self, lfo: &Lfo, rate: u32, age: u64) {
        let step = (bounded(lfo.frequency, 0.0, 110.0) / rate as f32 * 4_294_967_296.0) as u32;
        let run = age.saturating_sub(u64::from(self.start)) as u32;
        // A new frequency carries on from the present phase.
        self.phase = self.phase.wrapping_add(run.wrapping_mul(self.step.wrapping_sub(step)));
        self.step = step;
        self.depth = [lfo.pitch, lfo.cutoff].map(|cents| bounded(cents, -DEEPEST, DEEPEST));
        self.tremolo = bounded(lfo.gain, -96.0, 96.0) * OCTAVES_PER_DB;
    }

    #[inline]
    fn at(&self, age: u64) -> f32 {
        let run = age.saturating_sub(u64::from(self.start));
        let from_trough = (run as u32).wrapping_mul(self.step).wrapping_add(self.phase).wrapping_add(1 << 30);
        let triangle = (from_trough as i32 as f32).abs() * (1.0 / (1 << 30) as f32) - 1.0;
        let value = if self.sine { sine(triangle) } else { triangle };
        if run < u64::from(self.fade) { value * float(run) / self.fade as f32 } else { value }
    }
}

/// All of one voice's.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Movement {
    /// One bit for each LFO that moves pitch or cutoff.
    vibrating: u8,
    /// One bit for each LFO that moves the gain.
    trembling: u8,
    /// One bit for each envelope that moves anything.
    sweeping: u8,
    depths: [Cents; 2],
    waves: [Wave; 3],
    contours: [Option<Contour>; 2],
}

impl Movement {
    /// Lays out what is settled at a note's start; [`Self::follow`] does the rest.
    pub fn start(&mut self, zone: &Zone, patch: &Patch, rate: u32) {
        for (wave, lfo) in self.waves.iter_mut().zip(&patch.lfos) {
            (wave.start, wave.fade, wave.sine) = (frames_in(lfo.delay, rate), frames_in(lfo.fade, rate), lfo.sine);
        }
        for (number, (contour, source)) in (1..).zip(self.contours.iter_mut().zip(&patch.mod_envelopes)) {
            let deepens =
                |target| matches!(target, ModTarget::EnvelopePitch(n) | ModTarget::EnvelopeCutoff(n) if n == number);
            if source.pitch != 0.0 || source.cutoff != 0.0 || zone.modulators.iter().any(|m| deepens(m.target)) {
                *contour = Some(Contour::new(&source.envelope, rate));
            }
        }
    }

    pub fn follow(&mut self, patch: &Patch, rate: u32, age: u64) {
        (self.vibrating, self.trembling, self.sweeping) = (0, 0, 0);
        for (index, (wave, lfo)) in self.waves.iter_mut().zip(&patch.lfos).enumerate() {
            wave.follow(lfo, rate, age);
            self.vibrating |= u8::from(wave.depth != [0.0; 2]) << index;
            self.trembling |= u8::from(wave.tremolo != 0.0) << index;
        }
        for (index, (depth, source)) in self.depths.iter_mut().zip(&patch.mod_envelopes).enumerate() {
            *depth = [source.pitch, source.cutoff].map(|cents| bounded(cents, -DEEPEST, DEEPEST));
            self.sweeping |= u8::from(*depth != [0.0; 2]) << index;
        }
    }

    pub fn release(&mut self, age: u64) {
        self.contours.iter_mut().flatten().for_each(|contour| contour.release(age, 1.0));
    }

    pub fn moves_tone(&self) -> bool {
        self.vibrating | self.sweeping != 0
    }

    pub fn moves_gain(&self) -> bool {
        self.trembling != 0
    }

    /// How far pitch and cutoff are moved within `reach` of `age`.
    #[inline]
    pub fn tone(&self, age: u64, reach: u64, with_lfos: bool) -> Cents {
        let mut sum = [0.0; 2];
        let mut add = |depth: Cents, value: f32| sum = [sum[0] + depth[0] * value, sum[1] + depth[1] * value];
        for (index, contour) in self.contours.iter().enumerate() {
            if self.sweeping >> index & 1 == 1
                && let Some(contour) = contour
            {
                // A blip of pitch sets the phase between layers for the rest of a note, so none of it may be missed.
                let depth = self.depths[index];
                add(depth, if depth[0] == 0.0 { contour.at(age) } else { contour.mean(age, reach) });
            }
        }
        for (index, wave) in self.waves.iter().enumerate() {
            if with_lfos && self.vibrating >> index & 1 == 1 {
                add(wave.depth, wave.at(age));
            }
        }
        sum
    }

    /// The lowest that [`Self::tone`] can be.
    pub fn lowest(&self) -> Cents {
        [0, 1].map(|which| {
            self.depths.iter().map(|depth| depth[which].min(0.0)).sum::<f32>()
                - self.waves.iter().map(|wave| wave.depth[which].abs()).sum::<f32>()
        })
    }

    /// The factor on the gain at `age`.
    #[inline]
    pub fn tremolo(&self, age: u64) -> f32 {
        let waves = self.waves.iter().enumerate().filter(|(index, _)| self.trembling >> index & 1 == 1);
        exp2(bounded(waves.map(|(_, wave)| wave.tremolo * wave.at(age)).sum(), -16.0, 16.0))
    }
}
