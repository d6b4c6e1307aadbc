//! Dalsegno as a game uses it: the command line builds a bank, and the public API plays it.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dalsegno::{Config, Engine, Quality, Renderer, VectorUnit};

use crate::scene::{SAMPLE_RATE, Scene};
use crate::{BLOCK, Player, RATE};

pub type Bank = Arc<[u8]>;

/// A place under the benchmarks' own target folder.
pub fn workspace(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join(name)
}

/// Runs `dalsegno build`, from this checkout unless the variable `DALSEGNO` names a binary.
pub fn build(arguments: &[&OsStr]) -> Result<Bank> {
    let mut command = std::env::var_os("DALSEGNO").map(Command::new).unwrap_or_else(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).args([
            "run",
            "-q",
            "-p",
            "dalsegno-cli",
            "--",
        ]);
        cargo
    });
    std::fs::create_dir_all(workspace("data"))?;
    let bank = workspace("data/bank.dsb");
    let output = command.arg("build").args(arguments).arg("-o").arg(&bank).output().context("cannot run dalsegno")?;
    ensure!(output.status.success(), "dalsegno build failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(std::fs::read(bank)?.into())
}

/// Writes a project's files into a folder of this name, and builds it.
pub fn build_files(name: &str, files: &[(&str, &[u8])]) -> Result<Bank> {
    let folder = workspace("data").join(name);
    std::fs::create_dir_all(&folder)?;
    files.iter().try_for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes))?;
    build(&[folder.as_ref()])
}

/// A 16-bit WAV file of interleaved samples.
pub fn wav(channels: u16, sample_rate: u32, samples: impl IntoIterator<Item = i16>) -> Result<Vec<u8>> {
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut file = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec)?;
    samples.into_iter().try_for_each(|sample| writer.write_sample(sample))?;
    writer.finalize()?;
    Ok(file.into_inner())
}

/// A scene as a bank with a sound for each voice, `v0` and on. `more` is added to the project file, beside `files`.
pub fn build_scene(scene: &Scene, codec: &str, more: &str, files: &[(&str, &str)]) -> Result<Bank> {
    let samples = scene.samples.iter().map(|sample| wav(1, SAMPLE_RATE, sample.iter().copied()));
    let samples: Vec<_> = (0..).map(|index| format!("{index}.wav")).zip(samples.collect::<Result<Vec<_>>>()?).collect();
    let mut project = format!("[bank]\nname = 'bench'\nvoices = 4096\nmusic_voices = 0\n{more}\n");
    writeln!(project, "[samples.'*.wav']\ncodec = '{codec}'\nloop = true")?;
    for (index, voice) in scene.voices.iter().enumerate() {
        let (semitones, decibels) = (12.0 * voice.pitch.log2(), 20.0 * voice.gain.log10());
        writeln!(project, "[sounds.v{index}]\nsamples = ['{}.wav']\nloop = true\npolyphony = 0", voice.sample)?;
        writeln!(project, "pitch = {semitones:?}\ngain = {decibels:?}\npan = {:?}", voice.pan)?;
    }
    let texts = files.iter().copied().chain([("dalsegno.toml", &*project)]).map(|(name, text)| (name, text.as_bytes()));
    build_files(scene.name, &texts.chain(samples.iter().map(|(name, wav)| (&**name, &**wav))).collect::<Vec<_>>())
}

pub fn config(quality: Quality, vector_unit: VectorUnit, voices: u32) -> Config {
    let mut config = Config::default();
    (config.rate, config.quality, config.vector_unit) = (RATE, Some(quality), vector_unit);
    (config.voices, config.sounds) = (voices.max(256), config.sounds.max(voices));
    config
}

/// An engine with a bank in it.
pub struct Game {
    pub engine: Engine,
    pub renderer: Renderer,
}

impl Game {
    pub fn new(config: &Config, bank: &Bank) -> Result<Self> {
        let (engine, renderer) = Engine::new(config)?;
        engine.load_bytes(bank.clone())?;
        Ok(Self { engine, renderer })
    }

    /// Renders some blocks, and takes their events as a game would.
    pub fn pass(&mut self, blocks: usize) {
        for _ in 0..blocks {
            self.renderer.render(&mut [0.0; 8 * BLOCK][..self.renderer.channels() * BLOCK]);
            while self.engine.poll().is_some() {}
        }
    }

    /// Plays `count` of a scene's voices, going round them again if need be.
    pub fn playing(config: &Config, bank: &Bank, scene: &Scene, count: usize) -> Result<Self> {
        let mut game = Self::new(config, bank)?;
        // A sound has no offset to set, so the voices start at different times, over two seconds.
        for slot in 0..256 {
            for voice in (slot..count).step_by(256) {
                game.engine.play(&format!("v{}", (voice + 37 * (voice / 256)) % scene.voices.len()))?;
            }
            game.pass(if slot < count { 1 + slot % 2 } else { 0 });
        }
        let heard = game.engine.stats().voices;
        ensure!(heard as usize == count, "{heard} voices are playing, and not {count}");
        Ok(game)
    }

    pub fn into_player(self) -> Player {
        let mut game = Box::new(self);
        Box::new(move |out| Self::render(&mut game, out))
    }

    fn render(&mut self, out: &mut [f32]) {
        self.renderer.render(out);
    }
}
