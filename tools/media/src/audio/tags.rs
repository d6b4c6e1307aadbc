//! The named text that files carry, and the tags that stand before or after their audio.

use std::io::Cursor;

use symphonia::core::formats::FormatReader;
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::{MetadataOptions, MetadataReader, MetadataRevision, RawTag, RawValue};
use symphonia::default::meta::Id3v2Reader;

use super::chunks::Order::Little;

/// A name and its value.
pub type Tag = (String, String);

/// Taggers put ID3 tags before files of any format.
pub fn after_id3(mut bytes: &[u8]) -> &[u8] {
    const HAS_FOOTER: u8 = 0x10;
    while let Some(([b'I', b'D', b'3', _, _, flags, length @ ..], rest)) = bytes.split_first_chunk::<10>() {
        let length = length.iter().fold(0, |length, byte| length << 7 | usize::from(byte & 0x7f));
        let Some(after) = rest.get(length + if flags & HAS_FOOTER == 0 { 0 } else { 10 }..) else { break };
        bytes = after;
    }
    bytes
}

/// Without the ID3v1 and APE tags at the end, in which a picture could pass for MPEG audio.
pub fn before_trailers(mut bytes: &[u8]) -> &[u8] {
    const APE_HAS_HEADER: u32 = 1 << 31;
    let trailer = |bytes: &[u8]| {
        let ape = bytes.last_chunk::<32>().filter(|footer| footer.starts_with(b"APETAGEX"));
        let Some(footer) = ape else { return bytes.last_chunk::<128>()?.starts_with(b"TAG").then_some(128) };
        let header = if Little.u32(footer, 20)? & APE_HAS_HEADER == 0 { 0 } else { 32 };
        Some((Little.u32(footer, 12)? as usize).max(32).saturating_add(header))
    };
    while let Some(end) = trailer(bytes).and_then(|length| bytes.len().checked_sub(length)) {
        bytes = &bytes[..end];
    }
    bytes
}

/// All that a demuxer has met so far.
pub fn of(reader: &mut dyn FormatReader) -> Vec<Tag> {
    let (mut tags, mut log) = (Vec::new(), reader.metadata());
    while let Some(revision) = log.current() {
        tags.extend(in_revision(revision));
        if log.pop().is_none() {
            break;
        }
    }
    tags
}

/// Those of an ID3 tag at the start of a file.
pub fn in_id3(bytes: &[u8]) -> Vec<Tag> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let read = Id3v2Reader::try_new(stream, MetadataOptions::default()).and_then(|mut reader| reader.read_all());
    read.map(|tag| in_revision(&tag.revision).collect()).unwrap_or_default()
}

/// Those of a Vorbis comment block, as far as it is whole.
pub fn in_comments(mut block: &[u8]) -> Vec<Tag> {
    let mut text = |skip: usize| {
        let (text, rest) = block.get(skip + 4..)?.split_at_checked(Little.u32(block, skip)? as usize)?;
        block = rest;
        Some(String::from_utf8_lossy(text).into_owned())
    };
    // The encoder's name comes first, and then a count.
    let first = text(0).and_then(|_| text(4));
    let comments = std::iter::successors(first, |_| text(0));
    comments.filter_map(|comment| comment.split_once('=').map(|(key, value)| (key.into(), value.into()))).collect()
}

fn in_revision(revision: &MetadataRevision) -> impl Iterator<Item = Tag> {
    let of_tracks = revision.per_track.iter().flat_map(|track| &track.metadata.tags);
    revision.media.tags.iter().chain(of_tracks).filter_map(|tag| Some((name(&tag.raw), text(&tag.raw.value)?)))
}

/// ID3 keeps the name of a user's own tag or comment in a field, and MP4 puts its owner before it.
fn name(tag: &RawTag) -> String {
    let is_named = matches!(tag.key.as_str(), "TXXX" | "TXX" | "COMM" | "COM");
    let mut fields = tag.sub_fields.iter().flatten().filter(|field| is_named && field.field.ends_with("DESCRIPTION"));
    fields.find_map(|field| text(&field.value)).unwrap_or_else(|| tag.key.rsplit(':').next().unwrap_or("").into())
}

fn text(value: &RawValue) -> Option<String> {
    match value {
        RawValue::String(text) => Some(text.to_string()),
        RawValue::StringList(list) => list.first().cloned(),
        _ => None,
    }
}

/// What iTunes notes of the frames that an encoder added.
pub struct Gapless {
    pub delay: usize,
    pub length: usize,
}

impl Gapless {
    /// A tag that does not fit the `frames` that were decoded was copied from another file, and is passed over.
    pub fn in_tags(tags: &[Tag], frames: usize) -> Option<Self> {
        const MOST_PADDING: usize = 8192;
        let (_, value) = tags.iter().find(|(key, _)| key.eq_ignore_ascii_case("iTunSMPB"))?;
        let field = |index| usize::from_str_radix(value.split_whitespace().nth(index)?, 16).ok();
        let (delay, padding) = (field(1)?, field(2)?);
        let rest = frames.checked_sub(delay)?;
        let length = field(3).filter(|&length| length > 0).or(rest.checked_sub(padding))?;
        (rest.checked_sub(length)? <= MOST_PADDING).then_some(Self { delay, length })
    }
}
