//! A copy of what the window shows, so that the deck is never kept waiting while it is drawn.

use std::collections::HashMap;
use std::sync::Arc;

use dalsegno::Meter;
use dalsegno::tools::Kind;
use dalsegno_core::conductor::{Conductor, Counts, PlayerView, SoundView};
use dalsegno_format::bank::{Bank, Index, Param, Sequence};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{BarBeat, Tick};

use crate::deck::Deck;
use crate::log::{Outcome, grid_words};

pub struct Scene {
    pub bank: Arc<Bank>,
    pub rate: u32,
    pub now: u64,
    pub length: u64,
    pub deeds_ahead: usize,
    pub held: bool,
    pub registers: HashMap<NameId, u8>,
    pub written: HashMap<NameId, u64>,
    pub started: HashMap<NameId, u64>,
    pub branches: HashMap<(Index, u32), Outcome>,
    pub players: Vec<Player>,
    pub sounds: Vec<SoundView>,
    pub emitters: Vec<Emitter>,
    pub snapshots: Vec<NameId>,
    pub voices: Vec<Voice>,
    pub counts: Counts,
    pub meters: Vec<(String, Meter)>,
    pub load: f32,
    pub scope: Vec<f32>,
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

pub struct Part {
    /// What scripts have left of its level, from 0 to 1.
    pub level: f32,
    pub silenced: bool,
    /// The key that each written key would sound on now.
    pub keys: [u8; 128],
}

pub struct Emitter {
    pub id: NameId,
    pub name: String,
    pub position: [f32; 3],
}

pub struct Voice {
    pub holder: String,
    pub sample: String,
    pub state: &'static str,
    pub loudness: f32,
}

impl Player {
    pub fn sequence(&self) -> &Sequence {
        &self.bank.sequences[self.index as usize]
    }
}

fn part(conductor: &Conductor, player: &PlayerView, index: u8) -> Part {
    let param = |param| conductor.part_param(player, index, param).unwrap_or(0.0);
    let is_moved = param(Param::PitchMap) >= 0.0 || param(Param::Transpose) != 0.0;
    Part {
        level: param(Param::Volume) / 127.0 * (1.0 - param(Param::Mute)),
        silenced: conductor.is_silenced(player, index),
        keys: std::array::from_fn(
            |key| if is_moved { conductor.sounding_key(player, index, key as u8) } else { key as u8 },
        ),
    }
}

impl Scene {
    pub fn of(deck: &Deck) -> Self {
        let (conductor, words, rate) = (deck.conductor(), &deck.rig.words, deck.take.config.rate);
        let sequence = |id| words.name(Kind::Sequence, id);
        let player = |view: PlayerView| Player {
            id: view.player,
            name: words.name(Kind::Player, view.player),
            bank: view.bank.bank.clone(),
            index: view.sequence,
            tick: view.tick,
            place: view.place,
            tempo: view.tempo,
            paused: view.paused,
            caller: view.caller.map(sequence),
            waiting: view.waiting.map(|waiting| {
                let via = waiting.via.map(|via| format!(" via {}", sequence(via))).unwrap_or_default();
                let text = format!("to {}{via} on {}", sequence(waiting.to), grid_words(waiting.on, words));
                (text, waiting.frames.map(|frames| frames as f64 / f64::from(rate)))
            }),
            parts: (0..view.bank.sequences[view.sequence as usize].parts.len())
                .map(|it| part(conductor, &view, it as u8))
                .collect(),
        };
        let voices = conductor.voices().map(|voice| Voice {
            holder: match voice.part {
                Some(part) => {
                    let own = voice.bank.sequences.iter().find(|it| it.name.id() == voice.holder);
                    format!(
                        "{} / {}",
                        sequence(voice.holder),
                        own.map(|it| crate::ui::part_name(it, part.into())).unwrap_or_default()
                    )
                }
                None => words.name(Kind::Sound, voice.holder),
            },
            sample: voice.bank.samples[voice.sample as usize].name.clone(),
            state: match (voice.audible, voice.paused, voice.released) {
                (true, _, false) => "",
                (true, _, true) => "released",
                (false, true, _) => "paused",
                (false, false, _) => "virtual",
            },
            loudness: voice.loudness,
        });
        let meter = |(id, _)| {
            let name = words.name(Kind::Bus, id);
            deck.rig.engine.meter(name.as_str()).map(|meter| (name, meter))
        };
        let emitter = |(id, position)| Emitter { id, name: words.name(Kind::Emitter, id), position };
        Self {
            bank: deck.input.bank().clone(),
            rate,
            now: deck.now(),
            length: deck.length(),
            deeds_ahead: deck.deeds_ahead(),
            held: deck.held,
            registers: conductor.registers().collect(),
            written: deck.log.written.clone(),
            started: deck.log.started.clone(),
            branches: deck.log.branches.clone(),
            players: conductor.players().map(player).collect(),
            sounds: conductor.sounds().collect(),
            emitters: conductor.emitters().map(emitter).collect(),
            snapshots: conductor.snapshots().iter().map(|(name, _)| *name).collect(),
            voices: voices.collect(),
            counts: conductor.counts(),
            meters: conductor.buses().filter_map(meter).collect(),
            load: deck.rig.engine.stats().load,
            scope: deck.scope.iter().copied().collect(),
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
