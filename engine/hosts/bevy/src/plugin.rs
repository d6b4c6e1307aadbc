//! Makes the engine, and puts the systems in order.

use bevy_app::{App, Plugin, PostUpdate, PreUpdate};
use bevy_asset::AssetApp;
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
use dalsegno::{Config, Engine, LogLevel};

use crate::bank::{self, Bank, BankLoader, Shelf};
use crate::emitter::{self, Emitter, Emitters};
use crate::heard::{self, Heard};
use crate::listener::{self, Listener};
use crate::players;
use crate::resources::{Dalsegno, PulledOutput};
use crate::space::Space;

/// Adds an engine that plays through the sound device. It goes after Bevy's `AssetPlugin`, and panics if its
/// configuration is out of range.
#[derive(Clone, Debug)]
#[must_use]
pub struct DalsegnoPlugin {
    config: Config,
    space: Space,
    #[cfg_attr(not(feature = "device"), expect(dead_code))]
    is_pulled: bool,
}

impl DalsegnoPlugin {
    /// With a rate, speakers or capacities other than the default.
    pub fn new(config: Config) -> Self {
        Self { config, space: Space::Solid, is_pulled: false }
    }

    /// For a game in pixels. An entity's z is ignored, and emitters point along their y. Listeners stand `distance`
    /// pixels in front of the screen: with half its width, sounds cross it gradually.
    pub fn in_2d(mut self, pixels_per_metre: f32, distance: f32) -> Self {
        self.config.unit = pixels_per_metre.recip();
        Self { space: Space::Flat { listener_z: distance }, ..self }
    }

    /// Opens no device, so that the game or a test takes the audio from [`PulledOutput`]. Without the feature `device`
    /// this is always so.
    pub fn pulled(self) -> Self {
        Self { is_pulled: true, ..self }
    }

    fn make_engine(&self, app: &mut App) -> dalsegno::Result<Engine> {
        #[cfg(feature = "device")]
        if !self.is_pulled {
            return Engine::open(&self.config);
        }
        let (engine, renderer) = Engine::new(&self.config)?;
        app.insert_resource(PulledOutput::new(renderer));
        Ok(engine)
    }
}

impl Default for DalsegnoPlugin {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

/// The plug-in's systems, for a game to run its own before or after.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DalsegnoSystems {
    /// In `PreUpdate`: writes the [`Heard`] messages.
    Hear,
    /// In `PostUpdate`, once transforms have been propagated: places emitters and listeners, and starts players.
    Follow,
}

impl Plugin for DalsegnoPlugin {
    fn build(&self, app: &mut App) {
        let engine = self.make_engine(app).unwrap_or_else(|error| panic!("Dalsegno cannot start: {error}"));
        engine.set_log(Some(Box::new(log)));
        let shelf = Shelf::default();
        let follow = (
            emitter::remove_withdrawn,
            listener::follow,
            emitter::follow,
            players::start_music,
            players::start_sounds,
            bank::unload_unused,
        );
        app.init_asset::<Bank>()
            .register_asset_loader(BankLoader { engine: engine.clone(), shelf: shelf.clone() })
            .register_type::<Emitter>()
            .register_type::<Listener>()
            .insert_resource(Dalsegno::new(engine))
            .insert_resource(shelf)
            .insert_resource(self.space)
            .init_resource::<Emitters>()
            .add_message::<Heard>()
            .add_systems(PreUpdate, heard::write.in_set(DalsegnoSystems::Hear))
            .add_systems(PostUpdate, follow.chain().in_set(DalsegnoSystems::Follow))
            .configure_sets(PostUpdate, DalsegnoSystems::Follow.after(TransformSystems::Propagate));
        if self.config.pumped || cfg!(target_family = "wasm") {
            app.add_systems(PostUpdate, (|audio: Res<Dalsegno>| audio.pump()).after(DalsegnoSystems::Follow));
        }
    }
}

fn log(level: LogLevel, message: &str) {
    let level = match level {
        LogLevel::Info => log::Level::Info,
        LogLevel::Warning => log::Level::Warn,
        _ => log::Level::Error,
    };
    log::log!(target: "dalsegno", level, "{message}");
}
