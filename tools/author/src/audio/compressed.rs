//! FLAC, Ogg Vorbis and MP3, through symphonia.

use std::io::{Cursor, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::audio::GenericAudioBufferRef;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::{MetadataOptions, RawValue};

use super::chunks::{Chunk, Order};
use super::{Audio, Decoded, Report, playing};
use crate::Message;

/// Samples that one byte may decode to. Pure silence from the usual encoders stays under half of it.
const MAX_EXPANSION: usize = 4096;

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
        if bytes.starts_with(b"OggS") {
            container = "Ogg";
        }
        let tags = tags(&mut *source.reader);
        let mut audio = decode_packets(&mut source, bytes.len(), report)?;
        check_length(&source, &audio, report);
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

fn decode_packets(source: &mut Source, size: usize, report: &mut Report) -> Result<Audio, Message> {
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(&source.parameters, &AudioDecoderOptions::default())
        .map_err(|error| report.error(format!("the file is damaged: {error}")))?;
    let count = source.parameters.channels.as_ref().map_or(0, |channels| channels.count());
    report.check_size(count, 0)?;
    let rate = source.parameters.sample_rate.unwrap_or(0);
    let mut audio = Audio { rate: rate.into(), channels: vec![Vec::new(); count], ..Audio::default() };
    let mut damaged = Vec::new();
    loop {
        let packet = match source.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == source.track.id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(Error::ResetRequired) => {
                report.warn("the file is several streams joined end to end; only the first is read");
                break;
            }
            Err(error) => {
                report.warn(format!("the file is damaged at frame {}, and ends there: {error}", audio.frames()));
                break;
            }
        };
        match decoder.decode(&packet) {
            Ok(buffer) if buffer.num_planes() == count => append(&buffer, &mut audio.channels),
            // Silence of the same length keeps the rest in time.
            _ => {
                damaged.push(audio.frames());
                let frames = audio.frames() + packet.dur.get().min(1 << 16) as usize;
                audio.channels.iter_mut().for_each(|channel| channel.resize(frames, 0.0));
            }
        }
        report.check_size(count, audio.frames())?;
        if audio.frames() * count / MAX_EXPANSION > size {
            return Err(
                report.error(format!("the file decodes to more than the limit of {MAX_EXPANSION} samples a byte"))
            );
        }
    }
    if let Some(first) = damaged.first() {
        report.warn(format!("{} damaged packets were silenced, the first at frame {first}", damaged.len()));
    }
    Ok(audio)
}

fn check_length(source: &Source, audio: &Audio, report: &mut Report) {
    if source.parameters.codec == CODEC_ID_MP3 && source.track.delay.is_none() {
        report.warn("the MP3 has no gapless header, so its encoder's silence stays at both ends");
    } else if let Some(stated) = source.track.num_frames.filter(|&stated| stated > audio.frames() as u64) {
        report.warn(format!("the file is cut short or damaged: it holds {} of its {stated} frames", audio.frames()));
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

/// The chunks of the WAV or AIFF file that a FLAC file was made from, which it keeps in application blocks.
fn kept_chunks<'a>(bytes: &'a [u8], application: &[u8], order: Order) -> Vec<Chunk<'a>> {
    const APPLICATION: u8 = 2;
    let mut chunks = Vec::new();
    let mut rest = bytes.strip_prefix(b"fLaC").unwrap_or_default();
    while let Some(([kind, length @ ..], after)) = rest.split_first_chunk::<4>()
        && let Some((block, after)) = after.split_at_checked(Order::Big.number(length) as usize)
    {
        if kind & 0x7f == APPLICATION {
            chunks.extend(block.strip_prefix(application).and_then(|chunk| Chunk::at_start_of(chunk, order)));
        }
        rest = if kind.is_ascii() { after } else { &[] };
    }
    chunks
}
