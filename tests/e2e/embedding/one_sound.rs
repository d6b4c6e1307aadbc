//! Asking about one sound.

use dalsegno::{ErrorKind, Grid, Play, Sound, SoundSetting, SoundState, Time};

use super::*;

fn state(game: &Game, sound: Sound) -> Option<SoundState> {
    game.sound(sound).map(|info| info.state)
}

#[test]
fn a_sound_says_where_it_is_heard_or_not() {
    let mut game = Game::new();
    game.move_emitter("far", [500.0, 0.0, 0.0]).unwrap();
    let play = Play::new("hum").from(Time::Seconds(0.01)).pitch(12.0);
    let sounds = [play.clone(), play.on("far")].map(|play| game.play_with(play).unwrap());
    let position = |game: &Game, expected: f64| {
        for info in sounds.map(|sound| game.sound(sound).unwrap()) {
            assert_near(info.position, expected, 1e-6);
            assert_near(info.length, 0.1, 1e-9);
        }
    };
    position(&game, 0.01);
    for pulled in 1..=20 {
        game.pull(1280);
        position(&game, (0.01 + 2.0 * 1280.0 * f64::from(pulled) / 48_000.0) % 0.1);
    }
    game.pause("sfx").unwrap();
    sounds.iter().for_each(|sound| game.seek_sound(*sound, Time::Seconds(0.05)).unwrap());
    position(&game, 0.05);
    game.pull(1280);
    position(&game, 0.05);
    assert_eq!(state(&game, sounds[0]), Some(SoundState::Paused));
}

#[test]
fn its_state_follows_the_games_calls_at_once() {
    let mut game = Game::new();
    game.start("main").unwrap();
    game.pull(128);
    let (batch, hum) = (game.batch(), game.play("hum").unwrap());
    let (later, on_beat) = (batch.play("hum").unwrap(), game.play_with(Play::new("hum").next(Grid::BEAT)).unwrap());
    batch.submit_at(10_000).unwrap();
    let states = |game: &Game| [hum, later, on_beat].map(|sound| state(game, sound));
    let [playing, waiting] = [SoundState::Playing, SoundState::Waiting].map(Some);
    for _ in 0..2 {
        assert_eq!(states(&game), [playing, waiting, waiting]);
        game.pull(4096);
    }
    game.pull(4096);
    assert_eq!(states(&game), [playing, playing, waiting]);
    game.pause(later).unwrap();
    [hum, on_beat].into_iter().for_each(|sound| game.fade_out(sound, Time::Seconds(0.1)).unwrap());
    for _ in 0..2 {
        assert_eq!(states(&game), [Some(SoundState::Stopping), Some(SoundState::Paused), None]);
        game.pull(4096);
    }
    assert_eq!(state(&game, hum), None);
    let refused = [(); 2].map(|()| game.play("alone").unwrap())[1];
    game.pull(128);
    assert_eq!(state(&game, refused), None);
}

#[test]
fn numbers_out_of_range_are_refused_and_changes_never_fill_the_queue() {
    let game = Game::new();
    let hum = || Play::new("hum");
    for play in [hum().gain(49.0), hum().pitch(f32::NAN), hum().pan(1.5), hum().with("rpm", f32::INFINITY)] {
        assert_eq!(game.play_with(play).unwrap_err().kind(), ErrorKind::Argument);
    }
    assert_eq!(game.set_float("x", f32::NAN).unwrap_err().kind(), ErrorKind::Argument);
    game.set_float("x", 10.6).unwrap();
    assert_eq!(game.get("x"), Some(11));
    let sound = game.play("hum").unwrap();
    (0..5000).for_each(|_| game.control(sound, SoundSetting::Pan(0.5), Time::Default).unwrap());
}
