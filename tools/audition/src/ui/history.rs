//! What has happened: the log, the take's time line, and a line to type commands on.

use std::sync::Arc;

use eframe::egui::{self, Id, Key, RichText, Ui};

use super::attach::Attach;
use super::shell::{Shell, Tab};
use super::theme::{self, AMBER, FAINT, RED, TEXT, clock, faint};
use crate::deck::Progress;
use crate::lock::lock;
use crate::log::{Entry, Log, Topic};
use crate::scene::Scene;

pub struct History {
    shown: [bool; 6],
    search: String,
    entries: Vec<Arc<Entry>>,
    /// The log's latest entry and the topics for which `entries` was gathered.
    gathered_for: Option<(u64, [bool; 6])>,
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

impl History {
    /// Copies the entries that are shown, if there are new ones.
    pub fn follow(&mut self, log: &Log) {
        let gathered_for = Some((log.latest, self.shown));
        if self.gathered_for != gathered_for {
            (self.entries, self.gathered_for) = (log.entries(self.shown), gathered_for);
        }
    }

    pub fn log(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.label(faint("LOG").small());
            for (topic, shown) in Topic::ALL.into_iter().zip(&mut self.shown) {
                let toggle = ui.toggle_value(shown, RichText::new(format!("{topic:?}")).small());
                theme::named(toggle, egui::Role::CheckBox, format!("Log {topic:?}"));
            }
            let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY);
            theme::named(ui.add(search), egui::Role::TextInput, "Search the log");
        });
        let search = self.search.to_lowercase();
        let found = |entry: &&Arc<Entry>| search.is_empty() || entry.text.to_lowercase().contains(&search);
        let entries: Vec<_> = self.entries.iter().filter(found).collect();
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
                            (shell.statement, shell.tab) = (Some((statement, false)), Tab::Score);
                        }
                    });
                }
            },
        );
    }

    pub fn time_bar(&mut self, ui: &mut Ui, scene: &Scene, take: &Progress, shell: &mut Shell) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let hold = egui::Button::new(if take.held { "Run" } else { "Hold" })
                .min_size(egui::vec2(50.0, 0.0))
                .selected(take.held);
            if ui.add(hold).on_hover_text("Stops time itself (Space, or Ctrl+P)").clicked() {
                lock(&shell.deck).held = !take.held;
            }
            if ui.button("Back 5 s").on_hover_text("Ctrl+B").clicked() {
                lock(&shell.deck).wind_to(scene.now.saturating_sub(5 * u64::from(scene.rate)));
            }
            let mut frame = self.scrub.unwrap_or(scene.now);
            ui.monospace(format!("{} / {}", clock(scene.seconds(frame)), clock(scene.seconds(take.length))));
            ui.spacing_mut().slider_width = ui.available_width() - 400.0;
            let slider = egui::Slider::new(&mut frame, 0..=take.length.max(1)).show_value(false).smart_aim(false);
            let slider = theme::named(ui.add(slider), egui::Role::Slider, "Time");
            if slider.changed() {
                self.scrub = Some(frame);
            }
            if let Some(frame) = self.scrub.take_if(|_| !slider.is_pointer_button_down_on()) {
                lock(&shell.deck).wind_to(frame);
            }
            if take.cues_ahead > 0 {
                slider.on_hover_text(format!(
                    "{} recorded calls lie ahead. Doing anything now replaces them.",
                    take.cues_ahead
                ));
            }
            self.command_line(ui, shell);
        });
        ui.add_space(2.0);
    }

    /// In place of the time line, since a game's time cannot be wound.
    pub fn game_bar(&mut self, ui: &mut Ui, attach: &mut Attach, shell: &mut Shell) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            attach.bar(ui, shell);
            self.command_line(ui, shell);
        });
        ui.add_space(2.0);
    }

    fn command_line(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let field = egui::TextEdit::singleline(&mut self.typed).id(command_line()).font(egui::TextStyle::Monospace);
        let field =
            ui.add(field.hint_text("Ctrl+L: any call, such as  stop main fade 2 s").desired_width(f32::INFINITY));
        let field = theme::named(field, egui::Role::TextInput, "Command");
        if field.has_focus() && ui.input(|input| input.key_pressed(Key::ArrowUp)) && !self.earlier.is_empty() {
            self.earlier.rotate_right(1);
            self.typed = self.earlier[0].clone();
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !self.typed.trim().is_empty() {
            let outcome = lock(&shell.link).obey(&self.typed).map(|()| std::mem::take(&mut self.typed));
            self.earlier.extend(outcome.iter().cloned());
            shell.report(outcome.map(|line| format!("Done: {line}")));
            field.request_focus();
        }
    }
}
