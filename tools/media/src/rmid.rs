//! The instruments that an RMID file carries after its music.

use crate::audio::chunks::{Chunk, Order, chunks};

fn parts(file: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let is_rmid = file.starts_with(b"RIFF") && file.get(8..12) == Some(b"RMID");
    chunks(if is_rmid { &file[12..] } else { &[] }, Order::Little)
}

/// The DLS file or SoundFont inside, whole.
pub fn instruments(file: &[u8]) -> Option<&[u8]> {
    let is_bank = |chunk: &Chunk| chunk.id == *b"RIFF" && matches!(chunk.body.get(..4), Some(b"DLS " | b"sfbk"));
    let chunk = parts(file).find(is_bank)?;
    let body = file.len() - chunk.rest.len();
    Some(&file[body - 8..body + chunk.body.len()])
}

/// What the file says to add to its instruments' bank numbers.
pub fn bank_offset(file: &[u8]) -> Option<u16> {
    let info = parts(file).filter(|chunk| chunk.id == *b"LIST").find_map(|chunk| chunk.body.strip_prefix(b"INFO"))?;
    Order::Little.u16(chunks(info, Order::Little).find(|chunk| chunk.id == *b"DBNK")?.body, 0)
}
