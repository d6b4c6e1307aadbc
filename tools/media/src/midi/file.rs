//! Finds a file's header and tracks, whatever their stated lengths say.

use super::track::{self, END_OF_TRACK};
use super::{Division, MAX_BYTES, MAX_TRACKS, Midi, OwnInstruments, Track, seq};
use crate::{Message, rmid, text};

/// How far into a file its header may lie: past a RIFF, MacBinary or mail wrapper.
const MAX_PREFIX: usize = 4096;

/// After this many warnings about one file, the rest are counted.
const MAX_WARNINGS: usize = 20;

/// Whether these are the first bytes of a MIDI file.
pub fn is_midi(bytes: &[u8]) -> bool {
    if seq::is_seq(bytes) {
        return true;
    }
    let other_riff = bytes.starts_with(b"RIFF") && bytes.get(8..12) != Some(b"RMID");
    !other_riff && !bytes.starts_with(b"FORM") && header_position(bytes).is_some()
}

fn header_position(bytes: &[u8]) -> Option<usize> {
    bytes.windows(7).take(MAX_PREFIX + 1).position(|window| window == b"MThd\0\0\0")
}

fn next_track(bytes: &[u8], from: usize) -> usize {
    let found = bytes.get(from..).and_then(|rest| rest.windows(4).position(|window| window == b"MTrk"));
    found.map_or(bytes.len(), |offset| from + offset)
}

/// Where the chunk at `at` says that it ends, if there is one.
fn stated_end(bytes: &[u8], at: usize) -> Option<usize> {
    let (id, rest) = bytes.get(at..)?.split_first_chunk::<4>()?;
    let length = u32::from_be_bytes(*rest.first_chunk()?);
    id.iter().all(|byte| (b' '..=b'~').contains(byte)).then(|| (at + 8).saturating_add(length as usize))
}

/// Reads the bytes of a MIDI file. Whatever had to be skipped or mended is added to `warnings`.
pub fn parse(name: &str, bytes: &[u8], warnings: &mut Vec<Message>) -> Result<Midi, Message> {
    text::check_size(name, bytes.len() as u64, MAX_BYTES)?;
    if seq::is_seq(bytes) {
        return seq::parse(name, bytes, warnings);
    }
    let start = header_position(bytes).ok_or_else(|| not_midi(name, bytes))?;
    let own_instruments = rmid::instruments(bytes).map(|_| OwnInstruments { bank_offset: rmid::bank_offset(bytes) });
    let bytes = without_riff_trailer(bytes, start);
    let Some(&[_, _, _, length, f0, f1, t0, t1, d0, d1]) = bytes.get(start + 4..).and_then(<[u8]>::first_chunk) else {
        return Err(Message::error(name, "the file ends inside its header"));
    };
    let (format, declared) = (u16::from_be_bytes([f0, f1]), usize::from(u16::from_be_bytes([t0, t1])));
    let division = division(d0, d1).map_err(|what| Message::error(name, what).at(format!("byte {}", start + 12)))?;

    let mut found = Vec::new();
    let first = (start + 8 + usize::from(length.max(6))).min(next_track(bytes, start + 14));
    let mut tracks = read_tracks(name, bytes, first, &mut found)?;
    if tracks.is_empty() {
        return Err(Message::error(name, "the file holds no tracks"));
    }
    if tracks.len() < declared {
        let text = format!("the header promises {declared} tracks, but the file holds {}", tracks.len());
        found.push(Message::warning(name, text));
    }
    match format {
        0 | 1 => {}
        2 => play_in_turn(&mut tracks),
        _ => found.push(Message::warning(name, format!("there is no MIDI format {format}; the tracks play together"))),
    }
    if found.len() > MAX_WARNINGS {
        let more = found.split_off(MAX_WARNINGS).len();
        found.push(Message::warning(name, format!("{more} more warnings about damage are not shown")));
    }
    warnings.append(&mut found);
    Ok(Midi { name: name.to_owned(), own_instruments, format, division, tracks })
}

fn not_midi(name: &str, bytes: &[u8]) -> Message {
    let text = match bytes {
        [] => "the file is empty",
        _ if bytes.starts_with(b"SMF2CLIP") => "this is a MIDI 2.0 clip, which cannot be read",
        _ if bytes.get(8..12) == Some(b"XDIR") => "this is an XMI file, which cannot be read",
        _ => "this is not a MIDI file: it has no `MThd` header",
    };
    Message::error(name, text).with_help("export it as a Standard MIDI File")
}

/// An RMID file may carry tags and instruments after its music.
fn without_riff_trailer(bytes: &[u8], start: usize) -> &[u8] {
    let music_end = bytes[..start].last_chunk().and_then(|chunk| match *chunk {
        [b'd', b'a', b't', b'a', a, b, c, d] => start.checked_add(u32::from_le_bytes([a, b, c, d]) as usize),
        _ => None,
    });
    music_end.and_then(|end| bytes.get(..end)).filter(|music| music.ends_with(END_OF_TRACK)).unwrap_or(bytes)
}

fn division(high: u8, low: u8) -> Result<Division, String> {
    match (high.cast_signed(), low) {
        (0, 0) => Err("the header gives 0 ticks to a quarter note, so nothing can be timed".into()),
        (0.., _) => Ok(Division::PerQuarter(u16::from_be_bytes([high, low]))),
        (rate @ (-24 | -25 | -29 | -30), 1..) => {
            Ok(Division::Timecode { frames_per_second: rate.unsigned_abs(), per_frame: low })
        }
        (rate, _) => Err(format!(
            "the header gives an impossible SMPTE time of {} frames a second and {low} ticks a frame",
            rate.unsigned_abs()
        )),
    }
}

fn read_tracks(name: &str, bytes: &[u8], mut at: usize, warnings: &mut Vec<Message>) -> Result<Vec<Track>, Message> {
    let mut tracks = Vec::new();
    let mut devices = Vec::new();
    let mut next = next_track(bytes, at);
    while at < bytes.len() {
        if next < at {
            next = next_track(bytes, at);
        }
        match stated_end(bytes, at) {
            Some(stated) if at == next => {
                if tracks.len() == MAX_TRACKS {
                    return Err(Message::error(
                        name,
                        format!("the file has more than the limit of {MAX_TRACKS} tracks"),
                    ));
                }
                let is_sound = stated == bytes.len()
                    || bytes.get(stated..).is_some_and(|rest| rest.starts_with(b"MTrk"))
                    || bytes.get(..stated).is_some_and(|track| track.ends_with(END_OF_TRACK));
                let end = if is_sound { stated } else { next_track(bytes, at + 8) };
                let mut read = track::read(&bytes[..end], at + 8, &mut devices);
                if read.stopped_at != stated && read.is_complete {
                    let (said, is) = (stated - at - 8, read.stopped_at - at - 8);
                    let text = format!("the track's stated length is {said} bytes, but it has {is}; all were read");
                    read.faults.insert(0, (at + 4, text));
                }
                let place = |byte| format!("track {}, byte {byte}", tracks.len() + 1);
                warnings
                    .extend(read.faults.into_iter().map(|(byte, text)| Message::warning(name, text).at(place(byte))));
                tracks.push(read.track);
                at = read.stopped_at;
            }
            // The standard has readers pass over chunks that they do not know, but one may be a track with a damaged name.
            Some(stated) if stated <= next && !bytes[..stated].ends_with(END_OF_TRACK) => at = stated,
            _ => {
                let end = if next > at { next } else { bytes.len() };
                // Fewer than four bytes cannot hold a note.
                if end - at >= 4 && !track::is_padding(&bytes[at..end]) {
                    let text = format!("skipped {} bytes that belong to no track", end - at);
                    warnings.push(Message::warning(name, text).at(format!("byte {at}")));
                }
                at = end;
            }
        }
    }
    Ok(tracks)
}

/// In format 2 each track is a pattern that follows the one before.
fn play_in_turn(tracks: &mut [Track]) {
    let mut start = 0;
    for track in tracks {
        track.events.iter_mut().for_each(|event| event.time += start);
        track.end += start;
        start = track.end;
    }
}
