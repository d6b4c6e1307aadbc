//! Hides a loop's seam without moving its points.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use super::{dot, sound_loop};
use crate::buffer::Audio;

/// With fewer frames than this before a loop, its cross-fade is made from a mirror image instead.
const LEAST_LEAD: usize = 256;

/// How to hide a loop's seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smoothing {
    /// Over this many seconds, at most half the loop, its end fades at equal power into what leads to its start.
    Crossfade(f64),
    /// The loop becomes the sum of this many rotations of itself, each faded out around its own seam. No moment
    /// stands out as the join, which suits rain, wind and crowds; it blurs anything with a pitch or a rhythm.
    Rotations(u32),
}

/// Smooths the seam of the loop that `audio` has. What comes before and after the loop still joins it cleanly.
pub fn smooth(audio: &mut Audio, smoothing: Smoothing) {
    let Some(looped) = sound_loop(audio).filter(|looped| looped.len() >= 4) else { return };
    let joint = ((audio.rate / 20.0) as usize).min(looped.len() / 2);
    for samples in &mut audio.channels {
        match smoothing {
            Smoothing::Crossfade(seconds) => {
                let frames = ((seconds * audio.rate) as usize).min(looped.len() / 2);
                if frames == 0 {
                    return;
                }
                let lead = lead_in(samples, looped.start, frames);
                let faded = crossfade(&samples[looped.end - lead.len()..looped.end], &lead);
                samples[looped.end - faded.len()..looped.end].copy_from_slice(&faded);
            }
            Smoothing::Rotations(count) => {
                rotate_and_sum(&mut samples[looped.clone()], (count as usize).clamp(2, looped.len() / 2));
                let frames = joint.min(looped.start);
                let lead = looped.start - frames..looped.start;
                let faded = crossfade(&samples[lead.clone()], &samples[looped.end - frames..looped.end]);
                samples[lead].copy_from_slice(&faded);
            }
        }
        rejoin_tail(samples, &looped, joint);
    }
}

/// The loop's end now leads to its start, so what follows the loop must begin as the loop does.
fn rejoin_tail(samples: &mut [f32], looped: &Range<usize>, frames: usize) {
    let frames = frames.min(samples.len() - looped.end);
    let faded = crossfade(&samples[looped.start..][..frames], &samples[looped.end..][..frames]);
    samples[looped.end..][..frames].copy_from_slice(&faded);
}

/// Up to `frames` that lead smoothly into frame `start`.
fn lead_in(samples: &[f32], start: usize, frames: usize) -> Vec<f32> {
    if start >= frames.min(LEAST_LEAD) {
        return samples[start.saturating_sub(frames)..start].to_vec();
    }
    // A point reflection keeps both level and slope at the start. Its offset fades out further back.
    let offset = |back: usize| libm::cos(FRAC_PI_2 * (back as f64 / 64.0).min(1.0)).powi(2) as f32;
    (1..=frames).rev().map(|back| 2.0 * samples[start] * offset(back) - samples[start + back]).collect()
}

/// Fades at constant power, however alike the two are. Plain sine and cosine would swell by 3 dB where they agree.
fn crossfade(from: &[f32], to: &[f32]) -> Vec<f32> {
    let likeness = (dot(from, to) / (dot(from, from) * dot(to, to)).sqrt().max(1e-20)).max(-0.5);
    let mix = |(frame, (&a, &b)): (usize, (&f32, &f32))| {
        let (rising, falling) = libm::sincos(FRAC_PI_2 * ease((frame as f64 + 0.5) / from.len() as f64));
        ((f64::from(a) * falling + f64::from(b) * rising) / (1.0 + 2.0 * likeness * rising * falling).sqrt()) as f32
    };
    from.iter().zip(to).enumerate().map(mix).collect()
}

/// From 0 to 1 with no slope at either end, so that a fade leaves no corner.
fn ease(progress: f64) -> f64 {
    progress * progress * (3.0 - 2.0 * progress)
}

fn rotate_and_sum(samples: &mut [f32], count: usize) {
    let (length, fade) = (samples.len(), samples.len() as f64 / (2 * count) as f64);
    let sum = |frame: usize| {
        let (mut sum, mut power) = (0.0, 0.0);
        for copy in 0..count {
            let place = (frame + copy * length / count) % length;
            let gain = ease(((place.min(length - 1 - place) as f64 + 0.5) / fade).min(1.0));
            sum += gain * f64::from(samples[place]);
            power += gain * gain;
        }
        (sum / power.sqrt()) as f32
    };
    let summed: Vec<f32> = (0..length).map(sum).collect();
    // Copies of a hum add up or cancel, where copies of noise keep their power.
    let gain = (dot(samples, samples) / dot(&summed, &summed).max(1e-20)).sqrt().min(4.0) as f32;
    samples.iter_mut().zip(summed).for_each(|(sample, summed)| *sample = summed * gain);
}
