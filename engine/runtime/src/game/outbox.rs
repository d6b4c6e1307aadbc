//! Sends calls to the renderer, and remembers what they will come to.

use std::collections::HashMap;

use super::playing::Unseen;
use dalsegno_format::bank::Grid;
use dalsegno_format::command::{Command, Cue, Handle, MAX_CUES, PlayOptions, Subject};
use dalsegno_format::name::NameId;

use super::banks::Banks;
use crate::channel::{NOW, Sender};
use crate::error::{Error, ErrorKind, Result};
use crate::render::Change;
use crate::status::Status;
use crate::words::Kind;

/// Saves, restores, reloads and changes of recording that may be under way at once. Each holds a whole job.
pub(super) const MAX_JOBS: usize = 64;

pub(super) struct Outbox {
    sender: Sender<Change>,
    /// The last value written to each register and the serial that carries it, so that a read sees a write at once.
    written: HashMap<NameId, (u64, u8)>,
    /// The pauses and resumes that the renderer has not seen, by serial, for the same reason.
    pauses: Vec<(u64, Subject, bool)>,
    /// Saves leave these parts out, so a recording that begins late has to be told of them.
    silenced: Vec<(NameId, u8)>,
    /// Whether anything has been asked that a recording would have to start from.
    has_history: bool,
    pub sounds: Unseen,
    last_handle: u64,
    /// How many commands have ever been scheduled, and how many may wait at once.
    scheduled: u64,
    schedule_capacity: u64,
    /// How many cues have ever been sent.
    cued: u64,
    jobs: usize,
}

impl Outbox {
    pub(super) fn new(sender: Sender<Change>, schedule_capacity: usize) -> Self {
        let (written, pauses, silenced, has_history, last_handle, scheduled, jobs) = Default::default();
        let schedule_capacity = schedule_capacity as u64;
        Self {
            sender,
            sounds: Unseen::default(),
            written,
            pauses,
            silenced,
            has_history,
            last_handle,
            scheduled,
            schedule_capacity,
            cued: 0,
            jobs,
        }
    }

    pub(super) fn new_handle(&mut self) -> Handle {
        self.last_handle += 1;
        Handle(self.last_handle)
    }

    /// Sends all of `commands` or none.
    pub(super) fn send(&mut self, commands: &[Command], frame: u64, status: &Status, banks: &Banks) -> Result<()> {
        if frame != NOW && self.scheduled - status.schedule_done + commands.len() as u64 > self.schedule_capacity {
            return Err(Error::new(ErrorKind::Full, "too many calls are waiting for their frames"));
        }
        self.sender.send(commands, frame)?;
        commands.iter().for_each(|command| self.sounds.note(*command, self.sender.serial(), frame, status));
        self.has_history = true;
        if frame != NOW {
            self.scheduled += commands.len() as u64;
            return Ok(());
        }
        for command in commands {
            match *command {
                Command::Set { register, value } if banks.has(Kind::Register, register) => {
                    self.written.insert(register, (self.sender.serial(), (value + 0.5) as u8));
                }
                Command::Pause(subject) => self.pauses.push((self.sender.serial(), subject, true)),
                Command::Resume(subject) => self.pauses.push((self.sender.serial(), subject, false)),
                Command::Silence { sequence, part, silent } => {
                    self.silenced.retain(|other| *other != (sequence, part));
                    self.silenced.extend(silent.then_some((sequence, part)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Sends all of `cues` or none, and gives the serial of the last.
    pub(super) fn send_cues(&mut self, cues: &[Cue], status: &Status) -> Result<u64> {
        let ((taken, waiting), count) = (status.cues, cues.len() as u64);
        if self.cued - taken + waiting + count > MAX_CUES as u64 {
            return Err(Error::new(ErrorKind::Full, "too many calls are waiting for their beats"));
        }
        self.sender.post_all(&mut cues.iter().map(|cue| Change::Cue(*cue)))?;
        for &Cue { command, .. } in cues {
            if let Command::Play { sound, handle, emitter, options } = command {
                // Until the renderer has seen it, it is as one that waits for a grid.
                let options = PlayOptions { next: Some(Grid::End), ..options };
                self.sounds.note(Command::Play { sound, handle, emitter, options }, self.sender.serial(), NOW, status);
            }
        }
        (self.cued, self.has_history) = (self.cued + count, true);
        Ok(self.sender.serial())
    }

    /// Makes sure that the next change will be posted.
    pub(super) fn reserve(&self, is_job: bool) -> Result<()> {
        if is_job && self.jobs == MAX_JOBS {
            return Err(Error::new(ErrorKind::Full, "too many saves, restores and loads are waiting for the renderer"));
        }
        self.sender.reserve(1)
    }

    /// Whether the queue is at most half full.
    pub(super) fn has_room_to_spare(&self) -> bool {
        self.sender.reserve(2 * self.schedule_capacity as usize).is_ok()
    }

    /// Gives the change's serial.
    pub(super) fn post(&mut self, change: Change) -> Result<u64> {
        let is_job = matches!(change, Change::Job(_));
        self.reserve(is_job)?;
        self.sender.post(change)?;
        self.jobs += usize::from(is_job);
        Ok(self.sender.serial())
    }

    pub(super) fn acknowledge(&mut self, status: &Status) {
        self.sender.acknowledge(status.seen);
        self.sounds.acknowledge(status);
        self.pauses.drain(..self.pauses.partition_point(|(serial, ..)| *serial <= status.seen));
    }

    /// How many of the calls that are never refused are waiting.
    pub(super) fn logged(&self) -> usize {
        self.sender.logged()
    }

    /// That of the last call.
    #[cfg(feature = "attach")]
    pub(super) fn serial(&self) -> u64 {
        self.sender.serial()
    }

    /// Whether a tool's call would leave the game plenty of room for its own.
    #[cfg(feature = "attach")]
    pub(super) fn has_room_for_tools(&self) -> bool {
        /// Far more than wait while the renderer runs.
        const MOST_LOGGED: usize = 1 << 15;
        self.has_room_to_spare() && self.jobs < MAX_JOBS / 8 && self.logged() < MOST_LOGGED
    }

    pub(super) fn job_is_back(&mut self) {
        self.jobs -= 1;
    }

    /// A save is to be restored. Its sounds keep their handles, which may be another run's.
    pub(super) fn note_restore(&mut self, highest: Option<Handle>) {
        self.last_handle = self.last_handle.max(highest.map_or(0, |handle| handle.0.min(u64::MAX / 2)));
        self.has_history = true;
        self.written.clear();
    }

    /// What was written to a register since `status`.
    pub(super) fn unseen_write(&self, register: NameId, status: &Status) -> Option<u8> {
        self.written.get(&register).filter(|(serial, _)| *serial > status.seen).map(|(_, value)| *value)
    }

    /// Whether the last word on it that the renderer has not seen is a pause.
    pub(super) fn unseen_pause(&self, subject: Subject) -> Option<bool> {
        self.pauses.iter().rev().find(|(_, other, _)| *other == subject).map(|(.., is_paused)| *is_paused)
    }

    pub(super) fn has_history(&self) -> bool {
        self.has_history
    }

    /// The commands that would silence again the parts that are silenced.
    pub(super) fn silences(&self) -> impl Iterator<Item = Command> {
        self.silenced.iter().map(|&(sequence, part)| Command::Silence { sequence, part, silent: true })
    }
}
