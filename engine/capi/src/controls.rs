//! Registers, sounds, emitters and the mix.

use std::mem::MaybeUninit;

use dalsegno::{BusSetting, Position, Sound, Time};

use crate::boundary::{dsg_text, null};
use crate::handles::{dsg_engine, with_controls};
use crate::status::{Outcome, Refusal, dsg_status};

/// One playing sound; never 0. Once the sound has ended, calls that name it do nothing.
pub type dsg_sound = u64;

/// For a `unit`: the length is ignored, and is what the bank says, or else just long enough not to click.
pub const DSG_DEFAULT_TIME: u32 = 0;
/// The length is in seconds.
pub const DSG_SECONDS: u32 = 1;
/// The length is in beats of the music that is playing.
pub const DSG_BEATS: u32 = 2;
/// The length is in bars of the music that is playing.
pub const DSG_BARS: u32 = 3;

/// For dsg_set_bus: dB, up to 48, added to what the bank, snapshots and scripts set. The one for a volume slider:
/// -INFINITY is silence.
pub const DSG_BUS_GAIN: u32 = 0;
/// The cutoff in Hz; 20000 is off.
pub const DSG_BUS_LOWPASS: u32 = 1;
/// The send to the reverb, 0 to 1.
pub const DSG_BUS_REVERB: u32 = 2;
/// The send to the chorus, 0 to 1.
pub const DSG_BUS_CHORUS: u32 = 3;

/// A place, a velocity or a direction, in the game's axes and unit. Each field says what it is by default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct dsg_vector {
    /// To the right of a listener at rest.
    pub x: f32,
    /// Above it.
    pub y: f32,
    /// Behind it.
    pub z: f32,
}

pub(crate) fn vector(vector: Option<&dsg_vector>, what: &str) -> Outcome<[f32; 3]> {
    vector.map(|&dsg_vector { x, y, z }| [x, y, z]).ok_or_else(|| null(what))
}

pub(crate) fn place(position: Option<&dsg_vector>, velocity: Option<&dsg_vector>) -> Outcome<Position> {
    let position = vector(position, "position")?;
    Ok(velocity.map_or(position.into(), |&dsg_vector { x, y, z }| Position::moving(position, [x, y, z])))
}

pub(crate) fn time(length: f64, unit: u32) -> Outcome<Time> {
    match unit {
        DSG_DEFAULT_TIME => Ok(Time::Default),
        DSG_SECONDS => Ok(Time::Seconds(length)),
        DSG_BEATS => Ok(Time::Beats(length)),
        DSG_BARS => Ok(Time::Bars(length)),
        _ => Err(Refusal::argument("the unit is not DSG_SECONDS, DSG_BEATS, DSG_BARS or DSG_DEFAULT_TIME")),
    }
}

/// Writes a global register. The value saturates to 0..127. It never finds the queue full, and an unknown name is
/// reported as an event.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set(engine: *mut dsg_engine, name: dsg_text, value: i32) -> dsg_status {
    with_controls(engine, |engine| {
        engine.set(name.name("name")?, value);
        Ok(())
    })
}

/// The same for a local register of an emitter or a player.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_local(engine: *mut dsg_engine, target: dsg_text, name: dsg_text, value: i32) -> dsg_status {
    with_controls(engine, |engine| {
        engine.set_local(target.name("target")?, name.name("name")?, value);
        Ok(())
    })
}

/// Plays a sound, from `emitter` unless that is NULL. An emitter comes into being when it is first named. `sound`
/// may be NULL, and gets 0 if the call fails. If the sound's own limits refuse it, DSG_EVENT_SOUND_BLOCKED follows.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_play(
    engine: *mut dsg_engine,
    name: dsg_text,
    emitter: dsg_text,
    sound: Option<&mut MaybeUninit<dsg_sound>>,
) -> dsg_status {
    let out = sound.map(|out| out.write(0));
    with_controls(engine, |engine| {
        let (name, emitter) = (name.name("name")?, emitter.optional_name("emitter")?);
        let sound = emitter.map_or_else(|| engine.play(name), |emitter| engine.play_on(name, emitter))?;
        if let Some(out) = out {
            *out = sound.to_bits();
        }
        Ok(())
    })
}

/// Stops every player, sequence, sound, emitter or bus of this name, after its `on stop` handlers. It never finds
/// the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_stop(engine: *mut dsg_engine, target: dsg_text) -> dsg_status {
    with_controls(engine, |engine| {
        engine.stop(target.name("target")?);
        Ok(())
    })
}

/// The same, over a length of time.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_fade_out(engine: *mut dsg_engine, target: dsg_text, length: f64, unit: u32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.fade_out(target.name("target")?, time(length, unit)?)?))
}

/// Holds everything of this name where it is.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_pause(engine: *mut dsg_engine, target: dsg_text) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.pause(target.name("target")?)?))
}

/// Lets it go on.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_resume(engine: *mut dsg_engine, target: dsg_text) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.resume(target.name("target")?)?))
}

/// dsg_set_local for one sound. If the sound has an emitter this writes the emitter's register, which all the sounds
/// on that emitter share.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_set(engine: *mut dsg_engine, sound: dsg_sound, name: dsg_text, value: i32) -> dsg_status {
    with_controls(engine, |engine| {
        engine.set_local(Sound::from_bits(sound), name.name("name")?, value);
        Ok(())
    })
}

/// dsg_stop for one sound. One that is waiting for its frame never starts.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_stop(engine: *mut dsg_engine, sound: dsg_sound) -> dsg_status {
    with_controls(engine, |engine| {
        engine.stop(Sound::from_bits(sound));
        Ok(())
    })
}

/// dsg_fade_out for one sound.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_fade_out(engine: *mut dsg_engine, sound: dsg_sound, length: f64, unit: u32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.fade_out(Sound::from_bits(sound), time(length, unit)?)?))
}

/// dsg_pause for one sound.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_pause(engine: *mut dsg_engine, sound: dsg_sound) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.pause(Sound::from_bits(sound))?))
}

/// dsg_resume for one sound.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_resume(engine: *mut dsg_engine, sound: dsg_sound) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.resume(Sound::from_bits(sound))?))
}

/// Places an emitter. If `velocity` is NULL, Doppler follows successive positions. It never finds the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_move_emitter(
    engine: *mut dsg_engine,
    emitter: dsg_text,
    position: Option<&dsg_vector>,
    velocity: Option<&dsg_vector>,
) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.move_emitter(emitter.name("emitter")?, place(position, velocity)?)?))
}

/// Forgets an emitter. Its one-shots play out where it was, and its loops stop.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_remove_emitter(engine: *mut dsg_engine, emitter: dsg_text) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.remove_emitter(emitter.name("emitter")?)?))
}

/// Places listener 0; `velocity` may be NULL. Until then it is at the origin, and faces as dsg_config.axes says.
/// It never finds the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_move_listener(
    engine: *mut dsg_engine,
    position: Option<&dsg_vector>,
    velocity: Option<&dsg_vector>,
    forward: Option<&dsg_vector>,
    up: Option<&dsg_vector>,
) -> dsg_status {
    with_controls(engine, |engine| {
        Ok(engine.move_listener(place(position, velocity)?, vector(forward, "forward")?, vector(up, "up")?)?)
    })
}

/// Moves one setting of a bus, a DSG_BUS_ constant, over a length of time. It never finds the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_bus(
    engine: *mut dsg_engine,
    bus: dsg_text,
    setting: u32,
    value: f32,
    length: f64,
    unit: u32,
) -> dsg_status {
    with_controls(engine, |engine| {
        let setting = match setting {
            DSG_BUS_GAIN => BusSetting::Gain(value),
            DSG_BUS_LOWPASS => BusSetting::Lowpass(value),
            DSG_BUS_REVERB => BusSetting::Reverb(value),
            DSG_BUS_CHORUS => BusSetting::Chorus(value),
            _ => return Err(Refusal::argument("`setting` is not a DSG_BUS_ constant")),
        };
        Ok(engine.set_bus(bus.name("bus")?, setting, time(length, unit)?)?)
    })
}

/// The same for a setting of one of its effects, such as "presence.hz", or for a send, such as "sends.cave". The value
/// is in the project file's unit. It takes the place of the bank's, and snapshots lie over it.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_bus_value(
    engine: *mut dsg_engine,
    bus: dsg_text,
    setting: dsg_text,
    value: f32,
    length: f64,
    unit: u32,
) -> dsg_status {
    with_controls(engine, |engine| {
        Ok(engine.set_bus_value(bus.name("bus")?, setting.name("setting")?, value, time(length, unit)?)?)
    })
}

/// Lays a snapshot of the mix on top of the others.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_snapshot(engine: *mut dsg_engine, name: dsg_text, length: f64, unit: u32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.snapshot(name.name("name")?, time(length, unit)?)?))
}

/// Lifts a snapshot, which restores what lies under it.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_release(engine: *mut dsg_engine, name: dsg_text, length: f64, unit: u32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.release(name.name("name")?, time(length, unit)?)?))
}
