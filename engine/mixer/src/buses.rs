//! The tree of buses.
//!
//! A bus carries four planes: left, right, and what is bound for the reverb and the chorus. All four pass through its
//! filter and gain on their way to its parent, so that turning down or muffling a bus does the same to its sends. A
//! plane that nothing was added to is skipped, and a silent bus only takes note of its settings.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::OPEN;
use dalsegno_format::run::{BusMix, Lowpass, Mix, Run};

use super::effects::Effects;
use super::filter::{self, Glide};
use super::meter::{Ballistics, Levels, Meter};
use super::plane::{Plane, Ramp};
use super::simd::{Unit, Vector, vectorized};

const PLANES: usize = 4;
/// The first of the two planes that are sends.
const SENDS: usize = 2;
const NEUTRAL: BusMix = BusMix { parent: 0, gain: 1.0, lowpass: OPEN, reverb: 0.0, chorus: 0.0 };

/// How one channel of a run is added to a bus.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feed {
    pub bus: u16,
    pub offset: u16,
    pub frames: u16,
    /// For each of the bus's planes.
    pub gains: [Ramp; PLANES],
}

#[derive(Clone)]
struct Bus {
    planes: [Plane; PLANES],
    /// Which planes are not known to be silent.
    live: [bool; PLANES],
    /// Its settings in the last quantum, if it sounded then. A sound on a silent bus has nothing to glide from.
    last: Option<BusMix>,
    glide: Glide,
    filters: [filter::State; PLANES],
    levels: Levels,
}

pub struct Buses {
    slots: Vec<Bus>,
    /// The slots from here on have never been used.
    used: usize,
    unit: Unit,
    rate: f32,
    ballistics: Ballistics,
    batch: Box<filter::Batch>,
}

impl Buses {
    pub fn new(slots: usize, rate: u32, unit: Unit) -> Self {
        let bus = Bus {
            planes: [Plane::SILENT; PLANES],
            live: [false; PLANES],
            last: None,
            glide: Glide::OFF,
            filters: [[0.0; 2]; PLANES],
            levels: Levels::default(),
        };
        let (slots, ballistics) = (vec![bus; slots.max(1)], Ballistics::new(rate));
        Self { slots, used: 1, unit, rate: rate as f32, ballistics, batch: filter::Batch::new() }
    }

    #[inline]
    pub fn add(&mut self, source: &mut Plane, feed: &Feed) {
        let (unit, bus) = (self.unit, self.slot(feed.bus));
        source.end_at(feed.frames.into());
        vectorized!(unit, simd => for plane in 0..PLANES {
            bus.take(simd, plane, source, feed.offset, feed.frames, feed.gains[plane]);
        });
    }

    /// Adds a mono run that has no sends.
    #[inline(always)]
    pub fn add_sides(&mut self, source: &mut Plane, run: &Run) {
        let (unit, bus) = (self.unit, self.slot(run.bus));
        source.end_at(run.frames.into());
        vectorized!(unit, simd => for side in 0..2 {
            let gain = Ramp::over(run.gain[side], run.gain_after[side], run.frames);
            bus.take(simd, side, source, run.offset, run.frames, gain);
        });
    }

    #[inline(always)]
    fn slot(&mut self, slot: u16) -> &mut Bus {
        let slot = if usize::from(slot) < self.slots.len() { slot.into() } else { 0 };
        if slot >= self.used {
            self.used = slot + 1;
        }
        &mut self.slots[slot]
    }

    /// Sums the tree, with the effects' return joining the master before its filter and gain. Gives the master's left
    /// and right to `output`, or `None` for silence.
    pub fn finish(&mut self, mix: &Mix, effects: &mut Effects, output: impl FnOnce(Option<&[Plane; 2]>)) {
        let settings = |slot: usize| mix.buses.get(slot).unwrap_or(&NEUTRAL);
        for slot in (1..self.used).rev() {
            if self.shape(slot, settings(slot)) {
                let (above, rest) = self.slots.split_at_mut(slot);
                let (parent, bus) = (&mut above[usize::from(settings(slot).parent).min(slot - 1)], &mut rest[0]);
                vectorized!(self.unit, simd => {
                    bus.send(simd, settings(slot));
                    parent.take_bus(simd, bus);
                });
                bus.clear(settings(slot));
            }
        }

        let master = &mut self.slots[0];
        if master.live != [false; PLANES] {
            vectorized!(self.unit, simd => master.send(simd, settings(0)));
        }
        let [left, right, reverb, chorus] = &mut master.planes;
        let sends = [master.live[SENDS].then_some(reverb), master.live[SENDS + 1].then_some(chorus)];
        let returned = effects.process(self.unit, &mix.room, sends, [left, right]);
        master.live = [master.live[0] || returned, master.live[1] || returned, false, false];
        let sounds = self.shape(0, settings(0));
        output(self.slots[0].planes.first_chunk().filter(|_| sounds));
        if sounds {
            self.slots[0].clear(settings(0));
        }
    }

    /// Applies a bus's filter and gain, and meters it. False if it is silent.
    fn shape(&mut self, slot: usize, settings: &BusMix) -> bool {
        let (bus, ballistics) = (&mut self.slots[slot], self.ballistics);
        bus.levels.fall(ballistics);
        if bus.live == [false; PLANES] && !bus.rings() {
            bus.last = None;
            return false;
        }
        let cutoff = (settings.lowpass / self.rate).clamp(1e-4, 0.45);
        let lowpass = (settings.lowpass < OPEN).then_some(Lowpass { cutoff, q: FRAC_1_SQRT_2 });
        if bus.last.is_none() {
            bus.glide = Glide::at(lowpass);
        }
        if let Some(sweep) = bus.glide.advance(lowpass, QUANTUM) {
            bus.filter(self.unit, &mut self.batch, &sweep);
        }
        let gain = Ramp::between(bus.last.unwrap_or(*settings).gain, settings.gain);
        vectorized!(self.unit, simd => for plane in 0..PLANES {
            if bus.live[plane] && gain != Ramp::UNITY {
                bus.planes[plane].scale(simd, gain);
            }
            if bus.live[plane] && plane < SENDS {
                bus.levels.measure(simd, ballistics, plane, &bus.planes[plane]);
            }
        });
        true
    }

    pub fn meter(&self, slot: usize) -> Meter {
        self.slots.get(slot).map(|bus| bus.levels.read()).unwrap_or_default()
    }

    /// Whether a filter will still sound with no more input.
    pub fn ring(&self) -> bool {
        self.slots[..self.used].iter().any(Bus::rings)
    }
}

impl Bus {
    #[inline]
    fn rings(&self) -> bool {
        !self.glide.is_off() && self.filters != [[0.0; 2]; PLANES]
    }

    #[inline(always)]
    fn take<S: Vector>(&mut self, simd: S, plane: usize, source: &Plane, offset: u16, frames: u16, gain: Ramp) {
        if gain.is_zero() {
            return;
        }
        self.live[plane] = true;
        if usize::from(frames) == QUANTUM {
            self.planes[plane].add(simd, source, gain);
        } else {
            self.planes[plane].add_part(simd, offset.into(), frames.into(), source, gain);
        }
    }

    #[inline(always)]
    fn take_bus<S: Vector>(&mut self, simd: S, child: &Self) {
        for plane in 0..PLANES {
            if child.live[plane] {
                self.planes[plane].add(simd, &child.planes[plane], Ramp::UNITY);
                self.live[plane] = true;
            }
        }
    }

    /// Adds the bus's own sends to those of its voices.
    #[inline(always)]
    fn send<S: Vector>(&mut self, simd: S, settings: &BusMix) {
        let last = self.last.unwrap_or(*settings);
        let (sides, sends) = self.planes.split_at_mut(SENDS);
        for (send, (from, to)) in
            [(last.reverb, settings.reverb), (last.chorus, settings.chorus)].into_iter().enumerate()
        {
            let gain = Ramp::between(from * FRAC_1_SQRT_2, to * FRAC_1_SQRT_2);
            if !gain.is_zero() {
                sends[send].add(simd, &sides[0], gain);
                sends[send].add(simd, &sides[1], gain);
                self.live[SENDS + send] = true;
            }
        }
    }

    fn filter(&mut self, unit: Unit, batch: &mut filter::Batch, sweep: &filter::Sweep) {
        for (plane, state) in self.planes.iter().zip(self.filters) {
            let lane = batch.push(sweep, state, QUANTUM);
            batch.planes[lane] = *plane;
            batch.seed(lane, sweep);
        }
        batch.run(unit);
        let [from, to] = sweep.wet;
        for (lane, plane) in self.planes.iter_mut().enumerate() {
            self.live[lane] |= self.filters[lane] != [0.0; 2];
            self.filters[lane] = if self.glide.is_off() { [0.0; 2] } else { batch.state(lane) };
            vectorized!(unit, simd => {
                plane.scale(simd, Ramp::between(1.0 - from, 1.0 - to));
                plane.add(simd, &batch.planes[lane], Ramp::between(from, to));
            });
        }
    }

    /// Ends a quantum in which it sounded.
    fn clear(&mut self, settings: &BusMix) {
        for (plane, live) in self.planes.iter_mut().zip(std::mem::take(&mut self.live)) {
            if live {
                *plane = Plane::SILENT;
            }
        }
        self.last = Some(*settings);
    }
}
