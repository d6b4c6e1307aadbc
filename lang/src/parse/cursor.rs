//! Steps through the tokens of one line.

use crate::lex::{Kind, Token, lex};
use crate::report::{Problem, Result, Span};
use crate::syntax::Word;

/// Words that end the statement before them, as `;` does.
const CLOSERS: [&str; 8] = ["else", "elseif", "elif", "endif", "endloop", "endwhen", "endevery", "endon"];

pub struct Cursor<'a> {
    line: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    /// Brackets now open.
    pub depth: usize,
    /// Values so far in this expression.
    pub terms: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Result<Self> {
        Ok(Self { line, tokens: lex(line)?, next: 0, depth: 0, terms: 0 })
    }

    pub fn peek(&self, ahead: usize) -> Option<&Token<'a>> {
        self.tokens.get(self.next + ahead)
    }

    pub fn advance(&mut self) {
        self.next += 1;
    }

    /// Whether the token so far ahead is this word or sign.
    pub fn sees_at(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).is_some_and(|token| token.kind != Kind::Quoted && token.text.eq_ignore_ascii_case(text))
    }

    pub fn sees(&self, text: &str) -> bool {
        self.sees_at(0, text)
    }

    pub fn sees_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.sees(text))
    }

    pub fn sees_kind(&self, kind: Kind) -> bool {
        self.peek(0).is_some_and(|token| token.kind == kind)
    }

    pub fn take(&mut self, text: &str) -> bool {
        self.take_any(&[text])
    }

    pub fn take_any(&mut self, texts: &[&str]) -> bool {
        let seen = self.sees_any(texts);
        self.next += usize::from(seen);
        seen
    }

    /// The meaning of the next token, if `table` gives it one.
    pub fn take_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(text, _)| self.take(text)).map(|(_, meaning)| *meaning)
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"), &[text])) }
    }

    /// `parse`, if this word comes first.
    pub fn after<T>(&mut self, word: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.take(word) { parse(self).map(Some) } else { Ok(None) }
    }

    pub fn at_statement_end(&self) -> bool {
        self.peek(0).is_none() || self.sees(";") || self.sees_any(&CLOSERS)
    }

    /// The next token, or else the last one.
    pub fn here(&self) -> Span {
        self.peek(0).or(self.tokens.last()).map_or(0..0, |token| token.span.clone())
    }

    /// From the start of `first` to the end of the last token taken.
    pub fn since(&self, first: &Span) -> Span {
        first.start..self.tokens[..self.next].last().map_or(first.end, |token| token.span.end.max(first.start))
    }

    pub fn text(&self, span: &Span) -> &'a str {
        &self.line[span.clone()]
    }

    /// Whether no space lies before the token so far ahead.
    pub fn touches(&self, ahead: usize) -> bool {
        let before = (self.next + ahead).checked_sub(1).and_then(|index| self.tokens.get(index));
        before.zip(self.peek(ahead)).is_some_and(|(before, token)| before.span.end == token.span.start)
    }

    /// Says what should have come next. `words` are what the next token may be a slip for.
    pub fn expected(&self, what: &str, words: &[&str]) -> Problem {
        if let Some(problem) = self.decimal_comma() {
            return problem;
        }
        match self.peek(0) {
            None => Problem::new(&self.here(), format!("expected {what} after this")),
            Some(token) => {
                let found = &self.line[token.span.clone()];
                let problem = Problem::new(&token.span, format!("expected {what}, but found `{found}`"));
                if token.kind == Kind::Word { problem.suggesting(found, words.iter().copied()) } else { problem }
            }
        }
    }

    /// Names a comma that stands, unwanted, between digits.
    pub fn decimal_comma(&self) -> Option<Problem> {
        let (whole, fraction) = (self.tokens[..self.next].last()?, self.peek(1)?);
        let between_digits = whole.kind == Kind::Number && fraction.kind == Kind::Number;
        (between_digits && self.sees(",") && self.touches(0) && self.touches(1)).then(|| {
            let (span, whole, fraction) = (whole.span.start..fraction.span.end, whole.text, fraction.text);
            let grouped = if fraction.len() == 3 { format!(", or `{whole}{fraction}`") } else { String::new() };
            Problem::new(&span, format!("`{whole},{fraction}` has a decimal comma"))
                .help(format!("write `{whole}.{fraction}` with a point{grouped}"))
        })
    }

    /// One word, or anything in quotes.
    pub fn word(&mut self, what: &str) -> Result<Word<'a>> {
        let token = self.peek(0).filter(|token| token.kind != Kind::Sign).ok_or_else(|| self.expected(what, &[]))?;
        let word = Word { text: token.text, span: token.span.clone(), quoted: token.kind == Kind::Quoted };
        if word.text.is_empty() {
            return Err(Problem::new(&word.span, "a name cannot be empty"));
        }
        self.advance();
        Ok(word)
    }

    /// A name where no sum can stand, so that `boss-2` and `8bars` need no quotes.
    pub fn name(&mut self, what: &str) -> Result<Word<'a>> {
        let mut word = self.word(what)?;
        let joins = |token: &Token| matches!(token.kind, Kind::Word | Kind::Number);
        while !word.quoted && self.touches(0) {
            let dash = usize::from(self.sees("-") || self.sees("/"));
            if !self.touches(dash) || !self.peek(dash).is_some_and(joins) {
                break;
            }
            self.next += dash + 1;
            word.span = self.since(&word.span);
            word.text = &self.line[word.span.clone()];
        }
        Ok(word)
    }

    /// A whole number within `range`.
    pub fn integer(&mut self, what: &str, range: std::ops::RangeInclusive<i64>) -> Result<i64> {
        let token = self.peek(0).filter(|token| token.kind == Kind::Number).ok_or_else(|| self.expected(what, &[]))?;
        let number = token.text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            Problem::new(&token.span, format!("{what} is a whole number from {} to {}", range.start(), range.end()))
        })?;
        self.advance();
        Ok(number)
    }
}
