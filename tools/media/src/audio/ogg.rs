//! Finds what an Ogg stream has lost. symphonia passes over a damaged page without a word.

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::chunks::Order::Little;

const HEADER_BYTES: usize = 27;
const LAST_PAGE: u8 = 4;

/// What the pages of one stream say. Times are in frames.
#[derive(Default)]
pub struct Survey {
    pub holes: Vec<Hole>,
    /// The first page of audio is damaged. A recording of a broadcast starts late too, but cleanly.
    pub lacks_start: bool,
    pub lacks_end: bool,
    /// The time at the end of the last intact page.
    pub end: i64,
}

/// Pages that are missing or damaged.
pub struct Hole {
    /// The time at the end of the page before them.
    pub start: i64,
    /// The time at the end of the page after them.
    pub known_at: i64,
}

struct Page {
    flags: u8,
    /// It is 0 in the headers, and -1 if no packet ends here.
    end: i64,
    stream: u32,
    number: u32,
    length: usize,
}

pub fn survey(bytes: &[u8], stream: u32) -> Survey {
    let mut survey = Survey { lacks_end: true, ..Survey::default() };
    let (mut at, mut next_number, mut met_damage, mut is_after_hole) = (0, 0, false, false);
    while at < bytes.len() && survey.lacks_end {
        let Some(page) = Page::intact_at_start_of(&bytes[at..]) else {
            (at, met_damage) = (at + 1, true);
            continue;
        };
        at += page.length;
        if page.stream != stream {
            continue;
        }
        is_after_hole |= page.number != next_number;
        next_number = page.number.wrapping_add(1);
        survey.lacks_end = page.flags & LAST_PAGE == 0;
        if page.end > 0 {
            match std::mem::take(&mut is_after_hole) {
                true if survey.end == 0 => survey.lacks_start = met_damage,
                true => survey.holes.push(Hole { start: survey.end, known_at: page.end }),
                false => {}
            }
            survey.end = page.end;
        }
    }
    survey
}

impl Page {
    fn intact_at_start_of(bytes: &[u8]) -> Option<Self> {
        let header = bytes.first_chunk::<HEADER_BYTES>().filter(|header| header.starts_with(b"OggS\0"))?;
        let segments = bytes[HEADER_BYTES..].get(..header[26].into())?;
        let length = HEADER_BYTES + segments.len() + segments.iter().map(|&bytes| usize::from(bytes)).sum::<usize>();
        let mut checksum = Crc32::new(0);
        [&header[..22], &[0; 4], bytes.get(26..length)?].into_iter().for_each(|part| checksum.process_buf_bytes(part));
        (checksum.crc() == Little.u32(header, 22)?).then_some(Self {
            flags: header[5],
            end: Little.number(&header[6..14]).cast_signed(),
            stream: Little.u32(header, 14)?,
            number: Little.u32(header, 18)?,
            length,
        })
    }
}
