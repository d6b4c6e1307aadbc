//! SEQ files by the rules of Sony's library: ours played on a model of it, and others' played by us.

use dalsegno_author::build;
use dalsegno_tests::*;

/// Ticks in a beat of an exported file.
const BEAT: u32 = 480;

/// Two instruments on a looped 480 Hz tone, whose root is key 60.
fn exported(midi: &Midi) -> (Vec<u8>, Vec<u8>, String) {
    let toml = "sequences.main.midi = 'a.mid'\ninstruments.a = { program = 0, zones = { sample = 'a.wav', root = 60 } }
        instruments.b = { extends = 'a', program = 5 }";
    let project = Project::new(toml).wav("a.wav", &Audio { looped: Some(0..700), ..tone(480.0, 0.02) });
    let mut export = dalsegno_media::export::export("game", &project.midi("a.mid", midi).build().bank).unwrap();
    (export.files.remove(2).1, export.files.remove(0).1, shown(&export.warnings))
}

/// A voice of the console.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Voice {
    program: u8,
    key: u8,
    volume: u8,
    pan: u8,
    wheel: u8,
}

/// The voices that are keyed on at a tick, and the depth of the reverb. It follows what the library does and no more.
fn console(seq: &[u8], until: u32) -> (Vec<Voice>, Option<u8>) {
    let mut channels: [_; 16] =
        std::array::from_fn(|at| Voice { program: at as u8, key: 0, volume: 127, pan: 64, wheel: 64 });
    let (mut voices, mut depth, mut status, mut at) = (Vec::<Voice>::new(), None, 0, 15);
    let (mut loop_start, mut passes) = (0, 0);
    let rest = |at: &mut usize| {
        let length = seq[*at..].iter().position(|byte| *byte < 128).unwrap() + 1;
        *at += length;
        seq[*at - length..*at].iter().fold(0, |rest, byte| rest << 7 | u32::from(byte & 127))
    };
    let mut now = rest(&mut at);
    while now <= until {
        if seq[at] > 127 {
            (status, at) = (seq[at], at + 1);
        }
        let (first, second, channel) = (seq[at], seq[at + 1], &mut channels[usize::from(status & 15)]);
        if (status, first) == (0xff, 0x2f) {
            return (Vec::new(), depth);
        }
        at += [2, 1, 4][usize::from(status >> 4 == 0xc) + 2 * usize::from(status == 0xff)];
        now += rest(&mut at);
        match (status >> 4, first, second) {
            (9, key, 0) => voices.retain(|voice| (voice.program, voice.key) != (channel.program, key)),
            (9, key, _) => voices.push(Voice { key, ..*channel }),
            (0xb, 7, volume) => channel.volume = volume,
            (0xb, 10, pan) => channel.pan = pan,
            (0xb, 91, value) => depth = Some(value),
            (0xb, 99, 20) => loop_start = at,
            (0xb, 98, count) if passes == 0 => passes = count,
            (0xb, 99, 30) => {
                passes -= 1;
                at = if passes > 0 { loop_start } else { at };
            }
            (0xb, 6 | 98, _) | (0xe | 0xf, ..) => {}
            (0xc, program, _) => channel.program = program,
            event => panic!("{event:?} would not do on the console what it does in MIDI"),
        }
        for voice in voices.iter_mut().filter(|voice| voice.program == channel.program) {
            match (status >> 4, first) {
                (0xb, 7 | 10) => (voice.volume, voice.pan) = (channel.volume, channel.pan),
                (0xe, _) => voice.wheel = second,
                _ => {}
            }
        }
    }
    (voices, depth)
}

/// Something about each voice early in each beat.
fn by_beat<T, const N: usize>(seq: &[u8], fact: impl Fn(&Voice) -> T) -> [Vec<T>; N] {
    std::array::from_fn(|beat| console(seq, beat as u32 * BEAT + BEAT / 4).0.iter().map(&fact).collect())
}

#[test]
fn each_note_of_an_export_is_bent_and_parts_on_one_instrument_leave_each_other_alone() {
    let midi = Midi::new().bend(0.0, -4096).notes(0.0, 1.0, [60, 62]).bend(2.0, 8191).note(2.0, 1.0, 64);
    let midi = midi.control(1.0, 7, 50).track("other", 2).control(0.0, 10, 0).note(0.0, 3.0, 60);
    let (seq, _, warnings) = exported(&midi);
    let other = (60, 100, 0, 64);
    let expected = [[(60, 100, 64, 32), other], [other, (62, 50, 64, 32)], [other, (64, 50, 64, 127)]];
    assert_eq!(by_beat(&seq, |it| (it.key, it.volume, it.pan, it.wheel)), expected);
    assert_eq!(warnings, "");
}

#[test]
fn controls_reach_the_notes_of_a_parts_earlier_program_and_expression_goes_into_the_volume() {
    let midi = Midi::new().control(0.0, 7, 127).note(0.0, 3.0, 60).program(1.0, 5).note(1.0, 2.0, 64);
    let (seq, ..) = exported(&midi.control(2.0, 11, 40).bend(2.0, -8192));
    let expected = [vec![(0, 127, 64)], vec![(0, 127, 64), (5, 127, 64)], vec![(0, 40, 0), (5, 40, 0)]];
    assert_eq!(by_beat(&seq, |it| (it.program, it.volume, it.wheel)), expected);
}

#[test]
fn the_pedals_hold_an_exports_notes_and_a_key_struck_again_sounds_on() {
    let sustained = Midi::new().control(0.0, 64, 127).notes(0.0, 1.0, [60, 62, 60]).control(4.0, 64, 0);
    let caught = sustained.note(5.0, 1.0, 70).control(5.25, 66, 127).note(6.0, 1.0, 71).control(8.0, 66, 0);
    let (seq, _, warnings) = exported(&caught.note(9.0, 2.0, 50).note(10.0, 2.0, 50).end(13.0));
    let expected: [&[u8]; 13] =
        [&[60], &[60, 62], &[62, 60], &[62, 60], &[], &[70], &[70, 71], &[70], &[], &[50], &[50], &[50], &[]];
    assert_eq!(by_beat::<_, 13>(&seq, |it| it.key), expected);
    assert!(warnings.contains("struck again"), "{warnings}");
}

#[test]
fn an_export_has_one_depth_of_reverb_and_switches_it_on_for_the_parts_that_send() {
    let midi = Midi::new().program(0.0, 5).control(0.0, 91, 100).note(0.0, 1.0, 60);
    let (seq, vab, warnings) = exported(&midi.track("dry", 2).control(0.0, 91, 0).note(0.0, 1.0, 72));
    assert_eq!((console(&seq, 0).1, [vab[0x821], vab[0xa21]], warnings.as_str()), (Some(100), [0, 4], ""));
}

#[test]
fn a_counted_loop_keeps_its_length_on_the_console() {
    let midi = Midi::new().marker(0.0, "#loop 3").note(0.0, 1.0, 60).marker(2.0, "#loop end").note(3.0, 1.0, 64);
    let expected: [&[u8]; 8] = [&[60], &[], &[60], &[], &[60], &[], &[], &[64]];
    assert_eq!(by_beat::<_, 8>(&exported(&midi).0, |it| it.key), expected);
}

/// Plays events, each after its rest in beats, on a VAB whose program 0 is dry and whose program 5 has reverb.
fn heard(events: &[(u8, &[u8])], seconds: f64) -> (Rendering, String) {
    let midi = Midi::new().note(0.0, 1.0, 60).track("wet", 2).program(0.0, 5).control(0.0, 91, 127).note(0.0, 1.0, 60);
    let body = events.iter().flat_map(|(rest, event)| [&[*rest], *event].concat());
    let seq: Vec<_> =
        b"pQES\0\0\0\x01\0\x01\x07\xa1\x20\x04\x02".iter().copied().chain(body).chain(*b"\x02\xff\x2f\0").collect();
    let folder = Project::empty().file("a.seq", seq).file("a.vab", exported(&midi).1);
    let built = built(&folder.path("a.seq"), &build::Options { soundfont: Some(folder.path("a.vab")), script: None });
    (Rendering::of(&built, "", Options { seconds: Some(seconds), ..Options::default() }), shown(&built.warnings))
}

const ON: &[u8] = &[0x90, 60, 127];
const OFF: &[u8] = &[0x90, 60, 0];

#[test]
fn a_seqs_wheel_bends_only_the_notes_that_sound() {
    let (out, _) = heard(&[(0, &[0xe0, 0, 0]), (0, ON), (1, &[0xe0, 0, 127]), (1, OFF), (0, ON), (1, OFF)], 1.5);
    for (start, expected) in [(0.1, 0.0), (0.6, 200.0), (1.1, 0.0)] {
        assert_near(cents(pitch(out.during(start..start + 0.3)), 480.0), expected, 1.0);
    }
}

#[test]
fn a_seqs_channels_start_at_full_volume_and_its_expression_belongs_to_the_program() {
    let after = |events: &[(u8, &[u8])]| level(heard(&[events, &[(0, ON), (1, OFF)]].concat(), 0.5).0.during(0.1..0.4));
    let plain = after(&[]);
    assert_near(after(&[(0, &[0xb0, 7, 127])]), plain, 0.01);
    assert_near(after(&[(0, &[0xb0, 7, 20]), (0, &[0xb0, 121, 0])]), plain, 0.01);
    assert_near(after(&[(0, &[0xc1, 0]), (0, &[0xb1, 11, 64])]), plain - 11.9, 0.05);
    assert_near(after(&[(0, &[0xc0, 5]), (0, &[0xb0, 11, 64]), (0, &[0xc0, 0])]), plain, 0.01);
}

#[test]
fn a_seqs_pedal_holds_nothing_and_a_key_off_ends_every_note_of_its_key_and_program() {
    let (out, warnings) =
        heard(&[(0, &[0xb0, 64, 127]), (0, &[0xc1, 0]), (0, &[0x91, 60, 127]), (0, ON), (1, OFF)], 1.0);
    assert!(level(out.during(0.1..0.4)) > -20.0 && peak(out.during(0.6..1.0)) == 0.0 && warnings.contains("pedal"));
}

#[test]
fn a_seqs_one_depth_of_reverb_reaches_only_the_tones_that_have_it_on() {
    let tail = |program, depth| {
        level(heard(&[(0, &[0xb3, 91, depth]), (0, &[0xc0, program]), (0, ON), (1, OFF)], 1.0).0.during(0.6..0.9))
    };
    assert_near(tail(5, 64) - tail(5, 127), -5.95, 0.1);
    assert!(tail(5, 127) > -70.0 && tail(0, 127) < -120.0);
}

#[test]
fn half_a_loop_or_one_with_no_count_plays_once_with_a_warning() {
    let (start, end): (&[u8], &[u8]) = (&[0xb0, 99, 20], &[0xb0, 99, 30]);
    for (first, last, said) in [(start, OFF, "no end"), (OFF, end, "no start"), (start, end, "no count")] {
        let (out, warnings) = heard(&[(0, first), (0, ON), (1, OFF), (0, last)], 3.0);
        assert!(out.frames("note_on").len() == 1 && warnings.contains(said), "{warnings}");
    }
}
