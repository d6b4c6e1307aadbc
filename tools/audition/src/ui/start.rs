//! The page that opens or makes a project.

use std::path::{Path, PathBuf};

use dalsegno_author::Message;
use eframe::egui::{self, Align2, RichText, Sense, Ui, vec2};

use super::names;
use super::theme::{self, ACCENT, CARD, FAINT, RAISED, RED, TEXT, faint};
use crate::settings::Recent;

pub const WIDTH: f32 = 520.0;
const MOST_RECENT: usize = 6;

pub enum Choice {
    Browse,
    Make,
    Open(PathBuf),
}

/// `building` is what is being opened, and `errors` say why the last could not be.
pub fn show(ui: &mut Ui, recent: &[Recent], building: Option<&Path>, errors: &[Message]) -> Option<Choice> {
    let mut choice = None;
    ui.set_width(WIDTH);
    ui.label(RichText::new("Dalsegno").size(30.0).color(ACCENT));
    ui.label(faint("Play a score as the game will, mix it, and see why it does what it does."));
    ui.add_space(14.0);
    ui.horizontal(|ui| {
        for (title, wish) in [("Open a project", Choice::Browse), ("Make a new project", Choice::Make)] {
            if ui.add_sized([(WIDTH - 6.0) / 2.0, 38.0], egui::Button::new(title)).clicked() {
                choice = Some(wish);
            }
        }
    });
    ui.label(faint("A built bank or a bare MIDI file opens too.").small());
    ui.add_space(10.0);
    if let Some(path) = building {
        ui.horizontal(|ui| (ui.spinner(), names::label(ui, &format!("Building {}", path.display()), TEXT)));
    }
    egui::ScrollArea::vertical().max_height(120.0).show(ui, |ui| {
        errors.iter().for_each(|message| _ = ui.label(RichText::new(message.to_string()).monospace().color(RED)));
    });
    let recent: Vec<_> = recent.iter().map(|it| &it.path).filter(|path| path.exists()).take(MOST_RECENT).collect();
    if !recent.is_empty() {
        theme::heading(ui, "Recent");
    }
    for path in recent {
        let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, 38.0), Sense::click());
        let (painter, inner, font) = (ui.painter(), rect.shrink2(vec2(10.0, 4.0)), egui::FontId::proportional(13.0));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        painter.rect_filled(rect, 4.0, if response.hovered() || response.has_focus() { RAISED } else { CARD });
        painter.text(inner.left_top(), Align2::LEFT_TOP, names::fit(painter, &name, &font, inner.width()), font, TEXT);
        names::paint(
            painter,
            inner.left_bottom(),
            Align2::LEFT_BOTTOM,
            &path.display().to_string(),
            inner.width(),
            FAINT,
        );
        if theme::named(response, egui::Role::Button, format!("Open {}", path.display())).clicked() {
            choice = Some(Choice::Open(path.clone()));
        }
    }
    choice
}
