//! A bus's effects, one after the other.

use dalsegno_format::bank::MAX_EFFECTS;

use super::insert::{Identity, Insert};
use crate::effects::Context;
use crate::signal::Signal;

#[derive(Default)]
pub struct Chain {
    /// It has room for those of the rack before, which stay while they fade out.
    inserts: Vec<Insert>,
    /// These are as they were after the last quantum. Keeping them spares a silent bus from asking each effect.
    rings: bool,
    is_busy: bool,
    reduction: f32,
}

impl Chain {
    pub fn new(mut inserts: Vec<Insert>) -> Self {
        inserts.reserve_exact(MAX_EFFECTS + 1);
        Self { inserts, ..Self::default() }
    }

    /// `before` is working memory of the bus's shape.
    #[inline]
    pub fn process(&mut self, context: &mut Context, bus: &mut Signal, before: &mut Signal) {
        (self.rings, self.is_busy, self.reduction) = (false, false, 0.0);
        for insert in &mut self.inserts {
            insert.process(context, bus, before);
            if let Some(effect) = insert.effect.as_ref().filter(|_| insert.is_present()) {
                self.rings |= effect.tail() > 0;
                self.is_busy |= effect.is_busy() || insert.is_leaving;
                self.reduction += effect.reduction();
            }
        }
    }

    /// Whether it will still sound with no more input.
    #[inline]
    pub fn rings(&self) -> bool {
        self.rings
    }

    /// Whether it must be run even with no input.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// The dB that its compressors took off in the last quantum.
    #[inline]
    pub fn reduction(&self) -> f32 {
        self.reduction
    }

    /// Where the side-chain of the plan's effect of this number is to be added.
    pub fn key(&mut self, effect: usize) -> Option<&mut Signal> {
        self.is_busy = true;
        self.inserts.iter_mut().filter(|insert| !insert.is_leaving).nth(effect)?.key.as_mut()
    }

    /// Goes on with the effects that the other has too, and takes the rest to fade them out where they stood.
    pub fn carry_on(&mut self, old: &mut Self) {
        let (mut place, mut index) = (0, 0);
        while let Some(insert) = old.inserts.get_mut(index) {
            let is_same = |new: &Insert| new.identity == insert.identity && !new.is_present() && !new.is_leaving;
            if let Some(found) = self.inserts.iter().position(is_same).filter(|_| insert.effect.is_some()) {
                self.inserts[found].carry_on(insert);
                place = found + 1;
            } else if insert.is_present() && self.inserts.len() < self.inserts.capacity() {
                insert.is_leaving = true;
                self.inserts.insert(place, old.inserts.remove(index));
                place += 1;
                continue;
            }
            index += 1;
        }
        (self.rings, self.is_busy) = (old.rings, old.is_busy || self.is_fading());
    }

    /// Takes the game's effects that it lacks from the chain of another mixer.
    pub fn take_game_effects(&mut self, other: &mut Self) {
        for insert in self.inserts.iter_mut().filter(|it| matches!(it.identity, Identity::Game(_))) {
            let same = other.inserts.iter_mut().find(|other| other.identity == insert.identity);
            insert.effect = insert.effect.take().or_else(|| same?.effect.take());
        }
    }

    /// Whether an effect of the rack before is still heard.
    pub fn is_fading(&self) -> bool {
        self.inserts.iter().any(|insert| insert.is_leaving && insert.is_present())
    }

    /// Puts the effects that have faded out back where they came from, to be freed.
    pub fn give_back(&mut self, old: &mut Self) {
        while let Some(index) = self.inserts.iter().position(|insert| insert.is_leaving)
            && old.inserts.len() < old.inserts.capacity()
        {
            old.inserts.push(self.inserts.remove(index));
        }
    }
}
