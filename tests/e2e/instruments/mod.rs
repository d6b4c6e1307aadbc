//! Instrument files, beside FluidSynth and the public test banks.

mod formats;
mod general_midi;
mod sfz_playing;
mod spec_test;

use std::f64::consts::TAU;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use dalsegno_author::build;
use dalsegno_media::instrument::SOUNDFONT_GAIN;
use dalsegno_tests::*;
use realfft::RealFftPlanner;

fn dry(seconds: f64) -> Options {
    Options { seconds: Some(seconds), dry: true, ..Options::default() }
}

fn played(midi: &Path, font: &Path, options: Options) -> Rendering {
    Rendering::of(&built(midi, &build::Options { soundfont: Some(font.to_owned()), script: None }), "", options)
}

/// As [`played`], for music made by the test.
fn composed(midi: &Midi, font: &Path, options: Options) -> Rendering {
    played(&Project::empty().midi("song.mid", midi).path("song.mid"), font, options)
}

/// FluidSynth's first `seconds`, dry and at our level.
pub fn fluidsynth(midi: &Path, font: &Path, seconds: f64) -> Option<Rendering> {
    // At a gain of 1 it plays a sample 1.1 dB above its own level.
    let gain = 10_f32.powf((SOUNDFONT_GAIN - 1.1) / 20.0);
    let mut synth = Command::new(program("fluidsynth")?)
        .args(format!("-niq -R 0 -C 0 -r {RATE} -g {gain} -O float -T raw -E little -F -").split(' '))
        .args([font, midi])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (length, mut bytes) = ((seconds * RATE as f64) as usize * 8, Vec::new());
    synth.stdout.take().unwrap().take(length as u64).read_to_end(&mut bytes).unwrap();
    synth.kill().unwrap();
    synth.wait().unwrap();
    assert!(!bytes.is_empty(), "FluidSynth did not play {}", midi.display());
    bytes.resize(length, 0);
    let side = |side: usize| bytes.as_chunks().0.iter().skip(side).step_by(2).map(|b| f32::from_le_bytes(*b)).collect();
    Some(Rendering { rate: RATE as u32, left: side(0), right: side(1), trace: Vec::new() })
}

/// The correlation of two renderings' spectrograms: the square roots of the magnitudes from 50 Hz to 8 kHz, in frames
/// of 4096 that overlap by half, with both channels summed.
fn likeness(a: &Rendering, b: &Rendering) -> f64 {
    const SIZE: usize = 4096;
    let transform = RealFftPlanner::<f32>::new().plan_fft_forward(SIZE);
    let hann: Vec<f32> = (0..SIZE).map(|n| 0.5 - 0.5 * (TAU * n as f64 / SIZE as f64).cos() as f32).collect();
    let [a, b] = [a, b].map(|audio| {
        let (mut cells, mut bins) = (Vec::new(), transform.make_output_vec());
        for (left, right) in audio.left.windows(SIZE).zip(audio.right.windows(SIZE)).step_by(SIZE / 2) {
            let mut frame: Vec<f32> = left.iter().zip(right).zip(&hann).map(|((l, r), w)| (l + r) * w).collect();
            transform.process(&mut frame, &mut bins).unwrap();
            let band = &bins[(50 * SIZE).div_ceil(RATE)..=8000 * SIZE / RATE];
            cells.extend(band.iter().map(|bin| f64::from(bin.norm_sqr().sqrt().sqrt())));
        }
        let mean = cells.iter().sum::<f64>() / cells.len() as f64;
        cells.into_iter().map(|cell| cell - mean).collect::<Vec<_>>()
    });
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}
