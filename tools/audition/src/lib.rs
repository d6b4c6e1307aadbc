//! The simulator: a window in which a composer stands in for the game.
//!
//! The window draws what it reads from a `Link`, and sends it commands. One link is a `Deck`, which drives the same
//! renderer as a game does, from a take that holds everything that has been done. The other is to a running game.
#![forbid(unsafe_code)]

mod approach;
mod deck;
mod edit;
mod faders;
mod game;
mod levels;
mod link;
mod lock;
mod log;
mod preview;
mod profile;
mod scene;
mod settings;
mod speaker;
mod take;
mod ui;
mod usage;

use std::path::PathBuf;

use dalsegno_author::Message;
use dalsegno_author::build;
use eframe::egui;

pub use self::ui::{Simulator, Window};

/// What to audition.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A project, a built bank or a MIDI file. If it is empty, the window offers to open or make one.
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
    let is_empty = options.input.as_os_str().is_empty();
    let input = if is_empty { "PROJECT".to_owned() } else { options.input.display().to_string() };
    let no_window = |why: String| {
        let error =
            Message::error(if is_empty { "the simulator" } else { &input }, format!("cannot open a window: {why}"));
        vec![error.with_help(format!("`dalsegno play {input}` plays it without one"))]
    };
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_vendor = "apple")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err(no_window("there is no display".to_owned()));
    }
    let mut window = Window::new(options, settings::Settings::usual_file())?;
    window.connect();
    let viewport = egui::ViewportBuilder::default().with_app_id("dalsegno").with_inner_size(window.size());
    let native = eframe::NativeOptions { viewport: viewport.with_min_inner_size(ui::LEAST_SIZE), ..Default::default() };
    eframe::run_native(&window.title(), native, Box::new(|_| Ok(Box::new(window))))
        .map_err(|error| no_window(error.to_string()))
}

impl eframe::App for Window {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.simulator().into_iter().for_each(Simulator::keep_up);
        context.request_repaint_after(std::time::Duration::from_millis(16));
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(16));
    }
}
