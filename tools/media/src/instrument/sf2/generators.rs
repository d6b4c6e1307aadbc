//! Turns generators into a zone. Numbers are those of the specification's section 8.1.2.

use dalsegno_format::bank::{EnvelopeShape, EnvelopeStage, Looping, ModTarget, Modulator, Zone};

use super::layers::{Group, Layer};
use super::modulators;
use super::samples::Header;
use crate::instrument::riff::{CENTS_PER_CENTIBEL, MOD_LFO, VIBRATO, round_off, zone_at_zero};

pub const COUNT: usize = 59;
pub const INSTRUMENT: u16 = 41;
pub const KEYS: u16 = 43;
pub const VELOCITIES: u16 = 44;
pub const SAMPLE: u16 = 53;

const CUTOFF: usize = 8;
const FIXED_KEY: usize = 46;
const FIXED_VELOCITY: usize = 47;
const ATTENUATION: usize = 48;
const LOOP_MODE: usize = 54;
const KEY_TRACKING: usize = 56;
const EXCLUSIVE_CLASS: usize = 57;
const ROOT: usize = 58;
/// Fine and coarse offsets.
const END: [usize; 2] = [1, 12];
const LOOP_START: [usize; 2] = [2, 45];
const LOOP_END: [usize; 2] = [3, 50];
/// The delays and times, which start at a millisecond.
const TIMES: [usize; 12] = [21, 23, 25, 26, 27, 28, 30, 33, 34, 35, 36, 38];
/// What a preset may not change.
const INSTRUMENT_ONLY: [u16; 13] = [0, 1, 2, 3, 4, 12, 45, 46, 47, 50, 54, 57, 58];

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

/// The zone that an instrument's layer makes inside a preset's, in that order.
pub fn zone(levels: [(&Group, &Layer); 2], sample: &Header) -> Zone {
    let values = sum(levels);
    let as_key = |generator: usize| u8::try_from(values[generator]).ok().filter(|key| *key < 128);
    let mut zone = zone_at_zero(sample.index, as_key(ROOT).unwrap_or(sample.root), EnvelopeShape::Convex);
    [zone.keys, zone.velocities] = levels[0].1.shared_ranges(levels[1].1);
    (zone.fixed_key, zone.fixed_velocity) = (as_key(FIXED_KEY), as_key(FIXED_VELOCITY));
    zone.key_tracking = values[KEY_TRACKING] as f32;
    zone.group = u32::from(values[EXCLUSIVE_CLASS] as u16);
    zone.off_by = zone.group;
    zone.patch.tune = f32::from(sample.correction);
    for (generator, value) in (0..).zip(values) {
        if let Some((target, unit)) = target(generator) {
            // E-mu's hardware takes off 0.4 dB for each dB asked for here, and SoundFonts are voiced for that.
            let unit = if usize::from(generator) == ATTENUATION { 0.4 * unit } else { unit };
            zone.patch.change(target, value as f32 * unit);
        }
    }

    zone.modulators = modulators::merge(levels);
    let (hold, decay) = (EnvelopeStage::Hold, EnvelopeStage::Decay);
    for (generator, envelope, stage) in [(31, 1, hold), (32, 1, decay), (39, 0, hold), (40, 0, decay)] {
        let per_key = -values[generator] as f32;
        zone.modulators.extend(Modulator::key_tracking(ModTarget::StageCents(envelope, stage), 60, per_key));
    }
    round_off(&mut zone);

    let moved = |frame: i64, [fine, coarse]: [usize; 2]| {
        (frame + i64::from(values[fine]) + i64::from(values[coarse]) * 32_768).clamp(0, i64::from(sample.frames)) as u32
    };
    zone.end = Some(moved(i64::from(sample.frames), END)).filter(|end| *end < sample.frames);
    let looped = moved(sample.loop_points[0], LOOP_START)..moved(sample.loop_points[1], LOOP_END);
    zone.looping = match values[LOOP_MODE] & 3 {
        1 if !looped.is_empty() => Looping::Forever,
        3 if !looped.is_empty() => Looping::UntilRelease,
        _ => Looping::Off,
    };
    zone.looped = Some(looped).filter(|looped| zone.looping != Looping::Off && *looped != sample.looped());
    zone
}

/// An instrument's values replace the defaults, and a preset's add to them.
fn sum([(instrument, inner), (preset, outer)]: [(&Group, &Layer); 2]) -> [i32; COUNT] {
    let mut values = [0; COUNT];
    TIMES.iter().for_each(|&time| values[time] = -12_000);
    [values[CUTOFF], values[KEY_TRACKING]] = [13_500, 100];
    [values[FIXED_KEY], values[FIXED_VELOCITY], values[ROOT]] = [-1; 3];
    for &(number, value) in instrument.global.generators.iter().chain(&inner.generators) {
        values[usize::from(number)] = i32::from(value);
    }
    let mut added = [0; COUNT];
    for &(number, value) in preset.global.generators.iter().chain(&outer.generators) {
        if !INSTRUMENT_ONLY.contains(&number) {
            added[usize::from(number)] = i32::from(value);
        }
    }
    std::array::from_fn(|number| values[number] + added[number])
}
