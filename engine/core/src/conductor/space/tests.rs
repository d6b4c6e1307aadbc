use super::*;
use crate::conductor::testing::{RATE, Rig, captured, contents, id};
use crate::voice::Steering;
use dalsegno_format::bank::Distance;

fn at(position: Vector) -> Placement {
    Placement { position, velocity: None }
}

fn add(space: &mut Space, name: &str, now: u64) -> Option<EmitterId> {
    space.emitters.find_or_add(id(name), now, |_| false)
}

fn heard(space: &Space, rig: &Rig, name: &str) -> Steering {
    let (body, distance) = (space.place_of(space.emitters.find(id(name)), None).unwrap(), &Distance::default());
    space
        .hear(&Sounding { body, follows_head: false, cone: None, spread: 0.0, distance, bank: rig.banks.get(0) })
        .steering
}

#[test]
fn level_halves_with_each_doubling_and_the_side_follows_the_listener() {
    let (rig, mut space) = (Rig::new(contents()), Space::new(4));
    let emitter = add(&mut space, "a", 0).unwrap();
    space.move_emitter(emitter, at([4.0, 0.0, 0.0]), &rig.clock);
    assert_eq!((heard(&space, &rig, "a").gain, heard(&space, &rig, "a").pan), (0.25, 1.0));
    let turned = ListenerPlace { at: at([-4.0, 0.0, 0.0]), forward: Some([0.0, 0.0, 1.0]), ..ListenerPlace::default() };
    space.move_listener(0, turned, &rig.clock);
    assert_eq!((heard(&space, &rig, "a").gain, heard(&space, &rig, "a").pan), (0.125, -1.0));
}

#[test]
fn steady_moves_bend_the_pitch_until_they_stop_and_a_save_keeps_that() {
    let (mut rig, mut space) = (Rig::new(contents()), Space::new(4));
    let emitter = add(&mut space, "a", 0).unwrap();
    for step in 0..60_u16 {
        rig.clock.now = u64::from(step) * u64::from(RATE) / 60;
        space.move_emitter(emitter, at([0.0, 0.0, -90.0 + f32::from(step) * 34.3 / 60.0]), &rig.clock);
    }
    let mut restored = Space::new(4);
    for record in captured(|save| space.capture(save, &rig.clock, |_, _| {})) {
        assert!(restored.restore(record, &rig.restoring()));
    }
    for space in [&mut space, &mut restored] {
        // A tenth of the speed of sound.
        assert!((heard(space, &rig, "a").cents - 182.4).abs() < 0.5);
        space.follow_moves(&Clock { now: rig.clock.now + u64::from(RATE), ..rig.clock }, |_| {});
        assert_eq!(heard(space, &rig, "a").cents, 0.0);
    }
}

#[test]
fn a_point_goes_back_to_the_games_coordinates() {
    for axes in [Axes::Right, Axes::Left, Axes::RightZUp, Axes::LeftZUp] {
        let game = Coordinates(axes, 0.25);
        assert_eq!(game.of_game(game.point([1.0, 2.0, 3.0])), [1.0, 2.0, 3.0]);
    }
}

#[test]
fn a_removed_emitter_stays_while_it_is_used() {
    let mut space = Space::new(2);
    let old = add(&mut space, "a", 0).unwrap();
    space.emitters.remove(old, true);
    assert!(space.emitters.has(old) && add(&mut space, "a", 0) != Some(old));
    space.emitters.release(old);
    assert!(!space.emitters.has(old) && space.emitters.find(id("a")).is_some());
}

#[test]
fn the_placed_emitter_that_has_been_idle_longest_gives_way_and_then_plays_nothing_until_it_is_placed() {
    let (rig, mut space) = (Rig::new(contents()), Space::new(3));
    add(&mut space, "narrator", 0);
    for (name, now) in [("a", 1), ("b", 2), ("a", 3), ("c", 4)] {
        let emitter = add(&mut space, name, now).unwrap();
        space.move_emitter(emitter, at([9.0; 3]), &rig.clock);
    }
    let can_play = |space: &Space| ["narrator", "a", "b", "c"].map(|name| space.emitters.can_play_on(id(name)));
    assert_eq!(can_play(&space), [true, true, false, true]);
    let back = add(&mut space, "b", 5).unwrap();
    assert_eq!(can_play(&space), [true, false, false, true]);
    space.move_emitter(back, at([9.0; 3]), &rig.clock);
    assert_eq!(can_play(&space), [true, false, true, true]);
    assert_eq!(space.emitters.find_or_add(id("d"), 6, |_| true), None);
}

/// The speed that is found after each of 60 moves in a second, along x.
fn speeds(place: impl Fn(f32) -> f32) -> Vec<f32> {
    let (mut clock, mut tracked) = (Clock::new(RATE), Tracked::default());
    let mut step = |number: u16| {
        // Moves land on the buffers of a device, not on the game's frames.
        clock.now = u64::from(number) * 800 / 512 * 512;
        tracked.move_to(at([place(f32::from(number) / 60.0), 0.0, 0.0]), &clock);
        tracked.body.velocity[0]
    };
    (0..60).map(&mut step).collect()
}

#[test]
fn a_cut_of_any_length_is_no_motion_whether_it_comes_at_rest_or_on_the_way() {
    for (speed, cut) in
        [0.0, 5.0, 30.0].into_iter().flat_map(|speed| [-40.0, -2.0, 3.0, 20.0, 900.0].map(|cut| (speed, cut)))
    {
        for when in [0.5, 0.52, 0.55, 0.57, 0.6] {
            let found = speeds(|time| speed * time + if time >= when { cut } else { 0.0 });
            assert!(
                found[15..].iter().all(|found| (found - speed).abs() <= 0.15 * speed + 0.01),
                "{speed} {cut}: {found:?}"
            );
        }
    }
}

#[test]
fn a_sudden_start_is_motion_even_if_every_other_move_goes_nowhere() {
    assert!((speeds(|time| 100.0 * time)[8] - 100.0).abs() < 15.0);
    assert!((speeds(|time| 100.0 * (time - 0.5).max(0.0))[45] - 100.0).abs() < 15.0);
    assert!((speeds(|time| 100.0 * (time * 30.0).floor() / 30.0)[30] - 100.0).abs() < 25.0);
}
