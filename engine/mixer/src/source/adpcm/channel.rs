//! Finds and decodes the blocks of one channel.

use dalsegno_format::adpcm::{BLOCK_BYTES, BLOCK_FRAMES, Block, History, decode_block};
use dalsegno_format::bank::{AdpcmHistory, Bank, Profile, Sample};
use dalsegno_format::run::Unrolling;

use crate::source::planar::channel_of;
use crate::source::window::assemble;

/// A block of a sample, and the decoder's history before it.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    pub block: u32,
    pub history: History,
}

impl Cursor {
    /// Past every block, so that any read seeks.
    pub const NOWHERE: Self = Self { block: u32::MAX, history: [0; 2] };
}

/// One channel of an ADPCM sample.
pub struct Channel<'a> {
    pub blocks: &'a [Block],
    checkpoints: &'a [History],
    at_loop: Cursor,
    /// Like the console, it enters the loop again with the history of the loop's end.
    carries_history: bool,
}

impl<'a> Channel<'a> {
    #[inline]
    pub fn new(bank: &'a Bank, sample: &Sample, history: &'a AdpcmHistory, channel: usize) -> Self {
        let loop_block = sample.looped.as_ref().map_or(u32::MAX, |looped| looped.start / BLOCK_FRAMES as u32);
        Self {
            blocks: channel_of(bank.resident(&sample.bytes).as_chunks::<BLOCK_BYTES>().0, sample, channel),
            checkpoints: channel_of(&history.checkpoints, sample, channel),
            at_loop: Cursor { block: loop_block, history: history.at_loop[channel] },
            carries_history: bank.about.profile == Profile::Ps1,
        }
    }

    /// Moves a cursor to `block`, from whichever known place is nearest before it.
    #[inline]
    pub fn seek(&self, cursor: &mut Cursor, block: usize) {
        if cursor.block as usize == block {
            return;
        }
        let checkpoint = block / AdpcmHistory::STRIDE;
        let history = self.checkpoints.get(checkpoint).copied().unwrap_or_default();
        let known = [Cursor { block: (checkpoint * AdpcmHistory::STRIDE) as u32, history }, self.at_loop, *cursor];
        let usable = known.into_iter().filter(|known| known.block as usize <= block);
        *cursor = usable.max_by_key(|known| known.block).unwrap_or(known[0]);
        while (cursor.block as usize) < block {
            self.decode(cursor);
        }
    }

    fn decode(&self, cursor: &mut Cursor) -> [i16; BLOCK_FRAMES] {
        let block = self.blocks.get(cursor.block as usize).unwrap_or(&[0; BLOCK_BYTES]);
        cursor.block += 1;
        decode_block(block, &mut cursor.history)
    }

    /// Decodes any window into `out`, and leaves the cursor where the next one starts, `advance` frames on.
    pub fn assemble(&self, cursor: &mut Cursor, unrolling: &Unrolling, first: i64, advance: usize, out: &mut [i16]) {
        let on_block = |frame: u32| (frame as usize).is_multiple_of(BLOCK_FRAMES);
        let carries = self.carries_history && on_block(unrolling.loop_start) && on_block(unrolling.loop_end);
        let mut head = *cursor;
        assemble(unrolling, first, !carries, out, |mut done, frame, mut part| {
            let at_seam =
                head.block == unrolling.loop_end / BLOCK_FRAMES as u32 && frame == unrolling.loop_start as usize;
            if carries && at_seam {
                head.block = unrolling.loop_start / BLOCK_FRAMES as u32;
            }
            self.seek(&mut head, frame / BLOCK_FRAMES);
            let mut skip = frame % BLOCK_FRAMES;
            while !part.is_empty() {
                if done <= advance {
                    *cursor = head;
                }
                let len = part.len().min(BLOCK_FRAMES - skip);
                part[..len].copy_from_slice(&self.decode(&mut head)[skip..skip + len]);
                (part, done, skip) = (&mut part[len..], done + len, 0);
            }
        });
    }
}
