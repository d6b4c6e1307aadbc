//! Measures attaching. `attach DALSEGNO PROJECT` takes the command and a project, which it copies.
//!
//! It times a save against a game that renders in real time, and then compares the render time with and without a tool.
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use dalsegno::{Config, Engine, ListenOptions, Renderer};
use dalsegno_format::name::NameId;
use dalsegno_live::{Attachment, News, Target};
use dalsegno_perform::Input;
use dalsegno_tests::*;

const BUFFER: usize = 512;
const SAVES: usize = 15;

fn main() {
    let [_, command, source] = &std::env::args().collect::<Vec<_>>()[..] else { panic!("give DALSEGNO and PROJECT") };
    let copy = |project: Project, file: &std::path::PathBuf| {
        project.file(file.strip_prefix(source).unwrap().to_str().unwrap(), std::fs::read(file).unwrap())
    };
    let project = files_in(Path::new(source), &[]).iter().fold(Project::empty(), copy);
    let toml = std::fs::read_to_string(project.path("dalsegno.toml")).unwrap();
    let project = with_probe(project, &toml, -40.0).wav("probe.wav", &probe(0));
    let built = project.build();
    std::fs::write(project.path("game.dsb"), built.bytes()).unwrap();
    println!("{source}: a bank of {} KiB", built.bytes().len() >> 10);
    let input = Input::built(source, &built.bank, &built.languages, None).unwrap();
    for emitters in [0, 100] {
        time_watching(&project, &input, emitters);
    }
    time_saves(project, &toml, command);
}

fn with_probe(project: Project, toml: &str, gain: f64) -> Project {
    let sound = "[sounds.probe]\nsamples = 'probe.wav'\nloop = true\nbus = 'probe'\npolyphony = 200";
    project.file("dalsegno.toml", format!("{toml}\n{sound}\n[buses.probe]\ngain = {gain:.1}\n"))
}

/// Ten seconds, each a decibel louder than the one before.
fn probe(step: usize) -> Audio {
    let gain = 10_f32.powf((step as f32 - SAVES as f32) / 20.0);
    mono(tone(1000.0, 10.0).channels[0].iter().map(|sample| sample * gain))
}

fn game(project: &Project) -> (Engine, Renderer) {
    let (engine, renderer) = Engine::new(&Config::default()).unwrap();
    engine.load(project.path("game.dsb")).unwrap();
    _ = engine.start("main");
    (engine, renderer)
}

fn listen(engine: &Engine, project: &Project) {
    let mut options = ListenOptions::default();
    options.folder = Some(project.path("games"));
    engine.listen(&options).unwrap();
}

/// From the end of the write to the first buffer in which the probe's bus is louder.
fn time_saves(mut project: Project, toml: &str, command: &str) {
    let ((engine, mut renderer), is_over) = (game(&project), AtomicBool::new(false));
    listen(&engine, &project);
    engine.play("probe").unwrap();
    let mut tool = Command::new(command);
    tool.arg("attach").arg(project.folder()).env("DALSEGNO_GAMES", project.path("games")).stderr(Stdio::piped());
    let mut tool = tool.spawn().unwrap();
    let said = std::io::BufRead::lines(std::io::BufReader::new(tool.stderr.take().unwrap()));
    let mut said = said.map(Result::unwrap);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let (mut due, mut samples) = (Instant::now(), [0.0; 2 * BUFFER]);
            while !is_over.load(Ordering::Relaxed) {
                renderer.render(&mut samples);
                due += Duration::from_secs_f64(BUFFER as f64 / RATE as f64);
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
            }
        });
        said.find(|line| line.starts_with("attached")).unwrap();
        for what in ["a fader", "ten seconds of audio"] {
            let (mut times, mut sent) = (Vec::new(), String::new());
            for step in 1..=SAVES {
                std::thread::sleep(Duration::from_millis(400));
                let level = || engine.meter("probe").unwrap().peak[0];
                let before = level();
                project = match what {
                    "a fader" => with_probe(project, toml, step as f64 - 40.0),
                    _ => project.wav("probe.wav", &probe(step)),
                };
                let saved = Instant::now();
                while level() < 1.06 * before {
                    assert!(saved.elapsed() < Duration::from_secs(60), "the save was never heard");
                    std::thread::sleep(Duration::from_millis(1));
                }
                times.push(saved.elapsed().as_millis());
                sent = said.find(|line| line.starts_with("sent")).unwrap();
            }
            times.sort_unstable();
            println!("{what}: heard after {} ms, {} at worst; {sent}", times[SAVES / 2], times[SAVES - 1]);
        }
        is_over.store(true, Ordering::Relaxed);
    });
    tool.kill().and_then(|()| tool.wait()).unwrap();
}

/// Two engines play the same by turns, and the window's looks are made at one. Each buffer counts with its best time.
fn time_watching(project: &Project, input: &Input, emitters: usize) {
    const BUFFERS: usize = 20 * RATE / BUFFER;
    let (mut best, mut voices) = (vec![[Duration::MAX; 2]; BUFFERS], 0);
    let names: Vec<_> = (0..emitters).map(|number| format!("bat{number}")).collect();
    for _ in 0..7 {
        let mut games = [game(project), game(project)];
        listen(&games[1].0, project);
        let target = Target { folder: Some(project.path("games")), ..Target::default() };
        let mut tool = Attachment::new(target, input.clone());
        assert!(matches!(tool.poll(Some(NameId::NONE))[..], [News::Attached(_), ..]));
        for (buffer, best) in best.iter_mut().enumerate() {
            if buffer % 3 == 0 {
                tool.poll(Some(NameId::NONE));
            }
            // The first after a wait finds the caches cold, so they take turns at that.
            for turn in [buffer % 2, 1 - buffer % 2] {
                let (engine, renderer) = &mut games[turn];
                for (number, name) in names.iter().enumerate() {
                    let angle = number as f32 + buffer as f32 / 100.0;
                    engine.move_emitter(name, [3.0 * angle.sin(), 0.0, 3.0 * angle.cos()]).unwrap();
                    (buffer == 0).then(|| engine.play_on("probe", name).unwrap());
                }
                let (mut samples, began) = ([0.0; 2 * BUFFER], Instant::now());
                renderer.render(&mut samples);
                best[turn] = best[turn].min(began.elapsed());
                while engine.poll().is_some() {}
                voices = voices.max(engine.stats().voices);
            }
        }
    }
    let [alone, watched] = [0, 1].map(|turn| best.iter().map(|best| best[turn].as_secs_f64()).sum::<f64>() / 20.0);
    let (more, [alone, watched]) = (100.0 * (watched / alone - 1.0), [alone, watched].map(|load| 1000.0 * load));
    println!("up to {voices} voices: {alone:.2} ms a second alone, {watched:.2} watched, {more:+.1}%");
}
