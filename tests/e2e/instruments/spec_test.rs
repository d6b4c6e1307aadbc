//! The 22 tests of S. Christian Collins's SoundFont bank, against what its text promises and against FluidSynth.
//! Times are those of its MIDI file.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::*;

fn font() -> Option<PathBuf> {
    corpus("soundfont-spec-test/sf_spec_test.sf2")
}

/// Ours, and FluidSynth's.
fn renderings() -> Option<&'static [Rendering; 2]> {
    static BOTH: LazyLock<Option<[Rendering; 2]>> = LazyLock::new(|| {
        let (font, midi) = (font()?, corpus("soundfont-spec-test/sf_spec_test.mid")?);
        Some([played(&midi, &font, dry(301.0)), fluidsynth(&midi, &font, 301.0)?])
    });
    BOTH.as_ref()
}

#[track_caller]
fn assert_all_near(measured: &[f64], expected: &[f64], tolerance: f64, source: &str) {
    let near = measured.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && measured.len() == expected.len(), "{measured:.2?} is not, as {source}, {expected:.2?}");
}

#[track_caller]
fn as_promised(measure: impl Fn(&Rendering) -> Vec<f64>, expected: &[f64], tolerance: f64) {
    if let Some([ours, _]) = renderings() {
        assert_all_near(&measure(ours), expected, tolerance, "promised");
    }
}

#[track_caller]
fn as_fluidsynth(measure: impl Fn(&Rendering) -> Vec<f64>, tolerance: f64) {
    if let Some([ours, theirs]) = renderings() {
        assert_all_near(&measure(ours), &measure(theirs), tolerance, "on FluidSynth");
    }
}

#[track_caller]
fn as_both(measure: impl Fn(&Rendering) -> Vec<f64>, expected: &[f64], tolerance: f64) {
    as_promised(&measure, expected, tolerance);
    as_fluidsynth(&measure, tolerance);
}

fn around(audio: &Rendering, time: f64, length: f64) -> &[f32] {
    audio.during(time - length / 2.0..time + length / 2.0)
}

/// The levels around some times, in dB above the first.
fn levels(times: impl IntoIterator<Item = f64> + Clone, length: f64) -> impl Fn(&Rendering) -> Vec<f64> {
    move |audio| {
        let levels: Vec<f64> = times.clone().into_iter().map(|time| level(around(audio, time, length))).collect();
        levels.iter().map(|level| (level - levels[0]).max(-70.0)).collect()
    }
}

/// The pitches around some times, in cents above the first.
fn pitches(times: impl IntoIterator<Item = f64> + Clone, length: f64) -> impl Fn(&Rendering) -> Vec<f64> {
    move |audio| {
        let pitches: Vec<f64> = times.clone().into_iter().map(|time| pitch(around(audio, time, length))).collect();
        pitches.iter().map(|hz| cents(*hz, pitches[0])).collect()
    }
}

/// The middles of a row of notes, which come every half second.
fn row(first: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    every(first + 0.2, 0.5, count)
}

fn every(first: f64, step: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |index| first + step * f64::from(index))
}

#[test]
fn test_01_volume_envelope() {
    let times = [4.0, 2.0, 3.0, 4.5625, 5.5, 6.75];
    as_promised(levels(times, 0.02), &[0.0, -70.0, -6.02, -6.0, -12.0, -36.0], 0.3);
    // FluidSynth takes 0.96 dB for each dB of sustain.
    as_fluidsynth(levels(times, 0.02), 0.7);
}

#[test]
fn test_02_modulation_envelope() {
    let times = [10.0, 12.0, 11.0, 12.75, 14.0, 14.75];
    let shares = |audio: &Rendering| {
        let cents = pitches(times, 0.04)(audio);
        cents.iter().map(|cent| cent / cents[1]).collect()
    };
    as_both(shares, &[0.0, 1.0, 0.875, 0.75, 0.5, 0.25], 0.01);
}

#[test]
fn test_03_key_number_to_decay() {
    let fall = |audio: &Rendering, start: f64| levels([start + 0.02, start + 0.07], 0.02)(audio)[1];
    as_fluidsynth(|audio| [17.5, 18.5, 19.5, 21.0, 24.0].map(|start| fall(audio, start)).to_vec(), 0.5);
    as_promised(
        |audio| vec![fall(audio, 18.5) / fall(audio, 19.5), fall(audio, 19.5) / fall(audio, 21.0)],
        &[2.0; 2],
        0.1,
    );
}

#[test]
fn test_04_key_number_to_hold() {
    let held = |audio: &Rendering, (start, end): (f64, f64)| {
        let note = audio.during(start..end - 0.01);
        let top = peak(note);
        note.iter().rposition(|sample| sample.abs() > 0.8 * top).unwrap() as f64 / RATE as f64
    };
    let notes = [(31.5, 32.5), (32.5, 33.5), (33.5, 34.5), (34.5, 36.5), (36.5, 40.0)];
    as_fluidsynth(|audio| notes.map(|note| held(audio, note)).to_vec(), 0.01);
    as_promised(
        |audio| notes.windows(2).map(|two| held(audio, two[1]) / held(audio, two[0])).collect(),
        &[2.0; 4],
        0.15,
    );
}

#[test]
fn test_05_modulation_lfo() {
    for start in [42.25, 46.75] {
        as_promised(levels(every(start, 0.0625, 5), 0.0091), &[0.0, 5.8, 0.0, -5.8, 0.0], 0.6);
        // FluidSynth 2.3 never lets this LFO raise the level, so only the lower half of the wave can be compared.
        as_fluidsynth(levels([start, start + 0.125, start + 0.1875, start + 0.25], 0.0091), 0.6);
    }
}

#[test]
fn test_06_vibrato_lfo() {
    // The swing is an octave, and this is a hundredth of it.
    as_fluidsynth(pitches(every(51.5625, 0.125, 8), 0.04), 12.0);
}

#[test]
fn test_07_modulation_wheel_to_vibrato() {
    as_both(pitches(every(56.5625, 0.125, 4), 0.04), &[0.0, -93.0, 0.0, -93.0], 4.0);
}

#[test]
fn test_08_scale_tuning_and_root_key() {
    as_both(pitches([61.25, 62.25, 63.25], 0.3), &[0.0; 3], 0.1);
}

#[test]
fn test_09_filter_cutoff() {
    // The twentieth note is at 20 kHz, where we have no filter and FluidSynth still has one.
    as_fluidsynth(levels(every(74.7, -0.5, 19), 0.3), 0.3);
}

#[test]
fn test_10_filter_resonance() {
    as_fluidsynth(levels(row(77.5, 12), 0.3), 1.0);
}

#[test]
fn test_11_attenuation() {
    as_both(levels(row(85.5, 7), 0.3), &[0.0, -2.0, -4.0, -6.0, -8.0, -10.0, -12.0], 0.05);
}

#[test]
fn test_12_negative_attenuation() {
    as_promised(levels(row(91.0, 7), 0.3), &[0.0; 7], 0.05);
    // FluidSynth 2.3 plays the last note 0.4 dB lower than promised.
    as_fluidsynth(levels(row(91.0, 6), 0.3), 0.05);
}

#[test]
fn test_13_velocity_to_attenuation() {
    let velocities = [127.0, 111.0, 95.0, 79.0, 63.0, 47.0, 31.0, 15.0_f64];
    for (start, range) in [(97.5, 96.0), (103.5, 144.0), (109.5, 48.0), (121.5, 0.0)] {
        as_both(levels(row(start, 8), 0.3), &velocities.map(|v| range / 96.0 * 40.0 * (v / 127.0).log10()), 0.1);
    }
    as_promised(levels(row(115.5, 8), 0.3), &velocities.map(|v| (96.0 * (v / 127.0 - 1.0)).max(-70.0)), 0.1);
    // FluidSynth divides by 128 where we divide by 127, so its straight line is 0.8% shallower.
    as_fluidsynth(levels(row(115.5, 8), 0.3), 0.5);
}

#[test]
fn test_14_velocity_to_cutoff() {
    for start in [128.5, 140.5, 146.5, 152.5] {
        as_both(levels(row(start, 8), 0.3), &[0.0; 8], 0.1);
    }
    as_fluidsynth(levels(row(134.5, 8), 0.3), 0.3);
}

#[test]
fn test_15_modulation_wheel_to_cutoff() {
    as_fluidsynth(levels(every(159.2, 0.4, 10), 0.3), 0.5);
}

#[test]
fn test_16_sample_offset() {
    as_fluidsynth(levels(every(165.65, 0.1, 5).chain(every(167.15, 0.1, 5)), 0.1), 0.7);
}

/// The level of what an effect adds to each of four notes, in dB above the last.
fn sends(keys: [u8; 4], controller: u8, values: [u8; 4]) -> Option<Vec<f64>> {
    let font = font()?;
    let wet = |(key, value)| {
        let midi = Midi::new().control(0.0, controller, value).note(0.0, 2.0, key);
        let [wet, dry] = [false, true].map(|dry| composed(&midi, &font, Options { dry, ..super::dry(1.0) }).left);
        level(&wet.iter().zip(dry).map(|(wet, dry)| wet - dry).collect::<Vec<_>>())
    };
    let levels: Vec<f64> = keys.into_iter().zip(values).map(wet).collect();
    Some(levels.iter().map(|level| (level - levels[3]).max(-70.0)).collect())
}

fn check_sends(first_key: u8, controller: u8) {
    let (keys, values) = ([0, 1, 2, 3].map(|step| first_key + step), [0, 42, 85, 127]);
    let thirds = [-70.0, -9.55, -3.52, 0.0];
    // With both, the last note asks for 120% and gets 100.
    for (keys, values, expected) in
        [(keys, [0; 4], thirds), ([first_key; 4], values, thirds), (keys, values, [-70.0, -7.97, -1.94, 0.0])]
    {
        if let Some(measured) = sends(keys, controller, values) {
            assert_all_near(&measured, &expected, 0.1, "promised");
        }
    }
}

#[test]
fn test_17_reverb() {
    check_sends(82, 91);
}

#[test]
fn test_18_chorus() {
    check_sends(86, 93);
}

#[test]
fn test_19_interpolation() {
    let Some([ours, theirs]) = renderings() else { return };
    for time in [230.5, 231.5, 232.5, 234.0] {
        let [ours, theirs] = [ours, theirs].map(|audio| sinad(around(audio, time, 0.5)));
        assert!(ours >= theirs - 1.0, "{ours} dB against {theirs} at {time}");
    }
}

#[test]
fn test_20_pitch_bend() {
    for (start, way) in [(240.0, 1.0), (247.5, 0.0), (255.0, -1.0)] {
        as_both(pitches([0.25, 1.5, 3.5].map(|time| start + time), 0.06), &[0.0, -197.0 * way, 197.0 * way], 4.0);
    }
}

#[test]
fn test_21_exclusive_class() {
    as_promised(levels([262.06, 262.5, 263.5], 0.1), &[0.0, -70.0, -70.0], 0.1);
}

#[test]
fn test_22_panning() {
    let angles = |start| {
        move |audio: &Rendering| -> Vec<f64> {
            let size = |side: &[f32], time: f64| 10_f64.powf(level(&side[audio.frame(time)..][..9600]) / 20.0);
            row(start - 0.1, 9)
                .map(|time| size(&audio.right, time).atan2(size(&audio.left, time)).to_degrees())
                .collect()
        }
    };
    for start in [266.0, 272.0] {
        as_both(angles(start), &every(0.0, 11.25, 9).collect::<Vec<_>>(), 1.0);
    }
    for start in [278.0, 284.0, 290.0, 296.0] {
        as_fluidsynth(angles(start), 1.5);
    }
}
