//! What was written against release 1 or stored by it, in `tests/release-1`. The command's tests play those files.

mod header;
mod tones;

#[expect(dead_code, reason = "it only has to compile")]
mod api {
    include!("../../release-1/programs/api.rs");
}

mod game {
    include!("../../release-1/programs/game.rs");
}

use std::collections::HashSet;
use std::sync::Arc;

use dalsegno_format::bank::Bank;
use dalsegno_format::save::Save;
use dalsegno_tests::*;

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("tests/release-1").join(name)).unwrap()
}

#[test]
fn public_variants_keep_their_numbers() {
    for numbers in api::numbered_variants() {
        assert_eq!(numbers, (0..).take(numbers.len()).collect::<Vec<u8>>());
    }
}

#[test]
fn the_rust_game_plays_as_it_did() {
    // Release 1 lost a channel of the stereo sample that is scattered on one bus, so `heard` is its output without it.
    let file = stored("every.dsb");
    let bank = Bank::from_bytes(Arc::new(file.clone())).unwrap();
    let mut contents = (*bank).clone();
    contents.buses.iter_mut().find(|bus| bus.name.text() == "cave").unwrap().settings.gain = -144.0;
    let (resident, streamed) = (0..bank.resident_length() as u64, bank.streamed().start as usize..);
    let played = game::play(&contents.to_file(bank.resident(&resident), &file[streamed])).unwrap();
    let then = dalsegno_media::audio::decode("recording.wav", &stored("heard/recording.wav"), &mut Vec::new()).unwrap();
    let began = played.recording.split_once("the engine's frame ").unwrap().1.split_once('.').unwrap().0;
    for (side, then) in then.channels.iter().enumerate() {
        let now = played.heard.iter().copied().skip(side).step_by(2).skip(began.parse().unwrap());
        let now: Vec<_> = now.take(16_000).collect();
        assert_sounds_alike(&now, &then[..16_000], "the game");
    }
    assert!(played.started.contains(&(17_600, "battle".to_owned())) && played.save.starts_with(&Save::MAGIC));
}

#[test]
fn a_bank_with_every_table_opens_whole_and_is_written_again_as_it_was() {
    let file = stored("every.dsb");
    let bank = Bank::from_bytes(Arc::new(file.clone())).unwrap();
    let lengths = [
        [bank.registers.len(), bank.samples.len(), bank.instruments.len(), bank.sequences.len(), bank.players.len()],
        [bank.transitions.len(), bank.pitch_maps.len(), bank.sounds.len(), bank.buses.len(), bank.snapshots.len()],
        [bank.scripts.len(), bank.symbols.len(), bank.curves.len(), bank.lists.len(), bank.about.name.text().len()],
    ];
    assert!(!lengths.as_flattened().contains(&0), "{lengths:?}");
    let (resident, streamed) = (0..bank.resident_length() as u64, bank.streamed().start as usize..);
    assert!(bank.to_file(bank.resident(&resident), &file[streamed]) == file);
}

#[test]
fn a_save_with_every_kind_of_record_opens_whole_and_is_written_again_as_it_was() {
    let file = stored("every.save");
    let (mut again, mut kinds) = (Save::with_capacity(file.len()), HashSet::new());
    for record in Save::from_bytes(&file).unwrap().records() {
        again.push(&record);
        kinds.insert(std::mem::discriminant(&record));
    }
    assert_eq!((kinds.len(), again.to_bytes()), (28, file));
}
