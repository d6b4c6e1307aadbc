//! Puts the conductor's hashes, places and reasons back into words.

use std::collections::HashMap;
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Contents, Index};
use dalsegno_format::event::{BankSerial, CodePlace, Fault, Reason};
use dalsegno_format::name::{Name, NameId};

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
}

impl Kind {
    const ALL: [Self; 9] = {
        use Kind::*;
        [Register, Sound, Sequence, Player, Bus, Snapshot, Marker, Symbol, Emitter]
    };

    /// The word for it in a message.
    pub fn noun(self) -> &'static str {
        ["register", "sound", "sequence", "player", "bus", "snapshot", "label", "name", "emitter"][self as usize]
    }

    /// A bank's names of this kind. Any sequence can be a player.
    pub fn names(self, bank: &Contents) -> Vec<&Name> {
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
        }
    }

    pub(crate) fn all_names(bank: &Contents) -> impl Iterator<Item = (Self, &Name)> {
        Self::ALL.into_iter().flat_map(|kind| kind.names(bank).into_iter().map(move |name| (kind, name)))
    }
}

/// All that is needed to explain an event.
#[derive(Debug, Default)]
pub struct Words {
    /// These outlive their banks, as events do.
    of_banks: HashMap<(Kind, NameId), String>,
    of_game: HashMap<NameId, String>,
    banks: HashMap<BankSerial, Arc<Bank>>,
}

impl Words {
    /// Learns a bank's names, scripts and samples.
    pub fn add_bank(&mut self, serial: BankSerial, bank: &Arc<Bank>) {
        self.of_banks.extend(Kind::all_names(bank).map(|(kind, name)| ((kind, name.id()), name.text().to_owned())));
        self.banks.insert(serial, bank.clone());
    }

    pub(crate) fn drop_bank(&mut self, serial: BankSerial) {
        self.banks.remove(&serial);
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
        self.text(kind, id).map_or_else(|| format!("{:?}", crate::Id(id)), str::to_owned)
    }

    /// A sample's path in its project.
    pub fn sample(&self, bank: BankSerial, sample: Index) -> Option<&str> {
        Some(&self.banks.get(&bank)?.samples.get(sample as usize)?.name)
    }

    /// Where a statement was written, and its text.
    pub fn source(&self, place: CodePlace) -> Option<String> {
        let bank = self.banks.get(&place.bank)?;
        let script = bank.scripts.get(place.script as usize)?;
        let source = script.source_at(place.pc)?;
        let file = script.files.get(source.file as usize)?;
        let Some(track) = source.track else {
            return Some(format!("{file}:{}:{}: {}", source.line, source.column, source.text));
        };
        let sequence = bank.sequences.iter().find(|sequence| sequence.script == Some(place.script));
        let position = sequence.zip(source.tick).map(|(sequence, tick)| sequence.time.bar_beat(tick));
        let position = position.map(|at| format!(", {}:{}", at.bar, at.beat)).unwrap_or_default();
        Some(format!("{file}, track {track}{position}: {}", source.text))
    }

    /// Why something happened.
    pub fn reason(&self, reason: Reason) -> String {
        match reason {
            Reason::Game => "the game asked".into(),
            Reason::Script(readings) => {
                let read = readings.iter().map(|(id, value)| format!("{} = {value}", self.name(Kind::Register, id)));
                match read.collect::<Vec<_>>().join(", ") {
                    read if read.is_empty() => "a script asked".into(),
                    read => format!("a script asked, with {read}"),
                }
            }
            Reason::Finished => "it ran to its end".into(),
            Reason::Stopped => "it was stopped".into(),
            Reason::SwitchedTo(id) => format!("its player switched to {}", self.name(Kind::Sequence, id)),
            Reason::Restored => "a save was restored, or its bank was reloaded".into(),
            Reason::Loop => "a loop went round".into(),
            Reason::PickedBy(id) => format!("picked by {}", self.name(Kind::Sound, id)),
            Reason::Polyphony(limit) => format!("the sound's polyphony is {limit}"),
            Reason::BusPolyphony(id, limit) => format!("the polyphony of bus {} is {limit}", self.name(Kind::Bus, id)),
            Reason::Voices(limit) => format!("all {limit} voices are in use"),
            Reason::Cooldown => "the sound's cooldown has not passed".into(),
            Reason::Speaking(id) => format!("{} speaks one line at a time", self.name(Kind::Emitter, id)),
            Reason::Full => "the engine has no room to keep track of it".into(),
        }
    }

    /// What went wrong.
    pub fn fault(&self, fault: Fault) -> String {
        match fault {
            Fault::Spin => "a script spins, looping with no time passing, and was stopped".into(),
            Fault::Unknown(kind, id) => format!("there is no {kind} named `{}`", self.name(Kind::Symbol, id)),
            Fault::Full(kind) => format!("the engine has no room for another {kind}"),
        }
    }
}
