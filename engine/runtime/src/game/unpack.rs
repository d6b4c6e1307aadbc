//! Decodes a bank's packed audio as the bank is loaded.

use std::collections::HashMap;
use std::io::SeekFrom;
use std::panic::{AssertUnwindSafe, catch_unwind};

use dalsegno_format::bank::{Bank, BankError, Packed};

use crate::stream::BankFile;
use crate::vorbis::{Decoders, Packets};

/// Gives what packed audio with these headers decodes to, if that is known already.
pub(super) type Known<'a, 'b> = &'b dyn Fn(&Packed, &[u8]) -> Option<&'a [i16]>;

/// What is known from an earlier build. Once a bank is `loaded` it has lost its corrections, which it had as `built`.
pub(super) fn known_from<'a>(built: &'a Bank, loaded: &'a Bank) -> impl Fn(&Packed, &[u8]) -> Option<&'a [i16]> {
    let mut end = loaded.resident_length() as u64;
    let place = |packed: &'a Packed| {
        end += 2 * packed.samples();
        (packed.checksum, (packed, end - 2 * packed.samples()..end))
    };
    let places: HashMap<_, _> = built.packed.iter().map(place).collect();
    move |new, headers| {
        let (old, place) = places.get(&new.checksum)?;
        let is_same = old.bytes.end - old.bytes.start == new.bytes.end - new.bytes.start
            && (old.vorbis.peak, &built.vorbis_headers[old.vorbis.headers as usize][..]) == (new.vorbis.peak, headers)
            && *new == Packed { vorbis: new.vorbis, bytes: new.bytes.clone(), ..(*old).clone() };
        let samples = <[i16] as zerocopy::FromBytes>::ref_from_bytes(loaded.resident(place)).ok();
        samples.filter(|samples| is_same && samples.len() as u64 == new.samples())
    }
}

pub(super) fn unpack(bank: &mut Bank, file: &mut dyn BankFile, known: Known) -> Result<(), BankError> {
    let (mut decoders, mut decoded, mut bytes) = (Decoders::default(), Vec::new(), Vec::new());
    let samples = usize::try_from(bank.decoded_length() / 2).unwrap_or(usize::MAX);
    decoded.try_reserve_exact(samples).map_err(std::io::Error::from)?;
    for packed in &bank.packed {
        let headers = &bank.vorbis_headers[packed.vorbis.headers as usize];
        if let Some(samples) = known(packed, headers) {
            decoded.extend_from_slice(samples);
            continue;
        }
        let place = bank.streamed().start + packed.bytes.start;
        bytes.resize((packed.bytes.end - packed.bytes.start) as usize, 0);
        file.seek(SeekFrom::Start(place))?;
        file.read_exact(&mut bytes)?;
        let start = decoded.len();
        decoded.resize(start + packed.samples() as usize, 0);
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
