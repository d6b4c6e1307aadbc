//! The words of one line, and the numbers, lengths and choices that they spell.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use dalsegno_format::bank::{Duration, TimeUnit};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;

use crate::arguments::exact_duration;

/// A mistake at some bytes of a timeline.
#[derive(Clone, Debug)]
pub struct Problem {
    /// What is wrong.
    pub text: String,
    /// Where.
    pub span: Range<usize>,
    /// What to do about it.
    pub help: Option<Help>,
}

/// What to do about a [`Problem`].
#[derive(Clone, Debug)]
pub enum Help {
    /// This.
    Advice(String),
    /// What was typed, and what could have been.
    Choices(String, Vec<String>),
}

impl Problem {
    /// One with no help.
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { text: text.into(), span, help: None }
    }

    /// Adds advice.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(Help::Advice(help.into())), ..self }
    }

    /// Adds what could have stood in place of `typed`.
    pub fn suggesting<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { help: Some(Help::Choices(typed.to_owned(), known.into_iter().map(str::to_owned).collect())), ..self }
    }
}

/// One word of a line.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// Without its quotes and escapes.
    pub text: Cow<'a, str>,
    /// A quoted word is always a name.
    pub quoted: bool,
    /// Where it lies.
    pub span: Range<usize>,
}

impl<'a> From<&'a str> for Word<'a> {
    fn from(text: &'a str) -> Self {
        Self { text: text.into(), quoted: false, span: 0..0 }
    }
}

impl Word<'_> {
    /// A problem with this word.
    pub fn problem(&self, text: impl Into<String>) -> Problem {
        Problem::new(self.span.clone(), text)
    }

    pub(super) fn is(&self, keyword: &str) -> bool {
        !self.quoted && self.text.eq_ignore_ascii_case(keyword)
    }

    /// The hash, if the word is `#` and sixteen hex digits.
    pub fn hash(&self) -> Option<NameId> {
        let digits = self.text.strip_prefix('#').filter(|digits| !self.quoted && digits.len() == 16)?;
        u64::from_str_radix(digits, 16).ok().map(NameId)
    }

    /// The name that it spells.
    pub fn id(&self) -> NameId {
        self.hash().unwrap_or_else(|| NameId::of(&self.text))
    }

    /// Part of a word that is not quoted.
    pub(super) fn slice(&self, range: Range<usize>) -> Word<'static> {
        let span = self.span.start + range.start..self.span.start + range.end;
        Word { text: self.text[range].to_owned().into(), quoted: false, span }
    }
}

/// The words of a line that have not been taken.
pub struct Line<'a> {
    rest: VecDeque<Word<'a>>,
    /// Where the last word that was taken lies.
    last: Range<usize>,
    end: usize,
}

impl<'a> Line<'a> {
    /// Splits the part `line` of `text`. Spans count from the start of `text`.
    pub fn split(text: &'a str, line: Range<usize>) -> Result<Self, Problem> {
        let is_gap = |c: char| c.is_whitespace() || matches!(c, '=' | '\u{feff}' | '\u{1a}');
        let (mut words, mut rest) = (VecDeque::new(), text[line.clone()].trim_start_matches(is_gap));
        while !rest.is_empty() && !rest.starts_with("//") {
            let start = line.end - rest.len();
            let (word, length, quoted) = if let Some(inside) = rest.strip_prefix('"') {
                let close =
                    inside.find('"').ok_or_else(|| Problem::new(start..line.end, "this quote is not closed"))?;
                (unescape(&inside[..close]), close + 2, true)
            } else {
                let word = &rest[..rest.find(|c| is_gap(c) || c == '"').unwrap_or(rest.len())];
                let word = &word[..word.find("//").unwrap_or(word.len())];
                (word.trim_end_matches([',', ';']).into(), word.len(), false)
            };
            if quoted || !word.is_empty() {
                words.push_back(Word { text: word, quoted, span: start..start + length });
            }
            rest = rest[length..].trim_start_matches(is_gap);
        }
        Ok(Self { rest: words, last: line.start..line.start, end: line.end })
    }

    /// From the next word to the end of the line.
    pub fn span(&self) -> Range<usize> {
        self.peek().map_or(self.end, |word| word.span.start)..self.end
    }

    /// Whether all have been taken.
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn peek(&self) -> Option<&Word<'a>> {
        self.rest.front()
    }

    /// Takes the next word, which is to be `what`.
    pub fn word(&mut self, what: &str) -> Result<Word<'a>, Problem> {
        let missing = || Problem::new(self.last.clone(), format!("expected {what} after this"));
        let word = self.rest.pop_front().ok_or_else(missing)?;
        self.last = word.span.clone();
        Ok(word)
    }

    /// Takes the next word if it is this keyword.
    pub fn take(&mut self, keyword: &str) -> bool {
        self.peek().is_some_and(|word| word.is(keyword)) && self.word(keyword).is_ok()
    }

    /// Fails if any word is left.
    pub fn finish(&mut self) -> Result<(), Problem> {
        let Some(word) = self.peek() else { return Ok(()) };
        let help = "a line holds one call; a name with spaces goes in quotes, and a comment begins with `//`";
        Err(word.problem(format!("unexpected `{}`", word.text)).with_help(help))
    }

    pub(super) fn one_of<'k, T>(
        &mut self,
        noun: &str,
        choices: impl IntoIterator<Item = (&'k str, T)> + Clone,
    ) -> Result<T, Problem> {
        let word = self.word(&format!("a {noun}"))?;
        let chosen = choices.clone().into_iter().find(|(name, _)| word.text.eq_ignore_ascii_case(name));
        chosen.map(|(_, value)| value).ok_or_else(|| {
            let problem = word.problem(format!("unknown {noun} `{}`", word.text));
            problem.suggesting(&word.text, choices.into_iter().map(|(name, _)| name))
        })
    }

    /// The next of the keywords that may follow a call, in any order, or `None` at the line's end.
    pub(super) fn clause(&mut self, keywords: &[&'static str]) -> Result<Option<&'static str>, Problem> {
        if self.is_empty() {
            return Ok(None);
        }
        self.one_of("word", keywords.iter().map(|&keyword| (keyword, keyword))).map(Some)
    }

    pub(super) fn integer<T>(&mut self, what: &str, limits: RangeInclusive<T>) -> Result<T, Problem>
    where
        T: FromStr + PartialOrd + Display,
    {
        let word = self.word(what)?;
        word.text.parse().ok().filter(|value| limits.contains(value)).ok_or_else(|| {
            word.problem(format!("{what} must be a whole number from {} to {}", limits.start(), limits.end()))
        })
    }

    pub(super) fn float(&mut self, what: &str) -> Result<f32, Problem> {
        let word = self.word(what)?;
        let value = word.text.parse().ok().filter(|value: &f32| value.is_finite());
        value.ok_or_else(|| word.problem(format!("expected {what}, a number such as `-1.5`")))
    }

    /// How many of the next words are numbers.
    pub(super) fn count_numbers(&self) -> usize {
        self.rest.iter().take_while(|word| word.text.parse::<f32>().is_ok()).count()
    }

    pub(super) fn vector(&mut self) -> Result<[f32; 3], Problem> {
        Ok([self.float("x")?, self.float("y")?, self.float("z")?])
    }

    /// Such as `1.5 s`, `200ms` or `1/3 beat`. With no unit it is seconds, as a line's time is.
    pub(super) fn duration(&mut self) -> Result<Duration, Problem> {
        const BEATS: (TimeUnit, u64) = (TimeUnit::Musical(Unit::Beat), 1);
        const BARS: (TimeUnit, u64) = (TimeUnit::Musical(Unit::Bar), 1);
        const SECONDS: (TimeUnit, u64) = (TimeUnit::Seconds, 1);
        const UNITS: [(&str, (TimeUnit, u64)); 8] = [
            ("beat", BEATS),
            ("beats", BEATS),
            ("bar", BARS),
            ("bars", BARS),
            ("s", SECONDS),
            ("second", SECONDS),
            ("seconds", SECONDS),
            ("ms", (TimeUnit::Seconds, 1000)),
        ];
        let word = self.word("a length, such as `2 s` or `1 bar`")?;
        let (number, attached) = word.text.split_at(word.text.trim_end_matches(char::is_alphabetic).len());
        let unit = match attached {
            "" => UNITS.into_iter().find(|(name, _)| self.take(name)).or(Some(("s", SECONDS))),
            _ => UNITS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(attached)),
        };
        let exact = unit.zip(fraction(number)).and_then(|((_, (unit, parts)), (numerator, denominator))| {
            let denominator = denominator.checked_mul(parts).filter(|&denominator| denominator > 0)?;
            let millionths = || (numerator as f64 / denominator as f64 * 1e6).round() as u64;
            exact_duration(numerator, denominator, unit).or_else(|| exact_duration(millionths(), 1_000_000, unit))
        });
        exact.ok_or_else(|| word.problem("expected a length, such as `1.5 s`, `200 ms`, `1/2 beat` or `2 bars`"))
    }
}

/// What [`Line::duration`] reads back exactly.
pub(super) fn show_duration(Duration { numerator, denominator, unit }: Duration) -> String {
    let unit = match unit {
        TimeUnit::Musical(Unit::Beat) => "beat",
        TimeUnit::Musical(Unit::Bar) => "bar",
        TimeUnit::Seconds => "",
    };
    if 1_000_000_i32.checked_rem(denominator) == Some(0) {
        format!("{} {unit}s", f64::from(numerator) / f64::from(denominator))
    } else {
        format!("{numerator}/{denominator} {unit}s")
    }
}

/// `3`, `1.25` or `1/3` as a numerator and a denominator.
pub(super) fn fraction(number: &str) -> Option<(u64, u64)> {
    if let Some((numerator, denominator)) = number.split_once('/') {
        return Some((numerator.parse().ok()?, denominator.parse().ok()?));
    }
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    let decimals = decimals.get(..9).unwrap_or(decimals);
    Some((format!("{whole}{decimals}").parse().ok()?, 10_u64.pow(decimals.len() as u32)))
}

/// A name as one word of a line.
pub fn quoted(name: &str) -> String {
    // These could be taken for part of the line where a name stands.
    const KEYWORDS: [&str; 19] = [
        "data",
        "pcm",
        "as",
        "gain",
        "pitch",
        "pan",
        "lowpass",
        "from",
        "loop",
        "once",
        "next",
        "with",
        "on",
        "via",
        "fade",
        "at",
        "in",
        "same",
        "beginning",
    ];
    // Outside the Latin, Greek and Cyrillic letters lie forms that a reader tidies into others.
    let is_letter = |c: char| c.is_alphanumeric() && matches!(c, ..'\u{2b0}' | '\u{386}'..'\u{483}');
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
    if !name.is_empty() && !is_keyword && name.chars().all(|c| is_letter(c) || c == '_') {
        return name.to_owned();
    }
    let is_plain = |c: char| is_letter(c) || ((' '..='~').contains(&c) && c != '"' && c != '\\');
    let escaped = name.chars().map(|c| if is_plain(c) { c.to_string() } else { c.escape_unicode().to_string() });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Only `\u{22}` and its like are escapes, so that a Windows path can be typed as it is.
fn unescape(quoted: &str) -> Cow<'_, str> {
    let mut pieces = quoted.split("\\u{");
    let first = Cow::Borrowed(pieces.next().unwrap_or_default());
    pieces.fold(first, |mut text, piece| {
        let letter = |(digits, rest)| Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest));
        match piece.split_once('}').and_then(letter) {
            Some((letter, rest)) => text.to_mut().extend([letter].into_iter().chain(str::chars(rest))),
            None => text.to_mut().extend(["\\u{", piece]),
        }
        text
    })
}

/// The word that [`Line::one_of`] reads as `value`.
pub(super) fn word_for<T: PartialEq>(value: T, choices: &[(&'static str, T)]) -> &'static str {
    choices.iter().find(|(_, choice)| *choice == value).map_or("", |(word, _)| word)
}
