//! Encodes a loop so that it ends with the history that it began with.
//!
//! The console keeps the decoder's history across the jump. If that differs from the first pass's, the difference
//! rings through the filters on every later pass. So the loop's last block is searched again, for a path that lands
//! on the first history or as near as makes no difference, and the passes are then played to make sure.

use dalsegno_format::adpcm::{self, BLOCK_FRAMES, Block, History};

use super::Decoder;
use super::decoder::{noise, saturate, set_nibble, step};
use super::encode::Encoder;

/// The search keeps the best path in each cell of a grid of histories. These are the cells to one step, tried in turn.
const GRIDS: [i32; 3] = [4, 16, 32];

/// Later passes may have this much more noise power than the first (0.5 dB) and end the search.
const GOOD: f64 = 1.12;

/// They may never have more than this (2 dB).
const TOLERABLE: f64 = 1.58;

/// A difference in history has died away after this many blocks, and this many passes have reached their cycle.
const SETTLED: usize = 64;

/// Encodes a loop of two or more whole blocks, and moves `history` on by one pass.
/// It gives up on the few short loops that it cannot close for `allowance` times the noise of leaving them open.
pub(super) fn encode_loop(
    encoder: &mut Encoder,
    target: &[i16],
    history: &mut History,
    allowance: f64,
) -> Option<Vec<Block>> {
    let (decoder, entry) = (encoder.decoder, *history);
    let mut blocks = encoder.encode(target, history);
    let last = blocks.len() - 1;
    let passes = Passes::new(decoder, &blocks[..last], target, entry);
    let ringing = Ringing::new(&blocks);
    let open = passes.judge(blocks[last]);
    let tolerable = |verdict: &Verdict| verdict.worst <= (verdict.first * TOLERABLE).min(open.first * allowance);
    let mut best = Some(open).filter(tolerable);
    // Each filter reaches its own set of histories, and a coarser step reaches further.
    let (header, shift) = (blocks[last][0], blocks[last][0] & 15);
    let others = [0x20 | shift, 0x40 | shift, 0x20 | shift.saturating_sub(1)].into_iter().filter(|&h| h != header);
    for (cells, header) in
        GRIDS.into_iter().flat_map(|cells| [header].into_iter().chain(others.clone()).map(move |h| (cells, h)))
    {
        if best.is_some_and(|best| best.worst <= best.first * GOOD || cells > GRIDS[1]) {
            break;
        }
        let verdicts = endings(&passes, &ringing, header, cells).into_iter().map(|block| passes.judge(block));
        best = verdicts.filter(tolerable).chain(best).min_by(|a, b| a.worst.total_cmp(&b.worst));
    }
    *history = passes.histories[last];
    blocks[last] = best?.block;
    decoder.decode_block(&blocks[last], history);
    Some(blocks)
}

/// The last resort: a loop that opens with filter 0, and so sounds the same whatever came before.
pub(super) fn encode_forgetful_loop(encoder: &mut Encoder, target: &[i16], history: &mut History) -> Vec<Block> {
    let first = unpredicted(&target[..BLOCK_FRAMES]);
    encoder.decoder.decode_block(&first, history);
    std::iter::once(first).chain(encoder.encode(&target[BLOCK_FRAMES..], history)).collect()
}

fn unpredicted(target: &[i16]) -> Block {
    let peak = target.iter().map(|&sample| i32::from(sample).abs()).max().unwrap_or(0);
    let mut block = Block::default();
    block[0] = (0..=12).rev().find(|&shift| 7 * step(shift) >= peak).unwrap_or(0);
    let step = step(block[0]);
    for (frame, &sample) in target.iter().enumerate() {
        set_nibble(&mut block, frame, (i32::from(sample) + step / 2).div_euclid(step).clamp(-8, 7));
    }
    block
}

/// A loop that lacks its last block, as it plays the first time.
struct Passes<'a> {
    decoder: Decoder,
    body: &'a [Block],
    target: &'a [[i16; BLOCK_FRAMES]],
    /// Before each block, the last included.
    histories: Vec<History>,
    /// The noise of all the blocks before each.
    noise_before: Vec<f64>,
}

/// The noise that a last block leads to, on the first pass and on the worst.
#[derive(Clone, Copy)]
struct Verdict {
    block: Block,
    first: f64,
    worst: f64,
}

impl<'a> Passes<'a> {
    fn new(decoder: Decoder, body: &'a [Block], target: &'a [i16], mut history: History) -> Self {
        let target = target.as_chunks().0;
        let (mut histories, mut noise_before, mut total) = (vec![history], vec![0.0], 0.0);
        for (block, target) in body.iter().zip(target) {
            total += noise(&decoder.decode_block(block, &mut history), target);
            histories.push(history);
            noise_before.push(total);
        }
        Self { decoder, body, target, histories, noise_before }
    }

    /// Plays one pass and returns its noise. Once it falls in with the first pass, the rest is known.
    fn play(&self, last: &Block, history: &mut History) -> f64 {
        let (mut total, end) = (0.0, self.body.len());
        for (index, block) in self.body.iter().enumerate() {
            if *history == self.histories[index] {
                total += self.noise_before[end] - self.noise_before[index];
                *history = self.histories[end];
                break;
            }
            total += noise(&self.decoder.decode_block(block, history), &self.target[index]);
        }
        total + noise(&self.decoder.decode_block(last, history), &self.target[end])
    }

    fn judge(&self, block: Block) -> Verdict {
        let mut history = self.histories[0];
        let mut seen = vec![history];
        let first = self.play(&block, &mut history);
        let mut worst = first;
        while !seen.contains(&history) && seen.len() < SETTLED {
            seen.push(history);
            worst = worst.max(self.play(&block, &mut history));
        }
        Verdict { block, first, worst }
    }
}

/// The energy with which a wrong history rings through a loop's filters, as a quadratic form.
struct Ringing([f64; 3]);

impl Ringing {
    fn new(blocks: &[Block]) -> Self {
        let (mut responses, mut form) = ([[1.0, 0.0], [0.0, 1.0]], [0.0; 3]);
        for block in blocks.iter().take(SETTLED) {
            let weights = adpcm::weights(block[0]).map(|weight| f64::from(weight) / 64.0);
            for _ in 0..BLOCK_FRAMES {
                responses = responses.map(|[last, older]| [last * weights[0] + older * weights[1], last]);
                let [[a, _], [b, _]] = responses;
                form = [form[0] + a * a, form[1] + 2.0 * a * b, form[2] + b * b];
            }
        }
        Self(form)
    }

    fn energy(&self, history: History, wanted: History) -> f64 {
        let [a, b] = [0, 1].map(|tap| f64::from(history[tap]) - f64::from(wanted[tap]));
        self.0[0] * a * a + self.0[1] * a * b + self.0[2] * b * b
    }
}

#[derive(Clone, Copy)]
struct Path {
    history: History,
    cost: i64,
    block: Block,
}

/// The most promising last blocks with this filter and shift, and the best that lands exactly if any does.
fn endings(passes: &Passes, ringing: &Ringing, header: u8, cells: i32) -> Vec<Block> {
    let (decoder, last, entry) = (passes.decoder, passes.body.len(), passes.histories[0]);
    let (weights, step) = (adpcm::weights(header), step(header));
    let mut block = Block::default();
    block[0] = header;
    let mut paths = vec![Path { history: passes.histories[last], cost: 0, block }];
    for (frame, &wanted) in passes.target[last].iter().enumerate() {
        // The last two frames become the history, so they aim at it, and nothing that they try is pruned.
        let landing = entry.get(BLOCK_FRAMES - 1 - frame);
        let aim = i32::from(*landing.unwrap_or(&wanted));
        let mut next = Vec::with_capacity(2 * paths.len());
        for path in &paths {
            let predicted = decoder.predict(weights, path.history);
            let below = (aim - predicted).div_euclid(step).clamp(-8, 6);
            for nibble in [below, below + 1] {
                let (value, mut block) = (predicted + nibble * step, path.block);
                let sample = saturate(value);
                if decoder != Decoder::Ffmpeg || i32::from(sample) == value {
                    set_nibble(&mut block, frame, nibble);
                    let cost = path.cost + (i64::from(sample) - i64::from(wanted)).pow(2);
                    next.push(Path { history: [sample, path.history[0]], cost, block });
                }
            }
        }
        if landing.is_none() {
            // The early frames only need to be good; it is the late ones that must cover every history.
            let size = (step / if frame < BLOCK_FRAMES / 2 { GRIDS[0] } else { cells }).max(1).ilog2();
            let cell = |path: &Path| path.history.map(|sample| sample >> size);
            next.sort_by_key(|path| (cell(path), path.cost));
            next.dedup_by_key(|path| cell(path));
        }
        paths = next;
    }
    paths.sort_by_cached_key(|path| path.cost + ringing.energy(path.history, entry) as i64);
    let exact = paths.iter().find(|path| path.history == entry);
    paths.iter().take(8).chain(exact).map(|path| path.block).collect()
}
