//! The longest quantum that a bank can cause, and the interpreter beside Lua.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use dalsegno::{Config, EventKind};
use dalsegno_bench::{print_table, race, timed};

use crate::RATE;
use crate::engine::{Bank, Game, build_files, wav};
use crate::goals::Goals;

const QUANTUM: usize = 128;
/// Each of the first quanta counts at its best of several plays.
const QUANTA: usize = 100;
const PLAYS: usize = 5;
const TURNS: usize = 1_000_000;

const PROJECT: &str = "[bank]\nvoices = 256\nmusic_voices = 256
    [instruments.tone]\nprogram = 0\nzones = [{ sample = 'tone.wav', root = 60, loop = true }]
    [sequences.notes]\nmidi = 'notes.mid'\n[sequences.controllers]\nmidi = 'controllers.mid'
    [sounds.counter]\nscript = 'counter.dsg'\npolyphony = 0
    [sounds.chain]\nsamples = ['tiny.wav']\nchain = true\npolyphony = 0";
const COUNTER: &str = "var n = 0\nloop 100\nloop 10000\nset n n + 1\nloop end\nwait 1 ms\nloop end\nemit done";

/// A MIDI file of messages, each with the ticks before it. A tick is about a millisecond.
fn midi(messages: impl Iterator<Item = [u8; 4]>) -> Vec<u8> {
    let track: Vec<u8> = messages.flatten().chain([127, 0xff, 0x2f, 0]).collect();
    [&b"MThd\0\0\0\x06\0\0\0\x01\x01\xe0MTrk"[..], &(track.len() as u32).to_be_bytes(), &track].concat()
}

fn bank() -> Result<Bank> {
    let key = |count: usize| 30 + (count % 60) as u8;
    let notes = (0..50_000).flat_map(|it| [[0, 0x80, key(it), 0], [u8::from(it % 200 == 199), 0x90, key(it), 100]]);
    let held = (0..240).map(|it| [0, 0x90 + (it / 60) as u8, key(it), 100]);
    let moves = (0..50_000).map(|it| [u8::from(it % 200 == 199), 0xb0 + (it % 4) as u8, 1, key(it / 4)]);
    let tone = |frames| wav(1, RATE, (0..frames).map(|frame: i32| (frame % 200 * 50 - 5000) as i16));
    build_files(
        "deadline",
        &[
            ("dalsegno.toml", PROJECT.as_bytes()),
            ("counter.dsg", COUNTER.as_bytes()),
            ("notes.mid", &midi(notes)),
            ("controllers.mid", &midi(held.chain(moves))),
            ("tone.wav", &tone(4000)?),
            ("tiny.wav", &tone(2)?),
        ],
    )
}

/// Starts a sequence or, given a count, so many of a sound.
fn begin(bank: &Bank, name: &str, sounds: usize) -> Result<Game> {
    let game = Game::new(&Config::default(), bank)?;
    match sounds {
        0 => game.engine.start(name)?,
        _ => (0..sounds).try_for_each(|_| game.engine.play(name).map(drop))?,
    }
    Ok(game)
}

fn quantum(game: &mut Game) -> f64 {
    timed(|| game.renderer.render(&mut [0.0; 2 * QUANTUM]))
}

fn count(bank: &Bank) -> Result<f64> {
    let (mut game, mut time) = (begin(bank, "counter", 1)?, 0.0);
    while !std::iter::from_fn(|| game.engine.poll()).any(|event| event.kind == EventKind::Emit) {
        time += quantum(&mut game);
        ensure!(time < 10.0, "the counter never finished");
    }
    Ok(time)
}

fn count_in_lua() -> Result<f64> {
    let program = format!("local t, n = os.clock(), 0 for _ = 1, {TURNS} do n = n + 1 end print(os.clock() - t)");
    let output = Command::new("lua5.4").args(["-e", &program]).output();
    Ok(String::from_utf8(output.context("Lua is left out. To get it:\n  apt install lua5.4\n")?.stdout)?
        .trim()
        .parse()?)
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let (bank, mut rows) = (bank()?, Vec::new());
    for (work, name, sounds) in [
        ("64 scripts that count", "counter", 64),
        ("200 notes a millisecond", "notes", 0),
        ("200 controllers a millisecond, on 240 notes", "controllers", 0),
        ("200 chains of two-frame samples", "chain", 200),
    ] {
        let mut best = [f64::INFINITY; QUANTA];
        for _ in 0..PLAYS {
            let mut game = begin(&bank, name, sounds)?;
            best.iter_mut().for_each(|best| *best = best.min(quantum(&mut game)));
        }
        let shares = best.map(|time| 100.0 * time * f64::from(RATE) / QUANTUM as f64);
        let (mean, worst) = (shares.iter().sum::<f64>() / QUANTA as f64, shares.into_iter().fold(0.0, f64::max));
        rows.push(vec![work.to_owned(), format!("{mean:.0}"), format!("{worst:.0}")]);
        goals.at_most(&format!("{work}: % of the worst quantum's time"), 100.0, worst);
    }
    print_table("The deadline", &["% of a quantum's time", "Mean", "Worst"], &rows);

    count(&bank)?;
    let has_lua = count_in_lua().inspect_err(|error| eprintln!("{error:#}")).is_ok();
    let mut contenders: [&dyn Fn() -> Result<f64>; 2] = [&|| count(&bank), &count_in_lua];
    let contenders = contenders[..1 + usize::from(has_lua)].iter_mut().map(|it| || it().expect("it worked before"));
    let times = race(20, &mut contenders.collect::<Vec<_>>());
    let row = |(name, time): (&str, &f64)| vec![name.to_owned(), format!("{:.1}", time * 1e9 / TURNS as f64)];
    print_table(
        "A counting loop",
        &["", "ns a turn"],
        &["Dalsegno", "Lua 5.4"].into_iter().zip(&times).map(row).collect::<Vec<_>>(),
    );
    Ok(())
}
