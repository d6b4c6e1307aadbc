//! The engine's arguments, from the forms that `src/types.ts` gives them.

use dalsegno::{Axes, Config, Grid, Import, Layout, Play, Position, Quality, Switch, Time};

use crate::refusal::{Outcome, Refusal};
use crate::value::Value;

pub fn time(value: &Value) -> Outcome<Time> {
    Ok(match (value, value.fields().unwrap_or_default()) {
        (Value::Nothing, _) => Time::Default,
        (Value::Number(seconds), _) => Time::Seconds(*seconds),
        (_, [[Value::Text("beats"), beats]]) => Time::Beats(beats.number()?),
        (_, [[Value::Text("bars"), bars]]) => Time::Bars(bars.number()?),
        _ => return Err(value.is_not("seconds, { beats } or { bars }")),
    })
}

pub fn grid<'a>(value: &Value<'a>) -> Outcome<Grid<'a>> {
    let count = |count: &Value| count.whole(u16::MAX.into()).map(|count| count as u16);
    Ok(match (value, value.fields().unwrap_or_default()) {
        (Value::Nothing | Value::Text("now"), _) => Grid::Now,
        (Value::Text("beat"), _) => Grid::BEAT,
        (Value::Text("bar"), _) => Grid::BAR,
        (Value::Text("marker"), _) => Grid::AnyMarker,
        (Value::Text("end"), _) => Grid::End,
        (_, [[Value::Text("beats"), beats]]) => Grid::Beats(count(beats)?),
        (_, [[Value::Text("bars"), bars]]) => Grid::Bars(count(bars)?),
        (_, [[Value::Text("marker"), marker]]) => Grid::Marker(marker.name()?.into()),
        _ => return Err(value.is_not("now, beat, bar, marker, end, { beats }, { bars } or { marker }")),
    })
}

pub fn vector(value: &Value) -> Outcome<[f32; 3]> {
    Ok([value.at(0).float()?, value.at(1).float()?, value.at(2).float()?])
}

pub fn position(at: &Value, velocity: &Value) -> Outcome<Position> {
    let at = vector(at)?;
    velocity.given().map_or(Ok(at.into()), |velocity| Ok(Position::moving(at, vector(velocity)?)))
}

pub fn layout(value: &Value) -> Outcome<Layout> {
    let name = value.name()?;
    let named = Layout::NAMED.iter().find(|(other, _)| *other == name);
    named.map(|(_, layout)| *layout).ok_or_else(|| value.is_not("mono, stereo, headphones, quad, 5.1 or 7.1"))
}

pub fn samples(value: &Value) -> Outcome<Vec<f32>> {
    Ok(value.bytes()?.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
}

pub fn play<'a>(sound: &Value<'a>, options: &Value<'a>) -> Outcome<Play<'a>> {
    let mut play = Play::new(sound.name()?);
    for [key, value] in options.fields()? {
        play = match key.name()? {
            "emitter" => play.on(value.name()?),
            "gain" => play.gain(value.float()?),
            "pitch" => play.pitch(value.float()?),
            "pan" => play.pan(value.float()?),
            "lowpass" => play.lowpass(value.float()?),
            "from" => play.from(time(value)?),
            "fade" => play.fade(time(value)?),
            "loop" => play.looping(value.flag()?),
            "next" => play.next(grid(value)?),
            "with" => {
                for [register, value] in value.fields()? {
                    play = play.with(register.name()?, value.float()?);
                }
                play
            }
            key => return Err(Refusal::no_option(key)),
        };
    }
    Ok(play)
}

pub fn switch<'a>(sequence: &Value<'a>, options: &Value<'a>) -> Outcome<Switch<'a>> {
    let mut switch = Switch::to(sequence.name()?);
    for [key, value] in options.fields()? {
        switch = match key.name()? {
            "player" => switch.player(value.name()?),
            "on" => switch.on(grid(value)?),
            "via" => switch.via(value.name()?),
            "fade" => switch.fade(time(value)?),
            "fadeOut" => switch.fade_out(time(value)?),
            "fadeIn" => switch.fade_in(time(value)?),
            "at" => match (value, value.fields().unwrap_or_default()) {
                (Value::Text("start"), _) => switch.at_start(),
                (Value::Text("same"), _) => switch.at_same(),
                (Value::Text("last"), _) => switch.at_last(),
                (_, [[Value::Text("label"), label]]) => switch.at(label.name()?),
                _ => return Err(value.is_not("start, same, last or { label }")),
            },
            key => return Err(Refusal::no_option(key)),
        };
    }
    Ok(switch)
}

pub fn import<'a>(name: &Value<'a>, options: &Value<'a>) -> Outcome<Import<'a>> {
    let mut import = Import::named(name.name()?);
    for [key, value] in options.fields()? {
        import = match key.name()? {
            "bus" => import.bus(value.name()?),
            "like" => import.like(value.name()?),
            "loop" => import.looping(value.flag()?),
            key => return Err(Refusal::no_option(key)),
        };
    }
    Ok(import)
}

pub fn config(options: &Value) -> Outcome<Config> {
    let mut config = Config::default();
    config.pumped = true;
    for [key, value] in options.fields()? {
        match key.name()? {
            "seed" => config.seed = value.count()?,
            "speakers" => config.speakers = layout(value)?,
            "quality" => config.quality = Some(quality(value)?),
            "axes" => config.axes = axes(value)?,
            "unit" => config.unit = value.float()?,
            "dry" => config.dry = value.flag()?,
            "offline" => config.offline = value.flag()?,
            key => {
                let count = capacity(&mut config, key).ok_or_else(|| Refusal::no_option(key))?;
                *count = value.word()?;
            }
        }
    }
    Ok(config)
}

fn capacity<'a>(config: &'a mut Config, key: &str) -> Option<&'a mut u32> {
    Some(match key {
        "rate" => &mut config.rate,
        "voices" => &mut config.voices,
        "sounds" => &mut config.sounds,
        "players" => &mut config.players,
        "emitters" => &mut config.emitters,
        "registers" => &mut config.registers,
        "buses" => &mut config.buses,
        "banks" => &mut config.banks,
        "streams" => &mut config.streams,
        "queue" => &mut config.queue,
        "events" => &mut config.events,
        _ => return None,
    })
}

fn quality(value: &Value) -> Outcome<Quality> {
    Ok(match value.name()? {
        "sinc" => Quality::Sinc,
        "cubic" => Quality::Cubic,
        "linear" => Quality::Linear,
        "spu" => Quality::Spu,
        _ => return Err(value.is_not("sinc, cubic, linear or spu")),
    })
}

fn axes(value: &Value) -> Outcome<Axes> {
    Ok(match value.name()? {
        "right" => Axes::Right,
        "left" => Axes::Left,
        "rightZUp" => Axes::RightZUp,
        "leftZUp" => Axes::LeftZUp,
        _ => return Err(value.is_not("right, left, rightZUp or leftZUp")),
    })
}
