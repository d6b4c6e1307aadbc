//! The piano roll and the waveforms of stems, with bars, labels, commands and the playhead.

use std::ops::Range;

use dalsegno_format::bank::{Index, PartSource, Sequence};
use dalsegno_format::command::Command;
use dalsegno_format::time::{Tick, Unit};
use eframe::egui::{self, Align2, Painter, Panel, Rect, RichText, Stroke, StrokeKind, Ui, lerp, pos2, vec2};

use super::shell::Shell;
use super::theme::{self, ACCENT, AMBER, FAINT, RAISED, RULE, TEXT, caption, part_colour};
use crate::preview::{self, Outline};
use crate::scene::{Player, part_name};

const BARS_ON_A_PAGE: i64 = 8;
/// The height of the bar numbers, and of the row of labels under them.
const ROW: f32 = 15.0;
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

/// The stretch of a sequence that is shown, and where.
struct Page<'a> {
    painter: &'a Painter,
    rect: Rect,
    ticks: Range<Tick>,
}

impl Page<'_> {
    fn x(&self, tick: Tick) -> f32 {
        lerp(
            self.rect.x_range(),
            ((tick - self.ticks.start) as f64 / (self.ticks.end - self.ticks.start) as f64) as f32,
        )
    }
}

impl Roll {
    pub fn show(&mut self, ui: &mut Ui, player: &Player, shell: &mut Shell) {
        let parts = Panel::left("parts").exact_size(150.0).resizable(false).show_separator_line(false);
        parts.frame(egui::Frame::new()).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                (0..player.parts.len())
                    .for_each(|part| _ = ui.horizontal(|ui| Self::part_row(ui, player, part, shell)));
            });
        });
        let (sequence, (rect, painter)) = (player.sequence(), theme::well(ui, ui.available_height() - 4.0));
        let first = sequence.time.count_at(Unit::Bar, player.tick).max(0) / BARS_ON_A_PAGE * BARS_ON_A_PAGE;
        let start = if first == 0 { 0 } else { sequence.time.start_of(Unit::Bar, first) };
        let end = sequence.time.start_of(Unit::Bar, first + BARS_ON_A_PAGE);
        let end = if first == 0 { end.min(sequence.end) } else { end }.max(start + 1);
        let page = Page { painter: &painter, rect: rect.shrink2(vec2(6.0, 2.0)), ticks: start..end };
        draw_bars(&page, sequence);
        let stems: Vec<_> = (0..player.parts.len())
            .filter(|it| matches!(sequence.parts[*it].source, PartSource::Stem { .. }))
            .collect();
        let body = page.rect.with_min_y(page.rect.top() + 2.0 * ROW + 2.0);
        let share = if sequence.notes.is_empty() { 1.0 } else { (stems.len() as f32 * 0.15).min(0.5) };
        let (notes, waves) = body.split_top_bottom_at_fraction(1.0 - share);
        self.draw_notes(&page, notes, player);
        for (row, part) in stems.iter().enumerate() {
            let height = waves.height() / stems.len() as f32;
            let lane = Rect::from_min_size(waves.min + vec2(0.0, height * row as f32), vec2(waves.width(), height));
            Self::draw_stem(&page, lane, player, *part, shell);
        }
        draw_labels(ui, &page, player);
        painter.vline(page.x(player.tick), rect.y_range(), Stroke::new(1.5, TEXT));
    }

    fn part_row(ui: &mut Ui, player: &Player, index: usize, shell: &Shell) {
        let (sequence, name, parts) = (player.sequence().name.id(), part_name(player.sequence(), index), &player.parts);
        let silence = |part: usize, silent: bool| {
            if parts[part].silenced != silent {
                shell.send(Command::Silence { sequence, part: part as u8, silent });
            }
        };
        ui.spacing_mut().item_spacing.x = 3.0;
        let mut toggle = |letter: &str, verb: &str, on: bool| {
            let button = ui.add(egui::Button::new(RichText::new(letter).small()).selected(on));
            theme::named(button, egui::Role::Button, format!("{verb} {name}")).on_hover_text(verb).clicked()
        };
        if toggle("M", "Mute", parts[index].silenced) {
            silence(index, !parts[index].silenced);
        }
        let is_solo =
            parts.len() > 1 && parts.iter().enumerate().all(|(other, part)| part.silenced == (other != index));
        if toggle("S", "Solo", is_solo) {
            (0..parts.len()).for_each(|other| silence(other, !is_solo && other != index));
        }
        let is_heard = parts[index].level > 0.0 && !parts[index].silenced;
        let label = RichText::new(name).color(if is_heard { part_colour(index) } else { FAINT.gamma_multiply(0.7) });
        ui.add(egui::Label::new(label).truncate());
    }

    fn draw_notes(&mut self, page: &Page, rect: Rect, player: &Player) {
        let notes = &player.sequence().notes;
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
            page.painter.rect_filled(bar(key), 1.0, if is_on { TEXT } else { colour.gamma_multiply(strength) });
            if key != note.key {
                page.painter.rect_stroke(
                    bar(note.key),
                    1.0,
                    Stroke::new(1.0, colour.gamma_multiply(0.4)),
                    StrokeKind::Inside,
                );
                any_moved = true;
            }
        }
        if any_moved {
            caption(page.painter, page.rect.right_top(), Align2::RIGHT_TOP, "outline: as written", FAINT);
        }
    }

    fn draw_stem(page: &Page, lane: Rect, player: &Player, part: usize, shell: &mut Shell) {
        let PartSource::Stem { sample } = player.sequence().parts[part].source else { return };
        let sample = &player.bank.samples[sample as usize];
        let read = || Outline::of(&preview::as_stored(&player.bank, sample, &shell.folder).unwrap_or_default());
        let outline = shell.outlines.entry(sample.name.clone()).or_insert_with(read);
        let strength = if player.parts[part].silenced { 0.15 } else { 0.15 + 0.7 * player.parts[part].level };
        let frame_at = |column: usize| {
            let tick = page.ticks.start
                + ((page.ticks.end - page.ticks.start) as f64 * column as f64 / f64::from(lane.width())) as Tick;
            player.sequence().time.seconds_at(tick) * sample.rate
        };
        for column in 0..lane.width() as usize {
            let half = (outline.peak(frame_at(column), frame_at(column + 1)) * lane.height() / 2.0).max(0.5);
            let stroke = Stroke::new(1.0, part_colour(part).gamma_multiply(strength));
            page.painter.vline(lane.left() + column as f32, lane.center().y - half..=lane.center().y + half, stroke);
        }
    }
}

fn draw_bars(page: &Page, sequence: &Sequence) {
    let (map, mut tick) = (&sequence.time, page.ticks.start - 1);
    let under_ruler = page.rect.top() + 2.0 * ROW..=page.rect.bottom();
    loop {
        tick = map.line_after(Unit::Beat, 1, tick);
        if tick > page.ticks.end.min(sequence.end) {
            return;
        }
        let place = map.bar_beat(tick);
        if place.beat > 1 {
            page.painter.vline(page.x(tick), under_ruler.clone(), Stroke::new(1.0, RAISED.gamma_multiply(0.45)));
            continue;
        }
        page.painter.vline(page.x(tick), page.rect.y_range(), Stroke::new(1.0, RULE));
        if tick < page.ticks.end {
            caption(page.painter, pos2(page.x(tick) + 4.0, page.rect.top()), Align2::LEFT_TOP, place.bar, FAINT);
        }
    }
}

/// Labels by name, and a mark for each place that has commands, which shows them under the pointer.
fn draw_labels(ui: &Ui, page: &Page, player: &Player) {
    let (sequence, y) = (player.sequence(), page.rect.top() + ROW);
    let mut free = f32::MIN;
    for marker in sequence.markers.iter().filter(|marker| page.ticks.contains(&marker.tick)) {
        let x = (page.x(marker.tick) + 8.0).max(free);
        free = caption(page.painter, pos2(x, y), Align2::LEFT_TOP, &marker.name, ACCENT).right() + 8.0;
    }
    let sources = sequence.script.map_or(&[][..], |script| &player.bank.scripts[script as usize].sources);
    let placed = sources.iter().filter_map(|source| Some((source.tick?, source.text.as_str())));
    let mut placed: Vec<_> = placed.filter(|(tick, _)| (page.ticks.start..=page.ticks.end).contains(tick)).collect();
    placed.sort_by_key(|(tick, _)| *tick);
    for commands in placed.chunk_by(|a, b| a.0 == b.0) {
        let at = pos2(page.x(commands[0].0), y + ROW / 2.0);
        page.painter.circle_filled(at, 3.5, AMBER);
        let mark = ui.interact(
            Rect::from_center_size(at, vec2(12.0, ROW)),
            ui.scope_id().with(commands[0].0),
            egui::Sense::hover(),
        );
        mark.on_hover_ui(|ui| commands.iter().for_each(|(_, text)| _ = ui.monospace(*text)));
    }
}
