//! How many of each thing a conductor holds, beyond what [`Capacities`] names.

use crate::link::Capacities;
use dalsegno_format::bank::MAX_PARTS;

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
        let scripts = playbacks + sounds / 2;
        // A restore makes its scopes while those that it replaces are fading out.
        let (sounds, players) = (sounds + voices.min(sounds), players * 2);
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
            motions: scripts * 3,
            decks: capacities.sounds.max(512),
        }
    }
}
