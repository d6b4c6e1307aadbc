//! The score as a graph. Each player and sequence is a card, whose rows are its sections and the ways out of them.

mod layout;
mod svg;
mod ways;

use std::collections::HashMap;
use std::ops::Range;

use dalsegno_format::bank::{Bank, Index};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

use self::ways::ways_out;
use super::code::{self, Piece};

/// A score's sections and conditions, laid out in points with y downward.
#[derive(Clone, Debug, Default)]
pub struct ScoreGraph {
    /// Its width and height.
    pub size: [f32; 2],
    /// Players, sequences and lists.
    pub cards: Vec<Card>,
    /// The lines of all the cards.
    pub rows: Vec<Row>,
    /// Where the music can go.
    pub arrows: Vec<Arrow>,
}

/// A box around some rows.
#[derive(Clone, Debug)]
pub struct Card {
    /// Indices into [`ScoreGraph::rows`]; the first is its title.
    pub rows: Range<usize>,
    /// Left, top, width and height.
    pub rect: [f32; 4],
}

/// One line of a card.
#[derive(Clone, Debug)]
pub struct Row {
    /// What it stands for.
    pub kind: RowKind,
    /// What it says, in a monospaced font of [`ScoreGraph::FONT`] points.
    pub text: String,
    /// The stretch of a sequence that it stands for.
    pub music: Option<(Index, Range<Tick>)>,
    /// Left, top, width and height.
    pub rect: [f32; 4],
}

/// What a [`Row`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// The name of a player, sequence or list.
    Title,
    /// The music from one label to the next, or one element of a list.
    Section,
    /// A jump, switch, call or start, with its conditions.
    Way,
}

/// A way from one row to another.
#[derive(Clone, Debug)]
pub struct Arrow {
    /// An index into [`ScoreGraph::rows`].
    pub from: usize,
    /// Likewise.
    pub to: usize,
    /// A cubic Bézier curve, with the head at its last point.
    pub curve: [[f32; 2]; 4],
}

/// Where a row leads, before every row is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Piece(Piece),
    Place(Index, Tick),
    List(Index),
}

struct Way {
    /// `None` for set-up and handlers, which belong to no one section.
    tick: Option<Tick>,
    text: String,
    goals: Vec<Goal>,
}

struct Drawing<'b> {
    bank: &'b Bank,
    graph: ScoreGraph,
    titles: HashMap<Goal, usize>,
    links: Vec<(usize, Goal)>,
}

impl ScoreGraph {
    /// The size of a row's text.
    pub const FONT: f32 = 12.0;

    /// Draws a bank's music from its scripts, without playing it.
    pub fn of(bank: &Bank) -> Self {
        let mut drawing = Drawing { bank, graph: Self::default(), titles: HashMap::new(), links: Vec::new() };
        let music: Vec<_> = Piece::all(bank).filter(|piece| !matches!(piece, Piece::Sound(_))).collect();
        let ways: Vec<_> = music.iter().map(|piece| ways_out(bank, *piece)).collect();
        let mut lists: Vec<_> = ways.iter().flatten().flat_map(|way| &way.goals).filter_map(Goal::list).collect();
        lists.sort_unstable();
        lists.dedup();
        // A sequence with nothing to show but its name needs no card beside its row in a list.
        let listed: std::collections::HashSet<_> = lists.iter().flat_map(|list| elements(bank, *list)).collect();
        for (piece, ways) in music.into_iter().zip(ways) {
            if !ways.is_empty() || !listed.contains(&piece) {
                drawing.add_piece(piece, ways);
            }
        }
        lists.into_iter().for_each(|list| drawing.add_list(list));
        drawing.add_transitions();
        drawing.finish()
    }

    /// The rows to light while this place of a sequence plays.
    pub fn rows_at(&self, sequence: Index, tick: Tick) -> impl Iterator<Item = usize> + '_ {
        let holds = move |(index, ticks): &(Index, Range<Tick>)| *index == sequence && ticks.contains(&tick);
        (0..self.rows.len()).filter(move |row| self.rows[*row].music.as_ref().is_some_and(holds))
    }
}

impl Goal {
    fn list(&self) -> Option<Index> {
        if let Self::List(list) = self { Some(*list) } else { None }
    }
}

fn elements(bank: &Bank, list: Index) -> impl Iterator<Item = Piece> {
    let names = bank.lists[list as usize].elements.iter().filter_map(|value| code::symbol(bank, *value));
    names.filter_map(|name| Piece::sequence(bank, name).or_else(|| Piece::started(bank, name)))
}

impl Drawing<'_> {
    fn add_row(&mut self, kind: RowKind, text: String, music: Option<(Index, Range<Tick>)>) -> usize {
        let row = self.graph.rows.len();
        self.graph.rows.push(Row { kind, text: layout::shorten(&text), music, rect: [0.0; 4] });
        match self.graph.cards.last_mut() {
            Some(card) if kind != RowKind::Title => card.rows.end = row + 1,
            _ => self.graph.cards.push(Card { rows: row..row + 1, rect: [0.0; 4] }),
        }
        row
    }

    fn add_way(&mut self, way: Way) {
        let row = self.add_row(RowKind::Way, way.text, None);
        self.links.extend(way.goals.into_iter().map(|goal| (row, goal)));
    }

    fn whole(&self, piece: Piece) -> Option<(Index, Range<Tick>)> {
        if let Piece::Sequence(index) = piece {
            Some((index, 0..self.bank.sequences[index as usize].end))
        } else {
            None
        }
    }

    fn add_piece(&mut self, piece: Piece, ways: Vec<Way>) {
        let name = piece.name(self.bank);
        let title = if matches!(piece, Piece::Player(_)) { format!("player {name}") } else { name.to_string() };
        let row = self.add_row(RowKind::Title, title, self.whole(piece));
        self.titles.insert(Goal::Piece(piece), row);
        let (anywhere, placed): (Vec<_>, Vec<_>) = ways.into_iter().partition(|way| way.tick.is_none());
        anywhere.into_iter().for_each(|way| self.add_way(way));
        let Piece::Sequence(index) = piece else { return };
        let sequence = &self.bank.sequences[index as usize];

        let mut starts = std::collections::BTreeMap::from([(0, Vec::new())]);
        sequence.markers.iter().for_each(|it| starts.entry(it.tick).or_default().push(it.name.text()));
        for goal in placed.iter().flat_map(|way| &way.goals) {
            if let Goal::Place(_, tick) = goal {
                starts.entry(*tick).or_default();
            }
        }
        let mut placed = placed.into_iter().peekable();
        for (&start, labels) in starts.iter().filter(|(_, labels)| starts.len() > 1 || !labels.is_empty()) {
            let end = starts.range(start + 1..).next().map_or(sequence.end, |(next, _)| *next);
            let text = format!("{} {}", code::bar_beat(sequence, start), labels.join(", "));
            let row = self.add_row(RowKind::Section, text.trim_end().to_owned(), Some((index, start..end)));
            self.titles.insert(Goal::Place(index, start), row);
            while let Some(way) = placed.next_if(|way| way.tick <= Some(end)) {
                self.add_way(way);
            }
        }
        placed.for_each(|way| self.add_way(way));
    }

    fn add_list(&mut self, list: Index) {
        let title = self.add_row(RowKind::Title, format!("list {}", self.bank.lists[list as usize].name), None);
        self.titles.insert(Goal::List(list), title);
        for piece in elements(self.bank, list) {
            let row = self.add_row(RowKind::Section, piece.name(self.bank).to_string(), self.whole(piece));
            self.titles.entry(Goal::Piece(piece)).or_insert(row);
            self.links.push((row, Goal::Piece(piece)));
        }
    }

    fn add_transitions(&mut self) {
        let bank = self.bank;
        let mut shown = bank.transitions.iter().filter(|it| it.via.or(it.into).is_some()).peekable();
        if shown.peek().is_some() {
            self.add_row(RowKind::Title, "transitions".to_owned(), None);
        }
        for transition in shown {
            let goals = transition.via.into_iter().chain(transition.into).map(|it| Goal::Piece(Piece::Sequence(it)));
            let text = format!("{} to {}", some_of(bank, &transition.from), some_of(bank, &transition.to));
            self.add_way(Way { tick: None, text, goals: goals.collect() });
        }
    }

    fn finish(mut self) -> ScoreGraph {
        for (from, goal) in self.links {
            let whole = if let Goal::Place(index, _) = goal { Goal::Piece(Piece::Sequence(index)) } else { goal };
            let to = self.titles.get(&goal).or(self.titles.get(&whole)).filter(|to| **to != from);
            self.graph.arrows.extend(to.map(|&to| Arrow { from, to, curve: [[0.0; 2]; 4] }));
        }
        layout::arrange(&mut self.graph);
        self.graph
    }
}

/// One end of a transition, in a few words.
pub fn some_of(bank: &Bank, names: &[NameId]) -> String {
    let first = names.first().and_then(|name| Piece::sequence(bank, *name)).map(|piece| piece.name(bank).to_string());
    match (first, names.len()) {
        (None, _) => "any".to_owned(),
        (Some(first), 1) => first,
        (Some(first), count) => format!("{first} and {} more", count - 1),
    }
}
