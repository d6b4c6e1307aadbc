//! What the game is taken to start, and what it can change under each of those.

use std::collections::{BTreeSet, HashMap, HashSet};

use dalsegno_format::bank::{Bank, Kind, Op, Target, Transition};
use dalsegno_format::name::NameId;

use super::code::{self, Piece};

/// Something that the game starts. Each is explored on its own.
pub struct Root {
    pub piece: Piece,
    /// All that its scripts name, itself included.
    pub family: BTreeSet<Piece>,
    /// The registers that may change under it at any time.
    pub open_registers: Vec<NameId>,
}

pub struct Roots {
    pub all: Vec<Root>,
    /// The transitions that are there for the game's own `switch`.
    pub games_transitions: Vec<bool>,
    /// In how many roots' families each piece is.
    families: HashMap<Piece, usize>,
}

impl Roots {
    /// `stated` is the project's own list of what the game starts, if it has one.
    pub fn of(bank: &Bank, stated: &[Piece]) -> Self {
        let mut onward = HashMap::<Piece, Vec<Piece>>::new();
        let mut switched_to = HashSet::new();
        for piece in Piece::all(bank) {
            let (named, switches) = named_by(bank, piece);
            onward.insert(piece, named);
            switched_to.extend(switches);
        }
        let sequences = || Piece::all(bank).filter(|piece| matches!(piece, Piece::Sequence(_)));
        let bridges: HashSet<_> = bank.transitions.iter().flat_map(bridges).collect();
        let mentioned: HashSet<_> = onward.values().flatten().chain(&bridges).copied().collect();

        let mut pieces: Vec<_> = Piece::started(bank, NameId::of("main")).into_iter().collect();
        let has_main = pieces.len();
        pieces.extend(stated);
        if stated.is_empty() {
            pieces.extend(
                sequences().filter(|piece| !mentioned.contains(piece) && piece.name(bank).id() != NameId::of("main")),
            );
        }
        let is_for_game = |it: &Transition| match it.to.as_slice() {
            [] => switched_to.is_empty() || pieces.len() > has_main,
            _ if !stated.is_empty() => pieces.iter().any(|piece| it.to.contains(&piece.name(bank).id())),
            to => to.iter().any(|name| !switched_to.contains(name)),
        };
        let games_transitions: Vec<_> = bank.transitions.iter().map(is_for_game).collect();
        pieces.extend(
            bank.transitions.iter().zip(&games_transitions).filter(|it| *it.1).flat_map(|it| self::bridges(it.0)),
        );
        let unstarted =
            |piece: &Piece| matches!(piece, Piece::Player(_)) && stated.is_empty() && !mentioned.contains(piece);
        pieces.extend(Piece::all(bank).filter(unstarted));
        for sound in Piece::all(bank).filter(|piece| matches!(piece, Piece::Sound(_)) && piece.script(bank).is_some()) {
            pieces.extend(std::iter::once(&sound).chain(&onward[&sound]));
        }

        let mut roots = Self { all: Vec::new(), games_transitions, families: HashMap::new() };
        let (writers, mut added) = (writers(bank), HashSet::new());
        for piece in pieces.into_iter().filter(|piece| added.insert(*piece)) {
            roots.add(bank, piece, &onward, &writers);
        }
        // Pieces that only lead to one another must be started by the game as well.
        for piece in Piece::all(bank).filter(|piece| stated.is_empty() && !matches!(piece, Piece::Sound(_))) {
            if !roots.families.contains_key(&piece) && !bridges.contains(&piece) && leads_back(piece, &onward) {
                roots.add(bank, piece, &onward, &writers);
            }
        }
        roots
    }

    fn add(&mut self, bank: &Bank, piece: Piece, onward: &HashMap<Piece, Vec<Piece>>, writers: &[Vec<Piece>]) {
        let is_sound = matches!(piece, Piece::Sound(_));
        let family = if is_sound { BTreeSet::from([piece]) } else { reach(vec![piece], onward) };
        family.iter().for_each(|member| *self.families.entry(*member).or_default() += 1);
        let is_outside = |writer: &Piece| is_sound || !family.contains(writer);
        let open = bank.registers.iter().zip(writers).filter(|(it, writers)| !it.out || writers.iter().any(is_outside));
        self.all.push(Root { piece, open_registers: open.map(|(register, _)| register.name.id()).collect(), family });
    }

    /// Whether something of this name can play without this root's knowing.
    pub fn plays_beside(&self, bank: &Bank, root: &Root, name: NameId) -> bool {
        let elsewhere =
            |piece: Piece| self.families.get(&piece).is_some_and(|count| *count > root.family.contains(&piece).into());
        bank.find(Kind::Sound, name).is_some()
            || [Piece::started(bank, name), Piece::sequence(bank, name)].into_iter().flatten().any(elsewhere)
    }
}

fn bridges(transition: &Transition) -> impl Iterator<Item = Piece> + use<> {
    transition.via.into_iter().chain(transition.into).map(Piece::Sequence)
}

/// The players and sequences that a piece can set going, and the names that it switches to.
fn named_by(bank: &Bank, piece: Piece) -> (Vec<Piece>, HashSet<NameId>) {
    let (mut named, mut switches) = (Vec::new(), HashSet::new());
    if let Piece::Player(index) = piece {
        named.extend(bank.players[index as usize].sequence.map(Piece::Sequence));
    }
    let Some(script) = piece.script(bank).map(|index| &bank.scripts[index as usize]) else { return (named, switches) };
    for instruction in code::instructions(script) {
        let names = |operand: usize| code::names(bank, script, &instruction.operands[operand]).into_iter();
        match instruction.op {
            Op::Start(_) => named.extend(names(0).filter_map(|name| Piece::started(bank, name))),
            Op::Call => named.extend(names(0).filter_map(|name| Piece::sequence(bank, name))),
            Op::Switch { via, .. } | Op::SwitchFading { via, .. } => {
                switches.extend(names(0));
                named.extend((0..=via.into()).flat_map(names).filter_map(|name| Piece::sequence(bank, name)));
            }
            _ => {}
        }
    }
    let may_serve =
        |it: &&Transition| !switches.is_empty() && (it.to.is_empty() || it.to.iter().any(|to| switches.contains(to)));
    named.extend(bank.transitions.iter().filter(may_serve).flat_map(bridges));
    named.retain(|other| *other != piece);
    (named, switches)
}

fn reach(mut waiting: Vec<Piece>, onward: &HashMap<Piece, Vec<Piece>>) -> BTreeSet<Piece> {
    let mut reached = BTreeSet::new();
    while let Some(piece) = waiting.pop() {
        if reached.insert(piece) {
            waiting.extend(&onward[&piece]);
        }
    }
    reached
}

fn leads_back(piece: Piece, onward: &HashMap<Piece, Vec<Piece>>) -> bool {
    reach(onward[&piece].clone(), onward).contains(&piece)
}

/// By register, the pieces whose scripts write it.
pub fn writers(bank: &Bank) -> Vec<Vec<Piece>> {
    let mut writers = vec![Vec::new(); bank.registers.len()];
    for (piece, script) in Piece::all(bank).filter_map(|piece| Some((piece, piece.script(bank)?))) {
        for target in bank.scripts[script as usize].code.iter().filter_map(code::assigned) {
            if let Target::Register(index) = target {
                writers[index as usize].push(piece);
            }
        }
    }
    writers
}
