//! Cuts a line into tokens, taking what word processors and DAWs make of spaces, quotes and signs as meant.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while1};
use nom::character::complete::{char, digit0, digit1, one_of, satisfy};
use nom::combinator::{not, recognize, value, verify};
use nom::multi::many0_count;
use nom::sequence::{delimited, terminated};
use nom::{IResult, Parser};

use crate::limits::MAX_LINE;
use crate::report::{Problem, Result, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Quoted,
    Number,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without its quotes, and a sign in its plain spelling.
    pub text: &'a str,
    pub span: Span,
}

const DOUBLE_QUOTES: &str = "\"“”„‟«»＂";
const SINGLE_QUOTES: &str = "'‘’‚";
const MINUS_SIGNS: &str = "-−–—‐‑‒－";
const SIGNS: [(&str, &str); 30] = [
    ("==", "=="),
    ("!=", "!="),
    ("<>", "!="),
    ("≠", "!="),
    ("<=", "<="),
    ("≤", "<="),
    (">=", ">="),
    ("≥", ">="),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("..", ".."),
    ("…", ".."),
    ("=", "="),
    ("<", "<"),
    (">", ">"),
    ("+", "+"),
    ("*", "*"),
    ("×", "*"),
    ("/", "/"),
    ("÷", "/"),
    ("%", "%"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    (",", ","),
    (";", ";"),
    (":", ":"),
    ("#", "#"),
];

/// The units of time, each with its spellings.
pub const UNITS: [&[&str]; 4] = [
    &["beat", "beats"],
    &["bar", "bars"],
    &["ms", "millisecond", "milliseconds"],
    &["s", "sec", "secs", "second", "seconds"],
];

/// Spaces, and the invisible characters that files pick up.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '♭' | '♯' | '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}')
}

type Lexed<'a, T> = IResult<&'a str, T, ()>;

/// Letters and digits, with dots inside as in `location.cave` and sharps as in `F#`.
fn word(input: &str) -> Lexed<'_, &str> {
    let more = alt((take_while1(|c| is_letter(c) || c == '#'), recognize((char('.'), satisfy(is_letter)))));
    recognize((satisfy(is_letter), many0_count(more))).parse(input)
}

/// Digits that are not the start of a name such as `2nd`. A unit may follow with no space.
fn number(input: &str) -> Lexed<'_, &str> {
    let digits = alt((recognize((digit0, char('.'), digit1)), digit1));
    let is_unit = |word: &str| UNITS.iter().flat_map(|unit| *unit).any(|unit| unit.eq_ignore_ascii_case(word));
    terminated(digits, not(verify(word, |word: &str| !is_unit(word)))).parse(input)
}

fn quoted<'a>(marks: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = ()> {
    delimited(one_of(marks), take_till(move |c| marks.contains(c)), one_of(marks))
}

fn sign(input: &str) -> Lexed<'_, &str> {
    let listed = SIGNS.iter().find_map(|(written, plain)| value(*plain, tag::<_, _, ()>(*written)).parse(input).ok());
    listed.map_or_else(|| value("-", one_of(MINUS_SIGNS)).parse(input), Ok)
}

fn token(input: &str) -> Lexed<'_, (Kind, &str)> {
    alt((
        number.map(|text| (Kind::Number, text)),
        word.map(|text| (Kind::Word, text)),
        quoted(DOUBLE_QUOTES).or(quoted(SINGLE_QUOTES)).map(|text| (Kind::Quoted, text)),
        sign.map(|text| (Kind::Sign, text)),
    ))
    .parse(input)
}

/// The tokens before any comment.
pub fn lex(line: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start_matches(is_blank);
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let start = line.len() - rest.len();
        let (after, (kind, text)) = token(rest).map_err(|_| stray(first, start..start + first.len_utf8()))?;
        let span = start..line.len() - after.len();
        if span.end > MAX_LINE {
            let problem = Problem::new(&span, format!("this line is longer than the limit of {MAX_LINE} bytes"));
            return Err(problem.help("put its statements on several lines"));
        }
        tokens.push(Token { kind, text, span });
        rest = after.trim_start_matches(is_blank);
    }
    Ok(tokens)
}

fn stray(c: char, span: Span) -> Problem {
    if DOUBLE_QUOTES.contains(c) || SINGLE_QUOTES.contains(c) {
        return Problem::new(&span, "this quote is never closed").help("a name in quotes ends on the same line");
    }
    let problem = Problem::new(&span, format!("`{}` has no meaning here", c.escape_debug()));
    problem.help(match c {
        '{' | '}' => "a block ends with a word: `endif`, `loop end`, `endwhen`, `endevery` or `endon`",
        '&' | '|' => "join conditions with `and` or `or`",
        '.' => "a place is written `9:1`, a range `2..4` and a fraction `1.5`",
        '\u{fffd}' => "the text is in an unknown encoding; save it as UTF-8",
        _ => "put a name that holds it in quotes; a comment starts with `//`",
    })
}
