//! Listeners that follow their entities.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::resources::{Dalsegno, is_full};
use crate::space::Space;

/// The player's ears, usually on the camera.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct Listener {
    /// From 0 to 3, for a split screen. Each sound is heard by the nearest. When its entity goes, number 0 stays where
    /// it was and any other is taken away.
    pub number: u8,
    /// An entity from which to measure distance, cones and Doppler, such as the character that a camera follows.
    #[entities]
    pub focus: Option<Entity>,
}

pub(crate) fn follow(
    listeners: Query<(Entity, &Listener, &GlobalTransform)>,
    transforms: Query<&GlobalTransform>,
    space: Res<Space>,
    audio: Res<Dalsegno>,
    mut placed: Local<BTreeMap<u8, dalsegno::Listener>>,
    mut restores: Local<u32>,
) {
    let is_restored = audio.restored_since(&mut restores);
    for (entity, listener, transform) in &listeners {
        let focus = listener.focus.and_then(|focus| transforms.get(focus).ok());
        let place = space.listener(transform);
        let place = focus.map_or(place, |focus| place.measuring_from(space.position(focus)));
        if (placed.insert(listener.number, place) != Some(place) || is_restored)
            && let Err(error) = audio.place_listener(listener.number, place)
        {
            log::error!("the listener of {entity} cannot be placed: {error}");
        }
    }
    let is_there = |number| number == 0 || listeners.iter().any(|(_, listener, _)| listener.number == number);
    placed.retain(|&number, _| is_there(number) || is_full(&audio.remove_listener(number)));
}
