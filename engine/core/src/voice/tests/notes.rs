//! Envelopes, LFOs and modulators.

use dalsegno_format::bank::Strike;

use super::*;
use dalsegno_format::bank::{Control, EnvelopeShape, Instrument, Lfo, ModEnvelope, Modulator, NoteTrigger};

#[test]
fn each_stage_of_a_plain_envelope_lasts_as_long_as_it_says() {
    let mut voice = note(&zone(Envelope { delay: 0.001, hold: 0.01, ..Envelope::adsr(0.002, 0.1, 0.8, 0.2) }));
    let held = gains(&mut voice, 9000);
    assert_eq!(held.iter().position(|gain| *gain > 0.0), Some(48));
    assert_eq!(held.iter().position(|gain| *gain == 1.0), Some(48 + 95));
    assert_eq!(held.iter().rposition(|gain| *gain == 1.0), Some(48 + 95 + 480));
    assert!(held[5000] > 0.8 && held[48 + 95 + 480 + 4800] == 0.8 && voice.is_endless());
    voice.release();
    assert_eq!(voice.ends_at(), Some(9000 + 9600));
    assert_near(gains(&mut voice, 9600)[4800], 0.2, 1e-3);
    assert!(voice.is_finished());
}

#[test]
fn a_fall_in_decibels_covers_96_in_its_time() {
    let mut voice = note(&zone(Envelope { shape: EnvelopeShape::Decibels, ..Envelope::adsr(0.0, 1.0, 0.0, 1.0) }));
    assert!(!voice.is_endless());
    assert_eq!(voice.ends_at(), Some(40_000));
    assert_near(20.0 * libm::log10f(gains(&mut voice, 40_000)[24_000]), -48.0, 0.01);
    assert!(voice.is_finished());
}

#[test]
fn a_quiet_release_ends_once_it_is_out_of_hearing() {
    let mut zone = zone(Envelope { shape: EnvelopeShape::Decibels, ..Envelope::adsr(0.0, 0.0, 1.0, 0.96) });
    for (gain, fall) in [(0.0, 80.0), (-20.0, 67.3), (-50.0, 60.0)] {
        zone.patch.gain = gain;
        let mut voice = note(&zone);
        voice.skip(1000);
        voice.release();
        assert_near((voice.ends_at().unwrap() - 1000) as f64 / 480.0, fall, 0.1);
    }
}

#[test]
fn no_release_clicks_and_no_note_is_too_short_to_hear() {
    for shape in [EnvelopeShape::Timed, EnvelopeShape::Decibels, EnvelopeShape::Linear] {
        let mut voice = note(&zone(Envelope { shape, ..Envelope::default() }));
        voice.release();
        let gains = gains(&mut voice, 1000);
        assert!(gains[0] == 1.0 && gains[2 * RAMP] == 1.0 && voice.is_finished());
        assert_near(steepest(&gains), 1.0 / RAMP as f64, 1e-6);
    }
}

#[test]
fn a_release_leaves_the_loop_after_the_present_pass() {
    let mut voice = note(&Zone { looping: Looping::UntilRelease, ..zone(Envelope::adsr(0.0, 0.0, 1.0, 9.0)) });
    runs(&mut voice, 20_500);
    voice.release();
    assert_eq!(voice.ends_at(), Some(23_000));
    runs(&mut voice, 2000);
    assert_eq!(voice.position(), 4500 * FRAME);
}

#[test]
fn a_one_shot_ignores_its_release_but_not_its_off_group() {
    let zone = Zone { looping: Looping::OneShot, off_fade: None, ..zone(Envelope::default()) };
    let mut voice = note(&zone);
    voice.release();
    assert_eq!((gains(&mut voice, 1000)[999], voice.ends_at()), (1.0, Some(5000)));
    voice.choke(&zone);
    assert_eq!(voice.ends_at(), Some(1240));
}

#[test]
fn pitch_is_within_a_hundredth_of_a_cent() {
    let (zone, mut channel) = (Zone { root: 60.25, ..zone(Envelope::default()) }, full_volume());
    channel.apply(Control::BendRange, 1200);
    channel.apply(Control::Tuning, -1234);
    for (key, bend) in (0..120).zip((-8192..8192).step_by(137)) {
        channel.apply(Control::Bend, bend);
        let mut voice = Voice::for_note(at(0), &zone, &looped(), key, 100, &channel, Steering::default());
        let expected = (f64::from(key) - 60.25) * 100.0 + f64::from(bend) / 8192.0 * 1200.0 - 12.34;
        assert_near(cents(&runs(&mut voice, 1)[0]), expected, 0.01);
    }
}

#[test]
fn a_scale_tuning_moves_one_key_of_each_octave() {
    let (zone, mut channel) = (Zone { root: 60.0, ..zone(Envelope::default()) }, full_volume());
    channel.apply(Control::ScaleTuning(4), -14);
    for (key, expected) in [(52, -814.0), (64, 386.0), (65, 500.0)] {
        let mut voice = Voice::for_note(at(0), &zone, &looped(), key, 100, &channel, Steering::default());
        assert_near(cents(&runs(&mut voice, 1)[0]), expected, 0.01);
    }
}

#[test]
fn the_vibratos_range_is_the_depth_at_the_wheels_top() {
    let (mut zone, mut channel) = (Zone { root: 60.0, ..zone(Envelope::default()) }, full_volume());
    (zone.modulators, zone.patch.lfos[0].frequency) = (Modulator::DEFAULTS.to_vec(), 2.0);
    channel.apply(Control::Controller(1), 127);
    for range in [50, 1200] {
        channel.apply(Control::VibratoRange, range);
        let mut voice = Voice::for_note(at(0), &zone, &looped(), 60, 100, &channel, Steering::default());
        let deepest = runs(&mut voice, 48_000).iter().map(cents).fold(0.0, f64::max);
        assert_near(deepest, range.into(), f64::from(range) * 0.02);
    }
}

#[test]
fn a_bend_can_reach_further_one_way() {
    let zone = Zone { modulators: Modulator::bend(1200.0, 300.0).to_vec(), ..zone(Envelope::default()) };
    let (mut voice, mut channel) = (note(&zone), full_volume());
    for (bend, expected) in [(-8192, -1200.0), (0, 0.0), (4096, 150.0)] {
        channel.apply(Control::Bend, bend);
        voice.follow(&zone, &channel);
        assert_near(cents(&runs(&mut voice, 1)[0]), expected, 0.01);
    }
}

#[test]
fn velocity_and_volume_follow_the_square_law() {
    let zone = zone(Envelope::default());
    let mut channel = Channel::new(false);
    let mut voice = Voice::for_note(at(0), &zone, &looped(), 60, 64, &channel, Steering::default());
    assert_near(gains(&mut voice, 1)[0], (64.0 * 100.0 / 127.0_f64 / 127.0).powi(2), 1e-6);
    channel.apply(Control::Controller(11), 0);
    voice.follow(&zone, &channel);
    let gains = gains(&mut voice, 300);
    assert!(voice.is_silent() && gains[100] > 0.0 && gains[RAMP] == 0.0);
}

#[test]
fn lfos_and_envelopes_move_pitch_cutoff_and_gain() {
    let mut zone = zone(Envelope::default());
    zone.patch.cutoff = 480.0;
    zone.patch.lfos[1] = Lfo { delay: 0.5, frequency: 1.0, sine: false, pitch: 100.0, gain: -6.0, ..Lfo::default() };
    zone.patch.mod_envelopes[1] =
        ModEnvelope { envelope: Envelope::adsr(1.0, 0.0, 1.0, 0.0), pitch: 0.0, cutoff: 2400.0 };
    let runs = runs(&mut note(&zone), 72_000);
    let after = |seconds: f64| runs[(seconds * 375.0) as usize];
    assert_eq!((after(0.49).step, axes(after(0.49).gain)), (FRAME, [1.0; 2]));
    assert_near(cents(&after(0.75)), 100.0, 1.0);
    assert_near(cents(&after(1.25)), -100.0, 1.0);
    assert_near(after(0.75).gain.level, 0.5, 0.01);
    assert_near(after(0.5).lowpass.unwrap().cutoff, 0.02, 1e-4);
    assert_near(after(1.2).lowpass.unwrap().cutoff, 0.04, 1e-6);
}

#[test]
fn a_blip_of_pitch_goes_as_far_wherever_in_a_quantum_it_starts() {
    let mut zone = zone(Envelope::default());
    let envelope = Envelope { shape: EnvelopeShape::Linear, ..Envelope::adsr(0.001, 0.02, 0.0, 0.0) };
    zone.patch.mod_envelopes[0] = ModEnvelope { envelope, pitch: -300.0, cutoff: 0.0 };
    for now in 0..128 {
        let mut voice = Voice::for_note(at(now), &zone, &looped(), 60, 127, &full_volume(), Steering::default());
        runs(&mut voice, 2000);
        assert_near(voice.position() as f64 / FRAME as f64, 1917.4, 1.0);
    }
}

#[test]
fn a_glide_arrives_and_stays() {
    let mut voice = note(&zone(Envelope::default()));
    voice.glide(-1200.0, 200.0, 12_800);
    assert_near(cents(&runs(&mut voice, 6400)[0]), -1193.0, 0.1);
    assert_near(voice.glide_cents(), -500.0, 0.01);
    assert_near(cents(runs(&mut voice, 9000).last().unwrap()), 200.0, 0.01);
}

#[test]
fn a_resumed_note_is_where_the_old_one_would_be() {
    for adsr in [None, Some([0x30a8, 0x1fee])] {
        let zone = Zone { adsr, looping: Looping::UntilRelease, ..zone(Envelope::adsr(0.01, 0.3, 0.5, 0.5)) };
        let mut old = note(&zone);
        runs(&mut old, 9216);
        old.release();
        runs(&mut old, 128);
        let mut new = note(&zone);
        new.resume(old.progress());
        assert_eq!(gains(&mut new, 1500)[256..], gains(&mut old, 1500)[256..]);
        assert!(new.is_released() && new.position() == old.position());
    }
}

#[test]
fn zones_are_chosen_by_range_turn_chance_and_trigger() {
    let plain = zone(Envelope::default());
    let zones = vec![
        Zone { keys: [60, 61], velocities: [64, 127], ..plain.clone() },
        Zone { turn: 1, turns: 3, ..plain.clone() },
        Zone { chance: [0.5, 1.0], ..plain.clone() },
        Zone { trigger: NoteTrigger::Release, ..plain },
    ];
    let instrument = Instrument { zones, ..Instrument::default() };
    let chosen = |key, velocity, trigger, turn, chance| -> Vec<usize> {
        let note = Strike { trigger, turns: &[turn; 128], chance, ..Strike::first(key, velocity) };
        instrument.zones_for(note).map(|(index, _)| index).collect()
    };
    assert_eq!(chosen(61, 64, NoteTrigger::Attack, 4, 0.5), [0, 1, 2]);
    assert!(chosen(61, 63, NoteTrigger::Attack, 3, 0.49).is_empty());
    assert_eq!(chosen(61, 64, NoteTrigger::Release, 4, 0.5), [3]);
    assert!(instrument.validate(&[looped()]).is_ok());
    assert!(instrument.validate(&[]).unwrap_err().contains("zone 1: its sample is missing"));
}
