//! One sequence as a SEQ file.

use std::collections::{BTreeMap, BTreeSet};

use dalsegno_format::bank::{Bank, Control, ControlChange, KeyParam, PartSource, Sequence};
use dalsegno_format::time::{QUARTER, Tempo, Tick};

use super::Losses;
use super::channel::Channel;
use super::lanes::{Lane, Lanes, REVERB};
use super::loops::{Loop, loops};
use super::programs::Programs;
use super::releases::{SOSTENUTO, SUSTAIN, releases, source};
use super::track::Track;

/// Volume, pan, expression, the pedals and reverb: all that can be put in the terms of the console's library.
const CONTROLLERS: [u8; 6] = [7, 10, 11, SUSTAIN, SOSTENUTO, 91];

/// Ticks to a quarter note, unless the music needs more.
const RESOLUTION: Tick = 480;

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
    let (name, time, (ends, is_cut)) = (sequence.name.text(), &sequence.time, releases(sequence));
    if is_cut {
        losses.add("a key-off ends every note on its key, so a note is released when its key is struck again", name);
    }
    let events = events(sequence, &ends, &loops(bank, sequence, losses), losses);
    let mut lanes = Lanes::new(sequence, programs.has_copies);
    let mut channels = assign_channels(&lanes.all);
    if channels.len() < lanes.all.len() {
        losses.add("a SEQ has 16 channels, so the parts past them are left out", name);
    }
    let resolution = resolution(events.iter().map(|(tick, _)| *tick).chain([sequence.end])).unwrap_or_else(|| {
        losses.add("times are rounded to 3840 ticks a quarter note", name);
        8 * RESOLUTION
    });
    let sends = sequence.controls.iter().filter(|change| change.control == REVERB && change.value > 0);
    let wet: BTreeSet<_> = sends.map(|change| change.lane).filter(|lane| channels.contains_key(lane)).collect();

    let mut track = Track::new(resolution, time.tempo_at(0), time.meter_at(time.origin()));
    let mut struck = vec![None; sequence.notes.len()];
    for (at, &(tick, event)) in events.iter().enumerate() {
        track.tick = tick;
        match event {
            SeqEvent::Release(index) => {
                if let Some((lane, program)) = struck[index] {
                    channels[&lane].release(program, sequence.notes[index].key, &mut track)?;
                }
            }
            SeqEvent::LoopEnd => track.loop_end(time.tempo_at(tick))?,
            SeqEvent::LoopStart(passes) => {
                track.loop_start(passes, time.tempo_at(tick))?;
                channels.values_mut().for_each(Channel::forget);
            }
            SeqEvent::Tempo(tempo) => track.tempo(tempo)?,
            SeqEvent::Control(change) => _ = lanes.set(change),
            SeqEvent::Strike(index) => {
                let note = &sequence.notes[index];
                let Some((id, _)) = source(sequence, note) else { continue };
                let edition = lanes.strike(bank, id, note, ends[index]);
                let Some(channel) = channels.get_mut(&id) else { continue };
                struck[index] = Some((id, channel.strike(&lanes.all[&id], programs, (edition, note), &mut track)?));
                if wet.contains(&id) && Some(lanes.all[&id].get(REVERB)) != depth(&lanes, &wet) {
                    losses.add("the console has one depth of reverb, so every part that has any gets the most", name);
                }
            }
        }
        // The controls of one tick are sent together, once it is known what they add up to.
        let more_follow = matches!(events.get(at + 1), Some((next, SeqEvent::Control(_))) if *next == tick);
        if matches!(event, SeqEvent::Control(_) | SeqEvent::LoopStart(_)) && !more_follow {
            channels.iter_mut().try_for_each(|(id, channel)| channel.update(&lanes.all[id], programs, &mut track))?;
            depth(&lanes, &wet).map_or(Some(()), |depth| track.state(&[0xb0, 91, depth.clamp(0, 127) as u8]))?;
        }
    }
    track.finish(sequence.end)
}

/// The one depth of reverb, unless no lane ever asks for any and it is left to the game.
fn depth(lanes: &Lanes, wet: &BTreeSet<u16>) -> Option<i32> {
    wet.iter().map(|id| lanes.all[id].get(REVERB)).max()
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
        Control::KeySwitch | Control::HeldSwitch => Some("key switches".into()),
        Control::Key(_, KeyParam::Pressure) => Some("key pressure".into()),
        Control::Key(..) | Control::Tone(_) => Some("GS and XG edits".into()),
        Control::Mono => Some("mono mode under the pedal".into()),
        Control::SoundOff => Some("all sound off".into()),
        Control::NoteOn | Control::NoteOff(_) => Some("the order of pedals and notes on one tick".into()),
        _ => None,
    });
    lost.for_each(|name| {
        losses.add("a SEQ can follow only controllers 7, 10, 11, 64, 66 and 91, so these are left out", name)
    });
}

fn events<'a>(sequence: &'a Sequence, ends: &[Tick], loops: &[Loop], losses: &mut Losses) -> Vec<(Tick, SeqEvent<'a>)> {
    let (mut events, mut strikes) = (Vec::new(), Vec::new());
    for (index, note) in sequence.notes.iter().enumerate() {
        // A release that lay past a loop's end would never be reached.
        let next_jump = loops.get(loops.partition_point(|looped| looped.end <= note.tick));
        let end = next_jump.map_or(Tick::MAX, |looped| looped.end).min(ends[index]);
        if end < ends[index] {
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
fn assign_channels(lanes: &BTreeMap<u16, Lane>) -> BTreeMap<u16, Channel> {
    let mut free: BTreeSet<u8> = (0..16).collect();
    let (kept, moved): (Vec<_>, Vec<_>) = lanes.iter().partition(|(_, lane)| free.remove(&lane.channel));
    let kept = kept.into_iter().map(|(&id, lane)| (id, lane.channel));
    kept.chain(moved.into_iter().map(|(&id, _)| id).zip(free)).map(|(id, number)| (id, Channel::new(number))).collect()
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
