//! The ADPCM encoder's quality and speed on one core, beside a plain greedy search over all 65 filters and shifts.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use dalsegno_bench::{print_table, race, timed};
use dalsegno_media::audio::{self, Audio, to_i16};
use dalsegno_media::ps1::{Effort, Options, pack};

/// Nine recordings from Debian's alsa-utils.
const RECORDINGS: &str = "/usr/share/sounds/alsa";

const ROUNDS: usize = 5;

/// Encodes, and gives the signal-to-noise ratio.
type Encoder = fn(&Audio) -> f64;

fn main() -> Result<()> {
    let folder = std::fs::read_dir(RECORDINGS).context("install alsa-utils")?;
    let read = |entry: std::io::Result<std::fs::DirEntry>| Ok(audio::read(&entry?.path(), &mut Vec::new())?);
    let files = folder.map(read).collect::<Result<Vec<_>>>()?;
    let seconds: f64 = files.iter().map(|audio| audio.frames() as f64 / audio.rate).sum();
    // Each with the least dB, and the least speed as a share of the greedy search's, that it should reach.
    let encoders: [(&str, Encoder, f64, f64); 4] = [
        ("plain greedy search", greedy, 0.0, 0.0),
        ("`fast`", |audio| ours(audio, Effort::Fast), 43.6, 2.0),
        ("`normal`", |audio| ours(audio, Effort::Normal), 44.4, 0.5),
        ("`max`", |audio| ours(audio, Effort::Max), 44.9, 0.0),
    ];
    let mean_snr =
        |encode: Encoder| files.iter().map(|audio| encode(black_box(audio))).sum::<f64>() / files.len() as f64;
    let times = race(ROUNDS, &mut encoders.map(|(_, encode, ..)| move || timed(|| mean_snr(encode))));
    let (mut rows, mut missed) = (Vec::new(), Vec::new());
    for ((name, encode, least_snr, least_speed), time) in encoders.into_iter().zip(&times) {
        let (snr, speed) = (mean_snr(encode), times[0] / time);
        rows.push(vec![name.into(), format!("{snr:.2}"), format!("{:.0}", seconds / time), format!("{speed:.2}")]);
        missed.extend((snr < least_snr || speed < least_speed).then_some(name));
    }
    print_table(
        "ADPCM encoder",
        &["Encoder", "Mean SNR, dB", "Times real time", "Speed over the greedy search"],
        &rows,
    );
    ensure!(missed.is_empty(), "these miss their goals: {missed:?}");
    Ok(())
}

fn ours(audio: &Audio, effort: Effort) -> f64 {
    black_box(pack(audio, &Options { effort, ..Options::default() })).snr.unwrap_or(f64::INFINITY)
}

/// Tries each pair on each block, rounding every sample to the nearest nibble, by the console's rule.
fn greedy(audio: &Audio) -> f64 {
    const FILTERS: [[i32; 2]; 5] = [[0, 0], [60, 0], [115, -52], [98, -55], [122, -60]];
    let samples: Vec<i32> = audio.channels[0].iter().map(|&sample| to_i16(sample).into()).collect();
    let (mut history, mut noise) = ([0, 0], 0);
    for block in samples.chunks(28) {
        let mut best = (i64::MAX, history, [0; 28]);
        for [k1, k2] in FILTERS {
            for scale in 0..=12 {
                let ([mut last, mut older], mut error, mut nibbles) = (history, 0, [0_i8; 28]);
                for (&wanted, stored) in block.iter().zip(&mut nibbles) {
                    let predicted = (((last * k1) >> 5) + ((older * k2) >> 5)) >> 1;
                    let nibble = ((wanted - predicted + (1 << scale >> 1)) >> scale).clamp(-8, 7);
                    (last, older) = ((predicted + (nibble << scale)).clamp(-32768, 32767), last);
                    error += i64::from(last - wanted).pow(2);
                    *stored = nibble as i8;
                }
                if error < best.0 {
                    best = (error, [last, older], nibbles);
                }
            }
        }
        (noise, history) = (noise + best.0, black_box(best).1);
    }
    10.0 * (samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / noise as f64).log10()
}
