//! What runs in the device's callback: fits the engine's stereo floats to the device's rate, channels and format.
#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::feed::Feed;
use super::pace::Pace;
use super::resample::Resampler;

/// Frames converted at once.
const CHUNK: usize = 1024;

/// The longest sleep of a device with no clock, after which it looks whether the speaker is closing.
const NAP: Duration = Duration::from_millis(5);

/// How a stream is doing, as its callbacks tell the supervisor.
#[derive(Debug, Default)]
pub(super) struct Health {
    pub callbacks: AtomicU64,
    /// The length of the last buffer, in microseconds.
    pub last_buffer: AtomicU64,
    /// The system has said that the stream is over.
    pub broken: AtomicBool,
    /// The system has said that it ran dry since the last callback.
    pub ran_dry: AtomicBool,
    /// The callback has panicked outside the feed.
    pub has_panicked: AtomicBool,
}

/// What a stream needs from the engine.
#[derive(Clone)]
pub(super) struct Plug {
    pub feed: Arc<Feed>,
    pub health: Arc<Health>,
    pub rate: u32,
    pub buffer: u32,
}

pub(super) struct Adapter {
    plug: Plug,
    device_rate: u32,
    channels: usize,
    resampler: Option<Resampler>,
    stereo: Vec<[f32; 2]>,
    pace: Pace,
}

impl Adapter {
    pub(super) fn new(plug: Plug, device_rate: u32, channels: usize) -> Self {
        let resampler = (device_rate != plug.rate).then(|| Resampler::new(plug.rate, device_rate));
        let (stereo, pace) = (vec![[0.0; 2]; CHUNK], Pace::new(Instant::now()));
        Self { plug, device_rate, channels: channels.max(1), resampler, stereo, pace }
    }

    /// `delay` is the time until the first frame of `out` is heard. Channels past the second are silent.
    pub(super) fn fill<T: Copy>(&mut self, out: &mut [T], delay: Duration, convert: impl Fn(f32) -> T) {
        let (Plug { feed, health, .. }, frames) = (&self.plug, (out.len() / self.channels) as u64);
        let length = frames * 1_000_000 / u64::from(self.device_rate.max(1));
        health.last_buffer.store(length, Relaxed);
        health.callbacks.fetch_add(1, Relaxed);
        // The system may say so many times of one gap.
        feed.underruns.fetch_add(health.ran_dry.swap(false, Relaxed).into(), Relaxed);
        self.keep_pace(Duration::from_micros(length));
        out.fill(convert(0.0));
        // Nothing may unwind into the system's own thread.
        if catch_unwind(AssertUnwindSafe(|| self.convert(out, delay, convert))).is_err() {
            self.plug.health.has_panicked.store(true, Relaxed);
        }
    }

    #[expect(clippy::disallowed_methods, reason = "only a device with no clock waits, and it has no deadline")]
    fn keep_pace(&mut self, length: Duration) {
        let mut wait = self.pace.take(length, Instant::now());
        while !wait.is_zero() && !self.plug.feed.is_closed.load(Relaxed) {
            std::thread::sleep(wait.min(NAP));
            wait = wait.saturating_sub(NAP);
        }
    }

    fn convert<T: Copy>(&mut self, out: &mut [T], delay: Duration, convert: impl Fn(f32) -> T) {
        let Self { plug, channels, resampler, stereo, .. } = self;
        let mut latency = (delay.as_secs_f64().min(10.0) * f64::from(plug.rate)) as u32;
        latency += resampler.as_ref().map_or(0, Resampler::latency);
        let mut pull = |frames: &mut [[f32; 2]]| {
            plug.feed.pull(frames.as_flattened_mut(), latency);
            latency = latency.saturating_add(frames.len() as u32);
        };
        for out in out.chunks_mut(CHUNK * *channels) {
            let stereo = &mut stereo[..out.len() / *channels];
            match resampler {
                Some(resampler) => resampler.fill(stereo, &mut pull),
                None => pull(stereo),
            }
            for (frame, &[left, right]) in out.chunks_exact_mut(*channels).zip(&*stereo) {
                match frame {
                    [first, second, ..] => (*first, *second) = (convert(left), convert(right)),
                    mono => mono.fill(convert(0.5 * (left + right))),
                }
            }
        }
    }
}
