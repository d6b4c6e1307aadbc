//! Feeds and taps. Each goes by the serial of the call that made it.

use dalsegno::{Feed, Tap};

use crate::notes::Notes;

/// The frames that a tap holds until the next report, which is never more than 4096 frames away.
pub const TAP_FRAMES: usize = 8192;

#[derive(Default)]
pub struct Rings {
    /// With the frames that it has been sent since the last report.
    pub feeds: Vec<(u64, Feed, usize)>,
    pub taps: Vec<(u64, Tap)>,
}

impl Rings {
    pub fn write(&mut self, serial: u64, samples: &[f32]) {
        if let Some((_, feed, written)) = self.feeds.iter_mut().find(|(other, ..)| *other == serial) {
            *written += feed.write(samples);
        }
    }

    pub fn close(&mut self, serial: u64) {
        self.feeds.retain(|(other, ..)| *other != serial);
        self.taps.retain(|(other, _)| *other != serial);
    }

    pub fn report(&mut self, notes: &mut Notes) {
        for (serial, feed, written) in &mut self.feeds {
            notes.begin("feed").number(*serial as f64).number(std::mem::take(written) as f64);
            notes.number(feed.fill() as f64).number(feed.underruns() as f64).end();
        }
        for (serial, tap) in &mut self.taps {
            let mut samples = [0.0; 1024];
            while let frames @ 1.. = tap.read(&mut samples) {
                let bytes = notes.begin("tap").number(*serial as f64).bytes(8 * frames).as_chunks_mut().0;
                bytes.iter_mut().zip(&samples).for_each(|(bytes, sample)| *bytes = sample.to_le_bytes());
                notes.end();
            }
        }
    }
}
