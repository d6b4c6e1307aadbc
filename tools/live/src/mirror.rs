//! A picture of the game, kept from the news of it.

use std::sync::Arc;

use dalsegno::inspect::View;
use dalsegno::protocol::Report;
use dalsegno::tools::Words;
use dalsegno_format::bank::Bank;
use dalsegno_format::name::NameId;
use dalsegno_perform::Input;

use crate::news::{Game, News};
use crate::tape::Tape;

/// What is known of the game.
#[derive(Default)]
pub struct Mirror {
    /// The one that was last attached to.
    pub game: Option<Game>,
    /// Why it is not attached now, if it is not.
    pub waiting: Option<String>,
    /// The first frame that the game has not rendered.
    pub frame: u64,
    /// The latest.
    pub view: View,
    /// The names of the banks that the game has loaded.
    pub banks: Vec<NameId>,
    /// Gives the banks and the names that views and events mention.
    pub words: Words,
    tape: Tape,
}

impl Mirror {
    /// Whether a game is there now.
    pub fn is_attached(&self) -> bool {
        self.game.is_some() && self.waiting.is_none()
    }

    /// Takes in one piece of news.
    pub fn note(&mut self, news: &News) {
        match news {
            News::Attached(game) => {
                *self = Self { game: Some((**game).clone()), frame: self.frame, ..Self::default() };
                self.view.frame = self.frame;
            }
            News::Waiting { why, .. } => {
                (self.waiting, self.view) = (Some(why.clone()), View { frame: self.frame, ..View::default() });
            }
            News::Bank(serial, Some(bank)) => self.words.add_bank(*serial, bank),
            News::Bank(serial, None) => self.words.drop_bank(*serial),
            News::Name(id, text) => self.words.remember(*id, text),
            News::Report(report, _) => self.follow(report),
            News::Sent(_) | News::Trouble(_) => {}
        }
    }

    fn follow(&mut self, Report { frame, view, banks, calls, has_gap, .. }: &Report) {
        (self.frame, self.banks) = (*frame, banks.iter().map(|held| held.name).collect());
        if let Some(view) = view {
            self.view.clone_from(view);
            // Whoever draws a view takes these for granted.
            self.view.players.retain(|player| {
                let sequence =
                    self.words.bank(player.sequence.0).and_then(|it| it.sequences.get(player.sequence.1 as usize));
                sequence
                    .zip(view.parts.get(player.parts.clone()))
                    .is_some_and(|(it, parts)| it.parts.len() == parts.len())
            });
        }
        match has_gap {
            true => self.tape = Tape::default(),
            false => calls.iter().cloned().for_each(|(frame, call)| self.tape.add(frame, call)),
        }
    }

    /// The frames that a recording would have, if there is one yet.
    pub fn recorded(&self) -> Option<u64> {
        self.tape.start().map(|start| self.frame.saturating_sub(start))
    }

    /// The game's calls as a timeline for `input`. It loads the game's other banks only if they are wanted.
    pub fn recording(&self, input: &Input, with_other_banks: bool) -> Option<String> {
        let languages = input.bank().dialogue.spoken().iter().filter(|it| self.has_had(input, it.text()));
        let languages: Vec<Arc<Bank>> =
            languages.filter_map(|it| Some(input.language(it.id())?.ok()?.bank().clone())).collect();
        let own: Vec<_> = languages.iter().chain([input.bank()]).map(|bank| &**bank).collect();
        self.tape.text(&self.game.as_ref()?.config, self.frame, &self.words, &own, with_other_banks)
    }

    /// Opening a language's bank decodes it, so only those that were loaded are opened.
    fn has_had(&self, input: &Input, language: &str) -> bool {
        self.tape.loads(NameId::of(&format!("{}.{language}", input.bank().about.name)))
    }
}
