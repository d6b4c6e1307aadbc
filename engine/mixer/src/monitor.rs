//! Mute and solo, for someone who listens to a mix.
//!
//! A solo cuts the rest off only where it would join what is heard. So their meters and side-chains go on working, a
//! soloed bus keeps its reverb, and a soloed reverb keeps what is sent to it.

use dalsegno_format::QUANTUM;
use dalsegno_format::run::BusMix;

use crate::plane::Ramp;

pub const MONITORS: bool = cfg!(feature = "attach");

/// Seconds that a switch takes at least.
const RAMP: f32 = 0.005;

/// How one bus is to be listened to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches {
    /// It is silent, with all that passes through it.
    pub mute: bool,
    /// Only such buses are heard, with those under them and those that they feed.
    pub solo: bool,
}

/// Each moves between 0 and 1, and is 1 while no switch is on.
#[derive(Clone, Copy, PartialEq)]
struct Levels {
    unmuted: f32,
    /// It is soloed, or under a bus that is.
    soloed: f32,
    /// It is that, or carries what is.
    heard: f32,
}

const OPEN: Levels = Levels { unmuted: 1.0, soloed: 1.0, heard: 1.0 };

#[derive(Clone, Copy)]
struct Strip {
    switches: Switches,
    had_solo: bool,
    is_soloed: bool,
    /// It stays set until a solo changes, so that a tail outlasts the voice that sent it.
    is_heard: bool,
    /// On the first frame of the quantum, and after its last.
    levels: [Levels; 2],
}

pub struct Monitor {
    strips: Vec<Strip>,
    /// Room for a copy of the mix's buses.
    pub spare: Vec<BusMix>,
    step: f32,
    is_active: bool,
    /// Until a quantum has been mixed there is nothing to glide from.
    has_sounded: bool,
}

impl Monitor {
    pub fn new(buses: usize, rate: u32) -> Self {
        let buses = if MONITORS { buses } else { 0 };
        let (switches, had_solo, is_heard) = Default::default();
        let strip = Strip { switches, had_solo, is_soloed: true, is_heard, levels: [OPEN; 2] };
        let (strips, step) = (vec![strip; buses], QUANTUM as f32 / (RAMP * rate as f32));
        Self { strips, spare: Vec::with_capacity(buses), step, is_active: false, has_sounded: false }
    }

    /// Whether it changes the sound.
    #[inline]
    pub fn is_active(&self) -> bool {
        MONITORS && self.is_active
    }

    #[inline]
    pub fn note_quantum(&mut self) {
        self.has_sounded = true;
    }

    /// Any slot that is left out has none on.
    pub fn switch(&mut self, switches: impl Iterator<Item = (usize, Switches)>) {
        self.strips.iter_mut().for_each(|strip| strip.switches = Switches::default());
        for (slot, switches) in switches {
            self.strips.get_mut(slot).into_iter().for_each(|strip| strip.switches = switches);
        }
        self.is_active = true;
    }

    /// Moves on by a quantum. `links` gives each bus with one that it feeds, and whether that is its parent.
    pub fn advance(&mut self, links: impl Iterator<Item = (usize, usize, bool)> + Clone) {
        let has_solo = self.strips.iter().any(|strip| strip.switches.solo);
        let is_unchanged = self.strips.iter().all(|strip| strip.had_solo == strip.switches.solo);
        for strip in &mut self.strips {
            (strip.had_solo, strip.is_soloed) = (strip.switches.solo, strip.switches.solo || !has_solo);
            strip.is_heard &= is_unchanged;
        }
        let mut is_spreading = has_solo;
        while std::mem::take(&mut is_spreading) {
            for (from, to, is_parent) in links.clone() {
                let Ok([from, to]) = self.strips.get_disjoint_mut([from, to]) else { continue };
                let is_soloed = from.is_soloed || is_parent && to.is_soloed;
                let is_heard = to.is_heard || from.is_heard || is_soloed;
                is_spreading |= (is_soloed, is_heard) != (from.is_soloed, to.is_heard);
                (from.is_soloed, to.is_heard) = (is_soloed, is_heard);
            }
        }
        let step = if self.has_sounded { self.step } else { 1.0 };
        let towards = |level: f32, is_on: bool| if is_on { (level + step).min(1.0) } else { (level - step).max(0.0) };
        self.is_active = has_solo;
        for strip in &mut self.strips {
            let last = strip.levels[1];
            let next = Levels {
                unmuted: towards(last.unmuted, !strip.switches.mute),
                soloed: towards(last.soloed, strip.is_soloed),
                heard: towards(last.heard, strip.is_soloed || strip.is_heard),
            };
            strip.levels = [if self.has_sounded { last } else { next }, next];
            self.is_active |= strip.levels != [OPEN; 2];
        }
    }

    fn levels(&self, slot: usize) -> [Levels; 2] {
        self.strips.get(slot).map_or([OPEN; 2], |strip| strip.levels)
    }

    /// What is left of a bus's gain.
    pub fn unmuted(&self, slot: usize) -> f32 {
        self.levels(slot)[1].unmuted
    }

    /// What is left of the voices that play straight into a bus.
    pub fn own(&self, slot: usize) -> Ramp {
        let [first, after] = self.levels(slot).map(|it| it.soloed.max(1.0 - it.heard));
        Ramp::between(first, after)
    }

    /// What is left of what the voices of one bus send to another.
    pub fn sent(&self, from: usize, to: usize) -> f32 {
        let (from, to) = (self.levels(from)[1], self.levels(to)[1]);
        from.soloed.max(to.soloed).max(1.0 - to.heard)
    }

    /// What is left of what one bus gives another, on the first frame and after the last.
    #[inline]
    pub fn passed(&self, from: usize, to: usize) -> [f32; 2] {
        if !self.is_active() {
            return [1.0; 2];
        }
        let (from, to) = (self.levels(from), self.levels(to));
        [0, 1].map(|end| from[end].heard.max(to[end].soloed).max(1.0 - to[end].heard))
    }
}
