//! How clean the resamplers are.

use super::*;

/// A tone stored at `rate` and played at `pitch`, from after its onset.
fn played(quality: Quality, hertz: f64, rate: f64, pitch: f64) -> Vec<f64> {
    let mut rig = Rig::with(&settings(quality), pcm_bank(&[tone(hertz, rate)]));
    rig.play(&mut Run { step: step(pitch * rate / RATE), position: 12345, ..rig.voice() }, 64);
    rig.side(0).split_off(QUANTUM)
}

#[test]
fn sinc_keeps_noise_80_db_down() {
    for rate in [44_100.0, 48_000.0] {
        for (hertz, pitch) in [(10e3, 1.31), (10e3, 0.5), (10e3, 0.93), (10e3, 1.09), (1e3, 1.31), (5e3, 1.99)] {
            let sinad = sinad(&played(Quality::Sinc, hertz, rate, pitch), hertz * pitch);
            println!("{hertz} Hz at {rate}, pitch {pitch}: {sinad:.1} dB");
            assert!(sinad >= 80.0);
        }
    }
}

#[test]
fn sinc_keeps_aliases_80_db_down() {
    for rate in [44_100.0, 48_000.0] {
        for (hertz, pitch) in [(15e3, 2.0), (20e3, 1.5), (17e3, 1.9)] {
            let alias = level(&played(Quality::Sinc, hertz, rate, pitch));
            println!("{hertz} Hz at {rate}, pitch {pitch}: {alias:.1} dB");
            assert!(alias <= -80.0);
        }
    }
}

#[test]
fn sinc_still_filters_up_to_three_octaves() {
    for pitch in [2.1, 3.0, 3.9, 4.1, 6.0, 7.9] {
        let alias = level(&played(Quality::Sinc, (33e3_f64 / pitch).round(), RATE, pitch));
        let sinad = sinad(&played(Quality::Sinc, 1e3, RATE, pitch), 1e3 * pitch);
        println!("pitch {pitch}: alias {alias:.1} dB, SINAD {sinad:.1} dB");
        assert!(alias <= -74.0 && sinad >= 74.0);
    }
}

#[test]
fn sinc_is_flat_to_14_khz() {
    for pitch in [0.7, 1.01, 1.31, 2.0, 2.01, 5.0] {
        let level = level(&played(Quality::Sinc, (14e3 / f64::max(pitch, 1.0)).round(), RATE, pitch));
        assert!(level.abs() < 0.05, "{level} dB at pitch {pitch}");
    }
}

#[test]
fn the_short_kernels_reach_their_curves_limits() {
    for (quality, hertz, least) in
        [(Quality::Cubic, 1e3, 85.0), (Quality::Cubic, 10e3, 25.5), (Quality::Linear, 1e3, 61.0)]
    {
        for pitch in [1.31, 2.31] {
            let sinad = sinad(&played(quality, hertz, 44_100.0, pitch), hertz * pitch);
            assert!(sinad >= least, "{quality:?}, {hertz} Hz, pitch {pitch}: {sinad} dB");
        }
    }
}

#[test]
fn spu_dulls_the_highs_even_at_the_output_rate() {
    let level = level(&played(Quality::Spu, (10e3 * RATE / 44_100.0).round(), RATE, 1.0));
    assert!((level + 2.6).abs() < 0.1, "{level} dB");
}

#[test]
fn a_ps1_bank_is_heard_through_spu_unless_a_quality_is_chosen() {
    let heard = |quality| {
        let bytes = noise(300, 1).into_iter().flat_map(i16::to_le_bytes).collect();
        let settings = MixerSettings { quality, ..settings(Quality::Sinc) };
        let mut rig = Rig::with(&settings, bank_of(sample(1, 300), bytes, Profile::Ps1));
        rig.play(&mut rig.voice(), 2);
        rig.out
    };
    assert_eq!(heard(None), heard(Some(Quality::Spu)));
    assert_ne!(heard(None), heard(Some(Quality::Sinc)));
}

#[test]
fn every_kernel_centres_an_impulse_on_its_frame() {
    for quality in [Quality::Sinc, Quality::Cubic, Quality::Linear, Quality::Spu] {
        let mut frames = vec![0; 400];
        frames[60] = 20_000;
        for ratio in [0.25, 1.5, 3.0, 6.0] {
            let mut rig = Rig::with(&settings(quality), pcm_bank(&[frames.clone()]));
            rig.play(&mut Run { step: step(ratio), ..rig.voice() }, 3);
            let (out, centre) = (rig.side(0), (60.0 / ratio) as usize);
            assert!(out[centre] > out[centre - 1] && out[centre] > out[centre + 1], "{quality:?} at {ratio}");
        }
    }
}

#[test]
fn the_loudest_signal_does_not_wrap_the_sinc_round() {
    for ratio in [0.5, 1.1, 2.0, 7.0] {
        // Long runs of both extremes, and every short pattern of them.
        let frames: Vec<_> = noise(4000, 3).iter().map(|&value| if value < 0 { i16::MIN } else { i16::MAX }).collect();
        let render = |divisor: i16| {
            let mut rig = Rig::new(frames.iter().map(|frame| frame / divisor).collect());
            let gain = sides([0.1 * f32::from(divisor); 2]);
            rig.play(&mut Run { step: step(ratio), position: 1 << 31, gain, gain_after: gain, ..rig.voice() }, 60);
            rig.side(0)
        };
        assert!(render(1).iter().zip(render(4)).all(|(loud, quiet)| (loud - quiet).abs() < 1e-4));
    }
}
