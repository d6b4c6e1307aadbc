//! Expressions, and the names, times and grids that statements take.

use dalsegno_format::bank::Binary;
use dalsegno_format::time::Unit;

use super::cursor::Cursor;
use crate::lex::{Kind, UNITS};
use crate::limits::{MAX_NESTING, MAX_TERMS};
use crate::report::{Problem, Result, Span};
use crate::syntax::{Expr, Grid, Named, Term, Time, TimeWord, Word};

pub const FUNCTIONS: [&str; 7] = ["min", "max", "abs", "random", "pick", "count", "playing"];

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;

/// Each operator, and how tightly it binds.
const OPERATORS: [(&str, Binary, u8); 14] = [
    ("or", Binary::Or, 1),
    ("and", Binary::And, 2),
    ("==", Binary::Equal, COMPARISON),
    ("=", Binary::Equal, COMPARISON),
    ("!=", Binary::NotEqual, COMPARISON),
    ("<", Binary::Less, COMPARISON),
    ("<=", Binary::LessOrEqual, COMPARISON),
    (">", Binary::Greater, COMPARISON),
    (">=", Binary::GreaterOrEqual, COMPARISON),
    ("+", Binary::Add, 5),
    ("-", Binary::Subtract, 5),
    ("*", Binary::Multiply, 6),
    ("/", Binary::Divide, 6),
    ("%", Binary::Remainder, 6),
];

impl<'a> Cursor<'a> {
    pub fn expression(&mut self) -> Result<Expr<'a>> {
        self.terms = 0;
        self.binding(0)
    }

    /// An expression whose operators all bind at least this tightly.
    fn binding(&mut self, least: u8) -> Result<Expr<'a>> {
        let start = self.here();
        let mut left = self.operand()?;
        let mut compared = false;
        while let Some(&(_, op, level)) = OPERATORS.iter().find(|(text, _, level)| *level >= least && self.sees(text)) {
            if compared && level == COMPARISON {
                let problem = Problem::new(&self.here(), "comparisons cannot be chained");
                return Err(problem.help("join them with `and`, as in `1 < x and x < 5`"));
            }
            compared = level == COMPARISON;
            self.advance();
            let term = Term::Binary(op, Box::new([left, self.binding(level + 1)?]));
            left = Expr { span: self.since(&start), term };
        }
        Ok(left)
    }

    fn nested(&mut self, least: u8) -> Result<Expr<'a>> {
        if self.depth == MAX_NESTING {
            let problem = Problem::new(&self.here(), format!("this is nested deeper than the limit of {MAX_NESTING}"));
            return Err(problem.help("compute a part of it first, with `var`"));
        }
        self.depth += 1;
        let inner = self.binding(least);
        self.depth -= 1;
        inner
    }

    fn enclosed(&mut self, closer: &str) -> Result<Expr<'a>> {
        let inner = self.nested(0)?;
        self.expect(closer).map(|()| inner)
    }

    fn operand(&mut self) -> Result<Expr<'a>> {
        let start = self.here();
        let term = if self.take("not") {
            Term::Not(Box::new(self.nested(NOT)?))
        } else if self.take("-") {
            let zero = Expr { span: start.clone(), term: Term::Number(0, 1) };
            match self.nested(SIGN)? {
                Expr { term: Term::Number(numerator, denominator), .. } => Term::Number(-numerator, denominator),
                inner => Term::Binary(Binary::Subtract, Box::new([zero, inner])),
            }
        } else if self.take("+") {
            self.nested(SIGN)?.term
        } else if self.take("(") {
            self.enclosed(")")?.term
        } else {
            self.value(&start)?
        };
        Ok(Expr { span: self.since(&start), term })
    }

    fn value(&mut self, start: &Span) -> Result<Term<'a>> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            let problem = Problem::new(start, format!("this expression has more than the limit of {MAX_TERMS} values"));
            return Err(problem.help("compute a part of it first, with `var`"));
        }
        if self.at_statement_end() || self.sees_any(&["then", "do", "and", "or"]) {
            return Err(self.expected("a value", &[]));
        }
        let is_number = self.sees_kind(Kind::Number);
        let word = self.word("a value")?;
        if is_number {
            return number(&word);
        }
        if word.is("pick") || !self.take("(") {
            return self.element(word).map(Term::Name);
        }
        let term = if word.is("count") {
            Term::Count(self.named("a list or a sound")?)
        } else if word.is("playing") {
            Term::Playing(self.named("a sound, sequence or player")?)
        } else if word.is("abs") {
            Term::Abs(Box::new(self.nested(0)?))
        } else if word.is("random") {
            Term::Random(Box::new([self.enclosed(",")?, self.nested(0)?]))
        } else if word.is("min") || word.is("max") {
            let op = if word.is("min") { Binary::Min } else { Binary::Max };
            let mut term = Term::Binary(op, Box::new([self.enclosed(",")?, self.nested(0)?]));
            while self.take(",") {
                term = Term::Binary(op, Box::new([Expr { span: self.since(start), term }, self.nested(0)?]));
            }
            term
        } else {
            let x = self.nested(0)?;
            if self.sees(",") && crate::suggest(word.text, FUNCTIONS).is_some() {
                let problem = Problem::new(&word.span, format!("there is no function called `{}`", word.text));
                return Err(problem.suggesting(word.text, FUNCTIONS));
            }
            Term::Curve(word, Box::new(x))
        };
        self.expect(")").map(|()| term)
    }

    /// What `word` begins: `word[i]`, `pick(list)`, or only itself.
    fn element(&mut self, word: Word<'a>) -> Result<Named<'a>> {
        if word.is("pick") && self.take("(") {
            let list = self.name("a list")?;
            self.expect(")").map(|()| Named::From(list, None))
        } else if self.take("[") {
            Ok(Named::From(word, Some(Box::new(self.enclosed("]")?))))
        } else {
            Ok(Named::Literal(word))
        }
    }

    /// A name, or a list's element in its place.
    pub fn named(&mut self, what: &str) -> Result<Named<'a>> {
        let word = self.name(what)?;
        self.element(word)
    }

    /// Three plain values, as in `3 0 -5`, or three expressions with commas between them.
    pub fn point(&mut self) -> Result<[Expr<'a>; 3]> {
        let (mut depth, mut has_commas) = (0, false);
        for ahead in (0..).take_while(|ahead| self.peek(*ahead).is_some() && !self.sees_at(*ahead, ";")) {
            depth += i32::from(self.sees_at(ahead, "(")) - i32::from(self.sees_at(ahead, ")"));
            has_commas |= depth == 0 && self.sees_at(ahead, ",");
        }
        let help = "a place is three values, as in `3 0 -5`, or three sums with commas, as in `x * 2, 0, -5`";
        let mut next = |is_first: bool| {
            if has_commas && !is_first {
                self.expect(",").map_err(|problem| problem.help(help))?;
            }
            if self.at_statement_end() || self.sees_any(&["over", "*", "/"]) {
                return Err(self.expected("x, y and z", &[]).help(help));
            }
            if has_commas { self.expression() } else { self.operand() }
        };
        Ok([next(true)?, next(false)?, next(false)?])
    }

    pub fn time(&mut self) -> Result<Time<'a>> {
        let amount = self.expression()?;
        let units = [TimeWord::Musical(Unit::Beat), TimeWord::Musical(Unit::Bar), TimeWord::Milliseconds];
        match UNITS.iter().position(|spellings| self.take_any(spellings)) {
            Some(index) => Ok(Time { amount, unit: units.get(index).copied().unwrap_or(TimeWord::Seconds) }),
            None => Err(self.expected("a unit (`beats`, `bars`, `ms` or `s`)", &["beats", "bars", "ms", "seconds"])),
        }
    }

    pub fn grid(&mut self) -> Result<Grid<'a>> {
        if self.take("now") {
            return Ok(Grid::Now);
        } else if self.take("end") {
            return Ok(Grid::End);
        } else if self.take("marker") {
            let waits = self.sees("and") && self.sees_at(1, "wait");
            let named = !waits && !self.at_statement_end() && !self.sees_any(&["do", "via", "fade", "at"]);
            return Ok(Grid::Marker(if named { Some(self.name("a marker's name")?) } else { None }));
        }
        let counted = self.sees_kind(Kind::Number);
        let count = if counted { self.integer("a grid's count", 1..=u16::MAX.into())? as u16 } else { 1 };
        match [Unit::Beat, Unit::Bar].into_iter().zip(UNITS).find(|(_, spellings)| self.take_any(spellings)) {
            Some((unit, _)) => Ok(Grid::Every(count, unit)),
            None if self.sees("/") || self.sees_any(UNITS[2]) || self.sees_any(UNITS[3]) => {
                let problem = Problem::new(&self.here(), "a grid counts whole beats or bars");
                Err(problem.help("for other lengths, use `wait` in a handler"))
            }
            None if counted => Err(self.expected("`beats` or `bars`", &["beats", "bars"])),
            None => {
                let grids = "a grid (`now`, `beat`, `bar`, `N beats`, `N bars`, `marker` or `end`)";
                Err(self.expected(grids, &["now", "beat", "bar", "marker", "end"]))
            }
        }
    }
}

fn number<'a>(word: &Word) -> Result<Term<'a>> {
    let (whole, fraction) = word.text.split_once('.').unwrap_or((word.text, ""));
    let fraction = fraction.trim_end_matches('0');
    let parts = format!("0{whole}{fraction}").parse().ok().zip(10_i64.checked_pow(fraction.len() as u32));
    let problem = || Problem::new(&word.span, "this number has too many digits");
    parts.map(|(numerator, denominator)| Term::Number(numerator, denominator)).ok_or_else(problem)
}
