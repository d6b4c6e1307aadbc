//! What the engine reports, as dictionaries.

use dalsegno::{Clock, Engine, Entry, EntryKind, Id, Loudness, Meter, Song, Stats};
use godot::prelude::*;

pub fn clock(clock: Clock) -> VarDictionary {
    let beat = clock.beat.unwrap_or_default();
    vdict! {
        "rate" => clock.rate, "heard" => clock.heard as i64, "rendered" => clock.rendered as i64,
        "has_beat" => clock.beat.is_some(), "bar" => beat.bar, "beat" => beat.beat, "phase" => beat.phase,
        "next_beat" => beat.next as i64,
    }
}

pub fn song(song: Song, sequence: &str) -> VarDictionary {
    vdict! {
        "sequence" => sequence, "seconds" => song.seconds, "length" => song.length, "beats" => song.beats,
        "count" => song.count, "bar" => song.bar, "beat" => song.beat, "tempo" => song.tempo, "paused" => song.paused,
    }
}

/// Remembers the name of the last sequence that was asked about, as a game may ask on every frame.
#[derive(Default)]
pub struct SequenceName(Id, String);

impl SequenceName {
    pub fn of(&mut self, engine: &Engine, id: Id) -> &str {
        if self.0 != id {
            let mut entries = engine.list(None).unwrap_or_default().into_iter();
            let entry = entries.find(|entry| entry.kind == EntryKind::Sequence && Id::of(&entry.name) == id);
            *self = Self(id, entry.map(|entry| entry.name).unwrap_or_default());
        }
        &self.1
    }
}

pub fn meter(meter: Meter) -> VarDictionary {
    let [peak, rms] = [meter.peak, meter.rms].map(Vector2::from_array);
    vdict! { "peak" => peak, "rms" => rms, "reduction" => meter.reduction }
}

pub fn loudness(Loudness { momentary, short_term, integrated, true_peak, .. }: Loudness) -> VarDictionary {
    vdict! { "momentary" => momentary, "short_term" => short_term, "integrated" => integrated, "true_peak" => true_peak }
}

pub fn stats(stats: Stats) -> VarDictionary {
    vdict! {
        "voices" => stats.voices, "virtual_voices" => stats.virtual_voices, "sounds" => stats.sounds,
        "players" => stats.players, "load" => stats.load, "lost_events" => stats.lost_events as i64,
    }
}

pub fn entry(entry: &Entry) -> VarDictionary {
    vdict! {
        "kind" => &*format!("{:?}", entry.kind).to_lowercase(), "name" => &*entry.name, "bank" => &*entry.bank,
        "owner" => &*entry.owner, "doc" => &*entry.doc, "value" => entry.value, "seconds" => entry.seconds,
        "local" => entry.local, "out" => entry.out, "loop" => entry.looping,
    }
}
