//! Musical time across the score: the bars of one page, their labels, and the whole sequence in small.

use std::ops::Range;

use dalsegno_format::bank::Sequence;
use dalsegno_format::time::{Tick, Unit};
use eframe::egui::{self, Align2, Painter, Rangef, Rect, Sense, Stroke, Ui, lerp, pos2, vec2};

use super::names;
use super::shell::Shell;
use super::theme::{self, ACCENT, AMBER, CHOSEN, FAINT, RAISED, RULE, TEXT, WELL, caption};
use crate::approach;
use crate::scene::Player;

const BARS_ON_A_PAGE: i64 = 8;
/// The height of the bar numbers, and of the row of labels under them.
pub const ROW: f32 = 15.0;

/// A stretch of a sequence, and where it lies across the window.
pub struct Page<'a> {
    pub player: &'a Player,
    pub across: Rangef,
    pub ticks: Range<Tick>,
}

impl<'a> Page<'a> {
    /// The one that holds the playhead.
    pub fn of(player: &'a Player, across: Rangef) -> Self {
        let (time, end) = (&player.sequence().time, player.sequence().end);
        let first = time.count_at(Unit::Bar, player.tick).max(0) / BARS_ON_A_PAGE * BARS_ON_A_PAGE;
        let start = if first == 0 { 0 } else { time.start_of(Unit::Bar, first) };
        let full = time.start_of(Unit::Bar, first + BARS_ON_A_PAGE);
        Self { player, across, ticks: start..if first == 0 { full.min(end) } else { full }.max(start + 1) }
    }

    pub fn sequence(&self) -> &'a Sequence {
        self.player.sequence()
    }

    pub fn x(&self, tick: Tick) -> f32 {
        lerp(self.across, ((tick - self.ticks.start) as f64 / (self.ticks.end - self.ticks.start) as f64) as f32)
    }

    pub fn tick_at(&self, x: f32) -> Tick {
        let share = f64::from((x - self.across.min) / self.across.span()).clamp(0.0, 1.0);
        self.ticks.start + ((self.ticks.end - self.ticks.start) as f64 * share) as Tick
    }

    /// Has a click in `rect` move the playhead there, or to the nearest line of a grid.
    pub fn go_on_click(&self, ui: &Ui, (rect, name): (Rect, &str), grid: Option<Unit>, shell: &Shell) {
        let response =
            theme::named(ui.interact(rect, ui.scope_id().with(name), Sense::CLICK), egui::Role::Button, name);
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let (sequence, tick) = (self.sequence(), self.tick_at(pointer.x).min(self.sequence().end - 1).max(0));
        let lines =
            grid.map(|unit| [0, 1].map(|next| sequence.time.start_of(unit, sequence.time.count_at(unit, tick) + next)));
        let nearest =
            lines.into_iter().flatten().filter(|line| *line < sequence.end).min_by_key(|line| (line - tick).abs());
        let tick = nearest.unwrap_or(tick).max(0);
        ui.painter().vline(self.x(tick), rect.y_range(), Stroke::new(1.0, FAINT));
        if response.clicked() {
            shell.send(approach::locate(self.player.id, sequence, tick));
        }
    }

    fn beats(&self) -> impl Iterator<Item = Tick> {
        let next = |tick: &Tick| Some(self.sequence().time.line_after(Unit::Beat, 1, *tick));
        let last = self.ticks.end.min(self.sequence().end);
        std::iter::successors(next(&(self.ticks.start - 1)), next).take_while(move |tick| *tick <= last)
    }

    pub fn draw_grid(&self, painter: &Painter, rect: Rect) {
        painter.rect_filled(rect, 0.0, WELL);
        for tick in self.beats() {
            let colour = if self.sequence().time.bar_beat(tick).beat > 1 { RAISED.gamma_multiply(0.45) } else { RULE };
            painter.vline(self.x(tick), rect.y_range(), Stroke::new(1.0, colour));
        }
    }

    pub fn draw_playhead(&self, painter: &Painter, down: Rangef) {
        painter.vline(self.across.clamp(self.x(self.player.tick)), down, Stroke::new(1.5, TEXT));
    }

    /// The whole sequence, with its markers and this page.
    pub fn overview(&self, ui: &Ui, rect: Rect, shell: &Shell) {
        let (painter, whole) = (ui.painter_at(rect), Page { ticks: 0..self.sequence().end.max(1), ..*self });
        painter.rect_filled(rect, 3.0, WELL);
        painter.rect_filled(
            Rect::from_x_y_ranges(whole.x(self.ticks.start)..=whole.x(self.ticks.end), rect.y_range()),
            2.0,
            CHOSEN,
        );
        for marker in self.sequence().markers.iter().take(rect.width() as usize) {
            painter.vline(whole.x(marker.tick), rect.y_range().shrink(2.0), Stroke::new(1.0, ACCENT));
        }
        whole.draw_playhead(&painter, rect.y_range());
        whole.go_on_click(ui, (rect, "Overview"), Some(Unit::Bar), shell);
    }

    /// Bar numbers, labels by name, and a mark for each place that has commands, which shows them under the pointer.
    pub fn ruler(&self, ui: &Ui, rect: Rect, shell: &Shell) {
        let (sequence, painter, y) = (self.sequence(), ui.painter_at(rect), rect.top() + ROW);
        painter.rect_filled(rect, 0.0, theme::CARD);
        let mut free = f32::MIN;
        for (tick, place) in self.beats().map(|tick| (tick, sequence.time.bar_beat(tick))).filter(|it| it.1.beat == 1) {
            painter.vline(self.x(tick), rect.y_range(), Stroke::new(1.0, RULE));
            if (free..rect.right() - 32.0).contains(&self.x(tick)) {
                free =
                    caption(&painter, pos2(self.x(tick) + 4.0, rect.top() + 1.0), Align2::LEFT_TOP, place.bar, FAINT)
                        .right();
            }
        }
        self.go_on_click(ui, (rect, "Ruler"), Some(Unit::Beat), shell);
        let sources = sequence.script.map_or(&[][..], |script| &self.player.bank.scripts[script as usize].sources);
        let placed = sources.iter().filter_map(|source| Some((source.tick?, source.text.as_str())));
        let mut placed: Vec<_> =
            placed.filter(|(tick, _)| (self.ticks.start..=self.ticks.end).contains(tick)).collect();
        placed.sort_by_key(|(tick, _)| *tick);
        for commands in placed.chunk_by(|a, b| a.0 == b.0) {
            let at = pos2(self.x(commands[0].0), rect.bottom() - 3.5);
            painter.circle_filled(at, 3.0, AMBER);
            let mark = ui.interact(
                Rect::from_center_size(at, vec2(12.0, ROW)),
                ui.scope_id().with(commands[0].0),
                Sense::hover(),
            );
            mark.on_hover_ui(|ui| commands.iter().for_each(|(_, text)| _ = ui.monospace(*text)));
        }
        let markers: Vec<_> = sequence.markers.iter().filter(|marker| self.ticks.contains(&marker.tick)).collect();
        let mut places = markers.chunk_by(|a, b| a.tick == b.tick).peekable();
        while let Some(together) = places.next() {
            let (x, end) =
                (self.x(together[0].tick) + 4.0, places.peek().map_or(rect.right(), |next| self.x(next[0].tick)));
            let text = together.iter().map(|marker| marker.name.text()).collect::<Vec<_>>().join(", ");
            let label = names::paint(&painter, pos2(x, y - 1.0), Align2::LEFT_TOP, &text, end - x - 2.0, ACCENT);
            ui.interact(label, ui.scope_id().with(("label", together[0].tick)), Sense::hover()).on_hover_text(text);
        }
        self.draw_playhead(&painter, rect.y_range());
    }
}
