use std::f64::consts::TAU;
use std::path::Path;

use dalsegno_format::adpcm::{self, BLOCK_FRAMES};
use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::encode::Encoder;
use super::*;
use crate::audio::{self, Audio, to_i16};

const DECODERS: [Decoder; 3] = [Decoder::Console, Decoder::Duckstation, Decoder::Ffmpeg];

/// A sine with `cycles` in each pass of its loop.
fn tone(rate: f64, level: f64, phase: f64, looped: std::ops::Range<usize>, cycles: usize) -> Audio {
    let turn = TAU * cycles as f64 / looped.len() as f64;
    let samples = (0..looped.end).map(|frame| (level * (phase + turn * frame as f64).sin()) as f32).collect();
    Audio { rate, channels: vec![samples], looped: Some(looped), root: None, speakers: None }
}

/// Full-scale noise, square waves and silence.
fn harsh() -> Vec<i16> {
    let noise = (0..2000_u32).map(|n| (n.wrapping_mul(n).wrapping_mul(2_654_435_761) >> 16) as i16);
    let square = (0..2000).map(|n| if n / 50 % 2 == 0 { i16::MAX } else { i16::MIN });
    noise
        .chain(square)
        .chain([0; 300])
        .chain((0..2000).map(|n| (32767.0 * (f64::from(n) / 9.0).sin()) as i16))
        .collect()
}

#[test]
fn speech_reaches_the_stated_signal_to_noise_ratios() {
    let Ok(folder) = Path::new("/usr/share/sounds/alsa").read_dir() else {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "alsa-utils is missing");
        return println!("skipped: alsa-utils is missing");
    };
    let files: Vec<_> = folder.map(|file| audio::read(&file.unwrap().path(), &mut Vec::new()).unwrap()).collect();
    assert_eq!(files.len(), 9);
    for (effort, least) in [(Effort::Fast, 43.6), (Effort::Normal, 44.4), (Effort::Max, 44.9)] {
        let snr = |audio: &Audio| {
            let (packed, mut history) = (pack(audio, &Options { effort, ..Options::default() }), [0, 0]);
            let decoded = packed.bytes.as_chunks().0.iter().flat_map(|block| adpcm::decode_block(block, &mut history));
            let pairs = audio.channels[0].iter().map(|&sample| f64::from(sample) * 32768.0).zip(decoded);
            let (signal, noise) = pairs.fold((0.0, 0.0), |(s, n), (a, b)| (s + a * a, n + (a - f64::from(b)).powi(2)));
            let snr = 10.0 * f64::log10(signal / noise);
            assert!((snr - packed.snr.unwrap()).abs() < 1e-6);
            snr
        };
        let mean = files.iter().map(snr).sum::<f64>() / 9.0;
        println!("{effort:?}: {mean:.2} dB");
        assert!(mean >= least, "{effort:?} gives {mean} dB");
    }
}

#[test]
fn every_vector_unit_gives_the_same_bytes_and_the_history_that_the_decoder_reaches() {
    let best = Level::new();
    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend([best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)].into_iter().flatten());
    for decoder in DECODERS {
        for effort in [Effort::Fast, Effort::Normal, Effort::Max] {
            let (mut encoded, mut decoded) = ([0, 0], [0, 0]);
            let blocks = Encoder::on(best, effort, decoder).encode(&harsh(), &mut encoded);
            decoder.decode(&blocks, &mut decoded);
            assert_eq!(encoded, decoded);
            assert!(blocks.iter().all(|block| block[0] >> 4 <= 4 && block[0] & 15 <= 12 && block[1] == 0));
            for &level in &levels {
                assert!(Encoder::on(level, effort, decoder).encode(&harsh(), &mut [0, 0]) == blocks, "{level:?}");
            }
        }
    }
}

#[test]
fn silence_and_the_faintest_signals_are_exact() {
    let samples: Vec<i16> = (0..560).map(|n| if n < 280 { 0 } else { n % 7 - 3 }).collect();
    for decoder in DECODERS {
        let blocks = Encoder::new(Effort::Normal, decoder).encode(&samples, &mut [0, 0]);
        assert_eq!(decoder.decode(&blocks, &mut [0, 0]), samples);
    }
}

/// Plays a tone's loop as the console does, and checks each pass against the ideal sine.
fn check_tone(audio: &Audio, level: f64, phase: f64, cycles: usize, options: &Options, passes: usize) {
    let packed = pack(audio, options);
    let looped = packed.looped.clone().map(|l| l.start as usize..l.end as usize).unwrap();
    assert!(looped.start.is_multiple_of(BLOCK_FRAMES) && looped.len().is_multiple_of(BLOCK_FRAMES));
    let pitch = audio.rate * cycles as f64 / audio.looped.clone().unwrap().len() as f64;
    let blocks = packed.channels().next().unwrap();
    let mut history = [0, 0];
    options.decoder.decode(&blocks[..looped.start / BLOCK_FRAMES], &mut history);
    let turn = TAU * pitch / packed.rate;
    let ideal = |frame: usize| 32768.0 * level * (phase + turn * (frame as f64 - f64::from(packed.lead_in))).sin();
    let unlooped: Vec<i16> = (0..2800).map(|frame| to_i16((ideal(frame) / 32768.0) as f32)).collect();
    let unlooped = Encoder::new(options.effort, options.decoder).encode(&unlooped, &mut [0, 0]);
    let unlooped = options.decoder.decode(&unlooped, &mut [0, 0]).into_iter().enumerate().skip(280);
    let usual = unlooped.map(|(frame, sample)| (f64::from(sample) - ideal(frame)).powi(2)).sum::<f64>() / 2520.0;
    let mut first = None;
    for pass in 0..passes {
        let samples = options.decoder.decode(&blocks[looped.start / 28..looped.end / 28], &mut history);
        let errors = samples.iter().zip(looped.start + pass * looped.len()..).map(|(&s, n)| f64::from(s) - ideal(n));
        let noise = errors.map(|error| error * error).sum::<f64>() / looped.len() as f64;
        let first = *first.get_or_insert(noise);
        assert!(noise <= first * 1.995 + 1e-9, "pass {pass} has noise {noise}, and the first {first}");
        // The ideal runs on through all passes, so any error of pitch would show here too.
        assert!(noise < 10.0 * usual + 1.0, "pass {pass} has noise {noise}, and the tone with no loop {usual}");
    }
    let played = packed.rate.round() * (turn * looped.len() as f64 / TAU).round() / looped.len() as f64;
    assert!((1200.0 * (played / pitch).log2()).abs() < 0.5, "{played} Hz for {pitch}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(28), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_loop_of_a_tone_is_in_tune_and_as_clean_on_every_pass(
        start in prop_oneof![0..3_usize, 0..3000_usize],
        length in prop_oneof![20..120_usize, 20..1000_usize, 1000..6000_usize],
        (height, decibels, phase) in (0.0..1.0_f64, -60.0..-0.1_f64, 0.0..TAU),
        decoder in prop::sample::select(&DECODERS[..]),
        layout in prop::sample::select(&[Layout::Voice, Layout::Bank][..]),
        effort in prop::sample::select(&[Effort::Fast, Effort::Normal][..]),
    ) {
        let rate = f64::min(44100.0, 990.0 * length as f64);
        let cycles = ((height * 1000.0 * length as f64 / rate) as usize).max(1);
        let level = 10_f64.powf(decibels / 20.0);
        let audio = tone(rate, level, phase, start..start + length, cycles);
        check_tone(&audio, level, phase, cycles, &Options { decoder, layout, effort, ..Options::default() }, 12);
    }
}

#[test]
fn a_loop_of_minutes_is_resampled_and_not_repeated() {
    let audio = tone(8000.0, 0.5, 1.0, 1001..1001 + 960_011, 26_401);
    let options = Options { effort: Effort::Fast, layout: Layout::Voice, ..Options::default() };
    check_tone(&audio, 0.5, 1.0, 26_401, &options, 2);
}

#[test]
fn a_loop_that_fits_is_left_where_it_is() {
    for cycles in 1..30 {
        let packed = pack(&tone(44100.0, 0.5, 0.3, 280..1680, cycles), &Options::default());
        assert_eq!((packed.looped, packed.rate, packed.lead_in), (Some(280..1680), 44100.0, 0), "{cycles}");
    }
}

#[test]
fn the_smaller_of_unrolling_and_resampling_is_taken() {
    let after_long_attack = pack(&tone(44100.0, 0.5, 0.0, 44100..44200, 1), &Options::default());
    assert_eq!((after_long_attack.passes, after_long_attack.rate), (7, 44100.0));
    let long = tone(44100.0, 0.5, 0.0, 100..10_101, 100);
    let resampled = pack(&long, &Options::default());
    assert_eq!((resampled.passes, resampled.looped.unwrap().len()), (1, 10_024));
    let unrolled = pack(&long, &Options { fit: Fit::Unroll, effort: Effort::Fast, ..Options::default() });
    assert_eq!((unrolled.passes, unrolled.rate), (28, 44100.0));
}

#[test]
fn a_bank_sample_keeps_its_onset_its_tail_and_its_checkpoints() {
    let mut audio = tone(44100.0, 0.5, 0.0, 0..6000, 60);
    audio.looped = Some(1001..4001);
    audio.channels.push(audio.channels[0].iter().map(|sample| sample * -0.5).collect());
    let packed = pack(&audio, &Options::default());
    assert_eq!((packed.lead_in, packed.frames), (0, (6000.0 * packed.rate / 44100.0).round() as u32));
    let mut checkpoints = packed.history.checkpoints.iter();
    for (channel, (blocks, level)) in packed.channels().zip([0.5, -0.25]).enumerate() {
        let decoded = Decoder::Console.decode(blocks, &mut [0, 0]);
        for (frame, &sample) in decoded.iter().enumerate().take(5900) {
            let ideal = to_i16((level * (TAU * 441.0 * frame as f64 / packed.rate).sin()) as f32);
            assert!(sample.abs_diff(ideal) < 200, "frame {frame}");
        }
        let before = |frame: usize| if frame == 0 { [0, 0] } else { [decoded[frame - 1], decoded[frame - 2]] };
        assert!((0..decoded.len()).step_by(32 * 28).all(|frame| checkpoints.next() == Some(&before(frame))));
        assert_eq!(packed.history.at_loop[channel], before(packed.looped.clone().unwrap().start as usize));
    }
}
