//! What runs in the device's callback: fits the engine's floats to the device's rate, channels and format.
#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use dalsegno_mixer::{Layout, MAX_CHANNELS, Remix};

use super::feed::Feed;
use super::pace::Pace;
use super::resample::{Frame, Resampler};

/// Frames converted at once.
const CHUNK: usize = 1024;

/// Whether the system's sound goes through ALSA, which has the back speakers before the centre and the LFE.
pub(super) const IS_ALSA: bool = cfg!(any(target_os = "linux", target_os = "freebsd", target_os = "netbsd"));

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
    pub speakers: Layout,
}

pub(super) struct Adapter {
    plug: Plug,
    device_rate: u32,
    channels: usize,
    resampler: Option<Resampler>,
    /// To the device's speakers, and which of those, in WAV's order, each of its first channels is.
    remix: Remix,
    order: &'static [usize],
    /// The engine's frames as it gives them, and then at the device's rate.
    pulled: Vec<f32>,
    frames: Vec<Frame>,
    pace: Pace,
}

impl Adapter {
    pub(super) fn new(plug: Plug, device_rate: u32, channels: usize) -> Self {
        let resampler = (device_rate != plug.rate).then(|| Resampler::new(plug.rate, device_rate));
        // There is no telling where the speakers of any other number of channels stand.
        let speakers = Layout::of_channels(channels.max(1)).unwrap_or(Layout::Stereo);
        let order =
            if IS_ALSA && speakers.channels() > 4 { &[0, 1, 4, 5, 2, 3, 6, 7] } else { &[0, 1, 2, 3, 4, 5, 6, 7] };
        let (remix, order) = (Remix::new(plug.speakers, speakers), &order[..speakers.channels()]);
        let (pulled, frames, pace) =
            (vec![0.0; MAX_CHANNELS * CHUNK], vec![Frame::default(); CHUNK], Pace::new(Instant::now()));
        Self { plug, device_rate, channels: channels.max(1), resampler, remix, order, pulled, frames, pace }
    }

    /// `delay` is the time until the first frame of `out` is heard.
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
        let Self { plug, channels, resampler, remix, order, pulled, frames, .. } = self;
        let mut latency = (delay.as_secs_f64().min(10.0) * f64::from(plug.rate)) as u32;
        latency += resampler.as_ref().map_or(0, Resampler::latency);
        let given = plug.speakers.channels();
        let mut pull = |frames: &mut [Frame]| {
            plug.feed.pull(&mut pulled[..frames.len() * given], plug.speakers, latency);
            frames
                .iter_mut()
                .zip(pulled.chunks(given))
                .for_each(|(frame, pulled)| frame[..given].copy_from_slice(pulled));
            latency = latency.saturating_add(frames.len() as u32);
        };
        for out in out.chunks_mut(CHUNK * *channels) {
            let frames = &mut frames[..out.len() / *channels];
            match resampler {
                Some(resampler) => resampler.fill(frames, &mut pull),
                None => pull(frames),
            }
            for (out, frame) in out.chunks_exact_mut(*channels).zip(&*frames) {
                out.iter_mut()
                    .zip(*order)
                    .for_each(|(sample, at)| *sample = convert(remix.channel(&frame[..given], *at)));
            }
        }
    }
}
