//! Wind, insects and birds.

use dalsegno_author::starter::signal::{Filter, sine};

use super::{Clip, RATE, arch};

const BED_SECONDS: f64 = 12.0;

/// The air of one place.
pub struct Place {
    /// The middle of the wind, in hertz.
    pub wind: f64,
    /// The level of leaves in a gust.
    pub leaves: f64,
    /// `(hertz, chirps in the loop, level)`
    pub insect: (f64, f64, f64),
}

/// A stereo loop in which each gust reaches the right a moment after the left.
pub fn bed(place: &Place) -> Clip {
    let side = |side: u64| {
        let (mut wind, mut soften) = (Filter::default(), Filter::new(3.0 * place.wind, 0.6, RATE));
        let (mut leaves, mut flutter) = (Filter::new(3400.0, 0.9, RATE), Filter::new(18.0, 0.7, RATE));
        let lag = 0.03 * side as f64 + place.wind / 1000.0;
        let (hertz, chirps, level) = place.insect;
        Clip::cycle(RATE, BED_SECONDS, place.wind as u64 + side, |time, noise| {
            let turn = time / BED_SECONDS + 1.0 - lag;
            let gust = 0.55 + 0.22 * sine(turn) + 0.14 * sine(3.0 * turn + 0.3) + 0.08 * sine(7.0 * turn + 0.6);
            wind.tune(place.wind * (0.5 + gust), 1.1, RATE);
            let breeze = soften.step(wind.step(noise).band).low * gust;
            let rustle = leaves.step(noise).band * gust * gust * (1.0 + 14.0 * flutter.step(noise).low);
            // Each side has an insect of its own.
            let chirp = arch(((chirps + 3.0 * side as f64) * turn).fract() * 2.5) * arch((28.0 * time).fract());
            breeze + place.leaves * rustle + level * chirp * sine((hertz + 310.0 * side as f64) * time)
        })
    };
    side(0).beside(side(1))
}

/// `(hertz at its start, hertz at its end, seconds, seconds of silence after)`
pub type Whistle = (f64, f64, f64, f64);

/// A call made of gliding whistles.
pub fn bird(call: &[Whistle]) -> Clip {
    let mut turns = 0.0;
    Clip::once(call.iter().map(|whistle| whistle.2 + whistle.3).sum::<f64>() + 0.03, 0, |mut time, _| {
        for &(from, to, seconds, silence) in call {
            if (0.0..seconds).contains(&time) {
                let progress = time / seconds;
                turns += (from + (to - from) * progress) * (1.0 + 0.015 * sine(55.0 * time)) / RATE;
                return arch(progress) * (sine(turns) + 0.06 * sine(2.0 * turns));
            }
            time -= seconds + silence;
        }
        0.0
    })
}
