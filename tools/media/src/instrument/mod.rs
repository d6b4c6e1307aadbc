//! Instrument files (SF2, SF3, DLS, SFZ and VAB), read into the engine's one model.

mod dls;
mod library;
mod reading;
mod riff;
mod sf2;
mod sfz;
pub(crate) mod vab;

use std::path::Path;
use std::sync::Arc;

pub use self::library::{LazyAudio, Library};
use self::reading::Reading;
use crate::{Message, rmid, text};

/// The endings of the names of instrument files.
pub const EXTENSIONS: &[&str] = &["sf2", "sf3", "dls", "sfz", "vab", "vh"];

/// The largest SoundFont or DLS file, which is all that RIFF can describe.
pub const MAX_BYTES: u64 = 4 << 30;

/// The dB added to every SoundFont and DLS zone. Their samples are at full scale and General MIDI music sounds
/// dozens at once; at this level such music seldom reaches the limiter.
pub const SOUNDFONT_GAIN: f32 = -9.0;

/// Reads an instrument file. Each feature that it uses and the engine lacks is named once in `warnings`.
pub fn read(path: &Path, warnings: &mut Vec<Message>) -> Result<Library, Message> {
    let name = path.display().to_string();
    if is_sfz(&name) {
        let folder = path.parent().unwrap_or(Path::new(""));
        sfz::read(&text::read(path)?, Some(folder), Reading::new(&name, warnings))
    } else if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("vh")) {
        vab::read_pair(path, warnings)
    } else {
        parse(&name, text::read_bytes(path, MAX_BYTES)?, warnings)
    }
}

/// Reads an instrument file from memory, and opens no other file. SFZ is known by `name` and the rest by their
/// contents. An SFZ file read this way can play only the built-in samples, such as `*sine`.
pub fn parse(name: &str, bytes: Vec<u8>, warnings: &mut Vec<Message>) -> Result<Library, Message> {
    if let Some(inside) = rmid::instruments(&bytes) {
        return parse(name, inside.to_vec(), warnings);
    }
    let reading = Reading::new(name, warnings);
    match (bytes.get(..4), bytes.get(8..12)) {
        (Some(b"RIFF"), Some(b"sfbk")) => sf2::read(&Arc::new(bytes), reading),
        (Some(b"RIFF"), Some(b"DLS ")) => dls::read(&Arc::new(bytes), reading),
        _ if vab::is_vab(&bytes) && !is_sfz(name) => vab::parse(name, bytes, warnings),
        _ if is_sfz(name) => sfz::read(&text::decode(&bytes), None, reading),
        _ if bytes.is_empty() => Err(reading.error("the file is empty")),
        (Some(b"RIFF"), Some(b"sfpk")) => Err(packed(&reading, "SFPack")),
        _ if bytes.windows(5).take(64).any(|word| word == b"sfArk") => Err(packed(&reading, "sfArk")),
        (Some(b"PK\x03\x04"), _) => Err(packed(&reading, "ZIP")),
        _ => Err(reading.error("this is not an instrument file").with_help("SF2, SF3, DLS, SFZ and VAB can be read")),
    }
}

/// Whether these are the first bytes of a SoundFont, a DLS file or a VAB.
pub fn is_instrument(bytes: &[u8]) -> bool {
    matches!((bytes.get(..4), bytes.get(8..12)), (Some(b"RIFF"), Some(b"sfbk" | b"DLS "))) || vab::is_vab(bytes)
}

fn is_sfz(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("sfz"))
}

fn packed(reading: &Reading, format: &str) -> Message {
    reading.error(format!("this is an archive in the {format} format")).with_help("unpack it, and name the file inside")
}
