//! One bus's strip: its name, effects and sends, mute and solo, and its fader beside its meter.

use dalsegno::Meter;
use dalsegno_format::bank::{Bank, Bus, BusParam, Index};
use dalsegno_format::name::NameId;
use eframe::egui::{self, Align2, Color32, Painter, Rect, Sense, Stroke, StrokeKind, Ui, lerp, pos2, vec2};

use super::console::Console;
use crate::levels::decibels;
use crate::scene::Scene;
use crate::ui::names;
use crate::ui::scale::{Scale, level};
use crate::ui::theme::{self, ACCENT, AMBER, CARD, FAINT, RAISED, RED, RULE, TEXT, WELL, caption, part_colour};

pub const LEAST_WIDTH: f32 = 86.0;
pub const MASTER_WIDTH: f32 = 164.0;
const SLOT: f32 = 17.0;
/// The gain reduction that fills its meter, in dB.
const DEEPEST: f32 = 24.0;

/// The slots that every strip has, so that the faders are level with one another.
#[derive(Clone, Copy)]
pub struct Rows {
    effects: usize,
    sends: usize,
}

impl Rows {
    pub fn of(bank: &Bank, height: f32) -> Self {
        let most = |count: fn(&Bus) -> usize| bank.buses.iter().map(count).max().unwrap_or(0);
        let room = ((height - 310.0) / 2.0 / SLOT).max(1.0) as usize;
        Self { effects: most(|bus| bus.effects.len()).clamp(1, room), sends: most(|bus| bus.sends.len()).min(room) }
    }
}

/// Cuts a band from the top of what is left.
fn take(rest: &mut Rect, height: f32) -> Rect {
    let band = rest.with_max_y(rest.top() + height - 2.0);
    rest.min.y += height;
    band
}

/// Says whether it was chosen. The master has no family.
pub fn show(
    ui: &mut Ui,
    console: &mut Console,
    (index, family): (Index, Option<usize>),
    rows: Rows,
    is_chosen: bool,
    folded: &mut Vec<NameId>,
) -> bool {
    let (bus, (_, rect)) = (console.bus(index), ui.allocate_space(ui.available_size()));
    if !ui.is_rect_visible(rect) {
        return false;
    }
    let whole = ui.interact(rect, ui.scope_id().with(bus.name.id()), Sense::click());
    let whole = theme::named(whole, egui::Role::Button, format!("Bus {}", bus.name));
    let (painter, mut rest) = (ui.painter().clone(), rect.shrink(4.0));
    painter.rect_filled(rect, 4.0, CARD);
    if is_chosen {
        painter.rect_stroke(rect, 4.0, Stroke::new(1.0, ACCENT), StrokeKind::Inside);
    }
    painter.rect_filled(take(&mut rest, 5.0), 1.5, family.map_or(TEXT, part_colour));
    let (title, font) = (take(&mut rest, 19.0), egui::FontId::proportional(13.0));
    painter.text(
        title.center(),
        Align2::CENTER_CENTER,
        names::fit(&painter, bus.name.text(), &font, title.width()),
        font,
        TEXT,
    );
    relations(ui, console, index, take(&mut rest, 17.0), folded);
    slots(ui, console, index, rows, &mut rest);

    let (id, buttons) = (bus.name.id(), take(&mut rest, 24.0).shrink2(vec2(0.0, 2.0)));
    let (overrides, (mute, solo)) = (&mut console.shell.overrides, buttons.split_left_right_at_fraction(0.5));
    let (is_muted, is_soloed) = (overrides.muted.contains(&id), overrides.soloed.contains(&id));
    if theme::lamp_button(ui, mute.with_max_x(mute.right() - 1.0), ("Mute", bus.name.text()), is_muted) {
        overrides.mute(id, !is_muted);
    }
    if theme::lamp_button(ui, solo.with_min_x(solo.left() + 1.0), ("Solo", bus.name.text()), is_soloed) {
        overrides.solo(id, !is_soloed);
    }
    if family.is_none() {
        let (left, right) = rest.split_left_right_at_x(rest.left() + 80.0);
        loudness(ui, console.scene, right.with_min_x(right.left() + 4.0));
        rest = left;
    }
    let has_moved = fader(ui, console, index, rest);
    let is_under_pointer = whole.hover_pos().is_some_and(|pointer| pointer.y < title.bottom());
    has_moved || if is_under_pointer { whole.on_hover_text(bus.name.text()) } else { whole }.clicked()
}

/// Names the parent, beside a button that hides or shows any children.
fn relations(ui: &Ui, console: &Console, index: Index, mut row: Rect, folded: &mut Vec<NameId>) {
    let (bus, painter) = (console.bus(index), ui.painter());
    if bus.parent.is_some() && console.scene.bank.buses.iter().any(|other| other.parent == Some(index)) {
        let (button, is_folded) = (row.with_min_x(row.right() - 15.0), folded.contains(&bus.name.id()));
        let name = format!("{} the buses under {}", if is_folded { "Show" } else { "Hide" }, bus.name);
        let response = theme::named(
            ui.interact(button, ui.scope_id().with((index, "fold")), Sense::click()),
            egui::Role::Button,
            &name,
        );
        painter.rect_filled(
            button,
            3.0,
            if is_folded || response.hovered() || response.has_focus() { theme::CHOSEN } else { RULE },
        );
        caption(painter, button.center(), Align2::CENTER_CENTER, if is_folded { "+" } else { "−" }, TEXT);
        if response.on_hover_text(name).clicked() {
            folded.retain(|other| *other != bus.name.id());
            folded.extend((!is_folded).then(|| bus.name.id()));
        }
        row.max.x = button.left() - 2.0;
    }
    let parent = bus.parent.map_or("output", |parent| console.bus(parent).name.text());
    let parent = names::fit(painter, parent, &egui::FontId::proportional(11.0), row.width() - 14.0);
    caption(painter, row.center(), Align2::CENTER_CENTER, format!("to {parent}"), FAINT);
}

fn slots(ui: &Ui, console: &mut Console, index: Index, rows: Rows, rest: &mut Rect) {
    let (bus, painter) = (console.bus(index), ui.painter());
    // The last slot counts all that it has no room for.
    let more = |row: usize, rows: usize, count: usize| (row + 1 == rows && count > rows).then(|| count - row);
    let fill = |slot: Rect, text: Option<String>, fill: Color32| {
        painter.rect_filled(slot, 3.0, if text.is_some() { fill } else { CARD.lerp_to_gamma(WELL, 0.5) });
        text.inspect(|text| {
            _ = names::paint(painter, slot.center(), Align2::CENTER_CENTER, text, slot.width() - 6.0, TEXT)
        });
    };
    for row in 0..rows.effects {
        let more = more(row, rows.effects, bus.effects.len()).map(|count| format!("{count} effects"));
        fill(take(rest, SLOT), more.or(bus.effects.get(row).map(|effect| effect.name.to_string())), RULE);
    }
    rest.min.y += 4.0;
    let knobs = console.knobs(index);
    for row in 0..rows.sends {
        match (bus.sends.get(row), more(row, rows.sends, bus.sends.len())) {
            (Some(&(to, _)), None) => {
                let patch = console.knob(index, &knobs[knobs.len() - bus.sends.len() + row]);
                let figure = if patch.dial.value < -119.9 { level(-144.0) } else { format!("{:.0}", patch.dial.value) };
                console.obey(&patch, patch.dial.bar(ui, take(rest, SLOT), console.bus(to).name.text(), &figure));
            }
            (_, more) => fill(take(rest, SLOT), more.map(|count| format!("{count} sends")), WELL),
        }
    }
    let patch = console.param(index, BusParam::Reverb);
    console.obey(&patch, patch.dial.bar(ui, take(rest, SLOT), "reverb", &format!("{:.2}", patch.dial.value)));
}

fn loudness(ui: &Ui, scene: &Scene, rect: Rect) {
    let (it, painter) = (scene.loudness.unwrap_or_default(), ui.painter());
    let over = it.true_peak > scene.bank.about.ceiling.unwrap_or(0.0) + 0.05;
    let (height, mut rest) = (rect.height() / 4.0 + 0.5, rect);
    for (name, unit, value, help, colour) in [
        ("Momentary", "LUFS", it.momentary, "Over 0.4 s", TEXT),
        ("Short-term", "LUFS", it.short_term, "Over 3 s", TEXT),
        ("Integrated", "LUFS", it.integrated, "Since the start", ACCENT),
        ("True peak", "dBTP", it.true_peak, "The highest since the start", if over { RED } else { TEXT }),
    ] {
        let cell = take(&mut rest, height);
        painter.rect_filled(cell, 3.0, WELL);
        painter.text(cell.center(), Align2::CENTER_CENTER, level(value), egui::FontId::proportional(16.0), colour);
        caption(painter, cell.center() - vec2(0.0, 15.0), Align2::CENTER_CENTER, name, FAINT);
        caption(painter, cell.center() + vec2(0.0, 15.0), Align2::CENTER_CENTER, unit, FAINT);
        let response = ui.interact(cell, ui.scope_id().with(name), Sense::hover());
        theme::named(response, egui::Role::Label, format!("{name}: {} {unit}", level(value))).on_hover_text(help);
    }
}

/// Says whether it was moved.
fn fader(ui: &mut Ui, console: &mut Console, index: Index, rest: Rect) -> bool {
    let (patch, painter) = (console.param(index, BusParam::Gain), ui.painter().clone());
    let meter = console.scene.levels.strip(console.bus(index).name.id()).map(|strip| strip.meter).unwrap_or_default();
    let (left, travel) = (rest.center().x - 39.0, rest.top() + 22.0..=rest.bottom() - 28.0);
    let column = |from: f32, to: f32| Rect::from_x_y_ranges(left + from..=left + to, travel.clone());
    let mut free = f32::MIN;
    for mark in [12.0, 6.0, 0.0, -6.0, -12.0, -24.0, -40.0, -60.0] {
        let y = lerp(*travel.end()..=*travel.start(), Scale::GAIN.share(mark));
        painter.hline(left + 22.0..=left + 46.0, y, Stroke::new(1.0, if mark == 0.0 { FAINT } else { RAISED }));
        if y - 7.0 > free {
            free = caption(&painter, pos2(left + 18.0, y), Align2::RIGHT_CENTER, mark, FAINT).bottom();
        }
    }
    meters(&painter, column(52.0, 70.0), column(72.0, 77.0), meter);
    let peak = decibels(meter.peak[0].max(meter.peak[1]));
    caption(
        &painter,
        pos2(left + 76.0, rest.top() + 1.0),
        Align2::RIGHT_TOP,
        level(peak),
        if peak >= 0.0 { RED } else { FAINT },
    );
    if meter.reduction >= 0.1 {
        caption(&painter, pos2(left + 4.0, rest.top() + 1.0), Align2::LEFT_TOP, level(-meter.reduction), AMBER);
    }
    let (response, dragged) = patch.dial.fader(ui, column(21.0, 47.0));
    let asked = dragged.or(patch.dial.field(ui, rest.with_min_y(rest.bottom() - 18.0)));
    console.obey(&patch, (response, asked));
    asked.is_some()
}

/// Left and right on the fader's own scale, and gain reduction from the top.
fn meters(painter: &Painter, levels: Rect, reduction: Rect, meter: Meter) {
    let (left, right) = levels.split_left_right_at_fraction(0.5);
    for (side, rect) in [left, right].map(|rect| rect.shrink2(vec2(0.5, 0.0))).into_iter().enumerate() {
        let y = |gain: f32| lerp(rect.bottom()..=rect.top(), Scale::GAIN.share(decibels(gain).max(-144.0)));
        let colour = match meter.peak[side] {
            1.0.. => RED,
            0.5.. => AMBER,
            _ => ACCENT,
        };
        painter.rect_filled(rect, 1.0, WELL);
        painter.rect_filled(rect.with_min_y(y(meter.peak[side])), 1.0, WELL.lerp_to_gamma(colour, 0.4));
        painter.rect_filled(rect.with_min_y(y(meter.rms[side])), 1.0, colour);
    }
    let depth = (meter.reduction / DEEPEST).min(1.0) * reduction.height();
    painter.rect_filled(reduction.with_max_y(reduction.top() + depth), 1.0, AMBER);
}
