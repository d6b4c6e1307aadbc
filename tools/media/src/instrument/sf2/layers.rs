//! The tables of presets and of instruments, which have one shape: headers, bags, modulators and generators.

use dalsegno_format::bank::MAX_MODULATORS;

use super::generators::{KEYS, VELOCITIES};
use super::modulators::{self, Keyed};
use crate::instrument::Reading;
use crate::instrument::riff::{List, word};
use crate::{Message, text};

/// The chunks of one level.
pub struct Table {
    kind: &'static str,
    ids: [&'static [u8; 4]; 4],
    header_size: usize,
    /// Where a header holds the index of its first bag.
    bag_at: usize,
}

impl Table {
    pub const PRESETS: Self =
        Self { kind: "preset", ids: [b"phdr", b"pbag", b"pmod", b"pgen"], header_size: 38, bag_at: 24 };
    pub const INSTRUMENTS: Self =
        Self { kind: "instrument", ids: [b"inst", b"ibag", b"imod", b"igen"], header_size: 22, bag_at: 20 };
}

/// A preset or an instrument.
pub struct Group<'a> {
    pub name: String,
    pub header: &'a [u8],
    /// What its layers inherit.
    pub global: Layer,
    pub layers: Vec<Layer>,
}

/// A zone as the file has it.
#[derive(Default)]
pub struct Layer {
    /// The instrument or sample that it plays.
    pub link: usize,
    /// Keys, then velocities; with what it inherits.
    pub ranges: [[u8; 2]; 2],
    /// Each generator once at most.
    pub generators: Vec<(u16, i16)>,
    pub modulators: Vec<Keyed>,
}

impl Layer {
    /// The keys and velocities that both cover.
    pub fn shared_ranges(&self, other: &Self) -> [[u8; 2]; 2] {
        [0, 1].map(|which| {
            let (own, other) = (self.ranges[which], other.ranges[which]);
            [own[0].max(other[0]), own[1].min(other[1])]
        })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.shared_ranges(other).iter().all(|[low, high]| low <= high)
    }

    fn generator(&self, wanted: u16) -> Option<i16> {
        self.generators.iter().find(|(number, _)| *number == wanted).map(|(_, value)| *value)
    }
}

/// Reads one level. `link` is the generator that ends each of its layers.
pub fn read<'a>(tables: List<'a>, table: &Table, link: u16, reading: &mut Reading) -> Result<Vec<Group<'a>>, Message> {
    let [headers, bags, modulators, generators] =
        table.ids.map(|id| tables.chunk(id).ok_or_else(|| tables.lacks(id, reading)));
    let (headers, bags, modulators, generators) = (headers?, bags?, modulators?, generators?);
    let (bags, modulators, generators) = (bags.as_chunks::<4>().0, modulators.as_chunks().0, generators.as_chunks().0);
    let headers: Vec<&[u8]> = headers.chunks_exact(table.header_size).collect();

    // Each record ends where the next begins, so the last of each table is only a marker.
    let mut groups = Vec::new();
    for pair in headers.windows(2) {
        let name = text::decode_field(&pair[0][..20]);
        let place = format!("{} `{name}`", table.kind);
        let damaged = |reading: &Reading, record| {
            reading.error(format!("the zones of {place} are out of order or out of range")).at(tables.place(record))
        };
        let [first, last] = [pair[0], pair[1]].map(|header| usize::from(word(header, table.bag_at)));
        let own_bags = bags.get(first..=last).filter(|_| first <= last).ok_or_else(|| damaged(reading, pair[0]))?;
        let mut group = Group { name, header: pair[0], global: Layer::default(), layers: Vec::new() };
        for (index, bag) in own_bags.windows(2).enumerate() {
            let span = |at| usize::from(word(&bag[0], at))..usize::from(word(&bag[1], at));
            let (Some(generators), Some(modulators)) = (generators.get(span(0)), modulators.get(span(2))) else {
                return Err(damaged(reading, &bag[0]));
            };
            if modulators.len() > MAX_MODULATORS {
                let excess = format!("a zone has more than the limit of {MAX_MODULATORS} modulators");
                return Err(reading.error(excess).at(place));
            }
            let modulators = modulators::read(modulators, &place, reading);
            let mut layer = Layer { generators: read_generators(generators, link), modulators, ..Layer::default() };
            layer.ranges = [KEYS, VELOCITIES].map(|range| {
                layer.generator(range).or(group.global.generator(range)).map_or([0, 127], i16::to_le_bytes)
            });
            match layer.generator(link) {
                Some(link) => group.layers.push(Layer { link: usize::from(link as u16), ..layer }),
                None if index == 0 => group.global = layer,
                None => {}
            }
        }
        groups.push(group);
    }
    Ok(groups)
}

/// The last of each kind holds. Those that the specification does not know, or that follow the link, do not count.
fn read_generators(records: &[[u8; 4]], link: u16) -> Vec<(u16, i16)> {
    let mut generators = Vec::new();
    for (number, value) in records.iter().map(|record| (word(record, 0), word(record, 2) as i16)) {
        if usize::from(number) < super::generators::COUNT {
            generators.retain(|(earlier, _)| *earlier != number);
            generators.push((number, value));
        }
        if number == link {
            break;
        }
    }
    generators
}
