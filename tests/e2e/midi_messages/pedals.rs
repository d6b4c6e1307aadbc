//! Pedals and channel modes, and their order among the notes of a tick.

use super::*;

const SUSTAIN: u8 = 64;
const SOSTENUTO: u8 = 66;

fn down(pedal: u8) -> Vec<u8> {
    cc(pedal, 127)
}

fn up(pedal: u8) -> Vec<u8> {
    cc(pedal, 0)
}

/// Plays `first` at the start and `then` on one tick, and lifts the pedals later. Gives what sounds in between.
fn held_after(first: &[Vec<u8>], then: &[Vec<u8>]) -> Vec<u8> {
    let lifts = [off(60), off(64), off(67), up(SUSTAIN), up(SOSTENUTO)];
    let heard = play(&[at(0, first.to_vec()), at(500, then.to_vec()), at(1200, lifts)]);
    assert_eq!(keys_at(&heard, 1.5), [0; 0], "{then:?}");
    assert_eq!(heard.events("note_on").len(), heard.events("note_off").len(), "{then:?}");
    keys_at(&heard, 0.8)
}

#[test]
fn a_pedal_holds_the_notes_that_end_after_it_on_its_tick() {
    for pedal in [SUSTAIN, SOSTENUTO] {
        let chord = [on(60), on(64)];
        assert_eq!(held_after(&chord, &[off(60), down(pedal), off(64)]), [64]);
        assert_eq!(held_after(&chord, &[down(pedal), off(60), up(pedal), down(pedal), off(64)]), [64]);
        assert_eq!(held_after(&[], &[on(60), off(60), on(64), down(pedal), off(64)]), [64]);
        assert_eq!(held_after(&[on(60), down(pedal), off(60)], &[up(pedal), down(pedal)]), [0; 0]);
    }
}

#[test]
fn the_sostenuto_catches_only_the_keys_that_are_down() {
    assert_eq!(held_after(&[on(60), down(SOSTENUTO), on(64)], &[off(60), off(64)]), [60]);
    assert_eq!(held_after(&[down(SUSTAIN), on(60), on(64)], &[off(60), down(SOSTENUTO), off(64), up(SUSTAIN)]), [64]);
    assert_eq!(held_after(&[on(60), down(SOSTENUTO), down(SUSTAIN)], &[off(60), up(SOSTENUTO)]), [60]);
}

#[test]
fn a_program_change_comes_before_every_note_of_its_tick() {
    let heard = play(&[at(0, [on(60), down(SOSTENUTO), program_change(1)]), at(100, [off(60)])]);
    assert_near(key_heard(heard.during(0.5..1.0)), 63.0, 0.01);
}

#[test]
fn another_tracks_pedal_comes_between_the_ends_and_the_starts() {
    let notes = [at(0, [on(60)]), at(500, [off(60), on(64)]), at(600, [off(64)])].concat();
    let pedals = at(500, [down(SUSTAIN)]);
    for tracks in [[&notes[..], &pedals], [&pedals, &notes]] {
        assert_eq!(keys_at(&dry(&song_of(&tracks), "", 1.5), 1.0), [64]);
    }
}

#[test]
fn portamento_control_is_for_the_note_that_follows_it() {
    let heard = play(&[at(0, [cc(5, 127), on(60), cc(84, 72)]), at(500, [off(60), on(60)]), at(1500, [off(60)])]);
    assert_near(key_heard(heard.during(0.1..0.4)), 60.0, 0.01);
    assert!(key_heard(heard.during(0.6..0.7)) > 71.0);
}

#[test]
fn the_modes_that_end_all_notes_leave_them_to_the_pedals() {
    for mode in 123..=127 {
        assert_eq!(held_after(&[on(60)], &[on(64), cc(mode, 0), on(67)]), [67], "{mode}");
        assert_eq!(held_after(&[on(60)], &[down(SUSTAIN), cc(mode, 0)]), [60], "{mode}");
        assert_eq!(held_after(&[on(60), down(SOSTENUTO), on(64)], &[cc(mode, 0)]), [60], "{mode}");
    }
    let pedalled = [on(60), down(SOSTENUTO), down(SUSTAIN), on(64), on(67), off(60), off(64)];
    assert_eq!(held_after(&pedalled, &[cc(121, 0)]), [67]);
}

#[test]
fn all_sound_off_silences_its_channel_at_once_and_leaves_the_pedal_down() {
    let ringing = at(0, [program_change(RINGING), on(64), off(64), program_change(RINGING), vec![0x91, 72, 100]]);
    let held = at(100, [program_change(0), down(SUSTAIN), on(60), off(60)]);
    let then = at(500, [on(64), cc(120, 0), on(67), off(67)]);
    let heard = play(&[ringing, held, then, at(1900, [vec![0x81, 72, 0]])]);
    assert_eq!([keys_at(&heard, 0.25), keys_at(&heard, 0.51)], [&[60, 64, 72][..], &[67, 72]]);

    let alone = play(&[at(0, [program_change(RINGING), on(60)]), at(501, [cc(120, 0)])]);
    assert_eq!((clicks(&alone.left[480..]), peak(alone.during(0.51..2.0))), (vec![], 0.0));
}

#[test]
fn a_mono_channel_has_one_note_even_under_the_pedal() {
    assert_eq!(held_after(&[cc(126, 1), down(SUSTAIN), on(60), off(60)], &[on(64), on(67)]), [67]);
    assert_eq!(held_after(&[cc(126, 1), cc(127, 0), down(SUSTAIN), on(60)], &[on(64)]), [60, 64]);
}

#[test]
fn a_jump_passes_over_what_acts_once() {
    let skipped = at(600, [on(64), down(SOSTENUTO), off(64), up(SOSTENUTO), cc(120, 0), on(67)]);
    let track =
        [at(0, [on(60)]), at(590, [off(60)]), skipped, at(700, [off(67)]), at(1000, [on(72)]), at(1900, [off(72)])];
    let project = song_of(&[&track.concat()]).file("main.dsg", "at 1:1:100\ngoto late\nat 1:3\nlabel late");
    assert_eq!(keys_at(&dry(&project, "", 1.0), 0.2), [60, 72]);
}

#[test]
fn a_key_switch_among_marked_notes_takes_no_other_notes_place() {
    let sfz =
        "<group> sample=*sine lokey=40 tune=1051 sw_default=24 <region> sw_last=24 transpose=7 <region> sw_last=25";
    let track = [at(0, [on(25), on(60), down(SOSTENUTO), on(64)]), at(100, [off(25), off(60), off(64)])].concat();
    let project = Project::new("bank.soundfont = 'a.sfz'\nsequences.main.midi = 'a.mid'").file("a.sfz", sfz);
    assert_eq!(keys_at(&dry(&project.file("a.mid", file_of(&[&track])), "", 1.0), 0.5), [60]);
}
