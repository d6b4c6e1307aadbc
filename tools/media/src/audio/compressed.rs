//! Tells the compressed formats apart.

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::errors::Error;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_ISOMP4, FORMAT_ID_OGG};

use super::demuxer::{open, without_panics};
use super::{Decoded, Report, flac, loop_tags, mp4, mpeg, ogg, tags};
use crate::Message;
use crate::buffer::speakers;

pub(super) fn decode(bytes: &[u8], report: &mut Report) -> Result<Decoded, Message> {
    without_panics(report.name, || {
        let (mut tags, untagged) = (tags::in_id3(bytes), tags::after_id3(bytes));
        let mut decoded = if flac::is_flac(untagged) {
            flac::decode(untagged, &mut tags, report)?
        } else if untagged.starts_with(b"OggS") {
            ogg::decode(untagged, None, &mut tags, report)?
        } else {
            // symphonia searches past whatever else stands before the audio.
            let from = |mark: &[u8]| &untagged[untagged.windows(4).position(|start| start == mark).unwrap_or(0)..];
            let is_mp4 = untagged.get(4..8) == Some(b"ftyp");
            let audio = if is_mp4 { untagged } else { tags::before_trailers(bytes) };
            let mut demuxer = open(audio).map_err(|error| refusal(bytes, is_mp4, &error, report))?;
            tags = tags::of(&mut *demuxer.reader);
            match (demuxer.reader.format_info().format, demuxer.parameters.codec) {
                (FORMAT_ID_FLAC, _) => flac::decode(from(b"fLaC"), &mut tags, report)?,
                (FORMAT_ID_OGG, _) => ogg::decode(from(b"OggS"), None, &mut tags, report)?,
                (FORMAT_ID_ISOMP4, _) => mp4::decode(demuxer, untagged, &tags, report)?,
                (_, CODEC_ID_MP3 | CODEC_ID_AAC) => mpeg::decode(demuxer, bytes.len(), &tags, report)?,
                _ => return Err(report.unsupported("audio in an unknown encoding")),
            }
        };
        let audio = &mut decoded.audio;
        audio.speakers = speakers::in_tags(&tags, audio.channels.len()).or(audio.speakers);
        loop_tags::read(&tags, audio, report);
        Ok(decoded)
    })
}

fn refusal(bytes: &[u8], is_mp4: bool, error: &Error, report: &Report) -> Message {
    if bytes.is_empty() {
        report.error("the file is empty")
    } else if is_mp4 || bytes.starts_with(b"ID3") {
        report.damaged(error)
    } else {
        report
            .error("this is not an audio file of a known kind")
            .with_help("export it as WAV, AIFF, FLAC or Ogg Vorbis")
    }
}
