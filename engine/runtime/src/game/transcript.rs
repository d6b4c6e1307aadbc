//! The text of a recording. The bytes of imports are spelt out only when it is taken, and outside the lock.

use std::fmt::Write;

use super::opened::Opened;
use crate::timeline::{Call, ImportKind, ImportLine, Supply};
use crate::words::Words;

/// Bytes on one `data` line.
const DATA_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Transcript {
    pub text: String,
    /// Each import, with where in `text` its `data` lines go, and their frame.
    imports: Vec<(usize, u64, Opened)>,
}

impl Transcript {
    /// The next line loads this import.
    pub(super) fn attach(&mut self, frame: u64, import: Opened) {
        self.imports.push((self.text.len(), frame, import));
    }

    pub(super) fn into_text(self) -> String {
        if self.imports.is_empty() {
            return self.text;
        }
        let (mut whole, mut done) = (String::new(), 0);
        for (at, frame, import) in &self.imports {
            whole += &self.text[std::mem::replace(&mut done, *at)..*at];
            data_lines(import).for_each(|line| _ = writeln!(whole, "{frame}f {line}"));
        }
        whole + &self.text[done..]
    }
}

/// What an import is made from: a MIDI file, or frames.
pub(super) fn data_of(import: &Opened) -> &[u8] {
    let midi = import.origin.as_ref().and_then(|origin| origin.midi.as_deref());
    midi.unwrap_or_else(|| import.bank.resident(&import.bank.samples[0].bytes))
}

pub(super) fn data_lines(import: &Opened) -> impl Iterator<Item = String> {
    data_of(import).chunks(DATA_BYTES).map(|data| Call::Data(data.into()).print(&Words::default()))
}

/// The line that loads an import from the `data` lines before it.
pub(super) fn import_line(import: &Opened, words: &Words) -> String {
    let (name, options) = (import.bank.about.name.text().into(), import.origin.as_ref().map(|origin| origin.options));
    let (kind, supply) = match import.bank.sounds.first().and(import.bank.samples.first()) {
        Some(it) => (
            if import.is_feed() { ImportKind::Feed } else { ImportKind::Sound },
            Supply::Pcm { rate: it.rate, channels: it.channels, looped: it.looped.clone() },
        ),
        None => (ImportKind::Sequence, Supply::Data),
    };
    Call::Import(ImportLine { kind, name, supply, options: options.unwrap_or_default() }).print(words)
}
