//! FLAC, Ogg and MP3 files that ffmpeg makes here, whole and damaged.

use std::process::Command;

use dalsegno_media::audio::{self, Depth};
use dalsegno_tests::*;

/// What ffmpeg makes of a file, given these options and the name of its output.
fn ffmpeg(input: &[u8], arguments: &str) -> Option<Vec<u8>> {
    let folder = Project::empty().file("input", input);
    let mut command = Command::new(program("ffmpeg")?);
    command.current_dir(folder.folder()).args(["-v", "error", "-i", "input"]).args(arguments.split(' '));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(std::fs::read(folder.path(arguments.rsplit(' ').next()?)).unwrap())
}

fn encoded(audio: &Audio, arguments: &str) -> Option<Vec<u8>> {
    ffmpeg(&std::fs::read(Project::empty().wav_of("a.wav", audio, Depth::Int16).path("a.wav")).unwrap(), arguments)
}

/// The audio, and its warnings a line each.
fn decoded(file: &[u8]) -> (Audio, String) {
    let mut warnings = Vec::new();
    let audio = audio::decode("a", file, &mut warnings).unwrap_or_else(|message| panic!("{message}"));
    (audio, warnings.iter().map(|warning| format!("{}\n", warning.text)).collect())
}

fn noises(channels: u64, frames: usize) -> Audio {
    Audio { channels: (1..=channels).flat_map(|seed| noise(seed, frames).channels).collect(), ..noise(1, 0) }
}

fn page_starts(file: &[u8]) -> Vec<usize> {
    (0..file.len()).filter(|&at| file[at..].starts_with(b"OggS\0")).collect()
}

fn spoilt(file: &[u8], places: &[usize]) -> Vec<u8> {
    file.iter().enumerate().map(|(at, &byte)| if places.contains(&at) { !byte } else { byte }).collect()
}

/// Checks that each frame is in its place or silenced, but for the blocks that overlap a gap, and that the warning
/// counts the silence.
#[track_caller]
fn assert_in_time(whole: &Audio, damaged: &[u8], overlap: usize) {
    let (audio, warnings) = decoded(damaged);
    assert_eq!(audio.frames(), whole.frames(), "{warnings}");
    let changed = || audio.channels[0].iter().zip(&whole.channels[0]).filter(|(ours, theirs)| ours != theirs);
    let silenced = audio.channels[0].chunk_by(|a, b| a == b).filter(|run| run.len() > 100).flatten().count();
    assert!(changed().filter(|(ours, _)| **ours != 0.0).count() <= overlap, "{warnings}");
    let counted: usize = warnings.split(' ').find_map(|word| word.parse().ok()).expect("a warning");
    assert!(warnings.lines().count() == 1 && counted.abs_diff(silenced) <= overlap + 2, "{silenced}: {warnings}");
}

#[test]
fn an_mp3_keeps_its_end_whatever_its_bit_rate_or_header_suggests() {
    let loud_then_faint = mono([noise(1, 24_000), tone(440.0, 2.0)].into_iter().flat_map(|it| it.channels.concat()));
    let Some(bare) = encoded(&loud_then_faint, "-q:a 2 -write_xing 0 a.mp3") else { return };
    let (audio, warnings) = decoded(&bare);
    assert!((120_000..124_000).contains(&audio.frames()) && warnings.contains("gapless"), "{}", audio.frames());

    let gapless = encoded(&loud_then_faint, "-q:a 2 -id3v2_version 0 a.mp3").unwrap();
    let (audio, warnings) = decoded(&gapless);
    assert_eq!((audio.frames(), warnings.as_str()), (120_000, ""));
    let (joined, warnings) = decoded(&gapless.repeat(2));
    assert!(joined.frames() > 240_000 && warnings.contains("the header gives 120000 frames"), "{warnings}");
}

#[test]
fn surround_vorbis_agrees_with_ffmpeg_in_every_channel() {
    for channels in 3..=8 {
        let Some(file) = encoded(&noises(channels, 60_000), "-c:a libvorbis -q:a 3 a.ogg") else { return };
        let ((ours, warnings), (theirs, _)) =
            (decoded(&file), decoded(&ffmpeg(&file, "-c:a pcm_f32le a.wav").unwrap()));
        assert_eq!((ours.channels.len() as u64, ours.frames(), warnings.as_str()), (channels, 60_000, ""));
        for (ours, theirs) in ours.channels.iter().zip(&theirs.channels) {
            let error: Vec<_> = ours.iter().zip(theirs).map(|(ours, theirs)| ours - theirs).collect();
            assert!(error.len() > 59_000 && peak(&error) < 1e-4, "{channels} channels are off by {}", peak(&error));
        }
    }
}

#[test]
fn lost_ogg_pages_become_silence_in_their_place() {
    for (codec, channels) in [("libvorbis", 1), ("libvorbis", 6), ("flac", 1)] {
        let Some(file) = encoded(&noises(channels, 96_000), &format!("-c:a {codec} -page_duration 200000 a.ogg"))
        else {
            return;
        };
        let (whole, pages) = (decoded(&file).0, page_starts(&file));
        for lost in [&[4][..], &[4, 5], &[3, 5]] {
            let places: Vec<_> = lost.iter().map(|&page| pages[page] + 100).collect();
            assert_in_time(&whole, &spoilt(&file, &places), 2048 * lost.len());
        }
        assert_in_time(&whole, &spoilt(&file, &[pages[2]]), 2048);
        let refusal = audio::decode("a", &spoilt(&file, &[pages[2] + 100]), &mut Vec::new()).unwrap_err();
        assert!(refusal.text.contains("damaged"), "{refusal}");
        assert_in_time(&whole, &[&file[..pages[4]], &file[pages[5]..]].concat(), 2048);
        let (audio, warnings) = decoded(&spoilt(&file, &[pages[pages.len() - 2] + 100]));
        assert!(audio.frames() == 96_000 && warnings.contains("silenced"), "{warnings}");
    }
}

#[test]
fn an_ogg_that_lacks_its_end_is_warned_of_and_one_that_starts_late_is_not() {
    let Some(file) = encoded(&noise(1, 96_000), "-c:a libvorbis -page_duration 200000 a.ogg") else { return };
    let pages = page_starts(&file);
    for end in [pages[5], pages[5] + 100] {
        assert!(decoded(&file[..end]).1.contains("cut short"));
    }
    let (broadcast, warnings) = decoded(&[&file[..pages[2]], &file[pages[5]..]].concat());
    assert!(broadcast.frames() < 72_000 && warnings.is_empty(), "{warnings}");
}

#[test]
fn damaged_flac_frames_become_silence_in_their_place() {
    let whole = noise(1, 48_000);
    let Some(file) = encoded(&whole, "-metadata_header_padding 0 a.flac") else { return };
    for places in [&[1000][..], &[file.len() / 2], &[file.len() / 4, file.len() / 2]] {
        assert_in_time(&whole, &spoilt(&file, places), 0);
    }
}

#[test]
fn speakers_survive_a_trip_through_other_programs() {
    let audio = Audio { speakers: Some(0x107), ..noises(4, 5000) };
    for arguments in ["a.flac", "b.wav"] {
        let Some(file) = encoded(&audio, arguments) else { return };
        assert!(decoded(&file).0 == audio, "{arguments}");
    }
}
