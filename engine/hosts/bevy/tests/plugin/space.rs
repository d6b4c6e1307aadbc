//! Emitters and listeners.

use std::f32::consts::PI;

use crate::game::*;

/// Long enough for a move to have been smoothed.
const SETTLED: usize = 8;

/// Starts a loop that no component holds, on an emitter that has been placed.
fn humming(game: &mut Game, sound: &str, bundle: impl Bundle) -> (Handle<Bank>, Entity) {
    let (bank, entity) = (game.load("game.dsb"), game.spawn((Emitter::default(), bundle)));
    game.app.update();
    game.audio().play_on(sound, game.emitter(entity)).unwrap();
    (bank, entity)
}

fn is_right([left, right]: [f32; 2]) -> bool {
    right > 0.01 && right > 4.0 * left
}

fn is_left([left, right]: [f32; 2]) -> bool {
    is_right([right, left])
}

#[test]
fn pan_follows_an_emitter_its_parent_and_the_listener() {
    let mut game = Game::new();
    let (parent, ears) = (game.spawn(Transform::IDENTITY), game.spawn(Listener::default()));
    let (_bank, emitter) = humming(&mut game, "hum", (Transform::from_xyz(2.0, 0.0, 0.0), ChildOf(parent)));
    assert!(is_right(game.play(SETTLED)));
    game.entity(emitter).insert(Transform::from_xyz(-2.0, 0.0, 0.0));
    assert!(is_left(game.play(SETTLED)));
    game.entity(parent).insert(Transform::from_xyz(4.0, 0.0, 0.0));
    assert!(is_right(game.play(SETTLED)));
    game.entity(ears).get_mut::<Transform>().unwrap().rotate_y(PI);
    assert!(is_left(game.play(SETTLED)));
}

#[test]
fn a_cone_turns_with_its_entity_and_outlasts_a_scale_of_nothing() {
    let mut game = Game::new();
    let (_bank, horn) = humming(&mut game, "horn", Transform::from_xyz(0.0, 0.0, 3.0));
    let facing = game.play(SETTLED)[0];
    game.entity(horn).get_mut::<Transform>().unwrap().rotate_y(PI);
    let away = game.play(2 * SETTLED)[0];
    assert!((away / facing - 0.1).abs() < 0.01, "{away} of {facing}");
    game.entity(horn).get_mut::<Transform>().unwrap().scale *= 0.0;
    assert!((game.play(SETTLED)[0] / away - 1.0).abs() < 0.01);
}

#[test]
fn a_despawn_stops_loops_and_lets_one_shots_play_out() {
    let mut game = Game::new();
    let (_bank, emitter) = humming(&mut game, "hum", Transform::from_xyz(2.0, 0.0, 0.0));
    game.play(2);
    game.entity(emitter).insert(Emitter::default());
    assert!(is_right(game.play(SETTLED)), "inserting it again is no removal");
    game.audio().play_on("beep", game.emitter(emitter)).unwrap();
    game.entity(emitter).despawn();
    assert!(is_right(game.play(20)));
    assert_eq!(game.play(SETTLED), [0.0; 2]);
}

#[test]
fn a_second_listener_hears_until_it_goes_and_a_focus_sets_the_distance() {
    let mut game = Game::new();
    let (_bank, emitter) = humming(&mut game, "hum", Transform::from_xyz(10.0, 0.0, 0.0));
    let second = game.spawn((Listener { number: 1, focus: None }, Transform::from_xyz(12.0, 0.0, 0.0)));
    assert!(is_left(game.play(SETTLED)));
    game.entity(second).despawn();
    let far = game.play(SETTLED);
    game.spawn(Listener { number: 0, focus: Some(emitter) });
    let near = game.play(SETTLED);
    assert!(is_right(far) && near[1] > 3.0 * far[1], "{far:?}, {near:?}");
}

#[test]
fn in_2d_pixels_are_metres_and_layers_are_no_distance() {
    let mut game = Game::with(|plugin| plugin.in_2d(64.0, 128.0));
    game.spawn((Listener::default(), Transform::from_xyz(64.0, 0.0, 999.0)));
    let _hum = humming(&mut game, "hum", Transform::from_xyz(256.0, 64.0, 500.0));
    game.play(SETTLED);
    assert!(game.sounds_like("assets/game.dsb", "0 listener 1 0 2\n0 move e 4 1 0\n0 play hum on e"));
}

#[test]
fn after_a_restore_all_is_where_the_entities_are() {
    let mut game = Game::new();
    let ears = game.spawn(Listener::default());
    let (_bank, emitter) = humming(&mut game, "hum", Transform::from_xyz(20.0, 0.0, 0.0));
    let save = game.audio().save().unwrap();
    game.play(1);
    game.entity(emitter).insert(Transform::from_xyz(8.0, 0.0, 0.0));
    game.entity(ears).insert(Transform::from_xyz(10.0, 0.0, 0.0));
    game.play(1);
    game.audio().restore(save.bytes().unwrap()).unwrap();
    assert!(is_left(game.play(SETTLED)));
}
