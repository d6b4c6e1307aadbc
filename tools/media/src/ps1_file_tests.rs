//! VAG, VAB and SEQ files, which `ps1`, `instrument` and `midi` read between them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use dalsegno_format::adpcm::Block;
use dalsegno_format::bank::{Control, DRUM_BANK};
use dalsegno_format::time::QUARTER;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::audio::{self, Audio};
use crate::instrument;
use crate::instrument::vab::{self, Tone};
use crate::midi;
use crate::ps1::*;

fn sweep(channels: usize, looped: bool) -> Audio {
    let channel = |side: usize| (0..1000).map(|n| 0.4 * ((n * (n + 900 * side)) as f32 / 9000.0).sin()).collect();
    Audio {
        rate: 22050.0,
        channels: (0..channels).map(channel).collect(),
        looped: looped.then_some(101..661),
        root: None,
        speakers: None,
    }
}

fn voice_file(looped: bool) -> (Packed, Vec<u8>) {
    let packed = pack(&sweep(1, looped), &Options { layout: Layout::Voice, ..Options::default() });
    let file = vag::write_voice("a näme that is much too long", &packed);
    (packed, file)
}

fn stream_file(looped: bool) -> (Packed, Vec<u8>) {
    let packed = pack(&sweep(2, looped), &Options { layout: Layout::Stream(4), ..Options::default() });
    let file = vag::write_stream("stream", &packed, 4);
    (packed, file)
}

fn read(bytes: &[u8]) -> Audio {
    let mut warnings = Vec::new();
    let audio = audio::decode("a.vag", bytes, &mut warnings).unwrap();
    assert_eq!(warnings, []);
    audio
}

fn refusal(bytes: &[u8]) -> String {
    audio::decode("a.vag", bytes, &mut Vec::new()).unwrap_err().to_string()
}

fn patched(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

#[test]
fn a_voice_has_the_usual_header_and_flags_and_reads_back() {
    let (packed, file) = voice_file(true);
    let looped = packed.looped.clone().map(|l| l.start as usize + 28..l.end as usize + 28).unwrap();
    assert_eq!(file[..8], *b"VAGp\0\0\0\x20");
    assert_eq!(file[12..20], *[file.len() as u32 - 48, 22050].map(u32::to_be_bytes).as_flattened());
    assert_eq!(file[32..64], [*b"a n_me that is \0", [0; 16]].concat());
    let flags: Vec<_> = file[48..].chunks(16).map(|block| block[1]).collect();
    assert_eq!(flags, [vec![0; looped.start / 28], vec![6], vec![2; looped.len() / 28 - 2], vec![3]].concat());
    let audio = read(&file);
    assert_eq!(audio.looped, Some(looped));
    assert_eq!(audio.channels[0][28..], voice::samples(packed.channels().next().unwrap()));

    let (_, file) = voice_file(false);
    assert_eq!(file[file.len() - 16..], [0, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!((read(&file).frames(), read(&file).looped), (28 + 1008, None));
}

#[test]
fn a_stream_loops_on_whole_chunks_and_reads_back() {
    for looped in [false, true] {
        let (packed, file) = stream_file(looped);
        let audio = read(&file);
        assert_eq!(audio.channels, packed.channels().map(voice::samples).collect::<Vec<_>>());
        assert_eq!(audio.looped, packed.looped.map(|l| l.start as usize..l.end as usize));
        assert!(audio.looped.is_none_or(|l| l.start % 112 == 0 && l.end % 112 == 0));
        let ends: Vec<_> = file[0x800..].chunks(64).map(|chunk| chunk[49]).collect();
        assert_eq!(ends, [vec![3; ends.len() - 2], vec![if looped { 3 } else { 5 }; 2]].concat());
    }
}

#[test]
fn other_writers_habits_give_the_same_audio() {
    let (_, file) = voice_file(false);
    let (clean, size, end) = (read(&file), file.len() as u32 - 48, file.len() - 16);
    let swapped: Vec<_> = file[..20].chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    let dummy = [&[0, 7][..], &[0x77; 14]].concat();
    let variants = [
        patched(&file, 0, &swapped),
        patched(&file, 12, &(size - 16).to_be_bytes()),
        patched(&file, 12, &(size + 64).to_be_bytes()),
        patched(&file, 12, &[0; 4]),
        patched(&patched(&file, end - 15, &[1]), end, &dummy),
        patched(&file, end, &dummy),
        [&file[..], &[0xaa; 2000]].concat(),
        [b"VAG1", &file[4..48], &[0; 16], &file[48..]].concat(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        assert!(read(variant) == clean, "variant {index}");
    }
    let padded = [&file[..], &vec![0; 0x800 - file.len()]].concat();
    assert!(read(&padded.repeat(2)).channels == [clean.channels[0].clone(), clean.channels[0].clone()]);
}

#[test]
fn a_vag_that_cannot_be_right_is_named() {
    let (_, file) = voice_file(false);
    assert!(refusal(&file[..40]).contains("ends inside its header"));
    assert!(refusal(&patched(&file, 4, &[0, 2, 0, 1])).contains("HEVAG"));
    assert!(refusal(&patched(&file, 16, &[0; 4])).contains("byte 16"));
    assert!(refusal(&patched(&stream_file(false).1, 8, &[7])).contains("interleave of 7"));
    let mut warnings = Vec::new();
    assert_eq!(audio::decode("a.vag", &file[..210], &mut warnings).unwrap().frames(), 280);
    assert!(warnings[0].text.contains("holds 10 of the 38 blocks"));
}

const TONE: Tone = Tone {
    keys: [10, 70],
    sample: 1,
    centre: 72,
    fine: 32,
    volume: 64,
    pan: 127,
    reverb: true,
    bend: [2, 12],
    adsr: [0x80ff, 0x5fc0],
};

fn bank_file() -> Vec<u8> {
    let looped: Vec<Block> = voice_file(true).1[48..].as_chunks().0.to_vec();
    let odd = vec![TONE, Tone { sample: 0, ..TONE }, Tone { keys: [9, 8], ..TONE }];
    vab::write(&BTreeMap::from([(5, odd), (100, vec![Tone { centre: 60, ..TONE }])]), &[Vec::new(), looped])
}

#[test]
fn a_vab_is_laid_out_as_documented_and_reads_back_whole_or_as_a_pair() {
    let file = bank_file();
    assert_eq!(
        file[12..26],
        [&(file.len() as u32).to_le_bytes()[..], &[0xee, 0xee, 2, 0, 4, 0, 2, 0, 127, 64]].concat()
    );
    assert_eq!((file[0x20 + 5 * 16], file[0x20 + 100 * 16]), (3, 1));
    assert_eq!(file[0x821..0x828], [4, 64, 127, 72, 32, 10, 70]);
    assert_eq!(file[0x830..0x838], [0xff, 0x80, 0xc0, 0x5f, 5, 0, 2, 0]);
    let (header, body) = file.split_at(2592 + 2 * 512);
    assert_eq!(body, &voice_file(true).1[48..]);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("A.VH"), [header, &[0; 480]].concat()).unwrap();
    let alone = instrument::parse("a.vab", header.to_vec(), &mut Vec::new()).unwrap_err();
    assert!(alone.text.contains("no samples"));
    std::fs::write(folder.path().join("A.VB"), body).unwrap();
    let pair = instrument::read(&folder.path().join("A.VH"), &mut Vec::new());
    for library in [instrument::parse("a.vab", file, &mut Vec::new()).unwrap(), pair.unwrap()] {
        let [first, second] = &library.instruments[..] else { panic!() };
        assert_eq!((first.program, first.zones.len(), second.program, second.zones[0].root), (5, 1, 100, 59.75));
        let zone = &first.zones[0];
        assert_eq!((zone.keys, zone.root, zone.adsr, zone.patch.pan), ([10, 70], 71.75, Some(TONE.adsr), 1.0));
        assert!((zone.patch.amplitude - 0.254).abs() < 0.001);
        let audio = library.samples[zone.sample as usize].1.load().unwrap();
        assert_eq!(audio, Audio { rate: 44100.0, ..read(&voice_file(true).1) });
    }
}

#[test]
fn a_vab_before_version_5_has_64_programs_and_counts_its_samples_in_4_bytes() {
    let looped: Vec<Block> = voice_file(true).1[48..].as_chunks().0.to_vec();
    let file = vab::write(&BTreeMap::from([(5, vec![TONE])]), &[looped[..3].to_vec(), looped]);
    let short = [&file[..0x420], &file[0x820..]].concat();
    let mut old = patched(&short, 4, &[4]);
    for size in old[0x620..0x820].as_chunks_mut().0 {
        *size = (2 * u16::from_le_bytes(*size)).to_le_bytes();
    }
    let read = |file: &[u8]| {
        let library = instrument::parse("a.vab", file.to_vec(), &mut Vec::new()).unwrap();
        (library.instruments, library.samples[1].1.load().unwrap())
    };
    assert!(read(&old) == read(&file) && read(&patched(&short, 0, b" ")) == read(&file));
    let crowded = instrument::parse("a.vab", patched(&old, 0x12, &[65]), &mut Vec::new());
    assert!(crowded.unwrap_err().text.contains("the limit is 64"));
}

/// 48 ticks a quarter, 3/4, with running status throughout and a loop of three passes.
const SEQUENCE: &[u8] = b"pQES\0\0\0\x01\0\x30\x07\xa1\x20\x03\x02\
    \0\x99\x3c\x64\x30\x3c\0\
    \0\xb2\x63\x14\0\x06\x03\0\xe2\x7f\x60\0\x92\x40\x50\
    \x30\xff\x51\x0f\x42\x40\x81\x10\x51\x03\xd0\x90\
    \0\x92\x40\0\0\xb2\x63\x1e\x30\xff\x2f\0";

#[test]
fn a_seq_is_read_with_its_tempos_loop_and_default_programs() {
    let collection = [b"pQES\0\0\0\0", &SEQUENCE[8..15], &[0, 0, 0, 46], &SEQUENCE[15..]].concat();
    let (swapped, counted_by_98) = (patched(SEQUENCE, 0, b"SEQp"), patched(SEQUENCE, 27, &[98]));
    for file in [SEQUENCE, &collection, &swapped, &counted_by_98] {
        let mut warnings = Vec::new();
        let midi = midi::parse("a.seq", file, &mut warnings).unwrap();
        let midi::Arrangement { sequence, texts, end_of_track, .. } =
            midi::arrange(&[midi], &Default::default(), &mut warnings).unwrap();
        assert_eq!((warnings, end_of_track / QUARTER, sequence.time.meter_at(0).numerator), (vec![], 6, 3));
        let notes: Vec<_> = sequence.notes.iter().map(|n| (n.tick / QUARTER, n.length / QUARTER, n.key)).collect();
        assert_eq!(notes, [(0, 1, 60), (1, 4, 64)]);
        let tempos: Vec<_> = sequence.time.tempos().map(|t| (t.tick / QUARTER, t.nanos_per_quarter / 1000)).collect();
        assert_eq!(tempos, [(0, 500_000), (2, 1_000_000), (5, 250_000)]);
        let texts: Vec<_> = texts.iter().map(|text| (text.tick / QUARTER, text.text.as_str())).collect();
        assert_eq!(texts, [(1, "loopStart=3"), (6, "loopEnd")]);
        let values = |control| sequence.controls.iter().filter(move |c| c.control == control).map(|c| c.value);
        assert!(values(Control::Program).eq([9, 2]) && values(Control::Bend).next_back() == Some(0));
        assert!(values(Control::Controller(7)).eq([127, 127]));
        assert!(values(Control::Program).all(|program| program < i32::from(DRUM_BANK) * 128));
    }
    let mut warnings = Vec::new();
    midi::parse("a.seq", &patched(SEQUENCE, 23, &[0xf0]), &mut warnings).unwrap();
    assert_eq!(warnings[0].location(), "a.seq, byte 22");
}

static INTACT: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| [voice_file(false).1, stream_file(true).1, bank_file()]);

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_files_give_something_sound_or_an_error(
        damage in prop::collection::vec((prop_oneof![0..0x30_usize, 0x820..0x838_usize, 0..5000_usize], any::<u8>()), 1..6),
        kept in prop_oneof![Just(usize::MAX), 0..5000_usize],
    ) {
        let spoil = |intact: &[u8]| {
            let (mut file, length) = (intact.to_vec(), intact.len());
            damage.iter().for_each(|&(at, byte)| file[at % length] = byte);
            file.truncate(kept);
            file
        };
        let is_sound = |audio: &Audio| {
            audio.channels.iter().all(|channel| channel.len() == audio.frames())
                && audio.looped.as_ref().is_none_or(|looped| looped.start < looped.end && looped.end <= audio.frames())
        };
        for file in &INTACT[..2] {
            prop_assert!(audio::decode("a.vag", &spoil(file), &mut Vec::new()).ok().is_none_or(|audio| is_sound(&audio)));
        }
        if let Ok(library) = instrument::parse("a.vab", spoil(&INTACT[2]), &mut Vec::new()) {
            for zone in library.instruments.iter().flat_map(|instrument| &instrument.zones) {
                prop_assert!(is_sound(&library.samples[zone.sample as usize].1.load().unwrap()));
            }
        }
        let midi = midi::parse("a.seq", &spoil(SEQUENCE), &mut Vec::new());
        if let Ok(arranged) = midi.and_then(|midi| midi::arrange(&[midi], &Default::default(), &mut Vec::new())) {
            prop_assert!(arranged.sequence.notes.is_sorted_by_key(|note| note.tick));
        }
    }
}
