//! What the panels share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dalsegno_author::Message;
use dalsegno_format::bank::Index;
use dalsegno_format::command::Command;
use eframe::egui::{self, Ui};

use super::theme;
use crate::deck::Deck;
use crate::link::Link;
use crate::lock::lock;
use crate::preview::Outline;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Score,
    Graph,
    Sounds,
    Curves,
    Samples,
}

pub struct Shell {
    /// The engine that is shown and commanded.
    pub link: Arc<Mutex<dyn Link>>,
    /// For what only the simulator's own engine can do: hold and wind time, keep a take, and play a sample alone.
    pub deck: Arc<Mutex<Deck>>,
    /// The project, bank or MIDI file.
    pub input: PathBuf,
    /// What the bank's file names are relative to.
    pub folder: PathBuf,
    /// What last happened, for the top bar, and whether it went wrong.
    pub notice: (String, bool),
    pub tab: Tab,
    /// The statement that a click in the log asked for, and whether it has been scrolled to.
    pub statement: Option<((Index, u32), bool)>,
    /// By the sample's name.
    pub outlines: HashMap<String, Outline>,
    filter: String,
}

impl Shell {
    pub fn new(deck: Deck, input: PathBuf, folder: PathBuf) -> Self {
        let (deck, notice) = (Arc::new(Mutex::new(deck)), ("Watching the sources for changes".to_owned(), false));
        let (statement, outlines, filter) = Default::default();
        Self { link: deck.clone(), deck, input, folder, notice, tab: Tab::Score, statement, outlines, filter }
    }

    pub fn send(&self, command: Command) {
        lock(&self.link).send(&[command]);
    }

    pub fn report(&mut self, outcome: Result<String, Vec<Message>>) {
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

    /// The names that hold the text typed in the filter box above a long list.
    pub fn filtered<'a, T>(&mut self, ui: &mut Ui, items: &'a [T], name: impl Fn(&T) -> &str) -> Vec<&'a T> {
        if items.len() <= 16 {
            return items.iter().collect();
        }
        let field =
            ui.add(egui::TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY));
        theme::named(field, egui::Role::TextInput, "Filter");
        let wanted = self.filter.to_lowercase();
        items.iter().filter(|item| name(item).to_lowercase().contains(&wanted)).collect()
    }
}
