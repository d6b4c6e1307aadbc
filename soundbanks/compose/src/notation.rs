//! A terse way to write a line of music, such as `mf a4:2 d5 f5:4> r:8 |`.
//!
//! | Word | Meaning |
//! |---|---|
//! | `c4`, `f#5`, `bb3` | a note; `c4` is middle C |
//! | `1`, `3`, `5`, `7`, `8`, `10`, `12` | that tone of the chord now sounding |
//! | `x` | the whole chord, voiced to move as little as it can |
//! | `r` | a rest |
//! | `d4+a4` | notes together |
//! | `:3` after any of these | its length in sixteenths, which holds until the next is given |
//! | `.` or `>` after that | short, or accented |
//! | `pp` to `ff` | a dynamic; `~ff` is reached gradually from the one before |
//! | `\|` | a bar line, which is checked |
//!
//! A slip in the notation is a bug in this program, so it panics.

/// Ticks in a sixteenth note.
pub const STEP: u32 = 120;

const DYNAMICS: [(&str, f64); 6] = [("pp", 48.0), ("p", 62.0), ("mp", 76.0), ("mf", 90.0), ("f", 103.0), ("ff", 115.0)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pitch {
    Key(u8),
    Degree(u8),
    Chord,
}

/// One note or chord. Times are ticks from the start of its line.
#[derive(Debug, PartialEq)]
pub struct Stroke {
    pub start: u32,
    pub length: u32,
    pub pitches: Vec<Pitch>,
    pub velocity: f64,
}

/// The strokes of `text`, and its length with any last rest.
pub fn parse(text: &str, bar: u32) -> (Vec<Stroke>, u32) {
    let mut strokes: Vec<Stroke> = Vec::new();
    let (mut now, mut length) = (0u32, 4 * STEP);
    let (mut level, mut level_since) = (DYNAMICS[3].1, 0);
    for word in text.split_whitespace() {
        if word == "|" {
            assert!(now.is_multiple_of(bar), "bar {} has the wrong length in `{text}`", now.div_ceil(bar));
        } else if let Some(&(_, next)) = DYNAMICS.iter().find(|(name, _)| *name == word.trim_start_matches('~')) {
            if word.starts_with('~') {
                for stroke in strokes.iter_mut().filter(|stroke| stroke.start >= level_since) {
                    stroke.velocity +=
                        (next - level) * f64::from(stroke.start - level_since) / f64::from(now - level_since);
                }
            }
            (level, level_since) = (next, now);
        } else {
            let bare = word.trim_end_matches(['.', '>']);
            let (names, steps) = bare.split_once(':').unwrap_or((bare, ""));
            if !steps.is_empty() {
                length = STEP * steps.parse::<u32>().unwrap_or_else(|_| panic!("`{word}` has no length"));
            }
            if names != "r" {
                strokes.push(Stroke {
                    start: now,
                    length: if word.contains('.') { length / 2 } else { length - STEP / 12 },
                    pitches: names.split('+').map(pitch).collect(),
                    velocity: level + if word.contains('>') { 12.0 } else { 0.0 },
                });
            }
            now += length;
        }
    }
    (strokes, now)
}

fn pitch(name: &str) -> Pitch {
    match name.parse() {
        Ok(degree) => Pitch::Degree(degree),
        Err(_) if name == "x" => Pitch::Chord,
        Err(_) => Pitch::Key(key(name)),
    }
}

/// The key of a note such as `f#5`.
pub fn key(name: &str) -> u8 {
    let (class, octave) = pitch_class(name);
    class + 12 * (1 + octave.parse::<u8>().unwrap_or_else(|_| panic!("`{name}` has no octave")))
}

/// The semitones above C of the letter and accidental that `name` starts with, and the rest of it.
pub fn pitch_class(name: &str) -> (u8, &str) {
    let letter = "c.d.ef.g.a.b".find(&name[..1].to_lowercase()).unwrap_or_else(|| panic!("`{name}` is no note")) as u8;
    match name.as_bytes().get(1) {
        Some(b'#') => (letter + 1, &name[2..]),
        Some(b'b') => (letter - 1, &name[2..]),
        _ => (letter, &name[1..]),
    }
}

#[test]
fn lengths_hold_and_dynamics_grow() {
    let (strokes, length) = parse("p c4:4 bb3. r 5+x> ~f |", 16 * STEP);
    let seen: Vec<_> = strokes.iter().map(|s| (s.start, s.length, s.pitches.clone(), s.velocity)).collect();
    let chord = vec![Pitch::Degree(5), Pitch::Chord];
    let expected =
        [(0, 470, vec![Pitch::Key(60)], 62.0), (480, 240, vec![Pitch::Key(58)], 72.25), (1440, 470, chord, 104.75)];
    assert_eq!((seen, length), (expected.into(), 1920));
}
