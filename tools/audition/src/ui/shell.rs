//! What the panels share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dalsegno::inspect::Overrides;
use dalsegno_author::Message;
use dalsegno_format::bank::Index;
use dalsegno_format::command::Command;
use dalsegno_format::name::{Name, NameId};

use crate::deck::Deck;
use crate::edit::{Edits, Outcome};
use crate::link::Link;
use crate::lock::lock;
use crate::preview::Outlines;
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Score,
    Graph,
    Sounds,
    Curves,
    Samples,
    Mixer,
    Profiler,
    Reel,
}

/// What the simulator asks of the window around it.
pub enum Wish {
    SeeProjects,
    Open(PathBuf),
}

pub struct Shell {
    /// The engine that is shown and commanded.
    pub link: Arc<Mutex<dyn Link>>,
    /// For what only the simulator's own engine can do: hold and wind time, keep a take, and play a sample alone.
    pub deck: Arc<Mutex<Deck>>,
    /// Another deck has been put in, whose rate may differ.
    pub has_new_deck: bool,
    pub edits: Edits,
    /// What is held, muted and soloed. Panels change this copy, and it goes to the link at the end of the frame.
    pub overrides: Overrides,
    /// The snapshot that was last laid from here.
    pub snapshot: Option<NameId>,
    /// The frame that the profiler and the log are looking at, if not the present.
    pub cursor: Option<u64>,
    /// The serial of the voice that the profiler explains.
    pub voice: Option<u64>,
    pub wish: Option<Wish>,
    /// A command that waits for a frame.
    pub later: Option<(u64, Command)>,
    /// What the bank's file names are relative to.
    pub folder: PathBuf,
    /// What last happened, for the top bar, and whether it went wrong.
    pub notice: (String, bool),
    pub tab: Tab,
    /// The statement that a click in the log asked for, and whether it has been scrolled to.
    pub statement: Option<((Index, u32), bool)>,
    pub outlines: Outlines,
}

impl Shell {
    pub fn new(deck: Deck, input: PathBuf, folder: PathBuf) -> Self {
        let (deck, notice) = (Arc::new(Mutex::new(deck)), ("Watching the sources for changes".to_owned(), false));
        let (statement, outlines, overrides, snapshot, cursor, voice, wish, later) = Default::default();
        let (link, edits, tab) = (deck.clone(), Edits::new(input), Tab::Score);
        Self {
            link,
            deck,
            has_new_deck: false,
            edits,
            overrides,
            snapshot,
            cursor,
            voice,
            wish,
            later,
            folder,
            notice,
            tab,
            statement,
            outlines,
        }
    }

    /// The snapshot that the desk's edits go into. One that a script or the game lays never takes them.
    pub fn held_snapshot<'a>(&self, scene: &'a Scene) -> Option<&'a Name> {
        let held = self.snapshot.filter(|name| scene.snapshots.contains(name))?;
        scene.bank.snapshots.iter().map(|snapshot| &snapshot.name).find(|name| name.id() == held)
    }

    pub fn send(&self, command: Command) {
        lock(&self.link).send(&[command]);
    }

    pub fn put_in(&mut self, deck: Deck) {
        (*lock(&self.deck), self.has_new_deck) = (deck, true);
    }

    /// Holds the take while these samples play, and gives the notice of that.
    pub fn play_alone(&self, samples: Vec<f32>, name: &str) -> String {
        let mut deck = lock(&self.deck);
        (deck.preview, deck.held) = (samples.into(), true);
        format!("Playing {name} alone; Run goes on with the take")
    }

    /// Undoes the last edit, or with `again` redoes it.
    pub fn undo(&mut self, again: bool) {
        self.edits.undo(again).into_iter().for_each(|outcome| self.report(outcome));
    }

    pub fn report(&mut self, outcome: Outcome) {
        self.notice = match outcome {
            Ok(text) => (text, false),
            Err(messages) => {
                let first = messages.iter().find(|message| message.is_error()).or(messages.first());
                let words = |it: &Message| {
                    [Some(it.text.as_str()), it.help.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("; ")
                };
                (first.map(words).unwrap_or_default(), true)
            }
        };
    }
}
