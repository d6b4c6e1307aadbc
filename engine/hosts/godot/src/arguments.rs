//! What scripts pass as times, grids and options, in the words of the project file.

use dalsegno::{Controls, Grid, Import, Play, Sound, SoundSetting, Switch, Time};
use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

use crate::session::{Outcome, Refusal};

/// Only a type that promises to be immutable may have a default, so these two wrap those that do not.
macro_rules! with_a_default {
    ($name:ident($inner:ty), $frozen:expr) => {
        #[derive(Clone, Debug, Default)]
        pub struct $name($inner);

        impl GodotConvert for $name {
            type Via = $inner;

            fn godot_shape() -> GodotShape {
                <$inner>::godot_shape()
            }
        }

        impl ToGodot for $name {
            type Pass = ByValue;

            fn to_godot(&self) -> $inner {
                self.0.clone()
            }
        }

        impl FromGodot for $name {
            fn try_from_godot(via: $inner) -> Result<Self, ConvertError> {
                Ok(Self(via))
            }
        }

        #[allow(unsafe_code)]
        // SAFETY: the only defaults are null and an empty dictionary that is read-only.
        unsafe impl GodotImmutable for $name {
            fn into_runtime_immutable(self) -> Self {
                Self($frozen(self.0))
            }
        }
    };
}

with_a_default!(Length(Variant), std::convert::identity);
with_a_default!(Options(VarDictionary), VarDictionary::into_read_only);

impl Length {
    /// Null for the bank's own, a number of seconds, or a text such as `2 beats`.
    pub fn time(&self) -> Outcome<Time> {
        let wrong =
            || Refusal::argument(format!("`{}` is no time: give seconds, or a text such as \"2 beats\"", self.0));
        match self.0.get_type() {
            VariantType::NIL => return Ok(Time::Default),
            VariantType::INT | VariantType::FLOAT => {
                return self.0.try_to_relaxed().map(Time::Seconds).map_err(|_| wrong());
            }
            _ => {}
        }
        let text = self.0.to_string();
        let (count, unit) = text.split_at(text.find(char::is_alphabetic).ok_or_else(wrong)?);
        let (above, below) = count.split_once('/').unwrap_or((count, "1"));
        let number = |text: &str| text.trim().parse::<f64>().map_err(|_| wrong());
        let count = number(above)? / number(below)?;
        match unit.trim() {
            "s" => Ok(Time::Seconds(count)),
            "ms" => Ok(Time::Seconds(count / 1000.0)),
            "beat" | "beats" => Ok(Time::Beats(count)),
            "bar" | "bars" => Ok(Time::Bars(count)),
            _ => Err(wrong()),
        }
    }
}

pub fn grid(text: &str) -> Outcome<Grid<'_>> {
    let (first, rest) = text.trim().split_once(' ').map_or((text.trim(), ""), |(first, rest)| (first, rest.trim()));
    match (first, first.parse(), rest) {
        ("now", _, "") => Ok(Grid::Now),
        ("beat", _, "") => Ok(Grid::BEAT),
        ("bar", _, "") => Ok(Grid::BAR),
        ("end", _, "") => Ok(Grid::End),
        ("marker", _, "") => Ok(Grid::AnyMarker),
        ("marker", _, name) => Ok(Grid::Marker(name.into())),
        (_, Ok(count), "beat" | "beats") => Ok(Grid::Beats(count)),
        (_, Ok(count), "bar" | "bars") => Ok(Grid::Bars(count)),
        _ => Err(Refusal::argument(format!(
            "`{text}` is no grid: give now, beat, bar, end, marker, \"marker NAME\" or a count such as \"4 beats\""
        ))),
    }
}

pub fn sound_setting(name: &str, value: f32) -> Outcome<SoundSetting> {
    match name {
        "gain" => Ok(SoundSetting::Gain(value)),
        "pitch" => Ok(SoundSetting::Pitch(value)),
        "pan" => Ok(SoundSetting::Pan(value)),
        "lowpass" => Ok(SoundSetting::Lowpass(value)),
        _ => Err(Refusal::argument(format!("a sound has no setting `{name}`, only gain, pitch, pan and lowpass"))),
    }
}

/// One entry of a dictionary of options.
struct Choice {
    key: String,
    value: Variant,
    /// Kept here, as names are borrowed.
    text: String,
}

impl Choice {
    fn all(options: &VarDictionary) -> Vec<Self> {
        let choice = |(key, value): (Variant, Variant)| Self { key: key.to_string(), text: value.to_string(), value };
        options.iter_shared().map(choice).collect()
    }

    fn to<T: FromGodot>(&self, noun: &str) -> Outcome<T> {
        let wrong = |_| Refusal::argument(format!("`{}` is `{}`, but must be {noun}", self.key, self.text));
        self.value.try_to_relaxed().map_err(wrong)
    }

    fn number(&self) -> Outcome<f32> {
        self.to("a number")
    }

    fn time(&self) -> Outcome<Time> {
        Length(self.value.clone()).time()
    }

    fn unknown<T>(&self, known: &str) -> Outcome<T> {
        Err(Refusal::argument(format!("there is no option `{}`, only {known}", self.key)))
    }
}

impl Options {
    pub fn play(&self, controls: &Controls, sound: &str, emitter: Option<&str>) -> Outcome<Sound> {
        let choices = Choice::all(&self.0);
        let locals = choices.iter().find(|choice| choice.key == "with").map(|choice| choice.to("a dictionary"));
        let locals = Choice::all(&locals.transpose()?.unwrap_or_default());
        let mut play = emitter.into_iter().fold(Play::new(sound), Play::on);
        for choice in &choices {
            play = match &*choice.key {
                "on" => play.on(&choice.text),
                "gain" => play.gain(choice.number()?),
                "pitch" => play.pitch(choice.number()?),
                "pan" => play.pan(choice.number()?),
                "lowpass" => play.lowpass(choice.number()?),
                "from" => play.from(choice.time()?),
                "fade" => play.fade(choice.time()?),
                "loop" => play.looping(choice.to("true or false")?),
                "next" => play.next(grid(&choice.text)?),
                "with" => {
                    locals.iter().try_fold(play, |play, it| it.number().map(|value| play.with(&it.key, value)))?
                }
                _ => choice.unknown("on, gain, pitch, pan, lowpass, from, fade, loop, next and with")?,
            };
        }
        Ok(controls.play_with(play)?)
    }

    pub fn switch(&self, controls: &Controls, sequence: &str) -> Outcome {
        let choices = Choice::all(&self.0);
        let switch =
            choices.iter().try_fold(Switch::to(sequence), |switch, choice| match (&*choice.key, &*choice.text) {
                ("player", name) => Ok(switch.player(name)),
                ("on", text) => Ok(switch.on(grid(text)?)),
                ("via", name) => Ok(switch.via(name)),
                ("fade", _) => Ok(switch.fade(choice.time()?)),
                ("fade_in", _) => Ok(switch.fade_in(choice.time()?)),
                ("fade_out", _) => Ok(switch.fade_out(choice.time()?)),
                ("at", "start") => Ok(switch.at_start()),
                ("at", "same") => Ok(switch.at_same()),
                ("at", "last") => Ok(switch.at_last()),
                ("at", label) => Ok(switch.at(label)),
                _ => choice.unknown("player, on, via, fade, fade_in, fade_out and at"),
            })?;
        Ok(controls.switch(switch)?)
    }

    pub fn import<T>(&self, name: &GString, load: impl FnOnce(Import) -> dalsegno::Result<T>) -> Outcome<T> {
        let (name, choices) = (name.to_string(), Choice::all(&self.0));
        let import = choices.iter().try_fold(Import::named(&name), |import, choice| match &*choice.key {
            "bus" => Ok(import.bus(&choice.text)),
            "like" => Ok(import.like(&choice.text)),
            "loop" => Ok(import.looping(choice.to("true or false")?)),
            _ => choice.unknown("bus, like and loop"),
        })?;
        Ok(load(import)?)
    }
}
