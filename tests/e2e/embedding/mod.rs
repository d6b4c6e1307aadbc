//! The engine as a game embeds it, and the timelines and traces that stand in for a game.

mod calls;
mod deadline;
mod devices;
mod dialogue;
mod feeds;
mod forecast;
mod header;
mod imports;
mod inspecting;
mod keeping;
mod model;
mod music;
mod one_sound;
mod overrides;
mod recording;
mod reports;
mod speakers;
mod spellings;
mod stress;
mod threads;
mod timeline;
mod trace;

use dalsegno::{Config, Engine, Event, EventKind, Renderer};
use dalsegno_tests::*;

const PROJECT: &str = r#"
[bank]
name = "game"

[registers]
x = {}
y = {}
place = { default = 1, values = { field = 1, cave = 2 } }
beats = { out = true }
rpm = { local = true }
"odd \"name\".é" = {}

[sounds.tick]
samples = "tick.wav"

[sounds.shot]
samples = ["noise1.wav", "noise2.wav", "noise3.wav"]
polyphony = 3
pitch = [-2.0, 2.0]
gain = [-9.0, -3.0]

[sounds.alone]
samples = "noise1.wav"
polyphony = 1
limit = "block"

[sounds.hum]
samples = "hum.wav"
loop = true
polyphony = 4
gain = -12.0
script = "hum.dsg"

[sounds.probe]
script = "probe.dsg"

[buses.sfx]
reverb = 0.0

[snapshots.muffled]
music = { lowpass = 600, reverb = 0.5 }

[sequences.main]
midi = "main.mid"
script = "main.dsg"
loop = true

[sequences.other]
midi = "other.mid"
"#;

/// Two bars at 120 beats a minute that loop, a short piece that ends, and sounds of each kind.
fn project() -> Project {
    let main = Midi::new().track("lead", 1).program(0.0, 12).notes(0.0, 1.0, 60..68).marker(4.0, "Middle").end(8.0);
    Project::new(PROJECT)
        .midi("main.mid", &main)
        .midi("other.mid", &Midi::new().program(0.0, 12).notes(0.0, 1.0, [72, 74]))
        .file(
            "main.dsg",
            "every beat do set beats beat\nwhen x != y do emit torn\nwhen place == cave do transpose all 3",
        )
        .file("hum.dsg", "bind pitch to rpm * 10")
        .file("probe.dsg", "if x == 1 then emit one else emit other")
        .wav("tick.wav", &impulse())
        .wav("hum.wav", &tone(200.0, 0.1))
        .wav("noise1.wav", &noise(1, 4000))
        .wav("noise2.wav", &noise(2, 5000))
        .wav("noise3.wav", &noise(3, 6000))
}

fn built() -> &'static dalsegno_author::build::Built {
    static BUILT: std::sync::OnceLock<dalsegno_author::build::Built> = std::sync::OnceLock::new();
    BUILT.get_or_init(|| project().build())
}

fn bank() -> Vec<u8> {
    built().bytes().to_vec()
}

/// An engine whose audio the test pulls, under the allocation guard.
struct Game {
    engine: Engine,
    renderer: Renderer,
    /// All that has been pulled, interleaved.
    pulled: Vec<f32>,
}

impl Game {
    fn new() -> Self {
        let game = Self::empty(|_| {});
        game.engine.load_bytes(bank()).unwrap();
        game
    }

    fn empty(configure: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        configure(&mut config);
        let (engine, renderer) = Engine::new(&config).unwrap();
        Self { engine, renderer, pulled: Vec::new() }
    }

    fn pull(&mut self, frames: usize) {
        let start = self.pulled.len();
        self.pulled.resize(start + self.renderer.channels() * frames, f32::NAN);
        assert_no_alloc::assert_no_alloc(|| self.renderer.render(&mut self.pulled[start..]));
    }

    /// The left channel, from the engine's frame 0.
    fn left(&self) -> Vec<f32> {
        self.pulled.iter().copied().step_by(2).skip(self.renderer.latency() as usize).collect()
    }

    fn events(&self, kind: EventKind) -> Vec<Event> {
        std::iter::from_fn(|| self.engine.poll()).filter(|event| event.kind == kind).collect()
    }

    fn emitted(&self) -> Vec<String> {
        self.events(EventKind::Emit).into_iter().map(|event| event.name).collect()
    }
}

impl std::ops::Deref for Game {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

/// Fails with the first frame that differs, and not with a dump of both.
#[track_caller]
fn assert_same_bits(one: &[f32], other: &[f32]) {
    let differs = one.iter().zip(other).position(|(one, other)| one.to_bits() != other.to_bits());
    assert_eq!((differs, one.len()), (None, other.len()), "the first sample that differs, and the length");
    assert!(peak(one) > 0.01, "both are silent");
}

/// Numbers below a bound, from a seed.
fn dice(seed: u64) -> impl FnMut(u64) -> u64 {
    let mut state = seed;
    move |below| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % below
    }
}
