//! One script's ops as they are written. Jumps hold marks until the script is done.

use std::collections::HashMap;

use dalsegno_format::bank::{Location, MAX_STACK, Op, Script, Trigger};

use crate::report::{Problem, Result, Span};
use crate::syntax::Statement;

/// Ops that leave their values on the stack.
pub type Code = Vec<Op>;

/// A place in the code of one statement.
#[derive(Clone, Copy)]
pub enum Mark {
    /// Where a failed condition goes on, or a pass of a loop begins.
    Inside,
    After,
    Expression,
}

const MARKS: usize = 3;

impl Mark {
    pub fn of(self, statement: usize) -> u32 {
        (statement * MARKS + self as usize) as u32
    }
}

pub struct Assembler<'a> {
    pub script: Script,
    files: HashMap<&'a str, u32>,
    /// The op at each [`Mark`].
    marks: Vec<u32>,
    /// The expressions of `when` and `bind`, with their statements. They follow the code, and are marked likewise.
    deferred: Vec<(usize, Code)>,
}

impl<'a> Assembler<'a> {
    pub fn new(statements: usize) -> Self {
        let (script, files, deferred) = Default::default();
        Self { script, files, marks: vec![0; statements * MARKS], deferred }
    }

    pub fn pc(&self) -> u32 {
        self.script.code.len() as u32
    }

    pub fn push(&mut self, op: Op) {
        self.script.code.push(op);
    }

    /// Appends operands and the op that takes them.
    pub fn put(&mut self, mut code: Code, last: Op, span: &Span) -> Result<()> {
        code.push(last);
        let mut depth = 0;
        for (takes, gives) in code.iter().map(|op| op.stack_effect()) {
            depth = depth + gives - takes;
            if depth > MAX_STACK {
                let text = format!("this holds more than the limit of {MAX_STACK} unfinished values at once");
                return Err(Problem::new(span, text).help("compute a part of it first, with `var`"));
            }
        }
        self.script.code.append(&mut code);
        Ok(())
    }

    /// The ops that follow belong to this statement.
    pub fn note_source(&mut self, statement: &Statement<'a>) {
        let Statement { line, span, tick, .. } = statement;
        let file = *self.files.entry(line.file).or_insert_with(|| {
            self.script.files.push(line.file.to_owned());
            self.script.files.len() as u32 - 1
        });
        self.script.sources.push(Location {
            pc: self.pc(),
            file,
            track: line.event.map(|(track, _)| track),
            line: line.number as u32,
            column: line.text[..span.start].chars().count() as u32 + 1,
            tick: *tick,
            text: line.text[span.clone()].to_owned(),
        });
    }

    /// Jumps to this mark of a statement arrive at the next op.
    pub fn place(&mut self, mark: Mark, statement: usize) {
        self.marks[mark.of(statement) as usize] = self.pc();
    }

    /// Keeps a statement's expression for after the code, and gives its mark.
    pub fn defer(&mut self, statement: usize, code: Code) -> u32 {
        self.deferred.push((statement, code));
        Mark::Expression.of(statement)
    }

    /// Appends the deferred expressions, and turns every mark into its op's index.
    pub fn finish(mut self, statements: &[Statement<'a>], mut fail: impl FnMut(&Statement, Problem)) -> Script {
        for (index, code) in std::mem::take(&mut self.deferred) {
            let statement = &statements[index];
            self.note_source(statement);
            self.place(Mark::Expression, index);
            if let Err(problem) = self.put(code, Op::Yield, &statement.span) {
                fail(statement, problem);
            }
        }
        let in_code = self.script.code.iter_mut().filter_map(|op| match op {
            Op::Jump(pc) | Op::JumpUnless(pc) | Op::Seek { pc, .. } | Op::Bind(_, pc) => Some(pc),
            _ => None,
        });
        let in_handlers = self.script.handlers.iter_mut().filter_map(|handler| match &mut handler.trigger {
            Trigger::When { condition, .. } => Some(condition),
            _ => None,
        });
        let in_glides = self.script.glides.iter_mut().map(|glide| &mut glide.pc);
        in_code.chain(in_handlers).chain(in_glides).for_each(|pc| *pc = self.marks[*pc as usize]);
        self.script
    }
}
