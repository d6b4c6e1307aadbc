//! Sets of values that the game's inputs can have together.

use std::collections::HashMap;
use std::rc::Rc;

use super::formula::Input;

/// One bit for each of 0 to 127.
pub type Values = u128;
/// Any combination of these inputs' values, with any value of the others. Sorted by input.
pub type Region = Vec<(Input, Values)>;

pub fn each(mut values: Values) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (values != 0).then(|| values.trailing_zeros() as u8);
        values &= values.wrapping_sub(1);
        lowest
    })
}

pub fn lowest(values: Values) -> u8 {
    values.trailing_zeros() as u8
}

/// The values of an input within a region.
pub fn allowed(region: &Region, input: Input) -> Values {
    region.binary_search_by_key(&input, |it| it.0).map_or(Values::MAX, |at| region[at].1)
}

/// What two regions have in common, if anything.
pub fn overlap(a: &Region, b: &Region) -> Option<Region> {
    if b.iter().any(|(input, values)| allowed(a, *input) & values == 0) {
        return None;
    }
    let mut both = a.clone();
    for &(input, values) in b.iter().filter(|(_, values)| *values != Values::MAX) {
        match both.binary_search_by_key(&input, |it| it.0) {
            Ok(at) => both[at].1 &= values,
            Err(at) => both.insert(at, (input, values)),
        }
    }
    both.shrink_to_fit();
    Some(both)
}

/// A union of regions, in some [`Unions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Known(u32);

impl Known {
    pub const NOTHING: Self = Self(0);
}

/// Gives each union of regions a number.
pub struct Unions {
    all: Vec<Rc<Vec<Region>>>,
    ids: HashMap<Rc<Vec<Region>>, Known>,
    overlaps: HashMap<(Known, Known), Option<Known>>,
    /// Grows with the time and the memory that they have taken.
    pub work: u64,
    /// About the memory that they take.
    pub bytes: usize,
}

impl Default for Unions {
    fn default() -> Self {
        let mut unions = Self { all: Vec::new(), ids: HashMap::new(), overlaps: HashMap::new(), work: 0, bytes: 0 };
        unions.intern(vec![Region::new()]);
        unions
    }
}

impl Unions {
    pub fn intern(&mut self, regions: Vec<Region>) -> Known {
        self.work += regions.iter().map(|region| 1 + region.len() as u64 / 2).sum::<u64>();
        *self.ids.entry(Rc::new(regions)).or_insert_with_key(|regions| {
            self.bytes +=
                256 + regions.iter().map(|it| 48 + it.capacity() * size_of::<(Input, Values)>()).sum::<usize>();
            self.all.push(regions.clone());
            Known(self.all.len() as u32 - 1)
        })
    }

    /// The same, unless there are no regions.
    pub fn intern_any(&mut self, mut regions: Vec<Region>) -> Option<Known> {
        regions.sort_unstable();
        regions.dedup();
        (!regions.is_empty()).then(|| self.intern(regions))
    }

    pub fn regions(&self, known: Known) -> &[Region] {
        &self.all[known.0 as usize]
    }

    /// What both allow, if anything.
    pub fn overlap(&mut self, a: Known, b: Known) -> Option<Known> {
        if a == b || a == Known::NOTHING || b == Known::NOTHING {
            return Some(Known(a.0.max(b.0)));
        } else if let Some(both) = self.overlaps.get(&(a, b)) {
            return *both;
        }
        let (ours, theirs) = (self.regions(a), self.regions(b));
        let regions = ours.iter().flat_map(|a| theirs.iter().filter_map(move |b| overlap(a, b))).collect();
        self.work += 1 + (ours.len() * theirs.len()) as u64 / 4;
        let both = self.intern_any(regions);
        self.overlaps.insert((a, b), both);
        both
    }
}
