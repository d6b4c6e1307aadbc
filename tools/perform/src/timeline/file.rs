//! A timeline's text. A long one stays in its file and is read a piece at a time, so that any length fits in memory.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno::Config;
use dalsegno::timeline::{Problem, Setting};
use dalsegno_lang::Message;
use dalsegno_media::text::{self, MAX_TEXT_BYTES};

use super::piece::{Moment, Piece};

/// A piece ends with the first line to reach this many bytes.
const PIECE_BYTES: u64 = 256 << 10;
/// A file of more bytes than this is long.
const LONG_BYTES: u64 = 4 * PIECE_BYTES;

/// A timeline whose times and settings have been read.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub(super) name: String,
    /// What its paths are relative to.
    pub(super) folder: PathBuf,
    pub(super) settings: Vec<Setting>,
    /// Of the recorded banks that it loads.
    pub(super) checksums: HashSet<u32>,
    pub(super) has_calls: bool,
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    Whole(Arc<Piece>),
    /// UTF-8, with its calls in order of time.
    Long(PathBuf),
}

impl Default for Body {
    fn default() -> Self {
        Self::Whole(Arc::default())
    }
}

impl Timeline {
    /// Reads a file, in any encoding.
    pub fn read(path: &Path) -> Result<Self, Vec<Message>> {
        let (name, length) = (path.display().to_string(), path.metadata().map_or(0, |file| file.len()));
        let timeline = match (length > LONG_BYTES).then(|| Self::scan(&name, path)) {
            Some(Ok(long)) => long,
            Some(Err(errors)) if length > MAX_TEXT_BYTES => return Err(errors),
            _ => Self::parse(&name, &text::read(path).map_err(|message| vec![message])?)?,
        };
        Ok(Self { folder: path.parent().map(Path::to_owned).unwrap_or_default(), ..timeline })
    }

    /// Reads text. Messages call it `name`, and its paths are relative to the working directory.
    pub fn parse(name: &str, text: &str) -> Result<Self, Vec<Message>> {
        let piece = Piece::parse(name, text, 0)?;
        let mut timeline = Self { name: name.to_owned(), body: Body::Whole(piece.clone()), ..Self::default() };
        timeline.note(&piece);
        Ok(timeline)
    }

    fn scan(name: &str, path: &Path) -> Result<Self, Vec<Message>> {
        let mut timeline = Self { name: name.to_owned(), body: Body::Long(path.to_owned()), ..Self::default() };
        let mut latest = Moment::Frame(0);
        for piece in pieces_of(name, path) {
            let piece = piece?;
            for (moment, span) in &piece.calls {
                if !moment.follows(std::mem::replace(&mut latest, *moment)) {
                    let help = format!("past {} MiB, times must rise, all in frames or all not", MAX_TEXT_BYTES >> 20);
                    return Err(vec![piece.error(Problem::new(span.clone(), "this is out of order").with_help(help))]);
                }
            }
            timeline.note(&piece);
        }
        Ok(timeline)
    }

    fn note(&mut self, piece: &Piece) {
        for setting in &piece.settings {
            self.settings.retain(|other| other != setting);
            self.settings.push(*setting);
        }
        let checksum = |after: &str| u32::from_str_radix(after.get(..8)?, 16).ok();
        self.checksums.extend(piece.text.split("checksum ").skip(1).filter_map(checksum));
        self.has_calls |= !piece.calls.is_empty();
    }

    /// The same timeline with one more line. This holds all of it in memory.
    pub fn with_line(&self, line: &str) -> Result<Self, Vec<Message>> {
        let text = self.pieces().try_fold(String::new(), |text, piece| piece.map(|piece| text + &piece.text))?;
        Ok(Self { folder: self.folder.clone(), ..Self::parse(&self.name, &format!("{text}\n{line}"))? })
    }

    /// Whether a game made it. A name that no bank has is then no error.
    pub fn is_recording(&self) -> bool {
        self.settings.contains(&Setting::Version)
    }

    /// Applies the `engine` lines.
    pub fn configure(&self, config: &mut Config) {
        self.settings.iter().for_each(|setting| setting.apply(config));
    }

    pub(super) fn is_long(&self) -> bool {
        matches!(self.body, Body::Long(_))
    }

    /// No call comes before one of an earlier piece.
    pub(super) fn pieces(&self) -> Box<dyn Iterator<Item = Result<Arc<Piece>, Vec<Message>>> + '_> {
        match &self.body {
            Body::Whole(piece) => Box::new(std::iter::once(Ok(piece.clone()))),
            Body::Long(path) => Box::new(pieces_of(&self.name, path)),
        }
    }
}

/// Ends after the first error.
fn pieces_of(name: &str, path: &Path) -> impl Iterator<Item = Result<Arc<Piece>, Vec<Message>>> {
    let (mut file, mut lines_before) = (Some(File::open(path).map(BufReader::new)), 0);
    std::iter::from_fn(move || {
        let text = file.take()?.and_then(|mut reader| read_piece(&mut reader).inspect(|_| file = Some(Ok(reader))));
        let text = match text {
            Ok(text) => text?,
            Err(error) => return Some(Err(vec![Message::error(name, format!("cannot read this file: {error}"))])),
        };
        let piece = Piece::parse(name, &text, lines_before).inspect_err(|_| file = None);
        lines_before += text.matches('\n').count();
        Some(piece)
    })
}

fn read_piece(file: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    file.take(PIECE_BYTES).read_to_end(&mut bytes)?;
    let refuse = |what| io::Error::other(format!("past {} MiB, {what}", MAX_TEXT_BYTES >> 20));
    if !bytes.contains(&0) && file.take(MAX_TEXT_BYTES).read_until(b'\n', &mut bytes)? as u64 == MAX_TEXT_BYTES {
        return Err(refuse("a line is too long"));
    }
    if bytes.contains(&0) || str::from_utf8(&bytes).is_err() {
        return Err(refuse("a timeline must be plain text in UTF-8"));
    }
    Ok((!bytes.is_empty()).then(|| text::decode(&bytes)))
}
