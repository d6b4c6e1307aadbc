//! Components that play something for as long as they are there.

use bevy_asset::{Assets, Handle};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use dalsegno::{Play, Sound};

use crate::bank::Bank;
use crate::emitter::Emitter;
use crate::resources::{Dalsegno, is_full};

/// Starts one of a bank's players once the bank has loaded, and stops it when this is removed or despawned.
#[derive(Component, Debug)]
#[component(on_discard = stop_music)]
pub struct MusicPlayer(Cue<()>);

impl MusicPlayer {
    /// `player` is declared in the bank, or is named after its sequence.
    pub fn new(bank: Handle<Bank>, player: impl Into<String>) -> Self {
        Self(Cue { bank, name: player.into(), outcome: None })
    }
}

/// Plays a sound once its bank has loaded, and stops it when this is removed or despawned. If the entity has an
/// [`Emitter`], the sound comes from there from its first sample.
#[derive(Component, Debug)]
#[component(on_discard = stop_sound)]
pub struct SoundPlayer(Cue<Sound>);

impl SoundPlayer {
    /// Plays the sound of this name.
    pub fn new(bank: Handle<Bank>, sound: impl Into<String>) -> Self {
        Self(Cue { bank, name: sound.into(), outcome: None })
    }

    /// Its handle for the engine's calls, once it has been played.
    pub fn sound(&self) -> Option<Sound> {
        self.0.outcome.flatten()
    }
}

#[derive(Debug)]
struct Cue<T> {
    bank: Handle<Bank>,
    name: String,
    /// Nothing while it waits, and then nothing inside if it was refused.
    outcome: Option<Option<T>>,
}

impl<T> Cue<T> {
    fn is_due(&self, banks: &Assets<Bank>) -> bool {
        self.outcome.is_none() && banks.contains(&self.bank)
    }

    fn settle(&mut self, entity: Entity, result: dalsegno::Result<T>) {
        if !is_full(&result) {
            let file = self.bank.path().map(ToString::to_string).unwrap_or_default();
            self.outcome = Some(result.inspect_err(|error| log::error!("{file}, for {entity}: {error}")).ok());
        }
    }
}

pub(crate) fn start_music(players: Query<(Entity, &mut MusicPlayer)>, banks: Res<Assets<Bank>>, audio: Res<Dalsegno>) {
    for (entity, mut player) in players.into_iter().filter(|(_, player)| player.0.is_due(&banks)) {
        let started = audio.start(&player.0.name);
        player.0.settle(entity, started);
    }
}

pub(crate) fn start_sounds(
    players: Query<(Entity, &mut SoundPlayer, Option<&Emitter>)>,
    banks: Res<Assets<Bank>>,
    audio: Res<Dalsegno>,
) {
    for (entity, mut player, emitter) in players.into_iter().filter(|(_, player, _)| player.0.is_due(&banks)) {
        let played = audio.play_with(emitter.into_iter().fold(Play::new(&player.0.name), Play::on));
        player.0.settle(entity, played);
    }
}

fn stop_music(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let started = world.get::<MusicPlayer>(entity).filter(|player| player.0.outcome.flatten().is_some());
    if let (Some(player), Some(audio)) = (started, world.get_resource::<Dalsegno>()) {
        audio.stop(&player.0.name);
    }
}

fn stop_sound(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let sound = world.get::<SoundPlayer>(entity).and_then(SoundPlayer::sound);
    if let (Some(sound), Some(audio)) = (sound, world.get_resource::<Dalsegno>()) {
        audio.stop(sound);
    }
}
