//! Music: players, and the playbacks of sequences that they run. It calls on the tree and the voices.

mod beats;
pub mod harmony;
mod notes;
mod parts;
mod performance;
mod places;
mod playback;
mod playbacks;
mod player;
mod players;
mod route;
pub mod stems;
#[cfg(test)]
mod tests;
mod timing;
mod transport;
mod zones;

pub use self::parts::Part;
pub use self::playback::Opening;
pub use self::playbacks::Playbacks;
pub use self::player::{Change, Plan, Waiting};
pub use self::players::Players;
