//! All that is known of a bank before any of it is played.

use std::collections::{BTreeSet, HashMap, HashSet};

use dalsegno_format::bank::{Bank, Index, Kind, Op, Trigger};
use dalsegno_format::name::NameId;
use dalsegno_lang::Checks;

use super::calls::Call;
use super::code::{self, Piece};
use super::lasting::Lasting;
use super::periods::Periods;
use super::program::{Program, Routine, Store};
use super::ranges::Ranges;
use super::relations;
use super::roots::Roots;

pub struct Score<'b> {
    pub bank: &'b Bank,
    pub program: &'b Program<'b>,
    pub ranges: Ranges<'b>,
    pub roots: Roots,
    pub lasting: Lasting,
    pub periods: Periods,
    /// What the project says that the game pauses and resumes.
    pub pauses: Vec<Call>,
    /// For each piece that a script starts.
    pub ties: HashMap<Piece, Ties>,
    /// The acts that may bear on other players than their own, by routine and number.
    pub meddlers: Vec<(u32, usize)>,
    /// For each variable or register that scripts write, the registers that can have a say in its value.
    pub sources: HashMap<Store, BTreeSet<Index>>,
}

/// How a started player, with all that it leads to, bears on the rest.
#[derive(Default)]
pub struct Ties {
    pub family: BTreeSet<Piece>,
    /// The values that it writes and others can read.
    pub writes: HashSet<Store>,
    /// What it stops, pauses or resumes.
    pub touches: HashSet<NameId>,
    /// It cannot be explored on its own: it reads what others set, or may outlast its stop.
    pub is_dependent: bool,
}

impl<'b> Score<'b> {
    pub fn of(program: &'b Program<'b>, checks: &Checks) -> Self {
        let (bank, ranges, calls) = (program.bank, Ranges::of(program), Call::stated(checks));
        let (roots, lasting) = (Roots::of(program, checks), Lasting::of(program, &ranges));
        let periods = Periods::of(program, &calls);
        let pauses = calls.into_iter().filter(|call| matches!(call, Call::Pause(_) | Call::Resume(_))).collect();
        let acts = program.routines.iter().flat_map(|it| it.acts.iter().enumerate().map(move |act| (it, act)));
        let meddlers =
            acts.filter(|(routine, (_, act))| meddles(routine, act.op)).map(|(it, (at, _))| (it.id, at)).collect();
        let mut score = Self {
            bank,
            program,
            ranges,
            roots,
            lasting,
            periods,
            pauses,
            ties: HashMap::new(),
            meddlers,
            sources: HashMap::new(),
        };
        while score.trace_sources() {}
        let acts = program.routines.iter().flat_map(|routine| &routine.acts);
        let started: BTreeSet<_> = acts.flat_map(|act| relations::started(bank, act)).collect();
        score.ties = started.into_iter().map(|piece| (piece, score.ties_of(piece))).collect();
        score
    }

    pub fn routines_of<'s>(&'s self, pieces: &'s BTreeSet<Piece>) -> impl Iterator<Item = &'b Routine> + 's {
        pieces.iter().flat_map(|piece| self.program.routines_of(*piece))
    }

    /// Whether the game can give a value whatever it likes.
    pub fn is_games(&self, store: Store) -> bool {
        matches!(store, Store::Register(index) if !self.bank.registers[index as usize].out)
    }

    /// Whether a routine is never left out of a slice. To leave out an `every` or an `on stop` takes a jump, which would
    /// hide its `call` from the engine, and make the engine take its owner for one that goes round.
    pub fn is_indispensable(&self, routine: &Routine) -> bool {
        let may_be_left_to_end = || match routine.owner {
            Piece::Player(_) => false,
            Piece::Sequence(index) => {
                !self.bank.sequences[index as usize].looped
                    && self.ties.values().any(|ties| ties.family.contains(&routine.owner))
            }
            Piece::Sound(_) => routine.trigger == Some(Trigger::Stop),
        };
        match routine.trigger {
            None => true,
            Some(Trigger::When { .. }) => false,
            Some(_) => routine.acts.iter().any(|act| act.op == Op::Call) || may_be_left_to_end(),
        }
    }

    /// The registers that a routine reads, itself or by way of what others make of them.
    pub fn registers_behind(&self, routine: &Routine) -> BTreeSet<Index> {
        let read = self.program.sites_in(&routine.sites).iter().flat_map(|site| site.stores_read());
        let behind = read.filter_map(|store| self.sources.get(&store)).flatten().copied();
        self.program.registers_of(routine).chain(behind).collect()
    }

    /// Says whether it has found more.
    fn trace_sources(&mut self) -> bool {
        let mut has_grown = false;
        for routine in &self.program.routines {
            let written = routine.acts.iter().filter_map(|act| Store::written_by(act.op, routine.script));
            let kept: HashSet<_> =
                written.filter(|it| matches!(it, Store::Variable(..)) || self.is_games(*it)).collect();
            let behind = if kept.is_empty() { BTreeSet::new() } else { self.registers_behind(routine) };
            for store in kept.into_iter().filter(|_| !behind.is_empty()) {
                let sources = self.sources.entry(store).or_default();
                has_grown |= !behind.is_subset(sources);
                sources.extend(&behind);
            }
        }
        has_grown
    }

    fn ties_of(&self, piece: Piece) -> Ties {
        let (bank, family, mut ties) = (self.bank, self.roots.relations.family([piece]), Ties::default());
        let is_foreign = |store: Store| {
            let follows_snapshots = matches!(store, Store::Bus(..) | Store::Knobs(_));
            store.is_shared()
                && !self.is_games(store)
                && (follows_snapshots || self.roots.is_written_outside(&family, store))
        };
        let is_stranger = |name: &NameId| {
            bank.find(Kind::Sound, *name).is_none() && family.iter().all(|member| member.name(bank).id() != *name)
        };
        for routine in self.routines_of(&family) {
            ties.is_dependent |=
                self.program.sites_in(&routine.sites).iter().any(|it| it.stores_read().any(is_foreign))
                    || routine.trigger == Some(Trigger::Stop) && self.lasting.routines[routine.id as usize];
            for act in &routine.acts {
                ties.writes.extend(Store::written_by(act.op, routine.script).filter(|store| store.is_shared()));
                match act.op {
                    Op::Stop(_) | Op::Pause | Op::Resume => ties.touches.extend(&act.names),
                    Op::Playing => ties.is_dependent |= act.names.iter().any(is_stranger),
                    _ => {}
                }
            }
        }
        let held = family.iter().flat_map(|piece| piece.registers_held(bank));
        ties.writes.extend(held.map(Store::Register));
        Ties { family, ..ties }
    }
}

fn meddles(routine: &Routine, op: Op) -> bool {
    let is_sound = matches!(routine.owner, Piece::Sound(_));
    match Store::written_by(op, routine.script) {
        Some(Store::Bus(..) | Store::Knobs(_) | Store::Snapshots) => true,
        Some(store) => is_sound && store == Store::Tempo,
        None => {
            matches!(op, Op::Stop(_) | Op::Pause | Op::Resume) || is_sound && (code::is_switch(op) || op == Op::Call)
        }
    }
}
