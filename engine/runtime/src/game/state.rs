//! All that an engine's handles share, and the calls that touch several parts of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dalsegno_core::link::{Directory, EFFECTS};
use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{MAX_KEPT_BUSES, Record, Save};
use dalsegno_mixer::{GameEffect, MAX_LATENCY, Rack};
use rtrb::{Consumer, RingBuffer};

use super::banks::Banks;
use super::events::{Announcement, EventKind, Inbox};
use super::opened::Opened;
use super::outbox::{MAX_JOBS, Outbox};
use super::outlook::Outlook;
use super::record::{self, Recording};
use super::routing::{Rerouting, Routing};
use crate::arguments::{check_beat, check_numbers};
use crate::channel::exchange::{self, Reader};
use crate::channel::{self, NOW};
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::name::Name;
use crate::render::{Change, ChosenParts, Intake, Job, Renderer, Reporter, Retired, Schedule, Stage};
use crate::status::Status;
use crate::stream::{Streams, Worker};
use crate::timeline::Call;
use crate::words::Kind;

pub(crate) struct Shared {
    /// Declared first, so that the audio has stopped before the rest goes.
    #[cfg(feature = "device")]
    pub(super) speaker: std::sync::OnceLock<crate::device::Speaker>,
    state: Arc<Mutex<State>>,
    /// Held, and taken first, by the calls that change the banks or the effects. Others need not wait while those are built.
    routing: Mutex<Routing>,
    pub config: Config,
    pub worker: Arc<Worker>,
}

pub(crate) struct State {
    pub(super) banks: Banks,
    pub(super) outbox: Outbox,
    pub(super) inbox: Inbox,
    pub(super) status: Reader<Status>,
    pub(super) last_heard: u64,
    /// The game's own, in frames.
    pub(crate) latency: i64,
    pub(super) chosen_parts: ChosenParts,
    pub(super) outlook: Outlook,
    /// What the device's thread has to say. It never holds the engine, so it never has to free it.
    pub(super) device_news: Option<Consumer<Announcement>>,
    finished: Consumer<Box<Job>>,
    retired: Consumer<Retired>,
    recording: Option<Recording>,
    recordings: u64,
}

impl Shared {
    pub(super) fn new(config: &Config) -> Result<(Arc<Self>, Renderer)> {
        config.check()?;
        let (sender, receiver) = channel::channel(config.queue as usize);
        let (status_writer, status) = exchange::exchange(|| Status::new(config));
        let (notice_producer, notices) = RingBuffer::new(config.events as usize);
        let (finished_producer, finished) = RingBuffer::new(MAX_JOBS);
        let (retired_producer, retired) = RingBuffer::new(config.banks as usize);
        let (streams, worker) = Streams::new(config);
        let intake = Intake::new(receiver, Schedule::new(config.scheduled()), finished_producer, retired_producer);
        let reporter = Reporter::new(config, notice_producer, status_writer);
        let state = State {
            banks: Banks::new(config, worker.clone()),
            outbox: Outbox::new(sender, config.scheduled()),
            inbox: Inbox::new(notices),
            status,
            last_heard: 0,
            latency: 0,
            chosen_parts: ChosenParts::default(),
            outlook: Outlook::default(),
            device_news: None,
            finished,
            retired,
            recording: None,
            recordings: 0,
        };
        let state = Arc::new(Mutex::new(state));
        let watched = state.clone();
        // So that a bank is freed even if the game makes no further call.
        worker.set_reminder(Some(Box::new(move || caught_up(&watched).banks.leaving().next().is_some())));
        let shared = Self {
            #[cfg(feature = "device")]
            speaker: std::sync::OnceLock::new(),
            state,
            routing: Mutex::new(Routing::new(config.buses as usize)),
            config: config.clone(),
            worker,
        };
        Ok((Arc::new(shared), Renderer::new(config, Stage::new(config, streams), intake, reporter)))
    }

    /// The state, brought up to date with the renderer.
    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        caught_up(&self.state)
    }

    /// Has `change` work on copies of the routing and the directory, unless the engine has no effects.
    fn reroute(
        &self,
        change: impl FnOnce(&mut Routing, &mut Directory) -> Result<Option<Box<Rack>>>,
    ) -> Result<(Rerouting<'_>, Option<Box<Rack>>)> {
        if !EFFECTS {
            return Ok((Rerouting(None), None));
        }
        let held = self.routing.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut next, mut directory) = (held.clone(), self.lock().banks.directory().clone());
        let rack = change(&mut next, &mut directory)?;
        Ok((Rerouting(Some((held, next))), rack))
    }

    pub(crate) fn load(&self, opened: &Opened) -> Result<BankSerial> {
        let (rerouting, rack) = self.reroute(|routing, directory| {
            directory.link(opened.bank.clone()).map_err(|error| Error::new(ErrorKind::Bank, error))?;
            routing.follow(directory, &Stage::mixer_settings(&self.config))
        })?;
        let mut state = self.lock();
        state.outbox.reserve(true)?;
        let (loaded, replaces) = state.banks.add(opened)?;
        let (linked, serial, line) = (loaded.linked.clone(), loaded.linked.serial, record::load_line(loaded));
        let change = match replaces {
            true => Change::Job(Box::new(Job::Reload { bank: Some(linked), spare: state.banks.empty_save(), rack })),
            false => Change::Install(linked, rack),
        };
        state.post(change, || line)?;
        drop(state);
        rerouting.keep();
        // A host that never pumps still gets its memory back.
        self.worker.pump();
        Ok(serial)
    }

    pub(super) fn unload(&self, name: Name) -> Result<()> {
        let (rerouting, rack) = self.reroute(|routing, directory| {
            directory.unlink(self.lock().banks.spelt(name.id));
            routing.follow(directory, &Stage::mixer_settings(&self.config))
        })?;
        let mut state = self.lock();
        state.outbox.reserve(false)?;
        let linked = state.banks.withdraw(name)?;
        let (serial, line) = (linked.serial, record::line(Call::Unload(linked.about.name.text().into())));
        state.post(Change::Remove(serial, rack), || line).map(|()| rerouting.keep())
    }

    /// Gives a bus an effect of the game's own, or takes that away.
    pub(super) fn insert_effect(&self, bus: Name, effect: Option<Box<dyn GameEffect>>) -> Result<()> {
        let latency = effect.as_ref().map_or(0, |effect| effect.latency());
        if latency > MAX_LATENCY {
            let text = format!("an effect's latency is {latency} frames, but must be {MAX_LATENCY} at most");
            return Err(Error::new(ErrorKind::Argument, text));
        }
        let (rerouting, rack) = self.reroute(|routing, directory| {
            let slot = directory.bus(self.lock().banks.known(Kind::Bus, bus)?).unwrap_or_default();
            let effect = effect.map(|effect| (effect, latency));
            routing.insert(directory, &Stage::mixer_settings(&self.config), slot, effect).map(Some)
        })?;
        let rack = rack.ok_or_else(|| Error::new(ErrorKind::Argument, "the engine was built without `effects`"))?;
        let mut state = self.lock();
        // Refused here, the game's effect is dropped once the lock has been let go.
        state.outbox.reserve(false)?;
        state.outbox.post(Change::Rack(rack)).map(|_| rerouting.keep())
    }

    /// Restores a save, with the game's own bus settings if `everything` is set.
    pub(crate) fn restore(&self, bytes: &[u8], everything: bool) -> Result<()> {
        self.restore_keeping(bytes, everything, &[])
    }

    pub(super) fn restore_keeping(&self, bytes: &[u8], everything: bool, buses: &[Name]) -> Result<()> {
        if buses.len() > MAX_KEPT_BUSES {
            return Err(Error::new(ErrorKind::Argument, format!("a restore can keep at most {MAX_KEPT_BUSES} buses")));
        }
        let save = Save::from_bytes(bytes).map_err(|error| Error::new(ErrorKind::Save, error))?;
        for record in save.records() {
            if let Record::Cue(cue) = record {
                let checked = check_beat(cue.beat).and_then(|()| check_numbers(&cue.command));
                checked.map_err(|error| Error::new(ErrorKind::Save, format!("the save is damaged: {error}")))?;
            }
        }
        let (highest, mut state) = (save.highest_handle(), self.lock());
        let save = if state.banks.has_spellings() { save.renamed(&|id| state.banks.spelt(id)) } else { save };
        let keep = buses.iter().map(|bus| state.banks.known(Kind::Bus, *bus)).collect::<Result<Vec<_>>>()?;
        let call = Call::RestoreBytes { save: bytes.into(), everything, keep: keep.clone() };
        let line = state.recording.as_ref().map(|_| call.print(&state.banks.words));
        state.post(Change::Job(Box::new(Job::Restore { save, everything, keep })), || line.unwrap_or_default())?;
        state.outbox.note_restore(highest);
        Ok(())
    }

    pub(super) fn record(&self) -> Result<()> {
        let (mut recording, mut handover) = Recording::new(&self.config);
        let settings = Stage::mixer_settings(&self.config);
        let (_held, rack) = self.reroute(|routing, directory| routing.build(directory, &settings, None).map(Some))?;
        handover.stage.install(rack);
        let state = &mut *self.lock();
        if state.recording.is_some() {
            return Err(Error::new(ErrorKind::Recording, "a recording is already being made"));
        }
        state.recordings += 1;
        handover.save = Some(state.banks.empty_save());
        recording.prepare(state.recordings, &mut handover, &state.banks, &state.outbox);
        state.start(Job::Record(handover))?;
        state.outlook.note_upheaval(true);
        state.recording = Some(recording);
        Ok(())
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.worker.set_reminder(None);
    }
}

#[inline(never)]
fn caught_up(state: &Mutex<State>) -> MutexGuard<'_, State> {
    let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
    state.catch_up();
    state
}

impl State {
    /// Takes what the renderer has sent. Banks that it has let go pass on to the worker.
    fn catch_up(&mut self) {
        self.status.refresh();
        self.outbox.acknowledge(self.status.get());
        while let Ok(job) = self.finished.pop() {
            self.outbox.job_is_back();
            self.finish(*job);
        }
        if let Some(recording) = &mut self.recording {
            recording.write_log(&self.banks.words);
        }
        while let Ok(retired) = self.retired.pop() {
            match retired {
                Retired::Bank(linked) => {
                    let serial = linked.serial;
                    // The worker's hold must be the last.
                    drop(linked);
                    self.banks.retire(serial);
                }
                // It may hold an effect of the game's.
                Retired::Rack(rack) => self.banks.free(rack),
                Retired::Tap(_) => {}
            }
        }
        while let Some(news) = self.device_news.as_mut().and_then(|news| news.pop().ok()) {
            self.inbox.announce(news);
        }
    }

    fn finish(&mut self, job: Job) {
        match job {
            Job::Capture { save, result } if save.is_whole() => drop(result.set(save.to_bytes())),
            Job::Capture { result, .. } => {
                result.set(Vec::new()).ok();
                let (frame, reason) = (self.status.get().rendered, "the state did not fit in a save, which is empty");
                let (kind, name, reason) = (EventKind::Error, String::new(), reason.to_owned());
                self.inbox.announce(Announcement { kind, frame, name, reason });
            }
            Job::Record(handover) => {
                self.recording.iter_mut().for_each(|recording| recording.begin(&handover));
                handover.left_behind.iter().for_each(|&serial| self.banks.retire(serial));
                self.banks.free(handover);
            }
            Job::Forecast(double) => self.outlook.receive(double, &self.banks),
            Job::Reload { .. } | Job::Restore { .. } | Job::StopRecording(_) | Job::Watch(_) | Job::Measure(_) => {}
        }
    }

    /// Sends all of `commands` or none.
    pub(crate) fn send(&mut self, commands: &[Command], frame: u64) -> Result<()> {
        if let Some(recording) = &mut self.recording {
            recording.reserve(self.outbox.logged() + commands.len());
        }
        self.outbox.send(commands, frame, self.status.get(), &self.banks)?;
        self.outlook.note(commands, frame == NOW, &self.banks);
        for command in commands.iter().filter(|_| frame == NOW && self.recording.is_none()) {
            if let Command::Remove { emitter } = *command {
                self.banks.words.forget(emitter);
            }
        }
        Ok(())
    }

    /// Sends all of `commands` or none, to wait until a player has played so many beats.
    pub(crate) fn send_on(&mut self, commands: &[Command], player: NameId, beat: f64) -> Result<()> {
        check_beat(beat)?;
        let cues: Vec<_> = commands.iter().map(|&command| Cue { player, beat, command }).collect();
        let last = self.outbox.send_cues(&cues, self.status.get())?;
        self.outlook.note(commands, false, &self.banks);
        if let Some(recording) = &mut self.recording {
            for (serial, cue) in (last + 1 - cues.len() as u64..).zip(cues) {
                recording.expect(serial, Call::Cue(cue).print(&self.banks.words));
            }
        }
        Ok(())
    }

    /// Sends a change, of which a recording says `line`.
    fn post(&mut self, change: Change, line: impl FnOnce() -> String) -> Result<()> {
        let is_restore = matches!(&change, Change::Job(job) if matches!(**job, Job::Restore { .. }));
        let serial = self.outbox.post(change)?;
        self.outlook.note_upheaval(is_restore);
        if let Some(recording) = &mut self.recording {
            recording.expect(serial, line());
        }
        Ok(())
    }

    /// Sends a job that a recording leaves out.
    pub(crate) fn start(&mut self, job: Job) -> Result<()> {
        self.outbox.post(Change::Job(Box::new(job))).map(drop)
    }

    pub(super) fn take_recording(&mut self) -> Result<String> {
        self.recording.as_mut().ok_or_else(not_recording)?.take()
    }

    pub(super) fn stop_recording(&mut self) -> Result<String> {
        let recording = self.recording.take().ok_or_else(not_recording)?;
        // Were this refused, the renderer would only go on filling a log that nobody reads.
        self.start(Job::StopRecording(None)).ok();
        recording.finish(self.status.get().rendered)
    }
}

fn not_recording() -> Error {
    Error::new(ErrorKind::Recording, "no recording is being made")
}
