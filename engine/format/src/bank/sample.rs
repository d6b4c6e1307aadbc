//! Where a piece of audio lies in a bank, and how it is stored.

use std::ops::Range;

use super::packed::Vorbis;

/// The length of a feed's sample. A voice goes round it, so its places are compared modulo this.
pub const FEED_FRAMES: u32 = 1 << 28;

/// One piece of mono or stereo audio.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Its path in the project, or its name in an instrument file.
    pub name: String,
    /// Frames a second. Fitting a loop can make it fractional.
    pub rate: f64,
    /// 1 or 2.
    pub channels: u8,
    /// Its length.
    pub frames: u32,
    /// The first frame of its loop, and the frame after the last.
    pub looped: Option<Range<u32>>,
    /// How `bytes` is to be read.
    pub codec: Codec,
    /// Its place in the bank's resident audio, which goes on with what is decoded at load; for a stream, in the
    /// streamed audio.
    pub bytes: Range<u64>,
}

impl Sample {
    /// Whether the game supplies it while it plays. It is then a stream with no pages, which no file can hold.
    pub fn is_feed(&self) -> bool {
        self.frames == FEED_FRAMES && matches!(&self.codec, Codec::Stream(stream) if stream.pages.is_empty())
    }

    /// Its length; a feed has no end.
    pub fn seconds(&self) -> f64 {
        if self.is_feed() { f64::INFINITY } else { f64::from(self.frames) / self.rate }
    }
}

/// How a sample is stored. In memory the channels are planar: all of the left, then all of the right.
#[derive(Clone, Debug, PartialEq)]
pub enum Codec {
    /// Little-endian 16-bit.
    Pcm16,
    /// PlayStation ADPCM: 28 frames in each block of 16 bytes. A loop starts and ends on a block.
    Adpcm(AdpcmHistory),
    /// Read and decoded while it plays.
    Stream(Stream),
}

/// The decoder's state at known blocks, so that a voice can start anywhere. A state is `[last, last but one]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdpcmHistory {
    /// Before every [`Self::STRIDE`]th block on the first pass; the left channel's, then the right's.
    pub checkpoints: Vec<[i16; 2]>,
    /// Before the loop's first block on the first pass, for each channel.
    pub at_loop: [[i16; 2]; 2],
}

impl AdpcmHistory {
    /// Blocks between checkpoints: they add under 1% to a sample.
    pub const STRIDE: usize = 32;
}

/// What a stream needs at hand to start without waiting, and to go anywhere.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stream {
    /// Decoded audio from each known entry point, in rising order and apart from one another.
    pub heads: Vec<StreamHead>,
    /// What a page's bytes are.
    pub encoding: StreamEncoding,
    /// The seek table: one entry for every [`Self::PAGE`] frames, each of which decodes without the others.
    pub pages: Vec<StreamPage>,
}

impl Stream {
    /// Frames in a page: 171 ms at 48 kHz. A Vorbis page decodes two packets more than its own, so shorter ones cost time.
    pub const PAGE: u32 = 8192;
    /// The most bytes in a page: twice what stereo takes uncompressed.
    pub const MAX_PAGE_BYTES: u32 = 8 * Self::PAGE;

    /// Checks that its tables fit `sample`. The pages' bytes are checked as they are read.
    pub fn validate(&self, sample: &Sample) -> Result<(), &'static str> {
        let length = sample.bytes.end.saturating_sub(sample.bytes.start);
        let is_inside = |StreamPage { bytes, .. }: &StreamPage| {
            bytes.start < bytes.end && u64::from(bytes.end) <= length && bytes.end - bytes.start <= Self::MAX_PAGE_BYTES
        };
        if self.pages.len() != sample.frames.div_ceil(Self::PAGE) as usize || !self.pages.iter().all(is_inside) {
            return Err("its seek table does not fit its stream");
        }
        if !self.heads.iter().flat_map(|head| [head.frames.start, head.frames.end]).chain([sample.frames]).is_sorted() {
            return Err("its heads are out of order");
        }
        Ok(())
    }
}

/// What the bytes of a stream's page are.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum StreamEncoding {
    /// Little-endian 16-bit: the page's left channel, then its right.
    #[default]
    Pcm16,
    /// Vorbis packets, each after its length in two little-endian bytes. The first only primes the decoder.
    Vorbis {
        /// The identification header, then the set-up header.
        headers: Vec<u8>,
    },
    /// The same, with headers that the bank holds.
    SharedVorbis(Vorbis),
}

/// Where one page of a stream lies.
#[derive(Clone, Debug, PartialEq)]
pub struct StreamPage {
    /// Within the sample's own bytes. Neighbouring Vorbis pages share the packets between them.
    pub bytes: Range<u32>,
    /// Frames that those bytes decode to before the page begins.
    pub skip: u16,
    /// The CRC-32 of those bytes.
    pub checksum: u32,
}

/// A short stretch of a stream, kept decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct StreamHead {
    /// The frames that it covers.
    pub frames: Range<u32>,
    /// Its planar 16-bit samples in the resident audio.
    pub bytes: Range<u64>,
}
