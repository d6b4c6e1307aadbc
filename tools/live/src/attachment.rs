//! Stays attached to a game through its restarts.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use dalsegno::inspect::Overrides;
use dalsegno::protocol::Request;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_perform::{Input, Operation};

use crate::connection::{Connection, Failure};
use crate::news::News;
use crate::target::{Miss, Target};
use crate::visit::Visit;

/// How often it looks for a game, and how often it calls one that has turned it away.
const SEARCH: Duration = Duration::from_millis(100);
const RECALL: Duration = Duration::from_secs(1);

/// A tool's end. Its calls wait for the game, and dropping it detaches.
pub struct Attachment {
    target: Target,
    input: Input,
    overrides: Overrides,
    visit: Option<Visit>,
    /// The name of the last game, which it goes back to.
    last: Option<String>,
    next_try: Instant,
    /// What it has last said that it waits for.
    waiting: Option<String>,
    /// The frames that games have rendered while it was attached.
    frame: u64,
    saves: HashMap<String, Vec<u8>>,
    news: Vec<News>,
    is_over: Arc<AtomicBool>,
}

impl Attachment {
    /// It calls no game until it is polled.
    pub fn new(target: Target, input: Input) -> Self {
        let (overrides, visit, last, waiting, frame, saves, news, is_over) = Default::default();
        Self { target, input, overrides, visit, last, next_try: Instant::now(), waiting, frame, saves, news, is_over }
    }

    /// Another thread can set this, to have it stop waiting for the game.
    pub fn canceller(&self) -> Arc<AtomicBool> {
        self.is_over.clone()
    }

    /// Attaches if it can, brings the game's banks up to date, and gives all the news since the last time.
    ///
    /// With a `focus` there is a view, with the local registers of that name, and the game's output. Call it every few
    /// hundredths of a second: a game sends away a tool that is silent for ten.
    pub fn poll(&mut self, focus: Option<NameId>) -> Vec<News> {
        if self.visit.is_none() && Instant::now() >= self.next_try {
            self.attach();
        }
        if let Some(visit) = &mut self.visit {
            let look = Request::Look { focus, wants_output: focus.is_some() };
            let outcome = visit.look(&look, &self.input, &mut self.news).and_then(|frame| {
                self.frame = frame;
                visit.update(&self.input, &mut self.news).and_then(|()| visit.keep_recording(frame))
            });
            // Whatever the game had no room for is tried again the next time.
            if !matches!(outcome, Err(Failure::Busy)) {
                self.settle(outcome);
            }
        }
        std::mem::take(&mut self.news)
    }

    /// What the game is to play.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Has the game play this build from the next poll on.
    pub fn set_input(&mut self, input: Input) {
        self.input = input;
    }

    /// Replaces what is held, muted and soloed. A game that restarts is given them again.
    pub fn set_overrides(&mut self, overrides: Overrides) {
        self.overrides = overrides;
        let outcome = self.visit.as_mut().map(|it| it.connection.tell(&Request::Override(self.overrides.clone())));
        self.settle(outcome.unwrap_or(Ok(())));
    }

    /// Has the commands land together, now.
    pub fn send(&mut self, commands: &[Command]) {
        if !commands.is_empty() {
            let outcome = self.visit.as_mut().map_or_else(absent, |visit| visit.send(commands));
            self.settle(outcome);
        }
    }

    /// Does what a line of a timeline says, now.
    pub fn carry_out(&mut self, operation: &Operation) {
        // Otherwise the next poll would take it back.
        if let Operation::Load(input) = operation
            && !input.opened().is_import()
            && input.bank().about.name.id() == self.input.bank().about.name.id()
        {
            self.input = (**input).clone();
        }
        let outcome =
            self.visit.as_mut().map_or_else(absent, |it| it.carry_out(operation, &mut self.saves, &mut self.news));
        self.settle(outcome);
    }

    fn attach(&mut self) {
        let (addresses, token) = match self.target.find(self.last.as_deref()) {
            Ok(found) => found,
            Err(miss) => return self.wait(miss, SEARCH),
        };
        let mut outcome = Err(Miss { why: "the game's host has no address".into(), is_final: true });
        for address in addresses {
            outcome = Connection::open(address, &token, &self.is_over);
            if !matches!(outcome, Err(Miss { is_final: false, .. })) {
                break;
            }
        }
        match outcome {
            Ok((connection, game, frame)) => {
                (self.last, self.waiting) = (Some(game.name.clone()), None);
                self.news.push(News::Attached(Box::new(game.clone())));
                self.visit = Some(Visit::new(connection, game, [frame, self.frame]));
                self.set_overrides(self.overrides.clone());
            }
            Err(miss) => self.wait(miss, RECALL),
        }
    }

    fn wait(&mut self, Miss { why, is_final }: Miss, time: Duration) {
        self.next_try = Instant::now() + time;
        if self.waiting.replace(why.clone()).as_ref() != Some(&why) {
            self.news.push(News::Waiting { why, is_refusal: is_final });
        }
    }

    fn settle(&mut self, outcome: Result<(), Failure>) {
        match outcome {
            Ok(()) => {}
            Err(lost @ Failure::Lost(_)) => {
                self.visit = None;
                self.wait(Miss { why: lost.to_string(), is_final: false }, SEARCH);
            }
            Err(failure) => self.news.push(News::Trouble(failure.to_string())),
        }
    }
}

fn absent() -> Result<(), Failure> {
    Err(Failure::Refused("no game is attached, so the call was not made".into()))
}
