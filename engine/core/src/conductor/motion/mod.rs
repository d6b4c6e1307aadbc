//! Values that move by themselves: sweeps, fades, binds and the levels of layers. It says what to write, and when.

mod glide;
#[cfg(test)]
mod tests;

pub use self::glide::Glide;
use super::address::{Address, Cell};
use super::banks::Asset;
use super::ids::{ScopeId, ScriptId};
use super::params::SILENT;
use super::store::Bounded;
use crate::link::FOLLOW;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Param, Reads};
use dalsegno_format::command::SoundParam;
use dalsegno_format::save::{Id, Record, Save, Spot};

/// The least time between two steps of a whole number, which bounds the work of a steep sweep.
const QUICKEST_STEP: u64 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub address: Address,
    pub drive: Drive,
}

#[derive(Clone, Copy, Debug)]
pub enum Drive {
    Sweep(Sweep),
    Bind {
        script: ScriptId,
        pc: u32,
        reads: Reads,
        /// It is to be computed as soon as its script has fuel.
        overdue: bool,
        glide: Option<Glide>,
    },
    /// A register on its way to what the game or a controller has written.
    Smooth(Glide),
    /// A curve over a register.
    Curve {
        cell: Cell,
        curve: Asset,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    from: f64,
    to: f64,
    done: u64,
    frames: u64,
    /// The value of `done` at which it next moves.
    next: u64,
    by: Option<Sweeper>,
}

/// The script that began a sweep. The sweep rests with it, but outlives it.
#[derive(Clone, Copy, Debug)]
pub struct Sweeper {
    pub script: ScriptId,
    /// The scope whose stop waits for the sweep.
    pub for_stop: Option<ScopeId>,
}

impl Drive {
    pub fn glide(mut self) -> Option<Glide> {
        self.glide_mut().filter(|_| FOLLOW).copied()
    }

    fn glide_mut(&mut self) -> Option<&mut Glide> {
        match self {
            Self::Bind { glide, .. } => glide.as_mut(),
            Self::Smooth(glide) => Some(glide),
            Self::Sweep(_) | Self::Curve { .. } => None,
        }
    }
}

impl Motion {
    pub fn sweeper(&self) -> Option<Sweeper> {
        if let Drive::Sweep(sweep) = self.drive { sweep.by } else { None }
    }

    pub fn for_stop(&self) -> Option<ScopeId> {
        self.sweeper()?.for_stop
    }
}

impl Sweep {
    /// One that has `done` of its `frames` behind it.
    pub fn new([from, to]: [f64; 2], done: u64, frames: u64, by: Option<Sweeper>) -> Self {
        Self { from, to, done, frames, next: 0, by }
    }

    fn value(&self, address: Address) -> f64 {
        let (done, frames) = (self.done as f64, self.frames as f64);
        if self.done >= self.frames {
            self.to
        } else if address.is_whole() {
            self.from + libm::trunc((self.to - self.from) * done / frames)
        } else if matches!(address, Address::GameSound(_, SoundParam::Gain)) && self.from.min(self.to) <= SILENT.into()
        {
            // In dB, most of the way from silence could not be heard.
            let [from, to] = [self.from, self.to].map(|decibels| libm::pow(10.0, decibels / 20.0));
            20.0 / std::f64::consts::LN_10 * libm::log(from + (to - from) * done / frames)
        } else if address.param() == Some(Param::Lowpass) {
            // The ear hears a cutoff in octaves.
            self.from * libm::pow(self.to / self.from, done / frames)
        } else {
            self.from + (self.to - self.from) * done / frames
        }
    }

    fn plan(&mut self, address: Address, now: u64) {
        let next = if address.is_whole() {
            let steps = (self.value(address) - self.from).abs() + 1.0;
            (libm::ceil(steps * self.frames as f64 / (self.to - self.from).abs()) as u64).max(self.done + QUICKEST_STEP)
        } else {
            self.done + QUANTUM as u64 - now % QUANTUM as u64
        };
        self.next = next.min(self.frames);
    }
}

/// At most one for each address, oldest first.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Motions {
    all: Bounded<Motion>,
    has_overdue: bool,
}

impl Motions {
    pub fn new(limit: usize) -> Self {
        Self { all: Bounded::new(limit), has_overdue: false }
    }

    pub fn all(&self) -> &[Motion] {
        &self.all
    }

    pub fn place_of(&self, address: Address) -> Option<usize> {
        self.all.iter().position(|motion| motion.address == address)
    }

    pub fn drive_of(&self, address: Address) -> Option<Drive> {
        self.all.iter().find(|motion| motion.address == address).map(|motion| motion.drive)
    }

    /// Starts a motion on an address that has none, and says whether it fitted.
    pub fn start(&mut self, address: Address, mut drive: Drive, now: u64) -> bool {
        if let Drive::Sweep(sweep) = &mut drive {
            sweep.plan(address, now);
        }
        self.all.push(Motion { address, drive })
    }

    pub fn end(&mut self, address: Address) -> Option<Motion> {
        Some(self.all.remove(self.place_of(address)?))
    }

    /// Ends those that `goes` picks, which sees the newest first.
    pub fn end_where(&mut self, mut goes: impl FnMut(&Motion) -> bool) {
        for at in (0..self.all.len()).rev() {
            if goes(&self.all[at]) {
                self.all.remove(at);
            }
        }
    }

    pub fn set_overdue(&mut self, at: usize, is_overdue: bool) {
        if let Drive::Bind { overdue, .. } = &mut self.all[at].drive {
            *overdue = is_overdue;
            self.has_overdue |= is_overdue;
        }
    }

    /// Changes the glide of a bind.
    pub fn set_glide(&mut self, at: usize, new: Option<Glide>) {
        if let Drive::Bind { glide, .. } = &mut self.all[at].drive {
            *glide = new;
        }
    }

    /// Says whether any bind may be overdue. Those that still are must be set so again.
    pub fn take_overdue(&mut self) -> bool {
        std::mem::take(&mut self.has_overdue)
    }

    /// How long a scope's fade-out has to run, if it has one.
    pub fn frames_to_silence(&self, scope: ScopeId) -> Option<u64> {
        match self.drive_of(Address::Fade(scope))? {
            Drive::Sweep(sweep) if sweep.to == 0.0 => Some(sweep.frames.saturating_sub(sweep.done)),
            _ => None,
        }
    }

    pub fn elapse(&mut self, frames: u64, rests: impl Fn(&Motion) -> bool) {
        for motion in self.all.iter_mut() {
            if matches!(motion.drive, Drive::Sweep(_))
                && !rests(motion)
                && let Drive::Sweep(sweep) = &mut motion.drive
            {
                sweep.done = sweep.done.saturating_add(frames);
            } else if motion.drive.glide().is_some()
                && !rests(motion)
                && let Some(glide) = motion.drive.glide_mut()
            {
                glide.done = glide.done.saturating_add(frames);
            }
        }
    }

    pub fn frames_to_next(&self, now: u64, skipping: bool, rests: impl Fn(&Motion) -> bool) -> Option<u64> {
        // With no one listening, only the steps that scripts or the clock can feel are worth waking for.
        let is_felt = |address: &Address| !skipping || address.is_whole() || matches!(address, Address::Tempo(_));
        let wait = |motion @ Motion { address, drive }: &Motion| match drive {
            Drive::Sweep(sweep) if !rests(motion) => {
                Some(if is_felt(address) { sweep.next } else { sweep.frames }.saturating_sub(sweep.done))
            }
            _ => {
                let glide = drive.glide().filter(|_| !rests(motion))?;
                Some(if is_felt(address) { glide.frames_to_next(now) } else { glide.frames_left() })
            }
        };
        self.all.iter().filter_map(wait).min()
    }

    /// The next write that a sweep has due, searching on from `next`.
    pub fn next_write(&mut self, next: &mut usize, now: u64) -> Option<(Address, f64)> {
        while let Some(Motion { address, drive }) = self.all.get_mut(*next) {
            *next += 1;
            if let Drive::Sweep(sweep) = drive
                && sweep.done >= sweep.next
            {
                sweep.plan(*address, now);
                return Some((*address, sweep.value(*address)));
            }
        }
        None
    }

    pub fn take_arrived(&mut self) -> Option<Motion> {
        let has_arrived = |motion: &Motion| match motion.drive {
            Drive::Sweep(sweep) => sweep.done >= sweep.frames,
            Drive::Smooth(glide) => glide.has_arrived(),
            Drive::Bind { .. } | Drive::Curve { .. } => false,
        };
        Some(self.all.remove(self.all.iter().position(has_arrived)?))
    }

    /// Leaves out what has no spot. `id_of` and `owner_of` give a scope's id, and that of a running script's scope.
    pub fn capture(
        &self,
        save: &mut Save,
        spot_of: impl Fn(Address) -> Option<Spot>,
        id_of: impl Fn(ScopeId) -> Id,
        owner_of: impl Fn(ScriptId) -> Option<Id>,
    ) {
        let glide_record = |address, Glide { from, to, done, frames }| {
            Some(Record::Glide { spot: spot_of(address)?, from, to, done, frames })
        };
        let record = |&Motion { address, drive }: &Motion| match drive {
            Drive::Smooth(glide) => glide_record(address, glide),
            Drive::Sweep(Sweep { from, to, done, frames, by, next: _ }) => {
                let by = by.and_then(|Sweeper { script, for_stop }| Some((owner_of(script)?, for_stop.map(&id_of))));
                Some(Record::Sweep { spot: spot_of(address)?, from, to, done, frames, by })
            }
            Drive::Bind { script, pc, reads: _, overdue: _, glide: _ } => {
                Some(Record::Bind { spot: spot_of(address)?, by: owner_of(script)?, pc })
            }
            // A layer finds its curve again.
            Drive::Curve { cell: _, curve: _ } => Some(Record::Curve(spot_of(address)?)),
        };
        for (motion, record) in self.all.iter().filter_map(|motion| Some((motion, record(motion)?))) {
            save.push(&record);
            if let Drive::Sweep(sweep) = motion.drive {
                save.push(&Record::SweepDue(sweep.next.saturating_sub(sweep.done)));
            } else if FOLLOW && let Drive::Bind { glide: Some(glide), .. } = motion.drive {
                glide_record(motion.address, glide).inspect(|record| save.push(record));
            }
        }
    }

    /// Makes a motion the newest, to put it back in its saved order.
    pub fn renew(&mut self, address: Address) {
        self.end(address).inspect(|motion| _ = self.all.push(*motion));
    }

    /// Has the newest motion, if that is a sweep, next move in this many frames.
    pub fn restore_due(&mut self, frames: u64) {
        if let Some(Motion { drive: Drive::Sweep(sweep), .. }) = self.all.last_mut() {
            sweep.next = sweep.done.saturating_add(frames).min(sweep.frames);
        }
    }

    #[cfg(feature = "explore")]
    pub fn fingerprint(
        &self,
        digest: &super::digest::Digest,
        scope_of: impl Fn(ScriptId) -> Option<ScopeId>,
        h: &mut impl std::hash::Hasher,
    ) {
        use std::hash::Hash;
        super::digest::in_any_order(self.all.iter(), h, |&Motion { address, drive }, h| {
            std::mem::discriminant(&address).hash(h);
            digest.age(address.scope()).hash(h);
            match address {
                Address::Part(_, part, param) => (part, param).hash(h),
                Address::Register(Cell::Global(slot) | Cell::Local(_, slot)) => slot.hash(h),
                Address::Variable(script, slot) => (digest.age(scope_of(script)), slot).hash(h),
                Address::Standing(_, target) => target.hash(h),
                Address::Sound(_, param) => param.hash(h),
                Address::ScriptBus(bus, param) | Address::GameBus(bus, param) => (bus, param).hash(h),
                Address::Knob(bus, name, _) => (bus, name).hash(h),
                Address::Snapshot(name) => name.hash(h),
                Address::Tempo(_) | Address::Fade(_) | Address::GameSound(..) => {}
                Address::Share(_) | Address::Flight(_) => {}
            }
            drive.glide().map(|glide| (glide.to as i32, digest.frames(glide.frames_left()))).hash(h);
            match drive {
                Drive::Bind { script, pc, reads: _, overdue: _, glide: _ } => {
                    (digest.age(scope_of(script)), pc).hash(h)
                }
                Drive::Sweep(Sweep { to, done, frames, from: _, next: _, by: _ }) => {
                    (to as i32, digest.frames(frames.saturating_sub(done))).hash(h);
                }
                Drive::Curve { cell: _, curve: _ } | Drive::Smooth(_) => {}
            }
        });
    }
}
