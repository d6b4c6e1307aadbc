//! What the game sends besides commands, and what comes back to be freed.

use std::sync::{Arc, OnceLock};

use crate::feed::FeedReader;
use crate::tap::TapWriter;
use dalsegno_core::link::Linked;
use dalsegno_format::command::Cue;
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_format::save::Save;
use dalsegno_mixer::{Mixer, Rack};

use super::double::Double;
use super::log::Log;
use super::notes::Choice;
use super::report::Gauge;
use super::stage::Stage;
use super::watcher::Watcher;

/// A call that is no command.
pub(crate) enum Change {
    /// A rack comes with the change of banks that needs it, so that both land on one frame.
    Install(Arc<Linked>, Option<Box<Rack>>),
    Remove(BankSerial, Option<Box<Rack>>),
    Cue(Cue),
    RemoveImport(NameId),
    /// Installs a feed.
    Feed(Arc<Linked>, Box<FeedReader>),
    Tap(Box<TapWriter>),
    /// Whether the notes of these parts are to be polled.
    Notes(Choice, bool),
    Rack(Box<Rack>),
    /// Goes back to the game when it is done.
    Job(Box<Job>),
}

/// Work whose parts the game makes beforehand and frees afterwards.
pub(crate) enum Job {
    /// Fills `save`, whose bytes the game then puts into `result`.
    Capture { save: Save, result: Arc<OnceLock<Vec<u8>>> },
    /// The game's own bus settings are restored too only if `everything` is set. Otherwise the buses in `keep` play on.
    Restore { save: Save, everything: bool, keep: Vec<NameId> },
    /// Replaces a bank. The conductor takes `bank`, and the state waits in `spare` meanwhile.
    Reload { bank: Option<Arc<Linked>>, spare: Save, rack: Option<Box<Rack>> },
    /// Copies the state into the double.
    Forecast(Box<Double>),
    /// Installs imports that have had to wait.
    Import(Vec<Arc<Linked>>),
    /// Changes to the layout and the rack of this mixer.
    Speakers(Option<Box<Mixer>>),
    /// Begins a recording.
    Record(Handover),
    /// Takes the log away.
    StopRecording(Option<Log>),
    /// Changes places with the watcher that the renderer has, if any.
    Watch(Option<Box<Watcher>>),
    /// The same for what measures loudness.
    Measure(Option<Gauge>),
}

/// Moves to `stage`, by way of `save` if there is any state to keep, and starts to log. The old stage goes back.
pub(crate) struct Handover {
    /// Counts the engine's recordings.
    pub number: u64,
    pub stage: Box<Stage>,
    pub save: Option<Save>,
    pub log: Option<Log>,
    /// Banks that only the old stage was still using.
    pub left_behind: Vec<BankSerial>,
}

/// What the renderer has let go of its own accord.
pub(crate) enum Retired {
    Bank(Arc<Linked>),
    Feed(Box<FeedReader>),
    Tap(Box<TapWriter>),
    Rack(Box<Rack>),
    Mixer(Box<Mixer>),
    Watcher(#[expect(dead_code, reason = "it comes back only to be freed")] Box<Watcher>),
}
