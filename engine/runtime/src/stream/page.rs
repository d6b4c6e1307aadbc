//! What passes between a lane and the decoder.

use dalsegno_format::bank::{Index, Stream};
use dalsegno_format::run::BankSlot;

pub const PAGE: usize = Stream::PAGE as usize;

/// Pages in a ring. The widest window can touch five where it crosses a loop's seam.
pub const RING_PAGES: usize = 5;

/// Names a streamed sample. The checksum tells apart banks that have held one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub slot: BankSlot,
    pub checksum: u32,
    pub sample: Index,
}

/// The order in which a voice needs pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// The first and the last page of its loop.
    pub looped: Option<[u32; 2]>,
}

impl Route {
    pub fn after(self, page: u32) -> u32 {
        match self.looped {
            Some([first, last]) if page == last => first,
            _ => page + 1,
        }
    }
}

/// Asks for a lane's ring to be filled from a page on.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub lane: usize,
    pub ticket: u32,
    pub key: Key,
    pub page: u32,
    pub route: Route,
}

pub struct Page {
    /// That of the request which it answers.
    pub ticket: u32,
    pub number: u32,
    /// False if it could not be read, or was damaged.
    pub is_sound: bool,
    pub channels: [[i16; PAGE]; 2],
}
