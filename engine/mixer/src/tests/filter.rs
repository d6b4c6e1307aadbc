//! The voices' low-pass.

use dalsegno_format::run::Lowpass;

use super::*;

fn lowpass(hertz: f64, q: f32) -> Option<Lowpass> {
    Some(Lowpass { cutoff: (hertz / RATE) as f32, q })
}

#[test]
fn the_response_is_a_two_pole_low_pass() {
    for (cutoff, q) in [(100.0, 0.707), (1000.0, 0.707), (1000.0, 1.9), (8000.0, 1.0), (20_000.0, 0.707)] {
        for hertz in [100.0, 1000.0, 8000.0] {
            let mut rig = Rig::new(tone(hertz, RATE));
            rig.play(&mut Run { lowpass: lowpass(cutoff, q), ..rig.voice() }, 80);
            let ratio = (TAU / 2.0 * hertz / RATE).tan() / (TAU / 2.0 * cutoff / RATE).tan();
            let expected = -decibels((1.0 - ratio * ratio).powi(2) + (ratio / f64::from(q)).powi(2));
            let measured = level(&rig.side(0)[4800..9600]);
            assert!((measured - expected).abs() < 0.05, "{hertz} Hz through {cutoff}: {measured} for {expected}");
        }
    }
}

#[test]
fn cutting_runs_short_does_not_disturb_it() {
    let render = |cut: u16| {
        let mut rig = Rig::with(&settings(Quality::Sinc), pcm_bank(&[noise(999, 1), noise(999, 2)]));
        let mut run = Run { lowpass: lowpass(900.0, 1.5), ..rig.voice() };
        for _ in 0..4 {
            for part in [(0, cut), (cut, 128 - cut)] {
                (run.offset, run.frames) = part;
                rig.run(&mut run);
            }
            rig.finish();
        }
        rig.out
    };
    assert!([1, 16, 77, 127].into_iter().all(|cut| render(cut) == render(128)));
}

#[test]
fn jumps_in_the_setting_do_not_click() {
    let mut rig = Rig::new(tone(440.0, RATE));
    let mut run = rig.voice();
    for setting in
        [None, lowpass(200.0, 0.707), lowpass(18e3, 0.707), lowpass(500.0, 1.5), None, lowpass(19e3, 1.0), None]
    {
        run.lowpass = setting;
        rig.play(&mut run, 21);
    }
    let out = rig.side(0);
    assert!(worst_click(&out, 440.0) < 0.002, "{}", worst_click(&out, 440.0));
    let last = out.len() - 1;
    assert_eq!(out[last] * 32768.0, f64::from(tone(440.0, RATE)[last]), "it ends up out of the way");
}

#[test]
fn wild_modulation_leaves_it_stable() {
    let mut rig = Rig::new(noise(5000, 1));
    let mut run = Run { gain: sides([0.01; 2]), gain_after: sides([0.01; 2]), ..rig.voice() };
    for dice in noise(4000, 2).chunks(2) {
        let [cutoff, q] = [dice[0], dice[1]].map(|die| f64::from(die as u16) / 65536.0);
        run.lowpass = lowpass(20.0 * 1000_f64.powf(cutoff), 0.5 + 30.0 * q as f32);
        rig.play(&mut run, 1);
    }
    assert!(rig.side(0).iter().all(|value| value.abs() < 0.5));
}
