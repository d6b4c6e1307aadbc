//! The mix as a game sees it: several banks, reloads, recordings, its own effects and the meters.

use std::sync::Arc;

use dalsegno::{Config, Engine, ErrorKind, GameEffect, Renderer, Time};

use super::*;

const ECHO: &str = "[buses.radio]\neffects = [{ type = 'delay', time = 0.1, feedback = 0.8, mix = 1.0 }]\n";

fn bank(toml: &str) -> Vec<u8> {
    project(toml).build().bytes().to_vec()
}

fn other_bank(toml: &str) -> Vec<u8> {
    Project::new(&format!("[bank]\nname = 'other'\n{toml}")).build().bytes().to_vec()
}

struct Game(Engine, Renderer);

impl Game {
    fn new(toml: &str) -> Self {
        let (engine, renderer) = Engine::new(&Config::default()).unwrap();
        engine.load_bytes(bank(toml)).unwrap();
        Self(engine, renderer)
    }

    /// The left channel of the next 0.16 s, which is a whole number of quanta.
    fn pull(&mut self) -> Vec<f32> {
        let mut out = vec![0.0; 2 * 7680];
        assert_no_alloc::assert_no_alloc(|| out.chunks_mut(2 * 96).for_each(|buffer| self.1.render(buffer)));
        out.into_iter().step_by(2).collect()
    }

    /// The hum's gain, once any change has passed without a click.
    #[track_caller]
    fn assert_gain(&mut self, expected: f64) {
        let heard = self.pull();
        assert_near(level_at(&heard[4800..], 900.0) - CENTRED, expected, 0.1);
        assert_eq!(clicks(&heard), [0; 0]);
    }

    fn humming(toml: &str) -> Self {
        let mut game = Self::new(toml);
        game.0.play("hum").unwrap();
        game.pull();
        game
    }
}

#[test]
fn a_setting_is_checked_against_its_bus_and_its_range() {
    let mut game = Game::humming(RADIO);
    let set = |bus, setting, value| game.0.set_bus_value(bus, setting, value, Time::Default).map_err(|it| it.kind());
    assert_eq!([set("sfx", "presence.hz", 800.0), set("radio", "presence", 1.0)], [Err(ErrorKind::UnknownName); 2]);
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 5.0] {
        assert_eq!(set("radio", "presence.hz", value), Err(ErrorKind::Argument));
    }
    assert!((0..5000).all(|_| set("radio", "Presence.Gain", 2.0).is_ok()));
    game.assert_gain(2.0);
}

#[test]
fn a_tail_rings_through_a_reload_that_changes_other_things() {
    let mut games = [(); 2].map(|()| Game::new(ECHO));
    for game in &mut games {
        game.0.play("tick").unwrap();
        game.pull();
    }
    games[1].0.load_bytes(bank(&format!("[buses.music]\neffects = {{ type = 'reverb' }}\n{ECHO}"))).unwrap();
    let [straight, reloaded] = games.map(|mut game| game.pull());
    assert!(peak(&straight) > 0.1 && straight == reloaded);
}

#[test]
fn a_reload_changes_effects_and_parents_smoothly_and_keeps_what_the_game_set() {
    let mut game = Game::humming(RADIO);
    game.0.set_bus_value("radio", "presence.gain", -2.0, Time::Default).unwrap();
    game.assert_gain(-2.0);
    let longer = RADIO.replace("[{", "[{ type = 'bell', hz = 900, gain = -5.0 }, {");
    for (toml, expected) in [
        (longer.clone(), -7.0),
        (format!("{longer}parent = 'new'\n[buses.new]\ngain = -10.0"), -17.0),
        ("[buses.radio]".to_owned(), 0.0),
        (RADIO.to_owned(), -6.0),
    ] {
        game.0.load_bytes(bank(&toml)).unwrap();
        game.assert_gain(expected);
    }
}

#[test]
fn a_bank_that_only_names_a_bus_leaves_it_to_another() {
    let mut game = Game::humming("[buses.radio]");
    game.0
        .load_bytes(other_bank(&format!(
            "{RADIO}parent = 'sfx'\n[buses.sfx]\nparent = 'world'\n[buses.world]\ngain = -3.0"
        )))
        .unwrap();
    game.assert_gain(-9.0);
    game.0.unload("other").unwrap();
    game.assert_gain(0.0);
}

#[test]
fn banks_that_disagree_or_make_a_cycle_are_refused() {
    let mut game = Game::humming(&format!("{RADIO}sends = {{ sfx = -144.0 }}"));
    for (toml, words) in [
        (RADIO, "the bus `radio` is declared differently"),
        ("[buses.radio]\n[buses.sfx]\nsends = { radio = 0.0 }", "would feed itself"),
        ("[buses.radio]\n[buses.sfx]\nparent = 'radio'", "would feed itself"),
    ] {
        let error = game.0.load_bytes(other_bank(toml)).unwrap_err();
        assert!(error.kind() == ErrorKind::Bank && error.to_string().contains(words), "{error}");
    }
    game.0.load_bytes(other_bank(&format!("[buses.first]\n{RADIO}sends = {{ sfx = -144.0 }}"))).unwrap();
    game.assert_gain(-6.0);
}

#[test]
fn a_recording_replays_effects_and_their_settings_to_the_bit() {
    let toml = format!("{RADIO}sends = {{ 'big cave' = -6.0 }}\n[buses.'big cave']\neffects = {{ type = 'reverb' }}");
    let mut game = Game::humming(&toml);
    game.0.set_bus_value("radio", "presence.hz", 400.0, Time::Seconds(1.0)).unwrap();
    game.pull();
    game.0.record().unwrap();
    let mut heard = game.pull();
    game.0.set_bus_value("radio", "sends.big cave", -1.5, Time::Beats(0.25)).unwrap();
    game.0.set_bus_value("big cave", "reverb.decay", 4.0, Time::Default).unwrap();
    heard.extend(game.pull());
    let recording = game.0.stop_recording().unwrap();
    assert!(recording.contains("bus \"big cave\" reverb.decay 4"), "{recording}");
    let replayed = project(&toml).render_with(&recording, Options::default());
    // The old stage fades out for a quantum.
    let heard = &heard[128 + game.1.latency() as usize..];
    assert!(peak(heard) > 0.1 && *heard == replayed.left[..heard.len()]);
}

/// Halves the bus, and holds a count of itself.
struct Half(#[expect(dead_code, reason = "it is only counted")] Arc<()>);

impl GameEffect for Half {
    fn process(&mut self, channels: &mut [&mut [f32]]) {
        channels.iter_mut().flat_map(|channel| channel.iter_mut()).for_each(|sample| *sample *= 0.5);
    }
}

#[test]
fn a_games_effect_lasts_until_it_is_removed() {
    let (mut game, count) = (Game::humming(RADIO), Arc::new(()));
    assert_eq!(game.0.insert_effect("nowhere", Half(count.clone())).unwrap_err().kind(), ErrorKind::UnknownName);
    game.0.insert_effect("radio", Half(count.clone())).unwrap();
    game.assert_gain(-12.02);
    game.0.insert_effect("master", Half(count.clone())).unwrap();
    game.0.load_bytes(bank("[buses.radio]")).unwrap();
    game.assert_gain(-12.04);
    game.0.record().unwrap();
    game.pull();
    game.assert_gain(-12.04);
    game.0.remove_effect("radio").unwrap();
    game.assert_gain(-6.02);
    dalsegno::tools::flush(&game.0);
    assert_eq!(Arc::strong_count(&count), 2);
    drop(game);
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn the_meters_give_loudness_true_peak_and_reduction() {
    let mut game = Game::new("[buses.radio]\neffects = { type = 'compressor', threshold = -29.03, ratio = 2.0 }");
    assert_eq!(game.0.loudness(), None);
    game.0.measure_loudness(true).and(game.0.play("hum")).unwrap();
    let heard: Vec<_> = (0..20).flat_map(|_| game.pull()).collect();
    let (reduction, loudness) = (f64::from(game.0.meter("radio").unwrap().reduction), game.0.loudness().unwrap());
    assert_near(reduction, 10.0, 0.5);
    assert_near(level(&heard), CENTRED - reduction, 0.5);
    assert_near(loudness.true_peak, 20.0 * f64::from(peak(&heard)).log10(), 0.1);
    // A sine of 1 kHz on both sides is as many LUFS as it is dB, and 900 Hz counts for 0.2 less.
    for lufs in [loudness.momentary, loudness.short_term, loudness.integrated] {
        assert_near(lufs, level(&heard) - 0.2, 0.15);
    }
    game.0.measure_loudness(false).unwrap();
    game.pull();
    assert_eq!(game.0.loudness(), None);
}
