//! How a score uses its registers and curves, which says how each is best shown.

use dalsegno_format::bank::{Bank, Binary, BusParam, Index, Measure, Op, Param, Register, Rolloff, Script, Target};
use dalsegno_format::name::NameId;

/// How a register is offered, beside its number and any named values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Switch,
    Slider,
    /// Its named values are all that the score tells apart, or it is for the game to read.
    None,
}

#[derive(Clone, Copy, Default)]
struct RegisterUse {
    /// Something asks whether it is 0.
    is_tested: bool,
    /// Something tells apart its values above 0.
    is_counted: bool,
    /// Something follows it between its named values.
    is_gradual: bool,
}

/// What a curve is given.
#[derive(Clone)]
pub enum Reading {
    Code(Vec<Op>),
    Distance,
}

#[derive(Clone, Default)]
pub struct CurveUse {
    /// Each with the sound that reads it, if a sound does.
    pub readings: Vec<(Reading, Option<NameId>)>,
    /// Its values are Hz.
    pub is_frequency: bool,
}

pub struct Usage {
    registers: Vec<RegisterUse>,
    pub curves: Vec<CurveUse>,
}

/// What is known of a value on the stack.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Register(Index),
    Constant(i32),
    Curve(Index),
    Nothing,
}

fn is_frequency(bank: &Bank, target: Target) -> bool {
    match target {
        Target::Knob(bus, at) => bank.indexes.knobs[bus as usize][usize::from(at)].setting.measure == Measure::Hertz,
        _ => matches!(
            target,
            Target::Parts(_, Param::Lowpass) | Target::Own(Param::Lowpass) | Target::Bus(_, BusParam::Lowpass)
        ),
    }
}

impl RegisterUse {
    /// Notes that `op` takes it with these operands, for `target` if it sets one.
    fn note(&mut self, register: &Register, op: Op, operands: &[Known], target: Option<Target>) {
        use Binary::*;
        let constant =
            operands.iter().find_map(|it| if let Known::Constant(number) = it { Some(*number) } else { None });
        let is_test = match (op, constant) {
            (Op::JumpUnless(_) | Op::Not | Op::Binary(And | Or), _) => true,
            (Op::Yield, _) => target.is_none(),
            (Op::Binary(Equal | NotEqual), Some(0 | 1)) => true,
            (Op::Binary(order @ (Less | LessOrEqual | Greater | GreaterOrEqual)), Some(number)) => {
                self.is_gradual |= register.values.iter().all(|(_, value)| i32::from(*value) != number);
                let is_first = operands[0] == Known::Constant(number);
                let outcome = |value| if is_first { order.apply(number, value) } else { order.apply(value, number) };
                outcome(1) == outcome(127)
            }
            _ => false,
        };
        (self.is_tested, self.is_counted) = (self.is_tested || is_test, self.is_counted || !is_test);
        let steers = target.is_some_and(|it| !matches!(it, Target::Register(_) | Target::Variable(_)));
        self.is_gradual |= steers || matches!(op, Op::Curve(_) | Op::Binary(Divide | InParts | Decibels));
    }
}

impl Usage {
    pub fn of(bank: &Bank) -> Self {
        let registers = vec![RegisterUse::default(); bank.registers.len()];
        let mut usage = Self { registers, curves: vec![CurveUse::default(); bank.curves.len()] };
        let mut owners = vec![None; bank.scripts.len()];
        for sound in &bank.sounds {
            let name = Some(sound.name.id());
            sound.script.inspect(|script| owners[*script as usize] = name);
            let layers = sound.layers.iter().map(|layer| (layer.register, Some(layer.curve)));
            for (register, curve) in layers.chain(sound.scatter.iter().filter_map(|it| Some((it.register?, it.curve))))
            {
                usage.registers[register as usize] =
                    RegisterUse { is_tested: false, is_counted: true, is_gradual: true };
                let reading = Reading::Code(vec![Op::Get(Target::Register(register))]);
                curve.inspect(|curve| usage.curves[*curve as usize].readings.push((reading, name)));
            }
            if let Rolloff::Curve(curve) = sound.distance.rolloff {
                usage.curves[curve as usize].readings.push((Reading::Distance, name));
            }
        }
        bank.scripts.iter().zip(owners).for_each(|(script, owner)| usage.follow(bank, script, owner));
        usage
    }

    /// Runs through the code once, with what is known of each value and the op at which its expression starts.
    fn follow(&mut self, bank: &Bank, script: &Script, owner: Option<NameId>) {
        let mut stack = Vec::<(Known, usize)>::new();
        for (pc, &op) in script.code.iter().enumerate() {
            let (takes, gives) = op.stack_effect();
            let (operands, starts): (Vec<_>, Vec<_>) = stack.drain(stack.len().saturating_sub(takes)..).unzip();
            let start = starts.first().copied().unwrap_or(pc);
            let bound = |other: &Op| {
                if let Op::Bind(target, at) = *other { (at as usize == start).then_some(target) } else { None }
            };
            let target = match op {
                Op::Set(target) | Op::Sweep(target, _) => Some(target),
                Op::Yield => script.code.iter().find_map(bound),
                _ => None,
            };
            for operand in &operands {
                if let Known::Register(index) = *operand {
                    self.registers[index as usize].note(&bank.registers[index as usize], op, &operands, target);
                }
            }
            match (target, operands.first()) {
                (Some(Target::Register(_)), Some(Known::Constant(0 | 1))) => {}
                (Some(Target::Register(index)), _) => self.registers[index as usize].is_counted = true,
                (Some(target), Some(Known::Curve(curve))) => {
                    self.curves[*curve as usize].is_frequency |= is_frequency(bank, target)
                }
                _ => {}
            }
            let known = match op {
                Op::Push(number) => Known::Constant(number),
                Op::Get(Target::Register(index)) => Known::Register(index),
                Op::Curve(curve) => {
                    self.curves[curve as usize].readings.push((Reading::Code(script.code[start..pc].to_vec()), owner));
                    Known::Curve(curve)
                }
                Op::Binary(_) => {
                    operands.into_iter().find(|it| matches!(it, Known::Curve(_))).unwrap_or(Known::Nothing)
                }
                _ => Known::Nothing,
            };
            stack.extend((gives > 0).then_some((known, start)));
        }
    }

    pub fn control(&self, bank: &Bank, index: usize) -> Control {
        let (register, RegisterUse { is_tested, is_counted, is_gradual }) =
            (&bank.registers[index], self.registers[index]);
        match register.values.len() {
            _ if register.out => Control::None,
            0 if is_tested && !is_counted && register.default <= 1 => Control::Switch,
            2.. if !is_gradual => Control::None,
            _ => Control::Slider,
        }
    }
}

/// The value of an expression, if it reads nothing but registers that `read` knows.
pub fn evaluate(bank: &Bank, code: &[Op], read: impl Fn(&Register) -> Option<u8>) -> Option<i32> {
    let mut stack = Vec::new();
    for op in code {
        let value = match *op {
            Op::Get(Target::Register(index)) => read(&bank.registers[index as usize])?.into(),
            _ => op.compute(&bank.curves, &bank.lists, || stack.pop().unwrap_or(0))?,
        };
        stack.push(value);
    }
    stack.pop()
}
