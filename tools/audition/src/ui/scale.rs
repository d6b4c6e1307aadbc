//! How a number is spread along a control or an axis, rounded and written.

use dalsegno_format::bank::{Measure, SEND, Setting};
use eframe::egui::{lerp, remap_clamp};

/// Shares of a fader's travel, and their dB. Most of it goes to the levels that a mix is made of.
const FADER: [[f32; 2]; 7] =
    [[0.0, -144.0], [0.04, -60.0], [0.16, -40.0], [0.36, -24.0], [0.56, -12.0], [0.78, 0.0], [1.0, 12.0]];

#[derive(Clone, Copy, PartialEq)]
pub enum Law {
    Linear,
    /// Equal ratios take equal room.
    Logarithmic,
    /// The same, roughly, for what may be 0.
    Cubic,
    Fader,
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub law: Law,
    /// The ends of a drag.
    pub travel: [f32; 2],
    /// The ends of what can be typed.
    pub limits: [f32; 2],
    pub unit: &'static str,
    /// What a double click gives.
    pub default: f32,
}

impl Scale {
    pub const GAIN: Self =
        Self { law: Law::Fader, travel: [-144.0, 12.0], limits: [-144.0, 48.0], unit: "dB", default: 0.0 };
    pub const SHARE: Self = Self::new(Law::Linear, [0.0, 1.0], "", 0.0);
    /// All that can be heard.
    pub const HERTZ: Self =
        Self { limits: [10.0, 20_000.0], ..Self::new(Law::Logarithmic, [20.0, 20_000.0], "Hz", 20_000.0) };

    pub const fn new(law: Law, travel: [f32; 2], unit: &'static str, default: f32) -> Self {
        Self { law, travel, limits: travel, unit, default }
    }

    pub fn of(&Setting { name, measure, least, most, default }: &Setting) -> Self {
        let (law, travel, unit) = match measure {
            Measure::Hertz => (Law::Logarithmic, Self::HERTZ.travel, "Hz"),
            Measure::Decibels if least < -100.0 => (Law::Fader, [least, 12.0], "dB"),
            Measure::Decibels if least == -most => (Law::Linear, [-24.0, 24.0], "dB"),
            Measure::Decibels => (Law::Linear, [least, most], "dB"),
            Measure::Seconds => (if least > 0.0 { Law::Logarithmic } else { Law::Cubic }, [least, most], "s"),
            Measure::Number if name == "beats" => (Law::Logarithmic, [0.125, most], ""),
            Measure::Number => (if least > 0.0 { Law::Logarithmic } else { Law::Linear }, [least, most], ""),
        };
        let default = if name == SEND.name { -12.0 } else { default };
        Self { law, travel, limits: [if name == "beats" { 0.01 } else { least }, most], unit, default }
    }

    /// From 0 to 1.
    pub fn share(&self, value: f32) -> f32 {
        let ([low, high], along) =
            (self.travel, |value, [low, high]: [f32; 2]| remap_clamp(value, low..=high, 0.0..=1.0));
        match self.law {
            Law::Linear => along(value, self.travel),
            Law::Logarithmic => along(value.max(low).ln(), [low.ln(), high.ln()]),
            Law::Cubic => along(value, self.travel).cbrt(),
            Law::Fader => on_fader(value, 1),
        }
    }

    /// The inverse, rounded to what is worth writing.
    pub fn value(&self, share: f32) -> f32 {
        let ([low, high], share) = (self.travel, share.clamp(0.0, 1.0));
        self.round(match self.law {
            Law::Linear => lerp(low..=high, share),
            Law::Logarithmic => low * (high / low).powf(share),
            Law::Cubic => lerp(low..=high, share.powi(3)),
            Law::Fader => on_fader(share, 0),
        })
    }

    pub fn round(&self, value: f32) -> f32 {
        let places = match self.law {
            _ if self.unit == "dB" => 1,
            Law::Logarithmic | Law::Cubic => (2 - value.abs().max(0.01).log10().floor() as i32).min(4),
            Law::Linear | Law::Fader => 2,
        };
        let parts = 10_f64.powi(places);
        ((f64::from(value) * parts).round() / parts) as f32
    }

    pub fn limit(&self, value: f32) -> f32 {
        value.clamp(self.limits[0], self.limits[1]) + 0.0
    }

    /// One press of an arrow key up or down.
    pub fn step(&self, value: f32, presses: f32) -> f32 {
        match self.unit {
            "dB" => self.round(value + presses / 2.0),
            "st" => self.round(value + presses / 10.0),
            _ => self.value(self.share(value) + presses / 100.0),
        }
    }

    pub fn show(&self, value: f32) -> String {
        match self.unit {
            "dB" if self.limits[0] >= 0.0 => format!("{value:.1} dB"),
            "dB" => format!("{} dB", level(value)),
            "Hz" if value >= 1000.0 => format!("{} kHz", self.round(value) / 1000.0),
            "s" if value < 1.0 => format!("{} ms", (value * 10_000.0).round() / 10.0),
            unit => format!("{} {unit}", self.round(value)).trim().to_owned(),
        }
    }

    /// Reads what [`Self::show`] writes, or a bare number in the project file's unit.
    pub fn read(text: &str) -> Option<f64> {
        let text = text.trim().to_lowercase().replace('−', "-").replace(',', ".").replace("inf", "144");
        let number = text.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == ' ');
        let factor = match text[number.len()..].trim() {
            "k" | "khz" => 1000.0,
            "ms" => 0.001,
            _ => 1.0,
        };
        number.parse::<f64>().ok().map(|number| number * factor).filter(|number| number.is_finite())
    }
}

/// Reads [`FADER`] from one of its columns to the other.
fn on_fader(given: f32, from: usize) -> f32 {
    let at = FADER[1..FADER.len() - 1].partition_point(|point| point[from] < given);
    let [low, high] = [FADER[at], FADER[at + 1]];
    remap_clamp(given, low[from]..=high[from], low[1 - from]..=high[1 - from])
}

/// In dB, with its sign.
pub fn level(decibels: f32) -> String {
    match decibels {
        0.05.. => format!("+{decibels:.1}"),
        -0.05.. => "0.0".to_owned(),
        -119.9.. => format!("{decibels:.1}"),
        _ => "-inf".to_owned(),
    }
}

/// As an axis is marked.
pub fn hertz(hz: f32) -> String {
    if hz >= 1000.0 { format!("{}k", (hz / 100.0).round() / 10.0) } else { format!("{hz:.0}") }
}
