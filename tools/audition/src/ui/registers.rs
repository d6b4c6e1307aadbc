//! A control for each register, and a button for each snapshot.

use dalsegno_format::bank::Register;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use eframe::egui::{self, Align, Layout, RichText, Sense, Ui, vec2};

use super::names;
use super::shell::Shell;
use super::theme::{self, AMBER, RULE, TEXT, faint};
use crate::faders::Faders;
use crate::scene::Scene;
use crate::usage::{Control, Usage};

/// A register's name over its control, its named values and its doc. Gives the value that was asked for.
pub fn control(
    ui: &mut Ui,
    register: &Register,
    control: Control,
    value: u8,
    beside: impl FnOnce(&mut Ui),
) -> Option<u8> {
    let (mut asked, name) = (value, register.name.text());
    let number = |ui: &mut Ui, asked: &mut u8| {
        let field = egui::DragValue::new(asked).range(0..=127).speed(0.25).update_while_editing(false);
        ui.add(field).accessible_name(name);
    };
    let row = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), contents))
    };
    let mut beside = Some(beside);
    row(ui, &mut |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        match control {
            Control::Switch if theme::switch(ui, name, value > 0) => asked = u8::from(value == 0),
            Control::None => number(ui, &mut asked),
            Control::Switch | Control::Slider => {}
        }
        beside.take().into_iter().for_each(|beside| beside(ui));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| names::label(ui, name, TEXT));
    });
    if control == Control::Slider {
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = ui.available_width() - 47.0;
            ui.add(egui::Slider::new(&mut asked, 0..=127).smart_aim(false).show_value(false)).accessible_name(name);
            number(ui, &mut asked);
        });
    }
    if !register.values.is_empty() {
        let room = ui.available_width();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (name, number) in &register.values {
                if names::button(ui, name.text(), room, |it| it.selected(*number == value)).clicked() {
                    asked = *number;
                }
            }
        });
    }
    if !register.doc.is_empty() {
        ui.label(faint(&register.doc).small());
    }
    ui.add_space(6.0);
    (asked != value).then_some(asked)
}

pub fn show(ui: &mut Ui, scene: &Scene, usage: &Usage, faders: &mut Faders, shell: &mut Shell) {
    if !scene.bank.snapshots.is_empty() {
        let panel =
            egui::Panel::bottom("snapshots").resizable(false).frame(egui::Frame::new().inner_margin(vec2(0.0, 4.0)));
        panel.show(ui, |ui| snapshots(ui, scene, shell));
    }
    theme::heading(ui, "Registers");
    if faders.learning.is_some() {
        let words = if faders.has_no_port() { "No MIDI input was found" } else { "Move a fader" };
        ui.colored_label(AMBER, words);
    }
    let globals = scene.bank.registers.iter().enumerate().filter(|(_, register)| !register.local);
    if globals.clone().next().is_none() {
        ui.label(faint("This bank has no global registers."));
    }
    let globals = names::filtered(ui, "registers", globals, |(_, register)| register.name.to_string());
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (index, register) in globals {
            let control = usage.control(&scene.bank, index);
            ui.push_id(register.name.id(), |ui| global(ui, scene, (register, control), faders, shell));
        }
    });
}

fn global(ui: &mut Ui, scene: &Scene, (register, kind): (&Register, Control), faders: &mut Faders, shell: &mut Shell) {
    let id = register.name.id();
    // The control shows what the game has said, though scripts may not see that until it has lasted.
    let seen = scene.registers.get(&id).copied().unwrap_or(register.default);
    let (lags, held) = (register.hold + register.smooth > 0.0 || register.hysteresis > 0, shell.overrides.value_of(id));
    let said = held.map(|value| value.round() as u8).or(scene.said.get(&id).copied()).filter(|_| lags).unwrap_or(seen);
    let beside = |ui: &mut Ui| {
        ui.spacing_mut().button_padding.x = 3.0;
        let mut toggle = |text: &str, is_on: bool, name: String, help: &str| {
            let button = ui.selectable_label(is_on, if is_on { RichText::new(text) } else { faint(text) }.small());
            theme::named(button, egui::Role::Button, name).on_hover_text(help).clicked()
        };
        if !register.out {
            let text = faders.fader_of(id).map_or("learn".to_owned(), |(_, controller)| format!("CC {controller}"));
            let is_learning = faders.learning.as_ref() == Some(&register.name);
            if toggle(
                &text,
                is_learning,
                format!("Learn a fader for {}", register.name),
                "Press, then move a hardware fader",
            ) {
                faders.learn(&register.name);
            }
            let help = "Keeps it as you set it, whatever the game or the timeline writes";
            if toggle("hold", held.is_some(), format!("Hold {}", register.name), help) {
                shell.overrides.hold(id, held.is_none().then_some(said.into()));
            }
        }
        if register.out || scene.written.contains_key(&id) {
            let (rect, lamp) = ui.allocate_exact_size(vec2(14.0, 12.0), Sense::hover());
            ui.painter().circle_filled(
                rect.center(),
                4.5,
                RULE.lerp_to_gamma(AMBER, scene.glow(scene.written.get(&id), 0.3)),
            );
            lamp.on_hover_text("Lights when a script writes it");
        }
    };
    if let Some(value) = control(ui, register, kind, said, beside) {
        shell.send(Command::Set { register: id, value: value.into() });
    }
    if said != seen {
        ui.label(RichText::new(format!("Scripts still see {seen}")).small().color(AMBER));
    }
}

/// Lays a snapshot, which the desk then edits, or lifts it.
pub fn lay_snapshot(shell: &mut Shell, name: NameId, is_laid: bool) {
    shell.send(if is_laid { Command::Snapshot { name, over: None } } else { Command::Release { name, over: None } });
    shell.snapshot = if is_laid { Some(name) } else { shell.snapshot.filter(|held| *held != name) };
}

fn snapshots(ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
    theme::heading(ui, "Snapshots");
    egui::ScrollArea::vertical()
        .id_salt("snapshots")
        .max_height(92.0)
        .min_scrolled_height(92.0)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            let room = ui.available_width();
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                for name in scene.bank.snapshots.iter().map(|snapshot| &snapshot.name) {
                    let is_laid = scene.snapshots.contains(&name.id());
                    if names::button(ui, name.text(), room, |it| it.selected(is_laid)).clicked() {
                        lay_snapshot(shell, name.id(), !is_laid);
                    }
                }
            });
        });
}
