//! The window: its layout, its keys, and the builds that it takes up.

mod attach;
mod curves;
mod files;
mod graph;
mod history;
mod mix;
mod registers;
mod roll;
mod samples;
mod script;
mod shell;
mod sounds;
mod theme;
mod transport;

use std::path::PathBuf;

use dalsegno::tools::Speaker;
use dalsegno_author::Message;
use dalsegno_author::build::Built;
use dalsegno_format::QUANTUM;
use dalsegno_live::Rebuilder;
use dalsegno_perform::{Input, Timeline};
use eframe::egui::{self, CentralPanel, Key, Modifiers, Panel, RichText, Ui};

use self::shell::{Shell, Tab};
use self::theme::{AMBER, RED, faint};
use crate::Options;
use crate::deck::{Deck, Progress};
use crate::faders::Faders;
use crate::lock::lock;
use crate::scene::Scene;

const TABS: [(Tab, Key); 5] = [
    (Tab::Score, Key::F1),
    (Tab::Graph, Key::F2),
    (Tab::Sounds, Key::F3),
    (Tab::Curves, Key::F4),
    (Tab::Samples, Key::F5),
];

/// The simulator's whole state. It makes no sound and no time passes until it is connected or asked to render.
pub struct Simulator {
    options: Options,
    shell: Shell,
    speaker: Option<Result<Speaker, String>>,
    rebuilder: Rebuilder,
    attach: attach::Attach,
    faders: Faders,
    /// The last build's errors and warnings.
    messages: Vec<Message>,
    /// A build that is held back, and the file that looks half written.
    held_back: Option<(Built, PathBuf)>,
    /// The checksums of the last build's languages.
    languages: Vec<u32>,
    is_themed: bool,
    score: transport::Score,
    graph: graph::Graph,
    history: history::History,
    pads: sounds::Pads,
    files: files::Files,
    curve: curves::Editing,
    sample: samples::Choice,
    mix: mix::Mix,
}

fn input_of(options: &Options, built: &Built) -> Result<Input, Vec<Message>> {
    Input::built(&options.input.display().to_string(), &built.bank, &built.languages).map_err(|message| vec![message])
}

fn checksums(built: &Built) -> Vec<u32> {
    built.languages.iter().map(|bank| bank.checksum()).collect()
}

impl Simulator {
    /// Builds the input and begins to watch its files.
    pub fn new(options: &Options) -> Result<Self, Vec<Message>> {
        let (rebuilder, built) = Rebuilder::start(&options.input, &options.build)?;
        let timeline = options.timeline.as_deref().map(Timeline::read).transpose()?;
        let deck = Deck::new(input_of(options, &built)?, timeline)?;
        let mut shell = Shell::new(deck, options.input.clone(), built.folder.clone());
        Ok(Self {
            attach: attach::Attach::new(options.attach.clone(), &mut shell),
            options: options.clone(),
            languages: checksums(&built),
            shell,
            speaker: None,
            rebuilder,
            faders: Faders::new(),
            messages: built.warnings,
            held_back: None,
            is_themed: false,
            score: Default::default(),
            graph: Default::default(),
            history: Default::default(),
            pads: Default::default(),
            files: Default::default(),
            curve: Default::default(),
            sample: Default::default(),
            mix: Default::default(),
        })
    }

    /// Plays in real time, through a sound device if there is one, and listens to MIDI ports when asked to learn.
    pub fn connect(&mut self, device: Option<&str>) {
        self.options.device = device.map(str::to_owned);
        self.speaker = None;
        self.speaker = Some(crate::speaker::connect(&self.shell.deck, device));
        self.faders.is_live = true;
    }

    /// Lets at least so many frames pass by hand, and gives them as interleaved stereo.
    pub fn render(&mut self, frames: usize) -> Vec<f32> {
        (0..frames.div_ceil(QUANTUM)).flat_map(|_| lock(&self.shell.deck).play()).collect()
    }

    /// Takes a MIDI message as if a hardware fader had sent it.
    pub fn hear_midi(&self, message: [u8; 3]) {
        _ = self.faders.sender.send(message);
    }

    /// All that has been done, as a timeline.
    pub fn timeline(&self) -> String {
        lock(&self.shell.deck).timeline()
    }

    /// Tells apart the builds of the bank that is playing.
    pub fn bank_checksum(&self) -> u32 {
        lock(&self.shell.deck).input.bank().checksum()
    }

    pub(crate) fn take_rebuilds(&mut self) {
        let Some(rebuilt) = self.rebuilder.results.try_iter().last() else { return };
        self.held_back = None;
        match (rebuilt.outcome, rebuilt.half_written) {
            (Ok(built), Some(file)) => self.held_back = Some((built, file)),
            (Ok(built), None) => self.adopt(built, format!("Rebuilt in {} ms", rebuilt.took.as_millis())),
            (Err(messages), _) => {
                self.messages = messages;
                self.shell.notice = ("The build failed; the last good bank plays on".to_owned(), true);
            }
        }
    }

    fn adopt(&mut self, built: Built, notice: String) {
        // A file beside the sources, or one that was saved unchanged, is no reason to disturb the music.
        let languages = checksums(&built);
        let is_same = self.bank_checksum() == built.bank.checksum() && self.languages == languages;
        self.languages = languages;
        if is_same && built.warnings == self.messages {
            return;
        }
        let outcome =
            input_of(&self.options, &built).map(|input| (!is_same).then(|| lock(&self.shell.link).load(input)));
        self.shell.report(outcome.map(|_| notice));
        // All that was worked out from the old bank.
        (self.graph, self.score.roll, self.curve.points, self.shell.statement, self.shell.outlines) =
            Default::default();
        self.messages = built.warnings;
    }

    /// Draws one frame of the window, and acts on what was done in it.
    pub fn show(&mut self, ui: &mut Ui) {
        if !std::mem::replace(&mut self.is_themed, true) {
            theme::apply(ui.ctx());
        }
        self.take_rebuilds();
        self.files.finish(&mut self.shell);
        self.faders.moves().for_each(|command| self.shell.send(command));
        let mut take = lock(&self.shell.deck).progress();
        self.attach.follow(&mut take, &mut self.shell);
        let scene = self.read_link();
        self.read_keys(ui, &scene, &take);
        Panel::top("top").show(ui, |ui| self.top_bar(ui, &scene));
        let shell = &mut self.shell;
        Panel::bottom("time").show(ui, |ui| match self.attach.is_on() {
            true => self.history.game_bar(ui, &mut self.attach, shell),
            false => self.history.time_bar(ui, &scene, &take, shell),
        });
        let side = |panel: Panel| panel.exact_size(244.0).resizable(false);
        side(Panel::left("registers")).show(ui, |ui| registers::show(ui, &scene, &mut self.faders, shell));
        side(Panel::right("mix")).show(ui, |ui| self.mix.show(ui, &scene, &take.scope));
        Panel::bottom("log")
            .default_size(150.0)
            .size_range(80.0..=400.0)
            .resizable(true)
            .show(ui, |ui| self.history.log(ui, &scene, shell));
        CentralPanel::default().show(ui, |ui| {
            ui.horizontal(|ui| {
                for (tab, key) in TABS {
                    ui.selectable_value(&mut self.shell.tab, tab, format!("{tab:?}")).on_hover_text(key.name());
                }
            });
            ui.separator();
            self.build_messages(ui);
            match self.shell.tab {
                Tab::Score => self.score.show(ui, &scene, &mut self.shell),
                Tab::Graph => self.graph.show(ui, &scene),
                Tab::Sounds => self.pads.show(ui, &scene, &mut self.shell),
                Tab::Curves => self.curve.show(ui, &scene, &mut self.shell),
                Tab::Samples => self.sample.show(ui, &scene, &mut self.shell),
            }
        });
        self.files.dialog(ui, &mut self.shell);
        if (std::mem::take(&mut self.files.has_opened) | std::mem::take(&mut self.attach.has_taken))
            && self.speaker.is_some()
        {
            self.connect(self.options.device.clone().as_deref());
        }
    }

    fn read_link(&mut self) -> Scene {
        let mut link = lock(&self.shell.link);
        let reading = link.read(self.pads.focus());
        self.history.follow(reading.log);
        Scene::of(&reading)
    }

    fn read_keys(&mut self, ui: &Ui, scene: &Scene, take: &Progress) {
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        if let Some((tab, _)) = TABS.into_iter().find(|(_, key)| pressed(Modifiers::NONE, *key)) {
            self.shell.tab = tab;
        }
        // Space also presses whichever button has the focus.
        let is_free = ui.memory(|memory| memory.focused().is_none());
        let has_time = !self.attach.is_on();
        if has_time && (is_free && pressed(Modifiers::NONE, Key::Space) || pressed(Modifiers::COMMAND, Key::P)) {
            lock(&self.shell.deck).held = !take.held;
        }
        if has_time && pressed(Modifiers::COMMAND, Key::B) {
            lock(&self.shell.deck).wind_to(scene.now.saturating_sub(5 * u64::from(scene.rate)));
        }
        if pressed(Modifiers::COMMAND, Key::L) {
            ui.memory_mut(|memory| memory.request_focus(history::command_line()));
        }
        if let Some(task) = files::TASKS.into_iter().find(|task| pressed(Modifiers::COMMAND, task.key)) {
            self.files.ask(task, &self.shell);
        }
    }

    fn top_bar(&mut self, ui: &mut Ui, scene: &Scene) {
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            ui.heading(RichText::new(scene.bank.about.name.text()).color(theme::ACCENT));
            ui.separator();
            let device = self.speaker.as_ref().map(|speaker| speaker.as_ref().map_err(String::clone)?.device());
            match device {
                Some(Ok(device)) => ui.label(faint(device.name)),
                Some(Err(why)) => ui.colored_label(AMBER, "No sound device: running silently").on_hover_text(why),
                None => ui.colored_label(AMBER, "Not connected"),
            };
            ui.separator();
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                for task in files::TASKS.into_iter().rev() {
                    if ui.button(task.title).on_hover_text(format!("Ctrl+{}", task.key.name())).clicked() {
                        self.files.ask(task, &self.shell);
                    }
                }
                self.attach.button(ui, &mut self.shell);
                let (notice, failed) = &self.shell.notice;
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(
                        egui::Label::new(if *failed { RichText::new(notice).color(RED) } else { faint(notice) })
                            .truncate(),
                    );
                });
            });
        });
        ui.add_space(1.0);
    }

    fn build_messages(&mut self, ui: &mut Ui) {
        if let Some((_, file)) = &self.held_back {
            let text = format!(
                "{} looks half written; the last good bank plays on.",
                file.file_name().unwrap_or_default().display()
            );
            let load = ui.horizontal(|ui| (ui.colored_label(AMBER, text), ui.button("Load it anyway")).1).inner;
            if let Some((built, _)) = self.held_back.take_if(|_| load.clicked()) {
                self.adopt(built, "Loaded".to_owned());
            }
        }
        let show = |ui: &mut Ui| {
            egui::ScrollArea::vertical().id_salt("messages").max_height(110.0).auto_shrink([false, true]).show(
                ui,
                |ui| {
                    for message in &self.messages {
                        ui.label(RichText::new(message.to_string()).monospace().color(if message.is_error() {
                            RED
                        } else {
                            AMBER
                        }));
                    }
                },
            );
        };
        if self.messages.iter().any(Message::is_error) {
            egui::Frame::new().fill(theme::WELL).inner_margin(6.0).corner_radius(3.0).show(ui, show);
        } else if !self.messages.is_empty() {
            ui.collapsing(RichText::new(format!("Warnings: {}", self.messages.len())).color(AMBER), show);
        }
    }
}
