//! Renders a few seconds from the middle of a performance, without rendering what comes before them.

use std::ops::Range;

use dalsegno::inspect::View;
use dalsegno::tools;
use dalsegno_format::QUANTUM;
use dalsegno_format::event::Event;
use dalsegno_format::name::NameId;
use dalsegno_lang::Message;

use crate::performance::Performance;
use crate::rig::Rig;
use crate::timeline::{Cue, Operation};

/// Seconds that are rendered first and thrown away, so that the reverb is ringing as it would be.
const RUN_UP: u64 = 1;

/// A performance that is played silently, and can be stopped anywhere.
pub(crate) struct Rehearsal<'a> {
    performance: &'a Performance,
    cues: Vec<Cue>,
    /// The first cue that has not been carried out.
    next: usize,
    rig: Rig,
    /// All that has happened.
    pub events: Vec<Event>,
}

fn failed(error: dalsegno::Error) -> Message {
    Message::error("the engine", error.to_string())
}

impl<'a> Rehearsal<'a> {
    pub fn new(performance: &'a Performance) -> Result<Self, Message> {
        let mut rig = Rig::new(performance.config(), None).map_err(failed)?;
        rig.watch().map_err(failed)?;
        Ok(Self { performance, cues: performance.cues().collect::<Result<_, _>>()?, next: 0, rig, events: Vec::new() })
    }

    fn skip_to(&mut self, frame: u64) {
        let frames = frame.saturating_sub(tools::frame(&self.rig.renderer));
        tools::skip(&mut self.rig.renderer, frames);
    }

    /// Plays all that comes before a frame, and says how things then stand.
    pub fn play_to(&mut self, frame: u64) -> Result<View, Message> {
        while let Some(cue) = self.cues.get(self.next).filter(|cue| cue.frame < frame).cloned() {
            self.skip_to(cue.frame);
            self.rig.carry_out(&cue.operation).map_err(failed)?;
            self.next += 1;
        }
        self.skip_to(frame);
        self.events.extend(self.rig.events());
        Ok(self.rig.view(NameId::NONE))
    }

    /// The samples of some frames that still lie ahead. A silent engine cannot go on aloud, so another takes over.
    pub fn render(&mut self, frames: Range<u64>) -> Result<Vec<f32>, Message> {
        let (config, quantum) = (self.performance.config(), QUANTUM as u64);
        let origin = frames.start.saturating_sub(RUN_UP * u64::from(config.rate)) / quantum * quantum;
        let mut aloud = Rig::new(config, None).map_err(failed)?;
        if origin > 0 {
            self.play_to(origin)?;
            self.rig.carry_out(&Operation::Save(String::new())).map_err(failed)?;
            let save = self.rig.saves.remove("").unwrap_or_default();
            let restore = Operation::RestoreBytes { save, everything: true, keep: Vec::new() };
            let lasting = self.cues[..self.next].iter().map(|cue| &cue.operation).filter(|it| it.outlasts_saves());
            lasting.chain([&restore]).try_for_each(|operation| aloud.carry_out(operation)).map_err(failed)?;
        }
        let (channels, latency) = (aloud.renderer.channels(), u64::from(aloud.renderer.latency()));
        let (mut samples, mut cues) = (Vec::new(), self.cues[self.next..].iter().peekable());
        for start in (origin..frames.end + latency).step_by(QUANTUM) {
            while let Some(cue) = cues.next_if(|cue| cue.frame < start + quantum) {
                tools::run_until(&mut aloud.renderer, cue.frame - origin);
                aloud.carry_out(&cue.operation).map_err(failed)?;
            }
            let made = samples.len();
            samples.resize(made + channels * QUANTUM, 0.0);
            aloud.renderer.render(&mut samples[made..]);
        }
        let [first, end] = [frames.start, frames.end].map(|frame| channels * (frame - origin + latency) as usize);
        Ok(samples[first..end].to_vec())
    }
}
