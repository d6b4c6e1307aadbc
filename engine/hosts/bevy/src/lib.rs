//! Adaptive music and sound for Bevy. Add [`DalsegnoPlugin`] after Bevy's own, and then:
//!
//! | To | Use |
//! |---|---|
//! | load a bank, and again when it is rebuilt | the asset [`Bank`] |
//! | play something once its bank is there | the components [`MusicPlayer`] and [`SoundPlayer`] |
//! | have sounds follow entities | the components [`Emitter`] and [`Listener`] |
//! | act on beats, markers and subtitles | the message [`Heard`] |
//! | write registers, and all else | the resource [`Dalsegno`] |

mod bank;
mod emitter;
mod heard;
mod listener;
mod players;
mod plugin;
mod resources;
mod space;

pub use bank::Bank;
pub use dalsegno;
pub use emitter::Emitter;
pub use heard::Heard;
pub use listener::Listener;
pub use players::{MusicPlayer, SoundPlayer};
pub use plugin::{DalsegnoPlugin, DalsegnoSystems};
pub use resources::{Dalsegno, PulledOutput};

/// What most games need.
pub mod prelude {
    pub use dalsegno::EventKind;

    pub use crate::{Bank, Dalsegno, DalsegnoPlugin, Emitter, Heard, Listener, MusicPlayer, SoundPlayer};
}
