//! How the engine's cost moves with its load: few voices and many, silent ones, idle scripts, and a sudden burst.

use std::fmt::Write;

use anyhow::{Result, ensure};
use dalsegno::{Id, Quality, VectorUnit};
use dalsegno_bench::{print_table, race, timed};

use crate::BLOCK;
use crate::engine::{Bank, Game, build_scene, config};
use crate::goals::Goals;
use crate::mix::time_block;
use crate::scene::Scene;

const ROUNDS: usize = 150;
const QUANTUM: usize = 128;
const COUNTS: [usize; 5] = [16, 64, 256, 1024, 4096];
const VIRTUAL: u32 = 10_000;
const HANDLERS: usize = 1000;

/// Gives the seconds that one quantum takes.
type Contender = Box<dyn FnMut() -> f64>;

/// MIX's bank, with a sequence to jump in and another that only listens.
fn bank(scene: &Scene) -> Result<Bank> {
    let (mut project, mut handlers) = ("[registers]\nheard = { out = true }\n".to_owned(), String::new());
    for handler in 0..HANDLERS {
        writeln!(handlers, "when r{} > {} do set heard 1", handler % 100, 10 + handler / 100)?;
    }
    (0..100).try_for_each(|register| writeln!(project, "r{register} = {{ default = 0 }}"))?;
    for (name, stems) in [("main", "stems = { bed = '0.wav' }"), ("listener", "")] {
        writeln!(project, "[sequences.{name}]\ntempo = 120\nbars = 4\nloop = true\nscript = '{name}.dsg'\n{stems}")?;
    }
    build_scene(scene, "pcm", &project, &[("main.dsg", "at 1:3\nlabel middle\n"), ("listener.dsg", &handlers)])
}

fn steady(game: Game, blocks: usize) -> Contender {
    let mut player = game.into_player();
    Box::new(move || time_block(&mut player, blocks) * QUANTUM as f64 / BLOCK as f64)
}

/// Loops on an emitter that is out of earshot.
fn virtual_voices(quality: Quality, bank: &Bank) -> Result<Contender> {
    let mut config = config(quality, VectorUnit::Best, 256);
    config.sounds = VIRTUAL;
    let mut game = Game::new(&config, bank)?;
    game.engine.move_emitter("far", [1e5, 0.0, 0.0])?;
    for sound in 0..VIRTUAL {
        game.engine.play_on(&format!("v{}", sound % 256), "far")?;
        game.pass(usize::from(sound % 100 == 99));
    }
    game.pass(100);
    let stats = game.engine.stats();
    ensure!((stats.voices, stats.virtual_voices) == (0, VIRTUAL), "the voices are not all virtual: {stats:?}");
    Ok(steady(game, 64))
}

/// The quantum in which a bank is replaced, the music jumps and 256 sounds start.
fn burst(quality: Quality, bank: &Bank) -> Result<Contender> {
    let (mut game, bank) = (Game::new(&config(quality, VectorUnit::Best, 264), bank)?, bank.clone());
    let sounds: Vec<_> = (0..256).map(|voice| Id::of(&format!("v{voice}"))).collect();
    game.engine.start("main")?;
    let mut once = move || -> Result<f64> {
        game.pass(20);
        game.engine.load_bytes(bank.clone())?;
        game.engine.goto("main", "middle")?;
        let playing = sounds.iter().map(|&sound| game.engine.play(sound)).collect::<Result<Vec<_>, _>>()?;
        let mut out = [0.0; 2 * QUANTUM];
        let time = timed(|| game.renderer.render(&mut out));
        ensure!(game.engine.stats().voices >= 256, "the burst did not fit one quantum: {:?}", game.engine.stats());
        playing.into_iter().for_each(|sound| game.engine.stop(sound));
        Ok(time)
    };
    once()?;
    // Like the steady cases, it runs once untimed.
    Ok(Box::new(move || once().and_then(|_| once()).expect("it worked the first time")))
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let scene = Scene::mix();
    let bank = bank(&scene)?;
    let kernels = [(Quality::Sinc, "sinc"), (Quality::Cubic, "cubic")];
    let mut names: Vec<_> = COUNTS.iter().map(|count| format!("{count} voices")).collect();
    names.extend(["10,000 virtual voices", "The worst quantum", "Idle", "1,000 waiting handlers"].map(String::from));

    let mut contenders = Vec::new();
    for (quality, _) in kernels {
        for count in COUNTS {
            let game = Game::playing(&config(quality, VectorUnit::Best, count as u32), &bank, &scene, count)?;
            contenders.push(steady(game, (1024 / count).max(1)));
        }
        contenders.extend([virtual_voices(quality, &bank)?, burst(quality, &bank)?]);
        for listens in [false, true] {
            let mut game = Game::new(&config(quality, VectorUnit::Best, 256), &bank)?;
            if listens {
                game.engine.start("listener")?;
            }
            game.pass(10);
            ensure!(game.engine.stats().players == u32::from(listens), "the listener is not running");
            contenders.push(steady(game, 400));
        }
    }
    let times = race(ROUNDS, &mut contenders);
    let columns: Vec<_> = times.chunks(names.len()).collect();
    let row = |(index, name): (usize, &String)| {
        std::iter::once(name.clone()).chain(columns.iter().map(|times| format!("{:.2}", times[index] * 1e6))).collect()
    };
    print_table("Load", &["µs a quantum", "sinc", "cubic"], &names.iter().enumerate().map(row).collect::<Vec<_>>());

    for ((_, kernel), times) in kernels.into_iter().zip(columns) {
        let (voice, others) = (times[2] / 256.0, &times[COUNTS.len()..]);
        let dearest = COUNTS.iter().zip(times).map(|(&count, time)| time / count as f64).fold(0.0, f64::max);
        goals.at_most(&format!("A voice among 16 to 4,096, over one among 256 ({kernel})"), 1.5, dearest / voice);
        goals.at_most(&format!("10,000 virtual voices, in real voices ({kernel})"), 256.0, others[0] / voice);
        goals.at_most(
            &format!("The worst quantum, in steady quanta of 256 voices ({kernel})"),
            4.0,
            others[1] / times[2],
        );
        goals.at_most(&format!("Idle, in voices ({kernel})"), 4.0, others[2] / voice);
        goals.at_most(&format!("1,000 waiting handlers, in voices ({kernel})"), 4.0, others[3] / voice);
    }
    Ok(())
}
