//! Puts every sample's audio in its place in the bank.

use std::collections::HashMap;
use std::ops::Range;

use dalsegno_format::bank::{Codec, Contents, Index, Packed, Sample, Stream, StreamEncoding, Vorbis};

use super::encode::Stored;

/// A bank's audio.
#[derive(Default)]
pub(super) struct Layout {
    pub resident: Vec<u8>,
    pub streamed: Vec<u8>,
}

/// Where a sample's parts begin.
#[derive(Clone, Copy)]
struct Place {
    /// In the resident audio or, if it is packed, in the decoded.
    in_memory: u64,
    streamed: u64,
    headers: Index,
}

impl Layout {
    /// Adds the samples, each with its name, to the table.
    pub fn new(samples: &[(&str, &Stored)], contents: &mut Contents) -> Self {
        let mut layout = Self {
            resident: Vec::with_capacity(samples.iter().map(|(_, stored)| stored.resident.len()).sum()),
            streamed: Vec::with_capacity(samples.iter().map(|(_, stored)| stored.streamed.len()).sum()),
        };
        let (mut headers, mut decoded, mut places) = (HashMap::new(), 0, Vec::new());
        let mut by_name = HashMap::<&str, (&Stored, Place)>::new();
        for &(name, stored) in samples {
            // Two uses of one file often differ only in their loops, and then share their bytes.
            let twin = by_name.get(name).copied().filter(|(twin, _)| {
                twin.resident == stored.resident && twin.streamed == stored.streamed && twin.headers == stored.headers
            });
            let mut place = twin.map_or_else(|| layout.add(stored), |(_, place)| place);
            if !stored.packed.is_empty() && twin.is_none_or(|(twin, _)| twin.packed != stored.packed) {
                place.in_memory = decoded;
                place.headers = *headers.entry(&stored.headers).or_insert_with(|| {
                    contents.vorbis_headers.push(stored.headers.clone());
                    contents.vorbis_headers.len() as Index - 1
                });
                decoded += stored.packed.iter().map(|packed| 2 * packed.samples()).sum::<u64>();
                contents.packed.extend(stored.packed.iter().map(|packed| place.packed(packed.clone())));
            }
            by_name.insert(name, (stored, place));
            places.push(place);
        }
        for (&(name, stored), mut place) in samples.iter().zip(places) {
            place.in_memory += if stored.packed.is_empty() { 0 } else { layout.resident.len() as u64 };
            contents.samples.push(place.sample(Sample { name: name.into(), ..stored.sample.clone() }));
        }
        layout
    }

    fn add(&mut self, stored: &Stored) -> Place {
        let place = Place { in_memory: self.resident.len() as u64, streamed: self.streamed.len() as u64, headers: 0 };
        self.resident.extend_from_slice(&stored.resident);
        self.streamed.extend_from_slice(&stored.streamed);
        place
    }
}

fn shift(range: &mut Range<u64>, by: u64) {
    *range = range.start + by..range.end + by;
}

impl Place {
    fn packed(self, mut packed: Packed) -> Packed {
        shift(&mut packed.bytes, self.streamed);
        Packed { vorbis: Vorbis { headers: self.headers, ..packed.vorbis }, ..packed }
    }

    fn sample(self, mut sample: Sample) -> Sample {
        match &mut sample.codec {
            Codec::Stream(Stream { heads, encoding, .. }) => {
                heads.iter_mut().for_each(|head| shift(&mut head.bytes, self.in_memory));
                if let StreamEncoding::SharedVorbis(vorbis) = encoding {
                    vorbis.headers = self.headers;
                }
                shift(&mut sample.bytes, self.streamed);
            }
            Codec::Pcm16 | Codec::Adpcm(_) => shift(&mut sample.bytes, self.in_memory),
        }
        sample
    }
}
