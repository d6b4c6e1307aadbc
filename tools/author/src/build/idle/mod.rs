//! Warns of keys that have no effect where they stand.
//!
//! One written key may reach many entries, by `extends` or a glob. It is warned of only if it does nothing for any.

mod mix;
mod music;
mod samples;
mod sounds;

use std::collections::BTreeMap;
use std::ops::Range;

use dalsegno_format::bank::Contents;

use super::files::Files;
use super::messages::Messages;
use super::storage::Storage;
use crate::project::value::Text;
use crate::project::{MAX_ERRORS, Written, keys};

/// Some keys with spaces between, a condition under which they do nothing, and that condition in words. A key inside
/// another is `outer.inner`.
type Rule<'a> = (&'static str, bool, &'a str);

/// By where each key is written: its end, and the warning if nothing has yet had a use for it.
#[derive(Default)]
struct Verdicts(BTreeMap<usize, (usize, Option<String>)>);

impl Verdicts {
    fn judge(&mut self, entry: &Written, rules: &[Rule]) {
        let all = || rules.iter().flat_map(|(keys, holds, why)| keys.split(' ').map(move |key| (key, *holds, *why)));
        for (path, ..) in all() {
            let key = path.split('.').fold(entry, |table, key| &table[key]);
            let why = all().find(|(other, holds, _)| *other == path && *holds).map(|(.., why)| why);
            if key.is_given() {
                self.note(&key.span, why.map(|why| format!("`{path}` has no effect here, because {why}")));
            }
        }
    }

    /// Says that an entry has a use for these keys.
    fn keep(&mut self, entry: &Written, keys: &[&'static str]) {
        keys.iter().for_each(|key| self.judge(entry, &[(key, false, "")]));
    }

    fn note(&mut self, span: &Range<usize>, warning: Option<String>) {
        let is_used = warning.is_none();
        let (_, verdict) = self.0.entry(span.start).or_insert((span.end, warning));
        verdict.take_if(|_| is_used);
    }
}

/// Call once every sample has been asked for. `template` is the sound that lines extend.
pub(super) fn warn(
    messages: &mut Messages,
    (project, template): (&keys::File, Option<&(Text, keys::Sound)>),
    contents: &Contents,
    stored: (&Storage, &Files),
) {
    let (verdicts, written) = (&mut Verdicts::default(), &messages.document.written);
    samples::judge(verdicts, written, project, contents, stored);
    sounds::judge(verdicts, &written["sounds"], (project, template), contents);
    music::judge(verdicts, written, project, contents);
    mix::judge(verdicts, written, project);
    let idle = verdicts.0.iter().filter_map(|(start, (end, warning))| Some((*start..*end, warning.as_ref()?)));
    idle.take(MAX_ERRORS).for_each(|(span, warning)| messages.warn(&span, warning));
}
