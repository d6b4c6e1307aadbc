//! An effect that the game supplies.

use dalsegno_format::QUANTUM;

use super::effect::{Context, Effect};
use crate::lag::Lag;
use crate::signal::{MAX_PLANES, SENDS, Signal};
use crate::simd::vectorized;

/// An effect of the game's own, on a bus. It is called on the audio thread, where it must not lock, allocate or wait.
pub trait GameEffect: Send {
    /// Changes up to 128 frames in place. There is a slice for each of the bus's channels, in WAV's order. On headphones
    /// those after the first two are the engine's own and may change, so treat them all alike.
    ///
    /// It is not called while the bus is silent and the [tail](Self::tail) is over.
    fn process(&mut self, channels: &mut [&mut [f32]]);

    /// Frames for which it may still sound after its input has fallen silent. It is asked after each call.
    fn tail(&self) -> usize {
        0
    }

    /// Frames by which it delays the bus, at most 16,384. It is asked once, and the other buses are delayed to match.
    fn latency(&self) -> usize {
        0
    }
}

/// The most frames by which a game's effect may delay its bus.
pub const MAX_LATENCY: usize = 16_384;

/// Runs a game's effect as one of the mixer's.
pub struct Hosted {
    effect: Box<dyn GameEffect>,
    latency: usize,
    /// Keeps what is bound for the shared reverb and chorus in step.
    sends: Option<Lag>,
    /// Frames since it last had input, and how many it may sound for.
    silence: usize,
    tail: usize,
}

impl Hosted {
    pub fn new(effect: Box<dyn GameEffect>, latency: usize) -> Self {
        Self { effect, latency, sends: Lag::new(latency, SENDS), silence: 0, tail: 0 }
    }
}

impl Effect for Hosted {
    fn process(&mut self, context: &mut Context, bus: &mut Signal, _: Option<&Signal>) {
        if bus.is_silent() && self.tail() == 0 {
            return;
        }
        self.silence = if bus.is_silent() { self.silence.saturating_add(QUANTUM) } else { 0 };
        if let Some(sends) = &mut self.sends {
            sends.process(bus, bus.heard());
        }
        let (heard, mut channels) = (bus.heard(), <[&mut [f32]; MAX_PLANES]>::default());
        for (channel, plane) in channels.iter_mut().zip(bus.heard_mut()) {
            *channel = &mut plane[..QUANTUM];
        }
        self.effect.process(&mut channels[..heard]);
        self.tail = self.effect.tail().saturating_add(self.latency);
        vectorized!(context.unit, simd => for plane in bus.heard_mut() {
            plane.tame(simd);
        });
    }

    fn tail(&self) -> usize {
        self.tail.saturating_sub(self.silence)
    }
}
