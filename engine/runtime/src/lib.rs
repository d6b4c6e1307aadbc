//! An adaptive audio engine for games. The game reports its state in registers and asks for sounds by name; what the
//! audio does about it is the composer's business, and is built into a bank.
//!
//! ```no_run
//! # #[cfg(feature = "device")]
//! # fn main() -> dalsegno::Result<()> {
//! let engine = dalsegno::Engine::open(&dalsegno::Config::default())?;
//! engine.load("jungle.dsb")?;
//! engine.start("main")?;
//! engine.set("numberofenemies", 5);
//! let shot = engine.play("hit")?;
//! engine.stop(shot);
//! # Ok(())
//! # }
//! # #[cfg(not(feature = "device"))] fn main() {}
//! ```
//!
//! [`Engine`] loads banks and reports what is going on, and [`Controls`] lists what can be asked of it. A host with
//! an audio callback of its own uses [`Engine::new`] and pulls frames from the [`Renderer`].
//!
//! | Feature | Gives |
//! |---|---|
//! | `attach` (default) | [`Engine::listen`], which is refused without it |
//! | `device` (default) | `Engine::open` and `devices`, through cpal |
//! | `effects` (default) | effects on buses, the game's own too, sends between them, and parents for the standard buses |
//! | `loudness` (default) | `Engine::measure_loudness`, through ebur128 |
//! | `forecast` (default) | [`Engine::forecast`], which is refused without it |
//! | `feeds` (default) | feeds, and taps with their spectrum |
//! | `import` (default) | sounds and sequences from the bytes of audio and MIDI files |
//! | `realtime-dbus` | on Linux, real-time priority for the device through rtkit; it needs libdbus |
//! | `follow` (default) | binds that glide, registers with `smooth` or `controller`, and sounds with `tune` |
//! | `scene` (default) | cones, spread, air, occlusion, emitters' sends, several listeners, and scripts that move sounds |
//! | `stream` (default) | samples that are read and decoded while they play |
//! | `dialogue` (default) | lines of dialogue, their subtitles, and the markers in samples |
//! | `vorbis` (with `stream`) | banks built with `codec = "vorbis"` |

mod arguments;
mod bounds;
mod channel;
mod config;
#[cfg(feature = "device")]
mod device;
mod error;
mod feed;
mod game;
mod import;
#[doc(hidden)]
pub mod inspect;
mod listen_options;
mod listing;
mod logging;
mod name;
mod places;
mod play;
#[cfg(feature = "attach")]
#[doc(hidden)]
pub mod protocol;
mod render;
mod song;
mod status;
mod stream;
mod tally;
mod tap;
#[doc(hidden)]
pub mod timeline;
#[doc(hidden)]
pub mod tools;
mod vorbis;
mod words;

pub use arguments::{BusSetting, Grid, Position, Switch, Time};
pub use config::Config;
pub use dalsegno_core::conductor::Axes;
pub use dalsegno_mixer::{GameEffect, Layout, Loudness, Meter, Quality, VectorUnit};
#[cfg(feature = "device")]
pub use device::{Device, devices};
pub use error::{Error, ErrorKind, Result};
pub use feed::Feed;
pub use game::{Batch, Controls, Engine, Event, EventKind, Forecast, Listener, Parts, PendingSave, RestoreOptions};
pub use import::{Audio, Import};
pub use listen_options::ListenOptions;
pub use listing::{Entry, EntryKind};
pub use logging::{LogCallback, LogLevel};
pub use name::{Id, Name, Sound, Target};
pub use play::{Play, SoundInfo, SoundSetting, SoundState};
pub use render::Renderer;
pub use song::Song;
pub use status::{Beat, Clock, Stats};
pub use tap::Tap;
