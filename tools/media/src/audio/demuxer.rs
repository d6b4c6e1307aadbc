//! What every use of symphonia needs: a file opened, and its decoded buffers taken out.

use std::io::{Cursor, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::audio::GenericAudioBufferRef;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;

use super::Report;
use crate::Message;

/// An open file, and the track that we read.
pub struct Demuxer<'a> {
    pub reader: Box<dyn FormatReader + 'a>,
    pub track: Track,
    pub parameters: AudioCodecParameters,
}

impl Demuxer<'_> {
    /// The track's next packet, which would start at `frame`.
    pub(super) fn next_packet(&mut self, frame: usize, report: &mut Report) -> Option<Packet> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => continue,
                Ok(packet) => return packet,
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {}
                Err(error) => report.warn(format!("the file is damaged at frame {frame}, and ends there: {error}")),
            }
            return None;
        }
    }
}

pub fn open(bytes: &[u8]) -> Result<Demuxer<'_>, Error> {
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
    Ok(Demuxer { reader, track, parameters })
}

/// symphonia does not promise to survive every damaged file.
pub fn without_panics<T>(name: &str, decode: impl FnOnce() -> Result<T, Message>) -> Result<T, Message> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Message::error(name, "the file is damaged, and the decoder gave up on it")))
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
