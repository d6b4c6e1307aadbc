//! The faults that the ranges of values do not rule out.
//!
//! Whatever is not in doubt cannot happen, on any frame and in any order of events. Only a doubt needs every state to
//! be visited.

use std::collections::{BTreeSet, HashMap};

use dalsegno_format::bank::{Entry, Index, Op, Trigger};

use super::calls::Call;
use super::code::{self, Piece};
use super::lasting::{loop_start, names_of_sound};
use super::program::{Act, Routine, Site, Store};
use super::relations::{self, reach};
use super::roots::Root;
use super::score::Score;
use super::spins;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worry {
    Spin,
    Overflow,
    Missing,
    PastEnd,
    /// With the sound.
    PileUp(Index),
    /// The same, but the sound leads back to itself, which no exploration follows.
    Recursion(Index),
    Trap,
    Silence,
    NoZone,
    Voices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    /// By script and op.
    Statement(Index, u32),
    Sequence(Index),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Doubt {
    pub worry: Worry,
    pub spot: Spot,
}

impl Worry {
    /// What the statement or the sequence may do.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Spin => "may loop with no time passing",
            Self::Overflow => "may fill the engine",
            Self::Missing => "may name a label that is not there",
            Self::PastEnd => "may index past the end of its list",
            Self::PileUp(_) | Self::Recursion(_) => "may pile up an endless sound",
            Self::Trap => "may leave the music deaf to every register",
            Self::Silence => "may run off its end into silence",
            Self::NoZone => "may have notes that no zone plays",
            Self::Voices => "may need more voices than the bank has",
        }
    }
}

/// By routine.
pub fn of_routines(score: &Score) -> HashMap<u32, Vec<Doubt>> {
    let (bank, program, mut doubts) = (score.bank, score.program, HashMap::<_, Vec<_>>::new());
    let mut add = |routine: &Routine, worry, pc| {
        doubts.entry(routine.id).or_default().push(Doubt { worry, spot: Spot::Statement(routine.script, pc) });
    };
    for (routine, pc) in spins::suspects(program, &score.ranges, &score.roots) {
        add(&program.routines[routine as usize], Worry::Spin, pc);
    }
    let called = |index: Index| {
        let calls = program.acts_of(Piece::Sequence(index)).filter(|act| act.op == Op::Call);
        calls.flat_map(|act| relations::arrivals(program, act)).map(|it| it.sequence)
    };
    let played = |index: Index| program.acts_of(Piece::Sound(index)).flat_map(|act| relations::played(bank, act));
    for routine in &program.routines {
        let is_stopped_often = || score.ties.values().any(|ties| ties.family.contains(&routine.owner));
        if score.lasting.routines[routine.id as usize] && (routine.trigger != Some(Trigger::Stop) || is_stopped_often())
        {
            add(routine, Worry::Overflow, routine.body.start);
        }
        for site in program.sites_in(&routine.sites).iter().filter(|site| score.ranges.may_overrun(site)) {
            add(routine, Worry::PastEnd, site.ops.start);
        }
        for act in &routine.acts {
            let arrivals = relations::arrivals(program, act);
            if arrivals
                .iter()
                .any(|it| matches!(it.entry, Entry::Label(label) if bank.label(it.sequence, label).is_none()))
            {
                add(routine, Worry::Missing, act.pc);
            }
            match (routine.owner, act.op) {
                (Piece::Sequence(own), Op::Call)
                    if reach(arrivals.iter().map(|it| it.sequence), called).contains(&own) =>
                {
                    add(routine, Worry::Overflow, act.pc);
                }
                (Piece::Sequence(own), Op::Goto) if act.names.iter().any(|label| bank.label(own, *label).is_none()) => {
                    add(routine, Worry::Missing, act.pc);
                }
                _ => {}
            }
            for sound in relations::played(bank, act).filter(|sound| score.lasting.sounds[*sound as usize]) {
                if matches!(routine.owner, Piece::Sound(own) if reach([sound], played).contains(&own)) {
                    add(routine, Worry::Recursion(sound), act.pc);
                } else if act.op == (Op::Play { wait: false }) && may_repeat(score, routine, act) {
                    add(routine, Worry::PileUp(sound), act.pc);
                }
            }
        }
    }
    doubts
}

/// Whether an act can be carried out more than once while its script lives.
fn may_repeat(score: &Score, routine: &Routine, act: &Act) -> bool {
    let is_placed = routine.acts.iter().any(|it| it.op == Op::Enter && it.pc < act.pc);
    let jumps = |it: &Routine| {
        (it.script == routine.script || matches!(it.owner, Piece::Player(_)))
            && it.acts.iter().any(|it| it.op == Op::Goto)
    };
    let game_jumps = || score.roots.all.iter().flat_map(|root| &root.calls).any(|call| matches!(call, Call::Goto(_)));
    let is_looped = matches!(routine.owner, Piece::Sequence(index) if score.bank.sequences[index as usize].looped);
    routine.trigger.is_some()
        || routine.acts.iter().any(|it| loop_start(it).is_some_and(|start| (start..it.pc).contains(&act.pc)))
        || is_placed && (is_looped || game_jumps() || score.program.routines.iter().any(jumps))
}

/// Whether some script stops or counts a sound, or its bus.
pub fn is_tracked(score: &Score, sound: Index) -> bool {
    names_of_sound(score.bank, sound).any(|name| score.program.tracked.contains(&name))
}

/// Those that hang on what a root's players can play. `real` are the pieces of its core.
pub fn of_root(score: &Score, root: &Root, real: &BTreeSet<Piece>) -> Vec<Doubt> {
    let (bank, program, mut doubts) = (score.bank, score.program, Vec::new());
    let sequences = |pieces: &BTreeSet<Piece>| -> Vec<_> { pieces.iter().filter_map(|it| it.as_sequence()).collect() };
    let players = || score.routines_of(real).filter(|it| matches!(it.owner, Piece::Player(_)));
    let resumes = |name| players().any(|it| is_ear(score, it, |act| act.op == Op::Resume && act.names.contains(name)));
    for routine in score.routines_of(real) {
        for act in &routine.acts {
            let lacks_label = || {
                let own = if routine.owner == root.piece {
                    root.repertoire.clone()
                } else {
                    score.roots.relations.repertoire([routine.owner])
                };
                sequences(&own).into_iter().any(|it| act.names.iter().any(|label| bank.label(it, *label).is_none()))
            };
            let is_music =
                |name| Piece::started(bank, name).is_some() || bank.buses.iter().any(|it| it.name.id() == name);
            let worry = match (act.op, routine.owner) {
                (Op::Goto, Piece::Player(_)) if lacks_label() => Worry::Missing,
                (Op::Pause, _) if act.names.iter().any(|name| is_music(*name) && !resumes(name)) => Worry::Trap,
                _ => continue,
            };
            doubts.push(Doubt { worry, spot: Spot::Statement(routine.script, act.pc) });
        }
    }

    let game_switches = root.calls.iter().any(|call| matches!(call, Call::Switch(_)));
    let can_start_again = game_switches || players().any(|it| is_ear(score, it, |act| code::is_switch(act.op)));
    let acts = score.routines_of(real).flat_map(|routine| &routine.acts);
    let arrivals = acts.flat_map(|act| relations::arrivals(program, act)).filter(|it| !it.is_bridge);
    let first = if let Piece::Player(index) = root.piece { bank.players[index as usize].sequence } else { None };
    let mut stayed_in: BTreeSet<_> = arrivals.map(|it| it.sequence).chain(first).collect();
    stayed_in.extend(root.piece.as_sequence());
    for index in stayed_in.into_iter().filter(|_| !game_switches) {
        let (sequence, piece) = (&bank.sequences[index as usize], Piece::Sequence(index));
        let is_felt = |act: &Act| match act.op {
            op if code::is_switch(op) => act.names.iter().any(|name| *name != sequence.name.id()),
            Op::Call | Op::Goto | Op::Emit | Op::Play { .. } | Op::Snapshot(_) | Op::Start(_) => true,
            op => Store::written_by(op, 0).is_some_and(|it| !matches!(it, Store::Variable(..) | Store::Register(_))),
        };
        let listens = program.routines_of(piece).iter().chain(players()).any(|it| is_ear(score, it, is_felt));
        let moves_on = |act: &Act| code::is_switch(act.op) || matches!(act.op, Op::Goto | Op::Seek { .. });
        if !listens && (sequence.looped || program.acts_of(piece).any(moves_on)) {
            doubts.push(Doubt { worry: Worry::Trap, spot: Spot::Sequence(index) });
        } else if !sequence.looped && !can_start_again && real.len() > 1 && !is_sure_to_go_on(score, index) {
            doubts.push(Doubt { worry: Worry::Silence, spot: Spot::Sequence(index) });
        }
    }
    doubts
}

/// Whether the game can always get an act of some kind out of a routine: nothing but its registers decides that.
fn is_ear(score: &Score, routine: &Routine, is_felt: impl Fn(&Act) -> bool) -> bool {
    let (program, ranges) = (score.program, &score.ranges);
    let follows_game = |store: Store| {
        let sites = program.routines_in(routine.script).iter().flat_map(|it| program.sites_in(&it.sites));
        let writes = sites.filter(|site| Store::written_by(site.op, site.script) == Some(store));
        // Its `var` comes first.
        let mut writes = writes.skip(1).peekable();
        let is_bound = |site: &Site| matches!(site.op, Op::Bind(..)) && site.stores_read().all(|it| score.is_games(it));
        matches!(store, Store::Variable(..)) && writes.peek().is_some() && writes.all(is_bound)
    };
    let is_free = |site: &Site| {
        site.stores_read().count() == site.formula.leaves
            && site.stores_read().all(|store| score.is_games(store) || follows_game(store))
    };
    let varies =
        |site: &Site| is_free(site) && site.formula.leaves > 0 && ranges.of_site(site).low < ranges.of_site(site).high;
    let conditions = || program.sites_in(&routine.sites).iter().filter(|site| site.is_condition());
    let plays_straight_round = matches!(routine.owner, Piece::Sequence(it) if score.bank.sequences[it as usize].looped)
        && !program.acts_of(routine.owner).any(|act| matches!(act.op, Op::Goto | Op::Seek { .. }));
    let is_placed = |act: &Act| routine.acts.iter().any(|it| it.op == Op::Enter && it.pc < act.pc);
    let comes_round =
        |act: &Act| routine.trigger.map_or(plays_straight_round && is_placed(act), |it| it != Trigger::Stop);
    let operands = |act: &Act| program.sites_in(&act.sites).iter().any(varies);
    conditions().all(|site| is_free(site) && ranges.truths(site)[1])
        && routine.acts.iter().filter(|act| is_felt(act)).any(|act| match act.op {
            Op::Bind(..) => operands(act),
            _ => comes_round(act) && (operands(act) || conditions().any(|site| ranges.truths(site)[0])),
        })
}

/// Whether every way through a sequence's statements comes to an `end`, a jump or a switch elsewhere.
fn is_sure_to_go_on(score: &Score, index: Index) -> bool {
    let name = score.bank.sequences[index as usize].name.id();
    let Some(main) = score.program.routines_of(Piece::Sequence(index)).first() else { return false };
    let at = |pc: u32| main.acts.iter().position(|act| act.pc >= pc);
    let onward = |number: usize| match main.acts.get(number).map(|act| (act.op, &act.names)) {
        None | Some((Op::Halt | Op::End | Op::Goto, _)) => [None; 2],
        Some((op, names)) if code::is_switch(op) && !names.contains(&name) => [None; 2],
        Some((Op::Jump(to) | Op::Seek { pc: to, .. }, _)) => [at(to), None],
        Some((Op::JumpUnless(to), _)) => [at(to), Some(number + 1)],
        Some(_) => [Some(number + 1), None],
    };
    let jumped_to = score.program.acts_of(main.owner).filter(|act| act.op == Op::Goto).flat_map(|act| &act.names);
    let labels = jumped_to.filter_map(|label| at(score.bank.label(index, *label)?.pc));
    let reached = reach(labels.chain([0]), |number| onward(number).into_iter().flatten());
    reached.into_iter().all(|number| main.acts.get(number).is_some_and(|act| act.op != Op::Halt))
}
