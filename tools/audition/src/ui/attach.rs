//! Attaching to a running game: how that stands, taking its recording, and detaching.

use std::sync::{Arc, Mutex};

use dalsegno_author::Message;
use dalsegno_live::Target;
use dalsegno_perform::Timeline;
use eframe::egui::{self, RichText, Ui};

use super::shell::Shell;
use super::theme::{ACCENT, AMBER, clock, faint};
use crate::deck::{Deck, Progress};
use crate::game::GameLink;
use crate::lock::lock;

/// What the bar leaves for the command line.
const COMMAND_WIDTH: f32 = 400.0;

pub struct Attach {
    target: Target,
    game: Option<Arc<Mutex<GameLink>>>,
}

impl Attach {
    /// With a target it attaches at once.
    pub fn new(target: Option<Target>, shell: &mut Shell) -> Self {
        let mut attach = Self { target: target.clone().unwrap_or_default(), game: None };
        if target.is_some() {
            attach.attach(shell);
        }
        attach
    }

    pub fn is_on(&self) -> bool {
        self.game.is_some()
    }

    fn attach(&mut self, shell: &mut Shell) {
        match GameLink::open(self.target.clone(), &shell.deck) {
            Ok(game) => {
                lock(&shell.deck).set_aside();
                (shell.link, self.game) = (game.clone(), Some(game));
            }
            Err(messages) => shell.report(Err(messages)),
        }
    }

    fn detach(&mut self, shell: &mut Shell) {
        lock(&shell.deck).resume();
        (shell.link, self.game) = (shell.deck.clone(), None);
    }

    /// Passes on the game's news, and puts its output in the scope.
    pub fn follow(&mut self, take: &mut Progress, shell: &mut Shell) {
        let Some(game) = self.game.clone() else { return };
        // A recording has been opened, to be listened to.
        if !lock(&shell.deck).is_set_aside() {
            return self.detach(shell);
        }
        let mut game = lock(&game);
        game.notice.take().into_iter().for_each(|notice| shell.notice = notice);
        take.scope = game.scope.iter().copied().collect();
    }

    pub fn button(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let help = "Shows and changes the running game, in place of the simulator's own engine";
        if !self.is_on() && ui.button("Attach").on_hover_text(help).clicked() {
            self.attach(shell);
        }
    }

    /// It stands where the take's time line does, in a row that the command line ends.
    pub fn bar(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let Some(game) = self.game.clone() else { return };
        let (status, recorded) = {
            let (bank, game) = (lock(&shell.deck).input.bank().clone(), lock(&game));
            let (mirror, name) = (&game.mirror, &bank.about.name);
            let status = match (&mirror.waiting, &mirror.game) {
                (Some(why), _) => RichText::new(format!("Waiting: {why}")).color(AMBER),
                (None, None) => faint("Looking for a game"),
                (None, Some(it)) if mirror.recorded().is_some() && !mirror.banks.contains(&name.id()) => {
                    RichText::new(format!("Attached to {}, which has not loaded `{name}`", it.name)).color(AMBER)
                }
                (None, Some(it)) => RichText::new(format!("Attached to {} on {}", it.name, it.address)).color(ACCENT),
            };
            let rate = mirror.game.as_ref().map(|game| f64::from(game.config.rate));
            (status, mirror.recorded().zip(rate).map(|(frames, rate)| frames as f64 / rate))
        };
        let help = "Lets go of all that is held, muted and soloed. The game keeps the last build";
        if ui.button("Detach").on_hover_text(help).clicked() {
            self.detach(shell);
            shell.report(Ok("Detached".to_owned()));
        }
        let take = ui.add_enabled(recorded.is_some(), egui::Button::new("Take the recording"));
        if take.on_hover_text("Detaches, and plays here what the game has done since it was attached to").clicked() {
            let outcome = self.take_recording(&game, shell);
            shell.report(outcome);
        }
        ui.monospace(clock(recorded.unwrap_or(0.0)));
        ui.separator();
        let size = egui::vec2((ui.available_width() - COMMAND_WIDTH).max(0.0), ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_width(size.x);
            ui.add(egui::Label::new(status).truncate());
        });
    }

    fn take_recording(&mut self, game: &Mutex<GameLink>, shell: &mut Shell) -> Result<String, Vec<Message>> {
        let input = lock(&shell.deck).input.clone();
        let open = |with_other_banks| {
            let text = lock(game).mirror.recording(&input, with_other_banks).unwrap_or_default();
            Deck::new(input.clone(), Some(Timeline::parse("the game's recording", &text)?))
        };
        let (deck, notice) = match open(true) {
            Ok(deck) => (deck, "Playing the game's recording"),
            Err(_) => (open(false)?, "Playing the game's recording, without its other banks: not all can be found"),
        };
        shell.put_in(deck);
        self.detach(shell);
        Ok(notice.to_owned())
    }
}
