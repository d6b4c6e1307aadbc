//! What the game is taken to start, and what it can change under each of those.

use std::collections::{BTreeSet, HashMap, HashSet};

use dalsegno_format::bank::{Bank, Kind, Transition};
use dalsegno_format::name::NameId;
use dalsegno_lang::Checks;

use super::calls::Call;
use super::code::{self, Piece};
use super::program::{Program, Store};
use super::relations::Relations;

/// Something that is explored on its own.
#[derive(Clone)]
pub struct Root {
    pub piece: Piece,
    /// What its own player can play, itself included.
    pub repertoire: BTreeSet<Piece>,
    /// The same, with all that those start.
    pub family: BTreeSet<Piece>,
    /// What the project says that the game does to it.
    pub calls: Vec<Call>,
    /// A script starts it, and is not affected by it.
    pub is_aloof: bool,
}

pub struct Roots {
    /// Those that the game starts.
    pub all: Vec<Root>,
    /// The transitions that are there for a `switch` of the game's that the project does not state.
    pub games_transitions: Vec<bool>,
    pub relations: Relations,
    /// The pieces whose scripts or controllers write each value.
    pub writers: HashMap<Store, BTreeSet<Piece>>,
    /// In how many roots' families each piece is.
    families: HashMap<Piece, usize>,
}

impl Roots {
    pub fn of(program: &Program, checks: &Checks) -> Self {
        let (bank, relations, calls) = (program.bank, Relations::of(program), Call::stated(checks));
        let stated: Vec<_> = checks.start.iter().filter_map(|name| Piece::started(bank, NameId::of(name))).collect();
        let switches = Piece::all(bank).flat_map(|piece| program.acts_of(piece)).filter(|it| code::is_switch(it.op));
        let switched_to: HashSet<_> = switches.flat_map(|act| &act.names).collect();
        let bridges: HashSet<_> = bank.transitions.iter().flat_map(bridges).collect();
        let mut mentioned: HashSet<_> = Piece::all(bank).flat_map(|piece| relations.named_by(piece)).collect();
        mentioned.extend(bridges.iter().copied().chain(reached_by(bank, &calls)));

        let main = Piece::started(bank, NameId::MAIN);
        let mut pieces: Vec<_> = main.into_iter().chain(stated.iter().copied()).collect();
        let is_unnamed = |piece: &Piece| stated.is_empty() && !mentioned.contains(piece);
        let sequences = Piece::all(bank).filter(|piece| matches!(piece, Piece::Sequence(_)));
        pieces.extend(sequences.filter(|piece| is_unnamed(piece) && piece.name(bank).id() != NameId::MAIN));
        let is_for_game = |it: &Transition| match it.to.as_slice() {
            _ if !checks.switch.is_empty() => false,
            [] => switched_to.is_empty() || pieces.len() > main.iter().count(),
            _ if !stated.is_empty() => pieces.iter().any(|piece| it.to.contains(&piece.name(bank).id())),
            to => to.iter().any(|name| !switched_to.contains(name)),
        };
        let games_transitions: Vec<_> = bank.transitions.iter().map(is_for_game).collect();
        pieces.extend(
            bank.transitions.iter().zip(&games_transitions).filter(|it| *it.1).flat_map(|it| self::bridges(it.0)),
        );
        pieces.extend(Piece::all(bank).filter(|piece| matches!(piece, Piece::Player(_)) && is_unnamed(piece)));
        // A game that only switches opens a player by that.
        pieces.extend(reached_by(bank, &calls).take(usize::from(pieces.is_empty())));
        let music = pieces.len();
        for sound in Piece::all(bank).filter(|piece| matches!(piece, Piece::Sound(_)) && piece.script(bank).is_some()) {
            pieces.extend(std::iter::once(sound).chain(relations.named_by(sound)));
        }

        let mut writers = HashMap::<_, BTreeSet<_>>::new();
        for routine in &program.routines {
            for store in routine.acts.iter().filter_map(|act| Store::written_by(act.op, routine.script)) {
                writers.entry(store).or_default().insert(routine.owner);
            }
        }
        for piece in Piece::all(bank) {
            piece.registers_held(bank).for_each(|it| _ = writers.entry(Store::Register(it)).or_default().insert(piece));
        }
        let mut roots = Self { all: Vec::new(), games_transitions, relations, writers, families: HashMap::new() };
        let mut added = HashSet::new();
        for (at, piece) in pieces.into_iter().enumerate().filter(|(_, piece)| added.insert(*piece)) {
            let leads = main.map_or(at < music, |main| main == piece);
            roots.add(bank, piece, if leads { &calls } else { &[] });
        }
        // Pieces that only lead to one another must be started by the game as well.
        for piece in Piece::all(bank).filter(|piece| stated.is_empty() && !matches!(piece, Piece::Sound(_))) {
            let leads_back = || roots.relations.family(roots.relations.named_by(piece)).contains(&piece);
            if !roots.families.contains_key(&piece) && !bridges.contains(&piece) && leads_back() {
                roots.add(bank, piece, &[]);
            }
        }
        roots
    }

    fn add(&mut self, bank: &Bank, piece: Piece, calls: &[Call]) {
        let own = || std::iter::once(piece).chain(reached_by(bank, calls));
        let [repertoire, family] = match piece {
            Piece::Sound(_) => [(); 2].map(|()| BTreeSet::from([piece])),
            _ => [self.relations.repertoire(own()), self.relations.family(own())],
        };
        family.iter().for_each(|member| *self.families.entry(*member).or_default() += 1);
        self.all.push(Root { piece, repertoire, family, calls: calls.to_vec(), is_aloof: false });
    }

    /// The root for a player that a script starts.
    pub fn aloof(&self, piece: Piece) -> Root {
        let (repertoire, family) = (self.relations.repertoire([piece]), self.relations.family([piece]));
        Root { piece, repertoire, family, calls: Vec::new(), is_aloof: true }
    }

    /// Whether a script outside a family writes a value. Another copy of a sound is outside it.
    pub fn is_written_outside(&self, family: &BTreeSet<Piece>, store: Store) -> bool {
        let is_outside = |writer: &Piece| matches!(writer, Piece::Sound(_)) || !family.contains(writer);
        self.writers.get(&store).is_some_and(|writers| writers.iter().any(is_outside))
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

fn reached_by(bank: &Bank, calls: &[Call]) -> impl Iterator<Item = Piece> {
    calls.iter().flat_map(|call| call.arrivals(bank)).map(|arrival| Piece::Sequence(arrival.sequence))
}
