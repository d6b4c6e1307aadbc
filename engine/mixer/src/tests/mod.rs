//! Tests on the mixer's audio, and the rig that they share.

mod buses;
mod convolution;
mod dynamics;
mod effects;
mod filter;
mod inserts;
mod layouts;
mod limiter;
mod ps1_reverb;
mod quality;
mod racks;
mod signal;

use std::f64::consts::TAU;

use assert_no_alloc::assert_no_alloc;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Bank, Bus, Codec, Contents, EffectKind, OPEN, Profile, Response, Room, Sample};
use dalsegno_format::gain::{Direction, Gain};
use dalsegno_format::name::NameId;
use dalsegno_format::run::{BusMix, FRAME, Mix, Run, Unrolling};

use super::{BusPlan, EffectPlan, Layout, Mixer, MixerSettings, Quality, Rack, RackPlan, Source, VectorUnit};

const RATE: f64 = 48_000.0;
const UNITS: [VectorUnit; 4] = [VectorUnit::Plain, VectorUnit::Baseline, VectorUnit::Avx2, VectorUnit::Best];

type Frame = [f32; 2];

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

struct NoStreams;

impl Source for NoStreams {
    fn fill(&mut self, _: &Run, _: &Bank, _: i64, _: &mut [i16], _: &mut [i16]) {
        panic!("the sample is not a stream");
    }
}

/// A mixer with one sample, and a master above bus 1 above bus 2. Buses 3 and 4 are right under the master.
struct Rig {
    mixer: Mixer,
    bank: Bank,
    settings: MixerSettings,
    buses: [BusMix; 5],
    room: Room,
    values: Vec<f32>,
    beat: f32,
    ceiling: Option<f32>,
    /// All that it has given, the limiter's delay included.
    out: Vec<Frame>,
    /// The same for every channel of its layout.
    channels: [Vec<f64>; 8],
}

fn settings(quality: Quality) -> MixerSettings {
    let (quality, vector_unit) = (Some(quality), VectorUnit::Best);
    MixerSettings {
        rate: RATE as u32,
        layout: Layout::Stereo,
        quality,
        voice_slots: 40,
        buses: 5,
        vector_unit,
        dry: false,
    }
}

fn bank_of(sample: Sample, bytes: Vec<u8>, profile: Profile) -> Bank {
    let samples = vec![Sample { bytes: 0..bytes.len() as u64, ..sample }];
    let mut contents = Contents { samples, buses: Bus::standard(), ..Contents::default() };
    contents.about.profile = profile;
    Bank::new(contents, bytes).unwrap()
}

fn sample(channels: usize, frames: usize) -> Sample {
    let (channels, frames) = (channels as u8, frames as u32);
    Sample { name: "test".into(), rate: RATE, channels, frames, looped: None, codec: Codec::Pcm16, bytes: 0..0 }
}

fn pcm_bank(channels: &[Vec<i16>]) -> Bank {
    let bytes = channels.iter().flatten().flat_map(|frame| frame.to_le_bytes()).collect();
    bank_of(sample(channels.len(), channels[0].len()), bytes, Profile::Modern)
}

impl Rig {
    fn with(settings: &MixerSettings, bank: Bank) -> Self {
        let buses = [0, 0, 1, 0, 0].map(|parent| BusMix { parent, gain: 1.0, lowpass: OPEN, reverb: 0.0, chorus: 0.0 });
        let (mixer, room, values) = (Mixer::new(settings), Room::default(), Vec::new());
        Self {
            mixer,
            bank,
            settings: *settings,
            buses,
            room,
            values,
            beat: 0.5,
            ceiling: None,
            out: Vec::new(),
            channels: Default::default(),
        }
    }

    /// Installs a rack of its buses, as `change` leaves them.
    fn install<'a>(&mut self, change: impl FnOnce(&mut RackPlan<'a>)) {
        let buses = self.buses.iter().map(|bus| BusPlan { parent: bus.parent, ..BusPlan::default() }).collect();
        let mut plan = RackPlan { buses, ps1_room: None };
        change(&mut plan);
        let rack = Rack::new(&self.settings, plan).unwrap();
        assert_no_alloc(|| self.mixer.install(rack));
    }

    /// Plans an effect, with these settings and the rest at their defaults, after the values that it has.
    fn effect(&mut self, kind: EffectKind, given: &[(&str, f32)]) -> EffectPlan<'static> {
        let first_value = self.values.len();
        self.values.extend(values_of(kind, given));
        EffectPlan { name: NameId(first_value as u64), first_value, ..plan_of(kind) }
    }

    fn new(frames: Vec<i16>) -> Self {
        Self::with(&settings(Quality::Sinc), pcm_bank(&[frames]))
    }

    /// The first run of a voice that plays the whole sample at full level on bus 2, looping for ever.
    fn voice(&self) -> Run {
        let end = self.bank.samples[0].frames;
        Run {
            voice: 0,
            fresh: true,
            is_edge: false,
            is_stretched: false,
            bank: 0,
            sample: 0,
            unrolling: Unrolling { start: 0, end, loop_start: 0, loop_end: end, repeats: Unrolling::FOREVER },
            position: 0,
            step: FRAME,
            offset: 0,
            frames: QUANTUM as u16,
            gain: sides([1.0; 2]),
            gain_after: sides([1.0; 2]),
            placed: false,
            lowpass: None,
            bus: 2,
            reverb: 0.0,
            chorus: 0.0,
            sends: Default::default(),
            bearing: [0.0; 3],
        }
    }

    /// Mixes a run, and moves it on to where the next would start.
    fn run(&mut self, run: &mut Run) {
        assert_no_alloc(|| self.mixer.run(&[(*run, &self.bank)], &mut NoStreams));
        (run.position, run.fresh) = (run.position.wrapping_add(u64::from(run.frames) * run.step), false);
    }

    fn finish(&mut self) {
        let channels = self.mixer.layout().channels();
        let mut out = vec![f32::NAN; channels * QUANTUM];
        let mix =
            Mix { buses: &self.buses, room: self.room, values: &self.values, beat: self.beat, ceiling: self.ceiling };
        drop(assert_no_alloc(|| {
            self.mixer.finish(&mix, &mut out);
            self.mixer.take_retired()
        }));
        let sound = |value: &f32| *value == 0.0 || (value.is_normal() && value.abs() <= 1.0);
        assert!(out.iter().all(sound), "{out:?}");
        for frame in out.chunks(channels) {
            self.out.push([frame[0], frame[1 % channels]]);
            self.channels.iter_mut().zip(frame).for_each(|(channel, sample)| channel.push((*sample).into()));
        }
    }

    fn play(&mut self, run: &mut Run, quanta: usize) {
        for _ in 0..quanta {
            self.run(run);
            self.finish();
        }
    }

    /// Runs on with no voices until the tails are over.
    fn ring_out(&mut self) {
        while !self.mixer.is_silent() {
            assert!(self.out.len() < 60 * RATE as usize, "the tail never ends");
            self.finish();
        }
    }

    /// One side of the output, without the limiter's delay.
    fn side(&self, side: usize) -> Vec<f64> {
        self.out[self.mixer.latency()..].iter().map(|frame| frame[side].into()).collect()
    }
}

/// What gives the left and the right speaker these gains.
fn sides(axes: [f32; 2]) -> Gain {
    Direction { axes }.into()
}

fn plan_of(kind: EffectKind) -> EffectPlan<'static> {
    EffectPlan { name: NameId(0), kind, first_value: 0, sidechain: None, response: None }
}

fn values_of(kind: EffectKind, given: &[(&str, f32)]) -> Vec<f32> {
    assert!(given.iter().all(|(name, _)| kind.settings().iter().any(|setting| setting.name == *name)));
    let value = |name, default| given.iter().find(|it| it.0 == name).map_or(default, |it| it.1);
    kind.settings().iter().map(|setting| value(setting.name, setting.default)).collect()
}

/// What one effect makes of a mono signal, with its tail.
fn through(rate: u32, kind: EffectKind, given: &[(&str, f32)], input: &[f32]) -> Vec<f64> {
    let mut channels = [input.to_vec()];
    super::process(rate, &[plan_of(kind)], &values_of(kind, given), None, &mut channels).unwrap();
    wide(&channels[0])
}

/// One of every kind, each set to be plainly heard.
fn every_effect<'a>(rig: &mut Rig, response: &'a Response) -> Vec<EffectPlan<'a>> {
    let console = EffectKind::Ps1Reverb(dalsegno_format::bank::Ps1Room::Room);
    let plan = |kind: EffectKind| {
        let given = [("gain", -3.0), ("mix", 0.5), ("time", 0.002), ("decay", 0.2), ("threshold", -30.0)];
        let given: Vec<_> = given.into_iter().filter(|it| kind.settings().iter().any(|has| has.name == it.0)).collect();
        EffectPlan { response: Some(response), ..rig.effect(kind, &given) }
    };
    EffectKind::NAMED.into_iter().map(|(_, kind)| kind).chain([console]).map(plan).collect()
}

/// Noise that dies away, with about the energy of one click.
fn response(channels: u64, frames: usize) -> Response {
    let decaying =
        |(at, value): (usize, f32)| value * (-4.0 * at as f32 / frames as f32).exp() * (24.0 / frames as f32).sqrt();
    let channel = |seed| floats(&noise(frames, seed + 7)).into_iter().enumerate().map(decaying).collect();
    Response { rate: RATE as u32, channels: (0..channels).map(channel).collect() }
}

fn floats(frames: &[i16]) -> Vec<f32> {
    frames.iter().map(|&frame| f32::from(frame) / 32768.0).collect()
}

fn wide(frames: &[f32]) -> Vec<f64> {
    frames.iter().map(|&frame| frame.into()).collect()
}

fn peak(signal: &[f64]) -> f64 {
    signal.iter().fold(0.0, |peak, value| value.abs().max(peak))
}

/// The gain in dB, at one pitch, of what has this response to a click.
fn gain_at(response: &[f64], hertz: f64, rate: f64) -> f64 {
    let part = |wave: fn(f64) -> f64| -> f64 {
        response.iter().enumerate().map(|(frame, value)| value * wave(TAU * hertz * frame as f64 / rate)).sum()
    };
    decibels(part(f64::sin).powi(2) + part(f64::cos).powi(2))
}

fn step(ratio: f64) -> u64 {
    (ratio * FRAME as f64) as u64
}

/// A second of a tone at half of full scale.
fn tone(hertz: f64, rate: f64) -> Vec<i16> {
    (0..rate as usize).map(|frame| (16384.0 * (TAU * hertz * frame as f64 / rate).sin()).round() as i16).collect()
}

fn noise(frames: usize, mut seed: u64) -> Vec<i16> {
    let mut next = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 48) as i16
    };
    (0..frames).map(|_| next()).collect()
}

fn power(signal: &[f64]) -> f64 {
    signal.iter().map(|value| value * value).sum::<f64>() / signal.len() as f64
}

fn decibels(power_ratio: f64) -> f64 {
    10.0 * power_ratio.log10()
}

/// The level, in dB, of a signal against [`tone`]'s.
fn level(signal: &[f64]) -> f64 {
    decibels(power(signal) / 0.125)
}

/// The power of the tone at `hertz` that best fits a signal, over the power of all else, in dB.
fn sinad(signal: &[f64], hertz: f64) -> f64 {
    let waves: Vec<_> = (0..signal.len()).map(|frame| (TAU * hertz * frame as f64 / RATE).sin_cos()).collect();
    let sum =
        |term: &dyn Fn(f64, f64, f64) -> f64| waves.iter().zip(signal).map(|(w, x)| term(w.0, w.1, *x)).sum::<f64>();
    let (ss, cc, sc) = (sum(&|s, _, _| s * s), sum(&|_, c, _| c * c), sum(&|s, c, _| s * c));
    let (xs, xc) = (sum(&|s, _, x| s * x), sum(&|_, c, x| c * x));
    let (a, b) = ((xs * cc - xc * sc) / (ss * cc - sc * sc), (xc * ss - xs * sc) / (ss * cc - sc * sc));
    decibels(sum(&|s, c, _| (a * s + b * c).powi(2)) / sum(&|s, c, x| (x - a * s - b * c).powi(2)))
}

/// The largest break in a tone of `hertz`: what its last two frames fail to predict. A step shows at its own height.
fn worst_click(signal: &[f64], hertz: f64) -> f64 {
    let turn = 2.0 * (TAU * hertz / RATE).cos();
    signal.windows(3).map(|three| (three[2] - turn * three[1] + three[0]).abs()).fold(0.0, f64::max)
}
