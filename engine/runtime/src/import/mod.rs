//! Sounds and sequences from outside a bank. Each becomes a small bank of its own, on the thread that loads it.

mod clip;
mod contents;
#[cfg(feature = "import")]
mod files;
#[cfg(not(feature = "import"))]
mod no_files;
mod options;
mod sound;

use std::sync::Arc;

use dalsegno_format::bank::Bank;

pub use self::clip::{Audio, Clip};
pub(crate) use self::clip::{check_format, to_i16};
pub(crate) use self::contents::empty;
#[cfg(feature = "import")]
use self::files as reader;
#[cfg(not(feature = "import"))]
use self::no_files as reader;
pub use self::options::{Import, Options};
use crate::error::Result;

/// What an import is made of.
#[derive(Clone, Debug)]
pub enum Material<'a> {
    /// A sound's file.
    AudioFile(&'a [u8]),
    /// A sound's frames.
    Clip(Clip),
    /// A sequence's file.
    Midi(&'a [u8]),
    /// A feed's format, and the frames that it begins with.
    Feed(Clip),
    /// The same from a file.
    FeedFile(&'a [u8]),
}

/// What a recording needs, beside an import's bank, to make that again.
#[derive(Debug)]
pub(crate) struct Origin {
    pub options: Options,
    /// A sequence's file. A sound's frames are in its bank.
    pub midi: Option<Box<[u8]>>,
    /// The frames that a feed begins with.
    pub fed: Option<Clip>,
}

/// `banks` are all that are loaded, the oldest first. What had to be skipped or mended is added to `warnings`.
pub(crate) fn build(
    name: &str,
    material: Material,
    options: Options,
    banks: &[Arc<Bank>],
    warnings: &mut Vec<String>,
) -> Result<(Bank, Origin)> {
    let (contents, mut origin) = (empty(name.into()), Origin { options, midi: None, fed: None });
    let bank = match material {
        Material::Clip(clip) => sound::build(contents, clip, options, banks)?,
        Material::AudioFile(file) => sound::build(contents, reader::decode(name, file, warnings)?, options, banks)?,
        Material::Midi(file) => reader::sequence(contents, origin.midi.insert(file.into()), options, banks, warnings)?,
        Material::Feed(clip) => sound::feed(contents, origin.fed.insert(clip), options, banks)?,
        Material::FeedFile(file) => {
            sound::feed(contents, origin.fed.insert(reader::decode(name, file, warnings)?), options, banks)?
        }
    };
    Ok((bank, origin))
}
