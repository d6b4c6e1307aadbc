//! A bus's effects, one after the other.

use super::effect::{Context, Effect};
use crate::signal::Signal;

pub struct Chain {
    effects: Box<[Box<dyn Effect>]>,
    /// Whether any had a tail after the last quantum. Keeping it spares a silent bus from asking them.
    rings: bool,
}

impl Chain {
    pub fn new(effects: impl IntoIterator<Item = Box<dyn Effect>>) -> Self {
        Self { effects: effects.into_iter().collect(), rings: false }
    }

    #[inline]
    pub fn process(&mut self, context: &mut Context, bus: &mut Signal) {
        self.rings = false;
        for effect in &mut self.effects {
            effect.process(context, bus, None);
            self.rings |= effect.tail() > 0;
        }
    }

    /// Whether it will still sound with no more input.
    #[inline]
    pub fn rings(&self) -> bool {
        self.rings
    }

    pub fn latency(&self) -> usize {
        self.effects.iter().map(|effect| effect.latency()).sum()
    }
}
