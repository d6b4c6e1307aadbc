//! Emitters that follow their entities.

use std::collections::HashMap;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use dalsegno::Id;

use crate::resources::{Dalsegno, is_full};
use crate::space::Space;

/// A source of sounds that is where its entity is, and points as that does. Pass a reference to it wherever the engine
/// takes an emitter's name: `audio.play_on("hit", emitter)`.
///
/// When it is removed or despawned, its one-shots play out and its loops stop.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default)]
#[component(on_insert = enrol, on_discard = withdraw)]
#[require(Transform)]
pub struct Emitter {
    name: Option<String>,
    /// Set when it is inserted.
    #[reflect(ignore)]
    id: Id,
}

impl Emitter {
    /// One that a save can find in another run, and that the simulator shows by name. The default goes by its entity.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), id: Id::default() }
    }
}

impl<'a> From<&'a Emitter> for dalsegno::Name<'a> {
    fn from(emitter: &'a Emitter) -> Self {
        emitter.name.as_ref().map_or(emitter.id.into(), Self::from)
    }
}

#[derive(Resource, Default)]
pub(crate) struct Emitters {
    pub entities: HashMap<Id, Entity>,
    /// Those that the engine has yet to forget, unless they come back within the frame.
    withdrawn: Vec<Id>,
}

fn enrol(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(mut emitter) = world.get_mut::<Emitter>(entity) else { return };
    let id = emitter.name.as_deref().map_or(Id::from_bits(entity.to_bits()), Id::of);
    emitter.id = id;
    if let Some(mut emitters) = world.get_resource_mut::<Emitters>() {
        emitters.entities.insert(id, entity);
    }
}

fn withdraw(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(id) = world.get::<Emitter>(entity).map(|emitter| emitter.id) else { return };
    if let Some(mut emitters) = world.get_resource_mut::<Emitters>()
        && emitters.entities.get(&id) == Some(&entity)
    {
        emitters.entities.remove(&id);
        emitters.withdrawn.push(id);
    }
}

pub(crate) fn remove_withdrawn(mut emitters: ResMut<Emitters>, audio: Res<Dalsegno>) {
    let Emitters { entities, withdrawn } = &mut *emitters;
    withdrawn.retain(|id| !entities.contains_key(id) && is_full(&audio.remove_emitter(*id)));
}

pub(crate) fn follow(
    emitters: Query<(Entity, Ref<Emitter>, Ref<GlobalTransform>)>,
    space: Res<Space>,
    audio: Res<Dalsegno>,
    mut restores: Local<u32>,
) {
    let is_restored = audio.restored_since(&mut restores);
    for (entity, emitter, transform) in &emitters {
        if is_restored || emitter.is_changed() || transform.is_changed() {
            let aim = |()| space.aim(&transform).map_or(Ok(()), |aim| audio.aim_emitter(&*emitter, aim));
            if let Err(error) = audio.move_emitter(&*emitter, space.position(&transform)).and_then(aim) {
                log::error!("the emitter of {entity} cannot be placed: {error}");
            }
        }
    }
}
