mod flac;
mod loops;

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;

use proptest::prelude::*;

use super::*;

fn ramp(channels: usize, frames: usize) -> Audio {
    let channel =
        |index: usize| (0..frames).map(|frame| ((frame * 331 + index * 7919) as i16) as f32 / 32768.0).collect();
    Audio { rate: 22_050.0, channels: (0..channels).map(channel).collect(), looped: None, root: None, speakers: None }
}

fn wav(audio: &Audio, depth: Depth) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write_wav(&mut file, audio, depth).unwrap();
    file.into_inner()
}

fn decoded(bytes: &[u8]) -> (Audio, Vec<String>) {
    let mut warnings = Vec::new();
    let audio = decode("a.wav", bytes, &mut warnings).unwrap();
    (audio, warnings.iter().map(|warning| warning.text.clone()).collect())
}

fn refusal(bytes: &[u8]) -> String {
    decode("a.wav", bytes, &mut Vec::new()).unwrap_err().text.clone()
}

fn patched(mut file: Vec<u8>, at: usize, bytes: &[u8]) -> Vec<u8> {
    file[at..at + bytes.len()].copy_from_slice(bytes);
    file
}

/// Four 16-bit frames at 44.1 kHz, at key 60 less 5 cents, with a loop over the middle two.
fn aiff() -> Vec<u8> {
    let chunks: [(&[u8], &[u8]); 4] = [
        (b"COMM", b"\0\x01\0\0\0\x04\0\x10\x40\x0e\xac\x44\0\0\0\0\0\0"),
        (b"MARK", b"\0\x02\0\x07\0\0\0\x01\x02ab\0\0\x09\0\0\0\x03\x01c"),
        (b"INST", b"\x3c\x05\0\x7f\x01\x7f\0\0\0\x01\0\x07\0\x09\0\0\0\0\0\0"),
        (b"SSND", b"\0\0\0\0\0\0\0\0\x40\0\xc0\0\0\x01\x80\0"),
    ];
    let body = chunks.map(|(id, body)| [id, &(body.len() as u32).to_be_bytes(), body].concat()).concat();
    [b"FORM\0\0\0\0AIFF".to_vec(), body].concat()
}

#[test]
fn what_is_written_reads_back_at_every_depth() {
    for depth in [Depth::Int16, Depth::Int24, Depth::Float] {
        for channels in [1, 2, 5] {
            let audio = Audio { looped: Some(10..20_001), root: Some(57.25), ..ramp(channels, 20_001) };
            assert_eq!(decoded(&wav(&audio, depth)), (audio, vec![]));
        }
    }
    let unpitched = Audio { looped: Some(0..3), ..ramp(1, 3) };
    assert_eq!(decoded(&wav(&unpitched, Depth::Int24)).0, Audio { root: Some(60.0), ..unpitched });
}

#[test]
fn a_file_written_in_pieces_equals_one_written_whole() {
    let audio = ramp(1, 1001);
    let spec = WavSpec { rate: 22_050, channels: 1, depth: Depth::Int24, ..WavSpec::default() };
    let mut writer = WavWriter::new(Cursor::new(Vec::new()), spec).unwrap();
    audio.channels[0].chunks(97).for_each(|piece| writer.write(piece).unwrap());
    assert_eq!(writer.finish().unwrap().into_inner(), wav(&audio, Depth::Int24));
}

#[test]
fn integers_clip_and_floats_do_not() {
    let loud = Audio { channels: vec![vec![1.5, -1.5]], ..ramp(1, 0) };
    assert_eq!(decoded(&wav(&loud, Depth::Int16)).0.channels[0], [32767.0 / 32768.0, -1.0]);
    assert_eq!(decoded(&wav(&loud, Depth::Int24)).0.channels[0], [8_388_607.0 / 8_388_608.0, -1.0]);
    assert_eq!(decoded(&wav(&loud, Depth::Float)).0, loud);
}

#[test]
fn a_header_that_was_never_finished_loses_nothing() {
    let audio = ramp(2, 500);
    for length in [0, u32::MAX, 0x7fff_f000] {
        let file = patched(patched(wav(&audio, Depth::Int16), 4, &length.to_le_bytes()), 40, &length.to_le_bytes());
        assert_eq!(decoded(&file), (audio.clone(), vec![]), "{length:#x}");
    }
}

#[test]
fn audio_past_a_stale_length_is_read_with_a_warning() {
    let audio = ramp(2, 500);
    let stale = patched(wav(&audio, Depth::Int16), 40, &400_u32.to_le_bytes());
    let (read, warnings) = decoded(&patched(stale.clone(), 4, &436_u32.to_le_bytes()));
    assert!(read == audio && warnings.len() == 1 && warnings[0].contains("stale"), "{warnings:?}");
    let (read, warnings) = decoded(&stale);
    assert!(read == ramp(2, 100) && warnings[0].contains("1600 bytes after the audio"), "{warnings:?}");
    let (read, warnings) = decoded(&[aiff(), vec![0x90; 100]].concat());
    assert!(read.frames() == 54 && warnings[0].contains("stale"), "{warnings:?}");
}

#[test]
fn tags_and_padding_around_a_file_are_not_audio() {
    let (audio, id3) = (ramp(1, 100), [&b"ID3\x03\0\0\0\0\x01\x02"[..], &[0; 130]].concat());
    let file = wav(&audio, Depth::Int16);
    for after in [id3.clone(), [&b"TAG"[..], &[b' '; 125]].concat(), vec![0; 500]] {
        assert_eq!(decoded(&[&file[..], &after].concat()), (audio.clone(), vec![]));
    }
    assert_eq!(decoded(&[&id3[..], &file].concat()), (audio, vec![]));
    assert_eq!(decoded(&[&id3[..], &aiff()].concat()), decoded(&aiff()));
    assert!(refusal(&[&id3[..], b"wvpk"].concat()).contains("WavPack"));
}

#[test]
fn an_aiff_from_a_pipe_is_not_called_cut_short() {
    let stating = |length: u32| {
        let counted = patched(aiff(), 22, &(length / 2).to_be_bytes());
        decoded(&patched(counted, aiff().len() - 20, &(length + 8).to_be_bytes()))
    };
    assert_eq!(stating(0x7f00_0000), decoded(&aiff()));
    assert!(stating(1000).1[0].contains("4 of its 500 frames"));
}

#[test]
fn a_wrong_block_size_is_put_right_with_a_warning() {
    for (depth, bytes) in [(Depth::Int16, 2), (Depth::Int24, 3), (Depth::Float, 4)] {
        let audio = ramp(1, 1000);
        for block in (0..=8).filter(|&block| block != bytes) {
            let file = patched(wav(&audio, depth), 32, &[block]);
            let mut files = vec![file.clone()];
            // With a byte rate to match, 24 bits in 32 is a real layout.
            files.extend(
                ((bytes, block) != (3, 4)).then(|| patched(file, 28, &(22_050 * u32::from(block)).to_le_bytes())),
            );
            for (read, warnings) in files.iter().map(|file| decoded(file)) {
                assert!(read == audio && warnings.len() == 1, "{depth:?} in {block}: {warnings:?}");
            }
        }
    }
    // 16 bits that do lie in slots of 32.
    let padded = Audio { channels: vec![vec![0.0, 0.5, 0.0, -0.25]], ..ramp(1, 0) };
    let file = patched(patched(wav(&padded, Depth::Int16), 32, &[4]), 28, &88_200_u32.to_le_bytes());
    assert_eq!(decoded(&file), (Audio { channels: vec![vec![0.5, -0.25]], ..padded }, vec![]));
}

#[test]
fn the_padding_of_a_block_aligned_aiff_is_not_audio() {
    let end = aiff().len();
    let padded = [patched(aiff(), end - 17, &[40]), vec![0; 24]].concat();
    assert_eq!(decoded(&patched(padded.clone(), end - 9, &[32])), decoded(&aiff()));
    assert_eq!(decoded(&padded).0.frames(), 16);
}

/// Four big-endian 8-bit frames of three channels, with more chunks before them and their own length left open.
fn caf(chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let format = [&22_254.5_f64.to_be_bytes()[..], b"lpcm", &[0, 3, 1, 3, 8].map(u32::to_be_bytes).concat()].concat();
    let chunk = |(id, body): &(&[u8; 4], Vec<u8>)| [&id[..], &(body.len() as u64).to_be_bytes(), body].concat();
    let chunks: Vec<_> = [(b"desc", format)].iter().chain(chunks).flat_map(chunk).collect();
    [&b"caff\0\x01\0\0"[..], &chunks, b"data", &[0xff; 8], &[0; 4], &[64, 32, 192].repeat(4)].concat()
}

#[test]
fn a_caf_gives_its_speakers_loop_and_root() {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let marker = |kind: &[u8], frame: f64| [kind, &frame.to_be_bytes(), &[0; 16]].concat();
    let region = [words(&[0, 1, 9, 3, 2]), marker(b"rbeg", 1.0), marker(b"rend", 3.0)].concat();
    let centre_first = words(&[114 << 16 | 3, 0, 0]);
    let file = caf(&[(b"chan", centre_first), (b"regn", region), (b"inst", words(&[57.5_f32.to_bits()]))]);
    let channels = [0.25, -0.5, 0.5].map(|level| vec![level; 4]).into();
    let expected = Audio { rate: 22_254.5, channels, looped: Some(1..3), root: Some(57.5), speakers: Some(7) };
    assert_eq!(decoded(&file), (expected, vec![]));
    let (half, warnings) = decoded(&caf(&[(b"mark", [words(&[0, 1]), marker(b"slbg", 2.0)].concat())]));
    assert!(half.looped == Some(2..4) && warnings[0].contains("no end"), "{warnings:?}");
}

#[test]
fn a_chunk_is_found_after_a_missing_pad_byte() {
    let audio = Audio { root: Some(60.0), ..ramp(1, 3) };
    let mut file = wav(&audio, Depth::Int24);
    file.remove(44 + 9);
    assert_eq!(decoded(&file).0, audio);
}

#[test]
fn what_had_to_be_mended_is_reported() {
    let looping = |looped| wav(&Audio { looped: Some(looped), ..ramp(1, 100) }, Depth::Int16);
    let cases = [
        (wav(&ramp(1, 100), Depth::Int16)[..144].to_vec(), "50 of its 100 frames", None),
        (looping(10..200), "past the audio", Some(10..100)),
        (looping(100..200), "ignored", None),
        (patched(looping(10..20), 244 + 48, &[1]), "plays forward", Some(10..20)),
        (patched(looping(10..20), 244 + 64, &[3]), "play count of 3", Some(10..20)),
        (patched(looping(10..20), 244 + 56, &[0]), "ignored", None),
        (looping(10..20)[..244 + 60].to_vec(), "its loop is lost", None),
        (wav(&Audio { channels: vec![vec![f32::NAN]], ..ramp(1, 0) }, Depth::Float), "silenced", None),
    ];
    for (file, cause, looped) in cases {
        let (audio, warnings) = decoded(&file);
        assert!(warnings.len() == 1 && warnings[0].contains(cause), "{cause}: {warnings:?}");
        assert_eq!(audio.looped, looped);
    }
    assert_eq!(decoded(&looping(10..101)), (Audio { looped: Some(10..100), root: Some(60.0), ..ramp(1, 100) }, vec![]));
}

#[test]
fn an_aiff_gives_its_loop_and_tuning() {
    let channels = vec![vec![0.5, -0.5, 1.0 / 32768.0, -1.0]];
    assert_eq!(
        decoded(&aiff()),
        (Audio { rate: 44_100.0, channels, looped: Some(1..3), root: Some(59.95), speakers: None }, vec![])
    );
}

#[test]
fn what_cannot_be_decoded_is_named() {
    let plain = wav(&ramp(1, 100), Depth::Int16);
    assert_eq!(refusal(b""), "the file is empty");
    assert!(refusal(b"#!AMR\n").contains("AMR"));
    assert!(refusal(b"just some words").contains("not an audio file"));
    assert!(refusal(&patched(plain.clone(), 20, &[0x31])).contains("GSM"));
    assert!(refusal(&patched(plain, 24, &[0; 4])).contains("sample rate of 0"));
}

#[test]
fn limits_hold_on_both_sides() {
    assert_eq!(decoded(&wav(&ramp(MAX_CHANNELS, 2), Depth::Int16)).0.channels.len(), MAX_CHANNELS);
    assert!(refusal(&wav(&ramp(MAX_CHANNELS + 1, 2), Depth::Int16)).contains("65 channels"));
    let report = Report { name: "a.wav", warnings: &mut Vec::new(), heeds_cues: true };
    assert!(report.check_size(2, MAX_SAMPLES / 2).is_ok() && report.check_size(2, MAX_SAMPLES / 2 + 1).is_err());
}

#[test]
fn surround_mixes_down_without_its_bass_channel() {
    let channels = (0..6).map(|channel| (0..6).map(|frame| f32::from(frame == channel)).collect()).collect();
    let stereo = Audio { channels, ..ramp(1, 0) }.into_stereo_or_mono();
    let half = FRAC_1_SQRT_2;
    assert_eq!(stereo.channels, [[1.0, 0.0, half, 0.0, half, 0.0], [0.0, 1.0, half, 0.0, 0.0, half]]);
}

#[test]
fn a_channel_mask_is_written_read_and_followed_in_the_mix() {
    let half = FRAC_1_SQRT_2;
    let two_and_bass = (0xb, vec![1.0, 0.0, 0.0], vec![0.0, 1.0, 0.0]);
    let three_and_back = (0x107, vec![1.0, 0.0, half, 0.5], vec![0.0, 1.0, half, 0.5]);
    for (mask, left, right) in [two_and_bass, three_and_back] {
        let impulse = |channel| (0..left.len()).map(|frame| f32::from(frame == channel)).collect();
        let audio = Audio { channels: (0..left.len()).map(impulse).collect(), speakers: Some(mask), ..ramp(1, 0) };
        let stereo = decoded(&wav(&audio, Depth::Float)).0.into_stereo_or_mono();
        assert_eq!((stereo.channels, stereo.speakers), (vec![left, right], None));
    }
}

#[test]
fn a_description_gives_what_a_project_would_ask() {
    let description = describe("a.aif", &aiff(), &mut Vec::new()).unwrap();
    let expected =
        "AIFF, 16-bit, 44100 Hz, mono\nlength: 0.000 s, 4 frames\npeak: 0.0 dB\nloop: [1, 3]\nroot: key 60, -5 cents";
    assert_eq!(description.to_string(), expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gives_sound_audio_in_proportion_or_a_message(
        is_aiff: bool,
        damage in prop::collection::vec((any::<u8>(), prop_oneof![any::<u8>(), 0..20_u8]), 1..6),
        cut in 0..400_usize,
    ) {
        let mut file = if is_aiff { aiff() } else { wav(&Audio { looped: Some(1..9), ..ramp(2, 9) }, Depth::Int16) };
        let length = file.len();
        damage.into_iter().for_each(|(at, byte)| file[usize::from(at) % length] = byte);
        file.truncate(cut);
        if let Ok(audio) = decode("a", &file, &mut Vec::new()) {
            prop_assert!(audio.rate > 0.0 && audio.frames() * audio.channels.len() <= 2 * length);
            prop_assert!(audio.channels.iter().all(|channel| channel.len() == audio.frames()));
            prop_assert!(audio.looped.clone().is_none_or(|looped| looped.start < looped.end && looped.end <= audio.frames()));
        }
    }
}
