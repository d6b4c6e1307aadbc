//! The order and timing of calls, what is refused, and banks that come and go.

use std::sync::Arc;

use dalsegno::{BusSetting, ErrorKind, Grid, Id, Position, Switch, Time};

use super::*;

#[test]
fn a_sound_sees_the_writes_before_it_and_none_after() {
    let mut game = Game::new();
    for value in [1, 2, 1] {
        game.set("x", value);
        game.play("probe").unwrap();
    }
    game.set("x", 9);
    game.pull(128);
    assert_eq!(game.emitted(), ["one", "other", "one"]);
    assert_eq!(game.get("x"), Some(9));
}

#[test]
fn a_batch_is_seen_whole() {
    let mut game = Game::new();
    game.start("main").unwrap();
    let batch = game.batch();
    batch.set("x", 5);
    game.pull(256);
    batch.set("y", 5);
    batch.submit().unwrap();
    game.pull(256);
    assert_eq!((game.emitted().len(), game.get("y")), (0, Some(5)));
    game.set("x", 6);
    game.pull(256);
    assert_eq!(game.emitted(), ["torn"]);
}

#[test]
fn scheduled_calls_land_on_their_frames_whatever_the_buffer() {
    let frames = [30_001, 1000, 12_800, 20_479, 95_000];
    let outputs = [1, 97, 256, 96_000].map(|buffer| {
        let mut game = Game::new();
        let batch = game.batch();
        for frame in frames {
            batch.play("tick").unwrap();
            batch.submit_at(frame).unwrap();
        }
        (0..96_000).step_by(buffer).for_each(|done| game.pull(buffer.min(96_000 - done)));
        game.left()
    });
    assert_eq!(onsets(&outputs[0]), [1000, 12_800, 20_479, 30_001, 95_000]);
    outputs.iter().for_each(|output| assert_same_bits(output, &outputs[0]));
}

#[test]
fn an_untimed_or_late_call_lands_on_the_first_unrendered_frame() {
    let mut game = Game::new();
    game.pull(1000);
    let first = game.clock().rendered;
    game.play(Id::of("TICK")).unwrap();
    game.pull(1000);
    let (batch, second) = (game.batch(), game.clock().rendered);
    batch.play("tick").unwrap();
    batch.submit_at(5).unwrap();
    game.pull(1000);
    assert_eq!((first, second), (1024, 2048));
    assert_eq!(onsets(&game.left()), [1024, 2048]);
}

#[test]
fn sixteen_bit_output_gives_a_stereo_file_back_unchanged() {
    let audio = stereo(&noise(1, 500), &noise(2, 500));
    let project = Project::new("[sounds.hit]\nsamples = 'hit.wav'").wav("hit.wav", &audio);
    let mut game = Game::empty(|_| {});
    game.load_bytes(project.build().bytes().to_vec()).unwrap();
    game.play("hit").unwrap();
    let mut out = [7_i16; 2001];
    assert_no_alloc::assert_no_alloc(|| game.renderer.render_i16(&mut out));
    let expected = (0..1000).map(|index| (audio.channels[index % 2][index / 2] * 32768.0) as i16);
    assert!(out[2 * game.renderer.latency() as usize..].iter().copied().take(1000).eq(expected));
    assert_eq!(out[2000], 0);
}

#[test]
fn a_full_queue_refuses_plays_but_not_writes_or_stops() {
    let mut game = Game::empty(|config| config.queue = 8);
    game.load_bytes(bank()).unwrap();
    let hum = game.play("hum").unwrap();
    let refusal = (0..8).find_map(|_| game.play("probe").err()).unwrap();
    assert_eq!(refusal.kind(), ErrorKind::Full);
    game.set("x", 300);
    game.stop(hum);
    game.pull(4800);
    assert_eq!((game.get("x"), game.stats().sounds), (Some(127), 0));

    let batch = game.batch();
    // A quarter of the queue may wait for its frame.
    for frame in 0..2 {
        batch.play("tick").unwrap();
        batch.submit_at(100_000 + frame).unwrap();
        game.pull(128);
    }
    batch.play("tick").unwrap();
    assert_eq!(batch.submit_at(100_000).unwrap_err().kind(), ErrorKind::Full);
    game.pull(100_000);
    batch.submit_at(200_000).unwrap();
}

#[test]
fn moves_and_bus_settings_never_crowd_out_a_play_while_the_host_has_stopped_pulling() {
    let mut game = Game::new();
    game.record().unwrap();
    for frame in 0..400 {
        let x = frame as f32 / 400.0;
        (0..400).for_each(|emitter| game.move_emitter(dalsegno::Id::from_bits(emitter), [x, 0.0, 0.0]).unwrap());
        game.move_emitter("troll", [4.0 * x - 2.0, 0.0, 0.0]).unwrap();
        game.move_listener([0.0; 3], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]).unwrap();
        game.set_bus("sfx", BusSetting::Gain(-6.0 * x), Time::Default).unwrap();
        ["x", "y", "place"].into_iter().cycle().take(30).for_each(|register| game.set(register, 1));
        game.play("probe").unwrap();
    }
    game.play_on("hum", "troll").unwrap();
    game.pull(9600);
    let right: Vec<_> = game.pulled.iter().copied().skip(1).step_by(2).collect();
    assert!(level(&right[2000..]) > level(&game.left()[2000..]) + 20.0);
    let recording = game.stop_recording().unwrap();
    super::recording::assert_replays(&recording, &game.pulled, game.renderer.latency(), &Project::empty());
}

#[test]
fn a_gain_of_minus_infinity_is_silence_and_can_be_left() {
    let mut game = Game::new();
    game.record().and(game.play("hum")).unwrap();
    for decibels in [0.0, 20.0 * 0_f32.log10(), 0.0, -1e30] {
        game.set_bus("sfx", BusSetting::Gain(decibels), Time::Seconds(0.02)).unwrap();
        game.pull(4800);
        let left = game.left();
        assert_eq!(peak(&left[left.len() - 2400..]) == 0.0, decibels < 0.0);
    }
    let recording = game.stop_recording().unwrap().replacen("gain -1000", "gain -inf", 1);
    assert!(recording.contains("gain -inf"));
    super::recording::assert_replays(&recording, &game.pulled, game.renderer.latency(), &Project::empty());
}

#[test]
fn minus_infinity_silences_a_bus_however_far_the_bank_turns_it_up() {
    let toml = "[buses.sfx]\ngain = 30.0\n[sounds.hum]\nsamples = 'a.wav'\nloop = true";
    let mut game = Game::empty(|_| {});
    game.load_bytes(Project::new(toml).wav("a.wav", &tone(200.0, 0.1)).build().bytes().to_vec()).unwrap();
    game.set_bus("sfx", BusSetting::Gain(f32::NEG_INFINITY), Time::Seconds(0.0)).and(game.play("hum")).unwrap();
    game.pull(4800);
    assert_eq!(peak(&game.left()[2400..]), 0.0);
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    let mut game = Game::new();
    let hum = game.play_on("hum", "troll").unwrap();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX] {
        let (vector, time) = ([0.0, bad, 0.0], Time::Seconds(bad.into()));
        let refusals = [
            game.move_emitter("troll", vector),
            game.move_emitter("troll", Position::moving([0.0; 3], vector)),
            game.move_listener(vector, [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]),
            game.move_listener([0.0; 3], [0.0, 0.0, -1.0], vector),
            game.set_bus("sfx", BusSetting::Gain(bad.abs()), Time::Default),
            game.set_bus("sfx", BusSetting::Lowpass(bad), Time::Default),
            game.set_bus("sfx", BusSetting::Reverb(bad), Time::Default),
            game.set_bus("sfx", BusSetting::Gain(0.0), time),
            game.fade_out(hum, Time::Beats(bad.into())),
            game.snapshot("muffled", time),
            game.switch(Switch::to("other").fade(time)),
            game.start_on("main", Grid::Bars(0)),
        ];
        assert!(refusals.iter().all(|refusal| refusal.as_ref().is_err_and(|e| e.kind() == ErrorKind::Argument)));
    }
    game.pull(4800);
    assert_near(pitch(&game.left()[500..]), 200.0, 0.5);
}

#[test]
fn an_unknown_name_is_an_error_or_an_event_that_quotes_it() {
    let mut game = Game::new();
    let error = game.play("tikc").unwrap_err();
    assert_eq!((error.kind(), error.to_string().contains("`tikc`")), (ErrorKind::UnknownName, true));
    assert!(game.start("tick").is_err() && game.switch("nowhere").is_err() && game.get("rpm").is_none());
    game.set("Enemys", 3);
    game.pull(128);
    assert!(game.events(EventKind::Error)[0].reason.contains("`Enemys`"));
}

#[test]
fn a_stale_handle_touches_nothing() {
    let mut game = Game::new();
    let stale = game.play("tick").unwrap();
    game.pull(1000);
    game.play("hum").unwrap();
    game.set_local(stale, "rpm", 127);
    game.pause(stale).unwrap();
    game.stop(stale);
    game.pull(9600);
    assert_near(pitch(&game.left()[2000..]), 200.0, 0.5);
    assert_eq!(game.events(EventKind::Error), []);
}

#[test]
fn reloading_again_and_again_keeps_the_beat() {
    let file = Project::empty().file("game.dsb", bank());
    let mut game = Game::new();
    game.start("main").unwrap();
    for _ in 0..50 {
        game.pull(3000);
        game.load(file.path("game.dsb")).unwrap();
    }
    let beats: Vec<_> = game.events(EventKind::Beat).iter().map(|event| (event.frame, event.beat)).collect();
    assert_eq!(beats, (0..7).map(|beat| (beat as u64 * 24_000, beat % 4 + 1)).collect::<Vec<_>>());
}

#[test]
fn a_bank_that_conflicts_is_damaged_or_is_missing_is_refused() {
    let game = Game::new();
    let other = Project::new("[bank]\nname = 'other'\n[registers]\nx = { default = 9 }").build().bytes().to_vec();
    assert!(game.load_bytes(other).is_err_and(|e| e.kind() == ErrorKind::Bank && e.to_string().contains("`x`")));
    assert_eq!(game.load_bytes(bank()[..200].to_vec()).unwrap_err().kind(), ErrorKind::Bank);
    assert!(game.load("absent.dsb").is_err_and(|e| e.kind() == ErrorKind::Io && e.to_string().contains("absent.dsb")));
    assert_eq!(game.get("x"), Some(0));
}

#[test]
fn a_bank_of_100_mib_is_played_from_where_it_lies() {
    use dalsegno_format::bank::{Bus, Codec, Contents, Sample, Sound};
    let (frames, bytes) = (50 << 20, 0..100 << 20);
    let sample =
        Sample { name: "long".into(), rate: 48e3, channels: 1, frames, looped: None, codec: Codec::Pcm16, bytes };
    let sound = Sound { name: "long".into(), samples: vec![(0, 1.0)], ..Sound::default() };
    let contents =
        Contents { samples: vec![sample], sounds: vec![sound], buses: Bus::standard(), ..Contents::default() };
    let file = Arc::new(contents.to_file(&vec![0x20; 100 << 20], &[]));
    let opened = dalsegno::tools::Opened::bytes(file.clone()).unwrap();
    let samples = opened.bank().pcm(&opened.bank().samples[0]);
    assert!(samples.len() == 50 << 20 && file.as_ptr_range().contains(&samples.as_ptr().cast()));
    let mut game = Game::empty(|_| {});
    dalsegno::tools::load(&game, &opened).and(game.play("long")).unwrap();
    game.pull(256);
    assert!(game.left()[100] > 0.1);
}

#[test]
fn a_save_moves_to_another_engine_and_a_damaged_one_changes_nothing() {
    let mut first = Game::new();
    first.start("main").unwrap();
    first.set("place", 2);
    let hum = first.play("hum").unwrap();
    first.pull(128 * 250);
    let pending = first.save().unwrap();
    assert_eq!(pending.bytes(), None);
    first.pull(128);
    let save = pending.bytes().unwrap();

    let (mut second, mut third) = (Game::new(), Game::new());
    for game in [&mut second, &mut third] {
        game.restore(save).unwrap();
        game.pull(10_000);
    }
    let mut flipped = save.to_vec();
    flipped[save.len() / 2] ^= 1;
    for damaged in [&flipped, &save[..save.len() - 1], &[], &bank()] {
        assert_eq!(third.restore(damaged).unwrap_err().kind(), ErrorKind::Save);
    }
    second.pull(10_000);
    third.pull(10_000);
    assert_same_bits(&second.pulled, &third.pulled);
    let beat = &second.events(EventKind::Beat)[0];
    assert_eq!((beat.frame, beat.beat, second.get("place")), (48_000 - 128 * 250, 3, Some(2)));
    assert!(second.play("tick").unwrap() > hum, "a new handle must not name a restored sound");
}

#[test]
fn a_scheduled_sound_can_be_stopped_before_it_starts() {
    let mut game = Game::new();
    let batch = game.batch();
    let [stopped, _] = [1000, 2000].map(|frame| (batch.play("tick").unwrap(), batch.submit_at(frame).unwrap()).0);
    game.pull(256);
    game.stop(stopped);
    game.pull(3000);
    assert_eq!(onsets(&game.left()), [2000]);
    assert_eq!(
        game.events(EventKind::SoundBlocked).iter().map(|event| event.sound).collect::<Vec<_>>(),
        [Some(stopped)]
    );
}

#[test]
fn a_name_that_stands_for_nothing_is_reported_by_every_call_and_one_that_is_only_idle_by_none() {
    let mut game = Game::new();
    game.move_emitter("troll", [0.0; 3]).unwrap();
    for (name, errors) in [("mian", 4), ("main", 0), ("hum", 0), ("sfx", 0), ("troll", 0)] {
        game.stop(name);
        game.fade_out(name, Time::Seconds(1.0)).and(game.pause(name)).and(game.resume(name)).unwrap();
        game.pull(128);
        let reported = game.events(EventKind::Error);
        assert!(
            reported.len() == errors && reported.iter().all(|it| it.reason.contains("there is no player")),
            "{reported:?}"
        );
    }
}

#[test]
fn what_a_sounds_script_emits_carries_its_handle() {
    let mut game = Game::new();
    let sounds = ["ann", "bob"].map(|speaker| Some(game.play_on("probe", speaker).unwrap()));
    game.pull(128);
    assert_eq!(game.events(EventKind::Emit).iter().map(|event| event.sound).collect::<Vec<_>>(), sounds);
}
