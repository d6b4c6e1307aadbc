//! The engine's last ten minutes, ten times a second.

use std::collections::VecDeque;
use std::sync::Arc;

use dalsegno::Loudness;
use dalsegno::inspect::{Counts, Streams};

use crate::levels::Levels;
use crate::scene::Scene;

pub const SECONDS: u64 = 600;
/// The voices of all moments together, at about 250 bytes each. The oldest moments give theirs up first.
const MOST_VOICES: usize = 100_000;

pub struct Moment {
    pub frame: u64,
    pub load: f32,
    pub counts: Counts,
    pub streams: Streams,
    pub loudness: Option<Loudness>,
    pub levels: Option<Arc<Levels>>,
}

#[derive(Default)]
pub struct Profile {
    /// Oldest first.
    pub moments: VecDeque<Moment>,
}

impl Profile {
    pub fn follow(&mut self, scene: &Scene) {
        let (moments, rate) = (&mut self.moments, u64::from(scene.rate));
        // The take has been wound back, or the game has begun again.
        moments.truncate(moments.partition_point(|moment| moment.frame <= scene.now));
        if moments.back().is_some_and(|last| scene.now < last.frame + rate / 10) {
            return;
        }
        moments.drain(..moments.partition_point(|moment| moment.frame + SECONDS * rate < scene.now));
        let Scene { now, load, counts, streams, loudness, .. } = *scene;
        moments.push_back(Moment { frame: now, load, counts, streams, loudness, levels: Some(scene.levels.clone()) });
        let mut kept = 0;
        for moment in moments.iter_mut().rev() {
            let Some(levels) = &moment.levels else { break };
            kept += levels.voices.len() + levels.strips.len();
            moment.levels.take_if(|_| kept > MOST_VOICES);
        }
    }

    /// The first moment that knows of what happened on a frame.
    pub fn at(&self, frame: u64) -> Option<&Moment> {
        self.moments.get(self.moments.partition_point(|moment| moment.frame < frame)).or(self.moments.back())
    }
}
