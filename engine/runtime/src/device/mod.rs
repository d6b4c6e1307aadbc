//! Plays an engine through the system's sound device, and keeps it going whatever becomes of the device.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "the callback's own modules deny them again")]

mod adapter;
mod resample;
mod supervisor;
mod system;
#[cfg(test)]
mod tests;

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use self::adapter::Feed;
use self::supervisor::{Backend, Request, Supervisor};
use self::system::System;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};

/// A sound device that can play.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// Stays the same from run to run, so a game may keep it among its settings.
    pub id: String,
    /// For showing to the player.
    pub name: String,
    /// Whether the system's default is this one.
    pub is_default: bool,
}

impl Device {
    fn answers_to(&self, choice: &str) -> bool {
        self.id == choice || self.name.eq_ignore_ascii_case(choice)
    }
}

/// The devices that can play.
pub fn devices() -> Vec<Device> {
    system::list()
}

/// What a speaker plays on or, if nothing, why not.
type Outcome = std::result::Result<Device, String>;

/// Plays a source of audio on a device, until it is dropped.
#[derive(Debug)]
pub struct Speaker {
    requests: Sender<Request>,
    outcome: Arc<Mutex<Outcome>>,
    thread: Option<JoinHandle<()>>,
}

impl Speaker {
    /// `source` fills interleaved stereo at the config's rate, and is told the frames until that will be heard.
    /// `changed` is told the new device's name, which is empty for none, and why it changed.
    pub fn open(
        config: &Config,
        source: impl FnMut(&mut [f32], u32) + Send + 'static,
        changed: impl FnMut(&str, &str) + Send + 'static,
    ) -> Result<Self> {
        Self::open_on(System::new, config, Feed::new(source), Box::new(changed))
    }

    fn open_on<B: Backend>(
        backend: impl FnOnce() -> B + Send + 'static,
        config: &Config,
        feed: Feed,
        changed: supervisor::Changed,
    ) -> Result<Self> {
        let (requests, inbox) = mpsc::channel();
        let (ready, tried) = mpsc::channel();
        let outcome = Arc::new(Mutex::new(Err(String::new())));
        let (config, shown) = (config.clone(), outcome.clone());
        let run = move || {
            let supervisor = Supervisor::new(backend(), config, feed, shown, changed);
            ready.send(()).ok();
            supervisor.run(&inbox);
        };
        let thread = std::thread::Builder::new().name("dalsegno-device".into()).spawn(run);
        let thread = Some(thread.map_err(|error| Error::new(ErrorKind::Device, error))?);
        tried.recv().ok();
        Ok(Self { requests, outcome, thread })
    }

    /// The device that is playing, or why there is none.
    pub fn device(&self) -> std::result::Result<Device, String> {
        lock(&self.outcome).clone()
    }

    /// Moves to the device with this id or name, or to the system's default.
    pub fn choose(&self, device: Option<&str>) -> Result<()> {
        let (reply, answer) = mpsc::channel();
        self.requests.send(Request::Choose(device.map(str::to_owned), reply)).ok();
        match answer.recv() {
            Ok(true) => Ok(()),
            _ => Err(Error::new(ErrorKind::Device, format!("there is no device `{}`", device.unwrap_or("default")))),
        }
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.requests.send(Request::Close).ok();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

fn lock(outcome: &Mutex<Outcome>) -> MutexGuard<'_, Outcome> {
    outcome.lock().unwrap_or_else(PoisonError::into_inner)
}
