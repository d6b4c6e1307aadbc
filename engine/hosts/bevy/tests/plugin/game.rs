//! A headless game with a project of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bevy_app::TaskPoolPlugin;
pub use bevy_app::prelude::*;
pub use bevy_asset::prelude::*;
use bevy_dalsegno::PulledOutput;
pub use bevy_dalsegno::dalsegno::Config;
pub use bevy_dalsegno::prelude::*;
pub use bevy_ecs::prelude::*;
pub use bevy_transform::prelude::*;

/// The frames of audio in one of the game's. It is whole quanta, so a timeline can name where each call lands.
pub const STEP: usize = 1024;

pub const PROJECT: &str = r#"
[bank]
name = "game"
[sequences.main]
midi = "main.mid"
[buses.music]
gain = 0.0
[sounds.hum]
samples = "tone.wav"
loop = true
doppler = 0.0
[sounds.horn]
extends = "hum"
cone = { inner = 60, outer = 120, gain = -20.0 }
[sounds.beep]
samples = "tone.wav"
"#;

pub static LOG: Log = Log(Mutex::new(Vec::new()));

pub struct Log(Mutex<Vec<String>>);

impl Log {
    pub fn count(&self, text: &str) -> usize {
        self.0.lock().unwrap().iter().filter(|line| line.contains(text)).count()
    }
}

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(format!("{} {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

pub struct Game {
    pub app: App,
    /// All that has been rendered.
    pub tape: Vec<f32>,
    folder: tempfile::TempDir,
}

impl Game {
    pub fn new() -> Self {
        Self::with(|plugin| plugin)
    }

    pub fn with(adjust: impl FnOnce(DalsegnoPlugin) -> DalsegnoPlugin) -> Self {
        Self::make(adjust, false)
    }

    /// One that reloads what changes on disk. Any other would reload a bank that a test had only just built.
    pub fn watching() -> Self {
        Self::make(|plugin| plugin, true)
    }

    fn make(adjust: impl FnOnce(DalsegnoPlugin) -> DalsegnoPlugin, watches: bool) -> Self {
        _ = log::set_logger(&LOG);
        log::set_max_level(log::LevelFilter::Info);
        let mut game = Self { app: App::new(), tape: Vec::new(), folder: tempfile::tempdir().unwrap() };
        game.run(&["new", "project"]);
        write_tone(&game.path("project/tone.wav"));
        std::fs::create_dir(game.path("assets")).unwrap();
        game.build(PROJECT, "assets/game.dsb");
        let mut config = Config::default();
        (config.offline, config.queue) = (true, 64);
        let assets = AssetPlugin {
            file_path: game.path("assets").display().to_string(),
            watch_for_changes_override: Some(watches),
            ..AssetPlugin::default()
        };
        let plugin = adjust(DalsegnoPlugin::new(config)).pulled();
        game.app.add_plugins((TaskPoolPlugin::default(), assets, TransformPlugin, plugin));
        game
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn run(&self, arguments: &[&str]) {
        let command = std::env::var_os("DALSEGNO").unwrap_or("dalsegno".into());
        let output = Command::new(command).args(arguments).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn build(&self, project: &str, bank: &str) {
        std::fs::write(self.path("project/dalsegno.toml"), project).unwrap();
        self.run(&["build", "project", "-o", bank]);
    }

    pub fn audio(&self) -> &Dalsegno {
        self.app.world().resource()
    }

    pub fn assets(&self) -> &AssetServer {
        self.app.world().resource()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn emitter(&self, entity: Entity) -> &Emitter {
        self.app.world().get(entity).unwrap()
    }

    /// Runs frames while the audio stands still.
    pub fn wait_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_done(self) {
            assert!(Instant::now() < deadline, "it never happened");
            std::thread::sleep(Duration::from_millis(5));
            self.app.update();
        }
    }

    pub fn load(&mut self, file: &'static str) -> Handle<Bank> {
        let bank = self.assets().load(file);
        self.wait_until(|game| game.assets().is_loaded(&bank));
        bank
    }

    /// Runs so many frames with their audio, and gives the RMS of the left and the right in the last.
    pub fn play(&mut self, steps: usize) -> [f32; 2] {
        let mut samples = [0.0; 2 * STEP];
        for _ in 0..steps {
            self.app.update();
            self.app.world_mut().resource_mut::<PulledOutput>().renderer().render(&mut samples);
            self.tape.extend(samples);
        }
        [0, 1].map(|side| (samples[side..].iter().step_by(2).map(|it| it * it).sum::<f32>() / STEP as f32).sqrt())
    }

    pub fn latency(&mut self) -> usize {
        self.app.world_mut().resource_mut::<PulledOutput>().renderer().latency() as usize
    }

    /// Whether the tape is, bit for bit, what the command makes of this timeline.
    pub fn sounds_like(&mut self, bank: &str, timeline: &str) -> bool {
        let timeline = format!("{timeline}\n{}f end", self.tape.len() / 2 - self.latency());
        std::fs::write(self.path("game.timeline"), timeline).unwrap();
        self.run(&["render", bank, "--timeline", "game.timeline", "--rate", "48000", "-o", "game.wav"]);
        let wanted = hound::WavReader::open(self.path("game.wav")).unwrap().into_samples().map(Result::unwrap);
        let skipped = 2 * self.latency();
        assert!(self.tape.iter().any(|sample| sample.abs() > 0.01), "the tape is silent");
        self.tape[skipped..].iter().copied().map(f32::to_bits).eq(wanted.map(f32::to_bits))
    }
}

/// Half a second, with eight whole cycles to a step.
fn write_tone(path: &Path) {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(path, spec).unwrap();
    for frame in 0..24 * STEP {
        writer.write_sample(((frame as f32 * std::f32::consts::TAU / 128.0).sin() * 12_000.0) as i16).unwrap();
    }
}
