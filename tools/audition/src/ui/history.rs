//! What has happened: the log, the take's time line, and a line to type commands on.

use std::sync::Arc;

use eframe::egui::{self, Id, Key, RichText, Ui};

use super::attach::Attach;
use super::shell::{Shell, Tab};
use super::theme::{self, AMBER, CHOSEN, FAINT, RED, TEXT, clock, faint};
use crate::deck::Progress;
use crate::lock::lock;
use crate::log::{Entry, Log, Topic};
use crate::scene::Scene;

const LINE: f32 = 16.0;

pub struct History {
    pub shown: [bool; Topic::ALL.len()],
    search: String,
    pub entries: Vec<Arc<Entry>>,
    /// The cursor that the log has been scrolled to.
    cursor: Option<u64>,
    /// The log's latest entry and the topics for which `entries` was gathered.
    gathered_for: Option<(u64, [bool; Topic::ALL.len()])>,
    /// The frame that the time slider is being dragged to.
    scrub: Option<u64>,
    typed: String,
    earlier: Vec<String>,
}

impl Default for History {
    fn default() -> Self {
        let shown = Topic::ALL.map(|topic| !matches!(topic, Topic::Ambience | Topic::Notes | Topic::Registers));
        let (search, entries, cursor, gathered_for, scrub, typed, earlier) = Default::default();
        Self { shown, search, entries, cursor, gathered_for, scrub, typed, earlier }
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
        Topic::Sounds | Topic::Ambience | Topic::Registers | Topic::Notes => FAINT,
    }
}

/// Gives the frame that it has put the cursor on, if its time was clicked.
fn line(ui: &mut Ui, scene: &Scene, entry: &Entry, is_marked: bool, shell: &mut Shell) -> Option<u64> {
    if is_marked {
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 2.0, CHOSEN.gamma_multiply(0.6));
    }
    let time = clock(scene.seconds(entry.frame));
    let button = ui.add(egui::Button::new(faint(format!("{time:>7}")).monospace()).frame(false));
    let name = format!("{} {time}", if is_marked { "The cursor is at" } else { "Look at" });
    let is_chosen =
        theme::named(button, egui::Role::Button, name).on_hover_text("Show this moment in the profiler").clicked();
    if is_chosen {
        (shell.cursor, shell.tab) = (Some(entry.frame), Tab::Profiler);
    }
    let text = RichText::new(&entry.text).color(colour_of(entry.topic));
    if entry.statement.is_none() {
        ui.add(egui::Label::new(text).truncate());
    } else if ui.add(egui::Button::new(text).frame(false).truncate()).on_hover_text("Show the statement").clicked() {
        (shell.statement, shell.tab) = (entry.statement.map(|statement| (statement, false)), Tab::Score);
    }
    is_chosen.then_some(entry.frame)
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
        // The last entry up to the cursor.
        let marked = shell.cursor.and_then(|frame| entries.iter().rposition(|entry| entry.frame <= frame));
        let height = (ui.available_height() / LINE).floor() * LINE;
        let mut area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(LINE).auto_shrink(false);
        if std::mem::replace(&mut self.cursor, shell.cursor) != shell.cursor {
            let row = if shell.cursor.is_some() { marked.unwrap_or(0) } else { entries.len() };
            let last = (entries.len() as f32 * LINE - height).max(0.0);
            area = area.vertical_scroll_offset(((row as f32 - (height / LINE / 2.0).floor()) * LINE).clamp(0.0, last));
        }
        area.stick_to_bottom(shell.cursor.is_none()).show_rows(ui, LINE, entries.len(), |ui, rows| {
            for row in rows {
                ui.horizontal(|ui| {
                    self.cursor = line(ui, scene, entries[row], marked == Some(row), shell).or(self.cursor)
                });
            }
        });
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
