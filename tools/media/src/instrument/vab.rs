//! VAB files: 128 programs (64 before version 5) of up to 16 tones each, and their samples.
//! A `.vh` file is the header, and a `.vb` the rest.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use dalsegno_format::adpcm::{BLOCK_BYTES, Block};
use dalsegno_format::bank::{Envelope, Instrument, ModInput, ModSource, ModTarget, Modulator, Zone};

use super::{LazyAudio, Library};
use crate::audio::Audio;
use crate::ps1::voice;
use crate::{Message, text};

/// Tones in a program.
pub(crate) const MAX_TONES: usize = 16;
/// Samples in a file.
pub(crate) const MAX_SAMPLES: usize = 254;
/// Blocks in a sample: its size is stored in 16 bits, in units of 8 bytes.
pub(crate) const MAX_BLOCKS: usize = 0x7fff;
/// The rate at which a tone plays on its centre key.
pub(crate) const RATE: f64 = 44100.0;

const PROGRAMS: usize = 0x20;
const TONES: usize = PROGRAMS + 128 * 16;
const TONE_BYTES: usize = 32;
const REVERB_MODE: u8 = 4;

/// The send of a tone that has the console's reverb switched on, at full depth.
const REVERB_SEND: f32 = 0.2;

/// One sample over a range of keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tone {
    pub keys: [u8; 2],
    /// From 0.
    pub sample: usize,
    pub centre: u8,
    /// Raises the pitch, in 128ths of a semitone.
    pub fine: u8,
    /// The level is the square of this over 127.
    pub volume: u8,
    pub pan: u8,
    pub reverb: bool,
    /// Semitones down and up.
    pub bend: [u8; 2],
    pub adsr: [u16; 2],
}

impl Tone {
    fn to_bytes(self, program: u8) -> [u8; TONE_BYTES] {
        let mut bytes = [0; TONE_BYTES];
        let mode = if self.reverb { REVERB_MODE } else { 0 };
        bytes[..8].copy_from_slice(&[
            64,
            mode,
            self.volume,
            self.pan,
            self.centre,
            self.fine,
            self.keys[0],
            self.keys[1],
        ]);
        bytes[12..14].copy_from_slice(&self.bend);
        let words = [self.adsr[0], self.adsr[1], program.into(), self.sample as u16 + 1];
        bytes[16..24].copy_from_slice(words.map(u16::to_le_bytes).as_flattened());
        bytes
    }

    fn from_bytes(bytes: &[u8; TONE_BYTES]) -> Self {
        Self {
            keys: [bytes[6], bytes[7].min(127)],
            sample: usize::from(half(bytes, 22)).wrapping_sub(1),
            centre: bytes[4],
            fine: bytes[5].min(127),
            volume: bytes[2],
            pan: bytes[3],
            reverb: bytes[1] & REVERB_MODE != 0,
            bend: [bytes[12], bytes[13]],
            adsr: [half(bytes, 16), half(bytes, 18)],
        }
    }

    /// `volumes` and `pans` are those of the bank and the program.
    fn zone(self, volumes: [u8; 2], pans: [u8; 2]) -> Zone {
        let root = f32::from(self.centre) - f32::from(self.fine) / 128.0;
        let mut zone = Zone::new(self.sample as u32, root, Envelope::default());
        (zone.keys, zone.adsr) = (self.keys, Some(self.adsr));
        let level: f32 = volumes.into_iter().chain([self.volume]).map(|v| f32::from(v.min(127)) / 127.0).product();
        let pan: f32 = pans.into_iter().chain([self.pan]).map(|pan| f32::from(pan.min(127)) - 64.0).sum();
        zone.patch.amplitude = level * level;
        zone.patch.pan = (pan / 63.0).clamp(-1.0, 1.0);
        zone.modulators.retain(|m| matches!(m.target, ModTarget::Attenuation | ModTarget::Pan));
        if self.reverb {
            let depth = ModSource { falling: true, ..ModSource::rising(ModInput::ControllerOr(91, 127)) };
            zone.patch.reverb = REVERB_SEND;
            zone.modulators.push(Modulator::new(depth, ModTarget::Reverb, -REVERB_SEND));
        }
        zone.modulators.extend(Modulator::bend(f32::from(self.bend[0]) * 100.0, f32::from(self.bend[1]) * 100.0));
        zone
    }
}

fn half(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

/// The first letter of the magic is `p` in all but the oldest files.
pub(crate) fn is_vab(bytes: &[u8]) -> bool {
    matches!(bytes, [_, b'B', b'A', b'V', _, _, _, 0, ..] | [b'p', b'B', b'A', b'V', ..])
}

/// Where the tables of a header lie, which depends on its version.
struct Tables {
    programs: usize,
    tones: usize,
    sizes: usize,
    end: usize,
    /// The bytes that a sample's size is counted in.
    unit: usize,
}

impl Tables {
    fn of(bytes: &[u8]) -> Self {
        let header = bytes.first_chunk::<PROGRAMS>().unwrap_or(&[0; PROGRAMS]);
        let is_old = u32::from_le_bytes([header[4], header[5], header[6], header[7]]) < 5;
        let programs = if is_old || header[0] != b'p' { 64 } else { 128 };
        let tones = PROGRAMS + programs * 16;
        let sizes = tones + usize::from(half(header, 0x12)) * MAX_TONES * TONE_BYTES;
        Self { programs, tones, sizes, end: sizes + 512, unit: if is_old { 4 } else { 8 } }
    }
}

/// A whole VAB file. The caller keeps to the limits above, and gives no empty program.
pub(crate) fn write(programs: &BTreeMap<u8, Vec<Tone>>, samples: &[Vec<Block>]) -> Vec<u8> {
    let body = samples.concat();
    let size = TONES + (programs.len() + 1) * MAX_TONES * TONE_BYTES + body.len() * BLOCK_BYTES;
    let counts = [0xeeee, programs.len(), programs.values().map(Vec::len).sum(), samples.len()];
    let mut file = [b"pBAV", [7, 0, size as u32].map(u32::to_le_bytes).as_flattened()].concat();
    file.extend(counts.into_iter().flat_map(|count| (count as u16).to_le_bytes()));
    file.extend([127, 64, 0, 0, 255, 255, 255, 255]);
    file.resize(TONES, 0);
    for (&program, tones) in programs {
        file[PROGRAMS + 16 * usize::from(program)..][..5].copy_from_slice(&[tones.len() as u8, 127, 64, 0, 64]);
        file.extend(tones.iter().flat_map(|tone| tone.to_bytes(program)));
        file.resize(file.len() + (MAX_TONES - tones.len()) * TONE_BYTES, 0);
    }
    let sizes = [0].into_iter().chain(samples.iter().map(|blocks| (blocks.len() * BLOCK_BYTES / 8) as u16));
    file.extend(sizes.chain(std::iter::repeat(0)).take(256).flat_map(u16::to_le_bytes));
    file.extend_from_slice(body.as_flattened());
    file
}

/// Reads a VH file, and the VB file beside it.
pub(crate) fn read_pair(header: &Path, warnings: &mut Vec<Message>) -> Result<Library, Message> {
    let name = header.with_extension("vb");
    let name = name.file_name().unwrap_or_default().to_string_lossy();
    let body = text::find_path(header.parent().unwrap_or(Path::new("")), &name);
    let mut bytes = text::read_bytes(header, super::MAX_BYTES)?;
    // A header that was cut from a disc is padded to a whole sector.
    bytes.truncate(Tables::of(&bytes).end);
    bytes.extend(text::read_bytes(&body, super::MAX_BYTES)?);
    Ok(Library { files: vec![body], ..parse(&header.display().to_string(), bytes, warnings)? })
}

/// Reads a VAB file. Its programs are bank 0.
pub(crate) fn parse(name: &str, bytes: Vec<u8>, warnings: &mut Vec<Message>) -> Result<Library, Message> {
    let error = |at: usize, text: String| Message::error(name, text).at(format!("byte {at}"));
    if !is_vab(&bytes) {
        return Err(error(0, "this is not a VAB file".into()));
    }
    let Tables { programs, tones, sizes, end, unit } = Tables::of(&bytes);
    let count = (sizes - tones) / (MAX_TONES * TONE_BYTES);
    if count > programs {
        return Err(error(0x12, format!("the header gives {count} programs; the limit is {programs}")));
    }
    if bytes.len() < end {
        return Err(error(bytes.len(), format!("the file ends inside its header of {end} bytes")));
    }
    // No tone can name sample 0, but it takes up its size.
    let mut start = end + unit * usize::from(half(&bytes, sizes));
    let bytes = Arc::new(bytes);
    let (mut library, mut empty, mut missing) = (Library::default(), Vec::new(), 0);
    for number in 1..=usize::from(half(&bytes, 0x16)).min(MAX_SAMPLES + 1) {
        let end = start + unit * usize::from(half(&bytes, sizes + 2 * number));
        let (file, place) = (Arc::clone(&bytes), start.min(bytes.len())..end.min(bytes.len()));
        missing += usize::from(place.len() < end - start);
        empty.push(place.len() < BLOCK_BYTES);
        library.samples.push((format!("sample {number}"), LazyAudio::new(move || Ok(audio(&file[place.clone()])))));
        start = end;
    }
    if missing > 0 && empty.iter().all(|&empty| empty) {
        let message = error(bytes.len(), "the file has a header, but no samples".into());
        return Err(message.with_help("a header alone is named `.vh`, and its samples lie beside it as `.vb`"));
    } else if missing > 0 {
        warnings.push(Message::warning(name, format!("the file is cut short inside its last {missing} samples")));
    }

    let records = bytes[PROGRAMS..tones].chunks(16).zip(0..).filter(|(record, _)| record[0] > 0);
    let mut strays = 0;
    for ((record, program), tones) in records.zip(bytes[tones..sizes].chunks(MAX_TONES * TONE_BYTES)) {
        let tones = tones.as_chunks().0.iter().take(record[0].into()).map(Tone::from_bytes);
        let tones = tones.filter(|tone| tone.keys[0] <= tone.keys[1]);
        strays += tones.clone().filter(|tone| tone.sample >= empty.len()).count();
        let sounding = tones.filter(|tone| empty.get(tone.sample) == Some(&false));
        let zones = sounding.map(|tone| tone.zone([bytes[0x18], record[1]], [bytes[0x19], record[4]])).collect();
        let name = format!("program {program}").as_str().into();
        library.instruments.push(Instrument { name, bank: 0, program, zones });
    }
    if strays > 0 {
        warnings.push(Message::warning(name, format!("{strays} tones name a sample that the file does not have")));
    }
    Ok(library)
}

fn audio(bytes: &[u8]) -> Audio {
    let blocks = bytes.as_chunks().0;
    let (length, looped) = voice::extent(blocks).unwrap_or((blocks.len(), None));
    Audio { rate: RATE, channels: vec![voice::samples(&blocks[..length])], looped, root: None, speakers: None }
}
