//! Joins the engine to its streams, or to nothing where the feature is off.

use std::io::{Read, Seek};

#[cfg(not(feature = "stream"))]
pub(crate) use self::absent::{Streaming, Streams};
#[cfg(feature = "stream")]
pub(crate) use crate::stream::{Streaming, Streams};

/// A bank's whole file, from which its streams are read.
pub(crate) trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// Without the feature no bank with streams is loaded, so nothing here has work to do.
#[cfg(not(feature = "stream"))]
mod absent {
    use std::sync::Arc;

    use dalsegno_format::bank::{Bank, Index};
    use dalsegno_format::run::Run;

    #[derive(Default)]
    pub(crate) struct Streams;

    impl dalsegno_mixer::Source for Streams {
        fn fill(&mut self, _: &Run, _: &Bank, _: i64, left: &mut [i16], right: &mut [i16]) {
            left.fill(0);
            right.fill(0);
        }
    }

    impl Streams {
        pub(crate) fn end_quantum(&mut self, _starved: impl FnMut(u8, Index)) {}

        pub(crate) fn expect(&mut self, _slot: u8, _bank: &Bank, _sample: Index, _frame: u32) {}
    }

    pub(crate) struct Streaming;

    impl Streaming {
        pub(crate) fn new(_config: &crate::Config) -> (Self, Streams) {
            (Self, Streams)
        }

        pub(crate) fn add_bank(&mut self, _slot: u8, _bank: &Arc<Bank>, _source: Box<dyn super::Source>) {}

        pub(crate) fn remove_bank(&mut self, _slot: u8) {}
    }
}
