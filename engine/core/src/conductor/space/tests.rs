use super::*;
use crate::conductor::testing::{RATE, Rig, captured, contents, id};

fn at(position: Vector) -> Placement {
    Placement { position, velocity: None }
}

fn heard(space: &Space, rig: &Rig, name: &str) -> Steering {
    space.hear(space.place_of(space.find(id(name)), None).unwrap(), &Distance::default(), rig.banks.get(0))
}

#[test]
fn level_halves_with_each_doubling_and_the_side_follows_the_listener() {
    let (rig, mut space) = (Rig::new(contents()), Space::new(4));
    let emitter = space.find_or_add(id("a")).unwrap();
    space.move_emitter(emitter, at([4.0, 0.0, 0.0]), &rig.clock);
    assert_eq!((heard(&space, &rig, "a").gain, heard(&space, &rig, "a").pan), (0.25, 1.0));
    space.move_listener(at([-4.0, 0.0, 0.0]), [0.0, 0.0, 1.0], [0.0, 1.0, 0.0], &rig.clock);
    assert_eq!((heard(&space, &rig, "a").gain, heard(&space, &rig, "a").pan), (0.125, -1.0));
}

#[test]
fn steady_moves_bend_the_pitch_until_they_stop_and_a_save_keeps_that() {
    let (mut rig, mut space) = (Rig::new(contents()), Space::new(4));
    let emitter = space.find_or_add(id("a")).unwrap();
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
        space.follow_moves(rig.clock.now + u64::from(RATE), |_| {});
        assert_eq!(heard(space, &rig, "a").cents, 0.0);
    }
}

#[test]
fn a_forgotten_emitter_stays_while_it_is_used() {
    let mut space = Space::new(2);
    let old = space.find_or_add(id("a")).unwrap();
    space.forget(id("a"), |_| true);
    assert!(space.has(old) && space.find_or_add(id("a")) != Some(old));
    space.release(old);
    assert!(!space.has(old) && space.find(id("a")).is_some());
}
