//! Puts silence where a file's timestamps show that audio is lost, so that the rest stays in time.

use std::collections::VecDeque;

use super::{Audio, Report};

/// Pages of an Ogg stream that are missing or damaged.
pub struct Hole {
    /// The time at the end of the page before them.
    pub start: i64,
    /// The time at the end of the page after them.
    pub known_at: i64,
}

pub struct Gaps {
    /// The timestamp of the audio's first frame.
    pub origin: i64,
    /// Frames by which the timestamps of an intact file may be out.
    pub tolerance: usize,
    /// The length that the audio may not pass. A gap that would take it further is a false timestamp.
    most_frames: usize,
    /// Those of an Ogg stream that are still to come.
    pub holes: VecDeque<Hole>,
    /// The frame at which each gap starts, and its length if it was filled.
    found: Vec<(usize, Option<usize>)>,
}

impl Gaps {
    pub fn up_to(most_frames: usize) -> Self {
        Self { origin: 0, tolerance: 0, most_frames, holes: VecDeque::new(), found: Vec::new() }
    }

    /// Makes the audio so far end at this timestamp, if it falls short.
    pub fn fill_to(&mut self, timestamp: i64, audio: &mut Audio) {
        // symphonia times the page after a hole as if nothing were lost, so the gap shows only when that page is over.
        let passed = self.holes.iter().take_while(|hole| hole.known_at <= timestamp).count();
        let hole = self.holes.drain(..passed).next();
        let frame = |timestamp: i64| usize::try_from(timestamp.saturating_sub(self.origin)).unwrap_or(0);
        let missing = frame(timestamp).saturating_sub(audio.frames());
        if missing <= if hole.is_none() { self.tolerance } else { 0 } {
            return;
        }
        let start = hole.map_or(audio.frames(), |hole| frame(hole.start).min(audio.frames()));
        let fits = frame(timestamp) <= self.most_frames;
        if fits {
            for channel in &mut audio.channels {
                channel.splice(start..start, std::iter::repeat_n(0.0, missing));
            }
        } else {
            self.origin = timestamp.saturating_sub(audio.frames() as i64);
        }
        self.found.push((start, fits.then_some(missing)));
    }

    pub fn warn(&self, report: &mut Report) {
        let mut filled = self.found.iter().filter_map(|&(start, length)| Some((start, length?)));
        if let Some((first, length)) = filled.next() {
            let lost = length + filled.map(|(_, length)| length).sum::<usize>();
            report.warn(format!("the file is damaged: {lost} lost frames were silenced, the first at frame {first}"));
        }
        if let Some((start, _)) = self.found.iter().find(|(_, length)| length.is_none()) {
            report.warn(format!("the file's time leaps at frame {start}, too far to be filled with silence"));
        }
    }
}
