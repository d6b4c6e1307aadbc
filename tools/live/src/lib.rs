//! Live editing: a [`Rebuilder`] builds a project whenever it is saved, and an [`Attachment`] keeps a running game
//! playing the latest build. What the game says comes back as [`News`], from which a [`Mirror`] keeps a picture of it.
#![forbid(unsafe_code)]

mod attachment;
mod connection;
mod delivery;
mod folders;
mod glossary;
mod mirror;
mod news;
mod rebuild;
mod tape;
mod target;
mod visit;

pub use self::attachment::Attachment;
pub use self::mirror::Mirror;
pub use self::news::{Game, News, Sent};
pub use self::rebuild::{Rebuilder, Rebuilt};
pub use self::target::Target;
