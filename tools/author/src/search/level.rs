//! What one step of a glob chooses from, indexed so that each of thousands of globs tries only a few names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno_media::text::{self, Entry};

/// Three bytes of a name, which has a slash at each end.
type Trigram = [u8; 3];

/// The entries of some folders, folder by folder.
#[derive(Default)]
pub struct Level {
    folders: Vec<(PathBuf, Arc<[Entry]>)>,
    /// Each entry's folder, and its place there.
    places: Vec<(u32, u32)>,
    /// The places whose names hold each trigram, in order.
    index: HashMap<Trigram, Vec<(u32, u32)>>,
}

fn trigrams(text: &str) -> impl Iterator<Item = Trigram> {
    text.as_bytes().windows(3).map(|bytes| [bytes[0], bytes[1], bytes[2]])
}

impl Level {
    pub fn add(&mut self, folder: PathBuf, entries: Arc<[Entry]>) {
        for (entry, index) in entries.iter().zip(0..) {
            let place = (self.folders.len() as u32, index);
            self.places.push(place);
            for trigram in trigrams(&format!("/{}/", entry.folded)) {
                let places = self.index.entry(trigram).or_default();
                if places.last() != Some(&place) {
                    places.push(place);
                }
            }
        }
        self.folders.push((folder, entries));
    }

    /// The entries that a step matches, with their folders. A name such as `SFX [v2]` also matches itself.
    pub fn matching(&self, step: &str) -> Vec<(&Path, &Entry)> {
        let step = text::folded(step);
        let pattern = glob::Pattern::new(&step).ok();
        let entry = |&(folder, index): &(u32, u32)| {
            let (folder, entries) = &self.folders[folder as usize];
            (folder.as_path(), &entries[index as usize])
        };
        let is_match = |name: &str| name == step || pattern.as_ref().is_some_and(|pattern| pattern.matches(name));
        self.candidates(&step).iter().map(entry).filter(|(_, entry)| is_match(&entry.folded)).collect()
    }

    /// Those that hold the rarest trigram that the step spells out.
    fn candidates(&self, step: &str) -> &[(u32, u32)] {
        let whole = format!("/{step}/");
        // Whatever lies between the outermost brackets may be a choice of letters.
        let before = whole.split('[').next().unwrap_or_default();
        let after = whole.rsplit_once(']').map_or("", |(_, after)| after.split('[').next().unwrap_or_default());
        let spelt = [before, after].into_iter().flat_map(|text| text.split(['*', '?'])).flat_map(trigrams);
        let lists = spelt.map(|trigram| self.index.get(&trigram).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|places| places.len()).unwrap_or(&self.places)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn level(names: impl IntoIterator<Item = String>) -> Level {
        let entry = |text: String| Entry { folded: text::folded(&text), name: text.clone().into(), text, kind: None };
        let mut level = Level::default();
        level.add(PathBuf::new(), names.into_iter().map(entry).collect());
        level
    }

    #[test]
    fn a_glob_for_one_of_thousands_of_files_tries_only_a_few() {
        let level = level((0..5000).map(|number| format!("step_{number:04}.wav")));
        for step in ["step_1234*.wav", "*_1234.wav", "*1234*", "[rs]tep?1234.*"] {
            assert_eq!(level.matching(step).len(), 1, "{step}");
            assert!(level.candidates(step).len() <= 20, "{step}");
        }
    }

    proptest! {
        #[test]
        fn the_index_loses_no_match(names in prop::collection::vec("[ab\\[\\]]{1,6}", 40), step in "[ab*?!\\[\\]]{1,8}") {
            let is_match = |name: &&String| **name == step || glob::Pattern::new(&step).is_ok_and(|it| it.matches(name));
            let level = level(names.clone());
            let found: Vec<_> = level.matching(&step).into_iter().map(|(_, entry)| &entry.text).collect();
            prop_assert_eq!(found, names.iter().filter(is_match).collect::<Vec<_>>());
        }
    }
}
