//! Grids and times on their own, as project files and timelines write them.

use dalsegno_format::bank::{Duration, Grid};

use crate::emit::{constant_time, plain_grid};
use crate::parse::Cursor;

fn whole<'a, T>(text: &'a str, parse: fn(&mut Cursor<'a>) -> crate::report::Result<T>) -> Result<T, String> {
    let parsed = Cursor::new(text).and_then(|mut cursor| {
        let parsed = parse(&mut cursor)?;
        if cursor.peek(0).is_none() { Ok(parsed) } else { Err(cursor.expected("nothing more", &[])) }
    });
    parsed.map_err(|problem| problem.to_string())
}

/// Reads a GRID such as `2 bars` or `marker chorus`. The error says what is wrong, but not where.
pub fn parse_grid(text: &str) -> Result<Grid, String> {
    whole(text, Cursor::grid).map(|grid| plain_grid(&grid))
}

/// Reads a TIME of numbers alone, such as `1/2 beat` or `1.5 s`. The error says what is wrong, but not where.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = constant_time(&whole(text, Cursor::time)?).filter(|time| time.numerator >= 0);
    time.ok_or_else(|| "expected a plain length of time, such as `2 beats` or `1.5 s`".to_owned())
}
