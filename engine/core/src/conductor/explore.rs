//! What the score checker needs to visit every state: registers with no value, and a way to know a state again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::Conductor;
use super::motion::{Aim, Drive, Motion};
use super::music::Playback;
use super::registers::{Cell, Locals};
use super::scope::{Life, Owner};
use super::script::{Thread, Wait, frames_for};
use super::step::Step;
use super::store::Key;
use super::targets::Params;
use super::voices::Role;
use crate::output::Output;
use dalsegno_format::bank::{Bank, Index, Param, Reads};
use dalsegno_format::event::Event;
use dalsegno_format::name::NameId;
use dalsegno_format::run::Run;
use dalsegno_format::time::{QUARTER, SECOND, Tick, Unit};

/// Playheads that lie between the same lines and nearer than this are in the same state.
const TICK_GRAIN: Tick = QUARTER / 48;
/// Likewise for countdowns, in parts of a second.
const GRAINS_A_SECOND: u64 = 50;

/// A sequence that is moving.
#[derive(Clone, Debug)]
pub struct Playhead {
    /// An index into its bank's sequences.
    pub sequence: Index,
    /// From where it stands to the next place at which it may do anything.
    pub ticks: Range<Tick>,
    /// The frame of its next beat or half beat, statement or end.
    pub next_line: u64,
    /// The length of its present beat.
    pub beat_frames: f32,
}

struct Nowhere;

impl Output for Nowhere {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, _: &Event) {}
}

impl Conductor {
    /// What a forgotten register reads as until a script writes it. [`Output::steer`] gives it a meaning.
    pub const UNKNOWN: u8 = 254;

    /// Acts as if the game had just written these registers, with values that no one knows yet.
    pub fn forget(&mut self, registers: &[NameId]) {
        let mut out = Nowhere;
        let step = &mut self.step(&mut out);
        step.catch_up();
        let state = &mut *step.state;
        for &name in registers {
            if let Some(slot) = state.registers.by_name.get(name) {
                state.store_register(Cell::Global(slot), Self::UNKNOWN);
                state
                    .motions
                    .retain(|it| it.aim != Aim::Register(Cell::Global(slot)) || matches!(it.drive, Drive::Bind { .. }));
            } else if let Some(slot) = state.registers.local_slot(name).map(usize::from) {
                state.registers.locals[slot].1 = Self::UNKNOWN;
                for owner in state.owners().collect::<Vec<_>>() {
                    state.scope_mut(owner).locals.0[slot] = Locals::DEFAULT;
                }
            }
            state.changed |= Reads::register(name);
        }
        state.changed |= Reads::PLAYING;
    }

    /// The sequences that are moving, as they stood on the last frame that was settled. The first leads: it is what
    /// the oldest player plays.
    pub fn playheads(&mut self, half_beats: bool) -> Vec<Playhead> {
        let mut out = Nowhere;
        let step = self.step(&mut out);
        let state = &*step.state;
        let mut moving: Vec<_> =
            state.playbacks.iter().filter(|(_, it)| it.scope.life != Life::Over && !it.rests()).collect();
        moving.sort_by_key(|(_, it)| (it.superseded, state.players[it.player].scope.serial, it.scope.serial));
        let playhead = |(key, playback): (Key, &Playback)| {
            let (map, line) = (&step.sequence_of(key).time, step.line_after(key, half_beats));
            let beat = step.time_at(key, playback.tick + map.meter_at(playback.tick).beat())
                - step.time_at(key, playback.tick);
            let statement = playback.scope.script.map(|script| state.scripts[script].main.wait);
            Playhead {
                sequence: playback.sequence,
                ticks: step.exact_tick(key)..if let Some(Wait::Tick(tick)) = statement { line.min(tick) } else { line },
                next_line: state
                    .synced
                    .saturating_add(frames_for(step.time_at(key, line) - playback.time, playback.pace)),
                beat_frames: beat as f32 / playback.pace as f32,
            }
        };
        moving.into_iter().map(playhead).collect()
    }

    /// Whether any sequence is paused.
    pub fn has_paused_music(&self) -> bool {
        self.state.playbacks.iter().any(|(_, it)| it.is_in_play() && it.scope.held)
    }

    /// The audible voices of stems, and of notes that have not been let go.
    pub fn held_voices(&self) -> usize {
        let voices = &self.state.voices;
        let seats = voices.audible.iter().map(|key| &voices.seats[*key]);
        seats.filter(|it| matches!(it.role, Role::Note { .. } | Role::Stem { .. }) && !it.voice.is_released()).count()
    }

    /// Hashes all that decides what scripts and sequences will do, and nothing of when it is or how it came about.
    /// Random streams, the mix and what only rings on are left out.
    pub fn fingerprint(&mut self, half_beats: bool, hasher: &mut impl Hasher) {
        let mut out = Nowhere;
        let step = self.step(&mut out);
        let mut ages: Vec<_> = step.state.owners().filter(|it| step.state.scope(*it).life != Life::Over).collect();
        ages.sort_by_key(|owner| step.state.scope(*owner).serial);
        Fingerprint { step: &step, ages, half_beats }.write(hasher);
    }
}

impl Step<'_> {
    fn line_after(&self, key: Key, half_beats: bool) -> Tick {
        let (playback, sequence) = (&self.state.playbacks[key], self.sequence_of(key));
        let (tick, beat) = (playback.tick, sequence.time.line_after(Unit::Beat, 1, playback.tick));
        let half = beat - sequence.time.meter_at(tick).beat() / 2;
        let entries =
            sequence.script.map_or(&[][..], |it| &self.banks.get(playback.scope.bank).scripts[it as usize].entries);
        let statement = entries.get(entries.partition_point(|entry| entry.0 <= tick)).map(|entry| entry.0);
        let others = statement.into_iter().chain((half_beats && half > tick).then_some(half));
        others.fold(beat.min(sequence.end), Tick::min)
    }
}

struct Fingerprint<'a> {
    step: &'a Step<'a>,
    /// The living scopes, oldest first. A place here stands for a key, which depends on the past.
    ages: Vec<Owner>,
    half_beats: bool,
}

/// A digest of things whose order does not matter.
fn in_any_order<T>(items: impl Iterator<Item = T>, write: impl Fn(T, &mut DefaultHasher)) -> u64 {
    items.fold(0, |sum: u64, item| {
        let mut hasher = DefaultHasher::new();
        write(item, &mut hasher);
        sum.wrapping_add(hasher.finish())
    })
}

impl Fingerprint<'_> {
    fn age(&self, owner: Option<Owner>) -> Option<usize> {
        self.ages.iter().position(|other| Some(*other) == owner)
    }

    fn age_of_script(&self, script: Key) -> Option<usize> {
        self.age(self.step.state.scripts.has(script).then(|| self.step.state.scripts[script].owner))
    }

    fn frames(&self, frames: u64) -> u64 {
        let grain = (u64::from(self.step.state.rate) / GRAINS_A_SECOND).max(1);
        // Round lengths fall on the edge of a grain, and come out a frame either way.
        frames.saturating_add(grain / 3) / grain
    }

    fn time(&self, time: i128) -> u64 {
        self.frames(frames_for(time, SECOND))
    }

    fn write(&self, h: &mut impl Hasher) {
        let state = &*self.step.state;
        state.registers.globals.iter().for_each(|global| h.write_u8(global.value));
        for &owner in &self.ages {
            let scope = state.scope(owner);
            let above = state.lineage(scope.parent).find_map(|above| self.age(Some(above)));
            (scope.name, scope.life, scope.paused, scope.held, scope.exempt, above, scope.locals).hash(h);
            match owner {
                Owner::Player(key) => self.player(key, h),
                Owner::Playback(key) => self.playback(key, h),
                Owner::Sound(key) => {
                    let sound = &state.sounds[key];
                    let ends = sound.voice.and_then(|voice| state.voices.seats[voice].voice.ends_at());
                    (ends.map(|frame| self.frames(frame.saturating_sub(state.now))), sound.has_played).hash(h);
                    self.params(&sound.params, |param| Aim::Sound(key, param), h);
                }
            }
            if let Some(running) = scope.script.map(|script| &state.scripts[script]) {
                let script = self.step.banks.script(running.code);
                running.variables[..script.variables.len()].hash(h);
                (0..script.handlers.len()).for_each(|it| h.write_u8(u8::from(running.truths.get(it))));
                self.thread(&running.main, h);
            }
        }
        let threads = state.threads.iter().filter(|thread| !thread.is_done());
        h.write_u64(in_any_order(threads, |thread, h| self.thread(thread, h)));
        h.write_u64(in_any_order(state.motions.iter(), |motion, h| self.motion(motion, h)));
        h.write_u64(in_any_order(state.notes.iter(), |note, h| {
            let playback = &state.playbacks[note.playback];
            (playback.sequence, note.part, note.struck, note.ends.map(|end| self.time(end - playback.elapsed))).hash(h);
        }));
    }

    fn player(&self, key: Key, h: &mut impl Hasher) {
        let player = &self.step.state.players[key];
        let behind = |playback: Option<Key>| self.age(playback.map(Owner::Playback));
        let waiting = player.waiting.map(|it| (it.route, it.via, it.grid, it.fade, behind(it.behind)));
        (behind(player.current), player.awaiting.map(|it| it.0), waiting).hash(h);
        let usual = |target| {
            if let dalsegno_format::bank::Target::Parts(_, param) = target {
                Params::default()[param].into()
            } else {
                100.0
            }
        };
        // A usual value matters only where it lies over another.
        let first = player.standing.iter().position(|(target, value)| *value != usual(*target));
        for (target, value) in &player.standing[first.unwrap_or(player.standing.len())..] {
            (target, self.unless_bound(Aim::Standing(key, *target), *value as f32)).hash(h);
        }
    }

    fn playback(&self, key: Key, h: &mut impl Hasher) {
        let (state, it) = (&*self.step.state, &self.step.state.playbacks[key]);
        let place = ((it.tick + TICK_GRAIN / 3) / TICK_GRAIN, self.step.line_after(key, self.half_beats));
        // Only `at same` looks back at how many beats came before a transition.
        let onward = it.onward.map(|to| {
            (
                to.plays,
                to.counts_as,
                to.entry,
                (to.entry == dalsegno_format::bank::Entry::Same).then_some(to.beats_before),
            )
        });
        let leaves = it.leaves.map(|(at, fade)| (self.time(at - it.elapsed), self.frames(fade)));
        (place, &it.lines, it.counts_as, it.entry, it.ending, it.calling, it.superseded, onward, leaves).hash(h);
        (self.age(it.returns_to.map(Owner::Playback)), self.unless_bound(Aim::Tempo(key), it.tempo)).hash(h);
        for part in (0..it.parts.len()).map(|part| part as u8) {
            self.params(&state.part(key, part).params, |param| Aim::Part(key, part, param), h);
        }
    }

    fn params(&self, params: &Params, aim: impl Fn(Param) -> Aim, h: &mut impl Hasher) {
        use Param::{Degrees, Lowpass, Mute, Pan, Pitch, PitchMap, Program, Transpose, Volume};
        if *params != Params::default() {
            let all = [Volume, Pan, Pitch, Lowpass, Transpose, Degrees, PitchMap, Mute, Program];
            let set = all.into_iter().filter(|param| params[*param] != Params::default()[*param]);
            for (param, value) in set.filter_map(|param| Some((param, self.unless_bound(aim(param), params[param])?))) {
                (aim(param).part(), param, value).hash(h);
            }
        }
    }

    /// A bound value follows from the rest of the state.
    fn unless_bound(&self, aim: Aim, value: f32) -> Option<i32> {
        let drive = self.step.state.motion_on(aim).map(|at| self.step.state.motions[at].drive);
        (!matches!(drive, Some(Drive::Bind { .. }))).then_some(libm::roundf(value) as i32)
    }

    fn thread(&self, thread: &Thread, h: &mut impl Hasher) {
        let wait = match thread.wait {
            Wait::Done => return,
            Wait::Ready => (0, 0),
            Wait::Tick(tick) => (1, tick as u64),
            Wait::Time { left, .. } => (2, self.time(left)),
            Wait::Sound(key) => (3, self.age(Some(Owner::Sound(key))).map_or(u64::MAX, |age| age as u64)),
        };
        let counters = thread.counters.iter().rposition(|counter| *counter != 0).map_or(0, |last| last + 1);
        (self.age_of_script(thread.script), thread.pc, wait, &thread.counters[..counters], thread.awake).hash(h);
    }

    fn motion(&self, motion: &Motion, h: &mut impl Hasher) {
        std::mem::discriminant(&motion.aim).hash(h);
        match motion.aim {
            Aim::Part(key, part, param) => (self.age(Some(Owner::Playback(key))), part, param).hash(h),
            Aim::Register(Cell::Global(slot) | Cell::Local(_, slot)) | Aim::Variable(_, slot) => slot.hash(h),
            Aim::Fade(owner) => self.age(Some(owner)).hash(h),
            _ => {}
        }
        match motion.drive {
            Drive::Bind { script, pc, .. } => (self.age_of_script(script), pc).hash(h),
            Drive::Sweep(sweep) => (sweep.to as i32, self.frames(sweep.frames.saturating_sub(sweep.done))).hash(h),
            Drive::Curve { .. } => {}
        }
    }
}

impl Aim {
    fn part(self) -> Option<u8> {
        if let Self::Part(_, part, _) = self { Some(part) } else { None }
    }
}
