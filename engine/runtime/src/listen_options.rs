//! Where and how a game listens for tools.

use std::path::PathBuf;

/// For [`Engine::listen`](crate::Engine::listen). The default serves a tool on the same machine.
///
/// ```
/// let mut options = dalsegno::ListenOptions::default();
/// options.address = Some("0.0.0.0:7340".parse().unwrap());
/// options.token = Some("a long secret of the team's".into());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListenOptions {
    /// The default is a free port on loopback, which no other machine can reach.
    pub address: Option<std::net::SocketAddr>,
    /// What a tool must know: 8 to 128 bytes, on one line. The default is a new random one.
    pub token: Option<String>,
    /// What tools call the game. The default is the name of the program.
    pub name: Option<String>,
    /// Where it leaves its address and token for the user's tools. The default is where they look.
    pub folder: Option<PathBuf>,
}
