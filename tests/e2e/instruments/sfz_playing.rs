//! Which regions of an SFZ file a performance sounds, and how its paths are found.

use super::*;

/// The samples `300.wav`, `400.wav` and `500.wav` are tones of so many Hz, which no key transposes.
fn project(sfz: &str, midi: &Midi) -> Project {
    let toml = "sequences.main.midi = 'a.mid'\ninstruments.a = { program = 0, file = 'a.sfz' }";
    let project = Project::new(toml).file("a.sfz", format!("<global> pitch_keytrack=0 lokey=40\n{sfz}"));
    [300.0, 400.0, 500.0]
        .iter()
        .fold(project.midi("a.mid", midi), |it, hz| it.wav(&format!("{hz}.wav"), &tone(*hz, 0.2)))
}

/// The one tone at the start of each beat, or 0.
fn tones<const N: usize>(project: &Project, timeline: &str) -> [u32; N] {
    let out = project.render_with(timeline, dry(N as f64 / 2.0));
    std::array::from_fn(|beat| {
        let stretch = out.during(beat as f64 / 2.0 + 0.02..beat as f64 / 2.0 + 0.18);
        let heard: Vec<_> =
            [300, 400, 500].into_iter().filter(|hz| level_at(stretch, f64::from(*hz)) > -50.0).collect();
        assert!(heard.len() < 2, "{heard:?} on beat {beat}");
        heard.first().copied().unwrap_or(0)
    })
}

#[test]
fn a_round_robin_counts_the_notes_of_its_region_and_no_others() {
    let sfz = "<group> lokey=60 hikey=63 seq_length=2 <region> seq_position=1 sample=300.wav
        <region> seq_position=2 sample=400.wav <group> <region> key=70 sample=500.wav";
    let project = project(sfz, &Midi::new().notes(0.0, 1.0, [60, 61, 70, 63, 63, 60]));
    assert_eq!(tones(&project, ""), [300, 400, 500, 300, 400, 300]);
}

const ARTICULATIONS: &str = "<group> sw_lokey=24 sw_hikey=27 sw_default=25 <region> sw_last=24 sample=300.wav
    <region> sw_last=25 sample=400.wav <region> sw_lolast=26 sw_hilast=27 sample=500.wav";

#[test]
fn the_latest_key_switch_chooses_through_jumps_and_saves() {
    let notes = Midi::new().notes(0.0, 1.0, [60; 4]).marker(2.0, "late").end(8.0);
    let midi = notes.track("switches", 1).note(0.9, 0.05, 24).note(3.0, 0.05, 27);
    let project = project(ARTICULATIONS, &midi);
    assert_eq!(tones(&project, ""), [400, 300, 300, 500]);
    assert_eq!(tones(&project, "0 start main\n0 goto late"), [300, 500]);
    assert_eq!(tones(&project, "0 start main\n0.75 save s\n1.75 restore s"), [400, 300, 300, 500, 300, 500]);
    // A key switch is no note that lacks a zone.
    assert_eq!((project.messages().as_str(), project.build().bank.sequences[0].notes.len()), ("", 4));
}

#[test]
fn a_bank_leaves_out_the_articulations_that_no_key_switch_chooses() {
    let samples = |midi: Midi| project(ARTICULATIONS, &midi.note(1.0, 1.0, 60)).build().bank.samples.len();
    assert_eq!([Midi::new(), Midi::new().note(0.0, 0.1, 24)].map(samples), [1, 2]);
}

#[test]
fn a_held_key_or_the_note_before_can_choose() {
    let held = "<region> sw_up=24 sample=300.wav <region> sw_down=24 sample=400.wav";
    let midi = Midi::new().notes(0.0, 1.0, [60; 4]).note(0.9, 2.1, 24);
    assert_eq!(tones(&project(held, &midi), ""), [300, 400, 400, 300]);
    let after = "<region> key=60 sample=300.wav <region> key=62 sw_previous=60 sample=400.wav";
    assert_eq!(tones(&project(after, &Midi::new().notes(0.0, 1.0, [62, 60, 62, 62])), ""), [0, 300, 400, 0]);
}

#[test]
fn release_key_sounds_once_when_the_key_comes_up_and_release_waits_for_the_pedal() {
    let sfz = "<region> trigger=release_key sample=300.wav <region> key=60 trigger=release sample=400.wav";
    let midi = Midi::new().control(0.0, 64, 127).note(0.0, 1.0, 60).control(3.0, 64, 0).note(4.0, 1.0, 62).end(8.0);
    assert_eq!(tones(&project(sfz, &midi), ""), [0, 300, 0, 400, 0, 300]);
}

#[test]
fn a_controller_on_the_amplitude_multiplies_it_up_to_its_depth() {
    let heard = |opcodes: &str, value| {
        let midi = Midi::new().control(0.0, 20, value).control(0.0, 21, 127).note(0.0, 1.0, 60);
        level(
            project(&format!("<region> sample=500.wav {opcodes}"), &midi).render_with("", dry(0.2)).during(0.02..0.18),
        )
    };
    let plain = heard("", 0);
    assert!(heard("amplitude_oncc20=35", 0) < -120.0);
    assert_near(heard("amplitude_oncc20=35", 64) - plain, -15.07, 0.05);
    assert_near(heard("amplitude=50 amplitude_oncc20=35 amplitude_oncc21=200", 127) - plain, -9.12, 0.05);
}

#[test]
fn paths_are_found_as_libraries_write_them() {
    for (control, sample) in [
        ("", "/s/t/a.wav"),
        ("", r"C:\Users\maker\Library\S\t\a.wav"),
        (r"default_path=\s\t\", "a.wav"),
        ("default_path=s/t", "a.wav"),
        ("default_path=s/t/a", ".wav"),
        ("prefix_sfz_path=s/ default_path=t/", "a.wav"),
        (r#"#include "\s\more.sfz""#, "a.wav"),
    ] {
        let project =
            project(&format!("<control> {control}\n<region> sample={sample}"), &Midi::new().note(0.0, 1.0, 60));
        let project = project.wav("s/t/a.wav", &tone(300.0, 0.2)).file("s/more.sfz", "default_path=s/t/");
        assert_eq!((project.messages().as_str(), tones(&project, "")), ("", [300]), "{control} {sample}");
    }
}

#[test]
fn a_less_than_sign_in_prose_is_only_warned_of() {
    let project =
        project("Best for notes < C6, or <5 at once\n<region> sample=300.wav", &Midi::new().note(0.0, 1.0, 60));
    assert!(project.messages().contains("not an opcode"));
    assert_eq!(tones(&project, ""), [300]);
}
