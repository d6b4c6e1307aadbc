//! Names that are too long for their room. They lose their middle, since names in a series differ at the end.

use eframe::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, Rect, Response, RichText, Sense, TextStyle, Ui, vec2,
};

pub fn width(painter: &Painter, text: &str, font: &FontId) -> f32 {
    painter.layout_no_wrap(text.to_owned(), font.clone(), Color32::WHITE).size().x
}

/// The most of a text that fits. `head` is the share of that which is taken from its start.
fn shorten(painter: &Painter, text: &str, font: &FontId, room: f32, head: f32) -> String {
    if width(painter, text, font) <= room {
        return text.to_owned();
    }
    let letters: Vec<_> = text.chars().collect();
    let keeping = |count: usize| {
        let head = (count as f32 * head) as usize;
        letters[..head].iter().chain(&['…']).chain(&letters[letters.len() - (count - head)..]).collect::<String>()
    };
    let counts: Vec<_> = (0..letters.len().min(400)).collect();
    let fitting = counts.partition_point(|count| width(painter, &keeping(*count), font) <= room);
    fitting.checked_sub(1).map(keeping).unwrap_or_default()
}

pub fn fit(painter: &Painter, name: &str, font: &FontId, room: f32) -> String {
    shorten(painter, name, font, room, 0.25)
}

/// A sentence keeps its start instead.
pub fn fit_sentence(painter: &Painter, text: &str, font: &FontId, room: f32) -> String {
    shorten(painter, text, font, room, 1.0)
}

/// Paints a name in small type.
pub fn paint(painter: &Painter, at: Pos2, anchor: Align2, name: &str, room: f32, colour: Color32) -> Rect {
    let font = FontId::proportional(11.0);
    painter.text(at, anchor, fit(painter, name, &font, room), font, colour)
}

/// Gives a widget its whole name, under the pointer too if it shows less.
fn whole(response: Response, role: egui::Role, name: &str, shown: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(role, true, name));
    if shown == name { response } else { response.on_hover_text(name) }
}

/// A name in what is left of the row.
pub fn label(ui: &mut Ui, name: &str, colour: Color32) -> Response {
    let shown = fit(ui.painter(), name, &TextStyle::Body.resolve(ui.style()), ui.available_width());
    whole(ui.add(egui::Label::new(RichText::new(&shown).color(colour)).extend()), egui::Role::Label, name, &shown)
}

/// A button no wider than `room`.
pub fn button(ui: &mut Ui, name: &str, room: f32, style: impl FnOnce(egui::Button) -> egui::Button) -> Response {
    let font = TextStyle::Button.resolve(ui.style());
    let shown = fit(ui.painter(), name, &font, room - 2.0 * ui.spacing().button_padding.x - 2.0);
    let button = egui::Button::new(shown.clone()).wrap_mode(egui::TextWrapMode::Extend);
    whole(ui.add(style(button)), egui::Role::Button, name, &shown)
}

/// The height of a [`row`].
pub const ROW: f32 = 20.0;

/// One row of a list to choose from.
pub fn row(ui: &mut Ui, name: &str, fill: Option<Color32>) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
    let lit = (response.hovered() || response.has_focus()).then(|| ui.visuals().widgets.inactive.weak_bg_fill);
    fill.or(lit).inspect(|fill| _ = ui.painter().rect_filled(rect, 3.0, *fill));
    let font = TextStyle::Body.resolve(ui.style());
    let shown = fit(ui.painter(), name, &font, rect.width() - 12.0);
    ui.painter().text(
        rect.left_center() + vec2(6.0, 0.0),
        Align2::LEFT_CENTER,
        &shown,
        font,
        ui.visuals().text_color(),
    );
    whole(response, egui::Role::Button, name, &shown)
}

/// The items whose names hold what is typed in a box, which only a long list has.
pub fn filtered<T>(
    ui: &mut Ui,
    title: &str,
    items: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Vec<T> {
    let (mut items, id) = (Vec::from_iter(items), egui::Id::unique(("filter", title)));
    if items.len() > 16 {
        let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let field = ui.add(egui::TextEdit::singleline(&mut typed).hint_text("Filter").desired_width(f32::INFINITY));
        field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, format!("Filter {title}")));
        let wanted = typed.to_lowercase();
        items.retain(|item| wanted.is_empty() || name(item).to_lowercase().contains(&wanted));
        ui.data_mut(|data| data.insert_temp(id, typed));
    }
    items
}

/// A button that opens a list of names, and gives the place of the one that is clicked.
pub fn menu(ui: &mut Ui, title: &str, is_enabled: bool, names: impl FnOnce() -> Vec<String>) -> Option<usize> {
    let button = ui.add_enabled(is_enabled, egui::Button::new(title));
    let list = |ui: &mut Ui| {
        let (names, font, mut chosen) = (names(), TextStyle::Body.resolve(ui.style()), None);
        let longest = names.iter().max_by_key(|name| name.len()).map_or(0.0, |name| width(ui.painter(), name, &font));
        ui.set_width((longest + 40.0).clamp(150.0, 420.0));
        let listed = filtered(ui, title, names.iter().enumerate(), |(_, name)| (*name).clone());
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = listed.len().min(16) as f32 * ROW;
        let area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.show_rows(ui, ROW, listed.len(), |ui, rows| {
            listed[rows].iter().for_each(|(at, name)| chosen = chosen.or(row(ui, name, None).clicked().then_some(*at)));
        });
        chosen.inspect(|_| ui.close())
    };
    egui::Popup::menu(&button).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(list)?.inner
}
