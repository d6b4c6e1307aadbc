//! What waits to be polled, and what of it goes into the log.

use std::collections::VecDeque;

use dalsegno_format::event as core;
use rtrb::Consumer;

use super::banks::Banks;
use super::events::{Event, EventKind, classify};
use crate::logging::{Journal, LogLevel};
use crate::render::Notice;

/// Puts an error or a late stream into the log.
pub(super) fn log_trouble(notice: Notice, banks: &Banks, journal: &mut Journal) {
    match notice {
        Notice::Event(event @ core::Event { kind: core::EventKind::Error(fault), .. }) => {
            journal.add(LogLevel::Error, || {
                let source = event.source.and_then(|place| banks.words.source(place));
                banks.words.fault(fault) + &source.map(|source| format!(" ({source})")).unwrap_or_default()
            })
        }
        Notice::Starved { bank_slot, sample, .. } => journal.add(LogLevel::Warning, || {
            format!("the stream {} was not read in time", banks.sample(bank_slot, sample).unwrap_or_default())
        }),
        _ => {}
    }
}

/// An event that was not made by the renderer.
pub(super) struct Announcement {
    pub kind: EventKind,
    pub frame: u64,
    pub name: String,
    pub reason: String,
}

impl Announcement {
    pub(super) fn log(&self, journal: &mut Journal) {
        match (self.kind, self.name.as_str()) {
            (EventKind::Error, _) => journal.add(LogLevel::Error, || self.reason.clone()),
            (_, "") => journal.add(LogLevel::Warning, || format!("there is no sound device: {}", self.reason)),
            (_, name) => journal.add(LogLevel::Info, || format!("the sound device is {name}")),
        }
    }
}

/// The events that wait to be polled.
pub(super) struct Inbox {
    notices: Consumer<Notice>,
    announcements: VecDeque<Announcement>,
    /// The first beat of a bar, which has yet to be given as a bar.
    bar: Option<core::Event>,
}

impl Inbox {
    pub(super) fn new(notices: Consumer<Notice>) -> Self {
        Self { notices, announcements: VecDeque::new(), bar: None }
    }

    pub(super) fn announce(&mut self, announcement: Announcement) {
        if self.announcements.len() >= self.notices.buffer().capacity() {
            self.announcements.pop_front();
        }
        self.announcements.push_back(announcement);
    }

    /// Returns whether there was one. What the renderer says of a frame after `until` stays.
    pub(super) fn poll_into(&mut self, out: &mut Event, banks: &Banks, until: u64) -> bool {
        if let Some(beat) = self.bar.take() {
            out.explain(EventKind::Bar, None, &beat, &banks.words);
            return true;
        }
        if let Some(Announcement { kind, frame, name, reason }) = self.announcements.pop_front() {
            out.reset(kind, frame, &name);
            out.reason.push_str(&reason);
            return true;
        }
        while let Ok(&notice) = self.notices.peek() {
            let (Notice::Event(core::Event { frame, .. }) | Notice::Starved { frame, .. }) = notice;
            if frame > until {
                break;
            }
            _ = self.notices.pop();
            match notice {
                Notice::Event(event) => {
                    let Some((kind, about)) = classify(event.kind) else { continue };
                    out.explain(kind, about, &event, &banks.words);
                    self.bar = Some(event).filter(|_| kind == EventKind::Beat && out.beat == 1);
                }
                Notice::Starved { frame, bank_slot, sample } => {
                    out.reset(EventKind::Starved, frame, banks.sample(bank_slot, sample).unwrap_or_default());
                }
            }
            return true;
        }
        false
    }
}
