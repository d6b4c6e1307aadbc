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

/// Chirps, which no shift in time leaves alike, and which lossy codecs keep well.
fn chirps(channels: usize, frames: usize) -> Audio {
    let chirp = |channel: usize| {
        let phase = move |frame: usize| (0.1 + 0.02 * channel as f32) * frame as f32 + 2e-7 * (frame * frame) as f32;
        (0..frames).map(|frame| 0.4 * phase(frame).sin()).collect()
    };
    Audio { channels: (0..channels).map(chirp).collect(), ..noise(1, 0) }
}

/// The level of the difference, as far as both go, in the channel where it is greatest.
fn error(ours: &Audio, theirs: &Audio) -> f32 {
    let level = |(ours, theirs): (&Vec<f32>, &Vec<f32>)| {
        let squares = ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).powi(2));
        (squares.clone().sum::<f32>() / squares.count() as f32).sqrt()
    };
    assert_eq!(ours.channels.len(), theirs.channels.len());
    ours.channels.iter().zip(&theirs.channels).map(level).fold(0.0, f32::max)
}

#[test]
fn opus_aac_alac_and_caf_keep_the_length_and_the_start_of_their_source() {
    // One frame early or late is an error of 0.028.
    let (exact, lossy) = (2e-5, 0.02);
    let cases = [
        ("-b:a 256k a.opus", 2, 24_001, lossy),
        ("-b:a 128k a.opus", 1, 700, lossy),
        ("-b:a 128k -frame_duration 2.5 a.opus", 1, 24_001, lossy),
        ("-b:a 700k -mapping_family 1 a.opus", 5, 24_001, lossy),
        ("-c:a libmp3lame -b:a 256k a.mp4", 1, 24_001, lossy),
        ("-c:a libopus -b:a 256k a.mp4", 2, 24_001, lossy),
        ("-b:a 256k -aac_pns 0 a.m4a", 2, 24_001, lossy),
        ("-b:a 128k -aac_pns 0 -movflags faststart a.m4a", 1, 24_576, lossy),
        ("-c:a alac a.m4a", 2, 24_001, exact),
        ("-c:a alac a.m4a", 6, 5001, exact),
        ("-c:a alac a.caf", 2, 24_001, exact),
        ("-c:a pcm_s16be a.caf", 6, 5001, exact),
        ("-c:a pcm_s24le a.caf", 1, 5001, exact),
        ("-c:a pcm_f64be a.caf", 2, 5001, exact),
        ("-c:a pcm_s8 a.caf", 2, 5001, 0.005),
        ("-c:a pcm_mulaw a.caf", 2, 5001, 0.005),
        ("-c:a adpcm_ima_qt a.caf", 2, 6400, lossy),
    ];
    for (arguments, channels, frames, tolerance) in cases {
        let source = chirps(channels, frames);
        let Some(file) = encoded(&source, arguments) else { return };
        let (audio, warnings) = decoded(&file);
        assert_eq!((audio.rate, audio.frames(), warnings.as_str()), (48_000.0, frames, ""), "{arguments}");
        assert!(error(&audio, &source) < tolerance, "{arguments} is off by {}", error(&audio, &source));
    }
}

#[test]
fn opus_agrees_with_libopus_and_aac_with_ffmpeg() {
    let cases = [
        ("-b:a 96k a.opus", 2, "libopus"),
        ("-b:a 12k -application voip a.opus", 1, "libopus"),
        ("-b:a 32k -application voip -frame_duration 60 a.opus", 2, "libopus"),
        ("-b:a 400k a.opus", 8, "libopus"),
        ("-aac_pns 0 a.m4a", 2, "aac"),
        ("-aac_pns 0 -ar 22050 a.aac", 1, "aac"),
    ];
    for (arguments, channels, decoder) in cases {
        let Some(file) = encoded(&noises(channels, 24_000), arguments) else { return };
        let folder = Project::empty().file("a", &file);
        let mut command = Command::new(program("ffmpeg").unwrap());
        command.args(["-v", "error", "-request_sample_fmt", "flt", "-c:a", decoder, "-i"]).arg(folder.path("a"));
        let theirs = decoded(&command.args(["-c:a", "pcm_f32le", "-f", "wav", "-"]).output().unwrap().stdout).0;
        let (ours, warnings) = decoded(&file);
        assert!(error(&ours, &theirs) < 1e-4, "{arguments} is off by {}", error(&ours, &theirs));
        assert_eq!(warnings.contains("gapless"), arguments.ends_with(".aac"), "{warnings}");
    }
}

#[test]
fn the_kinds_of_aac_and_opus_that_cannot_be_decoded_are_named() {
    let refusal = |file: &[u8]| audio::decode("a", file, &mut Vec::new()).unwrap_err().text.clone();
    let cases = [
        (6, "a.m4a", "more than two channels"),
        (1, "-profile:a aac_main a.m4a", "profile"),
        (4, "-mapping_family 255 a.opus", "Opus whose channels"),
    ];
    for (channels, arguments, name) in cases {
        let Some(file) = encoded(&noises(channels, 2000), arguments) else { return };
        assert!(refusal(&file).contains(name), "{}", refusal(&file));
    }
    // A silent mono packet at 22,050 Hz, with a fill element of the kind that holds the upper octave.
    let high_efficiency = b"\xff\xf1\x5c\x40\x01\xff\xfc\x00\xc8\x00\x06\x3d\x00\x00\x0e".repeat(8);
    assert!(refusal(&high_efficiency).contains("HE-AAC"));
}

#[test]
fn itunes_gapless_data_trims_an_mp3_or_an_m4a() {
    let source = chirps(1, 24_000);
    let note = |delay: usize, length: usize| format!(" 00000000 {delay:08X} 00000300 {length:016X} 00000000");
    let Some(bare) = encoded(&source, "-b:a 192k -write_xing 0 -id3v2_version 0 a.mp3") else { return };
    let with_note = |note: String| {
        let text = [b"\0engiTunSMPB\0", note.as_bytes()].concat();
        [b"ID3\x02\0\0\0\0\0", &[text.len() as u8 + 6][..], b"COM\0\0", &[text.len() as u8], &text, &bare].concat()
    };
    // LAME's delay alone, as iTunes would note it, and with the decoder's.
    for delay in [576, 1105] {
        let (audio, warnings) = decoded(&with_note(note(delay, 24_000)));
        assert_eq!((audio.frames(), warnings.as_str()), (24_000, ""));
        assert!(error(&audio, &source) < 0.02, "{}", error(&audio, &source));
        assert!(error(&audio, &decoded(&encoded(&source, "-b:a 192k a.mp3").unwrap()).0) < 1e-3);
    }
    assert!(decoded(&with_note(note(576, 900_000))).1.contains("no gapless"));

    let mut m4a = encoded(&source, "-b:a 128k -aac_pns 0 -use_editlist 0 -fflags +bitexact a.m4a").unwrap();
    assert!(decoded(&m4a).1.contains("no gapless"));
    let boxed = |kind: &str, body: &[u8]| [&(body.len() as u32 + 8).to_be_bytes(), kind.as_bytes(), body].concat();
    let item = |name: &str, value: &str| {
        let texts = [
            ("mean", "\0\0\0\0com.apple.iTunes"),
            ("name", &format!("\0\0\0\0{name}")),
            ("data", &format!("\0\0\0\x01\0\0\0\0{value}")),
        ];
        boxed("----", &texts.map(|(kind, text)| boxed(kind, text.as_bytes())).concat())
    };
    let items = [item("iTunSMPB", &note(1024, 24_000)), item("LOOPSTART", "100"), item("LOOPLENGTH", "50")].concat();
    // The list of tags is the last box of the file, and of each of these.
    for kind in [b"moov", b"udta", b"meta", b"ilst"] {
        let at = m4a.windows(4).rposition(|bytes| bytes == kind).unwrap() - 4;
        let length = (m4a.len() - at + items.len()) as u32;
        m4a[at..at + 4].copy_from_slice(&length.to_be_bytes());
    }
    let (audio, warnings) = decoded(&[m4a, items].concat());
    assert_eq!((audio.frames(), audio.looped.clone(), warnings.as_str()), (24_000, Some(100..150), ""));
    assert!(error(&audio, &source) < 0.02);
}

/// The same Ogg with the time of each page of audio changed.
fn retimed(file: &[u8], time: impl Fn(usize, i64) -> i64) -> Vec<u8> {
    let mut changed = file.to_vec();
    for (page, at) in page_starts(file).into_iter().enumerate().skip(2) {
        let field: &mut [u8; 8] = changed[at + 6..].first_chunk_mut().unwrap();
        *field = time(page, i64::from_le_bytes(*field)).to_le_bytes();
    }
    fuzz::with_ogg_checksums(&changed)
}

#[test]
fn an_ogg_drops_what_comes_before_its_time_zero_and_nothing_else() {
    for channels in [1, 6] {
        let Some(file) = encoded(&noises(channels, 48_000), "-c:a libvorbis -page_duration 200000 a.ogg") else {
            return;
        };
        let whole = decoded(&file).0;
        for cut in [1, 207, 3000] {
            let trimmed = retimed(&file, |_, time| time - cut as i64);
            let channels = whole.channels.iter().map(|channel| channel[cut..].to_vec()).collect();
            let expected = Audio { channels, ..whole.clone() };
            assert!(decoded(&trimmed) == (expected.clone(), String::new()), "{cut}");
            if expected.channels.len() == 1 {
                let played = |codec: &str| {
                    let toml = format!("samples.'a.ogg'.codec = '{codec}'\nsounds.a.samples = 'a.ogg'");
                    Project::new(&toml).file("a.ogg", &trimmed).render("0 play a", 1.1)
                };
                assert!(played("stream").left == played("pcm").left);
                assert!(
                    dalsegno_media::stream::pack(
                        &expected,
                        dalsegno_media::vorbis::Packets::keep(&trimmed, &expected, 1.0),
                        &[]
                    )
                    .streamed
                    .len()
                        < trimmed.len()
                );
            }
        }
        // Pages whose time is a little early, or missing, lose nothing.
        for (wrong, early) in [(2, Some(500)), (4, Some(500)), (2, None)] {
            let misframed =
                retimed(&file, |page, time| if page == wrong { early.map_or(-1, |by| time - by) } else { time });
            assert!(decoded(&misframed) == (whole.clone(), String::new()), "page {wrong}, {early:?}");
        }
    }
}

#[test]
fn oggs_that_are_joined_end_to_end_are_read_whole() {
    let Some(first) = encoded(&noise(1, 5001), "-c:a libvorbis a.ogg") else { return };
    let second = encoded(&noise(2, 3001), "a.opus").unwrap();
    let (joined, warnings) = decoded(&[&first[..], &second, &first].concat());
    let pieces = [&first, &second, &first].map(|file| decoded(file).0.channels.remove(0));
    assert!(joined.channels == [pieces.concat()] && warnings.is_empty(), "{warnings}");
    let (joined, warnings) = decoded(&[first, encoded(&noises(2, 3001), "a.opus").unwrap()].concat());
    assert!(joined.frames() == 5001 && warnings.contains("the rest is left out"), "{warnings}");
}

fn wav_around(tag: u16, extension: &[u8], data: &[u8]) -> Vec<u8> {
    let chunk =
        |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat();
    let format = [tag, 1, 48_000, 0, 8000, 0, 1, 16, extension.len() as u16].map(u16::to_le_bytes).concat();
    chunk(b"RIFF", &[&b"WAVE"[..], &chunk(b"fmt ", &[&format, extension].concat()), &chunk(b"data", data)].concat())
}

#[test]
fn vorbis_in_a_wav_is_read_in_each_of_its_forms() {
    let arguments = "-c:a libvorbis -page_duration 100000 -metadata LOOPSTART=10 -metadata LOOPEND=90 a.ogg";
    let Some(ogg) = encoded(&noise(1, 24_000), arguments) else { return };
    let (headers, audio) = ogg.split_at(page_starts(&ogg)[2]);
    let padding =
        fuzz::with_ogg_checksums(&[&b"OggS\0\x02"[..], &[0; 8], &[0xff; 4], &[0; 8], &[1, 3, 0, 0, 0]].concat());
    let forms = [
        wav_around(0x674f, &[0; 8], &ogg),
        wav_around(0x6750, &[&[0; 8], headers].concat(), audio),
        wav_around(0x6750, &[&[0; 8], headers].concat(), &ogg),
        wav_around(0x676f, &[0; 8], &[headers, &padding, audio, &padding].concat()),
    ];
    assert_eq!(decoded(&ogg).0.looped, Some(10..90));
    assert!(forms.iter().all(|form| decoded(form) == decoded(&ogg)));
    let refusal = audio::decode("a", &wav_around(0x6751, &[0; 8], audio), &mut Vec::new()).unwrap_err();
    assert!(refusal.text.contains("without its headers"), "{refusal}");
}

#[test]
fn a_short_last_block_of_adpcm_is_read_as_ffmpeg_reads_it() {
    for codec in ["adpcm_ms", "adpcm_ima_wav"] {
        let Some(mut file) = encoded(&chirps(2, 3000), &format!("-c:a {codec} a.wav")) else { return };
        file.truncate(file.len() - 600);
        let at = file.windows(4).position(|bytes| bytes == b"data").unwrap() + 4;
        let length = (file.len() - at - 4) as u32;
        file[at..at + 4].copy_from_slice(&length.to_le_bytes());
        let ((ours, warnings), (theirs, _)) = (decoded(&file), decoded(&ffmpeg(&file, "a.wav").unwrap()));
        assert_eq!((ours.frames(), warnings.as_str()), (theirs.frames(), ""));
        assert!(error(&ours, &theirs) < 0.003, "{codec} is off by {}", error(&ours, &theirs));
    }
}

#[test]
fn cue_points_place_the_loop_of_a_sound_but_never_make_an_instrument_loop() {
    let plain = std::fs::read(Project::empty().wav_of("a.wav", &noise(1, 1000), Depth::Int16).path("a.wav")).unwrap();
    let cue =
        |id: u32, frame: u32| [id, frame, u32::from_le_bytes(*b"data"), 0, 0, frame].map(u32::to_le_bytes).concat();
    let file = [&plain[..], b"cue \x34\0\0\0\x02\0\0\0", &cue(1, 100), &cue(2, 700)].concat();
    let looped = |toml: &str| {
        let project = Project::new(toml).file("a.wav", &file).file("a.sfz", "<region> sample=a.wav");
        let project = project.midi("a.mid", &Midi::new().note(0.0, 1.0, 60));
        project.build().bank.samples[0].looped.clone()
    };
    assert_eq!(looped("sounds.a = { samples = 'a.wav', loop = true }"), Some(100..700));
    for instrument in ["instruments.a = { program = 0, zones = [{ sample = 'a.wav' }] }", "bank.soundfont = 'a.sfz'"] {
        assert_eq!(looped(&format!("{instrument}\nsequences.main.midi = 'a.mid'")), None);
    }
}
