//! Saves: the control state as a list of records that go by name, label and musical offset, never by index.
//!
//! So a save outlives a rebuilt bank, and reloading a bank is a capture and a restore on one frame. Both run on the
//! audio thread, in memory that was set aside.

mod file;

use crate::command::{Command, Cue, Handle};
use crate::container::FileError;
use crate::name::NameId;
use crate::reader::Reader;
pub use crate::record::*;
use crate::stored::Stored;
use crate::v1;

/// Buses that one restore can leave playing.
pub const MAX_KEPT_BUSES: usize = 16;

/// The state of a conductor on one frame.
#[derive(Clone, Debug, Default)]
pub struct Save {
    /// Stored records in postcard, one after another.
    bytes: Vec<u8>,
    capacity: usize,
    overflowed: bool,
}

/// Writes into a `Vec` without ever growing it.
struct Within<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Within<'_> {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        if bytes.len() > self.0.capacity() - self.0.len() {
            return Err(postcard::Error::SerializeBufferFull);
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Save {
    /// The first bytes of every save file.
    pub const MAGIC: [u8; 8] = file::SAVE.magic;

    /// An empty save that can hold this many bytes of records without allocating.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { bytes: Vec::with_capacity(capacity), capacity, overflowed: false }
    }

    /// Empties it for a capture. Only a clone, which has no memory set aside, allocates here.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.bytes.reserve_exact(self.capacity);
        self.overflowed = false;
    }

    /// Whether the last capture fitted. One that did not has lost its last records, and should not be stored.
    pub fn is_whole(&self) -> bool {
        !self.overflowed
    }

    /// The highest handle among its sounds. New handles should be numbered above it.
    pub fn highest_handle(&self) -> Option<Handle> {
        let handle = |record| match record {
            Record::Sound { handle, .. } | Record::Cue(Cue { command: Command::Play { handle, .. }, .. }) => handle,
            _ => None,
        };
        self.records().filter_map(handle).max()
    }

    /// The bytes of a save file.
    pub fn to_bytes(&self) -> Vec<u8> {
        file::write::<v1::Record>(&self.bytes)
    }

    /// Reads a save file. Whatever this accepts is safe to restore.
    pub fn from_bytes(file: &[u8]) -> Result<Self, FileError> {
        let save = Self { bytes: file::read::<v1::Record>(file)?, ..Self::default() };
        if !matches!(save.records().next(), Some(Record::Header { rate: 1.., .. })) {
            return Err(FileError::Malformed("it has no header".to_owned()));
        }
        Ok(save)
    }

    /// The same save, with each hash of a name replaced.
    pub fn renamed(&self, rename: &dyn Fn(NameId) -> NameId) -> Self {
        // A hash takes from one byte to ten.
        let (mut renamed, mut reader) = (Self::with_capacity(self.bytes.len() * 10), Reader::new(&self.bytes));
        reader.rename = rename;
        while let Some(record) = reader.read(v1::Record::load) {
            renamed.push(&record);
        }
        Self { bytes: renamed.bytes.as_slice().into(), ..Self::default() }
    }

    /// Adds a record, unless it is full.
    pub fn push(&mut self, record: &Record) {
        let (record, before) = (v1::Record::store(record), self.bytes.len());
        if self.overflowed || postcard::serialize_with_flavor(&record, Within(&mut self.bytes)).is_err() {
            self.bytes.truncate(before);
            self.overflowed = true;
        }
    }

    /// Its records, in order.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || file::take::<v1::Record>(&mut rest).map(|(record, _)| record))
    }
}
