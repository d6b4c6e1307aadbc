//! Music, audio and instrument files, each in the least project that plays it.

use dalsegno_media::{audio, instrument, midi};

use super::names_a_path;
use super::score::{Game, build};
use crate::{Midi, Project, shown};

/// Runs a parser, and prints its messages to nowhere.
fn parsed<T>(
    parse: impl FnOnce(&mut Vec<dalsegno_author::Message>) -> Result<T, dalsegno_author::Message>,
) -> Option<T> {
    let mut messages = Vec::new();
    let value = parse(&mut messages).map_err(|error| messages.push(error)).ok();
    shown(&messages);
    value
}

pub fn music(name: &str, bytes: &[u8]) -> Option<f32> {
    midi::describe(&parsed(|warnings| midi::parse(name, bytes, warnings))?).to_string();
    let loops = ["none", "rpgmaker", "hmi", "xmi", "emidi", "touhou"][bytes.len() % 6];
    let toml = format!(
        "bank.soundfont = 'a.sfz'\nregisters.x = {{}}\nsequences.main = {{ midi = '{name}', loop_controllers = '{loops}' }}"
    );
    Game::play(&build(&Project::new(&toml).file(name, bytes).file("a.sfz", "<region> sample=*sine"))?, 15)
}

pub fn audio(bytes: &[u8]) -> Option<f32> {
    parsed(|warnings| audio::describe("a", bytes, warnings))?.to_string();
    let codec = ["stream", "pcm"][usize::from(bytes.len() % 3 == 1)];
    let toml =
        format!("samples.'a.wav'.codec = '{codec}'\nsounds.a = {{ samples = 'a.wav', loop = true, pitch = 12 }}");
    Game::play(&build(&Project::new(&toml).file("a.wav", bytes))?, 12)
}

pub fn instruments(name: &str, bytes: &[u8]) -> Option<f32> {
    let library = parsed(|warnings| instrument::parse(name, bytes.to_vec(), warnings))?;
    if name.ends_with("sfz") && names_a_path(bytes) {
        return None;
    }
    let mut song = Midi::new().tempo(0.0, 600.0);
    for (instrument, channel) in library.instruments.iter().zip([1, 2]) {
        let bank = if instrument.bank < 128 { instrument.bank as u8 } else { 120 };
        song = song.channel(channel).control(0.0, 0, bank).program(0.0, instrument.program & 127);
        song = song.control(0.5, 1, 100).bend(1.0, -8000);
        for zone in instrument.zones.iter().take(4) {
            song = song.velocity(zone.velocities[1].clamp(1, 127)).notes(0.0, 1.0, zone.keys.map(|key| key & 127));
        }
    }
    let toml = format!("bank.soundfont = '{name}'\nsequences.main.midi = 'a.mid'");
    Game::play(&build(&Project::new(&toml).file(name, bytes).midi("a.mid", &song))?, 10)
}

/// Repairs the checksum of each Ogg page, so that damage to one reaches the decoder.
pub fn with_ogg_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    let mut rest = file.as_mut_slice();
    while rest.starts_with(b"OggS")
        && let Some(segments) = rest.get(26).and_then(|&count| rest.get(27..27 + usize::from(count)))
        && let length = 27 + segments.iter().map(|&length| 1 + usize::from(length)).sum::<usize>()
        && length <= rest.len()
    {
        let (page, after) = rest.split_at_mut(length);
        page[22..26].fill(0);
        let divide = |sum: u32, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 };
        let checksum = page.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte) << 24, divide));
        page[22..26].copy_from_slice(&checksum.to_le_bytes());
        rest = after;
    }
    file
}
