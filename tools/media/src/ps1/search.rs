//! The search within one block, on the vector unit.
//!
//! Each of sixteen lanes tries one filter and shift, and keeps its own beam of nibble paths. A beam lies across
//! vectors, not along one, so a sorting network prunes all sixteen at once with no shuffle. Every operation is exact
//! or rounds as IEEE 754 says, so each vector unit gives the same bytes.

use dalsegno_format::adpcm::{BLOCK_FRAMES, Block, FILTERS, History};
use fearless_simd::{Level, Simd, dispatch, f32x16, i32x16, prelude::*};

use super::decoder::{Rounding, set_nibble};

const LANES: usize = 16;

/// The widest beam: a path's parent has five bits of its key.
pub(super) const MAX_WIDTH: usize = 32;

/// A key is a cost's `f32` bits, which order as integers do, with these replaced by the parent and the nibble.
const TAG: i32 = 0x1ff;

/// The cost of a place in the beam that holds no path.
const UNUSED: f32 = 1e30;

/// Each lane's filter, and its shift as an offset from the one that would just hold the filter's residual.
const TRIALS: [(usize, i32); LANES] = [
    (0, 0),
    (0, -1),
    (1, 1),
    (1, 0),
    (1, -1),
    (2, 1),
    (2, 0),
    (2, -1),
    (3, 1),
    (3, 0),
    (3, -1),
    (4, 1),
    (4, 0),
    (4, -1),
    (2, -2),
    (4, -2),
];

/// One way to have encoded everything up to the end of a block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Survivor {
    /// Its squared error, above that of the best.
    pub cost: f32,
    pub history: History,
    /// Its last block.
    pub block: Block,
    /// Which of the block before's survivors it continues.
    pub parent: u8,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([i32; LANES]);

/// A beam search, with its working memory.
pub(super) struct Search {
    level: Level,
    rounding: Rounding,
    width: usize,
    /// The exchanges that bring the best half of `paths` to the front.
    network: Vec<(usize, usize)>,
    /// Keys and packed histories: the beam, then room for as many again.
    paths: Vec<[Lanes; 2]>,
    /// The beam's keys after each frame.
    trail: Vec<Lanes>,
    headers: [u8; LANES],
    ranking: Vec<u64>,
}

impl Search {
    /// `width` is a power of two.
    pub fn new(level: Level, rounding: Rounding, width: usize) -> Self {
        assert!(width.is_power_of_two() && width <= MAX_WIDTH);
        let half = sorting_network(width);
        let mut network: Vec<_> = half.iter().flat_map(|&(a, b)| [(a, b), (a + width, b + width)]).collect();
        network.extend((0..width).map(|place| (place, 2 * width - 1 - place)));
        let (paths, trail) = (vec![Default::default(); 2 * width], vec![Lanes::default(); BLOCK_FRAMES * width]);
        Self { level, rounding, width, network, paths, trail, headers: [0; LANES], ranking: Vec::new() }
    }

    /// Continues `before` through one block, and fills `after` with the best that come out, in order.
    pub fn block(&mut self, target: &[i16; BLOCK_FRAMES], before: &[Survivor], after: &mut Vec<Survivor>) {
        for (place, [keys, histories]) in self.paths[..self.width].iter_mut().enumerate() {
            let path = before.get(place).copied().unwrap_or(Survivor { cost: UNUSED, ..Survivor::default() });
            keys.0 = [path.cost.to_bits() as i32; LANES];
            histories.0 = [i32::from(path.history[0]) << 16 | i32::from(path.history[1] as u16); LANES];
        }
        dispatch!(self.level, simd => self.run(simd, target, before[0].history));
        self.collect(after);
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, target: &[i16; BLOCK_FRAMES], history: History) {
        let Self { rounding, width, .. } = *self;
        let weights = [0, 1].map(|tap| TRIALS.map(|(filter, _)| FILTERS[filter][tap]));
        let weights = [i32x16::load_array(simd, weights[0]), i32x16::load_array(simd, weights[1])];
        let scale = scales(simd, weights, target, history);
        self.headers = std::array::from_fn(|lane| (TRIALS[lane].0 << 4) as u8 | (12 - scale[lane]) as u8);
        let step = i32x16::splat(simd, 1) << scale;
        let (overflow, no_cost) = (f32x16::splat(simd, rounding.overflow), f32x16::splat(simd, 0.0));

        for (&wanted, trail) in target.iter().zip(self.trail.chunks_exact_mut(width)) {
            let wanted = i32x16::splat(simd, wanted.into());
            for parent in 0..width {
                let [key, history] = load(simd, &self.paths[parent]);
                let (last, older) = (history >> 16, (history << 16) >> 16);
                let sum = ((last * weights[0]) >> rounding.each) + ((older * weights[1]) >> rounding.each);
                let predicted = (sum + ((sum >> 31) & rounding.toward_zero)) >> rounding.sum;
                let below = ((wanted - predicted) >> scale).max(-8).min(6);
                let low = predicted + (below << scale);
                let cost: f32x16<S> = (key & !TAG).bitcast();
                for (place, nibble, value) in [(parent, below, low), (parent + width, below + 1, low + step)] {
                    let sample = value.max(-32768).min(32767);
                    let error: f32x16<S> = (sample - wanted).to_float();
                    let cost = cost + error * error + sample.simd_eq(value).select(no_cost, overflow);
                    let key = (cost.bitcast::<i32x16<S>>() & !TAG) | (nibble & 15) | ((parent as i32) << 4);
                    store([key, (sample << 16) | (last & 0xffff)], &mut self.paths[place]);
                }
            }
            for &(front, back) in &self.network {
                let ([a, a_history], [b, b_history]) = (load(simd, &self.paths[front]), load(simd, &self.paths[back]));
                let swap = b.simd_lt(a);
                store([a.min(b), swap.select(b_history, a_history)], &mut self.paths[front]);
                store([a.max(b), swap.select(a_history, b_history)], &mut self.paths[back]);
            }
            for (keys, path) in trail.iter_mut().zip(&self.paths) {
                *keys = path[0];
            }
        }
    }

    /// Takes the best paths of all lanes, no two with one history.
    fn collect(&mut self, survivors: &mut Vec<Survivor>) {
        let keys = self.paths[..self.width].iter().flat_map(|[keys, _]| keys.0);
        self.ranking.clear();
        self.ranking.extend(keys.enumerate().map(|(index, key)| ((key & !TAG) as u64) << 32 | index as u64));
        let (best, ..) = self.ranking.select_nth_unstable(2 * self.width - 1);
        best.sort_unstable();
        let cost = |rank: u64| f32::from_bits((rank >> 32) as u32);
        survivors.clear();
        for &rank in best.iter().take_while(|&&rank| cost(rank) < UNUSED / 2.0) {
            let (mut place, lane) = (rank as u32 as usize / LANES, rank as usize % LANES);
            let packed = self.paths[place][1].0[lane];
            let history = [(packed >> 16) as i16, packed as i16];
            if survivors.len() == self.width || survivors.iter().any(|known| known.history == history) {
                continue;
            }
            let mut block = Block::default();
            block[0] = self.headers[lane];
            for frame in (0..BLOCK_FRAMES).rev() {
                let tag = self.trail[frame * self.width + place].0[lane] & TAG;
                set_nibble(&mut block, frame, tag);
                place = (tag >> 4) as usize;
            }
            survivors.push(Survivor { cost: cost(rank) - cost(best[0]), history, block, parent: place as u8 });
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, path: &[Lanes; 2]) -> [i32x16<S>; 2] {
    [i32x16::load_array_ref(simd, &path[0].0), i32x16::load_array_ref(simd, &path[1].0)]
}

#[inline(always)]
fn store<S: Simd>([key, history]: [i32x16<S>; 2], path: &mut [Lanes; 2]) {
    key.store_array(&mut path[0].0);
    history.store_array(&mut path[1].0);
}

/// Each lane's step as a power of two, from the peak of its filter's residual on the clean signal.
#[inline(always)]
fn scales<S: Simd>(simd: S, weights: [i32x16<S>; 2], target: &[i16; BLOCK_FRAMES], history: History) -> i32x16<S> {
    let mut peak = i32x16::splat(simd, 0);
    let [mut last, mut older] = history.map(i32::from);
    for &sample in target {
        peak = peak.max((((weights[0] * last + weights[1] * older) >> 6) - i32::from(sample)).abs());
        (last, older) = (sample.into(), last);
    }
    let exponent = (peak.to_float::<f32x16<S>>().bitcast::<i32x16<S>>() >> 23) - 127;
    ((exponent - 2).max(0).min(12) + i32x16::load_array(simd, TRIALS.map(|(_, offset)| offset))).max(0).min(12)
}

/// Batcher's odd-even merge sort, as the pairs to exchange.
fn sorting_network(size: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for run in (0..size.ilog2()).map(|power| 1 << power) {
        for gap in (0..=usize::ilog2(run)).rev().map(|power| 1 << power) {
            for first in (gap % run..size - gap).step_by(2 * gap) {
                let inside_one_merge = |&(a, b): &(usize, usize)| a / (2 * run) == b / (2 * run);
                pairs.extend((first..first + gap).map(|a| (a, a + gap)).filter(inside_one_merge));
            }
        }
    }
    pairs
}
