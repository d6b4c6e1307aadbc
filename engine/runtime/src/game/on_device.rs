//! An engine that plays through a sound device of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::engine::Engine;
use super::events::EventKind;
use super::inbox::Announcement;
use crate::config::Config;
use crate::device::{Device, News, Speaker};
use crate::error::{Error, ErrorKind, Result};

/// News of the device that may wait for the game's next call. There are a few a second at most.
const NEWS: usize = 64;

impl Engine {
    /// Makes an engine that plays through a sound device until its last handle is dropped.
    ///
    /// It follows the system's default and outlives the loss of a device. While there is none it runs in silence,
    /// and looks for one.
    pub fn open(config: &Config) -> Result<Self> {
        let (engine, mut renderer) = Self::new(config)?;
        let rendered = Arc::new(AtomicU64::new(0));
        let now = rendered.clone();
        let fill = move |out: &mut [f32], speakers, latency| {
            renderer.set_output_speakers(speakers);
            renderer.set_output_latency(latency);
            renderer.render(out);
            rendered.store(renderer.stage.frame(), Ordering::Relaxed);
        };
        let (mut producer, news) = rtrb::RingBuffer::new(NEWS);
        let tell = move |news| {
            let (kind, name, reason) = match news {
                News::Changed { name, reason } => (EventKind::DeviceChanged, name, reason),
                News::Trouble(reason) => (EventKind::Error, String::new(), reason),
            };
            producer.push(Announcement { kind, frame: now.load(Ordering::Relaxed), name, reason }).ok();
        };
        engine.shared().lock().device_news = Some(news);
        engine.shared().speaker.set(Speaker::open(config, fill, tell)?).ok();
        Ok(engine)
    }

    /// The device that is playing, if any.
    pub fn device(&self) -> Option<Device> {
        self.shared().speaker.get()?.device().ok()
    }

    /// Moves to the device with this id or name or, with `None`, follows the system's default. While a chosen
    /// device is away, the default stands in for it. If it is listed but will not open, an error event says why.
    pub fn set_device(&self, device: Option<&str>) -> Result<()> {
        let speaker = self.shared().speaker.get();
        speaker.ok_or_else(|| Error::new(ErrorKind::Device, "the host pulls this engine's audio"))?.choose(device)
    }
}
