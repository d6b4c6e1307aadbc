//! Measures the simulator: from a saved file to its sound, the cost of a frame, and memory over an hour.
//!
//! `cargo run --release -p dalsegno-audition --example benchmark`
//!
//! Given a folder, it only writes its large project there, to be looked at.
#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

#[path = "../tests/widgets/large.rs"]
mod large;

use std::path::Path;
use std::time::{Duration, Instant};

use dalsegno_audition::{Options, Simulator};
use dalsegno_tests::{Project, RATE, in_repository, or_fail};
use eframe::egui::{self, Key};

struct Window(egui::Context, Simulator);

impl Window {
    fn open(input: &Path) -> Self {
        Self(egui::Context::default(), or_fail(Simulator::new(&Options { input: input.into(), ..Options::default() })))
    }

    /// Lays out and tessellates one frame, and gives the time that took.
    fn frame(&mut self, key: Option<Key>) -> Duration {
        let press = |key| egui::Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Default::default(),
        };
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0)));
        let input = egui::RawInput { screen_rect, events: key.map(press).into_iter().collect(), ..Default::default() };
        let began = Instant::now();
        let mut output = self.0.run_ui(input, |ui| self.1.show(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.0.tessellate(output.shapes, 1.0));
        began.elapsed()
    }
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn copy_of(folder: &Path) -> Project {
    let files = dalsegno_tests::files_in(folder, &[]).into_iter();
    files.fold(Project::empty(), |copy, file| {
        copy.file(&file.strip_prefix(folder).unwrap().to_string_lossy(), std::fs::read(&file).unwrap())
    })
}

/// From the write of a MIDI file until the engine plays the rebuilt bank.
fn reload(demo: &str) -> f64 {
    let project = copy_of(&in_repository(&format!("soundbanks/{demo}")));

    let file = dalsegno_tests::files_in(project.folder(), &["mid"]).remove(0);
    let (mut window, mut bytes) = (Window::open(project.folder()), std::fs::read(&file).unwrap());
    let tempo = bytes.windows(3).position(|bytes| bytes == [0xff, 0x51, 3]).unwrap() + 5;
    window.frame(None);
    let once = |_| {
        bytes[tempo] = bytes[tempo].wrapping_add(1);
        let (before, began) = (window.1.bank_checksum(), Instant::now());
        std::fs::write(&file, &bytes).unwrap();
        while window.1.bank_checksum() == before {
            std::thread::sleep(Duration::from_millis(16));
            window.frame(None);
        }
        window.1.render(128);
        began.elapsed()
    };
    median((0..7).map(once).collect())
}

fn resident_mebibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse().ok());
    kibibytes.unwrap_or(f64::NAN) / 1024.0
}

fn main() {
    // 100,000 notes, of which a fifth are in the sequence that plays.
    let project = large::large(220, 2500);
    if let Some(folder) = std::env::args_os().nth(1) {
        for file in dalsegno_tests::files_in(project.folder(), &[]) {
            let copy = Path::new(&folder).join(file.strip_prefix(project.folder()).unwrap());
            dalsegno_media::output::write_atomically(&copy, &std::fs::read(file).unwrap()).unwrap();
        }
        return;
    }
    for demo in ["jungle", "haunted", "circuit", "duel", "airfield"] {
        println!("{demo}: a saved MIDI file is playing after {:.0} ms", reload(demo));
    }
    let mut window = Window::open(project.folder());
    window.1.render(4 * RATE);
    for (tab, key) in [("Graph", Key::F2), ("Mixer", Key::F6), ("Profiler", Key::F7), ("Score", Key::F1)] {
        window.frame(Some(key));
        println!("large project, {tab}: {:.1} ms a frame", median((0..60).map(|_| window.frame(None)).collect()));
    }
    for second in 1..=3600 {
        window.1.render(RATE);
        if second % 10 == 0 {
            window.frame(None);
        }
        if [600, 1800, 3600].contains(&second) {
            println!("after {} minutes: {:.1} MiB resident", second / 60, resident_mebibytes());
        }
    }
}
