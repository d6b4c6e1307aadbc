//! 16-bit samples, which are mostly read where they lie in the bank.

use dalsegno_format::bank::{Bank, Sample};
use dalsegno_format::run::{Run, Unrolling};

use super::Source;
use super::planar::channel_of;
use super::window::{Window, assemble};
use crate::simd::prefetch;

pub struct Pcm;

impl Pcm {
    /// Each channel from `frame` on, if a kernel can load all of the window from there. It asks the cache for them.
    #[inline(always)]
    pub fn in_place<'a>(planar: &'a [i16], sample: &Sample, frame: usize, window: &Window) -> Option<[&'a [i16]; 2]> {
        let left = channel_of(planar, sample, 0).get(frame..).filter(|left| left.len() >= window.reach)?;
        prefetch(left.as_ptr(), window.len);
        if sample.channels != 2 {
            return Some([left; 2]);
        }
        let right = &channel_of(planar, sample, 1)[frame..];
        prefetch(right.as_ptr(), window.len);
        Some([left, right])
    }
}

impl Source for Pcm {
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]) {
        let Some(sample) = bank.samples.get(run.sample as usize) else { return };
        let planar = bank.pcm(sample);
        fill_channel(channel_of(planar, sample, 0), &run.unrolling, first, left);
        if !right.is_empty() {
            fill_channel(channel_of(planar, sample, 1), &run.unrolling, first, right);
        }
    }
}

#[inline(always)]
fn fill_channel(frames: &[i16], unrolling: &Unrolling, first: i64, out: &mut [i16]) {
    assemble(unrolling, first, true, out, |_, frame, part| {
        let there = frames.get(frame..).unwrap_or_default();
        let (present, missing) = part.split_at_mut(part.len().min(there.len()));
        present.copy_from_slice(&there[..present.len()]);
        if !missing.is_empty() {
            missing.fill(0);
        }
    });
}
