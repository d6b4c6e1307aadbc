//! The shape of one program: which closer ends which block, which thread runs each statement, and its labels.

use std::collections::HashMap;

use dalsegno_format::bank::{MAX_HANDLERS, MAX_LOOP_DEPTH};
use dalsegno_format::name::NameId;

use crate::limits::MAX_NESTING;
use crate::report::{Problem, Result, Ruler};
use crate::syntax::{Block, Kind, Statement};

/// The thread that is not a handler.
pub const MAIN: usize = 0;

/// Where one statement stands among the others, which are named by index.
#[derive(Clone, Copy, Debug, Default)]
pub struct Links {
    /// [`MAIN`], or the number of its handler from 1. A handler's opener and closer belong to it.
    pub thread: usize,
    /// The innermost block around it; for an `else` or a closer, its own block.
    pub parent: Option<usize>,
    /// For an `if` or `else`, the next `else` or the closer. For any other opener, its closer.
    pub next: usize,
    /// For an opener, its closer.
    pub closer: usize,
    /// The innermost loop around it in its thread.
    pub in_loop: Option<usize>,
    /// The counted loops around it in its thread.
    pub counters: u8,
    pub in_if: bool,
}

#[derive(Default)]
pub struct Outline {
    pub links: Vec<Links>,
    pub handlers: usize,
    /// The statements that bear each label, by thread.
    pub labels: HashMap<(usize, NameId), Vec<usize>>,
}

struct Open {
    block: Block,
    opener: usize,
    /// The opener, or its latest `else`.
    branch: usize,
    /// What the statements inside it inherit.
    inside: Links,
}

impl Outline {
    /// Stops at the first fault, since every later one would follow from it.
    pub fn of(statements: &[Statement], ruler: &Ruler) -> std::result::Result<Self, (usize, Problem)> {
        let (mut outline, mut open) = (Self::default(), Vec::new());
        for index in 0..statements.len() {
            outline.add(statements, &mut open, ruler).map_err(|problem| (index, problem))?;
        }
        let Some(unclosed) = open.last() else { return Ok(outline) };
        let (opener, closer) = unclosed.block.words();
        let problem = Problem::new(&statements[unclosed.opener].span, format!("this `{opener}` is never closed"));
        Err((unclosed.opener, problem.help(format!("end it with `{closer}`"))))
    }

    fn add(&mut self, statements: &[Statement], open: &mut Vec<Open>, ruler: &Ruler) -> Result<()> {
        let index = self.links.len();
        let statement = &statements[index];
        let refuse = |text: String, help: &str| Err(Problem::new(&statement.span, text).help(help));
        let mut links = open.last().map_or(Links::default(), |top| top.inside);
        match &statement.kind {
            Kind::Label(name) => {
                // A marker that happens to lie between a handler's events is no part of that handler.
                if statement.plain {
                    let main = open.iter().take_while(|outer| !outer.block.is_handler()).last();
                    links = main.map_or(Links::default(), |outer| outer.inside);
                }
                self.labels.entry((links.thread, name.id())).or_default().push(index);
            }
            Kind::Break if links.in_loop.is_none() => {
                let help = "`break` leaves a `loop`; a marker for a section called Break takes no `#`";
                return refuse("there is no loop to break out of".into(), help);
            }
            Kind::Else | Kind::ElseIf(_) => {
                let top = innermost(open, Block::If, "else", statement, statements, ruler)?;
                if matches!(statements[top.branch].kind, Kind::Else) {
                    return refuse("this `if` already has its `else`".into(), "`else` comes last, before `endif`");
                }
                self.links[std::mem::replace(&mut top.branch, index)].next = index;
            }
            Kind::Close(block) => {
                let top = innermost(open, *block, block.words().1, statement, statements, ruler)?;
                (self.links[top.branch].next, self.links[top.opener].closer) = (index, index);
                open.pop();
            }
            _ => {}
        }
        if let Some(block) = statement.kind.opens() {
            if block.is_handler() {
                self.handlers += 1;
                links = Links { thread: self.handlers, parent: links.parent, ..Links::default() };
            }
            let inside = Links {
                parent: Some(index),
                in_loop: if block == Block::Loop { Some(index) } else { links.in_loop },
                counters: links.counters + u8::from(matches!(statement.kind, Kind::Loop(Some(_)))),
                in_if: links.in_if || block == Block::If,
                ..links
            };
            if open.len() == MAX_NESTING {
                let text = format!("blocks are nested deeper than the limit of {MAX_NESTING}");
                return refuse(text, "a chain of `else if` counts as one block");
            } else if usize::from(inside.counters) > MAX_LOOP_DEPTH {
                let text = format!("counted loops are nested deeper than the limit of {MAX_LOOP_DEPTH}");
                return refuse(text, "count with a variable");
            } else if self.handlers > MAX_HANDLERS {
                let text = format!("this script has more than the limit of {MAX_HANDLERS} handlers");
                return refuse(text, "one handler with a list can often stand for many");
            }
            open.push(Open { block, opener: index, branch: index, inside });
        }
        self.links.push(links);
        Ok(())
    }

    /// The statements that bear this label in this thread.
    pub fn labelled(&self, thread: usize, name: NameId) -> &[usize] {
        self.labels.get(&(thread, name)).map_or(&[], Vec::as_slice)
    }
}

/// The innermost open block, which `word` needs to be a `wanted`.
fn innermost<'o>(
    open: &'o mut [Open],
    wanted: Block,
    word: &str,
    statement: &Statement,
    statements: &[Statement],
    ruler: &Ruler,
) -> Result<&'o mut Open> {
    let is_open = open.iter().any(|outer| outer.block == wanted);
    match open.last_mut() {
        Some(top) if top.block == wanted => Ok(top),
        Some(top) if is_open => {
            let ((opener, closer), place) = (top.block.words(), ruler.locate(&statements[top.opener].line));
            let problem = Problem::new(&statement.span, format!("the `{opener}` at {place} is still open"));
            Err(problem.help(format!("close it with `{closer}` before this `{word}`")))
        }
        _ => {
            let problem = Problem::new(&statement.span, format!("this `{word}` has no open `{}`", wanted.words().0));
            Err(problem.help(match wanted {
                Block::Loop => "start the loop with `loop` or `loop N`",
                _ => "a statement right after `then` or `do` makes a one-line form, which ends with its line",
            }))
        }
    }
}
