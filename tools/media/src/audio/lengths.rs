//! The true length of a WAV or AIFF file's audio, where its header was never finished.

use std::ops::RangeInclusive;

use super::Report;
use super::chunks::{Chunk, Order};

/// A program that cannot seek back to its header states about 2 or 4 GiB. In AIFF, sox states a little less.
const UNKNOWN: [RangeInclusive<usize>; 3] =
    [0x7eff_0000..=0x7f00_0008, 0x7fff_0000..=0x8000_0008, 0xffff_0000..=0xffff_ffff];

/// What taggers append to a file of any format.
const TAGS: [&[u8]; 3] = [b"TAG", b"ID3", b"APETAGEX"];

/// Fewer bytes than this after the audio are a writer's miscount.
const SLACK: usize = 32;

/// Whether the length that a chunk of audio states is a stand-in, so that it runs to the end of the file.
pub fn is_unknown(audio: &Chunk, order: Order) -> bool {
    match audio.stated {
        0 => !audio.next(order).is_some_and(|next| next.is_whole()),
        stated => !audio.is_whole() && UNKNOWN.iter().any(|lengths| lengths.contains(&stated)),
    }
}

/// Takes in the audio that a recorder wrote after it last updated the header. `whole` is the length of all but the
/// first eight bytes of `file`, by that header.
pub fn with_overrun<'a>(audio: Chunk<'a>, file: &[u8], whole: u64, order: Order, report: &mut Report) -> Chunk<'a> {
    let after = &audio.rest[audio.body.len()..];
    let (end, stated_end) = ((file.len() - after.len()) as u64, whole.saturating_add(8));
    let is_tag = |skip: usize| TAGS.iter().any(|tag| after[skip..].starts_with(tag));
    let is_chunk = audio.next(order).is_some_and(|next| next.is_whole() || stated_end > file.len() as u64);
    if after.len() < SLACK || is_chunk || is_tag(0) || is_tag(audio.stated % 2) || after.iter().all(|&byte| byte == 0) {
        audio
    } else if stated_end < end + SLACK as u64 {
        let (stated, held) = (audio.stated, audio.rest.len());
        report.warn(format!("the header is stale: it gives {stated} bytes of audio, but {held} follow; all are read"));
        audio.resized(held)
    } else {
        report.warn(format!("{} bytes after the audio belong to no chunk, and are left out", after.len()));
        audio
    }
}
