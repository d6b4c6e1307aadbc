//! A bank as hashed blocks, so that a game is sent only those that it lacks.

use std::hash::Hasher;
use std::ops::Range;

use dalsegno_format::bank::{Bank, Codec, Extents};
use dalsegno_format::container::{self, Kind};
use dalsegno_format::event::BankSerial;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// The longest block in memory: two thirds of a second of one channel.
const BLOCK: usize = 64 << 10;

/// The parts of a bank, as a game holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// See [`Bank::tables`].
    Tables,
    /// The audio that is used as the file has it.
    Resident,
    /// What the packed audio decodes to. It is sent like that, so a game decodes nothing again.
    Decoded,
    /// The audio that stays in the file.
    Streamed,
}

impl Area {
    /// Each of them, in order.
    pub const ALL: [Self; 4] = [Self::Tables, Self::Resident, Self::Decoded, Self::Streamed];
}

/// A stretch of an area.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// Where it is.
    pub range: Range<u64>,
    /// Tells it from any with other bytes.
    pub hash: u64,
}

/// The blocks of each area, in order. Only the streamed audio has gaps, where nothing is read while it plays.
pub type Inventory = [Vec<Block>; 4];

/// Where the next bytes of an area come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Piece {
    /// From the same area of the bank that it replaces.
    Kept(Range<u64>),
    /// So many of the bytes that were sent.
    New(u64),
    /// So many that are never read.
    Gap(u64),
}

/// How to make a bank.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    /// The bank that it replaces.
    pub base: Option<BankSerial>,
    /// What the tables leave unsaid.
    pub extents: Extents,
    /// By [`Area`].
    pub areas: [Vec<Piece>; 4],
}

/// A loaded bank's areas.
pub struct Image<'a> {
    bank: &'a Bank,
    tables: Vec<u8>,
}

impl<'a> Image<'a> {
    /// It encodes the tables.
    pub fn of(bank: &'a Bank) -> Self {
        Self { bank, tables: bank.tables() }
    }

    /// An area's bytes. There are none of the streamed audio.
    pub fn bytes(&self, area: Area) -> &[u8] {
        let resident = self.bank.resident_length() as u64;
        match area {
            Area::Tables => &self.tables,
            Area::Resident => self.bank.resident(&(0..resident)),
            Area::Decoded => self.bank.resident(&(resident..resident + self.bank.decoded_length())),
            Area::Streamed => &[],
        }
    }

    /// It reads no file.
    pub fn inventory(&self) -> Inventory {
        let kind = Kind { magic: Bank::MAGIC, noun: "bank" };
        let sections = container::read_table(&kind, &self.tables, self.tables.len() as u64).unwrap_or_default();
        let audio = || {
            self.bank.samples.iter().flat_map(|sample| match &sample.codec {
                Codec::Stream(stream) => stream.heads.iter().map(|head| head.bytes.clone()).collect(),
                _ => vec![sample.bytes.clone()],
            })
        };
        [
            cut(self.bytes(Area::Tables), 0, sections.into_iter().map(|section| section.range)),
            cut(self.bytes(Area::Resident), 0, audio()),
            cut(self.bytes(Area::Decoded), self.bank.resident_length() as u64, audio()),
            self.streams(),
        ]
    }

    /// Each stream is one block, which the checksums of its pages tell apart.
    fn streams(&self) -> Vec<Block> {
        let streams = self.bank.samples.iter().filter_map(|sample| match &sample.codec {
            Codec::Stream(stream) => Some((sample.bytes.clone(), stream)),
            _ => None,
        });
        let (mut streams, mut blocks, mut end) = (streams.collect::<Vec<_>>(), Vec::new(), 0);
        streams.sort_by_key(|(range, _)| (range.start, range.end));
        for (range, stream) in streams {
            if range.end <= end {
                continue;
            }
            let (mut hasher, start) = (Xxh3::new(), range.start.max(end));
            hasher.update(&(start - range.start).to_le_bytes());
            for page in &stream.pages {
                hasher.update([page.bytes.start, page.bytes.end, page.checksum].map(u32::to_le_bytes).as_flattened());
            }
            end = range.end;
            blocks.push(Block { range: start..end, hash: hasher.finish() });
        }
        blocks
    }
}

/// Each item begins a block, so that it is found again wherever it has moved to. Their places count from `origin`.
fn cut(bytes: &[u8], origin: u64, items: impl Iterator<Item = Range<u64>>) -> Vec<Block> {
    let edges = items.flat_map(|item| [item.start, item.end]).filter_map(|edge| edge.checked_sub(origin));
    let inside = edges.filter(|edge| *edge < bytes.len() as u64).map(|edge| edge as usize);
    let mut edges: Vec<_> = inside.chain([0, bytes.len()]).collect();
    edges.sort_unstable();
    let blocks =
        edges.windows(2).flat_map(|edges| (edges[0]..).step_by(BLOCK).zip(bytes[edges[0]..edges[1]].chunks(BLOCK)));
    blocks.map(|(at, block)| Block { range: at as u64..(at + block.len()) as u64, hash: xxh3_64(block) }).collect()
}
