//! Filters, distortion, delay and reverb on a bus, and what holds for every effect.

use super::*;

/// The gain in dB of the Audio EQ Cookbook's biquad.
fn cookbook(kind: EffectKind, [centre, q, gain]: [f64; 3], hertz: f64, rate: f64) -> f64 {
    let ((sin, cos), a) = ((TAU * centre / rate).sin_cos(), 10_f64.powf(gain / 40.0));
    let (alpha, plus, minus) = (sin / (2.0 * q), a + 1.0, a - 1.0);
    let (root, poles) = (2.0 * a.sqrt() * alpha, [1.0 + alpha, -2.0 * cos, 1.0 - alpha]);
    let (zeros, poles) = match kind {
        EffectKind::Lowpass => ([0.5, 1.0, 0.5].map(|it| it * (1.0 - cos)), poles),
        EffectKind::Highpass => ([0.5, -1.0, 0.5].map(|it| it * (1.0 + cos)), poles),
        EffectKind::Bell => {
            ([1.0 + alpha * a, -2.0 * cos, 1.0 - alpha * a], [1.0 + alpha / a, -2.0 * cos, 1.0 - alpha / a])
        }
        EffectKind::Lowshelf => (
            [plus - minus * cos + root, 2.0 * (minus - plus * cos), plus - minus * cos - root].map(|it| it * a),
            [plus + minus * cos + root, -2.0 * (minus + plus * cos), plus + minus * cos - root],
        ),
        _ => (
            [plus + minus * cos + root, -2.0 * (minus + plus * cos), plus + minus * cos - root].map(|it| it * a),
            [plus - minus * cos + root, 2.0 * (minus - plus * cos), plus - minus * cos - root],
        ),
    };
    gain_at(&zeros, hertz, rate) - gain_at(&poles, hertz, rate)
}

#[test]
fn each_filter_follows_its_formula() {
    for (_, kind) in &EffectKind::NAMED[..5] {
        for (rate, settings) in [
            (48_000, [1000.0, 0.707, 6.0]),
            (48_000, [30.0, 4.0, -18.0]),
            (44_100, [16_000.0, 0.3, 12.0]),
            (8000, [3000.0, 10.0, -40.0]),
            (192_000, [20.0, 0.707, 24.0]),
        ] {
            let given: Vec<_> = ["hz", "q", "gain"].into_iter().zip(settings).take(kind.settings().len()).collect();
            // A loud click keeps the whole of a faint tail.
            let response = through(rate, *kind, &given, &[1e5]);
            let (settings, rate) = (settings.map(f64::from), f64::from(rate));
            for hertz in
                [0.25, 0.7, 1.0, 1.2, 4.0, 16.0].map(|it| it * settings[0]).into_iter().filter(|it| *it < 0.49 * rate)
            {
                let (found, wanted) = (gain_at(&response, hertz, rate) - 100.0, cookbook(*kind, settings, hertz, rate));
                assert!((found - wanted).abs() < 0.01, "{kind:?} {settings:?} at {hertz}: {found}, not {wanted}");
            }
        }
    }
}

#[test]
fn distortion_adds_odd_harmonics_stays_within_full_scale_and_aliases_less_than_its_bare_curve() {
    let input = floats(&tone(2500.0, RATE)[..4896]);
    let out = through(48_000, EffectKind::Distortion, &[("drive", 24.0)], &input);
    let bare: Vec<_> = wide(&input).iter().map(|x| 15.85 * x / (1.0 + (15.85 * x).powi(2)).sqrt()).collect();
    let under =
        |signal: &[f64], hertz| gain_at(&signal[96..4896], 2500.0, RATE) - gain_at(&signal[96..4896], hertz, RATE);
    assert!(peak(&out) < 1.0 && peak(&out) > 0.95);
    assert!((9.0..13.0).contains(&under(&out, 7500.0)) && under(&out, 5000.0) > 80.0);
    // The 17th harmonic folds back to 5,500 Hz.
    assert!(under(&out, 5500.0) > under(&bare, 5500.0) + 10.0, "{} {}", under(&out, 5500.0), under(&bare, 5500.0));
    assert_eq!(through(48_000, EffectKind::Distortion, &[("mix", 0.0)], &input), wide(&input));
}

#[test]
fn echoes_fall_on_their_frames_and_each_is_the_last_times_the_feedback() {
    for (time, frames) in [(0.001, 48), (0.0021, 101), (0.25, 12_000), (4.0, 192_000)] {
        let given = [("time", time), ("feedback", if time > 1.0 { 0.0625 } else { 0.5 }), ("mix", 0.25)];
        let out = through(48_000, EffectKind::Delay, &given, &[1.0]);
        assert!(out.len() > 4 * frames && out[0] == 0.75);
        for (frame, value) in out.into_iter().enumerate().skip(1) {
            let wanted = 0.25 * f64::from(given[1].1).powi((frame / frames) as i32 - 1);
            assert_eq!(value, if frame % frames == 0 { wanted } else { 0.0 }, "{frame} of {time}");
        }
    }
}

#[test]
fn a_delay_follows_the_tempo_and_never_brings_back_what_had_died() {
    let mut rig = Rig::new(vec![16384]);
    let delay = rig.effect(EffectKind::Delay, &[("beats", 0.5), ("feedback", 0.0), ("mix", 1.0)]);
    rig.install(|plan| plan.buses[1].effects = vec![delay]);
    for (beat, frames) in [(0.1, 2400), (0.5, 12_000), (0.4, 9600), (10.0, 120_000)] {
        (rig.beat, rig.out) = (beat, Vec::new());
        rig.play(&mut Run { frames: 1, ..rig.voice() }, 1);
        rig.ring_out();
        let heard: Vec<_> = rig.side(0).into_iter().enumerate().filter(|it| it.1 != 0.0).collect();
        assert_eq!(heard, [(frames, 0.5)]);
    }
}

#[test]
fn a_buses_reverb_is_the_shared_one() {
    let ring = |is_own: bool| {
        let mut rig = Rig::new(noise(500, 3));
        rig.room = Room::PRESETS[0].1;
        rig.values = rig.room.values().into();
        rig.install(|plan| plan.buses[2].effects = is_own.then_some(plan_of(EffectKind::Reverb)).into_iter().collect());
        let gain = sides([0.2; 2]);
        rig.play(&mut Run { reverb: f32::from(!is_own), gain, gain_after: gain, ..rig.voice() }, 2);
        rig.ring_out();
        rig.side(1)
    };
    let (own, shared) = (ring(true), ring(false));
    assert_eq!(peak(&own[..256]), 0.0, "it is all wet");
    assert!(peak(&own) > 0.01 && own.iter().zip(&shared).skip(256).all(|(own, shared)| (own - shared).abs() < 1e-6));
}

#[test]
fn no_step_in_any_setting_clicks() {
    let response = Response { rate: 48_000, channels: vec![vec![0.0, 0.0, -0.5]] };
    for effect in 0..11 {
        let mut rig = Rig::new(tone(200.0, RATE));
        let effect = every_effect(&mut rig, &response)[effect];
        rig.install(|plan| plan.buses[1].effects = vec![effect]);
        let mut run = Run { gain: sides([0.0; 2]), gain_after: sides([0.02; 2]), ..rig.voice() };
        rig.play(&mut run, 1);
        run.gain = run.gain_after;
        rig.play(&mut run, 40);
        for (at, setting) in (effect.first_value..).zip(effect.kind.settings()) {
            let (start, usual) = (rig.out.len() - QUANTUM, rig.values[at]);
            for value in [setting.least, setting.most.min(if setting.name == "hz" { 2e4 } else { 24.0 }), usual] {
                rig.values[at] = value;
                rig.play(&mut run, 27);
            }
            let out = &rig.side(0)[start..];
            // Against the louder of what goes in and what comes out.
            let click = worst_click(out, 200.0) / peak(out).max(0.01);
            assert!(click < 0.01, "{:?} {}: {click}", effect.kind, setting.name);
        }
    }
}

#[test]
fn every_effect_gives_the_same_bits_on_every_unit_and_then_sleeps() {
    let response = response(2, 5000);
    let render = |vector_unit| {
        let bank = pcm_bank(&[noise(999, 1), noise(999, 2)]);
        let mut rig = Rig::with(&MixerSettings { vector_unit, ..settings(Quality::Sinc) }, bank);
        let effects = every_effect(&mut rig, &response);
        rig.install(|plan| plan.buses[1].effects = effects);
        (rig.ceiling, rig.buses[0].gain) = (Some(-20.0), 10.0);
        let mut run = rig.voice();
        rig.play(&mut run, 30);
        rig.values.iter_mut().for_each(|value| *value *= 0.9);
        rig.play(&mut run, 30);
        assert!(rig.mixer.limited() > 1.0);
        rig.ring_out();
        (0..400).for_each(|_| rig.finish());
        assert!(rig.mixer.bus_output(1).is_none(), "the bus is skipped");
        rig.out.as_flattened().iter().map(|value| value.to_bits()).collect::<Vec<_>>()
    };
    let plain = render(UNITS[0]);
    assert!(UNITS[1..].iter().all(|&unit| render(unit) == plain));
}

#[test]
fn every_effect_recovers_from_input_and_settings_that_are_not_numbers() {
    let response = response(1, 3000);
    for (effect, bad) in (0..11).flat_map(|effect| [(effect, f32::NAN), (effect, f32::INFINITY)]) {
        let mut rig = Rig::new(tone(1000.0, RATE));
        let effect = every_effect(&mut rig, &response)[effect];
        rig.install(|plan| plan.buses[1].effects = vec![effect]);
        rig.play(&mut Run { gain: sides([bad; 2]), gain_after: sides([bad; 2]), ..rig.voice() }, 3);
        let good = std::mem::replace(&mut rig.values, vec![-bad; 60]);
        rig.play(&mut rig.voice(), 3);
        rig.values = good;
        rig.play(&mut rig.voice(), 600);
        let level = level(&rig.side(0)[rig.out.len() - 1024..]);
        assert!((-25.0..6.0).contains(&level), "{:?} after {bad}: {level}", effect.kind);
    }
}

#[test]
fn a_dry_engine_leaves_out_only_the_reverbs() {
    let response = response(1, 300);
    for effect in 0..11 {
        let mut rig = Rig::with(&MixerSettings { dry: true, ..settings(Quality::Sinc) }, pcm_bank(&[vec![8192]]));
        let effect = every_effect(&mut rig, &response)[effect];
        rig.install(|plan| plan.buses[1].effects = vec![effect]);
        rig.play(&mut rig.voice(), 40);
        let is_reverb = matches!(effect.kind, EffectKind::Reverb | EffectKind::Convolution | EffectKind::Ps1Reverb(_));
        assert_eq!(rig.side(0).iter().all(|&value| value == 0.125), is_reverb, "{:?}", effect.kind);
    }
}
