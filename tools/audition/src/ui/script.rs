//! The statements of the scripts that are running, lit as they act, with what each condition last found.

use dalsegno_format::bank::{Bank, Index, Location, Op, Script, Trigger};
use eframe::egui::{self, Align2, FontId, Sense, Ui, vec2};

use super::names;
use super::shell::Shell;
use super::theme::{ACCENT, AMBER, CHOSEN, FAINT, TEXT, WELL, faint};
use crate::scene::{Player, Scene};

pub const LINE: f32 = 16.0;

fn place(bank: &Bank, script: Index, source: &Location) -> String {
    let file = &bank.scripts[script as usize].files[source.file as usize];
    let file = file.rsplit('/').next().unwrap_or(file);
    let sequence = bank.sequences.iter().find(|sequence| sequence.script == Some(script));
    let at = sequence.zip(source.tick).map(|(sequence, tick)| sequence.time.bar_beat(tick));
    let at = at.map(|at| format!("  {}:{}", at.bar, at.beat)).unwrap_or_default();
    if source.track.is_some() { format!("{file}{at}") } else { format!("{file}, line {}{at}", source.line) }
}

/// A script's statements as they were written.
fn in_order(script: &Script) -> Vec<&Location> {
    // The expression of a `when` or `bind` lies apart from the rest of it, under the same text.
    let binds = script.code.iter().filter_map(|op| if let Op::Bind(_, pc) = op { Some(*pc) } else { None });
    let whens = script.handlers.iter().filter_map(|handler| match handler.trigger {
        Trigger::When { condition, .. } => Some(condition),
        _ => None,
    });
    let expressions = binds.chain(whens).min().unwrap_or(u32::MAX);
    let mut sources: Vec<_> = script.sources.iter().filter(|source| source.pc < expressions).collect();
    let place = |source: &Location| (source.tick, source.file, source.track);
    sources.sort_by_key(|source| place(source));
    for together in sources.chunk_by_mut(|a, b| place(a) == place(b)) {
        // The compiler moves handlers to the end, so lines and columns tell the order. But each marker of a MIDI file
        // counts those from 1, and where there are several only the order of the code keeps them apart.
        let first = together.iter().map(|it| (it.line, it.column)).min();
        if together.iter().filter(|it| Some((it.line, it.column)) == first).count() == 1 {
            together.sort_by_key(|it| (it.line, it.column));
        }
    }
    sources
}

pub fn show(ui: &mut Ui, scene: &Scene, player: Option<&Player>, shell: &mut Shell) {
    let bank = player.map_or(&scene.bank, |player| &player.bank);
    let own = player.and_then(|player| bank.players.iter().find(|it| it.name.id() == player.id)?.script);
    let mut scripts: Vec<_> = [player.and_then(|player| player.sequence().script), own].into_iter().flatten().collect();
    let asked =
        shell.statement.map(|(statement, _)| statement).filter(|(script, _)| (*script as usize) < bank.scripts.len());
    scripts.extend(asked.map(|(script, _)| script).filter(|script| !scripts.contains(script)));
    let mut lines = Vec::new();
    for script in scripts {
        lines.extend(in_order(&bank.scripts[script as usize]).into_iter().map(|source| (script, source)));
    }
    egui::Frame::new().fill(WELL).corner_radius(3.0).inner_margin(4.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = egui::ScrollArea::vertical().id_salt("script").auto_shrink(false).min_scrolled_height(LINE);
        if let Some((statement, shown @ false)) = &mut shell.statement {
            let row = lines.iter().position(|(script, source)| (*script, source.pc) == *statement).unwrap_or(0);
            (area, *shown) = (area.vertical_scroll_offset((row as f32 - 2.0).max(0.0) * LINE), true);
        }
        area.show_rows(ui, LINE, lines.len().max(1), |ui, rows| {
            if lines.is_empty() {
                ui.label(faint("No script is running here."));
            }
            for &(script, source) in lines.get(rows).unwrap_or_default() {
                // A line that makes no op of its own, such as `else`, shares its place with the next.
                let has_ops =
                    bank.scripts[script as usize].source_at(source.pc).is_some_and(|it| std::ptr::eq(it, source));
                line(
                    ui,
                    scene,
                    (place(bank, script, source), source),
                    (script, if has_ops { source.pc } else { u32::MAX }),
                    asked,
                );
            }
        });
    });
}

fn line(
    ui: &mut Ui,
    scene: &Scene,
    (place, source): (String, &Location),
    statement: (Index, u32),
    asked: Option<(Index, u32)>,
) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), LINE), Sense::hover());
    let (painter, font, outcome) = (ui.painter_at(rect), FontId::monospace(11.5), scene.branches.get(&statement));
    let glow = scene.glow(outcome.map(|outcome| &outcome.frame), 1.5);
    painter.rect_filled(rect, 2.0, if asked == Some(statement) { CHOSEN } else { WELL.lerp_to_gamma(CHOSEN, glow) });
    let shown = names::fit(&painter, &place, &font, rect.width() * 0.35);
    let place_at =
        painter.text(rect.right_center() - vec2(12.0, 0.0), Align2::RIGHT_CENTER, shown, font.clone(), FAINT);
    let held = outcome.and_then(|outcome| outcome.held).map(|held| if held { ("yes", ACCENT) } else { ("no", AMBER) });
    if let Some((word, colour)) = held {
        painter.text(rect.left_center() + vec2(3.0, 0.0), Align2::LEFT_CENTER, word, font.clone(), colour);
    }
    let shown = names::fit_sentence(&painter, &source.text, &font, place_at.left() - rect.left() - 44.0);
    painter.text(rect.left_center() + vec2(32.0, 0.0), Align2::LEFT_CENTER, shown, font, TEXT);
    let state = [held.map(|held| held.0), (asked == Some(statement)).then_some("shown")].into_iter().flatten();
    let name = state.fold(format!("{place}: {}", source.text), |name, word| format!("{name} ({word})"));
    super::theme::named(response, egui::Role::Label, name).on_hover_text(&source.text);
}
