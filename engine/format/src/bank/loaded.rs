//! A bank that is ready to play: its tables, its audio and the indexes that find things in them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::index::{Indexes, Kind};
use super::{Codec, Contents, Index, Marker, Sample, validate};
/// Why a bank cannot be used.
pub use crate::container::FileError as BankError;
use crate::container::Section;
use crate::name::NameId;

/// Bytes that a bank uses in place. Whoever owns them is dropped with the last bank that needs them.
pub type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A validated bank. It reads as its [`Contents`].
pub struct Bank {
    contents: Contents,
    /// What was worked out of it at load.
    pub indexes: Indexes,
    storage: Storage,
}

/// What a bank's tables leave unsaid of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extents {
    /// See [`Bank::checksum`].
    pub checksum: u32,
    /// Bytes of resident audio.
    pub resident: u64,
    /// Bytes of streamed audio.
    pub streamed: u64,
}

/// A bank's resident audio.
#[derive(Clone, Copy, Debug)]
pub struct Audio<'a> {
    stored: &'a [u8],
    decoded: &'a [i16],
}

impl<'a> Audio<'a> {
    #[inline]
    fn bytes(self, range: &Range<u64>) -> &'a [u8] {
        let (all, start) = match range.start.checked_sub(self.stored.len() as u64) {
            None => (self.stored, range.start),
            Some(start) => (zerocopy::IntoBytes::as_bytes(self.decoded), start),
        };
        all.get(start as usize..start.wrapping_add(range.end).wrapping_sub(range.start) as usize).unwrap_or_default()
    }

    /// See [`Bank::pcm`].
    #[inline]
    pub fn pcm(self, sample: &Sample) -> &'a [i16] {
        zerocopy::FromBytes::ref_from_bytes(self.bytes(&sample.bytes)).unwrap_or_default()
    }
}

/// Where a bank's audio is.
#[derive(Clone)]
pub(crate) struct Storage {
    pub resident: (Bytes, Range<usize>),
    /// What the packed audio has been decoded to.
    decoded: Arc<Vec<i16>>,
    pub streamed: Range<u64>,
    pub file: Option<Bytes>,
    checksum: u32,
}

impl Storage {
    pub fn new(sections: &[Section]) -> Self {
        let checksums: Vec<u8> = sections.iter().flat_map(|section| section.checksum.to_le_bytes()).collect();
        let (decoded, checksum) = (Arc::default(), crc32fast::hash(&checksums));
        Self { resident: (Arc::new([]), 0..0), decoded, streamed: 0..0, file: None, checksum }
    }

    /// One whose audio is yet to come. The streams begin its file.
    pub fn silent(Extents { checksum, resident, streamed }: Extents) -> Self {
        let resident = (Arc::new([]) as Bytes, 0..resident as usize);
        Self { resident, decoded: Arc::default(), streamed: 0..streamed, file: None, checksum }
    }

    pub fn hold(&mut self, resident: Vec<u8>) {
        let whole = 0..resident.len();
        self.resident = (Arc::new(resident), whole);
    }
}

impl Bank {
    /// Makes a bank with no streams from its tables and its resident audio.
    pub fn new(contents: Contents, resident: Vec<u8>) -> Result<Self, BankError> {
        let mut storage = Storage::new(&[]);
        storage.hold(resident);
        Self::assemble(contents, storage)
    }

    /// Turns its samples into [feeds](Sample::is_feed).
    pub fn into_feeds(mut self) -> Self {
        for sample in &mut self.contents.samples {
            (sample.frames, sample.codec) = (super::FEED_FRAMES, Codec::Stream(super::Stream::default()));
        }
        self
    }

    /// Makes a bank of other tables over the same audio.
    pub fn with_contents(&self, contents: Contents) -> Result<Self, BankError> {
        Self::assemble(contents, Storage { file: None, ..self.storage.clone() })
    }

    pub(crate) fn assemble(contents: Contents, storage: Storage) -> Result<Self, BankError> {
        validate::contents(&contents, storage.resident.1.len() as u64, storage.streamed.end - storage.streamed.start)
            .map_err(String::from)
            .and_then(|()| Indexes::new(&contents))
            .map(|indexes| Self { contents, indexes, storage })
            .map_err(BankError::Malformed)
    }

    /// The index of the thing of that kind and name.
    pub fn find(&self, kind: Kind, name: NameId) -> Option<Index> {
        self.indexes.find(kind, name)
    }

    /// The instrument that plays a program. A missing bank falls back to bank 0, and a missing drum kit to kit 0.
    pub fn instrument_for(&self, bank: u16, program: u8) -> Option<Index> {
        self.indexes.instrument_for(bank, program)
    }

    /// The first marker of that name in a sequence.
    pub fn label(&self, sequence: Index, name: NameId) -> Option<&Marker> {
        let index = self.indexes.marker(sequence, name)?;
        self.sequences[sequence as usize].markers.get(index as usize)
    }

    /// The seconds in the longest of a sound's own samples.
    pub fn longest_sample(&self, sound: Index) -> f64 {
        let samples = self.sounds[sound as usize].samples.iter().map(|(sample, _)| &self.samples[*sample as usize]);
        samples.map(Sample::seconds).fold(0.0, f64::max)
    }

    /// Tells one build of a bank's file from another.
    pub fn checksum(&self) -> u32 {
        self.storage.checksum
    }

    /// A range of the resident audio, such as [`Sample::bytes`]. It starts on an even address.
    #[inline]
    pub fn resident(&self, range: &Range<u64>) -> &[u8] {
        self.audio().bytes(range)
    }

    /// For reading many samples, as it takes a call through a pointer to find the file's bytes.
    #[inline]
    pub fn audio(&self) -> Audio<'_> {
        let (bytes, place) = &self.storage.resident;
        Audio { stored: (**bytes).as_ref().get(place.clone()).unwrap_or_default(), decoded: &self.storage.decoded }
    }

    /// Takes what the packed audio decodes to. Until then it is silent.
    pub fn hold_decoded(&mut self, decoded: Vec<i16>) {
        self.contents.packed.iter_mut().for_each(|packed| packed.corrections = Vec::new());
        self.storage.decoded = Arc::new(decoded);
    }

    /// What [`Self::from_tables`] needs beside the tables.
    pub fn extents(&self) -> Extents {
        let Storage { checksum, streamed, .. } = &self.storage;
        Extents {
            checksum: *checksum,
            resident: self.resident_length() as u64,
            streamed: streamed.end - streamed.start,
        }
    }

    /// Takes the resident audio of a bank that was made from its tables. It must be as long as they were told.
    pub fn hold_resident(&mut self, resident: Vec<u8>) {
        self.storage.resident = (Arc::new(resident), 0..self.resident_length());
    }

    /// Uses another bank's resident audio without a copy, if that is as long as its own.
    pub fn share_resident(&mut self, other: &Self) {
        if self.resident_length() == other.resident_length() {
            self.storage.resident = other.storage.resident.clone();
        }
    }

    /// The same for what another bank's packed audio was decoded to.
    pub fn share_decoded(&mut self, other: &Self) {
        self.hold_decoded(Vec::new());
        self.storage.decoded = other.storage.decoded.clone();
    }

    /// Whether a sample is decoded at load.
    pub fn is_packed(&self, sample: &Sample) -> bool {
        sample.codec == Codec::Pcm16 && sample.bytes.end > self.resident_length() as u64
    }

    /// Whether it reads its file while it plays.
    pub fn has_streams(&self) -> bool {
        self.samples.iter().any(|sample| matches!(sample.codec, Codec::Stream(_)))
    }

    /// How many bytes of audio stay in memory as the file has them. [`Contents::decoded_length`] comes on top.
    pub fn resident_length(&self) -> usize {
        self.storage.resident.1.len()
    }

    /// The planar frames of a 16-bit sample.
    #[inline]
    pub fn pcm(&self, sample: &Sample) -> &[i16] {
        self.audio().pcm(sample)
    }

    /// Where the streamed audio lies in the bank's file.
    pub fn streamed(&self) -> Range<u64> {
        self.storage.streamed.clone()
    }

    /// The whole file, if the bank was loaded from memory.
    pub fn bytes(&self) -> Option<&Bytes> {
        self.storage.file.as_ref()
    }
}

impl std::ops::Deref for Bank {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.contents
    }
}

impl fmt::Debug for Bank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bank").field("name", &self.about.name).finish_non_exhaustive()
    }
}
