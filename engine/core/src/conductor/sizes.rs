//! How many of each thing a conductor holds, beyond what [`Capacities`] names.

use crate::link::{Capacities, Largest};
use dalsegno_format::bank::MAX_PARTS;
use dalsegno_format::command::MAX_CUES;

pub struct Sizes {
    pub sounds: usize,
    pub players: usize,
    pub playbacks: usize,
    pub scopes: usize,
    pub emitters: usize,
    pub parts: usize,
    pub notes: usize,
    pub scripts: usize,
    pub threads: usize,
    pub motions: usize,
    pub decks: usize,
}

impl Sizes {
    pub fn new(capacities: &Capacities) -> Self {
        let Capacities { voices, sounds, players, emitters, .. } = *capacities;
        // A player may have a caller, a cross-fade and a tail beside what it plays.
        let playbacks = players * 4;
        // As many again may only be ringing on.
        let players = players * 2;
        let scripts = players + playbacks + sounds;
        Self {
            sounds,
            players,
            playbacks,
            scopes: players + playbacks + sounds,
            emitters,
            parts: (playbacks * 8).clamp(4 * MAX_PARTS, u16::MAX.into()),
            notes: (voices * 2).max(1024),
            scripts,
            threads: scripts,
            motions: scripts * 2,
            decks: capacities.sounds.max(512),
        }
    }

    /// The most bytes that a save can take, from the longest that each thing's records can be.
    pub fn save_bytes(&self, capacities: &Capacities, largest: Largest) -> usize {
        let Self { sounds, players, playbacks, scopes, emitters, parts, notes, scripts, threads, motions, decks } =
            *self;
        let (Largest { locals, variables, handlers, knobs }, value) = (largest, 32);
        let things = [
            (scopes, 192 + 2 * value),
            (sounds, 160 + value * (10 + locals)),
            (players, 512 + value * (64 + locals)),
            (playbacks, 640),
            (parts, 300 + 48 * 9),
            (emitters, 192 + value * locals),
            (scripts, 224 + value * variables + 16 * handlers),
            (threads, 160),
            (notes, 96),
            (motions, 176),
            (decks, 432),
            (MAX_CUES, 160),
            (capacities.sounds, 24),
            (capacities.voice_slots(), 384),
            (capacities.registers, 48),
            (capacities.buses, 512),
            // Flights, surroundings and listeners.
            (sounds, 48),
            (emitters, 144),
            (dalsegno_format::command::MAX_LISTENERS, 256),
            (knobs, value),
        ];
        4096 + things.iter().map(|(count, bytes)| count * bytes).sum::<usize>()
    }
}
