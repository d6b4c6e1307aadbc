//! GS and XG part messages, NRPNs and key pressure.

use super::*;

fn gs(address_and_data: &[u8]) -> Vec<u8> {
    let checksum = address_and_data.iter().fold(0_u8, |sum, byte| sum.wrapping_sub(*byte)) & 127;
    sysex(&[&[0x41, 0x10, 0x42, 0x12], address_and_data, &[checksum]].concat())
}

fn xg(address_and_data: &[u8]) -> Vec<u8> {
    sysex(&[&[0x43, 0x10, 0x4c], address_and_data].concat())
}

fn nrpn(channel: u8, number: [u8; 2], value: u8) -> Vec<Vec<u8>> {
    [[99, number[0]], [98, number[1]], [6, value]].map(|[number, value]| vec![0xb0 | channel, number, value]).to_vec()
}

/// A second of key 60 on the first channel, after some messages that must give no warning.
fn note_after(messages: Vec<Vec<u8>>) -> Rendering {
    note_on_channel(0, messages)
}

fn note_on_channel(channel: u8, messages: Vec<Vec<u8>>) -> Rendering {
    let note = [(100, vec![0x90 | channel, 60, 100]), (1100, vec![0x80 | channel, 60, 0])];
    let project = song_of(&[&[at(0, messages), note.to_vec()].concat()]);
    assert_eq!(project.build().warnings, []);
    dry(&project, "", 2.0)
}

fn key_of(heard: &Rendering) -> f64 {
    key_heard(heard.during(0.5..1.0))
}

/// In dB above the plain note.
fn gain_of(heard: &Rendering) -> f64 {
    level(heard.during(0.5..1.0)) - level(note_after(Vec::new()).during(0.5..1.0))
}

#[test]
fn part_messages_sound_as_the_channel_messages_that_they_stand_for() {
    let (bent, range) = (vec![0xe0, 0, 96], vec![cc(101, 0), cc(100, 0), cc(6, 12)]);
    let cases = [
        (gs(&[0x40, 0x11, 0, 8, 0]), xg(&[8, 0, 1, 0, 8, 0]), vec![cc(0, 8), program_change(0)]),
        (gs(&[0x40, 0x11, 0, 0, 1]), xg(&[8, 0, 3, 1]), vec![program_change(1)]),
        (gs(&[0x40, 0x11, 0x19, 40]), xg(&[8, 0, 0x0b, 40]), vec![cc(7, 40)]),
        (gs(&[0x40, 0x11, 0x1c, 20]), xg(&[8, 0, 0x0e, 20]), vec![cc(10, 20)]),
        (gs(&[0x40, 0x21, 0x10, 76]), xg(&[8, 0, 0x23, 76]), range),
        (gs(&[0x40, 0x11, 0x32, 10]), xg(&[8, 0, 0x18, 10]), nrpn(0, [1, 0x20], 10)),
        (gs(&[0x40, 0x11, 0x34, 127]), xg(&[8, 0, 0x1a, 127]), nrpn(0, [1, 0x63], 127)),
    ];
    let bent_after = |messages: Vec<Vec<u8>>| note_after([messages, vec![bent.clone()]].concat()).left;
    let plain = bent_after(Vec::new());
    for (roland, yamaha, usual) in cases {
        let expected = bent_after(usual.clone());
        assert!(expected != plain, "{usual:?}");
        assert!(bent_after(vec![roland]) == expected && bent_after(vec![yamaha]) == expected, "{usual:?}");
    }
    assert!(bent_after(vec![gs(&[0x40, 0x12, 0x19, 0]), xg(&[8, 1, 0x0b, 0])]) == plain);
}

#[test]
fn general_midi_1_has_no_banks_until_another_standard_is_named() {
    let gm = sysex(&[0x7e, 0x7f, 9, 1]);
    let track = [at(0, [gm.clone(), cc(0, 8), program_change(0), on(60)]), at(1100, [off(60)])];
    assert_near(key_of(&play(&track)), 60.0, 0.01);
    assert!(song_of(&[&track.concat()]).messages().contains("bank select after General MIDI 1"));
    for other in [gs(&[0x40, 0, 0x7f, 0]), sysex(&[0x7e, 0x7f, 9, 3]), sysex(&[0x7e, 0x7f, 0x0a, 1])] {
        assert_near(key_of(&note_after(vec![gm.clone(), other, cc(0, 8), program_change(0)])), 65.0, 0.01);
    }
}

#[test]
fn an_nrpn_leaves_the_chosen_rpn_alone() {
    let messages = vec![cc(101, 0), cc(100, 0), cc(99, 1), cc(98, 8), cc(100, 2), cc(6, 76)];
    assert_near(key_of(&note_after(messages)), 72.0, 0.01);
}

#[test]
fn nrpns_move_the_filter_and_the_envelope() {
    let edited = |edits: &[(u8, u8)]| note_after(edits.iter().flat_map(|(low, it)| nrpn(0, [1, *low], *it)).collect());
    // The cutoff falls four octaves to 1244 Hz, where a two-pole filter takes 0.1 dB off 480 Hz.
    assert_near(gain_of(&edited(&[(0x20, 0)])), -0.1, 0.05);
    // A SoundFont's filter loses half of its resonance below the cutoff.
    assert_near(gain_of(&edited(&[(0x21, 64 + 24)])), -3.0, 0.1);

    // A millisecond becomes (1 + 5) * 8 - 5.
    let (slow, full) = (edited(&[(0x63, 64 + 48)]), peak(note_after(Vec::new()).during(0.5..1.0)));
    assert_near(peak(slow.during(0.1..0.122)) / full, 0.5, 0.07);
    let tail =
        |heard: &Rendering| heard.left.iter().rposition(|it| it.abs() > full / 100.0).unwrap() - heard.frame(1.1);
    let ringing = |value| note_after([vec![program_change(RINGING)], nrpn(0, [1, 0x66], value)].concat());
    assert_near(tail(&ringing(64 - 32)) as f64 / tail(&ringing(64 - 48)) as f64, 2.0, 0.05);
}

#[test]
fn nrpns_set_the_vibratos_depth_rate_and_delay() {
    let edits = [(0x09, 64 + 50), (0x08, 0), (0x0a, 64 + 15)].map(|(low, value)| nrpn(0, [1, low], value));
    let heard = note_after(edits.concat());
    let cents_at = |seconds: f64| (key_heard(heard.during(seconds - 0.0125..seconds + 0.0125)) - 60.0) * 100.0;
    // Half of 8.18 Hz, from 0.3 s into the note. The window flattens the triangle's tips.
    let quarter = 0.5 / 8.176;
    assert_near(cents_at(0.3), 0.0, 1.0);
    assert_near(cents_at(0.4 + quarter), 48.0, 4.0);
    assert_near(cents_at(0.4 + 3.0 * quarter), -48.0, 4.0);
}

#[test]
fn one_drum_is_tuned_turned_down_and_placed() {
    let drum = |messages| note_on_channel(9, messages);
    assert_near(key_of(&drum([nrpn(9, [0x18, 60], 67), nrpn(9, [0x19, 60], 14)].concat())), 74.5, 0.01);
    assert_near(key_of(&drum(vec![xg(&[0x30, 60, 0, 67, 14])])), 74.5, 0.01);
    assert_near(key_of(&drum([nrpn(9, [0x18, 61], 67), vec![xg(&[0x31, 60, 0, 70])]].concat())), 72.0, 0.01);
    assert_near(key_of(&drum([nrpn(9, [0x18, 60], 67), vec![vec![0xc9, 0]]].concat())), 72.0, 0.01);
    for messages in [nrpn(9, [0x1a, 60], 64), vec![gs(&[0x41, 2, 60, 64])]] {
        assert_near(gain_of(&drum(messages)), -11.9, 0.1);
    }
    let left = drum(nrpn(9, [0x1c, 60], 1));
    assert!(peak(&left.right) < 1e-4 * peak(&left.left));

    let echo = |send: u8| {
        let messages = [nrpn(9, [0x1d, 60], send), vec![vec![0xb9, 91, 127], vec![0x99, 60, 100]]].concat();
        let project = song_of(&[&[at(0, messages), at(200, [vec![0x89, 60, 0]])].concat()]);
        peak(project.render("", 1.0).during(0.4..1.0))
    };
    assert!(echo(0) == 0.0 && echo(127) > 1e-5);
}

#[test]
fn a_drum_that_rings_keeps_its_pitch() {
    let heard = play(&[at(0, [vec![0x99, 60, 100]]), at(200, nrpn(9, [0x18, 60], 70)), at(1100, [vec![0x89, 60, 0]])]);
    assert_near(key_of(&heard), 72.0, 0.01);
}

#[test]
fn key_pressure_reaches_one_note_through_transposition_jumps_and_resets() {
    let track =
        [at(0, [on(60), on(67)]), at(500, [vec![0xa0, 60, 127]]), at(1500, [cc(121, 0)]), at(2000, [cc(123, 0)])];
    for (script, shift, first) in
        [("", 0.0, 0.0), ("transpose all 2", 2.0, 0.0), ("at 1:1:50\ngoto b\nat 1:2:50\nlabel b", 0.0, -6.0)]
    {
        let heard = dry(&song_of(&[&track.concat()]).file("main.dsg", script), "", 2.0);
        let difference = |from: f64| {
            let [low, high] = [60.0, 67.0].map(|key| level_at(heard.during(from..from + 0.2), hz_of(key + shift)));
            low - high
        };
        for (from, expected) in [(0.2, first), (0.7, -6.0), (1.6, 0.0)] {
            assert_near(difference(from), expected, 0.1);
        }
    }
}

#[test]
fn whatever_is_skipped_is_named_with_its_place() {
    let cases = [
        (vec![gs(&[0x40, 1, 0x30, 4])], "reverb, chorus"),
        (vec![xg(&[2, 1, 0, 1, 0])], "reverb, chorus"),
        (vec![gs(&[0x40, 0x11, 2, 5])], "part setting"),
        (vec![xg(&[8, 0, 0x0e, 0])], "random pan"),
        (vec![xg(&[8, 0, 0x23, 60])], "bend range below"),
        (vec![xg(&[0x30, 36, 0x0b, 0])], "drum setting"),
        (vec![sysex(&[0x42, 0x30, 0, 1])], "outside GM, GS and XG"),
        (vec![sysex(&[0x7f, 0x7f, 4, 2, 0, 0])], "universal"),
        (nrpn(0, [120, 8], 70), "an NRPN other than"),
        (nrpn(0, [0x18, 60], 70), "melodic part"),
        (vec![cc(101, 0), cc(100, 3), cc(6, 1)], "an RPN other than"),
    ];
    for (messages, named) in cases {
        let warnings = song_of(&[&[at(0, [on(60)]), at(500, messages), at(900, [off(60)])].concat()]).build().warnings;
        let [warning] = &warnings[..] else { panic!("{named}: {warnings:?}") };
        assert!(warning.text.contains(named) && warning.place.as_deref() == Some("track 1, 1:2"), "{warning}");
    }
    let track = [at(0, [on(60), vec![0xa0, 60, 90], cc(74, 20), cc(71, 64)]), at(900, [off(60)])].concat();
    let on_starter_set = Project::new("sequences.main.midi = 'main.mid'").file("main.mid", file_of(&[&track]));
    assert!(on_starter_set.messages().contains("responds to what `main` sends: key pressure, controller 74\n"));
}
