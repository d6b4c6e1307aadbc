//! The reverb and the chorus, which every send shares. Each takes one channel and returns two.
//!
//! Every delay in them is at least a quantum long, so nothing in a quantum feeds back into it and the vectors can run
//! along time. An effect whose tail has died away is cleared and then skipped.

mod chorus;
mod delay;
mod reverb;
mod tuning;

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Room;

use self::chorus::Chorus;
use self::reverb::Reverb;
use super::plane::{Plane, Ramp};
use super::simd::{Unit, vectorized};

/// A signal below this (-110 dB) does not keep an effect awake.
const INAUDIBLE: f32 = 3e-6;

pub struct Effects {
    reverb: Reverb,
    chorus: Chorus,
    /// Frames until each falls asleep, if it hears and makes nothing more.
    awake: [usize; 2],
    /// How far the sends are let in, in the last quantum and from now on.
    open: [f32; 2],
}

impl Effects {
    pub fn new(rate: u32, dry: bool) -> Self {
        let open = [f32::from(!dry); 2];
        Self { reverb: Reverb::new(rate), chorus: Chorus::new(rate), awake: [0; 2], open }
    }

    /// Shuts or opens the sends. Tails ring on.
    pub fn set_dry(&mut self, dry: bool) {
        self.open[1] = f32::from(!dry);
    }

    pub fn are_asleep(&self) -> bool {
        self.awake == [0; 2]
    }

    /// Adds the returns to `out`, and silences the sends. False if it added nothing.
    #[inline]
    pub fn process(&mut self, unit: Unit, room: &Room, sends: [Option<&mut Plane>; 2], out: [&mut Plane; 2]) -> bool {
        let open = Ramp::between(self.open[0], self.open[1]);
        self.open[0] = self.open[1];
        if self.are_asleep() && matches!(sends, [None, None]) {
            return false;
        }
        let ([left, right], mut returned) = (out, false);
        for (effect, mut send) in sends.into_iter().enumerate() {
            let mut peak = 0.0;
            if let Some(send) = &mut send {
                peak = vectorized!(unit, simd => {
                    send.scale(simd, open);
                    send.peak(simd)
                });
            }
            if peak > INAUDIBLE || self.awake[effect] > 0 {
                let (input, out) = (send.as_deref().unwrap_or(&Plane::SILENT), [&mut *left, &mut *right]);
                let memory = if effect == 0 {
                    peak = peak.max(self.reverb.process(unit, room, input, out));
                    self.reverb.memory()
                } else {
                    self.chorus.process(unit, input, out);
                    self.chorus.memory()
                };
                self.awake[effect] = if peak > INAUDIBLE { memory } else { self.awake[effect].saturating_sub(QUANTUM) };
                match (self.awake[effect], effect) {
                    (0, 0) => self.reverb.clear(),
                    (0, _) => self.chorus.clear(),
                    _ => {}
                }
                returned = true;
            }
            if let Some(send) = send {
                *send = Plane::SILENT;
            }
        }
        returned
    }
}
