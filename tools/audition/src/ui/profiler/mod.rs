//! The profiler: the engine over time, the voices at the cursor, and why one of them is as loud as it is.

mod charts;
mod gains;

use std::sync::Arc;

use eframe::egui::{self, Align2, Rect, Sense, Ui, pos2, vec2};

use super::names;
use super::scale::level;
use super::shell::Shell;
use super::theme::{self, CHOSEN, FAINT, RAISED, TEXT, WELL, caption, clock, faint};
use crate::levels::{Levels, Voice};
use crate::log::Entry;
use crate::profile::{self, Profile};
use crate::scene::Scene;

const SPANS: [(u64, &str); 3] = [(30, "30 s"), (120, "2 min"), (profile::SECONDS, "10 min")];
const ROW: f32 = 18.0;
/// Where each column of the table starts, as a share of its width.
const COLUMNS: [(&str, f32); 5] =
    [("Voice", 0.0), ("Sample", 0.3), ("Bus", 0.58), ("State", 0.72), ("Gain to the master", 0.81)];

#[derive(Default)]
pub struct Profiler {
    pub profile: Profile,
    /// An index into [`SPANS`].
    span: usize,
    /// The frame at the charts' right edge. It stands still while there is a cursor.
    end: u64,
    /// The chosen voice as it was last seen, and the levels then.
    last_seen: Option<(Voice, Arc<Levels>)>,
}

impl Profiler {
    fn levels(&self, scene: &Scene, shell: &Shell) -> Option<Arc<Levels>> {
        shell.cursor.map_or(Some(scene.levels.clone()), |frame| self.profile.at(frame)?.levels.clone())
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, entries: &[Arc<Entry>], shell: &mut Shell) {
        ui.horizontal(|ui| {
            if ui.add(egui::Button::new("Live").selected(shell.cursor.is_none())).clicked() {
                shell.cursor = None;
            }
            ui.separator();
            SPANS.iter().enumerate().for_each(|(at, (_, name))| _ = ui.selectable_value(&mut self.span, at, *name));
            ui.separator();
            ui.label(match shell.cursor {
                Some(frame) => {
                    egui::RichText::new(format!("Cursor at {}", clock(scene.seconds(frame)))).color(theme::AMBER)
                }
                None => faint("Click a chart, or a time in the log, to look at that moment"),
            });
        });
        let span = SPANS[self.span].0 * u64::from(scene.rate);
        self.end = match shell.cursor {
            Some(frame) if (self.end.saturating_sub(span)..=self.end).contains(&frame) => self.end,
            Some(frame) => (frame + span / 2).min(scene.now),
            None => scene.now,
        }
        .max(span);
        let height = (ui.available_height() * 0.6).round();
        charts::show(ui, height, scene, (&self.profile, entries), self.end - span..=self.end, &mut shell.cursor);
        match self.levels(scene, shell) {
            Some(levels) => table(ui, &levels, &mut shell.voice),
            None => _ = ui.label(faint("The voices of that moment are no longer kept.")),
        }
    }

    /// The panel beside the charts.
    pub fn inspector(&mut self, ui: &mut Ui, scene: &Scene, shell: &Shell) {
        theme::heading(ui, "Why it is this loud");
        let levels = self.levels(scene, shell).unwrap_or_default();
        let oldest = levels.voices.iter().min_by_key(|voice| (!voice.state.is_empty(), voice.serial));
        let chosen = shell.voice.or(oldest.map(|voice| voice.serial));
        let voice = levels.voices.iter().find(|voice| Some(voice.serial) == chosen);
        self.last_seen.take_if(|(voice, _)| Some(voice.serial) != chosen);
        voice.inspect(|voice| self.last_seen = Some(((*voice).clone(), levels.clone())));
        match &self.last_seen {
            Some((last, levels)) => gains::show(ui, levels, last, voice.is_none()),
            None => _ = ui.label(faint("Choose a voice in the table.")),
        }
    }
}

fn table(ui: &mut Ui, levels: &Levels, chosen: &mut Option<u64>) {
    let cell = |rect: Rect, column: usize| {
        let [from, to] = [column, column + 1].map(|at| COLUMNS.get(at).map_or(1.0, |it| it.1) * rect.width());
        Rect::from_x_y_ranges(rect.left() + from + 6.0..=rect.left() + to - 4.0, rect.y_range())
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    let (_, head) = ui.allocate_space(vec2(ui.available_width(), ROW));
    for (column, (title, _)) in COLUMNS.iter().enumerate() {
        names::paint(
            ui.painter(),
            cell(head, column).left_center(),
            Align2::LEFT_CENTER,
            title,
            cell(head, column).width(),
            FAINT,
        );
    }
    let height = (ui.available_height() / ROW).floor() * ROW;
    ui.painter().rect_filled(Rect::from_min_size(head.left_bottom(), vec2(head.width(), height)), 3.0, WELL);
    let area =
        egui::ScrollArea::vertical().id_salt("profiled").max_height(height).min_scrolled_height(ROW).auto_shrink(false);
    area.show_rows(ui, ROW, levels.voices.len(), |ui, rows| {
        for voice in &levels.voices[rows] {
            let (_, rect) = ui.allocate_space(vec2(head.width(), ROW));
            let response = ui.interact(rect, ui.scope_id().with(voice.serial), Sense::click());
            let (painter, total) = (ui.painter(), levels.total(voice));
            if *chosen == Some(voice.serial) || response.hovered() {
                painter.rect_filled(rect, 2.0, if *chosen == Some(voice.serial) { CHOSEN } else { RAISED });
            }
            let bus = levels.strip(voice.bus).map_or("", |strip| &strip.name);
            for (column, text) in [&voice.holder, &voice.sample, bus, voice.state].into_iter().enumerate() {
                let (cell, colour) = (cell(rect, column), if column == 0 { TEXT } else { FAINT });
                names::paint(painter, cell.left_center(), Align2::LEFT_CENTER, text, cell.width(), colour);
            }
            let bar = cell(rect, 4).shrink2(vec2(0.0, 6.0));
            let length = (bar.width() - 62.0) * (1.0 + total / 60.0).clamp(0.0, 1.0);
            painter.rect_filled(bar.with_max_x(bar.left() + length), 1.0, theme::ACCENT);
            caption(
                painter,
                pos2(bar.right() - 6.0, bar.center().y),
                Align2::RIGHT_CENTER,
                format!("{} dB", level(total)),
                TEXT,
            );
            if theme::named(response, egui::Role::Button, format!("Explain {}", voice.holder)).clicked() {
                *chosen = Some(voice.serial);
            }
        }
    });
}
