//! What is the same for every stretcher, and is worked out once for all mixers.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use crate::fft::Fft;

pub const BINS: usize = 2048;

/// Frames in a grain, about 75 ms: longer ones double quick hits, and shorter ones muddle low chords.
const GRAIN: usize = 3584;

pub struct Tables {
    /// Hann windows of a whole grain, and of a half and a quarter for recordings at low rates.
    pub windows: [Vec<f32>; 3],
    /// Where each bin lies, from the lowest up. Every second one is stored as its mirror image.
    pub places: Vec<u16>,
    /// To be cloned, since it has scratch memory.
    pub fft: Fft,
}

impl Tables {
    /// Not for the audio thread: the first call builds them.
    pub fn get() -> &'static Self {
        static TABLES: LazyLock<Tables> =
            LazyLock::new(|| Tables { windows: windows(), places: places(), fft: Fft::new(BINS) });
        &TABLES
    }
}

fn windows() -> [Vec<f32>; 3] {
    let hann: Vec<_> = (0..GRAIN).map(|at| (0.5 - 0.5 * libm::cos(TAU * at as f64 / GRAIN as f64)) as f32).collect();
    [1, 2, 4].map(|stride| hann.iter().copied().step_by(stride).collect())
}

fn places() -> Vec<u16> {
    // The angle of each root, in halves of a bin, as the transform's passes split them.
    let split = |angles: Vec<usize>, pass: u32| -> Vec<usize> {
        angles.iter().flat_map(|&it| [it, it + (4_usize << pass)]).collect()
    };
    let mut places = vec![0; BINS];
    for (place, angle) in (0..).zip((0..BINS.ilog2()).fold(vec![1], split)) {
        places[angle.min(4 * BINS - angle) / 2] = place;
    }
    places
}
