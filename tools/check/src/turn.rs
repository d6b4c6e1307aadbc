//! A moment at which a player does anything but play straight on.

use dalsegno_format::event::{Event, EventKind, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Turn {
    pub player: NameId,
    pub course: Course,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Course {
    Start(NameId),
    /// Its caller goes on, if it has one.
    End(NameId),
    Jump(NameId, Tick),
}

impl Turn {
    pub fn of(event: &Event) -> Option<Self> {
        let course = match event.kind {
            EventKind::SequenceStart { name } => Course::Start(name),
            EventKind::SequenceEnd { name } if event.reason == Some(Reason::Finished) => Course::End(name),
            EventKind::Jump { to, .. } => Course::Jump(event.sequence?, to),
            _ => return None,
        };
        Some(Self { player: event.player?, course })
    }
}
