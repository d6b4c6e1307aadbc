//! Time-stretching, beside Signalsmith Stretch and the crate wsola. All audio is stereo, interleaved.

use std::f64::consts::TAU;

use anyhow::{Context, Result};
use dalsegno::Config;
use dalsegno_bench::{print_table, timed};
use realfft::RealFftPlanner;

use crate::RATE;
use crate::engine::{Game, build_files, wav};
use crate::goals::Goals;

const FOLDER: &str = "/usr/share/games/frozen-bubble/snd";
const TRACKS: [&str; 3] = ["frozen-mainzik-1p.ogg", "frozen-mainzik-2p.ogg", "introzik.ogg"];
const SECOND: usize = RATE as usize;
const TONE: f64 = 440.0;
/// Frames from one drum hit to the next.
const STEP: usize = SECOND / 5;

/// Gives audio at a tempo in percent, and the CPU seconds that took.
type Stretcher = fn(&[f32], usize) -> Result<(Vec<f32>, f64)>;

fn play((name, file): (&str, &[u8]), tempo: usize, frames: usize) -> Result<(Vec<f32>, f64)> {
    let project = format!("[sequences.main]\nstems = {{ mix = '{name}' }}\nstretch = true\nscript = 'main.dsg'");
    let script = format!("tempo {tempo}");
    let files = [("dalsegno.toml", project.as_bytes()), ("main.dsg", script.as_bytes()), (name, file)];
    let mut config = Config::default();
    config.offline = true;
    let (mut game, mut out) = (Game::new(&config, &build_files("stretch", &files)?)?, vec![0.0; 2 * frames]);
    game.engine.start("main")?;
    let time = timed(|| out.chunks_mut(512).for_each(|block| game.renderer.render(block)));
    Ok((out, time))
}

fn ours(audio: &[f32], tempo: usize) -> Result<(Vec<f32>, f64)> {
    let file = wav(2, RATE, audio.iter().map(|sample| (sample * 32768.0).round() as i16))?;
    play(("in.wav", &file), tempo, audio.len() * 50 / tempo)
}

fn signalsmith(audio: &[f32], tempo: usize) -> Result<(Vec<f32>, f64)> {
    let (mut stretch, mut out) = (ssstretch::Stretch::with_seed(1), Vec::new());
    stretch.preset_default(2, RATE as f32);
    let time = timed(|| {
        let mut made = [Vec::new(), Vec::new()];
        for block in audio.chunks_exact(4 * tempo) {
            let channels = [0, 1].map(|channel| block[channel..].iter().copied().step_by(2).collect());
            stretch.process_vec(&channels, 2 * tempo as i32, &mut made, 200);
            out.extend(made[0].iter().zip(&made[1]).flat_map(|(left, right)| [*left, *right]));
        }
    });
    let late = stretch.input_latency() as usize * 100 / tempo + stretch.output_latency() as usize;
    Ok((out.split_off(2 * late), time))
}

fn wsola(audio: &[f32], tempo: usize) -> Result<(Vec<f32>, f64)> {
    let (rate, channels, mut out) = (RATE.try_into()?, 2.try_into()?, Ok(Vec::new()));
    let time = timed(|| out = wsola::stretch(audio, rate, channels, tempo as f32 / 100.0));
    Ok((out?, time))
}

fn both_sides(frames: usize, sample: impl Fn(usize) -> f64) -> Vec<f32> {
    (0..frames).flat_map(|frame| [sample(frame) as f32; 2]).collect()
}

fn sine(hertz: f64, frame: usize) -> f64 {
    0.25 * (TAU * hertz * frame as f64 / SECOND as f64).sin()
}

/// Bursts of noise that die in 10 ms, over a held bass note.
fn drums() -> Vec<f32> {
    let noise = |frame: usize| (frame.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as f64 / 65536.0 - 0.5;
    both_sides(8 * SECOND, |it| sine(110.0, it) + noise(it) * (1.0 - (it % STEP) as f64 / 480.0).max(0.0))
}

fn left(audio: &[f32]) -> Vec<f64> {
    audio.iter().step_by(2).map(|sample| f64::from(*sample)).collect()
}

/// How far a stretched tone is out of tune, from its upward crossings of zero.
fn cents(audio: &[f32]) -> f64 {
    let pairs = left(audio)[SECOND / 2..2 * SECOND].windows(2).map(|it| (it[0], it[1])).collect::<Vec<_>>();
    let rises = pairs.iter().enumerate().filter(|(_, (before, after))| *before < 0.0 && *after >= 0.0);
    let rises: Vec<_> = rises.map(|(at, (before, after))| at as f64 + before / (before - after)).collect();
    1200.0 * ((rises.len() - 1) as f64 * SECOND as f64 / (rises[rises.len() - 1] - rises[0]) / TONE).log2()
}

/// The furthest that a hit begins from its place, in ms, and the dB of the hits' power that lies outside their 15 ms.
fn hits(audio: &[f32], tempo: usize) -> [f64; 2] {
    let powers: Vec<_> = left(audio).windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).powi(2)).collect();
    let (step, mut furthest, mut stray, mut all) = (STEP * 100 / tempo, 0, 0.0, 0.0);
    for hit in 2..36 {
        let round = &powers[hit * STEP * 100 / tempo - step / 2..][..step];
        let loudest = round.iter().copied().fold(0.0, f64::max);
        let onset = round.iter().position(|power| *power > loudest / 8.0).unwrap_or(0);
        let (whole, own) =
            (round.iter().sum::<f64>(), round.iter().skip(onset.saturating_sub(96)).take(720).sum::<f64>());
        (furthest, stray, all) = (furthest.max(onset.abs_diff(step / 2)), stray + whole - own, all + whole);
    }
    [furthest as f64 * 1e3 / SECOND as f64, 10.0 * (stray / all).log10()]
}

/// By how many dB the short spectra differ from those of the same moments of the original.
fn spectral_error(original: &[f32], stretched: &[f32], tempo: usize) -> f64 {
    const LEN: usize = 2048;
    let fft = RealFftPlanner::new().plan_fft_forward(LEN);
    let magnitudes = |audio: &[f64], middle: usize| {
        let hann = |(at, sample): (usize, &f64)| sample * (1.0 - (TAU * at as f64 / LEN as f64).cos());
        let mut windowed: Vec<_> = audio[middle - LEN / 2..][..LEN].iter().enumerate().map(hann).collect();
        let mut spectrum = fft.make_output_vec();
        fft.process(&mut windowed, &mut spectrum).expect("the lengths are the plan's");
        spectrum.into_iter().map(|bin| bin.norm())
    };
    let (original, stretched, mut error, mut all) = (left(original), left(stretched), 0.0, 0.0);
    for middle in (SECOND..original.len() - SECOND).step_by(LEN / 2) {
        for (wanted, found) in magnitudes(&original, middle).zip(magnitudes(&stretched, middle * 100 / tempo)) {
            (error, all) = (error + (wanted - found).powi(2), all + wanted * wanted);
        }
    }
    10.0 * (error / all).log10()
}

/// Twenty seconds from each track, at half its level so that no stretcher clips.
fn music() -> Result<Vec<f32>> {
    let mut all = Vec::new();
    for track in TRACKS {
        let file = std::fs::read(format!("{FOLDER}/{track}"));
        let file = file.context("Stretching is left out. To get its music:\n  apt install frozen-bubble-data\n")?;
        all.extend(play(("in.ogg", &file), 100, 50 * SECOND)?.0[60 * SECOND..].iter().map(|sample| sample / 2.0));
    }
    Ok(all)
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let Ok(music) = music().inspect_err(|error| eprintln!("{error:#}")) else { return Ok(()) };
    let (tone, drums, mut rows) = (both_sides(4 * SECOND, |frame| sine(TONE, frame)), drums(), Vec::new());
    let stretchers: [(&str, Stretcher); 3] = [("Dalsegno", ours), ("Signalsmith", signalsmith), ("wsola", wsola)];
    let mut worst = [0.0_f64; 3];
    for tempo in [70, 90, 115, 140] {
        for (place, (name, stretch)) in stretchers.into_iter().enumerate() {
            let (cents, [late, stray]) =
                (cents(&stretch(&tone, tempo)?.0).abs(), hits(&stretch(&drums, tempo)?.0, tempo));
            let (stretched, time) = stretch(&music, tempo)?;
            let (error, load) =
                (spectral_error(&music, &stretched, tempo), 200.0 * time * SECOND as f64 / stretched.len() as f64);
            let figures =
                [(cents, 2), (late, 1), (stray, 0), (error, 1), (load, 2)].map(|(it, digits)| format!("{it:.digits$}"));
            rows.push([format!("{tempo}%, {name}")].into_iter().chain(figures).collect());
            if place == 0 {
                worst = [worst[0].max(cents), worst[1].max(late), worst[2].max(load)];
            }
        }
    }
    print_table("Stretching", &["", "Pitch, cents", "Hits, ms", "Stray, dB", "Spectra, dB", "% of a core"], &rows);
    goals.at_most("Stretching: cents out of tune", 3.0, worst[0]);
    goals.at_most("Stretching: ms from a hit to its place", 10.0, worst[1]);
    goals.at_most("Stretching: % of a core for a stereo stem", 1.0, worst[2]);
    Ok(())
}
