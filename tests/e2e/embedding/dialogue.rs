//! Dialogue as a game drives it.

use dalsegno::ErrorKind;
use dalsegno_author::build::Built;
use dalsegno_perform::{Input, Timeline};

use super::*;

fn built() -> Built {
    let toml = "bank = { name = 'game', codec = 'stream' }
        dialogue = { lines = 'lines.csv', audio = '{language}/{key}.wav', languages = ['en', 'fr'], subtitles = 'de' }";
    let project = Project::new(toml).file("lines.csv", "key,speaker,en,fr,de\nhello,Anna,Hello,Salut,Hallo");
    project.wav("en/hello.wav", &tone(300.0, 0.5)).wav("fr/hello.wav", &tone(600.0, 0.75)).build()
}

fn game(built: &Built) -> Game {
    let game = Game::empty(|config| config.offline = true);
    game.load_bytes(built.bytes().to_vec()).unwrap();
    game
}

fn load(game: &Game, built: &Built, language: usize) {
    game.load_bytes((**built.languages[language].bytes().unwrap()).as_ref().to_vec()).unwrap();
}

#[test]
fn a_line_plays_out_while_its_language_is_swapped_and_the_recording_replays() {
    let built = built();
    let mut game = game(&built);
    game.record().unwrap();
    load(&game, &built, 0);
    let sound = game.play_on("hello", "anna").unwrap();
    game.pull(4800);
    let event = &game.events(EventKind::Subtitle)[0];
    assert_eq!([&event.name, &event.speaker, &event.text, &event.emitter], ["hello", "Anna", "Hello", "anna"]);
    assert_eq!((event.sound, event.seconds, &*event.sample), (Some(sound), 0.5, "en/hello.wav"));

    load(&game, &built, 1);
    game.set_language("fr", "de").and_then(|()| game.unload("game.en")).unwrap();
    game.pull(24_000);
    game.play("hello").unwrap();
    game.pull(12_000);
    assert_eq!((&*game.events(EventKind::Subtitle)[0].text, game.sound(sound).is_none()), ("Hallo", true));
    assert_near(pitch(&game.left()[12_000..23_000]), 300.0, 0.1);
    assert_near(pitch(&game.left()[30_000..]), 600.0, 0.1);

    let timeline = Some(or_fail(Timeline::parse("recording", &game.stop_recording().unwrap())));
    let input = Input::bytes("game.dsb", built.bytes().to_vec()).unwrap().with_languages(&built.languages);
    let replay = or_fail(dalsegno_perform::render(&input, &Options { timeline, ..Options::default() })).samples;
    let left: Vec<_> = replay.into_iter().step_by(2).collect();
    assert_same_bits(&game.left()[..40_000], &left[..40_000]);
}

#[test]
fn the_only_loaded_language_is_spoken_and_with_none_a_line_is_silent_and_an_error() {
    let built = built();
    let mut game = game(&built);
    for (voice, text, fault) in [("fr", "fr", "no bank for the language"), ("de", "de", "no bank for the language")] {
        let error = game.set_language(voice, text).unwrap_err();
        assert!(error.kind() == ErrorKind::UnknownName && error.to_string().contains(fault), "{error}");
    }
    game.play("hello").unwrap();
    game.pull(1000);
    let events: Vec<_> = std::iter::from_fn(|| game.poll()).collect();
    assert_eq!((&*events[1].text, peak(&game.pulled)), ("Hello", 0.0));
    assert_near(events[1].seconds, 0.75, 0.001);
    assert!(events[2].kind == EventKind::Error && events[2].reason.contains("language named `en`"), "{events:?}");

    load(&game, &built, 1);
    assert_eq!(game.set_language("fr", "xx").unwrap_err().kind(), ErrorKind::UnknownName);
    game.play("hello").unwrap();
    game.pull(6000);
    assert_eq!(game.events(EventKind::Subtitle)[0].text, "Salut");
    assert_near(pitch(&game.left()[2000..]), 600.0, 0.1);
}
