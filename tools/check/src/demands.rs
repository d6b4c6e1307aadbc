//! A quick bound on what the notes can ask of the instruments and voices. Only where that is too much are the
//! notes themselves explored, which takes far longer.

use std::collections::{BTreeSet, HashMap};

use dalsegno_format::bank::{Bank, Control, DRUM_BANK, Index, Instrument, NoteTrigger, Op, Param, PartSet, PartSource};
use dalsegno_format::bank::{Target, fold_key};
use dalsegno_format::event::{Event, EventKind};
use petgraph::algo::dijkstra;
use petgraph::graph::NodeIndex;

use super::code::{self, Piece};
use super::graph::{Edge, Graph};
use super::ranges::Bounds;
use super::regions::Values;
use super::score::Score;
use super::stage::{self, Events, RATE};

#[derive(Clone, Copy, Default)]
struct Demand {
    /// At most this many voices are held at once.
    voices: usize,
    may_lose_notes: bool,
}

/// By sequence.
pub struct Demands(Vec<Demand>);

/// Which keys an instrument plays at each velocity, and the most zones that one note sounds.
fn compass(instrument: &Instrument) -> ([Values; 128], usize) {
    let (mut counts, mut sure) = (vec![[0_u16; 128]; 128], [0; 128]);
    for zone in
        instrument.zones.iter().filter(|it| it.trigger == NoteTrigger::Attack && it.turn == 0 && it.chance[0] == 0.0)
    {
        // A zone that waits for a key switch may sound, but cannot be counted on.
        let is_sure = Values::from(zone.key_switches == Default::default());
        let rows = counts.iter_mut().zip(&mut sure);
        for (row, sure) in rows.take(usize::from(zone.velocities[1]) + 1).skip(zone.velocities[0].into()) {
            for (key, count) in row.iter_mut().enumerate().take(usize::from(zone.keys[1]) + 1).skip(zone.keys[0].into())
            {
                (*count, *sure) = (*count + 1, *sure | is_sure << key);
            }
        }
    }
    (sure, counts.iter().flatten().max().map_or(0, |most| (*most).into()))
}

impl Demands {
    /// Plays each sequence straight through with no script, then allows for what scripts can change.
    pub fn of(score: &Score) -> Result<Self, String> {
        let bank = score.bank;
        let mut contents = stage::unhindered(bank);
        contents.players.clear();
        contents.sequences.iter_mut().for_each(|sequence| (sequence.script, sequence.looped) = (None, false));
        let at_rest = stage::load(stage::variant(bank, contents)?, 0)?;
        let players = (0..bank.players.len() as Index).flat_map(|index| moves(score, Piece::Player(index)));
        let players: Vec<_> = players.collect();
        let mut compasses = HashMap::new();
        let demand = |index: Index| {
            let (sequence, mut conductor) = (&bank.sequences[index as usize], at_rest.clone());
            let (mut demand, mut notes, mut most_notes, mut is_over) = (Demand::default(), 0_usize, 0, false);
            conductor.command(stage::start(bank, Piece::Sequence(index)), &mut Events(|_: &Event| {}));
            while let Some(next) = conductor.next_event().filter(|_| !is_over) {
                let mut lost = false;
                let note = |event: &Event| match event.kind {
                    EventKind::NoteOn { voices, .. } => (notes, lost) = (notes + 1, lost || voices == 0),
                    EventKind::NoteOff { .. } => notes = notes.saturating_sub(1),
                    EventKind::SequenceEnd { .. } => is_over = true,
                    _ => {}
                };
                conductor.skip(next.saturating_sub(conductor.frame()) + 1, &mut Events(note));
                demand = Demand {
                    voices: demand.voices.max(conductor.held_voices()),
                    may_lose_notes: demand.may_lose_notes || lost,
                };
                most_notes = most_notes.max(notes);
            }
            let (mut layers, moves) = (0, [&players[..], &moves(score, Piece::Sequence(index))].concat());
            for (part, number) in sequence.parts.iter().zip(0..=u8::MAX) {
                let PartSource::Midi { channel, lane } = part.source else { continue };
                let named =
                    |it: &&Shift| it.parts.channels.contains(&channel) || it.parts.names.contains(&part.name.id());
                let (by_name, moves) =
                    (moves.iter().any(|it| named(&it)), || moves.iter().filter(|it| it.parts.all || named(it)));
                if moves().next().is_none() {
                    continue;
                }
                demand.may_lose_notes |= moves().any(|it| it.param == Param::Program);
                let by = moves().map(|it| it.by).fold(Bounds::just(0), Bounds::join);
                let only_transposes = moves().all(|it| it.param == Param::Transpose) && by.size() < 128;
                let sounded = |key: u8| match only_transposes {
                    true => (by.low..=by.high).fold(0, |keys, by| keys | 1 << fold_key(i32::from(key) + by as i32)),
                    false => Values::MAX,
                };
                let own = || sequence.notes.iter().filter(|note| note.part == number);
                let struck: BTreeSet<_> = own().map(|note| (note.key, usize::from(note.velocity))).collect();
                let changes =
                    || sequence.controls.iter().filter(|it| it.lane == lane && it.control == Control::Program);
                let starts_unset =
                    own().next().is_some_and(|note| changes().next().is_none_or(|it| it.tick > note.tick));
                let usual = starts_unset.then_some(if channel % 16 == 9 { i32::from(DRUM_BANK) * 128 } else { 0 });
                let programs: BTreeSet<_> = changes().map(|change| change.value).chain(usual).collect();
                for program in programs.into_iter().filter(|it| by_name || it / 128 != i32::from(DRUM_BANK)) {
                    let Some(found) = bank.instrument_for((program / 128) as u16, (program % 128) as u8) else {
                        continue;
                    };
                    let (keys, most) =
                        compasses.entry(found).or_insert_with(|| compass(&bank.instruments[found as usize]));
                    demand.may_lose_notes |= struck.iter().any(|(key, velocity)| sounded(*key) & !keys[*velocity] != 0);
                    layers = layers.max(*most);
                }
            }
            Demand { voices: demand.voices.max(most_notes * layers), ..demand }
        };
        Ok(Self((0..bank.sequences.len() as Index).map(demand).collect()))
    }

    /// Those of these sequences in which a note might find no zone.
    pub fn may_lose_notes(&self, pieces: &BTreeSet<Piece>) -> impl Iterator<Item = Index> {
        sequences(pieces).filter(|index| self.0[*index as usize].may_lose_notes)
    }

    /// The most voices that a player might hold, from what it can play.
    pub fn of_player(&self, score: &Score, repertoire: &BTreeSet<Piece>) -> usize {
        let most = sequences(repertoire).map(|index| self.0[index as usize].voices).max().unwrap_or(0);
        let moves_on = |it: &Piece| score.program.acts_of(*it).any(|act| matches!(act.op, Op::Goto | Op::Seek { .. }));
        // What it has left may ring on under what comes next.
        let is_looped = |index: Index| score.bank.sequences[index as usize].looped;
        let overlaps = sequences(repertoire).count() > 1
            || repertoire.iter().any(moves_on)
            || sequences(repertoire).any(is_looped);
        most * (1 + usize::from(overlaps))
    }

    /// The most voices that the plays in a graph might hold, with those of the players that its stubs stand for.
    pub fn of_graph(&self, score: &Score, graph: &Graph) -> usize {
        let own = graph.happenings.iter().map(|it| it.playing.iter().map(|it| self.0[*it as usize].voices).sum());
        let started: BTreeSet<_> = graph.happenings.iter().flat_map(|it| &it.started).copied().collect();
        let is_plain = |index: &Index| {
            let sequence = &score.bank.sequences[*index as usize];
            sequence.script.is_none() && !sequence.looped
        };
        let plain: Vec<_> = sequences(&started).filter(is_plain).collect();
        let others = started.iter().filter(|it| !matches!(it, Piece::Sequence(index) if plain.contains(index)));
        let families = others.flat_map(|piece| &score.ties[piece].family).filter(|it| score.ties.contains_key(it));
        let beside = families
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|it| self.of_player(score, &score.roots.relations.repertoire([*it])));
        let each_plain = plain.iter().map(|it| self.0[*it as usize].voices).max().unwrap_or(0);
        own.max().unwrap_or(0) + beside.sum::<usize>() + each_plain * most_at_once(graph, score.bank, &plain)
    }
}

fn sequences(pieces: &BTreeSet<Piece>) -> impl Iterator<Item = Index> {
    pieces.iter().filter_map(|piece| piece.as_sequence())
}

/// A statement that changes what the notes of some parts sound.
#[derive(Clone, Copy)]
struct Shift<'b> {
    parts: &'b PartSet,
    param: Param,
    by: Bounds,
}

fn moves<'b>(score: &Score<'b>, piece: Piece) -> Vec<Shift<'b>> {
    let sites = score.program.routines_of(piece).iter().flat_map(|routine| score.program.sites_in(&routine.sites));
    let shifts = sites.filter(|site| site.operand == 0).filter_map(|site| match code::assigned(&site.op)? {
        Target::Parts(set, param @ (Param::Transpose | Param::Degrees | Param::PitchMap | Param::Program)) => {
            let parts = &score.bank.scripts[site.script as usize].part_sets[set as usize];
            Some(Shift { parts, param, by: score.ranges.of_site(site) })
        }
        _ => None,
    });
    shifts.collect()
}

/// How many of the sequences that are started to play through beside the music can overlap.
fn most_at_once(graph: &Graph, bank: &Bank, beside: &[Index]) -> usize {
    let sequences = beside.iter().map(|index| &bank.sequences[*index as usize]);
    let Some(longest) = sequences.map(|it| it.time.seconds_at(it.end)).max_by(f64::total_cmp) else { return 0 };
    let starting = || graph.edges.iter().filter(|edge| !graph.happening(edge).started.is_empty());
    let mut network = graph.network(graph.edges.iter());
    let source = network.add_node(());
    starting().for_each(|edge: &Edge| _ = network.add_edge(source, edge.to.into(), edge.frames.into()));
    let distances = dijkstra(&network, source, None, |edge| *edge.weight());
    let gap = starting().filter_map(|edge| distances.get(&NodeIndex::from(edge.from))).min();
    let together = starting().map(|edge| graph.happening(edge).started.len()).max().unwrap_or(0);
    let overlapping = gap.map_or(1.0, |gap| (longest * f64::from(RATE) / (*gap).max(1) as f64).ceil());
    (together * overlapping as usize).min(beside.len())
}
