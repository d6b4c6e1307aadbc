//! The mixing desk: a strip for each bus, and beside them all the settings of the chosen one.

mod chain;
mod console;
mod plots;
mod strip;

use dalsegno_format::bank::{Bank, Bus, Index};
use dalsegno_format::name::NameId;
use eframe::egui::{self, Panel, Ui};

use self::console::Console;
use super::shell::Shell;
use super::theme::{AMBER, faint};
use super::{names, registers};
use crate::scene::Scene;

#[derive(Default)]
pub struct Mixer {
    chosen: Option<NameId>,
    /// The buses whose children are hidden.
    folded: Vec<NameId>,
}

/// The buses under one, each followed by those under it, with the place of each one's family among them.
fn tree_under(bank: &Bank, top: Index, folded: &[NameId]) -> Vec<(Index, usize)> {
    if folded.contains(&bank.buses[top as usize].name.id()) {
        return Vec::new();
    }
    let children = (0..).zip(&bank.buses).filter(|(_, bus)| bus.parent == Some(top)).map(|(index, _)| index);
    let family = |(family, child)| {
        let under = tree_under(bank, child, folded).into_iter().map(|(bus, _)| bus);
        [child].into_iter().chain(under).map(move |bus| (bus, family))
    };
    children.enumerate().flat_map(family).collect()
}

impl Mixer {
    fn chosen(&self, bank: &Bank) -> Index {
        let chosen = bank.buses.iter().position(|bus| Some(bus.name.id()) == self.chosen);
        chosen.or_else(|| bank.buses.iter().position(Bus::has_knobs)).map_or(Bus::MUSIC, |index| index as Index)
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        Self::banner(ui, scene, shell);
        let (chosen, rows) = (self.chosen(&scene.bank), strip::Rows::of(&scene.bank, ui.available_height()));
        let (mut console, tree) = (Console::new(scene, shell), tree_under(&scene.bank, Bus::MASTER, &self.folded));
        let mut strip = |ui: &mut Ui, bus: Index, family: Option<usize>| {
            if strip::show(ui, &mut console, (bus, family), rows, bus == chosen, &mut self.folded) {
                self.chosen = Some(scene.bank.buses[bus as usize].name.id());
            }
        };
        let master = Panel::right("master").exact_size(strip::MASTER_WIDTH + 6.0).resizable(false);
        let margin = egui::Margin { left: 6, bottom: 8, ..Default::default() };
        master
            .show_separator_line(false)
            .frame(egui::Frame::new().inner_margin(margin))
            .show(ui, |ui| strip(ui, Bus::MASTER, None));
        let room = ui.available_size();
        // A whole number of strips fills the room.
        let count = ((room.x + 3.0) / (strip::LEAST_WIDTH + 3.0)).floor().clamp(1.0, tree.len().max(5) as f32);
        let size = egui::vec2(((room.x + 3.0) / count - 3.0).min(1.5 * strip::LEAST_WIDTH), room.y - 8.0);
        ui.style_mut().always_scroll_the_only_direction = true;
        egui::ScrollArea::horizontal().id_salt("strips").auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.horizontal(|ui| {
                tree.into_iter().for_each(|(bus, family)| _ = ui.allocate_ui(size, |ui| strip(ui, bus, Some(family))))
            });
        });
    }

    /// Says where edits go.
    fn banner(ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        let (snapshots, held) = (&scene.bank.snapshots, shell.held_snapshot(scene));
        ui.horizontal(|ui| {
            let all = || snapshots.iter().map(|snapshot| snapshot.name.to_string()).collect();
            if let Some(at) = names::menu(ui, "Edit a snapshot", !snapshots.is_empty(), all) {
                held.inspect(|held| registers::lay_snapshot(shell, held.id(), false));
                registers::lay_snapshot(shell, snapshots[at].name.id(), true);
            }
            match held {
                Some(name) if ui.button("Release it").clicked() => registers::lay_snapshot(shell, name.id(), false),
                Some(name) => _ = names::label(ui, &format!("Edits go into the snapshot {name}"), AMBER),
                None => {
                    _ = ui.add(
                        egui::Label::new(faint("Edits are heard at once, and written to dalsegno.toml")).truncate(),
                    )
                }
            }
        });
    }

    /// The panel beside the strips.
    pub fn inspector(&self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        chain::show(ui, &mut Console::new(scene, shell), self.chosen(&scene.bank));
    }
}
