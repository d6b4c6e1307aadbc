//! The game's half of the engine. Its handles share one lock, which the renderer never takes.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "none of this is on the audio thread")]

mod banks;
mod batch;
mod controls;
mod engine;
mod events;
mod opened;
mod record;
mod saves;
mod script;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dalsegno_core::link::{Directory, Linked};
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use rtrb::{Consumer, RingBuffer};

use self::banks::Loaded;
pub use self::batch::Batch;
pub use self::controls::Controls;
pub use self::engine::Engine;
pub use self::events::{Event, EventKind};
pub use self::opened::Opened;
use self::record::{Beginning, Recording};
pub use self::saves::PendingSave;
pub use self::script::{QUALITIES, RECORDING_VERSION, command_line};
use crate::channel::exchange::{self, Reader};
use crate::channel::{self, Action, NOW, Sender};
use crate::render::{Intake, Job, Notice, Renderer, Reporter, Schedule, Stage};
use crate::status::Status;
use crate::streaming::Streaming;
use crate::words::{Kind, Words};
use crate::{Config, Error, ErrorKind, Result};

/// Saves, restores, reloads and changes of recording that may be under way at once. Each holds a whole [`Job`].
const MAX_JOBS: usize = 64;

/// What all of an engine's handles share.
pub(crate) struct Shared {
    /// Declared first, so that the audio has stopped before the rest goes.
    #[cfg(feature = "device")]
    pub speaker: std::sync::OnceLock<crate::device::Speaker>,
    state: Mutex<State>,
}

impl Shared {
    /// The state, brought up to date with the renderer.
    #[inline(never)]
    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.catch_up();
        state
    }
}

pub(crate) struct State {
    pub config: Config,
    calls: Sender,
    status: Reader<Status>,
    notices: Consumer<Notice>,
    finished: Consumer<Box<Job>>,
    retired: Consumer<Arc<Linked>>,
    /// Events that were made on this side.
    pub events: VecDeque<Event>,
    directory: Directory,
    /// In the order loaded, with those that are replaced or unloaded but not yet retired.
    banks: Vec<Loaded>,
    words: Words,
    streaming: Streaming,
    /// The last value written to each register and the serial that carries it, so that a read sees a write at once.
    written: HashMap<NameId, (u64, u8)>,
    /// Saves leave these parts out, so a recording that begins late has to be told of them.
    silenced: Vec<(NameId, u8)>,
    recording: Option<Recording>,
    /// Whether anything has been asked that a recording would have to start from.
    has_history: bool,
    last_handle: u64,
    last_heard: u64,
    scheduled: u64,
    jobs: usize,
}

fn create(config: &Config) -> Result<(Arc<Shared>, Renderer)> {
    config.check()?;
    let (calls, receiver) = channel::channel(config.queue as usize);
    let (status_writer, status) = exchange::exchange(|| Status::new(config));
    let (notice_producer, notices) = RingBuffer::new(config.events as usize);
    let (finished_producer, finished) = RingBuffer::new(MAX_JOBS);
    let (retired_producer, retired) = RingBuffer::new(config.banks as usize);
    let (streaming, streams) = Streaming::new(config);
    let intake = Intake::new(receiver, Schedule::new(config.scheduled()), finished_producer, retired_producer);
    let reporter = Reporter::new(config.rate, notice_producer, status_writer);
    let state = State {
        config: config.clone(),
        calls,
        status,
        notices,
        finished,
        retired,
        events: VecDeque::new(),
        directory: Directory::new(&config.capacities()),
        banks: Vec::new(),
        words: Words::default(),
        streaming,
        written: HashMap::new(),
        silenced: Vec::new(),
        recording: None,
        has_history: false,
        last_handle: 0,
        last_heard: 0,
        scheduled: 0,
        jobs: 0,
    };
    let shared = Shared {
        #[cfg(feature = "device")]
        speaker: std::sync::OnceLock::new(),
        state: Mutex::new(state),
    };
    Ok((Arc::new(shared), Renderer::new(config, Stage::new(config, streams), intake, reporter)))
}

impl State {
    /// Takes what the renderer has sent, and frees on this thread what it has finished with.
    fn catch_up(&mut self) {
        self.status.refresh();
        self.calls.acknowledge(self.status.get().seen);
        while let Ok(job) = self.finished.pop() {
            self.jobs -= 1;
            self.finish_job(*job);
        }
        if let Some(recording) = &mut self.recording {
            recording.write_log(&self.words);
        }
        while let Ok(linked) = self.retired.pop() {
            self.retire(linked.serial);
        }
    }

    /// Sends all of `commands` or none.
    pub(crate) fn send(&mut self, commands: &[Command], frame: u64) -> Result<()> {
        let waiting = self.scheduled - self.status.get().schedule_done;
        if frame != NOW && waiting + commands.len() as u64 > self.config.scheduled() as u64 {
            return Err(Error::new(ErrorKind::Full, "too many calls are waiting for their frames"));
        }
        self.calls.send(commands, frame)?;
        self.has_history = true;
        if frame != NOW {
            self.scheduled += commands.len() as u64;
            return Ok(());
        }
        for command in commands {
            match *command {
                Command::Set { register, value } if self.has(Kind::Register, register) => {
                    self.written.insert(register, (self.calls.serial(), value));
                }
                Command::Silence { sequence, part, silent } => {
                    self.silenced.retain(|other| *other != (sequence, part));
                    self.silenced.extend(silent.then_some((sequence, part)));
                }
                Command::Remove { emitter } if self.recording.is_none() => self.words.forget(emitter),
                _ => {}
            }
        }
        Ok(())
    }

    /// Sends an action that is no command. `line` is what a recording says of it.
    fn post(&mut self, action: Action, line: impl FnOnce() -> Option<String>) -> Result<()> {
        let is_job = matches!(action, Action::Job(_));
        if is_job {
            self.reserve_job()?;
        }
        self.calls.post(std::iter::once(action))?;
        self.jobs += usize::from(is_job);
        if let Some(recording) = &mut self.recording
            && let Some(line) = line()
        {
            recording.expect(self.calls.serial(), line);
        }
        Ok(())
    }

    /// Makes sure that the next job will be posted.
    fn reserve_job(&mut self) -> Result<()> {
        if self.jobs == MAX_JOBS {
            return Err(Error::new(ErrorKind::Full, "too many saves, restores and loads are waiting for the renderer"));
        }
        self.calls.reserve(1)
    }

    fn finish_job(&mut self, job: Job) {
        let mut beginning = None;
        match &job {
            Job::Capture { save, result } if save.is_whole() => drop(result.set(save.to_bytes())),
            Job::Capture { result, .. } => {
                result.set(Vec::new()).ok();
                self.announce(EventKind::Error, "", "the state did not fit in a save, which is empty");
            }
            Job::Record { stage, save, left_behind, .. } => {
                beginning = Some(Beginning { origin: stage.frame(), save: save.as_ref(), left_behind });
            }
            Job::Reload { .. } | Job::Restore { .. } | Job::StopRecording(_) => {}
        }
        self.follow_recording(beginning);
    }
}
