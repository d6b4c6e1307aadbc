//! SPACE: what a moving voice costs on headphones and on speakers, with the game's calls that move it.
//!
//! Neither mixer is given a velocity, so neither bends the pitch.

use anyhow::{Result, ensure};
use dalsegno::Layout::{Headphones, Stereo, Surround51};
use dalsegno::Quality::{Cubic, Sinc};
use dalsegno::{Config, Id, Position, VectorUnit};
use dalsegno_bench::{print_table, race};

use crate::engine::{Bank, Game, build_scene, config};
use crate::goals::Goals;
use crate::mix::time_block;
use crate::peers::openal;
use crate::scene::{Orbit, Scene};
use crate::{BLOCK, Player};

const ROUNDS: usize = 100;

fn play(config: &Config, bank: &Bank, voices: usize, mut orbit: Orbit) -> Result<Player> {
    let mut game = Game::new(config, bank)?;
    let emitters: Vec<_> = (0..voices).map(|voice| Id::of(&format!("e{voice}"))).collect();
    for (voice, &emitter) in emitters.iter().enumerate() {
        game.engine.move_emitter(emitter, [0.0, 0.0, -1.0])?;
        game.engine.play_on(&format!("v{voice}"), emitter)?;
        game.pass(1 + voice % 2);
    }
    game.pass(3);
    ensure!(game.engine.stats().voices as usize == voices, "not every voice is playing");
    let mut frames = vec![0.0; config.speakers.channels() * BLOCK];
    Ok(Box::new(move |out| {
        for (&emitter, &place) in emitters.iter().zip(orbit.moves()) {
            game.engine.move_emitter(emitter, Position::moving(place, [0.0; 3])).expect("a move is never refused");
        }
        game.renderer.render(&mut frames);
        out.copy_from_slice(&frames[..2 * BLOCK]);
    }))
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let scene = Scene::mix();
    let (bank, voices) = (build_scene(&scene, "pcm", "", &[])?, scene.voices.len());
    let (library, mut rows) = (openal::Library::load().inspect_err(|error| eprintln!("{error:#}")).ok(), Vec::new());
    for (speakers, name, tilt, goal) in [
        (Headphones, "headphones", 0.7, Some(2.0)),
        (Surround51, "5.1", 0.0, Some(4.0)),
        (Surround51, "5.1, with height", 0.7, None),
        (Stereo, "stereo", 0.0, None),
    ] {
        for (quality, kernel, theirs) in [(Cubic, "cubic", openal::CUBIC), (Sinc, "sinc", openal::SINC)] {
            let (mut config, orbit) = (config(quality, VectorUnit::Best, 256), Orbit::new(voices, tilt));
            config.speakers = speakers;
            let mut players = vec![play(&config, &bank, voices, orbit.clone())?];
            players.extend(library.as_ref().map(|it| it.play(&scene, theirs, speakers, Some(orbit))).transpose()?);
            let times = race(
                ROUNDS,
                &mut players.iter_mut().map(|it| || time_block(it, 2 * Orbit::BLOCKS)).collect::<Vec<_>>(),
            );
            let ratio = times.get(1).map(|theirs| theirs / times[0]);
            let cost = |time: Option<&f64>| time.map(|time| format!("{:.2}", time * 1e9 / (BLOCK * voices) as f64));
            let cells = [cost(times.first()), cost(times.get(1)), ratio.map(|ratio| format!("{ratio:.1}"))];
            rows.push([format!("{name}, {kernel}")].into_iter().chain(cells.map(Option::unwrap_or_default)).collect());
            if let Some(goal) = goal {
                goals.at_least(&format!("SPACE, {name}, {kernel}: times the speed of OpenAL Soft"), goal, ratio);
            }
        }
    }
    print_table("SPACE", &["ns a voice-frame", "Dalsegno", "OpenAL Soft", "Times its speed"], &rows);
    Ok(())
}
