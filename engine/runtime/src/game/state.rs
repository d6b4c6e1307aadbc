//! What the game's lock guards: its ends of the queues to the renderer, and what it knows of the far side.

use std::sync::Arc;

use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use rtrb::{Consumer, RingBuffer};

use super::banks::Banks;
use super::events::EventKind;
use super::inbox::{Announcement, Inbox, log_trouble};
use super::note::Note;
use super::opened::Opened;
use super::outbox::{MAX_JOBS, Outbox};
use super::outlook::Outlook;
#[cfg(feature = "attach")]
use super::overheard::{Overheard, topic_of};
use super::record::{self, Recording};
use super::transcript::{Transcript, import_line};
use crate::bounds::check_beat;
use crate::channel::exchange::{self, Reader};
use crate::channel::{self, NOW};
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::feed::{FeedReader, MAX_FEEDS};
use crate::logging::Journal;
use crate::render::{Change, ChosenParts, Handover, Intake, Job, Notice, Reporter, Retired, Schedule};
use crate::status::Status;
use crate::stream::Worker;
use crate::tap::{MAX_TAPS, TapWriter};
use crate::timeline::Call;

/// Errors that may wait to be put into the log.
const TROUBLES: usize = 32;

/// Imports that may be on their way back from the renderer at once, beside the banks.
const RETIRED_IMPORTS: usize = 256;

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

impl State {
    /// Also gives the renderer's ends of its queues.
    pub(super) fn new(config: &Config, worker: Arc<Worker>) -> (Self, Intake, Reporter) {
        let (sender, receiver) = channel::channel(config.queue as usize);
        let (status_writer, status) = exchange::exchange(|| Status::new(config));
        let (notice_producer, notices) = RingBuffer::new(config.events as usize);
        let (finished_producer, finished) = RingBuffer::new(MAX_JOBS);
        let (retired_producer, retired) = RingBuffer::new(config.banks as usize + RETIRED_IMPORTS);
        let (trouble_producer, troubles) = RingBuffer::new(TROUBLES);
        let intake = Intake::new(receiver, Schedule::new(config.scheduled()), finished_producer, retired_producer);
        let reporter = Reporter::new(config, [notice_producer, trouble_producer], status_writer);
        let state = Self {
            banks: Banks::new(config, worker),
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
        (state, intake, reporter)
    }

    /// Takes what the renderer has sent. Banks that it has let go pass on to the worker.
    pub(super) fn catch_up(&mut self) {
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

    pub(super) fn import(&mut self, opened: &Opened) -> Result<BankSerial> {
        let serial = self.banks.add_import(opened)?;
        // They are sent by the next call that finds room, or that needs them.
        if !self.outbox.has_room_to_spare() || self.send_imports().is_err() {
            self.banks.remind();
        }
        Ok(serial)
    }

    pub(super) fn add_feed(&mut self, opened: &Opened, mut reader: Box<FeedReader>) -> Result<BankSerial> {
        self.send_imports().and(self.outbox.reserve(false)).and(room_for(self.feeds, MAX_FEEDS, "feeds"))?;
        let serial = self.banks.add_import(opened)?;
        if let Some(it) = self.banks.imports.unsent.pop() {
            let line = import_line(opened, &self.banks.words);
            reader.bank = (it.linked.slot, serial);
            self.post(Change::Feed(it.linked, reader), || line)?;
            self.feeds += 1;
        }
        Ok(serial)
    }

    pub(super) fn add_tap(&mut self, writer: Box<TapWriter>) -> Result<()> {
        room_for(self.taps, MAX_TAPS, "taps")?;
        self.outbox.post(Change::Tap(writer)).map(|_| self.taps += 1)
    }

    /// Says whether there was one of that name.
    pub(super) fn unload_import(&mut self, name: NameId) -> Result<bool> {
        self.send_imports()?;
        self.outbox.reserve(false)?;
        let Some(import) = self.banks.withdraw_import(name) else { return Ok(false) };
        self.post(Change::RemoveImport(name), || record::line(Call::Unload(import.about.name.text().into())))
            .map(|()| true)
    }

    /// Sends all the imports that wait as one call.
    pub(super) fn send_imports(&mut self) -> Result<()> {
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
            if self.is_noting() {
                self.tell(serial, Note::of_import(&it.opened, &self.banks));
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
                self.tell(serial, Note::plain(Call::Cue(cue).print(&self.banks.words)));
            }
        }
        Ok(())
    }

    /// Sends a change, of which a recording says `line`.
    pub(super) fn post(&mut self, change: Change, line: impl FnOnce() -> String) -> Result<()> {
        self.send_imports()?;
        let is_restore = matches!(&change, Change::Job(job) if matches!(**job, Job::Restore { .. }));
        #[cfg(feature = "attach")]
        let topic = topic_of(&change, &self.banks);
        let serial = self.outbox.post(change)?;
        self.outlook.note_upheaval(is_restore);
        if self.is_noting() {
            self.tell(
                serial,
                Note {
                    #[cfg(feature = "attach")]
                    topic,
                    line: line(),
                    import: None,
                },
            );
        }
        Ok(())
    }

    /// Whether a recording or a tool wants the lines of calls.
    pub(super) fn is_noting(&self) -> bool {
        #[cfg(feature = "attach")]
        if self.overheard.is_some() {
            return true;
        }
        self.recording.is_some()
    }

    /// Tells any tool, and any recording, of the call that was sent as `serial`.
    fn tell(&mut self, serial: u64, note: Note) {
        #[cfg(feature = "attach")]
        if let Some(overheard) = &mut self.overheard {
            overheard.push((serial, Overheard::Call(note.clone())));
        }
        if let Some(recording) = &mut self.recording {
            recording.expect(serial, note.line, note.import);
        }
    }

    /// Sends a job that a recording leaves out.
    pub(crate) fn start(&mut self, job: Job) -> Result<()> {
        self.send_imports()?;
        self.outbox.post(Change::Job(Box::new(job))).map(drop)
    }

    pub(super) fn make_way_for_recording(&mut self) -> Result<()> {
        if self.recording.is_some() {
            return Err(Error::new(ErrorKind::Recording, "a recording is already being made"));
        }
        self.send_imports()
    }

    pub(super) fn begin_recording(&mut self, mut recording: Recording, mut handover: Handover) -> Result<()> {
        self.recordings += 1;
        handover.save = Some(self.banks.empty_save());
        recording.prepare(self.recordings, &mut handover, &self.banks, &self.outbox);
        self.start(Job::Record(handover))?;
        self.outlook.note_upheaval(true);
        self.recording = Some(recording);
        Ok(())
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
