//! Keeps one copy of each text that events have given out, for as long as the engine lives.

use std::collections::HashMap;
use std::ffi::c_char;
use std::hash::BuildHasher;

use dalsegno::{Engine, Event, EventKind};

/// Stands for a text that found no room.
const NO_ROOM: *const c_char = c"(too many texts)".as_ptr();

/// An event's name, player, sequence, source, sample, text, speaker, reason and emitter.
pub(crate) type Kept = [*const c_char; 9];

/// One of the engine's ways to give the next event.
pub(crate) type Poll = fn(&Engine, &mut Event) -> bool;

/// Texts that never move, each ending in a NUL.
struct Pool {
    /// Never filled past their capacity.
    chunks: Vec<Vec<u8>>,
    /// By hash: the chunk, and the place in it.
    places: HashMap<u64, (u32, u32)>,
    chunk_bytes: usize,
    most_chunks: usize,
}

impl Pool {
    /// Texts are taken to be at least this long, which bounds the table.
    const SHORTEST: usize = 64;

    fn new(chunk_bytes: usize, most_chunks: usize) -> Self {
        let (chunks, places) =
            (vec![Vec::with_capacity(chunk_bytes)], HashMap::with_capacity(chunk_bytes / Self::SHORTEST));
        Self { chunks, places, chunk_bytes, most_chunks }
    }

    /// A text is cut to fit a chunk.
    fn keep(&mut self, text: &str) -> Option<*const c_char> {
        let text = &text.as_bytes()[..text.floor_char_boundary(self.chunk_bytes - 1)];
        let plain = || text.iter().map(|&byte| if byte == 0 { b' ' } else { byte }).chain([0]);
        let mut hash = self.places.hasher().hash_one(text);
        while let Some(&(chunk, start)) = self.places.get(&hash) {
            let kept = &self.chunks[chunk as usize][start as usize..];
            if kept.iter().copied().take(text.len() + 1).eq(plain()) {
                return Some(kept.as_ptr().cast());
            }
            hash = hash.wrapping_add(1);
        }
        let fits = self.chunks.last().is_some_and(|last| last.len() + text.len() < self.chunk_bytes);
        let most_texts = self.most_chunks * self.chunk_bytes / Self::SHORTEST;
        if self.places.len() == most_texts || (!fits && self.chunks.len() == self.most_chunks) {
            return None;
        }
        if !fits {
            self.chunks.push(Vec::with_capacity(self.chunk_bytes));
        }
        let index = self.chunks.len() - 1;
        let (start, chunk) = (self.chunks[index].len(), &mut self.chunks[index]);
        chunk.extend(plain());
        self.places.insert(hash, (index as u32, start as u32));
        Some(chunk[start..].as_ptr().cast())
    }
}

/// All that an engine needs to be polled from C.
pub(crate) struct Poller {
    event: Event,
    pub texts: Texts,
}

pub(crate) struct Texts {
    /// What comes from banks, and so has an end.
    names: Pool,
    /// These quote the values of registers, and so have none. They get all their memory at once.
    reasons: Pool,
    /// The game may make up any number of these, which must not crowd out the names.
    emitters: Pool,
}

impl Poller {
    pub(crate) fn new() -> Self {
        let mut event = Event::default();
        event.reason.reserve(256);
        Self {
            event,
            texts: Texts {
                names: Pool::new(64 << 10, 256),
                reasons: Pool::new(512 << 10, 1),
                emitters: Pool::new(16 << 10, 256),
            },
        }
    }

    /// The next event, with its texts.
    pub(crate) fn poll(&mut self, engine: &Engine, poll: Poll) -> Option<(&Event, Kept)> {
        poll(engine, &mut self.event).then(|| (&self.event, self.texts.keep(&self.event)))
    }
}

impl Texts {
    pub(crate) fn keep(&mut self, event: &Event) -> Kept {
        let Self { names, reasons, emitters } = self;
        let mut keep = |text: &str| names.keep(text).unwrap_or(NO_ROOM);
        let reason = match event.kind {
            EventKind::Error | EventKind::DeviceChanged => keep(&event.reason),
            _ => reasons.keep(&event.reason).unwrap_or_else(|| keep(event.reason.split(", ").next().unwrap_or(""))),
        };
        let Event { name, player, sequence, source, sample, text, speaker, emitter, .. } = event;
        let [a, b, c, d, e, f, g] = [name, player, sequence, source, sample, text, speaker].map(|text| keep(text));
        [a, b, c, d, e, f, g, reason, emitters.keep(emitter).unwrap_or(NO_ROOM)]
    }
}
