//! The pages of an Ogg file. symphonia passes over a damaged one without a word.

use std::collections::VecDeque;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::audio::chunks::Order::Little;
use crate::audio::gaps::Hole;

const HEADER_BYTES: usize = 27;
const FIRST_PAGE: u8 = 2;
const LAST_PAGE: u8 = 4;

/// What the pages of one stream say. Times are in frames.
#[derive(Default)]
pub struct Survey {
    pub holes: VecDeque<Hole>,
    /// The first page of audio is damaged. A recording of a broadcast starts late too, but cleanly.
    pub lacks_start: bool,
    pub lacks_end: bool,
    /// The first page of audio does not give its time.
    pub starts_untimed: bool,
    /// The time at the end of the last intact page.
    pub end: i64,
}

struct Page {
    at: usize,
    flags: u8,
    /// It is 0 in the headers, and -1 if no packet ends here.
    end: i64,
    stream: u32,
    number: u32,
    length: usize,
    /// How many end here.
    packets: usize,
}

fn intact_pages(bytes: &[u8]) -> impl Iterator<Item = Page> {
    let from = |start: usize| (start..bytes.len()).find_map(|at| Page::intact_at(bytes, at));
    std::iter::successors(from(0), move |page| from(page.at + page.length))
}

/// The files that were joined end to end to make this one. There is at least one.
pub fn links(bytes: &[u8]) -> Vec<&[u8]> {
    let (mut starts, mut is_in_body) = (vec![0], false);
    for page in intact_pages(bytes) {
        let is_first = page.flags & FIRST_PAGE != 0;
        starts.extend((is_first && is_in_body).then_some(page.at));
        is_in_body = !is_first;
    }
    starts.push(bytes.len());
    starts.windows(2).map(|ends| &bytes[ends[0]..ends[1]]).collect()
}

/// Whether it starts with a stream's first page.
pub fn has_headers(bytes: &[u8]) -> bool {
    Page::intact_at(bytes, 0).is_some_and(|page| page.flags & FIRST_PAGE != 0)
}

/// The intact pages of the first stream alone.
pub fn first_stream(bytes: &[u8]) -> Vec<u8> {
    let mut stream = None;
    let own = intact_pages(bytes).filter(|page| page.stream == *stream.get_or_insert(page.stream));
    own.flat_map(|page| &bytes[page.at..][..page.length]).copied().collect()
}

pub fn survey(bytes: &[u8], stream: u32) -> Survey {
    const HEADERS: usize = 3;
    let mut survey = Survey { lacks_end: true, ..Survey::default() };
    let (mut at, mut next_number, mut packets, mut met_damage, mut is_after_hole) = (0, 0, 0, false, false);
    for page in intact_pages(bytes) {
        met_damage |= page.at != at;
        at = page.at + page.length;
        if page.stream != stream {
            continue;
        }
        is_after_hole |= page.number != next_number;
        next_number = page.number.wrapping_add(1);
        packets += page.packets;
        survey.starts_untimed |= page.end < 0 && survey.end == 0 && page.packets > 0 && packets > HEADERS;
        if page.end > 0 {
            match std::mem::take(&mut is_after_hole) {
                true if survey.end == 0 => survey.lacks_start = met_damage,
                true => survey.holes.push_back(Hole { start: survey.end, known_at: page.end }),
                false => {}
            }
            survey.end = page.end;
        }
        if page.flags & LAST_PAGE != 0 {
            survey.lacks_end = false;
            break;
        }
    }
    survey
}

impl Page {
    fn intact_at(file: &[u8], at: usize) -> Option<Self> {
        let bytes = &file[at..];
        let header = bytes.first_chunk::<HEADER_BYTES>().filter(|header| header.starts_with(b"OggS\0"))?;
        let segments = bytes[HEADER_BYTES..].get(..header[26].into())?;
        let length = HEADER_BYTES + segments.len() + segments.iter().map(|&bytes| usize::from(bytes)).sum::<usize>();
        let mut checksum = Crc32::new(0);
        [&header[..22], &[0; 4], bytes.get(26..length)?].into_iter().for_each(|part| checksum.process_buf_bytes(part));
        (checksum.crc() == Little.u32(header, 22)?).then_some(Self {
            at,
            flags: header[5],
            end: Little.number(&header[6..14]).cast_signed(),
            stream: Little.u32(header, 14)?,
            number: Little.u32(header, 18)?,
            length,
            packets: segments.iter().filter(|&&bytes| bytes < 255).count(),
        })
    }
}
