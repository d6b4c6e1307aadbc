//! Visits every state that one slice can reach, breadth first, so that each is reached by a shortest play.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hasher};

use dalsegno_core::conductor::Conductor;
use dalsegno_format::bank::{Bank, Index, Kind, PartSource, Sound, Trigger};
use dalsegno_format::event::Event;
use dalsegno_format::time::{QUARTER, Tick};

use super::calls::Call;
use super::code::Piece;
use super::graph::{Bearing, Edge, Graph, Move, Node, Obstacle};
use super::odometer::Odometer;
use super::oracle::{Oracle, Steering};
use super::plan::Plan;
use super::program::Store;
use super::promise::Promise;
use super::role::Role;
use super::roots::Root;
use super::slice::Detail;
use super::stage::{self, Events, Length, Stage};
use super::trace::{Happening, Study, Trace};

/// Bytes of the states that wait for their turn, and about what one takes, and each thing that is playing in it.
const MOST_BYTES: usize = 110 << 20;
const STATE_BYTES: usize = 12 << 10;
const THING_BYTES: usize = 3 << 10;
/// Bytes of what is known of the inputs, which outlasts an exploration; and what each may add in any case.
const KNOWN_BYTES: [usize; 2] = [40 << 20, 1 << 20];
/// Spins that are followed to the end of their fuel. The score has failed by then, and each takes a thousand steps' time.
const MOST_BREAKS: usize = 2;
/// Ops that take about as long as one step.
const OPS_A_STEP: u64 = 200;
/// If one state takes more than this share of the steps, there is no hope for the rest.
const HOPELESS: u64 = 64;
/// Runs of one handler at once that are taken for a pile, if nothing says that they end.
const PILE: usize = 6;

/// Between beats a playhead is known only to the frame, so stretches that are played in turn may be this far apart.
pub const SLACK: Tick = QUARTER / 256;

/// How one exploration is to go.
#[derive(Clone, Copy)]
pub struct Search<'e> {
    pub root: &'e Root,
    pub plan: &'e Plan<'e>,
    pub stage: &'e Stage,
    pub promise: Option<&'e Promise<'e>>,
    pub steps: u64,
    /// The runs of one `when` that may be waiting at once.
    pub runs: usize,
    /// Half beats are moments too.
    pub half_beats: bool,
    /// Places that no script can tell apart count as one.
    pub folds: bool,
}

struct Explorer<'e, 'b> {
    study: &'e mut Study<'b>,
    search: Search<'e>,
    graph: Graph,
    nodes: HashMap<(u64, bool, bool), u32>,
    happenings: HashMap<Happening, u32>,
    crossings: HashMap<(Index, Tick), bool>,
    waiting: VecDeque<(Conductor, usize)>,
    bytes: usize,
    /// Those of the state whose steps are being taken. What it has made room for, its successors keep.
    room: usize,
    most_known: usize,
    steps: u64,
    breaks: usize,
}

/// Also gives the steps that it took.
pub fn explore(study: &mut Study, search: Search) -> (Graph, u64) {
    study.knowledge.refresh();
    let (bank, mut first) = (study.score.bank, search.stage.conductor.clone());
    first.forget(&search.plan.open, search.plan.changed);
    let note = |event: &Event| {
        study.seen.heard.extend(event.sequence.and_then(|it| bank.find(Kind::Sequence, it)).map(|it| (it, 0, 0)));
    };
    first.command(stage::start(bank, search.root.piece), &mut Events(note));
    first.forget(&search.plan.open, search.plan.changed);
    let graph = Graph { calls: search.plan.calls.clone(), ..Graph::default() };
    let (nodes, happenings, crossings, waiting, bytes, steps, breaks) = Default::default();
    let most_known = KNOWN_BYTES[0].max(study.knowledge.unions.bytes + KNOWN_BYTES[1]);
    let mut explorer = Explorer {
        room: 0,
        most_known,
        study,
        search,
        graph,
        nodes,
        happenings,
        crossings,
        waiting,
        bytes,
        steps,
        breaks,
    };
    explorer.add_node(first, None, [false; 2], 0);
    for from in 0.. {
        let Some((state, bytes)) = explorer.waiting.pop_front() else { break };
        (explorer.bytes, explorer.room) = (explorer.bytes - bytes, bytes);
        let first_edge = explorer.graph.edges.len() as u32;
        let is_done = explorer.expand(from, &state);
        explorer.graph.nodes[from as usize].edges = first_edge..explorer.graph.edges.len() as u32;
        // Nothing more is needed to break a promise that something never holds.
        let is_breached = search.promise.is_some_and(|promise| promise.deadline.is_none())
            && explorer.graph.bearings[first_edge as usize..].iter().any(|bearing| bearing.touched.is_some());
        if !is_done || is_breached {
            explorer.graph.obstacle.get_or_insert(Obstacle::Steps);
            break;
        }
    }
    (explorer.graph, explorer.steps)
}

impl Explorer<'_, '_> {
    /// Takes every step from a state, and says whether there was time to.
    fn expand(&mut self, from: u32, state: &Conductor) -> bool {
        let (Search { root, plan, stage, promise, half_beats, .. }, bank) = (self.search, self.study.score.bank);
        let Node { is_gap, stopped, .. } = self.graph.nodes[from as usize];
        let calls: Vec<_> =
            (0..).zip(&plan.calls).filter(|(_, call)| !stopped && is_apt(bank, state, **call)).collect();
        let (mut choices, limit) = (Odometer::default(), self.steps + (self.search.steps / HOPELESS).max(700));
        loop {
            if self.steps > self.search.steps.min(limit)
                || self.bytes > MOST_BYTES
                || self.study.knowledge.unions.bytes > self.most_known
                || self.breaks == MOST_BREAKS
            {
                return false;
            }
            let (mut next, chosen) = (state.clone(), choices.choose(1 + calls.len() as u64) as usize);
            let call = chosen.checked_sub(1).map(|at| calls[at]);
            let steering = Steering { root, plan, stubs: &stage.stubs, choices: &mut choices };
            let mut oracle = Oracle::new(self.study, Some(steering), promise, next.frame());
            (oracle.looks_back, oracle.trace.is_stirred) = (is_gap, call.is_some());
            call.inspect(|(_, call)| next.command(call.command(bank, root.piece), &mut oracle));
            let length = if is_gap { Length::Line { half: half_beats } } else { Length::Frames(1) };
            let (beats, length) = stage::step(&mut next, length, plan.slice.detail == Detail::Flow, &mut oracle);
            let Oracle { trace, after_first_frame, .. } = oracle;
            self.steps += 1 + trace.ops / OPS_A_STEP + trace.events / 4;

            self.breaks += usize::from(trace.is_broken());
            for &(violation, needed) in &trace.violations {
                if !self.graph.violations.iter().any(|(other, ..)| other.is_like(&violation)) {
                    let last = Move { known: needed.unwrap_or(trace.known), call: call.map(|(_, call)| *call), length };
                    self.graph.violations.push((violation, from, last));
                }
            }
            if let Some(site) = trace.too_wide {
                self.graph.obstacle = Some(Obstacle::TooWide(site));
                self.steps += 100;
            }
            self.graph.has_rival_clocks |= trace.is_stirred_late;
            let (frames, call) = ((next.frame() - state.frame()) as u32, call.map(|(index, _)| index));
            let edge =
                Edge { from, to: 0, frames, beats, known: trace.known, happening: 0, call, length, stays: false };
            if let Some((stayed, trace)) = after_first_frame {
                self.graph.is_restless |= trace.is_stirred;
                self.steps += 1;
                let (beats, known) = (beats / frames as f32, trace.known);
                self.arrive(
                    Edge { frames: 1, beats, known, length: Length::Frames(1), stays: true, ..edge },
                    stayed,
                    trace,
                );
            }
            self.arrive(edge, next, trace);
            if !choices.advance() {
                return true;
            }
        }
    }

    /// Adds an edge, and the state that it leads to if that is new.
    fn arrive(&mut self, mut edge: Edge, mut next: Conductor, mut trace: Trace) {
        let (Search { plan, half_beats, folds, .. }, score) = (self.search, self.study.score);
        self.note_music(&mut trace);
        if trace.is_broken() || self.is_overcrowded(&next) {
            return;
        }
        if plan.slice.detail != Detail::Voices {
            next.end_cross_fades(|sequence, tick| {
                let is_idle = score.periods.fades_idly.get(sequence as usize) == Some(&true);
                self.study
                    .seen
                    .heard
                    .extend(is_idle.then(|| (sequence, tick, score.bank.sequences[sequence as usize].end)));
                is_idle
            });
        }
        if plan.slice.steering.contains(&Store::Snapshots) {
            next.update_mix();
        }
        // The end of its sample is a clock to a sound.
        let has_audio = |sound: &Sound| !sound.samples.is_empty() || sound.inner_sounds().next().is_some();
        let has_sample =
            matches!(self.search.root.piece, Piece::Sound(it) if has_audio(&score.bank.sounds[it as usize]));
        self.graph.has_rival_clocks |= next.count_clocks() + usize::from(has_sample) > 1;

        let (from, mut hasher) = (&self.graph.nodes[edge.from as usize], DefaultHasher::new());
        let stopped = from.stopped || edge.call.is_some_and(|call| plan.calls[call as usize] == Call::Stop);
        let is_gap = edge.stays || !from.is_gap;
        next.forget(&plan.rewritten, plan.changed);
        next.fingerprint(half_beats, if folds { &score.periods.ticks } else { &[] }, &mut hasher);
        let (fresh, parent) = (self.graph.nodes.len() as u32, self.graph.edges.len() as u32);
        edge.to = *self.nodes.entry((hasher.finish(), stopped, is_gap)).or_insert(fresh);
        if edge.to == fresh {
            self.add_node(next, Some(parent), [stopped, is_gap], trace.happening.turns.len());
        } else if folds {
            self.note_repeat(edge.to, &next);
        }
        let bearing = self.search.promise.map(|promise| self.bearing(promise, &trace));
        edge.happening = *self.happenings.entry(trace.happening).or_insert_with_key(|happening| {
            self.graph.happenings.push(happening.clone());
            self.graph.happenings.len() as u32 - 1
        });
        // Choices that were made after the first frame give the same stay again.
        if !(edge.stays && self.graph.edges.iter().rev().take(64).any(|earlier| *earlier == edge)) {
            self.graph.edges.push(edge);
            self.graph.bearings.extend(bearing);
        }
    }

    /// `turns` is the number of sequences that may have come and gone on the way.
    fn add_node(&mut self, state: Conductor, parent: Option<u32>, [stopped, is_gap]: [bool; 2], turns: usize) {
        let (place, has_paused_music) = (place_of(self.study.score.bank, &state), state.has_paused_music());
        self.graph.nodes.push(Node { parent, edges: 0..0, place, has_paused_music, stopped, is_gap });
        let bytes = self.room.max(STATE_BYTES + THING_BYTES * (state.count_all() + turns));
        self.bytes += bytes;
        self.waiting.push_back((state, bytes));
    }

    fn note_music(&mut self, Trace { heard, jumps, happening, .. }: &mut Trace) {
        let (score, bank) = (self.study.score, self.study.score.bank);
        for &(index, start, end) in heard.iter() {
            let sequence = &bank.sequences[index as usize];
            // A place that stands for others has their notes, and the seam of the loop.
            let is_folded = self.search.folds && score.periods.ticks[index as usize] > 0;
            let stretch =
                if is_folded { (index, sequence.restart(), sequence.end) } else { (index, start - SLACK, end) };
            happening.sounds |= has_music(bank, stretch);
            jumps.extend(Some((index, sequence.end)).filter(|seam| is_folded && !jumps.contains(seam)));
        }
        self.study.seen.heard.extend(heard.drain(..));
        let leaves_notes =
            |jump: &&(Index, Tick)| *self.crossings.entry(**jump).or_insert_with(|| is_crossed(bank, **jump));
        happening.playing.extend(jumps.iter().filter(leaves_notes).map(|(sequence, _)| *sequence));
    }

    /// Where a later place is taken for an earlier one, the music beyond is not played, but may be heard.
    fn note_repeat(&mut self, node: u32, state: &Conductor) {
        let score = self.study.score;
        // What stands still has no playhead, so any loop that has begun may be the one.
        if state.has_paused_music() || state.players().any(|player| player.caller.is_some()) {
            for piece in &self.search.plan.slice.real {
                if let &Piece::Sequence(index) = piece
                    && score.periods.ticks[index as usize] > 0
                    && self.study.seen.heard.contains(&(index, 0, 0))
                {
                    self.study.seen.heard.insert((index, 0, score.bank.sequences[index as usize].end));
                }
            }
        }
        let (first, playheads) = (self.graph.nodes[node as usize].place, state.playheads(false));
        for (at, playhead) in playheads.iter().enumerate() {
            let (index, tick) = (playhead.sequence, playhead.ticks.start);
            let is_elsewhere = at > 0 || first.is_none_or(|(_, first)| (first - tick).abs() > QUARTER / 8);
            if is_elsewhere && score.periods.ticks.get(index as usize).is_some_and(|period| *period > 0) {
                let sequence = &score.bank.sequences[index as usize];
                self.study.seen.heard.insert((index, sequence.restart().min(tick), sequence.end));
            }
        }
    }

    /// Whether a state has more runs of one handler waiting than are explored.
    fn is_overcrowded(&mut self, state: &Conductor) -> bool {
        let score = self.study.score;
        let routines = state.waiting_handlers().filter_map(|(script, pc)| score.program.routine_at(script, pc));
        let mut ids: Vec<_> = routines.map(|routine| routine.id).collect();
        ids.sort_unstable();
        ids.chunk_by(|a, b| a == b).any(|runs| match score.program.routines[runs[0] as usize].trigger {
            _ if score.lasting.routines[runs[0] as usize] => {
                (runs.len() > PILE).then(|| self.graph.obstacle = Some(Obstacle::Piling(runs[0]))).is_some()
            }
            Some(Trigger::When { .. }) => {
                (runs.len() > self.search.runs).then(|| self.graph.capped = Some(runs[0])).is_some()
            }
            _ => false,
        })
    }

    fn bearing(&mut self, promise: &Promise, trace: &Trace) -> Bearing {
        let mut side = |known, leaves, truth: i32| {
            let split = self.study.knowledge.split(known, (&promise.condition, Role::Truth(1)), leaves);
            self.graph.obstacle = self.graph.obstacle.or(split.is_none().then_some(Obstacle::Steps));
            split?.outcomes.iter().find(|(value, _)| *value == truth).map(|(_, known)| *known)
        };
        let before_arrival = trace.sights.iter().take_while(|sight| !sight.has_arrived);
        Bearing {
            touched: trace.sights.iter().find_map(|sight| side(trace.known, &sight.leaves, 1)),
            held: { before_arrival }.try_fold(trace.known, |known, sight| side(known, &sight.leaves, 1)),
            lapsed: trace.sights.last().and_then(|sight| side(trace.known, &sight.leaves, 0)),
            arrives: trace.sights.iter().find(|sight| sight.has_arrived).map(|sight| sight.offset),
        }
    }
}

/// Whether the game would make a call in this state. It jumps only to a label that what is playing has.
pub fn is_apt(bank: &Bank, state: &Conductor, call: Call) -> bool {
    let Call::Goto(label) = call else { return true };
    let lead = state.clock().map(|player| player.sequence).filter(|it| (*it as usize) < bank.sequences.len());
    lead.is_some_and(|sequence| bank.label(sequence, label).is_some())
}

/// Where the leading music is, unless that is a stub.
pub fn place_of(bank: &Bank, conductor: &Conductor) -> Option<(Index, Tick)> {
    let lead = conductor.playheads(false).into_iter().find(|it| (it.sequence as usize) < bank.sequences.len());
    lead.map(|lead| (lead.sequence, lead.ticks.start))
}

/// Whether a note starts, or a stem plays, in this stretch of a sequence.
pub fn has_music(bank: &Bank, (sequence, start, end): (Index, Tick, Tick)) -> bool {
    let sequence = &bank.sequences[sequence as usize];
    sequence.notes.get(sequence.notes.partition_point(|note| note.tick < start)).is_some_and(|note| note.tick < end)
        || sequence.parts.iter().any(|part| matches!(part.source, PartSource::Stem { .. }))
}

fn is_crossed(bank: &Bank, (sequence, tick): (Index, Tick)) -> bool {
    let earlier = bank.sequences[sequence as usize].notes.iter().take_while(|note| note.tick < tick);
    earlier.map(|note| note.tick + note.length).any(|end| end > tick)
}
