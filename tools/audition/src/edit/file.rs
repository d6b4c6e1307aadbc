//! The project file, edited on disk as it stands at that moment, with undo.

use std::cell::Cell;
use std::io::Write;
use std::path::{Path, PathBuf};

use dalsegno::inspect::Draft;
use dalsegno_author::Message;
use dalsegno_author::build::InputKind;
use dalsegno_media::output::{Output, cannot_write};

use super::splice::{self, Refusal, Step};

/// Each keeps two copies of the file.
const MOST_UNDONE: usize = 200;

const OVERTAKEN: Refusal = "it has since been changed in the file, and stays so";

/// What an edit is about.
#[derive(Clone, Default)]
pub struct Change {
    /// As the user is told of it.
    pub title: String,
    /// The values that it may change.
    pub paths: Vec<Vec<Step>>,
    /// What is heard before it, and after it.
    pub drafts: [Vec<Draft>; 2],
}

/// A change, with the text before it and after it.
struct Done(Change, [String; 2]);

pub struct ProjectFile {
    input: PathBuf,
    /// What can be undone, and what can be redone.
    stacks: [Vec<Done>; 2],
}

/// Gives the text before and after. If another program saves meanwhile, the edit is made again on its text.
fn rewrite(input: &Path, title: &str, edit: &dyn Fn(&str) -> Result<String, Refusal>) -> Result<[String; 2], Message> {
    let (kind, path) = InputKind::of(input)?;
    let refuse = |why: &str| Message::error(path.display(), format!("{title} was not written: {why}"));
    if kind != InputKind::Project {
        return Err(refuse("only a project can be edited"));
    }
    let failed = |error: std::io::Error| cannot_write(&path, &error);
    for _ in 0..3 {
        let (bytes, permissions) =
            (std::fs::read(&path).map_err(failed)?, path.metadata().map_err(failed)?.permissions());
        let text = String::from_utf8(bytes).map_err(|_| refuse("only a file in UTF-8 can be edited here"))?;
        let body = text.trim_start_matches('\u{feff}');
        if permissions.readonly() {
            return Err(refuse("the file is read-only"));
        } else if body.is_empty() {
            return Err(refuse("the file is empty, as it is while an editor saves it"));
        }
        let edited = edit(body).map_err(refuse)?;
        if edited != body {
            let mut output = Output::create(&path)?;
            let (file, whole) = (output.file(), [&text[..text.len() - body.len()], &edited].concat());
            file.write_all(whole.as_bytes()).and(file.set_permissions(permissions)).map_err(failed)?;
            // The slow part comes before the last look.
            file.sync_all().map_err(failed)?;
            if std::fs::read(&path).map_err(failed)? != text.as_bytes() {
                continue;
            }
            output.finish()?;
        }
        return Ok([body.to_owned(), edited]);
    }
    Err(refuse("another program keeps changing the file"))
}

impl Done {
    /// Puts back only its own values, and only if nothing else has changed them.
    fn taken_back(&self, text: &str) -> Result<String, Refusal> {
        let Self(change, [before, after]) = self;
        if text == after {
            return Ok(before.clone());
        }
        splice::parse(text)?;
        change.paths.iter().try_fold(text.to_owned(), |text, path| {
            match [before, after, &text].map(|text| splice::get(text, path)) {
                [old, new, _] if old == new => Ok(text.clone()),
                [old, new, now] if new == now => splice::set(&text, path, old),
                _ => Err(OVERTAKEN),
            }
        })
    }
}

impl ProjectFile {
    pub fn new(input: PathBuf) -> Self {
        Self { input, stacks: Default::default() }
    }

    /// Says whether that changed the file.
    pub fn change(&mut self, change: Change, edit: &dyn Fn(&str) -> Result<String, Refusal>) -> Result<bool, Message> {
        let texts = rewrite(&self.input, &change.title, edit)?;
        let ([done, undone], has_changed) = (&mut self.stacks, texts[0] != texts[1]);
        if has_changed {
            done.drain(..(done.len() + 1).saturating_sub(MOST_UNDONE));
            done.push(Done(change, texts));
            undone.clear();
        }
        Ok(has_changed)
    }

    /// The title of what would be undone, or with `again` redone.
    pub fn next(&self, again: bool) -> Option<&str> {
        self.stacks[usize::from(again)].last().map(|done| done.0.title.as_str())
    }

    /// Undoes or redoes, and gives the change that this made. One that can no longer be undone is forgotten.
    pub fn undo(&mut self, again: bool) -> Option<Result<Change, Message>> {
        let done = self.stacks[usize::from(again)].pop()?;
        let is_overtaken = Cell::new(false);
        let edit = |text: &str| done.taken_back(text).inspect_err(|why| is_overtaken.set(*why == OVERTAKEN));
        Some(match rewrite(&self.input, &done.0.title, &edit) {
            Ok(texts) => {
                let mut change = done.0;
                change.drafts.reverse();
                self.stacks[usize::from(!again)].push(Done(change.clone(), texts));
                Ok(change)
            }
            Err(message) => {
                self.stacks[usize::from(again)].extend((!is_overtaken.get()).then_some(done));
                Err(message)
            }
        })
    }
}
