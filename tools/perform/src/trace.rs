//! Writes the conductor's events as JSON Lines.

use std::collections::HashMap;
use std::io::{self, Write};

use dalsegno::tools::{Kind, Words};
use dalsegno_format::command::Handle;
use dalsegno_format::event::{Event, EventKind};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// An object whose keys keep their order.
struct Line(Vec<(&'static str, Value)>);

impl Serialize for Line {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// `handles` has the names that the timeline gave to sounds.
pub(crate) fn write(
    out: &mut impl Write,
    event: &Event,
    words: &Words,
    handles: &HashMap<Handle, String>,
) -> io::Result<()> {
    let named = |kind, id| vec![("name", words.name(kind, id).into())];
    let note = |channel: u8, key: u8, velocity: u8| {
        vec![("channel", (u32::from(channel) + 1).into()), ("key", key.into()), ("velocity", velocity.into())]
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
    let (name, fields) = match event.kind {
        EventKind::NoteOn { channel, key, written, velocity, voices, .. } => {
            let fields = with(note(channel, key, velocity), "written", (written != key).then(|| written.into()));
            ("note_on", with(fields, "silent", (voices == 0).then_some(true.into())))
        }
        EventKind::NoteOff { channel, key, velocity, .. } => ("note_off", note(channel, key, velocity)),
        EventKind::SoundStart { sound: id, handle, sample } => {
            let path = sample.and_then(|(bank, sample)| words.sample(bank, sample));
            ("sound_start", with(sound(id, handle), "sample", Some(path.into())))
        }
        EventKind::SoundEnd { sound: id, handle } => ("sound_end", sound(id, handle)),
        EventKind::SoundStolen { sound: id, handle } => ("sound_stolen", sound(id, handle)),
        EventKind::SoundBlocked { sound: id, handle } => ("sound_blocked", sound(id, handle)),
        EventKind::VoiceStolen => ("voice_stolen", Vec::new()),
        EventKind::SequenceStart { name } => ("sequence_start", named(Kind::Sequence, name)),
        EventKind::SequenceEnd { name } => ("sequence_end", named(Kind::Sequence, name)),
        EventKind::Jump { label: Some(label), .. } => ("jump", named(Kind::Marker, label)),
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
        ("sequence", event.sequence.map(|id| words.name(Kind::Sequence, id))),
        ("player", event.player.map(|id| words.name(Kind::Player, id))),
        ("source", event.source.and_then(|place| words.source(place))),
        ("reason", event.reason.map(|reason| words.reason(reason))),
    ];
    let mut line = vec![("frame", event.frame.into()), ("event", name.into())];
    line.extend(fields);
    line.extend(context.into_iter().filter_map(|(key, text)| Some((key, text?.into()))));
    let mut bytes = serde_json::to_vec(&Line(line))?;
    bytes.push(b'\n');
    out.write_all(&bytes)
}
