//! Records the game's calls, with the frames on which they landed, as a timeline.

use std::collections::VecDeque;
use std::fmt::Write;

use super::opened::Opened;
use super::transcript::{Transcript, import_line};
use dalsegno_core::output::Output;
use dalsegno_format::bank::Bank;
use dalsegno_format::event::Event;
use dalsegno_format::run::Run;
use dalsegno_mixer::Layout;
use rtrb::{Consumer, Producer, RingBuffer};

use super::banks::{Banks, Loaded};
use super::outbox::Outbox;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::render::{Done, Handover, Log, MAX_RINGS, Stage};
use crate::stream::Streams;
use crate::timeline::{Call, Setting};
use crate::words::Words;

/// The log is emptied before each call, so it needs room only for those that can be waiting: a queue of them, a
/// schedule of them, and at first this many of the calls that are never refused.
const LOGGED: usize = 2048;

pub(super) struct Recording {
    number: u64,
    transcript: Transcript,
    /// The ring that the renderer is writing, and then the spares that it has been sent.
    log: VecDeque<Consumer<(u64, Done)>>,
    spares: Producer<Producer<(u64, Done)>>,
    /// How many calls the queue and the schedule hold, and how many more the newest ring does.
    queued: usize,
    logged: usize,
    /// The lines of calls that are not commands, by serial, until the renderer says when they landed.
    expected: VecDeque<(u64, String, Option<Opened>)>,
    /// The engine's frame on which it began, once it has.
    origin: Option<u64>,
    last_frame: u64,
    has_gap: bool,
}

/// A fresh conductor has nothing to say while its banks are put in.
struct Unheard;

impl Output for Unheard {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, _: &Event) {}
}

impl Recording {
    /// Makes the memory of a recording, which takes long enough to be done outside the lock.
    pub(super) fn new(config: &Config, speakers: Layout) -> (Self, Handover) {
        let (queued, logged) = (config.queue as usize + config.scheduled(), LOGGED);
        let ((ring, log), (spares, far_end)) = (RingBuffer::new(queued + logged), RingBuffer::new(MAX_RINGS));
        let (log, number, (expected, origin, last_frame, has_gap)) = ([log].into(), 0, Default::default());
        let mut text = format!("// Recorded by Dalsegno {}.\n", env!("CARGO_PKG_VERSION"));
        let settings = [Setting::Version].into_iter().chain(Setting::all_of(config)).chain([Setting::Preload(false)]);
        settings.for_each(|setting| _ = writeln!(text, "{setting}"));
        let mut transcript = Transcript::default();
        transcript.text = text;
        if speakers != config.speakers {
            writeln!(transcript.text, "0f {}", line(Call::Speakers(speakers))).ok();
        }
        let stage = Stage::new(&Config { speakers, ..config.clone() }, Streams::default());
        (
            Self { number, transcript, log, spares, queued, logged, expected, origin, last_frame, has_gap },
            Handover { number, stage, save: None, log: Some(Log::new(ring, far_end)), left_behind: Vec::new() },
        )
    }

    /// Gives the new stage what a save does not hold, as the replay's will be given it.
    pub(super) fn prepare(&mut self, number: u64, handover: &mut Handover, banks: &Banks, outbox: &Outbox) {
        (self.number, handover.number, handover.left_behind) = (number, number, banks.leaving().collect());
        handover.save.take_if(|_| !outbox.has_history());
        for loaded in banks.current() {
            handover.stage.conductor.install(loaded.linked.clone(), &mut Unheard);
            self.write(0, &load_line(loaded));
        }
        for it in banks.imports.current() {
            handover.stage.conductor.install(it.linked.clone(), &mut Unheard);
            self.transcript.attach(0, it.opened.clone());
            self.write(0, &import_line(&it.opened, &banks.words));
        }
        for command in outbox.silences() {
            handover.stage.conductor.command(command, &mut Unheard);
            self.write(0, &Call::Command(command).print(&banks.words));
        }
    }

    /// A handover has come back, which may be this recording's.
    pub(super) fn begin(&mut self, handover: &Handover) {
        if handover.number == self.number {
            let origin = *self.origin.insert(handover.stage.frame());
            writeln!(self.transcript.text, "// Frame 0 was the engine's frame {origin}.").ok();
            if let Some(save) = &handover.save {
                self.write(
                    0,
                    &line(Call::RestoreBytes { save: save.to_bytes().into(), everything: true, keep: Vec::new() }),
                );
            }
        }
    }

    /// Makes room for so many calls that are never refused. The renderer may yet be taking as many that the game has
    /// since overwritten.
    pub(super) fn reserve(&mut self, logged: usize) {
        if 2 * logged > self.logged {
            self.logged = 4 * logged;
            let (ring, far_end) = RingBuffer::new(self.queued + self.logged);
            self.log.push_back(far_end);
            self.spares.push(ring).ok();
        }
    }

    pub(super) fn expect(&mut self, serial: u64, line: String, import: Option<Opened>) {
        self.expected.push_back((serial, line, import));
    }

    pub(super) fn write_log(&mut self, words: &Words) {
        while self.origin.is_some()
            && let Some((frame, done)) = self.log.front_mut().and_then(|ring| ring.pop().ok())
        {
            match done {
                Done::Command(command) => self.write(frame, &Call::Command(command).print(words)),
                Done::Other(serial) => {
                    while let Some((_, line, import)) = self.expected.pop_front_if(|(expected, ..)| *expected == serial)
                    {
                        import.into_iter().for_each(|import| self.transcript.attach(frame, import));
                        self.write(frame, &line);
                    }
                }
                Done::Continued => drop(self.log.pop_front()),
                Done::Gap => self.has_gap = true,
            }
        }
    }

    /// The text since the last time.
    pub(super) fn take(&mut self) -> Result<Transcript> {
        if self.has_gap {
            let message = "calls came faster than they could be recorded";
            return Err(Error::new(ErrorKind::Recording, message));
        }
        Ok(std::mem::take(&mut self.transcript))
    }

    /// The rest of the text, for an engine that has rendered so far.
    pub(super) fn finish(mut self, rendered: u64) -> Result<Transcript> {
        let length = self.origin.map_or(0, |origin| rendered.saturating_sub(origin));
        self.write(length.max(self.last_frame), &line(Call::End));
        self.take()
    }

    fn write(&mut self, frame: u64, line: &str) {
        self.last_frame = frame;
        if !line.is_empty() {
            writeln!(self.transcript.text, "{frame}f {line}").ok();
        }
    }
}

/// For a call that holds its own text.
pub(super) fn line(call: Call) -> String {
    call.print(&Words::default())
}

/// The base of imports has none, since a replay makes its own.
pub(super) fn load_line(loaded: &Loaded) -> String {
    if loaded.linked.slot == dalsegno_core::link::BASE_SLOT {
        return String::new();
    }
    let (name, checksum) = (loaded.linked.about.name.text(), loaded.linked.checksum());
    let path = loaded.opened.path.clone().unwrap_or_else(|| format!("{name}.dsb"));
    line(Call::LoadRecorded { path: path.as_str().into(), name: name.into(), checksum, digits: 0..0 })
}
