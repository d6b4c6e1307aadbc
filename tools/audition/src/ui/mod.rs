//! The window: its layout, its keys, and what its panels share.

mod curves;
mod files;
mod graph;
mod history;
mod mix;
mod registers;
mod roll;
mod samples;
mod script;
mod sounds;
mod theme;
mod transport;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dalsegno::tools::Speaker;
use dalsegno_author::Message;
use dalsegno_author::build::Built;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Index;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_perform::{Input, Timeline};
use eframe::egui::{self, CentralPanel, Key, Modifiers, Panel, RichText, Ui};

pub(crate) use self::roll::part_name;
use self::theme::{AMBER, RED, faint};
use crate::deck::Deck;
use crate::faders::Faders;
use crate::rebuild::Rebuilder;
use crate::scene::Scene;
use crate::{Options, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tab {
    Score,
    Graph,
    Sounds,
    Curves,
    Samples,
}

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
    deck: Arc<Mutex<Deck>>,
    speaker: Option<Result<Speaker, String>>,
    rebuilder: Rebuilder,
    faders: Faders,
    /// What the bank's file names are relative to.
    folder: PathBuf,
    /// The last build's errors and warnings.
    messages: Vec<Message>,
    /// A build that is held back, and the file that looks half written.
    doubtful: Option<(Built, PathBuf)>,
    /// What last happened, for the top bar, and whether it went wrong.
    notice: (String, bool),
    is_themed: bool,
    tab: Tab,
    /// The player whose score is shown.
    player: Option<NameId>,
    /// The statement that a click in the log asked for, and whether it has been scrolled to.
    statement: Option<((Index, u32), bool)>,
    /// What the panels have worked out from the bank.
    derived: Derived,
    history: history::History,
    pads: sounds::Pads,
    files: files::Files,
    curve: curves::Editing,
    sample: samples::Choice,
    spectrum: mix::Spectrum,
    filter: String,
}

/// All that is out of date when the bank is rebuilt.
#[derive(Default)]
struct Derived {
    graph: Option<dalsegno_check::ScoreGraph>,
    roll: Option<roll::Measures>,
    outlines: std::collections::HashMap<String, crate::preview::Outline>,
}

fn input_of(options: &Options, built: &Built) -> Result<Input, Vec<Message>> {
    Input::bytes(&options.input.display().to_string(), built.bytes().to_vec()).map_err(|message| vec![message])
}

impl Simulator {
    /// Builds the input and begins to watch its files.
    pub fn new(options: &Options) -> Result<Self, Vec<Message>> {
        let (rebuilder, built) = Rebuilder::start(options)?;
        let timeline = options.timeline.as_deref().map(Timeline::read).transpose()?;
        Ok(Self {
            options: options.clone(),
            deck: Arc::new(Mutex::new(Deck::new(input_of(options, &built)?, timeline)?)),
            speaker: None,
            rebuilder,
            faders: Faders::new(),
            folder: built.folder,
            messages: built.warnings,
            doubtful: None,
            notice: ("Watching the sources for changes".to_owned(), false),
            is_themed: false,
            tab: Tab::Score,
            player: None,
            statement: None,
            derived: Derived::default(),
            history: Default::default(),
            pads: Default::default(),
            files: Default::default(),
            curve: Default::default(),
            sample: Default::default(),
            spectrum: Default::default(),
            filter: String::new(),
        })
    }

    /// Plays in real time, through a sound device if there is one, and listens to MIDI ports when asked to learn.
    pub fn connect(&mut self, device: Option<&str>) {
        self.options.device = device.map(str::to_owned);
        self.speaker = None;
        self.speaker = Some(crate::speaker::connect(&self.deck, device));
        self.faders.is_live = true;
    }

    /// Lets at least so many frames pass by hand, and gives them as interleaved stereo.
    pub fn render(&mut self, frames: usize) -> Vec<f32> {
        (0..frames.div_ceil(QUANTUM)).flat_map(|_| lock(&self.deck).play()).collect()
    }

    /// Takes a MIDI message as if a hardware fader had sent it.
    pub fn hear_midi(&self, message: [u8; 3]) {
        _ = self.faders.sender.send(message);
    }

    /// All that has been done, as a timeline.
    pub fn timeline(&self) -> String {
        lock(&self.deck).timeline()
    }

    /// Tells apart the builds of the bank that is playing.
    pub fn bank_checksum(&self) -> u32 {
        lock(&self.deck).input.bank().checksum()
    }

    fn send(&self, command: Command) {
        lock(&self.deck).command(command);
    }

    fn report(&mut self, outcome: Result<String, Vec<Message>>) {
        self.notice = match outcome {
            Ok(text) => (text, false),
            Err(messages) => {
                let first = messages.iter().find(|message| message.is_error()).or(messages.first());
                let words = |it: &Message| {
                    [Some(it.text.as_str()), it.help.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("; ")
                };
                (first.map(words).unwrap_or_default(), true)
            }
        };
    }

    fn take_rebuilds(&mut self) {
        let Some(rebuilt) = self.rebuilder.results.try_iter().last() else { return };
        self.doubtful = None;
        match (rebuilt.outcome, rebuilt.half_written) {
            (Ok(built), Some(file)) => self.doubtful = Some((built, file)),
            (Ok(built), None) => self.adopt(built, format!("Rebuilt in {} ms", rebuilt.took.as_millis())),
            (Err(messages), _) => {
                self.messages = messages;
                self.notice = ("The build failed; the last good bank plays on".to_owned(), true);
            }
        }
    }

    fn adopt(&mut self, built: Built, notice: String) {
        // A file beside the sources, or one that was saved unchanged, is no reason to disturb the music.
        let is_same = self.bank_checksum() == built.bank.checksum();
        if is_same && built.warnings == self.messages {
            return;
        }
        let outcome = input_of(&self.options, &built).map(|input| (!is_same).then(|| lock(&self.deck).reload(input)));
        self.report(outcome.map(|_| notice));
        (self.messages, self.derived, self.statement) = (built.warnings, Derived::default(), None);
        self.curve.points = None;
    }

    /// Draws one frame of the window, and acts on what was done in it.
    pub fn show(&mut self, ui: &mut Ui) {
        if !std::mem::replace(&mut self.is_themed, true) {
            theme::apply(ui.ctx());
        }
        self.take_rebuilds();
        self.finish_files();
        self.faders.moves().for_each(|command| lock(&self.deck).command(command));
        let scene = Scene::of(&lock(&self.deck));
        self.read_keys(ui, &scene);
        Panel::top("top").show(ui, |ui| self.top_bar(ui, &scene));
        Panel::bottom("time").show(ui, |ui| self.time_bar(ui, &scene));
        Panel::left("registers").exact_size(244.0).resizable(false).show(ui, |ui| self.registers(ui, &scene));
        Panel::right("mix").exact_size(244.0).resizable(false).show(ui, |ui| self.mix(ui, &scene));
        Panel::bottom("log")
            .default_size(150.0)
            .size_range(80.0..=400.0)
            .resizable(true)
            .show(ui, |ui| self.log(ui, &scene));
        CentralPanel::default().show(ui, |ui| {
            ui.horizontal(|ui| {
                for (tab, key) in TABS {
                    ui.selectable_value(&mut self.tab, tab, format!("{tab:?}")).on_hover_text(key.name());
                }
            });
            ui.separator();
            self.build_messages(ui);
            match self.tab {
                Tab::Score => self.score(ui, &scene),
                Tab::Graph => self.graph(ui, &scene),
                Tab::Sounds => self.sounds(ui, &scene),
                Tab::Curves => self.curves(ui, &scene),
                Tab::Samples => self.samples(ui, &scene),
            }
        });
        self.file_dialog(ui);
    }

    fn read_keys(&mut self, ui: &Ui, scene: &Scene) {
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        if let Some((tab, _)) = TABS.into_iter().find(|(_, key)| pressed(Modifiers::NONE, *key)) {
            self.tab = tab;
        }
        // Space also presses whichever button has the focus.
        let is_free = ui.memory(|memory| memory.focused().is_none());
        if (is_free && pressed(Modifiers::NONE, Key::Space)) || pressed(Modifiers::COMMAND, Key::P) {
            lock(&self.deck).held = !scene.held;
        }
        if pressed(Modifiers::COMMAND, Key::B) {
            lock(&self.deck).wind_to(scene.now.saturating_sub(5 * u64::from(scene.rate)));
        }
        if pressed(Modifiers::COMMAND, Key::L) {
            ui.memory_mut(|memory| memory.request_focus(history::command_line()));
        }
        if let Some(task) = files::TASKS.into_iter().find(|task| pressed(Modifiers::COMMAND, task.key)) {
            self.ask_for_file(task);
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
                        self.ask_for_file(task);
                    }
                }
                let (notice, failed) = &self.notice;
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
        if let Some((_, file)) = &self.doubtful {
            let text = format!(
                "{} looks half written; the last good bank plays on.",
                file.file_name().unwrap_or_default().display()
            );
            let load = ui.horizontal(|ui| (ui.colored_label(AMBER, text), ui.button("Load it anyway")).1).inner;
            if let Some((built, _)) = self.doubtful.take_if(|_| load.clicked()) {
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

    /// The names that hold the text typed in the filter box above a long list.
    fn filtered<'a, T>(&mut self, ui: &mut Ui, items: &'a [T], name: impl Fn(&T) -> &str) -> Vec<&'a T> {
        if items.len() <= 16 {
            return items.iter().collect();
        }
        let field =
            ui.add(egui::TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY));
        theme::named(field, egui::Role::TextInput, "Filter");
        let wanted = self.filter.to_lowercase();
        items.iter().filter(|item| name(item).to_lowercase().contains(&wanted)).collect()
    }
}
