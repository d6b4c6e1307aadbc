//! FLAC, Ogg Vorbis and MP3, through symphonia.

use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::meta::RawValue;

use super::chunks::Order;
use super::demuxer::{open, without_panics};
use super::flac::kept_chunks;
use super::{Decoded, Report, after_id3, packets, playing};
use crate::Message;
use crate::buffer::speakers;

pub(super) fn decode(bytes: &[u8], report: &mut Report) -> Result<Decoded, Message> {
    without_panics(report.name, || {
        let mut demuxer = open(bytes).map_err(|error| refusal(bytes, &error, report))?;
        let (mut container, encoding) = match (demuxer.parameters.codec, demuxer.parameters.bits_per_sample) {
            (CODEC_ID_FLAC, bits) => ("FLAC", format!("{}-bit lossless", bits.unwrap_or(16))),
            (CODEC_ID_VORBIS, _) => ("Ogg", "Vorbis".into()),
            (CODEC_ID_MP3, _) => ("MP3", "MPEG layer 3".into()),
            _ => return Err(report.unsupported("compressed audio other than FLAC, Vorbis and MP3")),
        };
        let bytes = after_id3(bytes);
        if bytes.starts_with(b"OggS") {
            container = "Ogg";
        }
        let tags = tags(&mut *demuxer.reader);
        let mut audio = packets::decode(&mut demuxer, bytes, report)?;
        audio.speakers = speakers::in_tags(&tags, audio.channels.len());
        let kept = kept_chunks(bytes, b"riff", Order::Little);
        playing::read_wav_chunks(&kept, Order::Little, &mut audio, report);
        playing::read_aiff_chunks(&kept_chunks(bytes, b"aiff", Order::Big), &mut audio, report);
        playing::read_tags(&tags, &mut audio, report);
        Ok(Decoded { audio, container, encoding })
    })
}

fn refusal(bytes: &[u8], error: &Error, report: &Report) -> Message {
    match bytes.get(..3) {
        None if bytes.is_empty() => report.error("the file is empty"),
        Some(b"Ogg" | b"fLa" | b"ID3") => report.error(format!("the file is damaged: {error}")),
        _ => report
            .error("this is not an audio file of a known kind")
            .with_help("export it as WAV, AIFF, FLAC or Ogg Vorbis"),
    }
}

fn tags(reader: &mut dyn FormatReader) -> Vec<(String, String)> {
    let text = |value: &RawValue| match value {
        RawValue::String(text) => Some(text.to_string()),
        RawValue::StringList(list) => list.first().cloned(),
        _ => None,
    };
    let (mut tags, mut log) = (Vec::new(), reader.metadata());
    while let Some(revision) = log.current() {
        let of_tracks = revision.per_track.iter().flat_map(|track| &track.metadata.tags);
        for raw in revision.media.tags.iter().chain(of_tracks).map(|tag| &tag.raw) {
            // ID3 keeps the name of a user's own tag in a field.
            let own_name =
                raw.sub_fields.iter().flatten().find_map(|field| text(&field.value)).filter(|_| raw.key == "TXXX");
            tags.extend(text(&raw.value).map(|value| (own_name.unwrap_or_else(|| raw.key.clone()), value)));
        }
        if log.pop().is_none() {
            break;
        }
    }
    tags
}
