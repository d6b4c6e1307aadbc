//! Which game to attach to.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use dalsegno::protocol::{Notice, usual_folder};

/// Which game to attach to. The default is the one that this user is running on this machine.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// The name of one on this machine, or the host and port of any.
    pub game: Option<String>,
    /// One on this machine needs none.
    pub token: Option<String>,
    /// Where games leave their addresses, if not in the usual place.
    pub folder: Option<PathBuf>,
}

/// Why there is no game to call.
pub(crate) struct Miss {
    pub why: String,
    /// Waiting will not help.
    pub is_final: bool,
}

impl Target {
    /// Whether this gives a game by its host and port, and not by its name.
    pub fn is_address(game: &str) -> bool {
        game.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
    }

    /// Its addresses and its token. Among several, it takes the one that is named as the `last` was.
    pub(crate) fn find(&self, last: Option<&str>) -> Result<(Vec<SocketAddr>, String), Miss> {
        let (waiting, wrong) = (|why| Miss { why, is_final: false }, |why| Miss { why, is_final: true });
        let mut notices = self.folder.clone().or_else(usual_folder).map(|it| Notice::all_in(&it)).unwrap_or_default();
        if let Some(game) = self.game.as_deref().filter(|game| Self::is_address(game)) {
            let addresses = game.to_socket_addrs().map_err(|error| wrong(format!("cannot find {game}: {error}")))?;
            let mut addresses: Vec<_> = addresses.collect();
            let is_here = addresses.iter().all(|address| address.ip().is_loopback());
            if let Some(token) = &self.token {
                return Ok((addresses, token.clone()));
            }
            let Some(notice) = notices.into_iter().find(|notice| addresses.contains(&notice.address)) else {
                return Err(match is_here {
                    true => waiting(format!("no game of yours is listening on {game}; another's needs its `--token`")),
                    false => wrong(format!("the game on {game} needs its `--token`")),
                });
            };
            // A token that was left here goes only where it belongs.
            addresses.retain(|address| *address == notice.address);
            return Ok((addresses, notice.token));
        }
        let name = self.game.as_deref().or(last);
        notices.retain(|notice| name.is_none_or(|name| name == notice.name));
        match (&notices[..], name) {
            ([only], _) => Ok((vec![only.address], self.token.clone().unwrap_or_else(|| only.token.clone()))),
            ([], Some(name)) => Err(waiting(format!("no game named `{name}` is listening"))),
            ([], None) => Err(waiting("no game on this machine is listening".into())),
            (several, _) => {
                let games: Vec<_> = several.iter().map(|it| format!("`{}` on {}", it.name, it.address)).collect();
                Err(wrong(format!("several games are listening, so choose one with `--game`: {}", games.join(", "))))
            }
        }
    }
}
