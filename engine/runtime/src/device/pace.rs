//! Keeps a device with no clock, such as ALSA's `null`, from making time race.

use std::time::{Duration, Instant};

/// How far a device may get ahead of the wall clock, besides two of its buffers.
const LEAD: Duration = Duration::from_millis(500);
/// A device's own clock is trusted up to this much faster than ours. Crystals differ by under a thousandth.
const FASTEST: f64 = 1.02;

pub(super) struct Pace {
    /// When the fastest clock would have played all that the device has taken.
    played_by: Instant,
}

impl Pace {
    pub(super) fn new(now: Instant) -> Self {
        Self { played_by: now }
    }

    /// The device asks for `length` more. Returns how long it has to wait, which for a real one is never.
    pub(super) fn take(&mut self, length: Duration, now: Instant) -> Duration {
        let ahead = self.played_by.saturating_duration_since(now);
        self.played_by = now + ahead + length.div_f64(FASTEST);
        ahead.saturating_sub(LEAD + 2 * length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUFFER: Duration = Duration::from_millis(10);

    #[test]
    fn a_device_with_a_fast_crystal_never_waits_in_a_day() {
        let begun = Instant::now();
        let (mut pace, length) = (Pace::new(begun), 10 * BUFFER);
        let asked = (0..864_000_u32).map(|buffer| begun + (length * buffer.saturating_sub(4)).div_f64(1.005));
        assert!(asked.map(|now| pace.take(length, now)).all(|wait| wait.is_zero()));
    }

    #[test]
    fn a_device_with_no_clock_keeps_to_the_wall_clock_even_after_a_rest() {
        let mut now = Instant::now();
        let mut pace = Pace::new(now);
        for _ in 0..2 {
            let begun = now;
            (0..6000).for_each(|_| now += pace.take(BUFFER, now));
            assert!((58.0..60.0).contains(&(now - begun).as_secs_f64()));
            now += Duration::from_secs(3600);
        }
    }
}
