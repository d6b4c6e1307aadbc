//! What shapes a voice's level.

use super::console::Adsr;
use super::contour::Contour;
use super::time::NEVER;

/// The envelope of a voice's level, of whichever kind. Ages given to it never go back.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    Flat,
    Contour(Contour),
    Console(Adsr),
}

impl Level {
    #[inline]
    pub fn at(&mut self, age: u64) -> f32 {
        match self {
            Self::Flat => 1.0,
            Self::Contour(contour) => contour.at(age),
            Self::Console(adsr) => adsr.at(age),
        }
    }

    pub fn loudness(&self, age: u64) -> f32 {
        match self {
            Self::Flat => 1.0,
            Self::Contour(contour) => contour.loudness(age),
            Self::Console(adsr) => adsr.loudness(),
        }
    }

    /// `gain` is what the level is multiplied by.
    pub fn release(&mut self, age: u64, gain: f32) {
        match self {
            Self::Flat => {}
            Self::Contour(contour) => contour.release(age, gain),
            Self::Console(adsr) => adsr.release(age),
        }
    }

    /// The age at which its next stage begins and whether it moves until then, or `None` once it is over.
    pub fn stage(&mut self, age: u64) -> Option<(u64, bool)> {
        match self {
            Self::Flat => Some((NEVER, false)),
            Self::Contour(contour) => (age < contour.end()).then(|| contour.stage(age)),
            Self::Console(adsr) => {
                adsr.at(age);
                (!adsr.is_over()).then(|| adsr.stage())
            }
        }
    }

    /// The age from which it stays at 0.
    pub fn end(&self) -> u64 {
        match self {
            Self::Flat => NEVER,
            Self::Contour(contour) => contour.end(),
            Self::Console(adsr) => adsr.end(),
        }
    }
}
