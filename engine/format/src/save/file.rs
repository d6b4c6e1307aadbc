//! Saves as files. Kinds of record that release 1 did not have go in a section of their own, which an older reader
//! skips. A new variant inside an old kind raises the version of the main section, so an older reader refuses it.

use crate::container::{self, FileError, Kind, NewSection, Tag};
use crate::reader::Reader;
use crate::stored::Stored;

pub const SAVE: Kind = Kind { magic: *b"DSGSAVE\0", noun: "save" };
/// Records, one after another.
const RECORDS: Tag = *b"RECS";
/// Records of later kinds, each after a little-endian `u32`: how many bytes of the main section come before it.
const LATER: Tag = *b"MORE";

/// Takes the first record off some bytes, and gives it with its own.
pub fn take<'a, R: Stored>(bytes: &mut &'a [u8]) -> Option<(R::Working, &'a [u8])> {
    let mut reader = Reader::new(bytes);
    let record = reader.read(R::load)?;
    Some((record, bytes.split_off(..bytes.len() - reader.left())?))
}

/// The file of these records.
pub fn write<R: Stored>(mut records: &[u8]) -> Vec<u8> {
    let mut main = NewSection::raw(RECORDS, &[]);
    let mut later = NewSection { required: false, ..NewSection::raw(LATER, &[]) };
    while let Some((record, bytes)) = take::<R>(&mut records) {
        let record = R::store(&record);
        let section = if record.since() == 1 {
            &mut main
        } else {
            later.bytes.to_mut().extend_from_slice(&(main.bytes.len() as u32).to_le_bytes());
            &mut later
        };
        section.bytes.to_mut().extend_from_slice(bytes);
        section.version = section.version.max(record.version());
    }
    let count = if later.bytes.is_empty() { 1 } else { 2 };
    container::write(&SAVE, &[main, later][..count])
}

/// The records of a file, in their order. Each of them can be decoded.
pub fn read<R: Stored>(file: &[u8]) -> Result<Vec<u8>, FileError> {
    let (mut main, mut later): (&[u8], &[u8]) = (&[], &[]);
    for section in container::read_table(&SAVE, file, file.len() as u64)? {
        if section.is_wanted([RECORDS, LATER].contains(&section.tag).then_some(R::NEWEST))? {
            section.verify(section.of(file))?;
            *(if section.tag == RECORDS { &mut main } else { &mut later }) = section.of(file);
        }
    }
    let (mut records, length) = (Vec::with_capacity(main.len() + later.len()), main.len());
    while !main.is_empty() || !later.is_empty() {
        let next = match later.split_first_chunk() {
            Some((place, rest)) if u32::from_le_bytes(*place) as usize == length - main.len() => {
                later = rest;
                &mut later
            }
            _ => &mut main,
        };
        let left = next.len();
        let undecodable = || FileError::Malformed(format!("a record {left} bytes from its end cannot be decoded"));
        records.extend_from_slice(take::<R>(next).ok_or_else(undecodable)?.1);
    }
    Ok(records)
}

#[cfg(test)]
mod tests;
