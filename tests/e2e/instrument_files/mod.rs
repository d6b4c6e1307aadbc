//! Small instrument files made here, whole and damaged, and the voices that their zones start.

mod dls;
mod sf2;
mod sfz;

use dalsegno_core::voice::{Channel, Setting, Steering, Voice};
use dalsegno_format::bank::{Codec, Profile, Sample, Zone};
use dalsegno_format::run::Run;
use dalsegno_media::instrument::*;
use proptest::prelude::*;

fn chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn list(id: &str, kind: &str, chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(id, &[kind.as_bytes(), &chunks.concat()].concat())
}

/// Each number as 16 bits.
fn words(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| (*number as u16).to_le_bytes()).collect()
}

fn longs(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// The library, and the text of each warning.
fn parsed(name: &str, bytes: impl Into<Vec<u8>>) -> (Library, Vec<String>) {
    let mut warnings = Vec::new();
    let library = parse(name, bytes.into(), &mut warnings).unwrap_or_else(|error| panic!("{error}"));
    (library, warnings.iter().map(|warning| warning.text.clone()).collect())
}

fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    parse(name, bytes.into(), &mut Vec::new()).map(drop).unwrap_err().to_string()
}

fn stand_in() -> Sample {
    let (name, codec) = (String::new(), Codec::Pcm16);
    Sample { name, rate: 48_000.0, channels: 2, frames: 1000, looped: Some(0..1000), codec, bytes: 0..0 }
}

/// A note of the zone, on a stereo sample at the output rate.
fn strike(zone: &Zone, key: u8, velocity: u8, channel: &Channel) -> Voice {
    let setting = Setting { rate: 48_000, profile: Profile::Modern, bank: 0, bus: 0, now: 0 };
    Voice::for_note(setting, zone, &stand_in(), key, velocity, channel, Steering::default())
}

/// The last run in a note's first 5 ms.
fn sounding(zone: &Zone, key: u8, velocity: u8, channel: &Channel) -> Run {
    let mut last = None;
    strike(zone, key, velocity, channel).advance(240, 0, |run| last = Some(*run));
    last.unwrap()
}

/// A channel at full volume, with these controllers set.
fn channel(controllers: &[(u8, i32)]) -> Channel {
    let mut channel = Channel::new(false);
    for (number, value) in [(7, 127)].iter().chain(controllers) {
        channel.apply(dalsegno_format::bank::Control::Controller(*number), *value);
    }
    channel
}

#[track_caller]
fn assert_near(measured: f32, expected: f32) {
    assert!((measured - expected).abs() <= 1e-3 * expected.abs().max(0.01), "{measured} is not {expected}");
}

#[test]
fn other_files_are_refused_by_name() {
    assert!(refusal("a.sf2", []).contains("empty"));
    assert!(refusal("a.sf2", *b"PK\x03\x04").contains("ZIP"));
    assert!(refusal("a.sf2", *b"RIFF\0\0\0\0WAVE").contains("not an instrument file"));
}

#[test]
fn a_file_is_known_by_its_contents_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gm.bank");
    for bytes in [sf2::layered().bytes(), dls::articulated()] {
        assert!(is_instrument(&bytes));
        std::fs::write(&path, bytes).unwrap();
        assert!(!read(&path, &mut Vec::new()).unwrap().instruments.is_empty());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_plays(
        kind in 0..3_usize,
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..8),
        cut in prop::option::weighted(0.1, any::<prop::sample::Index>()),
    ) {
        let (name, mut bytes) = match kind {
            0 => ("a.sf2", sf2::layered().bytes()),
            1 => ("a.dls", dls::articulated()),
            _ => ("a.sfz", sfz::VARIED.into()),
        };
        for (place, value) in changes {
            let letters = b"<>=#$/*\n -.09e\"";
            *place.get_mut(&mut bytes) = if kind == 2 && value < 200 { letters[usize::from(value) % letters.len()] } else { value };
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        let Ok(library) = parse(name, bytes, &mut Vec::new()) else { return Ok(()) };
        for audio in library.samples.iter().filter_map(|(_, audio)| audio.load().ok()) {
            prop_assert!(audio.looped.as_ref().is_none_or(|looped| !looped.is_empty() && looped.end <= audio.frames()));
        }
        for instrument in &library.instruments {
            prop_assert_eq!(instrument.validate(&vec![stand_in(); library.samples.len()]), Ok(()));
            for zone in &instrument.zones {
                strike(zone, 60, 100, &channel(&[])).advance(500, 0, |run| assert!(run.gain_after.vector().axes[0].is_finite()));
            }
        }
    }
}
