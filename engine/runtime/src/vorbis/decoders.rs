//! symphonia's decoders, kept from one call to the next.

use std::collections::BTreeMap;

use symphonia::core::audio::{Audio, GenericAudioBufferRef};
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::PacketRef;
use symphonia::default::codecs::VorbisDecoder;

use super::Packets;

/// Decoders kept at once. Files from one encoder at one quality share theirs.
const MAX_DECODERS: usize = 16;

/// By their headers. Every call starts afresh, so a decoder belongs to no voice.
#[derive(Default)]
pub(crate) struct Decoders(BTreeMap<Vec<u8>, VorbisDecoder>);

impl Decoders {
    /// Fills `out`, which holds channels of `length` frames end to end, as far as the packets go. Gives how far.
    pub(crate) fn decode(&mut self, packets: Packets, out: &mut [i16], length: usize) -> Option<usize> {
        let Packets { headers, mut bytes, mut skip, peak } = packets;
        let (decoder, mut done) = (self.decoder(headers)?, 0);
        decoder.reset();
        while let Some((size, rest)) = bytes.split_first_chunk().filter(|_| done < length) {
            let (packet, rest) = rest.split_at_checked(u16::from_le_bytes(*size).into())?;
            let packet = PacketRef::new(0, 0_i64.into(), 0_u64.into(), packet);
            let GenericAudioBufferRef::F32(buffer) = decoder.decode_ref(&packet).ok()? else { return None };
            let skipped = skip.min(buffer.frames());
            for (index, out) in out.chunks_mut(length).enumerate() {
                for (out, sample) in out[done..].iter_mut().zip(&buffer.plane(index)?[skipped..]) {
                    *out = (sample / peak * 32768.0).round_ties_even() as i16;
                }
            }
            (bytes, skip, done) = (rest, skip - skipped, done + buffer.frames() - skipped);
        }
        Some(done.min(length))
    }

    fn decoder(&mut self, headers: &[u8]) -> Option<&mut VorbisDecoder> {
        if !self.0.contains_key(headers) {
            let mut parameters = AudioCodecParameters::new();
            parameters.for_codec(CODEC_ID_VORBIS).with_extra_data(headers.into());
            if self.0.len() == MAX_DECODERS {
                self.0.pop_first();
            }
            let decoder = VorbisDecoder::try_new(&parameters, &AudioDecoderOptions::default()).ok()?;
            self.0.insert(headers.to_vec(), decoder);
        }
        self.0.get_mut(headers)
    }
}
