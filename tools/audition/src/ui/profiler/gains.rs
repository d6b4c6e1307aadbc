//! Each gain of one voice from its sample to the master, as steps down from full scale.

use eframe::egui::{self, Align2, Color32, Rect, Sense, Ui, pos2, remap_clamp, vec2};

use crate::levels::{Levels, Voice};
use crate::ui::names;
use crate::ui::scale::level;
use crate::ui::theme::{self, ACCENT, AMBER, FAINT, RAISED, TEXT, WELL, caption, faint};

pub fn show(ui: &mut Ui, levels: &Levels, voice: &Voice, is_gone: bool) {
    names::label(ui, &voice.holder, ACCENT);
    names::label(ui, &voice.sample, FAINT);
    if is_gone {
        ui.label(egui::RichText::new("It is not playing now. This is how it last was.").small().color(AMBER));
    }
    egui::ScrollArea::vertical().id_salt("gains").auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let (mut sum, mut bus) = (0.0, None);
        for stage in levels.stages(voice) {
            if let Some(name) = stage.bus.as_ref().filter(|_| stage.bus != bus) {
                ui.add_space(4.0);
                names::label(ui, &format!("Bus {name}"), FAINT);
            }
            let name =
                format!("{}{}", stage.bus.as_ref().map(|bus| format!("{bus}, ")).unwrap_or_default(), stage.name);
            row(ui, [stage.name, &name], [sum, sum + stage.decibels], stage.decibels, WELL);
            (sum, bus) = (sum + stage.decibels, stage.bus);
        }
        ui.add_space(6.0);
        row(ui, ["In all"; 2], [0.0, sum], sum, RAISED);
        ui.add_space(4.0);
        ui.label(faint("Filters, effects and sends come on top of this.").small());
    });
}

/// One step, with a line under it from the level before to the level after.
fn row(ui: &mut Ui, [label, name]: [&str; 2], ends: [f32; 2], decibels: f32, fill: Color32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::hover());
    let (painter, inner, figure) = (ui.painter(), rect.shrink2(vec2(6.0, 2.0)), format!("{} dB", level(decibels)));
    painter.rect_filled(rect, 3.0, fill);
    caption(painter, inner.left_top(), Align2::LEFT_TOP, label, TEXT);
    caption(painter, inner.right_top(), Align2::RIGHT_TOP, &figure, TEXT);
    let [from, to] = ends.map(|end| remap_clamp(end.max(-60.0), -60.0..=12.0, inner.x_range()));
    let line =
        Rect::from_two_pos(pos2(from, inner.bottom() - 4.0), pos2(to, inner.bottom() - 1.0)).expand2(vec2(0.5, 0.0));
    painter.rect_filled(line, 1.0, if decibels < -0.05 { AMBER } else { ACCENT });
    theme::named(response, egui::Role::Label, format!("{name}: {figure}"));
}
