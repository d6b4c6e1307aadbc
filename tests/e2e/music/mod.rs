//! Adaptive music. At the default tempo a beat is 24,000 frames and a bar 96,000.

mod edits;
mod faults;
mod grids;
mod joins;
mod pitch_maps;
mod players;
mod random_play;
mod recorded;
mod saves;
mod scenes;
mod stems;
mod stretching;

use dalsegno_tests::*;

const BEAT: usize = RATE / 2;
const BAR: usize = 4 * BEAT;

/// A project in which program 0 is a steady sine and the drum kit is one tick.
fn score(toml: &str) -> Project {
    let instruments = "
        [instruments.sine]
        program = 0
        envelope = { attack = 0.005, release = 0.01 }
        gain = -12.0
        zones = [{ sample = 'sine.wav', root = 69, loop = true }]
        [instruments.kit]
        drums = true
        zones = [{ sample = 'tick.wav', key = 36 }]";
    Project::new(&format!("{toml}\n{instruments}")).wav("sine.wav", &tone(440.0, 0.1)).wav("tick.wav", &impulse())
}

/// One key on each of so many beats.
fn pulse(key: u8, beats: usize) -> Midi {
    Midi::new().notes(0.0, 1.0, vec![key; beats]).end(beats as f64)
}

fn hertz(key: u8) -> f64 {
    440.0 * 2_f64.powf((f64::from(key) - 69.0) / 12.0)
}

fn keys(rendering: &Rendering) -> Vec<(usize, i64)> {
    rendering.numbers("note_on", "key")
}

fn starts(rendering: &Rendering) -> Vec<(usize, &str)> {
    rendering.texts("sequence_start", "name")
}

/// Keys on successive beats from the beat `first`.
fn on_beats(first: usize, keys: &[i64]) -> Vec<(usize, i64)> {
    keys.iter().enumerate().map(|(beat, key)| ((first + beat) * BEAT, *key)).collect()
}
