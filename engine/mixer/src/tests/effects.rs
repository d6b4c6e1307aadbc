//! The reverb and the chorus.

use super::*;

/// What the room gives back for a sample played once, with the dry sound taken out.
fn wet(room: Room, rate: u32, frames: &[i16]) -> [Vec<f64>; 2] {
    let mut rig = Rig::with(&MixerSettings { rate, ..settings(Quality::Sinc) }, pcm_bank(&[frames.to_vec()]));
    rig.room = room;
    let (gain, unrolling) = (sides([0.25; 2]), Unrolling { repeats: 0, ..rig.voice().unrolling });
    rig.play(
        &mut Run { reverb: 1.0, unrolling, gain, gain_after: gain, ..rig.voice() },
        frames.len().div_ceil(QUANTUM),
    );
    rig.ring_out();
    let dry = || frames.iter().map(|&frame| f64::from(frame) / 131_072.0).chain(std::iter::repeat(0.0));
    [0, 1].map(|side| rig.side(side).iter().zip(dry()).map(|(all, dry)| all - dry).collect())
}

/// A few cycles around one pitch.
fn blip(hertz: f64, rate: u32) -> Vec<i16> {
    let len = f64::from(rate) * 4.0 / hertz.min(2000.0);
    let frame = |at: f64| 30_000.0 * (TAU / 2.0 * at / len).sin().powi(2) * (TAU * hertz * at / f64::from(rate)).sin();
    (0..len as usize).map(|at| frame(at as f64) as i16).collect()
}

/// Seconds to fall by 60 dB, from the time that the energy still to come takes from -5 to -35 dB.
fn decay_time(tail: &[f64], rate: u32) -> f64 {
    let total = power(tail) * tail.len() as f64;
    let reaches = |down: f64| {
        let left = tail.iter().scan(total, |left, value| {
            *left -= value * value;
            Some(*left)
        });
        left.take_while(|left| decibels(left / total) > down).count()
    };
    2.0 * (reaches(-35.0) - reaches(-5.0)) as f64 / f64::from(rate)
}

#[test]
fn every_preset_decays_in_its_time_at_any_rate() {
    for ((name, room), rate) in Room::PRESETS.into_iter().zip([48_000, 96_000, 44_100, 22_050, 48_000, 48_000]) {
        let time = decay_time(&wet(room, rate, &blip(400.0, rate))[0], rate);
        assert!((time / f64::from(room.decay) - 1.0).abs() < 0.1, "{name}: {time} s");
    }
}

#[test]
fn damping_shortens_the_highs() {
    for (damping, expected) in [(0.0, 1.3), (0.5, 0.715)] {
        let time = decay_time(&wet(Room { damping, ..Room::default() }, 48_000, &blip(5000.0, 48_000))[1], 48_000);
        assert!((time / expected - 1.0).abs() < 0.1, "{time} s");
    }
}

#[test]
fn the_tail_is_dense_wide_and_as_loud_as_its_send() {
    for size in [0.0, 0.5, 1.0] {
        let [left, right] = wet(Room { damping: 0.0, size, ..Room::default() }, 48_000, &[32_767]);
        let energy = |signal: &[f64]| power(signal) * signal.len() as f64;
        for side in [&left, &right] {
            assert!(decibels(energy(side) / 0.0625).abs() < 1.0, "{} dB", decibels(energy(side) / 0.0625));
        }
        let shared: f64 = left.iter().zip(&right).map(|(left, right)| left * right).sum();
        assert!(shared.abs() < 0.15 * energy(&left), "the sides share {}", shared / energy(&left));
        // In noise, 32% of the frames lie more than one deviation out. Separate echoes give far fewer.
        let late = &left[7200..9600];
        let deviation = power(late).sqrt();
        let outliers = late.iter().filter(|value| value.abs() > deviation).count() as f64 / late.len() as f64;
        assert!(outliers > 0.27, "{outliers} at size {size}");
    }
}

#[test]
fn predelay_moves_the_first_echo_and_gain_sets_the_return() {
    let [near, _] = wet(Room { predelay: 0.0, decay: 0.2, ..Room::default() }, 48_000, &[32_767]);
    let [far, _] = wet(Room { predelay: 0.1, decay: 0.2, gain: -20.0, ..Room::default() }, 48_000, &[32_767]);
    assert!(far[..4800].iter().all(|&value| value == 0.0) && power(&near[..4800]) > 0.0);
    assert!(near[..4800].iter().zip(&far[4800..]).all(|(near, far)| (near * 0.1 - far).abs() < 1e-7));
}

#[test]
fn changes_of_room_and_send_do_not_click() {
    // It swells in, since the room would faithfully repeat a sharp onset.
    let mut rig = Rig::new(tone(440.0, RATE));
    let mut run = Run { reverb: 0.5, chorus: 0.5, gain: sides([0.0; 2]), gain_after: sides([0.3; 2]), ..rig.voice() };
    rig.play(&mut run, 1);
    run.gain = run.gain_after;
    for (change, (_, room)) in Room::PRESETS.into_iter().enumerate() {
        rig.play(&mut run, 100);
        (rig.room, run.reverb, rig.buses[1].chorus) = (room, (change % 2) as f32, (change % 3) as f32 / 2.0);
    }
    assert!(worst_click(&rig.side(0), 440.0) < 0.003, "{}", worst_click(&rig.side(0), 440.0));
}

#[test]
fn the_chorus_spreads_a_tone_by_a_few_cents_and_adds_no_noise() {
    let mut rig = Rig::new(tone(1000.0, RATE));
    rig.play(&mut Run { chorus: 1.0, gain: sides([0.25; 2]), gain_after: sides([0.25; 2]), ..rig.voice() }, 1000);
    let (left, right) = (rig.side(0).split_off(2000), rig.side(1).split_off(2000));
    assert!(sinad(&left, 1000.0) < 6.0 && left != right);
    assert!(worst_click(&left, 1000.0) < 1e-4, "{}", worst_click(&left, 1000.0));
}

#[test]
fn sends_follow_the_gains_above_them_and_dry_shuts_them() {
    let tail = |dry: bool, voice_send: f32, bus_send: f32, gain: f32| {
        let mut rig = Rig::with(&MixerSettings { dry, ..settings(Quality::Sinc) }, pcm_bank(&[tone(500.0, RATE)]));
        (rig.buses[2].reverb, rig.buses[1].gain, rig.room.decay) = (bus_send, gain, 0.2);
        rig.play(&mut Run { reverb: voice_send, ..rig.voice() }, 2);
        (0..40).for_each(|_| rig.finish());
        power(&rig.side(0)[2 * QUANTUM..])
    };
    let full = tail(false, 0.5, 0.0, 1.0);
    assert!(full > 1e-4);
    for (voice_send, bus_send) in [(0.5, 0.0), (0.0, 0.5)] {
        assert!((tail(false, voice_send, bus_send, 0.5) / full - 0.25).abs() < 1e-4);
        assert_eq!(tail(true, voice_send, bus_send, 1.0), 0.0);
    }
}

#[test]
fn tails_end_in_exact_zero_and_leave_nothing_behind() {
    let mut rig = Rig::new(noise(1000, 1));
    rig.room.decay = 0.5;
    let [first, second] = [(); 2].map(|()| {
        rig.play(
            &mut Run { reverb: 1.0, chorus: 1.0, gain: sides([0.1; 2]), gain_after: sides([0.1; 2]), ..rig.voice() },
            5,
        );
        rig.ring_out();
        let end = rig.out.len();
        (0..10).for_each(|_| rig.finish());
        assert!(rig.out[end..].iter().all(|frame| *frame == [0.0; 2]));
        assert!(rig.out[end - 500..].iter().all(|frame| frame[0].abs() < 1e-5) && end < 60_000);
        std::mem::take(&mut rig.out)
    });
    assert!(first == second);
}
