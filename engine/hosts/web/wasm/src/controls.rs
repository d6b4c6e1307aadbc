//! The calls that play and change things, on an engine or in a batch.

use dalsegno::{BusSetting, Controls, Listener, SoundSetting};

use crate::arguments::{grid, play, position, switch, time, vector};
use crate::notes::Notes;
use crate::refusal::{Outcome, Refusal};
use crate::sounds::Sounds;
use crate::value::Value;

/// `call` is a list of its name and its arguments.
pub fn carry_out(to: &Controls, call: &Value, sounds: &mut Sounds, notes: &mut Notes) -> Outcome {
    let [a, b, c, d, e, f] = [1, 2, 3, 4, 5, 6].map(|index| call.at(index));
    let done = match call.at(0).name()? {
        "set" => to.set_float(a.name()?, b.float()?),
        "setLocal" => to.set_local_float(sounds.target(a)?, b.name()?, c.float()?),
        "start" => to.start_on(a.name()?, grid(b)?),
        "switch" => to.switch(switch(a, b)?),
        "call" => to.call(a.name()?, b.name()?),
        "goto" => to.goto(a.name()?, b.name()?),
        "seek" if matches!(a, Value::Number(_)) => to.seek_sound(sounds.sound(a)?, time(b)?),
        "seek" => to.seek(a.name()?, time(b)?),
        "silence" => to.silence(a.name()?, b.name()?, c.flag()?),
        "play" => {
            let ticket = a.count()?;
            to.play_with(play(b, c)?).map(|sound| sounds.played(ticket, sound, notes))
        }
        "playNote" => to.play_note(a.name()?, b.byte()?, c.byte()?, time(d)?),
        "control" => {
            let setting = match b.name()? {
                "gain" => SoundSetting::Gain,
                "pitch" => SoundSetting::Pitch,
                "pan" => SoundSetting::Pan,
                "lowpass" => SoundSetting::Lowpass,
                _ => return Err(b.is_not("gain, pitch, pan or lowpass")),
            };
            to.control(sounds.target(a)?, setting(c.float()?), time(d)?)
        }
        "stop" => to.fade_out(sounds.target(a)?, time(b)?),
        "pause" => to.pause(sounds.target(a)?),
        "resume" => to.resume(sounds.target(a)?),
        "setLanguage" => to.set_language(a.name()?, b.name()?),
        "setBus" => match bus_setting(b.name()?, c.float()?) {
            Some(setting) => to.set_bus(a.name()?, setting, time(d)?),
            None => to.set_bus_value(a.name()?, b.name()?, c.float()?, time(d)?),
        },
        "snapshot" => to.snapshot(a.name()?, time(b)?),
        "release" => to.release(a.name()?, time(b)?),
        "moveEmitter" => to.move_emitter(a.name()?, position(b, c)?),
        "aimEmitter" => to.aim_emitter(a.name()?, vector(b)?),
        "removeEmitter" => to.remove_emitter(a.name()?),
        "occlude" => to.occlude(a.name()?, b.float()?),
        "send" => to.send(a.name()?, b.name()?, c.float()?),
        "moveListener" => {
            let listener = Listener::new(position(b, c)?, vector(d)?, vector(e)?);
            let focus = f.given().map(vector).transpose()?;
            to.place_listener(a.byte()?, focus.map_or(listener, |focus| listener.measuring_from(focus)))
        }
        "removeListener" => to.remove_listener(a.byte()?),
        name => return Err(Refusal::argument(format!("there is no call `{name}`"))),
    };
    Ok(done?)
}

fn bus_setting(name: &str, value: f32) -> Option<BusSetting> {
    Some(match name {
        "gain" => BusSetting::Gain(value),
        "lowpass" => BusSetting::Lowpass(value),
        "reverb" => BusSetting::Reverb(value),
        "chorus" => BusSetting::Chorus(value),
        _ => return None,
    })
}
