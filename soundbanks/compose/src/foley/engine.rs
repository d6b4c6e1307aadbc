//! A four-cylinder aero engine.

use dalsegno_author::starter::signal::{Filter, sine};

use super::{Clip, RATE, arch};

/// Firings a second. Every load has the same, so that the layers stay in step as one pitch moves them all.
const FIRINGS: f64 = 60.0;

/// No two cylinders fire alike, which is what makes the throb.
const CYLINDERS: [f64; 4] = [1.0, 0.72, 0.9, 0.6];

/// At a `load` of 0 it ticks over, and at 1 the propeller's rasp covers the exhaust.
pub fn engine(load: f64) -> Clip {
    let mut pipes =
        [(95.0, 2.0), (230.0, 3.0), (540.0, 3.0), (1250.0, 2.0)].map(|(hertz, q)| Filter::new(hertz, q, RATE));
    let levels = [1.0, 0.7 + 0.5 * load, 0.25 + 1.2 * load, 0.06 + 1.1 * load];
    let mut wash = Filter::new(900.0 + 1400.0 * load, 0.9, RATE);
    Clip::cycle(RATE, 3.0, (load * 8.0) as u64, |time, noise| {
        let firing = FIRINGS * time + 0.12 * sine(time / 3.0) + 0.05 * sine(time * 7.0 / 3.0);
        let strength = CYLINDERS[firing as usize % 4] * (1.0 - 0.5 * load) + 0.5 * load;
        let bang = arch(firing.fract() / (0.25 - 0.17 * load)) * strength * (1.0 + 0.6 * noise);
        let exhaust: f64 = pipes.iter_mut().zip(levels).map(|(pipe, level)| level * pipe.step(bang).band).sum();
        exhaust + wash.step(noise * (1.0 + 0.8 * sine(firing))).band * (0.02 + 0.16 * load)
    })
}
