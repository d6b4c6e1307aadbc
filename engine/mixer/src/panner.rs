//! Shares a voice out among a bus's planes. Nothing before it knows how many there are, or where.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::gain::Gain;
use dalsegno_format::run::{Bearing, Run};

use crate::layout::{HARMONICS, Layout, MAX_CHANNELS, SURROUNDS};
use crate::simd::prefetch;

/// Planes that are heard, in the widest layout.
pub const SHARES: usize = 2 + HARMONICS;

/// A gain for each plane.
pub type Shares = [f32; SHARES];

/// Seconds in which a voice gets to a new bearing, as it does to a new gain.
const GLIDE: f32 = 0.005;
/// How far each channel of a stereo sample is turned from its bearing: as far as the front speakers stand.
const HALF_WIDTH: f32 = 30.0;

/// How much of a sample's `channel`, of so many `channels`, the left and the right get.
#[inline(always)]
pub fn pan(gain: Gain, channel: usize, channels: usize, placed: bool) -> [f32; 2] {
    let axes = gain.vector().axes;
    if channels == 2 && placed {
        // What the far channel loses goes to the near speaker. At the side each has half of its power there.
        let (own, other) = (axes[channel], axes[1 - channel]);
        let kept = own - (1.0 - FRAC_1_SQRT_2) * (own - other).max(0.0);
        let crossed = FRAC_1_SQRT_2 * (other - own).max(0.0);
        if channel == 0 { [kept, crossed] } else { [crossed, kept] }
    } else {
        // The two speakers stand on a direction's axes. Mono feeds both, and each channel of stereo its own.
        [if channel == 0 { axes[0] } else { 0.0 }, if channel == channels - 1 { axes[1] } else { 0.0 }]
    }
}

/// A gain with its pan left out.
#[inline(always)]
pub fn loudness(gain: Gain, channels: usize) -> f32 {
    let [left, right] = gain.direction.axes;
    gain.level * if channels == 2 { left.max(right) } else { (left * left + right * right).sqrt() }
}

/// Places voices by their bearings, in any layout but stereo.
pub struct Panner {
    layout: Layout,
    /// Each speaker's plane, and the way to it to the right and ahead, going round to the right.
    ring: Box<[(usize, [f32; 2])]>,
    glide: u32,
    /// By the voice's slot.
    voices: Box<[Placing]>,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Placing {
    /// False until its first run, which after a change of layout is not a fresh one.
    is_known: bool,
    /// Its shares changed in its latest run, or have been set since.
    was_moving: bool,
    /// `None` if its last run had no place.
    bearing: Option<Bearing>,
    /// Frames until it is there.
    left: u32,
    /// For each channel: the shares on the first frame of its latest run, after the last, and at the bearing.
    channels: [[Shares; 3]; 2],
}

impl Panner {
    /// `None` for stereo, which goes by a run's gain alone.
    pub fn new(layout: Layout, rate: u32, voice_slots: usize) -> Option<Self> {
        let ring: &[(usize, f32)] = match layout {
            _ if !SURROUNDS => return None,
            Layout::Stereo => return None,
            Layout::Mono | Layout::Headphones => &[],
            Layout::Quad => &[(1, 45.0), (3, 135.0), (2, -135.0), (0, -45.0)],
            Layout::Surround51 => &[(2, 0.0), (1, 30.0), (5, 110.0), (4, -110.0), (0, -30.0)],
            Layout::Surround71 => &[(2, 0.0), (1, 30.0), (7, 90.0), (5, 150.0), (4, -150.0), (6, -90.0), (0, -30.0)],
        };
        let ring = ring.iter().map(|&(plane, degrees)| (plane, libm::sincosf(degrees.to_radians()).into())).collect();
        let voices = vec![Placing::default(); voice_slots].into();
        Some(Self { layout, ring, glide: (GLIDE * rate as f32) as u32, voices })
    }

    #[inline(always)]
    pub fn prefetch(&self, voice: usize) {
        prefetch(self.voices.as_ptr().wrapping_add(voice).cast::<Shares>(), 2);
    }

    /// Moves a voice on by a run. False if it is simply panned in front.
    #[inline(always)]
    pub fn advance(&mut self, run: &Run, channels: usize) -> bool {
        if !SURROUNDS {
            return false;
        }
        let (slot, frames, bearing) = (run.voice as usize, u32::from(run.frames), run.placed.then_some(run.bearing));
        let fresh = !std::mem::replace(&mut self.voices[slot].is_known, true) || run.fresh;
        if fresh || self.voices[slot].bearing != bearing {
            self.aim(run, channels, fresh);
        }
        if !run.placed && self.voices[slot].left == 0 {
            return false;
        }
        let placing = &mut self.voices[slot];
        // At rest all three sets of shares are alike, and that is most of the time.
        if !std::mem::replace(&mut placing.was_moving, placing.left > 0) && placing.left == 0 {
            return true;
        }
        let rest = if placing.left > frames { 1.0 - frames as f32 / placing.left as f32 } else { 0.0 };
        placing.left = placing.left.saturating_sub(frames);
        for [first, after, goal] in &mut placing.channels[..channels] {
            *first = *after;
            for plane in 0..SHARES {
                after[plane] = goal[plane] + (first[plane] - goal[plane]) * rest;
            }
        }
        true
    }

    /// One channel's shares on the first frame of the voice's latest run, and after its last.
    #[inline(always)]
    pub fn shares(&self, voice: usize, channel: usize) -> [&Shares; 2] {
        let [first, after, _] = &self.voices[voice].channels[channel];
        [first, after]
    }

    #[inline(never)]
    fn aim(&mut self, run: &Run, channels: usize, fresh: bool) {
        let (slot, [right, up, ahead]) = (run.voice as usize, within_reach(run.bearing));
        let was_in_front = self.voices[slot].bearing.is_none() && self.voices[slot].left == 0;
        for channel in 0..channels {
            let turn = if channel == 0 { -HALF_WIDTH } else { HALF_WIDTH };
            let (sin, cos) = if channels == 1 { (0.0, 1.0) } else { libm::sincosf(turn.to_radians()) };
            let goal = match run.placed {
                true => self.at([right * cos + ahead * sin, up, ahead * cos - right * sin]),
                false => in_front(run, channel, channels),
            };
            let [_, now, aim] = &mut self.voices[slot].channels[channel];
            *aim = goal;
            if fresh || was_in_front {
                *now = if fresh { goal } else { in_front(run, channel, channels) };
            }
        }
        let placing = &mut self.voices[slot];
        placing.was_moving = true;
        (placing.bearing, placing.left) = (run.placed.then_some(run.bearing), if fresh { 0 } else { self.glide });
    }

    fn at(&self, bearing: Bearing) -> Shares {
        let mut shares = Shares::default();
        match self.layout {
            Layout::Headphones => {
                // With only the lowest harmonic, a head's filters lose 3 to 8 dB above the bass.
                let lift = 1.5 - 0.5 * bearing.iter().map(|axis| axis * axis).sum::<f32>();
                shares[2..].copy_from_slice(&harmonics(bearing).map(|share| share * lift));
            }
            Layout::Mono | Layout::Stereo => shares[..2].fill(FRAC_1_SQRT_2),
            _ => self.pan_round(bearing, &mut shares),
        }
        shares
    }

    /// Between the two speakers that the bearing lies between. Height and spread blend that with all of them alike.
    fn pan_round(&self, [right, _, ahead]: Bearing, shares: &mut Shares) {
        // A point that rounding has left a hair short still has two speakers only.
        let focus = ((right * right + ahead * ahead).sqrt() * 1.0001).min(1.0);
        let past = |[x, z]: [f32; 2]| right * z - ahead * x;
        let mut before = self.ring[self.ring.len() - 1];
        for &after in &self.ring {
            let (first, second) = (-past(after.1), past(before.1));
            if first > 0.0 && second >= 0.0 {
                let scale = focus / (first * first + second * second).sqrt().max(1e-12);
                (shares[before.0], shares[after.0]) = (first * scale, second * scale);
                break;
            }
            before = after;
        }
        if focus < 1.0 {
            self.ring.iter().for_each(|(plane, _)| shares[*plane] += (1.0 - focus) / (self.ring.len() as f32).sqrt());
            let shares = &mut shares[..MAX_CHANNELS];
            let scale = 1.0 / shares.iter().map(|share| share * share).sum::<f32>().sqrt();
            shares.iter_mut().for_each(|share| *share *= scale);
        }
    }
}

/// The shares that come to what [`pan`] gives a run with no place.
fn in_front(run: &Run, channel: usize, channels: usize) -> Shares {
    let (gain, mut shares) = (Gain { level: 1.0, ..run.gain }, Shares::default());
    let whole = loudness(gain, channels).max(1e-12);
    shares[..2].copy_from_slice(&pan(gain, channel, channels, false).map(|side| side / whole));
    shares
}

/// Shortens a bearing that is too long, and takes one that is next to nothing, or not a number, for all round.
fn within_reach(bearing: Bearing) -> Bearing {
    let bearing = bearing.map(|axis| if axis.abs() < 1e-6 { 0.0 } else { axis });
    let square: f32 = bearing.iter().map(|axis| axis * axis).sum();
    match square {
        ..=1.0 => bearing,
        ..=f32::MAX => bearing.map(|axis| axis / square.sqrt()),
        _ => [0.0; 3],
    }
}

/// The spherical harmonics up to the third order, in ACN order with SN3D scaling.
///
/// Each is a polynomial whose terms all have its order, so a shorter bearing weakens the higher ones and spreads.
pub fn harmonics([right, up, ahead]: Bearing) -> [f32; HARMONICS] {
    let (x, y, z, root) = (ahead, -right, up, f32::sqrt);
    let (level, xx, yy, zz) = (x * x + y * y, x * x, y * y, z * z);
    [
        1.0,
        y,
        z,
        x,
        root(3.0) * x * y,
        root(3.0) * y * z,
        zz - 0.5 * level,
        root(3.0) * x * z,
        root(0.75) * (xx - yy),
        root(0.625) * y * (3.0 * xx - yy),
        root(15.0) * x * y * z,
        root(0.375) * y * (4.0 * zz - level),
        z * (zz - 1.5 * level),
        root(0.375) * x * (4.0 * zz - level),
        root(3.75) * z * (xx - yy),
        root(0.625) * x * (xx - 3.0 * yy),
    ]
}
