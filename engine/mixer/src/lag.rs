//! Holds a signal back by a fixed time, so that it meets one that has come through a slower effect.

use dalsegno_format::QUANTUM;

use crate::signal::Signal;

pub struct Lag {
    frames: usize,
    /// A ring of that length for each plane.
    rings: Box<[f32]>,
    head: usize,
    /// A bit for each plane that may have something in its ring, and frames until none has.
    live: u32,
    tail: usize,
}

impl Lag {
    /// `None` for no time at all.
    pub fn new(frames: usize, planes: usize) -> Option<Self> {
        (frames > 0).then(|| Self { frames, rings: vec![0.0; frames * planes].into(), head: 0, live: 0, tail: 0 })
    }

    /// Delays the planes from `first` on.
    pub fn process(&mut self, signal: &mut Signal, first: usize) {
        let fed = signal.live() >> first;
        self.live |= fed;
        for (plane, ring) in self.rings.chunks_exact_mut(self.frames).enumerate() {
            if self.live >> plane & 1 == 1 {
                signal.mark_live(first + plane);
                let (mut rest, mut at) = (&mut signal.planes_mut()[first + plane][..QUANTUM], self.head);
                while !rest.is_empty() {
                    let (now, later) = rest.split_at_mut(rest.len().min(self.frames - at));
                    now.swap_with_slice(&mut ring[at..at + now.len()]);
                    (rest, at) = (later, 0);
                }
            }
        }
        self.head = (self.head + QUANTUM) % self.frames;
        self.tail = if fed != 0 { self.frames } else { self.tail.saturating_sub(QUANTUM) };
        self.live = if self.tail == 0 { 0 } else { self.live };
    }

    pub fn tail(&self) -> usize {
        self.tail
    }

    /// Goes on with what is in the other, if they are alike.
    pub fn carry_on(new: &mut Option<Self>, old: &mut Option<Self>) {
        if let (Some(new), Some(old)) = (new, old)
            && (new.frames, new.rings.len()) == (old.frames, old.rings.len())
        {
            std::mem::swap(new, old);
        }
    }
}
