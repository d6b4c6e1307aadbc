use super::*;
use crate::conductor::testing::{Rig, captured, contents, id};

fn picks(random: &mut Random, name: &str, count: usize) -> Vec<usize> {
    (0..count).map(|_| random.deck(Purpose::Sound, id(name)).pick(Pick::NoRepeat, 6, |_| 1.0)).collect()
}

#[test]
fn no_pick_is_among_the_most_recent_half() {
    assert!(picks(&mut Random::new(1, 4), "a", 500).windows(4).all(|last| !last[..3].contains(&last[3])));
}

#[test]
fn one_choosers_draws_change_no_others_and_a_save_carries_on() {
    let (rig, mut busy, mut restored) = (Rig::new(contents()), Random::new(1, 4), Random::new(2, 4));
    let alone = picks(&mut Random::new(1, 4), "a", 40);
    picks(&mut busy, "b", 7);
    assert_eq!(picks(&mut busy, "a", 20), alone[..20]);
    captured(|save| busy.capture(save, &rig.clock)).into_iter().for_each(|it| restored.restore(it, &rig.restoring()));
    assert_eq!(picks(&mut restored, "a", 20), alone[20..]);
}
