//! One voice's blocks as they lie in the console's memory, where only their flags say how they loop and end.

use std::ops::Range;

use dalsegno_format::adpcm::{BLOCK_FRAMES, Block};

use super::Decoder;

/// After this block, jump to the repeat address.
pub(crate) const END: u8 = 1;
/// With [`END`], go on sounding after the jump.
pub(crate) const REPEAT: u8 = 2;
/// This block becomes the repeat address.
pub(crate) const START: u8 = 4;

/// Sets the flags for a loop, given in frames, or else for a stop.
///
/// A silent block goes first, because a key-on does not clear the decoder's history. A stop is on a silent block of
/// its own, because the console cuts that block short.
pub(crate) fn flagged(blocks: &[Block], looped: Option<&Range<u32>>) -> Vec<Block> {
    let mut voice = [&[Block::default()], blocks].concat();
    if let Some(looped) = looped {
        let [start, end] = [looped.start, looped.end].map(|frame| 1 + frame as usize / BLOCK_FRAMES);
        voice.truncate(end);
        voice[start..].iter_mut().for_each(|block| block[1] = REPEAT);
        voice[start][1] |= START;
        voice[end - 1][1] |= END;
    } else {
        voice.push(std::array::from_fn(|byte| if byte == 1 { START | END } else { 0 }));
    }
    voice
}

/// How many blocks sound, and the loop in frames, by the first block that has [`END`].
pub(crate) fn extent(blocks: &[Block]) -> Option<(usize, Option<Range<usize>>)> {
    let last = blocks.iter().position(|block| block[1] & END != 0)?;
    let (header, flags, data) = (blocks[last][0], blocks[last][1], &blocks[last][2..]);
    let is_filler = |byte| header >> 4 == 0 && data.iter().all(|&b| b == byte);
    let parks_on_itself = flags & START != 0;
    if (is_filler(0) && (parks_on_itself || flags & REPEAT == 0)) || (is_filler(0x77) && flags & 7 == 7) {
        return Some((last, None));
    }
    let start = blocks[..=last].iter().rposition(|block| block[1] & START != 0).unwrap_or(0);
    Some((last + 1, (flags & REPEAT != 0).then_some(start * BLOCK_FRAMES..(last + 1) * BLOCK_FRAMES)))
}

/// The samples that the console makes of these blocks.
pub(crate) fn samples(blocks: &[Block]) -> Vec<f32> {
    Decoder::Console.decode(blocks, &mut [0, 0]).into_iter().map(|sample| f32::from(sample) / 32768.0).collect()
}
