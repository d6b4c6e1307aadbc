use dalsegno_format::bank::Strike;
use ebur128::{EbuR128, Mode};
use realfft::RealFftPlanner;

use super::programs::PROGRAMS;
use super::*;

/// Programs before this one have a pitch. The rest are drums and noises.
const UNPITCHED: usize = 115;

/// Every program at middle C, and at two other roots that together cover them all.
fn survey() -> impl Iterator<Item = (usize, u8, Audio)> {
    let roots = |program: usize| [60, ROOTS[program % 5], ROOTS[5 + program % 6]];
    (0..128).flat_map(move |n| roots(n).map(|root| (n, root, tone::synthesise(&PROGRAMS[n].1, root))))
}

/// The first channel, with its loop played on to `frames`.
fn unrolled(audio: &Audio, frames: usize) -> Vec<f32> {
    let (samples, looped) = (&audio.channels[0], audio.looped.clone().unwrap());
    samples.iter().chain(samples[looped].iter().cycle()).take(frames).copied().collect()
}

/// Cents from `key` to the centre of the loop's power within a quarter tone of it.
fn mistuning(audio: &Audio, key: u8) -> f64 {
    let mut cycle = audio.channels[0][audio.looped.clone().unwrap()].to_vec();
    let fft = RealFftPlanner::new().plan_fft_forward(cycle.len());
    let mut bins = fft.make_output_vec();
    let hertz_per_bin = audio.rate / cycle.len() as f64;
    fft.process(&mut cycle, &mut bins).unwrap();
    let cents = |bin: usize| 1200.0 * (bin as f64 * hertz_per_bin / signal::hertz(key.into())).log2();
    let powers = || bins.iter().enumerate().map(|(bin, value)| (cents(bin), f64::from(value.norm_sqr())));
    let near = || powers().filter(|(cents, _)| cents.abs() < 50.0);
    let power = near().map(|(_, power)| power).sum::<f64>();
    assert!(power > 1e-3 * powers().map(|(_, power)| power).sum::<f64>(), "key {key} has no fundamental");
    near().map(|(cents, power)| cents * power).sum::<f64>() / power
}

/// The sharpest bend in the wave, which a click would stand out in.
fn sharpest_bend(samples: &[f32]) -> f32 {
    samples.windows(4).map(|w| (w[3] - 3.0 * w[2] + 3.0 * w[1] - w[0]).abs()).fold(0.0, f32::max)
}

/// The loudness of the note's first 400 ms, or of its whole loop if it holds.
fn lufs(audio: &Audio, decay: Option<f64>) -> f64 {
    let span = if decay.is_some() { 0..(0.4 * audio.rate) as usize } else { audio.looped.clone().unwrap() };
    let (note, envelope) = (unrolled(audio, span.end), signal::dying(decay.unwrap_or(f64::INFINITY), audio.rate));
    let heard: Vec<f64> = note[span].iter().zip(envelope).map(|(x, level)| f64::from(*x) * level).collect();
    let mut meter = EbuR128::new(1, audio.rate as u32, Mode::S).unwrap();
    meter.add_frames_f64(&heard).unwrap();
    meter.loudness_window((1000.0 * heard.len() as f64 / audio.rate) as u32).unwrap()
}

#[test]
fn every_key_of_every_program_has_one_zone() {
    let library = library();
    assert_eq!(library.instruments.len(), 129);
    for (number, instrument) in library.instruments.iter().enumerate() {
        let is_kit = instrument.bank == DRUM_BANK;
        assert_eq!(usize::from(instrument.program), number % 128);
        for key in if is_kit { 27..=87 } else { 0..=127 } {
            for velocity in [1, 127] {
                assert_eq!(instrument.zones_for(Strike::first(key, velocity)).count(), 1);
            }
        }
    }
}

#[test]
fn programs_are_in_tune_level_and_loop_cleanly() {
    let mut faults = Vec::new();
    for (program, root, audio) in survey() {
        let (name, patch) = &PROGRAMS[program];
        let mut require = |holds: bool, what: String| faults.extend((!holds).then(|| format!("{name} {root}: {what}")));
        let (samples, looped) = (&audio.channels[0], audio.looped.clone().unwrap());
        require(samples[0] == 0.0 && samples.iter().all(|x| x.abs() < 1.0), "it jumps in or clips".into());

        let join = &unrolled(&audio, looped.end + 3)[looped.end - 3..];
        require(sharpest_bend(join) <= 1.05 * sharpest_bend(&samples[looped]), "its loop clicks".into());

        let loudness = lufs(&audio, patch.decay_at(root));
        // A short knock cannot be as loud as a held note without clipping.
        let is_short = patch.decay_at(root).is_some_and(|decay| decay < 1.5);
        let floor = if is_short { -30.0 } else { -20.5 };
        require((floor..-15.0).contains(&loudness), format!("{loudness:.1} LUFS"));

        if program < UNPITCHED {
            let cents = mistuning(&audio, root);
            let allowed = 1.0 + patch.detune / 2.0;
            require(cents.abs() < allowed, format!("{cents:.1} cents out"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_plucked_string_darkens_and_a_trumpet_opens() {
    let edge = |samples: &[f32]| {
        let slope: f32 = samples.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        slope / samples.iter().map(|x| x * x).sum::<f32>()
    };
    let change = |program: usize| {
        let audio = tone::synthesise(&PROGRAMS[program].1, 60);
        edge(&audio.channels[0][audio.looped.clone().unwrap()]) / edge(&audio.channels[0][..500])
    };
    assert!(change(0) < 0.5 && change(25) < 0.5 && change(56) > 2.0, "{:?}", [0, 25, 56].map(change));
}

#[test]
fn drums_start_and_end_in_silence_and_never_clip() {
    for drum in &kit::KIT {
        let samples = &drum.synthesise().channels[0];
        let peak = samples.iter().fold(0.0, |peak, x| x.abs().max(peak));
        assert!((0.9..1.0).contains(&peak), "{} peaks at {peak}", drum.name);
        assert_eq!([samples[0], samples[samples.len() - 1]], [0.0; 2], "{}", drum.name);
    }
}

#[test]
fn the_hi_hats_choke_each_other_and_nothing_else() {
    let library = library();
    let zones = &library.instruments[128].zones;
    let open = zones.iter().find(|zone| zone.keys[0] == 46).unwrap();
    let chokers: Vec<u8> = zones.iter().filter(|zone| zone.silences(open)).map(|zone| zone.keys[0]).collect();
    assert_eq!(chokers, [42, 44, 46]);
}
