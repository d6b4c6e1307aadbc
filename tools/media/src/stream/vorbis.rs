//! Takes the packets out of an Ogg Vorbis file, and finds which of them each page needs.

use dalsegno_format::bank::{Stream, StreamEncoding};
use symphonia::core::codecs::audio::{AudioDecoderOptions, well_known::CODEC_ID_VORBIS};
use symphonia::core::packet::PacketRef;

use super::{Pages, page_frames};
use crate::audio::demuxer::{append, open, without_panics};
use crate::audio::{Audio, to_i16};

struct Packet {
    /// Where its bytes end.
    end: usize,
    /// The frame after the last that it completes. It is negative if the next packet begins with frames to drop.
    frames_end: i64,
}

/// Gives nothing unless `file` decodes to exactly `audio`, which may have been mixed down, resampled or mended.
pub fn pages(audio: &Audio, file: &[u8]) -> Option<Pages> {
    if !file.starts_with(b"OggS") {
        return None;
    }
    let (headers, bytes, packets) = without_panics("", || Ok(read_packets(audio, file))).ok()??;
    let place = |frames: std::ops::Range<usize>| {
        let containing = |frame: usize| packets.partition_point(|packet| packet.frames_end <= frame as i64);
        let primer = containing(frames.start).checked_sub(1)?;
        let start = primer.checked_sub(1).map_or(0, |before| packets[before].end);
        let place = start..packets.get(containing(frames.end - 1))?.end;
        let skip = u16::try_from(frames.start as i64 - packets[primer].frames_end).ok()?;
        (place.len() <= Stream::MAX_PAGE_BYTES as usize).then_some((place, skip))
    };
    let places = page_frames(audio).map(place).collect::<Option<_>>()?;
    Some(Pages { encoding: StreamEncoding::Vorbis { headers }, bytes, places })
}

fn read_packets(audio: &Audio, file: &[u8]) -> Option<(Vec<u8>, Vec<u8>, Vec<Packet>)> {
    let mut source = open(file).ok().filter(|source| source.parameters.codec == CODEC_ID_VORBIS)?;
    let codecs = symphonia::default::get_codecs();
    let mut decoder = codecs.make_audio_decoder(&source.parameters, &AudioDecoderOptions::default()).ok()?;
    let (mut bytes, mut packets, mut frame) = (Vec::new(), Vec::<Packet>::new(), 0);
    let mut decoded = vec![Vec::new(); audio.channels.len()];
    while frame < audio.frames() as i64 {
        let packet = source.reader.next_packet().ok()??;
        if packet.track_id != source.track.id {
            continue;
        }
        if packets.is_empty() {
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
            ours.iter().skip(dropped).zip(&theirs[start..]).all(|(&a, &b)| to_i16(a) == to_i16(b))
        };
        if !decoded.iter().zip(&audio.channels).all(is_same) {
            return None;
        }
        frame += buffer.frames() as i64;
        bytes.extend(u16::try_from(packet.data.len()).ok()?.to_le_bytes());
        bytes.extend_from_slice(&packet.data);
        packets.push(Packet { end: bytes.len(), frames_end: frame });
    }
    Some((source.parameters.extra_data?.into_vec(), bytes, packets))
}
