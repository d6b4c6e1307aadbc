//! Reads and decodes the pages of one bank's streams.

use std::collections::BTreeMap;
use std::io::SeekFrom;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Codec, Sample, Stream, StreamEncoding};
use symphonia::core::audio::{Audio, GenericAudioBufferRef};
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::PacketRef;
use symphonia::default::codecs::VorbisDecoder;

use super::{Key, PAGE, Source};

/// Decoders kept at once. Files from one encoder at one quality share theirs.
const MAX_DECODERS: usize = 16;

pub struct BankReader {
    bank: Arc<Bank>,
    source: Box<dyn Source>,
    bytes: Vec<u8>,
    /// By their headers. Every page starts afresh, so a decoder belongs to no voice.
    decoders: BTreeMap<Vec<u8>, VorbisDecoder>,
}

fn stream(bank: &Bank, key: Key) -> Option<(&Sample, &Stream)> {
    match bank.samples.get(key.sample as usize).filter(|_| bank.checksum() == key.checksum)? {
        sample @ Sample { codec: Codec::Stream(stream), .. } => Some((sample, stream)),
        _ => None,
    }
}

impl BankReader {
    pub fn new(bank: Arc<Bank>, source: Box<dyn Source>) -> Self {
        Self { bank, source, bytes: Vec::new(), decoders: BTreeMap::new() }
    }

    pub fn has_page(&self, key: Key, number: u32) -> bool {
        stream(&self.bank, key).is_none_or(|(_, stream)| (number as usize) < stream.pages.len())
    }

    /// Fails if the page cannot be read, or is damaged.
    pub fn read(&mut self, key: Key, number: u32, out: &mut [[i16; PAGE]; 2]) -> Option<()> {
        let (sample, stream) = stream(&self.bank, key)?;
        let page = stream.pages.get(number as usize)?;
        let start = self.bank.streamed().start + sample.bytes.start + u64::from(page.bytes.start);
        self.bytes.resize(page.bytes.len(), 0);
        self.source.seek(SeekFrom::Start(start)).and_then(|_| self.source.read_exact(&mut self.bytes)).ok()?;
        if crc32fast::hash(&self.bytes) != page.checksum {
            return None;
        }
        let out = &mut out[..usize::from(sample.channels)];
        match &stream.encoding {
            StreamEncoding::Pcm16 => {
                let samples = self.bytes.as_chunks().0;
                for (out, channel) in
                    out.iter_mut().zip(samples.chunks((samples.len() / usize::from(sample.channels)).max(1)))
                {
                    out.iter_mut().zip(channel).for_each(|(out, bytes)| *out = i16::from_le_bytes(*bytes));
                }
                Some(())
            }
            // symphonia does not promise to survive every damaged packet.
            StreamEncoding::Vorbis { headers } => {
                let decode =
                    || decode_vorbis(decoder(&mut self.decoders, headers)?, &self.bytes, page.skip.into(), out);
                catch_unwind(AssertUnwindSafe(decode)).ok()?
            }
        }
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

fn decode_vorbis(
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
