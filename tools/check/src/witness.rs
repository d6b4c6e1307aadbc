//! Turns a path through the states into a timeline, and plays it on the whole bank to see that it shows the fault.

use std::sync::Arc;

use dalsegno_core::conductor::Conductor;
use dalsegno_format::bank::{Bank, Index, Reads};

use super::code::Piece;
use super::formula::Input;
use super::graph::Move;
use super::lookout::{Goal, Lookout};
use super::program::Store;
use super::regions::{Region, Values, lowest};
use super::stage::{self, Length, RATE};
use super::timeline::{Line, Timeline};
use super::trace::Study;

/// Seeds that are tried where the path depends on chance, and steps for all of them together.
const MOST_SEEDS: usize = 2000;
const MOST_STEPS: usize = 100_000;
/// Seconds that a timeline runs on after its last step.
const AFTERMATH: u64 = 8;

/// What the game does, from its start.
#[derive(Clone)]
pub struct Route {
    pub piece: Piece,
    /// The music that a sound is played over.
    pub backdrop: Option<Piece>,
    /// If it is known to work with one.
    pub seed: Option<u64>,
    pub moves: Vec<Move>,
}

impl Route {
    pub fn new(piece: Piece, moves: Vec<Move>) -> Self {
        Self { piece, backdrop: None, seed: None, moves }
    }
}

pub struct Witness {
    pub timeline: String,
    /// The values that the game has written by the end, such as `kills = 1 and location = cave`.
    pub values: String,
    /// The frame of the turn, if that was the goal.
    pub frame: u64,
}

/// The bank that witnesses are played on.
pub struct Witnesses {
    whole: Arc<Bank>,
    /// The same, with every write seen at once.
    pub unhindered: Arc<Bank>,
    has_chance: bool,
}

impl Witnesses {
    pub fn new(whole: &Arc<Bank>, study: &Study) -> Result<Self, String> {
        let has_chance = study.score.program.sites.iter().any(|site| site.formula.draws)
            || whole.sounds.iter().any(|sound| sound.samples.len() > 1);
        Ok(Self { whole: whole.clone(), unhindered: stage::variant(whole, stage::unhindered(whole))?, has_chance })
    }

    /// A timeline that reaches `goal` by a route, if one is found.
    pub fn find(&self, study: &Study, route: &Route, goal: Goal) -> Option<Witness> {
        let tries = if self.has_chance { (MOST_STEPS / (route.moves.len() + 8)).clamp(1, MOST_SEEDS) } else { 1 };
        route
            .seed
            .map_or(0..tries as u64, |seed| seed..seed + 1)
            .find_map(|seed| self.attempt(study, route, goal, seed))
    }

    fn attempt(&self, study: &Study, route: &Route, goal: Goal, seed: u64) -> Option<Witness> {
        let (mut game, mut lookout) = (
            Game::new(study, route, stage::load(self.unhindered.clone(), seed).ok()?),
            Lookout::new(study.score, goal),
        );
        for (at, step) in route.moves.iter().enumerate() {
            lookout.begin_move(at, game.conductor.frame());
            game.play(study, step, &mut lookout);
        }
        game.send(&mut lookout);
        lookout.has_seen(&mut game.conductor).then_some(())?;
        let (mut end, mut wait) = (game.conductor.frame(), 0);
        if let Goal::Wait(_, worst) = goal
            && let Input::Register(index) = worst.input
        {
            game.enter(study, std::slice::from_ref(&worst.others));
            worst.values.into_iter().for_each(|value| game.set(study, index, value));
            wait = worst.span.frames.min(1e7) as u64;
        }
        let (mut timeline, turned) = (game.timeline, lookout.turned);
        let delay = timeline.allow_for_holds();
        end += delay;
        if timeline.is_hindered() && end > delay {
            let (mut conductor, mut lookout) = (stage::load(self.whole.clone(), seed).ok()?, lookout.again(delay));
            let lines =
                timeline.lines.iter().filter(|(frame, _)| *frame < end).map(|(frame, line)| (*frame, Some(*line)));
            for (frame, line) in lines.chain([(end, None)]) {
                if frame > conductor.frame() {
                    let length = Length::Frames((frame - conductor.frame()) as u32);
                    stage::step(&mut conductor, length, false, &mut lookout);
                }
                line.inspect(|line| conductor.command(timeline.command(*line), &mut lookout));
            }
            lookout.has_seen(&mut conductor).then_some(())?;
        }
        let text = timeline.text(seed, end + wait + AFTERMATH * u64::from(RATE));
        Some(Witness { timeline: text, values: timeline.values(), frame: turned + delay })
    }
}

/// Makes a route's moves on a conductor, and writes them down.
#[derive(Clone)]
pub struct Game<'b> {
    pub conductor: Conductor,
    pub timeline: Timeline<'b>,
    /// The lines that the conductor has been given.
    sent: usize,
}

impl<'b> Game<'b> {
    pub fn new(study: &Study<'b>, route: &Route, conductor: Conductor) -> Self {
        let mut timeline = Timeline::new(study.score.bank, route.piece);
        timeline.lines.extend(route.backdrop.into_iter().chain([route.piece]).map(|piece| (0, Line::Start(piece))));
        Self { conductor, timeline, sent: 0 }
    }

    pub fn value(&self, bank: &Bank, index: Index) -> u8 {
        let (register, frame) = (&bank.registers[index as usize], self.conductor.frame());
        let unsent = self.timeline.lines[self.sent..].iter().filter(|(at, _)| *at == frame);
        let written = unsent
            .rev()
            .find_map(|(_, line)| if let Line::Set(it, value) = *line { (it == index).then_some(value) } else { None });
        let held = self.conductor.register(register.name.id());
        written.or(held).or(self.timeline.written.get(&index).copied()).unwrap_or(register.default)
    }

    fn set(&mut self, study: &Study, index: Index, value: u8) {
        let (bank, register) = (study.score.bank, &study.score.bank.registers[index as usize]);
        let is_shared = study.score.roots.writers.contains_key(&Store::Register(index));
        // What only scripts write cannot be written for them, and what they write of a local cannot be seen.
        if !register.out && (self.value(bank, index) != value || register.local && is_shared) {
            let line = if register.local { Line::SetLocal(index, value) } else { Line::Set(index, value) };
            self.timeline.lines.push((self.conductor.frame(), line));
        }
        self.timeline.written.insert(index, value);
    }

    /// Does as little as will bring the inputs into one of these regions.
    fn enter(&mut self, study: &Study, regions: &[Region]) {
        let bank = study.score.bank;
        let inputs: std::collections::BTreeSet<_> = regions.iter().flatten().map(|(input, _)| *input).collect();
        let present = |input: Input| match input {
            Input::Register(index) => (input, self.value(bank, index)),
            Input::Playing(symbol) => {
                (input, self.conductor.count_playing(bank.symbols[symbol as usize].id()).min(127) as u8)
            }
        };
        let present: std::collections::BTreeMap<_, _> = inputs.into_iter().map(present).collect();
        let choose = |&(input, values): &(Input, Values)| match (
            values >> present[&input] & 1,
            values & study.knowledge.usual(input),
        ) {
            (1, _) => (present[&input], 0),
            (_, 0) => (lowest(values), 100),
            (_, usual) => (lowest(usual), 1),
        };
        let nearest = regions.iter().min_by_key(|region| region.iter().map(|it| choose(it).1).sum::<usize>());
        for bound @ (input, _) in nearest.into_iter().flatten() {
            match *input {
                // Scripts never see a write that is undone within its hold time, and the path may not need it undone.
                Input::Register(index) if self.timeline.is_held(index, self.conductor.frame()) => {}
                Input::Register(index) => self.set(study, index, choose(bound).0),
                Input::Playing(symbol) => {
                    let name = bank.symbols[symbol as usize].id();
                    let sound = bank.find(dalsegno_format::bank::Kind::Sound, name).map(Piece::Sound);
                    let line =
                        Piece::started(bank, name).or(sound).map(|it| (self.conductor.frame(), Line::Beside(it)));
                    self.timeline.lines.extend((present[input]..choose(bound).0).filter_map(|_| line));
                }
            }
        }
    }

    fn send(&mut self, out: &mut impl stage::Follower) {
        self.conductor.forget(&[], Reads::NOTHING);
        let unsent = &mut self.timeline.lines[std::mem::replace(&mut self.sent, usize::MAX)..];
        // A sound runs its script when the next call comes, so the globals go first.
        unsent.sort_by_key(|(_, line)| !matches!(line, Line::Set(..)));
        let unsent = unsent.to_vec();
        unsent.into_iter().for_each(|(_, line)| self.conductor.command(self.timeline.command(line), out));
        self.sent = self.timeline.lines.len();
    }

    /// Writes down what a move asks of the game.
    pub fn prepare(&mut self, study: &Study, step: &Move) {
        self.enter(study, study.knowledge.regions(step.known));
        self.timeline.lines.extend(step.call.map(|call| (self.conductor.frame(), Line::Call(call))));
    }

    /// Carries that out, and plays on. Says how many beats that took.
    pub fn go_on(&mut self, length: Length, out: &mut impl stage::Follower) -> f32 {
        self.send(out);
        let (beats, _) = stage::step(&mut self.conductor, length, false, out);
        self.conductor.update_mix();
        beats
    }

    fn play(&mut self, study: &Study, step: &Move, out: &mut impl stage::Follower) {
        self.prepare(study, step);
        self.go_on(step.length, out);
    }
}
