//! The frame around banks and saves: a table of versioned, checksummed sections.
//!
//! All numbers are little-endian. The header is 8 bytes of magic, a `u32` version and a `u32` count of sections.
//! Each entry of the table is a 4-byte tag, a `u16` version, `u16` flags (1: required), a `u64` offset, a `u64` length
//! and the CRC-32 of the section. The CRC-32 of header and table follows. A reader skips a section whose tag or
//! version it does not know, unless that is required.

use std::borrow::Cow;
use std::ops::Range;

use crate::reader::Reader;
use crate::stored::Stored;

const VERSION: u32 = 1;
const REQUIRED: u16 = 1;
const ENTRY: usize = 28;
/// Far more than any version will need, and it bounds the table that a damaged count could ask for.
const MAX_SECTIONS: usize = 1024;
/// Sections start on a multiple of this, so that samples can be used in place.
const ALIGNMENT: usize = 16;

/// The length of the header, from which [`table_length`] tells the rest.
pub const HEADER: usize = 16;

/// Names a section.
pub type Tag = [u8; 4];

/// Why a bank or a save cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It is some other kind of file.
    #[error("it is not a Dalsegno {0}")]
    WrongKind(&'static str),
    /// It is cut short or altered.
    #[error("it is damaged: {0}")]
    Malformed(String),
    /// It needs something that a later version brings.
    #[error("it needs a later version of Dalsegno: {0}")]
    Unsupported(String),
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A kind of file.
pub struct Kind {
    /// Its first bytes.
    pub magic: [u8; 8],
    /// What to call it in a message.
    pub noun: &'static str,
}

/// One entry of the table.
pub struct Section {
    /// Its name.
    pub tag: Tag,
    /// Its place in the file.
    pub range: Range<u64>,
    /// The CRC-32 of its bytes.
    pub checksum: u32,
    version: u16,
    required: bool,
}

impl Section {
    /// Whether to read it, given the newest version known of its tag. An error if it can be neither read nor skipped.
    pub fn is_wanted(&self, newest: Option<u16>) -> Result<bool, FileError> {
        let readable = newest.is_some_and(|newest| (1..=newest).contains(&self.version));
        if !readable && self.required {
            return Err(FileError::Unsupported(format!("{self} has version {}", self.version)));
        }
        Ok(readable)
    }

    /// Its bytes in a whole `file` whose table has been read.
    pub fn of<'a>(&self, file: &'a [u8]) -> &'a [u8] {
        &file[self.range.start as usize..self.range.end as usize]
    }

    /// Checks its bytes against the table.
    pub fn verify(&self, bytes: &[u8]) -> Result<(), FileError> {
        if crc32fast::hash(bytes) == self.checksum {
            return Ok(());
        }
        Err(FileError::Malformed(format!("{self} fails its checksum")))
    }

    /// Checks and decodes a section of postcard.
    pub(crate) fn decode<T: Stored>(&self, bytes: &[u8]) -> Result<T::Working, FileError> {
        self.verify(bytes)?;
        Reader::new(bytes).read(T::load).ok_or_else(|| self.undecodable())
    }

    /// The error for bytes that pass their checksum and still make no sense.
    pub fn undecodable(&self) -> FileError {
        FileError::Malformed(format!("{self} cannot be decoded"))
    }
}

impl std::fmt::Display for Section {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the section `{}` at byte {}", self.tag.escape_ascii(), self.range.start)
    }
}

/// A section to be written.
pub(crate) struct NewSection<'a> {
    pub tag: Tag,
    pub version: u16,
    /// A reader that cannot read it must refuse the file.
    pub required: bool,
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> NewSection<'a> {
    /// Required bytes at version 1.
    pub fn raw(tag: Tag, bytes: &'a [u8]) -> Self {
        Self { tag, version: 1, required: true, bytes: bytes.into() }
    }

    /// A required section of postcard, at the lowest version that holds its value.
    pub fn of<T: Stored>(tag: Tag, working: &T::Working) -> Self {
        let value = T::store(working);
        // Only a sequence of unknown length can fail, and the tables have none.
        let bytes = postcard::to_stdvec(&value).unwrap_or_default().into();
        Self { tag, version: value.version(), required: true, bytes }
    }
}

/// A whole file.
pub(crate) fn write(kind: &Kind, sections: &[NewSection]) -> Vec<u8> {
    let mut file = [&kind.magic[..], &VERSION.to_le_bytes(), &(sections.len() as u32).to_le_bytes()].concat();
    let mut end = HEADER + sections.len() * ENTRY + 4;
    for NewSection { tag, version, required, bytes } in sections {
        let start = end.next_multiple_of(ALIGNMENT);
        end = start + bytes.len();
        let flags = if *required { REQUIRED } else { 0 };
        file.extend(tag.iter().chain(&version.to_le_bytes()).chain(&flags.to_le_bytes()));
        file.extend((start as u64).to_le_bytes().iter().chain(&(bytes.len() as u64).to_le_bytes()));
        file.extend(crc32fast::hash(bytes).to_le_bytes());
    }
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file.reserve_exact(end - file.len());
    for NewSection { bytes, .. } in sections {
        file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
        file.extend_from_slice(bytes);
    }
    file
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

fn cut_short(length: u64) -> FileError {
    FileError::Malformed(format!("it is cut short at byte {length}"))
}

/// How many bytes [`read_table`] needs, from the first [`HEADER`] of them.
pub fn table_length(kind: &Kind, start: &[u8]) -> Result<usize, FileError> {
    if !start.starts_with(&kind.magic) {
        return Err(FileError::WrongKind(kind.noun));
    }
    let header = start.get(..HEADER).ok_or_else(|| cut_short(start.len() as u64))?;
    match (number(&header[8..12]), number(&header[12..])) {
        (version, _) if version != u64::from(VERSION) => {
            Err(FileError::Unsupported(format!("its format, at byte 8, is {version}, and this one reads {VERSION}")))
        }
        (_, count) if count > MAX_SECTIONS as u64 => {
            Err(FileError::Malformed(format!("byte 12 claims {count} sections")))
        }
        (_, count) => Ok(HEADER + count as usize * ENTRY + 4),
    }
}

/// The sections of a file of `file_length` bytes that begins with `start`. They lie inside it, in order.
pub fn read_table(kind: &Kind, start: &[u8], file_length: u64) -> Result<Vec<Section>, FileError> {
    let length = table_length(kind, start)?;
    let (table, checksum) = start.get(..length).ok_or_else(|| cut_short(file_length))?.split_at(length - 4);
    if u64::from(crc32fast::hash(table)) != number(checksum) {
        return Err(FileError::Malformed(format!("its table of sections, before byte {length}, fails its checksum")));
    }
    let mut end = length as u64;
    let read_entry = |entry: &[u8]| {
        let start = number(&entry[8..16]);
        let section = Section {
            tag: [entry[0], entry[1], entry[2], entry[3]],
            range: start..start.saturating_add(number(&entry[16..24])),
            version: number(&entry[4..6]) as u16,
            required: number(&entry[6..8]) as u16 & REQUIRED != 0,
            checksum: number(&entry[24..]) as u32,
        };
        if start < end {
            return Err(FileError::Malformed(format!("{section} overlaps what comes before it")));
        }
        end = section.range.end;
        if end > file_length { Err(cut_short(file_length)) } else { Ok(section) }
    };
    table[HEADER..].chunks_exact(ENTRY).map(read_entry).collect()
}

/// Makes the checksums fit whatever the file now holds, so that a test's damage reaches the checks behind them.
pub fn reseal(file: &mut [u8]) {
    let Some(count) = file.get(12..HEADER).map(number) else { return };
    let table_end = HEADER + (count as usize).min(MAX_SECTIONS) * ENTRY;
    if file.len() < table_end + 4 {
        return;
    }
    for at in (HEADER..table_end).step_by(ENTRY) {
        let (start, length) = (number(&file[at + 8..at + 16]) as usize, number(&file[at + 16..at + 24]) as usize);
        let checksum = crc32fast::hash(file.get(start..start.saturating_add(length)).unwrap_or_default());
        file[at + 24..at + ENTRY].copy_from_slice(&checksum.to_le_bytes());
    }
    let checksum = crc32fast::hash(&file[..table_end]);
    file[table_end..table_end + 4].copy_from_slice(&checksum.to_le_bytes());
}
