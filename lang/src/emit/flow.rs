//! Blocks, labels and jumps.

use dalsegno_format::bank::{Binary, Glide, Handler, Marker, Op, Script, Target, Trigger};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

use super::action;
use super::assembler::{Assembler, Code, Mark};
use super::fraction::{constant_time, whole_constant};
use super::linker::{Linker, Unit, Wanted};
use super::scope::{SCRATCH, Scope};
use super::value::{constant, number, symbol};
use crate::Owner;
use crate::outline::MAIN;
use crate::report::{Problem, Result};
use crate::syntax::{Action, Block, Expr, Kind, Named};

/// Compiles one owner's statements into its script and its markers.
pub fn generate<'a>(linker: &mut Linker<'a>, unit: &'a Unit<'a>) -> (Script, Vec<Marker>) {
    let (scope, assembler) = (Scope::new(linker, unit), Assembler::new(unit.statements.len()));
    Generator { unit, scope, assembler, markers: Vec::new(), waited: None, has_waits: false }.run()
}

struct Generator<'l, 'a> {
    unit: &'a Unit<'a>,
    scope: Scope<'l, 'a>,
    assembler: Assembler<'a>,
    markers: Vec<Marker>,
    /// The tick that the main thread has waited for on every path to here.
    waited: Option<Tick>,
    /// Whether any statement so far lets time pass in the main thread of a player or sound.
    has_waits: bool,
}

impl Generator<'_, '_> {
    fn run(mut self) -> (Script, Vec<Marker>) {
        let unit = self.unit;
        let mut threads = vec![Vec::new(); unit.outline.handlers + 1];
        for (index, links) in unit.outline.links.iter().enumerate() {
            threads[links.thread].push(index);
            self.attempt(index, |generator| generator.scope.declare());
        }
        let (set_up, placed) = threads[MAIN].split_at(threads[MAIN].partition_point(|i| self.scope.tick(*i).is_none()));
        set_up.iter().for_each(|index| self.attempt(*index, Self::statement));
        if self.scope.sequence().is_some() {
            self.assembler.push(Op::Enter);
        }
        placed.iter().for_each(|index| self.attempt(*index, Self::statement));
        self.assembler.push(Op::Halt);
        threads[MAIN + 1..].iter().flatten().for_each(|index| self.attempt(*index, Self::statement));
        let report = &mut self.scope.linker.report;
        let script =
            self.assembler.finish(&unit.statements, |it, problem| report.error(&unit.ruler, &it.line, problem));
        (self.scope.finish(script), self.markers)
    }

    /// Takes a statement in hand, and goes on past its error.
    fn attempt(&mut self, index: usize, work: fn(&mut Self) -> Result<()>) {
        self.scope.index = index;
        self.scope.first.clear();
        if !self.scope.linker.report.is_full()
            && let Err(problem) = work(self)
        {
            self.scope.linker.report.error(&self.unit.ruler, &self.unit.statements[index].line, problem);
        }
    }

    fn put(&mut self, code: Code, last: Op) -> Result<()> {
        let mut steps = std::mem::take(&mut self.scope.first).into_iter().chain([(code, last)]);
        steps.try_for_each(|(code, last)| self.assembler.put(code, last, &self.scope.current().span))
    }

    fn statement(&mut self) -> Result<()> {
        let (index, links) = (self.scope.index, self.unit.outline.links[self.scope.index]);
        let last = self.assembler.script.entries.last().copied();
        if let Some(tick) = self.scope.tick(index).filter(|tick| last.is_none_or(|(last, _)| last < *tick)) {
            if links.in_if {
                // The way into a branch is through its `if`.
                self.assembler.script.entries.extend(last.map(|(_, pc)| (tick, pc)));
            } else {
                self.assembler.script.entries.push((tick, self.assembler.pc()));
                self.waited = None;
            }
        }
        match &self.scope.current().kind {
            Kind::At(_) | Kind::Run(..) => {}
            Kind::Chord(_) => self.check_chord()?,
            Kind::Label(name) => {
                if let Some(tick) = self.scope.tick(index) {
                    self.markers.push(Marker { name: name.text.into(), tick, pc: self.assembler.pc() });
                }
                self.join(Mark::Inside);
            }
            Kind::If(condition) => {
                self.begin();
                self.branch(condition)?;
            }
            // A chain is decided once, at its `if`, so neither of these waits for its own place.
            kind @ (Kind::Else | Kind::ElseIf(_)) => {
                self.assembler.note_source(self.scope.current());
                let closer = links.parent.map_or(index, |opener| self.unit.outline.links[opener].closer);
                self.assembler.push(Op::Jump(Mark::Inside.of(closer)));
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
                self.assembler.push(leave);
            }
            Kind::Goto(label) => {
                self.begin();
                self.goto(label)?;
            }
            Kind::When(condition, grid) => {
                let code = number(&mut self.scope, condition, None)?;
                self.scope.refuse_first(&condition.span)?;
                let trigger =
                    Trigger::When { condition: self.assembler.defer(index, code), grid: self.scope.grid(grid, true)? };
                self.open_handler(trigger);
            }
            Kind::Every(grid) => {
                let trigger = Trigger::Every(self.scope.grid(grid, true)?);
                self.open_handler(trigger);
            }
            Kind::OnStop => self.open_handler(Trigger::Stop),
            Kind::Close(_) => self.assembler.push(Op::Halt),
            Kind::Do(action) => {
                self.begin();
                let (operands, op) =
                    action::translate(&mut self.scope, action, |code| self.assembler.defer(index, code))?;
                self.put(operands, op)?;
                self.note_timing(action)?;
            }
        }
        Ok(())
    }

    /// Keeps the `over` of the bind, or the `on` of the play, that has just been written.
    fn note_timing(&mut self, action: &Action) -> Result<()> {
        let index = self.scope.index;
        match action {
            Action::Bind(_, _, Some(time)) => {
                let over = constant_time(time).filter(|over| over.numerator >= 0).ok_or_else(|| {
                    Problem::new(&time.amount.span, "a bind takes a plain length of time").help("as in `over 2 beats`")
                })?;
                let is_early = self.scope.tick(index).is_none_or(|tick| tick <= self.unit.ruler.time.origin());
                let starts_there = self.unit.outline.links[index].thread == MAIN && is_early && !self.has_waits;
                self.assembler.script.glides.push(Glide { pc: Mark::Expression.of(index), over, starts_there });
            }
            Action::Play { on: Some(grid), .. } => {
                let (pc, grid) = (self.assembler.pc() - 1, self.scope.grid(grid, false)?);
                self.assembler.script.play_grids.push((pc, grid));
            }
            _ => {}
        }
        self.has_waits |= matches!(action, Action::Wait(_) | Action::Play { wait: true, .. });
        Ok(())
    }

    /// A chord is never run. It belongs to its place, as a label does.
    fn check_chord(&self) -> Result<()> {
        let (statement, links) = (self.scope.current(), &self.unit.outline.links);
        let own = links[self.scope.index];
        let is_here = |index: usize| self.unit.statements[index].tick == statement.tick;
        let is_governed = own.in_if && own.parent.is_some_and(|it| is_here(it) && is_here(links[it].closer));
        if !statement.plain && (self.scope.sequence().is_none() || own.thread != MAIN || is_governed) {
            let problem = Problem::new(&statement.span, "a chord belongs to a place in a sequence");
            return Err(problem.help("write it after `at` or in a marker, outside any handler or `if`"));
        }
        Ok(())
    }

    /// Starts the code of the statement in hand, which first waits for its place.
    fn begin(&mut self) {
        self.assembler.note_source(self.scope.current());
        if let Some(tick) = self.scope.tick(self.scope.index).filter(|tick| self.waited != Some(*tick)) {
            self.assembler.push(Op::At(tick));
            self.waited = Some(tick);
        }
    }

    /// Jumps can arrive here.
    fn join(&mut self, mark: Mark) {
        self.assembler.place(mark, self.scope.index);
        self.waited = None;
    }

    fn branch(&mut self, condition: &Expr) -> Result<()> {
        let code = number(&mut self.scope, condition, None)?;
        self.put(code, Op::JumpUnless(Mark::Inside.of(self.unit.outline.links[self.scope.index].next)))
    }

    fn open_handler(&mut self, trigger: Trigger) {
        let parent =
            self.unit.outline.links[self.scope.index].parent.and_then(|it| self.unit.statements[it].kind.opens());
        if let Some(block) = parent.filter(|block| *block != Block::Loop) {
            let text =
                format!("this handler is always in force: the `{}` around it does not govern it", block.words().0);
            self.scope.warn(
                Problem::new(&self.scope.current().span, text).help("move it out, and test the condition inside it"),
            );
        }
        self.assembler.note_source(self.scope.current());
        self.assembler.script.handlers.push(Handler { trigger, body: self.assembler.pc() });
    }

    /// Where a loop begins and ends, if its passes move the playhead.
    fn stretch(&self, opener: usize) -> Option<(Tick, Tick)> {
        self.scope
            .tick(opener)
            .zip(self.scope.tick(self.unit.outline.links[opener].closer))
            .filter(|(start, end)| start < end)
    }

    fn leave(&self, opener: usize) -> Op {
        let pc = Mark::After.of(self.unit.outline.links[opener].closer);
        self.stretch(opener).map_or(Op::Jump(pc), |(_, tick)| Op::Seek { tick, pc })
    }

    fn open_loop(&mut self, passes: Option<&Expr>) -> Result<()> {
        self.begin();
        if let Some(passes) = passes {
            let (code, count) =
                (number(&mut self.scope, passes, None)?, Op::Count(self.unit.outline.links[self.scope.index].counters));
            match constant(&code) {
                Some(1..) => self.put(code, count)?,
                Some(_) => {
                    let problem = Problem::new(&passes.span, "a loop with no passes is skipped");
                    self.scope.warn(problem.help("leave the number out for an endless loop"));
                    self.assembler.push(self.leave(self.scope.index));
                }
                None => {
                    let scratch = Target::Variable(self.scope.variable(SCRATCH)?);
                    self.put(code, Op::Set(scratch))?;
                    let none = [Op::Get(scratch), Op::Push(1), Op::Binary(Binary::Less)];
                    self.assembler.script.code.extend(none);
                    let (enter, leave) = (Mark::After.of(self.scope.index), self.leave(self.scope.index));
                    self.assembler.script.code.extend([Op::JumpUnless(enter), leave]);
                    self.join(Mark::After);
                    self.assembler.script.code.extend([Op::Get(scratch), count]);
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
            self.assembler.push(Op::EndPass);
            // Playback that enters on this very tick is past the loop; only what enters before it goes round.
            if let Some((_, entry)) = self.assembler.script.entries.pop_if(|(tick, _)| *tick == end)
                && self.assembler.script.entries.last().is_none_or(|(last, _)| *last < end - 1)
            {
                self.assembler.script.entries.push((end - 1, entry));
            }
        }
        if let Kind::Loop(Some(passes)) = &self.unit.statements[opener].kind {
            let passes = whole_constant(passes).unwrap_or(1).clamp(1, u16::MAX.into()) as u16;
            let repeat = Op::Repeat { counter: self.unit.outline.links[opener].counters, passes };
            self.put(vec![repeat], Op::JumpUnless(Mark::After.of(self.scope.index)))?;
        }
        self.assembler.push(stretch.map_or(Op::Jump(pc), |(tick, _)| Op::Seek { tick, pc }));
        self.join(Mark::After);
        Ok(())
    }

    /// The label of this name that is only a place in this thread's code, with no place in the music.
    fn local_label(&self, name: NameId) -> Option<usize> {
        let thread = self.unit.outline.links[self.scope.index].thread;
        let moves_playhead = thread == MAIN && self.scope.sequence().is_some();
        self.unit.outline.labelled(thread, name).first().copied().filter(|_| !moves_playhead)
    }

    fn goto(&mut self, label: &Named) -> Result<()> {
        let thread = self.unit.outline.links[self.scope.index].thread;
        let code = symbol(&mut self.scope, label, Wanted::Jump(self.unit.owner, thread))?;
        match label {
            Named::Literal(word) => {
                if let Some(target) = self.local_label(word.id()) {
                    return self.put(Vec::new(), Op::Jump(Mark::Inside.of(target)));
                }
                let there =
                    self.unit.outline.labelled(MAIN, word.id()).first().and_then(|target| self.scope.tick(*target));
                if there.is_some() && there < self.scope.tick(self.scope.index) {
                    self.assembler.push(Op::EndPass);
                }
                self.put(code, Op::Goto)
            }
            Named::From(list, _) if thread != MAIN || self.scope.sequence().is_none() => {
                let mut symbols = self.scope.linker.bank.lists[self.scope.list(list, true)? as usize].elements.clone();
                symbols.sort_unstable();
                symbols.dedup();
                let known = self.scope.linker.names.symbols.names();
                let local = |symbol: i32| Some((symbol, self.local_label(known.get(symbol as usize)?.id())?));
                let locals: Vec<_> = symbols.into_iter().filter_map(local).collect();
                if locals.is_empty() {
                    return self.put(code, Op::Goto);
                }
                let scratch = Target::Variable(self.scope.variable(SCRATCH)?);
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
}
