//! Fits finished frames to other speakers than they were mixed for.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::layout::{Layout, MAX_CHANNELS};

/// Fits frames of one layout to the speakers of another.
///
/// A speaker that is lacking gives its signal to the nearest, 3 dB down if it must share or go to the front, as
/// BS.775 has it. The LFE is dropped.
#[derive(Clone, Copy, Debug)]
pub struct Remix {
    /// For each channel that goes out, its share of each that comes in.
    shares: [[f32; MAX_CHANNELS]; MAX_CHANNELS],
}

impl Remix {
    /// From frames of `from` to frames of `to`.
    pub fn new(from: Layout, to: Layout) -> Self {
        // The bits of a channel mask.
        const FRONT: u32 = 0x3;
        const CENTRE: u32 = 0x4;
        const LFE: u32 = 0x8;
        const BACK: u32 = 0x30;
        const LEFTS: u32 = 0x211;
        let speakers = |mask: u32| (0..11).map(|bit| 1 << bit).filter(move |speaker| mask & speaker != 0);
        let has = if to == Layout::Mono { FRONT } else { to.mask() };
        let mut shares = [[0.0; MAX_CHANNELS]; MAX_CHANNELS];
        for (input, speaker) in speakers(from.mask()).enumerate() {
            let side = if speaker & LEFTS != 0 { LEFTS } else { !LEFTS };
            let (takers, share) = match speaker {
                _ if from == Layout::Mono => (FRONT, 1.0),
                _ if has & speaker != 0 => (speaker, 1.0),
                CENTRE => (FRONT, FRAC_1_SQRT_2),
                LFE => (0, 0.0),
                _ if has & BACK != 0 => (BACK & side, 1.0),
                _ => (FRONT & side, FRAC_1_SQRT_2),
            };
            for (output, _) in speakers(has).enumerate().filter(|(_, speaker)| speaker & takers != 0) {
                if to == Layout::Mono { shares[0][input] += 0.5 * share } else { shares[output][input] = share }
            }
        }
        Self { shares }
    }

    /// One channel of what a frame becomes, within full scale.
    #[inline]
    pub fn channel(&self, frame: &[f32], channel: usize) -> f32 {
        frame.iter().zip(self.shares[channel]).map(|(sample, share)| sample * share).sum::<f32>().clamp(-1.0, 1.0)
    }
}
