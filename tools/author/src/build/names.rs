//! The names of one kind of thing, and globs over names.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use dalsegno_format::bank::Index;
use dalsegno_format::name::NameId;

/// What a name can stand for. Each kind has names of its own.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Register,
    Sound,
    Bus,
    Snapshot,
    Instrument,
    PitchMap,
    Curve,
    List,
    Sequence,
    Player,
}

impl Kind {
    pub const COUNT: usize = Self::Player as usize + 1;
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::PitchMap => f.write_str("pitch map"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

/// Names in the order of their table in the bank.
#[derive(Default)]
pub(super) struct Names {
    texts: Vec<String>,
    indices: HashMap<NameId, Index>,
}

impl Names {
    /// Adds a name, and says what is wrong with it. A wrong one still takes its place, so that later indices hold.
    pub fn add(&mut self, name: &str) -> Result<(), String> {
        self.texts.push(name.to_owned());
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err("a name cannot be empty or hold a control character".into());
        }
        match self.indices.entry(NameId::of(name)) {
            Entry::Vacant(free) => _ = free.insert(self.texts.len() as Index - 1),
            Entry::Occupied(taken) => {
                let other = &self.texts[*taken.get() as usize];
                return Err(match other.to_lowercase() == name.to_lowercase() {
                    true => format!("`{name}` and `{other}` are one name, since letter case does not matter"),
                    false => format!("`{name}` and `{other}` have the same 64-bit hash; rename one"),
                });
            }
        }
        Ok(())
    }

    pub fn index_of(&self, name: &str) -> Option<Index> {
        self.indices.get(&NameId::of(name)).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }
}

/// Names in name order, for globs to choose from.
pub(super) struct Sorted(Vec<(String, String)>);

impl Sorted {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut names: Vec<_> = names.map(|name| (name.to_lowercase(), name.to_owned())).collect();
        names.sort();
        names.dedup_by(|a, b| a.0 == b.0);
        Self(names)
    }

    /// The name itself if there is one, else those that it matches as a glob.
    pub fn matching(&self, pattern: &str) -> Vec<&str> {
        match self.0.binary_search_by_key(&pattern.to_lowercase().as_str(), |(lower_case, _)| lower_case) {
            Ok(index) => vec![&self.0[index].1],
            Err(_) => Glob::new(pattern).select(&self.0, |name| &name.0).map(|name| name.1.as_str()).collect(),
        }
    }
}

pub(super) fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// A pattern for names, whatever the letter case. One that is malformed matches nothing.
struct Glob {
    prefix: String,
    pattern: Option<glob::Pattern>,
}

impl Glob {
    pub fn new(text: &str) -> Self {
        let text = text.to_lowercase();
        let prefix = text.split(['*', '?', '[']).next().unwrap_or_default().to_owned();
        Self { prefix, pattern: glob::Pattern::new(&text).ok() }
    }

    /// The matches among items sorted by their lower-case names. Only those with the right beginning are tried.
    pub fn select<T>(self, sorted: &[T], name: fn(&T) -> &str) -> impl Iterator<Item = &T> {
        let Self { prefix, pattern } = self;
        sorted[sorted.partition_point(|item| name(item) < prefix.as_str())..]
            .iter()
            .take_while(move |item| name(item).starts_with(&prefix))
            .filter(move |item| pattern.as_ref().is_some_and(|pattern| pattern.matches(name(item))))
    }
}
