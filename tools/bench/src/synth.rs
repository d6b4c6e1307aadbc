//! SYNTH: real MIDI files on a real sound font.

use std::path::Path;

use anyhow::{Result, ensure};
use dalsegno::{Quality, VectorUnit};
use dalsegno_bench::{print_table, timed};

use crate::engine::{Bank, Game, build, config};
use crate::goals::Goals;
use crate::peers::{fluidsynth, rustysynth};
use crate::{BLOCK, Player, RATE};

pub const FONT: &str = "/usr/share/sounds/sf2/TimGM6mb.sf2";
pub const FOLDER: &str = "/usr/share/games/openttd/baseset/openmsx";
pub const SONGS: [&str; 3] = ["tttheme2", "keep_on_rolling", "mosey_along_redfarn"];

/// A song's first minute is cut into slices, and each slice counts at its best of several passes.
const SLICES: usize = 225;
const BLOCKS: usize = 50;
const PASSES: usize = 3;

/// Starts a song, from its file or its bank, with effects on or off.
type Start = Box<dyn Fn(&Path, &Bank, bool) -> Result<Player>>;

fn ours(quality: Quality, unit: VectorUnit) -> Start {
    Box::new(move |_, bank, effects| {
        let mut config = config(quality, unit, 256);
        config.dry = !effects;
        let game = Game::new(&config, bank)?;
        game.engine.start("main")?;
        Ok(game.into_player())
    })
}

fn synths() -> Vec<(&'static str, Start)> {
    let mut synths = vec![
        ("Dalsegno, cubic", ours(Quality::Cubic, VectorUnit::Best)),
        ("Dalsegno, cubic, AVX2 only", ours(Quality::Cubic, VectorUnit::Avx2)),
        ("Dalsegno, cubic, SSE2 only", ours(Quality::Cubic, VectorUnit::Baseline)),
        ("Dalsegno, sinc", ours(Quality::Sinc, VectorUnit::Best)),
        ("Dalsegno, sinc, AVX2 only", ours(Quality::Sinc, VectorUnit::Avx2)),
        ("Dalsegno, sinc, SSE2 only", ours(Quality::Sinc, VectorUnit::Baseline)),
    ];
    match fluidsynth::load() {
        Ok(library) => {
            synths.push(("FluidSynth", Box::new(move |midi, _, on| fluidsynth::play(library, FONT, midi, on))))
        }
        Err(error) => eprintln!("{error:#}"),
    }
    match rustysynth::load() {
        Ok(library) => {
            synths.push(("rustysynth", Box::new(move |midi, _, on| rustysynth::play(library, FONT, midi, on))))
        }
        Err(error) => eprintln!("{error:#}"),
    }
    synths
}

/// For each synth, how many times faster than real time it plays a song, with effects off and on.
fn speeds(synths: &[(&str, Start)], song: &str) -> Result<Vec<[f64; 2]>> {
    let (midi, project) = (Path::new(FOLDER).join(song).with_extension("mid"), crate::engine::workspace("data/song"));
    std::fs::create_dir_all(&project)?;
    let text = format!("[bank]\nvoices = 256\nsoundfont = '{FONT}'\n[sequences.main]\nmidi = '{}'\n", midi.display());
    std::fs::write(project.join("dalsegno.toml"), text)?;
    let bank = build(&[project.as_ref()])?;

    let mut best = vec![[f64::INFINITY; SLICES]; 2 * synths.len()];
    let mut out = [0.0; 2 * BLOCK];
    for _ in 0..PASSES {
        let starts = synths.iter().flat_map(|(_, start)| [false, true].map(|effects| start(&midi, &bank, effects)));
        let mut players = starts.collect::<Result<Vec<_>>>()?;
        let mut heard = vec![false; players.len()];
        for slice in 0..SLICES {
            for ((player, best), heard) in players.iter_mut().zip(&mut best).zip(&mut heard) {
                best[slice] = best[slice].min(timed(|| (0..BLOCKS).for_each(|_| player(&mut out))));
                *heard |= out.iter().any(|value| value.abs() > 0.01);
            }
        }
        ensure!(!heard.contains(&false), "a synth played {song} as silence");
    }
    let speed =
        |slices: &[f64; SLICES]| (SLICES * BLOCKS * BLOCK) as f64 / f64::from(RATE) / slices.iter().sum::<f64>();
    Ok(best.chunks(2).map(|pair| [speed(&pair[0]), speed(&pair[1])]).collect())
}

pub fn run(goals: &mut Goals) -> Result<()> {
    if !Path::new(FONT).exists() || !Path::new(FOLDER).exists() {
        eprintln!("SYNTH is left out. For its files: sudo apt-get install timgm6mb-soundfont openttd-openmsx");
        return Ok(());
    }
    let synths = synths();
    let songs = SONGS.iter().map(|song| speeds(&synths, song)).collect::<Result<Vec<_>>>()?;
    let row = |(index, (name, _)): (usize, &(&str, Start))| {
        let cells = songs.iter().map(|song| format!("{:.0} / {:.0}", song[index][0], song[index][1]));
        std::iter::once(name.to_string()).chain(cells).collect()
    };
    let rows: Vec<_> = synths.iter().enumerate().map(row).collect();
    print_table("SYNTH", &[&["Times real time, effects off / on"][..], &SONGS].concat(), &rows);

    let find = |name: &str| synths.iter().position(|(synth, _)| *synth == name);
    for (ours, theirs, goal) in
        [("cubic", "FluidSynth", 6.0), ("cubic", "rustysynth", 4.0), ("sinc", "FluidSynth", 5.0)]
    {
        for (effects, state) in ["off", "on"].into_iter().enumerate() {
            let worst = find(&format!("Dalsegno, {ours}")).zip(find(theirs)).map(|(ours, theirs)| {
                songs.iter().map(|song| song[ours][effects] / song[theirs][effects]).fold(f64::INFINITY, f64::min)
            });
            goals.at_least(
                &format!("SYNTH, {ours}, effects {state}: times the speed of {theirs}, worst song"),
                goal,
                worst,
            );
        }
    }
    Ok(())
}
