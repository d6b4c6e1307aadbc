//! What a forecast of two seconds costs on each demo.

use std::path::Path;

use anyhow::{Context, Result};
use dalsegno::Config;
use dalsegno_bench::{print_table, timed};

use crate::engine::{Game, build};
use crate::goals::Goals;

const DEMOS: [&str; 5] = ["airfield", "circuit", "duel", "haunted", "jungle"];
/// It is asked for at so many places in the music, about a second apart, and each counts at its best of several tries.
const PLACES: usize = 30;
const TRIES: usize = 5;

/// Seconds for the quantum in which the renderer copies its state, and for playing that copy ahead.
fn ask(game: &mut Game) -> Result<[f64; 2]> {
    let forecast = game.engine.forecast(2.0)?;
    let copying = timed(|| game.renderer.render(&mut [0.0; 2 * 128]));
    let playing = timed(|| forecast.events().is_some());
    forecast.events().context("the forecast did not come")?;
    Ok([copying, playing])
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let (mut rows, mut worst) = (Vec::new(), 0.0_f64);
    for demo in DEMOS {
        let bank = build(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("../../soundbanks").join(demo).as_ref()])?;
        let (mut game, mut dearest) = (Game::new(&Config::default(), &bank)?, [0.0_f64; 2]);
        game.engine.start("main")?;
        for _ in 0..PLACES {
            game.pass(190);
            let tries = (0..TRIES).map(|_| ask(&mut game)).collect::<Result<Vec<_>>>()?;
            for (side, dearest) in dearest.iter_mut().enumerate() {
                *dearest = dearest.max(tries.iter().map(|times| times[side]).fold(f64::INFINITY, f64::min));
            }
        }
        worst = worst.max(dearest[1]);
        rows.push([demo.to_owned()].into_iter().chain(dearest.map(|time| format!("{:.0}", time * 1e6))).collect());
    }
    print_table("The forecast", &["µs, at the worst place", "The quantum that copies", "Playing ahead"], &rows);
    goals.at_most("A forecast of two seconds, in ms", 1.0, worst * 1e3);
    Ok(())
}
