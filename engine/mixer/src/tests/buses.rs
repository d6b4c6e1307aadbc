//! Gains, filters and meters along the tree.

use super::*;

#[test]
fn gains_multiply_up_the_tree_from_the_first_frame() {
    let mut rig = Rig::new(vec![16384; 10]);
    rig.finish();
    for (bus, gain) in rig.buses.iter_mut().zip([0.5, 0.25, 0.5]) {
        bus.gain = gain;
    }
    rig.play(&mut Run { gain: sides([1.0, 0.5]), gain_after: sides([1.0, 0.5]), ..rig.voice() }, 2);
    assert!(rig.side(0)[QUANTUM..].iter().all(|&value| value == 1.0 / 32.0));
    assert!(rig.side(1)[QUANTUM..].iter().all(|&value| value == 1.0 / 64.0));
}

#[test]
fn a_runs_gain_moves_in_a_straight_line() {
    let mut rig = Rig::new(vec![16384; 10]);
    rig.play(
        &mut Run { offset: 5, frames: 32, gain: sides([0.0, 1.0]), gain_after: sides([1.0, 0.0]), ..rig.voice() },
        1,
    );
    for (frame, value) in rig.side(0).into_iter().enumerate() {
        assert_eq!(value, if (5..37).contains(&frame) { (frame - 5) as f64 / 64.0 } else { 0.0 });
    }
}

#[test]
fn a_level_scales_a_direction_and_each_channel_of_stereo_keeps_its_side() {
    let gain = Gain { level: 0.5, ..sides([1.0, 0.25]) };
    for (channels, right) in [(vec![vec![16384; 10]], 0.0625), (vec![vec![16384; 10], vec![-8192; 10]], -0.03125)] {
        let mut rig = Rig::with(&settings(Quality::Sinc), pcm_bank(&channels));
        rig.play(&mut Run { gain, gain_after: gain, ..rig.voice() }, 1);
        assert_eq!(rig.out[QUANTUM - 1], [0.25, right]);
    }
}

#[test]
fn steps_in_a_bus_do_not_click() {
    let mut rig = Rig::new(tone(440.0, RATE));
    let mut run = rig.voice();
    for (gain, lowpass) in [(1.0, OPEN), (0.0, OPEN), (1.0, OPEN), (1.0, 300.0), (0.3, 5000.0), (1.0, OPEN)] {
        (rig.buses[1].gain, rig.buses[1].lowpass) = (gain, lowpass);
        rig.play(&mut run, 21);
    }
    assert!(worst_click(&rig.side(0), 440.0) < 0.005, "{}", worst_click(&rig.side(0), 440.0));
}

#[test]
fn a_filtered_bus_is_3_db_down_at_its_cutoff_and_rings_out_to_zero() {
    for bus in [0, 1] {
        let mut rig = Rig::new(tone(800.0, RATE));
        rig.buses[bus].lowpass = 800.0;
        rig.play(&mut rig.voice(), 60);
        assert!((level(&rig.side(1)[2400..7200]) + 3.01).abs() < 0.02);
        rig.ring_out();
        assert!(rig.out.len() > 61 * QUANTUM && rig.out.len() < 80 * QUANTUM);
    }
}

#[test]
fn meters_read_each_bus_and_fall_to_zero() {
    let mut rig = Rig::new(tone(1000.0, RATE));
    rig.buses[1].gain = 0.5;
    rig.play(&mut Run { gain: sides([1.0, 0.0]), gain_after: sides([1.0, 0.0]), ..rig.voice() }, 375);
    for (bus, peak) in [(2, 0.5), (1, 0.25), (0, 0.25)] {
        let meter = rig.mixer.meter(bus);
        assert_eq!((meter.peak, meter.rms[1]), ([peak, 0.0], 0.0));
        assert!((meter.rms[0] / peak - 0.707).abs() < 0.005);
    }
    (0..1500).for_each(|_| rig.finish());
    assert_eq!(rig.mixer.meter(0), Default::default());
}

#[test]
fn a_voice_below_hearing_is_left_out_and_comes_back_in_place() {
    let frames = noise(2000, 1);
    let mut rig = Rig::new(frames.clone());
    let mut run = rig.voice();
    for gain in [1.0, 1e-5, 1.0, 1.0] {
        (run.gain, run.gain_after) = (sides([gain; 2]), sides([gain; 2]));
        rig.play(&mut run, 1);
    }
    for (frame, value) in rig.side(0).into_iter().enumerate() {
        assert_eq!(value * 32768.0, if frame / QUANTUM == 1 { 0.0 } else { frames[frame].into() });
    }
}
