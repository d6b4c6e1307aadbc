//! Decodes one page of a Vorbis stream.

use std::collections::BTreeMap;

use symphonia::core::audio::{Audio, GenericAudioBufferRef};
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::PacketRef;
use symphonia::default::codecs::VorbisDecoder;

use super::page::PAGE;

/// Decoders kept at once. Files from one encoder at one quality share theirs.
const MAX_DECODERS: usize = 16;

/// By their headers. Every page starts afresh, so a decoder belongs to no voice.
#[derive(Default)]
pub struct Vorbis(BTreeMap<Vec<u8>, VorbisDecoder>);

impl Vorbis {
    pub fn decode(&mut self, headers: &[u8], bytes: &[u8], skip: usize, out: &mut [[i16; PAGE]]) -> Option<()> {
        decode_packets(decoder(&mut self.0, headers)?, bytes, skip, out)
    }
}

fn decoder<'a>(decoders: &'a mut BTreeMap<Vec<u8>, VorbisDecoder>, headers: &[u8]) -> Option<&'a mut VorbisDecoder> {
    if !decoders.contains_key(headers) {
        let mut parameters = AudioCodecParameters::new();
        parameters.for_codec(CODEC_ID_VORBIS).with_extra_data(headers.into());
        if decoders.len() == MAX_DECODERS {
            decoders.pop_first();
        }
        decoders.insert(headers.to_vec(), VorbisDecoder::try_new(&parameters, &AudioDecoderOptions::default()).ok()?);
    }
    decoders.get_mut(headers)
}

fn decode_packets(
    decoder: &mut VorbisDecoder,
    mut bytes: &[u8],
    mut skip: usize,
    out: &mut [[i16; PAGE]],
) -> Option<()> {
    decoder.reset();
    let mut done = 0;
    while let Some((length, rest)) = bytes.split_first_chunk().filter(|_| done < PAGE) {
        let (packet, rest) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
        let packet = PacketRef::new(0, 0_i64.into(), 0_u64.into(), packet);
        let GenericAudioBufferRef::F32(buffer) = decoder.decode_ref(&packet).ok()? else { return None };
        let skipped = skip.min(buffer.frames());
        for (index, out) in out.iter_mut().enumerate() {
            for (out, sample) in out[done..].iter_mut().zip(&buffer.plane(index)?[skipped..]) {
                *out = (sample * 32768.0).round_ties_even() as i16;
            }
        }
        (bytes, skip, done) = (rest, skip - skipped, done + buffer.frames() - skipped);
    }
    Some(())
}
