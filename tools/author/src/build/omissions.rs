//! Why a glob passes over a file that it matches, so that none goes missing without a word.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use dalsegno_media::{audio, midi};

use crate::search::Match;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omission {
    /// It is nothing that the user could have meant.
    Unrelated,
    Hidden,
    BrokenLink,
    Foreign,
    Misnamed,
    Secondary,
}

/// In lower case, and empty if there is none.
pub(super) fn extension_of(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Omission {
    /// `wanted` are the endings to take, where the glob names none.
    pub fn of(Match { path, is_hidden }: &Match, wanted: Option<&[&str]>) -> Option<Self> {
        let ending = extension_of(path);
        let is_wanted = wanted.is_none_or(|wanted| wanted.contains(&ending.as_str()));
        let wants = |ending| wanted.is_some_and(|wanted| wanted.contains(&ending));
        // macOS puts a `._` twin beside each file that it copies to another system.
        let is_twin = *is_hidden && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
        Some(match path.metadata() {
            Ok(found) if is_twin || !found.is_file() => Self::Unrelated,
            Ok(_) if is_wanted && !is_hidden => return None,
            Ok(_) if is_wanted => Self::Hidden,
            _ if *is_hidden => Self::Unrelated,
            Err(_) if is_wanted => Self::BrokenLink,
            Ok(_) if wants("wav") && audio::FOREIGN_EXTENSIONS.contains(&ending.as_str()) => Self::Foreign,
            Ok(_) => {
                let mut head = [0; 16];
                let head = File::open(path).and_then(|mut file| file.read(&mut head)).map_or(&[][..], |n| &head[..n]);
                let is_meant = (wants("wav") && audio::is_audio(head)) || (wants("mid") && midi::is_midi(head));
                if is_meant { Self::Misnamed } else { Self::Unrelated }
            }
            Err(_) => Self::Unrelated,
        })
    }

    /// The reason, and what to do about it.
    pub fn words(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::Unrelated => return None,
            Self::Hidden => ("it is hidden", "name it, or start the glob with a dot"),
            Self::BrokenLink => ("it is a link to nothing", "mend the link or remove it"),
            Self::Foreign => ("its format cannot be decoded", "export it as WAV, AIFF, FLAC or Ogg Vorbis"),
            Self::Misnamed => ("its name does not end as its format's do", "rename it, or put its ending in a glob"),
            Self::Secondary => (
                "files in other formats match too",
                "add a glob with its ending to take it, or give this glob an ending",
            ),
        })
    }
}
