//! The starter set, as the engine plays it.

use dalsegno_tests::*;

fn play(midi: &Midi, seconds: f64) -> Rendering {
    Project::new("[sequences.main]\nmidi = 'a.mid'").midi("a.mid", midi).render("", seconds)
}

#[test]
fn the_ocarina_is_in_tune_and_audible_across_the_keyboard() {
    let keys = (24..=127).step_by(7).collect::<Vec<u8>>();
    // Each note is measured before its vibrato starts.
    let heard = play(&Midi::new().program(0.0, 79).notes(0.0, 1.0, keys.clone()), 8.0);
    for (number, key) in keys.into_iter().enumerate().skip(4) {
        let note = heard.during(0.5 * number as f64 + 0.08..0.5 * number as f64 + 0.2);
        assert_near(cents(pitch(note), 440.0), 100.0 * (f64::from(key) - 69.0), 3.0);
        assert!(level(note) > -39.5, "key {key} is at {} dB", level(note));
    }
}

#[test]
fn a_harder_note_is_brighter() {
    let heard =
        play(&Midi::new().program(0.0, 56).velocity(30).note(0.0, 1.0, 69).velocity(127).note(2.0, 1.0, 69), 2.0);
    let tilt = |note: &[f32]| level_at(note, 8.0 * 440.0) - level_at(note, 440.0);
    assert!(tilt(heard.during(1.1..1.2)) > tilt(heard.during(0.1..0.2)) + 10.0);
}

#[test]
fn a_closed_hi_hat_cuts_off_an_open_one() {
    let open = Midi::new().channel(10).note(0.0, 0.1, 46).end(2.0);
    let ring = |midi: &Midi| peak(play(midi, 0.5).during(0.3..0.4));
    assert!(ring(&open) > 1e-3);
    assert_eq!(ring(&open.note(0.2, 0.1, 42)), 0.0);
}

/// Of the 31 files, this one has the highest peak in its first minute.
#[test]
fn a_dense_arrangement_stays_under_the_limiter() {
    let Some(song) = installed(format!("{OPENMSX}/chuggachugga.mid")) else { return };
    let heard =
        Rendering::of(&built(&song, &Default::default()), "", Options { seconds: Some(60.0), ..Options::default() });
    let highest = peak(&heard.left).max(peak(&heard.right));
    assert!((0.7..0.99).contains(&highest), "it peaks at {highest}");
}
