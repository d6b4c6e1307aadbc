//! Forecasts, against what then plays.

use dalsegno::{ErrorKind, Forecast, Parts, Time};

use super::*;

const TOML: &str = "
    [bank]\nvoices = 6\nmusic_voices = 1\n[registers]\nmood = {}\nrpm = {}\nalarm = {}
    [sounds.step]\nsamples = 'short.wav'\n[sounds.motor]\nsamples = 'short.wav'\nloop = true\nscript = 'motor.dsg'
    [sounds.bell]\nsamples = ['short.wav', 'long.wav']\npitch = [-3.0, 3.0]
    [sequences.main]\nmidi = 'main.mid'\nscript = 'main.dsg'\nloop = true\n[sequences.other]\nmidi = 'other.mid'\nloop = true";

/// It branches by chance and by a register, sweeps its tempo, and waits for a sound of a random length.
fn project(toml: &str) -> Project {
    let main = Midi::new().tempo(0.0, 333.0).marker(0.0, "top").track("lead", 1).notes(0.0, 1.0 / 3.0, 60..84);
    let main = main.marker(2.0, "#if random(0, 2) == 0 then goto half").marker(4.0, "half").end(8.0);
    let script = "every 2 bars do sweep tempo to random(70, 140) over 3 beats\nwhen mood == 1 do switch other on beat
        every bar do\nplay bell and wait\nemit rung\nendevery";
    Project::new(toml)
        .midi("main.mid", &main)
        .midi("other.mid", &Midi::new().track("lead", 1).notes(0.0, 0.5, 40..48))
        .file("main.dsg", script)
        .file("motor.dsg", "bind pitch to rpm * 10")
        .file("siren.dsg", "set mood 1")
        .wav("short.wav", &tone(300.0, 0.1))
        .wav("long.wav", &tone(200.0, 0.4))
}

fn playing(bank: &[u8]) -> Game {
    let game = Game::empty(|config| (config.offline, config.dry, config.events) = (true, true, 1 << 14));
    game.load_bytes(bank.to_vec()).unwrap();
    game.report_notes(Parts::All, true).unwrap();
    game.start("main").unwrap();
    game
}

fn game() -> Game {
    static BANK: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| project(TOML).build().bytes().to_vec());
    playing(&BANK)
}

/// A forecast that the renderer has just been able to make.
fn made(game: &mut Game, seconds: f64) -> Forecast {
    let forecast = game.forecast(seconds).unwrap();
    assert!(forecast.events().is_none() && !forecast.is_stale());
    game.pull(128);
    forecast
}

/// Plays all that a forecast covers, and holds it to that. Gives the events.
fn holds(game: &mut Game, seconds: f64) -> Vec<Event> {
    while game.poll().is_some() {}
    let forecast = made(game, seconds);
    let (foreseen, frames) = (forecast.events().unwrap().to_vec(), forecast.frames());
    while game.clock().rendered < frames.end {
        assert!(!forecast.is_stale());
        game.pull(1024);
    }
    let is_sound = |kind| {
        matches!(kind, EventKind::SoundStart | EventKind::SoundEnd | EventKind::SoundStolen | EventKind::SoundBlocked)
    };
    let is_music = |it: &Event| frames.contains(&it.frame) && !it.player.is_empty() && !is_sound(it.kind);
    assert_eq!(foreseen, std::iter::from_fn(|| game.poll()).filter(is_music).collect::<Vec<_>>());
    assert!(forecast.is_stale(), "it has run out");
    foreseen
}

#[test]
fn a_forecast_is_what_then_plays_through_chance_sweeps_and_stolen_voices() {
    let (mut game, mut all) = (game(), Vec::new());
    for turn in 0..6 {
        game.play("motor").unwrap();
        game.pull(128 * (turn + 1));
        all.extend(holds(&mut game, 2.0));
    }
    for (kind, name) in
        [(EventKind::Jump, "half"), (EventKind::Jump, ""), (EventKind::Emit, "rung"), (EventKind::Bar, "")]
    {
        assert!(all.iter().any(|it| it.kind == kind && it.name == name), "no {kind:?} {name}");
    }
}

#[test]
fn a_forecast_holds_on_every_demo() {
    for demo in ["jungle", "duel", "haunted", "circuit"] {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../soundbanks").join(demo);
        let mut game = playing(dalsegno_tests::built(&folder, &Default::default()).bytes());
        game.pull(128);
        let notes: usize = (0..2).map(|_| holds(&mut game, 2.0).iter().filter(|it| it.key > 0).count()).sum();
        assert!(notes > 4, "{demo}");
    }
}

#[test]
fn a_forecast_allows_for_the_calls_that_are_waiting_and_for_a_recording() {
    let mut game = game();
    game.pull(1280);
    game.record().unwrap();
    game.pull(1280);
    let batch = game.batch();
    batch.set("mood", 1);
    batch.submit_at(20_011).unwrap();
    batch.seek("main", Time::Beats(3.0)).unwrap();
    batch.submit_on("main", 6.5).unwrap();
    let events = holds(&mut game, 3.0);
    assert!(events.iter().any(|it| it.kind == EventKind::SequenceStart && it.name == "other"));
    assert!(events.iter().any(|it| it.kind == EventKind::Jump && it.reason == "the game asked"));
}

#[test]
fn only_what_can_change_the_music_makes_a_forecast_stale() {
    let toml = "[registers]\nmood = {}\nrpm = {}\n[sounds.step]\nsamples = 'short.wav'
        [sounds.motor]\nsamples = 'short.wav'\nloop = true\nscript = 'motor.dsg'
        [sequences.main]\nmidi = 'other.mid'\nscript = 'plain.dsg'\nloop = true";
    let build =
        |toml: &str| project(toml).file("plain.dsg", "when mood == 1 do transpose all 2").build().bytes().to_vec();
    let (plain, alarming) = (build(toml), build(&format!("{toml}\n[sounds.siren]\nscript = 'siren.dsg'")));
    let stales = |bank: &[u8], call: &dyn Fn(&Game)| {
        let mut game = playing(bank);
        let forecast = made(&mut game, 1.0);
        call(&game);
        forecast.is_stale()
    };
    assert!(!stales(&plain, &|game| {
        game.set("mood", 0);
        game.set("rpm", 99);
        game.move_emitter("car", [1.0, 0.0, 0.0]).unwrap();
        game.stop(game.play_on("motor", "car").unwrap());
    }));
    assert!(stales(&plain, &|game| game.set("mood", 1)));
    assert!(stales(&plain, &|game| game.pause("music").unwrap()));
    assert!(stales(&plain, &|game| game.seek("main", Time::Beats(1.0)).unwrap()));
    assert!(stales(&plain, &|game| _ = game.load_bytes(plain.clone()).unwrap()));
    assert!(stales(&alarming, &|game| _ = game.play("siren").unwrap()));
    assert!(!stales(&alarming, &|game| _ = game.play("step").unwrap()));
}

#[test]
fn a_forecast_is_stale_once_the_music_has_departed_from_it() {
    let mut game = game();
    let forecast = made(&mut game, 2.0);
    // They steal the bell that the score is waiting for.
    (0..12).for_each(|_| _ = game.play("step").unwrap());
    assert!(!forecast.is_stale());
    game.pull(24_000);
    assert!(forecast.is_stale());
}

#[test]
fn a_forecast_keeps_no_bank_and_refuses_a_wild_length() {
    struct Watched(Vec<u8>, #[expect(dead_code, reason = "it is counted")] std::sync::Arc<()>);
    impl AsRef<[u8]> for Watched {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    let (mut game, holders) = (Game::empty(|config| config.pumped = true), std::sync::Arc::new(()));
    let bank = game.load_bytes(Watched(bank(), holders.clone())).unwrap();
    game.start("main").unwrap();
    let [read, dropped] = [(); 2].map(|()| made(&mut game, 1.0));
    drop(game.forecast(1.0).unwrap());
    game.unload(bank).unwrap();
    game.pull(4800);
    assert!(read.events().is_some_and(|events| !events.is_empty()));
    drop(dropped);
    game.pump();
    assert_eq!(std::sync::Arc::strong_count(&holders), 1);
    assert!([-1.0, 61.0, f64::NAN].iter().all(|it| game.forecast(*it).unwrap_err().kind() == ErrorKind::Argument));
}

#[test]
fn a_timeline_writes_a_forecast_to_its_trace() {
    let heard = project(TOML).render("0 start main\n1001f forecast 1 s", 1.1);
    let foreseen = heard.events("forecast").into_iter().filter(|it| it["foresees"] == "note_on");
    let foreseen: Vec<_> =
        foreseen.map(|it| (it["at"].as_u64().unwrap() as usize, it["key"].as_i64().unwrap())).collect();
    let played = heard.numbers("note_on", "key").into_iter().filter(|(frame, _)| (1001..49_001).contains(frame));
    assert!(foreseen.len() > 5);
    assert_eq!(foreseen, played.collect::<Vec<_>>());
}
