//! The thread that opens streams, notices when they die, and keeps time running while there is none.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::adapter::{Feed, Health, Plug};
use super::{Device, Outcome, lock};
use crate::Config;

/// How often a playing stream is looked at.
const WATCH: Duration = Duration::from_millis(50);
/// The buffer of the silent stand-in.
const SILENT_BUFFER: Duration = Duration::from_millis(10);
/// How often the system is asked which device should be playing.
const SURVEY: Duration = Duration::from_millis(if cfg!(test) { 60 } else { 1000 });
/// A stream with no callback for this long, beyond its last buffer, is dead. ALSA over PulseAudio says so in no
/// other way: it reports the same errors when it is well.
const STALL: Duration = Duration::from_millis(750);
/// A new stream is given this long, because a sleeping sink can take two seconds to wake.
const WAKING: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 3000 });

/// The system's sound devices.
pub(super) trait Backend {
    /// Plays until it is dropped.
    type Stream;

    /// The device with this id or name, or the default.
    fn find(&mut self, choice: Option<&str>) -> Option<Device>;

    fn open(&mut self, device: &Device, plug: Plug) -> Result<Self::Stream, String>;
}

pub(super) enum Request {
    /// Replies whether there is such a device.
    Choose(Option<String>, Sender<bool>),
    Close,
}

pub(super) type Changed = Box<dyn FnMut(&str, &str) + Send>;

struct Playing<S> {
    _stream: S,
    /// The device that was asked for first, which may have refused.
    preferred: String,
    health: Arc<Health>,
    callbacks: u64,
    last_callback: Instant,
    opened: Instant,
}

impl<S> Playing<S> {
    fn is_dead(&mut self) -> bool {
        let callbacks = self.health.callbacks.load(Relaxed);
        if callbacks != self.callbacks {
            (self.callbacks, self.last_callback) = (callbacks, Instant::now());
        }
        let buffer = Duration::from_micros(self.health.last_buffer.load(Relaxed));
        self.health.broken.load(Relaxed)
            || (self.last_callback.elapsed() > STALL + buffer && self.opened.elapsed() > WAKING)
    }
}

pub(super) struct Supervisor<B: Backend> {
    playing: Option<Playing<B::Stream>>,
    backend: B,
    config: Config,
    feed: Feed,
    outcome: Arc<Mutex<Outcome>>,
    changed: Changed,
    surveyed: Instant,
    /// The moment up to which audio has been rendered, while no stream is playing.
    silent_until: Instant,
}

impl<B: Backend> Supervisor<B> {
    pub(super) fn new(backend: B, config: Config, feed: Feed, outcome: Arc<Mutex<Outcome>>, changed: Changed) -> Self {
        let now = Instant::now();
        let mut new = Self { playing: None, backend, config, feed, outcome, changed, surveyed: now, silent_until: now };
        *lock(&new.outcome.clone()) = new.open();
        if let Err(reason) = lock(&new.outcome).clone() {
            (new.changed)("", &reason);
        }
        new
    }

    pub(super) fn run(mut self, requests: &Receiver<Request>) {
        loop {
            match requests.recv_timeout(if self.playing.is_some() { WATCH } else { SILENT_BUFFER }) {
                Ok(Request::Choose(choice, reply)) => {
                    let exists = choice.is_none() || self.backend.find(choice.as_deref()).is_some();
                    if exists {
                        self.config.device = choice;
                        self.reopen("the game chose it");
                    }
                    reply.send(exists).ok();
                }
                Err(RecvTimeoutError::Timeout) => self.watch(),
                Ok(Request::Close) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn watch(&mut self) {
        if self.playing.as_mut().is_some_and(Playing::is_dead) {
            self.playing = None;
            self.silent_until = Instant::now();
            self.show(Err("the device stopped playing".into()), "");
            // A stream that dies as soon as it is opened is tried no faster than the surveys.
            self.surveyed = self.surveyed.checked_sub(SURVEY * 3 / 4).unwrap_or(self.surveyed);
        }
        // A device that we hold may be too busy to be listed, so it is not looked for.
        let is_on_choice = |choice: &String| lock(&self.outcome).as_ref().is_ok_and(|device| device.answers_to(choice));
        if self.surveyed.elapsed() >= SURVEY && !self.config.device.as_ref().is_some_and(is_on_choice) {
            let preferred = self.candidates().next().map(|device| device.id);
            match &self.playing {
                None => self.reopen("a device became available"),
                Some(playing) if preferred.is_some_and(|id| id != playing.preferred) => {
                    self.reopen("the system's devices changed");
                }
                Some(_) => {}
            }
            self.surveyed = Instant::now();
        }
        if self.playing.is_none() {
            self.run_silently();
        }
    }

    fn run_silently(&mut self) {
        let frames = (u64::from(self.config.rate) * SILENT_BUFFER.as_millis() as u64 / 1000) as usize;
        let length = Duration::from_secs_f64(frames as f64 / f64::from(self.config.rate));
        let mut unheard = vec![0.0; 2 * frames];
        let now = Instant::now();
        // After the machine has slept, the music goes on from where it was.
        if now.saturating_duration_since(self.silent_until) > 4 * STALL {
            self.silent_until = now;
        }
        while self.silent_until <= now {
            self.feed.pull(&mut unheard, 0);
            self.silent_until += length;
        }
    }

    /// The chosen device, then the default.
    fn candidates(&mut self) -> impl Iterator<Item = Device> + use<B> {
        let chosen = self.config.device.as_deref().and_then(|choice| self.backend.find(Some(choice)));
        chosen.into_iter().chain(self.backend.find(None))
    }

    fn open(&mut self) -> Outcome {
        let (mut trouble, mut preferred) = (None, None);
        for device in self.candidates() {
            let health = Arc::new(Health::default());
            let Config { rate, buffer, .. } = self.config;
            let preferred = preferred.get_or_insert_with(|| device.id.clone()).clone();
            match self.backend.open(&device, Plug { feed: self.feed.clone(), health: health.clone(), rate, buffer }) {
                Ok(_stream) => {
                    let (last_callback, opened) = (Instant::now(), Instant::now());
                    self.playing = Some(Playing { _stream, preferred, health, callbacks: 0, last_callback, opened });
                    return Ok(device);
                }
                Err(reason) => trouble = trouble.or(Some(format!("cannot open `{}`: {reason}", device.name))),
            }
        }
        Err(trouble.unwrap_or_else(|| "there is no sound device".into()))
    }

    fn reopen(&mut self, why: &str) {
        if self.playing.take().is_some() {
            self.silent_until = Instant::now();
        }
        let outcome = self.open();
        self.show(outcome, why);
    }

    fn show(&mut self, outcome: Outcome, why: &str) {
        let before = std::mem::replace(&mut *lock(&self.outcome), outcome.clone());
        match (outcome, before) {
            (Ok(device), before) if before.as_ref().ok() != Some(&device) => (self.changed)(&device.name, why),
            (Err(reason), Ok(_)) => (self.changed)("", &reason),
            _ => {}
        }
    }
}
