//! One sound: playing it with options, changing it and asking about it.

use std::mem::MaybeUninit;

use dalsegno::{Play, Sound, SoundSetting, SoundState, Time};

use crate::boundary::{Foreign, Versioned, dsg_text, null};
use crate::controls::{dsg_sound, time};
use crate::handles::{dsg_engine, with_controls, with_engine};
use crate::music::read_grid;
use crate::status::{Outcome, Refusal, dsg_status};

/// For dsg_play_options.repeat: until it is stopped. The default, 0, is as the bank says.
pub const DSG_REPEAT_LOOP: u32 = 1;
/// Its sample plays once.
pub const DSG_REPEAT_ONCE: u32 = 2;

/// For dsg_sound_control: dB, up to 48. -INFINITY is silence.
pub const DSG_SOUND_GAIN: u32 = 0;
/// Semitones, from -96 to 96.
pub const DSG_SOUND_PITCH: u32 = 1;
/// From -1, the left, to 1.
pub const DSG_SOUND_PAN: u32 = 2;
/// The cutoff in Hz; 20000 is off.
pub const DSG_SOUND_LOWPASS: u32 = 3;

/// For dsg_sound_info.state: it has ended, or never started.
pub const DSG_STATE_ENDED: u32 = 0;
/// It plays, whether or not it is heard.
pub const DSG_STATE_PLAYING: u32 = 1;
/// It waits for its grid or its frame.
pub const DSG_STATE_WAITING: u32 = 2;
/// It stands still, by its own pause or one above it.
pub const DSG_STATE_PAUSED: u32 = 3;
/// It has been stopped, and is fading or running its `on stop` handlers.
pub const DSG_STATE_STOPPING: u32 = 4;

/// How to play a sound. All of it holds from the first sample, on top of what the bank says. Zero changes nothing.
#[repr(C)]
pub struct dsg_play_options {
    /// Set by DSG_INIT.
    pub size: u32,
    /// A DSG_REPEAT_ constant.
    pub repeat: u32,
    /// The emitter that it comes from.
    pub emitter: dsg_text,
    /// The marker of DSG_GRID_MARKER.
    pub marker: dsg_text,
    /// In dB.
    pub gain: f32,
    /// In semitones.
    pub pitch: f32,
    /// From -1 to 1.
    pub pan: f32,
    /// A cutoff in Hz.
    pub lowpass: f32,
    /// How far into its sample it starts.
    pub from: f64,
    /// The length of a fade in.
    pub fade: f64,
    /// The unit of `from`; 0 is seconds.
    pub from_unit: u32,
    /// The unit of `fade`; 0 is seconds.
    pub fade_unit: u32,
    /// What it waits for in `main`, or else in the oldest player: a DSG_GRID_ constant. With no music it plays at once.
    pub grid: u32,
    /// The beats or bars of that grid.
    pub count: u32,
}

// SAFETY: it holds only numbers and pointers.
unsafe impl Versioned for dsg_play_options {}

/// The first value of a local register.
#[repr(C)]
pub struct dsg_local {
    /// The register.
    pub name: dsg_text,
    /// From 0 to 127.
    pub value: f32,
}

/// What dsg_sound_query fills. Times are those of the sound's sample, whatever its pitch. For a sound with no sample,
/// they are those of the oldest sound that it plays.
#[repr(C)]
pub struct dsg_sound_info {
    /// Set by DSG_INIT.
    pub size: u32,
    /// A DSG_STATE_ constant.
    pub state: u32,
    /// Seconds into its sample, as far as has been rendered. It goes back with each pass of a loop.
    pub position: f64,
    /// The seconds in its sample. Until that has been picked, the longest that it may be.
    pub length: f64,
}

// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_sound_info {}

fn seconds_or(length: f64, unit: u32) -> Outcome<Time> {
    if unit == 0 && length != 0.0 { Ok(Time::Seconds(length)) } else { time(length, unit) }
}

impl dsg_play_options {
    fn apply<'a>(&'a self, play: Play<'a>) -> Outcome<Play<'a>> {
        let play = self.emitter.optional_name("emitter")?.into_iter().fold(play, Play::on);
        let play = read_grid(self.grid, self.count, &self.marker)?.into_iter().fold(play, Play::next);
        let play = play.from(seconds_or(self.from, self.from_unit)?).fade(seconds_or(self.fade, self.fade_unit)?);
        let play = play.gain(self.gain).pitch(self.pitch).pan(self.pan);
        let play = if self.lowpass == 0.0 { play } else { play.lowpass(self.lowpass) };
        match self.repeat {
            0 => Ok(play),
            DSG_REPEAT_LOOP | DSG_REPEAT_ONCE => Ok(play.looping(self.repeat == DSG_REPEAT_LOOP)),
            _ => Err(Refusal::argument("`repeat` is not a DSG_REPEAT_ constant")),
        }
    }
}

/// dsg_play with `options`, which may be NULL, and with `count` first values of local registers. On an emitter those
/// are the emitter's registers.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_play_with(
    engine: *mut dsg_engine,
    name: dsg_text,
    options: *const dsg_play_options,
    locals: *const dsg_local,
    count: u32,
    sound: Option<&mut MaybeUninit<dsg_sound>>,
) -> dsg_status {
    let out = sound.map(|out| out.write(0));
    with_controls(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let options = (!options.is_null()).then(|| unsafe { Foreign::new(options, "options") }).transpose()?;
        let options = options.map(|options| options.read());
        let mut play = options.iter().try_fold(Play::new(name.name("name")?), |play, options| options.apply(play))?;
        if count > 0 && locals.is_null() {
            return Err(null("locals"));
        }
        for at in 0..count as usize {
            // SAFETY: the header binds the caller to so many of them.
            let local = unsafe { &*locals.add(at) };
            play = play.with(local.name.name("the name of a local")?, local.value);
        }
        let sound = engine.play_with(play)?;
        out.into_iter().for_each(|out| *out = sound.to_bits());
        Ok(())
    })
}

/// Moves one setting of a sound, a DSG_SOUND_ constant, over a length of time. It replaces the game's last value, and
/// acts on top of the bank and scripts. It never finds the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_control(
    engine: *mut dsg_engine,
    sound: dsg_sound,
    setting: u32,
    value: f32,
    length: f64,
    unit: u32,
) -> dsg_status {
    with_controls(engine, |engine| {
        let setting = match setting {
            DSG_SOUND_GAIN => SoundSetting::Gain(value),
            DSG_SOUND_PITCH => SoundSetting::Pitch(value),
            DSG_SOUND_PAN => SoundSetting::Pan(value),
            DSG_SOUND_LOWPASS => SoundSetting::Lowpass(value),
            _ => return Err(Refusal::argument("`setting` is not a DSG_SOUND_ constant")),
        };
        Ok(engine.control(Sound::from_bits(sound), setting, time(length, unit)?)?)
    })
}

/// Cross-fades a sound and its layers to so many seconds into their samples. Past the end, a loop wraps and any other
/// sample ends.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_seek(engine: *mut dsg_engine, sound: dsg_sound, seconds: f64) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.seek_sound(Sound::from_bits(sound), Time::Seconds(seconds))?))
}

/// Says whether a sound is playing, where it is and how long it is. The game's own play, seek, pause, resume and stop
/// of it are seen at once, and all else after the next buffer.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_sound_query(
    engine: *mut dsg_engine,
    sound: dsg_sound,
    info: *mut dsg_sound_info,
) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let (out, info) = (unsafe { Foreign::new(info, "info") }?, engine.sound(Sound::from_bits(sound)));
        let state = info.map_or(DSG_STATE_ENDED, |info| match info.state {
            SoundState::Waiting => DSG_STATE_WAITING,
            SoundState::Paused => DSG_STATE_PAUSED,
            SoundState::Stopping => DSG_STATE_STOPPING,
            _ => DSG_STATE_PLAYING,
        });
        let (position, length) = info.map_or((0.0, 0.0), |info| (info.position, info.length));
        out.write(dsg_sound_info { size: 0, state, position, length });
        Ok(())
    })
}

/// dsg_set with a fraction. Conditions see the nearest whole number, while binds, curves, layers and blends follow in
/// between.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_float(engine: *mut dsg_engine, name: dsg_text, value: f32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.set_float(name.name("name")?, value)?))
}

/// dsg_set_local with a fraction.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_local_float(
    engine: *mut dsg_engine,
    target: dsg_text,
    name: dsg_text,
    value: f32,
) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.set_local_float(target.name("target")?, name.name("name")?, value)?))
}

/// dsg_sound_set with a fraction.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_set_float(
    engine: *mut dsg_engine,
    sound: dsg_sound,
    name: dsg_text,
    value: f32,
) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.set_local_float(Sound::from_bits(sound), name.name("name")?, value)?))
}
