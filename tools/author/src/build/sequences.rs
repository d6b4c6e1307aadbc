//! Sequences: MIDI and stems on one clock, and how long they last.

use dalsegno_format::bank::{Bus, Contents, Index, Register, Sequence};
use dalsegno_format::time::{MAX_TICK, Tick, TimeMap, Unit};
use dalsegno_lang::{Owner, Program, TextEvent};
use dalsegno_media::midi;
use rayon::prelude::*;

use super::embedded::Embedded;
use super::messages::Messages;
use super::names::Kind;
use super::recordings::{add_stems, written_time};
use super::resolver::Resolver;
use super::samples::{Samples, stems};
use crate::project::keys;
use crate::project::value::{Table, Text};

/// Gives the files that carry instruments of their own.
pub(super) fn add_sequences(
    resolver: &mut Resolver,
    samples: &mut Samples,
    contents: &mut Contents,
    programs: &mut Vec<Program>,
    sequences: &Table<keys::Sequence>,
) -> Vec<Embedded> {
    let (mut as_long_as_their_stems, mut embedded) = (Vec::new(), Vec::new());
    for (index, (name, written)) in sequences.iter().enumerate() {
        if written.is_empty() {
            resolver
                .messages
                .error(&name.span, format!("the sequence `{}` needs `midi`, `stems` or `bars`", name.value));
        }
        let mut program = resolver.program(Owner::Sequence(index as Index), &written.script, &written.commands);
        let mut sequence =
            arrange(resolver, (index, written), &contents.registers, &mut program, &mut embedded).unwrap_or_default();
        sequence.name = name.as_str().into();
        sequence.bus = resolver.optional_index(Kind::Bus, &written.bus).unwrap_or(Bus::MUSIC);
        sequence.looped = written.r#loop.as_ref().is_some_and(|it| it.value != keys::SequenceLoop::Whole(false));
        (sequence.gain, sequence.priority, sequence.stretches) = (written.gain, written.priority, written.stretch);
        let ends_with_loop = add_stems(resolver, samples, (name, written), &mut sequence, &mut program);
        let stems_alone = written.midi.is_empty() && !written.stems.is_empty();
        sequence.end = match &written.bars {
            _ if ends_with_loop => sequence.end,
            Some(bars) => after_bars(&sequence.time, bars.value),
            None => midi::whole_beats(&sequence),
        };
        let unplayed = sequence.notes.iter().rev().take_while(|note| note.tick >= sequence.end).count();
        if let Some(bars) = written.bars.as_ref().filter(|_| unplayed > 0) {
            let text = format!("{unplayed} of the notes of `{}` begin after these bars, and never play", name.value);
            resolver.messages.warn(&bars.span, text);
        }
        if stems_alone && written.bars.is_none() && !ends_with_loop {
            as_long_as_their_stems.push(index);
        } else if sequence.end > MAX_TICK {
            resolver.messages.error(&name.span, format!("the sequence `{}` lasts too long", name.value));
        }
        program.fixed_length = stems_alone || written.bars.is_some() || ends_with_loop;
        programs.push(program);
        contents.sequences.push(sequence);
    }
    end_with_stems(&mut resolver.messages, samples, contents, &as_long_as_their_stems, sequences);
    embedded
}

/// The notes and the clock. The MIDI files' text goes to `program`.
fn arrange(
    resolver: &mut Resolver,
    (sequence, written): (usize, &keys::Sequence),
    registers: &[Register],
    program: &mut Program,
    embedded: &mut Vec<Embedded>,
) -> Option<Sequence> {
    let (mut found, mut files) = (Vec::new(), Vec::new());
    for pattern in written.midi.iter() {
        for file in resolver.expand(pattern, midi::EXTENSIONS) {
            let outcome = midi::read(&file.path, &mut resolver.messages.all);
            files.extend(resolver.messages.keep(outcome).inspect(|_| found.push(file)));
        }
    }
    let options = midi::Options {
        pickup_beats: written.pickup,
        tempo: written.tempo,
        meter: written.meter.as_ref().and_then(|meter| parse_meter(&mut resolver.messages, meter)),
        loops: written.loop_controllers,
    };
    let outcome = midi::arrange(&files, &options, &mut resolver.messages.all);
    let arrangement = resolver.messages.keep(outcome)?;
    if let Some(resolution) = files.first().and_then(midi::Midi::ticks_per_quarter) {
        program.ticks_per_quarter = resolution.into();
    }
    program.events.extend(arrangement.texts.into_iter().map(|event| TextEvent {
        file: found[event.file].name.clone(),
        track: event.track as u32,
        tick: event.tick,
        marker: event.kind != midi::TextKind::Text,
        text: event.text,
    }));
    for ((file, midi), lanes) in found.into_iter().zip(&files).zip(arrangement.lanes) {
        embedded.extend(midi.own_instruments.map(|numbering| Embedded { file, numbering, sequence, lanes }));
    }
    Some(Sequence { register_curves: arrangement.controllers.curves(registers), ..arrangement.sequence })
}

fn parse_meter(messages: &mut Messages, written: &Text) -> Option<(u8, u8)> {
    let number = |text: &str| text.trim().parse::<u8>().ok();
    let meter = written.split_once('/').and_then(|(beats, unit)| number(beats).zip(number(unit)));
    meter.filter(|(beats, unit)| *beats > 0 && unit.is_power_of_two()).or_else(|| {
        let fault = format!("`{}` is not a metre: write beats over a power of two, such as \"6/8\"", written.value);
        messages.error(&written.span, fault);
        None
    })
}

/// Unrounded, so that a recording cut in two joins up again.
fn end_with_stems(
    messages: &mut Messages,
    samples: &mut Samples,
    contents: &mut Contents,
    indices: &[usize],
    written: &Table<keys::Sequence>,
) {
    let sequences = &contents.sequences;
    let length = |&index: &usize| {
        let lengths = stems(&sequences[index]).collect::<Vec<_>>().into_par_iter().map(|sample| {
            let encoded = samples.encoded(sample)?;
            Ok(written_time(encoded.source_frames, encoded.source_rate))
        });
        lengths.collect::<Vec<_>>()
    };
    for (&index, lengths) in indices.iter().zip(indices.par_iter().map(length).collect::<Vec<_>>()) {
        let Some(longest) = lengths.into_iter().filter_map(|length| messages.keep(length)).max() else { continue };
        let sequence = &mut contents.sequences[index];
        sequence.end = sequence.time.tick_at(longest);
        if sequence.end <= sequence.time.origin() {
            let name = &written[index].0;
            messages.error(&name.span, format!("the stems of `{}` end before its pickup does", name.value));
        }
    }
}

fn after_bars(time: &TimeMap, bars: f64) -> Tick {
    let [last, next] = [0, 1].map(|further| time.start_of(Unit::Bar, bars as i64 + further));
    last + (bars.fract() * (next - last) as f64).round() as Tick
}
