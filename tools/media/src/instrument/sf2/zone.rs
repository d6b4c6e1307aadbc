//! Turns generators into a zone. Numbers are those of the specification's section 8.1.2.

use dalsegno_format::bank::{EnvelopeShape, EnvelopeStage, Looping, ModTarget, Modulator, Zone};

use super::generators::{COUNT, target};
use super::layers::{Group, Layer};
use super::modulators;
use super::samples::Header;
use crate::instrument::riff::{round_off, zone_at_zero};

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

/// The zone that an instrument's layer makes inside a preset's, in that order, and what was wrong with its loop.
pub fn zone(levels: [(&Group, &Layer); 2], sample: &Header) -> (Zone, Option<&'static str>) {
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

    let [(instrument, inner), (preset, outer)] = levels;
    zone.modulators =
        modulators::merge([&instrument.global, inner, &preset.global, outer].map(|it| &it.modulators[..]));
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
    let ([first, last], fault) = mended(sample.loop_points, sample.frames.into());
    let looped = moved(first, LOOP_START)..moved(last, LOOP_END);
    let fault = if looped.is_empty() { Some("loops that are empty are not played") } else { fault };
    zone.looping = match values[LOOP_MODE] & 3 {
        1 if !looped.is_empty() => Looping::Forever,
        3 if !looped.is_empty() => Looping::UntilRelease,
        _ => Looping::Off,
    };
    zone.looped = Some(looped).filter(|looped| zone.looping != Looping::Off && *looped != sample.looped());
    (zone, fault.filter(|_| values[LOOP_MODE] & 1 == 1))
}

/// A sample's loop points as FluidSynth mends them: put in order, and each that is outside moved to its own end.
fn mended([first, last]: [i64; 2], frames: i64) -> ([i64; 2], Option<&'static str>) {
    let inside = |point: i64| Some(point).filter(|point| (0..=frames).contains(point));
    let points = [inside(first.min(last)).unwrap_or(0), inside(first.max(last)).unwrap_or(frames)];
    if first == last || points == [first, last] {
        ([first, last], None)
    } else {
        (points, Some("loop points that are swapped or lie outside their sample were mended"))
    }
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
