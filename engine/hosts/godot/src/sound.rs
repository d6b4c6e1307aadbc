//! One playing sound, as an object.

use std::collections::BTreeMap;
use std::sync::Mutex;

use dalsegno::{Engine, Sound, SoundInfo, SoundState};
use godot::global::Error as Status;
use godot::prelude::*;

use crate::arguments::{Length, Options, sound_setting};
use crate::lock::lock;
use crate::registers::value_for;
use crate::session::{control, engine, told, with_controls};

/// The object of each sound whose end has not been told, and the frame by which it had ended. Each holds a reference, so
/// that `await play().finished` works though no script keeps the object.
static AWAITED: Mutex<BTreeMap<Sound, (Held, Option<u64>)>> = Mutex::new(BTreeMap::new());

/// A reference that may cross threads, as a script may play from any.
struct Held(Gd<DalsegnoSound>);

#[allow(unsafe_code)]
// SAFETY: Godot counts references atomically, and the object's own fields never change.
unsafe impl Send for Held {}

pub fn emit_finished(engine: &Engine) {
    let clock = engine.clock();
    let is_over = |sound: &Sound, (_, end): &mut (Held, Option<u64>)| {
        *end = engine.sound(*sound).is_none().then(|| end.unwrap_or(clock.rendered));
        end.is_some_and(|end| end <= clock.heard)
    };
    // A handler may play another sound, so the lock is let go first.
    let ended: Vec<_> = lock(&AWAITED).extract_if(.., is_over).collect();
    ended.into_iter().for_each(|(_, (Held(sound), _))| sound.signals().finished().emit());
}

pub fn forget_sounds() {
    lock(&AWAITED).clear();
}

/// One playing sound.
///
/// `Dalsegno.play()` and the emitter nodes give one. There is no need to keep it, and once the sound has ended its methods
/// do nothing.
#[derive(GodotClass)]
#[class(no_init)]
pub struct DalsegnoSound {
    pub sound: Sound,
    base: Base<RefCounted>,
}

impl DalsegnoSound {
    /// The sound's own object while it plays.
    pub fn of(sound: Sound) -> Gd<Self> {
        let held = lock(&AWAITED).get(&sound).map(|(Held(object), _)| object.clone());
        held.unwrap_or_else(|| Gd::from_init_fn(|base| Self { sound, base }))
    }

    /// The same, which will emit `finished`.
    fn awaited(sound: Sound) -> Gd<Self> {
        let object = Self::of(sound);
        lock(&AWAITED).insert(sound, (Held(object.clone()), None));
        object
    }

    /// One that a restore may still be bringing back.
    pub fn restored(sound: Sound) -> Gd<Self> {
        let (object, clock) = (Self::of(sound), engine().clock());
        lock(&AWAITED).insert(sound, (Held(object.clone()), Some(clock.rendered + u64::from(clock.rate / 10))));
        object
    }

    /// One that has ended at once, so that a script that waits for it goes on.
    pub fn refused() -> Gd<Self> {
        Self::awaited(Sound::from_bits(0))
    }

    pub fn play(name: &GString, emitter: Option<&str>, options: &Options) -> Gd<Self> {
        let played = told(with_controls(|controls| options.play(controls, &name.to_string(), emitter)));
        played.map_or_else(Self::refused, Self::awaited)
    }

    fn info(&self) -> Option<SoundInfo> {
        engine().sound(self.sound)
    }
}

#[godot_api]
impl DalsegnoSound {
    /// The sound has been heard to its end, or was stopped, stolen or refused.
    #[signal]
    fn finished();

    /// Stops it, over a time if one is given.
    #[func]
    fn stop(&self, #[opt(default = Length::default())] fade: Length) -> Status {
        control(|controls| Ok(controls.fade_out(self.sound, fade.time()?)?))
    }

    /// Holds it where it is.
    #[func]
    fn pause(&self) -> Status {
        control(|controls| Ok(controls.pause(self.sound)?))
    }

    /// Lets it go on after `pause()`.
    #[func]
    fn resume(&self) -> Status {
        control(|controls| Ok(controls.resume(self.sound)?))
    }

    /// Moves its `gain` (dB), `pitch` (semitones), `pan` (-1 to 1) or `lowpass` (Hz).
    #[func]
    fn control(&self, setting: GString, value: f32, #[opt(default = Length::default())] over: Length) -> Status {
        control(|controls| {
            Ok(controls.control(self.sound, sound_setting(&setting.to_string(), value)?, over.time()?)?)
        })
    }

    /// Writes one of its local registers.
    #[func]
    fn set_register(&self, register: GString, value: Variant) -> Status {
        control(|controls| {
            Ok(controls.set_local_float(
                self.sound,
                &register.to_string(),
                value_for(&register.to_string(), &value)?,
            )?)
        })
    }

    /// Cross-fades to a place in its sample.
    #[func]
    fn seek(&self, to: Length) -> Status {
        control(|controls| Ok(controls.seek_sound(self.sound, to.time()?)?))
    }

    /// Whether it has yet to end. It may be waiting, paused or fading out.
    #[func]
    fn is_playing(&self) -> bool {
        self.info().is_some()
    }

    /// `waiting`, `playing`, `paused`, `stopping` or `ended`.
    #[func]
    fn get_state(&self) -> StringName {
        StringName::from(match self.info().map(|info| info.state) {
            None => "ended",
            Some(SoundState::Waiting) => "waiting",
            Some(SoundState::Paused) => "paused",
            Some(SoundState::Stopping) => "stopping",
            Some(_) => "playing",
        })
    }

    /// The seconds into its sample.
    #[func]
    fn get_position(&self) -> f64 {
        self.info().map_or(0.0, |info| info.position)
    }

    /// The seconds in its sample.
    #[func]
    fn get_length(&self) -> f64 {
        self.info().map_or(0.0, |info| info.length)
    }

    /// A number to keep in a saved game. After a restore, `Dalsegno.get_sound()` gives the sound back.
    #[func]
    fn get_handle(&self) -> i64 {
        self.sound.to_bits() as i64
    }
}
