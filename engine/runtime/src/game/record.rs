//! Records the game's calls, with the frames on which they landed, as a timeline.

use std::collections::VecDeque;
use std::fmt::Write;

use dalsegno_core::conductor::Conductor;
use dalsegno_core::output::Output;
use dalsegno_format::bank::Bank;
use dalsegno_format::command::Command;
use dalsegno_format::event::{BankSerial, Event};
use dalsegno_format::run::Run;
use dalsegno_format::save::Save;
use rtrb::{Consumer, RingBuffer};

use super::{Engine, State, script};
use crate::channel::Action;
use crate::render::{Done, Job, Log, Stage};
use crate::streaming::Streams;
use crate::words::Words;
use crate::{Error, ErrorKind, Result};

/// The log is emptied before each call, so it needs room only for those that can be waiting: a queue of them, a
/// schedule of them, and this many writes.
const WRITES: usize = 8192;

pub(super) struct Recording {
    text: String,
    log: Consumer<(u64, Done)>,
    /// The lines of calls that are not commands, by serial, until the renderer says when they landed.
    expected: VecDeque<(u64, String)>,
    /// The engine's frame on which it began, once it has.
    origin: Option<u64>,
    /// How many jobs must come back before it has begun.
    jobs_ahead: usize,
    last_frame: u64,
    has_gap: bool,
}

impl Recording {
    pub(super) fn expect(&mut self, serial: u64, line: String) {
        self.expected.push_back((serial, line));
    }

    pub(super) fn write_log(&mut self, words: &Words) {
        while self.origin.is_some()
            && let Ok((frame, done)) = self.log.pop()
        {
            match done {
                Done::Command(command) => self.write(frame, &script::command_line(&command, words)),
                Done::Other(serial) => {
                    if let Some((_, line)) = self.expected.pop_front_if(|(expected, _)| *expected == serial) {
                        self.write(frame, &line);
                    }
                }
                Done::Gap => self.has_gap = true,
            }
        }
    }

    fn write(&mut self, frame: u64, line: &str) {
        self.last_frame = frame;
        writeln!(self.text, "{frame}f {line}").ok();
    }
}

/// A fresh conductor has nothing to say while its banks are put in.
struct Unheard;

impl Output for Unheard {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, _: &Event) {}
}

/// Where a recording's stage came from.
pub(super) struct Beginning<'a> {
    pub origin: u64,
    pub save: Option<&'a Save>,
    /// Banks that only the old stage was still using.
    pub left_behind: &'a [BankSerial],
}

impl Engine {
    /// Starts to record a timeline that `dalsegno render` turns into the very samples that the player hears.
    ///
    /// Started in mid-game it begins with a save, from which the live audio also goes on. That dips the sound for a
    /// few milliseconds and cuts the reverb's tail.
    pub fn record(&self) -> Result<()> {
        let config = self.shared().lock().config.clone();
        let mut stage = Stage::new(&config, Streams::default());
        let (producer, log) = RingBuffer::new(config.queue as usize + config.scheduled() + WRITES);
        let mut state = self.shared().lock();
        if state.recording.is_some() {
            return Err(Error::new(ErrorKind::Recording, "a recording is already being made"));
        }
        let (text, expected) = (script::heading(&config), VecDeque::new());
        let mut recording =
            Recording { text, log, expected, origin: None, jobs_ahead: state.jobs, last_frame: 0, has_gap: false };
        for loaded in state.current_banks() {
            stage.conductor.install(loaded.linked.clone(), &mut Unheard);
            recording.write(0, &script::load_line(loaded));
        }
        for &(sequence, part) in &state.silenced {
            let command = Command::Silence { sequence, part, silent: true };
            stage.conductor.command(command, &mut Unheard);
            recording.write(0, &script::command_line(&command, &state.words));
        }
        let left_behind = state.banks.iter().filter(|old| !old.current).map(|old| old.linked.serial).collect();
        let save = state.has_history.then(|| Conductor::empty_save(&config.capacities()));
        let job = Job::Record { stage, save, log: Some(Log(producer)), left_behind };
        state.post(Action::Job(Box::new(job)), || None)?;
        state.recording = Some(recording);
        Ok(())
    }

    /// Takes the text that has been recorded since the last time, so that a long recording can go to a file as it
    /// grows. The pieces, with that of [`Self::stop_recording`], make one timeline.
    pub fn take_recording(&self) -> Result<String> {
        let mut state = self.shared().lock();
        let recording = state.recording.as_mut().ok_or_else(not_recording)?;
        if recording.has_gap {
            return Err(gap());
        }
        Ok(std::mem::take(&mut recording.text))
    }

    /// Ends the recording at the last frame that has been rendered, and gives its text.
    pub fn stop_recording(&self) -> Result<String> {
        let mut state = self.shared().lock();
        let mut recording = state.recording.take().ok_or_else(not_recording)?;
        // Were this refused, the renderer would only go on filling a log that nobody reads.
        state.post(Action::Job(Box::new(Job::StopRecording(None))), || None).ok();
        if recording.has_gap {
            return Err(gap());
        }
        let rendered = recording.origin.map_or(0, |origin| state.status.get().rendered.saturating_sub(origin));
        recording.write(rendered.max(recording.last_frame), "end");
        Ok(recording.text)
    }
}

impl State {
    /// Counts off a job that has come back, which may be the one that began the present recording.
    pub(super) fn follow_recording(&mut self, beginning: Option<Beginning>) {
        for &serial in beginning.iter().flat_map(|beginning| beginning.left_behind) {
            self.retire(serial);
        }
        let Some(recording) = self.recording.as_mut().filter(|recording| recording.origin.is_none()) else { return };
        if recording.jobs_ahead > 0 {
            recording.jobs_ahead -= 1;
        } else if let Some(Beginning { origin, save, .. }) = beginning {
            recording.origin = Some(origin);
            writeln!(recording.text, "// Frame 0 was the engine's frame {origin}.").ok();
            if let Some(save) = save {
                recording.write(0, &script::restore_line(&save.to_bytes(), true));
            }
        }
    }
}

fn not_recording() -> Error {
    Error::new(ErrorKind::Recording, "no recording is being made")
}

fn gap() -> Error {
    Error::new(ErrorKind::Recording, "calls came faster than they could be recorded; a larger `queue` would help")
}
