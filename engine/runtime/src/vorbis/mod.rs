//! Decodes Vorbis packets: a page of a stream, or audio that is decoded at load.

#[cfg(feature = "vorbis")]
mod decoders;

#[cfg(feature = "vorbis")]
pub(crate) use self::decoders::Decoders;

/// Packets to decode, each after its length.
#[cfg_attr(not(feature = "vorbis"), expect(dead_code, reason = "a bank that has any is refused"))]
pub(crate) struct Packets<'a> {
    pub headers: &'a [u8],
    pub bytes: &'a [u8],
    /// Frames to drop at the start.
    pub skip: usize,
    /// The value that becomes full scale.
    pub peak: f32,
}

#[cfg(not(feature = "vorbis"))]
#[derive(Default)]
pub(crate) struct Decoders {}

#[cfg(not(feature = "vorbis"))]
impl Decoders {
    pub(crate) fn decode(&mut self, _: Packets, _: &mut [i16], _: usize) -> Option<usize> {
        None
    }
}
