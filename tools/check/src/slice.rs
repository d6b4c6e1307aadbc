//! The part of a score that one exploration runs.
//!
//! The *core* is what can steer the music of one player. A handler that cannot is left out of it, and so is a player
//! that is started and never bears on its starter. Each comes back in a slice of its own, with all that can affect it.
//! A value that nothing in the slice decides by is held at a constant.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use dalsegno_format::bank::{Bus, BusParam, Index, OPEN, Op, Param, Target, TimeUnit, Trigger};
use dalsegno_format::name::NameId;

use super::code::{self, Piece};
use super::lasting::names_of_sound;
use super::program::{Act, Routine, Site, Store};
use super::relations;
use super::role::Role;
use super::roots::Root;
use super::score::Score;
use super::spins::bound_in_a_ring;

/// No symbol has this index, so the op does nothing.
const NO_NAME: i32 = -1;

/// What is being looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Where the music goes.
    Flow,
    /// Also which keys sound.
    Keys,
    /// Also how many voices are held.
    Voices,
}

#[derive(Clone)]
pub struct Slice {
    pub detail: Detail,
    root: Piece,
    pub routines: BTreeSet<u32>,
    /// The values that something in it decides by.
    pub steering: HashSet<Store>,
    /// The pieces that really play. Any other that is started is a stub.
    pub real: BTreeSet<Piece>,
    /// The names of which it asks how many are playing.
    counted: HashSet<NameId>,
    /// The names whose stop or pause it would feel.
    pub exposed: HashSet<NameId>,
}

impl Slice {
    pub fn core(score: &Score, root: &Root, detail: Detail) -> Self {
        let (routines, steering, real, counted, exposed) = Default::default();
        let mut slice = Self { detail, root: root.piece, routines, steering, real, counted, exposed };
        if detail != Detail::Flow {
            let params = [Param::Transpose, Param::Degrees, Param::PitchMap, Param::Program, Param::Mute];
            slice.steering.extend(params.map(Store::Param));
        }
        let sites = score.routines_of(&root.family).flat_map(|routine| score.program.sites_in(&routine.sites));
        slice.steering.extend(bound_in_a_ring(sites).into_iter().flat_map(Site::stores_read));
        root.repertoire.iter().for_each(|piece| slice.make_real(score, *piece));
        slice.grown(score)
    }

    /// This slice with some more routines, and all that can affect them.
    pub fn with(&self, score: &Score, routines: impl IntoIterator<Item = u32>) -> Self {
        let mut slice = self.clone();
        slice.routines.extend(routines);
        slice.grown(score)
    }

    /// This slice with the handlers that answer the game only for some values of their variables, unless it has them
    /// all, or a player's script always answers.
    pub fn with_latches(&self, score: &Score) -> Option<Self> {
        let left_out = score.routines_of(&self.real).filter(|it| !self.routines.contains(&it.id));
        let has_latch = |routine: &&Routine| {
            let conditions = score.program.sites_in(&routine.sites).iter().filter(|site| site.is_condition());
            conditions.flat_map(Site::stores_read).any(|store| matches!(store, Store::Variable(..)))
        };
        let (latched, free): (Vec<_>, Vec<_>) =
            left_out.filter(|it| !score.registers_behind(it).is_empty()).partition(has_latch);
        let always_answers = |it: &&Routine| matches!(it.owner, Piece::Player(_)) || self.real.len() == 1;
        (!latched.is_empty() && !free.iter().any(always_answers))
            .then(|| self.with(score, latched.iter().map(|it| it.id)))
    }

    /// This slice with all that can affect these values, and how many of these things are playing.
    pub fn watching(&self, score: &Score, stores: impl Iterator<Item = Store>, names: &[NameId]) -> Self {
        let mut slice = self.clone();
        slice.steering.extend(stores);
        slice.counted.extend(names);
        slice.exposed.extend(names);
        slice.grown(score)
    }

    /// The slices in which the handlers outside this one come back, each with the registers whose readers it holds.
    /// Handlers of different sequences do not multiply each other's states, so those share a slice.
    pub fn others(&self, score: &Score) -> Vec<(Self, Vec<Index>)> {
        let mut groups = BTreeMap::<Result<Index, u32>, Vec<u32>>::new();
        for routine in score.routines_of(&self.real).filter(|it| !self.routines.contains(&it.id)) {
            let read: BTreeSet<_> = score.registers_behind(routine).into_iter().map(Ok).collect();
            let keys = if read.is_empty() { BTreeSet::from([Err(routine.id)]) } else { read };
            keys.into_iter().for_each(|key| groups.entry(key).or_default().push(routine.id));
        }
        let mut shares = Vec::<(BTreeSet<u32>, Option<BTreeSet<Piece>>, Vec<Index>)>::new();
        for (key, routines) in groups {
            let slice = self.with(score, routines);
            let added: BTreeSet<_> = slice.routines.difference(&self.routines).copied().collect();
            let owners: BTreeSet<_> = added.iter().map(|id| score.program.routines[*id as usize].owner).collect();
            let may_share = slice.real == self.real && owners.iter().all(|it| matches!(it, Piece::Sequence(_)));
            let has_room = |taken: &BTreeSet<Piece>| may_share && taken.is_disjoint(&owners);
            let at = shares.iter().position(|(routines, ..)| added.is_subset(routines));
            let at = at.or_else(|| shares.iter().position(|(_, taken, _)| taken.as_ref().is_some_and(has_room)));
            let at = at.unwrap_or_else(|| {
                shares.push((BTreeSet::new(), may_share.then(BTreeSet::new), Vec::new()));
                shares.len() - 1
            });
            shares[at].0.extend(added);
            shares[at].1.iter_mut().for_each(|taken| taken.extend(&owners));
            shares[at].2.extend(key);
        }
        shares.into_iter().map(|(routines, _, registers)| (self.with(score, routines), registers)).collect()
    }

    pub fn acts<'s>(&'s self, score: &'s Score) -> impl Iterator<Item = (&'s Routine, &'s Act)> {
        let routines = self.routines.iter().map(|id| &score.program.routines[*id as usize]);
        routines.flat_map(|routine| routine.acts.iter().map(move |act| (routine, act)))
    }

    pub fn sites<'s>(&'s self, score: &'s Score) -> impl Iterator<Item = &'s Site> {
        self.routines.iter().flat_map(|id| score.program.sites_in(&score.program.routines[*id as usize].sites))
    }

    pub fn has_stop_handlers(&self, score: &Score) -> bool {
        self.routines.iter().any(|id| score.program.routines[*id as usize].trigger == Some(Trigger::Stop))
    }

    fn make_real(&mut self, score: &Score, piece: Piece) {
        let bus = match piece {
            Piece::Player(_) => Bus::MUSIC,
            Piece::Sequence(index) => score.bank.sequences[index as usize].bus,
            Piece::Sound(index) => score.bank.sounds[index as usize].bus.unwrap_or(Bus::SFX),
        };
        if self.real.insert(piece) {
            let names = code::buses_over(score.bank, bus).map(|bus| &bus.name).chain([piece.name(score.bank)]);
            self.exposed.extend(names.map(|name| name.id()));
        }
    }

    fn grown(mut self, score: &Score) -> Self {
        let size =
            |it: &Self| it.routines.len() + it.steering.len() + it.real.len() + it.counted.len() + it.exposed.len();
        loop {
            let before = size(&self);
            for piece in self.real.clone() {
                for routine in score.program.routines_of(piece) {
                    // A sound that is waited for lasts as long as any of its handlers makes it.
                    let is_waited_for = matches!(piece, Piece::Sound(_)) && piece != self.root;
                    if score.is_indispensable(routine)
                        || is_waited_for
                        || self.routines.contains(&routine.id)
                        || routine.acts.iter().any(|act| self.is_affected(score, routine, act))
                    {
                        self.add(score, routine);
                    }
                }
            }
            if size(&self) == before {
                return self;
            }
        }
    }

    fn add(&mut self, score: &Score, routine: &Routine) {
        self.routines.insert(routine.id);
        for site in score.program.sites_in(&routine.sites) {
            if self.is_read(score, site) {
                self.steering.extend(site.stores_read());
                // Sends and delays that no script has set are what the snapshots make them.
                let is_blended =
                    |it| matches!(it, Store::Bus(_, BusParam::Reverb | BusParam::Chorus) | Store::Knobs(_));
                self.steering.extend(site.stores_read().any(is_blended).then_some(Store::Snapshots));
                let asked = routine.acts.iter().filter(|act| act.op == Op::Playing && site.ops.contains(&act.pc));
                for name in asked.flat_map(|act| &act.names) {
                    self.counted.insert(*name);
                    self.exposed.insert(*name);
                }
            } else if !matches!(code::assigned(&site.op), Some(Target::Variable(_))) {
                // It may be where a write by the game is first heard.
                self.steering.extend(site.stores_read().filter(|store| score.sources.contains_key(store)));
            }
        }
        let is_music = !matches!(routine.owner, Piece::Sound(_));
        for act in &routine.acts {
            for sound in relations::played(score.bank, act) {
                if self.really_plays(routine, act.op) {
                    self.make_real(score, Piece::Sound(sound));
                }
                self.exposed.extend(names_of_sound(score.bank, sound).filter(|_| score.lasting.sounds[sound as usize]));
            }
            let needed: Vec<_> =
                relations::started(score.bank, act).filter(|it| is_music && self.needs(score, *it)).collect();
            score
                .roots
                .relations
                .repertoire(needed.iter().copied())
                .into_iter()
                .for_each(|it| self.make_real(score, it));
            // With one clock, tempo changes only how long everything takes.
            if !needed.is_empty() || is_music && self.counts_seconds(score, act) {
                self.steering.insert(Store::Tempo);
            }
        }
    }

    /// Whether an act sets a clock going that is not the music's own.
    pub fn counts_seconds(&self, score: &Score, act: &Act) -> bool {
        let is_timed =
            matches!(act.op, Op::Wait(TimeUnit::Seconds) | Op::Sweep(_, TimeUnit::Seconds) | Op::Play { wait: true });
        let glides = || {
            matches!(act.op, Op::Bind(..))
                && score.program.sites_in(&act.sites).iter().any(|it| score.program.is_gradual(it))
        };
        (is_timed || glides())
            && score.program.sites_in(&act.sites).iter().any(|site| !self.role(score, site).is_inert())
    }

    fn really_plays(&self, routine: &Routine, op: Op) -> bool {
        let is_waited_for = matches!(routine.owner, Piece::Sound(_)) && routine.owner != self.root;
        op == Op::Play { wait: true } || is_waited_for && self.real.contains(&routine.owner)
    }

    fn needs(&self, score: &Score, piece: Piece) -> bool {
        let ties = &score.ties[&piece];
        self.detail == Detail::Voices
            || ties.is_dependent
            || !ties.writes.is_disjoint(&self.steering)
            || !ties.touches.is_disjoint(&self.exposed)
            || ties.family.iter().any(|it| self.real.contains(it) || self.counted.contains(&it.name(score.bank).id()))
    }

    fn is_affected(&self, score: &Score, routine: &Routine, act: &Act) -> bool {
        let is_music = !matches!(routine.owner, Piece::Sound(_));
        match act.op {
            Op::Call | Op::Switch { .. } | Op::SwitchFading { .. } => is_music,
            Op::Goto | Op::End => true,
            Op::Start(_) => is_music && relations::started(score.bank, act).any(|piece| self.needs(score, piece)),
            Op::Stop(_) | Op::Pause | Op::Resume => act.names.iter().any(|name| self.exposed.contains(name)),
            // A stop waits for its handlers, while the rest goes on.
            Op::Wait(_) | Op::Play { wait: true } | Op::Sweep(..) if routine.trigger == Some(Trigger::Stop) => true,
            op => Store::written_by(op, routine.script).is_some_and(|store| {
                self.steering.contains(&store) || self.detail == Detail::Voices && store == Store::Param(Param::Volume)
            }),
        }
    }

    /// Whether the values that an operand reads matter.
    pub fn is_read(&self, score: &Score, site: &Site) -> bool {
        site.formula.indexes || !self.role(score, site).is_inert()
    }

    pub fn role(&self, score: &Score, site: &Site) -> Role {
        let routine = &score.program.routines[site.routine as usize];
        let steers = Store::written_by(site.op, site.script).is_some_and(|store| self.steering.contains(&store));
        let (is_sound, nothing) =
            (matches!(routine.owner, Piece::Sound(_)), Role::Inert([NO_NAME, 0, 1][site.operand.min(2)]));
        let time = if site.operand == 1 { Role::Length } else { Role::ANY };
        match site.op {
            Op::Yield if !self.routines.contains(&site.routine) => Role::Absent,
            Op::JumpUnless(_) | Op::Yield => Role::Truth(1),
            Op::Set(target) | Op::Bind(target, _) | Op::Sweep(target, _) if site.operand == 0 => {
                self.value_role(target, steers)
            }
            Op::Sweep(..) | Op::Snapshot(_) | Op::Release(_) if steers => time,
            Op::Sweep(..) if routine.trigger == Some(Trigger::Stop) => time,
            Op::Sweep(..) | Op::Snapshot(_) | Op::Release(_) | Op::Emit => nothing,
            Op::Wait(_) if !is_sound && is_afterthought(score, routine, site) => Role::Inert(site.operand as i32),
            Op::Wait(_) if site.operand == 0 => Role::Length,
            Op::Move(_) => Role::Inert((site.operand == 4).into()),
            Op::Play { .. } if !self.really_plays(routine, site.op) => nothing,
            Op::Stop(_) if site.operand > 0 => {
                let mut stopped =
                    routine.acts.iter().filter(|act| act.sites.contains(&site.id)).flat_map(|act| &act.names);
                if stopped.any(|name| self.exposed.contains(name)) { time } else { nothing }
            }
            // A sound acts on the music as the game does, so what it names is explored from its own start.
            Op::Call | Op::Switch { .. } | Op::SwitchFading { .. } | Op::Start(_) if is_sound => Role::Inert(NO_NAME),
            _ => Role::ANY,
        }
    }

    fn value_role(&self, target: Target, steers: bool) -> Role {
        Role::Inert(match target {
            Target::Register(_) if steers => return Role::Exact(0, 127),
            Target::Parts(_, Param::Mute) if steers => return Role::Exact(0, 1),
            _ if steers => return Role::ANY,
            Target::Parts(_, Param::Volume) if self.detail == Detail::Voices => return Role::Truth(127),
            Target::Tempo => 100,
            Target::Parts(_, param) | Target::Own(param) => match param {
                Param::Volume => 127,
                Param::Pan => 64,
                Param::Lowpass => OPEN as i32,
                Param::PitchMap | Param::Program => -1,
                Param::Pitch | Param::Transpose | Param::Degrees | Param::Mute => 0,
            },
            Target::Register(_) | Target::Variable(_) | Target::Bus(..) | Target::Knob(..) => 0,
        })
    }
}

/// Whether a `wait` is the last thing that a handler does, so that nothing hangs on it.
fn is_afterthought(score: &Score, routine: &Routine, site: &Site) -> bool {
    matches!(routine.trigger, Some(Trigger::When { .. } | Trigger::Every(_)))
        && !score.lasting.routines[routine.id as usize]
        && routine.acts.iter().any(|act| act.sites.contains(&site.id) && act.pc + 2 == routine.body.end)
}
