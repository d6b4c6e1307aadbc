//! Variables and the names of things, labels, parts and markers, checked against what their place asks for.

use std::collections::HashMap;

use dalsegno_format::bank::{self, Index, MAX_VARIABLES, Op, PartSet, PartSource, Script, Target};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{self, Tick};

use super::assembler::Code;
use super::linker::{Linker, Unit, Wanted};
use crate::names::{Table, Thing};
use crate::outline::MAIN;
use crate::report::{Problem, Result, Span};
use crate::syntax::{Action, Grid, Kind, Named, Parts, Statement, Word};
use crate::{Owner, Registers};

/// Holds a value that is needed twice. No script can name it, because no name holds both kinds of quote.
pub const SCRATCH: &str = "\"scratch'";

pub const POSITIONS: [(&str, time::Unit); 2] = [("beat", time::Unit::Beat), ("bar", time::Unit::Bar)];

pub fn plain_grid(grid: &Grid) -> bank::Grid {
    match grid {
        Grid::Now => bank::Grid::Now,
        Grid::Every(count, unit) => bank::Grid::Every(*count, *unit),
        Grid::Marker(name) => bank::Grid::Marker(name.as_ref().map(Word::id)),
        Grid::End => bank::Grid::End,
    }
}

/// The names that one script can use, and the statement whose names are being resolved.
pub struct Scope<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    pub unit: &'a Unit<'a>,
    /// The statement in hand.
    pub index: usize,
    variables: Table,
    /// The variables that are the elements of each of its own lists.
    lists: HashMap<NameId, Vec<u16>>,
    /// What the statement in hand computes beforehand, and stores in a variable of its own.
    pub first: Vec<(Code, Op)>,
    part_sets: Vec<PartSet>,
    part_set_indices: HashMap<(bool, Vec<u8>, Vec<NameId>), u32>,
}

impl<'l, 'a> Scope<'l, 'a> {
    pub fn new(linker: &'l mut Linker<'a>, unit: &'a Unit<'a>) -> Self {
        let (variables, lists, first, part_sets, part_set_indices) = Default::default();
        Self { linker, unit, index: 0, variables, lists, first, part_sets, part_set_indices }
    }

    /// Gives the script its variables and part sets.
    pub fn finish(self, script: Script) -> Script {
        Script { variables: self.variables.names().to_vec(), part_sets: self.part_sets, ..script }
    }

    pub fn current(&self) -> &'a Statement<'a> {
        &self.unit.statements[self.index]
    }

    /// Where a statement waits. One in a handler does not.
    pub fn tick(&self, index: usize) -> Option<Tick> {
        self.unit.statements[index].tick.filter(|_| self.unit.outline.links[index].thread == MAIN)
    }

    pub fn sequence(&self) -> Option<Index> {
        if let Owner::Sequence(index) = self.unit.owner { Some(index) } else { None }
    }

    pub fn warn(&mut self, problem: Problem) {
        self.linker.report.warning(&self.unit.ruler, &self.current().line, problem);
    }

    /// A variable is known throughout its script, wherever its `var` stands.
    pub fn declare(&mut self) -> Result<()> {
        let Kind::Do(action @ (Action::Var(name, _) | Action::List(name, _))) = &self.current().kind else {
            return Ok(());
        };
        refuse_own_word(name)?;
        let declared = self.linker.bank.registers.len() as Index;
        if self.linker.names.registers.get(name.id()).is_some_and(|index| index < declared) {
            let problem = Problem::new(&name.span, format!("`{}` is already a register", name.text));
            return Err(problem.help(format!("write `set {} ...`, or give the variable another name", name.text)));
        }
        let length = if let Action::List(_, values) = action { Some(values.len()) } else { None };
        let earlier = self.lists.get(&name.id()).map(Vec::len);
        if earlier != length && (earlier.is_some() || self.variables.has(name.id())) {
            let problem = Problem::new(&name.span, format!("`{}` is declared with another length", name.text));
            return Err(problem.help("give this one another name"));
        }
        let Some(length) = length else { return self.variable(name.text).map(drop) };
        let slots = (0..length).map(|at| self.variable(&format!("{}[{at}]", name.text))).collect::<Result<_>>()?;
        self.lists.insert(name.id(), slots);
        Ok(())
    }

    /// The elements of one of the script's own lists.
    pub fn own_list(&self, name: &Word) -> Option<Vec<u16>> {
        self.lists.get(&name.id()).cloned()
    }

    /// Has a value computed before the statement in hand, and gives the op that then reads it.
    pub fn compute_first(&mut self, code: Code) -> Result<Op> {
        let held = Target::Variable(self.variable(&format!("{SCRATCH} {}", self.first.len()))?);
        self.first.push((code, Op::Set(held)));
        Ok(Op::Get(held))
    }

    /// The expression of a `when` or `bind` is computed again and again, with nothing before it.
    pub fn refuse_first(&mut self, span: &Span) -> Result<()> {
        if std::mem::take(&mut self.first).is_empty() {
            return Ok(());
        }
        let problem = Problem::new(span, "here the index of a script's own list cannot be random, or this long");
        Err(problem.help("compute it first, with `var`"))
    }

    pub fn variable(&mut self, name: &str) -> Result<u16> {
        let slot = self.variables.intern(name);
        if slot as usize >= MAX_VARIABLES {
            let text = format!("this script has more than the limit of {MAX_VARIABLES} variables");
            return Err(Problem::new(&self.current().span, text).help("use one variable for several purposes"));
        }
        Ok(slot as u16)
    }

    pub fn stored(&self, word: &Word) -> Option<Target> {
        let variable = self.variables.get(word.id()).map(|slot| Target::Variable(slot as u16));
        variable.or_else(|| self.linker.names.registers.get(word.id()).map(Target::Register))
    }

    /// A variable or register.
    pub fn place(&mut self, word: &Word) -> Result<Target> {
        refuse_own_word(word)?;
        if let Some(target) = self.stored(word) {
            return Ok(target);
        } else if self.lists.contains_key(&word.id()) {
            let problem = Problem::new(&word.span, format!("`{}` is a list", word.text));
            return Err(problem.help(format!("name one of its elements, as in `{}[0]`", word.text)));
        } else if !word.quoted && word.text.parse::<f64>().is_ok_and(f64::is_finite) {
            return Err(Problem::new(&word.span, "expected a variable or register, but found a number"));
        } else if self.linker.registers == Registers::ByUse {
            return Ok(Target::Register(self.linker.names.registers.intern(word.text)));
        }
        let values = self.linker.bank.registers.iter().flat_map(|it| &it.values).map(|(name, _)| name.text());
        let more = self.variables.texts().chain(values).chain(["beat", "bar"]);
        Err(self.linker.names.unknown(word, &[Thing::Register], more))
    }

    /// Checks a name, or every name of a list.
    pub fn check(&mut self, named: &Named, wanted: Wanted) -> Result<()> {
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
    pub fn grid(&mut self, grid: &Grid, own: bool) -> Result<bank::Grid> {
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
    pub fn list(&self, word: &Word, of_names: bool) -> Result<Index> {
        if self.lists.contains_key(&word.id()) {
            let problem = Problem::new(&word.span, "a script's own list holds numbers, and has no `pick`");
            return Err(
                problem.help("use one of its elements as the index of a list under `[lists]`, or `random` as its own")
            );
        }
        let list = self.linker.names.resolve(word, &[Thing::List])?;
        let (holds, help) = match (self.linker.bank.lists[list as usize].holds_names, of_names) {
            (true, false) => ("names, but a number", "to remember a choice, keep its index in a variable"),
            (false, true) => ("numbers, but a name", "write the list's elements in quotes"),
            _ => return Ok(list),
        };
        Err(Problem::new(&word.span, format!("the list `{}` holds {holds} is needed here", word.text)).help(help))
    }

    /// An index into the script's part sets.
    pub fn parts(&mut self, parts: &Parts) -> Result<u32> {
        let key = (parts.all, parts.channels.clone(), parts.names.iter().map(Word::id).collect::<Vec<_>>());
        if let Some(known) = self.part_set_indices.get(&key) {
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
        self.part_sets.push(PartSet { all: key.0, channels: key.1.clone(), names: key.2.clone() });
        Ok(*self.part_set_indices.entry(key).or_insert(self.part_sets.len() as u32 - 1))
    }
}

fn refuse_own_word(name: &Word) -> Result<()> {
    if POSITIONS.iter().any(|(word, _)| name.is(word)) {
        let problem = Problem::new(&name.span, format!("`{}` is the music's position, and cannot be set", name.text));
        return Err(problem.help("choose another name, or put this one in quotes wherever it is used"));
    }
    Ok(())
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
