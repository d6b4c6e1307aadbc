//! Edits a curve by its points, and writes it back to the project file.

use dalsegno_author::build::InputKind;
use dalsegno_format::bank::Curve;
use dalsegno_format::name::NameId;
use eframe::egui::emath::RectTransform;
use eframe::egui::{self, Align2, Panel, Rect, Stroke, Ui, pos2, vec2};

use super::shell::Shell;
use super::theme::{self, ACCENT, FAINT, RULE, TEXT, caption, faint};
use crate::curve_file;
use crate::scene::Scene;

#[derive(Default)]
pub struct Editing {
    chosen: Option<NameId>,
    /// The points as edited, until a rebuilt bank has them.
    pub points: Option<Vec<[f32; 2]>>,
}

/// The range that shows these values with a register's 0 to 127, or with a margin where they go past that.
fn range_of(values: impl Iterator<Item = f32>, least: f32) -> [f32; 2] {
    let [low, high] = values.fold([0.0, 0.0], |[low, high]: [f32; 2], value| [low.min(value), high.max(value)]);
    [(low * 1.25).floor(), if high <= 127.0 { (high * 1.25).ceil().clamp(least, 127.0) } else { (high * 1.25).ceil() }]
}

impl Editing {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        // A blend's curves are worked out from its levels and numbered after it, and have no place in the file.
        let curves: Vec<_> = scene.bank.curves.iter().filter(|curve| !curve.name.text().contains(" #")).collect();
        let Some(curve) = curves.iter().find(|curve| Some(curve.name.id()) == self.chosen).or(curves.first()) else {
            ui.label(faint("This bank has no curves. They are declared under [curves] in dalsegno.toml."));
            return;
        };
        Panel::left("curves").exact_size(160.0).resizable(false).show_separator_line(false).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                for other in &curves {
                    if ui.selectable_label(other.name == curve.name, other.name.text()).clicked() {
                        *self = Self { chosen: Some(other.name.id()), points: None };
                    }
                }
            });
        });
        ui.label(faint(
            "Drag a point, or reach it with Tab and use the arrow keys. The project file is rewritten when you let go.",
        ));
        self.editor(ui, curve, shell);
    }

    fn editor(&mut self, ui: &mut Ui, curve: &Curve, shell: &mut Shell) {
        let (rect, painter) = theme::well(ui, ui.available_height());
        let [[left, right], [low, high]] =
            [(0, 16.0), (1, 127.0)].map(|(axis, least)| range_of(curve.points.iter().map(|it| it[axis]), least));
        let plot = Rect::from_min_max(rect.min + vec2(48.0, 22.0), rect.max - vec2(24.0, 24.0));
        let to_screen = RectTransform::from_to(Rect::from_min_max(pos2(left, high), pos2(right, low)), plot);
        for step in [0.0, 0.25, 0.5, 0.75, 1.0] {
            let value = pos2(egui::lerp(left..=right, step).round(), egui::lerp(low..=high, step).round());
            let at = to_screen * value;
            painter.vline(at.x, plot.y_range(), Stroke::new(1.0, RULE));
            painter.hline(plot.x_range(), at.y, Stroke::new(1.0, RULE));
            caption(&painter, pos2(at.x, plot.bottom() + 6.0), Align2::CENTER_TOP, value.x, FAINT);
            caption(&painter, pos2(plot.left() - 10.0, at.y), Align2::RIGHT_CENTER, value.y, FAINT);
        }
        let mut points =
            self.points.clone().filter(|it| it.len() == curve.points.len()).unwrap_or(curve.points.clone());
        let corners =
            [[left, points[0][1]]].into_iter().chain(points.clone()).chain([[right, points[points.len() - 1][1]]]);
        painter.line(corners.map(|[x, y]| to_screen * pos2(x, y)).collect(), Stroke::new(2.0, ACCENT));
        let mut is_finished = false;
        for index in 0..points.len() {
            let [x, y] = points[index];
            let step = to_screen.scale().abs() * vec2(1.0, ((high - low) / 127.0).round().max(1.0));
            let (response, to) = theme::handle(ui, to_screen * pos2(x, y), &format!("Point {}", index + 1), step);
            if response.hovered() || response.dragged() || response.has_focus() {
                caption(
                    &painter,
                    to_screen * pos2(x, y) - vec2(0.0, 9.0),
                    Align2::CENTER_BOTTOM,
                    format!("{x}, {y}"),
                    TEXT,
                );
            }
            if let Some(to) = to.map(|to| (to_screen.inverse() * plot.clamp(to)).round()) {
                let (before, after) =
                    (index.checked_sub(1).map(|it| points[it][0]), points.get(index + 1).map(|it| it[0]));
                let is_between = before.is_none_or(|before| before < to.x) && after.is_none_or(|after| to.x < after);
                // Adding zero turns -0 into 0.
                points[index] = [if is_between { to.x + 0.0 } else { x }, to.y + 0.0];
                self.points = Some(points.clone());
            }
            is_finished |= response.drag_stopped() || (to.is_some() && !response.dragged());
        }
        if is_finished {
            let file = InputKind::of(&shell.input).and_then(|(kind, file)| match kind {
                InputKind::Project => Ok(file),
                _ => Err(dalsegno_author::Message::error(file.display(), "only a project's curves can be edited")),
            });
            let written = file.and_then(|file| curve_file::write(&file, curve.name.id(), &points));
            self.points.take_if(|_| written.is_err());
            shell.report(written.map(|()| format!("Wrote {}", curve.name)).map_err(|message| vec![message]));
        }
    }
}
