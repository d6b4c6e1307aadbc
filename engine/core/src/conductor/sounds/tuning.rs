//! Fitting a sound's pitch to the tones of the music.

use dalsegno_format::bank::{Index, Tuning};

/// The cents that take a sample, which is already moved by `cents`, to the nearest of the tones. A tie goes down.
/// `tones` has a bit for each pitch class, from C.
pub fn cents_to_nearest(tuning: &Tuning, sample: Index, cents: f32, tones: u16) -> Option<f32> {
    let key = tuning.roots.iter().find(|(own, _)| *own == sample)?.1 + cents / 100.0;
    let below = libm::floorf(key.clamp(-1000.0, 1000.0)) as i32;
    let near = (below - 6..=below + 7).filter(|it| tones >> it.rem_euclid(12) & 1 == 1).map(|it| it as f32 - key);
    near.reduce(|best, it| if it.abs() < best.abs() { it } else { best }).map(|semitones| 100.0 * semitones)
}
