//! What an attachment has to tell.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use dalsegno::Config;
use dalsegno::protocol::Report;
use dalsegno_format::bank::Bank;
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;

/// One thing that an attachment has learnt or done.
pub enum News {
    /// A game has let it in.
    Attached(Box<Game>),
    /// It has no game, and goes on looking for one.
    Waiting {
        /// In words.
        why: String,
        /// Whether someone must do more than start the game.
        is_refusal: bool,
    },
    /// What views and events mean by a serial, or that they are done with it.
    Bank(BankSerial, Option<Arc<Bank>>),
    /// A name that no bank holds.
    Name(NameId, String),
    /// How things stand, and the output since the last. Frames count from the first attaching, across restarts.
    Report(Box<Report>, Vec<f32>),
    /// The game has been given a build.
    Sent(Sent),
    /// Something was refused or lost.
    Trouble(String),
}

/// A game that has been attached to.
#[derive(Clone, Debug)]
pub struct Game {
    /// What it calls itself.
    pub name: String,
    /// Where it is.
    pub address: SocketAddr,
    /// Its engine.
    pub config: Config,
}

/// A bank that has been sent.
#[derive(Clone, Debug)]
pub struct Sent {
    /// Its name.
    pub bank: String,
    /// The bytes that the game lacked.
    pub bytes: u64,
    /// From the first word to the game's having loaded it.
    pub took: Duration,
}

impl std::fmt::Display for Sent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "sent `{}`: {} bytes in {} ms", self.bank, self.bytes, self.took.as_millis())
    }
}
