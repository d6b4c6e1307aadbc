//! The other Unicode form of a bank's names: an accent as part of its letter, or after it as a Mac writes file names.
//!
//! Each form has its own hash, which banks, saves and games have stored. So both are taken to the one that a bank holds.

use std::collections::HashMap;

use dalsegno_format::bank::Bank;
use dalsegno_format::name::NameId;

use crate::words::Kind;

/// A letter, a mark and the two as one, at 21 bits each and in rising order.
static COMPOSITIONS: &[u64] = include!(concat!(env!("OUT_DIR"), "/compositions.rs"));

// A Korean syllable is one of 19 consonants, one of 21 vowels, and none or one of 27 endings.
const SYLLABLES: u32 = 0xac00;
const CONSONANTS: u32 = 0x1100;
const VOWELS: u32 = 0x1161;
const NO_ENDING: u32 = 0x11a7;

/// The hash that a bank holds, by that of either form. Names with one form are left out.
#[derive(Default)]
pub struct Spellings(HashMap<NameId, NameId>);

impl Spellings {
    /// Those of one bank.
    pub fn of(bank: &Bank) -> Self {
        let mut spellings = Self::default();

        Kind::all_names(bank).for_each(|(_, name)| spellings.add(name.text()));
        bank.samples.iter().for_each(|sample| spellings.add(&sample.name));
        spellings.add(bank.about.name.text());
        spellings
    }

    fn add(&mut self, name: &str) {
        if name.is_ascii() {
            return;
        }
        let (own, apart) = (NameId::of(name), decomposed(name));
        for other in [NameId::of(&composed(&apart)), NameId::of(&apart)].into_iter().filter(|other| *other != own) {
            // A bank that has both forms as two names keeps them apart.
            self.0.insert(own, own);
            if self.get(other).is_none() {
                self.0.insert(other, own);
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The hash that the bank holds for a name that has two forms.
    pub fn get(&self, id: NameId) -> Option<NameId> {
        self.0.get(&id).copied()
    }
}

fn composed(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        let whole = text.chars().next_back().and_then(|last| char::from_u32(join(last.into(), letter.into())?));
        if whole.is_some() {
            text.pop();
        }
        text.push(whole.unwrap_or(letter));
    }
    text
}

fn decomposed(name: &str) -> String {
    let mut text = String::new();
    for mut letter in name.chars() {
        let start = text.len();
        while let Some([Some(first), Some(last)]) = split(letter.into()).map(|parts| parts.map(char::from_u32)) {
            text.insert(start, last);
            letter = first;
        }
        text.insert(start, letter);
    }
    text
}

fn join(first: u32, last: u32) -> Option<u32> {
    let syllable = first.wrapping_sub(SYLLABLES);
    match (first.wrapping_sub(CONSONANTS), last.wrapping_sub(VOWELS), last.wrapping_sub(NO_ENDING)) {
        (consonant @ ..19, vowel @ ..21, _) => Some(SYLLABLES + (consonant * 21 + vowel) * 28),
        (_, _, ending @ 1..28) if syllable < 19 * 21 * 28 && syllable.is_multiple_of(28) => Some(first + ending),
        _ => {
            let pair = u64::from(first) << 21 | u64::from(last);
            let entry = COMPOSITIONS.get(COMPOSITIONS.partition_point(|entry| entry >> 21 < pair))?;
            (entry >> 21 == pair).then(|| field(*entry, 0))
        }
    }
}

fn split(letter: u32) -> Option<[u32; 2]> {
    let syllable = letter.wrapping_sub(SYLLABLES);
    match syllable % 28 {
        0 if syllable < 19 * 21 * 28 => Some([CONSONANTS + syllable / (21 * 28), VOWELS + syllable / 28 % 21]),
        ending if syllable < 19 * 21 * 28 => Some([letter - ending, NO_ENDING + ending]),
        _ if letter < 0xc0 => None,
        _ => COMPOSITIONS.iter().find(|entry| field(**entry, 0) == letter).map(|&it| [field(it, 2), field(it, 1)]),
    }
}

fn field(entry: u64, place: u32) -> u32 {
    (entry >> (21 * place)) as u32 & 0x1f_ffff
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    #[test]
    fn every_composed_letter_goes_to_its_parts_and_back() {
        let mut count = 0;
        for whole in (' '..'\u{20000}').map(String::from).filter(|letter| unicode_normalization::is_nfc(letter)) {
            let apart: String = whole.nfd().collect();
            if apart != whole {
                assert_eq!((decomposed(&whole), composed(&apart)), (apart, whole));
                count += 1;
            }
        }
        assert!(count > 11_172 + 900, "{count}");
    }
}
