//! AIFF and AIFF-C files. symphonia refuses several kinds, rounds the rate and hides loops.

use super::chunks::Order::{Big, Little};
use super::chunks::{chunks, find};
use super::pcm::Encoding;
use super::{Audio, Decoded, Report, ima4, lengths, playing};
use crate::Message;

pub fn decode(bytes: &[u8], report: &mut Report) -> Result<Decoded, Message> {
    let is_used = |id: &[u8; 4]| matches!(id, b"COMM" | b"SSND" | b"MARK" | b"INST");
    let chunks: Vec<_> = chunks(&bytes[12..], Big).filter(|chunk| is_used(&chunk.id)).collect();
    let common = find(&chunks, b"COMM").ok_or_else(|| report.error("the AIFF file has no `COMM` chunk"))?.body;
    let (Some(channels), Some(stated), Some(bits), Some(rate)) =
        (Big.u16(common, 0), Big.u32(common, 2), Big.u16(common, 6), common.get(8..18))
    else {
        return Err(report.error("the `COMM` chunk is cut short"));
    };
    let (channels, is_compressed) = (usize::from(channels), &bytes[8..12] == b"AIFC");
    let kind = common.get(18..22).filter(|_| is_compressed).unwrap_or(b"NONE");
    let encoding = encoding(kind, bits.into()).ok_or_else(|| {
        report.unsupported(&format!("an AIFF file of encoding `{}` with {bits} bits", kind.escape_ascii()))
    })?;

    let sound = find(&chunks, b"SSND").map(|sound| match lengths::is_unknown(&sound, Big) {
        true => sound.resized(sound.rest.len()),
        false => lengths::with_overrun(sound, bytes, Big.number(&bytes[4..8]), Big, report),
    });
    let data = match sound.map(|sound| sound.body) {
        None if stated > 0 => return Err(report.error("the AIFF file has no `SSND` chunk")),
        None => &[],
        Some(body) => Big.u32(body, 0).and_then(|offset| body.get(8..)?.get(offset as usize..)).unwrap_or_default(),
    };
    let channels = encoding.decode(data, channels, report)?;
    let mut audio = Audio { rate: extended_float(rate), channels, ..Audio::default() };
    // IMA files count their blocks here, and other writers their frames.
    let stated = stated as usize * if encoding == Encoding::Ima4 { ima4::BLOCK_FRAMES } else { 1 };
    if audio.frames() < stated && sound.is_some_and(|sound| !sound.is_whole()) {
        report.warn(format!("the file is cut short: it holds {} of its {stated} frames", audio.frames()));
    }
    // Audio that is aligned to a disk's blocks is padded to fill the last one.
    let alignment = sound.and_then(|sound| Big.u32(sound.body, 4)).unwrap_or(0) as usize;
    if audio.frames().saturating_sub(stated) <= encoding.frames_in(alignment, audio.channels.len()) {
        audio.channels.iter_mut().for_each(|channel| channel.truncate(stated));
    }
    playing::read_aiff_chunks(&chunks, &mut audio, report);
    Ok(Decoded { audio, container: if is_compressed { "AIFF-C" } else { "AIFF" }, encoding: encoding.to_string() })
}

fn encoding(kind: &[u8], bits: usize) -> Option<Encoding> {
    let signed = |bits: usize, order| {
        (1..=32).contains(&bits).then(|| Encoding::Signed { bytes: bits.div_ceil(8), bits, order })
    };
    match kind.to_ascii_lowercase().as_slice() {
        b"none" | b"twos" => signed(bits, Big),
        b"sowt" => signed(bits, Little),
        b"in24" => signed(24, Big),
        b"42ni" => signed(24, Little),
        b"in32" => signed(32, Big),
        b"23ni" => signed(32, Little),
        b"raw " => Some(Encoding::Unsigned8),
        b"fl32" => Some(Encoding::Float { bytes: 4, order: Big }),
        b"fl64" => Some(Encoding::Float { bytes: 8, order: Big }),
        b"alaw" => Some(Encoding::ALaw),
        b"ulaw" => Some(Encoding::MuLaw),
        b"ima4" => Some(Encoding::Ima4),
        _ => None,
    }
}

/// An 80-bit float.
fn extended_float(bytes: &[u8]) -> f64 {
    let head = Big.number(&bytes[..2]);
    let size = libm::scalbn(Big.number(&bytes[2..]) as f64, (head & 0x7fff) as i32 - 16383 - 63);
    if head >> 15 == 0 { size } else { -size }
}
