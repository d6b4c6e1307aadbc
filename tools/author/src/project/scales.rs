//! The scales that a pitch map can name, and the names of notes.

/// Each scale's tones in semitones above its root.
pub(crate) const SCALES: [(&str, &[u8]); 27] = [
    ("major", &[0, 2, 4, 5, 7, 9, 11]),
    ("minor", &[0, 2, 3, 5, 7, 8, 10]),
    ("natural minor", &[0, 2, 3, 5, 7, 8, 10]),
    ("harmonic minor", &[0, 2, 3, 5, 7, 8, 11]),
    ("melodic minor", &[0, 2, 3, 5, 7, 9, 11]),
    ("ionian", &[0, 2, 4, 5, 7, 9, 11]),
    ("dorian", &[0, 2, 3, 5, 7, 9, 10]),
    ("phrygian", &[0, 1, 3, 5, 7, 8, 10]),
    ("lydian", &[0, 2, 4, 6, 7, 9, 11]),
    ("mixolydian", &[0, 2, 4, 5, 7, 9, 10]),
    ("aeolian", &[0, 2, 3, 5, 7, 8, 10]),
    ("locrian", &[0, 1, 3, 5, 6, 8, 10]),
    ("pentatonic", &[0, 2, 4, 7, 9]),
    ("major pentatonic", &[0, 2, 4, 7, 9]),
    ("minor pentatonic", &[0, 3, 5, 7, 10]),
    ("blues", &[0, 3, 5, 6, 7, 10]),
    ("whole tone", &[0, 2, 4, 6, 8, 10]),
    ("diminished", &[0, 2, 3, 5, 6, 8, 9, 11]),
    ("half whole", &[0, 1, 3, 4, 6, 7, 9, 10]),
    ("augmented", &[0, 3, 4, 7, 8, 11]),
    ("altered", &[0, 1, 3, 4, 6, 8, 10]),
    ("lydian dominant", &[0, 2, 4, 6, 7, 9, 10]),
    ("phrygian dominant", &[0, 1, 4, 5, 7, 8, 10]),
    ("double harmonic", &[0, 1, 4, 5, 7, 8, 11]),
    ("hungarian minor", &[0, 2, 3, 6, 7, 8, 11]),
    ("hirajoshi", &[0, 2, 3, 7, 8]),
    ("chromatic", &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]),
];

/// Finds a scale whatever its letter case, and whether its words are joined by a space, `-`, `_` or nothing.
pub(crate) fn scale(name: &str) -> Option<&'static [u8]> {
    let letters = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
    SCALES.iter().find(|(known, _)| letters(known) == letters(name)).map(|(_, tones)| *tones)
}

/// The pitch class of a note such as `F#` or `Bb3`, with 0 for C.
pub(crate) fn pitch_class(note: &str) -> Option<u8> {
    let mut letters = note.trim().trim_end_matches(|c: char| c.is_ascii_digit()).chars();
    let natural = "c d ef g a b".find(letters.next().filter(char::is_ascii_alphabetic)?.to_ascii_lowercase())?;
    letters.try_fold(natural as u8, |class, accidental| match accidental {
        '#' | '♯' => Some((class + 1) % 12),
        'b' | '♭' => Some((class + 11) % 12),
        _ => None,
    })
}
