//! Trials that make one statement run again and again, until what it leaves behind fills the engine.

use dalsegno_format::bank::Index;

use super::code;
use super::formula::Input;
use super::graph::Move;
use super::regions::{Known, Region};
use super::stage::{Length, RATE};
use super::trials::{Play, Trials};

/// Plays that are tried, and the moves in which each has to come to the statement.
const MOST_PLAYS: u64 = 48;
const MOST_MOVES: usize = 300;
/// The frames between two moves. Nothing that ends by itself should pile up at this pace, and no wait keeps in step.
const PERIOD: u32 = 2 * RATE + 601;
/// Rounds of a pump after which, if nothing more has piled up, it is given up.
const IDLE_ROUNDS: usize = 40;
/// What has piled up by this much, over this many seconds, does not end by itself.
const PILE: (usize, u64) = (48, 150);

pub fn pump(trials: &mut Trials, script: Index, pc: u32) {
    let (sites, program) = (trials.sites(), trials.study.score.program);
    let own = program.routine_at(script, pc).map_or(&[][..], |routine| program.sites_in(&routine.sites));
    let own: Vec<_> = own.iter().filter(|site| code::registers_read(&site.code).next().is_some()).collect();
    for seed in 0..MOST_PLAYS {
        let Some(mut play) = trials.begin(seed).filter(|_| trials.steps > 0) else { return };
        let runs = |trials: &Trials| trials.study.seen.visits[script as usize][pc as usize];
        let before = runs(trials);
        while runs(trials) == before && play.route.moves.len() < MOST_MOVES && !play.has_failed {
            let nearby = trials.nearby(&play, &sites);
            trials.wander(&mut play, &nearby, 6);
        }
        // It goes to other values and back to those that made the statement run, or else only waits.
        let nearby = if seed % 2 == 1 && !own.is_empty() { own.clone() } else { trials.nearby(&play, &sites) };
        let away = if seed % 8 == 0 { Region::new() } else { trials.write(&mut play, &nearby) };
        let present = |input: Input| match input {
            Input::Register(index) => (input, 1 << play.game.value(trials.study.score.bank, index)),
            Input::Playing(_) => (input, 1),
        };
        let back = away.iter().map(|(input, _)| present(*input)).collect();
        let turns = [away, back].map(|region| trials.study.knowledge.unions.intern(vec![region]));
        let period = if seed % 8 == 0 || seed % 3 == 0 { 4 * PERIOD } else { PERIOD };
        if runs(trials) > before && repeat(trials, &mut play, turns, [if seed % 4 < 2 { 1 } else { period }, period]) {
            return;
        }
    }
}

/// Makes two moves in turn for as long as more piles up, and says whether that filled the engine.
fn repeat<'b>(trials: &mut Trials<'_, 'b>, play: &mut Play<'b>, turns: [Known; 2], frames: [u32; 2]) -> bool {
    let (first, start) = (play.game.conductor.count_all(), play.game.conductor.frame());
    let (mut most, mut idle, mut hurries) = (first, 0, true);
    while idle < IDLE_ROUNDS && trials.steps > 0 && !play.has_failed {
        // Once it is clear that they do not end, there is no need to wait between them.
        let is_sure = most >= first + PILE.0 && play.game.conductor.frame() - start >= PILE.1 * u64::from(RATE);
        hurries &= !is_sure || idle < 2;
        for (known, frames) in turns.into_iter().zip(frames) {
            trials.make(
                play,
                Move { known, call: None, length: Length::Frames(if is_sure && hurries { 2 } else { frames }) },
            );
        }
        let count = play.game.conductor.count_all();
        (most, idle) = if count > most { (count, 0) } else { (most, idle + 1) };
    }
    play.has_failed
}
