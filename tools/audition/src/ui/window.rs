//! The window around a simulator: its empty state, the change from one project to another, and what it remembers.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use dalsegno_author::project::FILE_NAME;
use dalsegno_author::{Message, template};
use eframe::egui::{self, CentralPanel, Ui};

use super::dialog::{Asking, Dialog, Question};
use super::shell::Wish;
use super::start::{self, Choice};
use super::{LEAST_SIZE, Simulator, theme};
use crate::Options;
use crate::settings::{Layout, Recent, Settings};

/// Seconds between writings of the settings, at least.
const STORE_EVERY: f64 = 1.0;

type Opening = JoinHandle<Result<Simulator, Vec<Message>>>;

/// A simulator, or else the page that opens one.
pub struct Window {
    /// With its project's whole path.
    simulator: Option<(Simulator, PathBuf)>,
    options: Options,
    is_connected: bool,
    file: Option<PathBuf>,
    settings: Settings,
    layout: Layout,
    /// What was last stored, and when.
    stored: (Option<(Layout, Option<Recent>)>, f64),
    is_set_up: bool,
    shows_projects: bool,
    /// It says whether the path is for a new project.
    dialog: Dialog<bool>,
    opening: Option<(PathBuf, Opening)>,
    errors: Vec<Message>,
}

impl Window {
    /// Opens the input, if the options name one. It remembers its layout, faders and projects in `settings`.
    pub fn new(options: &Options, settings: Option<PathBuf>) -> Result<Self, Vec<Message>> {
        let (file, settings) = (settings.clone(), Settings::read(settings.as_deref()));
        let (simulator, is_connected, stored, is_set_up, shows_projects, dialog, opening, errors) = Default::default();
        let (layout, options) = (settings.layout.clone(), options.clone());
        let mut window = Self {
            simulator,
            options,
            is_connected,
            file,
            settings,
            layout,
            stored,
            is_set_up,
            shows_projects,
            dialog,
            opening,
            errors,
        };
        if !window.options.input.as_os_str().is_empty() {
            window.adopt(Simulator::new(&window.options)?);
        }
        Ok(window)
    }

    /// Has each simulator [connected](Simulator::connect).
    pub fn connect(&mut self) {
        (self.is_connected, self.dialog.is_the_systems) = (true, true);
        self.simulator.iter_mut().for_each(|(simulator, _)| simulator.connect(self.options.device.as_deref()));
    }

    /// The one that is open.
    pub fn simulator(&mut self) -> Option<&mut Simulator> {
        self.simulator.as_mut().map(|(simulator, _)| simulator)
    }

    pub(crate) fn size(&self) -> [f32; 2] {
        [0, 1].map(|axis| f32::from(self.layout.window[axis]).clamp(LEAST_SIZE[axis], 8192.0))
    }

    pub(crate) fn title(&self) -> String {
        self.simulator
            .as_ref()
            .map_or("Dalsegno".to_owned(), |(it, _)| format!("{} - Dalsegno", it.options.input.display()))
    }

    fn adopt(&mut self, mut simulator: Simulator) {
        self.store();
        let path = simulator.options.input.canonicalize().unwrap_or(simulator.options.input.clone());
        let path = path.parent().filter(|_| path.ends_with(FILE_NAME)).unwrap_or(&path).to_owned();
        self.settings.projects.iter().filter(|it| it.path == path).for_each(|it| simulator.faders.recall(&it.faders));
        simulator.arrange(&self.layout);
        (self.simulator, self.shows_projects) = (Some((simulator, path)), false);
        if self.is_connected {
            self.connect();
        }
    }

    fn store(&mut self) {
        let project =
            self.simulator.as_ref().map(|(it, path)| Recent { path: path.clone(), faders: it.faders.learnt() });
        let now = (self.layout.clone(), project);
        if self.is_set_up && self.stored.0.as_ref() != Some(&now) {
            self.settings.store(self.file.as_deref(), &now.0, now.1.as_ref());
            self.stored.0 = Some(now);
        }
    }

    /// Builds on a thread of its own, while whatever is open plays on.
    fn open(&mut self, input: PathBuf, is_new: bool) {
        let options =
            Options { input: input.clone(), build: Default::default(), timeline: None, ..self.options.clone() };
        let open = move || {
            is_new.then(|| template::create(&options.input, None)).transpose().map_err(|error| vec![error])?;
            Simulator::new(&options)
        };
        (self.opening, self.shows_projects, self.errors) = (Some((input, std::thread::spawn(open))), true, Vec::new());
    }

    /// Draws one frame, and acts on what was done in it.
    pub fn show(&mut self, ui: &mut Ui) {
        if !std::mem::replace(&mut self.is_set_up, true) {
            theme::apply(ui.ctx());
            ui.ctx().set_zoom_factor(f32::from(self.layout.zoom.clamp(50, 400)) / 100.0);
            return ui.ctx().request_repaint();
        }
        match self.opening.take_if(|(_, thread)| thread.is_finished()).and_then(|(_, thread)| thread.join().ok()) {
            Some(Ok(simulator)) => {
                self.adopt(simulator);
                ui.ctx().send_viewport_cmd(egui::ViewportCommand::Title(self.title()));
            }
            Some(Err(messages)) => self.errors = messages.into_iter().filter(Message::is_error).collect(),
            None => {}
        }
        let wish = match &mut self.simulator {
            Some((simulator, _)) => {
                simulator.show(ui);
                self.layout = simulator.arrangement();
                simulator.shell.wish.take()
            }
            None => ui.input(|input| input.raw.dropped_files.first().map(|file| Wish::Open(file.path().to_owned()))),
        };
        match wish {
            Some(Wish::SeeProjects) => (self.shows_projects, self.errors) = (true, Vec::new()),
            Some(Wish::Open(path)) => self.open(path, false),
            None => {}
        }
        self.projects(ui);
        let (zoom, (size, time)) =
            (ui.ctx().zoom_factor(), ui.input(|input| (input.viewport_rect().size(), input.time)));
        (self.layout.window, self.layout.zoom) =
            ([size.x, size.y].map(|side| (side * zoom).round() as u16), (zoom * 100.0).round() as u16);
        if time >= self.stored.1 + STORE_EVERY && !ui.input(|input| input.pointer.any_down()) {
            self.stored.1 = time;
            self.store();
        }
    }

    fn projects(&mut self, ui: &mut Ui) {
        let building = self.opening.as_ref().map(|(path, _)| path.as_path());
        let page = |ui: &mut Ui| start::show(ui, &self.settings.projects, building, &self.errors);
        let choice = match (&self.simulator, self.shows_projects) {
            (Some(_), false) => None,
            (Some(_), true) => {
                let frame = egui::Frame::popup(ui.style()).inner_margin(24.0);
                let modal = egui::Modal::new(egui::Id::unique("projects")).frame(frame).show(ui.ctx(), page);
                self.shows_projects = !modal.should_close();
                modal.inner
            }
            (None, _) => {
                let centred = |ui: &mut Ui| {
                    let margin = egui::vec2((ui.available_width() - start::WIDTH) / 2.0, ui.available_height() * 0.14);
                    ui.scope_builder(egui::UiBuilder::new().max_rect(ui.max_rect().shrink2(margin)), page).inner
                };
                CentralPanel::default().show(ui, centred).inner
            }
        };
        let beside = self.settings.projects.first().and_then(|it| it.path.parent()).unwrap_or(Path::new("."));
        match choice {
            Some(Choice::Open(path)) => self.open(path, false),
            Some(Choice::Browse) => {
                let asking = Asking::Open(&["toml", "dsb", "mid", "midi"]);
                self.dialog.ask(
                    false,
                    Question {
                        title: "Open a project's dalsegno.toml, a bank or a MIDI file",
                        asking,
                        usual: beside.into(),
                    },
                );
            }
            Some(Choice::Make) => {
                let title = "Choose a folder for the new project";
                self.dialog.ask(true, Question { title, asking: Asking::Folder, usual: beside.join("score") });
            }
            None => {}
        }
        if let Some((is_new, path)) = self.dialog.answer(ui) {
            self.open(path, is_new);
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.store();
    }
}
