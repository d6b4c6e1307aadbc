//! The score tab: a row of controls for each player, over the roll and the script of the chosen one.

use dalsegno_format::bank::Grid;
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::name::{Name, NameId};
use eframe::egui::{self, Panel, RichText, Ui};

use super::roll::Roll;
use super::shell::Shell;
use super::theme::{self, AMBER, faint};
use super::{names, script};
use crate::approach;
use crate::lock::lock;
use crate::scene::{Player, Scene};

fn menu(ui: &mut Ui, title: &str, listed: &[&Name]) -> Option<NameId> {
    let texts = || listed.iter().map(|name| name.to_string()).collect();
    names::menu(ui, title, !listed.is_empty(), texts).map(|at| listed[at].id())
}

/// A menu of the bank's transitions, each of which plays with one click.
fn transitions(ui: &mut Ui, scene: &Scene, shown: Option<&Player>, shell: &mut Shell) {
    let ways = || approach::transitions(&scene.bank, shown.map(|player| player.sequence().name.id()));
    let texts = || ways().iter().map(|([from, to], _)| format!("{from} to {to}")).collect();
    let is_enabled = scene.bank.transitions.iter().any(|rule| shown.is_some() || !rule.from.is_empty());
    if let Some((way, on)) = names::menu(ui, "Play a transition", is_enabled, texts).map(|at| ways()[at]) {
        let mut commands = approach::transition(&scene.bank, &scene.players, way.map(Name::id), on);
        // On the frame of the seek, the switch would take that bar line for its own.
        shell.later = commands.pop().map(|switch| (scene.now + u64::from(scene.rate / 10), switch));
        lock(&shell.link).send(&commands);
    }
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
        ui.horizontal(|ui| {
            let (players, sequences) = (scene.bank.players.iter(), scene.bank.sequences.iter());
            let names: Vec<_> = players.map(|it| &it.name).chain(sequences.map(|it| &it.name)).collect();
            if let Some(player) = menu(ui, "Start", &names) {
                shell.send(Command::Start { player, on: Grid::Now });
                self.player = Some(player);
            }
            transitions(ui, scene, shown, shell);
            match shown {
                Some(Player { waiting: Some((text, seconds)), .. }) => {
                    let countdown = seconds.map(|seconds| format!(" in {seconds:.1} s")).unwrap_or_default();
                    names::label(ui, &format!("Switching {text}{countdown}"), AMBER)
                }
                Some(Player { caller: Some(caller), .. }) => names::label(ui, &format!("Then back to {caller}"), AMBER),
                Some(_) => ui.label(""),
                None if names.is_empty() => ui.label(faint("This bank has no music. Its sounds are under Sounds.")),
                None => ui.label(faint("Nothing is playing.")),
            };
        });
        egui::ScrollArea::vertical()
            .id_salt("players")
            .max_height(70.0)
            .min_scrolled_height(20.0)
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for player in &scene.players {
                    let is_shown = shown.is_some_and(|shown| shown.id == player.id);
                    ui.push_id(player.id, |ui| ui.horizontal(|ui| self.player_row(ui, scene, player, is_shown, shell)));
                }
            });
        let height = (ui.available_height() * 0.27 / script::LINE).round().max(2.0) * script::LINE + 8.0;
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
        let seam = approach::seam(player);
        let response = ui.add_enabled(seam.is_some(), egui::Button::new("Seam"));
        let response = theme::named(response, egui::Role::Button, format!("Play into the seam of {}", player.name));
        if let Some(seam) =
            seam.filter(|_| response.on_hover_text("Plays the last bar before the loop goes round").clicked())
        {
            shell.send(seam);
        }
        ui.label(
            RichText::new(format!("{:>3}:{}", player.place.bar, player.place.beat)).monospace().color(theme::ACCENT),
        );
        let tempo = 60e9 / sequence.time.tempo_at(player.tick).nanos_per_quarter as f32 * player.tempo / 100.0;
        let meter = sequence.time.meter_at(player.tick);
        ui.label(faint(format!("{tempo:.0} bpm  {}/{}", meter.numerator, meter.denominator)));
        let is_own = sequence.name.id() == player.id;
        let title = if is_own { player.name.clone() } else { format!("{} plays {}", player.name, sequence.name) };
        if names::button(ui, &title, ui.available_width() - 8.0, |it| {
            it.selected(is_shown).frame_when_inactive(is_shown)
        })
        .clicked()
        {
            (self.player, shell.statement) = (Some(player.id), None);
        }
    }
}
