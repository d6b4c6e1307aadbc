//! The compressor, the ceiling and the loudness meter, against their formulas and ffmpeg.

use std::io::Write;
use std::process::{Command, Stdio};

use super::*;
use crate::LoudnessMeter;

/// What ffmpeg's filter makes of stereo at 48 kHz, and what it prints. `None` without ffmpeg, which CI must have.
fn ffmpeg(filter: &str, frames: &[Frame]) -> Option<(Vec<f64>, String)> {
    let arguments = format!("-hide_banner -nostats -f f32le -ar 48000 -ac 2 -i - -af {filter} -f f32le -");
    let mut command = Command::new("ffmpeg");
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let Ok(mut child) = command.spawn() else {
        assert!(std::env::var_os("CI").is_none_or(|value| value != "true"), "ffmpeg is missing");
        writeln!(std::io::stderr(), "skipped {}: ffmpeg is missing", std::thread::current().name().unwrap()).unwrap();
        return None;
    };
    let (mut input, bytes) =
        (child.stdin.take()?, frames.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>());
    #[expect(clippy::disallowed_methods, reason = "ffmpeg's pipes must be filled and emptied at once")]
    std::thread::spawn(move || input.write_all(&bytes));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let samples = output.stdout.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect();
    Some((samples, String::from_utf8_lossy(&output.stderr).into()))
}

/// The number after the last time that ffmpeg printed this.
fn printed(log: &str, label: &str) -> f32 {
    log.rsplit_once(label).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// A tone that is at each of these levels, in dBFS, for a fifth of a second.
fn staircase(levels: &[f32]) -> Vec<f32> {
    let tone = floats(&tone(1000.0, RATE)[..9600]);
    levels.iter().flat_map(|level| tone.iter().map(move |frame| 2.0 * frame * 10_f32.powf(level / 20.0))).collect()
}

#[test]
fn the_compressor_follows_its_curve_through_the_knee() {
    let levels = [-40.0, -26.0, -23.0, -20.0, -17.0, -14.0, 0.0];
    for (knee, wanted) in [
        (0.0, [-40.0, -26.0, -23.0, -20.0, -19.25, -18.5, -15.0]),
        (12.0, [-40.0, -26.0, -23.281, -21.125, -19.531, -18.5, -15.0]),
    ] {
        let out = through(48_000, EffectKind::Compressor, &[("knee", knee), ("makeup", 3.0)], &staircase(&levels));
        for (stair, wanted) in out.chunks(9600).zip(wanted) {
            let found = level(&stair[4800..]) - 6.02 - 3.0;
            assert!((found - wanted).abs() < 0.03, "{found}, not {wanted}");
        }
    }
}

#[test]
fn the_compressor_agrees_with_ffmpegs() {
    let input = staircase(&[-40.0, -30.0, -24.0, -12.0, -1.0]);
    for (threshold, ratio) in [(-30.0, 4.0), (-18.0, 2.0), (-36.0, 20.0)] {
        let filter =
            format!("acompressor=threshold={threshold}dB:ratio={ratio}:attack=0.01:release=2000:knee=1:detection=peak");
        let Some((theirs, _)) = ffmpeg(&filter, &input.iter().map(|&it| [it; 2]).collect::<Vec<_>>()) else { return };
        let given = [("threshold", threshold), ("ratio", ratio), ("attack", 0.0), ("release", 0.5)];
        for (ours, theirs) in
            through(48_000, EffectKind::Compressor, &given, &input).chunks(9600).zip(theirs.chunks(19_200))
        {
            assert!((level(&ours[4800..]) - level(&theirs[9600..])).abs() < 0.05, "{threshold} {ratio}");
        }
    }
}

#[test]
fn a_side_chain_turns_another_bus_down_at_the_attack_and_lets_it_go_at_the_release() {
    let mut rig = Rig::new(vec![16384]);
    let given = [("threshold", -30.0), ("ratio", 2.0), ("attack", 0.005), ("release", 0.2)];
    // The listener has the higher slot, and so would be mixed first.
    let compressor = EffectPlan { sidechain: Some(1), ..rig.effect(EffectKind::Compressor, &given) };
    rig.install(|plan| plan.buses[4].effects = vec![compressor]);
    let mut music = Run { bus: 4, gain: sides([1.0, 0.0]), gain_after: sides([1.0, 0.0]), ..rig.voice() };
    let mut speech = Run { voice: 1, gain: sides([0.0, 1.0]), gain_after: sides([0.0, 1.0]), ..rig.voice() };
    for quantum in 0..1200 {
        if (10..100).contains(&quantum) {
            rig.run(&mut speech);
        }
        rig.play(&mut music, 1);
        if quantum == 99 {
            assert!((rig.mixer.meter(4).reduction - 11.99).abs() < 0.01 && rig.mixer.meter(1).reduction == 0.0);
        }
    }
    let out = rig.side(0);
    let share = |frame: usize| -decibels((2.0 * out[frame]).powi(2)) / 11.99;
    assert!(share(1279) == 0.0 && (share(1280 + 239) - 0.632).abs() < 0.002 && (share(12_799) - 1.0).abs() < 0.001);
    assert!((share(12_800 + 9600 + 240) - 0.368).abs() < 0.002 && out[150_000] == 0.5);

    // A sound that starts under speech is down from its first frame.
    rig.ring_out();
    rig.play(&mut speech, 30);
    rig.run(&mut music);
    rig.play(&mut speech, 1);
    assert!((rig.out[rig.out.len() - 64][0] - 0.1257).abs() < 0.001);
}

fn true_peak(frames: &[Frame]) -> f32 {
    let mut meter = LoudnessMeter::new(48_000, Layout::Stereo);
    meter.add(&[frames, &[[0.0; 2]; 4800]].concat().into_flattened());
    meter.read().true_peak
}

#[test]
fn no_true_peak_passes_the_ceiling() {
    let bursts = noise(24_000, 5).into_iter().enumerate().map(|(at, it)| if at % 6000 > 5900 { it } else { it / 300 });
    let square = (0..24_000).map(|at| if at / 7 % 2 == 0 { 20_000 } else { -20_000 });
    let between = (0..24_000).map(|at| if at / 2 % 2 == 0 { 20_000 } else { -20_000 });
    for frames in [noise(24_000, 4), bursts.collect(), square.collect(), between.collect()] {
        for (gain, ceiling) in [(1.0, -1.0), (30.0, -1.0), (2.0, -9.0), (3.0, 0.0)] {
            let mut rig = Rig::new(frames.clone());
            (rig.ceiling, rig.buses[1].gain) = (Some(ceiling), gain);
            rig.play(&mut rig.voice(), 190);
            rig.ring_out();
            let found = true_peak(&rig.out);
            assert!(found <= ceiling && found > ceiling - 2.0, "{found} under {ceiling}");
            if let Some((fine, _)) = (gain == 30.0).then(|| ffmpeg("aresample=384000", &rig.out)).flatten() {
                // Unlike the meter, this misses next to nothing of white noise.
                let over = 2.0 * decibels(peak(&fine)) - f64::from(ceiling);
                assert!((-0.7..=0.0).contains(&over), "{over}");
            }
        }
    }
}

#[test]
fn a_ceiling_leaves_a_quieter_mix_alone_and_its_work_is_metered() {
    let render = |ceiling| {
        let mut rig = Rig::new(tone(997.0, RATE));
        rig.ceiling = ceiling;
        rig.play(&mut rig.voice(), 100);
        (rig.side(0), rig.mixer.limited(), rig.mixer.meter(0).reduction)
    };
    assert_eq!(render(Some(-5.5)), render(None));
    let (out, limited, reduction) = render(Some(-12.0));
    assert!((level(&out[4800..]) + 6.08).abs() < 0.05 && sinad(&out[4800..], 997.0) > 60.0);
    assert!((limited - 6.08).abs() < 0.2 && (reduction - 6.08).abs() < 0.05, "{limited} {reduction}");
}

#[test]
fn loudness_agrees_with_ffmpegs_and_is_measured_without_allocating() {
    let (stairs, hiss) = (staircase(&[-20.0, -10.0, -60.0, -6.0, -30.0].repeat(4)), floats(&noise(192_000, 1)));
    let frames: Vec<_> = stairs.iter().zip(hiss).map(|(tone, hiss)| [*tone, hiss * 0.05]).collect();
    let mut meter = LoudnessMeter::new(48_000, Layout::Stereo);
    assert_eq!(meter.read().integrated, f32::NEG_INFINITY);
    assert_no_alloc(|| frames.chunks(QUANTUM).for_each(|quantum| meter.add(quantum.as_flattened())));
    let (ours, Some((_, log))) = (meter.read(), ffmpeg("ebur128=peak=true", &frames)) else { return };
    for (ours, label) in
        [(ours.momentary, " M:"), (ours.short_term, " S:"), (ours.integrated, " I:"), (ours.true_peak, "Peak:")]
    {
        assert!((ours - printed(&log, label)).abs() < 0.1, "{label} {ours}\n{log}");
    }
}
