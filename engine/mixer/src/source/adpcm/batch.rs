//! Decodes up to 16 channels of ADPCM at once, one in each lane.
//!
//! Each frame depends on the last two, so one channel cannot be sped up, but many can share the wait. A window's blocks
//! are copied in side by side, and the frames come out in pairs, which are turned back into a row for each channel.
//!
//! The console's rule, `r + (((a >> 5) + (b >> 5)) >> 1)`, equals `(64 r + a + (b & !31)) >> 6`. That leaves only a
//! multiply, an add, a shift and the clamp between one frame and the next.

use dalsegno_format::adpcm::{BLOCK_FRAMES, Block, weights};
use fearless_simd::prelude::*;

use super::channel::{Channel, Cursor};
use crate::simd::{LANES, Unit, Vector, dot_pairs, load, prefetch, store, vectorized};
use crate::source::window::Window;

/// Enough for the sinc's window at step 2. Lanes wait for the longest, so a longer one would hold up the rest.
const BLOCKS: usize = 12;
const PAIRS: usize = (BLOCKS * BLOCK_FRAMES / 2).next_multiple_of(LANES);
/// Frames in a row, with space for what a kernel loads past its window.
const ROW: usize = 2 * PAIRS + 64;

/// One block of every lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column {
    words: [[i32; LANES]; 4],
    /// The filter's weights, each in the low half of its lane.
    weights: [[i32; LANES]; 2],
    /// What a nibble is multiplied by.
    scale: [i32; LANES],
}

#[derive(Clone, Copy, Default)]
struct Lane {
    block: u32,
    /// Frames of the first block that lie before the window, and before the next one.
    skip: usize,
    next_skip: usize,
}

#[repr(C, align(64))]
pub struct Batch {
    columns: [Column; BLOCKS],
    pairs: [[i32; LANES]; PAIRS],
    rows: [[i16; ROW]; LANES],
    histories: [[i32; LANES]; 2],
    lanes: [Lane; LANES],
    len: usize,
    blocks: usize,
}

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            columns: [Column::default(); BLOCKS],
            pairs: [[0; LANES]; PAIRS],
            rows: [[0; ROW]; LANES],
            histories: [[0; LANES]; 2],
            lanes: [Lane::default(); LANES],
            len: 0,
            blocks: 0,
        })
    }

    /// Whether a window that starts on `frame` of its sample fits a lane.
    #[inline]
    pub fn fits(frame: usize, window: &Window) -> bool {
        let skip = frame % BLOCK_FRAMES;
        window.advance < window.len && skip + window.len <= BLOCKS * BLOCK_FRAMES && skip + window.reach <= ROW
    }

    #[inline]
    pub fn free_lanes(&self) -> usize {
        LANES - self.len
    }

    /// Takes the next lane for a window that [fits](Self::fits).
    #[inline]
    pub fn push(&mut self, channel: &Channel, mut cursor: Cursor, frame: usize, window: &Window) {
        let (lane, first, skip) = (self.len % LANES, frame / BLOCK_FRAMES, frame % BLOCK_FRAMES);
        let count = (skip + window.len).div_ceil(BLOCK_FRAMES);
        channel.seek(&mut cursor, first);
        (self.histories[0][lane], self.histories[1][lane]) = (cursor.history[0].into(), cursor.history[1].into());
        for (index, column) in self.columns[..count].iter_mut().enumerate() {
            column.set(lane, channel.blocks.get(first + index).unwrap_or(&[0; 16]));
        }
        prefetch(channel.blocks.as_ptr().wrapping_add(first + count), count);
        self.lanes[lane] = Lane { block: cursor.block, skip, next_skip: skip + window.advance };
        (self.len, self.blocks) = (lane + 1, self.blocks.max(count));
    }

    /// Decodes every lane and empties the batch. Lanes can be read until the next push.
    pub fn run(&mut self, unit: Unit) {
        vectorized!(unit, simd => self.decode_all(simd));
        (self.len, self.blocks) = (0, 0);
    }

    #[inline]
    pub fn window(&self, lane: usize) -> &[i16] {
        &self.rows[lane][self.lanes[lane].skip..]
    }

    /// Where the lane's next window starts.
    #[inline]
    pub fn cursor(&self, lane: usize) -> Cursor {
        let (row, blocks) = (&self.rows[lane], self.lanes[lane].next_skip / BLOCK_FRAMES);
        let history = match blocks * BLOCK_FRAMES {
            0 => [self.histories[0][lane] as i16, self.histories[1][lane] as i16],
            frame => [row[frame - 1], row[frame - 2]],
        };
        Cursor { block: self.lanes[lane].block + blocks as u32, history }
    }

    /// Decodes `VECTORS` vectors' lanes from `first` on. Two can share each other's waits.
    #[inline(always)]
    fn decode<S: Vector, const VECTORS: usize>(&mut self, simd: S, first: usize) {
        let mut histories = [[S::i32s::splat(simd, 0); 2]; VECTORS];
        for (vector, history) in histories.iter_mut().enumerate() {
            let at = first + vector * S::WIDTH;
            *history = [load(simd, &self.histories[0], at), load(simd, &self.histories[1], at)];
        }
        let blocks = self.pairs.as_chunks_mut::<{ BLOCK_FRAMES / 2 }>().0;
        for (column, pairs) in self.columns[..self.blocks].iter().zip(blocks) {
            for (index, pair) in pairs.iter_mut().enumerate() {
                for (vector, history) in histories.iter_mut().enumerate() {
                    let at = first + vector * S::WIDTH;
                    store(column.decode_byte(simd, at, index + 2, history), pair, at);
                }
            }
        }
        for vector in 0..VECTORS {
            self.turn_into_rows(simd, first + vector * S::WIDTH);
        }
    }

    #[inline(always)]
    fn decode_all<S: Vector>(&mut self, simd: S) {
        if const { S::WIDTH == LANES } {
            return self.decode::<S, 1>(simd, 0);
        }
        for pair in 0..self.len.min(LANES).div_ceil(2 * S::WIDTH) {
            self.decode::<S, 2>(simd, pair * 2 * S::WIDTH);
        }
    }

    #[inline(always)]
    fn turn_into_rows<S: Vector>(&mut self, simd: S, first: usize) {
        let tiles = (self.blocks * BLOCK_FRAMES / 2).div_ceil(S::WIDTH);
        let rows = &mut self.rows[first..first + S::WIDTH];
        for (tile, pairs) in self.pairs.chunks_exact(S::WIDTH).take(tiles).enumerate() {
            let mut vectors = [S::f32s::splat(simd, 0.0); LANES];
            for lane in 0..S::WIDTH {
                vectors[lane] = load::<S, S::i32s>(simd, &pairs[lane], first).bitcast();
            }
            simd.transpose(&mut vectors);
            for lane in 0..S::WIDTH {
                store(vectors[lane].bitcast::<S::i16s>(), &mut rows[lane], tile * 2 * S::WIDTH);
            }
        }
    }
}

impl Column {
    /// The two frames in one byte of the lanes from `at` on, packed.
    #[inline(always)]
    fn decode_byte<S: Vector>(&self, simd: S, at: usize, byte: usize, history: &mut [S::i32s; 2]) -> S::i32s {
        let (on_last, on_before): (S::i32s, S::i32s) =
            (load(simd, &self.weights[0], at), load(simd, &self.weights[1], at));
        let scale: S::i32s = load(simd, &self.scale, at);
        let word = load::<S, S::i32s>(simd, &self.words[byte / 4], at) << (24 - 8 * (byte as u32 % 4));
        for nibble in [(word << 4) >> 28, word >> 28] {
            let [last, before] = *history;
            let known = (dot_pairs::<S>(nibble, scale) << 6) + (dot_pairs::<S>(before, on_before) & !31);
            *history = [simd.saturate((dot_pairs::<S>(last, on_last) + known) >> 6), last];
        }
        (history[1] & 0xffff) | (history[0] << 16)
    }

    #[inline]
    fn set(&mut self, lane: usize, block: &Block) {
        let (shift, [on_last, on_before]) = (block[0] & 15, weights(block[0]));
        (self.weights[0][lane], self.weights[1][lane]) = (on_last & 0xffff, on_before & 0xffff);
        self.scale[lane] = if shift <= 12 { 4096 >> shift } else { 128 };
        for (words, bytes) in self.words.iter_mut().zip(block.as_chunks().0) {
            let word = u32::from_le_bytes(*bytes);
            // The reserved shifts keep only each nibble's sign.
            words[lane] = if shift <= 12 { word } else { (word >> 3 & 0x1111_1111) * 15 } as i32;
        }
    }
}
