//! What a listening game and a tool say to each other, and how they meet. It may change in any release.
//!
//! The tool sends a [`Hello`] and is given an [`Answer`]. From then on it makes one [`Request`] at a time and waits for
//! the [`Reply`]. The game never speaks unasked, so nothing piles up there behind a tool that is slow.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "none of this is on the audio thread")]

mod blocks;
mod frame;
mod messages;
mod notice;
mod socket;

pub use self::blocks::{Area, Block, Image, Inventory, Patch, Piece};
pub use self::frame::{Limits, receive, send};
pub use self::messages::*;
pub(crate) use self::notice::Posted;
pub use self::notice::{Notice, usual_folder};
pub use self::socket::Socket;
