//! Puts the conductor's hashes, places and reasons back into words.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Index, Sequence};
use dalsegno_format::event::{BankSerial, Caption, CodePlace, Fault, Reason};
use dalsegno_format::name::{Name, NameId};

use crate::name::Id;

/// Names of the game's own that are remembered. Past this many, new ones are shown by their hashes.
const MAX_GAME_NAMES: usize = 1 << 16;

/// What a name stands for. Names that differ only in case share a hash, so each kind keeps its own spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is its name")]
pub enum Kind {
    Register,
    Sound,
    Sequence,
    Player,
    Bus,
    Snapshot,
    Marker,
    Symbol,
    Emitter,
    Knob,
    Part,
    Instrument,
    Language,
}

impl Kind {
    const ALL: [Self; 13] = {
        use Kind::*;
        [Register, Sound, Sequence, Player, Bus, Snapshot, Marker, Symbol, Emitter, Knob, Part, Instrument, Language]
    };

    /// The word for it in a message.
    pub fn noun(self) -> &'static str {
        [
            "register",
            "sound",
            "sequence",
            "player",
            "bus",
            "snapshot",
            "label",
            "name",
            "emitter",
            "setting",
            "part",
            "instrument",
            "language",
        ][self as usize]
    }

    /// A bank's names of this kind. Any sequence can be a player.
    pub fn names(self, bank: &Bank) -> Vec<&Name> {
        let sequences = bank.sequences.iter().map(|sequence| &sequence.name);
        match self {
            Self::Register => bank.registers.iter().map(|register| &register.name).collect(),
            Self::Sound => bank.sounds.iter().map(|sound| &sound.name).collect(),
            Self::Sequence => sequences.collect(),
            Self::Player => sequences.chain(bank.players.iter().map(|player| &player.name)).collect(),
            Self::Bus => bank.buses.iter().map(|bus| &bus.name).collect(),
            Self::Snapshot => bank.snapshots.iter().map(|snapshot| &snapshot.name).collect(),
            Self::Marker => bank.sequences.iter().flat_map(|s| &s.markers).map(|marker| &marker.name).collect(),
            Self::Symbol => bank.symbols.iter().collect(),
            Self::Emitter => Vec::new(),
            Self::Language => bank.dialogue.languages.iter().chain(bank.speech.iter().map(|it| &it.language)).collect(),
            Self::Part => bank.sequences.iter().flat_map(|it| &it.parts).map(|part| &part.name).collect(),
            Self::Instrument => bank.instruments.iter().map(|instrument| &instrument.name).collect(),
            Self::Knob => bank.indexes.knobs.iter().flatten().map(|knob| &knob.name).collect(),
        }
    }

    pub(crate) fn all_names(bank: &Bank) -> impl Iterator<Item = (Self, &Name)> {
        Self::ALL.into_iter().flat_map(|kind| kind.names(bank).into_iter().map(move |name| (kind, name)))
    }
}

/// All that is needed to explain an event.
#[derive(Debug, Default)]
pub struct Words {
    /// These outlive their banks, as events do.
    of_banks: HashMap<(Kind, NameId), String>,
    of_game: HashMap<NameId, String>,
    banks: BTreeMap<BankSerial, Arc<Bank>>,
}

impl Words {
    /// Learns a bank's names, scripts and samples.
    pub fn add_bank(&mut self, serial: BankSerial, bank: &Arc<Bank>) {
        self.of_banks.extend(Kind::all_names(bank).map(|(kind, name)| ((kind, name.id()), name.text().to_owned())));
        self.banks.insert(serial, bank.clone());
    }

    /// Lets a bank go. Its names are kept.
    pub fn drop_bank(&mut self, serial: BankSerial) {
        self.banks.remove(&serial);
    }

    /// Lets go of all but the last two builds of each bank, each of which holds its audio.
    pub fn drop_old_builds(&mut self) {
        let names: Vec<_> = self.banks.iter().map(|(serial, bank)| (*serial, bank.about.name.id())).collect();
        self.banks
            .retain(|own, bank| names.iter().filter(|it| it.0 > *own && it.1 == bank.about.name.id()).count() < 2);
    }

    /// Learns a name that the game used.
    pub fn remember(&mut self, id: NameId, text: &str) {
        if self.of_game.len() < MAX_GAME_NAMES {
            self.of_game.entry(id).or_insert_with(|| text.to_owned());
        }
    }

    pub(crate) fn forget(&mut self, id: NameId) {
        self.of_game.remove(&id);
    }

    /// A name as it was written, if it is known.
    pub fn text(&self, kind: Kind, id: NameId) -> Option<&str> {
        let of_banks = std::iter::once(kind).chain(Kind::ALL).find_map(|kind| self.of_banks.get(&(kind, id)));
        of_banks.or_else(|| self.of_game.get(&id)).map(String::as_str)
    }

    /// A name as it was written, or else its hash.
    pub fn name(&self, kind: Kind, id: NameId) -> String {
        self.show_name(kind, id).to_string()
    }

    /// A bank that has been learnt.
    pub fn bank(&self, serial: BankSerial) -> Option<&Arc<Bank>> {
        self.banks.get(&serial)
    }

    /// The sequence of this name in the newest bank that has one.
    pub fn sequence(&self, id: NameId) -> Option<&Sequence> {
        self.banks.values().rev().flat_map(|bank| &bank.sequences).find(|sequence| sequence.name.id() == id)
    }

    /// A sample's path in its project.
    pub fn sample(&self, bank: BankSerial, sample: Index) -> Option<&str> {
        Some(&self.bank(bank)?.samples.get(sample as usize)?.name)
    }

    /// A line's speaker and text.
    pub fn caption(&self, Caption { bank, line, language }: Caption) -> Option<[&str; 2]> {
        let line = self.bank(bank)?.dialogue.lines.get(line as usize)?;
        Some([&line.speaker, line.text(language)])
    }

    /// The name of one of a sample's markers. Its letter case may matter to the game, so it is not found by its hash.
    pub fn sample_marker(&self, (bank, sample): (BankSerial, Index), number: u32) -> Option<&str> {
        Some(self.bank(bank)?.markers_of(sample).get(number as usize)?.1.text())
    }

    /// Where a statement was written, and its text.
    pub fn source(&self, place: CodePlace) -> Option<String> {
        self.show_source(place).map(|source| source.to_string())
    }

    /// Why something happened.
    pub fn reason(&self, reason: Reason) -> String {
        self.show_reason(reason).to_string()
    }

    /// What went wrong.
    pub fn fault(&self, fault: Fault) -> String {
        self.show_fault(fault).to_string()
    }
}

/// The same texts with no allocation, for polling.
impl Words {
    pub(crate) fn show_name(&self, kind: Kind, id: NameId) -> impl Display {
        fmt::from_fn(move |f| match self.text(kind, id) {
            Some(text) => f.write_str(text),
            None => write!(f, "{:?}", Id(id)),
        })
    }

    pub(crate) fn show_source(&self, place: CodePlace) -> Option<impl Display> {
        let bank = self.bank(place.bank)?;
        let script = bank.scripts.get(place.script as usize)?;
        let source = script.source_at(place.pc)?;
        let file = script.files.get(source.file as usize)?;
        Some(fmt::from_fn(move |f| {
            let Some(track) = source.track else {
                return write!(f, "{file}:{}:{}: {}", source.line, source.column, source.text);
            };
            // A stem has no tracks.
            if track == 0 { write!(f, "{file}") } else { write!(f, "{file}, track {track}") }?;
            let sequence = bank.sequences.iter().find(|sequence| sequence.script == Some(place.script));
            if let Some(at) = sequence.zip(source.tick).map(|(sequence, tick)| sequence.time.bar_beat(tick)) {
                write!(f, ", {}:{}", at.bar, at.beat)?;
            }
            write!(f, ": {}", source.text)
        }))
    }

    pub(crate) fn show_reason(&self, reason: Reason) -> impl Display {
        let name = move |kind, id| self.show_name(kind, id);
        fmt::from_fn(move |f| match reason {
            Reason::Game => f.write_str("the game asked"),
            Reason::Script(readings) => {
                f.write_str("a script asked")?;
                readings.iter().enumerate().try_for_each(|(index, (id, value))| {
                    write!(f, ", {}{} = {value}", if index == 0 { "with " } else { "" }, name(Kind::Register, id))
                })
            }
            Reason::Finished => f.write_str("it ran to its end"),
            Reason::Stopped => f.write_str("it was stopped"),
            Reason::SwitchedTo(id) => write!(f, "its player switched to {}", name(Kind::Sequence, id)),
            Reason::Restored => f.write_str("a save was restored, or its bank was reloaded"),
            Reason::Loop => f.write_str("a loop went round"),
            Reason::PickedBy(id) => write!(f, "picked by {}", name(Kind::Sound, id)),
            Reason::Polyphony(limit) => write!(f, "the sound's polyphony is {limit}"),
            Reason::BusPolyphony(id, limit) => write!(f, "the polyphony of bus {} is {limit}", name(Kind::Bus, id)),
            Reason::Voices(limit) => write!(f, "all {limit} voices are in use"),
            Reason::Cooldown => f.write_str("the sound's cooldown has not passed"),
            Reason::Speaking(id) => write!(f, "{} speaks one line at a time", name(Kind::Emitter, id)),
            Reason::Full => f.write_str("the engine has no room to keep track of it"),
        })
    }

    pub(crate) fn show_fault(&self, fault: Fault) -> impl Display {
        fmt::from_fn(move |f| match fault {
            Fault::Spin => f.write_str("a script spins, looping with no time passing, and was stopped"),
            Fault::Unknown(kind, id) => write!(f, "there is no {kind} named `{}`", self.show_name(Kind::Symbol, id)),
            Fault::Full(kind) => write!(f, "the engine has no room for more {kind}"),
        })
    }
}
