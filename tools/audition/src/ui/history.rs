//! What has happened: the log, the take's time line, and a line to type commands on.

use std::sync::Arc;

use eframe::egui::{self, Id, Key, RichText, Ui};

use super::theme::{self, AMBER, FAINT, RED, TEXT, clock, faint};
use super::{Simulator, Tab};
use crate::lock;
use crate::log::{Entry, Topic};
use crate::scene::Scene;

pub struct History {
    shown: [bool; 6],
    search: String,
    entries: Vec<Arc<Entry>>,
    /// The log's count, the deck's windings and the topics for which `entries` was gathered.
    gathered_for: Option<(u64, u64, [bool; 6])>,
    /// The frame that the time slider is being dragged to.
    scrub: Option<u64>,
    typed: String,
    earlier: Vec<String>,
}

impl Default for History {
    fn default() -> Self {
        let shown = Topic::ALL.map(|topic| !matches!(topic, Topic::Notes | Topic::Registers));
        let (search, entries, gathered_for, scrub, typed, earlier) = Default::default();
        Self { shown, search, entries, gathered_for, scrub, typed, earlier }
    }
}

pub fn command_line() -> Id {
    Id::unique("command line")
}

pub fn colour_of(topic: Topic) -> egui::Color32 {
    match topic {
        Topic::Errors => RED,
        Topic::Steals => AMBER,
        Topic::Music => TEXT,
        Topic::Sounds | Topic::Registers | Topic::Notes => FAINT,
    }
}

impl Simulator {
    pub(super) fn log(&mut self, ui: &mut Ui, scene: &Scene) {
        let history = &mut self.history;
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.label(faint("LOG").small());
            for (topic, shown) in Topic::ALL.into_iter().zip(&mut history.shown) {
                let toggle = ui.toggle_value(shown, RichText::new(format!("{topic:?}")).small());
                theme::named(toggle, egui::Role::CheckBox, format!("Log {topic:?}"));
            }
            let search =
                egui::TextEdit::singleline(&mut history.search).hint_text("Search").desired_width(f32::INFINITY);
            theme::named(ui.add(search), egui::Role::TextInput, "Search the log");
        });
        let deck = lock(&self.deck);
        let gathered_for = Some((deck.log.count, deck.windings, history.shown));
        if history.gathered_for != gathered_for {
            (history.entries, history.gathered_for) = (deck.log.entries(history.shown), gathered_for);
        }
        drop(deck);
        let search = history.search.to_lowercase();
        let found = |entry: &&Arc<Entry>| search.is_empty() || entry.text.to_lowercase().contains(&search);
        let entries: Vec<_> = history.entries.iter().filter(found).collect();
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.y) =
            (0.0, 16.0, 0.0);
        egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            16.0,
            entries.len(),
            |ui, rows| {
                for entry in &entries[rows] {
                    ui.horizontal(|ui| {
                        ui.label(faint(format!("{:>7}", clock(scene.seconds(entry.frame)))).monospace());
                        let text = RichText::new(&entry.text).color(colour_of(entry.topic));
                        let Some(statement) = entry.statement else {
                            ui.add(egui::Label::new(text).truncate());
                            return;
                        };
                        if ui
                            .add(egui::Button::new(text).frame(false).truncate())
                            .on_hover_text("Show the statement")
                            .clicked()
                        {
                            (self.statement, self.tab) = (Some((statement, false)), Tab::Score);
                        }
                    });
                }
            },
        );
    }

    pub(super) fn time_bar(&mut self, ui: &mut Ui, scene: &Scene) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let hold = egui::Button::new(if scene.held { "Run" } else { "Hold" })
                .min_size(egui::vec2(50.0, 0.0))
                .selected(scene.held);
            if ui.add(hold).on_hover_text("Stops time itself (Space, or Ctrl+P)").clicked() {
                lock(&self.deck).held = !scene.held;
            }
            if ui.button("Back 5 s").on_hover_text("Ctrl+B").clicked() {
                lock(&self.deck).wind_to(scene.now.saturating_sub(5 * u64::from(scene.rate)));
            }
            let mut frame = self.history.scrub.unwrap_or(scene.now);
            ui.monospace(format!("{} / {}", clock(scene.seconds(frame)), clock(scene.seconds(scene.length))));
            ui.spacing_mut().slider_width = ui.available_width() - 400.0;
            let slider = egui::Slider::new(&mut frame, 0..=scene.length.max(1)).show_value(false).smart_aim(false);
            let slider = theme::named(ui.add(slider), egui::Role::Slider, "Time");
            if slider.changed() {
                self.history.scrub = Some(frame);
            }
            if let Some(frame) = self.history.scrub.take_if(|_| !slider.is_pointer_button_down_on()) {
                lock(&self.deck).wind_to(frame);
            }
            if scene.deeds_ahead > 0 {
                slider.on_hover_text(format!(
                    "{} recorded calls lie ahead. Doing anything now replaces them.",
                    scene.deeds_ahead
                ));
            }
            self.command_line(ui);
        });
        ui.add_space(2.0);
    }

    fn command_line(&mut self, ui: &mut Ui) {
        let history = &mut self.history;
        let field = egui::TextEdit::singleline(&mut history.typed).id(command_line()).font(egui::TextStyle::Monospace);
        let field =
            ui.add(field.hint_text("Ctrl+L: any call, such as  stop main fade 2 s").desired_width(f32::INFINITY));
        let field = theme::named(field, egui::Role::TextInput, "Command");
        if field.has_focus() && ui.input(|input| input.key_pressed(Key::ArrowUp)) && !history.earlier.is_empty() {
            history.earlier.rotate_right(1);
            history.typed = history.earlier[0].clone();
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !history.typed.trim().is_empty() {
            let outcome = lock(&self.deck).obey(&history.typed).map(|()| std::mem::take(&mut history.typed));
            history.earlier.extend(outcome.iter().cloned());
            self.report(outcome.map(|line| format!("Done: {line}")));
            field.request_focus();
        }
    }
}
