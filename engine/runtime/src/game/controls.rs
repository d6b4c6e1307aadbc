//! What a game can ask for.

use std::sync::{Arc, Mutex, PoisonError};

use crate::play::{Play, SoundSetting};
use dalsegno_format::bank::{Duration, Entry};
use dalsegno_format::command::{self, Command, Handle, PlayOptions, Subject};

use super::banks::{Banks, unknown};
use super::shared::Shared;
use super::state::State;
use crate::arguments::{BusSetting, Grid, Position, Switch, Time};
use crate::bounds::{audible_or_silent, check_knob, check_numbers};
use crate::channel::NOW;
use crate::error::{Error, ErrorKind, Result};
use crate::name::{Name, Sound, Target};
use crate::words::Kind;

/// The calls that play and change things. An [`Engine`](crate::Engine) makes them at once, and a
/// [`Batch`](crate::Batch) collects them.
///
/// A call is refused if no loaded bank has its name, a number is out of range, or the queue is full. Writes,
/// moves, bus settings and stops never find it full. An unknown name in a write or a stop is reported as an event.
pub struct Controls {
    pub(super) shared: Arc<Shared>,
    pub(super) collected: Option<Mutex<Vec<Command>>>,
}

impl Controls {
    /// Writes a global register. The value saturates to 0..=127.
    pub fn set<'a>(&self, register: impl Into<Name<'a>>, value: i32) {
        self.write(|banks| Command::Set { register: banks.noted(register.into()), value: saturate(value) });
    }

    /// Writes a local register of a sound, an emitter or a player. A sound that has an emitter shares the emitter's.
    pub fn set_local<'a>(&self, of: impl Into<Target<'a>>, register: impl Into<Name<'a>>, value: i32) {
        self.write(|banks| {
            let (of, register) = (banks.subject(of.into()), banks.noted(register.into()));
            Command::SetLocal { of, register, value: saturate(value) }
        });
    }

    /// [`Self::set`] with a fraction. Conditions see the nearest whole number, while binds, curves, layers and blends
    /// follow in between. Only NaN and infinity are refused.
    pub fn set_float<'a>(&self, register: impl Into<Name<'a>>, value: f32) -> Result<()> {
        self.call_with(|banks| {
            Ok(Command::Set { register: banks.noted(register.into()), value: saturate_float(value) })
        })
    }

    /// [`Self::set_local`] with a fraction.
    pub fn set_local_float<'a>(
        &self,
        of: impl Into<Target<'a>>,
        register: impl Into<Name<'a>>,
        value: f32,
    ) -> Result<()> {
        self.call_with(|banks| {
            let (of, register) = (banks.subject(of.into()), banks.noted(register.into()));
            Ok(Command::SetLocal { of, register, value: saturate_float(value) })
        })
    }

    /// Opens a player, declared or named after its sequence. Starting one that runs does nothing.
    pub fn start<'a>(&self, player: impl Into<Name<'a>>) -> Result<()> {
        self.start_on(player, Grid::Now)
    }

    /// Opens a player on the grid of `main`, or else of the oldest player.
    pub fn start_on<'a>(&self, player: impl Into<Name<'a>>, grid: Grid) -> Result<()> {
        self.call_with(|banks| Ok(Command::Start { player: banks.known(Kind::Player, player)?, on: banks.grid(grid)? }))
    }

    /// Changes what a player plays. Pass a sequence's name, or a [`Switch`].
    pub fn switch<'a>(&self, switch: impl Into<Switch<'a>>) -> Result<()> {
        let Switch { to, player, on, via, fade, fades, at } = switch.into();
        self.call_with(|banks| {
            let player = player.map(|player| banks.known(Kind::Player, player)).transpose()?;
            let via = via.map(|via| banks.known(Kind::Sequence, via)).transpose()?;
            let (to, on) = (banks.known(Kind::Sequence, to)?, on.map(|on| banks.grid(on)).transpose()?);
            let at = at.map(|at| if let Entry::Label(label) = at { Entry::Label(banks.spelt(label)) } else { at });
            let fades = [fades[0].lower()?, fades[1].lower()?];
            Ok(Command::Switch { player, switch: command::Switch { to, on, via, fade: fade.lower()?, fades, at } })
        })
    }

    /// Makes a player play a sequence, and then go on where it was.
    pub fn call<'a>(&self, player: impl Into<Name<'a>>, sequence: impl Into<Name<'a>>) -> Result<()> {
        self.call_with(|banks| {
            let player = Some(banks.known(Kind::Player, player)?);
            Ok(Command::Call { player, sequence: banks.known(Kind::Sequence, sequence)? })
        })
    }

    /// Makes a player jump to a label of the sequence that it is playing.
    pub fn goto<'a>(&self, player: impl Into<Name<'a>>, label: impl Into<Name<'a>>) -> Result<()> {
        self.call_with(|banks| {
            let player = Some(banks.known(Kind::Player, player)?);
            Ok(Command::Goto { player, label: banks.known(Kind::Marker, label)? })
        })
    }

    /// Moves a player within the sequence that it is playing, even while it is paused. Seconds count from the start,
    /// and beats and bars from 0 at bar 1: in 4/4, the third beat of bar 9 is `Time::Bars(8.5)`.
    pub fn seek<'a>(&self, player: impl Into<Name<'a>>, to: impl Into<Time>) -> Result<()> {
        let after = to.into().lower()?.ok_or_else(|| Error::new(ErrorKind::Argument, "a seek needs a place"))?;
        self.call_with(|banks| Ok(Command::Locate { player: banks.player(player.into())?, bar: None, after }))
    }

    /// Silences the tracks or stems of one name in a sequence whatever its scripts say, or lets them sound again.
    pub fn silence<'a>(&self, sequence: impl Into<Name<'a>>, part: impl Into<Name<'a>>, silent: bool) -> Result<()> {
        let (mut state, part) = (self.shared.lock(), part.into());
        let sequence = state.banks.known(Kind::Sequence, sequence)?;
        let parts = state.banks.sequence(sequence).into_iter().flat_map(|sequence| (0..=u8::MAX).zip(&sequence.parts));
        let named = parts.filter(|(_, candidate)| candidate.name.id() == state.banks.spelt(part.id));
        let commands: Vec<_> = named.map(|(part, _)| Command::Silence { sequence, part, silent }).collect();
        if commands.is_empty() {
            return Err(unknown("part", part));
        }
        self.deliver(&mut state, &commands)
    }

    /// Plays a sound. If its own limits refuse it, an [`EventKind::SoundBlocked`](crate::EventKind) follows.
    pub fn play<'a>(&self, sound: impl Into<Name<'a>>) -> Result<Sound> {
        self.play_with(Play::new(sound))
    }

    /// Chooses the language in which lines are spoken and that of their subtitles, from the next line on.
    ///
    /// Load the voice's bank first: that of `fr` beside `game.dsb` is `game.fr.dsb`. The main bank has every language's
    /// text. A restore brings back the languages of its save.
    pub fn set_language<'a>(&self, voice: impl Into<Name<'a>>, text: impl Into<Name<'a>>) -> Result<()> {
        self.call_with(|banks| {
            Ok(Command::Language { voice: banks.spoken(voice.into())?, text: banks.known(Kind::Language, text)? })
        })
    }

    /// Plays a sound from an emitter, which comes into being when it is first named.
    pub fn play_on<'a>(&self, sound: impl Into<Name<'a>>, emitter: impl Into<Name<'a>>) -> Result<Sound> {
        self.play_with(Play::new(sound).on(emitter))
    }

    /// Plays a sound with a gain, a pitch, a fade, a grid or any of the other options of [`Play`].
    pub fn play_with(&self, play: Play) -> Result<Sound> {
        let Play { sound, emitter, options, from, fade, next, locals } = play;
        let mut state = self.shared.lock();
        let (sound, next) =
            (state.banks.known(Kind::Sound, sound)?, next.map(|grid| state.banks.grid(grid)).transpose()?);
        let options = PlayOptions { from: from.lower()?, fade: fade.lower()?, next, ..options };
        let (handle, emitter) = (state.outbox.new_handle(), emitter.map(|name| state.banks.noted(name)));
        let play = Command::Play { sound, handle: Some(handle), emitter, options };
        // The sound's script and layers wait for the writes that follow it.
        let mut with_locals = Vec::from_iter(locals.first().map(|_| play));
        for (register, value) in locals {
            let (of, register) = (Subject::Handle(handle), state.banks.noted(register));
            with_locals.push(Command::SetLocal { of, register, value: saturate_float(value) });
        }
        let commands = if with_locals.is_empty() { std::slice::from_ref(&play) } else { &with_locals };
        commands.iter().try_for_each(check_numbers)?;
        self.deliver(&mut state, commands).map(|()| Sound(handle.0))
    }

    /// Moves one setting of a sound, or of those that are playing under a name or on an emitter. It never finds the
    /// queue full.
    pub fn control<'a>(
        &self,
        target: impl Into<Target<'a>>,
        setting: SoundSetting,
        over: impl Into<Time>,
    ) -> Result<()> {
        let ((param, value), over) = (setting.lower(), over.into().lower()?);
        self.call_with(|banks| Ok(Command::SetSound { subject: banks.subject(target.into()), param, value, over }))
    }

    /// Cross-fades a sound and its layers to a place in their samples. Past the end, a loop wraps and any other
    /// sample ends.
    pub fn seek_sound(&self, sound: Sound, to: impl Into<Time>) -> Result<()> {
        let to = to.into().lower()?.unwrap_or(Duration::from_seconds(0.0));
        self.call_with(|_| Ok(Command::SeekSound { handle: Handle(sound.0), to }))
    }

    /// Plays a note on one of a bank's instruments. With [`Time::Default`] it is held until that key is played again,
    /// and a velocity of 0 only lets the key go. [`Self::stop`] and [`Self::pause`] take the instrument's name.
    ///
    /// A note is refused if the bank has no sound for it. Unless an instrument is `playable`, a bank holds only what
    /// its music needs.
    pub fn play_note<'a>(
        &self,
        instrument: impl Into<Name<'a>>,
        key: u8,
        velocity: u8,
        length: impl Into<Time>,
    ) -> Result<()> {
        let (name, length) = (instrument.into(), length.into().lower()?);
        self.call_with(|banks| {
            Ok(Command::Note { instrument: banks.instrument_for(name, key, velocity)?, key, velocity, length })
        })
    }

    /// Stops something, after its `on stop` handlers. A [`Sound`] that is waiting for its frame never starts.
    pub fn stop<'a>(&self, target: impl Into<Target<'a>>) {
        self.write(|banks| Command::Stop { subject: banks.subject(target.into()), fade: None });
    }

    /// Stops something over a length of time. Only a length that is out of range is refused.
    pub fn fade_out<'a>(&self, target: impl Into<Target<'a>>, over: impl Into<Time>) -> Result<()> {
        self.call_with(|banks| Ok(Command::Stop { subject: banks.subject(target.into()), fade: over.into().lower()? }))
    }

    /// Holds something where it is.
    pub fn pause<'a>(&self, target: impl Into<Target<'a>>) -> Result<()> {
        self.call_with(|banks| Ok(Command::Pause(banks.subject(target.into()))))
    }

    /// Lets something that was paused go on.
    pub fn resume<'a>(&self, target: impl Into<Target<'a>>) -> Result<()> {
        self.call_with(|banks| Ok(Command::Resume(banks.subject(target.into()))))
    }

    /// Places an emitter.
    pub fn move_emitter<'a>(&self, emitter: impl Into<Name<'a>>, to: impl Into<Position>) -> Result<()> {
        self.call_with(|banks| {
            Ok(Command::Move { emitter: banks.noted(emitter.into()), to: to.into().0, forward: None })
        })
    }

    /// Forgets an emitter. Its one-shots play out where it was, and its loops stop.
    pub fn remove_emitter<'a>(&self, emitter: impl Into<Name<'a>>) -> Result<()> {
        self.call_with(|banks| Ok(Command::Remove { emitter: banks.spelt(emitter.into().id) }))
    }

    /// Places listener 0. Until then it is at the origin, and faces as [`Axes`](crate::Axes) says.
    pub fn move_listener(&self, to: impl Into<Position>, forward: [f32; 3], up: [f32; 3]) -> Result<()> {
        let place = command::ListenerPlace { at: to.into().0, forward: Some(forward), up: Some(up), from: None };
        self.call_with(|_| Ok(Command::Listener { number: 0, place }))
    }

    /// Moves one setting of a bus.
    pub fn set_bus<'a>(&self, bus: impl Into<Name<'a>>, setting: BusSetting, over: impl Into<Time>) -> Result<()> {
        let ((param, value), over) = (setting.lower(), over.into().lower()?);
        self.call_with(|banks| Ok(Command::SetBus { bus: banks.known(Kind::Bus, bus)?, param, value, over }))
    }

    /// Moves a setting of one of a bus's effects, such as `presence.hz`, or one of its sends, such as `sends.cave`.
    ///
    /// The value is in the project file's unit. It takes the place of the bank's, and snapshots lie over it.
    pub fn set_bus_value<'a>(
        &self,
        bus: impl Into<Name<'a>>,
        setting: impl Into<Name<'a>>,
        value: f32,
        over: impl Into<Time>,
    ) -> Result<()> {
        let (bus, setting, over) = (bus.into(), setting.into(), over.into().lower()?);
        self.call_with(|banks| {
            let bus = banks.known(Kind::Bus, bus)?;
            let knob = banks.knob(bus, setting)?;
            check_knob(knob, value)?;
            Ok(Command::SetKnob { bus, knob: knob.name.id(), value: audible_or_silent(value), over })
        })
    }

    /// Lays a snapshot of the mix on top of the others.
    pub fn snapshot<'a>(&self, name: impl Into<Name<'a>>, over: impl Into<Time>) -> Result<()> {
        let over = over.into().lower()?;
        self.call_with(|banks| Ok(Command::Snapshot { name: banks.known(Kind::Snapshot, name)?, over }))
    }

    /// Lifts a snapshot, which restores what lies under it.
    pub fn release<'a>(&self, name: impl Into<Name<'a>>, over: impl Into<Time>) -> Result<()> {
        let over = over.into().lower()?;
        self.call_with(|banks| Ok(Command::Release { name: banks.known(Kind::Snapshot, name)?, over }))
    }

    pub(super) fn immediate(shared: Arc<Shared>) -> Self {
        Self { shared, collected: None }
    }

    fn write(&self, make: impl FnOnce(&mut Banks) -> Command) {
        let sent = self.call_with(|banks| Ok(make(banks)));
        debug_assert!(sent.is_ok(), "writes and stops are never refused");
    }

    pub(super) fn call_with(&self, make: impl FnOnce(&mut Banks) -> Result<Command>) -> Result<()> {
        let mut state = self.shared.lock();
        let command = make(&mut state.banks)?;
        check_numbers(&command)?;
        self.deliver(&mut state, &[command])
    }

    fn deliver(&self, state: &mut State, commands: &[Command]) -> Result<()> {
        let Some(collected) = &self.collected else { return state.send(commands, NOW) };
        collected.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(commands);
        Ok(())
    }
}

impl std::fmt::Debug for Controls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Controls").finish_non_exhaustive()
    }
}

fn saturate(value: i32) -> f32 {
    value.clamp(0, 127) as f32
}

/// What is not finite stays so, to be refused.
fn saturate_float(value: f32) -> f32 {
    if value.is_finite() { value.clamp(0.0, 127.0) + 0.0 } else { value }
}
