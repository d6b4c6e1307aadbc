//! The score tab: a row of controls for each player, over the roll and the script of the chosen one.

use dalsegno_format::bank::Grid;
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::name::{Name, NameId};
use eframe::egui::{self, Panel, RichText, Ui};

use super::roll::Roll;
use super::script;
use super::shell::Shell;
use super::theme::{self, AMBER, faint};
use crate::scene::{Player, Scene};

/// A button that opens a list of names, and gives the one that is clicked.
fn menu(ui: &mut Ui, title: &str, names: &[&Name]) -> Option<NameId> {
    let list = |ui: &mut Ui| {
        ui.set_min_width(180.0);
        let (rows, mut chosen) = (egui::ScrollArea::vertical().max_height(320.0), None);
        rows.show_rows(ui, ui.spacing().interact_size.y, names.len(), |ui, rows| {
            for name in &names[rows] {
                chosen = chosen.or(ui.button(name.text()).clicked().then(|| name.id()));
            }
        });
        chosen
    };
    ui.add_enabled_ui(!names.is_empty(), |ui| ui.menu_button(title, list).inner.flatten()).inner
}

#[derive(Default)]
pub struct Score {
    /// The player whose score is shown.
    player: Option<NameId>,
    pub roll: Roll,
}

impl Score {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        let shown = scene.players.iter().find(|player| Some(player.id) == self.player).or(scene.players.first());
        egui::ScrollArea::vertical()
            .id_salt("players")
            .max_height(72.0)
            .min_scrolled_height(20.0)
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for player in &scene.players {
                    let is_shown = shown.is_some_and(|shown| shown.id == player.id);
                    ui.push_id(player.id, |ui| ui.horizontal(|ui| self.player_row(ui, scene, player, is_shown, shell)));
                }
            });
        ui.horizontal(|ui| {
            let (players, sequences) = (scene.bank.players.iter(), scene.bank.sequences.iter());
            let names: Vec<_> = players.map(|it| &it.name).chain(sequences.map(|it| &it.name)).collect();
            if let Some(player) = menu(ui, "Start", &names) {
                shell.send(Command::Start { player, on: Grid::Now });
                self.player = Some(player);
            }
            match shown {
                Some(Player { waiting: Some((text, seconds)), .. }) => {
                    let countdown = seconds.map(|seconds| format!(" in {seconds:.1} s")).unwrap_or_default();
                    ui.colored_label(AMBER, format!("Switching {text}{countdown}"))
                }
                Some(Player { caller: Some(caller), .. }) => ui.colored_label(AMBER, format!("Then back to {caller}")),
                Some(_) => ui.label(""),
                None if names.is_empty() => ui.label(faint("This bank has no music. Its sounds are under Sounds.")),
                None => ui.label(faint("Nothing is playing.")),
            };
        });
        let height = (ui.available_height() * 0.3).round();
        let script = Panel::bottom("script").exact_size(height).resizable(false).show_separator_line(false);
        script.frame(egui::Frame::new()).show(ui, |ui| script::show(ui, scene, shown, shell));
        if let Some(player) = shown {
            self.roll.show(ui, player, shell);
        }
    }

    fn player_row(&mut self, ui: &mut Ui, scene: &Scene, player: &Player, is_shown: bool, shell: &mut Shell) {
        let (subject, sequence) = (Subject::Name(player.id), player.sequence());
        let button = |ui: &mut Ui, text: &str| {
            let response = ui.add(egui::Button::new(text).min_size(egui::vec2(58.0, 0.0)));
            theme::named(response, egui::Role::Button, format!("{text} {}", player.name)).clicked()
        };
        if button(ui, if player.paused { "Resume" } else { "Pause" }) {
            shell.send(if player.paused { Command::Resume(subject) } else { Command::Pause(subject) });
        }
        if button(ui, "Stop") {
            shell.send(Command::Stop { subject, fade: None });
        }
        if let Some(to) = menu(ui, "Switch", &scene.bank.sequences.iter().map(|it| &it.name).collect::<Vec<_>>()) {
            shell.send(Command::Switch { player: Some(player.id), switch: Switch { to, ..Switch::default() } });
        }
        if let Some(label) = menu(ui, "Jump", &sequence.markers.iter().map(|it| &it.name).collect::<Vec<_>>()) {
            shell.send(Command::Goto { player: Some(player.id), label });
        }
        ui.label(
            RichText::new(format!("{:>3}:{}", player.place.bar, player.place.beat)).monospace().color(theme::ACCENT),
        );
        let tempo = 60e9 / sequence.time.tempo_at(player.tick).nanos_per_quarter as f32 * player.tempo / 100.0;
        let meter = sequence.time.meter_at(player.tick);
        ui.label(faint(format!("{tempo:.0} bpm  {}/{}", meter.numerator, meter.denominator)));
        let is_own = sequence.name.id() == player.id;
        let title = if is_own { player.name.clone() } else { format!("{} plays {}", player.name, sequence.name) };
        if ui.add(egui::Button::selectable(is_shown, title).truncate()).clicked() {
            (self.player, shell.statement) = (Some(player.id), None);
        }
    }
}
