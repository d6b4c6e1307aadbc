//! Decodes a bank's packed audio as the bank is loaded.

use std::io::SeekFrom;
use std::panic::{AssertUnwindSafe, catch_unwind};

use dalsegno_format::bank::{Bank, BankError, Packed};

use crate::stream::BankFile;
use crate::vorbis::{Decoders, Packets};

pub(super) fn unpack(bank: &mut Bank, file: &mut dyn BankFile) -> Result<(), BankError> {
    let (mut decoders, mut decoded, mut bytes) = (Decoders::default(), Vec::new(), Vec::new());
    let samples = usize::try_from(bank.decoded_length() / 2).unwrap_or(usize::MAX);
    decoded.try_reserve_exact(samples).map_err(std::io::Error::from)?;
    for packed in &bank.packed {
        let place = bank.streamed().start + packed.bytes.start;
        bytes.resize((packed.bytes.end - packed.bytes.start) as usize, 0);
        file.seek(SeekFrom::Start(place))?;
        file.read_exact(&mut bytes)?;
        let start = decoded.len();
        decoded.resize(start + packed.samples() as usize, 0);
        let headers = &bank.vorbis_headers[packed.vorbis.headers as usize];
        // symphonia does not promise to survive every damaged packet.
        let decode = AssertUnwindSafe(|| decode(&mut decoders, packed, headers, &bytes, &mut decoded[start..]));
        if crc32fast::hash(&bytes) != packed.checksum || !catch_unwind(decode).unwrap_or(false) {
            return Err(BankError::Malformed(format!("the Vorbis audio at byte {place} cannot be decoded")));
        }
    }
    bank.hold_decoded(decoded);
    Ok(())
}

fn decode(decoders: &mut Decoders, packed: &Packed, headers: &[u8], bytes: &[u8], out: &mut [i16]) -> bool {
    let packets = Packets { headers, bytes, skip: packed.skip.into(), peak: packed.vorbis.peak };
    let is_whole = decoders.decode(packets, out, packed.frames as usize) == Some(packed.frames as usize);
    for (first, values) in &packed.corrections {
        for (sample, value) in out[*first as usize..].iter_mut().zip(values) {
            *sample = sample.saturating_add(*value);
        }
    }
    is_whole
}
