//! MP3 and bare AAC: packets end to end, with nothing but tags to say where the audio starts and ends.

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;

use super::codec::Decoder;
use super::demuxer::Demuxer;
use super::packets::{Packets, trim};
use super::tags::{Gapless, Tag};
use super::{Decoded, Report};
use crate::Message;

/// Frames in an MP3's packet. Encoders disagree on whether the header counts itself as one.
const MP3_PACKET: usize = 1152;

/// Frames by which every MP3 decoder is late.
const DECODER_DELAY: usize = 529;

/// The delay of LAME and a decoder together.
const LAME_DELAY: usize = 576 + DECODER_DELAY;

pub fn decode(mut demuxer: Demuxer, file_bytes: usize, tags: &[Tag], report: &mut Report) -> Result<Decoded, Message> {
    let mut packets = Packets::new(Decoder::new(&demuxer.parameters, report)?, file_bytes);
    while let Some(packet) = demuxer.next_packet(packets.frames(), report) {
        packets.push(&packet.data, packet.block_dur().get(), report)?;
    }
    let is_mp3 = demuxer.parameters.codec == CODEC_ID_MP3;
    let mut decoded = packets.finish(if is_mp3 { "MP3" } else { "ADTS" }, report)?;
    let (audio, track) = (&mut decoded.audio, &demuxer.track);
    let delay = track.delay.unwrap_or(0) as usize;
    let frames = audio.frames().saturating_sub(delay);
    match (Gapless::in_tags(tags, frames).filter(|_| delay == 0), track.num_frames.zip(track.padding)) {
        (Some(Gapless { delay, length }), _) => {
            // iTunes gives the encoder's delay alone. Other writers count the decoder's too.
            let is_alone = is_mp3 && delay != LAME_DELAY && delay + DECODER_DELAY + length <= frames;
            trim(audio, delay + if is_alone { DECODER_DELAY } else { 0 }, Some(length), report);
        }
        (None, Some((stated, padding))) if frames.saturating_sub(padding as usize + MP3_PACKET) as u64 > stated => {
            report.warn(format!("the header gives {stated} frames, but the file holds {frames}; all are read"));
            trim(audio, delay, None, report);
        }
        (None, Some((stated, _))) => trim(audio, delay, Some(stated as usize), report),
        // Without the padding, symphonia's length is only its guess from the first packets' bit rate.
        (None, None) => {
            let name = if is_mp3 { "MP3" } else { "AAC" };
            report.warn(format!("the {name} has no gapless header, so its encoder's silence stays at both ends"));
            trim(audio, delay, None, report);
        }
    }
    Ok(decoded)
}
