//! The blocks at the head of a FLAC file, for what symphonia does not tell of them.

use super::chunks::{Chunk, Order};

const APPLICATION: u8 = 2;

/// The kind and contents of each block, and all that follows it.
fn blocks(bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8], &[u8])> {
    let mut rest = bytes.strip_prefix(b"fLaC").unwrap_or_default();
    std::iter::from_fn(move || {
        let ([kind, length @ ..], after) = rest.split_first_chunk::<4>()?;
        let (block, after) = after.split_at_checked(Order::Big.number(length) as usize)?;
        rest = if kind.is_ascii() { after } else { &[] };
        Some((kind & 0x7f, block, after))
    })
}

/// The chunks of the WAV or AIFF file that it was made from, which it keeps in application blocks.
pub fn kept_chunks<'a>(bytes: &'a [u8], application: &[u8], order: Order) -> Vec<Chunk<'a>> {
    let own = blocks(bytes).filter(|(kind, ..)| *kind == APPLICATION);
    own.filter_map(|(_, block, _)| Chunk::at_start_of(block.strip_prefix(application)?, order)).collect()
}

/// Whether damage precedes the first frame that could be read. An excerpt starts late too, but cleanly.
pub fn lacks_start(bytes: &[u8], first_frame: &[u8]) -> bool {
    blocks(bytes).last().is_some_and(|(.., frames)| !frames.starts_with(first_frame))
}
