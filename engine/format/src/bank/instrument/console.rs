//! Envelopes as the PlayStation stores them.

use super::patch::{Envelope, EnvelopeShape};
use crate::math::{bounded, log2};

/// The console's envelopes step this many times a second.
pub const CONSOLE_CLOCK: u64 = 44_100;

/// The two ADSR words that come nearest to an envelope. The console has no delay and no hold.
pub fn console_words(envelope: &Envelope) -> [u16; 2] {
    let ticks = |seconds: f32| bounded(seconds, 0.0, Envelope::LONGEST) * CONSOLE_CLOCK as f32;
    // A straight fall from the top lasts 2^(shift + 1) ticks, and that is also an exponential fall's time constant.
    let shift = |ticks: f32, most: f32| bounded(log2(ticks) - 0.5, 0.0, most) as u16;
    // A rise lasts 2^(shift + 4) / (7 - step) ticks.
    let rise = log2(ticks(envelope.attack).max(1.0));
    let miss = |rate: &u16| (f32::from(rate / 4 + 4) - log2(f32::from(7 - rate % 4)) - rise).abs();
    let attack = (0..27 * 4).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(0);

    let in_decibels = envelope.shape == EnvelopeShape::Decibels;
    let sustain = bounded(envelope.sustain, 0.0, 1.0);
    let level = bounded(sustain * 16.0 - 0.5, 0.0, 15.0) as u16;
    // 96 dB is 11 time constants.
    let time_constants = if in_decibels { 11.05 } else { -log2(f32::from(level + 1) / 16.0) * std::f32::consts::LN_2 };
    let decay = if level == 15 { 15 } else { shift(ticks(envelope.decay) / time_constants, 26.0) };
    // The decay cannot go below a sixteenth, so an envelope that dies away goes on falling in the sustain phase.
    let held = if sustain < 1.0 / 32.0 { 0xc000 | decay << 8 } else { 0x1fc0 };
    let release = match envelope.shape {
        EnvelopeShape::Decibels => 0x20 | shift(ticks(envelope.release) / time_constants, 26.0),
        EnvelopeShape::Timed => shift(ticks(envelope.release) / sustain.max(0.5), 26.0),
        EnvelopeShape::Linear | EnvelopeShape::Convex => shift(ticks(envelope.release), 26.0),
    };
    [attack << 8 | decay.min(15) << 4 | level, held | release]
}
