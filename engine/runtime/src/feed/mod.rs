//! Audio that the game supplies while it plays.
//!
//! A feed is an import whose one sample is a very long loop. A voice plays that as it would any other, so limits, buses,
//! emitters and controls all apply. Only its frames come from a ring.

mod reader;
mod writer;

use std::sync::Arc;

pub(crate) use self::reader::{FeedReader, Feeds, MAX_FEEDS};
pub use self::writer::Feed;
use crate::import::Clip;

/// Both ends of a feed that begins with these frames, and whose ring holds at least `capacity`.
pub(crate) fn open(first: &Clip, capacity: usize) -> (Feed, Box<FeedReader>) {
    let (channels, samples) = (usize::from(first.channels), first.bytes.as_chunks::<2>().0);
    let frames = samples.len() / channels;
    let ((producer, consumer), underruns) = (rtrb::RingBuffer::new(capacity.max(frames) * channels), Arc::default());
    let reader = FeedReader::new(consumer, first.rate, channels, Arc::clone(&underruns));
    let mut feed = Feed { ring: producer, channels, underruns };
    feed.take(
        &mut (0..frames * channels).map(|at| i16::from_le_bytes(samples[at % channels * frames + at / channels])),
    );
    (feed, Box::new(reader))
}
