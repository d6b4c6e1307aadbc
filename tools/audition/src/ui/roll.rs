//! The piano roll beside the names of its parts, and a lane for each stem beside its own.

use dalsegno_format::bank::{Index, PartSource};
use dalsegno_format::command::Command;
use dalsegno_format::time::{Tick, Unit};
use eframe::egui::{self, Align2, Painter, Rect, Stroke, StrokeKind, Ui, UiBuilder, pos2, vec2};

use super::names;
use super::ruler::{self, Page};
use super::shell::Shell;
use super::theme::{self, FAINT, TEXT, caption, part_colour};
use crate::levels::part_name;
use crate::scene::Player;

/// The width of the parts' names and buttons, and the least height of each.
const NAMES: f32 = 156.0;
const PART: f32 = 18.0;
/// Past this many notes on a page, only every so many are drawn.
const MOST_NOTES: usize = 6000;

#[derive(Default)]
pub struct Roll {
    measures: Option<Measures>,
}

/// What takes a pass over all of a sequence's notes to find.
struct Measures {
    sequence: Index,
    keys: [u8; 2],
    longest_note: Tick,
}

/// Fills `rect` with a whole number of rows, at least `least` and at most `most` high, which scroll if there are more.
fn rows(ui: &mut Ui, rect: Rect, parts: &[usize], [least, most]: [f32; 2], mut row: impl FnMut(&Ui, Rect, usize)) {
    let shown = (rect.height() / least).floor().clamp(1.0, parts.len().max(1) as f32);
    let height = (rect.height() / shown).floor().clamp(1.0, most);
    let mut ui = ui.new_child(UiBuilder::new().max_rect(rect).id_salt(parts.first()));
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = egui::ScrollArea::vertical().max_height(shown * height).min_scrolled_height(height).auto_shrink(false);
    area.show_rows(&mut ui, height, parts.len(), |ui, rows| {
        for part in &parts[rows] {
            let (_, lane) = ui.allocate_space(vec2(ui.available_width(), height));
            row(ui, lane, *part);
        }
    });
}

impl Roll {
    pub fn show(&mut self, ui: &mut Ui, player: &Player, shell: &mut Shell) {
        let (_, whole) = ui.allocate_space(ui.available_size() - vec2(0.0, 4.0));
        let (music, sequence) = (whole.with_min_x(whole.left() + NAMES), player.sequence());
        let page = Page::of(player, music.x_range().shrink(6.0));
        let ruler = Rect::from_min_size(music.min + vec2(0.0, 13.0), vec2(music.width(), 2.0 * ruler::ROW + 4.0));
        page.overview(ui, music.with_max_y(music.top() + 10.0), shell);
        page.ruler(ui, ruler, shell);

        let is_stem = |part: &usize| matches!(sequence.parts[*part].source, PartSource::Stem { .. });
        let (stems, tracks): (Vec<_>, Vec<_>) = (0..player.parts.len()).partition(is_stem);
        let body = whole.with_min_y(ruler.bottom());
        let for_stems =
            if tracks.is_empty() { body.height() } else { (stems.len() as f32 * 36.0).min(body.height() / 2.0) };
        let (notes, waves) = body.split_top_bottom_at_y(body.bottom() - if stems.is_empty() { 0.0 } else { for_stems });
        if notes.height() > 0.0 {
            let (list, rect) = notes.split_left_right_at_x(music.left());
            let painter = ui.painter_at(rect);
            rows(ui, list.with_max_x(list.right() - 2.0), &tracks, [PART, PART + 3.0], |ui, row, part| {
                name(ui, row, player, part, shell)
            });
            page.draw_grid(&painter, rect);
            if self.draw_notes(&page, &painter, rect) {
                caption(ui.painter(), pos2(whole.left(), ruler.top()), Align2::LEFT_TOP, "outline: as written", FAINT);
            }
            page.draw_playhead(&painter, rect.y_range());
            page.go_on_click(ui, (rect, "Notes"), Some(Unit::Beat), shell);
        }
        if !stems.is_empty() {
            rows(ui, waves, &stems, [PART + 6.0, 120.0], |ui, row, part| {
                let (left, lane) = row.with_min_y(row.top() + 1.0).split_left_right_at_x(music.left());
                name(ui, left, player, part, shell);
                page.draw_grid(&ui.painter_at(lane), lane);
                draw_stem(&page, &ui.painter_at(lane), lane, part, shell);
                page.draw_playhead(ui.painter(), row.y_range());
                page.go_on_click(ui, (lane, &format!("Waveform of {}", part_name(sequence, part))), None, shell);
            });
        }
    }

    /// Says whether any note would sound elsewhere than it was written.
    fn draw_notes(&mut self, page: &Page, painter: &Painter, rect: Rect) -> bool {
        let (player, notes) = (page.player, &page.sequence().notes);
        self.measures.take_if(|measures| measures.sequence != player.index);
        let measures = self.measures.get_or_insert_with(|| Measures {
            sequence: player.index,
            keys: notes.iter().fold([127, 0], |[low, high], note| [note.key.min(low), note.key.max(high)]),
            longest_note: notes.iter().map(|note| note.length).max().unwrap_or(0),
        });
        let sounding = player.parts.iter().flat_map(|part| measures.keys.map(|key| part.keys[usize::from(key)]));
        let [low, high] = sounding.fold(measures.keys, |[low, high], key| [key.min(low), key.max(high)]).map(f32::from);
        let height = (rect.height() / (high - low + 3.0).max(1.0)).min(12.0);
        let y = |key: u8| rect.center().y - (f32::from(key) - (low + high) / 2.0) * height;
        let first = notes.partition_point(|note| note.tick + measures.longest_note < page.ticks.start);
        let shown = &notes[first..notes.partition_point(|note| note.tick < page.ticks.end)];
        let mut any_moved = false;
        for note in shown.iter().step_by(shown.len() / MOST_NOTES + 1) {
            let (part, colour) = (&player.parts[usize::from(note.part)], part_colour(note.part.into()));
            let (left, key) = (page.x(note.tick), part.keys[usize::from(note.key)]);
            let width = (page.x(note.tick + note.length) - left - 1.0).max(2.0);
            let bar =
                |key| Rect::from_min_size(pos2(left, y(key) - height / 2.0), vec2(width, (height - 0.5).max(2.0)));
            let strength = if part.silenced { 0.12 } else { 0.12 + 0.78 * part.level };
            let is_on = (note.tick..note.tick + note.length).contains(&player.tick) && strength > 0.12;
            painter.rect_filled(bar(key), 1.0, if is_on { TEXT } else { colour.gamma_multiply(strength) });
            if key != note.key {
                painter.rect_stroke(
                    bar(note.key),
                    1.0,
                    Stroke::new(1.0, colour.gamma_multiply(0.4)),
                    StrokeKind::Inside,
                );
                any_moved = true;
            }
        }
        any_moved
    }
}

/// A part's buttons and name, in the middle of its row.
fn name(ui: &Ui, row: Rect, player: &Player, index: usize, shell: &Shell) {
    let (sequence, name, parts) = (player.sequence().name.id(), part_name(player.sequence(), index), &player.parts);
    let silence = |part: usize, silent: bool| {
        if parts[part].silenced != silent {
            shell.send(Command::Silence { sequence, part: part as u8, silent });
        }
    };
    let button = |x: f32| Rect::from_center_size(row.left_center() + vec2(x, 0.0), vec2(19.0, PART - 2.0));
    if theme::lamp_button(ui, button(9.5), ("Mute", &name), parts[index].silenced) {
        silence(index, !parts[index].silenced);
    }
    let is_solo = parts.len() > 1 && parts.iter().enumerate().all(|(other, part)| part.silenced == (other != index));
    if theme::lamp_button(ui, button(30.5), ("Solo", &name), is_solo) {
        (0..parts.len()).for_each(|other| silence(other, !is_solo && other != index));
    }
    let is_heard = parts[index].level > 0.0 && !parts[index].silenced;
    let (font, room) = (egui::FontId::proportional(12.0), row.with_min_x(row.left() + 46.0));
    let (shown, colour) = (
        names::fit(ui.painter(), &name, &font, room.width() - 4.0),
        if is_heard { part_colour(index) } else { FAINT.gamma_multiply(0.7) },
    );
    ui.painter().text(room.left_center(), Align2::LEFT_CENTER, shown, font, colour);
    ui.interact(room, ui.scope_id().with(index), egui::Sense::hover()).on_hover_text(name);
}

fn draw_stem(page: &Page, painter: &Painter, lane: Rect, part: usize, shell: &mut Shell) {
    let (player, time) = (page.player, &page.sequence().time);
    let PartSource::Stem { sample } = page.sequence().parts[part].source else { return };
    let sample = &player.bank.samples[sample as usize];
    let outline = shell.outlines.of(&player.bank, sample, &shell.folder);
    let strength = if player.parts[part].silenced { 0.15 } else { 0.15 + 0.7 * player.parts[part].level };
    let (stroke, frame_at) = (Stroke::new(1.0, part_colour(part).gamma_multiply(strength)), |x: f32| {
        time.seconds_at(page.tick_at(x)) * sample.rate
    });
    for x in (0..page.across.span() as usize).map(|column| page.across.min + column as f32) {
        // The root keeps a quiet stem in sight.
        let half = (outline.peak(frame_at(x), frame_at(x + 1.0)).sqrt() * lane.height() / 2.0).max(0.5);
        painter.vline(x, lane.center().y - half..=lane.center().y + half, stroke);
    }
}
