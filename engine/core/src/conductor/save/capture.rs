//! From the state to records.

use crate::conductor::motion::{Aim, Drive, Motion, Sweep};
use crate::conductor::registers::{Cell, Home, Locals};
use crate::conductor::scope::{Life, Owner};
use crate::conductor::script::{Thread, Wait};
use crate::conductor::step::Step;
use crate::conductor::store::Key;
use crate::conductor::targets::{Params, pitch_map_of};
use crate::conductor::voices::{Gate, Role, Seat};
use dalsegno_format::bank::{BusParam, Index, Param, PartSource, Target};
use dalsegno_format::event::Reason;
use dalsegno_format::save::*;
use dalsegno_format::time::{Tick, Unit};

impl Step<'_> {
    /// Records everything, or with `only` the trees that have any scope from that bank.
    pub fn capture(&mut self, save: &mut Save, only: Option<u8>) {
        self.catch_up();
        save.clear();
        save.push(&Record::Header { rate: self.state.rate, seed: self.state.decks.seed });
        if only.is_none() {
            self.capture_world(save);
        }
        // What a restore has just replaced is still fading, under the same ids as what replaced it.
        let is_replaced = |owner| self.state.scope(owner).ended_by == Reason::Restored;
        let chosen = |owner: &Owner| {
            !self.state.lineage(Some(*owner)).any(is_replaced)
                && only.is_none_or(|bank| self.state.tree_uses_bank(*owner, bank))
        };
        let owners = || self.state.owners().filter(chosen);
        for root in owners().filter(|owner| self.state.scope(*owner).parent.is_none()) {
            self.capture_tree(save, root);
        }
        owners().for_each(|owner| self.capture_script(save, owner));
        save.push(&Record::ScriptsDone);
        owners().for_each(|owner| self.capture_variables(save, owner));
        self.state.motions.iter().for_each(|motion| _ = self.capture_motion(save, motion, only.is_some()));
    }

    fn id(&self, owner: Owner) -> Id {
        self.state.scope(owner).serial
    }

    fn capture_world(&self, save: &mut Save) {
        let (state, now) = (&*self.state, self.state.now);
        for (_, deck) in state.decks.all.iter() {
            let ((purpose, name), cooling) = (deck.id, deck.cool_at.saturating_sub(now));
            save.push(&Record::Deck { purpose, name, seed: deck.seed, recent: deck.recent.clone(), cooling });
        }
        state
            .registers
            .by_name
            .iter()
            .for_each(|(_, slot)| self.capture_value(save, Aim::Register(Cell::Global(slot))));
        for write in state.registers.held.iter() {
            let register = state.register_name(Cell::Global(write.slot));
            save.push(&Record::HeldWrite { register, value: write.value, frames: write.due.saturating_sub(now) });
        }
        let (listener, from_now) = (state.space.listener, |frame: u64| frame.saturating_sub(now));
        let still_in = listener.still_at.map(from_now);
        save.push(&Record::Listener { body: listener.body, still_in, right: state.space.right });
        for (key, emitter) in state.space.emitters.iter() {
            let still_in = emitter.place.and_then(|place| place.still_at).map(from_now);
            save.push(&Record::Emitter { name: emitter.name, body: emitter.place.map(|place| place.body), still_in });
            self.capture_locals(save, Home::Emitter(key), &emitter.locals);
        }
        for (bus, slot) in state.buses.all.iter().zip(0..) {
            let Some(name) = bus.name else { continue };
            if bus.paused {
                save.push(&Record::PausedBus(name));
            }
            for &(duck, depth) in &bus.ducks {
                save.push(&Record::Duck {
                    bus: name,
                    by: state.buses.all[duck.by as usize].name.unwrap_or(name),
                    depth,
                });
            }
            for param in BusParam::ALL {
                bus.by_script[param as usize].inspect(|_| self.capture_value(save, Aim::ScriptBus(slot, param)));
                bus.by_game[param as usize].inspect(|_| self.capture_value(save, Aim::GameBus(slot, param)));
            }
        }
        for &(name, _) in &state.buses.snapshots {
            save.push(&Record::Snapshot { name, laid: state.buses.laid.contains(&name) });
            self.capture_value(save, Aim::Snapshot(name));
        }
    }

    fn capture_tree(&self, save: &mut Save, owner: Owner) {
        let (state, own, of) = (&*self.state, self.state.scope(owner), self.id(owner));
        let scope = SavedScope {
            id: of,
            parent: own.parent.map(|parent| self.id(parent)),
            name: own.name,
            bank: self.banks.get(own.bank).about.name.id(),
            emitter: own.emitter.map(|emitter| state.space.emitters[emitter].name),
            life: own.life,
            paused: own.paused,
            exempt: own.exempt,
            crossfades: own.crossfades,
        };
        match owner {
            Owner::Player(key) => {
                let player = &state.players[key];
                let awaiting = player.awaiting.map(|(grid, _)| grid);
                save.push(&Record::Player { scope, has_first: player.plan.first.is_some(), awaiting });
            }
            Owner::Playback(key) => self.capture_playback(save, key, scope),
            Owner::Sound(key) => {
                let sound = &state.sounds[key];
                let (handle, drawn, offset, has_played) = (sound.handle, sound.drawn, sound.offset, sound.has_played);
                save.push(&Record::Sound { scope, handle, drawn, offset, has_played });
                self.capture_params(save, &sound.params, |param| Aim::Sound(key, param));
                if sound.share != 127.0 {
                    self.capture_value(save, Aim::Share(key));
                }
                sound.voice.into_iter().for_each(|voice| self.capture_voice(save, &state.voices.seats[voice]));
            }
        }
        if own.fade != 1.0 {
            self.capture_value(save, Aim::Fade(owner));
        }
        self.capture_locals(save, Home::Root(owner), &own.locals);
        state.children(owner).for_each(|child| self.capture_tree(save, child));
        match owner {
            Owner::Player(key) => self.capture_calls(save, key),
            Owner::Playback(_) => {}
            Owner::Sound(key) => {
                save.push(&Record::Begun(of));
                let own = state.scatterers.iter().filter(|it| it.sound == key);
                own.for_each(|it| save.push(&Record::Scatter { of, index: it.index, left: it.left }));
            }
        }
    }

    fn capture_calls(&self, save: &mut Save, key: Key) {
        let (state, player, id) = (&*self.state, &self.state.players[key], |key| self.id(Owner::Playback(key)));
        let waiting = player.waiting.map(|it| SavedSwitch {
            route: it.route,
            via: it.via,
            grid: it.grid,
            fade: it.fade,
            behind: it.behind.map(id),
        });
        save.push(&Record::Playing { of: player.scope.serial, current: player.current.map(id), waiting });
        let mut callee = player.current;
        while let Some((key, caller)) = callee.and_then(|key| Some((key, state.playbacks[key].returns_to?))) {
            let errand = state.playbacks[key].errand.map(|owner| self.id(owner));
            save.push(&Record::Call { callee: id(key), caller: id(caller), errand });
            callee = Some(caller);
        }
    }

    fn capture_playback(&self, save: &mut Save, key: Key, scope: SavedScope) {
        let (state, playback, of) = (&*self.state, &self.state.playbacks[key], scope.id);
        let course = Course {
            counts_as: playback.counts_as,
            onward: playback.onward,
            superseded: playback.superseded,
            leaves: playback.leaves.map(|(at, fade)| (at - playback.elapsed, fade)),
            ending: playback.ending,
        };
        save.push(&Record::Playback { scope, place: self.place_of_playback(key), course });
        self.capture_value(save, Aim::Tempo(key));
        for index in (0..playback.parts.len()).map(|index| index as u8) {
            let part = state.part(key, index);
            self.capture_params(save, &part.params, |param| Aim::Part(key, index, param));
            if part.last_key.is_some() {
                let turns = (0..).zip(part.turns).filter(|(_, count)| *count > 0).collect();
                save.push(&Record::Turns { of, part: self.part_id(key, index), last_key: part.last_key, turns });
            }
        }
        for it in state.notes.iter().filter(|note| note.playback == key) {
            let note = self.saved_note(key, it.serial, [it.part, it.struck, it.velocity], it.instrument);
            let (left, age) = (it.ends.map(|ends| ends - playback.elapsed), state.now.saturating_sub(it.started));
            save.push(&Record::Note { of, note, written: it.written, key: it.key, left, sostenuto: it.sostenuto, age });
        }
        let seats = state.voices.music.iter().map(|voice| &state.voices.seats[*voice]);
        seats.filter(|seat| seat.owner == Owner::Playback(key)).for_each(|seat| self.capture_voice(save, seat));
    }

    fn place_of_playback(&self, key: Key) -> Place {
        let (playback, sequence) = (&self.state.playbacks[key], self.sequence_of(key));
        let (next, map) = (playback.next, &sequence.time);
        let pending = [
            sequence.notes.get(next.note).map(|note| note.tick),
            sequence.controls.get(next.control).map(|change| change.tick),
            sequence.markers.get(next.untold_marker).map(|marker| marker.tick),
            next.beat_untold.then(|| map.start_of(Unit::Beat, map.count_at(Unit::Beat, playback.tick))),
        ];
        let is_over = playback.scope.life == Life::Over;
        let tick = pending.into_iter().flatten().filter(|_| !is_over).fold(playback.tick + 1, Tick::min);
        let before = &sequence.markers[..sequence.markers.partition_point(|marker| marker.tick <= tick)];
        let label = before.split_last().map(|(last, earlier)| {
            let namesakes = earlier.iter().filter(|marker| marker.name.id() == last.name.id()).count();
            (last.name.id(), namesakes as u32, tick - last.tick)
        });
        Place {
            label,
            bar_beat: map.bar_beat(tick),
            ahead: playback.time - self.time_at(key, tick),
            late: playback.late,
        }
    }

    fn part_id(&self, playback: Key, index: u8) -> PartId {
        let part = &self.sequence_of(playback).parts[usize::from(index)];
        let channel = if let PartSource::Midi { channel, .. } = part.source { Some(channel) } else { None };
        PartId { name: part.name.id(), channel, index }
    }

    fn saved_note(
        &self,
        playback: Key,
        serial: u64,
        [part, struck, velocity]: [u8; 3],
        on: Option<Index>,
    ) -> SavedNote {
        let instruments = &self.banks.get(self.state.playbacks[playback].scope.bank).instruments;
        let program = on.map(|index| (instruments[index as usize].bank, instruments[index as usize].program));
        SavedNote { serial, part: self.part_id(playback, part), struck, velocity, program }
    }

    fn capture_voice(&self, save: &mut Save, seat: &Seat) {
        if seat.gate == Gate::Leaving || seat.voice.is_fading() {
            return;
        }
        // The voice itself is left as it is, so that saving changes nothing that is heard.
        let mut voice = seat.voice.clone();
        voice.skip(self.state.now);
        let (of, progress) = (self.id(seat.owner), voice.progress());
        let sample = self.banks.get(seat.bank).indexes.sample_names[voice.sample() as usize];
        match (seat.role, seat.owner) {
            (Role::Sample, _) => save.push(&Record::SampleVoice { of, sample, progress }),
            (Role::Tail { part }, Owner::Playback(key)) => {
                save.push(&Record::Tail { of, part: self.part_id(key, part), progress });
            }
            (Role::Note { part, note, key, velocity, instrument, zone, trim }, Owner::Playback(playback)) => {
                let note = self.saved_note(playback, note, [part, key, velocity], Some(instrument));
                save.push(&Record::NoteVoice { of, note, zone, sample, trim, glide: voice.glide_cents(), progress });
            }
            // A stem follows from the playhead.
            _ => {}
        }
    }

    fn capture_script(&self, save: &mut Save, owner: Owner) {
        let Some(key) = self.state.scope(owner).script else { return };
        let (of, script) = (self.id(owner), &self.state.scripts[key]);
        save.push(&Record::Script { of, shape: self.banks.script_index(script.code).shape });
        let entry = if let Owner::Playback(key) = owner { self.state.playbacks[key].entry } else { None };
        save.push(&Record::Thread {
            of,
            is_main: true,
            thread: SavedThread { entry, ..self.saved_thread(&script.main) },
        });
        for thread in self.state.threads.iter().filter(|thread| thread.script == key && !thread.is_done()) {
            save.push(&Record::Thread { of, is_main: false, thread: self.saved_thread(thread) });
        }
        for number in 0..self.banks.script(script.code).handlers.len() {
            let (holds, served) = (script.truths.get(number), script.served.get(number));
            if holds || served {
                save.push(&Record::Handler { of, number: number as u16, holds, served });
            }
        }
        if let Owner::Player(key) = owner {
            let standing = self.state.players[key].standing.iter();
            standing.for_each(|(target, _)| self.capture_value(save, Aim::Standing(key, *target)));
        }
    }

    fn saved_thread(&self, thread: &Thread) -> SavedThread {
        let (pc, wait) = match thread.wait {
            // It runs its `At` again, wherever that now stands.
            Wait::Tick(_) => (thread.pc - 1, SavedWait::Ready),
            Wait::Sound(key) if self.state.sounds.has(key) => (thread.pc, SavedWait::Sound(self.id(Owner::Sound(key)))),
            Wait::Ready | Wait::Sound(_) => (thread.pc, SavedWait::Ready),
            Wait::Time { left, musical } => (thread.pc, SavedWait::Time { left, musical }),
            Wait::Done => (thread.pc, SavedWait::Done),
        };
        let (Thread { counters, late, awake, .. }, errand) = (*thread, thread.errand.map(|owner| self.id(owner)));
        SavedThread { pc, counters, wait, late, errand, awake, entry: None }
    }

    fn capture_variables(&self, save: &mut Save, owner: Owner) {
        let Some(key) = self.state.scope(owner).script else { return };
        let count = self.banks.script(self.state.scripts[key].code).variables.len();
        (0..count as u16).for_each(|slot| self.capture_value(save, Aim::Variable(key, slot)));
    }

    fn capture_locals(&self, save: &mut Save, home: Home, locals: &Locals) {
        let set = locals.0.iter().zip(0..).filter(|(value, _)| **value != Locals::DEFAULT);
        set.for_each(|(_, slot)| self.capture_value(save, Aim::Register(Cell::Local(home, slot))));
    }

    fn capture_params(&self, save: &mut Save, params: &Params, aim: impl Fn(Param) -> Aim) {
        let set = Param::ALL.into_iter().filter(|param| params[*param] != Params::default()[*param]);
        set.for_each(|param| self.capture_value(save, aim(param)));
    }

    fn capture_value(&self, save: &mut Save, aim: Aim) {
        let (Some(spot), value) = (self.spot_of(aim), self.read(aim)) else { return };
        let map = pitch_map_of(value as f32).filter(|_| aim.param() == Some(Param::PitchMap));
        match map.and_then(|map| self.banks.get(map.bank).pitch_maps.get(map.index as usize)) {
            Some(map) => save.push(&Record::PitchMap(spot, map.name.id())),
            None => save.push(&Record::Value(spot, value)),
        }
    }

    fn capture_motion(&self, save: &mut Save, motion: &Motion, only_scripts: bool) -> Option<()> {
        let spot = self.spot_of(motion.aim)?;
        let owner_of = |script| self.state.scripts.has(script).then(|| self.id(self.state.scripts[script].owner));
        let record = match motion.drive {
            Drive::Sweep(Sweep { from, to, done, frames, by, .. }) => {
                let by = by.and_then(|by| Some((owner_of(by.script)?, by.errand.map(|owner| self.id(owner)))));
                Record::Sweep { spot, from, to, done, frames, by }
            }
            Drive::Bind { script, pc, .. } => Record::Bind { spot, by: owner_of(script)?, pc },
            // A layer finds its curve again.
            Drive::Curve { .. } => return None,
        };
        (!(only_scripts && matches!(spot, Spot::GameBus(..) | Spot::Snapshot(_)))).then(|| save.push(&record))
    }

    fn spot_of(&self, aim: Aim) -> Option<Spot> {
        let state = &*self.state;
        let bus_name = |slot: u16| state.buses.all[usize::from(slot)].name;
        Some(match aim {
            Aim::Register(cell) => match (cell, state.register_name(cell)) {
                (Cell::Global(_), name) => Spot::Global(name),
                (Cell::Local(Home::Root(owner), _), name) => Spot::Local(self.id(owner), name),
                (Cell::Local(Home::Emitter(key), _), name) => Spot::EmitterLocal(state.space.emitters[key].name, name),
            },
            Aim::Variable(key, slot) => {
                let script = state.scripts.has(key).then(|| &state.scripts[key])?;
                Spot::Variable(self.id(script.owner), self.banks.script(script.code).variables[usize::from(slot)].id())
            }
            Aim::Part(key, part, param) => Spot::Part(self.id(Owner::Playback(key)), self.part_id(key, part), param),
            Aim::Tempo(key) => Spot::Tempo(self.id(Owner::Playback(key))),
            Aim::Standing(key, target) => {
                let parts = if let Target::Parts(set, param) = target { Some((set, param)) } else { None };
                Spot::Standing(self.id(Owner::Player(key)), parts)
            }
            Aim::Sound(key, param) => Spot::Sound(self.id(Owner::Sound(key)), param),
            Aim::Share(key) => Spot::Share(self.id(Owner::Sound(key))),
            Aim::ScriptBus(slot, param) => Spot::ScriptBus(bus_name(slot)?, param),
            Aim::GameBus(slot, param) => Spot::GameBus(bus_name(slot)?, param),
            Aim::Snapshot(name) => Spot::Snapshot(name),
            Aim::Fade(owner) => Spot::Fade(self.id(owner)),
        })
    }
}
