//! Whole-number expressions, and the variables and registers in them.

use dalsegno_format::bank::{Binary, Index, Op, Target};
use dalsegno_format::time::Unit;

use super::resolve::Wanted;
use super::{Code, Emitter};
use crate::Registers;
use crate::names::Thing;
use crate::parse::FUNCTIONS;
use crate::report::{Problem, Result};
use crate::syntax::{Expr, Named, Term, Word};

const POSITIONS: [(&str, Unit); 2] = [("beat", Unit::Beat), ("bar", Unit::Bar)];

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

pub fn refuse_own_word(name: &Word) -> Result<()> {
    if POSITIONS.iter().any(|(word, _)| name.is(word)) {
        let problem = Problem::new(&name.span, format!("`{}` is the music's position, and cannot be set", name.text));
        return Err(problem.help("choose another name, or put this one in quotes wherever it is used"));
    }
    Ok(())
}

impl Emitter<'_, '_> {
    /// Code that gives a number. `of` is the register that it will be stored in or compared with.
    pub(super) fn value(&mut self, expr: &Expr, of: Option<Index>) -> Result<Code> {
        Ok(match &expr.term {
            Term::Number(number, 1) => {
                let problem = || Problem::new(&expr.span, "this number does not fit in 32 bits");
                vec![Op::Push(i32::try_from(*number).map_err(|_| problem())?)]
            }
            Term::Number(..) => {
                let problem = Problem::new(&expr.span, "only a time can have a fraction");
                return Err(problem.help("values are whole numbers; for one and a half times x, write `x * 3 / 2`"));
            }
            Term::Name(Named::Literal(word)) => vec![self.word(word, of)?],
            Term::Name(Named::From(list, index)) => self.element(self.list(list, false)?, index.as_deref())?,
            Term::Binary(op, operands) => {
                let [left, right] = &**operands;
                let compares = !matches!(op, Binary::And | Binary::Or);
                let beside = |other| self.register_in(other).filter(|_| compares).or(of);
                let (of_left, of_right) = (beside(right), beside(left));
                binary(*op, self.value(left, of_left)?, self.value(right, of_right)?)
            }
            Term::Random(bounds) => {
                then([self.value(&bounds[0], of)?, self.value(&bounds[1], of)?].concat(), Op::Random)
            }
            Term::Not(inner) => then(self.value(inner, None)?, Op::Not),
            Term::Abs(inner) => then(self.value(inner, None)?, Op::Abs),
            Term::Curve(curve, x) => {
                let names = &self.linker.names;
                let found = names.find(curve.id(), &[Thing::Curve]);
                let curve = found.ok_or_else(|| names.unknown(curve, &[Thing::Curve], FUNCTIONS))?;
                then(self.value(x, None)?, Op::Curve(curve))
            }
            Term::Count(Named::Literal(list)) if self.linker.names.table(Thing::List).has(list.id()) => {
                let list = self.linker.names.resolve(list, &[Thing::List])?;
                vec![Op::Push(self.linker.bank.lists[list as usize].elements.len() as i32)]
            }
            Term::Count(sound) => {
                self.check(sound, Wanted::OneOf(&[Thing::List, Thing::Sound]))?;
                then(self.name(sound, Wanted::OneOf(&[Thing::Sound]))?, Op::CountSamples)
            }
            Term::Playing(name) => {
                then(self.name(name, Wanted::OneOf(&[Thing::Sound, Thing::Sequence, Thing::Player]))?, Op::Playing)
            }
        })
    }

    pub(super) fn element(&mut self, list: Index, index: Option<&Expr>) -> Result<Code> {
        Ok(match index {
            Some(index) => then(self.value(index, None)?, Op::Element(list)),
            None => vec![Op::Pick(list)],
        })
    }

    fn register_in(&self, expr: &Expr) -> Option<Index> {
        if let Term::Name(Named::Literal(word)) = &expr.term {
            self.linker.names.registers.get(word.id())
        } else {
            None
        }
    }

    fn named_value(&self, register: Index, name: &str) -> Option<Op> {
        let owners = self.linker.names.values.get(&dalsegno_format::name::NameId::of(name))?;
        owners.iter().find(|(owner, _)| *owner == register).map(|(_, value)| Op::Push((*value).into()))
    }

    /// The op that reads a name.
    fn word(&mut self, word: &Word, of: Option<Index>) -> Result<Op> {
        let names = &self.linker.names;
        let qualified = word.text.split_once('.').and_then(|(register, value)| {
            self.named_value(names.registers.get(dalsegno_format::name::NameId::of(register))?, value)
        });
        if let Some(op) = qualified.or_else(|| self.named_value(of?, word.text)) {
            return Ok(op);
        } else if let Some((_, unit)) = POSITIONS.iter().find(|(name, _)| word.is(name)) {
            return Ok(Op::Position(*unit));
        } else if let Some(target) = self.stored(word) {
            return Ok(Op::Get(target));
        }
        let register = |index: Index| &self.linker.bank.registers[index as usize];
        if let Some(owners @ [(first, value), ..]) = names.values.get(&word.id()).map(Vec::as_slice) {
            let (name, owner, op) = (word.text, &register(*first).name, Op::Push((*value).into()));
            if let Some(other) = of.and_then(|of| self.linker.bank.registers.get(of as usize))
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
            None => self.place(word).map(Op::Get),
        }
    }

    fn stored(&self, word: &Word) -> Option<Target> {
        let variable = self.variables.get(word.id()).map(|slot| Target::Variable(slot as u16));
        variable.or_else(|| self.linker.names.registers.get(word.id()).map(Target::Register))
    }

    /// A variable or register.
    pub(super) fn place(&mut self, word: &Word) -> Result<Target> {
        refuse_own_word(word)?;
        if let Some(target) = self.stored(word) {
            return Ok(target);
        } else if !word.quoted && word.text.parse::<f64>().is_ok_and(f64::is_finite) {
            return Err(Problem::new(&word.span, "expected a variable or register, but found a number"));
        } else if self.linker.registers == Registers::ByUse {
            return Ok(Target::Register(self.linker.names.registers.intern(word.text)));
        }
        let values = self.linker.bank.registers.iter().flat_map(|it| &it.values).map(|(name, _)| name.text());
        let more = self.variables.texts().chain(values).chain(["beat", "bar"]);
        Err(self.linker.names.unknown(word, &[Thing::Register], more))
    }
}
