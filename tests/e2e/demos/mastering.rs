//! What a mastering engineer would check: loudness, headroom, clicks, tuning and balance.

use std::f64::consts::TAU;

use dalsegno_tests::*;
use ebur128::{EbuR128, Mode};
use midly::{MetaMessage, Smf, TrackEvent, TrackEventKind};
use realfft::RealFftPlanner;

/// In dBTP.
const CEILING: f64 = -1.0;
/// A mix that is turned down by this many dB stays clear of the limiter.
const HEADROOM: f64 = 6.0;

/// Tuning is judged on `music`, which has no engines or voices in it. Run with `--nocapture` to see the figures.
pub fn check(name: &str, heard: &Rendering, music: &Rendering) {
    let (loudness, highest) = (lufs(heard), true_peak(heard));
    let (lean, cents) = (level(&heard.left) - level(&heard.right), mistuning(&music.left));
    println!("{name}: {loudness:.1} LUFS, {highest:.1} dBTP, {cents:+.1} cents, left over right {lean:+.1} dB");
    assert!((-18.0..=-16.0).contains(&loudness) && highest <= CEILING && cents.abs() < 2.0 && lean.abs() < 2.0);

    // A drum or a plucked string starts as sharply as a click does, and is meant to.
    let starts = [heard.frames("note_on"), heard.frames("sound_start")].concat();
    let is_an_attack =
        |frame: &usize| starts.iter().any(|start| (start.saturating_sub(16)..start + RATE / 200).contains(frame));
    for side in [&heard.left, &heard.right] {
        let stray: Vec<_> = spikes(side).into_iter().filter(|frame| !is_an_attack(frame)).collect();
        assert!(stray.is_empty(), "{name} clicks at frames {stray:?}");
    }
}

/// The line of a timeline that turns the mix down by [`HEADROOM`].
pub fn turning_down() -> String {
    format!("0 bus master gain -{HEADROOM}")
}

/// Given a mix after [`turning_down`], checks that the limiter has little to do at its full level.
pub fn check_limiting(name: &str, quieter: &Rendering) {
    let over = true_peak(quieter) + HEADROOM - CEILING;
    assert!(over < 2.0, "{name} peaks {over:.1} dB over the ceiling");
}

fn true_peak(heard: &Rendering) -> f64 {
    let mut meter = EbuR128::new(2, heard.rate, Mode::TRUE_PEAK).unwrap();
    meter.add_frames_planar_f32(&[&heard.left, &heard.right]).unwrap();
    20.0 * meter.true_peak(0).unwrap().max(meter.true_peak(1).unwrap()).log10()
}

fn lufs(heard: &Rendering) -> f64 {
    let mut meter = EbuR128::new(2, heard.rate, Mode::I).unwrap();
    meter.add_frames_planar_f32(&[&heard.left, &heard.right]).unwrap();
    meter.loudness_global().unwrap()
}

/// The frames at which the very top of the spectrum, where music has little, leaps over what lies on both sides.
fn spikes(samples: &[f32]) -> Vec<usize> {
    const BLOCK: usize = 48;
    // The twelfth difference, which is 1 at half the rate and 36 dB down at a quarter of it.
    let difference = |[a, b, c, d, e, f, g, h, i, j, k, l, m]: &[f32; 13]| {
        let even = (a + m) + 66.0 * (c + k) + 495.0 * (e + i) + 924.0 * g;
        (even - 12.0 * (b + l) - 220.0 * (d + j) - 792.0 * (f + h)) / 4096.0
    };
    let top: Vec<f32> = samples.array_windows().map(difference).collect();
    let peaks: Vec<f32> = top.chunks(BLOCK).map(peak).collect();
    let stands_out = |near: &[f32; 41]| near[20] > 1e-4 && near[20] > 3.0 * peak(&near[..19]).max(peak(&near[22..]));
    let blocks = peaks.array_windows().enumerate().filter(|(_, near)| stands_out(near)).map(|(first, _)| first + 20);
    let summit = |block: usize| (block * BLOCK..).find(|frame| top[*frame].abs() == peaks[block]).unwrap() + 6;
    blocks.map(summit).collect()
}

/// How far the power from 200 to 1200 Hz lies, on average, from the nearest key. It fails if that power is not
/// gathered at the keys at all.
fn mistuning(samples: &[f32]) -> f64 {
    let transform = RealFftPlanner::new().plan_fft_forward(samples.len());
    let mut bins = transform.make_output_vec();
    transform.process(&mut samples.to_vec(), &mut bins).unwrap();
    let seconds = samples.len() / RATE;
    let (mut along, mut across, mut total) = (0.0, 0.0, 0.0);
    for (bin, value) in bins.iter().enumerate().take(1200 * seconds).skip(200 * seconds) {
        let (power, angle) = (f64::from(value.norm_sqr()), TAU * cents(bin as f64 / seconds as f64, 440.0) / 100.0);
        (along, across, total) = (along + power * angle.cos(), across + power * angle.sin(), total + power);
    }
    assert!(along > 0.1 * total, "only {} of the power is in tune", along / total);
    100.0 * across.atan2(along) / TAU
}

/// The loudness of each track of a MIDI file when it plays alone, for its first eight seconds.
fn solos(path: &str) -> Vec<(String, f64)> {
    let bytes = std::fs::read(in_repository(&format!("soundbanks/{path}.mid"))).unwrap();
    let smf = Smf::parse(&bytes).unwrap();
    let is_marker = |event: &&TrackEvent| matches!(event.kind, TrackEventKind::Meta(MetaMessage::Marker(_)));
    let tempo: Vec<_> = smf.tracks[0].iter().filter(|event| !is_marker(event)).copied().collect();
    let solo = |track: &Vec<TrackEvent>| {
        let TrackEventKind::Meta(MetaMessage::TrackName(name)) = track[0].kind else { panic!("a track has no name") };
        let mut file = Vec::new();
        midly::write_std(&smf.header, [&tempo, track], &mut file).unwrap();
        let project = Project::new("[sequences.main]\nmidi = 'solo.mid'").file("solo.mid", file);
        (String::from_utf8_lossy(name).into_owned(), lufs(&project.render("", 8.0)))
    };
    smf.tracks[1..].iter().map(solo).filter(|(_, loudness)| loudness.is_finite()).collect()
}

#[test]
fn the_tune_is_on_top_and_no_instrument_is_lost() {
    let pieces: [(&[&str], &str); 6] = [
        (&["jungle/music/jungle"], "pan flute"),
        (&["haunted/music/waltz"], "violin"),
        (&["circuit/music/cruise"], "piano"),
        (&["circuit/music/charged/grid"], "lead"),
        (&["duel/grounds/even_ground_01", "duel/melodies/even_melody_01"], "melody"),
        (&["airfield/music/hangar"], "accordion"),
    ];
    for (files, tune) in pieces {
        let mut parts: Vec<_> = files.iter().flat_map(|file| solos(file)).collect();
        // These only keep time.
        parts.retain(|(name, _)| name != "shaker" && name != "clock");
        let top = parts.iter().find(|(name, _)| name == tune).unwrap().1;
        assert!(parts.iter().all(|(_, loudness)| (top - 12.0..=top).contains(loudness)), "{files:?}: {parts:.1?}");
    }
}

#[test]
fn the_checks_find_a_small_step_and_a_sharp_chord() {
    let chord = Midi::new().program(0.0, 48).note(0.0, 4.0, 57).note(0.0, 4.0, 64).note(0.0, 4.0, 73);
    let project = Project::new("[sequences.main]\nmidi = 'a.mid'").midi("a.mid", &chord.bend(0.0, 410));
    let mut samples = project.render("", 2.0).left;
    assert_near(mistuning(&samples), 10.0, 1.5);
    assert_eq!(spikes(&samples), [0; 0]);
    samples[RATE + 20..].iter_mut().for_each(|sample| *sample += 0.003);
    assert_near(spikes(&samples)[0] as f64, RATE as f64 + 20.0, 2.0);
}
