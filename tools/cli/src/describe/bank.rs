//! Describes banks and instrument files. The text is made from the JSON, so the two say the same.

use std::collections::HashMap;

use dalsegno_author::build::Built;
use dalsegno_author::sizes::Sizes;
use dalsegno_format::bank::{
    Bank, Codec, DRUM_BANK, DialogueLine, Instrument, Profile, Register, Sample, Sequence, Sound, StreamEncoding,
};
use dalsegno_format::name::Name;
use dalsegno_format::time::Unit;
use dalsegno_media::instrument::Library;
use serde_json::{Value, json};

use super::Description;

/// How many of the largest things the text names. The JSON has all.
const LARGEST: usize = 20;

pub(super) fn describe(built: &Built) -> Description {
    let bank: &Bank = &built.bank;
    let named = |name: &Name| json!({ "name": name.text() });
    let streams = bank.samples.iter().filter(|sample| matches!(sample.codec, Codec::Stream(_)));
    let streams: HashMap<_, _> = streams.map(|it| (it.bytes.start, it.bytes.end - it.bytes.start)).collect();
    let facts = [
        ("name", json!(bank.about.name.text())),
        ("profile", json!(if bank.about.profile == Profile::Ps1 { "ps1" } else { "modern" })),
        ("voices", json!(bank.about.voices)),
        ("bytes", json!(built.bytes().len())),
        ("streamed_bytes", json!(streams.values().sum::<u64>())),
        ("registers", bank.registers.iter().map(register).collect()),
        ("sequences", bank.sequences.iter().map(sequence).collect()),
        ("players", bank.players.iter().map(|player| named(&player.name)).collect()),
        ("sounds", bank.sounds.iter().map(|written| sound(written, bank)).collect()),
        (
            "languages",
            bank.dialogue.languages.iter().chain(bank.speech.iter().map(|it| &it.language)).map(named).collect(),
        ),
        ("lines", bank.dialogue.lines.iter().map(|it| line(it, bank)).collect()),
        ("buses", bank.buses.iter().map(|written| bus(written, bank)).collect()),
        ("snapshots", bank.snapshots.iter().map(|snapshot| named(&snapshot.name)).collect()),
        ("instruments", bank.instruments.iter().map(instrument).collect()),
        ("samples", bank.samples.iter().map(|stored| sample(stored, bank)).collect()),
    ];
    let (mut description, sizes) = (outline("bank", &facts), Sizes::of(bank));
    description.text += &sizes.table(LARGEST);
    description.json["sizes"] = json!(sizes);
    description
}

pub(super) fn describe_library(library: &Library) -> Description {
    let mut instruments: Vec<_> = library.instruments.iter().collect();
    instruments.sort_by_key(|preset| (preset.bank, preset.program));
    let instruments = instruments.into_iter().map(instrument).collect();
    outline("instruments", &[("samples", json!(library.samples.len())), ("instruments", instruments)])
}

fn bus(bus: &dalsegno_format::bank::Bus, bank: &Bank) -> Value {
    let mut facts = json!({ "name": bus.name.text() });
    if !bus.effects.is_empty() {
        facts["effects"] = bus.effects.iter().map(|effect| effect.name.text()).collect();
    }
    if !bus.sends.is_empty() {
        facts["sends"] = bus.sends.iter().map(|(to, _)| bank.buses[*to as usize].name.text()).collect();
    }
    facts
}

fn register(register: &Register) -> Value {
    let values: serde_json::Map<_, _> =
        register.values.iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
    let Register { name, doc, default, out, local, .. } = register;
    json!({ "name": name.text(), "doc": doc, "default": default, "out": out, "local": local, "values": values })
}

fn sequence(sequence: &Sequence) -> Value {
    json!({
        "name": sequence.name.text(),
        "bars": sequence.time.count_at(Unit::Bar, sequence.end - 1) + 1,
        "seconds": (sequence.time.seconds_at(sequence.end) * 1e3).round() / 1e3,
        "loop": sequence.looped,
        "loop_start": sequence.looped.then(|| sequence.time.seconds_at(sequence.restart())),
        "notes": sequence.notes.len(),
        "parts": sequence.parts.iter().map(|part| part.name.text()).collect::<Vec<_>>(),
        "labels": sequence.markers.iter().map(|marker| marker.name.text()).collect::<Vec<_>>(),
    })
}

fn sound(sound: &Sound, bank: &Bank) -> Value {
    let bus = &bank.buses[sound.bus.unwrap_or(dalsegno_format::bank::Bus::SFX) as usize].name;
    json!({ "name": sound.name.text(), "bus": bus.text(), "samples": sound.samples.len(), "script": sound.script.is_some() })
}

fn line(line: &DialogueLine, bank: &Bank) -> Value {
    let texts =
        bank.dialogue.languages.iter().zip(&line.texts).map(|(language, text)| (language.to_string(), json!(text)));
    let name = bank.sounds[line.sound as usize].name.text();
    json!({ "name": name, "speaker": line.speaker, "text": texts.collect::<serde_json::Map<_, _>>() })
}

fn instrument(instrument: &Instrument) -> Value {
    let Instrument { name, bank, program, zones } = instrument;
    json!({ "name": name.text(), "bank": bank, "program": program, "drums": *bank == DRUM_BANK, "zones": zones.len() })
}

fn sample(sample: &Sample, bank: &Bank) -> Value {
    json!({
        "name": sample.name,
        "codec": match sample.codec {
            Codec::Pcm16 if bank.is_packed(sample) => "vorbis",
            Codec::Pcm16 => "pcm",
            Codec::Adpcm(_) => "adpcm",
            Codec::Stream(_) => "stream",
        },
        "encoding": match &sample.codec {
            Codec::Stream(stream) if stream.encoding == StreamEncoding::Pcm16 => Some("pcm"),
            Codec::Stream(_) => Some("vorbis"),
            _ => None,
        },
        "rate": (sample.rate * 100.0).round() / 100.0,
        "channels": sample.channels,
        "frames": sample.frames,
        "loop": sample.looped.as_ref().map(|frames| [frames.start, frames.end]),
        "bytes": sample.bytes.end - sample.bytes.start,
    })
}

/// A line for each fact, and under each list a line for each of its entries.
pub(super) fn outline(kind: &str, facts: &[(&str, Value)]) -> Description {
    let mut description = Description { text: format!("{kind}\n"), json: json!({ "kind": kind }) };
    for (key, value) in facts {
        description.json[key] = value.clone();
        let key = key.replace('_', " ");
        description.text += &match value {
            Value::Array(entries) if entries.is_empty() => continue,
            Value::Array(entries) => {
                format!("{key}: {}\n{}", entries.len(), entries.iter().map(entry).collect::<String>())
            }
            _ => format!("{key}: {}\n", plain(value)),
        };
    }
    description
}

/// Its name, then whatever else has something to say.
fn entry(entry: &Value) -> String {
    let Some(fields) = entry.as_object() else { return format!("  {}\n", plain(entry)) };
    let details = fields.iter().filter(|(key, _)| *key != "name").filter_map(|(key, value)| match value {
        Value::Bool(is) => is.then(|| key.clone()),
        _ => Some(plain(value)).filter(|text| !text.is_empty()).map(|text| format!("{key} {text}")),
    });
    let line = format!("  {:24} {}", plain(&entry["name"]), details.collect::<Vec<_>>().join("; "));
    format!("{}\n", line.trim_end())
}

fn plain(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.replace(char::is_control, " ")],
        Value::Array(values) => values.iter().map(plain).filter(|text| !text.is_empty()).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| format!("{key} = {value}")).collect(),
        Value::Number(number) if number.is_f64() => vec![number.as_f64().unwrap_or_default().to_string()],
        _ => vec![value.to_string()],
    };
    parts.join(", ")
}
