//! WAV files, with their RF64 and big-endian forms. symphonia refuses several kinds, and hides loops.

use symphonia::core::codecs::audio::well_known::{CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS};

use super::chunks::{Chunk, Order, find};
use super::pcm::Encoding;
use super::{Audio, Decoded, Report, compressed, lengths, ogg, playing};
use crate::Message;
use crate::buffer::speakers;

const PCM: u16 = 1;
const MP3: u16 = 0x55;
pub const EXTENSIBLE: u16 = 0xfffe;

struct Format {
    tag: u16,
    channels: usize,
    rate: u32,
    bytes_a_second: u32,
    block: usize,
    bits: usize,
    valid_bits: usize,
    mask: Option<u32>,
}

pub fn decode(bytes: &[u8], report: &mut Report) -> Result<Decoded, Message> {
    let order = if bytes.starts_with(b"RIFX") { Order::Big } else { Order::Little };
    let chunks = read_chunks(bytes, order, report);
    let header = find(&chunks, b"fmt ").ok_or_else(|| report.error("the WAV file has no `fmt ` chunk"))?;
    let format = Format::read(header.body, order).ok_or_else(|| report.error("the `fmt ` chunk is cut short"))?;
    let data = find(&chunks, b"data").ok_or_else(|| report.error("the WAV file has no `data` chunk"))?;

    let stated = find(&chunks, b"fact").and_then(|fact| order.u32(fact.body, 0)).map(|frames| frames as usize);
    let (mut audio, encoding) = if format.tag == MP3 {
        let inner = compressed::decode(data.body, report)?;
        (inner.audio, inner.encoding)
    } else if format.tag != PCM && data.body.starts_with(b"OggS") {
        let inner = ogg::decode_from_wav(header.body, data.body, stated, report)?;
        (inner.audio, inner.encoding)
    } else {
        report.check_size(format.channels, 0)?;
        let encoding = format.encoding(data.body, order).map_err(|name| report.unsupported(&name))?;
        let (block, _) = encoding.block(format.channels);
        if block != format.block {
            report.warn(format!("the header gives {} bytes to a frame, but a frame takes {block}", format.block));
        }
        let mut channels = encoding.decode(data.body, format.channels, report)?;
        if !data.is_whole() {
            let [held, stated] = [data.body.len(), data.stated].map(|bytes| encoding.frames_in(bytes, format.channels));
            if held < stated {
                report.warn(format!("the file is cut short: it holds {held} of its {stated} frames"));
            }
        }
        // The last block of ADPCM is padded, and `fact` has the true length.
        if let Encoding::Adpcm { frames, .. } = encoding
            && let Some(length) = stated
            && channels[0].len().saturating_sub(length) < frames
        {
            channels.iter_mut().for_each(|channel| channel.truncate(length));
        }
        let speakers = format.mask.and_then(|mask| speakers::stated(mask, format.channels));
        (Audio { rate: format.rate.into(), channels, speakers, ..Audio::default() }, encoding.to_string())
    };
    playing::read_wav_chunks(&chunks, order, &mut audio, report);
    let container = if matches!(&bytes[..4], b"RF64" | b"BW64") { "RF64" } else { "WAV" };
    Ok(Decoded { audio, container, encoding })
}

/// The chunks that we use. The length of the whole does not bound them, as it is so often wrong.
fn read_chunks<'a>(file: &'a [u8], order: Order, report: &mut Report) -> Vec<Chunk<'a>> {
    let mut chunks: Vec<Chunk> = Vec::new();
    let mut next = Chunk::at_start_of(&file[12..], order);
    while let Some(mut chunk) = next {
        if chunk.id == *b"data" && find(&chunks, b"data").is_none() {
            let long = |at: usize| Some(order.number(find(&chunks, b"ds64")?.body.get(at..at + 8)?));
            if let Some(long) = long(8).filter(|_| chunk.stated == u32::MAX as usize) {
                chunk = chunk.resized(usize::try_from(long).unwrap_or(usize::MAX));
            }
            if lengths::is_unknown(&chunk, order) {
                chunk = chunk.resized(chunk.rest.len());
            }
            chunk = lengths::with_overrun(chunk, file, long(0).unwrap_or(order.number(&file[4..8])), order, report);
        }
        let is_used = matches!(&chunk.id, b"fmt " | b"data" | b"ds64" | b"fact") || playing::is_in_wav(&chunk);
        if is_used && find(&chunks, &chunk.id).is_none() {
            chunks.push(chunk);
        }
        next = chunk.next(order);
    }
    chunks
}

impl Format {
    fn read(body: &[u8], order: Order) -> Option<Self> {
        let (tag, bits) = (order.u16(body, 0)?, order.u16(body, 14).unwrap_or(8));
        let mask = order.u32(body, 20).filter(|_| tag == EXTENSIBLE);
        let (tag, valid_bits) = match tag {
            EXTENSIBLE => (order.u32(body, 24)? as u16, order.u16(body, 18).filter(|&valid| valid > 0).unwrap_or(bits)),
            _ => (tag, bits),
        };
        Some(Self {
            tag,
            channels: order.u16(body, 2)?.into(),
            rate: order.u32(body, 4)?,
            bytes_a_second: order.u32(body, 8)?,
            block: order.u16(body, 12)?.into(),
            bits: bits.into(),
            valid_bits: valid_bits.into(),
            mask,
        })
    }

    /// The bytes that a sample takes. The block size is so often wrong that a wider slot than the bits need is believed
    /// only where the rest of the header allows it, and it is 24 bits in 32 or its spare bytes are indeed empty.
    fn slot(&self, data: &[u8], order: Order) -> usize {
        let (least, stated) = (self.bits.div_ceil(8), self.block / self.channels);
        let is_possible = self.tag == PCM
            && self.block.is_multiple_of(self.channels)
            && (least + 1..=8).contains(&stated)
            && u64::from(self.bytes_a_second) != u64::from(self.rate) * (least * self.channels) as u64;
        let is_padded = || {
            let used = data.chunks_exact(stated).fold(0, |used, slot| used | order.number(slot));
            used != 0 && used.trailing_zeros() as usize >= 8 * (stated - least)
        };
        if is_possible && ((least, stated) == (3, 4) || is_padded()) { stated } else { least }
    }

    /// Fails with the name of what it is instead.
    fn encoding(&self, data: &[u8], order: Order) -> Result<Encoding, String> {
        let Self { tag, channels, block, bits, .. } = *self;
        let bytes = self.slot(data, order);
        let adpcm = |codec, header: usize, in_header: usize| {
            let frames = (block / channels - header) * 2 + in_header;
            Encoding::Adpcm { codec, bytes: block, frames }
        };
        let is_adpcm = bits == 4 && channels <= 2 && block >= 8 * channels;
        Ok(match (tag, bytes) {
            (1, 1) => Encoding::Unsigned8,
            (1, 2..=8) => Encoding::Signed { bytes, bits: self.valid_bits, order },
            (3, 4 | 8) => Encoding::Float { bytes, order },
            (6, _) => Encoding::ALaw,
            (7, _) => Encoding::MuLaw,
            (2, _) if is_adpcm => adpcm(CODEC_ID_ADPCM_MS, 7, 2),
            (0x11, _) if is_adpcm && block.is_multiple_of(4 * channels) => adpcm(CODEC_ID_ADPCM_IMA_WAV, 4, 1),
            (1 | 3, _) => return Err(format!("a WAV file with samples of {bits} bits")),
            (2 | 0x11, _) => return Err(format!("{bits}-bit ADPCM of {channels} channels in blocks of {block} bytes")),
            (0x31, _) => return Err("GSM audio in a WAV file".into()),
            (0x50, _) => return Err("MPEG layer 2 in a WAV file".into()),
            (0x160..=0x166, _) => return Err("Windows Media or XMA audio in a WAV file".into()),
            (0x566f | 0x674f..=0x6771, _) => return Err("Vorbis without Ogg pages in a WAV file".into()),
            (0xffff, _) => return Err("Wwise audio".into()),
            _ => return Err(format!("a WAV file of encoding {tag:#06x}")),
        })
    }
}
