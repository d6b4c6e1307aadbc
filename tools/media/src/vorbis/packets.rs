//! Takes the packets out of an Ogg Vorbis file, and finds which of them a stretch of audio needs.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::PacketRef;

use crate::audio::demuxer::{append, open, without_panics};
use crate::audio::{Audio, to_i16};

/// Audio is encoded as if it had the nearest of these rates. The headers depend on the rate, and are 4 KB, so samples
/// with odd rates of their own would spend more on them than on their sound.
#[cfg(feature = "encode")]
const RATES: [f64; 9] = [8e3, 11_025.0, 16e3, 22_050.0, 32e3, 44_100.0, 48e3, 96e3, 192e3];

/// One piece of audio as Vorbis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packets {
    /// The identification header, then the set-up header.
    pub headers: Vec<u8>,
    /// Each packet after its length. They are too many to pass through serde one by one.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// The decoded value that is full scale.
    pub peak: f32,
    ends: Vec<End>,
}

/// Where a packet ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct End {
    byte: usize,
    /// The frame after the last that it completes. It is negative if the next packet begins with frames to drop.
    frame: i64,
}

impl Packets {
    /// Encodes mono or stereo audio, at a quality of -1 to 10.
    #[cfg(feature = "encode")]
    pub fn encode(audio: &Audio, quality: f32) -> Result<Self, String> {
        let distance = |rate: &f64| libm::log(rate / audio.rate).abs();
        let rate = RATES.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(48e3);
        let file = crate::audio::write_ogg(&audio.channels, rate as u32, quality, &[])?;
        read(&file, audio, false, &|_, _| true).ok_or_else(|| "the Vorbis that was made of it cannot be read".into())
    }

    /// The packets of `file`, if it is Ogg Vorbis that decodes to exactly `audio` once divided by `peak`.
    pub fn keep(file: &[u8], audio: &Audio, peak: f32) -> Option<Self> {
        if !file.starts_with(b"OggS") {
            return None;
        }
        let is_same = |ours: f32, theirs: f32| to_i16(ours / peak) == to_i16(theirs);
        // Some files' first page has a wrong time, which their reader has seen through.
        let attempt = |heeds_times| without_panics("", || Ok(read(file, audio, heeds_times, &is_same))).ok()?;
        [true, false].into_iter().find_map(attempt).map(|packets| Self { peak, ..packets })
    }

    /// The bytes that decode to some frames, and how many frames they give before those.
    pub fn place(&self, frames: Range<usize>) -> Option<(Range<usize>, u16)> {
        let containing = |frame: usize| self.ends.partition_point(|end| end.frame <= frame as i64);
        let primer = containing(frames.start).checked_sub(1)?;
        let start = primer.checked_sub(1).map_or(0, |before| self.ends[before].byte);
        let bytes = start..self.ends.get(containing(frames.end.checked_sub(1)?))?.byte;
        Some((bytes, u16::try_from(frames.start as i64 - self.ends[primer].frame).ok()?))
    }

    pub(super) fn decoder(&self) -> Option<Box<dyn AudioDecoder>> {
        let mut parameters = AudioCodecParameters::new();
        parameters.for_codec(CODEC_ID_VORBIS).with_extra_data(self.headers.as_slice().into());
        symphonia::default::get_codecs().make_audio_decoder(&parameters, &AudioDecoderOptions::default()).ok()
    }

    /// Some frames of each channel, as the engine will decode them.
    pub(super) fn decode(&self, decoder: &mut dyn AudioDecoder, frames: Range<usize>) -> Option<[Vec<i16>; 2]> {
        let (place, skip) = self.place(frames.clone())?;
        let (mut bytes, mut channels) = (&self.bytes[place], [Vec::new(), Vec::new()]);
        decoder.reset();
        while let Some((size, rest)) = bytes.split_first_chunk() {
            let (packet, rest) = rest.split_at_checked(u16::from_le_bytes(*size).into())?;
            let buffer = decoder.decode_ref(&PacketRef::new(0, 0_i64.into(), 0_u64.into(), packet)).ok()?;
            append(&buffer, channels.get_mut(..buffer.num_planes())?);
            bytes = rest;
        }
        let rounded = |sample: &f32| to_i16(sample / self.peak);
        Some(channels.map(|channel| channel.iter().skip(skip.into()).take(frames.len()).map(rounded).collect()))
    }
}

/// Gives nothing unless the file is as long as `audio`, and `agrees` holds of every sample of the two.
fn read(file: &[u8], audio: &Audio, heeds_times: bool, agrees: &dyn Fn(f32, f32) -> bool) -> Option<Packets> {
    let mut source = open(file).ok().filter(|source| source.parameters.codec == CODEC_ID_VORBIS)?;
    let headers = source.parameters.extra_data.take()?.into_vec();
    let mut packets = Packets { headers, bytes: Vec::new(), peak: 1.0, ends: Vec::new() };
    let (mut decoder, mut frame) = (packets.decoder()?, 0);
    let mut decoded = vec![Vec::new(); audio.channels.len()];
    while frame < audio.frames() as i64 {
        let packet = source.reader.next_packet().ok()??;
        if packet.track_id != source.track.id {
            continue;
        }
        if packets.ends.is_empty() && heeds_times {
            // What comes before time 0 is dropped.
            frame = packet.pts.get().saturating_add_unsigned(packet.trim_start.get()).min(0);
        }
        // Untrimmed, as the engine will decode it.
        let buffer = decoder.decode_ref(&PacketRef::new(0, packet.pts, packet.dur, &packet.data)).ok()?;
        if buffer.num_planes() != decoded.len() {
            return None;
        }
        decoded.iter_mut().for_each(Vec::clear);
        append(&buffer, &mut decoded);
        let (dropped, start) = (frame.min(0).unsigned_abs() as usize, frame.max(0) as usize);
        let is_same = |(ours, theirs): (&Vec<f32>, &Vec<f32>)| {
            ours.iter().skip(dropped).zip(&theirs[start..]).all(|(&a, &b)| agrees(a, b))
        };
        if !decoded.iter().zip(&audio.channels).all(is_same) {
            return None;
        }
        frame += buffer.frames() as i64;
        packets.bytes.extend(u16::try_from(packet.data.len()).ok()?.to_le_bytes());
        packets.bytes.extend_from_slice(&packet.data);
        packets.ends.push(End { byte: packets.bytes.len(), frame });
    }
    Some(packets)
}
