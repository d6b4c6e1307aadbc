//! Cuts a track into events. midly's own framing drops the rest of a track at the first oddity, without a word.

use midly::live::LiveEvent;

use super::{Event, EventKind, TextKind, Track, is_strike, sysex};
use crate::text;

pub const END_OF_TRACK: &[u8] = &[0xff, 0x2f, 0];

/// Ports named by a device's name are numbered from here, above those named by a number.
const FIRST_NAMED_PORT: u16 = 256;

/// More device names than this share the last port. It is far above [`super::MAX_PORTS`], as unused ports are free.
const MAX_DEVICES: usize = 256;

pub struct ReadTrack {
    pub track: Track,
    /// What was mended or skipped, each with its offset in the file.
    pub faults: Vec<(usize, String)>,
    pub stopped_at: usize,
    /// It ends with an End of Track.
    pub is_complete: bool,
}

/// Reads from `start` to the end of `bytes`, or to an End of Track that another track follows.
pub fn read(bytes: &[u8], start: usize, devices: &mut Vec<Vec<u8>>) -> ReadTrack {
    let mut reader = Reader { bytes, at: start, event_at: start, devices, state: State::default() };
    let is_complete = reader.events_to_end();
    while is_complete && reader.at < bytes.len() && !bytes[reader.at..].starts_with(b"MTrk") {
        if !reader.events_after_end() {
            reader.at = bytes.len();
        }
    }
    let describe = |(at, text, count)| match count {
        1 => (at, String::from(text)),
        _ => (at, format!("{text} ({count} times in this track)")),
    };
    let faults = reader.state.faults.into_iter().map(describe).collect();
    ReadTrack { track: reader.state.track, faults, stopped_at: reader.at, is_complete }
}

pub fn is_padding(bytes: &[u8]) -> bool {
    bytes.windows(2).all(|pair| pair[0] == pair[1])
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    event_at: usize,
    devices: &'a mut Vec<Vec<u8>>,
    state: State,
}

#[derive(Default)]
struct State {
    track: Track,
    time: u64,
    running_status: Option<u8>,
    port: u16,
    port_is_numbered: bool,
    /// A system exclusive message whose next packet is still to come.
    unfinished: Vec<u8>,
    /// Each kind of fault, where it first occurred and how often.
    faults: Vec<(usize, &'static str, usize)>,
}

impl<'a> Reader<'a> {
    /// Returns whether it met an End of Track.
    fn events_to_end(&mut self) -> bool {
        while self.at < self.bytes.len() {
            match self.event() {
                Some(true) => return true,
                Some(false) => {}
                None => {
                    self.fault("the track is cut off inside this event, so whatever followed is missing");
                    self.at = self.bytes.len();
                    return false;
                }
            }
        }
        self.event_at = self.at;
        self.fault("the track has no End of Track, so it may have been cut short");
        false
    }

    /// Keeps what follows an End of Track if it is music. Returns whether it was.
    fn events_after_end(&mut self) -> bool {
        let (start, events, end) = (self.at, self.state.track.events.len(), self.state.track.end);
        if is_padding(&self.bytes[start..]) {
            return false;
        }
        let faults = self.state.faults.clone();
        self.state.running_status = None;
        self.events_to_end();
        let is_note = |event: &Event| matches!(event.kind, EventKind::Channel { message, .. } if is_strike(message));
        let is_music = self.state.track.events[events..].iter().any(is_note);
        self.event_at = start;
        if is_music {
            self.fault("notes follow the End of Track; they are played");
        } else {
            self.state.track.events.truncate(events);
            (self.state.track.end, self.state.faults) = (end, faults);
            self.fault("skipped what follows the End of Track");
        }
        is_music
    }

    /// Returns whether it was an End of Track, or nothing if the bytes ran out.
    fn event(&mut self) -> Option<bool> {
        self.event_at = self.at;
        self.state.time += u64::from(self.number()?);
        let status = self.status()?;
        let mut is_end = false;
        match status {
            0xff => {
                let (kind, data) = (self.byte()?, self.counted_bytes()?);
                self.meta(kind, data);
                is_end = kind == 0x2f;
            }
            0xf0 | 0xf7 => {
                let data = self.counted_bytes()?;
                self.exclusive(status, data);
            }
            0xf1.. => {
                self.fault("skipped a message that belongs on a MIDI cable, not in a file");
                self.take([1, 2, 1].get(usize::from(status - 0xf1)).copied().unwrap_or(0))?;
            }
            _ => {
                self.state.running_status = Some(status);
                let data = self.take(if (0xc0..0xe0).contains(&status) { 1 } else { 2 })?;
                let mut message = [status, data[0], data[data.len() - 1]];
                if !data.is_ascii() {
                    self.fault("a value above 127 was read as 127");
                    message[1..].iter_mut().for_each(|byte| *byte = (*byte).min(127));
                }
                self.channel_message(&message[..=data.len()]);
            }
        }
        self.state.track.end = self.state.time;
        Some(is_end)
    }

    /// Running status outlives meta-events and system messages here, as it does in most players.
    fn status(&mut self) -> Option<u8> {
        if self.bytes.get(self.at)?.is_ascii() {
            if let Some(status) = self.state.running_status {
                return Some(status);
            }
            self.fault("skipped data that belongs to no message");
            self.at += self.bytes[self.at..].iter().position(|byte| !byte.is_ascii())?;
        }
        self.byte()
    }

    fn channel_message(&mut self, bytes: &[u8]) {
        if let Ok(LiveEvent::Midi { channel, message }) = LiveEvent::parse(bytes) {
            self.push(EventKind::Channel { port: self.state.port, channel: channel.as_int(), message });
        }
    }

    fn exclusive(&mut self, status: u8, data: &[u8]) {
        let packet = match (status, data) {
            (0xf0, packet) | (_, [0xf0, packet @ ..]) => {
                self.state.unfinished.clear();
                packet
            }
            (_, [0x80..0xf0, ..]) => {
                if data.len() > 3 {
                    self.fault("skipped all but the first message of an escape sequence");
                }
                return self.channel_message(data);
            }
            (_, packet) => packet,
        };
        self.state.unfinished.extend(packet);
        if let Some((0xf7, body)) = self.state.unfinished.split_last() {
            for message in sysex::parse(body) {
                self.push(EventKind::System { port: self.state.port, message });
            }
            self.state.unfinished.clear();
        } else if !packet.is_ascii() {
            self.fault("skipped a damaged system exclusive message, which may have swallowed notes");
        }
    }

    fn meta(&mut self, kind: u8, data: &[u8]) {
        match (kind, data) {
            (0x01, _) => self.text(TextKind::Text, data),
            (0x06, _) => self.text(TextKind::Marker, data),
            (0x07, _) => self.text(TextKind::Cue, data),
            (0x03, _) if self.state.track.name.is_empty() => self.state.track.name = text::decode_field(data),
            (0x09, _) if !self.state.port_is_numbered => {
                let index = self.devices.iter().position(|name| name == data).unwrap_or(self.devices.len());
                if index == self.devices.len() && index < MAX_DEVICES {
                    self.devices.push(data.to_vec());
                }
                self.state.port = FIRST_NAMED_PORT + index as u16;
            }
            (0x21, &[port, ..]) => (self.state.port, self.state.port_is_numbered) = (port.into(), true),
            (0x51, &[a, b, c, ..]) if [a, b, c] != [0; 3] => {
                self.push(EventKind::Tempo { micros_per_quarter: u32::from_be_bytes([0, a, b, c]) });
            }
            (0x51, _) => self.fault("skipped a tempo that is zero or too short"),
            (0x58, &[numerator @ 1..=255, power @ 0..8, ..]) => {
                self.push(EventKind::Meter { numerator, denominator: 1 << power });
            }
            (0x58, _) => self.fault("skipped an impossible time signature"),
            _ => {}
        }
    }

    fn text(&mut self, kind: TextKind, data: &[u8]) {
        let text = text::decode_field(data);
        if !text.is_empty() {
            self.push(EventKind::Text(kind, text.into()));
        }
    }

    fn push(&mut self, kind: EventKind) {
        self.state.track.events.push(Event { time: self.state.time, kind });
    }

    fn fault(&mut self, text: &'static str) {
        match self.state.faults.iter_mut().find(|(_, known, _)| *known == text) {
            Some((_, _, count)) => *count += 1,
            None => self.state.faults.push((self.event_at, text, 1)),
        }
    }

    /// A variable-length number.
    fn number(&mut self) -> Option<u32> {
        let mut value = 0;
        for _ in 0..4 {
            let byte = self.byte()?;
            value = value << 7 | u32::from(byte & 0x7f);
            if byte.is_ascii() {
                return Some(value);
            }
        }
        self.fault("a number of more than four bytes was read as 0");
        while !self.byte()?.is_ascii() {}
        Some(0)
    }

    fn counted_bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.take(length as usize)
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..self.at + count)?;
        self.at += count;
        Some(taken)
    }

    fn byte(&mut self) -> Option<u8> {
        self.take(1).map(|taken| taken[0])
    }
}
