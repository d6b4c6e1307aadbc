//! VAG files: one sample for a voice (`VAGp`), or interleaved channels for a stream (`VAGi`).

use dalsegno_format::adpcm::{BLOCK_BYTES, BLOCK_FRAMES, Block};

use super::Packed;
use super::voice::{self, END, REPEAT, START};
use crate::Message;
use crate::buffer::{Audio, MAX_CHANNELS, MAX_SAMPLES};

const HEADER: usize = 0x30;

/// Where a stream's data begins: one sector of a disc.
const STREAM_HEADER: usize = 0x800;

/// Whether these are the first bytes of some kind of VAG file.
pub(crate) fn is_vag(bytes: &[u8]) -> bool {
    matches!(bytes.first_chunk(), Some(b"VAGp" | b"pGAV" | b"VAGi" | b"VAG1" | b"VAG2" | b"AAAp"))
}

/// A `VAGp` file of the first channel. One silent block comes before the audio.
pub fn write_voice(name: &str, packed: &Packed) -> Vec<u8> {
    let blocks = voice::flagged(packed.channels().next().unwrap_or_default(), packed.looped.as_ref());
    [&header(b"VAGp", name, packed, blocks.len()), blocks.as_flattened()].concat()
}

/// A `VAGi` file in chunks of so many blocks, of audio that was packed for a [`super::Layout::Stream`] of the same.
pub fn write_stream(name: &str, packed: &Packed, chunk: usize) -> Vec<u8> {
    let channels: Vec<_> = packed.channels().collect();
    let length = channels.first().map_or(0, |blocks| blocks.len());
    let mut file = header(b"VAGi", name, packed, length);
    let loop_start = packed.looped.as_ref().map_or(0, |looped| looped.start as usize / BLOCK_FRAMES * BLOCK_BYTES);
    file[0x08..0x0c].copy_from_slice(&((chunk * BLOCK_BYTES) as u32).to_le_bytes());
    file[0x14..0x18].copy_from_slice(&(loop_start as u32).to_be_bytes());
    file[0x1e] = channels.len() as u8;
    file.resize(STREAM_HEADER, 0);
    let chunks = (length + usize::from(packed.looped.is_none())).div_ceil(chunk);
    for index in 0..chunks {
        for blocks in &channels {
            let mut part: Vec<_> = blocks.iter().skip(index * chunk).take(chunk).copied().collect();
            part.resize(chunk, Block::default());
            // At each chunk's end the voice jumps to wherever the driver has put the next.
            let stops = packed.looped.is_none() && index + 1 == chunks;
            part[chunk - 1][1] = if stops { START | END } else { REPEAT | END };
            file.extend_from_slice(part.as_flattened());
        }
    }
    file
}

fn header(magic: &[u8; 4], name: &str, packed: &Packed, blocks: usize) -> Vec<u8> {
    let words = [0x20, 0, (blocks * BLOCK_BYTES) as u32, packed.rate.round() as u32, 0, 0, 0];
    let mut header = [magic, words.map(u32::to_be_bytes).as_flattened()].concat();
    header.extend(name.chars().take(15).map(|c| if c.is_ascii_graphic() || c == ' ' { c as u8 } else { b'_' }));
    header.resize(HEADER, 0);
    header
}

/// Decodes a VAG file by the console's rule. Every block that sounds is kept, a leading silent one included.
pub(crate) fn decode(name: &str, bytes: &[u8], warnings: &mut Vec<Message>) -> Result<Audio, Message> {
    let error = |at: usize, text: &str| Message::error(name, text).at(format!("byte {at}"));
    let Some(head) = bytes.first_chunk::<HEADER>().filter(|head| is_vag(&head[..])) else {
        return Err(error(0, if is_vag(bytes) { "the file ends inside its header" } else { "this is not a VAG file" }));
    };
    if bytes.len() / BLOCK_BYTES > MAX_SAMPLES / BLOCK_FRAMES {
        return Err(Message::error(name, format!("the audio is longer than the limit of {MAX_SAMPLES} samples")));
    }
    let big = |at: usize| u32::from_be_bytes([head[at], head[at + 1], head[at + 2], head[at + 3]]);
    let swapped = matches!(big(4), 0x0200_0000 | 0x4000_0000);
    let word = |at: usize| if swapped || head.starts_with(b"pGAV") { big(at).swap_bytes() } else { big(at) } as usize;
    let (size, rate) = (word(0x0c), word(0x10));
    let has_twin = |&at: &usize| bytes.get(at..at + 4) == Some(&head[..4]);
    let mut looped = None;
    let mut channels = match &head[..4] {
        b"AAAp" => return Err(error(0, "this is an `AAAp` wrapper around VAG files, which cannot be read")),
        _ if matches!(word(4), 0x2_0001 | 0x3_0000) => {
            return Err(error(4, "this is HEVAG, the codec of later consoles, which cannot be decoded"));
        }
        _ if rate == 0 => return Err(error(0x10, "the header gives a sample rate of 0")),
        b"VAGi" => {
            let (interleave, count) = (big(8).swap_bytes() as usize, usize::from(head[0x1e]));
            if interleave == 0 || !interleave.is_multiple_of(BLOCK_BYTES) {
                return Err(error(8, &format!("an interleave of {interleave} bytes is no whole number of blocks")));
            } else if count > MAX_CHANNELS {
                return Err(error(0x1e, &format!("the file has {count} channels; the limit is {MAX_CHANNELS}")));
            }
            looped = Some(word(0x14) / BLOCK_BYTES * BLOCK_FRAMES).filter(|&start| start > 0);
            split(bytes, STREAM_HEADER, interleave, if count == 0 { 2 } else { count })
        }
        b"VAG2" => split(bytes, 0x40, 0x800, 2),
        b"VAG1" => split(bytes, 0x40, BLOCK_BYTES, 1),
        _ => match [0x800, 0x1000, 0x6000].into_iter().find(has_twin) {
            Some(interleave) => {
                let without_header = |blocks: Vec<Block>| blocks.into_iter().skip(HEADER / BLOCK_BYTES).collect();
                split(bytes, 0, interleave, 2).into_iter().map(without_header).collect()
            }
            None if head[0x1e] > 1 && word(4) != 2 && head[0x14..0x1e] == [0; 10] => {
                return Err(error(0x1e, "the header gives several channels, but not how they are interleaved"));
            }
            None => split(bytes, if swapped { 0x40 } else { HEADER }, BLOCK_BYTES, 1),
        },
    };

    let present = channels.iter().map(Vec::len).min().unwrap_or(0);
    let stated = if size == 0 { present } else { size / BLOCK_BYTES };
    let is_stream = matches!(&head[..4], b"VAGi" | b"VAG2");
    // Some writers leave the leading silent block out of the size, and others count the header or every channel.
    let flagged = voice::extent(&channels[0][..present.min(stated + 1)]).filter(|_| !is_stream);
    if flagged.is_none() && stated > present + 4 && stated.abs_diff(present * channels.len()) > 4 {
        let text = format!("the file is cut short: it holds {present} of the {stated} blocks that its header promises");
        warnings.push(Message::warning(name, text));
    }
    let unflagged = if present == stated + 1 && !is_stream { present } else { present.min(stated) };
    let streamed_loop = looped.map(|start| start..unflagged * BLOCK_FRAMES).filter(|looped| !looped.is_empty());
    let (length, looped) = flagged.unwrap_or((unflagged, streamed_loop));
    channels.iter_mut().for_each(|blocks| blocks.truncate(length));
    if let Some(index) = channels[0].iter().position(|block| block[0] >> 4 > 4 || block[0] & 15 > 12) {
        let text = "no encoder writes this filter or shift, so the file may be damaged";
        warnings.push(Message::warning(name, text).at(format!("block {index}")));
    }
    Ok(Audio {
        rate: rate as f64,
        channels: channels.iter().map(|b| voice::samples(b)).collect(),
        looped,
        root: None,
        speakers: None,
    })
}

/// Each channel's blocks, from chunks that take turns.
fn split(bytes: &[u8], start: usize, interleave: usize, count: usize) -> Vec<Vec<Block>> {
    let mut channels = vec![Vec::new(); count];
    for (index, chunk) in bytes.get(start..).unwrap_or_default().chunks(interleave).enumerate() {
        channels[index % count].extend_from_slice(chunk.as_chunks().0);
    }
    channels
}
