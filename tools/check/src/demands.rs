//! A quick bound on what the notes can ask of the instruments and voices. Only where that is too much are the
//! notes themselves explored, which takes far longer.

use std::collections::{BTreeSet, HashMap};

use dalsegno_format::bank::{
    Bank, Control, DRUM_BANK, Index, Instrument, Kind, NoteTrigger, Param, PartSource, Script, Target,
};
use dalsegno_format::event::{Event, EventKind};
use petgraph::algo::dijkstra;

use super::code::{self, Piece};
use super::dead_ends::network;
use super::explore::{Edge, Graph};
use super::knowledge::Values;
use super::oracle::Study;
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
    pub fn of(bank: &Bank) -> Result<Self, String> {
        let mut contents = stage::unhindered(bank);
        contents.players.clear();
        contents.sequences.iter_mut().for_each(|sequence| (sequence.script, sequence.looped) = (None, false));
        let at_rest = stage::load(stage::variant(bank, contents)?, 0)?;
        let players: Vec<_> = bank.players.iter().filter_map(|player| player.script).collect();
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
            let scripts: Vec<_> =
                players.iter().chain(&sequence.script).map(|it| &bank.scripts[*it as usize]).collect();
            let (mut layers, moves) = (0, moves(&scripts));
            for (part, number) in sequence.parts.iter().zip(0..=u8::MAX) {
                let PartSource::Midi { channel, lane } = part.source else { continue };
                let named = |(set, _): &&(&dalsegno_format::bank::PartSet, Param)| {
                    set.channels.contains(&channel) || set.names.contains(&part.name.id())
                };
                let (by_name, by_all) = (moves.iter().any(|it| named(&it)), moves.iter().any(|(set, _)| set.all));
                if !by_name && !by_all {
                    continue;
                }
                demand.may_lose_notes |= moves.iter().any(|it| it.1 == Param::Program && (it.0.all || named(&it)));
                let own = || sequence.notes.iter().filter(|note| note.part == number);
                let velocities: BTreeSet<_> = own().map(|note| usize::from(note.velocity)).collect();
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
                    demand.may_lose_notes |= velocities.iter().any(|velocity| keys[*velocity] != Values::MAX);
                    layers = layers.max(*most);
                }
            }
            Demand { voices: demand.voices.max(most_notes * layers), ..demand }
        };
        Ok(Self((0..bank.sequences.len() as Index).map(demand).collect()))
    }

    /// Whether the plays in this graph might lose a note or exceed the bank's voices.
    pub fn may_be_unmet(&self, graph: &Graph, study: &Study) -> bool {
        let bank = study.bank;
        let sites: BTreeSet<_> = graph.happenings.iter().flat_map(|it| &it.accompaniment).collect();
        let names = sites.into_iter().filter_map(|site| study.seen.listed.get(site)).flatten();
        let beside: Vec<_> = names.filter_map(|value| bank.find(Kind::Sequence, code::symbol(bank, *value)?)).collect();
        let demand = |sequence: &Index| self.0[*sequence as usize];
        let own =
            graph.happenings.iter().map(|it| it.playing.iter().map(|it| demand(it).voices).sum()).max().unwrap_or(0);
        let each_beside = beside.iter().map(|it| demand(it).voices).max().unwrap_or(0);
        graph.happenings.iter().flat_map(|it| &it.playing).chain(&beside).any(|it| demand(it).may_lose_notes)
            || own + each_beside * most_at_once(graph, bank, &beside) > bank.about.voices as usize
    }
}

/// The parts on which scripts change what a note sounds.
fn moves<'b>(scripts: &[&'b Script]) -> Vec<(&'b dalsegno_format::bank::PartSet, Param)> {
    let of_script = |script: &'b Script| {
        script.code.iter().filter_map(move |op| match code::assigned(op)? {
            Target::Parts(set, param @ (Param::Transpose | Param::Degrees | Param::PitchMap | Param::Program)) => {
                Some((&script.part_sets[set as usize], param))
            }
            _ => None,
        })
    };
    scripts.iter().copied().flat_map(of_script).collect()
}

/// How many of the sequences that are started to play beside the music can overlap.
fn most_at_once(graph: &Graph, bank: &Bank, beside: &[Index]) -> usize {
    let sequences = beside.iter().map(|index| &bank.sequences[*index as usize]);
    let Some(longest) = sequences.map(|it| it.time.seconds_at(it.end)).max_by(f64::total_cmp) else { return 0 };
    let starting = || graph.edges.iter().filter(|edge| !graph.happening(edge).accompaniment.is_empty());
    let mut network = network(graph, graph.edges.iter());
    let source = network.add_node(());
    starting().for_each(|edge: &Edge| _ = network.add_edge(source, edge.to.into(), edge.frames.into()));
    let distances = dijkstra(&network, source, None, |edge| *edge.weight());
    let gap = starting().filter_map(|edge| distances.get(&petgraph::graph::NodeIndex::from(edge.from))).min();
    let together = starting().map(|edge| graph.happening(edge).accompaniment.len()).max().unwrap_or(0);
    let overlapping = gap.map_or(1.0, |gap| (longest * f64::from(RATE) / (*gap).max(1) as f64).ceil());
    (together * overlapping as usize).min(beside.len())
}
