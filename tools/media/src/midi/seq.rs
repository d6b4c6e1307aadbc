//! PlayStation SEQ files: one track of MIDI's events, with its own header, tempo event and loops.

mod library;
mod loops;

use self::library::Library;
pub(crate) use self::library::{WHEEL_CENTRE, WHEEL_REACH};
use self::loops::Loops;
pub(crate) use self::loops::{ENDLESS, LOOP_CONTROLLER, LOOP_COUNTS, LOOP_END, LOOP_START};
use super::{Division, Event, EventKind, Midi, TextKind, Track};
use crate::Message;

pub(crate) const MAGIC: &[u8] = b"pQES";

/// Sony's tools wrote the magic in either byte order.
pub(super) fn is_seq(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(b"SEQp")
}

pub(super) fn parse(name: &str, bytes: &[u8], warnings: &mut Vec<Message>) -> Result<Midi, Message> {
    let Some(&[.., v0, v1, v2, v3, r0, r1, t0, t1, t2, numerator, unit]) = bytes.first_chunk::<15>() else {
        return Err(Message::error(name, "the file ends inside its header"));
    };
    let (resolution, tempo) = (u16::from_be_bytes([r0, r1]), u32::from_be_bytes([0, t0, t1, t2]));
    if resolution == 0 {
        let text = "the header gives 0 ticks to a quarter note, so nothing can be timed";
        return Err(Message::error(name, text).at("byte 8"));
    }
    // Where a SEQ has its version, a SEP has a version of 0 and its first sequence's number; a size follows.
    let is_collection = [v0, v1] == [0, 0] && [v2, v3] != [0, 1];
    let mut reader = Reader { bytes, at: if is_collection { 19 } else { 15 }, ..Reader::default() };
    reader.tempo(tempo);
    if numerator > 0 && unit < 8 {
        reader.push(EventKind::Meter { numerator, denominator: 1 << unit });
    }
    let fault = loop {
        let at = reader.at;
        match reader.event() {
            Ok(true) => {}
            Ok(false) => break None,
            Err(_) if at >= bytes.len() => break None,
            Err(fault) => break Some(Message::warning(name, fault).at(format!("byte {at}"))),
        }
    };
    if is_collection && fault.is_none() && bytes.len().saturating_sub(reader.at) > 13 {
        warnings.push(Message::warning(name, "this is a SEP file of several sequences, and only the first is read"));
    }
    warnings.extend(fault);
    let (markers, faults) = reader.loops.finish(reader.track.end);
    let marker = |(time, text): (u64, String)| Event { time, kind: EventKind::Text(TextKind::Marker, text.into()) };
    reader.track.events.extend(markers.into_iter().map(marker));
    warnings.extend(faults.into_iter().chain(reader.library.skipped).map(|text| Message::warning(name, text)));
    reader.track.events.sort_by_key(|event| event.time);
    Ok(Midi {
        name: name.to_owned(),
        own_instruments: None,
        format: 0,
        division: Division::PerQuarter(resolution),
        tracks: vec![reader.track],
    })
}

#[derive(Default)]
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    status: u8,
    /// Its end is the present time.
    track: Track,
    library: Library,
    loops: Loops,
}

impl Reader<'_> {
    fn byte(&mut self) -> Result<u8, &'static str> {
        self.at += 1;
        self.bytes.get(self.at - 1).copied().ok_or("the file ends inside an event")
    }

    fn data(&mut self) -> Result<u8, &'static str> {
        self.byte().map(|byte| byte & 127)
    }

    fn push(&mut self, kind: EventKind) {
        self.track.events.push(Event { time: self.track.end, kind });
    }

    fn tempo(&mut self, micros_per_quarter: u32) {
        if micros_per_quarter > 0 {
            self.push(EventKind::Tempo { micros_per_quarter });
        }
    }

    /// Reads one event, and says whether more follow.
    fn event(&mut self) -> Result<bool, &'static str> {
        let mut delta = 0;
        for _ in 0..4 {
            let byte = self.byte()?;
            delta = delta << 7 | u64::from(byte & 127);
            if byte < 128 {
                break;
            }
        }
        if self.bytes.get(self.at).is_some_and(|&byte| byte >= 128) {
            self.status = self.byte()?;
        }
        self.track.end += delta;
        self.loops.reach(self.track.end);
        let first = self.data()?;
        let second = match (self.status, first) {
            (0xff, 0x2f) => return Ok(false),
            (0xff, 0x51) => {
                let tempo = u32::from_be_bytes([0, self.byte()?, self.byte()?, self.byte()?]);
                self.tempo(tempo);
                return Ok(true);
            }
            (0x80..=0xbf | 0xe0..=0xef, _) => self.data()?,
            (0xc0..=0xdf, _) => 0,
            _ => return Err("a SEQ file has no such event, so the rest of the file is skipped"),
        };
        if self.status >> 4 != 0xb || !self.loops.claims(first, second, self.track.end) {
            for (channel, message) in self.library.receive(self.status, first, second) {
                self.push(EventKind::Channel { port: 0, channel, message });
            }
        }
        Ok(true)
    }
}
