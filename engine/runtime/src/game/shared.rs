//! The locks that an engine's handles share, and the calls that prepare outside them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dalsegno_core::link::{BASE, Directory, EFFECTS};
use dalsegno_format::event::BankSerial;
use dalsegno_format::save::{MAX_KEPT_BUSES, Record, Save};
use dalsegno_mixer::{GameEffect, Layout, MAX_LATENCY, Mixer, Rack};

use super::opened::Opened;
use super::record::{self, Recording};
use super::routing::{Rerouting, Routing};
use super::state::State;
use crate::bounds::{check_beat, check_numbers};
use crate::config::{Config, check_speakers};
use crate::error::{Error, ErrorKind, Result};
use crate::feed::{self, Feed};
use crate::logging::{Journal, LogCallback, LogLevel};
use crate::name::Name;
use crate::render::{Change, Job, Renderer, Stage};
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
    /// Locked while it is called, and before `state` if both are.
    log: Arc<Mutex<Option<LogCallback>>>,
    /// Taken before all other locks, so that only one thread loads the base of imports.
    loading_base: Mutex<()>,
    pub config: Config,
    pub worker: Arc<Worker>,
}

impl Shared {
    pub(super) fn new(config: &Config) -> Result<(Arc<Self>, Renderer)> {
        config.check()?;
        let (streams, worker) = Streams::new(config);
        let (state, intake, reporter) = State::new(config, worker.clone());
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
        let (feed, reader) =
            feed::open(first.ok_or_else(|| Error::new(ErrorKind::Argument, "this is no feed"))?, capacity);
        self.load_base()?;
        Ok((self.lock().add_feed(opened, reader)?, feed))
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
        let (recording, mut handover) = Recording::new(&self.config, speakers);
        handover.stage.install(rack);
        let mut state = self.lock();
        // Refused here, the handover is freed once the lock has been let go.
        state.make_way_for_recording()?;
        state.begin_recording(recording, handover)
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
