//! What the game says of an emitter beside its place: where it points, what is in the way, and the rooms round it.

use super::vector::{Vector, length};
use crate::conductor::params::SILENT;
use arrayvec::ArrayVec;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{MAX_SOUND_SENDS, SEND};
use dalsegno_format::math::bounded;

/// Seconds in which occlusion goes from none to all. A game's rays say yes or no from one frame to the next.
const OCCLUSION_TIME: f32 = 0.15;

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// One long.
    pub forward: Option<Vector>,
    /// From 0 to 1, as it is heard and as it is going to be.
    pub occlusion: [f32; 2],
    /// The slot of each bus, and a level in dB.
    pub sends: ArrayVec<(u16, f32), MAX_SOUND_SENDS>,
}

impl Surroundings {
    pub fn occlude(&mut self, amount: f32, at_once: bool) {
        let amount = bounded(amount, 0.0, 1.0);
        self.occlusion = [if at_once { amount } else { self.occlusion[0] }, amount];
    }

    pub fn is_changing(&self) -> bool {
        self.occlusion[0] != self.occlusion[1]
    }

    /// Lets a quantum pass, and says whether that changed anything.
    pub fn pass_quantum(&mut self, rate: u32) -> bool {
        let ([now, target], most) = (self.occlusion, QUANTUM as f32 / (OCCLUSION_TIME * rate as f32));
        self.occlusion[0] = target.clamp(now - most, now + most);
        now != target
    }

    /// Silence takes a send away. Says whether there was room.
    pub fn send(&mut self, bus: u16, level: f32) -> bool {
        let (level, at) = (bounded(level, SILENT, SEND.most), self.sends.iter().position(|send| send.0 == bus));
        match at {
            Some(at) if level == SILENT => _ = self.sends.remove(at),
            Some(at) => self.sends[at].1 = level,
            None => return level == SILENT || self.sends.try_push((bus, level)).is_ok(),
        }
        true
    }

    /// Any values are safe.
    pub fn restore(&mut self, forward: Option<Vector>, occlusion: [f32; 2]) {
        self.forward = forward.filter(|it| (length(*it) - 1.0).abs() < 1e-3);
        self.occlusion = occlusion.map(|amount| bounded(amount, 0.0, 1.0));
    }
}
