//! Asks a game about the banks and the names that its reports mention, each once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use dalsegno::protocol::{Landed, MAX_ITEMS, Reply, Report, Request};
use dalsegno_format::bank::Bank;
use dalsegno_format::command::Command;
use dalsegno_format::event::{BankSerial, EventKind, Fault};
use dalsegno_format::name::NameId;

use crate::connection::{Connection, Failure};
use crate::news::News;

/// A bank that has not been mentioned for this long is let go.
const KEPT: Duration = Duration::from_secs(10);
/// As many as an engine remembers.
const MAX_NAMES: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Glossary {
    /// When each was last mentioned.
    banks: HashMap<BankSerial, Instant>,
    names: HashSet<NameId>,
}

impl Glossary {
    /// `own` are the builds that the tool has, which need not be asked for.
    pub(crate) fn explain(
        &mut self,
        report: &Report,
        own: &[Arc<Bank>],
        game: &mut Connection,
        news: &mut Vec<News>,
    ) -> Result<(), Failure> {
        let now = Instant::now();
        for serial in banks_in(report) {
            if self.banks.insert(serial, now).is_none() {
                let held = report.banks.iter().find(|held| held.serial == serial);
                let is_it = |bank: &&Arc<Bank>| {
                    held.is_some_and(|it| (it.name, it.checksum) == (bank.about.name.id(), bank.checksum()))
                };
                let bank =
                    own.iter().find(is_it).map_or_else(|| describe(serial, game), |bank| Ok(Some(bank.clone())))?;
                news.push(News::Bank(serial, bank));
            }
        }
        news.extend(self.banks.extract_if(|_, at| now - *at > KEPT).map(|(serial, _)| News::Bank(serial, None)));

        let unknown: Vec<_> =
            names_in(report).filter(|id| self.names.len() < MAX_NAMES && self.names.insert(*id)).collect();
        for some in unknown.chunks(MAX_ITEMS) {
            let (Reply::Names(names), _) = game.ask(&Request::Names(some.to_vec()), &[])? else {
                return Err(Failure::nonsense());
            };
            news.extend(names.into_iter().map(|(id, text)| News::Name(id, text)));
        }
        Ok(())
    }
}

/// `None` for one that has already gone, and for a feed, which no file could hold.
fn describe(serial: BankSerial, game: &mut Connection) -> Result<Option<Arc<Bank>>, Failure> {
    match game.ask(&Request::Describe(serial), &[]) {
        Ok((Reply::Tables(extents), tables)) => Ok(Bank::from_tables(&tables, extents).ok().map(Arc::new)),
        Ok(_) => Err(Failure::nonsense()),
        Err(Failure::Refused(_)) => Ok(None),
        Err(failure) => Err(failure),
    }
}

fn banks_in(Report { banks, view, events, .. }: &Report) -> impl Iterator<Item = BankSerial> {
    let of_view = view.iter().flat_map(|view| {
        view.players.iter().map(|player| player.sequence.0).chain(view.voices.iter().map(|voice| voice.sample.0))
    });
    let of_events = events.iter().flat_map(|event| [event.sample.map(|it| it.0), event.source.map(|it| it.bank)]);
    banks.iter().map(|held| held.serial).chain(of_view).chain(of_events.flatten())
}

/// Those that may be the game's own: of emitters and imports, and any that it misspelt.
fn names_in(Report { view, events, calls, .. }: &Report) -> impl Iterator<Item = NameId> {
    let of_view = view.iter().flat_map(|view| {
        view.emitters
            .iter()
            .map(|(name, _)| *name)
            .chain(view.sounds.iter().flat_map(|it| it.emitter.into_iter().chain([it.sound])))
    });
    let of_events = events.iter().flat_map(|event| {
        let own = match event.kind {
            EventKind::Error(Fault::Unknown(_, name)) | EventKind::SequenceStart { name } => Some(name),
            EventKind::SoundStart { sound, .. } | EventKind::SoundBlocked { sound, .. } => Some(sound),
            _ => None,
        };
        own.into_iter().chain(event.emitter)
    });
    let of_calls = calls.iter().filter_map(|(_, call)| match call {
        Landed::Command(Command::Move { emitter, .. }) => Some(*emitter),
        _ => None,
    });
    of_view.chain(of_events).chain(of_calls)
}
