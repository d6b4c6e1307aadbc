//! Resolves names and writes bytecode.

mod action;
mod flow;
mod fraction;
mod resolve;
mod value;

use std::collections::{HashMap, HashSet};

use dalsegno_format::bank::{Contents, Index, Location, MAX_STACK, MAX_VARIABLES, Marker, Op, Register, Script};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;
pub use fraction::constant_time;
pub use resolve::plain_grid;

use crate::names::{Names, Table};
use crate::outline::{MAIN, Outline};
use crate::report::{Problem, Report, Result, Ruler};
use crate::syntax::{Action, Kind, Statement};
use crate::{Compiled, Owner, Reach, Registers};

/// One owner's statements, parsed and outlined.
pub struct Unit<'a> {
    pub owner: Owner,
    pub ruler: Ruler,
    pub statements: Vec<Statement<'a>>,
    pub outline: Outline,
}

/// What all the scripts of a bank share while they are emitted.
pub struct Linker<'a> {
    bank: &'a mut Contents,
    names: Names,
    registers: Registers,
    units: &'a [Unit<'a>],
    report: Report,
    reach: Reach,
    by_sequence: HashMap<Index, &'a Unit<'a>>,
    /// The labels of every sequence.
    labels: Table,
    /// Lists whose every name has passed a check, so that a long list is read once however often it is used.
    checked: HashSet<(Index, resolve::Wanted)>,
    /// For a list of pitch maps' names, the list of their indices.
    map_lists: HashMap<Index, Index>,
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
        Self { bank, names, registers, units, report, reach, by_sequence, labels, checked, map_lists }
    }

    pub fn emit_all(mut self) -> Compiled {
        for unit in self.units {
            let (script, mut markers) = Emitter::new(&mut self, unit).run();
            let has_commands = unit.statements.iter().any(|statement| !matches!(statement.kind, Kind::Label(_)));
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
                }
                Owner::Player(owner) => self.bank.players[owner as usize].script = index,
                Owner::Sound(owner) => self.bank.sounds[owner as usize].script = index,
            }
        }
        self.bank.symbols = self.names.symbols.names().to_vec();
        let by_use = &self.names.registers.names()[self.bank.registers.len()..];
        self.bank.registers.extend(by_use.iter().map(|name| Register { name: name.clone(), ..Register::default() }));
        Compiled { messages: self.report.messages, reach: self.reach }
    }
}

impl Unit<'_> {
    /// The labels of one thread, in order.
    fn labels(&self, thread: usize) -> impl Iterator<Item = &str> {
        self.statements.iter().zip(&self.outline.links).filter_map(move |(statement, links)| match &statement.kind {
            Kind::Label(name) if links.thread == thread => Some(name.text),
            _ => None,
        })
    }
}

/// Ops that leave their values on the stack.
type Code = Vec<Op>;

/// Writes one script.
struct Emitter<'l, 'a> {
    linker: &'l mut Linker<'a>,
    unit: &'a Unit<'a>,
    script: Script,
    markers: Vec<Marker>,
    variables: Table,
    files: HashMap<&'a str, u32>,
    part_sets: HashMap<(bool, Vec<u8>, Vec<NameId>), u32>,
    /// The statement in hand.
    index: usize,
    /// The op at each [`flow::Mark`]. Jumps hold marks until the script is done.
    marks: Vec<u32>,
    /// The expressions of `when` and `bind`, with their statements. They follow the code, and are marked likewise.
    expressions: Vec<(usize, Code)>,
    /// The tick that the main thread has waited for on every path to here.
    waited: Option<Tick>,
}

impl<'l, 'a> Emitter<'l, 'a> {
    fn new(linker: &'l mut Linker<'a>, unit: &'a Unit<'a>) -> Self {
        let (script, markers, variables, files, part_sets, expressions) = Default::default();
        let marks = vec![0; unit.statements.len() * flow::MARKS];
        Self { linker, unit, script, markers, variables, files, part_sets, index: 0, marks, expressions, waited: None }
    }

    fn run(mut self) -> (Script, Vec<Marker>) {
        let mut threads = vec![Vec::new(); self.unit.outline.handlers + 1];
        for (index, links) in self.unit.outline.links.iter().enumerate() {
            threads[links.thread].push(index);
            self.attempt(index, Self::declare);
        }
        let (set_up, placed) = threads[MAIN].split_at(threads[MAIN].partition_point(|i| self.tick(*i).is_none()));
        set_up.iter().for_each(|index| self.attempt(*index, Self::statement));
        if self.sequence().is_some() {
            self.script.code.push(Op::Enter);
        }
        placed.iter().for_each(|index| self.attempt(*index, Self::statement));
        self.script.code.push(Op::Halt);
        threads[MAIN + 1..].iter().flatten().for_each(|index| self.attempt(*index, Self::statement));
        self.finish();
        self.script.variables = self.variables.names().to_vec();
        (self.script, self.markers)
    }

    fn attempt(&mut self, index: usize, step: fn(&mut Self) -> Result<()>) {
        self.index = index;
        if !self.linker.report.is_full()
            && let Err(problem) = step(self)
        {
            self.linker.report.error(&self.unit.ruler, &self.unit.statements[index].line, problem);
        }
    }

    fn current(&self) -> &'a Statement<'a> {
        &self.unit.statements[self.index]
    }

    /// Where a statement waits. One in a handler does not.
    fn tick(&self, index: usize) -> Option<Tick> {
        self.unit.statements[index].tick.filter(|_| self.unit.outline.links[index].thread == MAIN)
    }

    fn sequence(&self) -> Option<Index> {
        if let Owner::Sequence(index) = self.unit.owner { Some(index) } else { None }
    }

    fn warn(&mut self, problem: Problem) {
        self.linker.report.warning(&self.unit.ruler, &self.current().line, problem);
    }

    /// A variable is known throughout its script, wherever its `var` stands.
    fn declare(&mut self) -> Result<()> {
        let Kind::Do(Action::Var(name, _)) = &self.current().kind else { return Ok(()) };
        value::refuse_own_word(name)?;
        let declared = self.linker.bank.registers.len() as Index;
        if self.linker.names.registers.get(name.id()).is_some_and(|index| index < declared) {
            let problem = Problem::new(&name.span, format!("`{}` is already a register", name.text));
            return Err(problem.help(format!("write `set {} ...`, or give the variable another name", name.text)));
        }
        self.variable(name.text).map(drop)
    }

    fn variable(&mut self, name: &str) -> Result<u16> {
        let slot = self.variables.intern(name);
        if slot as usize >= MAX_VARIABLES {
            let text = format!("this script has more than the limit of {MAX_VARIABLES} variables");
            return Err(Problem::new(&self.current().span, text).help("use one variable for several purposes"));
        }
        Ok(slot as u16)
    }

    fn pc(&self) -> u32 {
        self.script.code.len() as u32
    }

    /// The ops that follow belong to the statement in hand.
    fn note_source(&mut self) {
        let Statement { line, span, tick, .. } = self.current();
        let file = *self.files.entry(line.file).or_insert_with(|| {
            self.script.files.push(line.file.to_owned());
            self.script.files.len() as u32 - 1
        });
        self.script.sources.push(Location {
            pc: self.pc(),
            file,
            track: line.event.map(|(track, _)| track),
            line: line.number as u32,
            column: line.text[..span.start].chars().count() as u32 + 1,
            tick: *tick,
            text: line.text[span.clone()].to_owned(),
        });
    }

    /// Appends operands and the op that takes them.
    fn put(&mut self, mut code: Code, last: Op) -> Result<()> {
        code.push(last);
        let mut depth = 0;
        for (takes, gives) in code.iter().map(|op| op.stack_effect()) {
            depth = depth + gives - takes;
            if depth > MAX_STACK {
                let text = format!("this holds more than the limit of {MAX_STACK} unfinished values at once");
                return Err(Problem::new(&self.current().span, text).help("compute a part of it first, with `var`"));
            }
        }
        self.script.code.append(&mut code);
        Ok(())
    }
}
