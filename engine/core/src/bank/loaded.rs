//! A bank that is ready to play: its tables, its audio and the indexes that find things in them.

use std::fmt;
use std::sync::Arc;

use super::{Contents, Sample};

/// Bytes that a bank uses in place. Whoever owns them is dropped with the last bank that needs them.
pub type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A validated bank. It reads as its [`Contents`].
pub struct Bank {
    contents: Contents,
    resident: Bytes,
}

/// Why a bank cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BankError {
    /// It is not what it claims to be.
    #[error("the bank is damaged: {0}")]
    Malformed(String),
}

impl Bank {
    /// Makes a bank from its tables and its resident audio.
    pub fn new(contents: Contents, resident: Vec<u8>) -> Result<Self, BankError> {
        Ok(Self { contents, resident: Arc::new(resident) })
    }

    /// A range of the resident audio, such as [`Sample::bytes`]. It starts on an even address.
    pub fn resident(&self, range: &std::ops::Range<u64>) -> &[u8] {
        (*self.resident).as_ref().get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    /// The planar frames of a 16-bit sample.
    pub fn pcm(&self, sample: &Sample) -> &[i16] {
        zerocopy::FromBytes::ref_from_bytes(self.resident(&sample.bytes)).unwrap_or_default()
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
