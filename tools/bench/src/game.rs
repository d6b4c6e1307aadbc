//! GAME: a real game's load, with the game's calls and the reading of its streams.

use std::fmt::Write;

use anyhow::{Result, ensure};
use dalsegno::Quality::{Cubic, Sinc};
use dalsegno::{Id, Position, Quality, VectorUnit};
use dalsegno_bench::{print_table, race};

use crate::engine::{Bank, Game, build_files, config, wav};
use crate::goals::Goals;
use crate::mix::time_block;
use crate::peers::{kira, openal};
use crate::scene::{Orbit, SAMPLE_RATE, Scene};
use crate::world::{self, BANDS, EMITTERS, REACH, SEND, STEMS, World};
use crate::{BLOCK, Player, RATE};

const ROUNDS: usize = 40;
/// Long enough to hold a fair share of the starts and of the streams' reading.
const BLOCKS: usize = 16 * Orbit::BLOCKS;

fn bank(scene: &Scene) -> Result<Bank> {
    let bands =
        BANDS.map(|(hz, gain)| format!("{{ type = 'bell', name = 'at{hz}', hz = {hz}, gain = {gain} }}")).join(", ");
    let stems = (0..STEMS).map(|stem| format!("stem{stem} = 'stem{stem}.wav'")).collect::<Vec<_>>().join(", ");
    let distance = format!("distance = {{ near = {}, far = {}, lowpass = 2000 }}", REACH[0], REACH[1]);
    let mut project = format!(
        "[bank]\nvoices = 256\n\
         [buses.room0]\neffects = [{{ type = 'reverb', preset = 'hall' }}]\n\
         [buses.room1]\neffects = [{{ type = 'reverb', preset = 'cave' }}]\n\
         [buses.music]\neffects = [{bands}, {{ type = 'compressor', threshold = -30.0, ratio = 4.0 }}]\n\
         [samples.'stem*.wav']\ncodec = 'stream'\n\
         [sequences.main]\ntempo = 120\nbars = 4\nloop = true\nstems = {{ {stems} }}\n\
         [sounds.shot]\nsamples = 'shot.wav'\npolyphony = 0\n{distance}\n"
    );
    for (index, voice) in scene.voices[..EMITTERS].iter().enumerate() {
        let (semitones, decibels) = (12.0 * voice.pitch.log2(), 20.0 * voice.gain.log10());
        writeln!(project, "[sounds.v{index}]\nsamples = '{}.wav'\nloop = true\n{distance}", voice.sample)?;
        writeln!(project, "pitch = {semitones:?}\ngain = {decibels:?}")?;
    }
    let mut files = vec![
        ("dalsegno.toml".into(), project.into_bytes()),
        ("shot.wav".into(), wav(1, SAMPLE_RATE, world::shot(scene))?),
    ];
    for (index, sample) in scene.samples.iter().enumerate() {
        files.push((format!("{index}.wav"), wav(1, SAMPLE_RATE, sample.iter().copied())?));
    }
    for stem in 0..STEMS {
        // Stems that were alike would be stored once.
        let samples = world::stem(scene).into_iter().map(|sample| sample + stem as i16);
        files.push((format!("stem{stem}.wav"), wav(2, SAMPLE_RATE, samples)?));
    }
    build_files("game", &files.iter().map(|(name, bytes): &(String, _)| (&**name, &**bytes)).collect::<Vec<_>>())
}

fn play(quality: Quality, bank: &Bank, mut world: World) -> Result<Player> {
    let mut config = config(quality, VectorUnit::Best, 256);
    // So the streams are read on the thread that is timed.
    (config.pumped, config.offline) = (true, true);
    let mut game = Game::new(&config, bank)?;
    let emitters: Vec<_> = (0..EMITTERS).map(|emitter| Id::of(&format!("e{emitter}"))).collect();
    game.engine.start("main")?;
    for (index, (&emitter, &[at, _])) in emitters.iter().zip(world.start()).enumerate() {
        game.engine.move_emitter(emitter, at)?;
        game.engine.send(emitter, &format!("room{}", index % 2), SEND)?;
        game.engine.play_on(&format!("v{index}"), emitter)?;
        game.pass(1 + index % 2);
    }
    ensure!(game.engine.stats().voices as usize == EMITTERS + STEMS, "not every voice is playing");
    let (shot, mut event) = (Id::of("shot"), dalsegno::Event::default());
    Ok(Box::new(move |out| {
        if let Some(frame) = world.frame() {
            for (&emitter, &[at, velocity]) in emitters.iter().zip(frame.bodies) {
                game.engine.move_emitter(emitter, Position::moving(at, velocity)).expect("a move is never refused");
            }
            frame.shot.map(|at| game.engine.play_on(shot, emitters[at]).expect("there is room"));
            game.engine.pump();
            while game.engine.poll_into(&mut event) {}
        }
        game.renderer.render(out);
    }))
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let (scene, world) = (Scene::mix(), World::new());
    let bank = bank(&scene)?;
    let mut mixers = vec![
        ("Dalsegno, cubic", play(Cubic, &bank, world.clone())?),
        ("Dalsegno, sinc", play(Sinc, &bank, world.clone())?),
        ("kira, cubic", kira::game::play(&scene, world.clone())?),
    ];
    if let Ok(library) = openal::Library::load().inspect_err(|error| eprintln!("{error:#}")) {
        for (name, resampler) in [("OpenAL Soft, cubic", openal::CUBIC), ("OpenAL Soft, sinc", openal::SINC)] {
            mixers.push((name, openal::game::play(&library, &scene, resampler, world.clone())?));
        }
    }
    for (name, player) in &mut mixers {
        // A second, by when the shots have piled up.
        let mut out = [0.0; 2 * BLOCK];
        (0..RATE as usize / BLOCK).for_each(|_| player(&mut out));
        ensure!(out.iter().any(|sample| sample.abs() > 0.01), "{name} is not playing");
    }
    let times = race(ROUNDS, &mut mixers.iter_mut().map(|(_, it)| || time_block(it, BLOCKS)).collect::<Vec<_>>());
    let percent = |time: f64| format!("{:.2}", 100.0 * time * f64::from(RATE) / BLOCK as f64);
    let rows: Vec<_> =
        mixers.iter().zip(&times).map(|((name, _), time)| vec![name.to_string(), percent(*time)]).collect();
    print_table("GAME", &["Mixer", "% of a core"], &rows);

    let time = |name: String| mixers.iter().position(|mixer| mixer.0 == name).map(|index| times[index]);
    for (kernel, peer, goal) in [("cubic", "OpenAL Soft", 4.0), ("sinc", "OpenAL Soft", 4.0), ("cubic", "kira", 8.0)] {
        let ratio = time(format!("{peer}, {kernel}")).zip(time(format!("Dalsegno, {kernel}")));
        goals.at_least(
            &format!("GAME, {kernel}: times the speed of {peer}"),
            goal,
            ratio.map(|(theirs, ours)| theirs / ours),
        );
    }
    Ok(())
}
