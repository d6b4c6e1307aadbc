//! Finds each line's recordings. One search serves all the keys, so the time goes with the number of files.

use std::collections::HashMap;

use dalsegno_media::{audio, text};
use glob::{MatchOptions, Pattern};

use crate::build::files::{Files, Found};
use crate::build::omissions::extension_of;

pub(super) const KEY: &str = "{key}";
pub(super) const LANGUAGE: &str = "{language}";

/// One language's files.
pub(super) struct Takes {
    /// For each line.
    pub by_line: Vec<Vec<Found>>,
    /// Those that fit the pattern, but no key.
    pub strays: Vec<Found>,
}

/// The lines' numbers, by their folded keys.
pub(super) struct Keys(HashMap<String, usize>);

impl Keys {
    pub fn new<'a>(keys: impl Iterator<Item = &'a str>) -> Self {
        Self(keys.map(text::folded).zip(0..).collect())
    }

    /// `pattern` has one [`KEY`], and its language filled in.
    pub fn find(&self, files: &mut Files, pattern: &str) -> Takes {
        let pattern = pattern.replace('\\', "/");
        let (start, after) = pattern.split_once(KEY).unwrap_or_default();
        let (folder, before) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
        // A key such as `act1/hello` names a folder too.
        let deeper = if before.is_empty() && self.0.keys().any(|key| key.contains('/')) { "**/" } else { "" };
        let glob = format!("{folder}{deeper}{}*{}", before.trim_end_matches('*'), after.trim_start_matches('*'));
        let [before, after] = [before, after].map(|part| Pattern::new(&text::folded(part)).unwrap_or_default());
        let mut takes = Takes { by_line: vec![Vec::new(); self.0.len()], strays: Vec::new() };
        for file in files.covered(&glob).unwrap_or_default() {
            match self.line_of(&text::folded(&file.name), &before, &after) {
                Some(line) => takes.by_line[line].push(file),
                None => takes.strays.push(file),
            }
        }
        // As in any glob, a copy for another platform yields to its original.
        let is_secondary = |file: &Found| audio::SECONDARY_EXTENSIONS.contains(&extension_of(&file.name).as_str());
        for files in takes.by_line.iter_mut().filter(|files| !files.iter().all(is_secondary)) {
            files.retain(|file| !is_secondary(file));
        }
        takes
    }

    /// The line with the longest key that leaves `before` between a slash and itself, and `after` to the end.
    fn line_of(&self, path: &str, before: &Pattern, after: &Pattern) -> Option<usize> {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let places = || path.char_indices().map(|(at, _)| at).chain([path.len()]);
        let ends: Vec<_> = places().filter(|&end| after.matches_with(&path[end..], options)).collect();
        let step_start = |at: usize| path[..at].rfind('/').map_or(0, |slash| slash + 1);
        let starts = places().filter(|&start| before.matches_with(&path[step_start(start)..start], options));
        let keys = starts.flat_map(|start| ends.iter().filter_map(move |&end| path.get(start..end)));
        keys.filter_map(|key| Some((key.len(), *self.0.get(key)?))).max().map(|(_, line)| line)
    }
}
