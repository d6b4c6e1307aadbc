//! From records to the state. A record that names something that is gone is passed over, and no value is trusted.

use crate::conductor::banks::Asset;
use crate::conductor::commands::Asker;
use crate::conductor::motion::{Aim, Drive, Sweep, Sweeper};
use crate::conductor::random::Deck;
use crate::conductor::registers::{Cell, HeldWrite, Home};
use crate::conductor::scope::{Life, Owner};
use crate::conductor::script::{Thread, Wait};
use crate::conductor::sound::{Request, Tracked, tame};
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::{Key, Lookup};
use crate::conductor::targets::pitch_map_value;
use crate::voice::Steering;
use dalsegno_format::bank::{Kind, Op, Reads, Target};
use dalsegno_format::event::{EventKind, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::save::*;
use dalsegno_format::time::SECOND;

pub(super) const RESTORED: Cause = Cause::because(Reason::Restored);

/// Far longer than any game runs, and short enough that sums of frames cannot overflow.
const MOST_FRAMES: u64 = 1 << 48;

/// How much of the state a restore replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::conductor) enum Extent {
    /// The trees in the save, which were captured on this frame from the bank in that slot.
    Reload(u8),
    /// All but what the game has set on buses.
    Score,
    Everything,
}

/// A restore under way.
pub(super) struct Restorer<'s, 'a> {
    pub step: &'s mut Step<'a>,
    pub owners: &'s mut Lookup<Id, Owner>,
    pub extent: Extent,
    saved_rate: u32,
}

impl Step<'_> {
    pub fn restore(&mut self, save: &Save, extent: Extent, owners: &mut Lookup<Id, Owner>) {
        self.catch_up();
        self.state.unbegun = None;
        self.clear_for(extent);
        owners.clear();
        let mut restorer = Restorer { saved_rate: self.state.rate, step: self, owners, extent };
        save.records().for_each(|record| _ = restorer.restore(record));
        for (_, owner) in owners.iter() {
            if self.is_stranded(owner) {
                self.close(owner, Cause::NONE);
            }
            self.state.doubt(owner);
            self.state.touch_alone(owner);
        }
        self.state.buses.drop_lifted_snapshots();
        self.update_all_holds();
        self.state.changed = Reads::EVERYTHING;
    }

    /// The save has them, and would not know the old ones from the new if it were made again at once.
    fn drop_motions_in_trees_of(&mut self, bank: u8) {
        for at in (0..self.state.motions.len()).rev() {
            if self.state.motions[at].aim.owner().is_some_and(|owner| self.state.tree_uses_bank(owner, bank)) {
                self.state.motions.remove(at);
            }
        }
    }

    /// Whether a restored scope is on its way out with nothing left to end it.
    fn is_stranded(&self, owner: Owner) -> bool {
        let is_left = |key| self.state.playbacks[key].superseded && self.state.playbacks[key].leaves.is_none();
        let life = self.state.scope(owner).life;
        let is_leaving = life == Life::Fading || matches!(owner, Owner::Playback(key) if is_left(key));
        is_leaving && life != Life::Over && self.frames_to_silence(owner).is_none()
    }

    fn clear_for(&mut self, extent: Extent) {
        self.for_owners(|step, owner| {
            let goes = if let Extent::Reload(bank) = extent { step.state.tree_uses_bank(owner, bank) } else { true };
            if goes && step.state.scope(owner).parent.is_none() {
                step.abolish(owner, RESTORED);
                step.state.scope_mut(owner).ended_by = Reason::Restored;
            }
        });
        if let Extent::Reload(bank) = extent {
            return self.drop_motions_in_trees_of(bank);
        }
        let (state, keeps_game_mix) = (&mut *self.state, extent == Extent::Score);
        state.motions.retain(|motion| keeps_game_mix && matches!(motion.aim, Aim::GameBus(..)));
        state.registers.held.clear();
        state.decks.forget();
        state.buses.reset(keeps_game_mix);
        while let Some(name) = state.space.by_name.first() {
            state.space.forget(name);
        }
    }
}

impl Restorer<'_, '_> {
    /// Frames at the saved rate, as frames now.
    pub fn frames(&self, frames: u64) -> u64 {
        self.time(frames.min(MOST_FRAMES).into()) as u64
    }

    /// A playhead's time at the saved rate, as one now.
    pub fn time(&self, time: i128) -> i128 {
        let most = i128::from(MOST_FRAMES >> 4) * SECOND;
        (time.clamp(-most, most) * i128::from(self.step.state.rate) / i128::from(self.saved_rate)).clamp(-most, most)
    }

    fn frame_in(&self, frames: u64) -> u64 {
        self.step.state.now.saturating_add(self.frames(frames))
    }

    pub fn playback(&self, id: Id) -> Option<Key> {
        if let Owner::Playback(key) = self.owners.get(id)? { Some(key) } else { None }
    }

    pub fn player(&self, id: Id) -> Option<Key> {
        if let Owner::Player(key) = self.owners.get(id)? { Some(key) } else { None }
    }

    fn sound(&self, id: Id) -> Option<Key> {
        if let Owner::Sound(key) = self.owners.get(id)? { Some(key) } else { None }
    }

    /// A scope's script, if it is as it was when it was saved.
    fn same_script(&self, id: Id) -> Option<Key> {
        self.step.state.scope(self.owners.get(id)?).script.filter(|key| !self.step.state.scripts[*key].repeating)
    }

    /// The slot of the bank that a scope came from, and its parent.
    pub fn origin_of(&self, scope: &SavedScope) -> Option<(Option<u8>, Option<Owner>)> {
        let bank = self.step.banks.loaded().find(|bank| bank.about.name.id() == scope.bank).map(|bank| bank.slot);
        let parent = scope.parent.map(|parent| self.owners.get(parent).ok_or(())).transpose().ok()?;
        self.owners.get(scope.id).is_none().then_some((bank, parent))
    }

    /// Gives a scope that has just been made what was saved of it, and its script.
    pub fn adopt(&mut self, owner: Owner, saved: &SavedScope, script: Option<u32>) {
        let life = if let Life::Stopping(fade) = saved.life { Life::Stopping(self.frames(fade)) } else { saved.life };
        let state = &mut *self.step.state;
        state.serial = state.serial.max(saved.id.min(u64::MAX / 2));
        let scope = state.scope_mut(owner);
        (scope.serial, scope.life, scope.paused) = (saved.id, life, saved.paused);
        (scope.exempt, scope.crossfades) = (saved.exempt, saved.crossfades);
        state.update_hold(owner);
        self.owners.set(saved.id, owner);
        if let Some(key) = self.step.attach_script(owner, script.filter(|_| life != Life::Over)) {
            self.step.state.scripts[key].repeating = true;
        }
    }

    fn tracked(&self, body: Body, still_in: Option<u64>) -> Tracked {
        Tracked::at(body, still_in.map(|frames| self.frame_in(frames)))
    }

    fn restore(&mut self, record: Record) -> Option<()> {
        match record {
            Record::Header { rate, seed } => (self.saved_rate, self.step.state.decks.seed) = (rate.max(1), seed),
            Record::Deck { purpose, name, seed, recent, cooling } => {
                let deck = Deck { id: (purpose, name), seed, recent, cool_at: self.frame_in(cooling), used: 0 };
                self.step.state.decks.put(deck);
            }
            Record::HeldWrite { register, value, frames } => {
                let (slot, due) = (self.step.state.registers.by_name.get(register)?, self.frame_in(frames));
                self.step.state.registers.held.push(HeldWrite { slot, value: value.min(127), due });
            }
            Record::Listener { body, still_in, right } => {
                let listener = self.tracked(body, still_in);
                self.step.state.space.place_listener(listener, right);
            }
            Record::Emitter { name, body, still_in } => {
                let (key, place) = (self.step.emitter_named(name)?, body.map(|body| self.tracked(body, still_in)));
                self.step.state.space.emitters[key].place = place;
            }
            Record::PausedBus(name) => self.step.state.buses.set_paused(self.step.state.buses.named(name)?, true),
            Record::Duck { bus, by, depth } => self.step.state.buses.set_duck(bus, by, depth)?,
            Record::Snapshot { name, laid } => self.step.state.buses.put_snapshot(name, laid).then_some(())?,
            Record::Sound { scope, handle, drawn, offset, has_played } => {
                let request = Request { handle, offset: offset.map(tame), ..Request::default() };
                self.restore_sound(&scope, request, drawn, has_played)?;
            }
            Record::SampleVoice { of, sample, progress } => {
                let key = self.sound(of).filter(|key| self.step.state.sounds[*key].voice.is_none())?;
                let names = &self.step.banks.get(self.step.state.sounds[key].scope.bank).indexes.sample_names;
                let &(index, _) = self.step.sound_of(key).samples.iter().find(|it| names[it.0 as usize] == sample)?;
                let voice = self.step.start_sample(key, index, progress.position).ok()?;
                self.step.with_voice(voice, |voice| voice.resume(progress));
            }
            Record::Begun(of) => self.step.resume_sound(self.sound(of)?),
            Record::Scatter { of, index, left } => {
                let sound = self.sound(of)?;
                self.step.state.scatterers.iter_mut().find(|it| it.sound == sound && it.index == index)?.left = left;
            }
            Record::Script { of, shape } => {
                let key = self.step.state.scope(self.owners.get(of)?).script?;
                let script = &mut self.step.state.scripts[key];
                script.repeating = self.step.banks.script_index(script.code).shape != shape;
            }
            Record::Thread { of, is_main, thread } => self.restore_thread(self.same_script(of)?, is_main, thread),
            Record::Handler { of, number, holds, served } => {
                let key = self.same_script(of).filter(|_| usize::from(number) < dalsegno_format::bank::MAX_HANDLERS)?;
                self.step.state.scripts[key].truths.set(number.into(), holds);
                self.step.state.scripts[key].served.set(number.into(), served);
            }
            Record::ScriptsDone => self.owners.iter().for_each(|(_, owner)| {
                if self.step.state.scope(owner).script.is_some_and(|key| self.step.state.scripts[key].repeating) {
                    self.step.run_main(owner);
                }
            }),
            Record::Value(spot, value) => self.restore_value(spot, value)?,
            Record::PitchMap(spot, name) => {
                self.restore_value(spot, pitch_map_value(self.step.banks.find(Kind::PitchMap, name, None)?))?;
            }
            Record::Sweep { spot, from, to, done, frames, by } => {
                let aim = self.aim_of(spot)?;
                let by = by.and_then(|(of, errand)| {
                    let script = self.step.state.scope(self.owners.get(of)?).script?;
                    Some(Sweeper { script, errand: errand.and_then(|id| self.owners.get(id)) })
                });
                let (from, to, done, frames) = (aim.clamp(from), aim.clamp(to), self.frames(done), self.frames(frames));
                self.step.set_moving(aim, Drive::Sweep(Sweep { from, to, done, frames, next: 0, by }));
            }
            Record::Bind { spot, by, pc } => {
                let (aim, script) = (self.aim_of(spot)?, self.resumed_script(by)?);
                let code = self.step.state.scripts[script].code;
                let (bank, code) = (self.step.banks.get(code.bank), self.step.banks.script(code));
                code.code.iter().find(|op| matches!(op, Op::Bind(_, expression) if *expression == pc))?;
                self.step.set_moving(aim, Drive::Bind { script, pc, reads: Reads::of(bank, code, pc) });
            }
            music => self.restore_music(music)?,
        }
        Some(())
    }

    fn restore_sound(
        &mut self,
        scope: &SavedScope,
        mut request: Request,
        drawn: Steering,
        has_played: bool,
    ) -> Option<()> {
        let (bank, parent) = self.origin_of(scope)?;
        let asset = self.step.banks.find(Kind::Sound, scope.name, bank)?;
        request.emitter = scope.emitter.and_then(|name| self.step.emitter_named(name));
        let state = &mut *self.step.state;
        // The game is not told that a sound has ended when it goes on.
        let old = request.handle.and_then(|handle| state.handles.get(handle));
        let old = old.or_else(|| {
            state.sounds.iter().find(|(_, it)| it.scope.serial == scope.id && !it.replaced).map(|(key, _)| key)
        });
        let old = old
            .filter(|old| state.sounds[*old].scope.name == scope.name && state.sounds[*old].scope.life == Life::Over);
        let key = self.step.new_sound(asset, request, parent)?;
        let sound = &mut self.step.state.sounds[key];
        let [gain, pan, cents] = tame([drawn.gain, drawn.pan, drawn.cents]);
        (sound.drawn, sound.has_played) =
            (Steering { gain: gain.max(0.0), pan, cents, ..Steering::default() }, has_played);
        self.adopt(Owner::Sound(key), scope, self.step.sound_of(key).script);
        match old {
            Some(old) => self.step.state.sounds[old].replaced = true,
            None => {
                let started = EventKind::SoundStart { sound: scope.name, handle: request.handle, sample: None };
                self.step.tell(started, Some(Owner::Sound(key)), RESTORED);
            }
        }
        Some(())
    }

    fn restore_thread(&mut self, script: Key, is_main: bool, saved: SavedThread) {
        let wait = match saved.wait {
            SavedWait::Ready => Wait::Ready,
            SavedWait::Time { left, musical } => Wait::Time { left: self.time(left), musical },
            SavedWait::Sound(id) => self.sound(id).map_or(Wait::Ready, Wait::Sound),
            SavedWait::Done => Wait::Done,
        };
        let (SavedThread { counters, awake, .. }, errand) = (saved, saved.errand.and_then(|id| self.owners.get(id)));
        let late = saved.late.clamp(0, 10 * SECOND);
        let thread = Thread { counters, wait, late, errand, awake, ..Thread::new(script, saved.pc) };
        let state = &mut *self.step.state;
        if !is_main {
            state.threads.push(thread);
            return;
        }
        (state.scripts[script].main, state.scripts[script].resumed) = (thread, true);
        if let Owner::Playback(key) = state.scripts[script].owner {
            let playback = &mut state.playbacks[key];
            (playback.entry, playback.joined) = (saved.entry, playback.joined.filter(|_| saved.entry.is_some()));
        }
    }

    /// A scope's script, if its threads were taken up where they were.
    fn resumed_script(&self, id: Id) -> Option<Key> {
        self.step.state.scope(self.owners.get(id)?).script.filter(|key| self.step.state.scripts[*key].resumed)
    }

    fn restore_value(&mut self, spot: Spot, value: f64) -> Option<()> {
        let aim = self.aim_of(spot)?;
        if let Aim::Standing(player, target) = aim {
            self.step.renew_standing(player, target, None);
        }
        self.step.write(aim, value, None, RESTORED);
        Some(())
    }

    fn aim_of(&self, spot: Spot) -> Option<Aim> {
        let state = &*self.step.state;
        let local = |home, name: NameId| Some(Aim::Register(Cell::Local(home, state.registers.local_slot(name)?)));
        Some(match spot {
            Spot::Global(name) => Aim::Register(Cell::Global(state.registers.by_name.get(name)?)),
            Spot::Local(id, name) => local(Home::Root(self.owners.get(id)?), name)?,
            Spot::EmitterLocal(emitter, name) => local(Home::Emitter(state.space.by_name.get(emitter)?), name)?,
            Spot::Variable(id, name) => {
                let key = state.scope(self.owners.get(id)?).script?;
                let variables = &self.step.banks.script(state.scripts[key].code).variables;
                Aim::Variable(key, variables.iter().position(|variable| variable.id() == name)? as u16)
            }
            Spot::Part(id, part, param) => Aim::Part(self.playback(id)?, self.part(self.playback(id)?, part)?, param),
            Spot::Tempo(id) => Aim::Tempo(self.playback(id)?),
            Spot::Standing(id, None) => Aim::Standing(self.player(id)?, Target::Tempo),
            Spot::Standing(id, Some((set, param))) => {
                let code: Asset = state.scripts[self.resumed_script(id)?].code;
                self.step.banks.script(code).part_sets.get(set as usize)?;
                Aim::Standing(self.player(id)?, Target::Parts(set, param))
            }
            Spot::Sound(id, param) => Aim::Sound(self.sound(id)?, param),
            Spot::Share(id) => Aim::Share(self.sound(id)?),
            Spot::ScriptBus(name, param) => Aim::ScriptBus(state.buses.named(name)?, param),
            Spot::GameBus(name, param) => {
                Aim::GameBus(state.buses.named(name).filter(|_| self.extent == Extent::Everything)?, param)
            }
            Spot::Snapshot(name) => Aim::Snapshot(name),
            Spot::Fade(id) => Aim::Fade(self.owners.get(id)?),
        })
    }
}

/// Nothing asks for a restored scope but its parent.
pub(super) fn asker(parent: Option<Owner>) -> Asker {
    Asker { owner: parent, cause: RESTORED }
}
