//! Mixes what an effect makes with the dry signal, by its `gain` and `mix`.

use dalsegno_format::bank::EffectKind;

use crate::effects::{Context, Effect};
use crate::layout::Layout;
use crate::plane::{Ramp, factor};
use crate::signal::Signal;
use crate::simd::vectorized;

/// An effect that makes a signal of its own from the bus's.
pub trait Wet: Send {
    /// Adds a quantum to `out`, which is silent.
    fn make(&mut self, context: &Context, input: &Signal, out: &mut Signal);

    /// As [`Effect::tail`].
    fn tail(&self) -> usize;
}

pub struct Blend {
    wet: Box<dyn Wet>,
    made: Signal,
    /// Where these are among the settings.
    gain: Option<usize>,
    mix: usize,
    /// A dry engine leaves it out.
    is_reverb: bool,
    /// The dry and the wet signal's factors at the end of the last quantum.
    last: [f32; 2],
}

impl Blend {
    pub fn new(kind: EffectKind, wet: Box<dyn Wet>, layout: Layout) -> Self {
        let place = |name| kind.settings().iter().position(|setting| setting.name == name);
        Self {
            wet,
            made: Signal::new(layout.planes(), 0),
            gain: place("gain"),
            mix: place("mix").unwrap_or_default(),
            is_reverb: matches!(kind, EffectKind::Reverb | EffectKind::Convolution | EffectKind::Ps1Reverb(_)),
            last: [1.0, 0.0],
        }
    }
}

impl Effect for Blend {
    fn process(&mut self, context: &mut Context, bus: &mut Signal, _: Option<&Signal>) {
        let (mix, gain) = (context.values[self.mix], self.gain.map_or(1.0, |at| factor(context.values[at])));
        let to = [1.0 - mix, if self.is_reverb && context.dry { 0.0 } else { mix * gain }];
        let from = if context.fresh { to } else { self.last };
        self.last = to;
        if bus.is_silent() && self.wet.tail() == 0 {
            return;
        }
        self.wet.make(context, bus, &mut self.made);
        let (dry, wet) = (Ramp::between(from[0], to[0]), Ramp::between(from[1], to[1]));
        for plane in 0..bus.heard() {
            if bus.is_live(plane) && dry.is_zero() {
                bus.clear_plane(plane);
            } else if bus.is_live(plane) {
                vectorized!(context.unit, simd => bus.planes_mut()[plane].scale(simd, dry));
            }
        }
        bus.add_scaled(context.unit, &self.made, wet);
        self.made.clear();
    }

    fn tail(&self) -> usize {
        self.wet.tail()
    }
}
