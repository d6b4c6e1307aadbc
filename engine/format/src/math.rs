//! Short polynomials in place of the platform's functions: they give the same bits everywhere, and they inline.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

/// Doublings of amplitude in one dB.
pub const OCTAVES_PER_DB: f32 = 0.166_096_4;

/// Octaves in one cent.
pub const OCTAVES_PER_CENT: f32 = 1.0 / 1200.0;

/// Like `clamp`, but NaN becomes `low`.
#[inline]
pub fn bounded(value: f32, low: f32, high: f32) -> f32 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}

/// A count of frames as a float. Going through `i64` is one instruction, where `u64` takes a branch.
#[inline]
pub fn float(frames: u64) -> f32 {
    frames as i64 as f32
}

/// Two to the power of `x`, within 3 parts in 10 million, and exact at whole numbers. `x` counts as at most ±60.
#[inline]
pub fn exp2(x: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = bounded(x, -60.0, 60.0);
    let rounded = x + ROUNDER;
    let y = (x - (rounded - ROUNDER)) * LN_2;
    let y2 = y * y;
    let high = (1.0 / 24.0 + y * (1.0 / 120.0)) + y2 * (1.0 / 720.0);
    let series = 1.0 + (y + (y2 * (0.5 + y * (1.0 / 6.0)) + y2 * y2 * high));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// The base-2 logarithm, within 2e-6. Anything below 1e-18 counts as that.
#[inline]
pub fn log2(x: f32) -> f32 {
    let bits = bounded(x, 1e-18, 1e18).to_bits() as i32;
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((bits - (exponent << 23)) as u32);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let s2 = s * s;
    exponent as f32 + s * (2.0 / LN_2) * (1.0 + s2 * (1.0 / 3.0 + s2 * (0.2 + s2 * (1.0 / 7.0))))
}

/// The sine of `x` right angles, for `x` from -1 to 1.
#[inline]
pub fn sine(x: f32) -> f32 {
    let y = x * FRAC_PI_2;
    let y2 = y * y;
    let high = -1.0 / 5040.0 + y2 * (1.0 / 362_880.0 - y2 * (1.0 / 39_916_800.0));
    y * (1.0 + y2 * (-1.0 / 6.0 + y2 * (1.0 / 120.0 + y2 * high)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(measured: impl Into<f64>, expected: f64, tolerance: f64) {
        let measured = measured.into();
        assert!((measured - expected).abs() <= tolerance, "{measured} is not within {tolerance} of {expected}");
    }

    #[test]
    fn the_polynomials_are_as_close_as_they_say() {
        for step in -4000..=4000 {
            let x = step as f32 / 199.0;
            assert_near(f64::from(exp2(x)) / libm::exp2(x.into()), 1.0, 3e-7);
            assert_near(log2(libm::exp2f(x)), x.into(), 2e-6);
            assert_near(sine(x / 20.2), libm::sin(f64::from(x / 20.2) * std::f64::consts::FRAC_PI_2), 3e-7);
        }
        assert_eq!([-3.0, 0.0, 5.0].map(exp2), [0.125, 1.0, 32.0]);
    }
}
