//! What `dalsegno info` says about a MIDI file.

use std::collections::BTreeSet;
use std::fmt;

use dalsegno_format::time::{QUARTER, Tick, Unit};
use midly::MidiMessage;
use serde::Serialize;

use super::arrange::position;
use super::{Division, EventKind, Midi, Options, TextKind, Track, clock, is_strike};

/// A MIDI file in outline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Description {
    kind: &'static str,
    format: u16,
    division: String,
    seconds: f64,
    bars: usize,
    notes: usize,
    tempos: Vec<Placed<f64>>,
    meters: Vec<Placed<String>>,
    tracks: Vec<TrackOutline>,
    texts: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Placed<T> {
    at: String,
    value: T,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
struct TrackOutline {
    name: String,
    notes: usize,
    channels: BTreeSet<u8>,
    programs: BTreeSet<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Text {
    at: String,
    track: usize,
    kind: TextKind,
    text: String,
}

/// Outlines a file, even one that is past the limits of a sequence.
pub fn describe(midi: &Midi) -> Description {
    let time = clock::time_map(std::slice::from_ref(midi), &Options::default(), &mut Vec::new()).unwrap_or_default();
    let at = |tick: Tick| position(&time, tick);
    let end = midi.division.tick(midi.tracks.iter().map(|track| track.end).max().unwrap_or(0), &time);
    let mut texts = Vec::new();
    for (index, track) in midi.tracks.iter().enumerate() {
        for event in &track.events {
            if let EventKind::Text(kind, text) = &event.kind {
                let place = at(midi.division.tick(event.time, &time));
                texts.push((event.time, Text { at: place, track: index + 1, kind: *kind, text: text.to_string() }));
            }
        }
    }
    texts.sort_by_key(|(time, _)| *time);
    let tracks: Vec<_> = midi.tracks.iter().map(outline).collect();
    let per_minute = |nanos: u64| (60e12 / nanos as f64).round() / 1000.0;
    Description {
        kind: "midi",
        format: midi.format,
        division: match midi.division {
            Division::PerQuarter(ticks) => format!("{ticks} ticks a quarter note"),
            Division::Timecode { frames_per_second: 29, per_frame } => {
                format!("SMPTE 29.97, {per_frame} ticks a frame")
            }
            Division::Timecode { frames_per_second, per_frame } => {
                format!("SMPTE {frames_per_second}, {per_frame} ticks a frame")
            }
        },
        seconds: time.seconds_at(end),
        // An overhang of less than a 32nd note opens no bar.
        bars: (time.count_at(Unit::Bar, end - QUARTER / 8) + 1).max(0) as usize,
        notes: tracks.iter().map(|track| track.notes).sum(),
        tempos: time
            .tempos()
            .map(|tempo| Placed { at: at(tempo.tick), value: per_minute(tempo.nanos_per_quarter) })
            .collect(),
        meters: time
            .meters()
            .map(|meter| Placed { at: at(meter.tick), value: format!("{}/{}", meter.numerator, meter.denominator) })
            .collect(),
        tracks,
        texts: texts.into_iter().map(|(_, text)| text).collect(),
    }
}

fn outline(track: &Track) -> TrackOutline {
    let mut outline = TrackOutline { name: track.name.clone(), ..TrackOutline::default() };
    for event in &track.events {
        match event.kind {
            EventKind::Channel { channel, message, .. } if is_strike(message) => {
                outline.notes += 1;
                outline.channels.insert(channel + 1);
            }
            EventKind::Channel { message: MidiMessage::ProgramChange { program }, .. } => {
                outline.programs.insert(program.into());
            }
            _ => {}
        }
    }
    outline
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let more = if items.len() > SHOWN { format!(" and {} more", items.len() - SHOWN) } else { String::new() };
    items.take(SHOWN).collect::<Vec<_>>().join(", ") + &more
}

fn changes<T: fmt::Display>(changes: &[Placed<T>]) -> String {
    match changes {
        [only] => only.value.to_string(),
        _ => listed(changes.iter().map(|change| format!("{} at {}", change.value, change.at))),
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "MIDI format {}, {}", self.format, self.division)?;
        writeln!(f, "length: {:.3} s, {}, {}", self.seconds, counted(self.bars, "bar"), counted(self.notes, "note"))?;
        writeln!(f, "tempo: {}", changes(&self.tempos))?;
        write!(f, "metre: {}", changes(&self.meters))?;
        // Text is quoted and escaped, so that none of it can act on a terminal.
        for (index, track) in self.tracks.iter().enumerate() {
            write!(f, "\ntrack {} {:?}: {}", index + 1, track.name, counted(track.notes, "note"))?;
            for (what, numbers) in [("channel", &track.channels), ("program", &track.programs)] {
                if !numbers.is_empty() {
                    write!(f, "; {what} {}", listed(numbers.iter().map(u8::to_string)))?;
                }
            }
        }
        let (shown, prose): (Vec<_>, Vec<_>) =
            self.texts.iter().partition(|text| text.kind != TextKind::Text || text.text.starts_with('#'));
        for text in shown {
            write!(f, "\n{} in track {}: {:?}", text.at, text.track, text.text)?;
        }
        if !prose.is_empty() {
            write!(f, "\nprose: {}", counted(prose.len(), "text event"))?;
        }
        Ok(())
    }
}
