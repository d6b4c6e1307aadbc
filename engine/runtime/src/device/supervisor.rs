//! The thread that opens streams, notices when they die, and keeps time running while there is none.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use dalsegno_mixer::{Layout, MAX_CHANNELS};

use super::adapter::{Health, Plug};
use super::backend::{Backend, Device, guarded};
use super::feed::Feed;
use super::reply::Reply;
use super::teller::{News, Teller};
use crate::config::Config;

/// How often a playing stream is looked at.
const WATCH: Duration = Duration::from_millis(50);
/// The frames in a buffer of the silent stand-in. Requests are looked at between any two, however late they are.
const SILENT_FRAMES: usize = 512;
/// How often the system is asked which device should be playing.
const SURVEY: Duration = Duration::from_millis(if cfg!(test) { 60 } else { 1000 });
/// A stream with no callback for this long, beyond its last buffer, is dead. ALSA over PulseAudio says so in no
/// other way: it reports the same errors when it is well.
const STALL: Duration = Duration::from_millis(750);
/// A new stream is given this long, because a sleeping sink can take two seconds to wake.
const WAKING: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 3000 });

/// After each panic in a row the wait for the next survey doubles, this many times at most. Every one is printed.
const MOST_DOUBLINGS: u32 = 5;

pub(super) enum Request {
    /// Replies whether there is such a device.
    Choose(Option<String>, Reply),
    Speakers(Layout),
    Close,
}

struct Playing<S> {
    _stream: S,
    device: Device,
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
            || self.health.has_panicked.load(Relaxed)
            || (self.last_callback.elapsed() > STALL + buffer && self.opened.elapsed() > WAKING)
    }
}

pub(super) struct Supervisor<B: Backend> {
    playing: Option<Playing<B::Stream>>,
    /// Made when it is needed, and again after it has panicked.
    backend: Option<B>,
    new_backend: Box<dyn FnMut() -> B>,
    config: Config,
    feed: Arc<Feed>,
    teller: Teller,
    /// The ids of the chosen device and the default, as they were last found.
    candidates: Vec<String>,
    next_survey: Instant,
    panics: u32,
    /// The moment up to which audio has been rendered, while no stream is playing.
    silent_until: Instant,
}

impl<B: Backend> Supervisor<B> {
    pub(super) fn new(new_backend: Box<dyn FnMut() -> B>, config: Config, feed: Arc<Feed>, teller: Teller) -> Self {
        let (next_survey, silent_until) = (Instant::now(), Instant::now());
        let (playing, backend, candidates, panics) = Default::default();
        let mut new =
            Self { playing, backend, new_backend, config, feed, teller, candidates, next_survey, panics, silent_until };
        new.attempt(None, |new| new.reopen(None));
        new.silent_until = Instant::now();
        new
    }

    pub(super) fn run(mut self, requests: &Receiver<Request>) {
        loop {
            let until_silence = self.silent_until.saturating_duration_since(Instant::now());
            match requests.recv_timeout(if self.playing.is_some() { WATCH } else { until_silence }) {
                Ok(Request::Choose(choice, reply)) => {
                    let exists = self.attempt(Some(""), |own| own.choose(choice));
                    reply.send(exists == Some(true));
                }
                Ok(Request::Speakers(speakers)) => {
                    if std::mem::replace(&mut self.config.speakers, speakers).channels() != speakers.channels() {
                        self.attempt(Some(""), |own| own.reopen(Some("the speakers changed")));
                    }
                }
                Err(RecvTimeoutError::Timeout) => self.watch(),
                Ok(Request::Close) | Err(RecvTimeoutError::Disconnected) => return self.stop(),
            }
        }
    }

    /// Does work that asks the system, and counts as a survey. `why` is as for [`Teller::show`].
    fn attempt<T>(&mut self, why: Option<&str>, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let done = guarded(|| work(self));
        self.panics = if done.is_ok() { 0 } else { MOST_DOUBLINGS.min(self.panics + 1) };
        self.next_survey = Instant::now() + SURVEY * (1 << self.panics);
        if let Err(trouble) = &done {
            guarded(|| self.backend = None).ok();
            if self.playing.is_none() {
                self.teller.show(Err(trouble.clone()), why);
            }
            self.teller.complain(trouble);
        }
        done.ok()
    }

    fn backend(&mut self) -> &mut B {
        self.backend.get_or_insert_with(&mut self.new_backend)
    }

    fn choose(&mut self, choice: Option<String>) -> bool {
        let exists = choice.is_none() || self.backend().find(choice.as_deref()).is_some();
        if exists {
            (self.config.device, self.teller.last_trouble) = (choice, None);
            self.reopen(Some("the game chose it"));
        }
        exists
    }

    fn watch(&mut self) {
        if let Some(has_panicked) =
            self.playing.as_mut().and_then(|it| it.is_dead().then(|| it.health.has_panicked.load(Relaxed)))
        {
            self.stop();
            self.teller.show(Err("the device stopped playing".into()), Some(""));
            self.feed.has_panicked.fetch_or(has_panicked, Relaxed);
            // A stream that dies as soon as it is opened is tried no faster than this.
            self.next_survey = self.next_survey.min(Instant::now() + SURVEY / 4);
        }
        if Instant::now() >= self.next_survey {
            if self.feed.has_panicked.swap(false, Relaxed) {
                let trouble = "rendering panicked, and some audio was lost; the cause is on standard error";
                (self.teller.tell)(News::Trouble(trouble.to_owned()));
            }
            self.attempt(Some(""), Self::survey);
        }
        if self.playing.is_none() {
            self.run_silently();
        }
    }

    fn survey(&mut self) {
        let Some(playing) = self.playing.as_ref().map(|playing| playing.device.clone()) else {
            return self.reopen(Some("a device became available"));
        };
        // A device that we hold may be too busy to be listed, so it is not looked for.
        if self.config.device.as_ref().is_some_and(|choice| playing.answers_to(choice)) {
            return;
        }
        let found = self.find_candidates();
        let Some(first) = found.first() else { return };
        if !found.iter().map(|device| &device.id).eq(&self.candidates) {
            self.reopen(Some("the system's devices changed"));
        } else if first.id != playing.id {
            // It stays listed while it is unplugged or busy. Its stand-in plays on unless it opens.
            if let Ok(back) = self.start(first) {
                self.stop();
                (self.playing, self.teller.last_trouble) = (Some(back), None);
                self.teller.show(Ok(first.clone()), Some("the chosen device is back"));
            }
        }
    }

    fn run_silently(&mut self) {
        let now = Instant::now();
        // After the machine has slept, or when rendering cannot keep up, the music goes on from where it was.
        if now.saturating_duration_since(self.silent_until) > 4 * STALL {
            self.silent_until = now;
        }
        if self.silent_until <= now {
            let frames = SILENT_FRAMES.min(self.config.rate as usize / 100);
            let (speakers, mut unheard) = (self.config.speakers, [0.0; MAX_CHANNELS * SILENT_FRAMES]);
            self.feed.pull(&mut unheard[..speakers.channels() * frames], speakers, 0);
            self.silent_until += Duration::from_secs_f64(frames as f64 / f64::from(self.config.rate));
        }
    }

    /// The chosen device, then the default.
    fn find_candidates(&mut self) -> Vec<Device> {
        let chosen = self.config.device.clone().and_then(|choice| self.backend().find(Some(&choice)));
        chosen.into_iter().chain(self.backend().find(None)).collect()
    }

    fn start(&mut self, device: &Device) -> Result<Playing<B::Stream>, String> {
        let (&Config { rate, buffer, speakers, .. }, health) = (&self.config, Arc::new(Health::default()));
        let plug = Plug { feed: self.feed.clone(), health: health.clone(), rate, buffer, speakers };
        let _stream =
            self.backend().open(device, plug).map_err(|why| format!("cannot open `{}`: {why}", device.name))?;
        let (last_callback, opened) = (Instant::now(), Instant::now());
        Ok(Playing { _stream, device: device.clone(), health, callbacks: 0, last_callback, opened })
    }

    fn stop(&mut self) {
        if let Some(playing) = self.playing.take() {
            guarded(|| drop(playing)).unwrap_or_else(|trouble| self.teller.complain(&trouble));
            self.silent_until = Instant::now();
        }
    }

    fn reopen(&mut self, why: Option<&str>) {
        self.stop();
        let (found, mut refusal) = (self.find_candidates(), None);
        self.candidates = found.iter().map(|device| device.id.clone()).collect();
        self.playing =
            found.iter().find_map(|device| self.start(device).map_err(|why| _ = refusal.get_or_insert(why)).ok());
        let outcome = self.playing.as_ref().map(|playing| playing.device.clone());
        self.teller.show(outcome.ok_or_else(|| refusal.clone().unwrap_or("there is no sound device".into())), why);
        match refusal {
            // That the default will not open is the usual way of having no device, and has just been told.
            Some(refusal) if self.config.device.is_some() => self.teller.complain(&refusal),
            _ => self.teller.last_trouble = None,
        }
    }
}
