//! What a tool sees of an engine.

use dalsegno::inspect::Inspector;
use dalsegno::tools;
use dalsegno_format::event::EventKind as Traced;
use dalsegno_format::name::NameId;

use super::*;

fn watched() -> (Game, Inspector) {
    let game = Game::new();
    let inspector = tools::watch(&game, None).unwrap();
    (game, inspector)
}

#[test]
fn a_view_is_filled_only_when_asked_for_and_shows_what_plays() {
    let (mut game, mut inspector) = watched();
    game.start("main").and(game.move_emitter("car", [1.0, 2.0, 3.0])).and(game.play_on("hum", "car")).unwrap();
    game.set_local("car", "rpm", 40);
    game.set("place", 2);
    game.pull(128 * 200);
    assert_eq!(inspector.view().frame, 0);
    inspector.ask(NameId::of("car"));
    game.pull(128);
    game.pull(128);
    let view = inspector.view();
    assert_eq!((view.frame, view.counts.sounds, view.players[0].place.beat), (128 * 201, 1, 2));
    assert_eq!(view.parts[view.players[0].parts.clone()][0].keys[60], 63);
    assert_eq!(view.emitters, [(NameId::of("car"), [1.0, 2.0, 3.0])]);
    assert_eq!(view.locals, [(NameId::of("rpm"), 40)]);
    assert!(view.registers.contains(&(NameId::of("place"), 2)));
    assert!(view.voices.iter().any(|voice| voice.holder == NameId::of("hum") && voice.audible));
    assert!(view.buses.iter().any(|(name, meter)| *name == NameId::of("sfx") && meter.peak[0] > 0.0));
}

#[test]
fn watching_and_leaving_change_no_sample() {
    let ((mut game, mut inspector), mut plain) = (watched(), Game::new());
    for game in [&mut game, &mut plain] {
        game.start("main").and(game.play("shot")).unwrap();
        inspector.ask(NameId::MAIN);
        game.pull(30_000);
    }
    assert_eq!(inspector.events().filter(|event| matches!(event.kind, Traced::NoteOn { .. })).count(), 2);
    drop(inspector);
    [&mut game, &mut plain].into_iter().for_each(|game| game.pull(30_000));
    assert_same_bits(&game.pulled, &plain.pulled);
}

#[test]
fn a_slow_inspector_loses_events_and_is_told_how_many() {
    let (mut game, mut inspector) = watched();
    for value in 0..5000 {
        game.set("odd \"name\".é", 1 + value % 2);
        game.pull(128);
    }
    assert!(inspector.lost() > 0);
    assert_eq!(inspector.events().count() as u64 + inspector.lost(), 5000);
}

#[test]
fn an_offline_trace_is_whole_though_one_render_call_overfills_the_ring() {
    let project = Project::new("[sounds.chatter]\nscript = 'chatter.dsg'");
    let project = project.file("chatter.dsg", format!("label top\n{}wait 1 ms\ngoto top", "emit word\n".repeat(40)));
    let timeline = Some(or_fail(dalsegno_perform::Timeline::parse("t", "0 play chatter\n0.5 end")));
    let guard: dalsegno_perform::Guard = |work| assert_no_alloc::assert_no_alloc(work);
    let options = dalsegno_perform::Options { timeline, block: Some(48_000), guard: Some(guard), ..Default::default() };
    let input = dalsegno_perform::Input::bytes("bank", project.build().bytes().to_vec()).unwrap();
    let trace = or_fail(dalsegno_perform::render(&input, &options)).trace;
    assert_eq!(trace.matches(r#""event":"emit""#).count(), 40 * 500);
}
