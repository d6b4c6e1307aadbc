//! The parts, and the ways in which they are lent out.

use super::reader::Reader;
use crate::conductor::banks::{Asset, Banks};
use crate::conductor::cause::Cause;
use crate::conductor::clock::Clock;
use crate::conductor::context::{Context, ContextRef, Pending};
use crate::conductor::cues::Cues;
use crate::conductor::ids::{ScopeId, ScriptId};
use crate::conductor::mix::Desk;
use crate::conductor::motion::Motions;
use crate::conductor::music::{Playbacks, Players};
use crate::conductor::random::Random;
use crate::conductor::registers::Registers;
use crate::conductor::script::{Host, Interpreter, Scripts, Thread};
use crate::conductor::sizes::Sizes;
use crate::conductor::sounds::{Scatterers, Sounds};
use crate::conductor::space::Space;
use crate::conductor::tree::Tree;
use crate::conductor::voices::Voices;
use crate::conductor::work;
use crate::link::Capacities;
use crate::output::Output;
use dalsegno_format::bank::{Index, Reads};
use dalsegno_format::event::{Fault, Resource};

/// All that a conductor remembers: plain data, with no part of the signal in it.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct State {
    pub clock: Clock,
    pub pending: Pending,
    pub tree: Tree,
    pub voices: Voices,
    pub random: Random,
    pub registers: Registers,
    pub desk: Desk,
    pub space: Space,
    pub motions: Motions,
    pub players: Players,
    pub playbacks: Playbacks,
    pub sounds: Sounds,
    pub scatterers: Scatterers,
    pub scripts: Scripts,
    pub cues: Cues,
}

/// The same at work, each part borrowed by itself so that one can be lent to another.
pub struct Frame<'a> {
    pub cx: Context<'a>,
    pub registers: &'a mut Registers,
    pub desk: &'a mut Desk,
    pub space: &'a mut Space,
    pub motions: &'a mut Motions,
    pub players: &'a mut Players,
    pub playbacks: &'a mut Playbacks,
    pub sounds: &'a mut Sounds,
    pub scatterers: &'a mut Scatterers,
    pub scripts: &'a mut Scripts,
    pub cues: &'a mut Cues,
}

impl State {
    pub fn new(rate: u32, seed: u64, capacities: &Capacities) -> Self {
        let sizes = Sizes::new(capacities);
        Self {
            clock: Clock::new(rate),
            pending: Pending::new(sizes.sounds),
            tree: Tree::new(&sizes, capacities.buses),
            voices: Voices::new(capacities, sizes.sounds),
            random: Random::new(seed, sizes.decks),
            registers: Registers::new(capacities.registers, &sizes),
            desk: Desk::new(capacities.buses),
            space: Space::new(sizes.emitters),
            motions: Motions::new(sizes.motions),
            players: Players::new(sizes.players),
            playbacks: Playbacks::new(&sizes),
            sounds: Sounds::new(capacities.sounds, sizes.sounds),
            scatterers: Scatterers::new(capacities.sounds),
            scripts: Scripts::new(&sizes, rate),
            cues: Cues::new(),
        }
    }

    pub fn frame<'a>(&'a mut self, banks: &'a Banks, out: &'a mut dyn Output) -> Frame<'a> {
        let Self {
            clock,
            pending,
            tree,
            voices,
            random,
            registers,
            desk,
            space,
            motions,
            players,
            playbacks,
            sounds,
            scatterers,
            scripts,
            cues,
        } = self;
        let cx = Context { banks, clock, pending, tree, voices, random, out };
        Frame { cx, registers, desk, space, motions, players, playbacks, sounds, scatterers, scripts, cues }
    }

    pub fn context<'a>(&'a self, banks: &'a Banks) -> ContextRef<'a> {
        ContextRef { banks, clock: &self.clock, tree: &self.tree, voices: &self.voices }
    }
}

/// A macro borrows only the fields that it names, where a method would borrow the whole frame.
macro_rules! reader {
    ($f:ident) => {
        Reader {
            cx: ContextRef { banks: $f.cx.banks, clock: $f.cx.clock, tree: $f.cx.tree, voices: $f.cx.voices },
            registers: $f.registers,
            desk: $f.desk,
            players: $f.players,
            playbacks: $f.playbacks,
            sounds: $f.sounds,
        }
    };
}

impl Frame<'_> {
    pub fn reader(&self) -> Reader<'_> {
        reader!(self)
    }

    /// The parts that only read the others.
    pub fn with_reader(&mut self) -> (Reader<'_>, &mut Scripts, &mut Motions) {
        (reader!(self), self.scripts, self.motions)
    }

    pub fn interpreter(&mut self, script: ScriptId) -> Interpreter<'_, Reader<'_>> {
        let (world, banks, changed) = (reader!(self), self.cx.banks, &mut self.cx.pending.changed);
        let watcher = if self.cx.out.is_watching() { Some(&mut *self.cx.out as _) } else { None };
        self.scripts.interpreter(script, Host { world, banks, random: self.cx.random, changed, watcher })
    }

    /// Does `work` on a script's behalf and at its cost, apart from any script that is waiting for this one.
    pub fn on_account_of(&mut self, script: ScriptId, work: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.cx.pending.work, work::ACTION);
        work(self);
        self.scripts.fuel(script).spend_work(std::mem::replace(&mut self.cx.pending.work, before));
    }

    /// What a rehearsal is lent, with any probe of its own.
    pub fn host_with<'h>(&'h mut self, watcher: Option<&'h mut dyn Output>) -> Host<'h, Reader<'h>> {
        let (world, banks, changed) = (reader!(self), self.cx.banks, &mut self.cx.pending.changed);
        Host { world, banks, random: self.cx.random, changed, watcher }
    }

    /// Gives a scope a script of its own bank.
    pub fn attach_script(&mut self, scope: ScopeId, index: Option<Index>) -> Option<ScriptId> {
        let script = self.scripts.add(scope, Asset { bank: self.cx.tree[scope].bank, index: index? });
        self.cx.charge(work::SCOPE);
        if script.is_none() {
            self.cx.report_full(Resource::RunningScripts, scope, Cause::NONE);
        }
        self.cx.tree.set_script(scope, script);
        self.cx.pending.unsettled = true;
        script
    }

    pub fn end_script(&mut self, scope: ScopeId) {
        let Some(script) = self.cx.tree[scope].script else { return };
        self.cx.tree.set_script(scope, None);
        self.cx.charge(work::looks(self.scripts.load()));
        self.scripts.end(script, |stopping| self.cx.tree.queue_review(stopping));
        // This has its binds cleared away.
        self.cx.pending.changed |= Reads::PLAYING;
    }

    /// Stops and reports the script of a thread that does not let time pass.
    pub fn stop_spinning(&mut self, thread: &Thread) {
        self.cx.report_fault(Fault::Spin, Some(thread.scope), self.scripts.cause_of(self.cx.banks, thread, thread.pc));
        self.end_script(thread.scope);
        self.cx.tree.queue_review(thread.scope);
    }
}
