//! The least and the most that each value can be, in any order of events and whatever the game writes.

use std::collections::{BTreeSet, HashMap};

use dalsegno_format::bank::{Binary, Index, Op, Target};
use dalsegno_format::time::Unit;

use super::code;
use super::program::{Program, Site, Store};
use super::regions::{Values, each};

/// A counter that moves by no more than this at a time is taken never to wrap.
const COUNTING_STEP: i64 = 128;
/// Rounds after which a value that still grows is taken to grow without end.
const PATIENCE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

impl Bounds {
    const ANY: Self = Self::new(i32::MIN as i64, i32::MAX as i64);
    const REGISTER: Self = Self::new(0, 127);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn just(value: impl Into<i64>) -> Self {
        let value = value.into();
        Self::new(value, value)
    }

    fn around(values: impl IntoIterator<Item = i64>) -> Self {
        values.into_iter().map(Self::just).reduce(Self::join).unwrap_or(Self::just(0))
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    fn clamp(self, to: Self) -> Self {
        Self::new(self.low.clamp(to.low, to.high), self.high.clamp(to.low, to.high))
    }

    /// The most that its size can be.
    pub fn size(self) -> i64 {
        self.low.abs().max(self.high.abs())
    }

    /// Whether it can be false, and whether true.
    pub fn truths(self) -> [bool; 2] {
        [self.low <= 0 && 0 <= self.high, self != Self::just(0)]
    }

    fn of_truths([can_be_false, can_be_true]: [bool; 2]) -> Self {
        Self::new((!can_be_false).into(), can_be_true.into())
    }

    fn or_wrapped(self) -> Self {
        if self.clamp(Self::ANY) == self { self } else { Self::ANY }
    }

    fn apply(self, operator: Binary, other: Self) -> Self {
        let (a, b) = (self, other);
        let corners = |f: fn(i64, i64) -> i64| {
            Self::around([f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)])
        };
        let counts = a.size().min(b.size()) <= COUNTING_STEP;
        let ([a_false, a_true], [b_false, b_true]) = (a.truths(), b.truths());
        let (differs, meets) = (a != b || a.low != a.high, a.low <= b.high && b.low <= a.high);
        match operator {
            Binary::Add if counts => corners(|a, b| a + b).clamp(Self::ANY),
            Binary::Subtract if counts => corners(|a, b| a - b).clamp(Self::ANY),
            _ if a.low == a.high && b.low == b.high => Self::just(operator.apply(a.low as i32, b.low as i32)),
            Binary::Add => corners(|a, b| a + b).or_wrapped(),
            Binary::Subtract => corners(|a, b| a - b).or_wrapped(),
            Binary::Multiply => corners(|a, b| a * b).or_wrapped(),
            Binary::Divide if !b_false => corners(|a, b| a / b).or_wrapped(),
            Binary::Divide if a.low >= 0 && b.low >= 0 => Self::new(0, a.high),
            Binary::Divide => Self::new(-a.size(), a.size()).or_wrapped(),
            Binary::Remainder => a.join(Self::just(0)).clamp(Self::new(1 - b.size().max(1), b.size().max(1) - 1)),
            Binary::Equal => Self::of_truths([differs, meets]),
            Binary::NotEqual => Self::of_truths([meets, differs]),
            Binary::Less => Self::of_truths([a.high >= b.low, a.low < b.high]),
            Binary::LessOrEqual => Self::of_truths([a.high > b.low, a.low <= b.high]),
            Binary::Greater => b.apply(Binary::Less, a),
            Binary::GreaterOrEqual => b.apply(Binary::LessOrEqual, a),
            Binary::And => Self::of_truths([a_false || b_false, a_true && b_true]),
            Binary::Or => Self::of_truths([a_false && b_false, a_true || b_true]),
            Binary::Min => corners(i64::min),
            Binary::Max => corners(i64::max),
            Binary::InParts | Binary::Decibels => Self::ANY,
        }
    }
}

pub struct Ranges<'b> {
    program: &'b Program<'b>,
    /// Of the variables, and the registers that only scripts write.
    stored: HashMap<Store, Bounds>,
    most_beats: i64,
}

impl<'b> Ranges<'b> {
    pub fn of(program: &'b Program<'b>) -> Self {
        let meters = program.bank.sequences.iter().flat_map(|sequence| sequence.time.meters());
        let most_beats = meters.map(|meter| i64::from(meter.numerator)).fold(1, i64::max);
        let mut ranges = Self { program, stored: HashMap::new(), most_beats };
        let is_kept = |store: &Store| matches!(store, Store::Variable(..) | Store::Register(_));
        let written = |site: &'b Site| Some((Store::written_by(site.op, site.script).filter(is_kept)?, site));
        let writes: Vec<_> = program.sites.iter().filter(|site| site.operand == 0).filter_map(written).collect();
        let next = |ranges: &Self| {
            let mut stored = HashMap::new();
            for &(store, site) in &writes {
                let limits = if let Store::Register(_) = store { Bounds::REGISTER } else { Bounds::ANY };
                let bounds = stored.entry(store).or_insert_with(|| ranges.at_first(store));
                *bounds = ranges.of_site(site).clamp(limits).join(*bounds);
            }
            stored
        };
        for round in 0.. {
            let mut has_grown = false;
            for (store, new) in next(&ranges) {
                let old = ranges.of_store(store);
                let mut wider = old.join(new);
                if round >= PATIENCE {
                    wider.low = if new.low < old.low { Bounds::ANY.low } else { old.low };
                    wider.high = if new.high > old.high { Bounds::ANY.high } else { old.high };
                }
                has_grown |= wider != old;
                ranges.stored.insert(store, wider);
            }
            if !has_grown {
                break;
            }
        }
        // That went too far for what `%` or `min` keeps small.
        for _ in 0..PATIENCE / 2 {
            ranges.stored = next(&ranges);
        }
        ranges
    }

    fn at_first(&self, store: Store) -> Bounds {
        match store {
            Store::Register(index) => match &self.program.bank.registers[index as usize] {
                register if register.out && register.controller.is_none() => Bounds::just(register.default),
                _ => Bounds::REGISTER,
            },
            Store::Variable(..) => Bounds::just(0),
            Store::Tempo => Bounds::new(0, 1000),
            Store::Param(_) | Store::Bus(..) | Store::Knobs(_) | Store::Snapshots => Bounds::new(-1 << 20, 1 << 20),
        }
    }

    pub fn of_store(&self, store: Store) -> Bounds {
        self.stored.get(&store).copied().unwrap_or_else(|| self.at_first(store))
    }

    /// Whether a variable only grows, or only shrinks, as long as it does not wrap.
    pub fn is_open_ended(&self, store: Store) -> bool {
        let Bounds { low, high } = self.of_store(store);
        (low == Bounds::ANY.low) != (high == Bounds::ANY.high)
    }

    pub fn values_of(&self, register: Index) -> Values {
        let Bounds { low, high } = self.of_store(Store::Register(register)).clamp(Bounds::REGISTER);
        (Values::MAX << low) & (Values::MAX >> (127 - high))
    }

    pub fn of_site(&self, site: &Site) -> Bounds {
        self.compute(site, |_| None).0
    }

    /// The values of a register with which a condition may be false, and those with which it may be true.
    pub fn sides(&self, site: &Site, register: Index) -> [Values; 2] {
        let mut sides = [0; 2];
        for value in each(self.values_of(register)) {
            let truths = self.compute(site, |it| (it == register).then(|| Bounds::just(value))).0.truths();
            sides.iter_mut().zip(truths).for_each(|(side, may)| *side |= Values::from(may) << value);
        }
        sides
    }

    /// Whether a condition may be false, and whether it may be true.
    pub fn truths(&self, site: &Site) -> [bool; 2] {
        let registers: BTreeSet<_> = code::registers_read(&site.code).collect();
        let sides = registers.into_iter().map(|register| self.sides(site, register));
        sides.fold(self.of_site(site).truths(), |may, sides| [may[0] && sides[0] != 0, may[1] && sides[1] != 0])
    }

    /// Whether a list may be indexed outside its elements, while registers keep to their named values.
    pub fn may_overrun(&self, site: &Site) -> bool {
        let named = |index: Index| {
            let register = &self.program.bank.registers[index as usize];
            let values = register.values.iter().map(|(_, value)| *value).chain([register.default]);
            (!register.values.is_empty() && !register.out).then(|| Bounds::around(values.map(i64::from)))
        };
        site.formula.indexes && self.compute(site, named).1
    }

    /// Also says whether an index may lie outside its list.
    fn compute(&self, site: &Site, given: impl Fn(Index) -> Option<Bounds>) -> (Bounds, bool) {
        let (bank, mut stack, mut overruns) = (self.program.bank, Vec::with_capacity(8), false);
        for &op in &site.code {
            let mut pop = || stack.pop().unwrap_or(Bounds::ANY);
            let elements = |list: Index| &bank.lists[list as usize].elements;
            let bounds = match op {
                Op::Push(value) => Bounds::just(value),
                Op::Get(Target::Register(index)) => {
                    given(index).unwrap_or_else(|| self.of_store(Store::Register(index)).clamp(Bounds::REGISTER))
                }
                Op::Get(target) => self.of_store(Store::of(target, site.script)),
                Op::Binary(operator) => {
                    let right = pop();
                    pop().apply(operator, right)
                }
                Op::Not => pop().apply(Binary::Equal, Bounds::just(0)),
                Op::Abs => match pop() {
                    it if it.low >= 0 => it,
                    it => Bounds::new((-it.high).max(0), it.size()).or_wrapped(),
                },
                Op::Position(Unit::Beat) => Bounds::new(1, self.most_beats),
                Op::Position(Unit::Bar) => Bounds::new(0, 1 << 24),
                Op::Curve(curve) => {
                    let (curve, x) = (&bank.curves[curve as usize], pop());
                    let within = curve.points.iter().filter(|it| (x.low as f32..=x.high as f32).contains(&it[0]));
                    let values = within.map(|point| point[1]).chain([x.low, x.high].map(|x| curve.at(x as f32)));
                    Bounds::around(values.map(|value| i64::from(libm::roundf(value) as i32)))
                }
                Op::Element(list) => {
                    let (index, inside) = (pop(), Bounds::new(0, elements(list).len() as i64 - 1));
                    let taken = index.clamp(inside);
                    overruns |= taken != index;
                    Bounds::around(
                        elements(list)[taken.low as usize..=taken.high as usize].iter().map(|it| (*it).into()),
                    )
                }
                Op::Pick(list) => Bounds::around(elements(list).iter().map(|it| (*it).into())),
                Op::Random => pop().join(pop()),
                Op::Playing | Op::CountSamples => {
                    pop();
                    Bounds::new(0, 1 << 16)
                }
                _ => return (Bounds::ANY, true),
            };
            stack.push(bounds);
        }
        (stack.pop().unwrap_or(Bounds::ANY), overruns)
    }
}
