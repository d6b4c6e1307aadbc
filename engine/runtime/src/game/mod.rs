//! The game's half of the engine. Its handles share one lock, which the renderer never takes. Under it there is no
//! I/O, no call to the host and no freeing of banks.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "none of this is on the audio thread")]

mod asking;
#[cfg(feature = "attach")]
mod attach;
mod banks;
mod batch;
mod controls;
mod engine;
mod events;
mod forecast;
mod importing;
mod imports;
mod inbox;
mod influence;
mod note;
#[cfg(feature = "device")]
mod on_device;
mod opened;
mod outbox;
mod outlook;
#[cfg(feature = "attach")]
mod overheard;
mod playing;
mod privacy;
mod record;
mod restore_options;
mod routing;
mod saves;
mod scene;
mod shared;
mod spellings;
#[cfg(feature = "attach")]
mod splice;
mod state;
mod transcript;
mod unpack;
mod waiting;

pub use self::asking::Parts;
#[cfg(feature = "attach")]
pub(crate) use self::attach::serve;
pub use self::batch::Batch;
pub use self::controls::Controls;
pub use self::engine::Engine;
pub use self::events::{Event, EventKind};
pub use self::forecast::Forecast;
pub use self::opened::Opened;
pub use self::restore_options::RestoreOptions;
pub use self::saves::PendingSave;
pub use self::scene::Listener;
pub use self::spellings::Spellings;
