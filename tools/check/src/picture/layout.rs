//! Sets cards in columns by their distance from where the music starts, and bends the arrows between them.

use std::collections::VecDeque;

use super::{RowKind, ScoreGraph};

const ROW: f32 = 20.0;
/// The advance of a monospaced letter.
const LETTER: f32 = ScoreGraph::FONT * 0.605;
pub const PADDING: f32 = 8.0;
pub const INDENT: f32 = 12.0;
const GAP: [f32; 2] = [110.0, 22.0];
const MARGIN: f32 = 60.0;
const LONGEST_TEXT: usize = 96;

pub fn shorten(text: &str) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let kept: String = letters.by_ref().take(LONGEST_TEXT).collect();
    if letters.next().is_some() { kept + "…" } else { kept }
}

/// Each card's column: breadth first from those that nothing leads to, then from whichever is left.
fn depths(graph: &ScoreGraph, card_of: &[usize]) -> Vec<usize> {
    let (mut onward, mut led_to) = (vec![Vec::new(); graph.cards.len()], vec![false; graph.cards.len()]);
    for (from, to) in graph.arrows.iter().map(|it| (card_of[it.from], card_of[it.to])).filter(|(from, to)| from != to) {
        onward[from].push(to);
        led_to[to] = true;
    }
    let mut depths = vec![None; graph.cards.len()];
    let cards = 0..graph.cards.len();
    for first in cards.clone().filter(|card| !led_to[*card]).chain(cards) {
        let mut queue = VecDeque::from([(first, 0)]);
        while let Some((card, depth)) = queue.pop_front() {
            if depths[card].is_none() {
                depths[card] = Some(depth);
                queue.extend(onward[card].iter().map(|next| (*next, depth + 1)));
            }
        }
    }
    depths.into_iter().flatten().collect()
}

pub fn arrange(graph: &mut ScoreGraph) {
    let card_of: Vec<_> =
        graph.cards.iter().zip(0..).flat_map(|(card, index)| card.rows.clone().map(move |_| index)).collect();
    let depths = depths(graph, &card_of);
    let mut order: Vec<_> = (0..graph.cards.len()).collect();
    order.sort_by_key(|card| depths[*card]);
    // A crowded column wraps, which keeps a large score roughly square.
    let tallest = (graph.rows.len() as f32).sqrt().max(10.0) * 5.0 * ROW;
    let (mut left, mut top, mut right, mut bottom, mut depth) = (MARGIN, MARGIN / 2.0, MARGIN, 0.0_f32, 0);
    for index in order {
        if depths[index] != std::mem::replace(&mut depth, depths[index]) || top > tallest {
            (left, top) = (right + GAP[0], MARGIN / 2.0);
        }
        let card = &mut graph.cards[index];
        let rows = &mut graph.rows[card.rows.clone()];
        // East Asian letters are twice as wide.
        let letters = |text: &str| text.chars().map(|letter| if letter < '\u{2e80}' { 1.0 } else { 2.0 }).sum::<f32>();
        let width =
            |row: &super::Row| letters(&row.text) * LETTER + if row.kind == RowKind::Way { INDENT } else { 0.0 };
        card.rect = [left, top, rows.iter().map(width).fold(60.0, f32::max) + 2.0 * PADDING, rows.len() as f32 * ROW];
        for row in rows {
            row.rect = [left, top, card.rect[2], ROW];
            top += ROW;
        }
        (right, bottom) = (right.max(left + card.rect[2]), bottom.max(top));
        top += GAP[1];
    }
    graph.size = [right + MARGIN, bottom + MARGIN / 2.0];

    for arrow in &mut graph.arrows {
        let [from, to] = [arrow.from, arrow.to].map(|row| graph.rows[row].rect);
        let [from_y, to_y] = [from, to].map(|rect| rect[1] + ROW / 2.0);
        let reach = (18.0 + (from_y - to_y).abs() / 5.0).min(MARGIN);
        let ((start, out), (end, back)) = if to[0] > from[0] {
            ((from[0] + from[2], MARGIN), (to[0], -MARGIN))
        } else if to[0] < from[0] {
            ((from[0], -MARGIN), (to[0] + to[2], MARGIN))
        } else {
            ((from[0], -reach), (to[0], -reach))
        };
        arrow.curve = [[start, from_y], [start + out, from_y], [end + back, to_y], [end, to_y]];
    }
}
