//! Hands the latest of a series of values to another thread. Neither side ever waits, and the reader never frees.
//!
//! There are three boxes: the writer's, the reader's and one between them. The only shared step is to swap a box
//! for the one between, so each box always has one owner.

use std::sync::Arc;

use super::shared::AtomicCell;

/// `None` only stands in for a box while it is being swapped.
type Slot<T> = Option<Box<(u64, T)>>;

/// One end of an exchange.
struct End<T> {
    between: Arc<AtomicCell<Slot<T>>>,
    own: Slot<T>,
}

impl<T> End<T> {
    fn swap(&mut self) {
        self.own = self.between.swap(self.own.take());
    }

    fn version(&self) -> u64 {
        self.own.as_ref().map_or(0, |own| own.0)
    }
}

pub(crate) struct Writer<T> {
    end: End<T>,
    version: u64,
}

pub(crate) struct Reader<T>(End<T>);

pub(crate) fn exchange<T>(make: impl Fn() -> T) -> (Writer<T>, Reader<T>) {
    let slot = || Some(Box::new((0, make())));
    let between = Arc::new(AtomicCell::new(slot()));
    (Writer { end: End { between: between.clone(), own: slot() }, version: 0 }, Reader(End { between, own: slot() }))
}

impl<T> Writer<T> {
    /// `update` is given some earlier value, and must bring it up to date.
    pub(crate) fn publish(&mut self, update: impl FnOnce(&mut T)) {
        self.version += 1;
        if let Some(own) = &mut self.end.own {
            own.0 = self.version;
            update(&mut own.1);
        }
        self.end.swap();
    }
}

impl<T> Reader<T> {
    /// Takes the latest value that was published.
    pub(crate) fn refresh(&mut self) {
        let had = self.0.version();
        self.0.swap();
        if self.0.version() < had {
            // This gives back the one just put down, or a newer one.
            self.0.swap();
        }
    }

    pub(crate) fn get(&self) -> &T {
        match &self.0.own {
            Some(own) => &own.1,
            None => unreachable!("a swap always gives a box for a box"),
        }
    }
}
