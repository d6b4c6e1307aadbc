//! A `run` and its arguments, which are kept as text until they are written into the procedure.

use super::cursor::Cursor;
use crate::lex::Kind as TokenKind;
use crate::report::Result;
use crate::syntax::{Kind, Term};

/// `is_value` says whether a word is a register or a variable.
pub fn run<'a>(c: &mut Cursor<'a>, is_value: impl Fn(&str) -> bool) -> Result<Kind<'a>> {
    let (name, mut arguments) = (c.word("a procedure's name")?, Vec::new());
    let has_brackets = c.take("(");
    while has_brackets && !c.take(")") {
        if !arguments.is_empty() {
            c.expect(",").map_err(|_| c.expected("`,` or `)`", &[]))?;
        }
        let text = argument(c)?;
        arguments.push(if needs_brackets(text, &is_value) { format!("({text})") } else { text.to_owned() });
    }
    Ok(Kind::Run(name, arguments))
}

/// All up to the next comma or bracket that is not inside others.
fn argument<'a>(c: &mut Cursor<'a>) -> Result<&'a str> {
    let (start, mut depth) = (c.here(), 0_usize);
    let ends = |c: &Cursor, depth| c.at_statement_end() || depth == 0 && c.sees_any(&[",", ")"]);
    if ends(c, depth) {
        return Err(c.expected("an argument", &[]));
    }
    while !ends(c, depth) {
        depth = depth + usize::from(c.sees("(")) - usize::from(c.sees(")"));
        c.advance();
    }
    Ok(c.text(&c.since(&start)))
}

/// Whether it is a sum, which must be computed before what stands around it. `boss-2` is a name, and `x-2` a sum.
fn needs_brackets(text: &str, is_value: impl Fn(&str) -> bool) -> bool {
    let whole = |is_taken: &dyn Fn(&mut Cursor) -> bool| {
        Cursor::new(text).is_ok_and(|mut c| is_taken(&mut c) && c.peek(0).is_none())
    };
    let is_name = |c: &mut Cursor| {
        let begins_well = c.peek(0).is_some_and(|it| it.kind == TokenKind::Word && !is_value(it.text));
        begins_well && c.name("").is_ok()
    };
    let is_sum = |c: &mut Cursor| c.expression().is_ok_and(|it| matches!(it.term, Term::Binary(..) | Term::Not(_)));
    whole(&is_sum) && !whole(&is_name)
}
