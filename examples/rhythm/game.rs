//! The rules of the game, which know nothing of the window.

use dalsegno::{Engine, EventKind, Forecast, Result, Time};

#[cfg(test)]
mod tests;

/// The seconds for which a note is in view before it is due.
pub const VIEW: f64 = 1.9;
/// The seconds by which a hit may be early or late.
const LEEWAY: f64 = 0.1;
/// The chart has only A, C, D and E, which are the lanes from left to right.
const LANES: [u8; 4] = [9, 0, 2, 4];

/// A note that is to be hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    /// When, by the engine's clock.
    pub frame: u64,
    /// From 0 to 3.
    pub lane: usize,
    key: u8,
}

/// One playing of the song.
pub struct Game {
    /// For the clock and the latency.
    pub engine: Engine,
    forecast: Forecast,
    /// Whether `notes` has been taken from that forecast yet.
    is_read: bool,
    /// Those that have been neither hit nor missed, earliest first.
    notes: Vec<Note>,
    /// The frame of the last note that was hit or missed.
    judged: u64,
    /// Hits since the last miss.
    pub streak: i32,
    /// Hits in all.
    pub hits: u32,
}

impl Game {
    /// Starts the song on an engine that has loaded its bank.
    pub fn new(engine: Engine) -> Result<Self> {
        engine.start("main")?;
        let forecast = engine.forecast(2.0 * VIEW)?;
        Ok(Self { engine, forecast, is_read: false, notes: Vec::new(), judged: 0, streak: 0, hits: 0 })
    }

    /// Call once a frame.
    pub fn update(&mut self) -> Result<()> {
        let clock = self.engine.clock();
        if let Some(events) = self.forecast.events().filter(|_| !self.is_read) {
            // A forecast begins where rendering has got to, and what lies before that may not have been heard yet.
            self.notes.retain(|note| note.frame < self.forecast.frames().start);
            let chart = events.iter().filter(|it| it.kind == EventKind::NoteOn && it.name == "chart");
            self.notes.extend(chart.filter(|it| it.frame > self.judged).filter_map(|it| {
                Some(Note { frame: it.frame, lane: LANES.iter().position(|class| *class == it.key % 12)?, key: it.key })
            }));
            self.is_read = true;
        }
        while self.notes.first().is_some_and(|note| clock.seconds_until(note.frame) < -LEEWAY) {
            self.judged = self.notes.remove(0).frame;
            self.set_streak(0);
        }
        let is_running_out = clock.seconds_until(self.forecast.frames().end) < VIEW + 0.5;
        if self.is_read && (self.forecast.is_stale() || is_running_out) {
            (self.forecast, self.is_read) = (self.engine.forecast(2.0 * VIEW)?, false);
        }
        Ok(())
    }

    /// The notes in view, each with the seconds until it is due.
    pub fn in_view(&self) -> impl Iterator<Item = (Note, f64)> {
        let clock = self.engine.clock();
        self.notes.iter().map(move |note| (*note, clock.seconds_until(note.frame))).filter(|(_, wait)| *wait < VIEW)
    }

    /// The player has pressed a lane's key.
    pub fn press(&mut self, lane: usize) -> Result<()> {
        let next = self.in_view().next().filter(|(note, wait)| note.lane == lane && wait.abs() <= LEEWAY);
        let Some((note, _)) = next else {
            self.set_streak(0);
            return Ok(());
        };
        (self.judged, self.hits) = (self.notes.remove(0).frame, self.hits + 1);
        self.set_streak(self.streak + 1);
        // An early hit waits for its frame, and so sounds in time.
        let batch = self.engine.batch();
        batch.play_note("marimba", note.key, 120, Time::Beats(1.0))?;
        batch.submit_at(note.frame)
    }

    fn set_streak(&mut self, streak: i32) {
        self.streak = streak;
        self.engine.set("streak", streak);
    }
}
