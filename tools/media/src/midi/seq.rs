//! PlayStation SEQ files: one track of MIDI's events, with its own header, tempo event and loops.

use midly::{MidiMessage, PitchBend};

use super::{Division, Event, EventKind, Midi, TextKind, Track};
use crate::Message;

/// The controller whose values mark loops, and those values.
pub(crate) const LOOP_CONTROLLER: u8 = 99;
pub(crate) const LOOP_START: u8 = 20;
pub(crate) const LOOP_END: u8 = 30;

/// The controller that gives a loop's passes, and the value that means for ever.
pub(crate) const LOOP_COUNT: u8 = 6;
pub(crate) const ENDLESS: u8 = 127;

pub(crate) const MAGIC: &[u8] = b"pQES";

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
    reader.track.events.sort_by_key(|event| event.time);
    Ok(Midi {
        name: name.to_owned(),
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
    met: [bool; 16],
    /// Where the open loop starts, and its passes once they are given.
    open_loop: Option<(u64, Option<u8>)>,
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
        let first = self.data()?;
        let message = match (self.status, first) {
            (0xff, 0x2f) => return Ok(false),
            (0xff, 0x51) => {
                let tempo = u32::from_be_bytes([0, self.byte()?, self.byte()?, self.byte()?]);
                self.tempo(tempo);
                return Ok(true);
            }
            (0x80..=0x8f, key) => MidiMessage::NoteOff { key: key.into(), vel: self.data()?.into() },
            (0x90..=0x9f, key) => MidiMessage::NoteOn { key: key.into(), vel: self.data()?.into() },
            (0xa0..=0xaf, key) => MidiMessage::Aftertouch { key: key.into(), vel: self.data()?.into() },
            (0xb0..=0xbf, controller) => {
                let value = self.data()?;
                if self.claims(controller, value) {
                    return Ok(true);
                }
                MidiMessage::Controller { controller: controller.into(), value: value.into() }
            }
            (0xc0..=0xcf, program) => MidiMessage::ProgramChange { program: program.into() },
            (0xd0..=0xdf, vel) => MidiMessage::ChannelAftertouch { vel: vel.into() },
            // The console's library reads only the high byte.
            (0xe0..=0xef, _) => MidiMessage::PitchBend { bend: PitchBend((u16::from(self.data()?) << 7).into()) },
            _ => return Err("a SEQ file has no such event, so the rest of the file is skipped"),
        };
        self.send(self.status & 15, message);
        Ok(true)
    }

    /// A channel starts on the program of its own number, and the tenth is no drum kit.
    fn send(&mut self, channel: u8, message: MidiMessage) {
        let melodic = MidiMessage::Controller { controller: 0.into(), value: 121.into() };
        let first = [melodic, MidiMessage::ProgramChange { program: channel.into() }];
        let is_new = !std::mem::replace(&mut self.met[usize::from(channel)], true);
        for message in first.into_iter().filter(|_| is_new).chain([message]) {
            self.push(EventKind::Channel { port: 0, channel, message });
        }
    }

    /// Turns loops into markers, and drops the choice of a VAB, which is no MIDI bank.
    fn claims(&mut self, controller: u8, value: u8) -> bool {
        match (controller, value, self.open_loop) {
            (0 | 32, ..) => {}
            (LOOP_CONTROLLER, LOOP_START, _) => self.open_loop = Some((self.track.end, None)),
            (LOOP_COUNT, passes, Some((start, None))) => self.open_loop = Some((start, Some(passes))),
            (LOOP_CONTROLLER, LOOP_END, _) => {
                if let Some((time, passes)) = self.open_loop.take().filter(|(start, _)| *start < self.track.end) {
                    let text = match passes.unwrap_or(ENDLESS) {
                        ENDLESS => "loopStart".into(),
                        passes => format!("loopStart={}", passes.max(1)).into(),
                    };
                    self.track.events.push(Event { time, kind: EventKind::Text(TextKind::Marker, text) });
                    self.push(EventKind::Text(TextKind::Marker, "loopEnd".into()));
                }
            }
            _ => return false,
        }
        true
    }
}
