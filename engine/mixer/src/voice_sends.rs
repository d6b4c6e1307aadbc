//! Voices' sends to other buses: how each glides, and where they are gathered.

use dalsegno_format::run::Sends;

use crate::plane::{bounded, part_way};
use crate::signal::Signal;

/// A send of less than this (-120 dB) that has been taken away is over.
const GONE: f32 = 1e-6;

/// A run's own, in its order, and then as many again that are fading out.
const PLACES: usize = 2 * Sends::MOST;

/// One voice's sends.
#[derive(Clone, Copy, Default)]
pub struct SendGlides {
    buses: [u16; PLACES],
    /// On the first frame of the voice's latest run, and after its last.
    levels: [[f32; PLACES]; 2],
    /// A bit for each that has a level.
    heard: u8,
    /// Every level was at its goal throughout that run.
    is_settled: bool,
}

impl SendGlides {
    /// Moves on by a run. A change takes a quantum, however short the run. False if no send is left.
    pub fn advance(&mut self, wanted: &Sends, frames: usize, fresh: bool) -> bool {
        if fresh {
            *self = Self::default();
        }
        if self.buses[..Sends::MOST] != wanted.buses {
            self.rearrange(wanted);
        }
        if self.is_settled && self.levels[1][..Sends::MOST] == wanted.levels {
            return self.heard != 0;
        }
        let goals: [f32; PLACES] =
            std::array::from_fn(|at| wanted.levels.get(at).map_or(0.0, |it| bounded(*it, 0.0, f32::MAX)));
        let from = if fresh { goals } else { self.levels[1] };
        let after: [f32; PLACES] = std::array::from_fn(|at| part_way(from[at], goals[at], frames));
        self.levels = [from, after.map(|level| if level > GONE { level } else { 0.0 })];
        self.heard = (0..PLACES).fold(0, |heard, at| heard | u8::from((from[at] > 0.0) | (after[at] > GONE)) << at);
        self.is_settled = (0..PLACES).fold(true, |all, at| all & (from[at] == goals[at]));
        self.heard != 0
    }

    /// Moves each level to the place that its bus now has, and those that have none to the later places.
    #[cold]
    fn rearrange(&mut self, wanted: &Sends) {
        let (buses, mut levels) = (self.buses, std::mem::take(&mut self.levels[1]));
        self.is_settled = false;
        self.buses[..Sends::MOST].copy_from_slice(&wanted.buses);
        for at in 0..PLACES {
            let fits =
                |old: &usize| wanted.buses.get(at).is_none_or(|bus| *bus == buses[*old] && wanted.levels[at] > 0.0);
            if let Some(old) = (0..PLACES).filter(|old| levels[*old] > 0.0).find(fits) {
                (self.buses[at], self.levels[1][at]) = (buses[old], std::mem::take(&mut levels[old]));
            }
        }
    }

    /// Each that is heard: its bus, and its levels on the run's first frame and after its last.
    #[inline(always)]
    pub fn heard(&self) -> impl Iterator<Item = (u16, [f32; 2])> {
        let masks = std::iter::successors(Some(self.heard), |mask| Some(mask & mask.wrapping_sub(1)));
        let places = masks.take_while(|mask| *mask != 0).map(|mask| mask.trailing_zeros() as usize);
        places.map(|at| (self.buses[at], [self.levels[0][at], self.levels[1][at]]))
    }
}

/// What the voices of one bus send to another. It waits here for the quantum's end, when the buses' gains are known.
pub struct Gathered {
    pub from: u16,
    pub to: u16,
    pub signal: Signal,
    /// Its factor at the end of the last quantum, if it sounded then.
    pub level: Option<f32>,
}

pub struct Gatherings {
    /// The first `used` are in use.
    all: Box<[Gathered]>,
    used: usize,
}

impl Gatherings {
    pub fn new(count: usize, planes: usize) -> Self {
        let all =
            (0..count).map(|_| Gathered { from: 0, to: 0, signal: Signal::new(planes, 0), level: None }).collect();
        Self { all, used: 0 }
    }

    /// `None` if too many pairs of buses are in use.
    pub fn between(&mut self, from: u16, to: u16) -> Option<&mut Signal> {
        if let Some(at) = self.all[..self.used].iter().position(|it| (it.from, it.to) == (from, to)) {
            return Some(&mut self.all[at].signal);
        }
        let new = self.all.get_mut(self.used)?;
        (new.from, new.to, new.level) = (from, to, None);
        self.used += 1;
        Some(&mut new.signal)
    }

    /// Which bus sends to which.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.all[..self.used].iter().map(|it| (it.from.into(), it.to.into()))
    }

    /// Hands over each that has sounded in this quantum, and lets the rest go.
    #[inline]
    pub fn drain(&mut self, mut deliver: impl FnMut(&mut Gathered)) {
        let mut kept = 0;
        for at in 0..self.used {
            if !self.all[at].signal.is_silent() {
                deliver(&mut self.all[at]);
                self.all[at].signal.clear();
                self.all.swap(kept, at);
                kept += 1;
            }
        }
        self.used = kept;
    }
}
