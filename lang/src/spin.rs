//! Finds loops from which no path lets time pass. Those that spin only for some values are the score checker's work.

use crate::outline::{Links, MAIN, Outline};
use crate::report::Problem;
use crate::syntax::{Action, Block, Kind, Named, Statement, Term};

/// The first jump that is certain to spin.
pub fn find(statements: &[Statement], outline: &Outline) -> Option<(usize, Problem)> {
    let links = &outline.links;
    let mut following = vec![None; statements.len()];
    let mut latest = vec![None; outline.handlers + 1];
    for index in (0..statements.len()).rev() {
        following[index] = latest[links[index].thread].replace(index);
    }
    let flow = Flow { statements, outline, following };

    let mut sources = vec![Vec::new(); statements.len()];
    let mut escaping = Vec::new();
    for index in 0..statements.len() {
        match flow.instant_steps(index) {
            Some(steps) => steps.into_iter().for_each(|step| sources[step].push(index)),
            None => escaping.push(index),
        }
    }
    let mut escapes = vec![false; statements.len()];
    while let Some(index) = escaping.pop() {
        if !std::mem::replace(&mut escapes[index], true) {
            escaping.append(&mut sources[index]);
        }
    }

    // Every step from a trapped statement leads to another, so a walk ends in the loop itself.
    let mut at = escapes.iter().position(|escapes| !escapes)?;
    let mut seen = vec![false; statements.len()];
    loop {
        let next = flow.instant_steps(at)?[0];
        if std::mem::replace(&mut seen[at], true) && next <= at {
            let problem = Problem::new(&statements[at].span, "this loops for ever with no time passing");
            return Some((at, problem.help(help(&statements[at], &links[at]))));
        }
        at = next;
    }
}

fn help(jump: &Statement, links: &Links) -> &'static str {
    if jump.tick.is_some() && links.thread == MAIN {
        "place the jump later than where it leads; in a .dsg file, put a line such as `at 5:1` before it"
    } else {
        "give the loop a count or a `break`; a handler, a player or a sound can also `wait` in it"
    }
}

struct Flow<'s> {
    statements: &'s [Statement<'s>],
    outline: &'s Outline,
    /// The next statement of the same thread.
    following: Vec<Option<usize>>,
}

impl Flow<'_> {
    /// Where a statement can lead, unless time may pass on the way or its thread may end.
    fn instant_steps(&self, index: usize) -> Option<Vec<usize>> {
        let (statement, links) = (&self.statements[index], &self.outline.links);
        let on_to = |next: usize| self.run_into(index, next);
        let onward = || on_to(self.following[index]?);
        let branches = || {
            let other = links[index].next;
            Some(vec![onward()?, self.is_instant(index, other).then_some(other)?])
        };
        match &statement.kind {
            Kind::If(_) | Kind::ElseIf(_) => branches(),
            Kind::Break => Some(vec![self.after(links[links[index].in_loop?].closer)?]),
            Kind::Close(Block::Loop) => match self.statements[links[index].parent?].kind {
                Kind::Loop(None) => Some(vec![links[index].parent?]),
                _ => Some(vec![onward()?, links[index].parent?]),
            },
            Kind::Goto(Named::Literal(label)) => match self.outline.labelled(links[index].thread, label.id()) {
                [target] => Some(vec![*target]),
                _ => None,
            },
            Kind::Do(Action::Wait(time)) if matches!(time.amount.term, Term::Number(..=0, _)) => Some(vec![onward()?]),
            Kind::Goto(_) | Kind::Do(Action::Wait(_) | Action::Play { wait: true, .. } | Action::End) => None,
            Kind::Do(Action::Call(_) | Action::Switch(_) | Action::Stop(..) | Action::Pause(_)) => None,
            _ => Some(vec![onward()?]),
        }
    }

    fn after(&self, index: usize) -> Option<usize> {
        self.run_into(index, self.following[index]?)
    }

    /// Where running from one statement into the next leads: a finished branch skips to its `endif`.
    fn run_into(&self, from: usize, next: usize) -> Option<usize> {
        let links = &self.outline.links;
        let ends_branch = matches!(self.statements[next].kind, Kind::Else | Kind::ElseIf(_));
        let to = if ends_branch { links[links[next].parent?].closer } else { next };
        self.is_instant(from, to).then_some(to)
    }

    fn is_instant(&self, from: usize, to: usize) -> bool {
        self.outline.links[from].thread != MAIN || self.statements[from].tick == self.statements[to].tick
    }
}
