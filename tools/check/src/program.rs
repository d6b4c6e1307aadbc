//! A bank's scripts, laid out for the checker: the threads that they can run, and the operands that those compute.

use std::collections::HashSet;
use std::ops::Range;

use dalsegno_format::bank::{Bank, BusParam, Grid, Index, Op, Param, Script, Target, Trigger};
use dalsegno_format::name::NameId;

use super::code::{self, Piece};
use super::formula::Formula;

/// One operand of one op.
pub struct Site {
    pub id: u32,
    pub script: Index,
    pub routine: u32,
    pub ops: Range<u32>,
    pub code: Vec<Op>,
    /// What takes it. For a `bind` that is the `Bind`, and for a `when` it is `Yield`.
    pub op: Op,
    /// Which of that op's operands it is.
    pub operand: usize,
    pub formula: Formula,
    /// It is computed again on the very frame on which an input changes.
    pub watches: bool,
}

impl Site {
    /// A condition that stands in no script.
    pub fn apart(id: u32, code: &[Op]) -> Self {
        let (formula, code) = (Formula::new(code), code.to_vec());
        Self { id, script: 0, routine: 0, ops: 0..0, code, op: Op::Yield, operand: 0, formula, watches: false }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self.op, Op::JumpUnless(_) | Op::Yield)
    }

    pub fn stores_read(&self) -> impl Iterator<Item = Store> {
        self.code.iter().filter_map(|op| if let Op::Get(it) = op { Some(Store::of(*it, self.script)) } else { None })
    }
}

/// An op that acts, or that asks how many of something are playing.
pub struct Act {
    pub pc: u32,
    pub op: Op,
    /// Its operands' sites.
    pub sites: Range<u32>,
    /// What its first operand can name, if that is a name.
    pub names: Vec<NameId>,
}

/// A script's main thread, or one of its handlers.
pub struct Routine {
    pub id: u32,
    pub script: Index,
    pub owner: Piece,
    pub trigger: Option<Trigger>,
    pub body: Range<u32>,
    /// A `when` has its condition first.
    pub sites: Range<u32>,
    pub acts: Vec<Act>,
}

/// A kind of value that scripts can store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Store {
    Register(Index),
    Variable(Index, u16),
    Param(Param),
    Tempo,
    Bus(Index, BusParam),
    /// Any of a bus's knobs, since a delay's time and its beats set one another.
    Knobs(Index),
    Snapshots,
}

impl Store {
    pub fn of(target: Target, script: Index) -> Self {
        match target {
            Target::Register(index) => Self::Register(index),
            Target::Variable(slot) => Self::Variable(script, slot),
            Target::Parts(_, param) | Target::Own(param) => Self::Param(param),
            Target::Tempo => Self::Tempo,
            Target::Bus(bus, param) => Self::Bus(bus, param),
            Target::Knob(bus, _) => Self::Knobs(bus),
        }
    }

    pub fn written_by(op: Op, script: Index) -> Option<Self> {
        let lays = matches!(op, Op::Snapshot(_) | Op::Release(_));
        code::assigned(&op).map(|target| Self::of(target, script)).or(lays.then_some(Self::Snapshots))
    }

    /// Whether it outlives a player, and every script sees the same one.
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Register(_) | Self::Bus(..) | Self::Knobs(_) | Self::Snapshots)
    }
}

pub struct Program<'b> {
    pub bank: &'b Bank,
    pub sites: Vec<Site>,
    pub routines: Vec<Routine>,
    /// By script and op: the site that ends there.
    pub ending_at: Vec<Vec<Option<u32>>>,
    /// Names that some script stops or counts.
    pub tracked: HashSet<NameId>,
    steering: HashSet<Index>,
    /// By script: its main thread, and then its handlers.
    of_scripts: Vec<Range<u32>>,
}

impl<'b> Program<'b> {
    pub fn of(bank: &'b Bank) -> Self {
        let owners = code::owners(bank);
        let ending_at = bank.scripts.iter().map(|script| vec![None; script.code.len()]).collect();
        let (sites, routines, tracked, steering, of_scripts) = Default::default();
        let mut program = Self { bank, sites, routines, ending_at, tracked, steering, of_scripts };
        for ((script, owner), index) in bank.scripts.iter().zip(owners).zip(0..) {
            let first = program.routines.len() as u32;
            owner.into_iter().for_each(|owner| program.add_script(script, index, owner));
            program.of_scripts.push(first..program.routines.len() as u32);
        }
        let tracks = |act: &&Act| matches!(act.op, Op::Playing | Op::Stop(_));
        let acts = program.routines.iter().flat_map(|routine| &routine.acts);
        program.tracked = acts.filter(tracks).flat_map(|act| act.names.iter().copied()).collect();
        let read: HashSet<_> = program.sites.iter().flat_map(Site::stores_read).collect();
        let is_unread =
            |it: Store| matches!(it, Store::Param(_) | Store::Bus(..) | Store::Knobs(_)) && !read.contains(&it);
        let deciding = program
            .sites
            .iter()
            .filter(|it| it.formula.indexes || !Store::written_by(it.op, it.script).is_some_and(is_unread));
        program.steering = deciding.flat_map(|site| code::registers_read(&site.code)).collect();
        program
    }

    fn add_script(&mut self, script: &Script, index: Index, owner: Piece) {
        let instructions = code::instructions(script);
        let within = |ops: Range<u32>| {
            let [first, after] = [ops.start, ops.end].map(|pc| instructions.partition_point(|it| it.pc < pc));
            instructions[first..after].iter().filter(|it| it.op != Op::Yield)
        };
        let handlers = script.handlers.iter().map(|it| (Some(it.trigger), code::body(script, it)));
        for (trigger, body) in std::iter::once((None, code::main_thread(script))).chain(handlers) {
            let (first, mut apart) = (self.sites.len() as u32, Vec::new());
            let mut expression = |start| {
                apart.push(code::expression(script, start));
                start..code::expression(script, start).end - 1
            };
            if let Some(Trigger::When { condition, grid }) = trigger {
                self.add_site(index, expression(condition), (Op::Yield, 0), grid == Grid::Now);
            }
            let mut acts = Vec::new();
            for instruction in within(body.clone()) {
                let bound = if let Op::Bind(_, start) = instruction.op { Some(expression(start)) } else { None };
                acts.push(self.add_act(index, instruction, bound));
            }
            acts.extend(apart.into_iter().flat_map(within).map(|it| self.add_act(index, it, None)));
            let (id, sites) = (self.routines.len() as u32, first..self.sites.len() as u32);
            self.routines.push(Routine { id, script: index, owner, trigger, body, sites, acts });
        }
    }

    fn add_act(&mut self, script: Index, instruction: &code::Instruction, bound: Option<Range<u32>>) -> Act {
        let (first, op) = (self.sites.len() as u32, instruction.op);
        for (operand, ops) in instruction.operands.iter().chain(&bound).enumerate() {
            self.add_site(script, ops.clone(), (op, operand), bound.is_some());
        }
        let takes_name = code::is_switch(op)
            || matches!(op, Op::Goto | Op::Call | Op::Start(_) | Op::Stop(_) | Op::Pause | Op::Resume)
            || matches!(op, Op::Play { .. } | Op::Playing | Op::Snapshot(_));
        let named = instruction.operands.first().filter(|_| takes_name);
        let names = named.map_or(Vec::new(), |it| code::names(self.bank, &self.bank.scripts[script as usize], it));
        Act { pc: instruction.pc, op, sites: first..self.sites.len() as u32, names }
    }

    fn add_site(&mut self, script: Index, ops: Range<u32>, (op, operand): (Op, usize), watches: bool) {
        let code = code::ops(&self.bank.scripts[script as usize], &ops).to_vec();
        if !code.is_empty() && code.iter().all(|op| op.is_expression()) {
            let (id, routine, formula) = (self.sites.len() as u32, self.routines.len() as u32, Formula::new(&code));
            self.ending_at[script as usize][ops.end as usize - 1] = Some(id);
            self.sites.push(Site { id, script, routine, ops, code, op, operand, formula, watches });
        }
    }

    pub fn sites_in(&self, sites: &Range<u32>) -> &[Site] {
        &self.sites[sites.start as usize..sites.end as usize]
    }

    pub fn routines_in(&self, script: Index) -> &[Routine] {
        let ids = &self.of_scripts[script as usize];
        &self.routines[ids.start as usize..ids.end as usize]
    }

    pub fn routines_of(&self, piece: Piece) -> &[Routine] {
        piece.script(self.bank).map_or(&[], |script| self.routines_in(script))
    }

    pub fn acts_of(&self, piece: Piece) -> impl Iterator<Item = &Act> {
        self.routines_of(piece).iter().flat_map(|routine| &routine.acts)
    }

    /// The routine whose statements an op is among.
    pub fn routine_at(&self, script: Index, pc: u32) -> Option<&Routine> {
        let routines = self.routines_in(script);
        routines[..routines.partition_point(|it| it.body.start <= pc)].last().filter(|it| pc < it.body.end)
    }

    /// The site of a `when`.
    pub fn condition_of(&self, routine: &Routine) -> Option<&Site> {
        self.sites_in(&routine.sites).first().filter(|site| site.op == Op::Yield)
    }

    pub fn registers_of(&self, routine: &Routine) -> impl Iterator<Item = Index> {
        self.sites_in(&routine.sites).iter().flat_map(|site| code::registers_read(&site.code))
    }

    /// Whether a register is read for anything but to set a parameter that no script reads back.
    pub fn may_steer(&self, register: Index) -> bool {
        self.steering.contains(&register)
    }

    /// Whether a site gives a value that its target moves to by degrees.
    pub fn is_gradual(&self, site: &Site) -> bool {
        matches!(site.op, Op::Sweep(..))
            || matches!(site.op, Op::Bind(_, pc) if self.bank.scripts[site.script as usize].glide_at(pc).is_some())
    }

    /// What an operand can name.
    pub fn names(&self, site: &Site) -> Vec<NameId> {
        code::names(self.bank, &self.bank.scripts[site.script as usize], &site.ops)
    }

    /// A statement in backticks, for a sentence.
    pub fn quote(&self, script: Index, pc: u32) -> String {
        let text = self.bank.scripts[script as usize].source_at(pc).map_or("", |source| &source.text);
        format!("`{}`", text.trim_end_matches(" then").trim_end_matches(" do"))
    }

    /// A handler's own line.
    pub fn quote_heading(&self, routine: &Routine) -> String {
        let heading = code::heading(&self.bank.scripts[routine.script as usize], routine.body.start);
        format!("`{}`", heading.map_or("", |source| source.text.trim_end_matches(" do")))
    }
}
