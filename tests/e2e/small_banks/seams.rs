//! At a loop's seam, in a chain and at a join, Vorbis gives what the original does.

use dalsegno_tests::*;

use super::{VORBIS, error, piece};

/// Renders a project from 16 bits, and from the worst Vorbis both decoded and streamed.
#[track_caller]
fn assert_seamless(project: &Project, toml: &str, timeline: &str, seconds: f64, seams: &[f64]) {
    let render = |keys: String| {
        std::fs::write(project.path("dalsegno.toml"), format!("{keys}\n{toml}")).unwrap();
        project.render(timeline, seconds)
    };
    let exact = render(String::new());
    for stream in if toml.contains("instruments") { &[false][..] } else { &[false, true] } {
        let heard = render(format!("{VORBIS}bank.quality = -1\nsamples.'*.wav'.stream = {stream}"));
        assert!(heard.trace == exact.trace);
        let overall = error(&heard.left, &exact.left);
        assert!((-45.0..-12.0).contains(&overall), "{overall}");
        for seam in seams {
            let around = exact.frame(*seam) - 6..exact.frame(*seam) + 6;
            let worst = around.map(|frame| (heard.left[frame] - exact.left[frame]).abs()).fold(0.0, f32::max);
            assert!(worst < 2e-4, "it is out by {worst} at {seam} s, with stream = {stream}");
        }
    }
}

#[test]
fn a_sounds_loop_is_exact_at_its_seam() {
    for rate in [48e3, 44_100.0] {
        let audio = piece(1, rate, 1.0);
        let inner = Audio { looped: Some((0.3 * rate) as usize..(0.8 * rate) as usize), ..audio.clone() };
        let project = Project::empty().wav("whole.wav", &audio).wav("inner.wav", &inner);
        let toml = |file| format!("sounds.a = {{ samples = '{file}.wav', loop = true }}");
        assert_seamless(&project, &toml("whole"), "0 play a", 2.1, &[1.0, 2.0]);
        assert_seamless(&project, &toml("inner"), "0 play a", 1.9, &[0.8, 1.3, 1.8]);
    }
}

#[test]
fn an_instruments_loop_is_exact_at_its_seam() {
    let audio = Audio { looped: Some(12_000..24_000), root: Some(60.0), ..piece(1, 48e3, 0.6) };
    let project = Project::empty().wav("a.wav", &audio).midi("a.mid", &Midi::new().notes(0.0, 4.0, [60]));
    let toml = "sequences.main.midi = 'a.mid'\ninstruments.a = { program = 0, zones = { sample = 'a.wav' } }";
    assert_seamless(&project, toml, "", 1.1, &[0.5, 0.75, 1.0]);
}

#[test]
fn a_chain_is_exact_between_any_two_pieces() {
    let project = (1..4).fold(Project::empty(), |it, seed| it.wav(&format!("{seed}.wav"), &piece(seed, 48e3, 0.4)));
    assert_seamless(&project, "sounds.a = { samples = '*.wav', chain = true }", "0 play a", 1.7, &[0.4, 0.8, 1.2, 1.6]);
}

#[test]
fn stems_are_exact_where_they_join_and_where_they_jump_back_to_a_label() {
    let project = Project::empty().wav("a.wav", &piece(1, 44_100.0, 1.0)).wav("b.wav", &piece(2, 44_100.0, 2.0));
    let project = project.file("a.dsg", "switch b on end").file("b.dsg", "at 1:3\nlabel again\nat 2:1\ngoto again");
    let toml = "sequences.main = { stems.x = 'a.wav', tempo = 120, script = 'a.dsg' }
        sequences.b = { stems.x = 'b.wav', tempo = 120, script = 'b.dsg' }";
    assert_seamless(&project, toml, "", 4.1, &[1.0, 3.0, 4.0]);
}

#[test]
fn a_looped_tone_does_not_click() {
    let project = Project::new(&format!("{VORBIS}sounds.a = {{ samples = 'a.wav', loop = true }}"));
    let heard = project.wav("a.wav", &tone(220.0, 0.5)).render("0 play a", 2.0);
    assert_eq!(clicks(heard.during(0.1..2.0)), [0; 0]);
}
