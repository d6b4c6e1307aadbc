//! Decides which values can steer the music, and so have to be explored. All others are held at a constant, which
//! keeps a `bind volume` or a `play` from multiplying the states.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use dalsegno_format::bank::{Bank, BusParam, Grid, Index, Kind, OPEN, Op, Param, Script, Target, TimeUnit, Trigger};
use dalsegno_format::name::NameId;

use super::code::{self, Instruction, Piece};
use super::formula::Formula;
use super::odometer::Odometer;

/// What the explorer does with an operand's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Only whether it is 0 matters; if not, it becomes this.
    Truth(i32),
    /// Each value between these bounds matters.
    Exact(i32, i32),
    /// The length of a time. Where that is random, its ends and its middle are tried.
    Length,
    /// The engine is given `value` instead. If `listed`, the values that it could have had are noted.
    Inert { value: i32, listed: bool },
}

const ANY: Role = Role::Exact(i32::MIN, i32::MAX);
/// No symbol has this index, so the op does nothing.
const NO_NAME: i32 = -1;

impl Role {
    pub fn settle(self, value: i32) -> i32 {
        match self {
            Self::Truth(truth) if value != 0 => truth,
            Self::Exact(low, high) => value.clamp(low, high),
            _ => value,
        }
    }

    pub fn draw(self, count: u64, draws: &mut Odometer) -> u64 {
        match self {
            Self::Length if count > 16 => draws.choose(3) * (count - 1) / 2,
            _ => draws.choose(count),
        }
    }

    fn is_read(self) -> bool {
        !matches!(self, Self::Inert { listed: false, .. })
    }
}

/// One operand of one op.
pub struct Site {
    pub id: u32,
    pub script: Index,
    pub ops: Range<u32>,
    /// What takes it. For a `bind` that is the `Bind`, and for a `when` it is `Yield`.
    pub op: Op,
    pub formula: Formula,
    pub role: Role,
    /// It is computed again on the very frame on which an input changes.
    pub watches: bool,
}

/// What is being looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Where the music goes.
    Flow,
    /// Also which keys sound, and how many voices.
    Notes,
}

/// A kind of value that scripts can store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Store {
    Register(Index),
    Variable(Index, u16),
    Param(Param),
    Tempo,
    Bus(Index, BusParam),
    Knob(Index, u8),
}

impl Store {
    fn of(target: Target, script: Index) -> Self {
        match target {
            Target::Register(index) => Self::Register(index),
            Target::Variable(slot) => Self::Variable(script, slot),
            Target::Parts(_, param) | Target::Own(param) => Self::Param(param),
            Target::Tempo => Self::Tempo,
            Target::Bus(bus, param) => Self::Bus(bus, param),
            Target::Knob(bus, place) => Self::Knob(bus, place),
        }
    }
}

pub struct Plan {
    pub sites: Vec<Site>,
    /// By script and op: the site that ends there.
    pub ending_at: Vec<Vec<Option<u32>>>,
    /// By script and handler. One that cannot steer the music is explored apart, and has the registers that it reads.
    pub apart: Vec<Vec<Option<BTreeSet<Index>>>>,
    /// Some script reacts between beats.
    pub watches: bool,
    /// Names that some script stops, pauses or counts.
    pub tracked: HashSet<NameId>,
}

struct Planner<'b> {
    bank: &'b Bank,
    detail: Detail,
    of_sounds: HashSet<Index>,
    /// Names that some script stops, pauses or counts.
    tracked: HashSet<NameId>,
    steering: HashSet<Store>,
}

impl Plan {
    pub fn new(bank: &Bank, detail: Detail) -> Self {
        let programs: Vec<_> = bank.scripts.iter().map(code::instructions).collect();
        let all = || {
            bank.scripts.iter().zip(&programs).zip(0..).flat_map(|((s, all), n)| all.iter().map(move |it| (n, s, it)))
        };
        let tracks = |it: &Instruction| matches!(it.op, Op::Playing | Op::Stop(_) | Op::Pause | Op::Resume);
        let tracked =
            all().filter(|it| tracks(it.2)).flat_map(|(_, script, it)| code::names(bank, script, &it.operands[0]));
        let of_sounds = bank.sounds.iter().filter_map(|sound| sound.script).collect();
        let mut planner = Planner { bank, detail, of_sounds, tracked: tracked.collect(), steering: HashSet::new() };
        if detail == Detail::Notes {
            let params = [Param::Transpose, Param::Degrees, Param::PitchMap, Param::Program, Param::Mute];
            planner.steering.extend(params.map(Store::Param));
        }
        planner.steering.extend(bound_in_a_ring(bank));
        // With one clock, tempo changes only how long everything takes.
        let is_second_clock = |(index, script, it): (Index, &Script, &Instruction)| match it.op {
            Op::Start(_) => planner.roles(index, script, it)[0] == ANY,
            Op::Wait(TimeUnit::Seconds) | Op::Play { wait: true } => !planner.of_sounds.contains(&index),
            _ => false,
        };
        if all().any(is_second_clock) {
            planner.steering.insert(Store::Tempo);
        }
        loop {
            let before = planner.steering.len();
            let sites = planner.sites(&programs);
            for site in sites.iter().filter(|site| site.role.is_read()) {
                let ops = code::ops(&bank.scripts[site.script as usize], &site.ops).iter();
                let reads = ops.filter_map(|op| if let Op::Get(target) = op { Some(*target) } else { None });
                planner.steering.extend(reads.map(|target| Store::of(target, site.script)));
            }
            if planner.steering.len() == before {
                return planner.finish(sites, &programs);
            }
        }
    }
}

/// The values that binds can chase round and round, which is a spin even if nothing else reads them.
fn bound_in_a_ring(bank: &Bank) -> impl Iterator<Item = Store> {
    let mut follows = Vec::new();
    for (script, index) in bank.scripts.iter().zip(0..) {
        for op in &script.code {
            let Op::Bind(target, start) = *op else { continue };
            let ops = code::ops(script, &code::expression(script, start)).iter();
            let read = ops.filter_map(|op| if let Op::Get(read) = op { Some(Store::of(*read, index)) } else { None });
            follows.extend(read.map(|read| (Store::of(target, index), read)));
        }
    }
    loop {
        let (bound, before): (HashSet<_>, _) = (follows.iter().map(|(bound, _)| *bound).collect(), follows.len());
        follows.retain(|(_, read)| bound.contains(read));
        if follows.len() == before {
            return follows.into_iter().map(|(_, read)| read);
        }
    }
}

impl Planner<'_> {
    /// A sequence that only plays through beside its starter need not be followed.
    fn is_accompaniment(&self, name: NameId) -> bool {
        let Some(Piece::Sequence(index)) = Piece::started(self.bank, name) else { return false };
        let sequence = &self.bank.sequences[index as usize];
        self.detail == Detail::Flow && sequence.script.is_none() && !sequence.looped && !self.tracked.contains(&name)
    }

    fn value_role(&self, target: Target, script: Index) -> Role {
        let steers = self.steering.contains(&Store::of(target, script));
        let value = match target {
            Target::Register(_) if steers => return Role::Exact(0, 127),
            Target::Parts(_, Param::Mute) if steers => return Role::Exact(0, 1),
            _ if steers => return ANY,
            Target::Parts(_, Param::Volume) if self.detail == Detail::Notes => return Role::Truth(127),
            Target::Tempo => return Role::Inert { value: 100, listed: true },
            Target::Parts(_, param) | Target::Own(param) => match param {
                Param::Volume => 127,
                Param::Pan => 64,
                Param::Lowpass => OPEN as i32,
                Param::PitchMap | Param::Program => -1,
                Param::Pitch | Param::Transpose | Param::Degrees | Param::Mute => 0,
            },
            Target::Register(_) | Target::Variable(_) | Target::Bus(..) | Target::Knob(..) => 0,
        };
        Role::Inert { value, listed: false }
    }

    /// The role of each operand.
    fn roles(&self, index: Index, script: &Script, instruction: &Instruction) -> Vec<Role> {
        let inert = |value| Role::Inert { value, listed: false };
        let noted = Role::Inert { value: NO_NAME, listed: true };
        let mut roles = match instruction.op {
            Op::JumpUnless(_) => vec![Role::Truth(1)],
            Op::Set(target) => vec![self.value_role(target, index)],
            Op::Sweep(target, _) if self.steering.contains(&Store::of(target, index)) => {
                vec![self.value_role(target, index), Role::Length, ANY]
            }
            Op::Sweep(target, _) => vec![self.value_role(target, index), inert(0), inert(1)],
            Op::Wait(_) => vec![Role::Length],
            Op::Move(_) => vec![inert(0), inert(0), inert(0), inert(0), inert(1)],
            Op::Play { wait: false } | Op::Emit | Op::Snapshot(_) | Op::Release(_) => {
                vec![inert(NO_NAME), inert(0), inert(1)]
            }
            // A sound acts on the music as the game does, so what it names is explored from its own start.
            Op::Call | Op::Switch { .. } | Op::SwitchFading { .. } | Op::Start(_)
                if self.of_sounds.contains(&index) =>
            {
                vec![noted; 7]
            }
            Op::Start(Grid::Now)
                if code::names(self.bank, script, &instruction.operands[0])
                    .iter()
                    .all(|it| self.is_accompaniment(*it)) =>
            {
                vec![noted]
            }
            _ => Vec::new(),
        };
        roles.resize(instruction.operands.len(), ANY);
        roles
    }

    fn sites(&self, programs: &[Vec<Instruction>]) -> Vec<Site> {
        let mut sites = Vec::new();
        for ((script, instructions), index) in self.bank.scripts.iter().zip(programs).zip(0..) {
            let mut add = |ops: Range<u32>, op, role, watches| {
                let formula = Formula::new(code::ops(script, &ops));
                let role = match role {
                    Role::Inert { value, listed } => Role::Inert { value, listed: listed || formula.indexes },
                    _ => role,
                };
                if !ops.is_empty() && code::ops(script, &ops).iter().all(|op| op.is_expression()) {
                    sites.push(Site { id: sites.len() as u32, script: index, ops, op, formula, role, watches });
                }
            };
            let expression = |start| start..code::expression(script, start).end - 1;
            for instruction in instructions.iter().filter(|it| it.op != Op::Yield) {
                if let Op::Bind(target, start) = instruction.op {
                    add(expression(start), instruction.op, self.value_role(target, index), true);
                }
                for (operand, role) in instruction.operands.iter().zip(self.roles(index, script, instruction)) {
                    add(operand.clone(), instruction.op, role, false);
                }
            }
            for handler in &script.handlers {
                if let Trigger::When { condition, grid } = handler.trigger {
                    add(expression(condition), Op::Yield, Role::Truth(1), grid == Grid::Now);
                }
            }
        }
        sites
    }

    fn steers(&self, index: Index, script: &Script, instruction: &Instruction) -> bool {
        let is_only_a_sound =
            |name: &NameId| Piece::started(self.bank, *name).is_none() && self.bank.find(Kind::Bus, *name).is_none();
        match instruction.op {
            Op::Set(target) | Op::Sweep(target, _) | Op::Bind(target, _) => {
                !matches!(self.value_role(target, index), Role::Inert { .. })
            }
            Op::Call | Op::Switch { .. } | Op::SwitchFading { .. } | Op::Start(_) => !self.of_sounds.contains(&index),
            Op::Stop(_) | Op::Pause | Op::Resume => {
                self.of_sounds.contains(&index)
                    || !code::names(self.bank, script, &instruction.operands[0]).iter().all(is_only_a_sound)
            }
            Op::Goto | Op::End => true,
            _ => false,
        }
    }

    fn finish(self, sites: Vec<Site>, programs: &[Vec<Instruction>]) -> Plan {
        let mut ending_at: Vec<_> = self.bank.scripts.iter().map(|script| vec![None; script.code.len()]).collect();
        for site in &sites {
            ending_at[site.script as usize][site.ops.end as usize - 1] = Some(site.id);
        }
        let apart = self.bank.scripts.iter().zip(programs).zip(0..).map(|((script, instructions), index)| {
            let apart = script.handlers.iter().map(|handler| {
                let body = code::body(script, handler);
                let [first, after] = [body.start, body.end].map(|pc| instructions.partition_point(|it| it.pc < pc));
                let mut read = vec![body];
                if let Trigger::When { condition, .. } = handler.trigger {
                    read.push(code::expression(script, condition));
                }
                for instruction in &instructions[first..after] {
                    if self.steers(index, script, instruction) {
                        return None;
                    } else if let Op::Bind(_, start) = instruction.op {
                        read.push(code::expression(script, start));
                    }
                }
                Some(read.iter().flat_map(|ops| code::registers_read(code::ops(script, ops))).collect())
            });
            apart.collect()
        });
        let (watches, apart) = (sites.iter().any(|site| site.watches), apart.collect());
        Plan { watches, apart, sites, ending_at, tracked: self.tracked }
    }
}
