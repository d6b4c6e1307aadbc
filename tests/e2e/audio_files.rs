//! Real audio files decode to their published values, or to what an independent decoder finds.

use std::path::Path;
use std::process::Command;

use dalsegno_media::audio::{self, Depth};
use dalsegno_tests::*;
use serde_json::Value;

fn read(path: &Path) -> (Audio, Vec<String>) {
    let mut warnings = Vec::new();
    let audio = audio::read(path, &mut warnings).unwrap_or_else(|message| panic!("{message}"));
    (audio, warnings.iter().map(|warning| warning.text.clone()).collect())
}

fn interleaved(audio: &Audio) -> Vec<f32> {
    (0..audio.frames()).flat_map(|frame| audio.channels.iter().map(move |channel| channel[frame])).collect()
}

fn largest_difference(ours: &[f32], theirs: &[f32]) -> f32 {
    ours.iter().zip(theirs).fold(0.0, |largest, (a, b)| (a - b).abs().max(largest))
}

fn by_sox(sox: &Path, file: &Path) -> Vec<f32> {
    let output = Command::new(sox).arg(file).args(["-t", "f32", "-L", "-"]).output().unwrap();
    assert!(output.status.success(), "{}: {}", file.display(), String::from_utf8_lossy(&output.stderr));
    output.stdout.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
}

#[test]
fn every_aiff_gives_its_published_values() {
    let Some(folder) = corpus("toisto-aiff") else { return };
    let files = files_in(&folder, &["aiff", "aifc"]);
    let mut wrong = Vec::new();
    for file in &files {
        let expected: Value = serde_json::from_slice(&std::fs::read(file.with_extension("json")).unwrap()).unwrap();
        let number = |key: &str| expected[key].as_f64().unwrap_or(0.0);
        let (audio, _) = read(file);
        let (bits, codec) = (number("sampleSize") as u32, expected["codec"].as_str().unwrap());
        let scale = if codec == "pcm_bef" { 1.0 } else { f64::from(1_u32 << (bits.next_multiple_of(8) - 1)) };
        let zero = if codec == "pcm_beu" { 128.0 } else { 0.0 };
        let tolerance = number("tolerance").max(if codec == "pcm_bef" { 1e-6 } else { scale / 16_777_216.0 });
        let mut error = 0.0_f64;
        for (key, from_end) in [("startSamples", false), ("endSamples", true)] {
            for (ours, theirs) in audio.channels.iter().zip(expected[key].as_array().unwrap()) {
                let theirs = theirs.as_array().unwrap();
                let ours = &ours[if from_end { ours.len().saturating_sub(theirs.len()) } else { 0 }..];
                for (&ours, theirs) in ours.iter().zip(theirs) {
                    // What is not a finite number is silenced.
                    error = error.max((f64::from(ours) * scale + zero - theirs.as_f64().unwrap_or(0.0)).abs());
                }
            }
        }
        let shape = (audio.channels.len() as f64, audio.frames() as f64);
        if shape != (number("channels"), number("samplesPerChannel"))
            || (audio.rate - number("sampleRate")).abs() > 1e-6
            || error > tolerance
        {
            wrong.push(format!("{}: {shape:?} at {} Hz, off by {error}", file.display(), audio.rate));
        }
    }
    assert_eq!((files.len(), wrong), (98, vec![]));
}

#[test]
fn every_wav_and_flac_agrees_with_sox() {
    let (Some(folder), Some(sox)) = (corpus(""), program("sox")) else { return };
    // sox refuses or misreads these, which other tests cover.
    let awkward = ["4byte", "nonstandard", "ieeefloat", "made-here"];
    let mut files = files_in(&folder, &["wav", "flac"]);
    files.retain(|file| !awkward.iter().any(|name| file.to_string_lossy().contains(name)));
    assert!(files.len() > 50);
    for file in files {
        let (ours, theirs) = (interleaved(&read(&file).0), by_sox(&sox, &file));
        assert_eq!(ours.len(), theirs.len(), "{}", file.display());
        assert!(largest_difference(&ours, &theirs) < 2e-7, "{}", file.display());
    }
}

#[test]
fn odd_sample_layouts_give_what_hound_expects() {
    let Some(folder) = corpus("hound") else { return };
    let values = |name: &str, scale: f32| -> Vec<_> {
        interleaved(&read(&folder.join(name)).0).iter().map(|sample| sample * scale).collect()
    };
    for name in ["pcmwaveformat-24bit-4byte-48kHz-stereo.wav", "waveformatextensible-24bit-4byte-48kHz-stereo.wav"] {
        assert_eq!(values(name, 8_388_608.0), [-96.0, 23_052.0, 8_388_607.0, -8_360_672.0]);
    }
    for name in ["waveformatex-ieeefloat-44100Hz-mono.wav", "waveformatextensible-ieeefloat-44100Hz-mono.wav"] {
        assert_eq!(values(name, 1.0), [2.0, 3.0, -16_411.0, 1019.0]);
    }
    assert_eq!(values("nonstandard-01.wav", 1.0), [0.0; 2]);
    let words = [19, -229_373, 33_587_161, -2_147_483_497_i32].map(|word| word as f32);
    assert_eq!(values("nonstandard-02.wav", 2_147_483_648.0), words);
}

#[test]
fn one_sine_comes_out_of_every_container() {
    let Some(folder) = corpus("made-here") else { return };
    let reference = read(&folder.join("sine-smpl.wav")).0.channels.remove(0);
    let exact = ["piped.wav", "rf64.wav", "rifx.wav", "size-zero.wav", "loop.flac"].map(|name| (name, 22_050, 0.0, ""));
    let others = [
        ("cut.wav", 10_000, 0.0, "cut short"),
        ("24-odd.wav", 1001, 1e-4, ""),
        ("ima.wav", 22_451, 0.1, ""),
        ("msadpcm.wav", 22_396, 0.1, ""),
        ("loop.mp3", 22_050, 0.05, ""),
        ("loop.ogg", 22_050, 0.05, ""),
        ("sox.ogg", 22_050, 0.05, ""),
        ("500frames.ogg", 500, 0.05, ""),
        ("3s.ogg", 132_300, 0.05, ""),
        ("no-xing.mp3", 24_192, 1.0, "gapless"),
    ];
    for (name, frames, tolerance, warning) in exact.into_iter().chain(others) {
        let (audio, warnings) = read(&folder.join(format!("sine-{name}")));
        assert_eq!((audio.rate, audio.frames()), (44_100.0, frames), "{name}");
        // A shift of two frames would be off by 0.06. The first frames of a lossy codec are rough.
        let difference = largest_difference(&audio.channels[0][100..], &reference[100..22_000]);
        assert!(difference <= tolerance, "{name} is off by {difference}");
        assert!(
            warnings.len() == usize::from(!warning.is_empty()) && warnings.concat().contains(warning),
            "{name}: {warnings:?}"
        );
    }
    let (opus, warnings) = read(&folder.join("sine.opus"));
    assert_eq!((opus.rate, opus.frames(), warnings), (48_000.0, 24_000, vec![]));
}

#[test]
fn loops_and_root_keys_come_from_every_container() {
    let Some(folder) = corpus("") else { return };
    let named =
        |name: &str| read(files_in(&folder, audio::EXTENSIONS).iter().find(|file| file.ends_with(name)).unwrap()).0;
    let loops = [
        ("sine-smpl.wav", 1000..21_000),
        ("sine-loop.ogg", 1000..21_000),
        ("sine-loop.flac", 1000..21_000),
        ("sine-loop.mp3", 1000..21_000),
        ("flloop.wav", 0..108_000),
        ("wavetable_with_loop_at_endings.wav", 0..4096),
        ("Wave_Sine_093.wav", 38..63),
        ("mono 400 looped.wav", 111..552),
        ("aiff-chunk-inst.aiff", 10..130),
    ];
    for (name, looped) in loops {
        assert_eq!(named(name).looped, Some(looped), "{name}");
    }
    let roots = [
        ("root_key_38.wav", 38.0),
        ("root_key_38.flac", 38.0),
        ("root_key_62.wav", 62.0),
        ("root_key_62.flac", 62.0),
        ("Wave_Sine_093.wav", 93.0),
        ("aiff-chunk-inst.aiff", 60.05),
    ];
    for (name, root) in roots {
        assert_eq!(named(name).root, Some(root), "{name}");
    }
    assert!(named("Timpani Soft.wav").root.is_some_and(|root| root > 49.0 && root < 50.0));
}

#[test]
fn sox_reads_what_we_write() {
    let Some(sox) = program("sox") else { return };
    let audio = Audio { looped: Some(1..900), root: Some(60.5), ..stereo(&noise(1, 1001), &noise(2, 1001)) };
    for depth in [Depth::Int16, Depth::Int24, Depth::Float] {
        let project = Project::empty().wav_of("a.wav", &audio, depth);
        assert_eq!(by_sox(&sox, &project.path("a.wav")), interleaved(&audio), "{depth:?}");
    }
}
