//! The messages. None that a game is sent names a file.

use std::ops::Range;

use dalsegno_format::bank::Extents;
use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::{BankSerial, Event};
use dalsegno_format::name::NameId;
use serde::{Deserialize, Serialize};

use super::blocks::{Inventory, Patch};
use crate::inspect::{Overrides, View};

/// Both ends must be of one version, since the messages hold the engine's own types.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The most commands, names, or overrides of one kind, in a request.
pub const MAX_ITEMS: usize = 256;
/// The most bytes that a game takes for one bank, and the most that one area of it may have in memory.
pub const MAX_BANK_BYTES: u64 = 2 << 30;

/// What a tool says first. It never changes, so that any two versions can find that they differ.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    /// [`Self::MAGIC`].
    pub magic: [u8; 8],
    /// [`VERSION`].
    pub version: String,
    /// The game's token.
    pub token: String,
}

impl Hello {
    /// Tells it from what other programs say.
    pub const MAGIC: [u8; 8] = *b"DSGTOOL\0";

    /// That of this version.
    pub fn new(token: &str) -> Self {
        Self { magic: Self::MAGIC, version: VERSION.into(), token: token.into() }
    }
}

/// What the game says to that. Only a welcome may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// It says no more to a stranger.
    WrongToken,
    /// The game's version.
    OtherVersion(String),
    /// Another tool is attached, or the game's calls are not being taken.
    Busy,
    /// The tool is attached.
    Welcome {
        /// What the game calls itself.
        name: String,
        /// Its engine, as the lines of a timeline.
        settings: String,
        /// The first frame that has not been rendered.
        frame: u64,
    },
}

/// What a tool asks of a game.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Request {
    /// Gives a [`Report`]. It has a view if there is a `focus`, and is followed by the output if that is wanted.
    Look { focus: Option<NameId>, wants_output: bool },
    /// Has the commands land together.
    Send(Vec<Command>),
    /// Has one wait for its beat.
    Cue(Cue),
    /// Replaces the overrides.
    Override(Overrides),
    /// Has a [`Landed::Opening`] come among the calls.
    Mark,
    /// Gives the text of those that the game knows.
    Names(Vec<NameId>),
    /// Gives a bank's tables.
    Describe(BankSerial),
    /// Gives a bank's blocks.
    Inventory(BankSerial),
    /// Adds the payload to the bytes that the next load, import or restore takes. An empty one drops them.
    Bytes,
    /// Loads a bank.
    Load(Box<Patch>),
    /// Loads a sound or a sequence.
    Import { name: String, form: Form, bus: Option<NameId>, like: Option<NameId>, looping: Option<bool> },
    /// Unloads a bank or an import.
    Unload(NameId),
    /// Gives a save, once the renderer has made it.
    Save,
    /// Restores one.
    Restore { everything: bool, keep: Vec<NameId> },
    /// Mixes for the layout of this name.
    Speakers(String),
}

/// What an import's bytes are.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Form {
    /// A sequence's file.
    Midi,
    /// Planar 16-bit frames.
    Frames { rate: f64, channels: u8, looped: Option<Range<u32>>, is_feed: bool },
}

/// What a game says to a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// With any bytes that were asked for as the payload.
    Done,
    /// It cannot be done just now, and may be asked again.
    Later,
    /// Why it cannot be done.
    Refused(String),
    /// For [`Request::Look`]. Any output is the payload, as interleaved little-endian floats.
    Report(Box<Report>),
    /// For [`Request::Names`].
    Names(Vec<(NameId, String)>),
    /// For [`Request::Describe`]. The tables are the payload.
    Tables(Extents),
    /// For [`Request::Inventory`].
    Inventory(Inventory),
}

/// How things stand, and what has happened since the last report.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The first frame that has not been rendered.
    pub frame: u64,
    /// The one that the look before asked for.
    pub view: Option<View>,
    /// In the order loaded, without imports.
    pub banks: Vec<Held>,
    /// What has happened.
    pub events: Vec<Event>,
    /// How many more there were no room for.
    pub lost: u64,
    /// The calls that were carried out, the tool's own too, each with its frame.
    pub calls: Vec<(u64, Landed)>,
    /// Whether any of those are missing.
    pub has_gap: bool,
    /// Those of the output.
    pub channels: u8,
}

/// A bank that a game has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// What views and events call it.
    pub serial: BankSerial,
    /// Its name.
    pub name: NameId,
    /// Which build it is.
    pub checksum: u32,
}

/// A call that was carried out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Landed {
    /// Anything that the conductor does.
    Command(Command),
    /// Any other.
    Said(Said),
    /// What brings a new engine to where the game's is on this frame.
    Opening(Vec<Said>),
}

/// A call as a recording has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Said {
    /// What it does to the banks.
    pub topic: Topic,
    /// Its lines, without their time.
    pub text: String,
}

/// What a call does to the banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topic {
    /// Nothing.
    Other,
    /// It loads the bank of this name.
    Load(NameId),
    /// It loads this import.
    Import(NameId),
    /// It unloads either.
    Unload(NameId),
}
