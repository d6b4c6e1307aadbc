//! All that an engine's handles share, and the calls that touch several parts of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::transcript::{Transcript, import_line};
use crate::feed::{self, Feed, MAX_FEEDS};
use crate::logging::{Journal, LogCallback, LogLevel};
use crate::tap::{MAX_TAPS, TapWriter};
use dalsegno_core::link::{BASE, Directory, EFFECTS};
use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{MAX_KEPT_BUSES, Record, Save};
use dalsegno_mixer::{GameEffect, Layout, MAX_LATENCY, Mixer, Rack};
use rtrb::{Consumer, RingBuffer};

use super::banks::Banks;
use super::events::{Announcement, EventKind, Inbox, log_trouble};
use super::opened::Opened;
use super::outbox::{MAX_JOBS, Outbox};
use super::outlook::Outlook;
#[cfg(feature = "attach")]
use super::overheard::{Note, Overheard, topic_of};
use super::record::{self, Recording};
use super::routing::{Rerouting, Routing};
use crate::arguments::{check_beat, check_numbers};
use crate::channel::exchange::{self, Reader};
use crate::channel::{self, NOW};
use crate::config::{Config, check_speakers};
use crate::error::{Error, ErrorKind, Result};
use crate::name::Name;
use crate::render::{Change, ChosenParts, Intake, Job, Notice, Renderer, Reporter, Retired, Schedule, Stage};
use crate::status::Status;
use crate::stream::{Streams, Worker};
use crate::timeline::Call;
use crate::words::Kind;

/// Errors that may wait to be put into the log.
const TROUBLES: usize = 32;

/// Imports that may be on their way back from the renderer at once, beside the banks.
const RETIRED_IMPORTS: usize = 256;

pub(crate) struct Shared {
    /// Declared first, so that the audio has stopped before the rest goes.
    #[cfg(feature = "device")]
    pub(super) speaker: std::sync::OnceLock<crate::device::Speaker>,
    state: Arc<Mutex<State>>,
    /// Held, and taken first, by the calls that change the banks or the effects. Others need not wait while those are built.
    routing: Mutex<Routing>,
    /// Locked while it is called, and before `state` if both are.
    log: Arc<Mutex<Option<LogCallback>>>,
    /// Taken before all other locks, so that only one thread loads the base of imports.
    loading_base: Mutex<()>,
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
    pub(super) journal: Journal,
    troubles: Consumer<Notice>,
    finished: Consumer<Box<Job>>,
    retired: Consumer<Retired>,
    recording: Option<Recording>,
    recordings: u64,
    /// By serial, while a tool is attached.
    #[cfg(feature = "attach")]
    pub(super) overheard: Option<Vec<(u64, Overheard)>>,
    /// How many of each the renderer may be holding.
    feeds: usize,
    taps: usize,
}

impl Shared {
    pub(super) fn new(config: &Config) -> Result<(Arc<Self>, Renderer)> {
        config.check()?;
        let (sender, receiver) = channel::channel(config.queue as usize);
        let (status_writer, status) = exchange::exchange(|| Status::new(config));
        let (notice_producer, notices) = RingBuffer::new(config.events as usize);
        let (finished_producer, finished) = RingBuffer::new(MAX_JOBS);
        let (retired_producer, retired) = RingBuffer::new(config.banks as usize + RETIRED_IMPORTS);
        let (trouble_producer, troubles) = RingBuffer::new(TROUBLES);
        let (streams, worker) = Streams::new(config);
        let intake = Intake::new(receiver, Schedule::new(config.scheduled()), finished_producer, retired_producer);
        let reporter = Reporter::new(config, [notice_producer, trouble_producer], status_writer);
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
            journal: Journal::default(),
            troubles,
            finished,
            retired,
            recording: None,
            recordings: 0,
            #[cfg(feature = "attach")]
            overheard: None,
            feeds: 0,
            taps: 0,
        };
        let state = Arc::new(Mutex::new(state));
        let log = Arc::new(Mutex::new(None));
        let watched = (state.clone(), log.clone());
        // So that a bank is freed and the log is told even if the game makes no further call.
        worker.set_reminder(Some(Box::new(move || tell_log(&watched.0, &watched.1))));
        let shared = Self {
            #[cfg(feature = "device")]
            speaker: std::sync::OnceLock::new(),
            state,
            routing: Mutex::new(Routing::new(config)),
            log,
            loading_base: Mutex::new(()),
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
        if !opened.is_import() {
            return self.load_bank(opened);
        }
        if opened.is_feed() {
            return self.load_feed(opened, 1).map(|(serial, _)| serial);
        }
        self.load_base()?;
        let serial = self.lock().import(opened);
        self.worker.pump();
        serial
    }

    fn load_base(&self) -> Result<()> {
        let _alone = self.loading_base.lock().unwrap_or_else(PoisonError::into_inner);
        if self.lock().banks.has_base() { Ok(()) } else { self.load_bank(&Opened::base()?).map(drop) }
    }

    /// Its ring holds at least the frames that it begins with.
    pub(super) fn load_feed(&self, opened: &Opened, capacity: usize) -> Result<(BankSerial, Feed)> {
        let first = opened.origin.as_ref().and_then(|it| it.fed.as_ref()).filter(|_| cfg!(feature = "feeds"));
        let (feed, mut reader) =
            feed::open(first.ok_or_else(|| Error::new(ErrorKind::Argument, "this is no feed"))?, capacity);
        self.load_base()?;
        let state = &mut *self.lock();
        state.send_imports().and(state.outbox.reserve(false)).and(room_for(state.feeds, MAX_FEEDS, "feeds"))?;
        let serial = state.banks.add_import(opened)?;
        if let Some(it) = state.banks.imports.unsent.pop() {
            let line = import_line(opened, &state.banks.words);
            reader.bank = (it.linked.slot, serial);
            state.post(Change::Feed(it.linked, reader), || line)?;
            state.feeds += 1;
        }
        Ok((serial, feed))
    }

    fn load_bank(&self, opened: &Opened) -> Result<BankSerial> {
        let is_base = opened.bank.about.name.text() == BASE;
        let (rerouting, rack) = self.reroute(|routing, directory| {
            directory.link(opened.bank.clone()).map_err(|error| Error::new(ErrorKind::Bank, error))?;
            routing.follow(directory)
        })?;
        let mut state = self.lock();
        state.send_imports()?;
        state.outbox.reserve(true)?;
        let (loaded, replaces) = state.banks.add(opened)?;
        let (linked, serial, line) = (loaded.linked.clone(), loaded.linked.serial, record::load_line(loaded));
        let change = match replaces {
            true => Change::Job(Box::new(Job::Reload { bank: Some(linked), spare: state.banks.empty_save(), rack })),
            false => Change::Install(linked, rack),
        };
        state.post(change, || line)?;
        if !is_base {
            state.journal.add(LogLevel::Info, || format!("the bank `{}` is loaded", opened.bank.about.name));
        }
        drop(state);
        rerouting.keep();
        // A host that never pumps still gets its memory back.
        self.worker.pump();
        Ok(serial)
    }

    pub(super) fn unload(&self, name: Name) -> Result<()> {
        if self.lock().unload_import(name.id)? {
            return Ok(());
        }
        let (rerouting, rack) = self.reroute(|routing, directory| {
            directory.unlink(self.lock().banks.spelt(name.id));
            routing.follow(directory)
        })?;
        let mut state = self.lock();
        state.send_imports()?;
        state.outbox.reserve(false)?;
        let linked = state.banks.withdraw(name)?;
        let (serial, line) = (linked.serial, record::line(Call::Unload(linked.about.name.text().into())));
        let text = format!("the bank `{}` is unloaded", linked.about.name);
        state.journal.add(LogLevel::Info, || text);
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
            routing.insert(directory, slot, effect).map(Some)
        })?;
        let rack = rack.ok_or_else(|| Error::new(ErrorKind::Argument, "the engine was built without `effects`"))?;
        let mut state = self.lock();
        // Refused here, the game's effect is dropped once the lock has been let go.
        state.outbox.reserve(false)?;
        state.outbox.post(Change::Rack(rack)).map(|_| rerouting.keep())
    }

    pub(super) fn speakers(&self) -> Layout {
        self.routing.lock().unwrap_or_else(PoisonError::into_inner).settings.layout
    }

    pub(super) fn set_speakers(&self, speakers: Layout) -> Result<()> {
        check_speakers(speakers)?;
        let (rerouting, rack) = self.reroute(|routing, directory| {
            let is_new = std::mem::replace(&mut routing.settings.layout, speakers) != speakers;
            is_new.then(|| routing.build(directory, None)).transpose()
        })?;
        let Some(rack) = rack.filter(|_| cfg!(feature = "surround")) else { return Ok(()) };
        let mut mixer = Box::new(Mixer::new(&Stage::mixer_settings(&Config { speakers, ..self.config.clone() })));
        mixer.install(rack);
        let change = Change::Job(Box::new(Job::Speakers(Some(mixer))));
        self.lock().post(change, || record::line(Call::Speakers(speakers)))?;
        #[cfg(feature = "device")]
        self.speaker.get().inspect(|speaker| speaker.set_speakers(speakers));
        rerouting.keep();
        Ok(())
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
        let line = state.is_noting().then(|| call.print(&state.banks.words));
        state.post(Change::Job(Box::new(Job::Restore { save, everything, keep })), || line.unwrap_or_default())?;
        state.outbox.note_restore(highest);
        Ok(())
    }

    pub(super) fn set_log(&self, callback: Option<LogCallback>) {
        let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        let mut journal = Journal::default();
        journal.is_kept = callback.is_some();
        (self.lock().journal, *log) = (journal, callback);
        self.worker.remind();
    }

    pub(super) fn pump(&self) {
        tell_log(&self.state, &self.log);
        self.worker.pump();
    }

    pub(super) fn record(&self) -> Result<()> {
        let (held, rack) = self.reroute(|routing, directory| routing.build(directory, None).map(Some))?;
        let speakers = held.0.as_ref().map_or(self.config.speakers, |(routing, _)| routing.settings.layout);
        let (mut recording, mut handover) = Recording::new(&self.config, speakers);
        handover.stage.install(rack);
        let state = &mut *self.lock();
        if state.recording.is_some() {
            return Err(Error::new(ErrorKind::Recording, "a recording is already being made"));
        }
        state.send_imports()?;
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

/// Gives the callback what waits for it, and says whether there is reason to look again.
fn tell_log(state: &Mutex<State>, log: &Mutex<Option<LogCallback>>) -> bool {
    let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
    let mut state = caught_up(state);
    let (messages, banks) = (state.journal.take(), &state.banks);
    let is_busy = banks.leaving().next().is_some() || !banks.imports.unsent.is_empty();
    drop(state);
    if let Some(log) = log.as_mut() {
        // A panic in the host's callback has been printed, and the streams must go on.
        let tell = || messages.iter().for_each(|(level, text)| log(*level, text));
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(tell)).ok();
    }
    is_busy || log.is_some()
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
        while let Ok(trouble) = self.troubles.pop() {
            log_trouble(trouble, &self.banks, &mut self.journal);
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
                Retired::Rack(rack) => self.banks.free_box(rack),
                Retired::Mixer(mixer) => self.banks.free_box(mixer),
                Retired::Watcher(_) => {}
                Retired::Feed(reader) => {
                    self.feeds -= 1;
                    self.banks.free_box(reader);
                }
                Retired::Tap(writer) => {
                    self.taps -= 1;
                    self.banks.free_box(writer);
                }
            }
        }
        while let Some(news) = self.device_news.as_mut().and_then(|news| news.pop().ok()) {
            news.log(&mut self.journal);
            self.inbox.announce(news);
        }
        if !self.banks.imports.unsent.is_empty() && self.outbox.has_room_to_spare() {
            self.send_imports().ok();
        }
    }

    fn import(&mut self, opened: &Opened) -> Result<BankSerial> {
        let serial = self.banks.add_import(opened)?;
        // They are sent by the next call that finds room, or that needs them.
        if !self.outbox.has_room_to_spare() || self.send_imports().is_err() {
            self.banks.remind();
        }
        Ok(serial)
    }

    pub(super) fn add_tap(&mut self, writer: Box<TapWriter>) -> Result<()> {
        room_for(self.taps, MAX_TAPS, "taps")?;
        self.outbox.post(Change::Tap(writer)).map(|_| self.taps += 1)
    }

    /// Says whether there was one of that name.
    fn unload_import(&mut self, name: NameId) -> Result<bool> {
        self.send_imports()?;
        self.outbox.reserve(false)?;
        let Some(import) = self.banks.withdraw_import(name) else { return Ok(false) };
        self.post(Change::RemoveImport(name), || record::line(Call::Unload(import.about.name.text().into())))
            .map(|()| true)
    }

    /// Sends all the imports that wait as one call.
    fn send_imports(&mut self) -> Result<()> {
        let change = match &self.banks.imports.unsent[..] {
            [] => return Ok(()),
            [one] => Change::Install(one.linked.clone(), None),
            many => {
                self.outbox.reserve(true)?;
                Change::Job(Box::new(Job::Import(many.iter().map(|it| it.linked.clone()).collect())))
            }
        };
        let serial = self.outbox.post(change)?;
        self.outlook.note_upheaval(false);
        for it in std::mem::take(&mut self.banks.imports.unsent) {
            #[cfg(feature = "attach")]
            if let Some(overheard) = &mut self.overheard {
                overheard.push((serial, Overheard::Call(Note::of_import(&it.opened, &self.banks))));
            }
            if let Some(recording) = &mut self.recording {
                recording.expect(serial, import_line(&it.opened, &self.banks.words), Some(it.opened));
            }
        }
        Ok(())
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
            Job::Speakers(passed_over) => self.banks.free(passed_over),
            Job::Forecast(double) => self.outlook.receive(double, &self.banks),
            Job::Import(imports) => self.banks.free(imports),
            Job::Reload { .. } | Job::Restore { .. } | Job::StopRecording(_) | Job::Watch(_) | Job::Measure(_) => {}
        }
    }

    /// Sends all of `commands` or none.
    pub(crate) fn send(&mut self, commands: &[Command], frame: u64) -> Result<()> {
        if let Some(recording) = &mut self.recording {
            recording.reserve(self.outbox.logged() + commands.len());
        }
        // If they find no room, it is only a write or a stop that does.
        let imports = self.send_imports();
        if !commands.iter().all(|command| channel::is_never_refused(command, frame)) {
            imports?;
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
        self.send_imports()?;
        let last = self.outbox.send_cues(&cues, self.status.get())?;
        self.outlook.note(commands, false, &self.banks);
        if self.is_noting() {
            for (serial, cue) in (last + 1 - cues.len() as u64..).zip(cues) {
                let line = Call::Cue(cue).print(&self.banks.words);
                #[cfg(feature = "attach")]
                self.overhear(serial, Note::plain(line.clone()));
                self.recording.iter_mut().for_each(|recording| recording.expect(serial, line.clone(), None));
            }
        }
        Ok(())
    }

    /// Sends a change, of which a recording says `line`.
    fn post(&mut self, change: Change, line: impl FnOnce() -> String) -> Result<()> {
        self.send_imports()?;
        let is_restore = matches!(&change, Change::Job(job) if matches!(**job, Job::Restore { .. }));
        #[cfg(feature = "attach")]
        let topic = topic_of(&change, &self.banks);
        let serial = self.outbox.post(change)?;
        self.outlook.note_upheaval(is_restore);
        let Some(line) = self.is_noting().then(line) else { return Ok(()) };
        #[cfg(feature = "attach")]
        self.overhear(serial, Note { topic, line: line.clone(), import: None });
        if let Some(recording) = &mut self.recording {
            recording.expect(serial, line, None);
        }
        Ok(())
    }

    /// Whether a recording or a tool wants the lines of calls.
    fn is_noting(&self) -> bool {
        #[cfg(feature = "attach")]
        if self.overheard.is_some() {
            return true;
        }
        self.recording.is_some()
    }

    #[cfg(feature = "attach")]
    fn overhear(&mut self, serial: u64, note: Note) {
        if let Some(overheard) = &mut self.overheard {
            overheard.push((serial, Overheard::Call(note)));
        }
    }

    /// Sends a job that a recording leaves out.
    pub(crate) fn start(&mut self, job: Job) -> Result<()> {
        self.send_imports()?;
        self.outbox.post(Change::Job(Box::new(job))).map(drop)
    }

    pub(super) fn take_recording(&mut self) -> Result<Transcript> {
        self.recording.as_mut().ok_or_else(not_recording)?.take()
    }

    pub(super) fn stop_recording(&mut self) -> Result<Transcript> {
        let recording = self.recording.take().ok_or_else(not_recording)?;
        // Were this refused, the renderer would only go on filling a log that nobody reads.
        self.start(Job::StopRecording(None)).ok();
        recording.finish(self.status.get().rendered)
    }
}

fn room_for(count: usize, most: usize, noun: &str) -> Result<()> {
    if count < most {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Full, format!("the engine has room for only {most} {noun}")))
    }
}

fn not_recording() -> Error {
    Error::new(ErrorKind::Recording, "no recording is being made")
}
