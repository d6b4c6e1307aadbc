//! Reads bytecode without running it: what each op takes, and which names that can be.

use std::ops::Range;

use dalsegno_format::bank::{Bank, Bus, Handler, Index, Kind, Location, Op, Script, Sequence, Target};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

/// An op that acts or asks the engine something, with the ops that compute each of its operands.
pub struct Instruction {
    pub pc: u32,
    pub op: Op,
    pub operands: Vec<Range<u32>>,
}

/// Whether only the engine knows this op's result, even once its operand is known.
pub fn asks_engine(op: Op) -> bool {
    matches!(op, Op::Get(_) | Op::Position(_) | Op::Playing | Op::CountSamples | Op::Repeat { .. })
}

pub fn instructions(script: &Script) -> Vec<Instruction> {
    let (mut found, mut stack) = (Vec::new(), Vec::<Range<u32>>::new());
    for (&op, pc) in script.code.iter().zip(0..) {
        let (takes, gives) = op.stack_effect();
        let operands = stack.split_off(stack.len().saturating_sub(takes));
        if gives == 1 {
            stack.push(operands.first().map_or(pc, |first| first.start)..pc + 1);
        }
        if operands.len() == takes && (gives == 0 || takes == 1 && asks_engine(op)) {
            found.push(Instruction { pc, op, operands });
        }
    }
    found
}

pub fn ops<'s>(script: &'s Script, range: &Range<u32>) -> &'s [Op] {
    &script.code[range.start as usize..range.end as usize]
}

/// The ops from `start` up to and including the first `last`.
fn through(script: &Script, start: u32, last: Op) -> Range<u32> {
    let start = start.min(script.code.len() as u32);
    let rest = &script.code[start as usize..];
    start..start + rest.iter().position(|op| *op == last).map_or(rest.len(), |at| at + 1) as u32
}

pub fn body(script: &Script, handler: &Handler) -> Range<u32> {
    through(script, handler.body, Op::Halt)
}

/// The expression of a `when` or `bind`.
pub fn expression(script: &Script, start: u32) -> Range<u32> {
    through(script, start, Op::Yield)
}

/// The set-up and the placed statements of a sequence, or all that a player or a sound does outside its handlers.
pub fn main_thread(script: &Script) -> Range<u32> {
    through(script, 0, Op::Halt)
}

/// Whose each script is.
pub fn owners(bank: &Bank) -> Vec<Option<Piece>> {
    let mut owners = vec![None; bank.scripts.len()];
    for piece in Piece::all(bank) {
        piece.script(bank).into_iter().for_each(|script| owners[script as usize] = Some(piece));
    }
    owners
}

/// The `when`, `every` or `on stop` line of the handler whose body starts here.
pub fn heading(script: &Script, body: u32) -> Option<&Location> {
    script.sources.get(script.sources.partition_point(|source| source.pc < body))
}

/// The list that an operand is taken from.
pub fn list_in(script: &Script, operand: &Range<u32>) -> Option<Index> {
    if let [.., Op::Element(list) | Op::Pick(list)] = ops(script, operand) { Some(*list) } else { None }
}

pub fn symbol(bank: &Bank, value: i32) -> Option<NameId> {
    Some(bank.symbols.get(usize::try_from(value).ok()?)?.id())
}

/// Every name that an operand can give.
pub fn names(bank: &Bank, script: &Script, operand: &Range<u32>) -> Vec<NameId> {
    let values = match (list_in(script, operand), ops(script, operand)) {
        (Some(list), _) => bank.lists[list as usize].elements.as_slice(),
        // A `goto` by a list keeps its choice in a variable while it tries its own labels.
        (None, [Op::Get(kept @ Target::Variable(_))]) => {
            let set = script.code[..operand.start as usize].iter().rposition(|op| *op == Op::Set(*kept));
            set.and_then(|set| list_in(script, &(0..set as u32)))
                .map_or(&[][..], |it| &bank.lists[it as usize].elements)
        }
        (None, [Op::Push(value)]) => std::slice::from_ref(value),
        _ => &[],
    };
    values.iter().filter_map(|value| symbol(bank, *value)).collect()
}

/// What the game or a script can set going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    Player(Index),
    Sequence(Index),
    Sound(Index),
}

impl Piece {
    pub fn as_sequence(self) -> Option<Index> {
        if let Self::Sequence(index) = self { Some(index) } else { None }
    }

    /// What `start` opens under this name.
    pub fn started(bank: &Bank, name: NameId) -> Option<Self> {
        bank.find(Kind::Player, name).map(Self::Player).or_else(|| Self::sequence(bank, name))
    }

    pub fn sequence(bank: &Bank, name: NameId) -> Option<Self> {
        bank.find(Kind::Sequence, name).map(Self::Sequence)
    }

    pub fn all(bank: &Bank) -> impl Iterator<Item = Self> + use<> {
        let count = |length: usize| 0..length as Index;
        let music = count(bank.players.len()).map(Self::Player).chain(count(bank.sequences.len()).map(Self::Sequence));
        music.chain(count(bank.sounds.len()).map(Self::Sound))
    }

    pub fn name(self, bank: &Bank) -> &dalsegno_format::name::Name {
        match self {
            Self::Player(index) => &bank.players[index as usize].name,
            Self::Sequence(index) => &bank.sequences[index as usize].name,
            Self::Sound(index) => &bank.sounds[index as usize].name,
        }
    }

    /// The registers that its MIDI controllers write.
    pub fn registers_held(self, bank: &Bank) -> impl Iterator<Item = Index> {
        let curves =
            if let Self::Sequence(index) = self { &bank.sequences[index as usize].register_curves[..] } else { &[] };
        curves.iter().map(|(register, _)| *register)
    }

    pub fn script(self, bank: &Bank) -> Option<Index> {
        match self {
            Self::Player(index) => bank.players[index as usize].script,
            Self::Sequence(index) => bank.sequences[index as usize].script,
            Self::Sound(index) => bank.sounds[index as usize].script,
        }
    }
}

/// A tick as `BAR:BEAT`.
pub fn bar_beat(sequence: &Sequence, tick: Tick) -> String {
    let place = sequence.time.bar_beat(tick);
    format!("{}:{}", place.bar, place.beat)
}

pub fn registers_read(ops: &[Op]) -> impl Iterator<Item = Index> {
    ops.iter().filter_map(|op| if let Op::Get(Target::Register(index)) = op { Some(*index) } else { None })
}

/// What an op sets, sweeps or binds.
pub fn assigned(op: &Op) -> Option<Target> {
    if let Op::Set(target) | Op::Sweep(target, _) | Op::Bind(target, _) = op { Some(*target) } else { None }
}

pub fn is_switch(op: Op) -> bool {
    matches!(op, Op::Switch { .. } | Op::SwitchFading { .. })
}

/// A sequence's bus or a sound's, and those above it.
pub fn buses_over(bank: &Bank, bus: Index) -> impl Iterator<Item = &Bus> {
    Bus::lineage(&bank.buses, bus).map_while(|bus| bank.buses.get(bus as usize))
}
