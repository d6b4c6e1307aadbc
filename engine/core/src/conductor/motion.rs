//! Values that move by themselves: sweeps, fades, binds and the levels of layers.

use super::banks::Asset;
use super::registers::{Cell, Home};
use super::scope::Owner;
use super::state::State;
use super::step::{Cause, Step};
use super::store::Key;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{BusParam, Param, Reads, Target};
use dalsegno_format::name::NameId;

/// The least time between two steps of a whole number, which bounds the work of a steep sweep.
const QUICKEST_STEP: u64 = 32;

/// One value, where a script's [`Target`] may stand for many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    Register(Cell),
    Variable(Key, u16),
    Part(Key, u8, Param),
    Tempo(Key),
    /// What a player's script has set, for sequences that it has yet to play.
    Standing(Key, Target),
    Sound(Key, Param),
    /// A layer's share of its parent's power.
    Share(Key),
    /// In a script's units.
    ScriptBus(u16, BusParam),
    /// In the game's units.
    GameBus(u16, BusParam),
    Snapshot(NameId),
    Fade(Owner),
}

impl Aim {
    pub fn param(self) -> Option<Param> {
        match self {
            Self::Part(_, _, param) | Self::Sound(_, param) | Self::Standing(_, Target::Parts(_, param)) => Some(param),
            Self::ScriptBus(_, BusParam::Lowpass) | Self::GameBus(_, BusParam::Lowpass) => Some(Param::Lowpass),
            _ => None,
        }
    }

    /// The scope that holds the value, if one does.
    pub fn owner(self) -> Option<Owner> {
        match self {
            Self::Register(Cell::Local(Home::Root(owner), _)) | Self::Fade(owner) => Some(owner),
            Self::Part(key, ..) | Self::Tempo(key) => Some(Owner::Playback(key)),
            Self::Standing(key, _) => Some(Owner::Player(key)),
            Self::Sound(key, _) | Self::Share(key) => Some(Owner::Sound(key)),
            Self::Register(_) | Self::Variable(..) | Self::ScriptBus(..) | Self::GameBus(..) | Self::Snapshot(_) => {
                None
            }
        }
    }

    fn is_whole(self) -> bool {
        let smooth = |param| matches!(param, Param::Volume | Param::Pan | Param::Pitch | Param::Lowpass);
        matches!(self, Self::Register(_) | Self::Variable(..)) || self.param().is_some_and(|param| !smooth(param))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    pub aim: Aim,
    pub drive: Drive,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Drive {
    Sweep(Sweep),
    Bind {
        script: Key,
        pc: u32,
        reads: Reads,
    },
    /// A curve over a register.
    Curve {
        cell: Cell,
        curve: Asset,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep {
    pub from: f64,
    pub to: f64,
    pub done: u64,
    pub frames: u64,
    /// The value of `done` at which it next moves.
    pub next: u64,
    pub by: Option<Sweeper>,
}

/// The script that began a sweep. The sweep rests with it, but outlives it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweeper {
    pub script: Key,
    /// The scope whose stop waits for the sweep.
    pub errand: Option<Owner>,
}

impl Motion {
    pub fn errand(&self) -> Option<Owner> {
        if let Drive::Sweep(sweep) = self.drive { sweep.by?.errand } else { None }
    }
}

impl Sweep {
    fn value(&self, aim: Aim) -> f64 {
        let (done, frames) = (self.done as f64, self.frames as f64);
        if self.done >= self.frames {
            self.to
        } else if aim.is_whole() {
            self.from + libm::trunc((self.to - self.from) * done / frames)
        } else if aim.param() == Some(Param::Lowpass) {
            // The ear hears a cutoff in octaves.
            self.from * libm::pow(self.to / self.from, done / frames)
        } else {
            self.from + (self.to - self.from) * done / frames
        }
    }

    fn plan(&mut self, aim: Aim, now: u64) {
        let next = if aim.is_whole() {
            let steps = (self.value(aim) - self.from).abs() + 1.0;
            (libm::ceil(steps * self.frames as f64 / (self.to - self.from).abs()) as u64).max(self.done + QUICKEST_STEP)
        } else {
            self.done + QUANTUM as u64 - now % QUANTUM as u64
        };
        self.next = next.min(self.frames);
    }
}

impl State {
    fn sweep_rests(&self, sweep: &Sweep) -> bool {
        sweep.by.is_some_and(|by| self.scripts.has(by.script) && self.work_rests(by.script, by.errand))
    }

    fn aim_exists(&self, aim: Aim) -> bool {
        match aim {
            Aim::Register(Cell::Local(Home::Emitter(key), _)) => self.space.emitters.has(key),
            Aim::Variable(key, _) => self.scripts.has(key),
            _ => aim.owner().is_none_or(|owner| self.exists(owner)),
        }
    }

    pub fn motion_on(&self, aim: Aim) -> Option<usize> {
        self.motions.iter().position(|motion| motion.aim == aim)
    }

    /// Ends whatever is moving a value.
    pub fn still(&mut self, aim: Aim) {
        if let Some(at) = self.motion_on(aim) {
            self.end_motion(at);
        }
    }

    fn end_motion(&mut self, at: usize) {
        if let Some(owner) = self.motions.remove(at).errand() {
            self.doubt(owner);
        }
    }
}

impl Step<'_> {
    /// Starts a motion in place of any other on its aim, and says whether there was room.
    pub fn set_moving(&mut self, aim: Aim, mut drive: Drive) -> bool {
        self.state.still(aim);
        if let Drive::Sweep(sweep) = &mut drive {
            sweep.plan(aim, self.state.now);
        }
        let started = self.state.motions.push(Motion { aim, drive });
        if !started {
            self.tell_full("sweeps and binds", None, Cause::NONE);
        }
        started
    }

    /// Moves a value in a straight line, and says whether that is under way. If not, it is there already.
    pub fn sweep(&mut self, aim: Aim, to: f64, frames: u64, by: Option<Sweeper>) -> bool {
        let sweep = Sweep { from: self.read(aim), to: aim.clamp(to), done: 0, frames, next: 0, by };
        let moving = frames > 0 && self.set_moving(aim, Drive::Sweep(sweep));
        if !moving {
            self.state.still(aim);
            self.write(aim, to, None, Cause::NONE);
        }
        moving
    }

    /// How long a scope's fade-out has to run, if it has one.
    pub fn frames_to_silence(&self, owner: Owner) -> Option<u64> {
        match self.state.motions[self.state.motion_on(Aim::Fade(owner))?].drive {
            Drive::Sweep(sweep) if sweep.to == 0.0 => Some(sweep.frames.saturating_sub(sweep.done)),
            _ => None,
        }
    }

    pub fn elapse_motions(&mut self, frames: u64) {
        for at in 0..self.state.motions.len() {
            if let Drive::Sweep(sweep) = self.state.motions[at].drive
                && !self.state.sweep_rests(&sweep)
            {
                self.state.motions[at].drive = Drive::Sweep(Sweep { done: sweep.done.saturating_add(frames), ..sweep });
            }
        }
    }

    pub fn frames_to_sweeps(&self) -> Option<u64> {
        let wait = |motion: &Motion| match &motion.drive {
            Drive::Sweep(sweep) if !self.state.sweep_rests(sweep) => {
                // With no one listening, only the steps that scripts or the clock can feel are worth waking for.
                let felt = !self.state.skipping || motion.aim.is_whole() || matches!(motion.aim, Aim::Tempo(_));
                Some(if felt { sweep.next } else { sweep.frames }.saturating_sub(sweep.done))
            }
            _ => None,
        };
        self.state.motions.iter().filter_map(wait).min()
    }

    pub fn move_sweeps(&mut self) {
        for at in 0..self.state.motions.len() {
            let Motion { aim, drive: Drive::Sweep(mut sweep) } = self.state.motions[at] else { continue };
            if sweep.done >= sweep.next {
                self.write(aim, sweep.value(aim), None, Cause::NONE);
                sweep.plan(aim, self.state.now);
                self.state.motions[at].drive = Drive::Sweep(sweep);
            }
        }
        let has_arrived = |motion: &Motion| matches!(motion.drive, Drive::Sweep(sweep) if sweep.done >= sweep.frames);
        while let Some(at) = self.state.motions.iter().position(has_arrived) {
            let aim = self.state.motions[at].aim;
            self.state.end_motion(at);
            match aim {
                Aim::Fade(owner) if self.read(aim) == 0.0 => self.close(owner, Cause::NONE),
                Aim::Snapshot(_) => self.state.buses.drop_lifted_snapshots(),
                _ => {}
            }
        }
    }

    /// Tells handlers what has changed, and moves whatever follows it.
    pub fn follow_changes(&mut self) {
        let changed = std::mem::take(&mut self.state.changed);
        if changed == Reads::NOTHING {
            return;
        }
        self.alert_handlers(changed);
        let mut next = 0;
        while let Some(&Motion { aim, drive }) = self.state.motions.get(next) {
            next += 1;
            match drive {
                Drive::Bind { script, pc, reads } if reads.meets(changed) => self.follow_bind(aim, script, pc),
                Drive::Curve { cell, curve } if changed.meets(Reads::register(self.state.register_name(cell))) => {
                    self.follow_curve(aim, cell, curve);
                }
                _ => {}
            }
        }
        self.drop_motions_on_the_departed();
    }

    pub fn follow_curve(&mut self, aim: Aim, cell: Cell, curve: Asset) {
        let value = self.banks.get(curve.bank).curves[curve.index as usize].at(self.state.read_register(cell).into());
        self.write(aim, value.into(), None, Cause::NONE);
    }

    pub fn drop_motions_on_the_departed(&mut self) {
        for at in (0..self.state.motions.len()).rev() {
            let Motion { aim, drive } = self.state.motions[at];
            let unbound = matches!(drive, Drive::Bind { script, .. } if !self.state.scripts.has(script));
            if unbound || !self.state.aim_exists(aim) {
                self.state.end_motion(at);
            }
        }
    }
}
