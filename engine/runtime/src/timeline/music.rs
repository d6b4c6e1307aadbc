//! The lines that seek in the music, play notes, wait for a beat and ask about the music.

use dalsegno_format::bank::{Duration, TimeUnit};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;

use super::line::{Line, Problem, fraction, show_duration};
use crate::arguments::exact_duration;

/// What a line asks or tells of the game's own side. Nothing that is heard depends on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// Where this player is.
    Song(NameId),
    /// What the music will do in so many seconds.
    Forecast(f64),
    /// The seconds by which later answers lag.
    Latency(f64),
}

/// `BAR:BEAT`, or a time.
pub(super) fn show_place(bar: Option<i32>, after: Duration) -> String {
    let Some(bar) = bar else { return show_duration(after) };
    let (beat, parts) = (i64::from(after.numerator) + i64::from(after.denominator), after.denominator);
    if parts == 1 { format!("{bar}:{beat}") } else { format!("{bar}:{beat}/{parts}") }
}

pub(super) fn place(line: &mut Line) -> Result<(Option<i32>, Duration), Problem> {
    if !line.peek().is_some_and(|word| word.text.contains(':')) {
        return Ok((None, line.duration()?));
    }
    let word = line.word("a place")?;
    let read = |(bar, beat): (&str, &str)| {
        let (bar, (beat, parts)) = (bar.parse().ok().filter(|bar| (0..=1_000_000).contains(bar))?, fraction(beat)?);
        Some((Some(bar), exact_duration(beat.checked_sub(parts)?, parts, TimeUnit::Musical(Unit::Beat))?))
    };
    let place = word.text.split_once(':').and_then(read);
    place.ok_or_else(|| word.problem("expected a bar and a beat, each from 1, such as `9:1` or `9:2.5`"))
}

/// A number of beats, such as `16`, `-1`, `16.5` or `49/3`.
pub(super) fn beat(line: &mut Line) -> Result<f64, Problem> {
    let word = line.word("a count of beats")?;
    let (over, under) = word.text.split_once('/').unwrap_or((&word.text, "1"));
    let count = over.parse::<f64>().ok().zip(under.parse::<f64>().ok()).map(|(over, under)| over / under);
    count.filter(|count| count.is_finite()).ok_or_else(|| word.problem("expected a count of beats, such as `16.5`"))
}

/// A length that is not in beats or bars.
pub(super) fn seconds(line: &mut Line, most: f64) -> Result<f64, Problem> {
    let (span, Duration { numerator, denominator, unit }) = (line.span(), line.duration()?);
    let seconds = f64::from(numerator) / f64::from(denominator);
    let fits = unit == TimeUnit::Seconds && seconds <= most;
    fits.then_some(seconds).ok_or_else(|| Problem::new(span, format!("expected seconds, and at most {most}")))
}
