//! A line to one run of a game.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use dalsegno::Config;
use dalsegno::protocol::{self, Answer, Hello, Limits, Reply, Request, Socket, VERSION};
use dalsegno_perform::Timeline;

use crate::news::Game;
use crate::target::Miss;

/// How long a game has to take a call, and then to answer it.
const GREETING: Duration = Duration::from_secs(2);
/// How long it has for a request. The slowest is to put a large bank together.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a request is tried for while the game has no room for it, and how often.
const RETRYING: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(5);

/// Why a request came to nothing.
pub(crate) enum Failure {
    /// The line is of no more use.
    Lost(io::Error),
    /// It may be asked again.
    Busy,
    Refused(String),
}

impl Failure {
    pub(crate) fn nonsense() -> Self {
        Self::Lost(io::Error::new(ErrorKind::InvalidData, "its reply makes no sense"))
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Lost(error) if error.kind() == ErrorKind::TimedOut => f.write_str("the game has stopped answering"),
            Self::Lost(error) if error.kind() == ErrorKind::InvalidData => write!(f, "the game was left: {error}"),
            Self::Lost(_) => f.write_str("the game has gone"),
            Self::Busy => f.write_str("the game's audio is not running, and it has no room for more calls"),
            Self::Refused(why) => f.write_str(why),
        }
    }
}

/// What a game says is shown on terminals, where some characters are commands.
fn plain(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(1000).collect()
}

pub(crate) struct Connection(Socket);

impl Connection {
    /// Also gives the game's frame.
    pub(crate) fn open(address: SocketAddr, token: &str, is_over: &Arc<AtomicBool>) -> Result<(Self, Game, u64), Miss> {
        let greet = || {
            let mut socket = Socket::new(TcpStream::connect_timeout(&address, GREETING)?, is_over.clone())?;
            protocol::send(socket.within(GREETING), Limits::HELLO, &Hello::new(token), &[])?;
            protocol::receive(&mut socket, Limits::REQUEST).map(|(answer, _)| (socket, answer))
        };
        let refused = |why, is_final| Miss { why, is_final };
        match greet().map_err(|error| refused(format!("no game answers on {address}: {error}"), false))? {
            (socket, Answer::Welcome { name, settings, frame }) => {
                let mut config = Config::default();
                let wrong = |_| refused(format!("the game on {address} makes no sense"), true);
                Timeline::parse("the game", &settings).map_err(wrong)?.configure(&mut config);
                Ok((Self(socket), Game { name: plain(&name), address, config }, frame))
            }
            (_, Answer::WrongToken) => Err(refused(format!("the game on {address} has another token"), true)),
            (_, Answer::OtherVersion(version)) => {
                let why =
                    format!("the game has Dalsegno {} and this is {VERSION}; they must be the same", plain(&version));
                Err(refused(why, true))
            }
            (_, Answer::Busy) => {
                Err(refused(format!("the game on {address} has another tool, or its audio is not running"), false))
            }
        }
    }

    /// The reply, and its payload.
    pub(crate) fn ask(&mut self, request: &Request, payload: &[u8]) -> Result<(Reply, Vec<u8>), Failure> {
        let began = Instant::now();
        loop {
            protocol::send(self.0.within(PATIENCE), Limits::REQUEST, request, payload).map_err(|error| {
                // Nothing of one that is too long has been sent.
                if error.kind() == ErrorKind::InvalidData {
                    Failure::Refused(error.to_string())
                } else {
                    Failure::Lost(error)
                }
            })?;
            match protocol::receive(&mut self.0, Limits::REPLY).map_err(Failure::Lost)? {
                (Reply::Later, _) if began.elapsed() < RETRYING => std::thread::sleep(RETRY),
                (Reply::Later, _) => return Err(Failure::Busy),
                (Reply::Refused(why), _) => return Err(Failure::Refused(plain(&why))),
                reply => return Ok(reply),
            }
        }
    }

    /// For a request that has only to be done.
    pub(crate) fn tell(&mut self, request: &Request) -> Result<(), Failure> {
        self.ask(request, &[]).map(drop)
    }

    /// Adds to the bytes that the next load, import or restore takes.
    pub(crate) fn upload(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        bytes.chunks(Limits::REQUEST.payload as usize).try_for_each(|some| self.ask(&Request::Bytes, some).map(drop))
    }

    /// Has the game drop the bytes of anything that was broken off.
    pub(crate) fn begin_upload(&mut self) -> Result<(), Failure> {
        self.tell(&Request::Bytes)
    }
}
