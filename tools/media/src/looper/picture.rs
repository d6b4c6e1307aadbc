//! Draws a loop's seam.

use std::fmt::Write;

use super::{seam, sound_loop};
use crate::buffer::Audio;

const WIDTH: f64 = 960.0;
const MARGIN: f64 = 20.0;
const HEADING: f64 = 56.0;
const PANEL: f64 = 200.0;

/// An SVG of the waveform as it is played across the jump, wide and close up, or `None` if there is no loop.
pub fn picture(title: &str, audio: &Audio) -> Option<String> {
    let (looped, click) = (sound_loop(audio)?, seam(audio)?);
    let height = HEADING + 2.0 * PANEL * audio.channels.len() as f64;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{MARGIN}" y="24" font-size="16" font-weight="bold">{}</text>
<text x="{MARGIN}" y="44">loop {} to {} at {:.0} Hz, seam {click:.1} dB: <tspan fill="#1f6fb4">the loop's end</tspan>, then <tspan fill="#c8501e">its start</tspan></text>
"##,
        escape(title),
        looped.start,
        looped.end,
        audio.rate,
    );
    let mut top = HEADING;
    for (channel, samples) in audio.channels.iter().enumerate() {
        for reach in [(audio.rate / 50.0).clamp(128.0, 2000.0) as i64, 32] {
            let played = |offset: i64| samples[looped.start + offset.rem_euclid(looped.len() as i64) as usize];
            let frames: Vec<f32> = (-reach..reach).map(played).collect();
            panel(&mut svg, top, channel + 1, &frames).ok()?;
            top += PANEL;
        }
    }
    Some(svg + "</svg>\n")
}

/// Draws `frames` with the jump in their middle, scaled to fill the panel.
fn panel(svg: &mut String, top: f64, channel: usize, frames: &[f32]) -> std::fmt::Result {
    let (low, high) = frames.iter().fold((f32::MAX, f32::MIN), |(low, high), &x| (low.min(x), high.max(x)));
    let (half, width, height, frame_top) = (frames.len() / 2, WIDTH - 2.0 * MARGIN, PANEL - 34.0, top + 22.0);
    let point = |frame: usize| {
        let share = if high > low { f64::from((high - frames[frame]) / (high - low)) } else { 0.5 };
        (MARGIN + width * (frame as f64 + 0.5) / frames.len() as f64, frame_top + height * (0.05 + 0.9 * share))
    };
    let label = format!("channel {channel}, {half} frames each side, from {low:.4} to {high:.4}");
    writeln!(svg, r##"<text x="{MARGIN}" y="{}" fill="#555">{label}</text>"##, top + 16.0)?;
    writeln!(svg, r##"<rect x="{MARGIN}" y="{frame_top}" width="{width}" height="{height}" fill="#f6f6f6"/>"##)?;
    writeln!(svg, r##"<path d="M{} {frame_top}v{height}" stroke="#999" stroke-dasharray="4"/>"##, WIDTH / 2.0)?;
    for (side, colour) in [(0..half + 1, "#1f6fb4"), (half..frames.len(), "#c8501e")] {
        let points: Vec<_> = side.clone().map(point).map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        writeln!(svg, r#"<polyline points="{}" fill="none" stroke="{colour}"/>"#, points.join(" "))?;
        for (x, y) in side.map(point).filter(|_| half <= 64) {
            writeln!(svg, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#)?;
        }
    }
    Ok(())
}

/// XML has no way at all to write control characters or its two non-characters.
fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
