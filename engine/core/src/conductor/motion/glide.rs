//! A value on its way to a goal that may change at any moment: that of a bind with `over`, or of a smoothed register.

use crate::conductor::address::Address;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Param;

/// It moves at the start of each quantum, and when it arrives.
#[derive(Clone, Copy, Debug)]
pub struct Glide {
    pub from: f64,
    pub to: f64,
    pub done: u64,
    pub frames: u64,
}

impl Glide {
    /// Where it is, fraction and all, so that it gets on even if it is given a new goal on every frame.
    pub fn position(&self, address: Address) -> f64 {
        let part = self.done as f64 / self.frames as f64;
        if self.has_arrived() {
            self.to
        } else if address.param() == Some(Param::Lowpass) {
            self.from * libm::pow(self.to / self.from, part)
        } else {
            self.from + (self.to - self.from) * part
        }
    }

    pub fn value(&self, address: Address) -> f64 {
        let takes_fractions = !address.is_whole() || matches!(address, Address::Register(_));
        if takes_fractions { self.position(address) } else { libm::round(self.position(address)) }
    }

    pub fn has_arrived(&self) -> bool {
        self.done >= self.frames
    }

    pub fn is_due(&self, now: u64) -> bool {
        self.has_arrived() || now.is_multiple_of(QUANTUM as u64)
    }

    pub fn frames_left(&self) -> u64 {
        self.frames.saturating_sub(self.done)
    }

    pub fn frames_to_next(&self, now: u64) -> u64 {
        self.frames_left().min(QUANTUM as u64 - now % QUANTUM as u64)
    }
}
