//! The game's commands, and the statements that act on things by name as they do.

use super::motion::Aim;
use super::registers::{Cell, Home};
use super::scope::{Life, Owner};
use super::sound::Request;
use super::step::{Cause, Step};
use dalsegno_format::bank::{Duration, Kind};
use dalsegno_format::command::{Command, Subject};
use dalsegno_format::name::NameId;

/// Who is asking for something.
#[derive(Clone, Copy, Debug)]
pub(super) struct Asker {
    /// `None` for the game.
    pub owner: Option<Owner>,
    pub cause: Cause,
}

impl Asker {
    pub const GAME: Self = Self { owner: None, cause: Cause::GAME };
}

impl Step<'_> {
    pub fn obey(&mut self, command: Command) {
        self.catch_up();
        let is_for_unbegun = |handle| self.state.handles.get(handle).is_some_and(|it| Some(it) == self.state.unbegun);
        if !matches!(command, Command::SetLocal { of: Subject::Handle(handle), .. } if is_for_unbegun(handle)) {
            self.begin_unbegun();
        }
        let game = Asker::GAME;
        match command {
            Command::Set { register, value } => self.set_global(register, value.min(127)),
            Command::SetLocal { of, register, value } => self.set_local(of, register, value.min(127)),
            Command::Start { player, on } => self.start(player, on, game),
            Command::Switch { player, switch } => {
                if let Some(player) = self.player_for_game(player, switch.to) {
                    self.request_switch(player, switch, game);
                }
            }
            Command::Call { player, sequence } => {
                if let Some(player) = self.player_for_game(player, sequence) {
                    self.call(player, sequence, None, game);
                }
            }
            Command::Goto { player, label } => {
                let player = player.map_or_else(|| self.lead_player(), |name| self.running_player(name));
                if let Some(playback) = player.and_then(|key| self.state.players[key].current) {
                    self.goto(playback, label, game.cause);
                }
            }
            Command::Silence { sequence, part, silent } => self.silence(sequence, part, silent),
            Command::Play { sound, handle, emitter } => {
                let emitter = emitter.and_then(|name| self.emitter_named(name));
                self.state.unbegun = self.play_named(sound, Request { handle, emitter, ..Request::default() }, game);
            }
            Command::Stop { subject, fade } => self.stop_subject(subject, fade, game),
            Command::Pause(subject) => self.pause_subject(subject, true),
            Command::Resume(subject) => self.pause_subject(subject, false),
            Command::Move { emitter, to } => self.move_emitter(emitter, to),
            Command::Remove { emitter } => self.remove_emitter(emitter),
            Command::Listener { at, forward, up } => self.move_listener(at, forward, up),
            Command::SetBus { bus, param, value, over } => match self.state.buses.named(bus) {
                Some(bus) => {
                    let frames = self.mix_frames(over, 0.0, None);
                    self.sweep(Aim::GameBus(bus, param), value.into(), frames, None);
                }
                None => self.tell_unknown("bus", bus, None, game.cause),
            },
            Command::Snapshot { name, over } => self.lay_snapshot(name, over, true, game),
            Command::Release { name, over } => self.lay_snapshot(name, over, false, game),
        }
    }

    fn set_global(&mut self, name: NameId, value: u8) {
        let Some(slot) = self.state.registers.by_name.get(name) else {
            return self.tell_unknown("global register", name, None, Cause::GAME);
        };
        self.state.still(Aim::Register(Cell::Global(slot)));
        self.report(slot, value);
    }

    fn set_local(&mut self, of: Subject, name: NameId, value: u8) {
        let Some(slot) = self.state.registers.local_slot(name) else {
            return self.tell_unknown("local register", name, None, Cause::GAME);
        };
        let set = |step: &mut Self, home: Home, owner| {
            step.state.still(Aim::Register(Cell::Local(home, slot)));
            step.write_register(Cell::Local(home, slot), value, owner, Cause::GAME);
        };
        match of {
            // Any other name is an emitter's, which may be given its registers before it first speaks.
            Subject::Name(name) if self.state.space.by_name.get(name).is_some() || !self.names_something(name) => {
                if let Some(emitter) = self.emitter_named(name) {
                    set(self, Home::Emitter(emitter), None);
                }
            }
            _ => self.for_subject(of, |step, owner| set(step, step.state.home_of(owner), Some(owner))),
        }
    }

    fn names_something(&self, name: NameId) -> bool {
        [Kind::Player, Kind::Sequence, Kind::Sound].iter().any(|kind| self.banks.find(*kind, name, None).is_some())
    }

    /// Acts on the scopes that a handle or name stands for.
    fn for_subject(&mut self, subject: Subject, mut act: impl FnMut(&mut Self, Owner)) {
        let name = match subject {
            Subject::Handle(handle) => {
                return self.state.handles.get(handle).into_iter().for_each(|key| act(self, Owner::Sound(key)));
            }
            Subject::Name(name) => name,
        };
        let emitter = self.state.space.by_name.get(name);
        // A player is usually named after its sequence, and then stands for it.
        let is_player = self.state.players.iter().any(|(_, player)| player.scope.name == name);
        self.for_owners(|step, owner| {
            let scope = step.state.scope(owner);
            let named = match owner {
                Owner::Playback(key) => !is_player && step.state.playbacks[key].goes_by(name),
                Owner::Player(_) | Owner::Sound(_) => scope.name == name,
            };
            if named || (emitter.is_some() && scope.emitter == emitter && scope.parent.is_none()) {
                act(step, owner);
            }
        });
    }

    fn bus_of(&self, subject: Subject) -> Option<u16> {
        if let Subject::Name(name) = subject { self.state.buses.named(name) } else { None }
    }

    pub fn stop_subject(&mut self, subject: Subject, fade: Option<Duration>, asker: Asker) {
        let stop = |step: &mut Self, owner| {
            let frames = fade.map_or(0, |fade| step.frames_in(fade, asker.owner.or(Some(owner))));
            step.stop(owner, frames, asker.cause);
        };
        self.for_subject(subject, stop);
        let Some(bus) = self.bus_of(subject) else { return };
        let on_bus = |step: &Self, owner| {
            let heard = match owner {
                Owner::Player(key) => step.state.players[key].current.map(Owner::Playback),
                _ => Some(owner),
            };
            let own = heard.and_then(|heard| step.state.scope(heard).bus);
            bus == 0 || own.is_some_and(|own| step.state.buses.is_under(own, bus))
        };
        self.for_owners(|step, owner| {
            // What lies below a scope that is on its way out goes with it, after that one's handlers and fade.
            let is_leaving =
                |above| matches!(step.state.scope(above).life, Life::Stopping(_) | Life::Hurried | Life::Fading);
            let parent = step.state.scope(owner).parent;
            let spoken_for = step.state.lineage(parent).any(|above| is_leaving(above) || on_bus(step, above));
            if on_bus(step, owner) && !spoken_for {
                stop(step, owner);
            }
        });
    }

    pub fn pause_subject(&mut self, subject: Subject, paused: bool) {
        self.for_subject(subject, |step, owner| {
            step.state.scope_mut(owner).paused = paused;
            step.state.update_hold(owner);
        });
        if let Some(bus) = self.bus_of(subject) {
            self.state.buses.set_paused(bus, paused);
            self.update_all_holds();
        }
    }

    pub fn update_all_holds(&mut self) {
        self.for_owners(|step, owner| {
            if step.state.scope(owner).parent.is_none() {
                step.state.update_hold(owner);
            }
        });
    }
}
