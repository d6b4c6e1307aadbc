//! Variables whose high values no script can tell apart, such as a count of bars that is only tested with `%` or
//! against a number. Folding those values onto a few lets a counter that grows for ever have a last state.

use dalsegno_format::bank::{Binary, Op, Target};

use super::program::Site;
use super::role::Role;

/// Past this many values, folding would save nothing.
const MOST_VALUES: i64 = 1 << 16;

/// How a value depends on the variable, once that is large.
#[derive(Clone, Copy)]
enum Shape {
    Constant(i64),
    /// It is the same after each period.
    Steady,
    /// It rises with the variable, by a whole number for each `stride`, and lags behind it by no more than `lag`.
    Rising {
        stride: i64,
        lag: i64,
    },
}

struct Fold {
    top: i64,
    period: i64,
}

pub fn least_common_multiple(a: i64, b: i64) -> i64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor.max(1)).saturating_mul(b)
}

/// The role of what is written to a variable, given the sites that read it and matter.
pub fn fold<'s>(slot: u16, readers: impl Iterator<Item = &'s Site>) -> Option<Role> {
    let (variable, mut fold) = (Target::Variable(slot), Fold { top: 0, period: 1 });
    for site in readers {
        let counts_up = site.op == Op::Set(variable)
            && matches!(
                site.code[..],
                [Op::Get(it), Op::Push(0..), Op::Binary(Binary::Add)]
                | [Op::Push(0..), Op::Get(it), Op::Binary(Binary::Add)] if it == variable
            );
        if !counts_up {
            match fold.shape_of(&site.code, variable)? {
                rising @ Shape::Rising { .. } if site.is_condition() => _ = fold.pass(rising, 0),
                Shape::Rising { .. } => return None,
                Shape::Constant(_) | Shape::Steady => {}
            }
        }
    }
    (fold.top.saturating_add(fold.period) < MOST_VALUES)
        .then_some(Role::Folded { top: fold.top as i32, period: fold.period as i32 })
}

impl Fold {
    /// Makes the top so high that a rising value has passed `number` there.
    fn pass(&mut self, shape: Shape, number: i64) -> Shape {
        if let Shape::Rising { stride, lag } = shape {
            self.top = self.top.max((number.abs() + 1).saturating_mul(stride).saturating_add(lag));
        }
        Shape::Steady
    }

    fn shape_of(&mut self, code: &[Op], variable: Target) -> Option<Shape> {
        let mut stack = Vec::new();
        for &op in code {
            let operands = stack.split_off(stack.len().checked_sub(op.stack_effect().0)?);
            let shape = match (op, &operands[..]) {
                (Op::Push(value), _) => Shape::Constant(value.into()),
                (Op::Get(target), _) if target == variable => Shape::Rising { stride: 1, lag: 0 },
                _ if !operands.iter().any(|it| matches!(it, Shape::Rising { .. })) => Shape::Steady,
                (Op::Not | Op::Binary(Binary::And | Binary::Or), _) => {
                    operands.iter().fold(Shape::Steady, |_, it| self.pass(*it, 0))
                }
                (Op::Binary(operator), &[rising, Shape::Constant(number)]) => self.combine(operator, rising, number)?,
                (Op::Binary(Binary::Subtract | Binary::Divide | Binary::Remainder), _) => return None,
                (Op::Binary(operator), &[Shape::Constant(number), rising]) => self.combine(operator, rising, number)?,
                _ => return None,
            };
            stack.push(shape);
        }
        stack.pop()
    }

    fn combine(&mut self, operator: Binary, rising: Shape, number: i64) -> Option<Shape> {
        let Shape::Rising { stride, lag } = rising else { return None };
        let scaled = stride.saturating_mul(number.abs());
        Some(match operator {
            Binary::Add | Binary::Subtract => Shape::Rising { stride, lag: lag.saturating_add(scaled) },
            Binary::Divide if number > 0 => Shape::Rising { stride: scaled, lag },
            Binary::Remainder if number != 0 => {
                self.period = least_common_multiple(self.period, scaled);
                // Below 0 a remainder has the other sign.
                self.top = self.top.max(lag);
                Shape::Steady
            }
            Binary::Equal | Binary::NotEqual | Binary::Min => self.pass(rising, number),
            Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual => self.pass(rising, number),
            _ => return None,
        })
    }
}
