//! What the engine uses of `crc32fast`, with tables that are worked out on first use. That library stores them, in 16 kB
//! that do not compress.

use std::sync::LazyLock;

use crc::{CRC_32_ISO_HDLC, Crc, Digest, Table};

static CRC: LazyLock<Crc<u32, Table<16>>> = LazyLock::new(|| Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC));

pub fn hash(bytes: &[u8]) -> u32 {
    CRC.checksum(bytes)
}

pub struct Hasher(Digest<'static, u32, Table<16>>);

impl Hasher {
    #[expect(clippy::new_without_default, reason = "the engine has no use for one")]
    pub fn new() -> Self {
        Self::new_with_initial(0)
    }

    /// Goes on from the checksum of earlier bytes.
    pub fn new_with_initial(checksum: u32) -> Self {
        // A checksum is the register, reflected and inverted.
        Self(CRC.digest_with_initial(!checksum.reverse_bits()))
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn finalize(self) -> u32 {
        self.0.finalize()
    }
}
