//! Endless sounds that a script can play again and again while nothing stops them.

use std::collections::{BTreeSet, HashSet};

use dalsegno_format::bank::{Bank, Bus, Index, Kind, Repeat};
use dalsegno_format::name::NameId;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::NodeIndex;

use super::code;
use super::dead_ends::network;
use super::explore::{Edge, Graph, Move};
use super::oracle::Study;

/// The copies that a witness piles up.
const ROUNDS: usize = 4;

pub struct PileUp {
    /// The operand of the `play`.
    pub site: u32,
    pub sound: Index,
    /// A play that goes round and round through it, and the state in which that ends.
    pub moves: Vec<Move>,
    pub node: u32,
}

/// Whether a sound goes on for ever, with no limit on its copies and no script that stops or counts it.
fn is_unchecked(bank: &Bank, index: Index, tracked: &HashSet<NameId>) -> bool {
    let sound = &bank.sounds[index as usize];
    let above = |bus: &&Bus| Some(&bank.buses[bus.parent? as usize]);
    let mut buses = std::iter::successors(bank.buses.get(sound.bus.unwrap_or(Bus::SFX) as usize), above);
    let has_loop = sound.fixed_layers.iter().any(|it| bank.sounds[*it as usize].repeat != Repeat::Once);
    (sound.repeat != Repeat::Once
        || !sound.layers.is_empty()
        || sound.samples.is_empty() && (has_loop || !sound.scatter.is_empty()))
        && sound.script.is_none()
        && sound.polyphony == 0
        && !tracked.contains(&sound.name.id())
        && buses.all(|bus| bus.polyphony == 0 && !tracked.contains(&bus.name.id()))
}

pub fn find(graph: &Graph, study: &Study) -> Vec<PileUp> {
    let bank = study.bank;
    let sites: BTreeSet<_> = graph.happenings.iter().flat_map(|it| &it.plays).collect();
    let pile_up = |&id: &u32| {
        let site = &study.plan.sites[id as usize];
        let names = code::names(bank, &bank.scripts[site.script as usize], &site.ops);
        let mut sounds = names.into_iter().filter_map(|name| bank.find(Kind::Sound, name));
        let sound = sounds.find(|sound| is_unchecked(bank, *sound, &study.plan.tracked))?;
        // The end of a sequence stops the endless sounds that it played.
        let owns = |sequence: &Index| bank.sequences[*sequence as usize].script == Some(site.script);
        let lasts =
            |edge: &&Edge| !graph.nodes[edge.to as usize].stopped && !graph.happening(edge).ended.iter().any(owns);
        let round = round_through(graph, &graph.edges.iter().filter(lasts).collect::<Vec<_>>(), id)?;
        let mut moves = graph.moves_to(round[0].from);
        moves.extend(round.repeat(ROUNDS).into_iter().map(|edge| graph.move_of(edge)));
        Some(PileUp { site: id, sound, moves, node: round[0].from })
    };
    sites.into_iter().filter_map(pile_up).collect()
}

/// A cycle of these edges, in whose first the site plays.
fn round_through<'g>(graph: &Graph, edges: &[&'g Edge], site: u32) -> Option<Vec<&'g Edge>> {
    let network = network(graph, edges.iter().copied());
    let mut component_of = vec![0; graph.nodes.len()];
    for (index, members) in kosaraju_scc(&network).iter().enumerate() {
        members.iter().for_each(|member| component_of[member.index()] = index);
    }
    let returns = |edge: &Edge| component_of[edge.from as usize] == component_of[edge.to as usize];
    let first = *edges.iter().find(|edge| graph.happening(edge).plays.contains(&site) && returns(edge))?;
    let (_, back) = astar(&network, NodeIndex::from(first.to), |node| node == first.from.into(), |_| 1, |_| 0)?;
    let back = back.windows(2).map(|pair| Some(edges[network.find_edge(pair[0], pair[1])?.index()]));
    std::iter::once(Some(first)).chain(back).collect()
}
