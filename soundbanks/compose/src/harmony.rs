//! Chord symbols, and the voicings that lead from one to the next.

use crate::notation::pitch_class;

/// Semitones above the root.
const QUALITIES: [(&str, &[u8]); 10] = [
    ("", &[0, 4, 7]),
    ("m", &[0, 3, 7]),
    ("7", &[0, 4, 7, 10]),
    ("m7", &[0, 3, 7, 10]),
    ("maj7", &[0, 4, 7, 11]),
    ("6", &[0, 4, 7, 9]),
    ("sus2", &[0, 2, 7]),
    ("sus4", &[0, 5, 7]),
    ("dim", &[0, 3, 6]),
    ("dim7", &[0, 3, 6, 9]),
];

#[derive(Clone, Copy)]
pub struct Chord {
    root: u8,
    intervals: &'static [u8],
}

impl Chord {
    fn parse(symbol: &str) -> Self {
        let (root, quality) = pitch_class(symbol);
        let known = QUALITIES.iter().find(|(name, _)| *name == quality);
        Self { root, intervals: known.unwrap_or_else(|| panic!("`{symbol}` is no chord")).1 }
    }

    pub fn contains(&self, key: u8) -> bool {
        self.intervals.iter().any(|interval| (self.root + interval) % 12 == key % 12)
    }

    /// The key of a degree, with the root in the octave from `floor` up. A triad's seventh is its octave.
    pub fn tone(&self, degree: u8, floor: u8) -> u8 {
        let (octave, step) = ((degree - 1) / 7, (degree - 1) % 7);
        assert!(step.is_multiple_of(2), "{degree} is no tone of a chord");
        let root = floor + (self.root + 12 - floor % 12) % 12;
        root + 12 * octave + self.intervals.get(usize::from(step / 2)).unwrap_or(&12)
    }

    /// The close position, starting in the octave from `floor` up, that is nearest to `before` and rubs no semitone.
    pub fn voicing(&self, floor: u8, before: &[u8]) -> Vec<u8> {
        let from = |lowest: u8| (lowest..lowest + 12).filter(|key| self.contains(*key)).collect::<Vec<u8>>();
        let cost = |keys: &Vec<u8>| {
            let motion = |key: &u8| before.iter().map(|old| u32::from(old.abs_diff(*key))).min().unwrap_or(0);
            let rubs = keys.windows(2).any(|pair| pair[1] - pair[0] == 1);
            (rubs, keys.iter().map(motion).sum::<u32>(), keys[0].abs_diff(floor + 5))
        };
        (floor..floor + 12).filter(|key| self.contains(*key)).map(from).min_by_key(cost).unwrap_or_default()
    }
}

/// The chords of a passage, written as `Dm | Bb C`. Those in one bar share it equally.
pub struct Changes(Vec<Vec<Chord>>);

impl Changes {
    pub fn new(text: &str) -> Self {
        Self(text.split('|').map(|bar| bar.split_whitespace().map(Chord::parse).collect()).collect())
    }

    pub fn bars(&self) -> u32 {
        self.0.len() as u32
    }

    /// The chord at `tick`, where a bar has `bar` ticks.
    pub fn at(&self, tick: u32, bar: u32) -> Chord {
        let chords = &self.0[(tick / bar) as usize];
        chords[(tick % bar) as usize * chords.len() / bar as usize]
    }

    /// Each chord with its start and length.
    pub fn spans(&self, bar: u32) -> impl Iterator<Item = (u32, u32, Chord)> {
        (0..).zip(&self.0).flat_map(move |(number, chords)| {
            let length = bar / chords.len() as u32;
            (0..).zip(chords).map(move |(place, chord)| (number * bar + place * length, length, *chord))
        })
    }
}

#[test]
fn voices_keep_common_tones_and_move_by_step() {
    assert_eq!(Chord::parse("F").voicing(55, &[60, 64, 67]), [60, 65, 69]);
    assert_eq!(Chord::parse("G").voicing(55, &[60, 64, 67]), [59, 62, 67]);
    assert_eq!([1, 3, 7, 10].map(|degree| Chord::parse("Bbm7").tone(degree, 36)), [46, 49, 56, 61]);
}
