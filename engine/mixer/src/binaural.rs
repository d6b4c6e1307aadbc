//! Turns the ambisonic planes into two ears, by the filters of a measured head.
//!
//! The head is symmetric, so one filter for each harmonic serves both ears: the right takes away what the left adds of
//! those that change sign from left to right.
//!
//! The filters are fitted by `tools/bench/src/bin/head.rs` to the KEMAR measurements of Bill Gardner and Keith Martin,
//! copyright 1994 MIT Media Laboratory, which are free for any use that cites those authors.

use dalsegno_format::QUANTUM;

use crate::fft::Fft;
use crate::layout::HARMONICS;
use crate::partitions::Partitions;
use crate::polyphase::resample_response;
use crate::signal::Signal;
use crate::simd::{Unit, vectorized};

/// For each harmonic, the left ear's 128 taps at 44,100 Hz, as little-endian 16,384ths.
static HEAD: &[u8; HARMONICS * 128 * 2] = include_bytes!("head.bin");
/// A bit for each harmonic that changes sign.
const ODD: u16 = 0b0000_1110_0011_0010;

pub struct Binaural {
    fft: Fft,
    /// Each with the quanta until its input has left it.
    filters: Box<[(Partitions, usize)]>,
}

impl Binaural {
    pub fn new(unit: Unit, rate: u32) -> Self {
        let mut fft = Fft::new(QUANTUM);
        let filter = |bytes: &[u8]| {
            let taps: Vec<_> =
                bytes.as_chunks().0.iter().map(|tap| f32::from(i16::from_le_bytes(*tap)) / 16384.0).collect();
            (Partitions::new(unit, &mut fft, QUANTUM, &resample_response(&taps, 44_100, rate)), 0)
        };
        let filters = HEAD.chunks(HEAD.len() / HARMONICS).map(filter).collect();
        Self { fft, filters }
    }

    /// Adds what the ears hear of the planes after the first two to those two.
    pub fn process(&mut self, unit: Unit, bus: &mut Signal) {
        if bus.live() >> 2 == 0 && !self.rings() {
            return;
        }
        let mut sums = [[0.0; 2 * QUANTUM]; 2];
        for (harmonic, (filter, awake)) in self.filters.iter_mut().enumerate() {
            *awake = if bus.is_live(2 + harmonic) { filter.count() + 2 } else { awake.saturating_sub(1) };
            if *awake > 0 {
                let plane = &mut bus.planes_mut()[2 + harmonic];
                vectorized!(unit, simd => plane.tame(simd));
                filter.push(unit, &mut self.fft, &plane[..QUANTUM]);
                filter.add_to(unit, 0..filter.count(), &mut sums[usize::from(ODD >> harmonic & 1)]);
            }
        }
        sums.iter_mut().for_each(|sum| self.fft.inverse(unit, sum));
        let ([even, odd], ears) = (&sums, bus.front_mut());
        for frame in 0..QUANTUM {
            ears[0][frame] += even[QUANTUM + frame] + odd[QUANTUM + frame];
            ears[1][frame] += even[QUANTUM + frame] - odd[QUANTUM + frame];
        }
    }

    pub fn rings(&self) -> bool {
        self.filters.iter().any(|(_, awake)| *awake > 0)
    }
}
