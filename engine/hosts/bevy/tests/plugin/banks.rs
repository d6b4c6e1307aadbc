//! Loading, reloading and unloading, and the players that wait for them.

use bevy_asset::LoadState;

use crate::game::*;

#[test]
fn the_jungle_has_the_samples_of_the_command() {
    let mut game = Game::new();
    game.run(&["build", concat!(env!("CARGO_MANIFEST_DIR"), "/../../../soundbanks/jungle"), "-o", "assets/jungle.dsb"]);
    let bank = game.assets().load("jungle.dsb");
    game.spawn(MusicPlayer::new(bank.clone(), "main"));
    game.spawn((Listener::default(), Transform::from_xyz(0.0, 1.0, 2.0)));
    game.wait_until(|game| game.assets().is_loaded(&bank));
    game.play(20);
    game.audio().set("numberofenemies", 5);
    game.spawn((SoundPlayer::new(bank, "hit"), Emitter::named("tröll"), Transform::from_xyz(-2.0, 0.0, 1.0)));
    game.play(30);
    let timeline = "0 listener 0 1 2\n0 start main\n20480f set numberofenemies 5\n\
        20480f move tröll -2 0 1 forward 0 0 -1\n20480f play hit on tröll";
    assert!(game.sounds_like("assets/jungle.dsb", timeline));
    assert!(!game.sounds_like("assets/jungle.dsb", &timeline.replace("-2 0 1", "2 0 1")));
}

#[test]
fn a_bank_rebuilt_on_disk_is_heard_from_the_same_place() {
    let mut game = Game::watching();
    std::fs::copy(game.path("assets/game.dsb"), game.path("first.dsb")).unwrap();
    let bank = game.load("game.dsb");
    game.spawn(MusicPlayer::new(bank, "main"));
    game.play(20);
    let mut changes = game.app.world().resource::<Messages<AssetEvent<Bank>>>().get_cursor_current();
    game.build(&PROJECT.replace("gain = 0.0", "gain = -12.0"), "assets/game.dsb");
    game.wait_until(|game| {
        changes.read(game.app.world().resource()).any(|change| matches!(change, AssetEvent::Modified { .. }))
    });
    game.play(20);
    assert!(game.sounds_like("first.dsb", "0 start main\n20480f load assets/game.dsb"));
    assert!(!game.sounds_like("first.dsb", "0 start main"));
    assert!(game.audio().song("main").unwrap().seconds > 0.8);
}

#[test]
fn a_bad_rebuild_leaves_the_old_bank_playing() {
    let mut game = Game::watching();
    std::fs::copy(game.path("assets/game.dsb"), game.path("first.dsb")).unwrap();
    let bank = game.load("game.dsb");
    game.spawn(MusicPlayer::new(bank.clone(), "main"));
    game.play(5);
    std::fs::write(game.path("assets/game.dsb"), "half a bank").unwrap();
    game.wait_until(|game| game.assets().load_state(&bank).is_failed());
    game.play(10);
    assert!(game.sounds_like("first.dsb", "0 start main"));
}

#[test]
fn a_bad_bank_fails_to_load_and_the_error_names_it() {
    let mut game = Game::new();
    let mut bytes = std::fs::read(game.path("assets/game.dsb")).unwrap();
    bytes.truncate(bytes.len() / 2);
    let reason = game.audio().load_bytes(bytes.clone()).unwrap_err().to_string();
    std::fs::write(game.path("assets/torn.dsb"), bytes).unwrap();
    let bank: Handle<Bank> = game.assets().load("torn.dsb");
    game.wait_until(|game| game.assets().load_state(&bank).is_failed());
    let LoadState::Failed(error) = game.assets().load_state(&bank) else { unreachable!() };
    assert!(error.to_string().contains("'torn.dsb'") && error.to_string().contains(&reason), "{error}");
}

#[test]
fn a_bank_goes_with_the_last_asset_of_its_name() {
    let mut game = Game::new();
    std::fs::copy(game.path("assets/game.dsb"), game.path("assets/copy.dsb")).unwrap();
    let (bank, copy) = (game.load("game.dsb"), game.load("copy.dsb"));
    game.audio().play("hum").unwrap();
    drop(copy);
    assert!(game.play(10)[0] > 0.05);
    drop(bank);
    assert_eq!(game.play(20), [0.0; 2]);
    assert_eq!(game.audio().list(None).unwrap(), []);
    let _bank = game.load("game.dsb");
    game.audio().play("hum").unwrap();
    assert!(game.play(3)[0] > 0.05);
}

#[test]
fn a_language_may_load_before_its_main_bank() {
    let mut game = Game::new();
    std::fs::write(game.path("project/lines.csv"), "key,speaker,fr\nhello,Zoë,Salut.\n").unwrap();
    std::fs::copy(game.path("project/tone.wav"), game.path("project/hello.fr.wav")).unwrap();
    let dialogue = "[dialogue]\nlines = 'lines.csv'\naudio = '{key}.{language}.wav'\nlanguages = ['fr']";
    game.build(&format!("{PROJECT}{dialogue}"), "assets/talk.dsb");
    let _banks = [game.load("talk.fr.dsb"), game.load("talk.dsb")];
    game.audio().play("hello").unwrap();
    assert!(game.play(3)[0] > 0.05);
}

#[test]
fn players_stop_with_their_entities() {
    let mut game = Game::new();
    let bank = game.load("game.dsb");
    let (music, hum) =
        (game.spawn(MusicPlayer::new(bank.clone(), "main")), game.spawn(SoundPlayer::new(bank.clone(), "hum")));
    game.play(3);
    let sound = game.entity(hum).get::<SoundPlayer>().unwrap().sound().unwrap();
    assert!(game.audio().sound(sound).is_some() && game.audio().song("main").is_some());
    game.entity(music).despawn();
    game.entity(hum).remove::<SoundPlayer>();
    game.play(20);
    assert!(game.audio().sound(sound).is_none() && game.audio().song("main").is_none());
}

#[test]
fn a_player_that_finds_the_queue_full_tries_again() {
    let mut game = Game::new();
    let bank = game.load("game.dsb");
    while game.audio().pause("beep").is_ok() {}
    game.spawn(SoundPlayer::new(bank, "hum"));
    assert_eq!(game.play(1), [0.0; 2]);
    assert!(game.play(2)[0] > 0.05);
}

#[test]
fn a_misspelt_name_is_logged_once_with_its_file() {
    let mut game = Game::new();
    let bank = game.load("game.dsb");
    let entity = game.spawn(SoundPlayer::new(bank, "humm"));
    game.audio().set("nonesuch", 1);
    game.play(3);
    assert_eq!(LOG.count(&format!("ERROR game.dsb, for {entity}: no sound named `humm`")), 1);
    game.wait_until(|_| LOG.count("nonesuch") == 1);
}
