//! Sounds and their handles. They call on the tree, the voices and the space.

mod hearing;
mod instance;
mod limits;
mod markers;
mod place;
mod save;
mod scatter;
mod speech;
#[cfg(test)]
mod tests;
mod tuning;

use self::hearing::Hearing;
pub use self::instance::Request;
use self::instance::{Instance, WHOLE};
pub use self::limits::Limits;
pub use self::markers::{frames_to_marker, report_markers};
pub use self::place::{places, seek};
pub use self::scatter::Scatterers;
pub use self::speech::Languages;
use super::address::game_range;
use super::banks::{Asset, Banks};
use super::cause::Cause;
use super::context::{Context, ContextRef};
use super::ids::{OfSound, ScopeId, SoundId, VoiceId};
use super::params::{Params, Value};
use super::space::{Space, Vector, tame};
use super::store::{Column, Lookup, Walk};
use super::tree::{NewScope, Scope, Tree};
use super::view::SoundView;
use super::voices::{Claim, Role};
use crate::link::FOLLOW;
use crate::voice::{Ending, Voice};
use dalsegno_format::bank::{Bus, Duration, Index, Param, Reads, Repeat, Sample, Sound};
use dalsegno_format::command::{Handle, SoundParam};
use dalsegno_format::event::{Event, EventKind, Reason};
use dalsegno_format::math::bounded;
use dalsegno_format::run::{FRAME, Position};
use dalsegno_format::save::{Flight, Life, Purpose};
use dalsegno_format::view::Gains;

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Sounds {
    all: Column<OfSound, Instance>,
    handles: Lookup<Handle, SoundId>,
    most: usize,
    pub languages: Languages,
    /// The game's latest sound. Its script waits for the writes to its own registers that follow the command.
    deferred: Option<SoundId>,
    /// How many wait for a grid.
    waiting: usize,
}

/// Where a sample is started.
#[derive(Clone, Copy)]
pub enum Start {
    /// Where another voice has left off.
    At(Position),
    /// Anywhere but at 0, it ramps in.
    Seconds(f64),
}

impl Start {
    /// With whether to ramp in.
    fn position_in(self, sample: &Sample, looping: bool) -> (Position, bool) {
        let seconds = match self {
            Self::At(position) => return (position, false),
            Self::Seconds(seconds) => seconds,
        };
        // On a whole frame, a sample at the engine's rate is not resampled.
        let frame = libm::round(seconds * sample.rate) as u64;
        let frame = match sample.looped.clone().unwrap_or(0..sample.frames) {
            pass if looping && !pass.is_empty() && frame >= pass.end.into() => {
                u64::from(pass.start) + (frame - u64::from(pass.start)) % pass.len() as u64
            }
            _ => frame.min(sample.frames.into()),
        };
        (frame * FRAME, frame > 0)
    }
}

impl std::ops::Index<SoundId> for Sounds {
    type Output = Instance;

    fn index(&self, id: SoundId) -> &Instance {
        &self.all[id]
    }
}

pub fn check_cooldown(cx: &mut Context, sound: Asset) -> Result<(), Reason> {
    let sound = cx.banks.sound(sound);
    let is_cooling = sound.cooldown > 0.0 && cx.random.deck(Purpose::Sound, sound.name.id()).is_cooling(cx.clock.now);
    if is_cooling { Err(Reason::Cooldown) } else { Ok(()) }
}

/// A sound's own bus, or else that of the sound that plays it.
pub fn bus_for(cx: ContextRef, sound: Asset, parent: Option<ScopeId>) -> u16 {
    let own = cx.banks.sound(sound).bus.map(|bus| cx.banks.bus_slot(sound.bank, bus));
    own.or_else(|| cx.tree[parent?.sound()?].bus).unwrap_or_else(|| cx.banks.bus_slot(sound.bank, Bus::SFX))
}

impl Sounds {
    /// It plays `most` at once, out of the tree's `slots`.
    pub fn new(most: usize, slots: usize) -> Self {
        Self {
            all: Column::new(slots),
            handles: Lookup::new(slots),
            most,
            languages: Languages::default(),
            deferred: None,
            waiting: 0,
        }
    }

    pub fn with_handle(&self, handle: Handle) -> Option<SoundId> {
        self.handles.get(handle)
    }

    pub fn sound<'a>(&self, banks: &'a Banks, id: SoundId) -> &'a Sound {
        banks.sound(self.all[id].sound)
    }

    pub fn deferred(&self) -> Option<SoundId> {
        self.deferred
    }

    /// Gives the one that was deferred until now.
    pub fn defer(&mut self, id: Option<SoundId>) -> Option<SoundId> {
        std::mem::replace(&mut self.deferred, id)
    }

    /// Says whether there is room to keep track of one more sound. Its cooldown and its [`Limits`] are another matter.
    pub fn admit(&mut self, cx: &mut Context, parent: Option<ScopeId>) -> Result<(), Reason> {
        if let Some(ScopeId::Sound(parent)) = parent {
            self.all[parent].has_played = true;
        }

        if cx.tree.sounds().len() >= self.most { Err(Reason::Full) } else { Ok(()) }
    }

    /// Starts the sample of a sound that has been added, so many seconds in and tuned to any `tones`. Its layers and
    /// its script wait for [`Self::begin`].
    pub fn start(
        &mut self,
        cx: &mut Context,
        space: &Space,
        id: SoundId,
        (from, tones): (f64, u16),
        cause: Cause,
    ) -> Result<(), Reason> {
        let sound = self.sound(cx.banks, id);
        let name = sound.name.id();
        let mut draw = |[low, high]: [f32; 2]| {
            if low == high { 0.5 } else { cx.random.deck(Purpose::Sound, name).fraction() as f32 }
        };
        let draws = [draw(sound.gain), draw(sound.pitch), draw(sound.pan)];
        self.change(cx.tree, id, |it| it.set_draws(cx.banks.drafts.ranges(sound), draws));
        let sample = self.pick_sample(cx, id);
        if let Some((tuning, sample)) = sound.tuning.as_ref().filter(|_| FOLLOW).zip(sample) {
            let cents = tuning::cents_to_nearest(tuning, sample.index, cx.tree.steering(id.into()).cents, tones);
            self.tune(cx.tree, id, cents.unwrap_or(0.0));
        }
        self.start_picked(cx, space, id, (sample, Start::Seconds(from)), cause)?;
        self.waiting -= usize::from(self.all[id].options.next.take().is_some());
        if sound.cooldown > 0.0 {
            cx.random.deck(Purpose::Sound, name).cool_until(cx.clock.after(sound.cooldown));
        }
        Ok(())
    }

    /// Settles where a sound starts, if it was not told. Its layers then start there too.
    pub fn draw_offset(&mut self, cx: &mut Context, id: SoundId) {
        let sound @ &Sound { offset: [low, high], .. } = self.sound(cx.banks, id);
        if high > 0.0 && self.all[id].options.from.is_none() {
            let part = if low == high { 0.0 } else { cx.random.deck(Purpose::Sound, sound.name.id()).fraction() };
            self.set_from(id, Duration::from_seconds(f64::from(low) + f64::from(high - low) * part));
        }
    }

    /// Any value is safe.
    pub fn tune(&mut self, tree: &mut Tree, id: SoundId, cents: f32) {
        self.change(tree, id, |it| it.tuned = bounded(cents, -1200.0, 1200.0));
    }

    /// Takes out a sound that has just been added and could not start.
    pub fn discard(&mut self, cx: &mut Context, space: &mut Space, id: SoundId) {
        self.remove(cx, id);
        cx.tree.remove(id.into());
        cx.tree[id].emitter.filter(|it| !cx.tree.uses_emitter(*it)).inspect(|it| space.emitters.release(*it));
    }

    /// The oldest of the sounds that wait for a grid and are `due`.
    pub fn first_waiting(&self, tree: &Tree, due: &dyn Fn(SoundId) -> bool) -> Option<SoundId> {
        let all = (self.waiting > 0).then(|| tree.sounds().iter())?;
        let ready = all.filter(|(id, it)| self.all[*id].is_waiting() && !it.is_over() && !it.suspended && due(*id));
        ready.min_by_key(|(_, it)| it.serial).map(|(id, _)| id)
    }

    /// Enters a sound in the tree, with no voice and no script.
    pub fn add(
        &mut self,
        cx: &mut Context,
        sound: Asset,
        request: Request,
        parent: Option<ScopeId>,
        cause: Cause,
    ) -> Option<SoundId> {
        let Request { handle, emitter, offset, share, mut options } = request;
        for param in SoundParam::ALL {
            let (low, high) = game_range(param);
            options[param] = options[param].max(low as f32).min(high as f32);
        }
        let (name, bus) = (cx.banks.sound(sound).name.id(), Some(bus_for(cx.as_ref(), sound, parent)));
        let offset = offset.or_else(|| self.all[parent?.sound()?].offset);
        let id = cx.tree.add_sound(NewScope { name, bank: sound.bank, parent, bus, emitter, handle })?;
        let (share, (drawn, begun, has_played, draws)) = (share.unwrap_or(WHOLE), Default::default());
        self.all.put(
            id,
            Instance {
                sound,
                drawn,
                tuned: 0.0,
                params: Params::UNSET,
                options,
                cause,
                share,
                offset,
                flight: None,
                begun,
                has_played,
                draws,
            },
        );
        self.waiting += usize::from(options.next.is_some());
        cx.welcome(id.into());
        handle.inspect(|handle| self.handles.set(*handle, id));
        Some(id)
    }

    /// Changes what a sound does to its own voice and to those below it.
    fn change(&mut self, tree: &mut Tree, id: SoundId, change: impl FnOnce(&mut Instance)) {
        change(&mut self.all[id]);
        tree.set_steering(id, self.all[id].steering());
    }

    pub fn set_param(&mut self, tree: &mut Tree, id: SoundId, param: Param, value: Value) {
        self.change(tree, id, |it| it.params.set(param, value));
        tree.queue_steering_below(id.into());
    }

    pub fn set_by_game(&mut self, tree: &mut Tree, id: SoundId, param: SoundParam, value: f32) {
        self.change(tree, id, |it| it.options[param] = value);
        tree.queue_steering_below(id.into());
    }

    /// Where it is to start, if it has not yet.
    pub fn set_from(&mut self, id: SoundId, from: Duration) {
        self.all[id].options.from = Some(from);
    }

    pub fn repeat(&self, banks: &Banks, id: SoundId) -> Repeat {
        self.all[id].repeat(self.sound(banks, id))
    }

    pub fn set_share(&mut self, tree: &mut Tree, id: SoundId, share: f32) {
        self.change(tree, id, |it| it.share = share);
        tree.queue_steering_below(id.into());
    }

    /// Says whether a sound's layers and script are to be started now.
    pub fn begin(&mut self, tree: &Tree, id: SoundId) -> bool {
        !self.all[id].is_waiting() && !std::mem::replace(&mut self.all[id].begun, true) && !tree[id].is_over()
    }

    fn pick_sample(&self, cx: &mut Context, id: SoundId) -> Option<Asset> {
        let (sound, (bank, samples)) =
            (self.sound(cx.banks, id), self.languages.samples_of(cx.banks, self.all[id].sound));
        let choice = match samples.len() {
            count @ 2.. => cx.random.deck(Purpose::Sound, sound.name.id()).pick(sound.pick, count, |at| samples[at].1),
            _ => 0,
        };
        samples.get(choice).map(|&(index, _)| Asset { bank, index })
    }

    pub fn start_next_sample(
        &self,
        cx: &mut Context,
        space: &Space,
        id: SoundId,
        start: Start,
        cause: Cause,
    ) -> Result<(), Reason> {
        let sample = self.pick_sample(cx, id);
        self.start_picked(cx, space, id, (sample, start), cause)
    }

    fn start_picked(
        &self,
        cx: &mut Context,
        space: &Space,
        id: SoundId,
        (sample, start): (Option<Asset>, Start),
        cause: Cause,
    ) -> Result<(), Reason> {
        if let Some(sample) = sample {
            self.start_sample(cx, space, id, sample, start)?;
        }
        let scope = &cx.tree[id];
        cx.report(EventKind::SoundStart { sound: scope.name, handle: scope.handle }, id, cause);
        self.languages.report_subtitle(cx, id, self.all[id].sound, cause);
        Ok(())
    }

    fn start_sample(
        &self,
        cx: &mut Context,
        space: &Space,
        id: SoundId,
        Asset { bank, index }: Asset,
        start: Start,
    ) -> Result<VoiceId, Reason> {
        let (sound, hearing) = (self.sound(cx.banks, id), Hearing::of(&self.all, cx.as_ref(), space, id));
        let (sample, repeat) = (&cx.banks.get(bank).samples[index as usize], self.all[id].repeat(sound));
        let looping = repeat == Repeat::Loop;
        let (start, ramps_in) = start.position_in(sample, looping);
        cx.tree.set_sample(id, cx.banks.get(bank).serial, index);
        // A link of a chain may start a little way in, and has yet to pass its first frames.
        let first = if ramps_in { (start / FRAME) as u32 } else { 0 };
        cx.tree.set_markers_from(id, Some(first).filter(|_| !cx.banks.get(bank).markers_of(index).is_empty()));
        let (persistent, paused) = (repeat != Repeat::Once, cx.tree[id].suspended);
        let claim = Claim { scope: id.into(), role: Role::Sample, priority: sound.priority, persistent, paused };
        cx.add_voice_from(bank, claim, |setting| {
            let mut voice = Voice::for_sample(setting, index, sample, looping, start, ramps_in, hearing.steering);
            hearing.route(&mut voice);
            voice
        })
    }

    fn has_next_link(&self, cx: &Context, id: SoundId) -> bool {
        !cx.tree[id].is_over() && self.repeat(cx.banks, id) == Repeat::Chain
    }

    /// The link that a chain will pick next, unless another instance of it picks first.
    pub fn next_link(&self, cx: &mut Context, id: SoundId) -> Option<Index> {
        cx.random.rehearse(true);
        let link = self.pick_sample(cx, id);
        cx.random.rehearse(false);
        link.filter(|_| self.has_next_link(cx, id)).map(|link| link.index)
    }

    /// Starts a chain's next link, `overshoot` into it and joined to the last, and says whether the sound goes on.
    pub fn follow_on(
        &self,
        cx: &mut Context,
        space: &Space,
        id: SoundId,
        overshoot: Position,
        last: Option<Ending>,
    ) -> bool {
        let cause = Cause::because(Reason::PickedBy(cx.tree[id].name));
        if !self.has_next_link(cx, id) || self.start_next_sample(cx, space, id, Start::At(overshoot), cause).is_err() {
            return false;
        }
        let samples = &cx.banks.get(cx.tree[id].bank).samples;
        if let Some((last, voice)) = last.zip(cx.voices.of_sound(id))
            && samples[last.run().sample as usize].rate == samples[cx.voices[voice].voice.sample() as usize].rate
        {
            let entrance = last.entrance(0, overshoot as i64, cx.clock.quantum_start(), cx.clock.now);
            cx.change_voice(voice, |voice| voice.join(entrance));
            cx.voices.joins_mut().ring(last, cx.clock);
        }
        true
    }

    /// Sets it off from wherever its script has it now. The flight's progress is then moved from 0 to 1.
    pub fn fly(&mut self, tree: &mut Tree, id: SoundId, to: Vector, seconds: f32) {
        let from = self.all[id].flight.map(|flight| hearing::body_in(flight).position).unwrap_or_default();
        self.set_flight(tree, id, Flight { from, to, seconds, progress: 0.0 });
    }

    /// Any values are safe.
    pub fn set_flight(&mut self, tree: &mut Tree, id: SoundId, Flight { from, to, seconds, progress }: Flight) {
        let (seconds, progress) = (bounded(seconds, 0.0, 1e9), bounded(progress, 0.0, 1.0));
        self.all[id].flight = Some(Flight { from: tame(from), to: tame(to), seconds, progress });
        tree.queue_steering_below(id.into());
    }

    pub fn steer(&self, cx: &mut Context, space: &Space, id: SoundId) {
        if let Some(voice) = cx.voices.of_sound(id) {
            let hearing = Hearing::of(&self.all, cx.as_ref(), space, id);
            cx.change_level(voice, cx.tree[id].suspended, |voice| {
                hearing.route(voice);
                voice.steer(hearing.steering);
            });
        }
    }

    /// Has every sound heard as the drafts now have it.
    pub fn adopt_drafts(&mut self, cx: &mut Context) {
        let mut sounds = Walk::default();
        while let Some(id) = sounds.next(cx.tree.sounds()) {
            self.all[id].draws.inspect(|draws| self.restore_draws(cx, id, *draws));
            cx.tree.queue_steering(id.into());
        }
    }

    /// What a sound and its place do to its voice's gain.
    pub fn gains(&self, cx: ContextRef, space: &Space, id: SoundId) -> Gains {
        let Hearing { distance, occlusion, .. } = Hearing::of(&self.all, cx, space, id);
        Gains { distance, occlusion, ..self.all[id].gains() }
    }

    /// Has the sounds of whatever has moved on this frame steered.
    pub fn follow_moves(&self, cx: &mut Context, space: &mut Space) {
        let clock = *cx.clock;
        space.follow_moves(&clock, |space| {
            let mut sounds = Walk::default();
            while let Some(id) = sounds.next(cx.tree.sounds()) {
                let (emitter, offset) = (cx.tree[id].emitter, self.all[id].offset);
                let has_changed = emitter.is_some_and(|emitter| space.emitters[emitter].moved)
                    || (space.has_listener_moved() && space.place_of(emitter, offset).is_some());
                if has_changed && cx.voices.of_sound(id).is_some() {
                    cx.tree.queue_steering(id.into());
                }
            }
        });
    }

    /// Whether a sound has nothing more to play, its script aside.
    pub fn is_idle(&self, cx: ContextRef, id: SoundId) -> bool {
        self.all[id].begun
            && cx.voices.of_sound(id).is_none()
            && self.sound(cx.banks, id).scatter.is_empty()
            && !cx.tree[id].has_children()
    }

    pub fn is_endless(&self, cx: ContextRef, id: SoundId) -> bool {
        let (sound, bank) = (self.sound(cx.banks, id), cx.tree[id].bank);
        let script = cx.tree[id].script.and(sound.script).map(|index| cx.banks.script_index(Asset { bank, index }));
        let goes_on = match sound.samples.is_empty() {
            true => !sound.scatter.is_empty() || script.is_some_and(|script| script.repeats || script.listens),
            false => self.all[id].repeat(sound) != Repeat::Once,
        };
        // A sound's own sample ends its layers.
        let mut children =
            cx.tree.children(id.into()).filter_map(ScopeId::sound).take_while(|_| sound.samples.is_empty());
        goes_on
            || !sound.layers.is_empty()
            || children.any(|it| self.is_fixed_layer(cx.banks, id, it) && self.is_endless(cx, it))
    }

    pub fn is_fixed_layer(&self, banks: &Banks, parent: SoundId, child: SoundId) -> bool {
        let (own, other) = (self.all[parent].sound, self.all[child].sound);
        own.bank == other.bank && banks.sound(own).fixed_layers.contains(&other.index)
    }

    /// Call for a sound that is about to leave the tree. Gives the event of its end or, if it never started, of that.
    pub fn remove(&mut self, cx: &mut Context, id: SoundId) -> Event {
        if let Some(handle) = cx.tree[id].handle.filter(|handle| self.with_handle(*handle) == Some(id)) {
            self.handles.remove(handle);
        }
        cx.pending.changed |= Reads::PLAYING;
        let Scope { name, handle, ended_by, .. } = cx.tree[id];
        self.waiting -= usize::from(self.all[id].is_waiting());
        let end = match self.all[id].is_waiting() {
            true => EventKind::SoundBlocked { sound: name, handle },
            false => EventKind::SoundEnd { sound: name, handle },
        };
        cx.as_ref().event(end, id.into(), Cause::because(ended_by))
    }

    pub fn view(&self, tree: &Tree, space: &Space) -> impl Iterator<Item = SoundView> {
        tree.sounds().iter().map(|(id, scope)| SoundView {
            sound: scope.name,
            handle: scope.handle,
            emitter: scope.emitter.map(|emitter| space.emitters[emitter].name),
            position: hearing::position_of(&self.all, tree, space, id),
            stopping: scope.life != Life::Live,
        })
    }
}
