//! MIX: what a voice costs in each mixer, and how clean it is.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use dalsegno::Quality::{Cubic, Linear, Sinc, Spu};
use dalsegno::VectorUnit::{Avx2, Baseline, Best};
use dalsegno_bench::{print_table, race, timed};

use crate::engine::{Game, build_scene, config};
use crate::goals::Goals;
use crate::peers::{kira, openal};
use crate::scene::Scene;
use crate::{BLOCK, Player, RATE};

const ROUNDS: usize = 200;
const BLOCKS: usize = 4;

/// The time for one block. A first, untimed block brings back what the other contenders pushed out of the cache.
pub fn time_block(player: &mut Player, blocks: usize) -> f64 {
    let mut out = [0.0; 2 * BLOCK];
    player(&mut out);
    timed(|| (0..blocks).for_each(|_| player(&mut out))) / blocks as f64
}

/// A mixer, playing MIX and then the three tones.
struct Entry {
    name: String,
    players: Vec<Player>,
}

fn entries(scenes: &[Scene]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut add = |name: String, play: &dyn Fn(usize, &Scene) -> Result<Player>| -> Result<()> {
        let players = scenes.iter().enumerate().map(|(index, scene)| play(index, scene)).collect::<Result<_>>()?;
        entries.push(Entry { name, players });
        Ok(())
    };
    let pcm = [(Sinc, "sinc"), (Cubic, "cubic"), (Linear, "linear"), (Spu, "spu")];
    for (codec, kernels) in [("pcm", &pcm[..]), ("adpcm", &[(Cubic, "cubic from ADPCM")])] {
        let banks = scenes.iter().map(|scene| build_scene(scene, codec, "", &[])).collect::<Result<Vec<_>>>()?;
        for &(quality, kernel) in kernels {
            let units = [(Best, ""), (Avx2, ", AVX2 only"), (Baseline, ", SSE2 only")];
            for &(unit, limit) in &units[..if matches!(quality, Sinc | Cubic) { 3 } else { 1 }] {
                add(format!("Dalsegno, {kernel}{limit}"), &|index, scene| {
                    Ok(Game::playing(&config(quality, unit, 256), &banks[index], scene, scene.voices.len())?
                        .into_player())
                })?;
            }
        }
    }
    match openal::Library::load() {
        Ok(library) => {
            for (resampler, name) in [(openal::CUBIC, "cubic"), (openal::SINC, "fast bsinc24")] {
                add(format!("OpenAL Soft, {name}"), &|_, scene| {
                    library.play(scene, resampler, dalsegno::Layout::Stereo, None)
                })?;
            }
        }
        Err(error) => eprintln!("{error:#}"),
    }
    add("kira, cubic".into(), &|_, scene| kira::play(scene))?;
    Ok(entries)
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let tones = [Scene::tone("sinad", 10e3, 1.31), Scene::tone("alias", 15e3, 2.0), Scene::tone("level", 1e3, 2.0)];
    let scenes: Vec<_> = std::iter::once(Scene::mix()).chain(tones).collect();
    let mut entries = entries(&scenes)?;
    let mut contenders: Vec<_> = entries.iter_mut().map(|entry| || time_block(&mut entry.players[0], BLOCKS)).collect();
    let times = race(ROUNDS, &mut contenders);

    let mut rows = Vec::new();
    for (entry, time) in entries.iter_mut().zip(&times) {
        let heard: Vec<_> = entry.players.iter_mut().map(left_side).collect();
        ensure!(power(&heard[0]) > 1e-4, "{} is not playing", entry.name);
        rows.push(vec![
            entry.name.clone(),
            format!("{:.2}", time * 1e9 / (BLOCK * scenes[0].voices.len()) as f64),
            format!("{:.0}", sinad(&heard[1], 13_100.0)),
            format!("{:.0}", 10.0 * (power(&heard[2]) / power(&heard[3])).log10()),
        ]);
    }
    print_table("MIX", &["Mixer", "ns a voice-frame", "SINAD, dB", "Alias, dB"], &rows);

    let time = |name: &str| entries.iter().position(|entry| entry.name == name).map(|index| times[index]);
    for (ours, theirs, goal) in
        [("cubic", "cubic", 4.5), ("sinc", "fast bsinc24", 5.5), ("cubic from ADPCM", "cubic", 1.0)]
    {
        let ratio = time(&format!("OpenAL Soft, {theirs}")).zip(time(&format!("Dalsegno, {ours}")));
        let what = format!("MIX, {ours}: times the speed of OpenAL Soft's {theirs}");
        goals.at_least(&what, goal, ratio.map(|(theirs, ours)| theirs / ours));
    }
    Ok(())
}

/// 4096 frames, after any onset.
fn left_side(player: &mut Player) -> Vec<f64> {
    let blocks = (0..32).map(|_| {
        let mut out = [0.0; 2 * BLOCK];
        player(&mut out);
        out
    });
    blocks.skip(16).flatten().step_by(2).map(f64::from).collect()
}

fn power(signal: &[f64]) -> f64 {
    signal.iter().map(|value| value * value).sum::<f64>() / signal.len() as f64
}

/// The tone near `hertz` over all else, in dB. A mixer may be a little out of tune, which is not counted as noise.
fn sinad(signal: &[f64], hertz: f64) -> f64 {
    let residue = |hertz: f64| {
        let wave = |frame: usize| (TAU * hertz * frame as f64 / f64::from(RATE)).sin_cos();
        let sum = |term: &dyn Fn((f64, f64), f64) -> f64| -> f64 {
            signal.iter().enumerate().map(|(frame, &value)| term(wave(frame), value)).sum()
        };
        let (ss, sc) = (sum(&|(s, _), _| s * s), sum(&|(s, c), _| s * c));
        let (cc, xs, xc) = (signal.len() as f64 - ss, sum(&|(s, _), x| s * x), sum(&|(_, c), x| c * x));
        power(signal) - (xs * xs * cc - 2.0 * xs * xc * sc + xc * xc * ss) / (ss * cc - sc * sc) / signal.len() as f64
    };
    let (mut low, mut high) = (hertz - 3.0, hertz + 3.0);
    while high - low > 1e-6 {
        let middle = (low + high) / 2.0;
        *(if residue(middle - 1e-5) < residue(middle + 1e-5) { &mut high } else { &mut low }) = middle;
    }
    10.0 * (power(signal) / residue(low) - 1.0).log10()
}
