//! Voices' sends to other buses: how each glides, and where they are gathered.

use dalsegno_format::run::Sends;

use crate::plane::part_way;
use crate::signal::Signal;

/// A send of less than this (-120 dB) that has been taken away is over.
const GONE: f32 = 1e-6;

/// One voice's sends. As many again as a run can have may be fading out.
#[derive(Clone, Copy, Default)]
pub struct SendGlides([SendGlide; 2 * Sends::MOST]);

#[derive(Clone, Copy, Default)]
pub struct SendGlide {
    pub to: u16,
    /// On the first frame of the voice's latest run, and after its last.
    pub levels: [f32; 2],
}

impl SendGlides {
    /// Moves on by a run. A change takes a quantum, however short the run. False if no send is left.
    pub fn advance(&mut self, wanted: &Sends, frames: usize, fresh: bool) -> bool {
        if fresh {
            *self = Self::default();
        }
        let mut goals = [0.0; 2 * Sends::MOST];
        for (to, level) in wanted.buses.into_iter().zip(wanted.levels).filter(|(_, level)| *level > 0.0) {
            let is_used = |at: &usize| self.0[*at].levels[1] != 0.0 || goals[*at] != 0.0;
            let same = (0..goals.len()).filter(is_used).find(|&at| self.0[at].to == to);
            if let Some(at) = same.or_else(|| (0..goals.len()).find(|at| !is_used(at))) {
                (self.0[at].to, goals[at]) = (to, goals[at] + level);
            }
        }
        for (send, goal) in self.0.iter_mut().zip(goals) {
            let from = if fresh { goal } else { send.levels[1] };
            let level = part_way(from, goal, frames);
            send.levels = [from, if level > GONE { level } else { 0.0 }];
        }
        self.heard().next().is_some()
    }

    pub fn heard(&self) -> impl Iterator<Item = &SendGlide> {
        self.0.iter().filter(|send| send.levels != [0.0; 2])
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
