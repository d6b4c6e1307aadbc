//! FLAC, Ogg Vorbis and MP3, through symphonia.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::audio::GenericAudioBufferRef;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::{MetadataOptions, RawValue};

use super::chunks::Order;
use super::flac::kept_chunks;
use super::{Decoded, Report, after_id3, packets, playing, speakers};
use crate::Message;

/// An open file, and the track that we read.
pub struct Source<'a> {
    pub reader: Box<dyn FormatReader + 'a>,
    pub track: Track,
    pub parameters: AudioCodecParameters,
}

pub fn open(bytes: &[u8]) -> Result<Source<'_>, Error> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let reader = symphonia::default::get_probe().probe(
        &Hint::new(),
        stream,
        FormatOptions::default(),
        MetadataOptions::default(),
    )?;
    let track = reader.default_track(TrackType::Audio).ok_or(Error::DecodeError("no audio track"))?.clone();
    let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
    let parameters = parameters.ok_or(Error::DecodeError("no audio track"))?.clone();
    Ok(Source { reader, track, parameters })
}

/// symphonia does not promise to survive every damaged file.
pub fn without_panics<T>(name: &str, decode: impl FnOnce() -> Result<T, Message>) -> Result<T, Message> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Message::error(name, "the file is damaged, and the decoder gave up on it")))
}

pub(super) fn decode(bytes: &[u8], report: &mut Report) -> Result<Decoded, Message> {
    without_panics(report.name, || {
        let mut source = open(bytes).map_err(|error| refusal(bytes, &error, report))?;
        let (mut container, encoding) = match (source.parameters.codec, source.parameters.bits_per_sample) {
            (CODEC_ID_FLAC, bits) => ("FLAC", format!("{}-bit lossless", bits.unwrap_or(16))),
            (CODEC_ID_VORBIS, _) => ("Ogg", "Vorbis".into()),
            (CODEC_ID_MP3, _) => ("MP3", "MPEG layer 3".into()),
            _ => return Err(report.unsupported("compressed audio other than FLAC, Vorbis and MP3")),
        };
        let bytes = after_id3(bytes);
        if bytes.starts_with(b"OggS") {
            container = "Ogg";
        }
        let tags = tags(&mut *source.reader);
        let mut audio = packets::decode(&mut source, bytes, report)?;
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

pub fn append(buffer: &GenericAudioBufferRef, channels: &mut [Vec<f32>]) {
    let mut ends: Vec<_> = channels
        .iter_mut()
        .map(|channel| {
            let start = channel.len();
            channel.resize(start + buffer.frames(), 0.0);
            &mut channel[start..]
        })
        .collect();
    buffer.copy_to_slice_planar::<f32, _>(&mut ends);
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
