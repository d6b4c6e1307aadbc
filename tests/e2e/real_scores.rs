//! A real game's MIDI file follows a register, and a runaway script does not stop the music.

use dalsegno_author::build;
use dalsegno_tests::*;

#[test]
fn a_real_file_branches_by_the_script_beside_it() {
    let (Some(music), Some(soundfont)) = (installed(OPENMSX), installed(TIMGM6MB)) else { return };
    let song = std::fs::read(music.join("keep_on_rolling.mid")).unwrap();
    let script = "at 2:1\nif numberofenemies > 3 then goto battle\nat 17:1\nlabel battle";
    let folder = Project::empty().file("song.mid", song).file("song.dsg", script);
    let built = built(&folder.path("song.mid"), &build::Options { soundfont: Some(soundfont), script: None });
    let time = &built.bank.sequences[0].time;
    let bar = |bar: i64| time.start_of(dalsegno_format::time::Unit::Bar, bar - 1);
    let seconds = Some(time.seconds_at(bar(3)) - 0.01);
    let render = |timeline| Rendering::of(&built, timeline, Options { seconds, ..Options::default() });
    let (calm, battle) = (render("0 start main"), render("0 start main\n0.5 set numberofenemies 4"));

    let [(jump, "battle")] = battle.texts("jump", "name")[..] else { panic!("{:?}", battle.events("jump")) };
    assert_near(jump as f64, time.seconds_at(bar(2)) * RATE as f64, 1.0);
    assert!(
        calm.events("jump").is_empty() && calm.left.iter().zip(&battle.left[..jump]).all(|(a, b)| (a - b).abs() < 1e-5)
    );
    assert!(calm.left[jump..] != battle.left[jump..] && level(&battle.left[jump..]) > -40.0);
    for (out, written) in [(calm, 2), (battle, 17)] {
        let notes =
            built.bank.sequences[0].notes.iter().filter(|note| (bar(written)..bar(written + 1)).contains(&note.tick));
        let played = out.numbers("note_on", "key").into_iter().filter(|(frame, _)| *frame >= jump).map(|(_, key)| key);
        assert_eq!(played.collect::<Vec<_>>(), notes.map(|note| i64::from(note.key)).collect::<Vec<_>>());
    }
}

#[test]
fn a_spin_stops_its_script_and_the_music_goes_on() {
    let toml =
        "registers.x = {}\nsequences.main.midi = 'a.mid'\ninstruments.a = { program = 0, zones.sample = 'a.wav' }";
    let midi =
        Midi::new().notes(0.0, 1.0, [60; 4]).marker(1.0, "#label a; if x > 0 then goto a").marker(2.0, "#mute 1");
    let project = Project::new(toml).midi("a.mid", &midi).wav("a.wav", &impulse());
    assert_eq!(onsets(&project.render("0 start main", 2.0).left), [0, 24_000]);
    let out = project.render("0 set x 1\n0 start main", 2.0);
    // It takes the fuel of two quanta to tell a spin from a long count.
    assert_eq!(out.frames("error"), [24_192]);
    assert!(out.events("error")[0]["source"].to_string().contains("a.mid"), "{:?}", out.events("error"));
    assert_eq!(onsets(&out.left), [0, 24_000, 48_000, 72_000]);
}
