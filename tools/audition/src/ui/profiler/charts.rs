//! Load, voices, streams and loudness over time, with the log's entries and the cursor.

use std::ops::RangeInclusive;
use std::sync::Arc;

use eframe::egui::{self, Align2, Color32, Rect, Sense, Stroke, Ui, pos2, remap, remap_clamp, vec2};

use crate::log::Entry;
use crate::profile::{Moment, Profile};
use crate::scene::Scene;
use crate::ui::history::colour_of;
use crate::ui::scale::level;
use crate::ui::theme::{self, AMBER, FAINT, RAISED, RED, TEXT, WELL, caption, part_colour};

/// The width of the names and readings.
const LEGEND: f32 = 132.0;
const RULER: f32 = 26.0;

struct Chart {
    name: &'static str,
    /// The line, and a fainter one.
    values: fn(&Moment) -> [f32; 2],
    reading: fn(&Moment) -> String,
    /// Its range is at least this, and doubles until all fits.
    range: [f32; 2],
}

const CHARTS: [Chart; 4] = [
    Chart {
        name: "Load",
        values: |it| [it.load * 100.0; 2],
        reading: |it| format!("{:.1}% of real time", it.load * 100.0),
        range: [0.0, 5.0],
    },
    Chart {
        name: "Voices",
        values: |it| [it.counts.audible, it.counts.audible + it.counts.unheard].map(|count| count as f32),
        reading: |it| format!("{} of {}, {} unheard", it.counts.audible, it.counts.limit, it.counts.unheard),
        range: [0.0, 8.0],
    },
    Chart {
        name: "Streams",
        values: |it| [it.streams.playing as f32; 2],
        reading: |it| format!("{} of {}, {} ran dry", it.streams.playing, it.streams.limit, it.streams.starved),
        range: [0.0, 4.0],
    },
    Chart {
        name: "Loudness",
        values: |it| it.loudness.map_or([f32::MIN; 2], |it| [it.short_term, it.momentary]),
        reading: |it| format!("{} LUFS short-term", level(it.loudness.unwrap_or_default().short_term)),
        range: [-48.0, 0.0],
    },
];

pub fn show(
    ui: &mut Ui,
    height: f32,
    scene: &Scene,
    (profile, entries): (&Profile, &[Arc<Entry>]),
    frames: RangeInclusive<u64>,
    cursor: &mut Option<u64>,
) {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), height));
    let (plots, painter) = (whole.with_min_x(whole.left() + LEGEND), ui.painter_at(whole));
    let (span, across) =
        (*frames.start() as f64..=*frames.end() as f64, f64::from(plots.left())..=f64::from(plots.right()));
    let x = |frame: u64| remap(frame as f64, span.clone(), across.clone()) as f32;
    let response = theme::named(
        ui.interact(plots, ui.scope_id().with("charts"), Sense::click_and_drag()),
        egui::Role::Button,
        "Charts",
    );
    if let Some(pointer) = response.interact_pointer_pos() {
        *cursor = Some((remap_clamp(pointer.x.into(), across.clone(), span.clone()) as u64).min(scene.now));
    }
    let moments: Vec<_> = profile.moments.iter().filter(|moment| frames.contains(&moment.frame)).collect();
    let seconds = (frames.end() - frames.start()) / u64::from(scene.rate) / 6;
    let step = (if seconds > 60 { 120 } else { seconds }) * u64::from(scene.rate);
    let lines: Vec<_> = (frames.start().next_multiple_of(step)..=*frames.end()).step_by(step as usize).collect();
    let lane_height = (height - RULER) / CHARTS.len() as f32;
    for (row, chart) in CHARTS.iter().enumerate() {
        let lane = Rect::from_min_size(
            plots.min + vec2(0.0, RULER + row as f32 * lane_height),
            vec2(plots.width(), lane_height - 3.0),
        );
        painter.rect_filled(lane, 3.0, WELL);
        lines.iter().for_each(|frame| _ = painter.vline(x(*frame), lane.y_range(), Stroke::new(1.0, RAISED)));
        let top = draw(&painter, lane, chart, &moments, &x, part_colour([1, 0, 2, 4][row]));
        caption(&painter, lane.left_top() + vec2(-5.0, 1.0), Align2::RIGHT_TOP, top, FAINT.gamma_multiply(0.7));
        let legend = Rect::from_min_size(pos2(whole.left(), lane.top()), vec2(LEGEND, lane.height()));
        let reading = profile.at(cursor.unwrap_or(scene.now)).map(chart.reading).unwrap_or_default();
        painter.text(legend.left_top(), Align2::LEFT_TOP, chart.name, egui::FontId::proportional(13.0), TEXT);
        crate::ui::names::paint(
            &painter,
            legend.left_top() + vec2(0.0, 17.0),
            Align2::LEFT_TOP,
            &reading,
            LEGEND - 4.0,
            FAINT,
        );
        let legend = ui.interact(legend, ui.scope_id().with(chart.name), Sense::hover());
        theme::named(legend, egui::Role::Label, format!("{}: {reading}", chart.name));
    }
    for [_, moment] in moments.array_windows().filter(|[before, after]| after.streams.starved > before.streams.starved)
    {
        painter.vline(
            x(moment.frame),
            plots.top() + RULER + 2.0 * lane_height..=plots.bottom() - lane_height,
            Stroke::new(2.0, RED),
        );
    }
    for frame in lines.into_iter().filter(|frame| x(*frame) < plots.right() - 36.0) {
        let seconds = frame / u64::from(scene.rate);
        caption(
            &painter,
            pos2(x(frame) + 2.0, plots.top()),
            Align2::LEFT_TOP,
            format!("{}:{:02}", seconds / 60, seconds % 60),
            FAINT,
        );
    }
    caption(&painter, pos2(plots.left() - 5.0, plots.top() + RULER - 2.0), Align2::RIGHT_BOTTOM, "log", FAINT);
    for entry in entries.iter().filter(|entry| frames.contains(&entry.frame)) {
        painter.vline(
            x(entry.frame),
            plots.top() + 15.0..=plots.top() + RULER - 3.0,
            Stroke::new(1.0, colour_of(entry.topic)),
        );
    }
    cursor.inspect(|frame| {
        _ = painter.vline(x(*frame), plots.top() + 14.0..=plots.bottom() - 3.0, Stroke::new(1.5, AMBER))
    });
}

/// Gives the value at its top.
fn draw(
    painter: &egui::Painter,
    lane: Rect,
    chart: &Chart,
    moments: &[&Moment],
    x: &dyn Fn(u64) -> f32,
    colour: Color32,
) -> f32 {
    let [low, mut high] = chart.range;
    let highest = moments.iter().flat_map(|moment| (chart.values)(moment)).fold(high, f32::max).min(1e6);
    while high > 0.0 && high < highest {
        high *= 2.0;
    }
    for (line, stroke) in [(1, Stroke::new(1.0, WELL.lerp_to_gamma(colour, 0.4))), (0, Stroke::new(1.5, colour))] {
        // Where several moments share a column, the highest shows.
        let column = |moments: &[&Moment]| {
            let value = moments.iter().map(|moment| (chart.values)(moment)[line]).fold(low, f32::max);
            pos2(x(moments[0].frame), remap_clamp(value, low..=high, lane.bottom() - 2.0..=lane.top() + 2.0))
        };
        painter.line(moments.chunk_by(|a, b| x(a.frame) as i32 == x(b.frame) as i32).map(column).collect(), stroke);
    }
    high
}
