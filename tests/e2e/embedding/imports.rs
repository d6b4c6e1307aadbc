//! Sounds and sequences from outside a bank, the listing and the log.

use std::sync::mpsc;

use dalsegno::{Audio, BusSetting, EntryKind, ErrorKind, Import, LogLevel, Play, Time};

use super::recording::assert_replays;
use super::*;

fn samples(hz: f64, seconds: f64) -> Vec<f32> {
    tone(hz, seconds).channels.remove(0)
}

fn wav(audio: &dalsegno_tests::Audio) -> Vec<u8> {
    std::fs::read(Project::empty().wav("a.wav", audio).path("a.wav")).unwrap()
}

#[test]
fn pcm_of_each_kind_plays_with_no_bank_at_all() {
    let floats = tone_at(11_025.0, 441.0, 0.2).channels.remove(0);
    let shorts: Vec<_> = floats.iter().flat_map(|sample| [(sample * 32768.0) as i16, 0]).collect();
    let bytes: Vec<_> = floats.iter().map(|sample| (128.0 + sample * 128.0).round() as u8).collect();
    let kinds =
        [Audio::pcm_f32(&floats, 11_025, 1), Audio::pcm_i16(&shorts, 11_025, 2), Audio::pcm_u8(&bytes, 11_025, 1)];
    for (audio, decibels) in kinds.into_iter().zip([-15.03, -12.02, -15.03]) {
        let mut game = Game::empty(|_| {});
        game.load_sound(Import::named("door").bus("ambience"), audio).unwrap();
        game.set_bus("ambience", BusSetting::Gain(-6.0), Time::Default).unwrap();
        let door = game.play("door").unwrap();
        assert_near(game.sound(door).unwrap().length, 0.2, 1e-6);
        game.pull(9600);
        assert_near(pitch(&game.left()[1000..9000]), 441.0, 0.5);
        assert_near(level_at(&game.left()[1000..9000], 441.0), decibels, 0.1);
    }
}

#[test]
fn a_file_sounds_as_it_would_in_a_bank_and_takes_the_place_and_the_limits_of_its_namesake() {
    let heard = [false, true].map(|imports| {
        let mut game = Game::new();
        if imports {
            game.load_sound("alone", Audio::file(&wav(&noise(1, 4000)))).unwrap();
        }
        (0..2).for_each(|_| _ = game.play("alone").unwrap());
        game.pull(4800);
        assert_eq!(game.events(EventKind::SoundBlocked).len(), 1);
        game.pulled
    });
    assert_same_bits(&heard[0], &heard[1]);

    let mut game = Game::new();
    for (hz, import) in [(500.0, true), (700.0, true), (200.0, false)] {
        match import {
            true => drop(game.load_sound("hum", Audio::pcm_f32(&samples(hz, 0.1), 48_000, 1)).unwrap()),
            false => game.unload("hum").unwrap(),
        }
        game.play("hum").unwrap();
        game.pulled.clear();
        game.pull(19_200);
        assert_near(pitch(&game.left()[9600..]), hz, 0.5);
        assert_eq!(game.stats().sounds, 1);
    }
}

#[test]
fn thousands_load_before_anything_renders_and_take_no_bank() {
    let mut game = Game::empty(|config| (config.banks, config.queue) = (1, 64));
    game.load_bytes(bank()).unwrap();
    for round in 0..2 {
        for number in 0..9000 {
            let click = [i16::try_from(number + 1).unwrap(), 0];
            game.load_sound(&format!("{round}/{number}"), Audio::pcm_i16(&click, 48_000, 2)).unwrap();
        }
        game.play(&format!("{round}/8191")).unwrap();
        game.pulled.clear();
        game.pull(1024);
        assert_eq!(peak(&game.pulled), 0.25);
        for number in 0..9000 {
            game.unload(&format!("{round}/{number}")).unwrap();
            if number % 32 == 31 {
                game.pull(128);
            }
        }
        game.pull(128);
    }
    assert_eq!(game.play("0/1").unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn a_midi_file_plays_as_it_would_in_a_bank_with_its_markers_and_commands() {
    let midi = Midi::new().program(0.0, 40).notes(0.0, 0.5, [31, 95, 60, 64]).marker(0.5, "Verse");
    let midi = midi.marker(1.0, "#if x == 3 then play tick").marker(1.5, "#set beats 7").channel(10).note(0.0, 1.0, 38);
    let toml = "[registers]\nx = { default = 3 }\nbeats = { out = true }\n[sounds.tick]\nsamples = 'tick.wav'\n";
    let project =
        |more: &str| Project::new(&format!("{toml}{more}")).wav("tick.wav", &impulse()).midi("song.mid", &midi);
    let built = project("[sequences.song]\nmidi = 'song.mid'\nloop = true").render("0 start song", 1.5);
    let project = project("[bank]\ngeneral_midi = true");
    let timeline = format!("0 load sequence song \"{}\" loop\n0 start song", project.path("song.mid").display());
    let imported = project.render(&timeline, 1.5);
    assert_same_bits(&imported.left, &built.left);
    assert_eq!(imported.texts("marker", "name"), [(12_000, "Verse"), (60_000, "Verse")]);
    assert_eq!(imported.numbers("register", "value"), [(36_000, 7)]);
}

#[test]
fn a_controller_in_a_midi_file_writes_a_banks_register() {
    let project =
        Project::new("registers.wheel.controller = 20").midi("a.mid", &Midi::new().control(1.0, 20, 9).end(2.0));
    let timeline = format!("0 load sequence song \"{}\"\n0 start song", project.path("a.mid").display());
    assert_eq!(project.render(&timeline, 0.6).numbers("register", "value"), [(24_000, 9)]);
}

#[test]
fn a_player_outlives_the_sequence_that_it_began_with() {
    let mut game = Game::new();
    for (name, key) in [("one", 60), ("two", 67)] {
        let midi = Midi::new().program(0.0, 12).note(0.0, 4.0, key).bytes();
        game.load_sequence(Import::named(name).looping(true), &midi).unwrap();
    }
    game.switch("one").unwrap();
    game.pull(4800);
    game.switch(dalsegno::Switch::to("two").on(dalsegno::Grid::Now)).unwrap();
    game.unload("one").and(game.unload("game")).unwrap();
    game.pull(14_400);
    assert_near(cents(pitch(&game.left()[9600..]), 392.0), 0.0, 5.0);
}

#[test]
fn a_bad_file_or_option_is_an_error_and_changes_nothing() {
    let (game, good) = (Game::new(), wav(&impulse()));
    let refusal =
        |result: dalsegno::Result<dalsegno::Id>| result.map_err(|error| (error.kind(), error.to_string())).unwrap_err();
    let command = Midi::new().marker(0.0, "#play nothing").bytes();
    for (result, kind, text) in [
        (game.load_sound("a", Audio::file(b"not audio at all")), ErrorKind::File, "a: "),
        (game.load_sound("a", Audio::file(&good[..30])), ErrorKind::File, "a: "),
        (game.load_sequence("a", &good), ErrorKind::File, "a: "),
        (game.load_sequence("a", &command), ErrorKind::File, "there is no sound called `nothing`"),
        (game.load_sound("a", Audio::pcm_u8(&[], 8000, 1)), ErrorKind::Argument, "no audio"),
        (game.load_sound("a", Audio::pcm_u8(&[0; 3], 8000, 2)), ErrorKind::Argument, "whole frames"),
        (game.load_sound("a", Audio::pcm_u8(&[0; 3], 0, 1)), ErrorKind::Argument, "rate"),
        (game.load_sound("a", Audio::pcm_u8(&[0; 3], 8000, 1).loop_points(1..4)), ErrorKind::Argument, "loop points"),
        (game.load_sound(Import::named("a").bus("nowhere"), Audio::file(&good)), ErrorKind::UnknownName, "nowhere"),
    ] {
        let (own, message) = refusal(result);
        assert!(own == kind && message.contains(text), "{own:?}: {message}");
    }
    assert!(game.play("a").is_err() && game.start("a").is_err());
    let notes = Midi::new().note(0.0, 1.0, 60).bytes();
    assert!(refusal(Game::empty(|_| {}).load_sequence("a", &notes)).1.contains("general_midi"));
}

#[test]
fn imports_are_saved_and_a_recording_holds_them() {
    let mut game = Game::new();
    let midi = Midi::new().program(0.0, 12).notes(0.0, 0.25, 60..64).marker(0.5, "#play early").bytes();
    let early = [samples(300.0, 0.3), samples(600.0, 0.1)].concat();
    let early = Audio::pcm_f32(&early, 44_100, 1);
    game.load_sound(Import::named("early").looping(true), early.loop_points(14_400..19_200)).unwrap();
    game.load_sequence("song", &midi).unwrap();
    game.play_with(Play::new("early").gain(-12.0)).unwrap();
    game.pull(4800);
    game.record().unwrap();
    game.load_sound(Import::named("late one").like("shot").bus("ambience"), Audio::file(&wav(&noise(7, 9000))))
        .unwrap();
    game.play("late one").and(game.start("song")).unwrap();
    game.pull(2400);
    let save = game.save().unwrap();
    game.pull(24_000);
    game.restore(save.bytes().unwrap()).unwrap();
    game.pull(2400);
    assert_eq!((game.stats().sounds, game.stats().players), (2, 1));
    game.unload("early").unwrap();
    game.pull(9600);
    assert_replays(&game.stop_recording().unwrap(), &game.pulled, game.renderer.latency(), &Project::empty());
}

#[test]
fn a_bank_is_listed_with_its_docs_and_values() {
    let project = Project::new(
        "[bank]\nname = 'more'\n[registers]\nmood = { doc = 'How it feels', default = 2, values = { calm = 2 } }",
    );
    let game = Game::new();
    game.load_bytes(project.build().bytes().to_vec()).unwrap();
    game.load_sound("mine", Audio::pcm_u8(&[0; 4000], 8000, 1)).unwrap();
    let more = game.list(Some("MORE".into())).unwrap();
    let shown: Vec<_> = more[..3].iter().map(|it| (it.kind, &*it.name, &*it.owner, &*it.doc, it.value)).collect();
    let (register, value) =
        ((EntryKind::Register, "mood", "", "How it feels", 2), (EntryKind::Value, "calm", "mood", "", 2));
    assert_eq!(shown, [(EntryKind::Bank, "more", "", "", 0), register, value]);
    let all = game.list(None).unwrap();
    let named = |name: &str| {
        all.iter().find(|it| it.name == name).map(|it| (it.kind, &*it.bank, &*it.owner, it.seconds, it.looping))
    };
    assert_eq!(named("main"), Some((EntryKind::Sequence, "game", "", 4.0, true)));
    assert_eq!(named("Middle"), Some((EntryKind::Label, "game", "main", 0.0, false)));
    assert_eq!(named("mine"), Some((EntryKind::Sound, "", "", 0.5, false)));
    assert_eq!(game.list(Some("none".into())).unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn the_log_is_told_though_the_game_never_polls() {
    let (mut game, (sender, messages)) = (Game::empty(|config| config.events = 1), mpsc::channel());
    game.set_log(Some(Box::new(move |level, text| sender.send((level, text.to_owned())).unwrap())));
    game.load_bytes(bank()).unwrap();
    game.load_sequence("song", &Midi::new().program(0.0, 99).note(0.0, 1.0, 60).bytes()).unwrap();
    game.start("main").unwrap();
    game.set("nothing", 1);
    game.pull(128);
    for (level, text) in
        [(LogLevel::Info, "`game` is loaded"), (LogLevel::Warning, "1 of its notes"), (LogLevel::Error, "`nothing`")]
    {
        let (own, message) = messages.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        assert!(own == level && message.contains(text), "{own:?}: {message}");
    }
    game.set_log(None);
    assert_eq!(messages.try_recv(), Err(mpsc::TryRecvError::Disconnected));
}
