//! A sequence's stems: their gains, their markers, and the loop that is given in seconds or by their files.

use dalsegno_format::bank::{Index, MAX_PARTS, Part, PartSource, Sequence};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{SECOND, Tick, TimeMap, Unit, Written};
use dalsegno_lang::{Program, TextEvent};
use dalsegno_media::audio;

use super::files::Found;
use super::request::{LoopUse, Recipe};
use super::resolver::Resolver;
use super::samples::Samples;
use crate::project::keys::{self, SequenceLoop};
use crate::project::value::{At, Text, TextOr};

/// Seconds of silence at the end of a loop that may well be meant, as a rest up to the bar line.
const LONGEST_REST: f64 = 4.0;

/// Adds the stems, and says whether the sequence now has its end, which is that of its loop.
pub(super) fn add_stems(
    resolver: &mut Resolver,
    samples: &mut Samples,
    (name, written): (&Text, &keys::Sequence),
    sequence: &mut Sequence,
    program: &mut Program,
) -> bool {
    resolver.names_of(&written.stems);
    let mut stems = Vec::new();
    for (name, stem) in written.stems.iter() {
        let (path, gain) = match &stem.value {
            TextOr::Text(path) => (path, 0.0),
            TextOr::Value(keys) => (&keys.file, keys.gain),
        };
        stems.extend(resolver.find(&At { value: path.clone(), span: stem.span.clone() }).map(|it| (name, it, gain)));
    }
    let seconds = loop_in_seconds(resolver, samples, written, stems.iter().map(|it| &it.1));
    let heeds_no_loop = matches!(written.r#loop.as_deref(), None | Some(SequenceLoop::Whole(true)));
    let mut wanted = Vec::new();
    for (name, file, gain) in stems {
        let marks_loop = written.markers && add_markers(&file, &sequence.time, program);
        let recipe = samples.storage.recipe(&file.name, LoopUse::Never, false);
        let end = seconds.map(|[_, end]| end).filter(|end| end.is_finite());
        let recipe = Recipe { end_nanos: end.map(|end| (end * 1e9).round() as u64), ..recipe };
        let marks_loop = marks_loop && recipe.own_loop.is_none();
        let sample = samples.want_file_as(file, recipe);
        samples.unheeded_loops.extend(heeds_no_loop.then_some((sample, marks_loop)));
        wanted.push(sample);
        sequence.stem_gains.extend((gain != 0.0).then_some((sequence.parts.len() as u8, gain)));
        sequence.parts.push(Part { name: name.as_str().into(), source: PartSource::Stem { sample } });
    }
    if sequence.parts.len() > MAX_PARTS {
        let count = sequence.parts.len();
        resolver.messages.error(&name.span, format!("a sequence has {MAX_PARTS} parts at most, and this has {count}"));
    }
    let seconds = seconds.and_then(|seconds| within_audio(resolver, samples, written, &wanted, seconds));
    seconds.inspect(|seconds| place_loop(samples, wanted.first().copied(), *seconds, sequence)).is_some()
}

/// Gives an open loop the end of the longest stem, and warns of one that would play a long silence.
fn within_audio(
    resolver: &mut Resolver,
    samples: &Samples,
    written: &keys::Sequence,
    stems: &[Index],
    [start, end]: [f64; 2],
) -> Option<[f64; 2]> {
    let (span, mut longest) = (&written.r#loop.as_ref()?.span, 0.0_f64);
    for stem in stems {
        // A stem that cannot be read has an error of its own.
        let encoded = samples.encoded(*stem).ok()?;
        longest = longest.max(encoded.source_frames as f64 / encoded.source_rate);
        if longest + LONGEST_REST >= end {
            return Some([start, end]);
        }
    }
    if end.is_finite() {
        if written.midi.is_empty() && !stems.is_empty() {
            let text = format!(
                "the audio ends at {longest:.2} s, so this loop ends in silence; `[{start}]` ends with the audio"
            );
            resolver.messages.warn(span, text);
        }
        return Some([start, end]);
    }
    if longest < start + 0.001 {
        resolver.messages.error(span, format!("this loop runs to the end of the stems, which is at {longest:.2} s"));
        return None;
    }
    Some([start, longest])
}

/// The end is infinite if the stems are to give it.
fn loop_in_seconds<'a>(
    resolver: &mut Resolver,
    samples: &Samples,
    written: &keys::Sequence,
    files: impl Iterator<Item = &'a Found>,
) -> Option<[f64; 2]> {
    let key = written.r#loop.as_ref()?;
    let found = match key.value {
        SequenceLoop::Whole(_) => return None,
        _ if written.bars.is_some() => Err("this loop says where the sequence ends, so take `bars` out"),
        SequenceLoop::Seconds(ref seconds) => match seconds[..] {
            [start] if start >= 0.0 => Ok([start, f64::INFINITY]),
            [start, end] if start >= 0.0 && end >= start + 0.001 && end < 1e6 => Ok([start, end]),
            [_] => Err("a loop cannot start before 0"),
            _ => Err("a loop is `[start, end]` in seconds, so the second is greater"),
        },
        SequenceLoop::File(_) => files
            .into_iter()
            .find_map(|file| samples.own_loop(file).ok().flatten())
            .ok_or("no stem's file has loop points: give `[start, end]` in seconds, or `true` to repeat all of it"),
    };
    found.map_err(|fault| resolver.messages.error(&key.span, fault)).ok()
}

/// Exact for any rate that is a whole number of thousandths.
pub(super) fn written_time(frames: usize, rate: f64) -> Written {
    frames as Written * SECOND * 1000 / ((rate * 1000.0).round() as Written).max(1)
}

/// The beat that a frame was rounded from, if it was.
fn beat_near(time: &TimeMap, at: Written, rate: f64) -> Option<Tick> {
    let half = written_time(1, rate) / 2 + 1;
    let beat = time.start_of(Unit::Beat, time.count_at(Unit::Beat, time.tick_at(at + half)));
    (time.time_at(beat) >= at - half).then_some(beat)
}

/// The loop lasts a whole number of the first stem's frames, so that each pass joins the last exactly.
fn place_loop(samples: &Samples, first: Option<Index>, seconds: [f64; 2], sequence: &mut Sequence) {
    let rate = first.and_then(|sample| samples.encoded(sample).ok()).map_or(1e6, |encoded| encoded.source_rate);
    let (time, ends) = (&sequence.time, seconds.map(|seconds| written_time((seconds * rate).round() as usize, rate)));
    // An end that lies just after a beat would play that beat twice, and a start would miss it.
    let late = |at: Written| beat_near(time, at, rate).map_or(0, |beat| (at - time.time_at(beat)).max(0));
    let early = late(ends[0]).max(late(ends[1]));
    let [start, end] = ends.map(|at| {
        let tick = time.tick_at((at - early).max(0));
        beat_near(time, at, rate).map_or(tick, |beat| tick.min(beat))
    });
    sequence.end = end.max(start.max(time.origin()) + 1);
    sequence.loop_start = Some(start).filter(|start| *start != time.origin());
}

/// Makes a file's markers the sequence's, and says whether some of them are left out for marking a loop.
fn add_markers(file: &Found, time: &TimeMap, program: &mut Program) -> bool {
    let (rate, mut markers) = audio::markers(&file.path).unwrap_or_default();
    markers.retain(|(_, label)| !label.is_empty());
    let count = markers.len();
    markers.retain(|(_, text)| text.starts_with('#') || !text.to_lowercase().contains("loop"));
    let marks_loop = markers.len() < count;
    // Logic writes its tempo as a marker, and a place may be named in the MIDI file, another stem or a script too.
    let is_named = |name: &str| {
        let is_label = |line: &str| {
            let named = line.rsplit_once("label ").map(|(_, rest)| rest.split(';').next().unwrap_or(rest));
            named.is_some_and(|it| {
                NameId::of(it.split("//").next().unwrap_or(it).trim().trim_matches('"')) == NameId::of(name)
            })
        };
        program.events.iter().any(|it| NameId::of(it.text.trim()) == NameId::of(name))
            || program.files.iter().any(|file| file.text.lines().any(is_label))
    };
    markers.retain(|(_, text)| text.starts_with('#') || !(text.starts_with("Tempo:") || is_named(text)));
    let earlier = program.events.len();
    for (frame, text) in markers {
        let at = written_time(frame, rate);
        let tick = beat_near(time, at, rate).unwrap_or_else(|| time.tick_at(at));
        // A DAW writes its markers into every file that it exports.
        let is_copy = |it: &TextEvent| it.text == text && (time.time_at(it.tick) - at).abs() < SECOND / 1000;
        if !program.events[..earlier].iter().any(is_copy) {
            program.events.push(TextEvent { file: file.name.clone(), track: 0, tick, marker: true, text });
        }
    }
    marks_loop
}
