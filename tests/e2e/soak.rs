//! Random play on each demo, with reloads, saves and restores. `DALSEGNO_SOAK_HOURS=8` makes it long.

mod calls;
mod game;
mod outside;

use dalsegno::{Layout, Play, Time, tools};
use dalsegno_format::bank::Bank;
use dalsegno_format::name::NameId;
use dalsegno_tests::*;
use fastrand::Rng;

use self::{calls::Caller, game::Game, outside::Outside};

/// Each round is about a minute of play.
const MOVES_IN_A_ROUND: usize = 120;

/// What acts on the whole engine, now and then.
fn upset(game: &mut Game, dice: &mut Rng) {
    match dice.u8(..40) {
        0 => game.reload(),
        1 => game.save(),
        2 => game.restore(&[]),
        3 => game.restore(dice.choice([&["music"][..], &["ambience"], &["sfx", "music"]]).unwrap()),
        4 => game.set_speakers(dice.choice(Layout::NAMED).unwrap().1),
        5 | 6 => game.play_as_forecast(),
        _ => {}
    }
}

/// Takes back whatever the game has done to the effects, so that their tails are the bank's.
fn reset_the_mix(game: &Game, bank: &Bank) {
    for (bus, knob) in calls::knobs(bank) {
        game.rig.engine.set_bus_value(bus, knob.name.text(), knob.value, Time::Default).unwrap();
    }
}

/// Plays a moment of every sound. Each stream among them then has to be read.
fn play_everything(game: &mut Game, bank: &Bank, from: Time) {
    let play = |name| game.rig.engine.play_with(Play::new(name).from(from)).unwrap();
    let sounds: Vec<_> = bank.sounds.iter().map(|sound| play(sound.name.text())).collect();
    game.play(16);
    sounds.into_iter().for_each(|sound| game.rig.engine.stop(sound));
}

/// Measures in the same state each time. Effects take more for more speakers, and a reload drops the streams' decoder
/// until one of them is next read.
fn settled_memory(game: &mut Game, bank: &Bank) -> usize {
    game.set_speakers(Layout::Stereo);
    play_everything(game, bank, Time::Seconds(5.0));
    tools::flush(&game.rig.engine);
    memory_in_use()
}

/// Random play is to leave no stuck voice, no drift and no growth.
fn soak(demo: &str) {
    if !is_alone() {
        return;
    }
    let hours = std::env::var("DALSEGNO_SOAK_HOURS").map_or(0.05, |hours| hours.parse().unwrap());
    let rounds = f64::ceil(hours * 60.0) as usize;
    let mut game = Game::new(demo);
    let bank = game.input.bank().clone();
    let (mut dice, mut caller) = (Rng::with_seed(1), Caller::new(&bank));
    let mut outside = Outside::new(&game.rig.engine, &bank);
    // Streams get their rings on first use, and a forecast keeps its copy of the engine for the next.
    (2..12).for_each(|second| play_everything(&mut game, &bank, Time::Seconds(second.into())));
    game.play_as_forecast();
    let mut memory = Vec::with_capacity(rounds);
    for _ in 0..rounds {
        for _ in 0..MOVES_IN_A_ROUND {
            upset(&mut game, &mut dice);
            caller.make_a_move(&game.rig.engine, &mut dice);
            outside.make_a_move(&game.rig.engine, &mut dice);
            game.play(dice.usize(..376));
        }
        memory.push(settled_memory(&mut game, &bank));
    }
    assert!(game.loudest > 0.05 && game.has_kept_time(), "{demo} was not played");
    assert!(outside.was_heard(), "{demo}: the feed or the tap was idle");
    // The first half is a warm-up. The save in the slot varies in size.
    assert!(memory[rounds - 1] < memory[(rounds - 1) / 2] + (128 << 10), "{demo}: {memory:?}");

    reset_the_mix(&game, &bank);
    game.rig.engine.stop("master");
    game.play(375 * 20);
    let counts = game.rig.view(NameId::MAIN).counts;
    assert_eq!(
        (counts.audible, counts.unheard, counts.sounds, counts.players, counts.notes),
        (0, 0, 0, 0, 0),
        "{demo}"
    );
    assert_eq!(game.play(10), 0.0, "{demo}");
}

#[test]
fn jungle_stands_random_play() {
    soak("jungle");
}

#[test]
fn haunted_stands_random_play() {
    soak("haunted");
}

#[test]
fn circuit_stands_random_play() {
    soak("circuit");
}

#[test]
fn duel_stands_random_play() {
    soak("duel");
}

#[test]
fn airfield_stands_random_play() {
    soak("airfield");
}
