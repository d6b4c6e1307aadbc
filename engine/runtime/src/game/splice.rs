//! Makes a bank from one that is loaded and the bytes that a tool has sent.
//!
//! Audio that is unchanged is shared with the old bank, and a stream that is unchanged is still read from its file.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use dalsegno_format::bank::Bank;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::opened::{Opened, SharedFile, Stretch};
use crate::error::{Error, ErrorKind, Result};
use crate::protocol::{Area, Image, Limits, MAX_BANK_BYTES, Patch, Piece};

fn misfit() -> Error {
    Error::new(ErrorKind::Bank, "the changes do not fit the bank that is loaded")
}

pub(super) fn apply(Patch { extents, areas, .. }: &Patch, base: Option<&Opened>, sent: &[u8]) -> Result<Opened> {
    let (image, mut sent) = (base.map(|base| Image::of(&base.bank)), sent);
    let old = |area| image.as_ref().map_or(&[][..], |image| image.bytes(area));
    let [tables, resident, decoded, streamed] = areas;

    let length = tables.iter().fold(0_u64, |sum, piece| sum.saturating_add(length_of(piece)));
    if length > Limits::REPLY.payload.into() {
        return Err(Error::new(ErrorKind::Bank, "the bank's tables are too large to be sent to a game"));
    }
    let tables = assemble(tables, length, old(Area::Tables), &mut sent)?;
    let mut bank = Bank::from_tables(&tables, *extents).map_err(|error| Error::new(ErrorKind::Bank, error))?;

    let unchanged = |pieces: &[Piece], area, length| {
        base.filter(|_| pieces == [Piece::Kept(0..length)] && old(area).len() as u64 == length)
    };
    match unchanged(resident, Area::Resident, extents.resident) {
        Some(base) => bank.share_resident(&base.bank),
        None => bank.hold_resident(assemble(resident, extents.resident, old(Area::Resident), &mut sent)?),
    }
    match unchanged(decoded, Area::Decoded, bank.decoded_length()) {
        Some(base) => bank.share_decoded(&base.bank),
        None => bank.hold_decoded(assemble(decoded, bank.decoded_length(), old(Area::Decoded), &mut sent)?),
    }
    let stretches = stretches(streamed, base, sent)?;
    let file = bank.has_streams().then(|| SharedFile::new(Spliced { stretches: stretches.clone(), position: 0 }));
    // A recording that cannot find this build falls back on the game's own.
    let path = base.and_then(|base| base.path.clone());
    Ok(Opened { bank: Arc::new(bank), file, path, origin: None, stretches: Some(stretches) })
}

fn length_of(piece: &Piece) -> u64 {
    match piece {
        Piece::Kept(range) => range.end.saturating_sub(range.start),
        Piece::New(length) | Piece::Gap(length) => *length,
    }
}

/// An area that lies in memory, and must come to `length` bytes. What it uses of `sent` is taken off that.
fn assemble<T>(pieces: &[Piece], length: u64, old: &[u8], sent: &mut &[u8]) -> Result<Vec<T>>
where
    T: Clone + Default + FromBytes + IntoBytes + Immutable,
{
    let index = |at: u64| usize::try_from(at).ok();
    let source = |piece: &Piece| match piece {
        Piece::Kept(range) => old.get(index(range.start)?..index(range.end)?),
        Piece::New(length) => sent.split_off(..index(*length)?),
        Piece::Gap(_) => None,
    };
    let sources = pieces.iter().map(source).collect::<Option<Vec<_>>>().ok_or_else(misfit)?;
    if sources.iter().map(|source| source.len() as u64).sum::<u64>() != length {
        return Err(misfit());
    }
    let (mut whole, items) = (Vec::new(), (length as usize).div_ceil(size_of::<T>()));
    if length > MAX_BANK_BYTES || whole.try_reserve_exact(items).is_err() {
        return Err(Error::new(ErrorKind::Bank, format!("the game has no room for {length} bytes of audio")));
    }
    whole.resize(items, T::default());
    let mut at = 0;
    for source in sources {
        whole.as_mut_bytes()[at..][..source.len()].copy_from_slice(source);
        at += source.len();
    }
    Ok(whole)
}

/// Each leads straight to a file or to memory, however many changes have gone before.
fn stretches(pieces: &[Piece], base: Option<&Opened>, sent: &[u8]) -> Result<Arc<[Stretch]>> {
    /// Far more than a bank has streams. Each piece could otherwise multiply them.
    const MOST: usize = 1 << 16;
    let whole_file = |base: &Opened| {
        let Range { start, end } = base.bank.streamed();
        base.file.iter().map(|file| Stretch { range: 0..end - start, file: file.clone(), from: start }).collect()
    };
    let old = base.map(|base| base.stretches.clone().unwrap_or_else(|| whole_file(base))).unwrap_or_default();
    let (memory, mut new, mut at, mut used) = (SharedFile::new(Cursor::new(sent.to_vec())), Vec::new(), 0_u64, 0);
    for piece in pieces {
        let end = at.checked_add(length_of(piece)).filter(|_| new.len() < MOST).ok_or_else(misfit)?;
        match piece {
            Piece::Kept(kept) => {
                let first = old.partition_point(|it| it.range.end <= kept.start);
                for it in old[first..].iter().take_while(|it| it.range.start < kept.end && !kept.is_empty()) {
                    let [start, end] = [it.range.start.max(kept.start), it.range.end.min(kept.end)];
                    let range = at + (start - kept.start)..at + (end - kept.start);
                    new.push(Stretch { range, file: it.file.clone(), from: it.from + (start - it.range.start) });
                }
            }
            Piece::New(length) if *length > sent.len() as u64 - used => return Err(misfit()),
            Piece::New(length) => {
                new.push(Stretch { range: at..end, file: memory.clone(), from: used });
                used += length;
            }
            Piece::Gap(_) => {}
        }
        at = end;
    }
    if used == sent.len() as u64 { Ok(new.into()) } else { Err(misfit()) }
}

/// Reads stretches as one file, which ends at any gap.
struct Spliced {
    /// In order.
    stretches: Arc<[Stretch]>,
    position: u64,
}

impl Read for Spliced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let next = self.stretches.get(self.stretches.partition_point(|it| it.range.end <= self.position));
        let Some(Stretch { range, file, from }) = next.filter(|it| it.range.start <= self.position) else {
            return Ok(0);
        };
        let mut file = file.clone();
        file.seek(SeekFrom::Start(from + (self.position - range.start)))?;
        file.take(range.end - self.position).read(buffer).inspect(|count| self.position += *count as u64)
    }
}

impl Seek for Spliced {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(position) = to else { return Err(io::ErrorKind::Unsupported.into()) };
        self.position = position;
        Ok(position)
    }
}
