//! What pitch maps do to new and to held notes.

use super::*;

fn mapped(map: &str, main: &Midi) -> Project {
    let toml = format!(
        "[registers]\nx = {{}}\n[pitchmaps.map]\n{map}\n[sequences.main]\nmidi = 'main.mid'\nscript = 'main.dsg'"
    );
    score(&toml).midi("main.mid", main).file("main.dsg", "pitchmap 1 map; bind degrees 1 to x")
}

fn held_note(held: &str) -> Rendering {
    let project = mapped(&format!("scale = 'major'\n{held}"), &Midi::new().note(0.0, 4.0, 60));
    project.render("0 start main\n1 set x 2", 2.5)
}

#[test]
fn scales_steps_and_tables_snap_new_notes() {
    let table = format!("table = {:?}", (0..128).map(|key| 127 - key).collect::<Vec<_>>());
    let maps = [
        ("root = 'D'\nscale = 'dorian'", [60, 60, 62, 62, 64, 65, 65]),
        ("root = 'E'\nscale = 'major'", [59, 61, 61, 63, 64, 64, 66]),
        ("steps = [0, 4, 7]", [60, 60, 60, 64, 64, 64, 67]),
        (table.as_str(), [67, 66, 65, 64, 63, 62, 61]),
    ];
    for (map, expected) in maps {
        let heard = mapped(map, &Midi::new().notes(0.0, 1.0, 60..67)).render("", 3.5);
        assert_eq!(keys(&heard), on_beats(0, &expected), "{map}");
    }
}

#[test]
fn a_held_note_keeps_its_pitch_by_default() {
    let heard = held_note("");
    assert_eq!((keys(&heard), heard.numbers("note_off", "key")), (vec![(0, 60)], vec![(BAR, 60)]));
    assert_near(cents(pitch(heard.during(1.2..1.9)), hertz(60)), 0.0, 0.1);
}

#[test]
fn a_held_note_can_be_struck_again_for_the_rest_of_its_length() {
    let heard = held_note("held = 'restrike'");
    assert_eq!(keys(&heard), [(0, 60), (RATE, 64)]);
    assert_eq!(heard.numbers("note_off", "key"), [(RATE, 60), (BAR, 64)]);
    assert_near(cents(pitch(heard.during(1.2..1.9)), hertz(64)), 0.0, 0.1);
}

#[test]
fn a_held_note_can_glide() {
    let heard = held_note("held = 'glide'\nglide = 0.5");
    assert_eq!(keys(&heard), [(0, 60)]);
    assert_near(cents(pitch(heard.during(1.2..1.3)), hertz(60)), 200.0, 5.0);
    assert_near(cents(pitch(heard.during(1.55..1.95)), hertz(64)), 0.0, 0.1);
    assert_eq!(clicks(&heard.left), [0; 0]);
}
