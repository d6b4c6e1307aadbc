//! Writes the conductor's events as JSON Lines.

use std::collections::HashMap;
use std::io::{self, Write};

use dalsegno::Song;
use dalsegno::tools::{Kind, Words};
use dalsegno_format::command::Handle;
use dalsegno_format::event::{Event, EventKind, Reason};
use dalsegno_format::name::NameId;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// An object whose keys keep their order.
struct Line(Vec<(&'static str, Value)>);

impl Serialize for Line {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Line {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(self)?;
        bytes.push(b'\n');
        out.write_all(&bytes)
    }
}

/// The answer to a `song` line.
pub(crate) fn write_song(
    out: &mut impl Write,
    frame: u64,
    player: NameId,
    song: Option<Song>,
    words: &Words,
) -> io::Result<()> {
    let mut line =
        vec![("frame", frame.into()), ("event", "song".into()), ("player", words.name(Kind::Player, player).into())];
    line.extend(song.into_iter().flat_map(|song| {
        [
            ("sequence", words.name(Kind::Sequence, NameId(song.sequence.to_bits())).into()),
            ("seconds", song.seconds.into()),
            ("length", song.length.into()),
            ("beats", song.beats.into()),
            ("count", song.count.into()),
            ("bar", song.bar.into()),
            ("beat", song.beat.into()),
            ("tempo", song.tempo.into()),
            ("paused", song.paused.into()),
        ]
    }));
    Line(line).write(out)
}

/// One event of a forecast that was made on `frame`.
pub(crate) fn write_foreseen(out: &mut impl Write, frame: u64, event: &Event, words: &Words) -> io::Result<()> {
    let Line(mut fields) = line_of(event, words, &HashMap::new());
    (fields[0].0, fields[1].0) = ("at", "foresees");
    fields.splice(..0, [("frame", frame.into()), ("event", "forecast".into())]);
    Line(fields).write(out)
}

/// Writes one event as a line of a trace. `handles` has the names that the timeline gave to sounds.
pub fn write(out: &mut impl Write, event: &Event, words: &Words, handles: &HashMap<Handle, String>) -> io::Result<()> {
    line_of(event, words, handles).write(out)
}

fn line_of(event: &Event, words: &Words, handles: &HashMap<Handle, String>) -> Line {
    let named = |kind, id| vec![("name", words.name(kind, id).into())];
    let note = |part, channel: u8, key: u8, velocity: u8| {
        vec![
            ("channel", (u32::from(channel) + 1).into()),
            ("key", key.into()),
            ("velocity", velocity.into()),
            ("part", words.name(Kind::Part, part).into()),
        ]
    };
    let handle_name = |handle: Handle| handles.get(&handle).cloned().unwrap_or_else(|| format!("@{}", handle.0));
    let sound = |id, handle: Option<Handle>| {
        let handle = handle.map(handle_name);
        let mut fields = vec![("sound", words.name(Kind::Sound, id).into())];
        fields.extend(handle.map(|handle| ("handle", handle.into())));
        fields
    };
    let with = |mut fields: Vec<_>, key, value: Option<Value>| {
        fields.extend(value.map(|value| (key, value)));
        fields
    };
    let line = |id, caption| {
        let [speaker, text] = words.caption(caption).unwrap_or_default();
        [sound(id, event.sound), vec![("speaker", speaker.into()), ("text", text.into())]].concat()
    };
    let sample = event.sample.and_then(|(bank, sample)| words.sample(bank, sample));
    let (name, fields) = match event.kind {
        EventKind::NoteOn { name, channel, key, written, velocity, voices, .. } => {
            let fields = with(note(name, channel, key, velocity), "written", (written != key).then(|| written.into()));
            ("note_on", with(fields, "silent", (voices == 0).then_some(true.into())))
        }
        EventKind::NoteOff { name, channel, key, velocity, .. } => ("note_off", note(name, channel, key, velocity)),
        EventKind::SoundStart { sound: id, handle } => {
            ("sound_start", with(sound(id, handle), "sample", sample.is_none().then_some(Value::Null)))
        }
        EventKind::Subtitle { sound: id, caption, seconds } => {
            ("subtitle", with(line(id, caption), "seconds", Some(((f64::from(seconds) * 1e3).round() / 1e3).into())))
        }
        EventKind::Interrupted { sound: id, caption } => ("interrupted", line(id, caption)),
        EventKind::SampleMarker { number, .. } => {
            let name = event.sample.and_then(|sample| words.sample_marker(sample, number));
            ("marker", with(vec![("name", name.into())], "handle", event.sound.map(|it| handle_name(it).into())))
        }
        EventKind::SoundEnd { sound: id, handle } => ("sound_end", sound(id, handle)),
        EventKind::SoundStolen { sound: id, handle } => ("sound_stolen", sound(id, handle)),
        EventKind::SoundBlocked { sound: id, handle } => ("sound_blocked", sound(id, handle)),
        EventKind::VoiceStolen => ("voice_stolen", Vec::new()),
        EventKind::SequenceStart { name } => ("sequence_start", named(Kind::Sequence, name)),
        EventKind::SequenceEnd { name } => ("sequence_end", named(Kind::Sequence, name)),
        EventKind::Jump { label: Some(label), .. } => ("jump", named(Kind::Marker, label)),
        EventKind::Jump { .. } if event.reason == Some(Reason::Game) => ("jump", vec![("name", "seek".into())]),
        EventKind::Jump { label: None, .. } => ("jump", vec![("name", "loop".into())]),
        EventKind::SwitchWaiting { to, .. } => ("switch_waiting", named(Kind::Sequence, to)),
        EventKind::Marker { name } => ("marker", named(Kind::Marker, name)),
        EventKind::Emit { name } => {
            ("emit", with(named(Kind::Symbol, name), "handle", event.sound.map(|it| handle_name(it).into())))
        }
        EventKind::Beat { bar, beat, .. } => ("beat", vec![("bar", bar.into()), ("beat", beat.into())]),
        EventKind::Register { name, value, local } => {
            let fields = with(named(Kind::Register, name), "value", Some(value.into()));
            ("register", with(fields, "local", local.then_some(true.into())))
        }
        EventKind::Branch { taken } => ("branch", vec![("taken", taken.into())]),
        EventKind::Error(fault) => ("error", vec![("message", words.fault(fault).into())]),
    };
    let context = [
        ("sample", sample.map(str::to_owned)),
        ("emitter", event.emitter.map(|id| words.name(Kind::Emitter, id))),
        ("sequence", event.sequence.map(|id| words.name(Kind::Sequence, id))),
        ("player", event.player.map(|id| words.name(Kind::Player, id))),
        ("source", event.source.and_then(|place| words.source(place))),
        ("reason", event.reason.map(|reason| words.reason(reason))),
    ];
    let mut line = vec![("frame", event.frame.into()), ("event", name.into())];
    line.extend(fields);
    line.extend(context.into_iter().filter_map(|(key, text)| Some((key, text?.into()))));
    Line(line)
}
