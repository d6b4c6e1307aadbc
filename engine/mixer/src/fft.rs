//! The Fourier transform for convolution, which gives the same bits on every vector unit. Libraries choose their
//! algorithm by the processor, and so do not.
//!
//! `2n` real frames are taken as a polynomial modulo `x^2n + 1`, which is the same as `n` complex numbers modulo
//! `x^n - i`: the first half of the frames are the real parts, and the second half the imaginary ones. Each pass splits
//! a modulus `x^2h - w²` into `x^h - w` and `x^h + w`. Products of spectra are then convolutions, with nothing to
//! unpack. The bins come in no useful order, and need none.
//!
//! Every pass reads the two halves of its input and interleaves its results, so all passes are one loop over whole
//! vectors, and each lane's arithmetic is the same at any width.

use std::f64::consts::{FRAC_PI_2, PI};

use fearless_simd::prelude::*;

use crate::simd::{LANES, Unit, Vector, load, store, vectorized};

/// Transforms `2n` frames, in place, to and from the real parts of `n` bins followed by their imaginary parts.
#[derive(Clone)]
pub struct Fft {
    /// For each pass, the cosines and sines of its `w`, which repeat along the butterflies.
    twiddles: Box<[[Box<[f32]>; 2]]>,
    spare: Box<[f32]>,
}

impl Fft {
    /// `bins` is a power of two, and at least 32.
    pub fn new(bins: usize) -> Self {
        let (mut angles, mut twiddles) = (vec![FRAC_PI_2], Vec::new());
        for _ in 0..bins.ilog2() {
            let table = |part: fn(f64) -> f64| {
                angles.iter().cycle().take(angles.len().max(LANES)).map(|angle| part(angle / 2.0) as f32).collect()
            };
            twiddles.push([table(libm::cos), table(libm::sin)]);
            angles = angles.iter().flat_map(|angle| [angle / 2.0, angle / 2.0 + PI]).collect();
        }
        Self { twiddles: twiddles.into(), spare: vec![0.0; 2 * bins].into() }
    }

    pub fn forward(&mut self, unit: Unit, values: &mut [f32]) {
        self.run(unit, values, false);
    }

    /// The frames come back `n` times as large.
    pub fn inverse(&mut self, unit: Unit, values: &mut [f32]) {
        self.run(unit, values, true);
    }

    fn run(&mut self, unit: Unit, values: &mut [f32], inverse: bool) {
        let (mut from, mut to, passes) = (values, &mut *self.spare, self.twiddles.len());
        for pass in 0..passes {
            if inverse {
                vectorized!(unit, simd => join(simd, &self.twiddles[passes - 1 - pass], from, to));
            } else {
                vectorized!(unit, simd => split(simd, &self.twiddles[pass], from, to));
            }
            std::mem::swap(&mut from, &mut to);
        }
        if passes % 2 == 1 {
            to.copy_from_slice(from);
        }
    }
}

#[inline(always)]
fn split<S: Vector>(simd: S, [cosines, sines]: &[Box<[f32]>; 2], from: &[f32], to: &mut [f32]) {
    let (half, last) = (from.len() / 4, cosines.len() - 1);
    let (real, imaginary) = from.split_at(2 * half);
    let ((a_re, b_re), (a_im, b_im)) = (real.split_at(half), imaginary.split_at(half));
    let (to_re, to_im) = to.split_at_mut(2 * half);
    for at in (0..half).step_by(S::WIDTH) {
        let (cos, sin) = (vector(simd, cosines, at & last), vector(simd, sines, at & last));
        let (re, im) = (vector(simd, b_re, at), vector(simd, b_im, at));
        for (a, turned, to) in [(a_re, re * cos - im * sin, &mut *to_re), (a_im, re * sin + im * cos, &mut *to_im)] {
            let (early, late) = (vector(simd, a, at) + turned).interleave(vector(simd, a, at) - turned);
            store(early, to, 2 * at);
            store(late, to, 2 * at + S::WIDTH);
        }
    }
}

#[inline(always)]
fn join<S: Vector>(simd: S, [cosines, sines]: &[Box<[f32]>; 2], from: &[f32], to: &mut [f32]) {
    let (half, last) = (from.len() / 4, cosines.len() - 1);
    let ((real, imaginary), (to_re, to_im)) = (from.split_at(2 * half), to.split_at_mut(2 * half));
    for at in (0..half).step_by(S::WIDTH) {
        let (cos, sin) = (vector(simd, cosines, at & last), vector(simd, sines, at & last));
        let (p_re, q_re) = vector(simd, real, 2 * at).deinterleave(vector(simd, real, 2 * at + S::WIDTH));
        let (p_im, q_im) = vector(simd, imaginary, 2 * at).deinterleave(vector(simd, imaginary, 2 * at + S::WIDTH));
        let (re, im) = (p_re - q_re, p_im - q_im);
        store(p_re + q_re, to_re, at);
        store(p_im + q_im, to_im, at);
        store(re * cos + im * sin, to_re, half + at);
        store(im * cos - re * sin, to_im, half + at);
    }
}

#[inline(always)]
fn vector<S: Vector>(simd: S, values: &[f32], at: usize) -> S::f32s {
    load(simd, values, at)
}

/// Adds the product of two spectra to `sum`.
#[inline(always)]
pub fn add_product<S: Vector>(simd: S, a: &[f32], b: &[f32], sum: &mut [f32]) {
    let bins = sum.len() / 2;
    let ((a_re, a_im), (b_re, b_im), (sum_re, sum_im)) = (a.split_at(bins), b.split_at(bins), sum.split_at_mut(bins));
    let a = a_re.chunks_exact(S::WIDTH).zip(a_im.chunks_exact(S::WIDTH));
    let b = b_re.chunks_exact(S::WIDTH).zip(b_im.chunks_exact(S::WIDTH));
    let sums = sum_re.chunks_exact_mut(S::WIDTH).zip(sum_im.chunks_exact_mut(S::WIDTH));
    for (((a_re, a_im), (b_re, b_im)), (sum_re, sum_im)) in a.zip(b).zip(sums) {
        let (a_re, a_im) = (S::f32s::from_slice(simd, a_re), S::f32s::from_slice(simd, a_im));
        let (b_re, b_im) = (S::f32s::from_slice(simd, b_re), S::f32s::from_slice(simd, b_im));
        (S::f32s::from_slice(simd, sum_re) + (a_re * b_re - a_im * b_im)).store_slice(sum_re);
        (S::f32s::from_slice(simd, sum_im) + (a_re * b_im + a_im * b_re)).store_slice(sum_im);
    }
}
