//! The numbers of generators, and what they move.

use dalsegno_format::bank::{EnvelopeStage, ModTarget};

use crate::instrument::riff::{CENTS_PER_CENTIBEL, MOD_LFO, VIBRATO};

pub const COUNT: usize = 59;
pub const INSTRUMENT: u16 = 41;
pub const KEYS: u16 = 43;
pub const VELOCITIES: u16 = 44;
pub const SAMPLE: u16 = 53;

/// What a generator or a modulator moves, and what one of its units is there.
pub fn target(generator: u16) -> Option<(ModTarget, f32)> {
    use EnvelopeStage::*;
    use ModTarget::*;
    Some(match generator {
        0 => (Start, 1.0),
        4 => (Start, 32_768.0),
        5 => (LfoPitch(MOD_LFO), 1.0),
        6 => (LfoPitch(VIBRATO), 1.0),
        7 => (EnvelopePitch(1), 1.0),
        8 => (Cutoff, 1.0),
        9 => (Resonance, 0.1),
        10 => (LfoCutoff(MOD_LFO), 1.0),
        11 => (EnvelopeCutoff(1), 1.0),
        13 => (LfoGain(MOD_LFO), 0.1),
        15 => (Chorus, 0.001),
        16 => (Reverb, 0.001),
        17 => (Pan, 0.002),
        21 => (LfoDelayCents(MOD_LFO), 1.0),
        22 => (LfoFrequencyCents(MOD_LFO), 1.0),
        23 => (LfoDelayCents(VIBRATO), 1.0),
        24 => (LfoFrequencyCents(VIBRATO), 1.0),
        25..=28 => (StageCents(1, [Delay, Attack, Hold, Decay][usize::from(generator - 25)]), 1.0),
        29 => (Stage(1, Sustain), -0.001),
        30 => (StageCents(1, Release), 1.0),
        33..=36 => (StageCents(0, [Delay, Attack, Hold, Decay][usize::from(generator - 33)]), 1.0),
        37 => (StageCents(0, Sustain), -CENTS_PER_CENTIBEL),
        38 => (StageCents(0, Release), 1.0),
        48 => (Attenuation, 0.1),
        51 => (Tune, 100.0),
        52 => (Tune, 1.0),
        _ => return None,
    })
}
