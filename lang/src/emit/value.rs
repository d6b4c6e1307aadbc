//! Whole-number expressions, and the variables and registers in them.

use dalsegno_format::bank::{Binary, Index, Op};
use dalsegno_format::name::NameId;

use super::assembler::Code;
use super::linker::Wanted;
use super::lists;
use super::scope::{POSITIONS, Scope};
use crate::names::Thing;
use crate::parse::FUNCTIONS;
use crate::report::{Problem, Result};
use crate::syntax::{Expr, Named, Term, Word};

pub fn constant(code: &[Op]) -> Option<i32> {
    if let [Op::Push(value)] = code { Some(*value) } else { None }
}

pub fn binary(op: Binary, mut left: Code, right: Code) -> Code {
    if let (Some(a), Some(b)) = (constant(&left), constant(&right)) {
        return vec![Op::Push(op.apply(a, b))];
    }
    left.extend(right);
    then(left, Op::Binary(op))
}

pub fn then(mut code: Code, op: Op) -> Code {
    code.push(op);
    code
}

/// Code that gives a number. `of` is the register that it will be stored in or compared with.
pub fn number(scope: &mut Scope, expr: &Expr, of: Option<Index>) -> Result<Code> {
    Ok(match &expr.term {
        Term::Number(whole, 1) => {
            let problem = || Problem::new(&expr.span, "this number does not fit in 32 bits");
            vec![Op::Push(i32::try_from(*whole).map_err(|_| problem())?)]
        }
        Term::Number(..) => {
            let problem = Problem::new(&expr.span, "only a time can have a fraction");
            return Err(problem.help("values are whole numbers; for one and a half times x, write `x * 3 / 2`"));
        }
        Term::Name(Named::Literal(word)) => vec![read_name(scope, word, of)?],
        Term::Name(Named::From(list, index)) => match scope.own_list(list).zip(index.as_deref()) {
            Some((slots, index)) => number(scope, index, None).and_then(|index| lists::read(scope, &slots, index))?,
            None => element(scope, scope.list(list, false)?, index.as_deref())?,
        },
        Term::Count(Named::Literal(list)) if scope.own_list(list).is_some() => {
            vec![Op::Push(scope.own_list(list).map_or(0, |slots| slots.len() as i32))]
        }
        Term::Binary(op, operands) => {
            let [left, right] = &**operands;
            let compares = !matches!(op, Binary::And | Binary::Or);
            let beside = |other| register_in(scope, other).filter(|_| compares).or(of);
            let (of_left, of_right) = (beside(right), beside(left));
            binary(*op, number(scope, left, of_left)?, number(scope, right, of_right)?)
        }
        Term::Random(bounds) => {
            then([number(scope, &bounds[0], of)?, number(scope, &bounds[1], of)?].concat(), Op::Random)
        }
        Term::Not(inner) => then(number(scope, inner, None)?, Op::Not),
        Term::Abs(inner) => then(number(scope, inner, None)?, Op::Abs),
        Term::Curve(curve, x) => {
            let names = &scope.linker.names;
            let found = names.find(curve.id(), &[Thing::Curve]);
            let curve = found.ok_or_else(|| names.unknown(curve, &[Thing::Curve], FUNCTIONS))?;
            then(number(scope, x, None)?, Op::Curve(curve))
        }
        Term::Count(Named::Literal(list)) if scope.linker.names.table(Thing::List).has(list.id()) => {
            let list = scope.linker.names.resolve(list, &[Thing::List])?;
            vec![Op::Push(scope.linker.bank.lists[list as usize].elements.len() as i32)]
        }
        Term::Count(sound) => {
            scope.check(sound, Wanted::OneOf(&[Thing::List, Thing::Sound]))?;
            then(symbol(scope, sound, Wanted::OneOf(&[Thing::Sound]))?, Op::CountSamples)
        }
        Term::Playing(name) => {
            then(symbol(scope, name, Wanted::OneOf(&[Thing::Sound, Thing::Sequence, Thing::Player]))?, Op::Playing)
        }
    })
}

/// Code that gives a name.
pub fn symbol(scope: &mut Scope, named: &Named, wanted: Wanted) -> Result<Code> {
    scope.check(named, wanted)?;
    match named {
        Named::Literal(word) => Ok(vec![Op::Push(scope.linker.names.symbols.intern(word.text) as i32)]),
        Named::From(list, index) => element(scope, scope.list(list, true)?, index.as_deref()),
    }
}

pub fn element(scope: &mut Scope, list: Index, index: Option<&Expr>) -> Result<Code> {
    Ok(match index {
        Some(index) => then(number(scope, index, None)?, Op::Element(list)),
        None => vec![Op::Pick(list)],
    })
}

fn register_in(scope: &Scope, expr: &Expr) -> Option<Index> {
    if let Term::Name(Named::Literal(word)) = &expr.term { scope.linker.names.registers.get(word.id()) } else { None }
}

fn named_value(scope: &Scope, register: Index, name: &str) -> Option<Op> {
    let owners = scope.linker.names.values.get(&NameId::of(name))?;
    owners.iter().find(|(owner, _)| *owner == register).map(|(_, value)| Op::Push((*value).into()))
}

/// The op that reads a name.
fn read_name(scope: &mut Scope, word: &Word, of: Option<Index>) -> Result<Op> {
    let names = &scope.linker.names;
    let qualified = word
        .text
        .split_once('.')
        .and_then(|(register, value)| named_value(scope, names.registers.get(NameId::of(register))?, value));
    if let Some(op) = qualified.or_else(|| named_value(scope, of?, word.text)) {
        return Ok(op);
    } else if let Some((_, unit)) = POSITIONS.iter().find(|(name, _)| word.is(name)) {
        return Ok(Op::Position(*unit));
    } else if let Some(target) = scope.stored(word) {
        return Ok(Op::Get(target));
    }
    let register = |index: Index| &scope.linker.bank.registers[index as usize];
    if let Some(owners @ [(first, value), ..]) = names.values.get(&word.id()).map(Vec::as_slice) {
        let (name, owner, op) = (word.text, &register(*first).name, Op::Push((*value).into()));
        if let Some(other) = of.and_then(|of| scope.linker.bank.registers.get(of as usize))
            && !other.values.is_empty()
        {
            let problem =
                Problem::new(&word.span, format!("`{name}` is a value of `{owner}`, not of `{}`", other.name));
            return Err(problem.help(format!("if that is meant, write `{owner}.{name}`")));
        } else if owners.iter().any(|(_, other)| other != value) {
            let problem = Problem::new(&word.span, format!("several registers have a value called `{name}`"));
            return Err(problem.help(format!("say which is meant, as in `{owner}.{name}`")));
        }
        return Ok(op);
    }
    match ["false", "true"].iter().position(|truth| word.is(truth)) {
        Some(truth) => Ok(Op::Push(truth as i32)),
        None => scope.place(word).map(Op::Get),
    }
}
