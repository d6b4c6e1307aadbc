//! Finds loops, smooths rough ones, and measures and draws their seams.

mod find;
mod picture;
mod seam;
mod smooth;
#[cfg(test)]
mod tests;

pub use find::find;
pub use picture::picture;
pub use seam::{seam, tuning};
pub use smooth::{Smoothing, smooth};

use crate::buffer::Audio;

/// The two sides of a seam may differ by this share of their power (-40 dB) and need no cross-fade.
const ALIKE: f64 = 1e-4;

/// The cross-fade that [`auto`] makes, in seconds.
const AUTO_FADE: f64 = 0.1;

/// Gives `audio` the best loop, cross-faded if its seam could be heard. Returns whether there is one.
pub fn auto(audio: &mut Audio) -> bool {
    let Some(found) = find::search(audio) else { return false };
    audio.looped = Some(found.looped);
    if found.difference > ALIKE {
        smooth(audio, Smoothing::Crossfade(AUTO_FADE));
    }
    true
}

/// The loop of `audio`, if it has one that lies inside it.
fn sound_loop(audio: &Audio) -> Option<std::ops::Range<usize>> {
    audio.looped.clone().filter(|looped| !looped.is_empty() && looped.end <= audio.frames())
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

/// For each place in `signal`, the squared difference between `window` and what starts there, over the power of
/// both. It is 0 for a copy, near 1 for unrelated sound and 2 for the opposite. Both hold a slice for each channel.
fn differences(signal: &[&[f32]], window: &[&[f32]]) -> Vec<f64> {
    let (length, width) = (signal[0].len(), window[0].len());
    let size = length.next_power_of_two().max(2);
    let mut planner = realfft::RealFftPlanner::<f64>::new();
    let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
    let spectrum = |samples: &[f32]| {
        let (mut padded, mut bins) = (forward.make_input_vec(), forward.make_output_vec());
        padded.iter_mut().zip(samples).for_each(|(to, &from)| *to = from.into());
        forward.process(&mut padded, &mut bins).expect("the plan made the buffers");
        bins
    };
    let mut product = forward.make_output_vec();
    for (signal, window) in signal.iter().zip(window) {
        for ((sum, a), b) in product.iter_mut().zip(spectrum(signal)).zip(spectrum(window)) {
            *sum += a * b.conj();
        }
    }
    product[0].im = 0.0;
    product[size / 2].im = 0.0;
    let mut correlation = inverse.make_output_vec();
    inverse.process(&mut product, &mut correlation).expect("the plan made the buffers");

    let square = |frame: usize| signal.iter().map(|channel| f64::from(channel[frame]).powi(2)).sum::<f64>();
    let mut power = window.iter().map(|channel| dot(channel, channel)).sum::<f64>();
    power += (0..width - 1).map(square).sum::<f64>();
    let difference = |place: usize| {
        power += square(place + width - 1);
        let difference = 1.0 - 2.0 * correlation[place] / size as f64 / power.max(1e-20);
        power -= square(place);
        difference.max(0.0)
    };
    (0..=length - width).map(difference).collect()
}
