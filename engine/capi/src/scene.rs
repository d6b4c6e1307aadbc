//! Cones, occlusion, emitters' rooms and several listeners.

use dalsegno::Listener;

use crate::boundary::dsg_text;
use crate::controls::{dsg_vector, place, vector};
use crate::handles::{dsg_engine, with_controls};
use crate::status::dsg_status;

/// Points an emitter, for the cones of its sounds. Until then they are heard alike from all sides. `forward` may have
/// any length but 0. It never finds the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_aim_emitter(
    engine: *mut dsg_engine,
    emitter: dsg_text,
    forward: Option<&dsg_vector>,
) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.aim_emitter(emitter.name("emitter")?, vector(forward, "forward")?)?))
}

/// Says how much lies between an emitter and the listener, from 0 to 1. Each sound says what that does to it, and the
/// change is smoothed. It never finds the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_occlude(engine: *mut dsg_engine, emitter: dsg_text, amount: f32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.occlude(emitter.name("emitter")?, amount)?))
}

/// Has an emitter's sounds feed a bus too, such as the room that it is in. `level` is in dB, up to 24, and -INFINITY
/// takes the send away. An emitter has four at most. It never finds the queue full.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_send(engine: *mut dsg_engine, emitter: dsg_text, bus: dsg_text, level: f32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.send(emitter.name("emitter")?, bus.name("bus")?, level)?))
}

/// dsg_move_listener for one of the listeners 0 to 3. Number 0 is always there, and another comes into being. Each
/// sound is heard by the nearest. Unless `focus` is NULL, distance, cones and Doppler are measured from that point,
/// such as the character that a camera follows, and `velocity` is that point's.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_place_listener(
    engine: *mut dsg_engine,
    number: u32,
    position: Option<&dsg_vector>,
    velocity: Option<&dsg_vector>,
    forward: Option<&dsg_vector>,
    up: Option<&dsg_vector>,
    focus: Option<&dsg_vector>,
) -> dsg_status {
    with_controls(engine, |engine| {
        let listener = Listener::new(place(position, velocity)?, vector(forward, "forward")?, vector(up, "up")?);
        let listener = focus.map_or(listener, |&dsg_vector { x, y, z }| listener.measuring_from([x, y, z]));
        Ok(engine.place_listener(number.try_into().unwrap_or(u8::MAX), listener)?)
    })
}

/// Takes away one of the listeners 1 to 3.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_remove_listener(engine: *mut dsg_engine, number: u32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.remove_listener(number.try_into().unwrap_or(u8::MAX))?))
}
