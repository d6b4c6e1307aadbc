//! One of the project's expectations, in the terms of its bank.

use dalsegno_core::conductor::Conductor;
use dalsegno_format::bank::{Bank, Duration, Index, Op, Target, TimeUnit};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{Tick, Unit};
use dalsegno_lang::Expectation;

use super::code::{self, Piece};
use super::formula::{Input, Leaf};
use super::program::{Site, Store};
use super::roots::Root;
use super::score::Score;
use super::slice::Slice;
use super::stage::RATE;
use super::trace::Sight;

pub struct Promise<'p> {
    pub written: &'p Expectation,
    pub condition: Site,
    /// What is to be playing once the condition has held for so long. With none, the condition is never to hold.
    pub deadline: Option<(NameId, Duration)>,
}

/// How many of its unit a time has.
pub fn amount(time: Duration) -> f64 {
    f64::from(time.numerator) / f64::from(time.denominator.max(1))
}

/// Such as `2 bars`.
pub fn in_words(time: Duration) -> String {
    let plural = if amount(time) == 1.0 { "" } else { "s" };
    match time.unit {
        TimeUnit::Seconds => format!("{} s", amount(time)),
        TimeUnit::Musical(Unit::Beat) => format!("{} beat{plural}", amount(time)),
        TimeUnit::Musical(Unit::Bar) => format!("{} bar{plural}", amount(time)),
    }
}

/// So many frames and beats at a place in the music, in a unit.
pub fn measure(bank: &Bank, unit: TimeUnit, (frames, beats): (f64, f64), place: Option<(Index, Tick)>) -> f64 {
    let meter = place.map(|(sequence, tick)| bank.sequences[sequence as usize].time.meter_at(tick));
    match unit {
        TimeUnit::Seconds => frames / f64::from(RATE),
        TimeUnit::Musical(Unit::Beat) => beats,
        TimeUnit::Musical(Unit::Bar) => beats / meter.map_or(4.0, |meter| meter.numerator.into()),
    }
}

/// A register's `hold` and `smooth` in frames, and in the most beats that those can be.
pub fn hold_of(bank: &Bank, register: Index) -> (f64, f64) {
    let hold = f64::from(bank.registers[register as usize].hold + bank.registers[register as usize].smooth);
    let beats = bank.sequences.iter().filter(|_| hold > 0.0).flat_map(|sequence| {
        let shortest = sequence.time.meters().map(|meter| f64::from(meter.denominator)).fold(1.0, f64::max);
        sequence.time.tempos().map(move |tempo| tempo.nanos_per_quarter as f64 * 4e-9 / shortest)
    });
    (hold * f64::from(RATE), hold / beats.min_by(f64::total_cmp).unwrap_or(0.5))
}

impl<'p> Promise<'p> {
    /// `id` is that of no other site.
    pub fn new(written: &'p Expectation, id: u32) -> Self {
        let deadline = written.then.as_ref().map(|(sequence, within)| (NameId::of(sequence), *within));
        Self { written, condition: Site::apart(id, &written.condition), deadline }
    }

    /// The time that the music has, once scripts see the condition hold. Rounding to frames is allowed for.
    pub fn limit(&self, bank: &Bank, place: Option<(Index, Tick)>) -> f64 {
        let Some((_, within)) = self.deadline else { return 0.0 };
        let holds = code::registers_read(&self.condition.code).map(|register| hold_of(bank, register));
        amount(within) + 0.001 - holds.map(|hold| measure(bank, within.unit, hold, place)).fold(0.0, f64::max)
    }

    /// The names of which it asks whether they are playing.
    fn names(&self, bank: &Bank) -> Vec<NameId> {
        let asked = self.condition.code.array_windows().filter_map(|ops| match ops {
            [Op::Push(symbol), Op::Playing] => code::symbol(bank, *symbol),
            _ => None,
        });
        asked.chain(self.deadline.map(|(name, _)| name)).collect()
    }

    /// The core of a root, with all that can affect this.
    pub fn slice(&self, score: &Score, core: &Slice) -> Slice {
        let in_seconds = self.deadline.is_some_and(|(_, within)| within.unit == TimeUnit::Seconds);
        let stores = self.condition.stores_read().chain(in_seconds.then_some(Store::Tempo));
        core.watching(score, stores, &self.names(score.bank))
    }

    /// The roots that it speaks of.
    pub fn roots<'s>(&self, score: &'s Score) -> Vec<&'s Root> {
        let (bank, all, names) = (score.bank, &score.roots.all, self.names(score.bank));
        let leads_to = |root: &Root, name: NameId| root.family.iter().any(|piece| piece.name(bank).id() == name);
        let writes =
            |root: &Root, store| score.roots.writers.get(&store).is_some_and(|it| !it.is_disjoint(&root.family));
        let is_main = |root: &&Root| root.piece.name(bank).id() == NameId::MAIN;
        let music = || all.iter().filter(|root| !matches!(root.piece, Piece::Sound(_)));
        let is_concerned = |root: &&Root| match self.deadline {
            Some((name, _)) => leads_to(root, name) && root.piece.name(bank).id() != name,
            None => {
                names.iter().any(|it| leads_to(root, *it)) || self.condition.stores_read().any(|it| writes(root, it))
            }
        };
        let concerned: Vec<_> = music().filter(is_concerned).collect();
        match concerned.iter().copied().find(is_main) {
            Some(main) if self.deadline.is_some() => vec![main],
            _ if concerned.is_empty() => Vec::from_iter(music().find(is_main).or(all.first())),
            _ => concerned,
        }
    }

    /// How things stand now. What `plays_beside` is for the game to decide, unless it is seen to be playing.
    pub fn sight(
        &self,
        bank: &Bank,
        conductor: &mut Conductor,
        offset: u32,
        plays_beside: impl Fn(NameId) -> bool,
    ) -> Sight {
        let (code, mut leaves) = (&self.condition.code, Vec::new());
        for (at, op) in code.iter().enumerate() {
            leaves.push(match (op, at.checked_sub(1).map(|before| code[before])) {
                (&Op::Get(Target::Register(index)), _) => {
                    let value = conductor.register(bank.registers[index as usize].name.id());
                    let known = value.filter(|value| *value != Conductor::UNKNOWN);
                    known.map_or(Leaf::Open(Input::Register(index)), |value| Leaf::Known(value.into()))
                }
                (Op::Playing, Some(Op::Push(symbol))) => {
                    let name = code::symbol(bank, symbol).unwrap_or_default();
                    match conductor.count_playing(name) {
                        0 if plays_beside(name) => Leaf::Open(Input::Playing(symbol as Index)),
                        count => Leaf::Known(count),
                    }
                }
                _ => continue,
            });
        }
        Sight { offset, leaves, has_arrived: self.deadline.is_some_and(|(name, _)| conductor.count_playing(name) > 0) }
    }

    /// Whether the condition held in a play whose values are all known.
    pub fn held(&self, bank: &Bank, sight: &Sight) -> bool {
        let value = self.condition.formula.compute(bank, &sight.leaves, |_| None, |_| None, &mut Default::default());
        value.is_some_and(|value| value != 0)
    }
}
