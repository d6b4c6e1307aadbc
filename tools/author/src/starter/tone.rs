//! Synthesises one looped sample of a patch.
//!
//! The timbre moves until the loop starts, and from there everything repeats a whole number of times in the loop:
//! each partial, each player's drift, and the noise. So the join needs no cross-fade. The envelope adds the long decay.

use std::f64::consts::TAU;

use dalsegno_media::audio::Audio;

use super::patch::{Noise, Patch};
use super::signal::{self, Filter, Random, dying, hertz, rms, sine};
use super::spectrum::{self, Partial, STAGES};

/// Levels and phases are worked out this often, and joined by straight lines. It is also one block of ADPCM, so the
/// loop needs no refitting under the `ps1` profile.
const BLOCK: usize = 28;

/// The weighted RMS of a note's first moments. It leaves room for the peak of a plucked string.
const LOUDNESS: f64 = 0.14;

/// The pitch reaches its place this soon after a scoop.
const SCOOP_SECONDS: f64 = 0.07;

/// The sample's length and rate, chosen so that the loop holds whole cycles of the fundamental.
struct Layout {
    rate: f64,
    fundamental: f64,
    loop_start: usize,
    loop_frames: usize,
}

impl Layout {
    fn new(patch: &Patch, root: u8) -> Self {
        let fundamental = hertz(f64::from(root));
        let about = match root {
            ..48 => 22_050.0,
            48..90 => 32_000.0,
            90.. => 44_100.0,
        };
        let loop_seconds = match patch {
            Patch { players: 2.., decay: None, .. } => 1.4,
            Patch { players: 2.., .. } | Patch { hiss: Some(_), .. } => 0.7,
            _ => 0.25,
        };
        let frames = |seconds: f64| (seconds * about / BLOCK as f64).ceil() as usize * BLOCK;
        let loop_frames = frames(loop_seconds);
        // An even count also fits an organ's sub-octave.
        let cycles = 2.0 * (loop_seconds * fundamental / 2.0).round();
        let rate = fundamental * loop_frames as f64 / cycles;
        Self { rate, fundamental, loop_start: frames(patch.settle), loop_frames }
    }

    fn frames(&self) -> usize {
        self.loop_start + self.loop_frames
    }

    /// The nearest whole number of cycles in the loop, for a ratio to the fundamental.
    fn cycles(&self, ratio: f64) -> f64 {
        (ratio * self.fundamental * self.loop_frames as f64 / self.rate).round()
    }

    /// From 0 at the onset to 1 at the loop, slowing to a halt.
    fn progress(&self, frame: usize) -> f64 {
        let left = 1.0 - (frame as f64 / self.loop_start as f64).min(1.0);
        1.0 - left * left
    }

    /// The stage that `frame` has passed, and how far it is towards the next.
    fn stage(&self, frame: usize) -> (usize, f64) {
        let place = self.progress(frame) * (STAGES - 1) as f64;
        let stage = (place as usize).min(STAGES - 2);
        (stage, place - stage as f64)
    }
}

/// One of those who play in unison.
struct Player {
    level: f64,
    /// Its frequency over the written one.
    tuning: f64,
}

/// The first player is in tune and leads; the others lie in turn above and below.
fn players(patch: &Patch) -> impl Iterator<Item = Player> {
    let furthest = (patch.players / 2).max(1) as f64;
    let (detune, others) = (patch.detune, if patch.players > 2 { 0.42 } else { 0.28 });
    (0..patch.players).map(move |seat| {
        let cents = detune * seat.div_ceil(2) as f64 / furthest * if seat.is_multiple_of(2) { -1.0 } else { 1.0 };
        Player { level: if seat == 0 { 1.0 } else { others }, tuning: libm::exp2(cents / 1200.0) }
    })
}

/// Whether the patch's samples have two channels.
pub fn is_stereo(patch: &Patch) -> bool {
    patch.players >= 4
}

/// The sample of `patch` that sounds the key `root`.
pub fn synthesise(patch: &Patch, root: u8) -> Audio {
    let layout = Layout::new(patch, root);
    let (harmonics, others): (Vec<_>, Vec<_>) =
        spectrum::partials(patch, layout.fundamental, 0.42 * layout.rate).into_iter().partition(Partial::is_harmonic);
    let tables = tables(&harmonics);
    let sides = if is_stereo(patch) { 2 } else { 1 };
    let channel = |side: u64| {
        let mut random = Random::new(u64::from(root) * 2 + side);
        let mut samples = vec![0.0; layout.frames()];
        for player in players(patch) {
            if !harmonics.is_empty() {
                add_harmonics(&mut samples, &tables, patch, &layout, &player, &mut random);
            }
            others.iter().for_each(|partial| add_partial(&mut samples, partial, &layout, &player, &mut random));
        }
        add_noise(&mut samples, patch, &layout, &mut random);
        signal::fade(samples.iter_mut(), (0.0015 * layout.rate) as usize);
        let wanted = LOUDNESS / loudness(&samples, patch.decay_at(root), &layout);
        let scale = wanted.min(0.98 / signal::peak(&samples));
        samples.iter().map(|sample| (sample * scale) as f32).collect()
    };
    Audio {
        rate: layout.rate,
        channels: (0..sides).map(channel).collect(),
        looped: Some(layout.loop_start..layout.frames()),
        root: Some(f64::from(root)),
        speakers: None,
    }
}

/// One cycle of the harmonics at each stage, with the first point repeated at the end.
fn tables(harmonics: &[Partial]) -> Vec<[f64; STAGES]> {
    let highest = harmonics.iter().map(|partial| partial.ratio as usize).max().unwrap_or(1);
    let size = (highest * 16).next_power_of_two().max(512);
    let sines: Vec<f64> = (0..size).map(|point| sine(point as f64 / size as f64)).collect();
    let mut tables = vec![[0.0; STAGES]; size + 1];
    for partial in harmonics {
        let number = partial.ratio as usize;
        // Delaying the upper harmonics a little spreads the wave's spike, which lowers its peak.
        let delay = number * (number - 1) * size / (8 * highest);
        for (point, stages) in tables.iter_mut().enumerate() {
            let value = sines[(point * number + delay) & (size - 1)];
            stages.iter_mut().zip(&partial.levels).for_each(|(sum, level)| *sum += level * value);
        }
    }
    tables
}

fn add_harmonics(
    samples: &mut [f64],
    tables: &[[f64; STAGES]],
    patch: &Patch,
    layout: &Layout,
    player: &Player,
    random: &mut Random,
) {
    let (cycles, in_tune) = (layout.cycles(player.tuning), layout.cycles(1.0));
    // Players on one frequency start together: a chance phase could cancel the fundamental for good.
    let offset = if cycles == in_tune { 1.0 } else { 1.0 + random.unit() };
    // A blown or bowed note wanders a little, and each further player has a wander and a vibrato of their own.
    let cents = if player.tuning != 1.0 { [0.6 * patch.detune, 0.4 * patch.detune] } else { [0.0; 2] };
    let cents = if patch.hiss.is_some() { cents.map(|cents| cents.max(1.5)) } else { cents };
    let repeats = [1.0 + (2.0 * random.unit()).floor(), 5.0 + (4.0 * random.unit()).floor()];
    let wobbles = [0, 1].map(|n| {
        let depth = (libm::exp2(cents[n] / 1200.0) - 1.0) * cycles / (TAU * repeats[n]);
        (depth, repeats[n], random.unit())
    });
    let scoop = (libm::exp2(patch.scoop / 1200.0) - 1.0) * layout.fundamental * SCOOP_SECONDS / 3.0;
    let turns_at = |frame: usize| {
        let loops = frame as f64 / layout.loop_frames as f64;
        let wobble: f64 = wobbles.iter().map(|(depth, repeats, phase)| depth * sine(repeats * loops + phase)).sum();
        let early = (1.0 - frame as f64 / (SCOOP_SECONDS * layout.rate)).max(0.0);
        // Whole turns are added to keep the phase above zero.
        64.0 + offset + cycles * loops + wobble - scoop * early * early * early
    };
    let size = tables.len() - 1;
    let mut next = turns_at(0);
    for (block, samples) in samples.chunks_mut(BLOCK).enumerate() {
        let turns = std::mem::replace(&mut next, turns_at((block + 1) * BLOCK));
        let (mut place, step) = (turns.fract() * size as f64, (next - turns) * size as f64 / BLOCK as f64);
        let (stage, mut blend) = layout.stage(block * BLOCK);
        let (next_stage, next_blend) = layout.stage((block + 1) * BLOCK);
        let blend_step = ((next_stage - stage) as f64 + next_blend - blend) / BLOCK as f64;
        for sample in samples {
            let whole = place as u32;
            let point = whole as usize & (size - 1);
            let at = |stages: &[f64; STAGES]| stages[stage] + blend * (stages[stage + 1] - stages[stage]);
            let (before, after) = (at(&tables[point]), at(&tables[point + 1]));
            *sample += player.level * (before + (place - f64::from(whole)) * (after - before));
            place += step;
            blend += blend_step;
        }
    }
}

fn add_partial(samples: &mut [f64], partial: &Partial, layout: &Layout, player: &Player, random: &mut Random) {
    let cycles = layout.cycles(partial.ratio * player.tuning);
    let is_first = player.tuning == 1.0;
    if !is_first && cycles == layout.cycles(partial.ratio) {
        return;
    }
    let level_at = |frame: usize| {
        let (stage, blend) = layout.stage(frame);
        let seconds = layout.progress(frame) * layout.loop_start as f64 / layout.rate / 2.0;
        let level = partial.levels[stage] + blend * (partial.levels[stage + 1] - partial.levels[stage]);
        player.level * level * signal::amplitude(-60.0 * seconds / partial.ring)
    };
    // Each sample of a sine follows from the two before it.
    let (step, phase) = (cycles / layout.loop_frames as f64, random.unit() * if is_first { 0.25 } else { 0.5 });
    let (twice_cosine, mut before, mut now) = (2.0 * sine(step + 0.25), sine(phase - step), sine(phase));
    let mut next = level_at(0);
    for (block, samples) in samples.chunks_mut(BLOCK).enumerate() {
        let mut level = next;
        if block * BLOCK < layout.loop_start {
            next = level_at((block + 1) * BLOCK);
        }
        if level.abs().max(next.abs()) < 1e-5 && partial.ring.is_finite() {
            return;
        }
        let level_step = (next - level) / BLOCK as f64;
        for sample in samples {
            *sample += level * now;
            (before, now) = (now, twice_cosine * now - before);
            level += level_step;
        }
    }
}

fn add_noise(samples: &mut [f64], patch: &Patch, layout: &Layout, random: &mut Random) {
    let tone = Some(rms(samples)).filter(|level| *level > 0.0).unwrap_or(1.0);
    let mut band = |noise: Noise, period: usize, frames: usize| {
        let white: Vec<f64> = (0..period).map(|_| random.noise()).collect();
        let hertz = (noise.hertz * spectrum::tracking(layout.fundamental)).min(0.25 * layout.rate);
        signal::band(white.into_iter().cycle().take(frames), hertz, noise.q, layout.rate)
    };
    if let Some(hiss) = patch.hiss {
        // One pass is thrown away, so that the filter has settled into the loop's period.
        let noise = band(hiss, layout.loop_frames, layout.loop_frames + samples.len());
        let settled = &noise[layout.loop_frames..];
        samples.iter_mut().zip(settled).for_each(|(sample, noise)| *sample += tone * hiss.level * noise);
    }
    if let Some((chiff, seconds)) = patch.chiff {
        let frames = ((seconds * layout.rate) as usize).min(layout.loop_start);
        let burst = band(chiff, frames, frames).into_iter().zip(dying(frames as f64 / layout.rate, layout.rate));
        samples
            .iter_mut()
            .zip(burst)
            .for_each(|(sample, (noise, level))| *sample += tone * chiff.level * level * noise);
    }
}

/// The RMS as a loudness meter weighs it, with less of the lowest bass and 4 dB more treble. A note that dies is judged
/// by its first 300 ms, and one that holds by its loop.
fn loudness(samples: &[f64], decay: Option<f64>, layout: &Layout) -> f64 {
    let (mut rumble, mut shelf) = (Filter::new(38.0, 0.5, layout.rate), Filter::new(1500.0, 0.5, layout.rate));
    let weigh = |(sample, level): (&f64, f64)| {
        let bands = shelf.step(rumble.step(*sample).high);
        level * (bands.low + 1.26 * bands.band + 1.58 * bands.high)
    };
    let heard: Vec<f64> = samples.iter().zip(dying(decay.unwrap_or(f64::INFINITY), layout.rate)).map(weigh).collect();
    let early = heard.len().min((0.3 * layout.rate) as usize);
    rms(if decay.is_some() { &heard[..early] } else { &heard[layout.loop_start..] })
}
