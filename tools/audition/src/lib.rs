//! The simulator: a window in which a composer stands in for the game.
//!
//! The window draws what it reads from a `Link`, and sends it commands. One link is a `Deck`, which drives the same
//! renderer as a game does, from a take that holds everything that has been done. The other is to a running game.
#![forbid(unsafe_code)]

mod curve_file;
mod deck;
mod faders;
mod game;
mod link;
mod lock;
mod log;
mod preview;
mod scene;
mod speaker;
mod take;
mod ui;

use std::path::PathBuf;

use dalsegno_author::Message;
use dalsegno_author::build;
use eframe::egui;

pub use self::ui::Simulator;

/// What to audition.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A project, a built bank or a MIDI file.
    pub input: PathBuf,
    /// How to build it.
    pub build: build::Options,
    /// A timeline or a game's recording to play, in place of starting `main`.
    pub timeline: Option<PathBuf>,
    /// The sound device, if not the system's default.
    pub device: Option<String>,
    /// The game to attach to at once.
    pub attach: Option<dalsegno_live::Target>,
}

/// Opens the window, and returns when it is closed.
pub fn open(options: &Options) -> Result<(), Vec<Message>> {
    let no_window = |why: String| {
        let help = format!("`dalsegno play {}` plays it without one", options.input.display());
        vec![Message::error(options.input.display(), format!("cannot open a window: {why}")).with_help(help)]
    };
    let needs_x11 = cfg!(all(unix, not(target_vendor = "apple")));
    if needs_x11 && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        return Err(no_window("there is no display".to_owned()));
    }
    let mut simulator = Simulator::new(options)?;
    simulator.connect(options.device.as_deref());
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1280.0, 720.0]).with_min_inner_size([1024.0, 600.0]);
    let native = eframe::NativeOptions { viewport, ..Default::default() };
    let title = format!("{} - Dalsegno", options.input.display());
    eframe::run_native(&title, native, Box::new(|_| Ok(Box::new(simulator))))
        .map_err(|error| no_window(error.to_string()))
}

impl eframe::App for Simulator {
    /// Nothing is drawn while the window is hidden, as behind a DAW, and a save must be heard all the same.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.take_rebuilds();
        context.request_repaint_after(std::time::Duration::from_millis(16));
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(16));
    }
}
