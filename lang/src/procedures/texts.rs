//! Keeps the lines that are written while scripts are read, for as long as statements point into them.

use std::cell::{Cell, OnceCell};

pub struct Texts {
    slots: Vec<OnceCell<String>>,
    used: Cell<usize>,
    spare_bytes: Cell<usize>,
}

impl Texts {
    pub fn new(count: usize, bytes: usize) -> Self {
        Self { slots: vec![OnceCell::new(); count], used: Cell::new(0), spare_bytes: Cell::new(bytes) }
    }

    /// Fails once either limit is reached.
    pub fn keep(&self, text: String) -> Option<&str> {
        let slot = self.slots.get(self.used.get())?;
        self.spare_bytes.set(self.spare_bytes.get().checked_sub(text.len())?);
        self.used.set(self.used.get() + 1);
        Some(slot.get_or_init(|| text))
    }
}
