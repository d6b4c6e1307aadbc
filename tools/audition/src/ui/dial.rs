//! The controls of numbers: a bar, a fader, and a field to type in.

use eframe::egui::{
    self, Align2, Color32, Key, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, lerp, pos2, vec2,
};

use super::names;
use super::scale::{Law, Scale};
use super::theme::{ACCENT, AMBER, CHOSEN, RULE, TEXT, WELL};

pub const HEIGHT: f32 = 18.0;
const FIELD: f32 = 66.0;

pub struct Dial {
    /// As a screen reader knows it.
    pub name: String,
    pub value: f32,
    pub scale: Scale,
    /// Where scripts, the game or a duck have taken it, if elsewhere.
    pub live: Option<f32>,
    /// It is a snapshot's own value.
    pub is_marked: bool,
}

impl Dial {
    pub fn new(name: String, value: f32, scale: Scale) -> Self {
        Self { name, value, scale, live: None, is_marked: false }
    }

    fn fill(&self) -> Color32 {
        if self.is_marked { WELL.lerp_to_gamma(AMBER, 0.4) } else { CHOSEN }
    }

    /// A drag moves it from where it is, so that a touch makes no leap. `along` is its whole travel.
    fn moved(&self, ui: &Ui, response: &Response, along: Vec2) -> Option<f32> {
        response.widget_info(|| egui::WidgetInfo::slider(true, self.value.into(), &self.name));
        let mut asked = response.double_clicked().then_some(self.scale.default);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let (origin, is_fine) = ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
            let last = ui.data(|data| data.get_temp::<(f32, Pos2)>(response.id)).filter(|_| !response.drag_started());
            let (share, from) = last.unwrap_or((self.scale.share(self.value), origin.unwrap_or(pointer)));
            let share = share + (pointer - from).dot(along) / along.length_sq() * if is_fine { 0.1 } else { 1.0 };
            ui.data_mut(|data| data.insert_temp(response.id, (share, pointer)));
            asked = (pointer != from).then(|| self.scale.value(share));
        }
        if response.clicked() || response.drag_started() {
            response.request_focus();
        }
        if response.has_focus() {
            let filter = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
            let count =
                |keys: [Key; 2]| ui.input(|input| keys.map(|key| input.num_presses(key) as f32).iter().sum::<f32>());
            let presses = count([Key::ArrowUp, Key::ArrowRight]) - count([Key::ArrowDown, Key::ArrowLeft]);
            asked = asked.or((presses != 0.0).then(|| self.scale.step(self.value, presses)));
        }
        asked.map(|value| self.scale.limit(value)).filter(|value| *value != self.value)
    }

    /// The value in figures. A click lets one be typed.
    pub fn field(&self, ui: &mut Ui, rect: Rect) -> Option<f32> {
        let (mut value, scale) = (self.value, self.scale);
        let field = egui::DragValue::new(&mut value).speed(0.0).update_while_editing(false).max_decimals(4);
        let field = field.custom_formatter(move |value, _| scale.show(value as f32)).custom_parser(Scale::read);
        let centred = egui::Layout::centered_and_justified(egui::Direction::LeftToRight);
        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(centred).id_salt(&self.name));
        let style = ui.style_mut();
        (style.drag_value_text_style, style.spacing.button_padding) = (egui::TextStyle::Small, vec2(2.0, 0.0));
        (style.spacing.interact_size, style.visuals.widgets.inactive.weak_bg_fill) = (rect.size(), WELL);
        style.visuals.override_text_color = self.is_marked.then_some(AMBER);
        let response = ui.add(field).accessible_name(&self.name).on_hover_cursor(egui::CursorIcon::Text);
        // Leaving the field reads back what it showed, which may have been rounded.
        Some(scale.limit(value)).filter(|value| response.changed() && scale.show(*value) != scale.show(self.value))
    }

    /// A bar that is filled up to the value, under words at each end.
    pub fn bar(&self, ui: &Ui, rect: Rect, left: &str, right: &str) -> (Response, Option<f32>) {
        let response = ui.interact(rect, ui.scope_id().with(&self.name), Sense::click_and_drag());
        let asked = self.moved(ui, &response, vec2(rect.width(), 0.0));
        let (painter, [low, high]) = (ui.painter(), self.scale.travel);
        let x = |value: f32| lerp(rect.x_range(), self.scale.share(value));
        let foot = x(if self.scale.law == Law::Linear && low == -high { 0.0 } else { f32::MIN });
        let at = x(asked.unwrap_or(self.value));
        painter.rect_filled(rect, 3.0, WELL);
        painter.rect_filled(
            rect.with_min_x(foot.min(at)).with_max_x(foot.max(at).max(foot.min(at) + 1.0)),
            2.0,
            self.fill(),
        );
        self.live.inspect(|live| _ = painter.vline(x(*live), rect.y_range(), Stroke::new(2.0, AMBER)));
        if response.hovered() || response.has_focus() {
            let colour = if response.has_focus() { ACCENT } else { RULE };
            painter.rect_stroke(rect, 3.0, Stroke::new(1.0, colour), StrokeKind::Inside);
        }
        let end = names::paint(
            painter,
            rect.right_center() - vec2(4.0, 0.0),
            Align2::RIGHT_CENTER,
            right,
            rect.width(),
            TEXT,
        );
        names::paint(
            painter,
            rect.left_center() + vec2(5.0, 0.0),
            Align2::LEFT_CENTER,
            left,
            end.left() - rect.left() - 8.0,
            TEXT,
        );
        (response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal), asked)
    }

    /// A bar with its field, across the panel.
    pub fn row(&self, ui: &mut Ui, label: &str) -> (Response, Option<f32>) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
        let (response, dragged) = self.bar(ui, rect.with_max_x(rect.right() - FIELD - 3.0), label, "");
        (response, dragged.or(self.field(ui, rect.with_min_x(rect.right() - FIELD))))
    }

    /// An upright fader, whose cap travels the height of `rect`.
    pub fn fader(&self, ui: &Ui, rect: Rect) -> (Response, Option<f32>) {
        let response =
            ui.interact(rect.expand2(vec2(0.0, 6.0)), ui.scope_id().with(&self.name), Sense::click_and_drag());
        let asked = self.moved(ui, &response, vec2(0.0, -rect.height()));
        let (painter, centre) = (ui.painter(), rect.center().x);
        let at = |value: f32| pos2(centre, lerp(rect.bottom()..=rect.top(), self.scale.share(value)));
        painter.rect_filled(Rect::from_x_y_ranges(centre - 2.0..=centre + 2.0, rect.y_range()), 2.0, WELL);
        self.live.inspect(|live| _ = painter.hline(centre - 8.0..=centre + 8.0, at(*live).y, Stroke::new(2.0, AMBER)));
        let cap = Rect::from_center_size(at(asked.unwrap_or(self.value)), vec2(22.0, 13.0));
        let colour = match (self.is_marked, response.has_focus()) {
            (true, _) => AMBER,
            (_, true) => ACCENT,
            _ => TEXT,
        };
        painter.rect_filled(cap, 3.0, if response.hovered() { colour } else { WELL.lerp_to_gamma(colour, 0.85) });
        painter.hline(cap.shrink(3.0).x_range(), cap.center().y, Stroke::new(1.0, WELL));
        (response.on_hover_cursor(egui::CursorIcon::ResizeVertical), asked)
    }
}
