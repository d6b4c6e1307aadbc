//! Standard MIDI files: read without losing a note, and arranged into sequences.

mod arrange;
mod channel;
mod clock;
mod controllers;
mod describe;
mod emidi;
mod file;
mod loops;
mod merge;
mod notes;
mod order;
mod parameters;
pub(crate) mod seq;
mod state;
mod sysex;
#[cfg(test)]
mod tests;
mod track;

use std::path::Path;

use dalsegno_format::bank::Sequence;
use dalsegno_format::time::{QUARTER, Tick, Unit};
use midly::MidiMessage;

pub use self::arrange::{Arrangement, arrange};
pub use self::controllers::Controllers;
pub use self::describe::{Description, describe};
pub use self::file::{is_midi, parse};
pub use self::loops::LoopControllers;
use crate::{Message, text};

/// The largest MIDI file: some eight million notes.
pub const MAX_BYTES: u64 = 64 << 20;

/// The most tracks in a file. The largest orchestral templates have about half as many.
pub const MAX_TRACKS: usize = 4096;

/// The most ports that a file's notes may use, because a channel's number is one byte.
pub const MAX_PORTS: usize = 16;

/// The endings of MIDI files' names.
pub const EXTENSIONS: &[&str] = &["mid", "midi", "smf", "kar", "rmi", "seq"];

/// A MIDI file as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Midi {
    /// The file, as messages name it.
    pub name: String,
    /// Present for an RMID file that carries instruments, which [`crate::instrument::read`] reads.
    pub own_instruments: Option<OwnInstruments>,
    format: u16,
    division: Division,
    tracks: Vec<Track>,
}

/// How a file numbers the instruments that it carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnInstruments {
    /// What its music adds to their bank numbers, if it says.
    pub bank_offset: Option<u16>,
}

impl Midi {
    /// Its resolution, unless it counts in timecode.
    pub fn ticks_per_quarter(&self) -> Option<u16> {
        match self.division {
            Division::PerQuarter(ticks) => Some(ticks),
            Division::Timecode { .. } => None,
        }
    }
}

/// What a file's ticks measure.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Division {
    PerQuarter(u16),
    /// 29 frames a second stands for 29.97.
    Timecode {
        frames_per_second: u8,
        per_frame: u8,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Track {
    name: String,
    events: Vec<Event>,
    end: u64,
}

#[derive(Clone, Debug, PartialEq)]
struct Event {
    /// In the file's ticks, from the start of the file.
    time: u64,
    kind: EventKind,
}

#[derive(Clone, Debug, PartialEq)]
enum EventKind {
    Channel { port: u16, channel: u8, message: MidiMessage },
    System { port: u16, message: sysex::System },
    Tempo { micros_per_quarter: u32 },
    Meter { numerator: u8, denominator: u8 },
    Text(TextKind, Box<str>),
}

/// The meta-events that may hold a command or a label. Lyrics and names never do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TextKind {
    /// Meta-event 6.
    Marker,
    /// Meta-event 7.
    Cue,
    /// Meta-event 1.
    Text,
}

/// A marker, cue or text event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEvent {
    /// An index into the files that were arranged.
    pub file: usize,
    /// From 1.
    pub track: usize,
    /// Where it stands.
    pub tick: Tick,
    /// Which meta-event it was.
    pub kind: TextKind,
    /// Decoded and tidied; never empty.
    pub text: String,
}

/// What a project says about a sequence's MIDI files.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Beats before bar 1.
    pub pickup_beats: f64,
    /// Quarter notes a minute, in place of the files' tempo map.
    pub tempo: Option<f64>,
    /// Numerator and denominator, in place of the files' time signatures.
    pub meter: Option<(u8, u8)>,
    /// Which controllers mark loops.
    pub loops: LoopControllers,
}

/// Reads a MIDI file. Whatever had to be skipped or mended is added to `warnings`.
pub fn read(path: &Path, warnings: &mut Vec<Message>) -> Result<Midi, Message> {
    parse(&path.display().to_string(), &text::read_bytes(path, MAX_BYTES)?, warnings)
}

/// DAWs often end a track a few ticks late. Less than this, a 32nd note, does not earn another beat.
const OVERHANG: Tick = QUARTER / 8;

/// Rounds the End of Track up to a beat, and to one at least. An overhang in which a note begins is not ignored.
pub fn whole_beats(sequence: &Sequence) -> Tick {
    let last_onset = sequence.notes.last().map_or(0, |note| note.tick);
    let inside = (sequence.end - OVERHANG).max(last_onset).max(sequence.time.origin());
    sequence.time.line_after(Unit::Beat, 1, inside)
}

/// Whether a message starts a note.
fn is_strike(message: MidiMessage) -> bool {
    matches!(message, MidiMessage::NoteOn { vel, .. } if vel > 0)
}
