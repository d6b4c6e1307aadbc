//! What each effect costs on a stereo bus, beside kira's.
//!
//! Ours is the time that it adds to a quantum of the mixer, with its gliding and its mixing of wet and dry. Kira's is
//! one call of the effect alone.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use dalsegno_bench::{print_table, race, timed};
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Bank, Bus, Codec, Contents, EffectKind, OPEN, Ps1Room, Response, Room, Sample};
use dalsegno_format::gain::Direction;
use dalsegno_format::run::{BusMix, FRAME, Mix, Run, Unrolling};
use dalsegno_mixer::{
    BusPlan, EffectPlan, Layout, LoudnessMeter, Mixer, MixerSettings, Rack, RackPlan, Source, VectorUnit,
};
use kira::Frame;
use kira::effect::compressor::CompressorBuilder;
use kira::effect::delay::DelayBuilder;
use kira::effect::distortion::{DistortionBuilder, DistortionKind};
use kira::effect::eq_filter::{EqFilterBuilder, EqFilterKind};
use kira::effect::filter::FilterBuilder;
use kira::effect::reverb::ReverbBuilder;
use kira::effect::{Effect, EffectBuilder};
use kira::info::MockInfoBuilder;

const RATE: u32 = 48_000;
const FRAMES: usize = 64 * QUANTUM;
const ROUNDS: usize = 200;

/// Does one quantum.
type Work = Box<dyn FnMut()>;

struct NoStreams;

impl Source for NoStreams {
    fn fill(&mut self, _: &Run, _: &Bank, _: i64, _: &mut [i16], _: &mut [i16]) {}
}

/// From -0.7 to 0.7.
fn noise(frames: usize, mut state: u64) -> Vec<f32> {
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 48) as i16
    };
    (0..frames).map(|_| f32::from(next()) * (0.7 / 32768.0)).collect()
}

/// A mixer with stereo noise on a bus that has this effect, with a response of so many seconds.
fn ours(vector_unit: VectorUnit, kind: Option<EffectKind>, seconds: usize, ceiling: Option<f32>) -> Result<Work> {
    let bytes: Vec<_> = noise(2 * FRAMES, 1).iter().flat_map(|it| ((it * 32768.0) as i16).to_le_bytes()).collect();
    let (frames, place) = (FRAMES as u32, 0..bytes.len() as u64);
    let sample = Sample {
        name: "noise".into(),
        rate: RATE.into(),
        channels: 2,
        frames,
        looped: None,
        codec: Codec::Pcm16,
        bytes: place,
    };
    let bank = Bank::new(Contents { samples: vec![sample], buses: Bus::standard(), ..Contents::default() }, bytes)?;
    let settings = MixerSettings {
        rate: RATE,
        layout: Layout::Stereo,
        quality: None,
        voice_slots: 1,
        buses: 2,
        vector_unit,
        dry: false,
    };
    let channels = [2, 3].map(|seed| noise(seconds * RATE as usize, seed).iter().map(|it| it * 0.001).collect()).into();
    let (response, name) = (Response { rate: RATE, channels }, Default::default());
    let plan = kind.map(|kind| EffectPlan { name, kind, first_value: 0, sidechain: None, response: Some(&response) });
    let buses = vec![BusPlan::default(), BusPlan { effects: plan.into_iter().collect(), ..BusPlan::default() }];
    let mut mixer = Mixer::new(&settings);
    mixer.install(Rack::new(&settings, RackPlan { buses, ps1_room: None })?);

    let gain = Direction { axes: [1.0; 2] }.into();
    let mut run = Run {
        voice: 0,
        fresh: true,
        is_edge: false,
        is_stretched: false,
        bank: 0,
        sample: 0,
        unrolling: Unrolling { start: 0, end: frames, loop_start: 0, loop_end: frames, repeats: 0 },
        position: 0,
        step: FRAME,
        offset: 0,
        frames: QUANTUM as u16,
        gain,
        gain_after: gain,
        placed: false,
        lowpass: None,
        bus: 1,
        reverb: 0.0,
        chorus: 0.0,
        sends: Default::default(),
        bearing: [0.0; 3],
    };
    // The distortion and the reverb would otherwise set the limiter to work.
    let level = if ceiling.is_some() { 1.0 } else { 0.25 };
    let buses = [BusMix { parent: 0, gain: level, lowpass: OPEN, reverb: 0.0, chorus: 0.0 }; 2];
    Ok(Box::new(move || {
        let mut out = [0.0; 2 * QUANTUM];
        mixer.run(&[(run, &bank)], &mut NoStreams);
        mixer.finish(&Mix { ceiling, ..Mix::plain(&buses, Room::default()) }, &mut out);
        run.position = (run.position + QUANTUM as u64 * FRAME) % (FRAMES as u64 * FRAME);
        black_box(&out);
    }))
}

fn theirs(mut effect: Box<dyn Effect>) -> Work {
    let input: Vec<_> = noise(2 * FRAMES, 1).chunks(2).map(|it| Frame::new(it[0], it[1])).collect();
    let (info, mut at) = (MockInfoBuilder::new().build(), 0);
    effect.init(RATE, QUANTUM);
    Box::new(move || {
        let mut frames = [Frame::ZERO; QUANTUM];
        frames.copy_from_slice(&input[at..at + QUANTUM]);
        effect.on_start_processing();
        effect.process(&mut frames, 1.0 / f64::from(RATE), &info);
        at = (at + QUANTUM) % FRAMES;
        black_box(&frames);
    })
}

/// The seconds that each takes for a frame.
fn time(works: &mut [Work]) -> Vec<f64> {
    let turn = |work: &mut Work| timed(|| (0..FRAMES / QUANTUM).for_each(|_| work())) / FRAMES as f64;
    race(ROUNDS, &mut works.iter_mut().map(|work| || turn(work)).collect::<Vec<_>>())
}

fn main() -> Result<()> {
    let kira = [
        Some(FilterBuilder::new().build().0),
        Some(EqFilterBuilder::new(EqFilterKind::Bell, 1000.0, 6.0, 0.707).build().0),
        Some(CompressorBuilder::new().threshold(-20.0).ratio(4.0).build().0),
        Some(DistortionBuilder::new().kind(DistortionKind::SoftClip).drive(12.0).build().0),
        Some(DelayBuilder::new().delay_time(Duration::from_millis(250)).build().0),
        Some(ReverbBuilder::new().build().0),
        None,
        None,
        None,
    ];
    let cases = [
        ("`lowpass`", Some(EffectKind::Lowpass), 0),
        ("`bell`", Some(EffectKind::Bell), 0),
        ("`compressor`", Some(EffectKind::Compressor), 0),
        ("`distortion`", Some(EffectKind::Distortion), 0),
        ("`delay`", Some(EffectKind::Delay), 0),
        ("`reverb`", Some(EffectKind::Reverb), 0),
        ("`reverb`, `ps1_hall`", Some(EffectKind::Ps1Reverb(Ps1Room::Hall)), 0),
        ("`convolution`, 2 s", Some(EffectKind::Convolution), 2),
        ("`ceiling`, limiting", None, 0),
    ];
    let (mut rows, mut is_faster) = (Vec::new(), true);
    for ((name, kind, seconds), kira) in cases.into_iter().zip(kira) {
        let mut works = Vec::new();
        for unit in [VectorUnit::Best, VectorUnit::Baseline] {
            works.extend([ours(unit, kind, seconds, kind.is_none().then_some(-1.0))?, ours(unit, None, 0, None)?]);
        }
        works.extend(kira.map(theirs));
        let times = time(&mut works);
        let (best, baseline, kira) = (times[0] - times[1], times[2] - times[3], times.get(4));
        is_faster &= kira.is_none_or(|&kira| best < kira);
        let shown = |time: f64| format!("{:.2}", time * 1e9);
        let ratio = kira.map(|kira| format!("{:.1}", kira / best)).unwrap_or_default();
        rows.push(vec![name.into(), shown(best), shown(baseline), kira.copied().map(shown).unwrap_or_default(), ratio]);
    }
    let (mut meter, input) = (LoudnessMeter::new(RATE, Layout::Stereo), noise(2 * QUANTUM, 1));
    let metering = time(&mut [Box::new(move || meter.add(&input))])[0];
    rows.push(vec!["the loudness meter".into(), format!("{:.2}", metering * 1e9), "".into(), "".into(), "".into()]);
    print_table("Effects", &["ns a stereo frame", "Dalsegno", "SSE2 only", "kira", "Times kira's speed"], &rows);

    // The work repeats every 64 quanta at most, so each place in that cycle counts at its best.
    let (mut rows, mut is_cheap) = (Vec::new(), true);
    for seconds in [1, 2, 5, 20] {
        let (mut work, mut times) =
            (ours(VectorUnit::Best, Some(EffectKind::Convolution), seconds, None)?, [f64::MAX; 64]);
        for quantum in 0..times.len() * ROUNDS {
            times[quantum % 64] = times[quantum % 64].min(timed(&mut work));
        }
        let share = |time: f64| 100.0 * time * f64::from(RATE) / QUANTUM as f64;
        let (mean, worst) = (share(times.iter().sum::<f64>() / 64.0), share(times.into_iter().fold(0.0, f64::max)));
        is_cheap &= seconds != 2 || worst < 3.0;
        rows.push(vec![format!("{seconds} s"), format!("{mean:.2}%"), format!("{worst:.2}%")]);
    }
    print_table("Convolution", &["Stereo response", "Of a core", "In the worst quantum"], &rows);
    ensure!(is_faster && is_cheap, "a goal is missed");
    Ok(())
}
