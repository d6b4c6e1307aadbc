//! Plays an engine through the system's sound device, and keeps it going whatever becomes of the device.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "the callback's own modules deny them again")]

mod adapter;
mod backend;
mod feed;
mod pace;
mod reply;
mod resample;
mod supervisor;
mod system;
mod teller;
#[cfg(test)]
mod tests;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use dalsegno_mixer::Layout;

use self::backend::Backend;
pub use self::backend::Device;
use self::feed::Feed;
use self::reply::Reply;
use self::supervisor::{Request, Supervisor};
use self::system::System;
pub use self::teller::News;
use self::teller::{Outcome, Teller, lock};
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};

/// The devices that can play.
pub fn devices() -> Vec<Device> {
    system::list()
}

/// Plays audio on a device, until it is dropped.
pub struct Speaker {
    feed: Arc<Feed>,
    requests: Sender<Request>,
    outcome: Arc<Mutex<Outcome>>,
    thread: Option<JoinHandle<()>>,
}

impl Speaker {
    /// `fill` makes interleaved frames at the config's rate. It is told their layout, which is the config's until that
    /// is [changed](Self::set_speakers), and the frames until they will be heard.
    pub fn open(
        config: &Config,
        fill: impl FnMut(&mut [f32], Layout, u32) + Send + 'static,
        tell: impl FnMut(News) + Send + 'static,
    ) -> Result<Self> {
        Self::open_on(System::new, config, Feed::new(fill), Box::new(tell))
    }

    fn open_on<B: Backend>(
        backend: impl FnMut() -> B + Send + 'static,
        config: &Config,
        feed: Arc<Feed>,
        tell: Box<dyn FnMut(News) + Send>,
    ) -> Result<Self> {
        let (requests, inbox) = mpsc::channel();
        let (ready, wait) = Reply::new();
        let outcome = Arc::new(Mutex::new(Err(String::new())));
        let (config, fed, teller) =
            (config.clone(), feed.clone(), Teller { outcome: outcome.clone(), tell, last_trouble: None });
        let run = move || {
            let supervisor = Supervisor::new(Box::new(backend), config, fed, teller);
            ready.send(true);
            supervisor.run(&inbox);
        };
        let thread = std::thread::Builder::new().name("dalsegno-device".into()).spawn(run);
        let thread = Some(thread.map_err(|error| Error::new(ErrorKind::Device, error))?);
        wait();
        Ok(Self { feed, requests, outcome, thread })
    }

    /// The device that is playing, or why there is none.
    pub fn device(&self) -> std::result::Result<Device, String> {
        lock(&self.outcome).clone()
    }

    /// How often the device has said that it ran dry.
    pub fn underruns(&self) -> u64 {
        self.feed.underruns.load(Relaxed)
    }

    /// Asks for another layout from now on, and opens the device again if that has other channels.
    pub fn set_speakers(&self, speakers: Layout) {
        self.requests.send(Request::Speakers(speakers)).ok();
    }

    /// Moves to the device with this id or name, or to the system's default.
    pub fn choose(&self, device: Option<&str>) -> Result<()> {
        let (reply, exists) = Reply::new();
        self.requests.send(Request::Choose(device.map(str::to_owned), reply)).ok();
        match exists() {
            true => Ok(()),
            false => {
                Err(Error::new(ErrorKind::Device, format!("there is no device `{}`", device.unwrap_or("default"))))
            }
        }
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.feed.is_closed.store(true, Relaxed);
        self.requests.send(Request::Close).ok();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}
