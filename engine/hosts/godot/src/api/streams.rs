//! Audio that a script writes or reads while it plays.

use dalsegno::{Feed, Tap};
use godot::prelude::*;

use crate::session::told;

/// A sound whose audio a script writes while it plays.
///
/// `Dalsegno.load_feed()` gives one. Play and stop it by its name.
#[derive(GodotClass)]
#[class(no_init)]
pub struct DalsegnoFeed {
    pub feed: Feed,
}

#[godot_api]
impl DalsegnoFeed {
    /// Adds as many frames of interleaved samples as there is room for, and says how many. Full scale is 1.
    #[func]
    fn write(&mut self, samples: PackedFloat32Array) -> i64 {
        self.feed.write(samples.as_slice()) as i64
    }

    /// The frames that have been written and not yet played.
    #[func]
    fn get_fill(&self) -> i64 {
        self.feed.fill() as i64
    }

    /// The most frames that can wait.
    #[func]
    fn get_capacity(&self) -> i64 {
        self.feed.capacity() as i64
    }

    /// How often it has run dry while it was playing.
    #[func]
    fn get_underruns(&self) -> i64 {
        self.feed.underruns() as i64
    }
}

/// A copy of what one of the bank's buses plays, for visualisers and lip-sync.
///
/// `Dalsegno.tap()` gives one. It ends when the last reference to it goes.
#[derive(GodotClass)]
#[class(no_init)]
pub struct DalsegnoTap {
    pub tap: Tap,
}

#[godot_api]
impl DalsegnoTap {
    /// Takes all the frames that are waiting. In each, x is the left sample and y the right.
    #[func]
    fn read(&mut self) -> PackedVector2Array {
        let mut frame = [0.0; 2];
        std::iter::from_fn(|| (self.tap.read(&mut frame) == 1).then(|| Vector2::new(frame[0], frame[1]))).collect()
    }

    /// Takes all the frames that are waiting, and gives the spectrum of the latest, from 0 Hz to half the mix rate. The
    /// number of bins is a power of two from 16 to 8192.
    #[func]
    fn get_spectrum(&mut self, bins: u16) -> PackedFloat32Array {
        let mut spectrum = vec![0.0; bins.into()];
        told(self.tap.spectrum(&mut spectrum)).map_or_else(PackedArray::new, |()| spectrum.into())
    }

    /// The frames that were dropped because too many were waiting.
    #[func]
    fn get_lost(&self) -> i64 {
        self.tap.lost() as i64
    }
}
