//! What the game does to a piece that it has started, other than writing registers.

use dalsegno_format::bank::{Bank, Kind};
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::name::{Name, NameId};
use dalsegno_lang::Checks;

use super::code::Piece;
use super::relations::{Arrival, arrivals_at};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Call {
    Stop,
    Switch(NameId),
    Interject(NameId),
    Goto(NameId),
    Pause(NameId),
    Resume(NameId),
}

impl Call {
    /// Those that the project says that the game makes.
    pub fn stated(checks: &Checks) -> Vec<Self> {
        let kinds = [
            (&checks.switch, Self::Switch as fn(NameId) -> Self),
            (&checks.call, Self::Interject),
            (&checks.goto, Self::Goto),
            (&checks.pause, Self::Pause),
            (&checks.pause, Self::Resume),
        ];
        kinds.into_iter().flat_map(|(names, call)| names.iter().map(move |name| call(NameId::of(name)))).collect()
    }

    pub fn arrivals(self, bank: &Bank) -> Vec<Arrival> {
        match self {
            Self::Switch(to) => arrivals_at(bank, to, &[]),
            Self::Interject(name) => Vec::from_iter(bank.find(Kind::Sequence, name).map(Arrival::once)),
            _ => Vec::new(),
        }
    }

    pub fn command(self, bank: &Bank, on: Piece) -> Command {
        let name = on.name(bank).id();
        match self {
            Self::Stop => Command::Stop { subject: Subject::Name(name), fade: None },
            Self::Switch(to) => Command::Switch { player: Some(name), switch: Switch { to, ..Switch::default() } },
            Self::Interject(sequence) => Command::Call { player: Some(name), sequence },
            Self::Goto(label) => Command::Goto { player: Some(name), label },
            Self::Pause(name) => Command::Pause(Subject::Name(name)),
            Self::Resume(name) => Command::Resume(Subject::Name(name)),
        }
    }

    /// As a timeline has it.
    pub fn line(self, bank: &Bank, on: Piece) -> String {
        let (player, named) = (word(on.name(bank)), |id| word_for(bank, id));
        match self {
            Self::Stop => format!("stop {player}"),
            Self::Switch(to) => format!("switch {} in {player}", named(to)),
            Self::Interject(sequence) => format!("call {} in {player}", named(sequence)),
            Self::Goto(label) => format!("goto {} in {player}", named(label)),
            Self::Pause(name) => format!("pause {}", named(name)),
            Self::Resume(name) => format!("resume {}", named(name)),
        }
    }
}

/// A name as a timeline spells it.
pub fn word(name: &Name) -> String {
    match name.text().chars().all(|it| it.is_alphanumeric() || it == '_') {
        true => name.to_string(),
        false if !name.text().contains(|it: char| it == '"' || it == '.' || it.is_control()) => format!("\"{name}\""),
        false => format!("#{:016x}", name.id().0),
    }
}

fn word_for(bank: &Bank, id: NameId) -> String {
    let labels = bank.sequences.iter().flat_map(|sequence| &sequence.markers).map(|marker| &marker.name);
    let mut names = Piece::all(bank).map(|it| it.name(bank)).chain(bank.buses.iter().map(|it| &it.name)).chain(labels);
    names.find(|name| name.id() == id).map_or_else(|| format!("#{:016x}", id.0), word)
}
