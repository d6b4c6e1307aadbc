//! A tool attached to a game over loopback. Each game has a port that the system picks, and a folder of its own.

mod editing;
mod guards;
mod rebuilding;
mod recording;
mod watching;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use dalsegno::{Config, Engine, ListenOptions, Renderer};
use dalsegno_format::event::Event;
use dalsegno_format::name::NameId;
use dalsegno_live::{Attachment, Mirror, News, Target};
use dalsegno_perform::Input;
use dalsegno_tests::*;

const TOML: &str = "
bank.name = 'game'
registers = { x = {}, rpm = { local = true } }
instruments.sine = { program = 0, zones = [{ sample = 'sine.wav', root = 69, loop = true }] }
sequences.main = { midi = 'main.mid', script = 'main.dsg', loop = true }
sounds.hum = { samples = 'hum.wav', loop = true, gain = -12.0 }
sounds.shot = { samples = ['noise1.wav', 'noise2.wav', 'noise3.wav'], gain = [-20.0, -10.0] }
";

/// A note of 440 Hz for each bar of half a second.
fn project() -> Project {
    let project = (1..4).fold(Project::new(TOML), |project, n| project.wav(&format!("noise{n}.wav"), &noise(n, 2000)));
    project
        .midi("main.mid", &Midi::new().tempo(0.0, 480.0).track("lead", 1).notes(0.0, 4.0, [69; 16]))
        .file("main.dsg", "bind transpose all to x")
        .wav("sine.wav", &tone(440.0, 0.1))
        .wav("hum.wav", &tone(200.0, 0.1))
}

fn input_of(project: &Project) -> Input {
    let built = project.build();
    Input::built("game", &built.bank, &built.languages, None).unwrap()
}

/// The limit only keeps a failure from hanging.
#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never came to pass");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// It renders only when it is told to, under the allocation guard.
struct Game {
    engine: Engine,
    renderer: Renderer,
    address: SocketAddr,
    heard: Vec<f32>,
}

impl Game {
    /// It loads the project's bank from a file, and leaves its notice in the project's folder `games`.
    fn start(project: &Project) -> Self {
        let (mut config, mut options) = (Config::default(), ListenOptions::default());
        (config.offline, options.folder, options.name) = (true, Some(project.path("games")), Some("fireflies".into()));
        let (engine, renderer) = Engine::new(&config).unwrap();
        std::fs::write(project.path("game.dsb"), project.build().bytes()).unwrap();
        engine.load(project.path("game.dsb")).unwrap();
        Self { address: engine.listen(&options).unwrap(), engine, renderer, heard: Vec::new() }
    }

    /// Gives the left channel.
    fn pull(&mut self, frames: usize) -> Vec<f32> {
        let mut samples = vec![0.0; 2 * frames];
        assert_no_alloc::assert_no_alloc(|| self.renderer.render(&mut samples));
        let left: Vec<_> = samples.into_iter().step_by(2).collect();
        self.heard.extend(&left);
        left
    }
}

impl std::ops::Deref for Game {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

struct Tool {
    attachment: Attachment,
    mirror: Mirror,
    events: Vec<Event>,
    /// The bytes of each bank that it has sent.
    sent: Vec<u64>,
    troubles: Vec<String>,
}

impl Tool {
    fn new(project: &Project, target: Target) -> Self {
        let attachment = Attachment::new(Target { folder: Some(project.path("games")), ..target }, input_of(project));
        Self { attachment, mirror: Mirror::default(), events: Vec::new(), sent: Vec::new(), troubles: Vec::new() }
    }

    fn attach(project: &Project) -> Self {
        let mut tool = Self::new(project, Target::default());
        wait_until(|| tool.poll().is_attached());
        tool
    }

    fn is_attached(&self) -> bool {
        self.mirror.is_attached()
    }

    fn poll(&mut self) -> &mut Self {
        for news in self.attachment.poll(Some(NameId::of("car"))) {
            self.mirror.note(&news);
            match news {
                News::Report(report, _) => self.events.extend(report.events),
                News::Sent(sent) => self.sent.push(sent.bytes),
                News::Trouble(text) => self.troubles.push(text),
                _ => {}
            }
        }
        self
    }

    /// Lets the game play, and looks before and after.
    fn hear(&mut self, game: &mut Game, frames: usize) -> Vec<f32> {
        self.poll();
        let heard = game.pull(frames);
        assert_eq!(self.poll().troubles, [""; 0]);
        heard
    }
}
