//! Watches a witness being played, for what it is meant to show.

use dalsegno_core::conductor::{Conductor, Playhead};
use dalsegno_core::output::{Output, Probe};
use dalsegno_format::bank::{Bank, Index, Kind, Op, Reads};
use dalsegno_format::event::{CodePlace, Event, EventKind, Fault, Reason};
use dalsegno_format::run::Run;
use dalsegno_format::time::{QUARTER, Tick};

use super::explore::place_of;
use super::formula::Overrun;
use super::promise::Promise;
use super::score::Score;
use super::stage::Follower;
use super::trace::Violation;
use super::turn::Turn;
use super::waits::Worst;

/// What a timeline has to lead to.
#[derive(Clone, Copy)]
pub enum Goal<'g> {
    Violation(Violation),
    /// The leading music is here, or there is none.
    Place(Option<(Index, Tick)>),
    /// The same, and then comes the write that waits longest.
    Wait(Option<(Index, Tick)>, &'g Worst),
    /// It comes in the last step.
    Turn(Turn),
    /// So many copies of a sound are playing.
    Copies(Index, usize),
    /// The expectation is broken by the moves from this one on.
    Breach(&'g Promise<'g>, usize),
}

pub struct Lookout<'b> {
    score: &'b Score<'b>,
    goal: Goal<'b>,
    last_value: i32,
    seen: bool,
    /// The frame on which the goal was last seen, if it is a turn.
    pub turned: u64,
    /// The frame from which an expectation is judged, and whether it has been kept since.
    since: Option<u64>,
    is_kept: bool,
}

impl<'b> Lookout<'b> {
    pub fn new(score: &'b Score<'b>, goal: Goal<'b>) -> Self {
        Self { score, goal, last_value: 0, seen: false, turned: 0, since: None, is_kept: false }
    }

    /// For the same play, so many frames later.
    pub fn again(&self, delay: u64) -> Self {
        Self { since: self.since.map(|since| since + delay), ..Self::new(self.score, self.goal) }
    }

    pub fn begin_move(&mut self, number: usize, frame: u64) {
        match self.goal {
            Goal::Turn(_) => self.seen = false,
            Goal::Breach(_, since) if since == number => self.since = Some(frame),
            _ => {}
        }
    }

    fn notice(&mut self, violation: Violation) {
        self.seen |= matches!(self.goal, Goal::Violation(goal) if goal.is_like(&violation));
    }

    pub fn has_seen(&self, conductor: &mut Conductor) -> bool {
        let bank = self.score.bank;
        conductor.forget(&[], Reads::NOTHING);
        match (self.goal, place_of(bank, conductor)) {
            (Goal::Place(Some((sequence, tick))) | Goal::Wait(Some((sequence, tick)), _), Some(place)) => {
                let period =
                    Some(self.score.periods.ticks[sequence as usize]).filter(|it| *it > 0).unwrap_or(Tick::MAX);
                sequence == place.0 && ((tick - place.1).abs() + QUARTER / 8) % period < QUARTER / 4
            }
            // A player that was left out of the exploration may be playing.
            (Goal::Place(goal) | Goal::Wait(goal, _), _) => goal.is_none(),
            (Goal::Copies(sound, copies), _) => {
                conductor.count_playing(bank.sounds[sound as usize].name.id()) as usize >= copies
            }
            (Goal::Breach(promise, _), _) if promise.deadline.is_some() => self.since.is_some() && !self.is_kept,
            _ => self.seen,
        }
    }
}

impl Probe for Lookout<'_> {
    fn steer(&mut self, CodePlace { script, pc, .. }: CodePlace, value: i32) -> i32 {
        let (bank, index) = (self.score.bank, std::mem::replace(&mut self.last_value, value));
        if let (Op::Element(list), Goal::Violation(Violation::Overrun(in_script, last, Overrun { list: goal, .. }))) =
            (bank.scripts[script as usize].code[pc as usize], self.goal)
        {
            let statement = |pc| bank.scripts[script as usize].source_at(pc).map(|source| source.pc);
            let is_outside = !(0..bank.lists[list as usize].elements.len() as i32).contains(&index);
            self.seen |= is_outside && (script, list, statement(pc)) == (in_script, goal, statement(last));
        }
        value
    }
}

impl Output for Lookout<'_> {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn probe(&mut self) -> Option<&mut dyn Probe> {
        Some(self)
    }

    fn event(&mut self, event: &Event) {
        if matches!(self.goal, Goal::Turn(goal) if Turn::of(event) == Some(goal)) {
            (self.seen, self.turned) = (true, event.frame);
        }
        let sequence = event.sequence.and_then(|name| self.score.bank.find(Kind::Sequence, name));
        match (event.kind, sequence, event.source.map(|it| (it.script, it.pc))) {
            // A spin between sequences shows as a full engine.
            (EventKind::Error(fault @ Fault::Full(_)), _, source) => {
                [fault, Fault::Spin].into_iter().for_each(|fault| self.notice(Violation::Fault(fault, source)));
            }
            (EventKind::Error(fault), _, source) => self.notice(Violation::Fault(fault, source)),
            (EventKind::NoteOn { part, voices: 0, .. }, Some(sequence), _) => {
                self.notice(Violation::NoZone { sequence, part })
            }
            (EventKind::SoundBlocked { sound, .. }, _, Some((script, pc))) if event.reason == Some(Reason::Full) => {
                self.notice(Violation::Flooded(script, pc, sound))
            }
            (EventKind::VoiceStolen, ..) => self.notice(Violation::Crowded),
            _ => {}
        }
    }
}

impl Follower for Lookout<'_> {
    fn follow(&mut self, conductor: &mut Conductor, _: &[Playhead]) {
        let bank = self.score.bank;
        if conductor.held_voices() > bank.about.voices as usize {
            self.notice(Violation::Crowded);
        }
        if let Goal::Breach(promise, _) = self.goal
            && self.since.is_some_and(|since| since < conductor.frame())
        {
            let sight = promise.sight(bank, conductor, 0, |_| false);
            self.seen |= promise.held(bank, &sight);
            self.is_kept |= sight.has_arrived || !promise.held(bank, &sight);
        }
    }
}
