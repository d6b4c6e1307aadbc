//! Parses one line at a time. A one-line form comes out as a block with its closer.

mod action;
mod cursor;
mod expression;
mod run;

use std::collections::HashSet;

pub use cursor::Cursor;
use dalsegno_format::name::NameId;
pub use expression::FUNCTIONS;

pub use self::action::COMMANDS;
use crate::names::Names;
use crate::report::{Line, Problem, Result, Span};
use crate::syntax::{Action, Block, Grid, Kind, Place, Statement, Target, Term, TimeWord};

const CLOSERS: [(&str, &str, Block); 5] = [
    ("endif", "if", Block::If),
    ("endloop", "loop", Block::Loop),
    ("endwhen", "when", Block::When),
    ("endevery", "every", Block::Every),
    ("endon", "on", Block::OnStop),
];

pub struct Parser<'n> {
    names: &'n Names,
    /// A sound's script leaves out the parts.
    is_sound: bool,
    /// Those declared so far: one may be named like a parameter.
    variables: HashSet<NameId>,
}

/// A block that was opened on this line.
struct Open {
    block: Block,
    span: Span,
    one_line: bool,
    has_else: bool,
}

impl<'n> Parser<'n> {
    pub fn new(names: &'n Names, is_sound: bool) -> Self {
        Self { names, is_sound, variables: HashSet::new() }
    }

    fn is_declared(&self, name: NameId) -> bool {
        self.variables.contains(&name) || self.names.registers.has(name)
    }

    pub fn line<'a>(&mut self, line: Line<'a>) -> Result<Vec<Statement<'a>>> {
        if is_hash_comment(line) {
            let hash = line.text.find('#').unwrap_or(0);
            return Err(
                Problem::new(&(hash..hash + 1), "no command follows this `#`").help("a comment starts with `//`")
            );
        }
        let c = &mut Cursor::new(line.text)?;
        let mut statements = Vec::new();
        let tick = line.event.map(|(_, tick)| tick);
        let mut push = |span, kind| statements.push(Statement { line, span, tick, plain: false, kind });
        let mut open: Vec<Open> = Vec::new();
        loop {
            while c.take_any(&[";", "#"]) {}
            if c.peek(0).is_none() {
                break;
            }
            let start = c.here();
            c.terms = 0;
            let kind = self.statement(c)?;
            let span = c.since(&start);
            while let Some(ended) = open.pop_if(|top| top.one_line && ends_one_line_form(&kind, top)) {
                push(ended.span, Kind::Close(ended.block));
            }
            match (&kind, kind.opens(), open.last_mut()) {
                (Kind::At(_), _, Some(top)) if top.one_line => return Err(unfinished(&span)),
                (Kind::Close(Block::Loop), _, Some(top)) if top.one_line => return Err(unfinished(&span)),
                (Kind::Close(_), ..) => drop(open.pop()),
                (Kind::Else, _, Some(top)) => top.has_else = true,
                (_, Some(block), _) => {
                    let one_line = block != Block::Loop && c.peek(0).is_some() && !c.sees(";");
                    open.push(Open { block, span: span.clone(), one_line, has_else: false });
                }
                _ => {}
            }
            let leads_on = kind.opens().is_some_and(|block| block != Block::Loop)
                || matches!(kind, Kind::Else | Kind::ElseIf(_) | Kind::At(_));
            if !leads_on && !c.at_statement_end() {
                return Err(leftover(c, &kind));
            }
            push(span, kind);
        }
        while let Some(ended) = open.pop_if(|top| top.one_line) {
            push(ended.span, Kind::Close(ended.block));
        }
        match open.last() {
            Some(inner) if open.iter().any(|outer| outer.one_line) => Err(unfinished(&inner.span)),
            _ => Ok(statements),
        }
    }

    fn statement<'a>(&mut self, c: &mut Cursor<'a>) -> Result<Kind<'a>> {
        for (word, opener, block) in CLOSERS {
            let in_two_words = c.sees("end") && c.sees_at(1, opener) || c.sees(opener) && c.sees_at(1, "end");
            if c.take(word) {
                return Ok(Kind::Close(block));
            } else if in_two_words && (block == Block::Loop || c.sees("end")) {
                c.advance();
                c.advance();
                return Ok(Kind::Close(block));
            }
        }
        let condition = |c: &mut Cursor<'a>| c.expression().and_then(|condition| c.expect("then").map(|()| condition));
        Ok(if c.take("if") {
            Kind::If(condition(c)?)
        } else if c.take_any(&["elseif", "elif"]) {
            Kind::ElseIf(condition(c)?)
        } else if c.take("else") {
            c.after("if", condition)?.map_or(Kind::Else, Kind::ElseIf)
        } else if c.take("loop") {
            Kind::Loop(if c.at_statement_end() { None } else { Some(c.expression()?) })
        } else if c.take("when") {
            let (condition, grid) = (c.expression()?, c.after("on", Cursor::grid)?);
            c.expect("do").map_err(|problem| do_not_then(c, problem))?;
            Kind::When(condition, grid.unwrap_or(Grid::Now))
        } else if c.take("every") {
            if c.sees("now") {
                return Err(Problem::new(&c.here(), "`now` has no lines to run on").help("use `when` or `bind`"));
            }
            let grid = c.grid()?;
            c.expect("do").map_err(|problem| do_not_then(c, problem))?;
            Kind::Every(grid)
        } else if c.take("on") {
            c.expect("stop").map_err(|problem| problem.help("a handler for a grid is written `every bar do`"))?;
            c.expect("do")?;
            Kind::OnStop
        } else if c.take("break") {
            Kind::Break
        } else if c.take("label") {
            Kind::Label(c.name("a label's name")?)
        } else if c.take("goto") {
            Kind::Goto(c.named("a label")?)
        } else if c.take("run") {
            run::run(c, |word| self.is_declared(NameId::of(word)))?
        } else if c.take("chord") {
            Kind::Chord(chord(c)?)
        } else if c.sees_any(&["define", "enddefine"]) {
            let problem = Problem::new(&c.here(), "`define` and `enddefine` come in pairs, each on a line of its own");
            return Err(problem.help("write the procedure in a script, and not in a MIDI file or another procedure"));
        } else if c.take("at") {
            Kind::At(place(c)?)
        } else {
            Kind::Do(self.action(c)?)
        })
    }
}

/// The word after a leading `#`, and what follows that word.
pub fn after_hash(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(crate::lex::is_blank).strip_prefix('#')?;
    let rest = rest.trim_start_matches(crate::lex::is_blank);
    Some(rest.split_at(rest.find(|c| !crate::lex::is_letter(c)).unwrap_or(rest.len())))
}

pub fn is_command(word: &str) -> bool {
    COMMANDS.iter().any(|command| command.eq_ignore_ascii_case(word))
}

/// Whether the word after a `#`, with what follows it, is a command. `#Run` and `#Chord solo` are names of sections.
pub fn begins_command(word: &str, rest: &str) -> bool {
    let sees = |is_there: fn(&mut Cursor) -> bool| Cursor::new(rest).is_ok_and(|mut c| is_there(&mut c));
    is_command(word)
        || word.eq_ignore_ascii_case("run") && sees(|c| c.sees_at(1, "("))
        || word.eq_ignore_ascii_case("chord") && sees(|c| chord(c).is_ok())
}

fn is_hash_comment(line: Line) -> bool {
    after_hash(line.text).is_some_and(|(word, rest)| !begins_command(word, rest))
}

fn chord(c: &mut Cursor) -> Result<u16> {
    let start = c.here();
    if c.at_statement_end() {
        return Err(c.expected("a chord", &[]));
    }
    while !c.at_statement_end() {
        c.advance();
    }
    let span = c.since(&start);
    crate::chord::tones(c.text(&span)).ok_or_else(|| crate::chord::unknown(&span))
}

/// Whether `kind` belongs to a block outside the one-line form `top`.
fn ends_one_line_form(kind: &Kind, top: &Open) -> bool {
    match kind {
        Kind::Else | Kind::ElseIf(_) => top.block != Block::If || top.has_else,
        Kind::Close(block) => *block != top.block && *block != Block::Loop,
        _ => false,
    }
}

fn unfinished(span: &Span) -> Problem {
    Problem::new(span, "this cannot stand in a one-line form, which takes the rest of its line")
        .help("end the line after `then` or `do`, and close the block yourself")
}

fn do_not_then(c: &Cursor, problem: Problem) -> Problem {
    if c.sees("then") { problem.help("a handler takes `do`; only `if` takes `then`") } else { problem }
}

fn leftover(c: &Cursor, kind: &Kind) -> Problem {
    let problem = c.expected("the end of the statement", &[]);
    if c.decimal_comma().is_some() {
        return problem;
    }
    let options = ["on", "fade", "over", "and"];
    let found = c.peek(0).map_or("", |token| token.text);
    match kind {
        Kind::Do(Action::Set(Target::Own(_), _)) => problem.help("a sound's script names no parts: `volume 100`"),
        Kind::Do(Action::Set(..)) if c.sees("over") => {
            problem.help("to move it gradually, use `sweep ... to ... over`")
        }
        Kind::Do(Action::Set(Target::Knob(..), _)) if c.sees_any(&["db", "hz", "s", "ms"]) => {
            problem.help("a setting is in the project file's unit, which is left out")
        }
        Kind::Do(Action::Set(..)) if c.sees("db") => problem.help("only a volume can be given in decibels"),
        _ if c.sees_any(&options) => problem.help(format!("this statement takes no `{found}`")),
        _ => {
            problem.help("put `;` between statements, and quotes around a name with spaces").suggesting(found, options)
        }
    }
}

fn place(c: &mut Cursor) -> Result<Place> {
    if c.take("end") {
        return Ok(Place::End);
    }
    if crate::lex::UNITS[2..].iter().flat_map(|spellings| spellings.iter()).any(|unit| c.sees_at(1, unit)) {
        let time = c.time()?;
        let Term::Number(over, under) = time.amount.term else {
            return Err(Problem::new(&time.amount.span, "a place in seconds is a number, as in `at 2.35 s`"));
        };
        c.take(":");
        return Ok(Place::Seconds(
            over,
            under.saturating_mul(if let TimeWord::Seconds = time.unit { 1 } else { 1000 }),
        ));
    }
    let as_place = |problem: Problem| {
        problem.help("a place is `BAR:BEAT` or `BAR:BEAT:TICK`, as in `at 9:1`, a time such as `2.35 s`, or `end`")
    };
    let bar = c.integer("a bar", 0..=1_000_000).map_err(as_place)?;
    let mut field = |what, least| {
        let follows = c.sees(":") && c.peek(1).is_some_and(|token| token.kind == crate::lex::Kind::Number);
        if follows && c.take(":") { c.integer(what, least..=1_000_000).map_err(as_place) } else { Ok(least) }
    };
    let (beat, ticks) = (field("a beat", 1)?, field("a tick", 0)?);
    if c.sees(",") || c.sees_kind(crate::lex::Kind::Number) {
        return Err(as_place(Problem::new(&c.here(), "expected `:` between bar and beat")));
    }
    c.take(":");
    Ok(Place::BarBeat { bar, beat, ticks })
}
