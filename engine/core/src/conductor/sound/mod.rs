//! Sounds: starting them within their limits, and their lives.

mod ambience;
mod limits;
mod space;

pub(super) use self::ambience::Scatterer;
pub(super) use self::space::{Space, Tracked, tame};
use super::banks::Asset;
use super::commands::Asker;
use super::random::Purpose;
use super::scope::{Life, Owner, Scope, combine};
use super::step::{Cause, Step};
use super::store::Key;
use super::targets::{Params, decibels_to_gain};
use super::voices::{Casting, Role};
use crate::voice::{Steering, Voice};
use dalsegno_format::bank::{Bus, Distance, Index, Kind, Param, Reads, Repeat, Sound};
use dalsegno_format::command::Handle;
use dalsegno_format::event::{EventKind, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::run::Position;

/// One instance of a sound.
#[derive(Clone, Debug)]
pub(super) struct Playing {
    pub scope: Scope,
    pub sound: Index,
    pub handle: Option<Handle>,
    pub voice: Option<Key>,
    /// Its own gain, pitch and pan, as they were drawn when it started.
    pub drawn: Steering,
    pub params: Params,
    /// As a layer: its power, from 0 to 127.
    pub share: f32,
    /// Where it was scattered to: from its emitter, or else in the world.
    pub offset: Option<[f32; 3]>,
    /// Its script and layers have been started.
    pub begun: bool,
    /// It has played another sound.
    pub has_played: bool,
    /// It goes on as another instance after a restore, so its end is not reported.
    pub replaced: bool,
}

impl Playing {
    pub fn steering(&self) -> Steering {
        let gain = self.drawn.gain * libm::sqrtf(self.share / 127.0);
        // A sound has no scale, so its degrees are semitones.
        let cents = self.drawn.cents + 100.0 * (self.params[Param::Transpose] + self.params[Param::Degrees]);
        combine(self.params.steering(), Steering { gain, cents, ..self.drawn })
    }

    pub fn asset(&self) -> Asset {
        Asset { bank: self.scope.bank, index: self.sound }
    }
}

/// How a sound is to be played.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Request {
    pub handle: Option<Handle>,
    pub emitter: Option<Key>,
    pub offset: Option<[f32; 3]>,
    pub share: Option<f32>,
}

impl<'a> Step<'a> {
    pub fn sound_of(&self, key: Key) -> &'a Sound {
        self.banks.sound(self.state.sounds[key].asset())
    }

    pub fn play_named(&mut self, name: NameId, request: Request, asker: Asker) -> Option<Key> {
        let Some(asset) = self.banks.find(Kind::Sound, name, asker.owner.map(|it| self.state.scope(it).bank)) else {
            self.tell_unknown("sound", name, asker.owner, asker.cause);
            return None;
        };
        self.play(asset, request, asker)
    }

    /// Starts a sound's sample. [`Self::begin_sound`] starts the rest.
    fn play(&mut self, asset: Asset, request: Request, asker: Asker) -> Option<Key> {
        let blocked = EventKind::SoundBlocked { sound: self.banks.sound(asset).name.id(), handle: request.handle };
        if let Some(Owner::Sound(parent)) = asker.owner {
            self.state.sounds[parent].has_played = true;
        }
        self.try_to_play(asset, request, asker)
            .inspect_err(|reason| self.tell(blocked, asker.owner, asker.cause.with(*reason)))
            .ok()
    }

    fn try_to_play(&mut self, asset: Asset, request: Request, asker: Asker) -> Result<Key, Reason> {
        let (sound, now) = (self.banks.sound(asset), self.state.now);
        let name = sound.name.id();
        if sound.cooldown > 0.0 && now < self.state.decks.get(Purpose::Sound, name).cool_at {
            return Err(Reason::Cooldown);
        }
        if self.state.sounds.len() >= self.state.most_sounds {
            return Err(Reason::Full);
        }
        let emitter = request.emitter.or(asker.owner.and_then(|parent| self.state.scope(parent).emitter));
        self.observe_limits(asset, emitter, asker)?;
        let key = self.new_sound(asset, request, asker.owner).ok_or(Reason::Full)?;
        let mut draw = |spread: [f32; 2]| match spread {
            [low, high] if low == high => low,
            _ => self.state.decks.get(Purpose::Sound, name).within(spread),
        };
        let (gain, cents, pan) = (decibels_to_gain(draw(sound.gain)), draw(sound.pitch) * 100.0, draw(sound.pan));
        self.state.sounds[key].drawn = Steering { gain, pan, cents, ..Steering::default() };
        if let Err(reason) = self.start_next_sample(key, 0, asker.cause) {
            self.discard_sound(key);
            return Err(reason);
        }
        if sound.cooldown > 0.0 {
            self.state.decks.get(Purpose::Sound, name).cool_at = now.saturating_add(self.state.frames(sound.cooldown));
        }
        Ok(key)
    }

    /// Its own, or else that of the sound that plays it.
    fn bus_for(&self, asset: Asset, parent: Option<Owner>) -> u16 {
        let own = self.banks.sound(asset).bus.map(|bus| self.banks.bus_slot(asset.bank, bus));
        let inherited = || self.state.scope(parent.filter(|parent| matches!(parent, Owner::Sound(_)))?).bus;
        own.or_else(inherited).unwrap_or_else(|| self.banks.bus_slot(asset.bank, Bus::SFX))
    }

    /// Enters a sound in the tree, with no voice and no script.
    pub fn new_sound(&mut self, asset: Asset, request: Request, parent: Option<Owner>) -> Option<Key> {
        let sound = self.banks.sound(asset);
        let bus = self.bus_for(asset, parent);
        let mut scope = self.state.new_scope(sound.name.id(), asset.bank, parent, Some(bus))?;
        scope.emitter = request.emitter.or(scope.emitter);
        let inherited = if let Some(Owner::Sound(parent)) = parent { self.state.sounds[parent].offset } else { None };
        let key = self.state.sounds.insert(Playing {
            scope,
            sound: asset.index,
            handle: request.handle,
            voice: None,
            drawn: Steering::default(),
            params: Params::default(),
            share: request.share.unwrap_or(127.0),
            offset: request.offset.or(inherited),
            begun: false,
            has_played: false,
            replaced: false,
        })?;
        self.state.plant(Owner::Sound(key));
        request.handle.into_iter().for_each(|handle| self.state.handles.set(handle, key));
        Some(key)
    }

    /// Takes back a sound that never started.
    fn discard_sound(&mut self, key: Key) {
        self.forget_sound(key);
        self.state.detach(Owner::Sound(key));
        self.state.sounds[key].scope.emitter.into_iter().for_each(|emitter| self.state.space.leave(emitter));
    }

    fn start_next_sample(&mut self, key: Key, start: Position, cause: Cause) -> Result<(), Reason> {
        let sound = self.sound_of(key);
        let choice = match sound.samples.len() {
            count @ 2.. => {
                self.state.decks.get(Purpose::Sound, sound.name.id()).pick(sound.pick, count, |at| sound.samples[at].1)
            }
            _ => 0,
        };
        let sample = sound.samples.get(choice).map(|(sample, _)| *sample);
        if let Some(sample) = sample {
            self.start_sample(key, sample, start)?;
        }
        let playing = &self.state.sounds[key];
        let sample = sample.map(|sample| (self.banks.get(playing.scope.bank).serial, sample));
        let started = EventKind::SoundStart { sound: playing.scope.name, handle: playing.handle, sample };
        self.tell(started, Some(Owner::Sound(key)), cause);
        Ok(())
    }

    pub fn start_sample(&mut self, key: Key, index: Index, start: Position) -> Result<Key, Reason> {
        let (owner, sound) = (Owner::Sound(key), self.sound_of(key));
        let setting = self.setting_for(owner);
        let (sample, looping) = (&self.banks.get(setting.bank).samples[index as usize], sound.repeat == Repeat::Loop);
        let voice = Voice::for_sample(setting, index, sample, looping, start, false, self.sound_steering(key));
        let (persistent, paused) = (sound.repeat != Repeat::Once, self.state.sounds[key].scope.held);
        let voice =
            self.add_voice(voice, Casting { owner, role: Role::Sample, priority: sound.priority, persistent, paused })?;
        self.state.sounds[key].voice = Some(voice);
        Ok(voice)
    }

    pub fn begin_unbegun(&mut self) {
        if let Some(key) = self.state.unbegun.take() {
            self.begin_sound(key);
        }
    }

    /// Starts a sound's layers, its scattering and its script, which runs until it first waits.
    pub fn begin_sound(&mut self, key: Key) {
        let (owner, playing) = (Owner::Sound(key), &mut self.state.sounds[key]);
        if std::mem::replace(&mut playing.begun, true) || playing.scope.life == Life::Over {
            return;
        }
        self.begin_ambience(key, false);
        if self.attach_script(owner, self.sound_of(key).script).is_some() {
            self.run_main(owner);
        }
        if self.state.sounds[key].voice.is_none() {
            self.state.doubt(owner);
        }
    }

    /// Like [`Self::begin_sound`] for one that has been restored with its script and its children.
    pub fn resume_sound(&mut self, key: Key) {
        let playing = &mut self.state.sounds[key];
        if std::mem::replace(&mut playing.begun, true) || playing.scope.life == Life::Over {
            return;
        }
        // A loop whose sample is gone takes another.
        if playing.voice.is_none()
            && self.sound_of(key).repeat != Repeat::Once
            && !self.sound_of(key).samples.is_empty()
        {
            _ = self.start_next_sample(key, 0, Cause::because(Reason::Restored));
        }
        self.begin_ambience(key, true);
    }

    /// Called when a sound's voice has finished, `overshoot` past its sample's end.
    pub fn sample_ended(&mut self, key: Key, overshoot: Position) {
        let playing = &mut self.state.sounds[key];
        playing.voice = None;
        let (is_over, cause) = (playing.scope.life == Life::Over, Cause::because(Reason::PickedBy(playing.scope.name)));
        if is_over
            || self.sound_of(key).repeat != Repeat::Chain
            || self.start_next_sample(key, overshoot, cause).is_err()
        {
            self.finish(Owner::Sound(key), Cause::because(Reason::Finished));
        }
    }

    fn sound_steering(&self, key: Key) -> Steering {
        // A layer or a line that says nothing of distance is heard as the sound that plays it is.
        let sounds = self.state.lineage(Some(Owner::Sound(key))).filter_map(|above| match above {
            Owner::Sound(key) => Some(self.state.sounds[key].asset()),
            _ => None,
        });
        let own = self.state.steering(Owner::Sound(key));
        let Some(place) = self.state.space.place_of(&self.state.sounds[key]) else { return own };
        let mut sounds = sounds.filter(|asset| self.banks.sound(*asset).distance != Distance::default());
        let asset = sounds.next().unwrap_or(self.state.sounds[key].asset());
        combine(own, self.state.space.hear(place, &self.banks.sound(asset).distance, self.banks.get(asset.bank)))
    }

    pub fn steer_sound(&mut self, key: Key) {
        if let Some(voice) = self.state.sounds[key].voice {
            self.steer_voice(voice, self.sound_steering(key), self.state.sounds[key].scope.held);
        }
    }

    pub fn cut_sound(&mut self, key: Key) {
        if let Some(voice) = self.state.sounds[key].voice {
            self.cut_voice(voice);
        }
    }

    pub fn steal_sound(&mut self, key: Key, cause: Cause) {
        let playing = &self.state.sounds[key];
        self.tell(
            EventKind::SoundStolen { sound: playing.scope.name, handle: playing.handle },
            Some(Owner::Sound(key)),
            cause,
        );
        // A thief cannot wait for farewells.
        self.abolish(Owner::Sound(key), cause);
    }

    /// Whether a sound with no sample of its own has nothing more to do.
    pub fn sound_is_spent(&self, key: Key) -> bool {
        let (state, playing, sound) = (&*self.state, &self.state.sounds[key], self.sound_of(key));
        // A script that has only handlers is waiting for something to react to.
        let waits = |script| !playing.has_played && self.banks.script_index(state.scripts[script].code).listens;
        playing.begun
            && playing.voice.is_none()
            && sound.scatter.is_empty()
            && playing.scope.first_child.is_none()
            && !playing.scope.script.is_some_and(|script| waits(script) || state.script_is_busy(script))
    }

    pub fn sound_is_endless(&self, key: Key) -> bool {
        let (sound, script) = (self.sound_of(key), self.state.sounds[key].scope.script);
        let index = script.map(|script| self.banks.script_index(self.state.scripts[script].code));
        let goes_on = match sound.samples.is_empty() {
            true => !sound.scatter.is_empty() || index.is_some_and(|index| index.repeats || index.listens),
            false => sound.repeat != Repeat::Once,
        };
        goes_on || !sound.layers.is_empty()
    }

    pub fn remove_sound(&mut self, key: Key) {
        let Playing { scope, handle, replaced, .. } = &self.state.sounds[key];
        let ended = EventKind::SoundEnd { sound: scope.name, handle: *handle };
        if !replaced {
            self.tell(ended, Some(Owner::Sound(key)), Cause::because(scope.ended_by));
        }
        self.forget_sound(key);
    }

    fn forget_sound(&mut self, key: Key) {
        if let Some(handle) = self.state.sounds[key].handle.filter(|it| self.state.handles.get(*it) == Some(key)) {
            self.state.handles.remove(handle);
        }
        self.state.sounds.remove(key);
        self.state.changed |= Reads::PLAYING;
    }
}
