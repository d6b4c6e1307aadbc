//! The parts whose notes the game has asked to be told of.

use arrayvec::ArrayVec;
use dalsegno_format::name::NameId;

/// Each note is compared with them all.
pub(crate) const MAX_CHOICES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Choice {
    All,
    Named(NameId),
    /// From 0.
    Channel(u8),
}

/// The game keeps one too, so that it can refuse a choice that would not fit.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChosenParts(ArrayVec<Choice, MAX_CHOICES>);

impl ChosenParts {
    /// Says whether it fitted. Turning `All` off turns every choice off.
    pub(crate) fn choose(&mut self, choice: Choice, on: bool) -> bool {
        self.0.retain(|other| *other != choice && (on || choice != Choice::All));
        !on || self.0.try_push(choice).is_ok()
    }

    pub(crate) fn has(&self, name: NameId, channel: u8) -> bool {
        self.0.iter().any(|it| [Choice::All, Choice::Named(name), Choice::Channel(channel)].contains(it))
    }
}
