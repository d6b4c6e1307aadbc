//! What runs in the device's callback: fits the engine's stereo floats to the device's rate, channels and format.
#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use crossbeam_utils::atomic::AtomicCell;

use super::resample::Resampler;

/// Frames converted at once.
const CHUNK: usize = 1024;

/// Boxed twice, because only a thin pointer can be swapped without a lock.
type Fill = Box<Box<dyn FnMut(&mut [f32], u32) + Send>>;

const _: () = assert!(AtomicCell::<Option<Fill>>::is_lock_free());

/// The source of the audio, which outlives any one stream. Whoever plays it borrows it for a buffer.
#[derive(Clone)]
pub(super) struct Feed(Arc<AtomicCell<Option<Fill>>>);

impl Feed {
    pub(super) fn new(source: impl FnMut(&mut [f32], u32) + Send + 'static) -> Self {
        let source: Fill = Box::new(Box::new(source));
        Self(Arc::new(AtomicCell::new(Some(source))))
    }

    /// Gives silence if a dying stream's callback has the source.
    pub(super) fn pull(&self, out: &mut [f32], latency: u32) {
        let Some(mut source) = self.0.take() else { return out.fill(0.0) };
        source(out, latency);
        self.0.store(Some(source));
    }
}

/// How a stream is doing, as its callbacks tell the supervisor.
#[derive(Debug, Default)]
pub(super) struct Health {
    pub callbacks: AtomicU64,
    /// The length of the last buffer, in microseconds.
    pub last_buffer: AtomicU64,
    /// The system has said that the stream is over.
    pub broken: AtomicBool,
}

/// What a stream needs from the engine.
#[derive(Clone)]
pub(super) struct Plug {
    pub feed: Feed,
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
}

impl Adapter {
    pub(super) fn new(plug: Plug, device_rate: u32, channels: usize) -> Self {
        let resampler = (device_rate != plug.rate).then(|| Resampler::new(plug.rate, device_rate));
        Self { plug, device_rate, channels: channels.max(1), resampler, stereo: vec![[0.0; 2]; CHUNK] }
    }

    /// `delay` is the time until the first frame of `out` is heard. Channels past the second are silent.
    pub(super) fn fill<T: Copy>(&mut self, out: &mut [T], delay: Duration, convert: impl Fn(f32) -> T) {
        let Self { plug, device_rate, channels, resampler, stereo } = self;
        let frames = (out.len() / *channels) as u64;
        plug.health.last_buffer.store(frames * 1_000_000 / u64::from(*device_rate), Relaxed);
        plug.health.callbacks.fetch_add(1, Relaxed);
        let mut latency = (delay.as_secs_f64().min(10.0) * f64::from(plug.rate)) as u32;
        latency += resampler.as_ref().map_or(0, Resampler::latency);
        let mut pull = |frames: &mut [[f32; 2]]| {
            plug.feed.pull(frames.as_flattened_mut(), latency);
            latency = latency.saturating_add(frames.len() as u32);
        };
        out.fill(convert(0.0));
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
