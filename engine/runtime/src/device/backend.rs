//! What the supervisor needs of the system, with a wall round it that stops a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::adapter::Plug;

/// A sound device that can play.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// Stays the same from run to run, so a game may keep it among its settings.
    pub id: String,
    /// For showing to the player.
    pub name: String,
    /// Whether the system's default is this one.
    pub is_default: bool,
}

impl Device {
    pub(super) fn answers_to(&self, choice: &str) -> bool {
        self.id == choice || self.name.eq_ignore_ascii_case(choice)
    }
}

/// The system's sound devices. Any of this may panic, as cpal does on a damaged ALSA configuration.
pub(super) trait Backend {
    /// Plays until it is dropped.
    type Stream;

    /// The device with this id or name, or the default.
    fn find(&mut self, choice: Option<&str>) -> Option<Device>;

    fn open(&mut self, device: &Device, plug: Plug) -> Result<Self::Stream, String>;
}

/// Turns a panic into its message.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("the system's sound library failed: {}", text.unwrap_or("no reason was given"))
    })
}
