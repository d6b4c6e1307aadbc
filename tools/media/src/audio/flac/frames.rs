//! Finds the frames of a FLAC file by their checksums alone. A FLAC frame is what other codecs call a packet.

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
use symphonia::core::io::Monitor;

use crate::audio::chunks::Order::Big;

/// Audio looks like a header about once in 16 MB, so a frame's end is among the next few.
const LOOKAHEAD: usize = 16;

/// A checksum comes right by chance once in 64 KiB, so a frame's end is among the first few places where it does.
const CHANCES: usize = 8;

#[derive(Clone, Copy)]
pub struct Header {
    /// Its own number, or that of its first sample.
    pub number: u64,
    pub counts_samples: bool,
    pub frames: u64,
    /// None defers to the file's header, as with `bits`.
    pub rate: Option<u32>,
    pub channels: u8,
    /// One of two channels is their difference.
    pub is_joint: bool,
    pub bits: Option<u8>,
}

pub struct Frame<'a> {
    pub header: Header,
    pub at: usize,
    /// None if it is damaged.
    pub bytes: Option<&'a [u8]>,
}

impl Header {
    pub fn at_start_of(bytes: &[u8]) -> Option<Self> {
        let [0xff, blocking @ (0xf8 | 0xf9), sizes, layout, lead, ..] = *bytes else { return None };
        let mut at = 5;
        let mut take = |count: usize| {
            at += count;
            bytes.get(at - count..at)
        };
        // The number is coded as UTF-8 codes a letter.
        let ones = Some(lead.leading_ones()).filter(|ones| !matches!(ones, 1 | 8))?;
        let append = |number: u64, byte: &u8| (byte >> 6 == 2).then_some(number << 6 | u64::from(byte & 0x3f));
        let number = take(ones.saturating_sub(1) as usize)?.iter().try_fold((lead & 0x7f >> ones).into(), append)?;
        let frames = match sizes >> 4 {
            0 => return None,
            1 => 192,
            code @ 2..=5 => 144 << code,
            code @ 6..=7 => Big.number(take(usize::from(code) - 5)?) + 1,
            code => 1 << code,
        };
        const RATES: [u64; 12] =
            [0, 88_200, 176_400, 192_000, 8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000];
        let rate = match sizes & 15 {
            12 => Big.number(take(1)?) * 1000,
            13 => Big.number(take(2)?),
            14 => Big.number(take(2)?) * 10,
            code => *RATES.get(usize::from(code))?,
        };
        let channels = *[1, 2, 3, 4, 5, 6, 7, 8, 2, 2, 2].get(usize::from(layout >> 4))?;
        let bits = [0, 8, 12, 0, 16, 20, 24, 32][usize::from(layout >> 1 & 7)];
        take(1)?;
        let mut checksum = Crc8Ccitt::new(0);
        checksum.process_buf_bytes(&bytes[..at]);
        (checksum.crc() == 0 && layout & 1 == 0).then_some(Self {
            number,
            counts_samples: blocking & 1 == 1,
            frames,
            rate: (rate > 0).then_some(rate as u32),
            channels,
            is_joint: layout >> 4 >= 8,
            bits: (bits > 0).then_some(bits),
        })
    }
}

/// Every frame. Where no header follows one, as before a tag, `decodes` is asked whether some bytes hold all its audio.
pub fn find<'a>(bytes: &'a [u8], mut decodes: impl FnMut(&[u8]) -> bool) -> Vec<Frame<'a>> {
    let headers: Vec<_> = (0..bytes.len()).filter_map(|at| Some((at, Header::at_start_of(&bytes[at..])?))).collect();
    let (mut frames, mut end) = (Vec::new(), 0);
    for (index, &(at, header)) in headers.iter().enumerate() {
        if at < end {
            continue;
        }
        let ends = headers[index + 1..].iter().map(|(at, _)| *at).chain([bytes.len()]).take(LOOKAHEAD);
        let next = ends.clone().next().unwrap_or(at);
        let length = checked(&bytes[at..], ends.map(|end| end - at)).next().or_else(|| {
            // Zeros after a frame keep its checksum right, and are not chances of their own.
            let (frame, mut last) = (&bytes[at..next], 0);
            let chances = checked(frame, 8..=frame.len()).filter(|&end| std::mem::replace(&mut last, end) + 1 != end);
            let mut ends = chances.take(CHANCES).flat_map(|end| end..=frame.len().min(end + 2));
            ends.find(|&end| decodes(&frame[..end - 2]) && !decodes(&frame[..end - 3]))
        });
        end = at + length.unwrap_or(0);
        frames.push(Frame { header, at, bytes: length.map(|_| &bytes[at..end]) });
    }
    frames
}

/// Those of some rising lengths at which `bytes` end in their own checksum.
fn checked(bytes: &[u8], lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let (mut checksum, mut done) = (Crc16Ansi::new(0), 0);
    lengths.filter(move |&length| {
        checksum.process_buf_bytes(&bytes[std::mem::replace(&mut done, length)..length]);
        checksum.crc() == 0
    })
}
