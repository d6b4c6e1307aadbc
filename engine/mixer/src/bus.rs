//! One bus: what is added to it, and its low-pass, gain, meter and sends to the shared effects.
//!
//! What is bound for the reverb and the chorus passes through its filters, compressors and gain with the planes that
//! are heard, so that turning down or muffling a bus does the same to its sends.

use crate::effects::{Context, Effect, Lowpass};
use crate::layout::Layout;
use crate::meter::{Ballistics, Levels};
use crate::plane::{Plane, Ramp};
use crate::signal::{SENDS, Signal};
use crate::simd::{Vector, vectorized};

pub struct Bus {
    pub signal: Signal,
    pub levels: Levels,
    /// What it gave in the last quantum in which it sounded, as stereo.
    output: Box<[Plane; 2]>,
    lowpass: Lowpass,
    /// Whether that had a tail after the last quantum.
    rings: bool,
    /// Its gain and sends in the last quantum, if it sounded then. A sound on a silent bus has nothing to glide from.
    last: Option<(f32, [f32; SENDS])>,
}

impl Bus {
    pub fn new(layout: Layout, rate: u32) -> Self {
        let (signal, output) = (Signal::new(layout.planes(), SENDS), Box::new([Plane::SILENT; 2]));
        Self { signal, output, levels: Levels::default(), lowpass: Lowpass::new(rate), rings: false, last: None }
    }

    /// Whether it will still sound with no more input.
    #[inline]
    pub fn rings(&self) -> bool {
        self.rings
    }

    /// Whether it was silent in the last quantum.
    #[inline]
    pub fn is_fresh(&self) -> bool {
        self.last.is_none()
    }

    /// Lets a quantum pass in silence.
    #[inline]
    pub fn rest(&mut self) {
        self.last = None;
    }

    /// Applies its low-pass and gain, and meters it.
    pub fn shape(&mut self, context: &mut Context, ballistics: Ballistics) {
        self.lowpass.process(context, &mut self.signal, None);
        self.rings = self.lowpass.tail() > 0;
        let to = context.bus.gain;
        let gain = Ramp::between(self.last.map_or(to, |(gain, _)| gain), to);
        if gain != Ramp::UNITY {
            self.signal.scale(context.unit, gain);
        }
        vectorized!(context.unit, simd => {
            context.layout.fold(simd, &self.signal, &mut self.output);
            for side in 0..2 {
                self.levels.measure(simd, ballistics, side, &self.output[side]);
            }
        });
    }

    /// What it gave in the last quantum, as stereo.
    pub fn output(&self) -> Option<[&[f32]; 2]> {
        self.last.map(|_| self.output.each_ref().map(|side| &side[..dalsegno_format::QUANTUM]))
    }

    /// Adds the bus's own sends to those of its voices.
    #[inline(always)]
    pub fn send<S: Vector>(&mut self, simd: S, layout: Layout, sends: [f32; SENDS]) {
        let (last, heard, live) =
            (self.last.map_or(sends, |(_, sends)| sends), self.signal.heard(), self.signal.live());
        for send in 0..SENDS {
            if last[send] != 0.0 || sends[send] != 0.0 {
                self.signal.mark_live(heard + send);
                let (heard, sent) = self.signal.planes_mut().split_at_mut(heard);
                layout.add_mono(simd, heard, live, [last[send], sends[send]], &mut sent[send]);
            }
        }
    }

    /// Ends a quantum in which it sounded with this gain and these sends.
    #[inline]
    pub fn remember(&mut self, gain: f32, sends: [f32; SENDS]) {
        self.last = Some((gain, sends));
    }
}
