//! Reads postcard one plain value at a time.
//!
//! A failure is remembered and not returned: from then on each value is its default and each list is empty. So the code
//! that reads a struct has no branches, which makes the C library 75 KiB smaller than serde's derived code does.

use serde::de::DeserializeOwned;

use crate::name::NameId;

/// The most that is set aside for a list on the word of its length alone.
const MAX_RESERVED_BYTES: usize = 1 << 20;

pub struct Reader<'a> {
    /// `None` once it has failed.
    rest: Option<&'a [u8]>,
    /// What each hash of a name is read as.
    pub rename: &'a dyn Fn(NameId) -> NameId,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: Some(bytes), rename: &std::convert::identity }
    }

    /// What `load` makes of the next bytes, unless they make no sense.
    pub fn read<T>(&mut self, load: impl FnOnce(&mut Self) -> T) -> Option<T> {
        Some(load(self)).filter(|_| !self.has_failed())
    }

    /// The bytes that have yet to be read.
    pub fn left(&self) -> usize {
        self.rest.map_or(0, <[u8]>::len)
    }

    pub fn has_failed(&self) -> bool {
        self.rest.is_none()
    }

    pub fn fail<T: Default>(&mut self) -> T {
        self.rest = None;
        T::default()
    }

    pub fn take<T: DeserializeOwned + Default>(&mut self) -> T {
        let Some(Ok((value, rest))) = self.rest.map(postcard::take_from_bytes) else { return self.fail() };
        self.rest = Some(rest);
        value
    }

    /// An enum's variant.
    pub fn one_of<'v, T>(&mut self, variants: &'v [T]) -> &'v T {
        let index = self.take::<u32>() as usize;
        &variants[if index < variants.len() { index } else { self.fail() }]
    }

    /// The length of a list whose items take so many bytes in memory, and how many to set aside memory for.
    pub fn list(&mut self, item_bytes: usize) -> (usize, usize) {
        let length: usize = self.take();
        (length, length.min(self.left()).min(MAX_RESERVED_BYTES / item_bytes.max(1)))
    }
}
