//! What the decisions taken so far in one step say about the game's inputs.
//!
//! No register has a value until a script's decision depends on it. The decision then splits what is known into one
//! part for each outcome, so a condition costs two branches however many registers it reads.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use dalsegno_format::bank::{Bank, Index, Kind};

use super::formula::{Input, Leaf, Overrun, Trail};
use super::odometer::Odometer;
use super::program::Site;
use super::ranges::Ranges;
use super::regions::{Known, Region, Unions, Values, allowed, each, lowest, overlap};
use super::role::Role;

/// Terms that may be computed while splitting: enough to try every value of three registers.
const MAX_WORK: u64 = 60_000_000;
/// Outcomes and regions of one split, which are all kept.
const MAX_PARTS: usize = 100_000;

#[derive(Default)]
pub struct Split {
    /// Each value that the expression can have, and what that would show.
    pub outcomes: Vec<(i32, Known)>,
    pub overrun: Option<(Overrun, Known)>,
}

/// For each input of an expression, the sets of values that the expression does not tell apart.
pub type Classes = Rc<Vec<(Input, Vec<Values>)>>;

/// What is known, a site, its role, and the values that it has taken from the engine.
type Question = (Known, u32, Role, Vec<Leaf>);

pub struct Knowledge<'b> {
    bank: &'b Bank,
    /// By register.
    domains: Vec<Values>,
    pub unions: Unions,
    classes: HashMap<(u32, Role, Vec<Leaf>), Classes>,
    splits: HashMap<Question, Option<Rc<Split>>>,
    readings: HashMap<(u32, Vec<Leaf>), u32>,
    work: u64,
}

impl<'b> Knowledge<'b> {
    pub fn new(bank: &'b Bank, ranges: &Ranges) -> Self {
        let domains = (0..bank.registers.len() as Index).map(|register| ranges.values_of(register)).collect();
        let (unions, classes, splits, readings, work) = Default::default();
        Self { bank, domains, unions, classes, splits, readings, work }
    }

    pub fn regions(&self, known: Known) -> &[Region] {
        self.unions.regions(known)
    }

    /// Gives back some of the work that has been spent, and keeps the memory of explorations from adding up.
    pub fn refresh(&mut self) {
        self.work = self.work.saturating_sub(MAX_WORK / 200);
        if self.splits.len() + self.classes.len() > MAX_PARTS {
            (self.splits, self.classes, self.readings) = Default::default();
        }
    }

    /// Every value that an input can have.
    pub fn domain(&self, input: Input) -> Values {
        let symbol = match input {
            Input::Register(index) => return self.domains[index as usize],
            Input::Playing(symbol) => symbol,
        };
        let sound = self.bank.find(Kind::Sound, self.bank.symbols[symbol as usize].id());
        match sound.map_or(1, |sound| self.bank.sounds[sound as usize].polyphony) {
            most @ 1..127 => (2 << most) - 1,
            _ => Values::MAX,
        }
    }

    /// The values that the game is expected to use: the named ones, if a register has any.
    pub fn usual(&self, input: Input) -> Values {
        match input {
            Input::Register(index) if !self.bank.registers[index as usize].values.is_empty() => {
                let register = &self.bank.registers[index as usize];
                register.values.iter().fold(1 << register.default, |values, (_, value)| values | 1 << value.min(&127))
            }
            _ => self.domain(input),
        }
    }

    /// The number that `name` has given to the classes of an expression's inputs.
    pub fn reading(&mut self, (site, role): (&Site, Role), leaves: &[Leaf], name: impl FnOnce(Classes) -> u32) -> u32 {
        let key = (site.id, leaves.to_vec());
        if let Some(reading) = self.readings.get(&key) {
            return *reading;
        }
        let reading = name(self.classes((site, role), leaves));
        self.readings.insert(key, reading);
        reading
    }

    fn classes(&mut self, (site, role): (&Site, Role), leaves: &[Leaf]) -> Classes {
        if let Some(classes) = self.classes.get(&(site.id, role, leaves.to_vec())) {
            return classes.clone();
        }
        let mut inputs: Vec<_> =
            leaves.iter().filter_map(|it| if let Leaf::Open(it) = it { Some(*it) } else { None }).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let mut trail = Trail::default();
        let mut classes_of = |input: Input| {
            let mut classes = BTreeMap::<_, Values>::new();
            for value in each(self.domain(input)) {
                let given = |other| (other == input).then_some(value.into());
                let result = site.formula.compute(self.bank, leaves, given, |_| None, &mut trail);
                let usual = site.formula.indexes && self.usual(input) >> value & 1 == 1;
                let likeness =
                    (result.map(|it| role.settle(it)), trail.handed_on.clone(), trail.overrun.is_some(), usual);
                *classes.entry(likeness).or_default() |= 1 << value;
            }
            (input, classes.into_values().collect())
        };
        let classes: Classes = Rc::new(inputs.iter().map(|input| classes_of(*input)).collect());
        self.work += (inputs.len() * 128 * site.formula.length()) as u64;
        self.classes.insert((site.id, role, leaves.to_vec()), classes.clone());
        classes
    }

    /// Every outcome of an expression, given what is known, unless there are too many combinations to try.
    pub fn split(&mut self, known: Known, (site, role): (&Site, Role), leaves: &[Leaf]) -> Option<Rc<Split>> {
        let key = (known, site.id, role, leaves.to_vec());
        if let Some(split) = self.splits.get(&key) {
            return split.clone();
        }
        let split = self.enumerate(known, (site, role), leaves).map(Rc::new);
        self.splits.insert(key, split.clone());
        split
    }

    fn enumerate(&mut self, known: Known, (site, role): (&Site, Role), leaves: &[Leaf]) -> Option<Split> {
        let classes = self.classes((site, role), leaves);
        let (mut parts, mut overrun, mut trail) = (BTreeMap::<i32, Vec<Region>>::new(), None, Trail::default());
        let mut kept = 0;
        for region in &self.regions(known).to_vec() {
            let narrowed = |(input, classes): &(Input, Vec<Values>)| -> Vec<Values> {
                classes.iter().map(|class| class & allowed(region, *input)).filter(|class| *class != 0).collect()
            };
            let options: Vec<_> = classes.iter().map(narrowed).collect();
            let combinations = options.iter().fold(1_u64, |product, it| product.saturating_mul(it.len() as u64));
            if combinations.saturating_mul(site.formula.length() as u64) > MAX_WORK.saturating_sub(self.work) {
                return None;
            }
            // Combinations that differ only in the last input and share an outcome become one region.
            let (mut choice, mut merged) = (Odometer::default(), BTreeMap::<i32, Values>::new());
            let mut chosen = Region::new();
            loop {
                chosen.clear();
                let inputs = classes.iter().map(|(input, _)| *input).zip(&options);
                chosen.extend(inputs.map(|(input, it)| (input, it[choice.choose(it.len() as u64) as usize])));
                let given = |input| Some(lowest(allowed(&chosen, input)).into());
                let mut draws = Odometer::default();
                loop {
                    let draw = |count| Some(role.draw(count, &mut draws));
                    let value = site.formula.compute(self.bank, leaves, given, draw, &mut trail).unwrap_or(0);
                    *merged.entry(role.settle(value)).or_default() |= chosen.last().map_or(0, |last| last.1);
                    if overrun.is_none() && chosen.iter().all(|(input, values)| self.usual(*input) & values != 0) {
                        overrun = trail.overrun.and_then(|overrun| Some((overrun, overlap(region, &chosen)?)));
                    }
                    self.work += site.formula.length() as u64;
                    if self.work > MAX_WORK || kept + merged.len() > MAX_PARTS {
                        return None;
                    } else if !draws.advance() {
                        break;
                    }
                }
                if choice.last_is_spent() {
                    kept += merged.len();
                    for (value, values) in std::mem::take(&mut merged) {
                        chosen.last_mut().into_iter().for_each(|last| last.1 = values);
                        parts.entry(value).or_default().extend(overlap(region, &chosen));
                    }
                }
                if !choice.advance() {
                    break;
                }
            }
        }
        let tells = parts.len() > 1 && !classes.is_empty() && !role.is_inert();
        let outcomes =
            parts.into_iter().map(|(value, regions)| (value, if tells { self.unions.intern(regions) } else { known }));
        let outcomes = outcomes.collect();
        Some(Split { outcomes, overrun: overrun.map(|(overrun, region)| (overrun, self.unions.intern(vec![region]))) })
    }
}
