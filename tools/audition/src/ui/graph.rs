//! The score as a graph of sections and conditions, lit where it is playing.

use dalsegno_check::{RowKind, ScoreGraph};
use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{self, Align2, Color32, FontId, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};

use super::theme::{self, ACCENT, AMBER, CHOSEN, FAINT, RAISED, TEXT, faint};
use crate::scene::Scene;

#[derive(Default)]
pub struct Graph {
    graph: Option<ScoreGraph>,
    /// The row that was last scrolled to.
    followed: Option<usize>,
}

impl Graph {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) {
        let graph = self.graph.get_or_insert_with(|| ScoreGraph::of(&scene.bank));
        if graph.cards.is_empty() {
            ui.label(faint("This bank has no music."));
            return;
        }
        let playing = scene.players.iter().filter(|player| player.bank.checksum() == scene.bank.checksum());
        let lit: Vec<_> = playing.flat_map(|player| graph.rows_at(player.index, player.tick)).collect();
        // It shrinks to fit only as far as it stays legible, and scrolls past that.
        let zoom = (ui.available_width() / graph.size[0]).clamp(0.8, 1.0);
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let (response, painter) = ui.allocate_painter(Vec2::from(graph.size) * zoom, Sense::hover());
            let point = |[x, y]: [f32; 2]| response.rect.min + vec2(x, y) * zoom;
            let rect_of =
                |[x, y, width, height]: [f32; 4]| Rect::from_min_size(point([x, y]), vec2(width, height) * zoom);
            if let Some(row) = lit.first().filter(|row| self.followed.replace(**row) != Some(**row)) {
                ui.scroll_to_rect(rect_of(graph.rows[*row].rect).expand(40.0), None);
            }
            for arrow in &graph.arrows {
                let (curve, colour) =
                    (arrow.curve.map(point), if lit.contains(&arrow.to) { ACCENT } else { FAINT.gamma_multiply(0.6) });
                painter.add(CubicBezierShape::from_points_stroke(
                    curve,
                    false,
                    Color32::TRANSPARENT,
                    Stroke::new(1.2, colour),
                ));
                let back = (curve[2] - curve[3]).normalized() * 7.0;
                let head = vec![curve[3], curve[3] + back + back.rot90() / 2.0, curve[3] + back - back.rot90() / 2.0];
                painter.add(Shape::convex_polygon(head, colour, Stroke::NONE));
            }
            graph.cards.iter().for_each(|card| _ = painter.rect_filled(rect_of(card.rect), 4.0, RAISED));
            for (index, row) in graph.rows.iter().enumerate().filter(|(_, row)| ui.is_rect_visible(rect_of(row.rect))) {
                let rect = rect_of(row.rect);
                if lit.contains(&index) {
                    painter.rect_filled(rect, 3.0, CHOSEN);
                    let lamp = ui.interact(rect, ui.scope_id().with(index), Sense::hover());
                    theme::named(lamp, egui::Role::Label, format!("Playing: {}", row.text));
                }
                let colour = match row.kind {
                    RowKind::Title => ACCENT,
                    RowKind::Section => TEXT,
                    RowKind::Way => AMBER,
                };
                let font = FontId::monospace(ScoreGraph::FONT * zoom);
                painter.text(rect.left_center() + vec2(6.0, 0.0), Align2::LEFT_CENTER, &row.text, font, colour);
            }
        });
    }
}
