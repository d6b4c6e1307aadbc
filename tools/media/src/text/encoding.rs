//! Tells which encoding some bytes are in.
//!
//! chardetng decides wherever it can. The rules here cover only what it misreads: it knows neither Mac Roman nor
//! UTF-16, and one short name, which is all that many scripts hold beyond ASCII, is too little for its statistics.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, MACINTOSH, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Enough bytes to tell an encoding by.
const SAMPLE: usize = 1 << 16;

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => utf32(rest, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, rest @ ..] => utf32(rest, u32::from_be_bytes),
        _ => guess(bytes).decode(bytes).0,
    }
}

/// Like [`decode`], but obeys a leading tag such as `{@JP}`, by which MIDI text may name its encoding.
pub fn decode_field(bytes: &[u8]) -> Cow<'_, str> {
    let tagged = bytes.strip_prefix(b"{@").and_then(|rest| {
        let end = rest.iter().take(16).position(|&byte| byte == b'}')?;
        let encoding = match rest[..end].to_ascii_uppercase().as_slice() {
            b"JP" => SHIFT_JIS,
            b"LATIN" => WINDOWS_1252,
            label => Encoding::for_label_no_replacement(label)?,
        };
        Some(encoding.decode(&rest[end + 1..]).0)
    });
    tagged.unwrap_or_else(|| match Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(bare_utf16(bytes)) {
        Some(encoding) => encoding.decode(bytes).0,
        // What follows the NUL of a C string is often left-over memory.
        None => decode(bytes.split(|&byte| byte == 0).next().unwrap_or_default()),
    })
}

fn utf32(bytes: &[u8], word: fn([u8; 4]) -> u32) -> Cow<'_, str> {
    bytes.as_chunks().0.iter().map(|&four| char::from_u32(word(four)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    if let Some(encoding) = bare_utf16(bytes) {
        return encoding;
    }
    if Encoding::for_bom(bytes).is_some() || is_mostly_utf8(bytes) {
        return UTF_8;
    }
    // A statistical detector is poor on a dozen bytes, so the likely cases are told by rule first.
    if is_japanese(bytes) {
        return SHIFT_JIS;
    }
    let start = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(16);
    let sample = &bytes[start..bytes.len().min(start + SAMPLE)];
    if sample.windows(4).any(|run| run.iter().all(|byte| !byte.is_ascii())) {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, sample.len() < SAMPLE);
        detector.guess(None, Utf8Detection::Deny)
    } else if is_mac_roman(sample) {
        MACINTOSH
    } else {
        WINDOWS_1252
    }
}

/// UTF-16 with no byte order mark shows by the zero half of its ASCII letters.
fn bare_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = || bytes.as_chunks::<2>().0.iter().take(SAMPLE).filter(|pair| **pair != [0, 0]);
    let mostly = |half: usize| {
        let letters = pairs().filter(|pair| pair[half] == 0).count();
        letters >= 2 && letters * 2 > pairs().count()
    };
    if mostly(1) { Some(UTF_16LE) } else { mostly(0).then_some(UTF_16BE) }
}

/// One stray byte must not turn every accent of a UTF-8 file into two letters.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|letter| !letter.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good >= 4 * bad
}

/// Western accents often pair up with the next letter into a valid kanji, but then one that is rare or inside a word.
fn is_japanese(bytes: &[u8]) -> bool {
    let Some(text) = SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes) else { return false };
    let is_kana = |letter: char| ('\u{3041}'..='\u{30ff}').contains(&letter);
    if text.chars().filter(|&letter| is_kana(letter)).count() >= 2 {
        return true;
    }
    let touches_a_word = text.chars().zip(text.chars().skip(1)).any(|(a, b)| {
        (a.is_ascii_alphabetic() && b.is_alphabetic() && !b.is_ascii())
            || (b.is_ascii_alphabetic() && a.is_alphabetic() && !a.is_ascii())
    });
    let mut rest = bytes.iter();
    while let Some(lead) = rest.find(|byte| !byte.is_ascii()) {
        // Punctuation, kana and the common kanji.
        if !(0x81..=0x98).contains(lead) {
            return false;
        }
        rest.next();
    }
    !touches_a_word
}

/// The old Macintosh put lower-case accents where Windows has rare signs, and curly quotes where it has `ÒÓ`.
fn is_mac_roman(bytes: &[u8]) -> bool {
    let accent = |pair: &[u8]| matches!(pair, [b'a'..=b'z', 0x87..=0x8a | 0x8d..=0x90 | 0x9d | 0x9f]);
    let quote = |pair: &[u8]| matches!(pair, [b'a'..=b'z', 0xca | 0xd3 | 0xd5] | [b' ', 0xd0]);
    bytes.windows(2).any(|pair| accent(pair) || quote(pair))
}
