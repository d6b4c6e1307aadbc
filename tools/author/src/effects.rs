//! One written effect, as a bank or a conversion needs it.

use std::ops::Range;
use std::path::Path;

use dalsegno_format::bank::{
    Effect, EffectKind, LONGEST_RESPONSE, LOUDEST_RESPONSE, RESPONSE_RATES, Response, Room, TimeUnit,
};
use dalsegno_format::time::Unit;
use dalsegno_media::audio;

use crate::Message;
use crate::project::keys::{self, Preset};
use crate::project::value::{At, Text, TextOr};

/// What is wrong, and where it was written.
pub(crate) type Fault = (Range<usize>, String);

/// In a snapshot these are the keys of the bus itself.
const RESERVED: [&str; 4] = ["gain", "trim", "chorus", "sends"];

/// An effect whose side-chain and response have yet to be found.
pub(crate) struct Written {
    pub effect: Effect,
    pub sidechain: Option<Text>,
    pub file: Option<Text>,
}

/// Checks each key against the effect's type.
pub(crate) fn read(written: &At<keys::Effect>) -> Result<Written, Fault> {
    let text = |key: &str| match &written.0.iter().find(|(name, _)| name.value == key)?.1 {
        At { value: TextOr::Text(text), span } => Some(At { value: text.clone(), span: span.clone() }),
        _ => None,
    };
    let named = text("type").and_then(|it| EffectKind::NAMED.into_iter().find(|kind| kind.0.eq_ignore_ascii_case(&it)));
    let (word, mut kind) = named.ok_or_else(|| (written.span.clone(), "an effect needs a `type`".to_owned()))?;
    let mut values: Vec<_> = kind.settings().iter().map(|setting| setting.default).collect();
    if let Some(preset) = text("preset").filter(|_| kind == EffectKind::Reverb) {
        (kind, values) = match Preset(preset.value).room() {
            (room, None) => (kind, room.values().into()),
            (_, Some(room)) => {
                let kind = EffectKind::Ps1Reverb(room);
                (kind, kind.settings().iter().map(|setting| setting.default).collect())
            }
        };
    }
    let own_text = text_key(kind);
    for (key, value) in written.0.iter().filter(|(key, _)| !["type", "name", own_text].contains(&key.as_str())) {
        let (at, number) = setting(kind, key, value)?;
        values[at] = number;
    }
    let name = text("name").unwrap_or(At { value: word.to_owned(), span: written.span.clone() });
    if RESERVED.iter().any(|word| word.eq_ignore_ascii_case(&name)) {
        return Err((name.span, format!("an effect cannot be called `{}`, which is a key of its bus", name.value)));
    }
    if kind == EffectKind::Convolution && text("file").is_none() {
        return Err((written.span.clone(), "convolution needs the `file` of a recorded response".to_owned()));
    }
    let effect = Effect { name: name.value.into(), kind, values, sidechain: None, response: None };
    Ok(Written { effect, sidechain: text("sidechain"), file: text("file") })
}

/// The one key that holds text, beside those that every type has.
fn text_key(kind: EffectKind) -> &'static str {
    match kind {
        EffectKind::Reverb | EffectKind::Ps1Reverb(_) => "preset",
        EffectKind::Convolution => "file",
        EffectKind::Compressor => "sidechain",
        _ => "name",
    }
}

/// The settings that a snapshot gives an effect, by their places. A reverb's `preset` gives all but its mix.
pub(crate) fn changes(kind: EffectKind, written: &keys::Settings) -> Result<Vec<(usize, f32)>, Fault> {
    let mut changes = Vec::new();
    let is_preset = |key: &Text| kind == EffectKind::Reverb && key.value == "preset";
    if let Some((_, value)) = written.iter().find(|(key, _)| is_preset(key)) {
        let is_named = |name: &str| matches!(&value.value, TextOr::Text(text) if text.eq_ignore_ascii_case(name));
        let unknown = || (value.span.clone(), format!("the presets are {}", Room::PRESETS.map(|it| it.0).join(", ")));
        let [room @ .., _mix] = Room::PRESETS.iter().find(|it| is_named(it.0)).ok_or_else(unknown)?.1.values();
        changes.extend(room.into_iter().enumerate());
    }
    for (key, value) in written.iter().filter(|(key, _)| !is_preset(key)) {
        let change = setting(kind, key, value)?;
        changes.retain(|(other, _)| *other != change.0);
        changes.push(change);
    }
    Ok(changes)
}

/// Which of a kind's settings a key gives, and its value. A `time` in beats gives `beats`.
fn setting(kind: EffectKind, key: &Text, value: &At<TextOr<f32>>) -> Result<(usize, f32), Fault> {
    let settings = kind.settings();
    let Some(at) = settings.iter().position(|setting| setting.name == key.value) else {
        let word = EffectKind::NAMED.iter().find(|it| it.1 == kind).map_or("the PlayStation's reverb", |it| it.0);
        let known: Vec<_> = settings.iter().map(|setting| setting.name).collect();
        return Err((key.span.clone(), format!("{word} has no setting `{}`; it has {}", key.value, known.join(", "))));
    };
    let fault = |text: String| (value.span.clone(), text);
    let (at, number) = match &value.value {
        TextOr::Value(number) => (at, *number),
        TextOr::Text(text) if key.value == "time" => {
            let time = dalsegno_lang::parse_time(text).map_err(fault)?;
            let count = (f64::from(time.numerator) / f64::from(time.denominator)) as f32;
            match time.unit {
                TimeUnit::Musical(Unit::Beat) if count > 0.0 => (at + 1, count),
                TimeUnit::Musical(Unit::Bar) => return Err(fault("a delay counts beats, not bars".to_owned())),
                _ => (at, count),
            }
        }
        TextOr::Text(_) => return Err(fault(format!("`{}` must be a number", key.value))),
    };
    let setting = settings[at];
    if !(setting.least..=setting.most).contains(&number) {
        let (name, least, most) = (setting.name, setting.least, setting.most);
        return Err(fault(format!("`{name}` must be from {least} to {most} here, not {number}")));
    }
    Ok((at, number))
}

/// Reads a recorded response, less the silence at its end.
pub(crate) fn response(path: &Path, warnings: &mut Vec<Message>) -> Result<Response, String> {
    let audio = audio::read(path, warnings).map_err(|error| error.text.clone())?;
    let (rate, mut channels) = (audio.rate.round() as u32, audio.channels);
    if channels.len() > 2 {
        return Err(format!("it has {} channels, and a response has one or two", channels.len()));
    }
    if !RESPONSE_RATES.contains(&rate) {
        return Err(format!("its rate is {rate} Hz, and a response's is {RESPONSE_RATES:?}").replace("..=", " to "));
    }
    if !channels.iter().flatten().all(|sample| sample.abs() <= LOUDEST_RESPONSE) {
        return Err("it peaks more than 60 dB above full scale".to_owned());
    }
    let last = channels.iter().filter_map(|channel| channel.iter().rposition(|sample| *sample != 0.0)).max();
    let frames = last.ok_or("it is silent")? + 1;
    if frames as f32 > LONGEST_RESPONSE * rate as f32 {
        let seconds = frames as f32 / rate as f32;
        return Err(format!("it lasts {seconds:.1} s, and a response lasts {LONGEST_RESPONSE} s at most"));
    }
    channels.iter_mut().for_each(|channel| channel.truncate(frames));
    Ok(Response { rate, channels })
}
