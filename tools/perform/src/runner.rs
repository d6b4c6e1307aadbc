//! Drives a real engine through a plan, on this thread, as fast as the sink takes the samples.

use std::io::Write;

use dalsegno::timeline::Question;
use dalsegno::{Config, tools};
use dalsegno_format::QUANTUM;
use dalsegno_format::event::{Event, EventKind};
use dalsegno_lang::Message;

use crate::options::Guard;
use crate::outcome::{Failure, Report, Sink};
use crate::outlet::Outlet;
use crate::rig::Rig;
use crate::timeline::{Cue, Operation, Plan};
use crate::trace;

/// What still plays this long after the last command, beyond the length of the longest sequence, counts as endless.
const ENDLESS_SECONDS: u64 = 3600;
/// Kinds of fault that are reported; the trace has them all.
const MAX_FAULTS: usize = 100;

pub(crate) struct Runner<'a> {
    plan: &'a Plan,
    rate: u32,
    rig: Rig,
    longest_sequence: f64,
}

/// How far a performance has come, and where its samples and events go.
struct Progress<'a, 'b> {
    outlet: Outlet<'a>,
    trace: Option<&'b mut dyn Write>,
    block: Vec<f32>,
    /// Frames taken from the renderer, with the limiter's delay.
    pulled: u64,
    /// The last frame on which anything was asked for or came to an end.
    busy_until: u64,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(plan: &'a Plan, config: &Config, guard: Option<Guard>) -> Result<Self, Message> {
        let mut rig = Rig::new(config, guard).map_err(|error| Message::error(plan.input_name(), error.to_string()))?;
        plan.names.iter().for_each(|(id, text)| rig.words.remember(*id, text));
        Ok(Self { plan, rate: config.rate, rig, longest_sequence: 0.0 })
    }

    /// Finds, without making any audio, about when the last sound ends.
    pub(crate) fn rehearse(mut self) -> Result<u64, Message> {
        let (rate, mut frame) = (u64::from(self.rate), 0);
        for cue in self.plan.cues() {
            let cue = cue?;
            if cue.frame > frame {
                tools::skip(&mut self.rig.renderer, cue.frame - frame);
                frame = cue.frame;
            }
            self.carry_out(&cue)?;
        }
        let limit = frame + (ENDLESS_SECONDS + self.longest_sequence as u64) * rate;
        while !tools::is_idle(&self.rig.renderer) {
            if frame > limit {
                let text = "this would never end: something is still playing an hour after the last command";
                let help = "give a length with `--seconds`, or stop it in a timeline";
                return Err(Message::error(self.plan.input_name(), text).with_help(help));
            }
            tools::skip(&mut self.rig.renderer, rate);
            frame += rate;
        }
        Ok(frame)
    }

    /// A `live` sink is given silence as it comes, and so gets a little more of it at the end.
    pub(crate) fn perform(
        mut self,
        sink: Sink,
        trace: Option<&mut dyn Write>,
        block: usize,
        live: bool,
    ) -> Result<Report, Failure> {
        let channels = self.rig.renderer.channels();
        let (plan, outlet) = (self.plan, Outlet::new(sink, channels, self.plan.end.is_none() && !live));
        let mut out = Progress { outlet, trace, block: vec![0.0; channels * block], pulled: 0, busy_until: 0 };
        let latency = u64::from(self.rig.renderer.latency());
        let last = plan.end.map(|end| end + latency);
        self.rig.watch().map_err(|error| Message::error(plan.input_name(), error.to_string()))?;
        for cue in plan.cues() {
            let Some(cue) = Some(cue?).filter(|cue| last.is_none_or(|last| cue.frame < last)) else { break };
            self.pull_until(cue.frame - cue.frame % QUANTUM as u64, &mut out)?;
            self.rig.guarded(|renderer| tools::run_until(renderer, cue.frame));
            self.carry_out(&cue)?;
            self.report_events(&mut out)?;
            out.busy_until = out.busy_until.max(cue.frame);
            if let Operation::Ask(question) = cue.operation {
                self.answer(question, &cue, &mut out)?;
            }
        }
        while last.is_none() && !(out.pulled > out.busy_until && tools::is_silent(&self.rig.renderer)) {
            self.pull_until(out.pulled + block as u64, &mut out)?;
        }
        self.pull_until(last.unwrap_or(out.pulled + QUANTUM as u64 + latency), &mut out)?;
        out.outlet.report.limited = tools::limited(&self.rig.renderer);
        let report = out.outlet.finish(out.busy_until).map_err(Failure::Audio)?;
        out.trace.map_or(Ok(()), Write::flush).map_err(Failure::Trace)?;
        Ok(report)
    }

    fn carry_out(&mut self, cue: &Cue) -> Result<(), Message> {
        if let Operation::Load(input) = &cue.operation {
            let lengths = input.bank().sequences.iter().map(|sequence| sequence.time.seconds_at(sequence.end));
            self.longest_sequence = lengths.fold(self.longest_sequence, f64::max);
        }
        self.rig.carry_out(&cue.operation).map_err(|error| self.plan.blame(cue, error.to_string()))
    }

    fn answer(&mut self, question: Question, cue: &Cue, out: &mut Progress) -> Result<(), Failure> {
        let (plan, has_trace, mut unread) = (self.plan, out.trace.is_some(), std::io::sink());
        let refused = |error: dalsegno::Error| plan.blame(cue, error.to_string());
        let mut trace: &mut dyn Write = out.trace.as_mut().map_or(&mut unread, |trace| trace);
        let written = match question {
            Question::Latency(seconds) => return Ok(self.rig.engine.set_extra_latency(seconds).map_err(refused)?),
            Question::Song(player) => {
                let song = tools::song(&self.rig.engine, player, cue.frame);
                trace::write_song(&mut trace, cue.frame, player, song, &self.rig.words)
            }
            Question::Forecast(seconds) => {
                let forecast = self.rig.engine.forecast(seconds).map_err(refused)?;
                self.rig.guarded(tools::take_calls);
                let mut events = tools::foreseen(&forecast).filter(|_| has_trace);
                events.try_for_each(|event| trace::write_foreseen(&mut trace, cue.frame, event, &self.rig.words))
            }
        };
        written.map_err(Failure::Trace)
    }

    fn pull_until(&mut self, frame: u64, out: &mut Progress) -> Result<(), Failure> {
        let channels = self.rig.renderer.channels();
        while out.pulled < frame {
            let frames = (frame - out.pulled).min((out.block.len() / channels) as u64) as usize;
            self.rig.guarded(|renderer| renderer.render(&mut out.block[..channels * frames]));
            let delay = u64::from(self.rig.renderer.latency()).saturating_sub(out.pulled).min(frames as u64) as usize;
            out.pulled += frames as u64;
            out.outlet.write(&out.block[channels * delay..channels * frames]).map_err(Failure::Audio)?;
            self.report_events(out)?;
        }
        Ok(())
    }

    fn report_events(&mut self, out: &mut Progress) -> Result<(), Failure> {
        let (plan, faults) = (self.plan, &mut out.outlet.report.faults);
        let is_inside = |event: &Event| plan.end.is_none_or(|end| event.frame < end);
        for event in self.rig.events().into_iter().filter(is_inside) {
            match event.kind {
                EventKind::SequenceEnd { .. } | EventKind::SoundEnd { .. } => {
                    out.busy_until = out.busy_until.max(event.frame);
                }
                EventKind::Error(fault) if faults.len() < MAX_FAULTS => {
                    let source = event.source.and_then(|place| self.rig.words.source(place));
                    let text = self.rig.words.fault(fault) + &source.map(|at| format!(" ({at})")).unwrap_or_default();
                    if faults.iter().all(|known| known.text != text) {
                        let seconds = event.frame as f64 / f64::from(self.rate);
                        faults.push(Message::warning(plan.input_name(), text).at(format!("{seconds:.3} s")));
                    }
                }
                _ => {}
            }
            if let Some(trace) = &mut out.trace {
                trace::write(trace, &event, &self.rig.words, &plan.handles).map_err(Failure::Trace)?;
            }
        }
        Ok(())
    }
}
