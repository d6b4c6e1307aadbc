//! Endless sounds that a script can play again and again while nothing stops them.

use std::collections::BTreeSet;
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Index, Kind, Op};
use dalsegno_format::command::Command;
use dalsegno_format::event::Event;
use petgraph::algo::astar;
use petgraph::graph::NodeIndex;

use super::code::Piece;
use super::formula::Input;
use super::graph::{Edge, Graph, Move, components};
use super::lasting::{LONG, names_of_sound};
use super::program::Site;
use super::regions::allowed;
use super::score::Score;
use super::stage::{self, Events, RATE};
use super::trace::Study;

/// The copies that a witness piles up.
pub const ROUNDS: usize = 4;
/// Events after which a sound that is still playing is taken to go on.
const MOST_EVENTS: usize = 4000;

pub struct PileUp<'s> {
    /// The operand of the `play`.
    pub site: &'s Site,
    pub sound: Index,
    /// A play that goes round and round through it.
    pub moves: Vec<Move>,
}

pub fn find<'s>(graph: &Graph, study: &Study<'s>) -> Vec<PileUp<'s>> {
    let (score, mut found) = (study.score, Vec::new());
    let sites: BTreeSet<_> = graph.happenings.iter().flat_map(|it| &it.plays).collect();
    for site in sites.into_iter().map(|id| &score.program.sites[*id as usize]) {
        let sounds = score.program.names(site).into_iter().filter_map(|name| score.bank.find(Kind::Sound, name));
        for sound in sounds.filter(|sound| score.lasting.sounds[*sound as usize]).collect::<BTreeSet<_>>() {
            let Some(round) = round_through(graph, study, site, sound) else { continue };
            let mut moves = graph.moves_to(round[0].from);
            moves.extend(round.repeat(ROUNDS).into_iter().map(|edge| graph.move_of(edge)));
            found.push(PileUp { site, sound, moves });
        }
    }
    found
}

/// A cycle in which nothing stops the sound, and in whose first edge the site plays.
fn round_through<'g>(graph: &'g Graph, study: &Study, site: &Site, sound: Index) -> Option<Vec<&'g Edge>> {
    let (score, name) = (study.score, study.score.bank.sounds[sound as usize].name.id());
    let can_be_stopped = !score.lasting.lingering[sound as usize];
    // The end of a script stops the endless sounds that it played.
    let owner = score.program.routines[site.routine as usize].owner.name(score.bank).id();
    let ends: Vec<_> = names_of_sound(score.bank, sound).chain([owner]).filter(|_| can_be_stopped).collect();
    let counted = score.bank.symbols.iter().position(|it| it.id() == name).map(|it| Input::Playing(it as Index));
    let allows_many = |edge: &Edge| {
        counted.is_none_or(|input| study.knowledge.regions(edge.known).iter().any(|it| allowed(it, input) >> 127 == 1))
    };
    let lasts = |edge: &&Edge| {
        graph.is_played(edge) && allows_many(edge) && !ends.iter().any(|it| graph.happening(edge).stopped.contains(it))
    };
    let edges: Vec<_> = graph.edges.iter().filter(lasts).collect();
    let network = graph.network(edges.iter().copied());
    let (_, component_of) = components(&network);
    let returns = |edge: &Edge| component_of[edge.from as usize] == component_of[edge.to as usize];
    let first = *edges.iter().find(|edge| graph.happening(edge).plays.contains(&site.id) && returns(edge))?;
    let (_, back) = astar(&network, NodeIndex::from(first.to), |node| node == first.from.into(), |_| 1, |_| 0)?;
    let back = back.windows(2).map(|pair| Some(edges[network.find_edge(pair[0], pair[1])?.index()]));
    std::iter::once(Some(first)).chain(back).collect()
}

/// Whether a sound is seen to go on and on, for some values of the registers; or is paused, and never resumed.
pub fn is_endless(score: &Score, bank: &Arc<Bank>, sound: Index) -> bool {
    let names = |op: Op| {
        let acts = score.program.routines.iter().flat_map(|routine| &routine.acts).filter(move |act| act.op == op);
        acts.flat_map(|act| &act.names).any(|name| *name == bank.sounds[sound as usize].name.id())
    };
    let goes_on = |value: Option<f32>| {
        let (Ok(mut conductor), out) = (stage::load(bank.clone(), 0), &mut Events(|_: &Event| {})) else {
            return false;
        };
        for (register, value) in bank.registers.iter().filter(|it| !it.local).filter_map(|it| Some((it, value?))) {
            conductor.command(Command::Set { register: register.name.id(), value }, out);
        }
        conductor.command(stage::start(bank, Piece::Sound(sound)), out);
        for _ in 0..MOST_EVENTS {
            let Some(next) = conductor.next_event().filter(|next| (*next as f64) < LONG * f64::from(RATE)) else {
                break;
            };
            conductor.skip(next.saturating_sub(conductor.frame()) + 1, out);
        }
        conductor.counts().sounds > 0
    };
    names(Op::Pause) && !names(Op::Resume) || [None, Some(0.0), Some(1.0), Some(127.0)].into_iter().any(goes_on)
}
