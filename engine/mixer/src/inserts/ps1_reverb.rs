//! The PlayStation's reverb: reflections, a comb and two all-passes in one ring of memory, at 22,050 Hz.
//!
//! It saturates where the console does, but does not round to 16 bits, which would leave a tail that never ends.

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Ps1Room;

use super::blend::Wet;
use super::ps1_presets::{HALF_BAND, registers};
use crate::effects::{Context, INAUDIBLE};
use crate::plane::{Plane, TINY, bounded};
use crate::polyphase::{Polyphase, sinc};
use crate::signal::Signal;
use crate::simd::vectorized;

const RATE: u32 = 22_050;

pub struct Ps1Reverb {
    network: Network,
    rate: u64,
    /// To the console's rate and back.
    down: Conversion,
    up: Conversion,
    /// Frames that the ring takes to go round.
    memory: usize,
    awake: usize,
}

struct Conversion {
    filter: Polyphase,
    /// Each side's input, of which the first `len` frames are there.
    inputs: [Box<[f32]>; 2],
    len: usize,
    /// That of the next output, as [`Polyphase::at`] counts.
    time: u64,
}

struct Network {
    registers: &'static [u16; 32],
    /// Each register as a volume.
    volumes: [f32; 32],
    ring: Box<[f32]>,
    head: usize,
}

impl Ps1Reverb {
    pub fn new(room: Ps1Room, rate: u32) -> Self {
        let (registers, len) = (registers(room), room.bytes() as usize / 2);
        let volumes = registers.map(|register| f32::from(register as i16) / 32768.0);
        let (down, up) = (Conversion::new(rate, RATE), Conversion::new(RATE, rate));
        Self {
            network: Network { registers, volumes, ring: vec![0.0; len].into(), head: 0 },
            rate: rate.into(),
            memory: (len as u64 * u64::from(rate) / u64::from(RATE)) as usize + 4 * QUANTUM,
            down,
            up,
            awake: 0,
        }
    }
}

impl Wet for Ps1Reverb {
    fn make(&mut self, context: &Context, input: &Signal, out: &mut Signal) {
        let (unit, mut pair) = (context.unit, [Plane::SILENT; 2]);
        let heard = vectorized!(unit, simd => context.layout.fold_tamed(simd, input, &mut pair));
        if heard <= INAUDIBLE && self.awake == 0 {
            return;
        }
        let Self { down, up, network, rate, .. } = self;
        (0..QUANTUM).for_each(|frame| down.push([pair[0][frame], pair[1][frame]]));
        while down.time < QUANTUM as u64 * u64::from(RATE) {
            up.push(network.tick(down.pull(*rate)));
        }
        for frame in 0..QUANTUM {
            [pair[0][frame], pair[1][frame]] = up.pull(RATE.into());
        }
        down.forget(QUANTUM, RATE.into());
        up.forget((up.time / *rate) as usize, *rate);

        let made = vectorized!(unit, simd => pair[0].peak(simd).max(pair[1].peak(simd)));
        self.awake = if heard.max(made) > INAUDIBLE { self.memory } else { self.awake.saturating_sub(QUANTUM) };
        if self.awake == 0 {
            self.network.ring.fill(0.0);
        }
        context.layout.surround(unit, &pair, out);
    }

    fn tail(&self) -> usize {
        self.awake
    }
}

impl Conversion {
    /// It filters as the console does, whose taps it interpolates. A rate below 22,050 Hz lowers the cutoff.
    fn new(from: u32, to: u32) -> Self {
        let per_frame = 2.0 * f64::from(RATE.min(from).min(to)) / f64::from(from);
        let filter = Polyphase::new(from, to, 20.0 / per_frame, &|distance| {
            let at = distance * per_frame;
            let pair = |(tap, weight): (usize, &i16)| {
                let odd = (2 * tap + 1) as f64;
                f64::from(*weight) / 32768.0 * (sinc(at - odd) + sinc(at + odd))
            };
            (0.5 * sinc(at) + HALF_BAND.iter().enumerate().map(pair).sum::<f64>()) * per_frame
        });
        let most = filter.taps() + 2 + QUANTUM * (from.div_ceil(to) as usize);
        Self { inputs: [(); 2].map(|()| vec![0.0; most].into()), len: filter.taps(), filter, time: 0 }
    }

    #[inline]
    fn push(&mut self, frame: [f32; 2]) {
        [self.inputs[0][self.len], self.inputs[1][self.len]] = frame;
        self.len += 1;
    }

    #[inline]
    fn pull(&mut self, from: u64) -> [f32; 2] {
        let frame = [self.filter.at(&self.inputs[0], self.time), self.filter.at(&self.inputs[1], self.time)];
        self.time += from;
        frame
    }

    /// Drops the oldest frames.
    fn forget(&mut self, frames: usize, to: u64) {
        self.inputs.iter_mut().for_each(|input| input.copy_within(frames..self.len, 0));
        (self.len, self.time) = (self.len - frames, self.time - frames as u64 * to);
    }
}

// Where the registers are. An address for the right side follows that for the left.
const ALL_PASS_DELAYS: usize = 0;
const DAMPING: usize = 2;
const COMB_VOLUMES: usize = 3;
const WALL: usize = 7;
const ALL_PASS_VOLUMES: usize = 8;
const SAME_SIDE_TO: usize = 10;
const COMBS: [usize; 4] = [12, 14, 20, 22];
const SAME_SIDE_FROM: usize = 16;
const OTHER_SIDE_TO: usize = 18;
const OTHER_SIDE_FROM: usize = 24;
const ALL_PASSES: usize = 26;
const INPUT_VOLUMES: usize = 30;

impl Network {
    #[inline]
    fn tick(&mut self, input: [f32; 2]) -> [f32; 2] {
        for (to, from, crossed) in [(SAME_SIDE_TO, SAME_SIDE_FROM, 0), (OTHER_SIDE_TO, OTHER_SIDE_FROM, 1)] {
            for side in 0..2 {
                let input = saturated(input[side]) * self.volumes[INPUT_VOLUMES + side];
                let reflected = self.ring[self.place(from + (side ^ crossed), 0)] * self.volumes[WALL];
                let before = self.ring[self.place(to + side, 1)];
                self.ring[self.place(to + side, 0)] =
                    saturated((input + reflected - before) * self.volumes[DAMPING] + before);
            }
        }
        let mut out = [0.0; 2];
        for side in 0..2 {
            for comb in 0..4 {
                out[side] += self.ring[self.place(COMBS[comb] + side, 0)] * self.volumes[COMB_VOLUMES + comb];
            }
        }
        for pass in 0..2 {
            let (delay, volume) =
                (4 * usize::from(self.registers[ALL_PASS_DELAYS + pass]), self.volumes[ALL_PASS_VOLUMES + pass]);
            for side in 0..2 {
                let address = ALL_PASSES + 2 * pass + side;
                let delayed = self.ring[self.place(address, delay)];
                let stored = saturated(out[side] - volume * delayed);
                self.ring[self.place(address, 0)] = stored;
                out[side] = stored * volume + delayed;
            }
        }
        self.head = if self.head + 1 == self.ring.len() { 0 } else { self.head + 1 };
        out.map(saturated)
    }

    /// Where in the ring a register points, less so many frames. Addresses count in fours.
    #[inline(always)]
    fn place(&self, register: usize, back: usize) -> usize {
        let (len, at) = (self.ring.len(), (self.head + 4 * usize::from(self.registers[register])).wrapping_sub(back));
        // Of these three, the one that lies in the ring is the least.
        at.min(at.wrapping_add(len)).min(at.wrapping_sub(len))
    }
}

#[inline(always)]
fn saturated(value: f32) -> f32 {
    if value.abs() > TINY { bounded(value, -1.0, 1.0) } else { 0.0 }
}
