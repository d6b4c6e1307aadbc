//! Plain samples, and what the pool does to any voice.

use std::f32::consts::FRAC_1_SQRT_2;

use super::*;

#[test]
fn a_sample_is_unchanged_from_its_first_frame_to_its_last() {
    let mut voice = Voice::for_sample(at(100), 0, &sample(200), false, 0, false, Steering::default());
    assert_eq!(voice.ends_at(), Some(300));
    let runs = runs(&mut voice, 1000);
    let spans: Vec<_> = runs.iter().map(|run| (run.offset, run.frames, run.position / FRAME, run.fresh)).collect();
    assert_eq!(spans, [(100, 28, 0, true), (0, 128, 28, false), (0, 44, 156, false)]);
    assert!(runs.iter().all(|run| run.step == FRAME && [run.gain, run.gain_after].map(axes) == [[1.0; 2]; 2]));
    assert!(runs.iter().all(|run| run.lowpass.is_none() && run.voice == 7) && voice.is_finished());
}

#[test]
fn a_mono_sample_keeps_its_power_wherever_it_is_panned() {
    let gain = |pan| {
        let steering = Steering { pan, ..Steering::default() };
        let mut voice = Voice::for_sample(at(0), 0, &Sample { channels: 1, ..sample(9) }, false, 0, false, steering);
        axes(runs(&mut voice, 1)[0].gain)
    };
    assert_eq!([-1.0, 0.0, 1.0].map(gain), [[1.0, 0.0], [FRAC_1_SQRT_2; 2], [0.0, 1.0]]);
    let [left, right] = gain(0.3);
    assert_near(left * left + right * right, 1.0, 1e-6);
}

#[test]
fn links_of_a_chain_join_on_the_fraction_of_a_frame() {
    let link = Sample { rate: 44_100.0, ..sample(1000) };
    let (mut now, mut start) = (0, 0);
    for _ in 0..147 {
        let mut voice = Voice::for_sample(at(now), 0, &link, false, start, false, Steering::default());
        let (end, overshoot) = (voice.ends_at().unwrap(), voice.overshoot());
        assert_eq!(runs(&mut voice, 2000).iter().map(|run| u64::from(run.frames)).sum::<u64>(), end - now);
        assert_eq!(voice.overshoot(), overshoot);
        (now, start) = (end, overshoot);
    }
    assert_near(now as f64, 160_000.0, 1.0);
}

#[test]
fn an_endless_loop_keeps_its_place_over_any_distance() {
    let mut voice = playing(&looped(), true);
    voice.skip((2000 << 40) + 1234);
    assert!(voice.is_endless() && voice.ends_at().is_none());
    assert_eq!(voice.position(), 1234 * FRAME);
    let run = runs(&mut voice, 1)[0];
    assert!(run.fresh && (3256..5256).contains(&(run.position / FRAME)));
}

#[test]
fn steering_jumps_before_the_first_frame_and_ramps_after_it() {
    let mut voice = playing(&looped(), true);
    voice.steer(Steering { gain: 0.5, ..Steering::default() });
    assert_eq!(gains(&mut voice, 10), [0.5; 10]);
    voice.steer(Steering { gain: 0.0, cents: 1200.0, lowpass: 480.0, pan: 0.0 });
    assert!(voice.is_silent());
    let gains = gains(&mut voice, 3000);
    assert_near(steepest(&gains), 0.5 / RAMP as f64, 1e-6);
    assert_eq!((gains[0], gains[RAMP]), (0.5, 0.0));
    let run = runs(&mut voice, 1)[0];
    assert_eq!(run.step, 2 * FRAME);
    assert_near(run.lowpass.unwrap().cutoff, 0.01, 1e-6);
    voice.steer(Steering::default());
    assert_eq!(runs(&mut voice, 3000).last().unwrap().lowpass, None);
}

#[test]
fn the_fade_that_ends_first_holds() {
    let mut voice = playing(&looped(), true);
    voice.fade_out(1000);
    assert_near(gains(&mut voice, 500)[250], 0.75, 1e-6);
    voice.fade_out(5000);
    assert_eq!(voice.ends_at(), Some(1000));
    voice.fade_out(100);
    assert_near(gains(&mut voice, 100)[50], 0.25, 1e-6);
    assert!(voice.is_finished());
}

#[test]
fn ramps_in_and_out_add_up_to_the_whole() {
    let mut leaving = playing(&looped(), true);
    runs(&mut leaving, 77);
    let mut coming = playing(&looped(), true);
    coming.resume(leaving.progress());
    assert_eq!(coming.position(), 77 * FRAME);
    leaving.park(false);
    for (out, into) in gains(&mut leaving, 400).iter().zip(gains(&mut coming, 400)) {
        assert_near(out + into, 1.0, 1e-6);
    }
    assert!(!leaving.is_mixed() && leaving.position() == coming.position());
}

#[test]
fn a_pause_of_any_length_loses_no_frame_and_does_not_click() {
    for pause in [0, 1, 100, RAMP, 5000] {
        let mut voice = playing(&sample(9000), false);
        let mut heard = gains(&mut voice, 300);
        voice.park(true);
        heard.extend(gains(&mut voice, pause));
        assert_eq!((voice.position(), voice.ends_at()), (300 * FRAME, None));
        voice.unpark();
        heard.extend(gains(&mut voice, 1000));
        assert_eq!((voice.position(), heard.last()), (1300 * FRAME, Some(&1.0)));
        assert!(steepest(&heard) <= if pause == 0 { 0.0 } else { 1.001 / RAMP as f32 }, "{pause}");
    }
}

#[test]
fn a_paused_voice_can_be_stopped() {
    let mut voice = playing(&looped(), true);
    runs(&mut voice, 10);
    voice.park(true);
    voice.release();
    runs(&mut voice, RAMP);
    assert!(voice.is_finished());
}
