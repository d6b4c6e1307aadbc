//! What areas do to the mix.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use dalsegno::{Controls, Time};

use crate::session::{control, engine, with_controls};

/// An area's settings.
#[derive(Clone, PartialEq)]
pub struct Zone {
    pub room: String,
    pub level: f32,
    pub snapshot: String,
    pub fade: f64,
}

thread_local! {
    /// Every area's snapshot, with how many listeners keep it on.
    static SNAPSHOTS: RefCell<BTreeMap<String, usize>> = const { RefCell::new(BTreeMap::new()) };
    static ROOMS: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// A save may hold an area's snapshot or send, which must be known to be taken away.
pub fn note(zone: Zone) {
    SNAPSHOTS.with_borrow_mut(|all| _ = all.entry(zone.snapshot).or_default());
    ROOMS.with_borrow_mut(|all| all.insert(zone.room));
}

/// The rooms of all the areas that have been in the tree, as far as their banks are loaded.
pub fn rooms() -> Vec<String> {
    ROOMS.with_borrow(|all| all.iter().filter(|bus| engine().meter(*bus).is_some()).cloned().collect())
}

/// A listener has come into the areas of a snapshot, or has left them.
pub fn count_listener(snapshot: &str, fade: f64, is_inside: bool) {
    let count = SNAPSHOTS.with_borrow_mut(|all| {
        let count = all.entry(snapshot.into()).or_default();
        *count = if is_inside { *count + 1 } else { *count - 1 };
        *count
    });
    if count == usize::from(is_inside) {
        control(|controls| Ok(set(controls, snapshot, is_inside, Time::Seconds(fade))?));
    }
}

/// Has just those snapshots on that have a listener. That of a bank which has gone is refused, and no matter.
pub fn set_snapshots() {
    let set_one =
        |(name, count): (&String, &usize)| _ = with_controls(|controls| set(controls, name, *count > 0, Time::Default));
    SNAPSHOTS.with_borrow(|all| all.iter().for_each(set_one));
}

fn set(controls: &Controls, snapshot: &str, on: bool, over: Time) -> dalsegno::Result<()> {
    if on { controls.snapshot(snapshot, over) } else { controls.release(snapshot, over) }
}
