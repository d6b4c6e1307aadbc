//! The last stage: from the master's planes, through the limiter, to interleaved frames.

use dalsegno_format::QUANTUM;
use fearless_simd::{f32x16, prelude::*};

#[cfg(feature = "surround")]
use crate::binaural::Binaural;
use crate::effects::{Context, Effect, Limiter};
use crate::layout::Layout;
use crate::plane::{Plane, Ramp};
use crate::signal::Signal;
use crate::simd::{LANES, Unit, load, store, vectorized};

pub struct Output {
    #[cfg(feature = "surround")]
    head: Option<Binaural>,
    pub limiter: Limiter,
    /// It takes over in the middle of the sound, and so fades in.
    pub is_joining: bool,
}

impl Output {
    pub fn new(_unit: Unit, layout: Layout, rate: u32) -> Self {
        Self {
            #[cfg(feature = "surround")]
            head: (layout == Layout::Headphones).then(|| Binaural::new(_unit, rate)),
            limiter: Limiter::new(layout, rate),
            is_joining: false,
        }
    }

    /// Leaves the master silent.
    #[inline]
    pub fn write(&mut self, context: &mut Context, master: &mut Signal, out: &mut [f32]) {
        let (unit, channels) = (context.unit, context.layout.channels());
        if std::mem::take(&mut self.is_joining) {
            master.scale(unit, Ramp::between(0.0, 1.0));
        }
        #[cfg(feature = "surround")]
        self.head.iter_mut().for_each(|head| head.process(unit, master));
        if channels == 1
            && !master.is_silent()
            && let [left, right] = master.front_mut()
        {
            left.iter_mut().zip(&right[..QUANTUM]).for_each(|(left, right)| *left = 0.5 * (*left + right));
        }
        // Its gain must come back to one in silence too, so it is never skipped.
        self.limiter.process(context, master, None);
        if master.is_silent() {
            return out.fill(0.0);
        }
        interleave(unit, &master.planes()[..channels], out);
        master.clear();
    }

    pub fn rings(&self) -> bool {
        #[cfg(feature = "surround")]
        if self.head.as_ref().is_some_and(Binaural::rings) {
            return true;
        }
        self.limiter.tail() > 0
    }
}

fn interleave(unit: Unit, planes: &[Plane], out: &mut [f32]) {
    if let [left, right] = planes {
        let out = &mut out[..2 * QUANTUM];
        return vectorized!(unit, simd => for at in (0..QUANTUM / LANES).map(|vector| vector * LANES) {
            let left: f32x16<_> = load(simd, &left[..], at);
            let (early, late) = left.interleave(load::<_, f32x16<_>>(simd, &right[..], at));
            store(early, out, 2 * at);
            store(late, out, 2 * at + LANES);
        });
    }
    for (channel, plane) in planes.iter().enumerate() {
        out[channel..].iter_mut().step_by(planes.len()).zip(&plane[..QUANTUM]).for_each(|(to, from)| *to = *from);
    }
}
