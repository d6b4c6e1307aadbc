//! A script's own lists. Each element is a variable, so saves and the checker need know nothing more.

use dalsegno_format::bank::{Binary, Op, Target};

use super::assembler::Code;
use super::scope::Scope;
use crate::report::Result;

/// Reading repeats the code of the index for each element, so a longer one is computed beforehand.
const MAX_OPS: usize = 1024;

/// One out of range takes the nearer end.
fn element_at(slots: &[u16], index: i32) -> Target {
    Target::Variable(slots[(index.max(0) as usize).min(slots.len() - 1)])
}

/// Ops that take an index and give 1 if it stands for that element.
fn is_at(at: usize, length: usize) -> [Op; 2] {
    let comparison = match at {
        0 => Binary::LessOrEqual,
        _ if at + 1 == length => Binary::GreaterOrEqual,
        _ => Binary::Equal,
    };
    [Op::Push(at as i32), Op::Binary(comparison)]
}

/// The element that an index stands for whatever happens, if there is one.
pub fn known_element(slots: &[u16], index: &[Op]) -> Option<Target> {
    match index {
        [Op::Push(index)] => Some(element_at(slots, *index)),
        _ => (slots.len() == 1).then(|| element_at(slots, 0)),
    }
}

pub fn read(scope: &mut Scope, slots: &[u16], mut index: Code) -> Result<Code> {
    if let Some(element) = known_element(slots, &index) {
        return Ok(vec![Op::Get(element)]);
    } else if index.iter().any(|op| matches!(op, Op::Random | Op::Pick(_))) || index.len() * slots.len() > MAX_OPS {
        index = vec![scope.compute_first(index)?];
    }
    let mut code = vec![Op::Push(0)];
    for (at, slot) in slots.iter().enumerate() {
        code.extend(index.iter().copied().chain(is_at(at, slots.len())));
        code.extend([Op::Get(Target::Variable(*slot)), Op::Binary(Binary::Multiply), Op::Binary(Binary::Add)]);
    }
    Ok(code)
}

/// Code that stores a value, with its last op apart.
pub fn write(scope: &mut Scope, slots: &[u16], index: Code, value: Code) -> Result<(Code, Op)> {
    if let Some(element) = known_element(slots, &index) {
        return Ok((value, Op::Set(element)));
    }
    let (index, value) = (scope.compute_first(index)?, scope.compute_first(value)?);
    let blend = |(at, slot): (usize, &u16)| {
        // old + (new - old) * is_at
        let old = Op::Get(Target::Variable(*slot));
        let change = [old, value, old, Op::Binary(Binary::Subtract), index].into_iter().chain(is_at(at, slots.len()));
        change.chain([Op::Binary(Binary::Multiply), Op::Binary(Binary::Add)]).collect()
    };
    Ok(fill(slots, slots.iter().enumerate().map(blend).collect()))
}

/// The same for a value in each element.
pub fn fill(slots: &[u16], values: Vec<Code>) -> (Code, Op) {
    let store = |(code, slot): (Code, &u16)| code.into_iter().chain([Op::Set(Target::Variable(*slot))]);
    let mut code: Code = values.into_iter().zip(slots).flat_map(store).collect();
    let last = code.pop().expect("a list has elements");
    (code, last)
}
