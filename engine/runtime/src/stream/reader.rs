//! Reads and decodes the pages of one bank's streams.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Codec, Sample, Stream, StreamEncoding};

use super::page::{Key, PAGE};
use crate::vorbis::{Decoders, Packets};

/// A bank's whole file, from which its streams are read.
pub(crate) trait BankFile: Read + Seek + Send {}

impl<T: Read + Seek + Send> BankFile for T {}

pub(crate) struct BankReader {
    bank: Arc<Bank>,
    file: Box<dyn BankFile>,
    bytes: Vec<u8>,
    vorbis: Decoders,
}

fn stream(bank: &Bank, key: Key) -> Option<(&Sample, &Stream)> {
    match bank.samples.get(key.sample as usize).filter(|_| bank.checksum() == key.checksum)? {
        sample @ Sample { codec: Codec::Stream(stream), .. } => Some((sample, stream)),
        _ => None,
    }
}

impl BankReader {
    pub(crate) fn new(bank: Arc<Bank>, file: Box<dyn BankFile>) -> Self {
        Self { bank, file, bytes: Vec::new(), vorbis: Decoders::default() }
    }

    pub(super) fn has_page(&self, key: Key, number: u32) -> bool {
        stream(&self.bank, key).is_none_or(|(_, stream)| (number as usize) < stream.pages.len())
    }

    /// Fails if the page cannot be read, or is damaged.
    pub(super) fn read(&mut self, key: Key, number: u32, out: &mut [[i16; PAGE]; 2]) -> Option<()> {
        let (sample, stream) = stream(&self.bank, key)?;
        let page = stream.pages.get(number as usize)?;
        let start = self.bank.streamed().start + sample.bytes.start + u64::from(page.bytes.start);
        self.bytes.resize(page.bytes.len(), 0);
        self.file.seek(SeekFrom::Start(start)).and_then(|_| self.file.read_exact(&mut self.bytes)).ok()?;
        if crc32fast::hash(&self.bytes) != page.checksum {
            return None;
        }
        let out = &mut out[..usize::from(sample.channels)];
        let (headers, peak) = match &stream.encoding {
            StreamEncoding::Pcm16 => {
                let samples = self.bytes.as_chunks().0;
                for (out, channel) in
                    out.iter_mut().zip(samples.chunks((samples.len() / usize::from(sample.channels)).max(1)))
                {
                    out.iter_mut().zip(channel).for_each(|(out, bytes)| *out = i16::from_le_bytes(*bytes));
                }
                return Some(());
            }
            StreamEncoding::Vorbis { headers } => (headers, 1.0),
            StreamEncoding::SharedVorbis(vorbis) => (&self.bank.vorbis_headers[vorbis.headers as usize], vorbis.peak),
        };
        let packets = Packets { headers, bytes: &self.bytes, skip: page.skip.into(), peak };
        self.vorbis.decode(packets, out.as_flattened_mut(), PAGE).map(drop)
    }
}
