//! Scripts, timelines, banks and saves, all against one small project that uses every table.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use assert_no_alloc::assert_no_alloc;
use dalsegno::{Config, Engine, Renderer};
use dalsegno_author::build::{self, Built};
use dalsegno_format::bank::Bank;
use dalsegno_format::container::reseal;
use dalsegno_media::text;
use dalsegno_perform::{Input, Timeline};

use super::{Target, names_a_path};
use crate::{Audio, Midi, Options, Project, noise, peak, shown};

/// The lowest, so that a few thousand frames cover some bars.
const RATE: u32 = 8000;

/// Unlike the mixer's quantum.
const BLOCK: usize = 97;

const PROJECT: &str = r#"
    lists.areas = ["stems", "fill"]
    curves.tension = [[0, 0], [4, 90]]
    pitchmaps.dread = { root = "C", scale = "diminished" }
    buses.cave = { parent = "sfx", lowpass = 2000, reverb = 0.2 }
    snapshots.under.sfx = { gain = -6.0, lowpass = 800 }
    transitions = [{ from = "stems", to = "*", on = "beat", via = "fill" }]

    [registers]
    enemies = {}
    place = { values = { field = 0, cave = 1 } }
    beats = { out = true }
    rpm = { local = true, smooth = 0.05 }
    pedal = { controller = 64, smooth = 0.1 }

    [samples]
    "packed.wav".codec = "adpcm"
    "plain.wav".root = 72
    "long.wav".codec = "stream"

    [sounds]
    hit = { samples = ["plain.wav", "packed.wav"], polyphony = 2, gain = [-6.0, 0.0], bus = "cave" }
    engine = { samples = "plain.wav", loop = true, script = "engine.dsg", layers = "coin", fade_in = 0.01, tail = "coin" }
    coin = { samples = "plain.wav", tune = "scale", offset = [0.0, 0.01] }

    [instruments]
    lead = { program = 0, zones = [{ sample = "packed.wav", root = 60, loop = true }] }

    [sequences]
    main = { midi = "main.mid", script = "main.dsg", loop = true }
    fill = { midi = "fill.mid" }
    stems = { tempo = 480, bars = 1, pickup = 1, loop = true, stems = { a = "long.wav", b = "plain.wav" } }
"#;

fn project(script: &[u8]) -> Project {
    let short = |frames| Audio { rate: 2000.0, looped: Some(28..84), ..noise(1, frames) };
    let lead = Midi::new().tempo(0.0, 480.0).track("lead", 1).control(0.0, 64, 127).bend(1.0, 900);
    Project::new(PROJECT)
        .wav("plain.wav", &short(100))
        .wav("packed.wav", &short(100))
        .wav("long.wav", &short(700))
        .midi("main.mid", &lead.notes(0.0, 1.0, [60, 64, 67, 72, 60]).marker(2.0, "middle"))
        .midi("fill.mid", &Midi::new().tempo(0.0, 480.0).note(0.0, 1.0, 48))
        .file("engine.dsg", "bind pitch to rpm * 10 over 50 ms")
        .file("main.dsg", script)
}

pub(super) static BANK: LazyLock<Vec<u8>> = LazyLock::new(|| bank_seeds().swap_remove(1));

/// Builds a project whose files each parse. It may be refused, but never for making a bank that is not valid.
pub(super) fn build(project: &Project) -> Option<Built> {
    let outcome = build::build(project.folder(), &build::Options::default());
    let errors = outcome.as_ref().err().map(|errors| shown(errors)).unwrap_or_default();
    assert!(!errors.contains("no valid bank"), "{errors}");
    outcome.ok()
}

/// An engine with one bank.
pub(super) struct Game {
    pub(super) engine: Engine,
    renderer: Renderer,
    peak: f32,
}

impl Game {
    pub(super) fn new(bank: &[u8]) -> Option<Self> {
        let mut config = Config::default();
        (config.rate, config.offline, config.streams) = (RATE, true, 2);
        (config.voices, config.sounds, config.emitters, config.queue) = (16, 16, 4, 64);
        let (engine, renderer) = Engine::new(&config).unwrap();
        engine.load_bytes(bank.to_vec()).ok()?;
        Some(Self { engine, renderer, peak: 0.0 })
    }

    pub(super) fn render(&mut self, blocks: usize) -> f32 {
        let mut block = [0.0; 2 * BLOCK];
        for _ in 0..blocks {
            assert_no_alloc(|| self.renderer.render(&mut block));
            assert!(block.iter().all(|sample| sample.abs() <= 1.0), "a sample is past full scale, or not a number");
            self.peak = self.peak.max(peak(&block));
        }
        while self.engine.poll().is_some() {}
        self.peak
    }

    fn save(&mut self) -> Option<Vec<u8>> {
        let pending = self.engine.save().ok()?;
        self.render(2);
        pending.wait(Duration::ZERO).map(<[u8]>::to_vec)
    }

    /// Starts what a bank has, changes every register, saves and restores, and stops.
    pub(super) fn play(built: &Built, blocks: usize) -> Option<f32> {
        Self::play_file(&built.bank, built.bytes(), blocks)
    }

    fn play_file(bank: &Bank, file: &[u8], blocks: usize) -> Option<f32> {
        let mut game = Self::new(file)?;
        let players = || bank.players.iter().map(|it| &it.name).chain(bank.sequences.iter().map(|it| &it.name)).take(4);
        players().for_each(|name| _ = game.engine.start(name.text()));
        bank.sounds.iter().take(4).for_each(|sound| _ = game.engine.play(sound.name.text()));
        bank.snapshots.iter().take(2).for_each(|it| _ = game.engine.snapshot(it.name.text(), Duration::ZERO));
        game.render(blocks);
        bank.registers.iter().take(8).for_each(|register| game.engine.set(register.name.text(), 100));
        game.render(blocks);
        if let Some(save) = game.save() {
            game.engine.restore(&save).unwrap();
        }
        players().for_each(|name| game.engine.stop(name.text()));
        Some(game.render(4))
    }
}

pub fn language(bytes: &[u8]) -> Option<f32> {
    Game::play(&build(&project(bytes))?, 40)
}

pub fn timeline(bytes: &[u8]) -> Option<f32> {
    let text = text::decode(bytes);
    let timeline = Timeline::parse("a.timeline", &text).inspect_err(|errors| drop(shown(errors))).ok()?;
    if text::tidy(&text).to_lowercase().contains("load") && names_a_path(bytes) {
        return None;
    }
    let options = Options {
        timeline: Some(timeline),
        seconds: Some(0.8),
        rate: Some(RATE),
        block: Some(BLOCK),
        guard: Some(|render| assert_no_alloc(render)),
        ..Options::default()
    };
    let rendered = dalsegno_perform::render(&Input::bytes("a.dsb", BANK.clone()).unwrap(), &options);
    Some(peak(&rendered.inspect_err(|errors| drop(shown(errors))).ok()?.samples))
}

fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    reseal(&mut file);
    file
}

pub fn bank(bytes: &[u8]) -> Option<f32> {
    let file = resealed(bytes);
    let (from_reader, from_memory) =
        (Bank::read(std::io::Cursor::new(&file)), Bank::from_bytes(Arc::new(file.clone())));
    assert!(from_reader.is_ok() || from_memory.is_err());
    Game::play_file(&from_memory.ok()?, &file, 25)
}

pub fn save(bytes: &[u8]) -> Option<f32> {
    let file = resealed(bytes);
    dalsegno_format::save::Save::from_bytes(&file).ok()?;
    let mut game = Game::new(&BANK).unwrap();
    game.engine.restore(&file).ok()?;
    game.render(30);
    game.save();
    game.engine.stop("main");
    Some(game.render(4))
}

pub fn bank_seeds() -> Vec<Vec<u8>> {
    Target::named("language").seeds().iter().map(|script| project(script).build().bytes().to_vec()).collect()
}

pub fn save_seeds() -> Vec<Vec<u8>> {
    let mut game = Game::new(&BANK).unwrap();
    for player in ["main", "stems"] {
        game.engine.start(player).unwrap();
    }
    game.engine.play_on("engine", "car").unwrap();
    game.engine.snapshot("under", Duration::from_secs(1)).unwrap();
    let save_later = |blocks| {
        game.render(blocks);
        game.engine.set("enemies", 2);
        game.save().unwrap()
    };
    [1, 25, 20].map(save_later).into()
}
