//! A response cut into equal blocks, and the input that it is convolved with.

use std::ops::Range;

use crate::fft::{Fft, add_product};
use crate::plane::TINY;
use crate::simd::{Unit, vectorized};

/// One channel's convolution, a block at a time. Each block of input is transformed with the one before it, and the
/// second half of the result is the output.
pub struct Partitions {
    /// Frames in a block.
    size: usize,
    /// The spectrum of each block of the response.
    response: Box<[f32]>,
    /// A ring of the input's spectra, from `newest` on.
    inputs: Box<[f32]>,
    newest: usize,
    last_block: Box<[f32]>,
}

impl Partitions {
    /// `fft` has `size` bins.
    pub fn new(unit: Unit, fft: &mut Fft, size: usize, frames: &[f32]) -> Self {
        let mut response = vec![0.0; frames.len().div_ceil(size).max(1) * 2 * size];
        for (block, spectrum) in frames.chunks(size).zip(response.chunks_exact_mut(2 * size)) {
            spectrum[..block.len()].copy_from_slice(block);
            fft.forward(unit, spectrum);
            for value in spectrum {
                *value = if value.abs() > TINY { *value / size as f32 } else { 0.0 };
            }
        }
        let (inputs, last_block) = (vec![0.0; response.len()].into(), vec![0.0; size].into());
        Self { size, response: response.into(), inputs, newest: 0, last_block }
    }

    /// Blocks in the response.
    pub fn count(&self) -> usize {
        self.response.len() / (2 * self.size)
    }

    /// Takes the next block of input.
    pub fn push(&mut self, unit: Unit, fft: &mut Fft, block: &[f32]) {
        self.newest = self.newest.checked_sub(1).unwrap_or(self.count() - 1);
        let spectrum = &mut self.inputs[self.newest * 2 * self.size..][..2 * self.size];
        spectrum[..self.size].copy_from_slice(&self.last_block);
        spectrum[self.size..].copy_from_slice(block);
        self.last_block.copy_from_slice(block);
        fft.forward(unit, spectrum);
    }

    /// Adds what these blocks of the response give to the spectrum of the output.
    pub fn add_to(&self, unit: Unit, blocks: Range<usize>, sum: &mut [f32]) {
        let (len, count) = (2 * self.size, self.count());
        vectorized!(unit, simd => for block in blocks.start..blocks.end {
            let input = self.newest + block - if self.newest + block < count { 0 } else { count };
            add_product(simd, &self.response[block * len..][..len], &self.inputs[input * len..][..len], sum);
        });
    }
}
