//! Times, which are computed as exact fractions: `1/2 beat` is not `0 beats`.

use dalsegno_format::bank::{Binary, Duration, Op, TimeUnit};

use super::assembler::Code;
use super::scope::Scope;
use super::value::{binary, constant, number, then};
use crate::report::{Problem, Result, Span};
use crate::syntax::{Expr, Term, Time, TimeWord};

/// A sum repeats the code of its denominators, so nested divisions could otherwise grow without bound.
const MAX_OPS: usize = 4096;
/// `random` draws in thousandths where a bound is not whole.
const FINE: i32 = 1000;

/// A fraction that is known at build time, in lowest terms and with a positive denominator.
#[derive(Clone, Copy)]
struct Ratio(i32, i32);

impl Ratio {
    fn new(numerator: i128, denominator: i128) -> Option<Self> {
        if denominator == 0 {
            return Some(Self(0, 1));
        }
        let common = gcd(numerator, denominator) * denominator.signum();
        Some(Self((numerator / common).try_into().ok()?, (denominator / common).try_into().ok()?))
    }

    fn apply(self, op: Binary, other: Self) -> Option<Self> {
        let [a, b, c, d] = [self.0, self.1, other.0, other.1].map(i128::from);
        match op {
            Binary::Add => Self::new(a * d + c * b, b * d),
            Binary::Subtract => Self::new(a * d - c * b, b * d),
            Binary::Multiply => Self::new(a * c, b * d),
            Binary::Divide => Self::new(a * d, b * c),
            _ => None,
        }
    }

    /// The value of plain arithmetic on numbers.
    fn of(expr: &Expr) -> Option<Self> {
        match &expr.term {
            Term::Number(numerator, denominator) => Self::new((*numerator).into(), (*denominator).into()),
            Term::Binary(op, operands) => Self::of(&operands[0])?.apply(*op, Self::of(&operands[1])?),
            _ => None,
        }
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn unit_of(word: TimeWord) -> (TimeUnit, i32) {
    match word {
        TimeWord::Musical(unit) => (TimeUnit::Musical(unit), 1),
        TimeWord::Milliseconds => (TimeUnit::Seconds, 1000),
        TimeWord::Seconds => (TimeUnit::Seconds, 1),
    }
}

/// The value of an expression of numbers alone, if it is whole.
pub fn whole_constant(expr: &Expr) -> Option<i32> {
    Ratio::of(expr).filter(|ratio| ratio.1 == 1).map(|ratio| ratio.0)
}

/// The length of a time that is written with numbers alone.
pub fn constant_time(time: &Time) -> Option<Duration> {
    let (unit, per_unit) = unit_of(time.unit);
    let Ratio(numerator, denominator) = Ratio::of(&time.amount)?.apply(Binary::Divide, Ratio(per_unit, 1))?;
    Some(Duration { numerator, denominator, unit })
}

struct Fraction {
    over: Code,
    under: Code,
}

impl From<Ratio> for Fraction {
    fn from(Ratio(over, under): Ratio) -> Self {
        Self { over: vec![Op::Push(over)], under: vec![Op::Push(under)] }
    }
}

fn too_fine(span: &Span) -> Problem {
    Problem::new(span, "this time is too large or too fine to compute exactly").help("use fewer digits or divisions")
}

fn product(left: Code, right: Code, span: &Span) -> Result<Code> {
    match (constant(&left), constant(&right)) {
        _ if left.len() + right.len() > MAX_OPS => Err(too_fine(span)),
        (Some(a), Some(b)) => a.checked_mul(b).map(|it| vec![Op::Push(it)]).ok_or_else(|| too_fine(span)),
        (Some(1), _) => Ok(right),
        (_, Some(1)) => Ok(left),
        _ => Ok(binary(Binary::Multiply, left, right)),
    }
}

/// The two numerators over one denominator, and that denominator.
fn align(left: Fraction, right: Fraction, at_least: i32, span: &Span) -> Result<[Code; 3]> {
    if let (Some(a @ 1..), Some(b @ 1..)) = (constant(&left.under), constant(&right.under)) {
        let lcm = |a: i128, b: i128| a / gcd(a, b) * b;
        let common = if a == 1 && b == 1 { 1 } else { lcm(lcm(a.into(), b.into()), at_least.into()) };
        let common = i32::try_from(common).map_err(|_| too_fine(span))?;
        let scaled = |over, under: i32| product(over, vec![Op::Push(common / under)], span);
        return Ok([scaled(left.over, a)?, scaled(right.over, b)?, vec![Op::Push(common)]]);
    }
    if left.under.iter().chain(&right.under).any(|op| matches!(op, Op::Random | Op::Pick(_))) {
        let problem = Problem::new(span, "this time divides by a random number and then goes on computing");
        return Err(problem.help("draw the number first, with `var`"));
    }
    let under = product(left.under.clone(), right.under.clone(), span)?;
    Ok([product(left.over, right.under, span)?, product(right.over, left.under, span)?, under])
}

/// Code that gives a numerator and a denominator, and their unit.
pub fn duration(scope: &mut Scope, time: &Time) -> Result<(Code, TimeUnit)> {
    let span = &time.amount.span;
    if let Some(Duration { numerator, denominator, unit }) = constant_time(time) {
        if numerator < 0 {
            return Err(Problem::new(span, "a time cannot be negative").help("use 0 for no time"));
        }
        return Ok((vec![Op::Push(numerator), Op::Push(denominator)], unit));
    }
    let (Fraction { over, under }, (unit, per_unit)) = (fraction(scope, &time.amount)?, unit_of(time.unit));
    Ok(([over, product(under, vec![Op::Push(per_unit)], span)?].concat(), unit))
}

/// Code that gives the exact value of an expression as a knob is set, or a sound is moved.
pub fn in_parts(scope: &mut Scope, expr: &Expr) -> Result<Code> {
    let Fraction { over, under } = fraction(scope, expr)?;
    Ok(binary(Binary::InParts, over, under))
}

/// Code that gives the level for an exact number of dB.
pub fn in_decibels(scope: &mut Scope, expr: &Expr) -> Result<Code> {
    if Ratio::of(expr).is_some_and(|ratio| ratio.0 > 0) {
        let problem = Problem::new(&expr.span, "this is above 0 dB, and acts as 0 dB");
        scope.warn(problem.help("a script can only turn down; raise `gain` in dalsegno.toml"));
    }
    let Fraction { over, under } = fraction(scope, expr)?;
    // Left unfolded, so that a reader that does not know the operator refuses the bank.
    Ok(then([over, under].concat(), Op::Binary(Binary::Decibels)))
}

fn fraction(scope: &mut Scope, expr: &Expr) -> Result<Fraction> {
    use Binary::{Add, Divide, Max, Min, Multiply, Remainder, Subtract};
    let span = &expr.span;
    Ok(match &expr.term {
        Term::Number(..) => Ratio::of(expr).ok_or_else(|| too_fine(span))?.into(),
        Term::Binary(op @ (Multiply | Divide), operands) => {
            let (left, right) = (fraction(scope, &operands[0])?, fraction(scope, &operands[1])?);
            let (over, under) = if *op == Multiply { (right.over, right.under) } else { (right.under, right.over) };
            Fraction { over: product(left.over, over, span)?, under: product(left.under, under, span)? }
        }
        Term::Binary(op @ (Add | Subtract | Remainder | Min | Max), operands) => {
            let [left, right, under] = align(fraction(scope, &operands[0])?, fraction(scope, &operands[1])?, 1, span)?;
            Fraction { over: binary(*op, left, right), under }
        }
        Term::Random(bounds) => {
            let [low, high, under] = align(fraction(scope, &bounds[0])?, fraction(scope, &bounds[1])?, FINE, span)?;
            Fraction { over: then([low, high].concat(), Op::Random), under }
        }
        Term::Abs(inner) => {
            let Fraction { over, under } = fraction(scope, inner)?;
            let positive = constant(&under).is_some_and(|under| under > 0);
            Fraction { over: then(over, Op::Abs), under: if positive { under } else { then(under, Op::Abs) } }
        }
        _ => Fraction { over: number(scope, expr, None)?, under: vec![Op::Push(1)] },
    })
}
