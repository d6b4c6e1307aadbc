//! Colours, type and the few widgets that every panel shares.

use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, RichText, Sense, TextStyle, Ui, vec2};

use super::names;

pub const WELL: Color32 = Color32::from_rgb(0x12, 0x15, 0x19);
pub const PANEL: Color32 = Color32::from_rgb(0x1b, 0x1f, 0x25);
pub const CARD: Color32 = Color32::from_rgb(0x23, 0x28, 0x30);
pub const RAISED: Color32 = Color32::from_rgb(0x2b, 0x31, 0x3a);
pub const RULE: Color32 = Color32::from_rgb(0x33, 0x3a, 0x44);
pub const FAINT: Color32 = Color32::from_rgb(0x8d, 0x97, 0xa5);
pub const TEXT: Color32 = Color32::from_rgb(0xd8, 0xde, 0xe6);
pub const ACCENT: Color32 = Color32::from_rgb(0x5c, 0xc2, 0xb2);
pub const CHOSEN: Color32 = Color32::from_rgb(0x27, 0x5f, 0x59);
pub const AMBER: Color32 = Color32::from_rgb(0xe6, 0xb4, 0x5e);
pub const RED: Color32 = Color32::from_rgb(0xee, 0x7d, 0x78);

pub fn part_colour(index: usize) -> Color32 {
    const COLOURS: [u32; 8] = [0x5cc2b2, 0xe6b45e, 0x7fa8f0, 0xe58aa8, 0x9ccc6e, 0xb79af0, 0xf09a6b, 0x6cc6e6];
    let [_, red, green, blue] = COLOURS[index % COLOURS.len()].to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        let sizes =
            [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Small, 11.0), (TextStyle::Heading, 16.0)];
        style.text_styles.extend(sizes.map(|(style, size)| (style, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 4.0), vec2(7.0, 2.0));
        style.interaction.selectable_labels = false;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke.color, visuals.slider_trailing_fill) =
            (CHOSEN, TEXT, true);
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) = (TEXT, RULE);
        (widgets.inactive.fg_stroke.color, widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) =
            (TEXT, RULE, RAISED);
        widgets.active.bg_stroke.color = ACCENT;
    });
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(2.0);
    ui.label(faint(text.to_uppercase()).small().extra_letter_spacing(0.8));
}

/// A dark area to draw in, as wide as there is room for.
pub fn well(ui: &mut Ui, height: f32) -> (Rect, Painter) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), height), Sense::hover());
    painter.rect_filled(response.rect, 3.0, WELL);
    (response.rect, painter)
}

pub fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: impl ToString, colour: Color32) -> Rect {
    painter.text(at, anchor, text, FontId::proportional(11.0), colour)
}

/// A bar that is filled from the left, with words at each end.
pub fn gauge(ui: &mut Ui, share: f32, colour: Color32, left: &str, right: &str) -> (Rect, Painter) {
    let (rect, painter) = well(ui, 16.0);
    painter.rect_filled(rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)), 3.0, colour);
    let value = caption(
        &painter,
        rect.right_center() - vec2(5.0, 0.0),
        Align2::RIGHT_CENTER,
        right,
        FAINT.lerp_to_gamma(TEXT, 0.5),
    );
    let room = value.left() - rect.left() - 11.0;
    names::paint(&painter, rect.left_center() + vec2(5.0, 0.0), Align2::LEFT_CENTER, left, room, TEXT);
    (rect, painter)
}

/// Gives a widget the name by which a screen reader knows it.
pub fn named(response: egui::Response, kind: egui::Role, name: impl ToString) -> egui::Response {
    let name = name.to_string();
    response.widget_info(|| egui::WidgetInfo::labeled(kind, true, &name));
    response
}

/// A button for `Mute` or `Solo`, which shows its first letter and lights up.
pub fn lamp_button(ui: &Ui, rect: Rect, (verb, name): (&str, &str), is_on: bool) -> bool {
    let response = ui.interact(rect, ui.scope_id().with((verb, name, rect.top() as i32)), Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_on, format!("{verb} {name}")));
    let fill = match is_on {
        true if verb == "Solo" => AMBER,
        true => RED,
        false if response.hovered() || response.has_focus() => RULE.lerp_to_gamma(TEXT, 0.2),
        false => RULE,
    };
    ui.painter().rect_filled(rect, 3.0, fill);
    caption(ui.painter(), rect.center(), Align2::CENTER_CENTER, &verb[..1], if is_on { WELL } else { TEXT });
    response.on_hover_text(verb).clicked()
}

/// A switch for what is on or off. Says whether it was thrown.
pub fn switch(ui: &mut Ui, name: &str, is_on: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(36.0, 18.0), Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_on, name));
    ui.painter().rect_filled(rect, 9.0, if is_on { CHOSEN } else { RULE });
    let knob = if is_on { rect.right_center() - vec2(9.0, 0.0) } else { rect.left_center() + vec2(9.0, 0.0) };
    ui.painter().circle_filled(
        knob,
        if response.hovered() || response.has_focus() { 8.0 } else { 7.0 },
        if is_on { ACCENT } else { FAINT },
    );
    response.clicked()
}

/// A point that the pointer drags, or the arrow keys move while it has the focus. Gives where it is asked to be.
pub fn handle(ui: &Ui, at: Pos2, name: &str, step: egui::Vec2) -> (egui::Response, Option<Pos2>) {
    let response =
        ui.interact(Rect::from_center_size(at, vec2(18.0, 18.0)), ui.scope_id().with(name), Sense::click_and_drag());
    let response = named(response, egui::Role::Button, name);
    let mut to = response.interact_pointer_pos().filter(|_| response.dragged());
    if response.has_focus() {
        let filter = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let axis = |less, more| ui.input(|input| input.num_presses(more) as f32 - input.num_presses(less) as f32);
        let way =
            vec2(axis(egui::Key::ArrowLeft, egui::Key::ArrowRight), axis(egui::Key::ArrowUp, egui::Key::ArrowDown));
        to = to.or((way != egui::Vec2::ZERO).then_some(at + way * step));
    }
    let radius = if response.hovered() || response.has_focus() { 7.0 } else { 5.0 };
    ui.painter().circle_filled(at, radius, if response.has_focus() { TEXT } else { AMBER });
    (response, to)
}

pub fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0) as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}
