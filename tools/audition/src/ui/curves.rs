//! Edits a curve by its points, and shows where it is being read.

use dalsegno_format::bank::{Curve, Register};
use dalsegno_format::name::NameId;
use eframe::egui::{self, Align2, Painter, Panel, Pos2, Rect, Stroke, Ui, lerp, pos2, vec2};

use super::names;
use super::scale::{Law, Scale, hertz};
use super::shell::Shell;
use super::theme::{self, ACCENT, AMBER, CHOSEN, FAINT, RULE, TEXT, caption, faint};
use crate::scene::Scene;
use crate::usage::{self, CurveUse, Reading, Usage};

#[derive(Default)]
pub struct Editing {
    chosen: Option<NameId>,
    /// The points as edited, until a rebuilt bank has them.
    pub points: Option<Vec<[f32; 2]>>,
    /// The emitter or the sound whose local registers the curve reads.
    pub focus: Option<NameId>,
}

/// The axes of a curve, and where they lie.
struct Plot {
    rect: Rect,
    axes: [Scale; 2],
}

/// An axis that shows these values with a register's 0 to 127, or with a margin where they go past that.
fn axis_for(values: impl Iterator<Item = f32>, least: f32) -> Scale {
    let [low, high] = values.fold([0.0, 0.0], |[low, high]: [f32; 2], value| [low.min(value), high.max(value)]);
    let high = if high <= 127.0 { (high * 1.25).ceil().clamp(least, 127.0) } else { (high * 1.25).ceil() };
    Scale::new(Law::Linear, [(low * 1.25).floor(), high], "", 0.0)
}

/// Round values to mark along an axis.
fn marks(axis: &Scale) -> Vec<f32> {
    let [low, high] = axis.travel;
    if axis.law == Law::Logarithmic {
        return vec![20.0, 50.0, 100.0, 200.0, 500.0, 1000.0, 2000.0, 5000.0, 10_000.0, 20_000.0];
    }
    let decade = 10_f32.powf(((high - low) / 7.0).log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|it| it * decade)
        .into_iter()
        .find(|step| (high - low) / step <= 7.0)
        .unwrap_or(decade);
    ((low / step).ceil() as i32..=(high / step).floor() as i32).map(|count| count as f32 * step).collect()
}

impl Plot {
    fn at(&self, [x, y]: [f32; 2]) -> Pos2 {
        pos2(
            lerp(self.rect.x_range(), self.axes[0].share(x)),
            lerp(self.rect.bottom()..=self.rect.top(), self.axes[1].share(y)),
        )
    }

    /// The inverse, in whole numbers.
    fn value(&self, at: Pos2) -> [f32; 2] {
        let shares = [(at.x - self.rect.left()) / self.rect.width(), (self.rect.bottom() - at.y) / self.rect.height()];
        // Adding zero turns -0 into 0.
        [0, 1].map(|axis| self.axes[axis].value(shares[axis]).round() + 0.0)
    }

    fn draw(&self, painter: &Painter, curve: &Curve) {
        for x in marks(&self.axes[0]) {
            let at = self.at([x, 0.0]).x;
            painter.vline(at, self.rect.y_range(), Stroke::new(1.0, RULE));
            caption(painter, pos2(at, self.rect.bottom() + 8.0), Align2::CENTER_TOP, x, FAINT);
        }
        for y in marks(&self.axes[1]) {
            let (at, text) =
                (self.at([0.0, y]).y, if self.axes[1].law == Law::Linear { y.to_string() } else { hertz(y) + " Hz" });
            painter.hline(self.rect.x_range(), at, Stroke::new(1.0, RULE));
            caption(painter, pos2(self.rect.left() - 10.0, at), Align2::RIGHT_CENTER, text, FAINT);
        }
        // What is straight in Hz bends on their axis.
        let [left, right] = self.axes[0].travel;
        let between = (0..=200).map(|step| lerp(left..=right, step as f32 / 200.0)).map(|x| [x, curve.at(x)]);
        let mut line: Vec<_> = curve.points.iter().copied().chain(between).collect();
        line.sort_by(|a, b| a[0].total_cmp(&b[0]));
        line.dedup();
        painter.line(line.into_iter().map(|point| self.at(point)).collect(), Stroke::new(2.0, ACCENT));
    }
}

impl Editing {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, usage: &Usage, shell: &mut Shell) {
        // A blend's curves are worked out from its levels and numbered after it, and have no place in the file.
        let curves = scene.bank.curves.iter().zip(&usage.curves).filter(|(curve, _)| !curve.name.text().contains(" #"));
        let Some((curve, usage)) =
            curves.clone().find(|it| Some(it.0.name.id()) == self.chosen).or(curves.clone().next())
        else {
            ui.label(faint("This bank has no curves. They are declared under [curves] in dalsegno.toml."));
            return;
        };
        Panel::left("curves").exact_size(170.0).resizable(false).show_separator_line(false).show(ui, |ui| {
            let listed = names::filtered(ui, "curves", curves.map(|(curve, _)| &curve.name), |name| name.to_string());
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, names::ROW, listed.len(), |ui, rows| {
                for name in &listed[rows] {
                    if names::row(ui, name.text(), (**name == curve.name).then_some(CHOSEN)).clicked() {
                        *self = Self { chosen: Some(name.id()), ..Self::default() };
                    }
                }
            });
        });
        let points = self.points.clone().filter(|it| it.len() == curve.points.len()).unwrap_or(curve.points.clone());
        let (edited, live) = (Curve { points, ..curve.clone() }, self.live_input(scene, usage));
        match live {
            Some(x) => ui.colored_label(
                AMBER,
                format!("Now {x:.0} gives {:.0}{}", edited.at(x), if usage.is_frequency { " Hz" } else { "" }),
            ),
            None => ui.label(faint("Nothing that is playing reads it now.")),
        };
        let (rect, painter) = theme::well(ui, ui.available_height() - 20.0);
        let [x, y] =
            [(0, 16.0), (1, 127.0)].map(|(axis, least)| axis_for(curve.points.iter().map(|it| it[axis]), least));
        let rect = Rect::from_min_max(rect.min + vec2(62.0, 26.0), rect.max - vec2(36.0, 28.0));
        let plot = Plot { rect, axes: [x, if usage.is_frequency { Scale::HERTZ } else { y }] };
        plot.draw(&painter, &edited);
        if let Some(at) = live.map(|x| plot.at([x, edited.at(x)])) {
            painter.line(vec![pos2(at.x, rect.bottom()), at, pos2(rect.left(), at.y)], Stroke::new(1.0, AMBER));
            painter.circle_stroke(at, 8.0, Stroke::new(1.5, TEXT));
        }
        ui.label(faint("Drag a point, or reach it with Tab and use the arrow keys.").small());
        if let Some(points) = self.move_points(ui, &plot, edited.points) {
            let outcome = shell.edits.move_points(curve, &points);
            self.points.take_if(|_| outcome.is_err());
            shell.report(outcome);
        }
    }

    /// What the curve is being given.
    fn live_input(&mut self, scene: &Scene, usage: &CurveUse) -> Option<f32> {
        let playing = |owner: NameId| scene.sounds.iter().rfind(|sound| sound.sound == owner);
        let (reading, owner) =
            usage.readings.iter().max_by_key(|(_, owner)| owner.map(|it| playing(it).is_some()) != Some(false))?;
        let sound = owner.and_then(playing);
        self.focus = sound.map(|sound| sound.emitter.unwrap_or(sound.sound));
        let read = |it: &Register| if it.local { &scene.locals } else { &scene.registers }.get(&it.name.id()).copied();
        match reading {
            Reading::Code(code) => usage::evaluate(&scene.bank, code, read).map(|value| value as f32),
            Reading::Distance => {
                Some(sound?.position?.iter().zip(scene.listener).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt())
            }
        }
    }

    /// Gives the points once one has been let go.
    fn move_points(&mut self, ui: &Ui, plot: &Plot, mut points: Vec<[f32; 2]>) -> Option<Vec<[f32; 2]>> {
        let (mut is_finished, [across, up]) = (false, plot.axes.map(|axis| axis.travel[1] - axis.travel[0]));
        for index in 0..points.len() {
            let ([x, y], at) = (points[index], plot.at(points[index]));
            let step = vec2(plot.rect.width() / across, plot.rect.height() / up * (up / 127.0).round().max(1.0));
            let (response, to) = theme::handle(ui, at, &format!("Point {}", index + 1), step);
            if response.hovered() || response.dragged() || response.has_focus() {
                caption(ui.painter(), at - vec2(0.0, 9.0), Align2::CENTER_BOTTOM, format!("{x}, {y}"), TEXT);
            }
            if let Some((to, [new_x, new_y])) = to.map(|to| (to, plot.value(to))) {
                let (before, after) =
                    (index.checked_sub(1).map(|it| points[it][0]), points.get(index + 1).map(|it| it[0]));
                let is_between = before.is_none_or(|before| before < new_x) && after.is_none_or(|after| new_x < after);
                points[index] =
                    [if is_between && to.x != at.x { new_x } else { x }, if to.y != at.y { new_y } else { y }];
                self.points = Some(points.clone());
            }
            is_finished |= response.drag_stopped() || (to.is_some() && !response.dragged());
        }
        is_finished.then_some(points)
    }
}
