//! The decoders that one can encode for. They differ only in how they round the prediction.

use dalsegno_format::adpcm::{self, BLOCK_FRAMES, Block, History};

/// Whose rounding to tune for. Audio encoded for one and decoded by another can lose 10 dB or more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decoder {
    /// The console as published captures show it, and Dalsegno's mixer.
    #[default]
    Console,
    /// DuckStation and Mednafen.
    Duckstation,
    /// ffmpeg.
    Ffmpeg,
}

/// A decoder's rounding in one form, which the vector search can run without a branch.
#[derive(Clone, Copy)]
pub(super) struct Rounding {
    /// The shift of each product.
    pub each: u32,
    /// Added to a negative sum.
    pub toward_zero: i32,
    /// The shift of the sum.
    pub sum: u32,
    /// The cost of overflowing 16 bits. ffmpeg keeps the unclamped value as history, so for it we never overflow.
    pub overflow: f32,
}

impl Decoder {
    pub(super) fn rounding(self) -> Rounding {
        match self {
            Self::Console => Rounding { each: 5, toward_zero: 0, sum: 1, overflow: 0.0 },
            Self::Duckstation => Rounding { each: 6, toward_zero: 0, sum: 0, overflow: 0.0 },
            Self::Ffmpeg => Rounding { each: 0, toward_zero: 63, sum: 6, overflow: 1e20 },
        }
    }

    pub(super) fn predict(self, weights: [i32; 2], history: History) -> i32 {
        let (a, b) = (weights[0] * i32::from(history[0]), weights[1] * i32::from(history[1]));
        match self {
            Self::Console => adpcm::predict(weights, history.map(i32::from)),
            Self::Duckstation => (a >> 6) + (b >> 6),
            Self::Ffmpeg => (a + b) / 64,
        }
    }

    pub(super) fn decode_block(self, block: &Block, history: &mut History) -> [i16; BLOCK_FRAMES] {
        let weights = adpcm::weights(block[0]);
        std::array::from_fn(|frame| {
            *history = [saturate(adpcm::residual(block, frame) + self.predict(weights, *history)), history[0]];
            history[0]
        })
    }

    /// What this decoder makes of one channel's blocks, starting from `history` and moving it on. Flags are ignored.
    /// For decoders other than the console this holds for what our encoder writes, not for every possible block.
    pub fn decode(self, blocks: &[Block], history: &mut History) -> Vec<i16> {
        blocks.iter().flat_map(|block| self.decode_block(block, history)).collect()
    }
}

pub(super) fn saturate(sample: i32) -> i16 {
    sample.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// The size of one step of a nibble in a block with this first byte.
pub(super) fn step(header: u8) -> i32 {
    4096 >> (header & 15)
}

/// Writes a frame's nibble into a block where it is still zero.
pub(super) fn set_nibble(block: &mut Block, frame: usize, nibble: i32) {
    block[2 + frame / 2] |= (nibble as u8 & 15) << (frame % 2 * 4);
}

/// The sum of squared differences.
pub(super) fn noise(decoded: &[i16], target: &[i16]) -> f64 {
    decoded.iter().zip(target).map(|(&a, &b)| (i64::from(a) - i64::from(b)).pow(2)).sum::<i64>() as f64
}
