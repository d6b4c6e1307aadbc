//! One sequence as a SEQ file.

use std::collections::{BTreeMap, BTreeSet};

use dalsegno_format::bank::{Bank, Control, ControlChange, Note, PartSource, Sequence};
use dalsegno_format::time::{QUARTER, Tempo, Tick};

use super::Losses;
use super::lanes::{Lane, lanes, source};
use super::loops::{Loop, loops};
use super::programs::Programs;
use crate::midi::seq::{LOOP_CONTROLLER, LOOP_COUNT, LOOP_END, LOOP_START, MAGIC};

/// Volume, pan, expression, sustain and reverb: all that the console's library follows.
const CONTROLLERS: [u8; 5] = [7, 10, 11, 64, 91];

/// Ticks to a quarter note, unless the music needs more.
const RESOLUTION: Tick = 480;

/// The longest wait before an event: four bytes of seven bits.
const MAX_DELTA: Tick = (1 << 28) - 1;

/// In the order that they take on one tick. A note is known by its index.
#[derive(Clone, Copy)]
enum SeqEvent<'a> {
    Release(usize),
    LoopEnd,
    LoopStart(u8),
    Tempo(Tempo),
    Control(&'a ControlChange),
    Strike(usize),
}

/// `None` if it has a rest longer than the format can count.
pub(super) fn write(bank: &Bank, sequence: &Sequence, programs: &Programs, losses: &mut Losses) -> Option<Vec<u8>> {
    report_losses(sequence, losses);
    let events = events(sequence, &loops(bank, sequence, losses), losses);
    let lanes = lanes(sequence);
    let channels = assign_channels(&lanes);
    if channels.len() < lanes.len() {
        losses.add("a SEQ has 16 channels, so the parts past them are left out", sequence.name.text());
    }
    let resolution = resolution(events.iter().map(|(tick, _)| *tick).chain([sequence.end])).unwrap_or_else(|| {
        losses.add("times are rounded to 3840 ticks a quarter note", sequence.name.text());
        8 * RESOLUTION
    });
    let meter = sequence.time.meter_at(sequence.time.origin());
    let mut bytes = [MAGIC, &[0, 0, 0, 1], &(resolution as u16).to_be_bytes()].concat();
    bytes.extend(micros(sequence.time.tempo_at(0)));
    bytes.extend([meter.numerator, meter.denominator.ilog2() as u8]);

    let mut track = Track { bytes, resolution, tick: 0, written: 0, status: None, sent: BTreeMap::new() };
    let mut voices: BTreeMap<_, _> = lanes
        .into_iter()
        .filter_map(|(id, lane)| Some((id, Voice::new(sequence, id, lane, *channels.get(&id)?))))
        .collect();
    let mut struck = vec![None; sequence.notes.len()];
    for (tick, event) in events {
        track.tick = tick;
        match event {
            SeqEvent::Release(index) => {
                if let Some((channel, program)) = struck[index] {
                    track.note(channel, program, &Note { velocity: 0, ..sequence.notes[index] })?;
                }
            }
            SeqEvent::LoopEnd => track.event(&[0xb0, LOOP_CONTROLLER, LOOP_END])?,
            SeqEvent::LoopStart(passes) => {
                track.event(&[0xb0, LOOP_CONTROLLER, LOOP_START])?;
                track.event(&[0xb0, LOOP_COUNT, passes])?;
                // The jump lands here with whatever the loop's end left behind, so all of it is said again.
                track.sent.clear();
                track.tempo(sequence.time.tempo_at(tick))?;
                voices.values().try_for_each(|voice| voice.update(bank, programs, &mut track))?;
            }
            SeqEvent::Tempo(tempo) => track.tempo(tempo)?,
            SeqEvent::Control(change) => {
                let Some(voice) = voices.get_mut(&change.lane) else { continue };
                voice.lane.set(change);
                voice.update(bank, programs, &mut track)?;
            }
            SeqEvent::Strike(index) => {
                let note = &sequence.notes[index];
                let Some(voice) = source(sequence, note).and_then(|(lane, _)| voices.get_mut(&lane)) else { continue };
                voice.lane.strike(note);
                let program = programs.playing(voice.lane.instrument(bank), note.key);
                voice.update(bank, programs, &mut track)?;
                track.note(voice.channel, program, note)?;
                struck[index] = Some((voice.channel, program));
            }
        }
    }
    track.tick = track.tick.max(sequence.end);
    track.event(&[0xff, 0x2f, 0])?;
    Some(track.bytes)
}

fn report_losses(sequence: &Sequence, losses: &mut Losses) {
    let mut lose = |lost: bool, what| lost.then(|| losses.add(what, sequence.name.text()));
    let has_stems = sequence.parts.iter().any(|part| matches!(part.source, PartSource::Stem { .. }));
    lose(has_stems, "a SEQ holds no recorded stems; convert them with `--to vagi`");
    lose(!sequence.markers.is_empty(), "a SEQ holds no markers");
    lose(sequence.time.origin() > 0 || sequence.time.meters().count() > 1, "a SEQ has one metre and no pickup");
    lose(sequence.gain != 0.0, "a SEQ has no gain of its own");
    lose(sequence.time.tempos().any(|t| t.nanos_per_quarter >= 1000 << 24), "a SEQ has no tempo below 3.6");
    let lost = sequence.controls.iter().filter_map(|change| match change.control {
        Control::Controller(number) if !CONTROLLERS.contains(&number) && change.value != 0 => Some(number.to_string()),
        Control::Pressure if change.value != 0 => Some("pressure".into()),
        Control::ScaleTuning(_) if change.value != 0 => Some("scale tuning".into()),
        _ => None,
    });
    lost.for_each(|name| losses.add("a SEQ has only controllers 7, 10, 11, 64 and 91, so these are left out", name));
}

fn events<'a>(sequence: &'a Sequence, loops: &[Loop], losses: &mut Losses) -> Vec<(Tick, SeqEvent<'a>)> {
    let (mut events, mut strikes) = (Vec::new(), Vec::new());
    for (index, note) in sequence.notes.iter().enumerate() {
        // A release that lay past a loop's end would never be reached.
        let next_jump = loops.get(loops.partition_point(|looped| looped.end <= note.tick));
        let end = next_jump.map_or(Tick::MAX, |looped| looped.end).min(note.tick + note.length);
        if end < note.tick + note.length {
            losses.add("notes that are held across a loop's end are released there", sequence.name.text());
        }
        strikes.push((note.tick, SeqEvent::Strike(index)));
        if end > note.tick { &mut events } else { &mut strikes }.push((end, SeqEvent::Release(index)));
    }
    events.extend(loops.iter().map(|looped| (looped.end, SeqEvent::LoopEnd)));
    events.extend(loops.iter().map(|looped| (looped.start, SeqEvent::LoopStart(looped.passes))));
    events.extend(sequence.time.tempos().skip(1).map(|tempo| (tempo.tick, SeqEvent::Tempo(tempo))));
    events.extend(sequence.controls.iter().map(|change| (change.tick, SeqEvent::Control(change))));
    events.append(&mut strikes);
    events.sort_by_key(|(tick, _)| *tick);
    events
}

/// Each lane keeps its channel if it can, and otherwise takes a free one.
fn assign_channels(lanes: &BTreeMap<u16, Lane>) -> BTreeMap<u16, u8> {
    let mut free: BTreeSet<u8> = (0..16).collect();
    let (kept, moved): (Vec<_>, Vec<_>) = lanes.iter().partition(|(_, lane)| free.remove(&lane.channel));
    let kept = kept.into_iter().map(|(&id, lane)| (id, lane.channel));
    kept.chain(moved.into_iter().map(|(&id, _)| id).zip(free)).collect()
}

/// A number of ticks to a quarter note on which all of these lie, if the header can hold one.
fn resolution(ticks: impl Iterator<Item = Tick>) -> Option<Tick> {
    let common = |mut a: Tick, mut b: Tick| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    Some(QUARTER / ticks.fold(QUARTER / RESOLUTION, common)).filter(|&resolution| resolution <= i16::MAX.into())
}

fn micros(tempo: Tempo) -> [u8; 3] {
    let [_, bytes @ ..] = (((tempo.nanos_per_quarter + 500) / 1000).clamp(1, 0xff_ffff) as u32).to_be_bytes();
    bytes
}

/// A lane on its channel of the SEQ.
struct Voice {
    lane: Lane,
    channel: u8,
    /// Those that it ever sets, and the volume, which the console starts higher than MIDI does.
    controllers: Vec<u8>,
    bends: bool,
}

impl Voice {
    fn new(sequence: &Sequence, id: u16, lane: Lane, channel: u8) -> Self {
        let sets = |control| sequence.controls.iter().any(|change| (change.lane, change.control) == (id, control));
        let controllers = CONTROLLERS.into_iter().filter(|&n| n == 7 || sets(Control::Controller(n))).collect();
        Self { lane, channel, controllers, bends: sets(Control::Bend) || sets(Control::Tuning) }
    }

    /// Sends whatever differs from what was last sent.
    fn update(&self, bank: &Bank, programs: &Programs, track: &mut Track) -> Option<()> {
        for &number in &self.controllers {
            let value = self.lane.get(Control::Controller(number)).clamp(0, 127) as u8;
            track.state(&[0xb0 | self.channel, number, value])?;
        }
        if self.bends {
            let reach = self.lane.instrument(bank).and_then(|instrument| programs.bend_ranges.get(&instrument));
            let wheel = 64.0 + 64.0 * self.lane.detuning() / f64::from(*reach.unwrap_or(&2));
            track.state(&[0xe0 | self.channel, 0, wheel.round().clamp(0.0, 127.0) as u8])?;
        }
        Some(())
    }
}

struct Track {
    bytes: Vec<u8>,
    resolution: Tick,
    /// The time of the next event.
    tick: Tick,
    /// The time of the last, in the file's ticks.
    written: Tick,
    /// For running status.
    status: Option<u8>,
    /// The last byte of each message that sets a state, by the bytes before it.
    sent: BTreeMap<Vec<u8>, u8>,
}

impl Track {
    fn event(&mut self, event: &[u8]) -> Option<()> {
        let unit = QUARTER / self.resolution;
        let delta = Some((self.tick + unit / 2) / unit - self.written).filter(|&delta| delta <= MAX_DELTA)?;
        self.written += delta;
        let groups = [21, 14, 7].into_iter().filter(|shift| delta >> shift > 0);
        self.bytes.extend(groups.map(|shift| (delta >> shift) as u8 | 128).chain([delta as u8 & 127]));
        self.bytes.extend(&event[usize::from(self.status == Some(event[0]))..]);
        // Players disagree on the running status after a meta-event and after a jump, so it is never used there.
        self.status = (!matches!(event, [0xff, ..] | [0xb0, LOOP_CONTROLLER | LOOP_COUNT, _])).then_some(event[0]);
        Some(())
    }

    fn state(&mut self, event: &[u8]) -> Option<()> {
        let (&value, key) = event.split_last()?;
        if self.sent.insert(key.to_vec(), value) == Some(value) { Some(()) } else { self.event(event) }
    }

    fn tempo(&mut self, tempo: Tempo) -> Option<()> {
        self.event(&[&[0xff, 0x51][..], &micros(tempo)].concat())
    }

    /// A release names its program too, in case the player looks for the voice by it.
    fn note(&mut self, channel: u8, program: u8, note: &Note) -> Option<()> {
        self.state(&[0xc0 | channel, program])?;
        self.event(&[0x90 | channel, note.key, note.velocity])
    }
}
