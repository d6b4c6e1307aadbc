//! Banks as `.dsb` files: a section of postcard for each table, then the resident and the streamed audio.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::loaded::Storage;
use super::{Bank, BankError, Bytes, Contents};
use crate::container::{self, Kind, Section, Tag};

/// The first bytes of every bank.
pub const MAGIC: [u8; 8] = *b"DSGBANK\0";

const BANK: Kind = Kind { magic: MAGIC, noun: "bank" };
const RESIDENT: Tag = *b"AUDI";
const STREAMED: Tag = *b"STRM";

macro_rules! tables {
    ($($tag:literal $field:ident,)*) => {
        const TABLES: &[Tag] = &[$(*$tag),*];

        fn encode_tables(contents: &Contents) -> Vec<Vec<u8>> {
            vec![$(container::encode(&contents.$field)),*]
        }

        fn decode_table(contents: &mut Contents, section: &Section, bytes: &[u8]) -> Result<(), BankError> {
            match &section.tag {
                $($tag => contents.$field = section.decode(bytes)?,)*
                _ => {}
            }
            Ok(())
        }
    };
}

tables! {
    b"ABOU" about,
    b"REGS" registers,
    b"SMPL" samples,
    b"INST" instruments,
    b"SEQS" sequences,
    b"PLYR" players,
    b"TRAN" transitions,
    b"PMAP" pitch_maps,
    b"SNDS" sounds,
    b"BUSS" buses,
    b"SNAP" snapshots,
    b"CODE" scripts,
    b"SYMS" symbols,
    b"CURV" curves,
    b"LIST" lists,
}

/// The bytes of a bank file.
pub fn write(contents: &Contents, resident: &[u8], streamed: &[u8]) -> Vec<u8> {
    let tables = encode_tables(contents);
    let tables = TABLES.iter().copied().zip(tables.iter().map(Vec::as_slice));
    container::write(&BANK, &tables.chain([(RESIDENT, resident), (STREAMED, streamed)]).collect::<Vec<_>>())
}

fn is_wanted(section: &Section) -> Result<bool, BankError> {
    section.is_wanted(TABLES.contains(&section.tag) || [RESIDENT, STREAMED].contains(&section.tag))
}

impl Bank {
    /// Validates a whole file and uses its audio where it lies, unless that is at an odd address.
    pub fn from_bytes(bytes: Bytes) -> Result<Self, BankError> {
        let file = (*bytes).as_ref();
        let sections = container::read_table(&BANK, file, file.len() as u64)?;
        let (mut contents, mut storage) = (Contents::default(), Storage::new(&sections));
        for section in sections {
            if !is_wanted(&section)? {
                continue;
            }
            let place = section.range.start as usize..section.range.end as usize;
            let own = &file[place.clone()];
            match section.tag {
                RESIDENT if own.as_ptr().addr().is_multiple_of(2) => {
                    section.verify(own)?;
                    storage.resident = (bytes.clone(), place);
                }
                RESIDENT => section.verify(own).map(|()| storage.hold(own.to_vec()))?,
                STREAMED => storage.streamed = section.verify(own).map(|()| section.range)?,
                _ => decode_table(&mut contents, &section, own)?,
            }
        }
        storage.file = Some(bytes);
        Self::assemble(contents, storage)
    }

    /// Reads and validates all but the streamed audio, which stays where it is.
    pub fn read(mut file: impl Read + Seek) -> Result<Self, BankError> {
        let length = file.seek(SeekFrom::End(0))?;
        let mut read = |range: &Range<u64>| -> std::io::Result<Vec<u8>> {
            let mut bytes = vec![0; (range.end.min(length) - range.start) as usize];
            file.seek(SeekFrom::Start(range.start))?;
            file.read_exact(&mut bytes).map(|()| bytes)
        };
        let table_length = container::table_length(&BANK, &read(&(0..container::HEADER as u64))?)?;
        let sections = container::read_table(&BANK, &read(&(0..table_length as u64))?, length)?;
        let (mut contents, mut storage) = (Contents::default(), Storage::new(&sections));
        for section in sections {
            if !is_wanted(&section)? {
                continue;
            }
            match section.tag {
                RESIDENT => {
                    let audio = read(&section.range)?;
                    section.verify(&audio)?;
                    storage.hold(audio);
                }
                STREAMED => storage.streamed = section.range,
                _ => decode_table(&mut contents, &section, &read(&section.range)?)?,
            }
        }
        Self::assemble(contents, storage)
    }
}

#[cfg(test)]
mod tests;
