//! The engine's events, as messages.

use std::ops::Deref;

use bevy_ecs::prelude::*;

use crate::emitter::Emitters;
use crate::resources::Dalsegno;

/// A beat, a marker, a subtitle or any other of the engine's events, on the first frame after it left the speakers.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Heard {
    /// What happened. Its fields can also be read straight from the message.
    pub event: dalsegno::Event,
    /// The entity whose [`Emitter`](crate::Emitter) it happened on, if that is still there.
    pub entity: Option<Entity>,
}

impl Deref for Heard {
    type Target = dalsegno::Event;

    fn deref(&self) -> &dalsegno::Event {
        &self.event
    }
}

pub(crate) fn write(audio: Res<Dalsegno>, emitters: Res<Emitters>, mut messages: MessageWriter<Heard>) {
    let mut event = dalsegno::Event::default();
    while audio.poll_heard_into(&mut event) {
        let entity = emitters.entities.get(&event.emitter_id).copied();
        messages.write(Heard { event: std::mem::take(&mut event), entity });
    }
}
