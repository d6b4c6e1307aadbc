//! The clauses that say how one sound is played and changed.

use dalsegno_format::command::{PlayOptions, SoundParam};

use super::line::{Line, Problem, show_duration, word_for};
use crate::bounds::audible_or_silent;

pub(super) const SETTINGS: [(&str, SoundParam); 4] = [
    ("gain", SoundParam::Gain),
    ("pitch", SoundParam::Pitch),
    ("pan", SoundParam::Pan),
    ("lowpass", SoundParam::Lowpass),
];

/// All that may follow `play SOUND`.
pub(super) const CLAUSES: [&str; 12] =
    ["as", "on", "gain", "pitch", "pan", "lowpass", "from", "fade", "loop", "once", "next", "with"];

/// All but the grid.
pub(super) fn show_options(options: &PlayOptions) -> String {
    let changed = SoundParam::ALL.into_iter().filter(|param| options[*param] != PlayOptions::default()[*param]);
    let mut text: String = changed.map(|param| format!(" {} {}", word_for(param, &SETTINGS), options[param])).collect();
    for (keyword, time) in [("from", options.from), ("fade", options.fade)] {
        text.extend(time.map(|time| format!(" {keyword} {}", show_duration(time))));
    }
    text + options.looping.map_or("", |looping| if looping { " loop" } else { " once" })
}

/// Reads what follows a keyword that [`show_options`] writes.
pub(super) fn read_option(keyword: &str, line: &mut Line, options: &mut PlayOptions) -> Result<(), Problem> {
    match (keyword, SETTINGS.into_iter().find(|(word, _)| *word == keyword)) {
        (_, Some((_, param))) => options[param] = read_value(param, line)?,
        ("from", _) => options.from = Some(line.duration()?),
        ("fade", _) => options.fade = Some(line.duration()?),
        _ => options.looping = Some(keyword == "loop"),
    }
    Ok(())
}

pub(super) fn read_value(param: SoundParam, line: &mut Line) -> Result<f32, Problem> {
    match param {
        SoundParam::Gain if line.take("-inf") || line.take("-infinity") => Ok(audible_or_silent(f32::NEG_INFINITY)),
        SoundParam::Gain => line.float("a gain in dB").map(audible_or_silent),
        SoundParam::Pitch => line.float("a pitch in semitones"),
        SoundParam::Pan => line.float("a pan"),
        SoundParam::Lowpass => line.float("a cutoff in Hz"),
    }
}
