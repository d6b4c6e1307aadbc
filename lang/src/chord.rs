//! Chord symbols such as `F#m7b5` and `C/G`.

use crate::report::{Problem, Span};

/// Each way to write a kind of chord, with its semitones above the root. Of two that fit, the earlier counts.
const KINDS: [(&[&str], &[u8]); 11] = [
    (&["mmaj7", "mM7", "minmaj7"], &[0, 3, 7, 11]),
    (&["maj7", "M7"], &[0, 4, 7, 11]),
    (&["maj9", "M9"], &[0, 4, 7, 11, 2]),
    (&["maj11", "M11"], &[0, 4, 7, 11, 2, 5]),
    (&["maj13", "M13"], &[0, 4, 7, 11, 2, 9]),
    (&["maj", "M"], &[0, 4, 7]),
    (&["min", "m"], &[0, 3, 7]),
    (&["dim7"], &[0, 3, 6, 9]),
    (&["dim"], &[0, 3, 6]),
    (&["aug"], &[0, 4, 8]),
    (&[""], &[0, 4, 7]),
];

/// What may follow the kind: the semitones that it takes away, and those that it adds.
const CHANGES: [(&str, &[u8], &[u8]); 19] = [
    ("5", &[3, 4], &[]),
    ("69", &[], &[9, 2]),
    ("6", &[], &[9]),
    ("7", &[], &[10]),
    ("9", &[], &[10, 2]),
    ("11", &[], &[10, 2, 5]),
    ("13", &[], &[10, 2, 9]),
    ("sus2", &[3, 4], &[2]),
    ("sus4", &[3, 4], &[5]),
    ("sus", &[3, 4], &[5]),
    ("add2", &[], &[2]),
    ("add9", &[], &[2]),
    ("add11", &[], &[5]),
    ("b5", &[7], &[6]),
    ("#5", &[7], &[8]),
    ("b9", &[2], &[1]),
    ("#9", &[2], &[3]),
    ("#11", &[5], &[6]),
    ("b13", &[9], &[8]),
];

/// The pitch class of the note that a text begins with, and the rest of it.
fn note(text: &str) -> Option<(u8, &str)> {
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    let (natural, rest) = ("c d ef g a b".find(letter.to_ascii_lowercase())? as u8, &text[1..]);
    let sharp = rest.strip_prefix('#').map(|rest| ((natural + 1) % 12, rest));
    sharp.or(rest.strip_prefix('b').map(|rest| ((natural + 11) % 12, rest))).or(Some((natural, rest)))
}

/// A bit for each pitch class of a chord, from C. `none` has none.
pub fn tones(symbol: &str) -> Option<u16> {
    if symbol.eq_ignore_ascii_case("none") {
        return Some(0);
    }
    let symbol = symbol.replace('♯', "#").replace('♭', "b").replace("6/9", "69").replace(['(', ')'], "");
    let (chord, bass) = match symbol.split_once('/') {
        Some((chord, bass)) => (chord, 1 << note(bass).filter(|(_, rest)| rest.is_empty())?.0),
        None => (&*symbol, 0),
    };
    let (root, rest) = note(chord)?;
    let bits = |steps: &[u8]| steps.iter().fold(0_u16, |bits, step| bits | 1 << ((root + step) % 12));
    let (mut tones, mut rest) = KINDS.iter().find_map(|(spellings, steps)| {
        spellings.iter().find_map(|spelling| Some((bits(steps), rest.strip_prefix(spelling)?)))
    })?;
    while !rest.is_empty() {
        let (text, lost, added) = CHANGES.iter().find(|(text, ..)| rest.starts_with(text))?;
        (tones, rest) = (tones & !bits(lost) | bits(added), &rest[text.len()..]);
    }
    Some(tones | bass)
}

pub fn unknown(span: &Span) -> Problem {
    Problem::new(span, "this is not a chord")
        .help("write one such as `C`, `F#m7`, `Bbmaj7`, `Gsus4` or `D/F#`, or `none`")
}

#[cfg(test)]
mod tests {
    #[test]
    fn symbols_are_spelt_out() {
        let classes = |symbol| super::tones(symbol).map(|it| (0..12).filter(|n| it >> n & 1 == 1).collect::<Vec<_>>());
        for (symbol, expected) in [
            ("Am7", &[0, 4, 7, 9][..]),
            ("Bb", &[2, 5, 10]),
            ("F#m7(b5)", &[0, 4, 6, 9]),
            ("Cmaj7/D", &[0, 2, 4, 7, 11]),
            ("G7sus4", &[0, 2, 5, 7]),
            ("E5", &[4, 11]),
            ("E♭dim7", &[0, 3, 6, 9]),
        ] {
            assert_eq!(classes(symbol).as_deref(), Some(expected), "{symbol}");
        }
        assert_eq!(["", "H", "Amm", "C/", "é", "change"].map(super::tones), [None; 6]);
    }
}
