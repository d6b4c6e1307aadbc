//! Writes the graph as SVG.

use std::fmt::Write;

use super::layout::{INDENT, PADDING};
use super::{RowKind, ScoreGraph};

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(['\u{fffe}', '\u{ffff}'], " ")
}

impl ScoreGraph {
    /// A picture in which the rows that `is_unheard` picks are red.
    pub fn to_svg(&self, is_unheard: impl Fn(&super::Row) -> bool) -> String {
        let ([width, height], font) = (self.size, Self::FONT);
        let mut svg = format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="{font}">
<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z" fill="#5b7490"/></marker>
<rect width="100%" height="100%" fill="#fff"/>
<g fill="none" stroke="#5b7490" stroke-opacity="0.7" stroke-width="1.2" marker-end="url(#head)">
"##
        );
        for arrow in &self.arrows {
            let [start, out, back, end] = arrow.curve.map(|[x, y]| format!("{x:.1} {y:.1}"));
            _ = writeln!(svg, r#"<path d="M{start} C{out} {back} {end}"/>"#);
        }
        svg += "</g>\n";
        let place = |[x, y, width, height]: [f32; 4]| {
            format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#)
        };
        for row in &self.rows {
            let (fill, ink, indent) = match row.kind {
                RowKind::Title if is_unheard(row) => ("#b3372f", "#fff", 0.0),
                RowKind::Title => ("#2c4a6b", "#fff", 0.0),
                RowKind::Section if is_unheard(row) => ("#f6cfcb", "#111", 0.0),
                RowKind::Section => ("#dde8f4", "#111", 0.0),
                RowKind::Way => ("#fff", "#444", INDENT),
            };
            let (x, y, text) = (row.rect[0] + PADDING + indent, row.rect[1] + font + 2.0, escape(&row.text));
            _ = writeln!(
                svg,
                r#"<rect {} fill="{fill}"/><text x="{x:.1}" y="{y:.1}" fill="{ink}">{text}</text>"#,
                place(row.rect)
            );
        }
        for card in &self.cards {
            _ = writeln!(svg, r##"<rect {} fill="none" stroke="#2c4a6b"/>"##, place(card.rect));
        }
        svg + "</svg>\n"
    }
}
