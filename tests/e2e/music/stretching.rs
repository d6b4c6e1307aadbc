//! Stems that keep their pitch when the tempo changes.

use super::*;

fn stretched(audio: &Audio, script: &str, keys: &str) -> Project {
    let toml = format!("[sequences.main]\nstems = {{ mix = 'm.wav' }}\nscript = 'm.dsg'\nstretch = true\n{keys}");
    Project::new(&toml).wav("m.wav", audio).file("m.dsg", script)
}

#[test]
fn the_pitch_holds_at_any_rate_and_with_any_codec() {
    for (tempo, rate, hz, codec) in [
        (70, 48e3, 55.0, "pcm"),
        (140, 44_100.0, 440.0, "stream"),
        (85, 22_050.0, 1234.0, "adpcm"),
        (101, 48e3, 330.0, "vorbis"),
    ] {
        let keys = format!("[bank]\ncodec = '{codec}'");
        let heard = stretched(&tone_at(rate, hz, 2.0), &format!("tempo {tempo}"), &keys).render("", 3.0);
        assert_near(cents(pitch(heard.during(0.2..1.2)), hz), 0.0, 1.0);
        assert!(sinad(heard.during(0.2..1.2)) > 30.0, "{tempo}: {}", sinad(heard.during(0.2..1.2)));
        let last = heard.left.iter().rposition(|it| it.abs() > 0.01).unwrap();
        assert_near(last as f64 / RATE as f64, 200.0 / f64::from(tempo), 0.003);
    }
}

#[test]
fn each_hit_is_heard_once_and_on_time() {
    let (step, burst) = (BEAT / 4, noise(7, 600));
    let hit = |frame: usize| {
        burst.channels[0].get(frame % step).map_or(0.0, |it| it * 0.5 * (1.0 - (frame % step) as f32 / 600.0))
    };
    for tempo in [70, 90, 115, 140] {
        let heard = stretched(&mono((0..8 * step).map(hit)), &format!("tempo {tempo}"), "loop = true").render("", 3.0);
        let loud: Vec<_> = heard.left.iter().map(|it| if it.abs() > 0.01 { *it } else { 0.0 }).collect();
        let due = (0..).map(|count| count * step * 100 / tempo).take_while(|frame| *frame < loud.len());
        let (found, due) = (onsets(&loud), due.collect::<Vec<_>>());
        assert!(
            found.len() == due.len() && found.iter().zip(&due).all(|(a, b)| a.abs_diff(*b) < 96),
            "{tempo}: {found:?} {due:?}"
        );
    }
}

#[test]
fn loops_sweeps_and_pauses_do_not_click() {
    for (rate, keys) in [
        (48e3, "loop = true"),
        (44_100.0, "loop = [0.2, 0.7]"),
        (44_100.0, "loop = [0.2008, 0.7008]"),
        (48e3, "loop = [0.2, 0.7]\n[bank]\ncodec = 'stream'"),
        (48e3, "loop = [0.2008, 0.7008]"),
    ] {
        let script = "var n\nevery bar do\nset n n + 1\nif n == 1 then sweep tempo to 75 over 1 s\nif n == 3 then tempo 130\nendevery";
        let heard = stretched(&tone_at(rate, 300.0, 1.0), script, keys)
            .render("0 start main\n2 pause main\n2.2 resume main", 5.0);
        assert_eq!(clicks(heard.during(0.1..5.0)), [0; 0], "{keys}");
        assert_near(cents(pitch(heard.during(4.0..5.0)), 300.0), 0.0, 3.0);
    }
}

#[test]
fn a_seam_at_the_crest_of_a_wave_does_not_click_wherever_it_falls() {
    for rate in [44_100.0, 48e3] {
        for change in ["tempo 77", "tempo 131", "sweep tempo to 70 over 9 s", "sweep tempo to 140 over 9 s"] {
            let script = format!("var n\nif n == 0 then {change}\nset n 1");
            let heard = stretched(&tone_at(rate, 300.0, 1.0), &script, "loop = [0.2008, 0.4008]").render("", 9.0);
            assert_eq!(clicks(heard.during(0.1..9.0)), [0; 0], "{change} at {rate}");
        }
    }
}

#[test]
fn at_its_own_tempo_a_stem_is_untouched_before_and_after() {
    let track = mono(noise(3, 96_000).channels[0].iter().map(|it| it / 4.0));
    let plain = stretched(&track, "", "").render("", 2.0);
    let project = stretched(&track, "at 0.25 s: tempo 125\nat 0.75 s: tempo 100", "");
    let heard = project.render("", 2.0);
    assert!(heard == project.render("", 2.0));
    assert!(heard.during(0.0..0.25) == plain.during(0.0..0.25));
    assert!(heard.during(0.8..1.7) == plain.during(0.9..1.8));

    // A seam that is passed while it is stretched falls between two frames.
    let script = "var n\nat 0.25 s\nset n n + 1\nif n == 1 then tempo 77 else tempo 100";
    let heard = stretched(&track, script, "loop = [0.0, 1.0]").render("", 2.2);
    assert!(plain.left.windows(9600).any(|it| it == heard.during(1.8..2.0)));
}

#[test]
fn any_tempo_and_any_number_of_stems_can_be_played() {
    let stems: Vec<_> = (0..20).map(|it| format!("s{it} = {{ file = 'm.wav', gain = -30.0 }}")).collect();
    let toml =
        format!("[sequences.main]\nstems = {{ {} }}\nscript = 'm.dsg'\nstretch = true\nloop = true", stems.join(", "));
    for (frames, tempo) in [(100, 1), (100, 1000), (30_000, 1000), (30_000, 5)] {
        let project = Project::new(&toml).wav("m.wav", &noise(1, frames)).file("m.dsg", format!("tempo {tempo}"));
        assert!(peak(&project.render("", 0.3).left) > 0.0);
    }
}

#[test]
fn a_restore_keeps_the_place_of_each_hit() {
    let burst = noise(7, 600);
    let hit = |frame: usize| burst.channels[0].get(frame % 12_000).map_or(0.0, |it| it * 0.5);
    let project = stretched(&mono((0..96_000).map(hit)), "tempo 80", "");
    let loud: Vec<_> = (project.render("0 start main\n0.5 save a\n1 restore a", 2.0).during(1.05..2.0).iter())
        .map(|it| if it.abs() > 0.01 { *it } else { 0.0 })
        .collect();
    // They are 15,000 frames apart, and the save was made 6,000 before one.
    let (found, due) = (onsets(&loud), [3600_usize, 18_600, 33_600]);
    assert!(found.len() == 3 && found.iter().zip(due).all(|(a, b)| a.abs_diff(b) < 96), "{found:?}");
}
