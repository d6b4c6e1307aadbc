//! Restores that leave some buses playing.

use dalsegno::{ErrorKind, RestoreOptions};

use super::*;

const TOML: &str = "
    [registers]\nx = {}\nbeats = { out = true }\n[buses.wind]\nparent = 'ambience'
    [sounds.hum]\nsamples = 'hum.wav'\nloop = true\ngain = -18.0
    [sounds.rain]\nsamples = ['a.wav', 'b.wav', 'c.wav']\nchain = true\nbus = 'wind'\ngain = -18.0
    [sequences.main]\nmidi = 'main.mid'\nscript = 'main.dsg'\nloop = true\nstems = { pad = 'pad.wav' }\ngain = -12.0
    [sequences.other]\nmidi = 'main.mid'\nloop = true\n[sequences.birds]\nmidi = 'main.mid'\nbus = 'ambience'";

fn project() -> Project {
    let script = "every beat do set beats beat; transpose 1 random(0, 12)\nwhen x == 1 do emit one
        sweep volume pad to 40 over 1.5 s\nsweep bus music to 60 over 1 s";
    Project::new(TOML)
        .midi("main.mid", &Midi::new().tempo(0.0, 480.0).notes(0.0, 0.5, 60..68).end(4.0))
        .file("main.dsg", script)
        .wav("pad.wav", &tone(150.0, 0.5))
        .wav("hum.wav", &tone(3000.0, 0.1))
        .wav("a.wav", &noise(1, 2000))
        .wav("b.wav", &noise(2, 2500))
        .wav("c.wav", &noise(3, 3000))
}

#[test]
fn kept_buses_play_on_to_the_bit_through_a_rollback_on_every_frame() {
    let built = project().build();
    let render = |more: &str| {
        let timeline = format!("0 start main\n0 play rain\n0.1 save a\n{more}");
        Rendering::of(&built, &timeline, Options { seconds: Some(1.2), ..Options::default() })
    };
    let restores: String = (10..60).map(|n| format!("{}f restore a keep music, ambience\n", 801 * n)).collect();
    let [straight, restored] = ["", &restores].map(render);
    let apart: Vec<_> = straight.left.iter().zip(&restored.left).map(|(a, b)| a - b).collect();
    assert!(peak(&apart) < 1e-4 && peak(&straight.left) > 0.05, "{}", peak(&apart));
    for kind in ["sequence_start", "sequence_end", "sound_start", "sound_end", "note_on", "note_off", "register"] {
        assert_eq!(straight.frames(kind), restored.frames(kind), "{kind}");
    }
}

#[test]
fn all_else_goes_back_and_nothing_returns_to_a_kept_bus() {
    let timeline = "0 start other\n0 start birds\n0 play hum as h on car\n0 set x 1\n0.1 save a
        0.2 stop other\n0.2 stop h\n0.2 stop birds\n0.2 set x 0\n0.2 start main\n0.2 play rain
        0.4 restore a keep music\n0.45 save b\n0.5 restore b";
    let heard = project().render(timeline, 0.6);
    let on = |kind, frame| {
        let mut names: Vec<_> =
            heard.texts(kind, "name").into_iter().filter(|it| it.0 == frame).map(|it| it.1).collect();
        names.sort_unstable();
        names
    };
    assert_eq!((on("sequence_start", 19_200), on("sequence_end", 19_200)), (vec!["birds"], vec![]));
    assert_eq!(on("sequence_start", 24_000), ["birds", "main"]);
    assert_eq!(heard.texts("emit", "name"), [(19_200, "one")], "the music hears of the register");
    assert!(heard.texts("sound_end", "sound").contains(&(19_200, "rain")));
    assert!(level_at(heard.during(0.41..0.45), 3000.0) > level_at(heard.during(0.3..0.4), 3000.0) + 15.0);
}

#[test]
fn the_options_of_a_sound_that_is_left_out_go_to_no_other() {
    for options in ["pitch 12", "gain -40", "next bar"] {
        let timeline = format!(
            "0 start other\n0.01 play rain {options}\n0.01 play hum\n0.1 save a\n0.2 restore a keep ambience
            0.8 stop master"
        );
        let heard = project().render(&timeline, 1.0);
        let [before, after, later] = [0.05..0.15, 0.25..0.35, 0.6..0.7].map(|it| level_at(heard.during(it), 3000.0));
        assert!((after - before).abs() < 1.5 && (later - before).abs() < 1.5, "{options}: {before} {after} {later}");
        assert_eq!(peak(heard.during(0.9..1.0)), 0.0, "{options}");
    }
}

#[test]
fn a_kept_restore_is_recorded_and_its_buses_are_checked() {
    let built = project().build();
    let mut game = Game::empty(|config| config.offline = true);
    game.load_bytes(built.bytes().to_vec()).unwrap();
    game.record().unwrap();
    game.start("main").unwrap();
    let hum = game.play("hum").unwrap();
    game.pull(1280);
    let save = game.save().unwrap();
    game.stop(hum);
    game.play_on("rain", "cloud").unwrap();
    game.move_emitter("cloud", [3.0, 0.0, 0.0]).unwrap();
    game.pull(12_800);
    let keep = |buses: &[&'static str]| buses.iter().fold(RestoreOptions::default(), |it, bus| it.keep(*bus));
    let restore =
        |buses: &[&'static str]| game.restore_with(save.bytes().unwrap(), &keep(buses)).map_err(|it| it.kind());
    assert_eq!((restore(&["nowhere"]), restore(&["sfx"; 17])), (Err(ErrorKind::UnknownName), Err(ErrorKind::Argument)));
    restore(&["music", "wind"]).unwrap();
    game.pull(1280);
    assert_eq!((game.get("beats"), game.stats().sounds), (Some(3), 2));
    let replay = Rendering::of(&built, &game.stop_recording().unwrap(), Options::default());
    assert_same_bits(&replay.left[..15_000], &game.left()[..15_000]);
}
