//! Recorded parts on the musical clock.

use super::*;

/// Silence with one frame of each level at its place.
fn ticks(frames: usize, places: &[(usize, f32)]) -> Audio {
    let side = mono((0..frames).map(|frame| places.iter().find(|it| it.0 == frame).map_or(0.0, |it| it.1)));
    stereo(&side, &side)
}

/// Where the left channel is not silent, with its level in 64ths.
fn marks(heard: &Rendering) -> Vec<(usize, i32)> {
    let marked = heard.left.iter().enumerate().filter(|(_, sample)| **sample != 0.0);
    marked.map(|(frame, sample)| (frame, (sample * 64.0).round() as i32)).collect()
}

/// An intro of one bar, then two bars of four layers. Each layer has a tick of its own size in the pickup, on bar 1,
/// after bar 2 and in the tail, and the fast version has one just after each of its beats.
fn film(codec: &str) -> Project {
    let toml = format!(
        "[registers]\ndanger = {{}}\n[samples.'*.wav']\ncodec = '{codec}'
        [sequences.intro]\nbars = 1\nstems = {{ all = 'intro.wav' }}
        [sequences.slow]\nbars = 2\npickup = 1\nloop = true\nscript = 'slow.dsg'
        stems = {{ a = 'a.wav', b = 'b.wav', c = 'c.wav', d = 'd.wav' }}
        [sequences.fast]\ntempo = 150\nbars = 2\nloop = true\nstems = {{ a = 'fast.wav' }}
        [players.main]\nsequence = 'intro'\nscript = 'main.dsg'"
    );
    let beats: Vec<_> = (0..8).map(|beat| (beat * 19_200 + 1000, (beat + 20) as f32 / 64.0)).collect();
    let project =
        Project::new(&toml).file("main.dsg", "switch slow on end").file("slow.dsg", "bind mute d to danger == 0");
    let project = project.wav("intro.wav", &ticks(BAR, &[(0, 0.5)])).wav("fast.wav", &ticks(8 * 19_200, &beats));
    [("a.wav", 1.0), ("b.wav", 2.0), ("c.wav", 4.0), ("d.wav", 8.0)].iter().fold(project, |project, (name, size)| {
        let places = [0, BEAT, BEAT + BAR + 500, BEAT + 2 * BAR + 3000].map(|frame| (frame, size / 64.0));
        project.wav(name, &ticks(2 * BEAT + 2 * BAR, &places))
    })
}

#[test]
fn a_pickup_starts_before_the_bar_line_and_tails_ring_across_the_loop() {
    for codec in ["pcm", "stream"] {
        let heard = film(codec).render("0 start main\n7 set danger 1", 10.5);
        let expected = [
            (0, 32),
            (BAR - BEAT, 7),
            (BAR, 7),
            (2 * BAR + 500, 7),
            (3 * BAR, 7),
            (3 * BAR + 3000, 7),
            (4 * BAR + 500, 15),
            (5 * BAR, 15),
            (5 * BAR + 3000, 15),
        ];
        assert_eq!(marks(&heard), expected, "{codec}");
    }
}

#[test]
fn a_faster_version_is_entered_on_the_same_beat() {
    for codec in ["pcm", "stream"] {
        let heard = film(codec).render("0 start main\n4.6 switch fast on beat at same", 6.5);
        let switch = BAR + 6 * BEAT;
        let expected =
            [26, 27, 20, 21].into_iter().enumerate().map(|(beat, size)| (switch + beat * 19_200 + 1000, size));
        assert_eq!(marks(&heard)[4..], expected.collect::<Vec<_>>(), "{codec}");
    }
}

#[test]
fn a_pause_menu_delays_everything_by_exactly_its_length() {
    let straight = marks(&film("pcm").render("0 start main", 8.5));
    for (codec, target) in [("pcm", "main"), ("pcm", "music"), ("stream", "main")] {
        let paused = film(codec).render(&format!("0 start main\n150000f pause {target}\n162345f resume {target}"), 8.5);
        let delayed = straight.iter().map(|&(frame, size)| (frame + if frame > 150_000 { 12_345 } else { 0 }, size));
        assert_eq!(marks(&paused), delayed.collect::<Vec<_>>());
    }
}

#[test]
fn a_tail_rings_across_a_transition_and_a_pickup_waits_for_a_line_with_room() {
    let heard = film("pcm").render("0 start main\n3 switch fast on end\n7.4 switch slow on bar", 9.5);
    let marks = marks(&heard);
    assert!(marks.contains(&(3 * BAR + 3000, 7)), "{marks:?}");
    // The fast bar line at 7.6 s is too near for a pickup of half a second, so bar 1 lands on the one at 9.2 s.
    let line = 3 * BAR + 8 * 19_200;
    assert_eq!(marks[marks.len() - 3..], [(line - BEAT, 7), (line - 19_200 + 1000, 27), (line, 7)]);
}

#[test]
fn stems_keep_time_with_a_scripts_tempo() {
    let toml = "[sequences.main]\nbars = 2\nstems = { all = 'a.wav' }\nscript = 'main.dsg'";
    let project = Project::new(toml).file("main.dsg", "at 1:2\ntempo 200\nat 2:1\ntempo 80");
    let heard = project.wav("a.wav", &ticks(2 * BAR, &[(6 * BEAT, 0.5)])).render("", 4.0);
    let loudest = (0..heard.left.len()).max_by(|a, b| heard.left[*a].total_cmp(&heard.left[*b])).unwrap();
    assert_eq!((loudest, heard.frames("beat")[6]), (120_000, 120_000));
}

#[test]
fn a_recording_cut_in_two_and_joined_on_end_is_the_recording_again() {
    let whole = noise(7, 100_003);
    let piece = |frames: std::ops::Range<usize>| {
        let side = mono(whole.channels[0][frames].iter().copied());
        stereo(&side, &side)
    };
    // Cut anywhere with no tempo, and on a bar line at a tempo whose bar is no whole number of frames.
    for (cut, length, codec) in [(33_331, "", "pcm"), (84_088, "tempo = 137\nbars = 1", "pcm"), (33_331, "", "stream")]
    {
        let toml = format!(
            "[samples.'*.wav']\ncodec = '{codec}'
            [sequences.main]\nstems = {{ all = 'a.wav' }}\n{length}\n[sequences.rest]\nstems = {{ all = 'b.wav' }}"
        );
        let project = Project::new(&toml).wav("a.wav", &piece(0..cut)).wav("b.wav", &piece(cut..100_003));
        let heard = project.render("0 start main\n0.1 switch rest on end", 2.5);
        assert!(heard.left[..100_003] == whole.channels[0], "cut at {cut}");
        assert_eq!(peak(&heard.left[100_003..]), 0.0);
    }
}

#[test]
fn a_loop_that_is_no_whole_number_of_frames_neither_clicks_nor_drifts() {
    // A beat at 137 is 21,021.9 frames; the file holds 200 cycles in 21,022.
    let cycle = tone(200.0 * RATE as f64 / 21_022.0, 21_022.0 / RATE as f64);
    let toml = "[sequences.main]\ntempo = 137\nmeter = '1/4'\nbars = 1\nloop = true\nstems = { all = 'a.wav' }";
    let heard = Project::new(toml).wav("a.wav", &cycle).render("", 20.0);
    assert_eq!(clicks(&heard.left[10..]), [0; 0]);
    let last_pass = (45.0_f64 * 60.0 / 137.0 * RATE as f64).round() as usize;
    let crossing = (last_pass - 20..).find(|frame| heard.left[*frame] <= 0.0 && heard.left[frame + 1] > 0.0).unwrap();
    assert!(crossing.abs_diff(last_pass) <= 1, "{crossing} against {last_pass}");
}

#[test]
fn stems_follow_jumps_calls_and_fades_without_a_click() {
    let toml = "[sequences.main]\nbars = 2\nloop = true\nstems = { all = 'a.wav' }\nscript = 'main.dsg'
        [sequences.other]\nbars = 1\nstems = { all = 'b.wav' }";
    let project = Project::new(toml).file("main.dsg", "at 2:2\nlabel middle");
    let project = project.wav("a.wav", &tone(331.0, 4.0)).wav("b.wav", &tone(500.0, 2.0));
    let timeline = "0 start main\n0.3007 goto middle\n1 call other\n5.01 switch other on now fade 1 s\n6.5 stop main";
    let heard = project.render(timeline, 7.0);
    assert_eq!(clicks(&heard.left[10..47_990]), [0; 0]);
    assert_eq!(clicks(&heard.left[48_010..143_990]), [0; 0]);
    assert_eq!(clicks(&heard.left[144_010..]), [0; 0]);
    let middle = heard.during(5.46..5.56);
    assert_near(level_at(middle, 331.0), -12.04, 0.2);
    assert_near(level_at(middle, 500.0), -12.04, 0.2);
    // After the call, the stem goes on from where it was: 2.5 s and what had passed since the jump.
    let expected = |frame: usize| tone(331.0, 4.0).channels[0][120_000 + 48_000 - 14_434 + frame] * 0.5_f32.sqrt();
    assert_near(heard.left[3 * RATE + 1000], expected(1000).into(), 1e-4);
}

#[test]
fn a_stem_that_is_moved_while_it_is_paused_comes_back_without_a_click() {
    let project = Project::new("[sequences.main]\nbars = 1\nstems = { pad = 'pad.wav' }\nscript = 'main.dsg'");
    let project = project.wav("pad.wav", &steady(0.5, 2.0)).file("main.dsg", "at 1:3\nlabel middle");
    let heard = project.render("0 start main\n0.1 pause main\n0.2 goto middle\n0.3 resume main", 0.5);
    assert!(peak(heard.during(0.3..0.301)) < 0.1 && peak(heard.during(0.31..0.4)) > 0.3);
}
