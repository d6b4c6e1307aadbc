//! What an engine keeps for its forecasts: the copies that the renderer has made, and what has happened since.

use std::collections::{HashMap, HashSet};

use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;

use super::banks::Banks;
use super::influence::Influence;
use crate::render::Double;
use crate::tally::FORECASTS;

/// Copies whose memory is kept for the next forecast.
const SPARES: usize = 2;

#[derive(Default)]
pub(super) struct Outlook {
    /// Rises with each call that may change what the music will do.
    pub revision: u64,
    asked: u64,
    /// The numbers of the forecasts that wait for their copies.
    wanted: Vec<u64>,
    ready: Vec<Box<Double>>,
    pub spares: Vec<Box<Double>>,
    /// Worked out by the first forecast of each set of banks.
    influence: Option<Influence>,
    /// The game's last write to each register since the last restore.
    writes: HashMap<NameId, Command>,
    /// The registers that have had a write scheduled, which may land at any time.
    unsure: HashSet<NameId>,
    was_restored: bool,
}

impl Outlook {
    /// Gives the new forecast's number.
    pub(super) fn ask(&mut self, banks: &Banks) -> u64 {
        let imports =
            || banks.imports.current().into_iter().map(|it| &*it.linked.bank).filter(|it| it.sounds.is_empty());
        let loaded = || banks.current().map(|loaded| &*loaded.linked.bank).chain(imports()).collect::<Vec<_>>();
        self.influence.get_or_insert_with(|| Influence::of(&loaded()));
        self.asked += 1;
        self.wanted.push(self.asked);
        self.asked
    }

    pub(super) fn receive(&mut self, double: Box<Double>, banks: &Banks) {
        if self.wanted.contains(&double.number) { self.ready.push(double) } else { self.put_away(double, banks) }
    }

    pub(super) fn take(&mut self, number: u64) -> Option<Box<Double>> {
        let at = self.ready.iter().position(|double| double.number == number)?;
        self.wanted.retain(|other| *other != number);
        Some(self.ready.swap_remove(at))
    }

    pub(super) fn forget(&mut self, number: u64, banks: &Banks) {
        self.take(number).into_iter().for_each(|double| self.put_away(double, banks));
        self.wanted.retain(|other| *other != number);
    }

    /// Only the worker may have the last hold on a bank.
    pub(super) fn put_away(&mut self, mut double: Box<Double>, banks: &Banks) {
        double.conductor.give_up_banks(&mut |linked| {
            if banks.words.bank(linked.serial).is_none() {
                banks.free(linked);
            }
        });
        if self.spares.len() < SPARES { self.spares.push(double) } else { banks.free(double) }
    }

    /// Commands have been sent, which land `at_once` or later.
    pub(super) fn note(&mut self, commands: &[Command], at_once: bool, banks: &Banks) {
        for command in commands.iter().filter(|_| FORECASTS) {
            let mut is_repeat = false;
            if let Command::Set { register, .. } = *command
                && let Some(declared) = banks.register(register)
            {
                let first = (!self.was_restored).then_some(Command::Set { register, value: declared.default.into() });
                self.unsure.extend((!at_once).then_some(register));
                is_repeat = self.writes.insert(register, *command).or(first) == Some(*command)
                    && !self.unsure.contains(&register);
            }
            let reaches_music = |influence: &Influence| influence.reaches_music(command, is_repeat);
            self.revision += u64::from(self.influence.as_ref().is_some_and(reaches_music));
        }
    }

    /// A bank has come or gone, or a save is to be restored.
    pub(super) fn note_upheaval(&mut self, is_restore: bool) {
        self.revision += 1;
        if is_restore {
            self.writes.clear();
            self.was_restored = true;
        } else {
            self.influence = None;
        }
    }
}
