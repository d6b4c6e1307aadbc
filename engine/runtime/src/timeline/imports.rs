//! The lines that load a sound or a sequence from outside a bank.

use std::ops::Range;

use super::commands::{self, Names};
use super::line::{Line, Problem, Word, quoted, word_for};
use crate::import::Options;
use crate::words::{Kind, Words};

const KINDS: [(&str, ImportKind); 3] =
    [("feed", ImportKind::Feed), ("sound", ImportKind::Sound), ("sequence", ImportKind::Sequence)];

/// What is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is its name")]
pub enum ImportKind {
    Sound,
    Sequence,
    Feed,
}

/// Where its bytes are.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Supply<'a> {
    /// In this file.
    File(Word<'a>),
    /// The `data` lines before it are a file.
    Data,
    /// They are 16-bit frames, as a bank holds them.
    Pcm { rate: f64, channels: u8, looped: Option<Range<u32>> },
}

/// `load sound`, `load sequence` or `load feed`.
#[derive(Clone, Debug)]
pub struct ImportLine<'a> {
    /// What is loaded.
    pub kind: ImportKind,
    /// What it is to be called.
    pub name: Word<'a>,
    /// Where its bytes are.
    pub supply: Supply<'a>,
    /// How it is to play.
    pub options: Options,
}

impl ImportKind {
    /// The kind of the name that it is like.
    fn of_names(self) -> Kind {
        if self == Self::Sequence { Kind::Sequence } else { Kind::Sound }
    }

    /// The kind that the word after `load` says, unless that word is a bank's file.
    pub(super) fn said_by(word: &Word, rest: &Line) -> Option<Self> {
        let is_file = rest.peek().is_none_or(|next| next.is("as"));
        KINDS.into_iter().find(|(keyword, _)| word.is(keyword) && !is_file).map(|(_, kind)| kind)
    }
}

impl<'a> ImportLine<'a> {
    pub(super) fn print(&self, words: &Words) -> String {
        let mut line = format!("load {} {} ", word_for(self.kind, &KINDS), quoted(&self.name.text));
        line += &match &self.supply {
            Supply::File(path) => quoted(&path.text),
            Supply::Data => "data".to_owned(),
            Supply::Pcm { rate, channels, looped: None } => format!("pcm {rate} {channels}"),
            Supply::Pcm { rate, channels, looped: Some(it) } => {
                format!("pcm {rate} {channels} points {} {}", it.start, it.end)
            }
        };
        let Options { bus, like, looping } = self.options;
        for (keyword, kind, name) in [("bus", Kind::Bus, bus), ("like", self.kind.of_names(), like)] {
            line.extend(name.map(|name| format!(" {keyword} {}", commands::show_name(kind, name, words))));
        }
        line + looping.map_or("", |looping| if looping { " loop" } else { " once" })
    }

    /// Reads what follows the kind.
    pub(super) fn parse(kind: ImportKind, line: &mut Line<'a>, names: &mut dyn Names) -> Result<Self, Problem> {
        let name = line.word("a name for it")?;
        let supply = match line.word("the path of a file")? {
            word if word.is("data") => Supply::Data,
            word if word.is("pcm") && kind != ImportKind::Sequence => {
                let word = line.word("a rate")?;
                let rate = word.text.parse().ok().filter(|rate| (1.0..=1e7).contains(rate));
                let (rate, channels) =
                    (rate.ok_or_else(|| word.problem("expected a rate"))?, line.integer("channels", 1..=2)?);
                let has_points = line.take("points");
                let mut frame = || line.integer("a frame", 0..=u32::MAX);
                Supply::Pcm { rate, channels, looped: if has_points { Some(frame()?..frame()?) } else { None } }
            }
            path => Supply::File(path),
        };
        let mut options = Options::default();
        while let Some(keyword) = line.clause(&["bus", "like", "loop", "once"])? {
            match keyword {
                "bus" => options.bus = Some(commands::name(Kind::Bus, line, names)?),
                "like" => options.like = Some(commands::name(kind.of_names(), line, names)?),
                _ => options.looping = Some(keyword == "loop"),
            }
        }
        Ok(Self { kind, name, supply, options })
    }
}
