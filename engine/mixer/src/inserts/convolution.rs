//! Convolution with a recorded response, with no delay and about the same work in every quantum.
//!
//! The start of the response is cut into blocks of one quantum, which are summed at once. The rest is cut into long
//! blocks, which cost far less for each frame. A long block of input is worked on, a part in each quantum, while the
//! next is gathered, and is heard while the one after that is. So the short blocks cover the length of two long ones.

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{LONGEST_RESPONSE, Response};

use super::blend::Wet;
use crate::effects::{Context, INAUDIBLE};
use crate::fft::Fft;
use crate::partitions::Partitions;
use crate::plane::{Plane, bounded};
use crate::polyphase::resample_response;
use crate::signal::Signal;
use crate::simd::{Unit, VectorUnit, vectorized};

pub struct Convolution {
    fft: Fft,
    early: [Partitions; 2],
    late: Option<Late>,
    /// Frames after which an input has left every buffer.
    memory: usize,
    awake: usize,
}

/// The long blocks.
struct Late {
    fft: Fft,
    sides: [LateSide; 2],
    /// Quanta of the present block that have passed.
    done: usize,
}

struct LateSide {
    partitions: Partitions,
    /// The input that is being gathered, and the block before it.
    inputs: [Box<[f32]>; 2],
    /// The spectrum that is being summed, and the one that has become the output.
    sums: [Box<[f32]>; 2],
}

impl Convolution {
    pub fn new(response: Option<&Response>, rate: u32) -> Self {
        let unit = Unit::detect(VectorUnit::Best);
        let channel = |side: usize| {
            let response = response.filter(|response| (1000..=768_000).contains(&response.rate))?;
            let frames = response.channels.get(side)?.iter().take((LONGEST_RESPONSE * response.rate as f32) as usize);
            let tamed = frames.map(|&value| if value.is_finite() { bounded(value, -1e6, 1e6) } else { 0.0 });
            Some(resample_response(&tamed.collect::<Vec<_>>(), response.rate, rate))
        };
        let (left, right) = (channel(0).unwrap_or_default(), channel(1));
        let sides = [&left, right.as_ref().unwrap_or(&left)];
        let len = sides[0].len().max(sides[1].len());
        // About as many short blocks as long ones is the least work.
        let size = (32 * len).isqrt().next_power_of_two().clamp(8 * QUANTUM, 64 * QUANTUM);
        let cut = |frames: &[f32]| frames.len().min(2 * size);

        let mut fft = Fft::new(QUANTUM);
        let early = sides.map(|frames| Partitions::new(unit, &mut fft, QUANTUM, &frames[..cut(frames)]));
        let late = (len > 2 * size).then(|| {
            let mut fft = Fft::new(size);
            let sides = sides.map(|frames| LateSide {
                partitions: Partitions::new(unit, &mut fft, size, &frames[cut(frames)..]),
                inputs: [(); 2].map(|()| vec![0.0; size].into()),
                sums: [(); 2].map(|()| vec![0.0; 2 * size].into()),
            });
            Late { fft, sides, done: 0 }
        });
        let memory = len + if late.is_some() { 3 * size } else { 3 * QUANTUM };
        Self { fft, early, late, memory, awake: 0 }
    }
}

impl Wet for Convolution {
    fn make(&mut self, context: &Context, input: &Signal, out: &mut Signal) {
        let (unit, mut pair) = (context.unit, [Plane::SILENT; 2]);
        let peak = vectorized!(unit, simd => context.layout.fold_tamed(simd, input, &mut pair));
        self.awake = if peak > INAUDIBLE { self.memory } else { self.awake.saturating_sub(QUANTUM) };
        if self.awake == 0 {
            return;
        }
        for (side, plane) in pair.iter_mut().enumerate() {
            let (early, mut sum) = (&mut self.early[side], [0.0; 2 * QUANTUM]);
            early.push(unit, &mut self.fft, &plane[..QUANTUM]);
            early.add_to(unit, 0..early.count(), &mut sum);
            self.fft.inverse(unit, &mut sum);
            if let Some(late) = &mut self.late {
                late.exchange(side, &plane[..QUANTUM], &mut sum[QUANTUM..]);
            }
            plane[..QUANTUM].copy_from_slice(&sum[QUANTUM..]);
        }
        if let Some(late) = &mut self.late {
            late.work(unit);
        }
        context.layout.surround(unit, &pair, out);
    }

    fn tail(&self) -> usize {
        self.awake
    }
}

impl Late {
    /// Takes a quantum of one side's input, and adds a quantum to its output.
    fn exchange(&mut self, side: usize, input: &[f32], out: &mut [f32]) {
        let (side, at) = (&mut self.sides[side], self.done * QUANTUM);
        side.inputs[0][at..at + QUANTUM].copy_from_slice(input);
        for (out, late) in out.iter_mut().zip(&side.sums[1][side.inputs[0].len() + at..]) {
            *out += late;
        }
    }

    /// Does this quantum's part. Each side has half of the block's quanta, and shares its transforms and products out
    /// among them by their cost.
    fn work(&mut self, unit: Unit) {
        /// Products that take as long as a transform.
        const TRANSFORM: usize = 8;
        let turns = self.sides[0].inputs[0].len() / QUANTUM / 2;
        let (side, turn) = (&mut self.sides[self.done / turns], self.done % turns);
        let count = side.partitions.count();
        let reached = |turn: usize| (turn * (count + 2 * TRANSFORM) / turns).saturating_sub(TRANSFORM).min(count);
        if turn == 0 {
            side.partitions.push(unit, &mut self.fft, &side.inputs[1]);
            side.sums[0].fill(0.0);
        }
        side.partitions.add_to(unit, reached(turn)..reached(turn + 1), &mut side.sums[0]);
        if turn + 1 == turns {
            self.fft.inverse(unit, &mut side.sums[0]);
        }
        self.done = (self.done + 1) % (2 * turns);
        if self.done == 0 {
            for side in &mut self.sides {
                side.inputs.swap(0, 1);
                side.sums.swap(0, 1);
            }
        }
    }
}
