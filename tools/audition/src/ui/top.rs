//! The top bar: the project, undo, the device, the latest news and the files.

use dalsegno::tools::Speaker;
use eframe::egui::{self, Align, FontId, Layout, RichText, Ui};

use super::attach::Attach;
use super::files::{Files, TASKS};
use super::names;
use super::shell::{Shell, Wish};
use super::theme::{ACCENT, AMBER, RED, faint};

pub fn show(
    ui: &mut Ui,
    name: &str,
    speaker: Option<&Result<Speaker, String>>,
    (files, attach): (&mut Files, &mut Attach),
    shell: &mut Shell,
) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        ui.heading(RichText::new(names::fit(ui.painter(), name, &FontId::proportional(16.0), 150.0)).color(ACCENT));
        if ui.button("Projects").on_hover_text("Opens or makes another").clicked() {
            shell.wish = Some(Wish::SeeProjects);
        }
        for (again, verb, keys) in [(false, "Undo", "Ctrl+Z"), (true, "Redo", "Ctrl+Shift+Z")] {
            let next = shell.edits.next(again).map(|title| format!("{verb} {title} ({keys})"));
            let button = ui.add_enabled(next.is_some(), egui::Button::new(verb));
            if button.on_hover_text(next.unwrap_or_default()).clicked() {
                shell.undo(again);
            }
        }
        ui.separator();
        match speaker.map(|speaker| speaker.as_ref().map_err(String::clone)?.device()) {
            Some(Ok(it)) => ui.label(faint(names::fit(ui.painter(), &it.name, &FontId::proportional(13.0), 140.0))),
            Some(Err(why)) => {
                ui.colored_label(AMBER, "No sound device").on_hover_text(format!("Running silently: {why}"))
            }
            None => ui.colored_label(AMBER, "Not connected"),
        };
        ui.separator();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for task in TASKS.into_iter().rev() {
                let button = ui.add_enabled(task.is_offered(attach.is_on()), egui::Button::new(task.title));
                let button = button.on_disabled_hover_text("Take the game's recording first");
                if button.on_hover_text(format!("Ctrl+{}", task.key.name())).clicked() {
                    files.ask(task, shell);
                }
            }
            attach.button(ui, shell);
            let (notice, failed) = &shell.notice;
            let notice = if *failed { RichText::new(notice).color(RED) } else { faint(notice) };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(notice).truncate()));
        });
    });
    ui.add_space(1.0);
}
