//! Names of things, labels, parts and markers, checked against what their place asks for.

use dalsegno_format::bank::{self, Index, Op, PartSet, PartSource};

use super::{Code, Emitter, Unit};
use crate::Owner;
use crate::names::Thing;
use crate::outline::MAIN;
use crate::report::{Problem, Result};
use crate::syntax::{Grid, Named, Parts, Word};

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

pub fn plain_grid(grid: &Grid) -> bank::Grid {
    match grid {
        Grid::Now => bank::Grid::Now,
        Grid::Every(count, unit) => bank::Grid::Every(*count, *unit),
        Grid::Marker(name) => bank::Grid::Marker(name.as_ref().map(Word::id)),
        Grid::End => bank::Grid::End,
    }
}

impl Emitter<'_, '_> {
    /// Code that gives a name.
    pub(super) fn name(&mut self, named: &Named, wanted: Wanted) -> Result<Code> {
        self.check(named, wanted)?;
        match named {
            Named::Literal(word) => Ok(vec![Op::Push(self.linker.names.symbols.intern(word.text) as i32)]),
            Named::From(list, index) => self.element(self.list(list, true)?, index.as_deref()),
        }
    }

    /// Checks a name, or every name of a list.
    pub(super) fn check(&mut self, named: &Named, wanted: Wanted) -> Result<()> {
        let word = match named {
            Named::Literal(word) => return self.check_word(word, wanted),
            Named::From(word, _) => word,
        };
        let list = self.list(word, true)?;
        if !self.linker.checked.insert((list, wanted)) {
            return Ok(());
        }
        let symbols = self.linker.names.symbols.names();
        let elements = self.linker.bank.lists[list as usize].elements.iter();
        elements.filter_map(|symbol| symbols.get(*symbol as usize)).try_for_each(|name| {
            let element = Word { text: name.text(), ..word.clone() };
            self.check_word(&element, wanted).map_err(|problem| problem.within(&format!("the list `{}`", word.text)))
        })
    }

    fn check_word(&self, word: &Word, wanted: Wanted) -> Result<()> {
        let names = &self.linker.names;
        match wanted {
            Wanted::Anything => Ok(()),
            Wanted::OneOf(things) => names.resolve(word, things).map(drop),
            Wanted::Label(Some(sequence)) => self.label_of(sequence, word),
            Wanted::Label(None) if self.linker.labels.has(word.id()) => Ok(()),
            Wanted::Label(None) => {
                let problem = Problem::new(&word.span, format!("no sequence has a label called `{}`", word.text));
                Err(problem.help(MAKE_A_LABEL).suggesting(word.text, self.linker.labels.texts()))
            }
            Wanted::Bearing(label) => {
                let label = Word { text: names.symbols.names()[label as usize].text(), ..word.clone() };
                self.label_of(names.resolve(word, &[Thing::Sequence])?, &label)
            }
            Wanted::Jump(owner, thread) => {
                let outline = &self.unit.outline;
                let in_music = match owner {
                    _ if !outline.labelled(thread, word.id()).is_empty() => return only_label(self.unit, thread, word),
                    Owner::Sequence(sequence) => self.label_of(sequence, word),
                    Owner::Player(_) if self.linker.labels.has(word.id()) => Ok(()),
                    Owner::Player(_) => only_label(self.unit, thread, word)
                        .map_err(|problem| problem.suggesting(word.text, self.linker.labels.texts())),
                    Owner::Sound(_) => only_label(self.unit, thread, word),
                };
                if in_music.is_err() && (0..=outline.handlers).any(|it| !outline.labelled(it, word.id()).is_empty()) {
                    let problem = Problem::new(&word.span, "`goto` cannot lead into or out of a handler here");
                    return Err(problem.help("set a variable, and test it where the label is"));
                }
                in_music
            }
        }
    }

    fn label_of(&self, sequence: Index, word: &Word) -> Result<()> {
        let found = match self.linker.by_sequence.get(&sequence) {
            Some(unit) => only_label(unit, MAIN, word),
            None => Err(no_label(word)),
        };
        let owner = &self.linker.bank.sequences[sequence as usize].name;
        found.map_err(|it| if self.sequence() == Some(sequence) { it } else { it.within(&format!("`{owner}`")) })
    }

    /// `own` if the grid is that of this script's sequence, whatever else its player plays.
    pub(super) fn grid(&mut self, grid: &Grid, own: bool) -> Result<bank::Grid> {
        if let Grid::Marker(Some(name)) = grid {
            self.check_word(name, Wanted::Label(None))?;
            if own && self.sequence().is_some() && self.unit.outline.labelled(MAIN, name.id()).is_empty() {
                let text = format!("this sequence has no marker called `{}`, so this handler never runs", name.text);
                self.warn(Problem::new(&name.span, text).help("to follow other sequences, use a player's script"));
            }
        }
        Ok(plain_grid(grid))
    }

    /// A list of names, or else of numbers.
    pub(super) fn list(&self, word: &Word, of_names: bool) -> Result<Index> {
        let list = self.linker.names.resolve(word, &[Thing::List])?;
        let (holds, help) = match (self.linker.bank.lists[list as usize].holds_names, of_names) {
            (true, false) => ("names, but a number", "to remember a choice, keep its index in a variable"),
            (false, true) => ("numbers, but a name", "write the list's elements in quotes"),
            _ => return Ok(list),
        };
        Err(Problem::new(&word.span, format!("the list `{}` holds {holds} is needed here", word.text)).help(help))
    }

    /// An index into the script's part sets.
    pub(super) fn parts(&mut self, parts: &Parts) -> Result<u32> {
        let key = (parts.all, parts.channels.clone(), parts.names.iter().map(Word::id).collect::<Vec<_>>());
        if let Some(known) = self.part_sets.get(&key) {
            return Ok(*known);
        }
        let all = &self.linker.names.parts;
        if let Some(name) = parts.names.iter().find(|name| !all.has(name.id())) {
            let problem = Problem::new(&name.span, format!("there is no track or stem called `{}`", name.text));
            let some: Vec<_> = all.texts().filter(|name| !name.is_empty()).take(16).collect();
            let help = match some.is_empty() {
                true => "no track has a name; use its channel's number".to_owned(),
                false => format!("there are `{}`; a name with spaces goes in quotes", some.join("`, `")),
            };
            return Err(problem.help(help).suggesting(name.text, all.texts().chain(["all"])));
        }
        if let Some(sequence) = self.sequence().filter(|_| !parts.all) {
            let is_named = |part: &bank::Part| {
                key.2.contains(&part.name.id())
                    || matches!(part.source, PartSource::Midi { channel, .. } if key.1.contains(&channel))
            };
            if !self.linker.bank.sequences[sequence as usize].parts.iter().any(is_named) {
                let problem = Problem::new(&parts.span, "this sequence has no such part, so this does nothing");
                self.warn(problem.help("a number is a MIDI channel, from 1, and not a track"));
            }
        }
        self.script.part_sets.push(PartSet { all: key.0, channels: key.1.clone(), names: key.2.clone() });
        Ok(*self.part_sets.entry(key).or_insert(self.script.part_sets.len() as u32 - 1))
    }
}

const MAKE_A_LABEL: &str = "make one with `label NAME`, or with a marker in the MIDI file";

fn no_label(word: &Word) -> Problem {
    Problem::new(&word.span, format!("there is no label called `{}`", word.text)).help(MAKE_A_LABEL)
}

/// A jump needs exactly one label of its name.
fn only_label(unit: &Unit, thread: usize, word: &Word) -> Result<()> {
    match unit.outline.labelled(thread, word.id()) {
        [] => Err(no_label(word).suggesting(word.text, unit.labels(thread))),
        [first, rest @ ..] => {
            // A marker and a `label` on one tick are one place.
            let (first, place) = (&unit.statements[*first], |index: &usize| &unit.statements[*index]);
            let Some(second) = rest.last().map(place).filter(|it| it.tick.is_none() || it.tick != first.tick) else {
                return Ok(());
            };
            let [first, second] = [first, second].map(|label| unit.ruler.locate(&label.line));
            let problem = Problem::new(&word.span, format!("more than one label is called `{}`", word.text));
            Err(problem.help(format!("rename the one at {first} or the one at {second}")))
        }
    }
}
