//! One track of a score, and the ways to write notes into it.

use dalsegno_author::starter::signal::{Random, sine};

use crate::harmony::Changes;
use crate::notation::{self, Pitch, STEP};

const EXPRESSION: u8 = 11;

pub struct Note {
    pub start: u32,
    pub length: u32,
    pub key: u8,
    pub velocity: u8,
}

/// Each way of writing goes on from where the last one ended.
pub struct Part {
    pub name: &'static str,
    /// From 1.
    pub channel: u8,
    pub program: u8,
    pub notes: Vec<Note>,
    /// `(tick, controller, value)`
    pub controls: Vec<(u32, u8, u8)>,
    bar: u32,
    now: u32,
    transposition: i8,
    sings: bool,
    touch: Random,
}

impl Part {
    pub fn new(name: &'static str, channel: u8, program: u8, bar: u32) -> Self {
        let touch = Random::new(name.bytes().map(u64::from).sum());
        let (notes, controls) = (Vec::new(), Vec::new());
        Self { name, channel, program, notes, controls, bar, now: 0, transposition: 0, sings: false, touch }
    }

    /// Sets the channel's fader, and its pan from -64 to 63.
    pub fn mix(&mut self, volume: u8, pan: i8) -> &mut Self {
        self.control(7, volume).control(10, 64u8.saturating_add_signed(pan))
    }

    pub fn control(&mut self, controller: u8, value: u8) -> &mut Self {
        self.controls.push((self.now, controller, value));
        self
    }

    /// Long notes of a melody will swell and ease off, as a breath or a bow does.
    pub fn singing(&mut self) -> &mut Self {
        self.sings = true;
        self
    }

    /// Moves to the start of a bar, from 1.
    pub fn at(&mut self, bar: u32) -> &mut Self {
        self.now = (bar - 1) * self.bar;
        self
    }

    /// What follows sounds this many semitones from where it is written.
    pub fn transposed(&mut self, semitones: i8) -> &mut Self {
        self.transposition = semitones;
        self
    }

    /// Plays a line of notes once.
    pub fn play(&mut self, line: &str) -> &mut Self {
        let (strokes, length) = notation::parse(line, self.bar);
        assert!(length.is_multiple_of(self.bar), "`{line}` ends inside a bar");
        for stroke in strokes {
            for pitch in stroke.pitches {
                let Pitch::Key(key) = pitch else { panic!("`{line}` needs chords to follow") };
                self.strike(stroke.start, stroke.length, key, stroke.velocity);
            }
            if self.sings {
                self.swell(stroke.start, stroke.length);
            }
        }
        self.now += length;
        self
    }

    /// Repeats a figure through the changes, with roots in the octave from the note `floor` up.
    pub fn follow(&mut self, changes: &Changes, floor: &str, figure: &str) -> &mut Self {
        let (strokes, length) = notation::parse(figure, self.bar);
        assert!(length.is_multiple_of(self.bar) || self.bar.is_multiple_of(length), "`{figure}` does not fit the bar");
        let (floor, end) = (notation::key(floor), changes.bars() * self.bar);
        let mut voicing = Vec::new();
        for pass in (0..end).step_by(length as usize) {
            for stroke in strokes.iter().filter(|stroke| pass + stroke.start < end) {
                let chord = changes.at(pass + stroke.start, self.bar);
                voicing = chord.voicing(floor, &voicing);
                let keys = stroke.pitches.iter().flat_map(|pitch| match *pitch {
                    Pitch::Key(key) => vec![key],
                    Pitch::Degree(degree) => vec![chord.tone(degree, floor)],
                    Pitch::Chord => voicing.clone(),
                });
                keys.for_each(|key| self.strike(pass + stroke.start, stroke.length, key, stroke.velocity));
            }
        }
        self.now += end;
        self
    }

    /// Holds each chord. A voice that need not move is tied, but never over the start of a two-bar phrase, where
    /// playback may enter or leave.
    pub fn hold(&mut self, changes: &Changes, floor: &str, velocity: u8) -> &mut Self {
        let mut voicing = Vec::new();
        for (start, length, chord) in changes.spans(self.bar) {
            voicing = chord.voicing(notation::key(floor), &voicing);
            for &key in &voicing {
                let (tick, may_tie) = (self.now + start, !start.is_multiple_of(2 * self.bar));
                match self.notes.iter_mut().find(|note| note.key == key && note.start + note.length == tick) {
                    Some(note) if may_tie => note.length += length,
                    _ => self.strike(start, length, key, velocity.into()),
                }
            }
        }
        self.now += changes.bars() * self.bar;
        self
    }

    /// Repeats a pattern on each drum for some bars. A letter is a sixteenth: `X` hard, `x` plain, `o` soft, `.` none.
    pub fn beat(&mut self, bars: u32, patterns: &[(u8, &str)]) -> &mut Self {
        for (key, pattern) in patterns {
            let steps: Vec<char> = pattern.chars().filter(|letter| *letter != ' ').collect();
            let length = steps.len() as u32 * STEP;
            assert!(
                length.is_multiple_of(self.bar) || self.bar.is_multiple_of(length),
                "`{pattern}` does not fit the bar"
            );
            for (step, letter) in (0..bars * self.bar / STEP).zip(steps.iter().cycle()) {
                let velocity = match letter {
                    'X' => 112.0,
                    'x' => 88.0,
                    'o' => 60.0,
                    _ => continue,
                };
                self.strike(step * STEP, STEP / 2, *key, velocity);
            }
        }
        self.now += bars * self.bar;
        self
    }

    /// Adds a note, leaning on the strong beats and never quite even.
    fn strike(&mut self, after: u32, length: u32, key: u8, velocity: f64) {
        let start = self.now + after;
        let stress = [(self.bar, 4.0), (4 * STEP, 1.0), (2 * STEP, -2.0)]
            .into_iter()
            .find(|(grid, _)| start.is_multiple_of(*grid));
        let velocity = velocity + stress.map_or(-4.0, |(_, stress)| stress) + 3.0 * self.touch.noise();
        let key = key.saturating_add_signed(self.transposition);
        self.notes.push(Note { start, length, key, velocity: velocity.clamp(1.0, 127.0) as u8 });
    }

    fn swell(&mut self, after: u32, length: u32) {
        let points = if length > 5 * STEP { length / (STEP / 2) } else { 1 };
        for point in 0..points {
            let progress = f64::from(point) / f64::from(points);
            let value = (114.0 + 17.0 * sine(progress / 2.0) - 10.0 * progress) as u8;
            if self.controls.last().is_none_or(|last| (last.1, last.2) != (EXPRESSION, value)) {
                self.controls.push((self.now + after + point * STEP / 2, EXPRESSION, value));
            }
        }
    }
}
