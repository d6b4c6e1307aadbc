//! Finished tracks: intros and loops, places in seconds, markers, fades, going back, and levels in dB.

use super::*;

fn in_both(audio: &Audio) -> Audio {
    stereo(audio, audio)
}

/// Adds cue points with labels to a WAV file of the project.
fn with_markers(project: Project, name: &str, markers: &[(u32, &str)]) -> Project {
    let chunk =
        |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat();
    let (mut cues, mut labels) = ((markers.len() as u32).to_le_bytes().to_vec(), b"adtl".to_vec());
    for (id, (frame, text)) in (1_u32..).zip(markers) {
        cues.extend([id, *frame, u32::from_le_bytes(*b"data"), 0, 0, *frame].map(u32::to_le_bytes).concat());
        labels.extend(chunk(b"labl", &[&id.to_le_bytes(), text.as_bytes(), &[0]].concat()));
    }
    let file = std::fs::read(project.path(name)).unwrap();
    project.file(name, chunk(b"RIFF", &[&file[8..], &chunk(b"cue ", &cues), &chunk(b"LIST", &labels)].concat()))
}

#[test]
fn an_intro_plays_once_and_its_loop_repeats_to_the_frame() {
    let track = in_both(&mono(noise(1, 48_000).channels[0].iter().map(|it| it / 4.0)));
    let looped = Audio { looped: Some(12_345..30_001), ..track.clone() };
    let whole = Project::new("[sequences.main]\nstems = { mix = 'm.wav' }").wav("m.wav", &track).render("", 1.0).left;
    let expected: Vec<_> =
        whole[..12_345].iter().chain(whole[12_345..30_001].iter().cycle()).take(144_000).copied().collect();
    for (key, samples, audio) in [
        ("'file'", "", &looped),
        ("'file'", "loop = [12345, 30001]\ncodec = 'stream'", &track),
        ("[0.25719, 0.62502]\ntempo = 97", "", &track),
    ] {
        let toml = format!("[samples.'m.wav']\n{samples}\n[sequences.main]\nstems = {{ mix = 'm.wav' }}\nloop = {key}");
        let project = Project::new(&toml).wav("m.wav", audio);
        assert_eq!(project.messages(), "");
        assert!(project.render("", 3.0).left == expected, "{key} {samples}");
        let restored = project.render("0 start main\n1.024 save a\n1.6 restore a", 3.0);
        assert!(restored.during(1.7..3.0) == &expected[53_952..116_352], "{key} {samples}");
    }
}

#[test]
fn a_loop_with_no_end_runs_to_that_of_the_longest_stem() {
    let heard = |key| {
        let toml = format!("[sequences.main]\nstems = {{ short = 'a.wav', long = 'b.wav' }}\nloop = {key}");
        Project::new(&toml).wav("a.wav", &tone(300.0, 0.4)).wav("b.wav", &tone(500.0, 0.75)).render("", 2.0)
    };
    assert_eq!(heard("[0.25]").frames("jump"), [36_000, 60_000, 84_000]);
    assert!(heard("[0.25]").left == heard("[0.25, 0.75]").left);
}

#[test]
fn a_resampled_loop_has_no_click_and_one_on_bar_lines_keeps_every_beat() {
    let toml = "[sequences.main]\nstems = { mix = 'm.wav' }\nloop = [0.2, 0.5]";
    let heard = Project::new(toml).wav("m.wav", &tone_at(44_100.0, 300.0, 1.0)).render("", 3.0);
    assert_eq!(clicks(heard.during(0.1..3.0)), [0; 0]);
    for tempo in [397.0, 401.0, 433.0] {
        let toml = format!(
            "[sequences.main]\nstems = {{ mix = 'm.wav' }}\ntempo = {tempo}\nloop = [{}, {}]",
            240.0 / tempo,
            480.0 / tempo
        );
        let beats = Project::new(&toml).wav("m.wav", &tone(300.0, 2.0)).render("", 4.0).numbers("beat", "beat");
        assert!(beats.len() > 24 && beats.iter().zip(0..).all(|(it, count)| it.1 == count % 4 + 1), "{beats:?}");
    }
}

#[test]
fn loop_points_are_not_ignored_without_a_word() {
    let messages = |keys: &str, looped| {
        let toml = format!("[sequences.main]\nstems = {{ mix = 'm.wav' }}\n{keys}");
        Project::new(&toml).wav("m.wav", &Audio { looped, ..tone(300.0, 0.5) }).messages()
    };
    assert!(messages("loop = true", Some(100..9000)).contains("loop = \"file\""));
    assert_eq!(messages("loop = true\n[samples.'m.wav']\nloop = false", Some(100..9000)), "");
    assert_eq!(messages("loop = true", Some(0..24_000)), "");
    assert!(messages("loop = 'file'", None).contains("no stem's file has loop points"));
    assert!(messages("loop = [0.3, 0.1]", None).contains("the second is greater"));
    assert!(messages("loop = [0.1, 99]", None).contains("the audio ends at 0.50 s"));
    assert!(messages("loop = [0.6]", None).contains("which is at 0.50 s"));
    assert_eq!(messages("loop = [0.1, 2.0]", None), "");
    assert!(messages("loop = [0.1, 0.3]\nbars = 1", None).contains("take `bars` out"));
}

#[test]
fn commands_stand_at_seconds_and_at_a_stems_markers() {
    let project = |keys: &str| {
        let toml = format!(
            "[sequences.main]\nstems = {{ a = 'a.wav', b = 'a.wav' }}\ntempo = 97\nscript = 'main.dsg'\n{keys}"
        );
        let project = Project::new(&toml)
            .wav("a.wav", &tone(300.0, 1.0))
            .file("main.dsg", "at 0.35 s: emit one\nat 400 ms\nemit two");
        with_markers(
            project,
            "a.wav",
            &[(0, "Tempo: 97.0"), (1001, "Verse"), (24_007, "#emit hit"), (30_000, "#goto verse")],
        )
    };
    let heard = project("").render("", 0.7);
    assert_eq!(heard.texts("emit", "name"), [(16_800, "one"), (19_200, "two"), (24_007, "hit")]);
    assert_eq!(heard.frames("marker"), [1001, 30_000]);
    assert_eq!(project("markers = false").render("", 0.7).frames("emit"), [16_800, 19_200]);
    let faulty = with_markers(project(""), "a.wav", &[]).file("main.dsg", "at 1/3 s");
    assert!(!faulty.messages().is_empty());
}

/// `a` is steady on the left, and `b` on the right.
fn two_pieces(toml: &str) -> Project {
    let (on, off) = (steady(0.25, 4.0), steady(0.0, 4.0));
    Project::new(&format!(
        "{toml}\n[sequences.a]\nstems = {{ mix = 'a.wav' }}\nloop = true\n[sequences.b]\nstems = {{ mix = 'b.wav' }}\nloop = true"
    ))
    .wav("a.wav", &stereo(&on, &off))
    .wav("b.wav", &stereo(&off, &on))
}

#[test]
fn the_old_piece_and_the_new_one_fade_apart() {
    let levels = |heard: Rendering| {
        [2.01, 2.5, 3.1].map(|at| [&heard.left, &heard.right].map(|it| (it[heard.frame(at)] * 40.0).round() as i32))
    };
    let by_table = two_pieces("[[transitions]]\nfade = 0.0\nfade_out = '2 beats'\n[players.main]\nsequence = 'a'");
    let by_script = two_pieces("[players.main]\nsequence = 'a'\nscript = 'm.dsg'")
        .file("m.dsg", "wait 1 s\nswitch b fade in 0 s fade out 1 s");
    let out = [[10, 10], [7, 10], [0, 10]];
    assert_eq!(levels(by_table.render("0 start main\n1 switch b", 3.2)), out);
    assert_eq!(levels(by_script.render("0 start main", 3.2)), out);
    assert_eq!(levels(by_script.render("0 start main\n1.5 save s\n1.5 restore s", 3.2)), out);
    let fades_in =
        levels(by_table.render("0 start main\n1 switch b fade out 0 s fade in 1 s\n1.5 save s\n1.5 restore s", 3.2));
    // A hundredth of the way in, it has a hundredth of its power.
    assert_eq!((fades_in[0][1], &fades_in[1..]), (1, &[[0, 7], [0, 10]][..]));
}

#[test]
fn a_piece_is_entered_where_it_was_left_even_after_a_save() {
    let project = two_pieces("[[transitions]]\nat = 'last'\non = 'beat'\nfade = 0.2\n[players.main]\nsequence = 'a'");
    let place = |timeline: &str, frame| {
        let heard = project.render(&format!("0 start main\n1.2 switch b\n{timeline}"), 4.1);
        ["bar", "beat"].map(|field| heard.numbers("beat", field).iter().rfind(|it| it.0 == frame).unwrap().1)
    };
    assert_eq!(place("", 3 * BEAT), [1, 1]);
    assert_eq!(place("2.2 switch a", 5 * BEAT), [1, 4]);
    assert_eq!(place("2.2 switch a\n3.2 switch b", 7 * BEAT), [1, 3]);
    assert_eq!(place("2.2 switch a at beginning", 5 * BEAT), [1, 1]);
    assert_eq!(place("2 save s\n2.2 switch a\n2.7 switch b\n3.5 restore s\n3.7 switch a at last", 8 * BEAT), [1, 4]);
}

#[test]
fn a_stem_has_a_gain_and_a_script_speaks_in_decibels() {
    let heard = |gain: f64, script: &str| {
        let toml = format!(
            "[registers]\nx = {{}}\n[sequences.main]\nscript = 'm.dsg'\nstems = {{ mix = {{ file = 'm.wav', gain = {gain:?} }} }}"
        );
        let project = Project::new(&toml).wav("m.wav", &in_both(&steady(0.25, 1.0))).file("m.dsg", script);
        20.0 * (project.render("0 start main\n0.1 set x 41", 0.6).left[24_000] / 0.25).log10()
    };
    assert_near(heard(-3.5, ""), -3.5, 0.001);
    assert_near(heard(-3.0, "volume mix -6.25 dB"), -9.25, 0.001);
    assert_near(heard(0.0, "sweep volume all to -40 dB over 0.2 s"), -40.0, 0.01);
    assert_near(heard(0.0, "bind bus music volume to -x / 2 dB"), -20.5, 0.01);
}
