//! Turns what has been heard since the last frame into signals.

use std::cell::Cell;

use dalsegno::{Engine, Event};
use godot::prelude::*;

use super::event::{DalsegnoEvent, signal_of};
use super::singleton::Dalsegno;
use crate::sound;

thread_local! {
    /// Kept for the memory of its texts.
    static EVENT: Cell<Event> = Cell::default();
}

/// The singleton outlives the scripts, and Godot crashes if it still holds one of their lambdas then.
pub fn disconnect_signals() {
    let mut singleton = Dalsegno::singleton();
    for signal in singleton.get_signal_list().iter_shared() {
        let name: StringName = signal.at("name").to_string().as_str().into();
        for connection in singleton.get_signal_connection_list(&name).iter_shared() {
            singleton.disconnect(&name, &connection.at("callable").to());
        }
    }
}

pub fn emit_signals(engine: &Engine) {
    let (mut singleton, mut event) = (Dalsegno::singleton(), EVENT.take());
    while engine.poll_heard_into(&mut event) {
        if let Some(signal) = signal_of(event.kind).filter(|signal| singleton.has_connections(*signal)) {
            singleton.emit_signal(signal, &[DalsegnoEvent::of(&event).to_variant()]);
        }
    }
    EVENT.set(event);
    sound::emit_finished(engine);
}
