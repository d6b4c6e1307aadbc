//! Carries out the game's calls, and sends home whatever must be freed.

use std::sync::{Arc, OnceLock};

use dalsegno_core::link::Linked;
use dalsegno_format::command::Command;
use dalsegno_format::event::BankSerial;
use dalsegno_format::save::Save;
use rtrb::Producer;

use super::{Reporter, Schedule, Stage};
use crate::channel::{Action, NOW, Receiver};

/// Work whose parts the game makes beforehand and frees afterwards.
pub(crate) enum Job {
    /// Fills `save`, whose bytes the game then puts into `result`.
    Capture { save: Save, result: Arc<OnceLock<Vec<u8>>> },
    /// The game's own bus settings are restored too only if `everything` is set.
    Restore { save: Save, everything: bool },
    /// Replaces a bank. The conductor takes `bank`, and the state waits in `room` meanwhile.
    Reload { bank: Option<Arc<Linked>>, room: Save },
    /// Moves to `stage`, by way of `save` if there is any state to keep, and starts to log. The old stage goes back,
    /// with the banks that only it was still using.
    Record { stage: Box<Stage>, save: Option<Save>, log: Option<Log>, left_behind: Vec<BankSerial> },
    /// Takes the log away.
    StopRecording(Option<Log>),
}

/// A call that was carried out while recording.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Done {
    Command(Command),
    /// The game knows what it sent under this serial.
    Other(u64),
    /// Calls are missing from here on.
    Gap,
}

/// The renderer's end of a recording. Its frames count from the stage's origin.
pub(crate) struct Log(pub Producer<(u64, Done)>);

impl Log {
    fn note(&mut self, frame: u64, done: Done) {
        // The last slot is kept for saying that something is missing.
        let done = if self.0.slots() > 1 { done } else { Done::Gap };
        self.0.push((frame, done)).ok();
    }
}

pub(crate) struct Intake {
    pub calls: Receiver,
    pub schedule: Schedule,
    /// Has room for every job that the game may have outstanding.
    finished: Producer<Box<Job>>,
    retired: Producer<Arc<Linked>>,
    /// A [`Job::Record`] that waits while the old stage fades out.
    changing: Option<Box<Job>>,
    log: Option<Log>,
}

impl Intake {
    pub(crate) fn new(
        calls: Receiver,
        schedule: Schedule,
        finished: Producer<Box<Job>>,
        retired: Producer<Arc<Linked>>,
    ) -> Self {
        Self { calls, schedule, finished, retired, changing: None, log: None }
    }

    pub(crate) fn is_changing_stage(&self) -> bool {
        self.changing.is_some()
    }

    pub(crate) fn take_calls(&mut self, stage: &mut Box<Stage>, reporter: &mut Reporter) {
        if let Some(job) = self.changing.take() {
            self.run_job(job, stage, reporter);
        }
        self.run_schedule(stage, reporter);
        self.calls.begin_round();
        while let Some(action) = self.calls.next() {
            let serial = self.calls.seen();
            if !matches!(action, Action::Command(..)) {
                self.note(stage, Done::Other(serial));
            }
            let (conductor, mut out) = stage.wired(reporter);
            match action {
                Action::Command(command, NOW) => self.run_command(command, stage, reporter),
                Action::Command(command, frame) => {
                    self.schedule.add(frame, serial, command);
                    self.run_schedule(stage, reporter);
                }
                Action::Install(linked) => conductor.install(linked, &mut out),
                Action::Remove(bank) => conductor.remove(bank, &mut out),
                Action::Job(job) if matches!(*job, Job::Record { .. }) && !stage.mixer.is_silent() => {
                    self.changing = Some(job);
                    return;
                }
                Action::Job(job) => self.run_job(job, stage, reporter),
            }
        }
    }

    pub(crate) fn run_schedule(&mut self, stage: &mut Stage, reporter: &mut Reporter) {
        while let Some(command) = self.schedule.take_due(stage.frame()) {
            self.run_command(command, stage, reporter);
        }
    }

    /// A bank for which there is no room stays with the conductor until there is.
    pub(crate) fn send_back_retired(&mut self, stage: &mut Stage) {
        while !self.retired.is_full()
            && let Some(linked) = stage.conductor.take_retired()
        {
            send_back(&mut self.retired, linked);
        }
    }

    fn run_command(&mut self, command: Command, stage: &mut Stage, reporter: &mut Reporter) {
        self.note(stage, Done::Command(command));
        let (conductor, mut out) = stage.wired(reporter);
        conductor.command(command, &mut out);
    }

    fn run_job(&mut self, mut job: Box<Job>, stage: &mut Box<Stage>, reporter: &mut Reporter) {
        match &mut *job {
            Job::Capture { save, .. } => stage.conductor.capture(save),
            Job::Restore { save, everything } => restore(save, *everything, stage, reporter),
            Job::Reload { bank, room } => {
                let (conductor, mut out) = stage.wired(reporter);
                bank.take().into_iter().for_each(|bank| conductor.reload(bank, room, &mut out));
            }
            Job::Record { stage: other, save, log, .. } => {
                other.origin = stage.frame();
                std::mem::swap(&mut stage.streams, &mut other.streams);
                std::mem::swap(stage, other);
                std::mem::swap(&mut self.log, log);
                if let Some(save) = save {
                    other.conductor.capture(save);
                    restore(save, true, stage, reporter);
                }
            }
            Job::StopRecording(log) => std::mem::swap(&mut self.log, log),
        }
        send_back(&mut self.finished, job);
    }

    fn note(&mut self, stage: &Stage, done: Done) {
        if let Some(log) = &mut self.log {
            log.note(stage.conductor.frame(), done);
        }
    }
}

fn restore(save: &Save, everything: bool, stage: &mut Stage, reporter: &mut Reporter) {
    let (conductor, mut out) = stage.wired(reporter);
    if everything { conductor.restore_everything(save, &mut out) } else { conductor.restore(save, &mut out) }
}

/// Callers have made sure of the room. Were they wrong, a leak would do less harm than a free on this thread.
fn send_back<T>(ring: &mut Producer<T>, object: T) {
    std::mem::forget(ring.push(object));
}
