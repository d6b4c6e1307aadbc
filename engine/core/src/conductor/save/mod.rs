//! Capturing and restoring saves.

mod capture;
mod restore;
mod restore_music;

pub(super) use self::restore::Extent;
