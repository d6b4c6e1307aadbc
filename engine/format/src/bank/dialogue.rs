//! Lines of dialogue, the banks that speak them, and the markers in samples.

use super::sound::{MAX_CHOICES, Repeat};
use super::{Contents, Index};
use crate::name::{Name, NameId};

/// Languages in one project: an event names one by a byte.
pub const MAX_LANGUAGES: usize = 255;

/// What a main bank knows of its lines: all but their audio.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dialogue {
    /// The first stands in for what another lacks.
    pub languages: Vec<Name>,
    /// How many of them, from the first, have a bank. The rest have only text.
    pub spoken: u8,
    /// In the order of their sounds.
    pub lines: Vec<DialogueLine>,
}

/// One line. Its sound's own sample is a silence of its length, which is played while no bank speaks it.
#[derive(Clone, Debug, PartialEq)]
pub struct DialogueLine {
    /// The sound that it is.
    pub sound: Index,
    /// Who says it.
    pub speaker: String,
    /// In each language; empty where that lacks it.
    pub texts: Vec<String>,
}

/// What makes a bank one language's.
#[derive(Clone, Debug, PartialEq)]
pub struct Speech {
    /// The main bank.
    pub of: Name,
    /// The language.
    pub language: Name,
    /// Each line's samples with their weights, by the hash of its name, rising.
    pub takes: Vec<(NameId, Vec<(Index, f32)>)>,
}

/// The named frames of one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct SampleMarkers {
    /// The sample.
    pub sample: Index,
    /// In order.
    pub markers: Vec<(u32, Name)>,
}

impl Dialogue {
    /// Which line a sound is, if any.
    pub fn line_of(&self, sound: Index) -> Option<Index> {
        self.lines.binary_search_by_key(&sound, |line| line.sound).ok().map(|line| line as Index)
    }

    /// The languages that have a bank.
    pub fn spoken(&self) -> &[Name] {
        self.languages.get(..self.spoken.into()).unwrap_or_default()
    }

    /// Whether a language may be called this. It becomes part of the name of a file.
    pub fn is_language(name: &str) -> bool {
        (1..=32).contains(&name.len()) && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
    }

    /// Where a language's bank lies, beside a main bank's file: `game.dsb` has `game.fr.dsb`.
    pub fn file_of(language: &Name, main: &std::path::Path) -> std::path::PathBuf {
        main.with_extension(format!("{language}.dsb"))
    }
}

impl DialogueLine {
    /// Its text in one of the languages, or else in the first.
    pub fn text(&self, language: u8) -> &str {
        let own = self.texts.get(usize::from(language)).filter(|text| !text.is_empty());
        own.or(self.texts.first()).map_or("", String::as_str)
    }
}

impl Speech {
    /// The samples that a line is picked from.
    pub fn takes_of(&self, line: NameId) -> Option<&[(Index, f32)]> {
        self.takes.binary_search_by_key(&line, |(name, _)| *name).ok().map(|at| &self.takes[at].1[..])
    }
}

pub(super) fn is_valid(bank: &Contents) -> bool {
    let Dialogue { languages, lines, .. } = &bank.dialogue;
    // A chain's links are taken to lie in its own bank.
    let is_line =
        |line: &DialogueLine| bank.sounds.get(line.sound as usize).is_some_and(|it| it.repeat != Repeat::Chain);
    let is_take = |&(sample, weight): &(Index, f32)| (sample as usize) < bank.samples.len() && weight == 1.0;
    let mut takes = bank.speech.iter().flat_map(|speech| &speech.takes);
    languages.len() <= MAX_LANGUAGES
        && languages.iter().all(|language| Dialogue::is_language(language.text()))
        && lines.iter().all(is_line)
        && takes.all(|(_, takes)| (1..=MAX_CHOICES).contains(&takes.len()) && takes.iter().all(is_take))
        && bank.sample_markers.iter().all(|it| it.markers.is_sorted_by_key(|(frame, _)| *frame))
}
