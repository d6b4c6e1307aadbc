//! Puts files' ticks, tempos and metres onto one time map.

use std::collections::BTreeMap;

use dalsegno_format::time::{MAX_TICK, Meter, QUARTER, SECOND, Tempo, Tick, TimeMap, Written};

use super::{Division, EventKind, Midi, Options};
use crate::Message;

/// The longest pickup, in beats.
const MAX_PICKUP: f64 = 1024.0;

impl Division {
    /// Where a time of the file lies on `map`. It may be past [`MAX_TICK`].
    pub fn tick(self, time: u64, map: &TimeMap) -> Tick {
        match self {
            Self::PerQuarter(division) => metrical_tick(time, division),
            Self::Timecode { frames_per_second, per_frame } => {
                map.tick_at(timecode(time, frames_per_second, per_frame))
            }
        }
    }
}

fn metrical_tick(time: u64, division: u16) -> Tick {
    let (time, division) = (i128::from(time), i128::from(division));
    ((time * i128::from(QUARTER) + division / 2) / division).min(i128::from(MAX_TICK) + 1) as Tick
}

fn timecode(time: u64, frames_per_second: u8, per_frame: u8) -> Written {
    let (frames, seconds) = if frames_per_second == 29 { (30_000, 1001) } else { (frames_per_second.into(), 1) };
    // Cut to a time that is past every limit, and cannot overflow.
    Written::from(time.min(1 << 48)) * SECOND * seconds / (frames * Written::from(per_frame))
}

/// The values that `pick` finds, by the file's time. Of several at one time the last holds.
fn changes<T>(midi: &Midi, pick: impl Fn(&EventKind) -> Option<T>) -> BTreeMap<u64, T> {
    let events = midi.tracks.iter().flat_map(|track| &track.events);
    events.filter_map(|event| Some((event.time, pick(&event.kind)?))).collect()
}

/// Adds a change to a list that rises strictly by tick.
fn add<T>(list: &mut Vec<T>, change: T, tick: impl Fn(&T) -> Tick) {
    if tick(&change) <= MAX_TICK {
        list.pop_if(|last| tick(last) >= tick(&change));
        list.push(change);
    }
}

fn tempos(midi: &Midi) -> Option<Vec<Tempo>> {
    let written = changes(midi, |kind| match *kind {
        EventKind::Tempo { micros_per_quarter } => Some(u64::from(micros_per_quarter) * 1000),
        _ => None,
    });
    let mut last = TimeMap::default().tempo_at(0);
    let (mut tempos, mut elapsed) = (vec![last], 0);
    for (&time, &nanos_per_quarter) in &written {
        let tick = match midi.division {
            Division::PerQuarter(division) => metrical_tick(time, division),
            // Here a tempo moves no note, but it still says where the beats are.
            Division::Timecode { frames_per_second, per_frame } => {
                let pace = Written::from(last.nanos_per_quarter);
                let ticks = ((timecode(time, frames_per_second, per_frame) - elapsed) / pace).min(MAX_TICK.into());
                elapsed += ticks * pace;
                (last.tick + ticks as Tick).min(MAX_TICK + 1)
            }
        };
        let changed = nanos_per_quarter != last.nanos_per_quarter;
        last = Tempo { tick, nanos_per_quarter };
        if changed {
            add(&mut tempos, last, |tempo| tempo.tick);
        }
    }
    (!written.is_empty()).then_some(tempos)
}

fn meters(midi: &Midi, map: &TimeMap) -> Option<Vec<Meter>> {
    let written = changes(midi, |kind| match *kind {
        EventKind::Meter { numerator, denominator } => Some((numerator, denominator)),
        _ => None,
    });
    let mut meters = vec![map.meter_at(0)];
    for (&time, &(numerator, denominator)) in &written {
        add(&mut meters, Meter { tick: midi.division.tick(time, map), numerator, denominator }, |meter| meter.tick);
    }
    (!written.is_empty()).then_some(meters)
}

/// The map of the first file that has one. Exports of single tracks often stop early, so a longer map that agrees wins.
fn agreed<T: PartialEq>(
    files: &[Midi],
    what: &str,
    read: impl Fn(&Midi) -> Option<Vec<T>>,
    warnings: &mut Vec<Message>,
) -> Option<Vec<T>> {
    let mut maps = files.iter().filter_map(|midi| Some((&midi.name, read(midi)?)));
    let (mut chosen_name, mut chosen) = maps.next()?;
    for (name, map) in maps {
        if map.starts_with(&chosen) {
            (chosen_name, chosen) = (name, map);
        } else if !chosen.starts_with(&map) {
            let text = format!("its {what} differs from that of {chosen_name}, which both files now follow");
            warnings.push(Message::warning(name, text));
        }
    }
    Some(chosen)
}

pub fn time_map(files: &[Midi], options: &Options, warnings: &mut Vec<Message>) -> Result<TimeMap, String> {
    let plain = TimeMap::default();
    let tempos = match options.tempo {
        Some(bpm) => {
            let nanos_per_quarter = (60e9 / bpm).round() as u64;
            if !TimeMap::NANOS_PER_QUARTER.contains(&nanos_per_quarter) {
                return Err(format!("a tempo of {bpm} quarter notes a minute is out of range"));
            }
            vec![Tempo { tick: 0, nanos_per_quarter }]
        }
        None => agreed(files, "tempo", tempos, warnings).unwrap_or_else(|| plain.tempos().collect()),
    };
    let unmetred = TimeMap::new(&tempos, &[plain.meter_at(0)])?;
    let mut meters = match options.meter {
        Some((numerator, denominator)) if numerator == 0 || !denominator.is_power_of_two() => {
            return Err(format!("{numerator}/{denominator} is not a metre"));
        }
        Some((numerator, denominator)) => vec![Meter { tick: 0, numerator, denominator }],
        None => {
            agreed(files, "metre", |midi| meters(midi, &unmetred), warnings).unwrap_or_else(|| plain.meters().collect())
        }
    };
    if !(0.0..=MAX_PICKUP).contains(&options.pickup_beats) {
        return Err(format!("a pickup lasts from 0 to {MAX_PICKUP} beats, not {}", options.pickup_beats));
    }
    // Notation programs write a pickup as a short bar with a metre of its own, which bar 1 then replaces.
    let origin = (options.pickup_beats * meters[0].beat() as f64).round() as Tick;
    meters.drain(..meters.partition_point(|meter| meter.tick <= origin) - 1);
    meters[0].tick = origin;
    Ok(TimeMap::new(&tempos, &meters)?)
}
