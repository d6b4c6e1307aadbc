//! Measures the engine through its public API, beside its peers, and prints the tables of docs/performance.md.
//!
//! With arguments it runs only the parts of those names.

mod deadline;
mod ears;
mod engine;
mod forecast;
mod game;
mod goals;
mod memory;
mod mix;
mod peers;
mod scale;
mod scene;
mod space;
mod stretch;
mod synth;
mod whole;
mod world;

use anyhow::{Result, bail};

use crate::goals::Goals;

const RATE: u32 = 48_000;

/// Frames in each call to a mixer.
const BLOCK: usize = 256;

/// Fills a block of stereo.
type Player = Box<dyn FnMut(&mut [f32; 2 * BLOCK])>;

/// Prints its tables, and adds its rows to the goals.
type Part = fn(&mut Goals) -> Result<()>;

fn main() -> Result<()> {
    let parts: [(&str, Part); 10] = [
        ("mix", mix::run),
        ("synth", synth::run),
        ("whole", whole::run),
        ("game", game::run),
        ("scale", scale::run),
        ("deadline", deadline::run),
        ("space", space::run),
        ("ears", ears::run),
        ("stretch", stretch::run),
        ("forecast", forecast::run),
    ];
    let asked: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = asked.iter().find(|name| parts.iter().all(|(part, _)| part != name)) {
        bail!("there is no part called `{unknown}`; there are {}", parts.map(|(part, _)| part).join(", "));
    }
    let mut goals = Goals::default();
    // The first engine also builds the tables that all share, so it is the one to weigh.
    memory::run(&mut goals)?;
    for (_, run) in parts.into_iter().filter(|(part, _)| asked.is_empty() || asked.iter().any(|name| name == part)) {
        run(&mut goals)?;
    }
    goals.print();
    Ok(())
}
