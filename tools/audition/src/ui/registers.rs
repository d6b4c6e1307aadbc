//! A slider for each register.

use dalsegno_format::bank::Register;
use dalsegno_format::command::Command;
use eframe::egui::{self, Align, Layout, RichText, Sense, Ui, vec2};

use super::shell::Shell;
use super::theme::{self, AMBER, RULE, faint};
use crate::faders::Faders;
use crate::scene::Scene;

/// A slider of 0 to 127 under a register's name, and its named values. Gives the value that was asked for.
pub fn slider(ui: &mut Ui, register: &Register, value: u8, beside: impl FnOnce(&mut Ui)) -> Option<u8> {
    let mut asked = value;
    let title = ui.horizontal(|ui| {
        let title = ui.add(egui::Label::new(RichText::new(register.name.text()).color(theme::TEXT)).truncate());
        ui.with_layout(Layout::right_to_left(Align::Center), beside);
        title
    });
    ui.spacing_mut().slider_width = ui.available_width() - 50.0;
    ui.add(egui::Slider::new(&mut asked, 0..=127).smart_aim(false)).labelled_by(title.inner.id);
    if !register.values.is_empty() {
        ui.horizontal_wrapped(|ui| {
            for (name, number) in &register.values {
                ui.selectable_value(&mut asked, *number, RichText::new(name.text()).small());
            }
        });
    }
    if !register.doc.is_empty() {
        ui.label(faint(&register.doc).small());
    }
    ui.add_space(6.0);
    (asked != value).then_some(asked)
}

pub fn show(ui: &mut Ui, scene: &Scene, faders: &mut Faders, shell: &Shell) {
    theme::heading(ui, "Registers");
    if faders.learning.is_some() {
        let words = if faders.has_no_port() { "No MIDI input was found" } else { "Move a fader" };
        ui.colored_label(AMBER, words);
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let globals = scene.bank.registers.iter().filter(|register| !register.local);
        if globals.clone().next().is_none() {
            ui.label(faint("This bank has no global registers."));
        }
        for register in globals {
            ui.push_id(register.name.id(), |ui| global(ui, scene, register, faders, shell));
        }
        snapshots(ui, scene, shell);
    });
}

fn global(ui: &mut Ui, scene: &Scene, register: &Register, faders: &mut Faders, shell: &Shell) {
    let id = register.name.id();
    let beside = |ui: &mut Ui| {
        if !register.out {
            let text = faders.fader_of(id).map_or("learn".to_owned(), |(_, controller)| format!("CC {controller}"));
            let learn = ui.selectable_label(faders.learning == Some(id), faint(text).small());
            let learn = theme::named(learn, egui::Role::Button, format!("Learn a fader for {}", register.name));
            if learn.on_hover_text("Press, then move a hardware fader").clicked() {
                faders.learn(id);
            }
        }
        if register.out || scene.written.contains_key(&id) {
            let (rect, lamp) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
            ui.painter().circle_filled(
                rect.center(),
                5.0,
                RULE.lerp_to_gamma(AMBER, scene.glow(scene.written.get(&id), 0.3)),
            );
            lamp.on_hover_text("Lights when a script writes it");
        }
    };
    // The slider shows what the game has said, though scripts may not see that until it has lasted.
    let seen = scene.registers.get(&id).copied().unwrap_or(register.default);
    let lags = register.hold + register.smooth > 0.0 || register.hysteresis > 0;
    let said = scene.said.get(&id).copied().filter(|_| lags).unwrap_or(seen);
    if let Some(value) = slider(ui, register, said, beside) {
        shell.send(Command::Set { register: id, value: value.into() });
    }
    if said != seen {
        ui.label(RichText::new(format!("Scripts still see {seen}")).small().color(AMBER));
    }
}

fn snapshots(ui: &mut Ui, scene: &Scene, shell: &Shell) {
    if scene.bank.snapshots.is_empty() {
        return;
    }
    theme::heading(ui, "Snapshots");
    ui.horizontal_wrapped(|ui| {
        for snapshot in &scene.bank.snapshots {
            let (name, laid) = (snapshot.name.id(), scene.snapshots.contains(&snapshot.name.id()));
            if ui.add(egui::Button::new(snapshot.name.text()).selected(laid)).clicked() {
                shell.send(if laid {
                    Command::Release { name, over: None }
                } else {
                    Command::Snapshot { name, over: None }
                });
            }
        }
    });
}
