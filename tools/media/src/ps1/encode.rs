//! The encoder for one channel: carries the search's survivors from block to block.

use dalsegno_format::adpcm::{BLOCK_FRAMES, Block, History};
use fearless_simd::Level;

use super::Decoder;
use super::search::{MAX_WIDTH, Search, Survivor};

/// Blocks after which the best survivor is made final. It bounds memory, and costs under 0.01 dB.
const COMMIT: usize = 512;

/// How hard the encoder searches.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// Keeps 2 candidates.
    Fast,
    /// Keeps 4 candidates.
    #[default]
    Normal,
    /// Keeps 32 candidates.
    Max,
}

/// The squared error is the only thing it minimises: there is no noise shaping.
pub(super) struct Encoder {
    pub decoder: Decoder,
    search: Search,
}

impl Encoder {
    pub fn new(effort: Effort, decoder: Decoder) -> Self {
        Self::on(Level::new(), effort, decoder)
    }

    pub fn on(level: Level, effort: Effort, decoder: Decoder) -> Self {
        let width = match effort {
            Effort::Fast => 2,
            Effort::Normal => 4,
            Effort::Max => MAX_WIDTH,
        };
        Self { decoder, search: Search::new(level, decoder.rounding(), width) }
    }

    /// Encodes `samples`, with silence to fill the last block, and moves `history` on.
    pub fn encode(&mut self, samples: &[i16], history: &mut History) -> Vec<Block> {
        let mut blocks = Vec::with_capacity(samples.len().div_ceil(BLOCK_FRAMES));
        let (mut survivors, mut starts, mut newest) = (Vec::new(), Vec::new(), Vec::new());
        for stretch in samples.chunks(COMMIT * BLOCK_FRAMES) {
            survivors.clear();
            starts.clear();
            survivors.push(Survivor { history: *history, ..Survivor::default() });
            let mut start = 0;
            for frames in stretch.chunks(BLOCK_FRAMES) {
                let mut target = [0; BLOCK_FRAMES];
                target[..frames.len()].copy_from_slice(frames);
                self.search.block(&target, &survivors[start..], &mut newest);
                start = survivors.len();
                starts.push(start);
                survivors.extend_from_slice(&newest);
            }
            *history = survivors[start].history;
            let (first, mut place) = (blocks.len(), 0);
            for start in starts.iter().rev() {
                let survivor = &survivors[start + place];
                blocks.push(survivor.block);
                place = survivor.parent.into();
            }
            blocks[first..].reverse();
        }
        blocks
    }
}
