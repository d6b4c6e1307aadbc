//! Measures a loop: the click at its seam, and its tuning.

use super::{differences, dot, sound_loop};
use crate::buffer::Audio;

/// What [`seam`] gives for a seam that cannot be told from the sound around it.
const FLOOR: f64 = -96.0;

/// The frames on each side of the seam that show what is usual for the sound.
const CONTEXT: usize = 2048;

/// The order of the predictor. It follows a few partials, so that a click stands out under a loud tone.
const ORDER: usize = 8;

/// The click at the jump, in dB against the level of the sound, in the worst channel. -96 means none was found.
///
/// A linear predictor is fitted to each side of the seam. The click is how much worse it does on the first frames
/// after the jump than it does anywhere else nearby.
pub fn seam(audio: &Audio) -> Option<f64> {
    let looped = sound_loop(audio)?;
    let click = audio.channels.iter().map(|samples| click(&samples[looped.clone()])).fold(0.0, f64::max);
    Some((20.0 * libm::log10(click)).max(FLOOR))
}

fn click(pass: &[f32]) -> f64 {
    let context = pass.len().min(CONTEXT);
    let (before, after) = (&pass[pass.len() - context..], &pass[..context]);
    let filter = error_filter([before, after], ORDER.min(context / 4));
    let order = filter.len() - 1;
    let error = |window: &[f32]| window.iter().rev().zip(&filter).map(|(&x, a)| f64::from(x) * a).sum::<f64>().abs();
    let peak = |samples: &[f32]| samples.windows(order + 1).map(error).fold(0.0, f64::max);
    let across = [&before[context - order..], &after[..context.min(2)]].concat();
    let level = ((dot(before, before) + dot(after, after)) / (2 * context) as f64).sqrt();
    (peak(&across) - peak(before).max(peak(after))).max(0.0) / level.max(1e-10)
}

/// Burg's method over separate stretches: the weights that turn the signal into its prediction error.
fn error_filter(stretches: [&[f32]; 2], order: usize) -> Vec<f64> {
    let mut errors = stretches.map(|samples| samples.iter().map(|&x| [f64::from(x); 2]).collect::<Vec<_>>());
    // Without a floor 50 dB down, a pure tone would give a filter that magnifies a click many times.
    let floor = stretches.iter().map(|samples| dot(samples, samples)).sum::<f64>() * 1e-5 + 1e-20;
    let mut filter = vec![1.0];
    for _ in 0..order {
        let pairs = errors.iter().flat_map(|errors| errors.windows(2)).map(|pair| (pair[1][0], pair[0][1]));
        let (cross, power) = pairs.fold((0.0, floor), |(c, p), (f, b)| (c + f * b, p + f * f + b * b));
        let reflection = -2.0 * cross / power;
        let next = |pair: &[[f64; 2]]| [pair[1][0] + reflection * pair[0][1], pair[0][1] + reflection * pair[1][0]];
        errors = errors.map(|errors| errors.windows(2).map(next).collect());
        filter.push(0.0);
        filter = filter.iter().zip(filter.iter().rev()).map(|(a, mirrored)| a + reflection * mirrored).collect();
    }
    filter
}

/// How far looping moves the pitch, in cents, because the loop is not a whole number of the sound's periods.
/// `None` if there is no loop or no clear pitch.
pub fn tuning(audio: &Audio) -> Option<f64> {
    let looped = sound_loop(audio)?;
    // A short loop needs the sound around it to show its period.
    let first = looped.start.min(audio.frames().saturating_sub(2 * CONTEXT));
    let length = looped.len().clamp(2 * CONTEXT, 32 * CONTEXT).min(audio.frames() - first);
    let signal: Vec<_> = audio.channels.iter().map(|samples| &samples[first..first + length]).collect();
    let window: Vec<_> = signal.iter().map(|samples| &samples[..CONTEXT.min(length / 2).max(1)]).collect();
    let period = period(&differences(&signal, &window))?;
    let cycles = (looped.len() as f64 / period).round();
    (cycles >= 1.0).then(|| 1200.0 * libm::log2(cycles * period / looped.len() as f64))
}

/// The first lag at which the signal repeats, made exact by following it to ever higher multiples.
fn period(differences: &[f64]) -> Option<f64> {
    let dip = |lag: usize| {
        let &[before, at, after] = differences.get(lag.checked_sub(1)?..lag + 2)? else { return None };
        (at < before && at <= after).then(|| lag as f64 + 0.5 * (before - after) / (before - 2.0 * at + after))
    };
    let unlike = differences.iter().position(|&difference| difference > 0.5)?;
    let mut period = (unlike..differences.len().min(CONTEXT)).filter(|&lag| differences[lag] < 0.1).find_map(dip)?;
    for multiple in (1..).map(|power| f64::from(1 << power)) {
        let near = (period * multiple).round() as usize;
        let Some(lag) = [near, near - 1, near + 1].into_iter().find_map(dip) else { break };
        period = lag / multiple;
    }
    Some(period)
}
