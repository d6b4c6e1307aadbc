//! The fuzz targets, on their seeds and on seeded damage to them.

use dalsegno_tests::fuzz::TARGETS;
use dalsegno_tests::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

#[derive(Clone, Debug)]
enum Damage {
    Write(Index, u8),
    Copy { from: Index, to: Index, length: usize },
    Remove(Index, usize),
}

fn damage() -> impl Strategy<Value = Damage> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(b"\0\x01\x7f\x80\xff09 \n".as_slice())];
    prop_oneof![
        4 => (any::<Index>(), byte).prop_map(|(at, byte)| Damage::Write(at, byte)),
        1 => (any::<(Index, Index)>(), 1..24_usize).prop_map(|((from, to), length)| Damage::Copy { from, to, length }),
        1 => (any::<Index>(), prop_oneof![1..8_usize, Just(1 << 20)]).prop_map(|(at, length)| Damage::Remove(at, length)),
    ]
}

fn apply(mut file: Vec<u8>, damage: &Damage) -> Vec<u8> {
    let size = file.len();
    let span = |at: &Index, length: usize| at.index(size)..size.min(at.index(size) + length);
    match damage {
        _ if size == 0 => {}
        Damage::Write(at, byte) => file[at.index(size)] = *byte,
        Damage::Copy { from, to, length } => drop(file.splice(span(to, 0), file[span(from, *length)].to_vec())),
        Damage::Remove(at, length) => drop(file.drain(span(at, *length))),
    }
    file
}

#[test]
fn every_seed_sounds_and_no_damage_to_it_does_harm() {
    if !is_alone() {
        return;
    }
    for target in TARGETS {
        let seeds = target.seeds();
        assert!(!seeds.is_empty(), "{} has no seeds", target.name);
        for (index, seed) in seeds.iter().enumerate() {
            assert!(target.run(seed) > Some(0.001), "seed {index} of {} is silent", target.name);
        }
        let config =
            ProptestConfig { cases: 50, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
        let cases = (any::<Index>(), prop::collection::vec(damage(), 1..4));
        let outcome = TestRunner::new(config).run(&cases, |(seed, damage)| {
            target.run(&damage.iter().fold(seed.get(&seeds).clone(), apply));
            Ok(())
        });
        assert!(outcome.is_ok(), "{}: {outcome:?}", target.name);
    }
}
