use super::*;
use crate::conductor::testing::{Rig, contents};

fn add(rig: &mut Rig, parent: Option<ScopeId>) -> Option<ScopeId> {
    let id = rig.tree.add_sound(NewScope { parent, bus: Some(2), ..NewScope::default() })?.into();
    rig.cx().welcome(id);
    Some(id)
}

#[test]
fn a_pause_travels_down_but_spares_what_begins_under_it() {
    let rig = &mut Rig::new(contents());
    let root = add(rig, None).unwrap();
    let early = add(rig, Some(root)).unwrap();
    let pause = |rig: &mut Rig, paused| {
        rig.tree.set_paused(root, paused);
        rig.cx().update_suspension(root);
    };
    pause(rig, true);
    let late = add(rig, Some(root)).unwrap();
    assert_eq!([root, early, late].map(|id| rig.tree[id].suspended), [true, true, false]);
    pause(rig, false);
    assert!(!rig.tree.has_any_suspended());
    pause(rig, true);
    assert!(rig.tree[late].suspended, "it is spared only the pause that it began under");
}

#[test]
fn a_paused_bus_suspends_what_is_below_it() {
    let rig = &mut Rig::new(contents());
    rig.tree.pause_bus(1, Pauser::Game);
    let beside = add(rig, None).unwrap();
    rig.tree.pause_bus(0, Pauser::Script);
    let below = add(rig, None).unwrap();
    assert_eq!([beside, below].map(|id| rig.tree[id].suspended), [false, true]);
}

#[test]
fn fades_multiply_and_a_removed_scope_hands_its_children_on() {
    let rig = &mut Rig::new(contents());
    let root = add(rig, None).unwrap();
    let middle = add(rig, Some(root)).unwrap();
    let leaf = add(rig, Some(middle)).unwrap();
    rig.tree.set_fade(root, 0.5);
    rig.tree.set_fade(middle, 0.25);
    rig.tree.set_crossfading(middle);
    assert_eq!(rig.tree.steering(leaf).gain, 0.25);
    rig.tree.remove(middle);
    assert_eq!((rig.tree.children(root).collect::<Vec<_>>(), rig.tree.steering(leaf).gain), (vec![leaf], 0.5));
    assert!(!rig.tree.has(middle));
}

#[test]
fn scopes_lie_only_so_deep() {
    let rig = &mut Rig::new(contents());
    let first = add(rig, None);
    assert_eq!(std::iter::successors(first, |parent| add(rig, Some(*parent))).count(), MAX_DEPTH);
}

#[test]
fn a_scope_is_reviewed_once_and_not_after_it_has_gone() {
    let rig = &mut Rig::new(contents());
    let [kept, gone] = [(); 2].map(|()| add(rig, None).unwrap());
    [kept, gone, kept].into_iter().for_each(|id| rig.tree.queue_review(id));
    rig.tree.remove(gone);
    assert_eq!([rig.tree.next_to_review(), rig.tree.next_to_review()], [Some(kept), None]);
}
