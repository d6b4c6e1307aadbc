//! The audio thread's half of the engine. Nothing here may lock, allocate, free, wait or panic.

mod double;
mod intake;
mod job;
mod log;
mod notes;
mod overrider;
#[cfg(feature = "attach")]
mod relay;
mod report;
mod schedule;
mod stage;
mod watcher;

use std::time::Instant;

use dalsegno_format::QUANTUM;
use dalsegno_mixer::{Layout, MAX_CHANNELS, Remix};

pub(crate) use self::double::Double;
pub(crate) use self::intake::Intake;
pub(crate) use self::job::{Change, Handover, Job, Retired};
pub(crate) use self::log::{Done, Log, MAX_RINGS};
pub(crate) use self::notes::{Choice, ChosenParts, MAX_CHOICES};
#[cfg(feature = "attach")]
pub(crate) use self::relay::{Relay, Relayed};
pub(crate) use self::report::{Gauge, Notice, Reporter};
pub(crate) use self::schedule::Schedule;
pub(crate) use self::stage::Stage;
pub use self::watcher::Wait;
pub(crate) use self::watcher::Watcher;
use crate::config::Config;
use crate::status::Buffer;

/// Makes the audio. It belongs in the host's audio callback, and to one thread at a time.
///
/// Its calls never lock, allocate or wait. The samples do not depend on how the host cuts them into buffers.
pub struct Renderer {
    pub(crate) stage: Box<Stage>,
    pub(crate) intake: Intake,
    pub(crate) reporter: Reporter,
    /// The latest quantum, interleaved, and what it was mixed for.
    quantum: [f32; MAX_CHANNELS * QUANTUM],
    mixed: Layout,
    /// That of the host's buffers.
    output: Layout,
    /// Frames of `quantum` that the host has taken.
    taken: usize,
    /// Frames that the host has taken in all.
    position: u64,
    host_latency: u32,
    offline: bool,
}

impl Renderer {
    pub(crate) fn new(config: &Config, stage: Box<Stage>, intake: Intake, reporter: Reporter) -> Self {
        let (quantum, offline, [mixed, output]) = ([0.0; MAX_CHANNELS * QUANTUM], config.offline, [config.speakers; 2]);
        Self { stage, intake, reporter, quantum, mixed, output, taken: QUANTUM, position: 0, host_latency: 0, offline }
    }

    /// Fills `out` with interleaved frames of [so many channels](Self::channels), from -1 to 1, in WAV's order.
    ///
    /// Any number of frames will do. What is left over of a last one is set to 0.
    pub fn render(&mut self, out: &mut [f32]) {
        // Adding 0 turns -0 into 0, so that silence has one spelling.
        self.fill(out, |sample| sample + 0.0);
    }

    /// The same as [`Self::render`], rounded to 16 bits. An unchanged 16-bit sample comes out as it went in.
    pub fn render_i16(&mut self, out: &mut [i16]) {
        self.fill(out, |sample| libm::roundevenf(sample * 32768.0) as i16);
    }

    /// The frames by which the limiter and the game's effects delay the output: the engine's frame `n` is frame `n + latency` of it.
    pub fn latency(&self) -> u32 {
        self.stage.mixer.latency() as u32
    }

    /// Tells the [`crate::Clock`] how many frames pass between a call of `render` and its first frame being heard.
    pub fn set_output_latency(&mut self, frames: u32) {
        self.host_latency = frames;
    }

    /// Samples in each frame that it renders: two, unless the config or [`Self::set_output_speakers`] says otherwise.
    pub fn channels(&self) -> usize {
        self.output.channels()
    }

    /// Says that the host's buffers are for these speakers from now on, as when it has opened another device.
    ///
    /// While the engine [mixes for others](crate::Engine::set_speakers), each of their channels goes to the nearest.
    pub fn set_output_speakers(&mut self, speakers: Layout) {
        self.output = speakers;
    }

    fn fill<T: Default>(&mut self, out: &mut [T], convert: impl Fn(f32) -> T) {
        // The standard library has no clock in a browser.
        let asked = (!cfg!(target_family = "wasm")).then(Instant::now);
        let (channels, length) = (self.channels(), out.len() / self.channels());
        let (mut rest, odd) = out.split_at_mut(length * channels);
        odd.fill_with(T::default);
        let start = self.position as i64 - i64::from(self.latency());
        let rendered_before = self.stage.frame();
        while !rest.is_empty() {
            if self.taken == QUANTUM {
                self.render_quantum();
            }
            let (now, later) = rest.split_at_mut(rest.len().min((QUANTUM - self.taken) * channels));
            let rendered = &self.quantum[self.taken * self.mixed.channels()..];
            if self.mixed.channels() == channels {
                now.iter_mut().zip(rendered).for_each(|(sample, rendered)| *sample = convert(*rendered));
            } else {
                let remix = Remix::new(self.mixed, self.output);
                for (frame, rendered) in now.chunks_mut(channels).zip(rendered.chunks(self.mixed.channels())) {
                    frame
                        .iter_mut()
                        .enumerate()
                        .for_each(|(at, sample)| *sample = convert(remix.channel(rendered, at)));
                }
            }
            self.taken += now.len() / channels;
            rest = later;
        }
        self.position += length as u64;
        let rendered = self.stage.frame() - rendered_before;
        if rendered > 0 {
            self.reporter.note_load(asked.map(|asked| asked.elapsed()), rendered);
            let (heard, end) = (start - i64::from(self.host_latency), start + length as i64);
            self.reporter.buffer = Buffer { asked: asked.filter(|_| !self.offline), heard, end };
            self.publish();
        }
    }

    /// Tells the game, and an inspector that has asked, how things stand.
    pub(crate) fn publish(&mut self) {
        let (seen, schedule_done) = (self.intake.calls.seen(), self.intake.schedule.done());
        self.reporter.publish(&self.stage.conductor, &self.stage.mixer, self.stage.origin, seen, schedule_done);
    }

    fn render_quantum(&mut self) {
        let end = (self.stage.frame() / QUANTUM as u64 + 1) * QUANTUM as u64;
        self.take_calls();
        self.run_until(end);
        self.mixed = self.stage.mixer.layout();
        let quantum = &mut self.quantum[..self.mixed.channels() * QUANTUM];
        self.stage.finish(quantum, &mut self.reporter);
        if self.stage.change_speakers() || self.intake.is_changing_stage() {
            for (index, frame) in quantum.chunks_mut(self.mixed.channels()).enumerate() {
                frame.iter_mut().for_each(|sample| *sample *= 1.0 - (index + 1) as f32 / QUANTUM as f32);
            }
        }
        self.intake.send_back_retired(&mut self.stage, &mut self.reporter);
        self.taken = 0;
    }

    /// Carries out what the game has asked for the present frame.
    pub(crate) fn take_calls(&mut self) {
        self.intake.take_calls(&mut self.stage, &mut self.reporter);
    }

    /// Runs on to `frame`, within the present quantum, carrying out scheduled commands on the way.
    pub(crate) fn run_until(&mut self, frame: u64) {
        while let Some(due) = self.intake.schedule.next_frame().filter(|&due| due < frame) {
            self.stage.advance(due, &mut self.reporter);
            self.intake.run_schedule(&mut self.stage, &mut self.reporter);
        }
        self.stage.advance(frame, &mut self.reporter);
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("position", &self.position).finish_non_exhaustive()
    }
}
