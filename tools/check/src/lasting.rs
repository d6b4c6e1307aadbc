//! What may go on for ever, or nearly, and so can fill the engine if it is set going again and again.

use dalsegno_format::bank::{Bank, Bus, Duration, Grid, Index, Op, Repeat, TimeUnit, Trigger};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;

use super::code::{self, Piece};
use super::program::{Act, Program, Routine, Site};
use super::ranges::Ranges;
use super::relations::played;

/// What lasts this many seconds fills the engine even if it is set going only every other second.
pub const LONG: f64 = 1000.0;
/// Runs of an `every` at once that may be too many.
const CROWD: f64 = 300.0;

pub struct Lasting {
    /// By routine: its runs may pile up.
    pub routines: Vec<bool>,
    /// By sound: it may go on for ever, and nothing limits its copies.
    pub sounds: Vec<bool>,
    /// By sound: it may go on long after it is stopped.
    pub lingering: Vec<bool>,
}

/// The passes of the counted loop that this op closes by going back, at most.
pub fn passes(program: &Program, ranges: &Ranges, routine: &Routine, pc: u32) -> Option<i64> {
    let before = program.bank.scripts[routine.script as usize].code.get(pc.checked_sub(2)? as usize)?;
    let Op::Repeat { counter, passes } = *before else { return None };
    let count = routine.acts.iter().rfind(|act| act.pc < pc && act.op == Op::Count(counter))?;
    Some(ranges.of_site(program.sites_in(&count.sites).first()?).high.max(passes.into()))
}

/// The first op of the loop that an op closes, if it goes back.
pub fn loop_start(act: &Act) -> Option<u32> {
    match act.op {
        Op::Jump(to) | Op::JumpUnless(to) | Op::Seek { pc: to, .. } if to <= act.pc => Some(to),
        _ => None,
    }
}

/// The names by which a sound can be stopped.
pub fn names_of_sound(bank: &Bank, index: Index) -> impl Iterator<Item = NameId> {
    let sound = &bank.sounds[index as usize];
    code::buses_over(bank, sound.bus.unwrap_or(Bus::SFX)).map(|bus| bus.name.id()).chain([sound.name.id()])
}

impl Lasting {
    pub fn of(program: &Program, ranges: &Ranges) -> Self {
        let bank = program.bank;
        let beats = bank.sequences.iter().flat_map(|it| it.time.tempos()).map(|it| it.nanos_per_quarter as f64 * 1e-9);
        let beat = beats.fold([0.5_f64; 2], |[least, most], beat| [least.min(beat), most.max(beat)]);
        let mut lengths = Lengths { program, ranges, beat: beat[1], sounds: vec![None; bank.sounds.len()] };
        let acts = || program.routines.iter().flat_map(|routine| &routine.acts);
        let paused: Vec<_> = acts().filter(|act| act.op == Op::Pause).flat_map(|act| &act.names).collect();
        let sound = |index: Index| {
            let sound = &bank.sounds[index as usize];
            let mut buses = code::buses_over(bank, sound.bus.unwrap_or(Bus::SFX));
            (lengths.of_sound(index, 0) > LONG || names_of_sound(bank, index).any(|name| paused.contains(&&name)))
                && sound.polyphony == 0
                && buses.all(|bus| bus.polyphony == 0)
        };
        let sounds = (0..bank.sounds.len() as Index).map(sound).collect();
        let routine = |routine: &Routine| match routine.trigger {
            None => false,
            Some(Trigger::Every(Grid::Every(count, unit))) => {
                let period = beat[0] * f64::from(count) * if unit == Unit::Bar { 2.0 } else { 0.5 };
                lengths.of_routine(routine, 0) > LONG.min(CROWD * period)
            }
            // A condition that never falls runs its handler once.
            Some(_) => {
                lengths.of_routine(routine, 0) > LONG
                    && program.condition_of(routine).is_none_or(|site| ranges.truths(site) == [true; 2])
            }
        };
        let routines: Vec<_> = program.routines.iter().map(routine).collect();
        let is_slow = |act: &&Act| matches!(act.op, Op::Stop(Some(unit)) if lengths.of_time(unit, program.sites_in(&act.sites)) > LONG);
        let faded: Vec<_> = acts().filter(is_slow).flat_map(|act| &act.names).collect();
        let lingers = |index: Index| {
            let mut on_stop =
                program.routines_of(Piece::Sound(index)).iter().filter(|it| it.trigger == Some(Trigger::Stop));
            let seconds = |it: Duration| lengths.of_unit(it.unit) * f64::from(it.numerator) / f64::from(it.denominator);
            on_stop.any(|routine| routines[routine.id as usize])
                || bank.sounds[index as usize].fade_out.is_some_and(|fade| seconds(fade) > LONG)
                || names_of_sound(bank, index).any(|name| faded.contains(&&name))
        };
        let lingering = (0..bank.sounds.len() as Index).map(lingers).collect();
        Self { routines, sounds, lingering }
    }
}

/// Works out the most seconds that things take.
struct Lengths<'l> {
    program: &'l Program<'l>,
    ranges: &'l Ranges<'l>,
    beat: f64,
    sounds: Vec<Option<f64>>,
}

impl Lengths<'_> {
    fn of_unit(&self, unit: TimeUnit) -> f64 {
        match unit {
            TimeUnit::Seconds => 1.0,
            TimeUnit::Musical(Unit::Beat) => self.beat,
            TimeUnit::Musical(Unit::Bar) => 4.0 * self.beat,
        }
    }

    /// Of the time that a statement's last two operands give.
    fn of_time(&self, unit: TimeUnit, sites: &[Site]) -> f64 {
        let [.., over, under] = sites else { return 0.0 };
        self.of_unit(unit) * self.ranges.of_site(over).size() as f64 / self.ranges.of_site(under).low.max(1) as f64
    }

    fn of_routine(&mut self, routine: &Routine, depth: usize) -> f64 {
        let (program, ranges, mut waits) = (self.program, self.ranges, Vec::<(u32, f64)>::new());
        for act in &routine.acts {
            let seconds = match (act.op, program.sites_in(&act.sites)) {
                (Op::Wait(unit), sites) => self.of_time(unit, sites),
                (Op::Play { wait: true }, _) => {
                    played(program.bank, act).map(|sound| self.of_sound(sound, depth + 1)).fold(0.0, f64::max)
                }
                _ => {
                    let Some(start) = loop_start(act) else { continue };
                    let one: f64 = waits.iter().filter(|(pc, _)| *pc >= start).map(|(_, seconds)| seconds).sum();
                    let passes = passes(program, ranges, routine, act.pc).map_or(f64::INFINITY, |it| it as f64);
                    if one > 0.0 && passes > 1.0 { one * (passes - 1.0) } else { 0.0 }
                }
            };
            waits.push((act.pc, seconds));
        }
        waits.iter().map(|(_, seconds)| seconds).sum()
    }

    fn of_sound(&mut self, index: Index, depth: usize) -> f64 {
        // One that plays itself meets this while its length is being worked out.
        if let Some(seconds) = self.sounds[index as usize].or((depth > 64).then_some(f64::INFINITY)) {
            return seconds;
        }
        self.sounds[index as usize] = Some(f64::INFINITY);
        let (program, sound) = (self.program, &self.program.bank.sounds[index as usize]);
        let routines = program.routines_of(Piece::Sound(index));
        let listens = routines.iter().any(|it| matches!(it.trigger, Some(Trigger::When { .. } | Trigger::Every(_))));
        let goes_on =
            if sound.samples.is_empty() { listens || !sound.scatter.is_empty() } else { sound.repeat != Repeat::Once };
        let own = match sound.samples.is_empty() {
            true => routines.iter().map(|routine| self.of_routine(routine, depth)).sum(),
            false => program.bank.longest_sample(index),
        };
        let children = program.acts_of(Piece::Sound(index)).flat_map(|act| played(program.bank, act));
        let last = children
            .chain(sound.fixed_layers.iter().copied())
            .map(|child| self.of_sound(child, depth + 1))
            .fold(0.0, f64::max);
        let seconds = if goes_on || !sound.layers.is_empty() { f64::INFINITY } else { own + last };
        self.sounds[index as usize] = Some(seconds);
        seconds
    }
}
