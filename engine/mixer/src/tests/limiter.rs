//! The limiter. The rig itself checks that no output is past full scale or not a number.

use super::*;

#[test]
fn a_loud_tone_is_turned_down_and_not_clipped() {
    for (hertz, gain) in [(40.0, 4.0), (1000.0, 2.1), (1000.0, 100.0)] {
        let mut rig = Rig::new(tone(hertz, RATE));
        rig.play(&mut Run { gain: sides([gain; 2]), gain_after: sides([gain; 2]), ..rig.voice() }, 200);
        let steady = &rig.side(0)[9600..24_000];
        assert!((level(steady) - 6.02).abs() < 0.1 && sinad(steady, hertz) > 60.0, "{}", sinad(steady, hertz));
    }
}

#[test]
fn it_is_down_before_a_peak_arrives_and_comes_back_to_exactly_one() {
    for at in [1000, 1007, 1023, 1024] {
        let mut frames = vec![1024; 48_000];
        frames[at] = 32_000;
        let mut rig = Rig::new(frames);
        rig.play(&mut Run { gain: sides([4.0; 2]), gain_after: sides([4.0; 2]), ..rig.voice() }, 300);
        let mut out = rig.side(0);
        assert!((out[at] - 1.0).abs() < 1e-6 && (out[at - 1] - 0.032).abs() < 0.002, "the peak keeps its shape");
        out[at] = out[at - 1];
        assert!(out.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.002));
        assert!(out[..at - 80].iter().chain(&out[36_000..]).all(|&value| value == 0.125));
    }
}

#[test]
fn it_recovers_from_gains_that_are_not_numbers() {
    for gain in [f32::NAN, f32::INFINITY, 1e30, 1e-42] {
        let mut rig = Rig::new(tone(1000.0, RATE));
        (rig.room.decay, rig.buses[1].lowpass) = (0.1, 5000.0);
        rig.play(
            &mut Run { gain: sides([gain; 2]), gain_after: sides([gain; 2]), reverb: 0.5, chorus: 0.5, ..rig.voice() },
            20,
        );
        rig.ring_out();
        rig.play(&mut rig.voice(), 400);
        assert!(level(&rig.side(0)[rig.out.len() - 1024..]).abs() < 0.05, "after {gain}");
    }
}
