//! What a tool holds, mutes and solos while it listens.

use dalsegno::inspect::{BusKey, Draft, Drafted, Inspector, Overrides, SoundKey};
use dalsegno::tools;
use dalsegno_format::bank::BusParam;
use dalsegno_format::name::NameId;

use super::*;

fn held(register: &str, value: f32) -> Overrides {
    Overrides { held: vec![(NameId::of(register), value)], ..Overrides::default() }
}

fn after_a_buffer(game: &mut Game, register: &str) -> Option<u8> {
    game.pull(256);
    game.get(register)
}

#[test]
fn a_held_register_ignores_the_game_and_then_takes_its_last_write() {
    let mut game = Game::new();
    let mut tool = tools::watch(&game, None).unwrap();
    game.set("x", 3);
    let save = game.save().unwrap();
    game.pull(256);
    tool.set_overrides(&held("x", 90.0));
    assert_eq!(after_a_buffer(&mut game, "x"), Some(90));
    game.set("x", 7);
    game.set("y", 8);
    assert_eq!((after_a_buffer(&mut game, "x"), game.get("y")), (Some(90), Some(8)));
    tool.set_overrides(&held("y", 20.0));
    assert_eq!((after_a_buffer(&mut game, "x"), game.get("y")), (Some(7), Some(20)));

    tool.set_overrides(&held("x", 50.0));
    game.restore(save.bytes().unwrap()).unwrap();
    assert_eq!(after_a_buffer(&mut game, "x"), Some(50));
    drop(tool);
    assert_eq!(after_a_buffer(&mut game, "x"), Some(3));
}

#[test]
fn a_hold_waits_for_its_bank_and_a_recording_has_what_was_heard() {
    let mut game = Game::empty(|_| {});
    let mut tool = tools::watch(&game, None).unwrap();
    tool.set_overrides(&held("x", 90.0));
    game.record().unwrap();
    game.pull(256);
    game.load_bytes(bank()).unwrap();
    game.pull(256);
    game.set("x", 7);
    assert_eq!(after_a_buffer(&mut game, "x"), Some(90));
    let recording = game.stop_recording().unwrap();
    assert!(recording.contains("set x 90") && !recording.contains("set x 7"), "{recording}");
    assert!(game.events(EventKind::Error).is_empty());
}

/// A tone on each bus. `guns` is under `sfx` and sends to `cave`, and `voice` presses the music down.
const DESK: &str = "
[buses.guns]
parent = 'sfx'
sends = { cave = 0.0 }
[buses.cave]
[buses.music]
effects = [{ type = 'compressor', threshold = -40.0, ratio = 2.0, attack = 0.001, sidechain = 'voice' }]
";
const TONES: [(&str, f64); 5] =
    [("master", 200.0), ("music", 400.0), ("sfx", 600.0), ("guns", 800.0), ("voice", 1000.0)];

fn desk() -> (Game, Inspector) {
    let sound =
        |(bus, _)| format!("[sounds.on_{bus}]\nsamples = '{bus}.wav'\nloop = true\ngain = -12.0\nbus = '{bus}'\n");
    let project = Project::new(&(DESK.to_owned() + &TONES.map(sound).concat()));
    let project = TONES.iter().fold(project, |project, (bus, hz)| project.wav(&format!("{bus}.wav"), &tone(*hz, 0.1)));
    let game = Game::empty(|_| {});
    game.load_bytes(project.build().bytes().to_vec()).unwrap();
    TONES.iter().for_each(|(bus, _)| _ = game.play(&format!("on_{bus}")).unwrap());
    let tool = tools::watch(&game, None).unwrap();
    (game, tool)
}

fn levels(game: &mut Game) -> [f64; 5] {
    game.pull(RATE / 8);
    let left = game.left();
    TONES.map(|(_, hz)| level_at(&left[left.len() - RATE / 10..], hz))
}

#[test]
fn mutes_and_solos_leave_the_right_buses_without_a_click() {
    const GONE: f64 = -60.0;
    let (mut game, mut tool) = desk();
    game.pull(RATE / 4);
    let usual = levels(&mut game);
    let assert_changes = |game: &mut Game, expected: [f64; 5], case: &str| {
        let now = levels(game);
        let changes: Vec<_> = now.iter().zip(usual).map(|(now, usual)| (now - usual).max(GONE)).collect();
        assert!(changes.iter().zip(expected).all(|(it, expected)| (it - expected).abs() < 0.1), "{case}: {changes:?}");
    };
    // The guns are heard twice over: straight, and from the cave.
    for (muted, soloed, expected) in [
        ("sfx", "", [0.0, 0.0, GONE, GONE, 0.0]),
        ("cave", "", [0.0, 0.0, 0.0, -6.02, 0.0]),
        ("", "music", [GONE, 0.0, GONE, GONE, GONE]),
        ("", "guns", [GONE, GONE, GONE, 0.0, GONE]),
        ("", "sfx", [GONE, GONE, 0.0, 0.0, GONE]),
        ("", "cave", [GONE, GONE, GONE, -6.02, GONE]),
        ("guns", "sfx voice", [GONE, GONE, 0.0, GONE, 0.0]),
        ("", "master", [0.0; 5]),
        ("sfx", "music", [GONE, 0.0, GONE, GONE, GONE]),
    ] {
        let names = |names: &str| names.split_whitespace().map(NameId::of).collect();
        tool.set_overrides(&Overrides { muted: names(muted), soloed: names(soloed), ..Overrides::default() });
        assert_changes(&mut game, expected, &format!("mute `{muted}`, solo `{soloed}`"));
    }
    drop(tool);
    assert_changes(&mut game, [0.0; 5], "with the tool gone");
    assert_eq!(clicks(&game.left()).into_iter().filter(|frame| *frame > RATE / 10).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn drafts_stand_in_for_the_banks_values_beside_the_games_own_until_the_tool_goes() {
    let (mut game, mut tool) = desk();
    game.pull(RATE / 4);
    let usual = levels(&mut game);
    let of_bus = |bus, key| Drafted::Bus { snapshot: None, bus: NameId::of(bus), key };
    let mut draft = |drafts: &[(Drafted, f32)]| {
        let drafts = drafts.iter().map(|&(of, value)| Draft { of, values: [value; 2] }).collect();
        tool.set_overrides(&Overrides { drafts, ..Overrides::default() });
    };
    let assert_changes = |game: &mut Game, expected: [f64; 5]| {
        levels(game).iter().zip(usual).zip(expected).for_each(|((now, usual), it)| assert_near(now - usual, it, 0.1));
    };
    let (gain, send) =
        (of_bus("music", BusKey::Param(BusParam::Gain)), of_bus("guns", BusKey::Knob(NameId::of("sends.cave"))));
    let sound = Drafted::Sound(NameId::of("on_sfx"), SoundKey::Gain);
    game.set_bus("music", dalsegno::BusSetting::Gain(-2.0), dalsegno::Time::Seconds(0.0)).unwrap();
    draft(&[(gain, -3.0), (send, -144.0), (sound, -16.0), (of_bus("gone", BusKey::Trim), 1.0)]);
    assert_changes(&mut game, [0.0, -5.0, -4.0, -6.02, 0.0]);
    assert_eq!(clicks(&game.left()).into_iter().filter(|frame| *frame > RATE / 10).collect::<Vec<_>>(), [0; 0]);
    for wild in [f32::NAN, f32::INFINITY, f32::MIN] {
        draft(&[(gain, wild), (send, wild), (sound, wild)].repeat(20));
        game.pull(1024);
    }
    assert!(game.left().iter().all(|sample| sample.abs() <= 1.0));
    drop(tool);
    game.pull(RATE);
    assert_changes(&mut game, [0.0, -2.0, 0.0, 0.0, 0.0]);
}
