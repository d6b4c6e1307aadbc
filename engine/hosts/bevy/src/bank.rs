//! Banks as assets.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use dalsegno::{Engine, Id};

use crate::resources::{Dalsegno, is_full};

/// A `.dsb` file. It can be played as soon as it has loaded, and what it is playing fades out when its last handle goes.
///
/// When Bevy reloads the file, the music keeps its place.
#[derive(Asset, TypePath, Debug)]
pub struct Bank(Arc<Id>);

impl Bank {
    /// The hash of the bank's own name, as [`Engine::list`] takes it.
    pub fn id(&self) -> Id {
        *self.0
    }
}

/// The banks that came as assets. The engine has one of each name, which all the assets of that name share.
#[derive(Resource, Clone, Default)]
pub(crate) struct Shelf(Arc<Mutex<HashMap<Id, Arc<Id>>>>);

/// Gives a bank to the engine on Bevy's loading thread, so that decoding costs no frame and a refusal fails the load.
#[derive(TypePath)]
pub(crate) struct BankLoader {
    pub engine: Engine,
    pub shelf: Shelf,
}

impl AssetLoader for BankLoader {
    type Asset = Bank;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<Bank> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        // Held from before the load, or an older bank of this name could be unloaded after this has replaced it.
        let mut shelf = self.shelf.0.lock().unwrap_or_else(PoisonError::into_inner);
        let id = self.engine.load_bytes(bytes)?;
        Ok(Bank(shelf.entry(id).or_insert_with(|| Arc::new(id)).clone()))
    }

    fn extensions(&self) -> &[&str] {
        &["dsb"]
    }
}

pub(crate) fn unload_unused(shelf: Res<Shelf>, audio: Res<Dalsegno>) {
    // A frame does not wait for a load.
    let Ok(mut shelf) = shelf.0.try_lock() else { return };
    shelf.retain(|id, shared| Arc::strong_count(shared) > 1 || is_full(&audio.unload(*id)));
}
