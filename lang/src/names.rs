//! Everything in a bank that a script can name.

use std::collections::HashMap;

use dalsegno_format::bank::{Contents, Index, Knob};
use dalsegno_format::name::{Name, NameId};

use crate::report::Problem;
use crate::syntax::Word;

/// The names of one kind of thing, in the order of its table.
#[derive(Default)]
pub struct Table {
    names: Vec<Name>,
    indices: HashMap<NameId, Index>,
}

impl Table {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a Name>) -> Self {
        let mut table = Self::default();
        for name in names {
            table.push(name.clone());
        }
        table
    }

    fn push(&mut self, name: Name) -> Index {
        let index = *self.indices.entry(name.id()).or_insert(self.names.len() as Index);
        self.names.push(name);
        index
    }

    /// The index of this name, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Index {
        self.get(NameId::of(text)).unwrap_or_else(|| self.push(text.into()))
    }

    pub fn get(&self, id: NameId) -> Option<Index> {
        self.indices.get(&id).copied()
    }

    pub fn has(&self, id: NameId) -> bool {
        self.indices.contains_key(&id)
    }

    pub fn names(&self) -> &[Name] {
        &self.names
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(Name::text)
    }
}

/// A kind of thing that a name's place can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Thing {
    Register,
    Sound,
    Sequence,
    Player,
    Bus,
    Snapshot,
    PitchMap,
    Curve,
    List,
}

impl Thing {
    const ALL: [Self; 9] = [
        Self::Sound,
        Self::Sequence,
        Self::Player,
        Self::Bus,
        Self::Snapshot,
        Self::PitchMap,
        Self::Curve,
        Self::List,
        Self::Register,
    ];

    /// What it is called, the project's table for it, and a statement that uses `NAME` as one.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Register => ("register", "registers", "set NAME 1"),
            Self::Sound => ("sound", "sounds", "play NAME"),
            Self::Sequence => ("sequence", "sequences", "switch NAME"),
            Self::Player => ("player", "players", "start NAME"),
            Self::Bus => ("bus", "buses", "bus NAME 100"),
            Self::Snapshot => ("snapshot", "snapshots", "snapshot NAME"),
            Self::PitchMap => ("pitch map", "pitchmaps", "pitchmap all NAME"),
            Self::Curve => ("curve", "curves", "NAME(x)"),
            Self::List => ("list", "lists", "NAME[i]"),
        }
    }

    /// Such as `sound, sequence or player`.
    pub fn either(things: &[Self]) -> String {
        let words: Vec<_> = things.iter().map(|thing| thing.words().0).collect();
        match words.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
            _ => words.concat(),
        }
    }
}

pub struct Names {
    pub registers: Table,
    pub symbols: Table,
    /// The names of all tracks and stems.
    pub parts: Table,
    /// For each named value, the registers that have it, and its number in each.
    pub values: HashMap<NameId, Vec<(Index, u8)>>,
    /// For each bus.
    pub knobs: Vec<Vec<Knob>>,
    others: [Table; 8],
}

impl Names {
    pub fn of(bank: &Contents) -> Self {
        let mut values = HashMap::<_, Vec<_>>::new();
        for (register, index) in bank.registers.iter().zip(0..) {
            for (name, value) in &register.values {
                values.entry(name.id()).or_default().push((index, *value));
            }
        }
        let mut parts = Table::default();
        bank.sequences.iter().flat_map(|it| &it.parts).for_each(|part| _ = parts.intern(part.name.text()));
        Self {
            registers: Table::of(bank.registers.iter().map(|it| &it.name)),
            symbols: Table::of(&bank.symbols),
            parts,
            values,
            knobs: bank.buses.iter().map(|bus| Knob::all_of(bus, &bank.buses)).collect(),
            others: [
                Table::of(bank.sounds.iter().map(|it| &it.name)),
                Table::of(bank.sequences.iter().map(|it| &it.name)),
                Table::of(bank.players.iter().map(|it| &it.name)),
                Table::of(bank.buses.iter().map(|it| &it.name)),
                Table::of(bank.snapshots.iter().map(|it| &it.name)),
                Table::of(bank.pitch_maps.iter().map(|it| &it.name)),
                Table::of(bank.curves.iter().map(|it| &it.name)),
                Table::of(bank.lists.iter().map(|it| &it.name)),
            ],
        }
    }

    pub fn table(&self, thing: Thing) -> &Table {
        match thing {
            Thing::Register => &self.registers,
            _ => &self.others[thing as usize - 1],
        }
    }

    /// The first of `things` that has this name, and its index.
    pub fn find(&self, id: NameId, things: &[Thing]) -> Option<Index> {
        things.iter().find_map(|thing| self.table(*thing).get(id))
    }

    pub fn is_known(&self, id: NameId) -> bool {
        self.find(id, &Thing::ALL).is_some()
    }

    pub fn resolve(&self, word: &Word, things: &[Thing]) -> Result<Index, Problem> {
        self.find(word.id(), things).ok_or_else(|| self.unknown(word, things, []))
    }

    /// The index of a bus, and the place of one of its knobs.
    pub fn resolve_knob(&self, bus: &Word, knob: &Word) -> Result<(Index, u8), Problem> {
        let index = self.resolve(bus, &[Thing::Bus])?;
        let knobs = &self.knobs[index as usize];
        knobs.iter().position(|it| it.name.id() == knob.id()).map(|at| (index, at as u8)).ok_or_else(|| {
            let known: Vec<_> = knobs.iter().map(|it| it.name.text()).collect();
            let help = match known.is_empty() {
                true => "give it `effects` or `sends` in dalsegno.toml".to_owned(),
                false => format!("it has `{}`", known.join("`, `")),
            };
            let problem = Problem::new(&knob.span, format!("the bus `{}` has no setting `{}`", bus.text, knob.text));
            problem.help(help).suggesting(knob.text, known)
        })
    }

    /// Says that `word` is none of `things`, and what it may be instead.
    pub fn unknown<'a>(&'a self, word: &Word, things: &[Thing], more: impl IntoIterator<Item = &'a str>) -> Problem {
        let name = word.text;
        let problem = Problem::new(&word.span, format!("there is no {} called `{name}`", Thing::either(things)));
        if let Some(thing) = Thing::ALL.into_iter().find(|thing| self.table(*thing).has(word.id())) {
            let (kind, _, usage) = thing.words();
            return problem.help(format!("`{name}` is a {kind}, used as in `{}`", usage.replace("NAME", name)));
        }
        let known = things.iter().flat_map(|thing| self.table(*thing).texts()).chain(more);
        problem.help(format!("declare it under `[{}]` in dalsegno.toml", things[0].words().1)).suggesting(name, known)
    }
}
