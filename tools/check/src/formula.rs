//! An expression, computed for values that the engine is not holding.

use dalsegno_format::bank::{Contents, Index, Op};

use super::code::asks_engine;

/// Something that the game decides: a register, or how many of something it is playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    Register(Index),
    /// By the symbol of its name.
    Playing(Index),
}

/// One value that an expression takes from the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    Known(i32),
    Open(Input),
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// In postfix order. `None` stands for the next leaf.
    terms: Vec<Option<Op>>,
    pub leaves: usize,
    pub draws: bool,
    pub indexes: bool,
}

/// A list that was indexed outside its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overrun {
    pub list: Index,
    pub index: i32,
}

/// What one computation met on its way.
#[derive(Default)]
pub struct Trail {
    pub overrun: Option<Overrun>,
    /// The known values that went into unknown ones. Two computations that agree on these agree altogether.
    pub handed_on: Vec<i32>,
    stack: Vec<Option<i32>>,
}

impl Formula {
    pub fn new(ops: &[Op]) -> Self {
        let (mut terms, mut starts) = (Vec::new(), Vec::new());
        for &op in ops {
            let taken = starts.split_off(starts.len().saturating_sub(op.stack_effect().0));
            let start = taken.first().copied().unwrap_or(terms.len());
            starts.push(start);
            if asks_engine(op) {
                terms.truncate(start);
            }
            terms.push(Some(op).filter(|op| !asks_engine(*op)));
        }
        Self {
            leaves: terms.iter().filter(|term| term.is_none()).count(),
            draws: terms.iter().any(|term| matches!(term, Some(Op::Random | Op::Pick(_)))),
            indexes: terms.iter().any(|term| matches!(term, Some(Op::Element(_)))),
            terms,
        }
    }

    pub fn length(&self) -> usize {
        self.terms.len()
    }

    /// Its value, unless that depends on an input or a draw that is not given. `draw` is told the number of choices.
    pub fn compute(
        &self,
        bank: &Contents,
        leaves: &[Leaf],
        input: impl Fn(Input) -> Option<i32>,
        mut draw: impl FnMut(u64) -> Option<u64>,
        trail: &mut Trail,
    ) -> Option<i32> {
        let Trail { overrun, handed_on, stack } = trail;
        (*overrun, _, _) = (None, handed_on.clear(), stack.clear());
        let mut leaves = leaves.iter();
        for term in &self.terms {
            let Some(op) = *term else {
                stack.push(leaves.next().and_then(|leaf| match *leaf {
                    Leaf::Known(value) => Some(value),
                    Leaf::Open(open) => input(open),
                }));
                continue;
            };
            let first = stack.len().saturating_sub(op.stack_effect().0);
            let value = match (op, &stack[first..]) {
                (Op::Pick(list), _) => {
                    let elements = &bank.lists[list as usize].elements;
                    draw(elements.len() as u64).map(|choice| elements[choice as usize])
                }
                (Op::Random, &[Some(a), Some(b)]) => {
                    draw(u64::from(a.abs_diff(b)) + 1).map(|choice| (i64::from(a.min(b)) + choice as i64) as i32)
                }
                (_, operands) if operands.len() == op.stack_effect().0 && operands.iter().all(Option::is_some) => {
                    let mut operands = operands.iter().rev().flatten().copied();
                    op.compute(&bank.curves, &bank.lists, || operands.next().unwrap_or(0))
                }
                _ => None,
            };
            if let (Op::Element(list), &[Some(index)]) = (op, &stack[first..]) {
                let is_inside = (0..bank.lists[list as usize].elements.len() as i32).contains(&index);
                *overrun = overrun.or((!is_inside).then_some(Overrun { list, index }));
            }
            if value.is_none() {
                handed_on.extend(stack[first..].iter().flatten());
            }
            stack.truncate(first);
            stack.push(value);
        }
        stack.pop().flatten()
    }
}
