//! A copy of what the window shows, so that the link is never kept waiting while it is drawn.

use std::collections::HashMap;
use std::sync::Arc;

use dalsegno::Loudness;
use dalsegno::inspect::{self, Counts, Overrides, Part, SoundView, Streams};
use dalsegno::timeline::show_grid;
use dalsegno::tools::Kind;
use dalsegno_format::bank::{Bank, Index, Sequence};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{BarBeat, Tick};

use crate::levels::Levels;
use crate::link::Reading;
use crate::log::{Entry, Outcome, Topic};

pub struct Scene {
    pub bank: Arc<Bank>,
    pub rate: u32,
    pub now: u64,
    pub registers: HashMap<NameId, u8>,
    pub locals: HashMap<NameId, u8>,
    pub said: HashMap<NameId, u8>,
    pub written: HashMap<NameId, u64>,
    pub started: HashMap<NameId, u64>,
    /// Those of the voice and of the text, if any have been chosen.
    pub languages: Option<[NameId; 2]>,
    pub branches: HashMap<(Index, u32), Outcome>,
    pub players: Vec<Player>,
    pub sounds: Vec<SoundView>,
    pub emitters: Vec<Emitter>,
    pub snapshots: Vec<NameId>,
    pub listener: [f32; 3],
    pub levels: Arc<Levels>,
    /// The settings of effects and the sends that are not as the bank gives them, by bus and name.
    pub knobs: Vec<(NameId, NameId, f32)>,
    pub overrides: Overrides,
    pub counts: Counts,
    pub streams: Streams,
    pub loudness: Option<Loudness>,
    pub load: f32,
    pub last_steal: Option<Arc<Entry>>,
}

pub struct Player {
    pub id: NameId,
    pub name: String,
    pub bank: Arc<Bank>,
    pub index: Index,
    pub tick: Tick,
    pub place: BarBeat,
    pub tempo: f32,
    pub paused: bool,
    pub caller: Option<String>,
    /// What it is about to do, and in how many seconds.
    pub waiting: Option<(String, Option<f64>)>,
    pub parts: Vec<Part>,
}

pub struct Emitter {
    pub id: NameId,
    pub name: String,
    pub position: [f32; 3],
}

impl Player {
    pub fn sequence(&self) -> &Sequence {
        &self.bank.sequences[self.index as usize]
    }
}

fn player(player: &inspect::Player, Reading { view, rate, words, .. }: &Reading) -> Option<Player> {
    let sequence = |id| words.name(Kind::Sequence, id);
    Some(Player {
        id: player.name,
        name: words.name(Kind::Player, player.name),
        bank: words.bank(player.sequence.0)?.clone(),
        index: player.sequence.1,
        tick: player.tick,
        place: player.place,
        tempo: player.tempo,
        paused: player.paused,
        caller: player.caller.map(sequence),
        waiting: player.waiting.map(|waiting| {
            let via = waiting.via.map(|via| format!(" via {}", sequence(via))).unwrap_or_default();
            let text = format!("to {}{via} on {}", sequence(waiting.to), show_grid(waiting.on, words));
            (text, waiting.frames.map(|frames| frames as f64 / f64::from(*rate)))
        }),
        parts: view.parts.get(player.parts.clone())?.to_vec(),
    })
}

impl Scene {
    pub fn of(reading: &Reading) -> Self {
        let Reading { view, rate, bank, words, log, overrides } = reading;
        let emitter = |&(id, position)| Emitter { id, name: words.name(Kind::Emitter, id), position };
        Self {
            bank: Arc::clone(bank),
            rate: *rate,
            now: view.frame,
            registers: view.registers.iter().copied().collect(),
            locals: view.locals.iter().copied().collect(),
            said: log.said.clone(),
            written: log.written.clone(),
            started: log.started.clone(),
            languages: log.languages,
            branches: log.branches.clone(),
            players: view.players.iter().filter_map(|it| player(it, reading)).collect(),
            sounds: view.sounds.clone(),
            emitters: view.emitters.iter().map(emitter).collect(),
            snapshots: view.snapshots.iter().map(|(name, _)| *name).collect(),
            listener: view.listener,
            levels: Arc::new(Levels::of(reading)),
            knobs: view.knobs.clone(),
            overrides: (*overrides).clone(),
            counts: view.counts,
            streams: view.streams,
            loudness: view.loudness,
            load: view.load,
            last_steal: log.topics[Topic::Steals as usize].back().cloned(),
        }
    }

    pub fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.rate)
    }

    /// From 1 when something has just happened, to 0 after so many seconds.
    pub fn glow(&self, frame: Option<&u64>, seconds: f64) -> f32 {
        frame.map_or(0.0, |frame| (1.0 - self.seconds(self.now.saturating_sub(*frame)) / seconds).max(0.0) as f32)
    }
}
