//! The emitters from above, and the one that pads play from.

use std::collections::HashMap;

use dalsegno_format::bank::Distance;
use dalsegno_format::command::{Command, Placement};
use dalsegno_format::name::NameId;
use eframe::egui::{self, Align2, Panel, Rect, Stroke, Ui, Vec2, vec2};

use super::dial::Dial;
use super::names;
use super::scale::Scale;
use super::shell::Shell;
use super::theme::{self, ACCENT, AMBER, CHOSEN, FAINT, RULE, TEXT, caption};
use crate::lock::lock;
use crate::scene::Scene;

#[derive(Default)]
pub struct Map {
    /// Where pads play from.
    pub emitter: Option<NameId>,
    /// Its reach is 10 metres doubled this many times.
    zoom: i32,
    /// What each emitter's slider was last set to.
    occlusions: HashMap<NameId, f32>,
}

impl Map {
    /// `distance` is that of the chosen sound.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, distance: Option<&Distance>, shell: &mut Shell) {
        self.emitter.take_if(|chosen| scene.emitters.iter().all(|emitter| emitter.id != *chosen));
        let frame = egui::Frame::new().inner_margin(egui::Margin { right: 8, ..Default::default() });
        let list = Panel::left("emitters").exact_size(190.0).resizable(false).show_separator_line(false);
        list.frame(frame).show(ui, |ui| self.list(ui, scene, shell));
        let (rect, painter) = theme::well(ui, ui.available_height());
        if rect.size().min_elem() < 50.0 {
            return;
        }
        let reach = 10.0 * (self.zoom as f32).exp2();
        let (centre, scale, ears) = (rect.center(), (rect.height() / 2.0 - 6.0) / reach, scene.listener);
        let place = |[x, _, z]: [f32; 3]| centre + vec2(x - ears[0], z - ears[2]) * scale;
        let spot = |position| rect.with_max_x(rect.right() - 28.0).shrink(10.0).clamp(place(position));
        for ring in [0.5, 1.0] {
            painter.circle_stroke(centre, reach * ring * scale, Stroke::new(1.0, RULE));
        }
        painter.arrow(centre + vec2(0.0, 8.0), vec2(0.0, -18.0), Stroke::new(2.0, TEXT));
        for position in scene.sounds.iter().filter_map(|sound| sound.position) {
            painter.circle_stroke(spot(position), 8.0, Stroke::new(1.0, ACCENT));
        }
        let mut taken =
            vec![caption(&painter, rect.left_top() + vec2(4.0, 3.0), Align2::LEFT_TOP, format!("{reach} m"), FAINT)];
        for (at, (text, name, step)) in [("+", "Closer", -1), ("−", "Wider", 1)].into_iter().enumerate() {
            let button = Rect::from_min_size(rect.right_top() + vec2(-26.0, 4.0 + 24.0 * at as f32), vec2(22.0, 20.0));
            if theme::named(ui.place(button, egui::Button::new(text)), egui::Role::Button, name)
                .on_hover_text(name)
                .clicked()
            {
                self.zoom = (self.zoom + step).clamp(-2, 8);
            }
            taken.push(button);
        }
        for emitter in &scene.emitters {
            let (at, name) = (spot(emitter.position), format!("Emitter {}", emitter.name));
            for metres in
                distance.filter(|_| self.emitter == Some(emitter.id)).into_iter().flat_map(|it| [it.near, it.far])
            {
                painter.circle_stroke(
                    place(emitter.position),
                    metres * scale,
                    Stroke::new(1.0, AMBER.gamma_multiply(0.4)),
                );
            }
            // A name is left out where it would run into another.
            let width = names::width(&painter, &emitter.name, &egui::FontId::proportional(11.0)).min(90.0);
            let label = Rect::from_center_size(at + vec2(0.0, 16.0), vec2(width + 2.0, 14.0));
            if rect.contains_rect(label) && taken.iter().all(|other| !other.intersects(label)) {
                names::paint(&painter, label.center(), Align2::CENTER_CENTER, &emitter.name, 90.0, TEXT);
                taken.push(label);
            }
            let (response, to) = theme::handle(ui, at, &name, Vec2::splat(4.0));
            if response.on_hover_text(&emitter.name).clicked() {
                self.emitter = Some(emitter.id);
            }
            if let Some(way) = to.filter(|to| *to != at).map(|to| (rect.clamp(to) - centre) / scale) {
                let to =
                    Placement { position: [ears[0] + way.x, emitter.position[1], ears[2] + way.y], velocity: None };
                shell.send(Command::Move { emitter: emitter.id, to, forward: None });
            }
        }
    }

    fn list(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        ui.horizontal(|ui| {
            ui.label(theme::faint("Play from"));
            if ui.button("Add an emitter").clicked() {
                let is_free = |name: &String| scene.emitters.iter().all(|emitter| emitter.name != *name);
                let name = (1..).map(|number| format!("emitter{number}")).find(is_free).unwrap_or_default();
                let outcome = lock(&shell.link).obey(&format!("move {name} 0 0 -5"));
                self.emitter = Some(NameId::of(&name));
                shell.report(outcome.map(|()| format!("Pads now play from {name}")));
            }
        });
        let height = ((ui.available_height() - 24.0) / names::ROW).floor() * names::ROW;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area =
                egui::ScrollArea::vertical().id_salt("emitters").max_height(height).min_scrolled_height(names::ROW);
            area.auto_shrink(false).show_rows(ui, names::ROW, scene.emitters.len() + 1, |ui, rows| {
                for emitter in rows.map(|row| row.checked_sub(1).map(|row| &scene.emitters[row])) {
                    let (id, name) = (emitter.map(|it| it.id), emitter.map_or("nowhere", |it| &it.name));
                    if names::row(ui, name, (self.emitter == id).then_some(CHOSEN)).clicked() {
                        self.emitter = id;
                    }
                }
            });
        });
        if let Some(emitter) = self.emitter {
            let amount = self.occlusions.entry(emitter).or_default();
            if let (_, Some(asked)) = Dial::new("Occlusion".to_owned(), *amount, Scale::SHARE).row(ui, "occlusion") {
                *amount = asked;
                shell.send(Command::Occlude { emitter, amount: asked });
            }
        }
    }
}
