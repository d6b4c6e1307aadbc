//! Blocks, labels and jumps.

use dalsegno_format::bank::{Binary, Handler, Marker, Op, Target, Trigger};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

use super::resolve::Wanted;
use super::value::constant;
use super::{Code, Emitter};
use crate::Owner;
use crate::outline::MAIN;
use crate::report::{Problem, Result};
use crate::syntax::{Block, Expr, Kind, Named};

/// A place in the code of one statement.
#[derive(Clone, Copy)]
pub enum Mark {
    /// Where a failed condition goes on, or a pass of a loop begins.
    Inside,
    After,
    Expression,
}

pub const MARKS: usize = 3;

impl Mark {
    pub fn of(self, statement: usize) -> u32 {
        (statement * MARKS + self as usize) as u32
    }
}

/// Holds a value that is needed twice. No script can name it, because no name holds both kinds of quote.
const SCRATCH: &str = "\"scratch'";

impl<'a> Emitter<'_, 'a> {
    pub(super) fn statement(&mut self) -> Result<()> {
        let (index, links) = (self.index, self.unit.outline.links[self.index]);
        let last = self.script.entries.last().copied();
        if let Some(tick) = self.tick(index).filter(|tick| last.is_none_or(|(last, _)| last < *tick)) {
            if links.in_if {
                // The way into a branch is through its `if`.
                self.script.entries.extend(last.map(|(_, pc)| (tick, pc)));
            } else {
                self.script.entries.push((tick, self.pc()));
                self.waited = None;
            }
        }
        match &self.current().kind {
            Kind::At(_) => {}
            Kind::Label(name) => {
                if let Some(tick) = self.tick(index) {
                    self.markers.push(Marker { name: name.text.into(), tick, pc: self.pc() });
                }
                self.join(Mark::Inside);
            }
            Kind::If(condition) => {
                self.begin();
                self.branch(condition)?;
            }
            // A chain is decided once, at its `if`, so neither of these waits for its own place.
            kind @ (Kind::Else | Kind::ElseIf(_)) => {
                self.note_source();
                let closer = links.parent.map_or(index, |opener| self.unit.outline.links[opener].closer);
                self.script.code.push(Op::Jump(Mark::Inside.of(closer)));
                self.join(Mark::Inside);
                if let Kind::ElseIf(condition) = kind {
                    self.branch(condition)?;
                }
            }
            Kind::Close(Block::If) => self.join(Mark::Inside),
            Kind::Loop(passes) => self.open_loop(passes.as_ref())?,
            Kind::Close(Block::Loop) => self.close_loop(links.parent.unwrap_or(index))?,
            Kind::Break => {
                self.begin();
                let leave = self.leave(links.in_loop.unwrap_or(index));
                self.script.code.push(leave);
            }
            Kind::Goto(label) => {
                self.begin();
                self.goto(label)?;
            }
            Kind::When(condition, grid) => {
                let code = self.value(condition, None)?;
                let trigger = Trigger::When { condition: self.defer(code), grid: self.grid(grid, true)? };
                self.open_handler(trigger);
            }
            Kind::Every(grid) => {
                let trigger = Trigger::Every(self.grid(grid, true)?);
                self.open_handler(trigger);
            }
            Kind::OnStop => self.open_handler(Trigger::Stop),
            Kind::Close(_) => self.script.code.push(Op::Halt),
            Kind::Do(action) => {
                self.begin();
                let (operands, op) = self.action(action)?;
                self.put(operands, op)?;
            }
        }
        Ok(())
    }

    /// Starts the code of the statement in hand, which first waits for its place.
    fn begin(&mut self) {
        self.note_source();
        if let Some(tick) = self.tick(self.index).filter(|tick| self.waited != Some(*tick)) {
            self.script.code.push(Op::At(tick));
            self.waited = Some(tick);
        }
    }

    /// Jumps can arrive here.
    fn join(&mut self, mark: Mark) {
        self.marks[mark.of(self.index) as usize] = self.pc();
        self.waited = None;
    }

    /// Keeps the expression of a `when` or `bind` for after the code, and gives its mark.
    pub(super) fn defer(&mut self, code: Code) -> u32 {
        self.expressions.push((self.index, code));
        Mark::Expression.of(self.index)
    }

    fn branch(&mut self, condition: &Expr) -> Result<()> {
        let code = self.value(condition, None)?;
        self.put(code, Op::JumpUnless(Mark::Inside.of(self.unit.outline.links[self.index].next)))
    }

    fn open_handler(&mut self, trigger: Trigger) {
        let parent = self.unit.outline.links[self.index].parent.and_then(|it| self.unit.statements[it].kind.opens());
        if let Some(block) = parent.filter(|block| *block != Block::Loop) {
            let text =
                format!("this handler is always in force: the `{}` around it does not govern it", block.words().0);
            self.warn(Problem::new(&self.current().span, text).help("move it out, and test the condition inside it"));
        }
        self.note_source();
        self.script.handlers.push(Handler { trigger, body: self.pc() });
    }

    /// Where a loop begins and ends, if its passes move the playhead.
    fn stretch(&self, opener: usize) -> Option<(Tick, Tick)> {
        self.tick(opener).zip(self.tick(self.unit.outline.links[opener].closer)).filter(|(start, end)| start < end)
    }

    fn leave(&self, opener: usize) -> Op {
        let pc = Mark::After.of(self.unit.outline.links[opener].closer);
        self.stretch(opener).map_or(Op::Jump(pc), |(_, tick)| Op::Seek { tick, pc })
    }

    fn open_loop(&mut self, passes: Option<&Expr>) -> Result<()> {
        self.begin();
        if let Some(passes) = passes {
            let (code, count) = (self.value(passes, None)?, Op::Count(self.unit.outline.links[self.index].counters));
            match constant(&code) {
                Some(1..) => self.put(code, count)?,
                Some(_) => {
                    let problem = Problem::new(&passes.span, "a loop with no passes is skipped");
                    self.warn(problem.help("leave the number out for an endless loop"));
                    self.script.code.push(self.leave(self.index));
                }
                None => {
                    let scratch = Target::Variable(self.variable(SCRATCH)?);
                    self.put(code, Op::Set(scratch))?;
                    let none = [Op::Get(scratch), Op::Push(1), Op::Binary(Binary::Less)];
                    self.script.code.extend(none);
                    let (enter, leave) = (Mark::After.of(self.index), self.leave(self.index));
                    self.script.code.extend([Op::JumpUnless(enter), leave]);
                    self.join(Mark::After);
                    self.script.code.extend([Op::Get(scratch), count]);
                }
            }
        }
        self.join(Mark::Inside);
        Ok(())
    }

    fn close_loop(&mut self, opener: usize) -> Result<()> {
        self.begin();
        let (pc, stretch) = (Mark::Inside.of(opener), self.stretch(opener));
        if let Some((_, end)) = stretch {
            self.script.code.push(Op::EndPass);
            // Playback that enters on this very tick is past the loop; only what enters before it goes round.
            if let Some((_, entry)) = self.script.entries.pop_if(|(tick, _)| *tick == end)
                && self.script.entries.last().is_none_or(|(last, _)| *last < end - 1)
            {
                self.script.entries.push((end - 1, entry));
            }
        }
        if let Kind::Loop(Some(passes)) = &self.unit.statements[opener].kind {
            let passes = super::fraction::whole_constant(passes).unwrap_or(1).clamp(1, u16::MAX.into()) as u16;
            let repeat = Op::Repeat { counter: self.unit.outline.links[opener].counters, passes };
            self.put(vec![repeat], Op::JumpUnless(Mark::After.of(self.index)))?;
        }
        self.script.code.push(stretch.map_or(Op::Jump(pc), |(tick, _)| Op::Seek { tick, pc }));
        self.join(Mark::After);
        Ok(())
    }

    /// The label of this name that is only a place in this thread's code, with no place in the music.
    fn local_label(&self, name: NameId) -> Option<usize> {
        let thread = self.unit.outline.links[self.index].thread;
        let moves_playhead = thread == MAIN && self.sequence().is_some();
        self.unit.outline.labelled(thread, name).first().copied().filter(|_| !moves_playhead)
    }

    fn goto(&mut self, label: &Named) -> Result<()> {
        let thread = self.unit.outline.links[self.index].thread;
        let code = self.name(label, Wanted::Jump(self.unit.owner, thread))?;
        match label {
            Named::Literal(word) => {
                if let Some(target) = self.local_label(word.id()) {
                    return self.put(Vec::new(), Op::Jump(Mark::Inside.of(target)));
                }
                let there = self.unit.outline.labelled(MAIN, word.id()).first().and_then(|target| self.tick(*target));
                if there.is_some() && there < self.tick(self.index) {
                    self.script.code.push(Op::EndPass);
                }
                self.put(code, Op::Goto)
            }
            Named::From(list, _) if thread != MAIN || self.sequence().is_none() => {
                let mut symbols = self.linker.bank.lists[self.list(list, true)? as usize].elements.clone();
                symbols.sort_unstable();
                symbols.dedup();
                let known = self.linker.names.symbols.names();
                let local = |symbol: i32| Some((symbol, self.local_label(known.get(symbol as usize)?.id())?));
                let locals: Vec<_> = symbols.into_iter().filter_map(local).collect();
                if locals.is_empty() {
                    return self.put(code, Op::Goto);
                }
                let scratch = Target::Variable(self.variable(SCRATCH)?);
                self.put(code, Op::Set(scratch))?;
                for (symbol, target) in locals {
                    let differs = vec![Op::Get(scratch), Op::Push(symbol), Op::Binary(Binary::NotEqual)];
                    self.put(differs, Op::JumpUnless(Mark::Inside.of(target)))?;
                }
                if matches!(self.unit.owner, Owner::Sound(_)) {
                    Ok(())
                } else {
                    self.put(vec![Op::Get(scratch)], Op::Goto)
                }
            }
            Named::From(..) => self.put(code, Op::Goto),
        }
    }

    /// Appends the deferred expressions, and turns every mark into its op's index.
    pub(super) fn finish(&mut self) {
        for (index, code) in std::mem::take(&mut self.expressions) {
            self.index = index;
            self.note_source();
            self.join(Mark::Expression);
            if let Err(problem) = self.put(code, Op::Yield) {
                self.linker.report.error(&self.unit.ruler, &self.current().line, problem);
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
        in_code.chain(in_handlers).for_each(|pc| *pc = self.marks[*pc as usize]);
    }
}
