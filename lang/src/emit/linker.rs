//! What all the scripts of a bank share while they are compiled.

use std::collections::{HashMap, HashSet};

use dalsegno_format::bank::{Contents, Index, Marker, Register, Script};

use crate::names::{Names, Table, Thing};
use crate::outline::{MAIN, Outline};
use crate::report::{Report, Ruler};
use crate::syntax::{Kind, Statement};
use crate::{Compiled, Owner, Reach, Registers};

/// One owner's statements, parsed and outlined.
pub struct Unit<'a> {
    pub owner: Owner,
    pub ruler: Ruler,
    pub statements: Vec<Statement<'a>>,
    pub outline: Outline,
}

impl Unit<'_> {
    /// The labels of one thread, in order.
    pub fn labels(&self, thread: usize) -> impl Iterator<Item = &str> {
        self.statements.iter().zip(&self.outline.links).filter_map(move |(statement, links)| match &statement.kind {
            Kind::Label(name) if links.thread == thread => Some(name.text),
            _ => None,
        })
    }
}

/// What a name has to be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wanted {
    Anything,
    OneOf(&'static [Thing]),
    /// A label that a `goto` in this thread can reach.
    Jump(Owner, usize),
    /// A label of this sequence, or else of any.
    Label(Option<Index>),
    /// A sequence with the label that is this symbol.
    Bearing(Index),
}

/// The bank, and what is known of every script in it.
pub struct Linker<'a> {
    pub bank: &'a mut Contents,
    pub names: Names,
    pub registers: Registers,
    pub report: Report,
    pub reach: Reach,
    pub by_sequence: HashMap<Index, &'a Unit<'a>>,
    /// The labels of every sequence.
    pub labels: Table,
    /// Lists whose every name has passed a check, so that a long list is read once however often it is used.
    pub checked: HashSet<(Index, Wanted)>,
    /// For a list of pitch maps' names, the list of their indices.
    pub map_lists: HashMap<Index, Index>,
}

impl<'a> Linker<'a> {
    pub fn new(bank: &'a mut Contents, names: Names, registers: Registers, units: &'a [Unit], report: Report) -> Self {
        let (mut by_sequence, mut labels) = (HashMap::new(), Table::default());
        for unit in units {
            if let Owner::Sequence(index) = unit.owner {
                by_sequence.insert(index, unit);
                unit.labels(MAIN).for_each(|label| _ = labels.intern(label));
            }
        }
        let (reach, checked, map_lists) = Default::default();
        Self { bank, names, registers, report, reach, by_sequence, labels, checked, map_lists }
    }

    /// Gives a unit's owner its script. Labels and chords alone need none.
    pub fn add(&mut self, unit: &Unit, script: Script, mut markers: Vec<Marker>) {
        let has_commands = unit.statements.iter().any(|it| !matches!(it.kind, Kind::Label(_) | Kind::Chord(_)));
        let index = has_commands.then_some(self.bank.scripts.len() as Index);
        if has_commands {
            self.bank.scripts.push(script);
        } else {
            markers.iter_mut().for_each(|marker| marker.pc = 0);
        }
        match unit.owner {
            Owner::Sequence(owner) => {
                let sequence = &mut self.bank.sequences[owner as usize];
                (sequence.script, sequence.markers) = (index, markers);
                let chord = |it: &Statement| {
                    if let Kind::Chord(tones) = it.kind { Some((it.tick.unwrap_or(0), tones)) } else { None }
                };
                sequence.chords = unit.statements.iter().filter_map(chord).collect();
            }
            Owner::Player(owner) => self.bank.players[owner as usize].script = index,
            Owner::Sound(owner) => self.bank.sounds[owner as usize].script = index,
        }
    }

    /// Adds the symbols and registers that the scripts brought.
    pub fn finish(self) -> Compiled {
        self.bank.symbols = self.names.symbols.names().to_vec();
        let by_use = &self.names.registers.names()[self.bank.registers.len()..];
        self.bank.registers.extend(by_use.iter().map(|name| Register { name: name.clone(), ..Register::default() }));
        Compiled { messages: self.report.messages, reach: self.reach }
    }
}
