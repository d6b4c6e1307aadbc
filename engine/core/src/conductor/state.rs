//! All that a conductor remembers: plain data, with no part of the signal in it.

use super::NEVER;
use super::buses::Buses;
use super::motion::Motion;
use super::music::{Part, Playback, Player, Sounding};
use super::random::Decks;
use super::registers::Registers;
use super::scope::Owner;
use super::script::{Running, Thread};
use super::sound::{Playing, Scatterer, Space};
use super::store::{Bounded, Key, Lookup, Pool};
use super::voices::Voices;
use crate::link::Capacities;
use dalsegno_format::bank::Reads;
use dalsegno_format::command::Handle;
use dalsegno_format::name::NameId;

#[derive(Clone)]
pub(super) struct State {
    pub rate: u32,
    pub now: u64,
    /// The frame that every countdown and playhead stands at. They catch up only when something happens.
    pub synced: u64,
    /// The next frame to settle on, the ends of voices aside.
    pub wake: u64,
    pub skipping: bool,
    /// Numbers scopes and notes in order of age.
    pub serial: u64,
    /// The ops that scripts may still run in this quantum, and which quantum that is.
    pub fuel: (u32, u64),

    /// Something happened on this frame that something else may be waiting for.
    pub unsettled: bool,
    /// What binds and handlers have not yet been told of.
    pub changed: Reads,
    /// Scopes whose voices need steering.
    pub touched: Bounded<Owner>,
    /// Scopes that may have come to an end.
    pub doubtful: Bounded<Owner>,
    /// The game's latest sound, whose script waits for the writes to its own registers that follow the command.
    pub unbegun: Option<Key>,

    pub registers: Registers,
    pub decks: Decks,
    pub scripts: Pool<Running>,
    /// Those of handlers. A script holds its main thread itself.
    pub threads: Bounded<Thread>,
    pub motions: Bounded<Motion>,

    pub players: Pool<Player>,
    pub playbacks: Pool<Playback>,
    pub parts: Pool<Part>,
    pub notes: Bounded<Sounding>,
    pub silenced: Bounded<(NameId, u8)>,

    pub sounds: Pool<Playing>,
    pub most_sounds: usize,
    pub handles: Lookup<Handle, Key>,
    pub scatterers: Bounded<Scatterer>,
    pub space: Space,

    pub voices: Voices,
    pub buses: Buses,
}

/// The room for what [`Capacities`] does not name.
pub(super) struct Room {
    pub sounds: usize,
    pub players: usize,
    pub playbacks: usize,
    pub scopes: usize,
    pub parts: usize,
    pub notes: usize,
    pub scripts: usize,
    pub threads: usize,
    pub motions: usize,
    pub decks: usize,
}

impl Room {
    pub fn new(capacities: &Capacities) -> Self {
        let Capacities { voices, sounds, players, .. } = *capacities;
        // A player may have a caller, a cross-fade and a tail beside what it plays.
        let playbacks = players * 4;
        let scripts = playbacks + sounds / 2;
        // A restore makes its scopes while those that it replaces are fading out.
        let (sounds, players) = (sounds + voices.min(sounds), players * 2);
        Self {
            sounds,
            players,
            playbacks,
            scopes: players + playbacks + sounds,
            parts: (playbacks * 8).clamp(4 * dalsegno_format::bank::MAX_PARTS, u16::MAX.into()),
            notes: (voices * 2).max(1024),
            scripts,
            threads: scripts,
            motions: scripts * 3,
            decks: capacities.sounds.max(512),
        }
    }
}

impl State {
    pub fn new(rate: u32, seed: u64, capacities: &Capacities) -> Self {
        let room = Room::new(capacities);
        Self {
            rate,
            now: 0,
            synced: 0,
            wake: NEVER,
            skipping: false,
            serial: 0,
            fuel: (0, NEVER),
            unsettled: false,
            changed: Reads::NOTHING,
            touched: Bounded::new(room.scopes * 2),
            doubtful: Bounded::new(room.scopes * 2),
            unbegun: None,
            registers: Registers::new(capacities.registers),
            decks: Decks::new(seed, room.decks),
            scripts: Pool::new(room.scripts),
            threads: Bounded::new(room.threads),
            motions: Bounded::new(room.motions),
            players: Pool::new(room.players),
            playbacks: Pool::new(room.playbacks),
            parts: Pool::new(room.parts),
            notes: Bounded::new(room.notes),
            silenced: Bounded::new(4 * dalsegno_format::bank::MAX_PARTS),
            sounds: Pool::new(room.sounds),
            most_sounds: capacities.sounds,
            handles: Lookup::new(room.sounds),
            scatterers: Bounded::new(capacities.sounds),
            space: Space::new(capacities.emitters),
            voices: Voices::new(capacities),
            buses: Buses::new(capacities.buses),
        }
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// Seconds as whole frames.
    pub fn frames(&self, seconds: f32) -> u64 {
        libm::round(f64::from(seconds) * f64::from(self.rate)) as u64
    }

    /// Whether any scope in the tree that `owner` is part of comes from that bank.
    pub fn tree_uses_bank(&self, owner: Owner, slot: u8) -> bool {
        fn below(state: &State, owner: Owner, slot: u8) -> bool {
            state.scope(owner).bank == slot || state.children(owner).any(|child| below(state, child, slot))
        }
        self.scope(owner).bank == slot || self.lineage(Some(owner)).last().is_some_and(|root| below(self, root, slot))
    }

    /// A scope outlives its voices, so the scopes tell.
    pub fn uses_bank(&self, slot: u8) -> bool {
        self.owners().any(|owner| self.scope(owner).bank == slot)
    }
}
