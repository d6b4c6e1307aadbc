//! One procedure, from its `define` to its `enddefine`.

use std::collections::HashMap;

use dalsegno_format::name::NameId;

use crate::ScriptFile;
use crate::lex::{Kind, Token, UNITS, is_blank, lex};
use crate::limits::MAX_LINE;
use crate::parse::{Cursor, FUNCTIONS, is_command};
use crate::report::{Line, Problem, Result};
use crate::syntax::Word;

/// The words inside statements. With the commands and the units, they would be replaced wherever they stand.
const JOINING_WORDS: [&str; 17] = [
    "all", "and", "chord", "db", "do", "fade", "marker", "not", "now", "off", "or", "over", "run", "same", "then",
    "to", "via",
];

pub struct Procedure<'a> {
    pub name: Word<'a>,
    pub heading: Line<'a>,
    pub parameters: Vec<NameId>,
    body: Vec<(Line<'a>, Vec<Token<'a>>)>,
    /// What each word stands for that is not left as it is.
    replaced: HashMap<NameId, Replacement>,
}

#[derive(Clone, Copy)]
enum Replacement {
    Argument(usize),
    /// A variable has the procedure's name before its own, so that it cannot meet one of the script's.
    Variable,
    /// So has a label, with the number of the `run`.
    Label,
}

fn is_reserved(word: &str) -> bool {
    let mut others = JOINING_WORDS.iter().chain(UNITS.into_iter().flatten());
    is_command(word) || others.any(|other| other.eq_ignore_ascii_case(word))
}

fn plain_word<'a>(c: &mut Cursor<'a>, what: &str) -> Result<Word<'a>> {
    if c.sees_kind(Kind::Word) { c.word(what) } else { Err(c.expected(what, &[])) }
}

impl<'a> Procedure<'a> {
    pub fn of(lines: &[Line<'a>]) -> Result<Self> {
        let (heading, c) = (lines[0], &mut Cursor::new(lines[0].text)?);
        c.advance();
        let (name, mut parameters) = (plain_word(c, "a procedure's name")?, Vec::new());
        let has_brackets = c.take("(");
        while has_brackets && !c.take(")") {
            if !parameters.is_empty() {
                c.expect(",")?;
            }
            let parameter = plain_word(c, "an argument's name")?;
            if is_reserved(parameter.text) {
                let text = format!("`{}` is a word of the language, so no argument can have that name", parameter.text);
                return Err(Problem::new(&parameter.span, text).help(format!("call it `my_{}`", parameter.text)));
            } else if parameters.contains(&parameter.id()) {
                return Err(Problem::new(&parameter.span, "two arguments have this name"));
            }
            parameters.push(parameter.id());
        }
        if c.peek(0).is_some() {
            return Err(c.expected("the end of the line", &[]).help("the statements go on the lines after `define`"));
        }
        let Some((_, body)) = lines[1..].split_last().filter(|(last, _)| closes(last)) else {
            return Err(Problem::new(&name.span, "this has no `enddefine`").help("put that on a line of its own"));
        };
        // A line that cannot be cut up is reported when it is parsed.
        let body: Vec<_> = body.iter().map(|line| (*line, lex(line.text).unwrap_or_default())).collect();
        let pairs = body.iter().flat_map(|(_, tokens)| tokens.array_windows());
        let mut replaced: HashMap<_, _> = pairs.filter_map(declared).collect();
        replaced.extend(parameters.iter().enumerate().map(|(at, name)| (*name, Replacement::Argument(at))));
        Ok(Self { name, heading, parameters, body, replaced })
    }

    /// Each line that holds anything, and its text for one `run`, unless that is too long.
    pub fn written_out(&self, arguments: &[String], run: usize) -> impl Iterator<Item = (Line<'a>, Option<String>)> {
        let write = move |line: &Line, tokens: &[Token]| {
            let (mut text, mut copied) = (String::new(), 0);
            for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word) {
                let is_function = FUNCTIONS.iter().any(|it| it.eq_ignore_ascii_case(token.text))
                    && tokens.get(at + 1).is_some_and(|next| next.text == "(");
                let Some(replacement) = self.replaced.get(&NameId::of(token.text)).filter(|_| !is_function) else {
                    continue;
                };
                text += &line.text[std::mem::replace(&mut copied, token.span.end)..token.span.start];
                text += &match replacement {
                    Replacement::Argument(at) => arguments[*at].clone(),
                    Replacement::Variable => format!("{}.{}", self.name.text, token.text),
                    Replacement::Label => format!("{}.{run}.{}", self.name.text, token.text),
                };
                if text.len() > MAX_LINE {
                    return None;
                }
            }
            Some(text + &line.text[copied..])
        };
        let lines = self.body.iter().filter(|(line, tokens)| !tokens.is_empty() || lex(line.text).is_err());
        lines.map(move |(line, tokens)| (*line, write(line, tokens)))
    }
}

fn declared([command, name]: &[Token; 2]) -> Option<(NameId, Replacement)> {
    let mut kinds = [("var", Replacement::Variable), ("label", Replacement::Label)].into_iter();
    let (_, kind) = kinds.find(|(word, _)| command.kind == Kind::Word && command.text.eq_ignore_ascii_case(word))?;
    (name.kind == Kind::Word && !is_reserved(name.text)).then(|| (NameId::of(name.text), kind))
}

/// The tokens of a line, if the first is this word.
fn beginning<'a>(line: &Line<'a>, word: &str) -> Option<Cursor<'a>> {
    let start = line.text.trim_start_matches(is_blank).get(..word.len())?;
    start.eq_ignore_ascii_case(word).then(|| Cursor::new(line.text).ok())?.filter(|c| c.sees(word))
}

fn closes(line: &Line) -> bool {
    beginning(line, "enddefine").is_some_and(|c| c.peek(1).is_none())
        || beginning(line, "end").is_some_and(|c| c.sees_at(1, "define") && c.peek(2).is_none())
}

/// A file's own lines, and those of each procedure from its `define` to its `enddefine`.
pub fn split(file: &ScriptFile) -> (Vec<Line<'_>>, Vec<Vec<Line<'_>>>) {
    let (mut own, mut procedures, mut is_inside) = (Vec::new(), Vec::<Vec<Line>>::new(), false);
    for line in Line::split(&file.name, None, &file.text) {
        let line = Line { number: (file.lines.start() + line.number - 1).min(*file.lines.end()), ..line };
        if beginning(&line, "define").is_some() {
            procedures.push(Vec::new());
            is_inside = true;
        }
        procedures.last_mut().filter(|_| is_inside).unwrap_or(&mut own).push(line);
        is_inside = is_inside && !closes(&line);
    }
    (own, procedures)
}
