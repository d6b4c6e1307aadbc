//! The window: its layout and its keys.

mod attach;
mod builds;
mod curves;
mod dial;
mod dialog;
mod files;
mod graph;
mod history;
mod map;
mod mix;
mod mixer;
mod names;
mod profiler;
mod reel;
mod registers;
mod roll;
mod ruler;
mod samples;
mod scale;
mod script;
mod shell;
mod sound;
mod sounds;
mod start;
mod theme;
mod top;
mod transport;
mod window;

use dalsegno::tools::Speaker;
use dalsegno_author::Message;
use dalsegno_format::QUANTUM;
use dalsegno_perform::Timeline;
use eframe::egui::{self, CentralPanel, Key, Modifiers, Panel, Ui};

use self::shell::{Shell, Tab};
pub use self::window::Window;
use crate::Options;
use crate::deck::{Deck, Progress};
use crate::faders::Faders;
use crate::link::Link;
use crate::lock::lock;
use crate::log::Topic;
use crate::scene::Scene;
use crate::settings::Layout;
use crate::usage::Usage;

/// In points.
pub const LEAST_SIZE: [f32; 2] = [1080.0, 620.0];

const TABS: [(Tab, Key); 8] = [
    (Tab::Score, Key::F1),
    (Tab::Graph, Key::F2),
    (Tab::Sounds, Key::F3),
    (Tab::Curves, Key::F4),
    (Tab::Samples, Key::F5),
    (Tab::Mixer, Key::F6),
    (Tab::Profiler, Key::F7),
    (Tab::Reel, Key::F8),
];

/// The simulator's whole state. It makes no sound and no time passes until it is connected or asked to render.
pub struct Simulator {
    options: Options,
    shell: Shell,
    speaker: Option<Result<Speaker, String>>,
    builds: builds::Builds,
    attach: attach::Attach,
    faders: Faders,
    is_themed: bool,
    /// It has been drawn since [`Self::keep_up`] was last called.
    was_drawn: bool,
    layout: Layout,
    /// With the checksum of the bank that it is of.
    usage: (u32, Usage),
    score: transport::Score,
    graph: graph::Graph,
    history: history::History,
    pads: sounds::Pads,
    files: files::Files,
    curve: curves::Editing,
    sample: samples::Choice,
    mix: mix::Mix,
    mixer: mixer::Mixer,
    profiler: profiler::Profiler,
    reel: reel::Reeling,
}

impl Simulator {
    /// Builds the input and begins to watch its files.
    pub fn new(options: &Options) -> Result<Self, Vec<Message>> {
        let (builds, built) = builds::Builds::start(options)?;
        // A language's bank has only audio. Its lines are in the main bank beside it.
        let main = options.input.with_extension("").with_extension("dsb");
        if let Some(speech) = built.bank.speech.as_ref().filter(|_| main != options.input && main.is_file()) {
            let simulator = Self::new(&Options { input: main, ..options.clone() })?;
            lock(&simulator.shell.deck).obey(&format!("language \"{}\"", speech.language))?;
            return Ok(simulator);
        }
        let timeline = options.timeline.as_deref().map(Timeline::read).transpose()?;
        let deck = Deck::new(builds.input_of(&built, None)?, timeline)?;
        let mut shell = Shell::new(deck, options.input.clone(), built.folder.clone());
        Ok(Self {
            attach: attach::Attach::new(options.attach.clone(), &mut shell),
            options: options.clone(),
            shell,
            speaker: None,
            builds,
            faders: Faders::new(),
            was_drawn: false,
            is_themed: false,
            layout: Layout::default(),
            usage: (built.bank.checksum(), Usage::of(&built.bank)),
            score: Default::default(),
            graph: Default::default(),
            history: Default::default(),
            pads: Default::default(),
            files: Default::default(),
            curve: Default::default(),
            sample: Default::default(),
            mix: Default::default(),
            mixer: Default::default(),
            profiler: Default::default(),
            reel: Default::default(),
        })
    }

    /// Plays in real time, through a sound device if there is one, and uses MIDI ports and the system's dialogs.
    pub fn connect(&mut self, device: Option<&str>) {
        self.options.device = device.map(str::to_owned);
        self.speaker = None;
        self.speaker = Some(crate::speaker::connect(&self.shell.deck, device));
        self.faders.connect();
        self.files.dialog.is_the_systems = true;
    }

    fn arrange(&mut self, layout: &Layout) {
        self.shell.tab =
            TABS.map(|(tab, _)| tab).into_iter().find(|tab| format!("{tab:?}") == layout.tab).unwrap_or(Tab::Score);
        self.history.shown = Topic::ALL.map(|topic| layout.topics.contains(&format!("{topic:?}")));
        self.layout = layout.clone();
    }

    fn arrangement(&self) -> Layout {
        let topics = Topic::ALL.iter().zip(self.history.shown).filter(|(_, is_shown)| *is_shown);
        let topics = topics.map(|(topic, _)| format!("{topic:?}")).collect();
        Layout { tab: format!("{:?}", self.shell.tab), topics, ..self.layout.clone() }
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

    /// Does what must go on while the window is hidden, as behind a DAW or the game: it takes rebuilds and hardware
    /// faders, and keeps the profile.
    pub fn keep_up(&mut self) {
        if !std::mem::take(&mut self.was_drawn) {
            self.look();
        }
    }

    /// Draws one frame of the window, and acts on what was done in it.
    pub fn show(&mut self, ui: &mut Ui) {
        if !std::mem::replace(&mut self.is_themed, true) {
            theme::apply(ui.ctx());
        }
        // A tiling desktop or a zoom can leave less room than the panels need.
        let size = ui.available_size().max(LEAST_SIZE.into());
        if size == ui.available_size() {
            return self.panels(ui);
        }
        egui::ScrollArea::both().id_salt("window").show(ui, |ui| {
            let (_, rect) = ui.allocate_space(size);
            self.panels(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)));
        });
    }

    fn panels(&mut self, ui: &mut Ui) {
        self.was_drawn = true;
        self.files.finish(&mut self.shell);
        let mut take = lock(&self.shell.deck).progress();
        self.attach.follow(&mut take, &mut self.shell);
        let (scene, was_attached) = (self.look(), self.attach.is_on());
        self.shell.overrides.clone_from(&scene.overrides);
        self.shell.cursor.take_if(|frame| *frame > scene.now);
        self.read_keys(ui, &scene, &take);
        let (shell, name) = (&mut self.shell, scene.bank.about.name.text());
        Panel::top("top")
            .show(ui, |ui| top::show(ui, name, self.speaker.as_ref(), (&mut self.files, &mut self.attach), shell));
        Panel::bottom("time").show(ui, |ui| match self.attach.is_on() {
            true => self.history.game_bar(ui, &mut self.attach, shell),
            false => self.history.time_bar(ui, &scene, &take, shell),
        });
        let widest = (ui.available_width() - 848.0).clamp(200.0, 400.0);
        let left = Panel::left("registers").default_size(self.layout.registers.into()).size_range(200.0..=widest);
        let left = left.show(ui, |ui| {
            // Only the user widens it, whatever it holds.
            let (_, rect) = ui.allocate_space(ui.available_size());
            let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect));
            registers::show(ui, &scene, &self.usage.1, &mut self.faders, shell);
        });
        let width = if matches!(shell.tab, Tab::Mixer | Tab::Profiler) { 272.0 } else { 244.0 };
        // The graph needs all the width that it can have.
        if shell.tab != Tab::Graph {
            Panel::right("mix").exact_size(width).resizable(false).show(ui, |ui| match shell.tab {
                Tab::Mixer => self.mixer.inspector(ui, &scene, shell),
                Tab::Profiler => self.profiler.inspector(ui, &scene, shell),
                _ => self.mix.show(ui, &scene, &take.scope, shell),
            });
        }
        let tallest = (ui.available_height() - 420.0).max(80.0);
        let log = Panel::bottom("log").default_size(self.layout.log.into()).size_range(80.0..=tallest).resizable(true);
        let log = log.show(ui, |ui| (self.history.log(ui, &scene, shell), ui.take_available_space()));
        (self.layout.registers, self.layout.log) =
            (left.response.rect.width() as u16, log.response.rect.height() as u16);
        CentralPanel::default().show(ui, |ui| {
            self.tab_bar(ui);
            ui.separator();
            self.builds.show(ui, &mut self.shell);
            match self.shell.tab {
                Tab::Score => self.score.show(ui, &scene, &mut self.shell),
                Tab::Graph => self.graph.show(ui, &scene),
                Tab::Sounds => self.pads.show(ui, &scene, &self.usage.1, &mut self.shell),
                Tab::Curves => self.curve.show(ui, &scene, &self.usage.1, &mut self.shell),
                Tab::Samples => self.sample.show(ui, &scene, &mut self.shell),
                Tab::Mixer => self.mixer.show(ui, &scene, &mut self.shell),
                Tab::Reel => self.reel.show(ui, &scene, &self.builds.checks, &mut self.shell),
                Tab::Profiler => self.profiler.show(ui, &scene, &self.history.entries, &mut self.shell),
            }
        });
        self.pass_on_edits(ui, &scene, was_attached != self.attach.is_on());
        self.files.take_choice(ui, &mut self.shell);
        let has_new_deck = std::mem::take(&mut self.shell.has_new_deck);
        if has_new_deck && self.speaker.is_some() {
            self.connect(self.options.device.clone().as_deref());
        }
        if has_new_deck || was_attached != self.attach.is_on() {
            (self.profiler, self.shell.cursor, self.shell.voice, self.shell.later) = Default::default();
        }
    }

    /// Has what is being moved heard, and writes it once the hand has let go.
    fn pass_on_edits(&mut self, ui: &Ui, scene: &Scene, has_new_link: bool) {
        let (shell, is_held) =
            (&mut self.shell, ui.input(|input| input.pointer.any_down() || !input.keys_down.is_empty()));
        if let Some(outcome) = (!is_held).then(|| shell.edits.let_go(&scene.bank)).flatten() {
            shell.report(outcome);
        }
        shell.overrides.drafts = shell.edits.drafts();
        if shell.overrides != scene.overrides && !has_new_link {
            lock(&shell.link).set_overrides(shell.overrides.clone());
        }
    }

    fn tab_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (tab, key) in TABS {
                ui.selectable_value(&mut self.shell.tab, tab, format!("{tab:?}")).on_hover_text(key.name());
            }
        });
    }

    /// Passes on what has come for the engine, and reads how that stands.
    fn look(&mut self) -> Scene {
        self.builds.take(&mut self.shell);
        self.faders.moves().for_each(|command| self.shell.send(command));
        let mut link = lock(&self.shell.link);
        let reading =
            link.read(self.curve.focus.filter(|_| self.shell.tab == Tab::Curves).unwrap_or(self.pads.focus()));
        self.history.follow(reading.log);
        let scene = Scene::of(&reading);
        drop(link);
        self.profiler.profile.follow(&scene);
        self.shell.later.take_if(|(frame, _)| *frame <= scene.now).inspect(|(_, command)| self.shell.send(*command));
        if self.usage.0 != scene.bank.checksum() {
            self.usage = (scene.bank.checksum(), Usage::of(&scene.bank));
            // All that was worked out from the old bank.
            (self.graph, self.score.roll, self.curve.points, self.shell.statement) = Default::default();
            self.shell.outlines.forget_changed(&self.shell.folder);
        }
        scene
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
        // A field that is being typed in has an undo of its own.
        if !ui.ctx().text_edit_focused() {
            let again = pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || pressed(Modifiers::COMMAND, Key::Y);
            (again || pressed(Modifiers::COMMAND, Key::Z)).then(|| self.shell.undo(again));
        }
        if pressed(Modifiers::COMMAND, Key::L) {
            ui.memory_mut(|memory| memory.request_focus(history::command_line()));
        }
        if let Some(task) = files::TASKS
            .into_iter()
            .find(|task| task.is_offered(self.attach.is_on()) && pressed(Modifiers::COMMAND, task.key))
        {
            self.files.ask(task, &self.shell);
        }
    }
}
