//! Joins the engine to its streams, or to nothing where the feature is off.

use std::io::{Read, Seek};
use std::sync::Arc;

use dalsegno_core::bank::{Bank, Index};

use crate::Config;
use crate::mixer::{NoStreams, StreamSource};

/// A bank's whole file, from which its streams are read.
pub(crate) trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// The renderer's side.
pub(crate) struct Streams(NoStreams);

impl Streams {
    /// Stands in on a new stage until it takes over the old one's streams.
    pub(crate) fn none() -> Self {
        Self(NoStreams)
    }

    pub(crate) fn source(&mut self) -> &mut dyn StreamSource {
        &mut self.0
    }

    pub(crate) fn end_quantum(&mut self, _starved: impl FnMut(u8, Index)) {}
}

/// The game's side, which owns the decoding thread.
pub(crate) struct Streaming;

impl Streaming {
    pub(crate) fn new(_config: &Config) -> (Self, Streams) {
        (Self, Streams(NoStreams))
    }

    pub(crate) fn add_bank(&mut self, _slot: u8, _bank: &Arc<Bank>, _source: Box<dyn Source>) {}

    pub(crate) fn remove_bank(&mut self, _slot: u8) {}
}
