//! What a tool sees, and what it holds.

use dalsegno::inspect::Overrides;
use dalsegno::tools::Kind;
use dalsegno_format::command::Command;
use dalsegno_format::event::EventKind;

use super::*;

#[test]
fn a_tool_sees_the_games_own_names_and_banks_and_changes_no_sample() {
    let other =
        Project::new("bank.name = 'level'\nsounds.drip.samples = 'drip.wav'").wav("drip.wav", &tone(900.0, 1.0));
    let (project, other) = (project(), other.build());
    let play = |game: &Game| {
        game.load_bytes(other.bytes().to_vec()).unwrap();
        game.start("main").unwrap();
        game.set("x", 5);
        game.move_emitter("car", [1.0, 2.0, -3.0]).unwrap();
        game.play_on("hum", "car").unwrap();
        game.set_local("car", "rpm", 40);
        game.play("drip").unwrap();
        game.set("misspelt", 1);
    };
    let mut game = Game::start(&project);
    let mut tool = Tool::attach(&project);
    play(&game);
    let heard = tool.hear(&mut game, 4096);

    let Mirror { view, words, game: about, .. } = &tool.mirror;
    assert_eq!(about.as_ref().map(|it| (&*it.name, it.address)), Some(("fireflies", game.address)));
    assert_eq!((&view.registers, &view.locals), (&vec![(NameId::of("x"), 5)], &vec![(NameId::of("rpm"), 40)]));
    assert_eq!((words.name(Kind::Emitter, view.emitters[0].0), view.emitters[0].1), ("car".into(), [1.0, 2.0, -3.0]));
    assert_eq!((view.frame, view.players[0].place.bar, view.parts[0].keys[69]), (4096, 1, 74));
    let mut samples: Vec<_> = view.voices.iter().filter_map(|it| words.sample(it.sample.0, it.sample.1)).collect();
    samples.sort_unstable();
    assert_eq!(samples, ["drip.wav", "hum.wav", "sine.wav"]);
    assert_eq!(view.buses.iter().find(|bus| bus.0 == NameId::of("music")).map(|bus| bus.1), game.meter("music"));
    let fault = |event: &Event| if let EventKind::Error(fault) = event.kind { Some(words.fault(fault)) } else { None };
    assert_eq!(tool.events.iter().find_map(fault).unwrap(), "there is no global register named `misspelt`");
    assert_eq!(tool.sent, [0; 0], "the game had this build");

    drop(game);
    let mut alone = Game::start(&project);
    play(&alone);
    assert!(alone.pull(4096) == heard && peak(&heard) > 0.1);
}

#[test]
fn what_is_held_outlasts_a_restart_and_ends_with_the_tool() {
    let project = project();
    let start = || {
        let game = Game::start(&project);
        game.start("main").unwrap();
        game.play("hum").unwrap();
        game.set("x", 2);
        game
    };
    let (mut game, mut tool, mut overrides) = (start(), Tool::attach(&project), Overrides::default());
    overrides.hold(NameId::of("x"), Some(12.0));
    overrides.solo(NameId::of("music"), true);
    tool.attachment.set_overrides(overrides);
    tool.hear(&mut game, 128);
    game.set("x", 7);
    let heard = tool.hear(&mut game, 8192);
    assert!(level(&heard) > -30.0 && level_at(&heard[2048..], 200.0) < -60.0);
    assert_eq!(game.get("x"), Some(12));

    drop(game);
    wait_until(|| !tool.poll().is_attached());
    let (before, mut game) = (tool.mirror.frame, start());
    wait_until(|| tool.poll().is_attached());
    tool.attachment.send(&[Command::Silence { sequence: NameId::of("main"), part: 0, silent: true }]);
    assert!(peak(&tool.hear(&mut game, 4096)[2048..]) < 1e-4);
    assert_eq!((game.get("x"), tool.mirror.frame), (Some(12), before + 4096));

    drop(tool);
    wait_until(|| !game.pull(128).is_empty() && game.get("x") == Some(2));
    game.pull(RATE / 2);
    assert!(game.meter("music").unwrap().peak[0] > 0.05 && level_at(&game.pull(4800), 200.0) > -30.0);
}
