//! What one exploration does with each operand, and which registers it leaves to the game.

use std::collections::HashMap;

use dalsegno_format::bank::{Index, Reads};
use dalsegno_format::name::NameId;

use super::calls::Call;
use super::code;
use super::counters;
use super::program::{Site, Store};
use super::role::Role;
use super::roots::Root;
use super::score::Score;
use super::slice::Slice;

pub struct Plan<'p> {
    pub slice: &'p Slice,
    roles: HashMap<u32, Role>,
    /// The registers that may change at any time, and those of them that scripts write too.
    pub open: Vec<NameId>,
    pub rewritten: Vec<NameId>,
    /// What may be different on any frame.
    pub changed: Reads,
    /// What the game may do on any frame.
    pub calls: Vec<Call>,
}

impl<'p> Plan<'p> {
    pub fn new(score: &Score, root: &Root, slice: &'p Slice) -> Self {
        let mut roles: HashMap<_, _> = slice.sites(score).map(|site| (site.id, slice.role(score, site))).collect();
        let mut uses = HashMap::<Store, [Vec<&Site>; 2]>::new();
        for site in slice.sites(score) {
            let written = Store::written_by(site.op, site.script).filter(|_| site.operand == 0);
            written.into_iter().for_each(|store| uses.entry(store).or_default()[0].push(site));
            let read = site.stores_read().filter(|it| slice.is_read(score, site) || score.sources.contains_key(it));
            read.for_each(|store| uses.entry(store).or_default()[1].push(site));
        }
        for (store, [writers, readers]) in &uses {
            if let Store::Variable(_, slot) = store
                && slice.steering.contains(store)
                && !writers.iter().any(|site| score.program.is_gradual(site))
                && let Some(folded) = counters::fold(*slot, readers.iter().copied())
            {
                roles.extend(writers.iter().map(|site| (site.id, folded)));
            }
        }

        let name = |index: &Index| score.bank.registers[*index as usize].name.id();
        let is_open = |index: &Index| {
            let store = Store::Register(*index);
            score.is_games(store) || score.roots.is_written_outside(&root.family, store)
        };
        let open: Vec<_> = (0..score.bank.registers.len() as Index).filter(is_open).collect();
        let rewritten = open.iter().filter(|it| score.roots.writers.contains_key(&Store::Register(**it))).map(name);
        let read = slice.sites(score).flat_map(|site| code::registers_read(&site.code)).filter(is_open);
        let mut changed = Reads::PLAYING;
        read.for_each(|index| changed |= Reads::register(name(&index)));

        let is_felt =
            |call: &&Call| matches!(call, Call::Pause(name) | Call::Resume(name) if slice.exposed.contains(name));
        let moves = root.calls.iter().filter(|call| !score.pauses.contains(call));
        let mut calls: Vec<_> = moves.chain(score.pauses.iter().filter(is_felt)).copied().collect();
        calls.extend(slice.has_stop_handlers(score).then_some(Call::Stop));
        Self { slice, roles, rewritten: rewritten.collect(), open: open.iter().map(name).collect(), changed, calls }
    }

    pub fn role(&self, score: &Score, site: &Site) -> Role {
        self.roles.get(&site.id).copied().unwrap_or_else(|| self.slice.role(score, site))
    }
}
