//! Errors and warnings about any input, each with its file and place.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The work goes on.
    Warning,
    /// Nothing is written.
    Error,
}

/// What a user is told about a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message(Box<Details>);

/// The parts of a [`Message`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Details {
    /// How much it matters.
    pub severity: Severity,
    /// The file, as the user would name it.
    pub file: String,
    /// The place in a file that is not text, such as `track 2, 9:1` or `byte 44`.
    pub place: Option<String>,
    /// The line and column in a text file, from 1.
    pub line_column: Option<(usize, usize)>,
    /// What is wrong.
    pub text: String,
    /// The offending line, and the bytes of it to underline.
    pub excerpt: Option<(String, Range<usize>)>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Message {
    pub(crate) fn new(severity: Severity, file: impl fmt::Display, text: impl Into<String>) -> Self {
        let (file, text) = (file.to_string(), text.into());
        Self(Box::new(Details { severity, file, place: None, line_column: None, text, excerpt: None, help: None }))
    }

    /// An error in `file`.
    pub fn error(file: impl fmt::Display, text: impl Into<String>) -> Self {
        Self::new(Severity::Error, file, text)
    }

    /// A warning about `file`.
    pub fn warning(file: impl fmt::Display, text: impl Into<String>) -> Self {
        Self::new(Severity::Warning, file, text)
    }

    /// Names the place in a file that is not text.
    pub fn at(mut self, place: impl Into<String>) -> Self {
        self.0.place = Some(place.into());
        self
    }

    /// Shows the line of `source` in which the bytes `span` begin.
    pub fn showing(mut self, source: &str, span: Range<usize>) -> Self {
        let start = source.floor_char_boundary(span.start);
        let line_start = source[..start].rfind('\n').map_or(0, |end| end + 1);
        let line_end = source[start..].find(['\r', '\n']).map_or(source.len(), |length| start + length);
        let end = source.ceil_char_boundary(span.end.clamp(start, line_end));
        let line = source[..line_start].matches('\n').count() + 1;
        self.0.line_column = Some((line, source[line_start..start].chars().count() + 1));
        self.0.excerpt = Some((source[line_start..line_end].to_owned(), start - line_start..end - line_start));
        self
    }

    /// Numbers the line that [`Self::showing`] was given on its own.
    pub fn on_line(mut self, number: usize) -> Self {
        self.0.line_column = Some((number, self.line_column.map_or(1, |(_, column)| column)));
        self
    }

    /// Names the file by its path through `folder`, to which it was relative.
    pub fn in_folder(mut self, folder: &std::path::Path) -> Self {
        self.0.file = folder.join(&self.0.file).display().to_string();
        self
    }

    /// The same, where the work goes on regardless.
    pub fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    /// Says what to do about it.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests whichever of `known` is nearest to `typed`, if any is near.
    pub fn suggesting<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match suggest(typed, known) {
            Some(nearest) => self.with_help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    /// Whether it stops the work.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The file and the place in it.
    pub fn location(&self) -> String {
        match (&self.place, self.line_column) {
            (Some(place), _) => format!("{}, {place}", self.file),
            (None, Some((line, column))) => format!("{}:{line}:{column}", self.file),
            (None, None) => self.file.clone(),
        }
    }
}

impl std::ops::Deref for Message {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.text)).element(Origin::path(self.location()));
        if let Some((line, span)) = &self.excerpt {
            let number = self.line_column.map_or(1, |(line, _)| line);
            let underline = AnnotationKind::Primary.span(span.clone());
            group = group.element(Snippet::source(line).line_start(number).annotation(underline));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        // The excerpt has no path of its own, for which the renderer leaves an empty `:::` line.
        let rendered = Renderer::plain().render(&[group]);
        f.write_str(&rendered.lines().filter(|line| line.trim() != ":::").collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Message {}

/// Whichever of `known` is nearest to `typed`, if it is near enough to be a slip of the fingers.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let slips = (typed.chars().count() / 3).max(1);
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(typed.len()) <= 4 * slips)
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= slips)
        .min()
        .map(|(_, name)| name)
}
