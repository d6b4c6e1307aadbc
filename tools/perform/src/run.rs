//! Drives a real engine through a plan, on this thread, as fast as the sink takes the samples.

use std::io::Write;

use dalsegno::tools;
use dalsegno_format::QUANTUM;
use dalsegno_format::event::{Event, EventKind};
use dalsegno_lang::Message;

use super::timeline::{Cue, Step};
use super::{Failure, Performance, Report, Rig, Sink, trace};

/// What still plays this long after the last command, beyond the length of the longest sequence, counts as endless.
const ENDLESS_SECONDS: u64 = 3600;
/// Kinds of fault that are reported; the trace has them all.
const MAX_FAULTS: usize = 100;

pub(super) struct Run<'a> {
    performance: &'a Performance,
    rig: Rig,
    longest_sequence: f64,
}

/// Where the samples and events go.
struct Outlet<'a, 'b> {
    sink: Sink<'a>,
    trace: Option<&'b mut dyn Write>,
    block: Vec<f32>,
    /// Frames taken from the renderer, with the limiter's delay.
    pulled: u64,
    /// Whether silence waits to see if anything follows it.
    trims: bool,
    silence_held: u64,
    /// The last frame on which anything was asked for or came to an end.
    busy_until: u64,
    report: Report,
}

impl<'a> Run<'a> {
    pub(super) fn new(performance: &'a Performance) -> Result<Self, Message> {
        let made = Rig::new(&performance.config, performance.guard);
        let mut rig = made.map_err(|error| Message::error(&performance.name, error.to_string()))?;
        performance.plan.names.iter().for_each(|(id, text)| rig.words.remember(*id, text));
        Ok(Self { performance, rig, longest_sequence: 0.0 })
    }

    /// Finds, without making any audio, about when the last sound ends.
    pub(super) fn rehearse(mut self) -> Result<u64, Message> {
        let (rate, mut frame) = (u64::from(self.performance.rate()), 0);
        for cue in &self.performance.plan.cues {
            if cue.frame > frame {
                tools::skip(&mut self.rig.renderer, cue.frame - frame);
                frame = cue.frame;
            }
            self.carry_out(cue)?;
        }
        let limit = frame + (ENDLESS_SECONDS + self.longest_sequence as u64) * rate;
        while !tools::conductor(&self.rig.renderer).is_idle() {
            if frame > limit {
                let text = "this would never end: something is still playing an hour after the last command";
                let help = "give a length with `--seconds`, or stop it in a timeline";
                return Err(Message::error(&self.performance.name, text).with_help(help));
            }
            tools::skip(&mut self.rig.renderer, rate);
            frame += rate;
        }
        Ok(frame)
    }

    /// A `live` sink is given silence as it comes, and so gets a little more of it at the end.
    pub(super) fn perform(mut self, sink: Sink, trace: Option<&mut dyn Write>, live: bool) -> Result<Report, Failure> {
        let Performance { plan, block, .. } = self.performance;
        let (block, trims, report) = (vec![0.0; 2 * block], plan.end.is_none() && !live, Report::default());
        let mut out = Outlet { sink, trace, block, pulled: 0, trims, silence_held: 0, busy_until: 0, report };
        let latency = u64::from(self.rig.renderer.latency());
        let last = plan.end.map(|end| end + latency);
        tools::begin_trace(&mut self.rig.renderer);
        for cue in plan.cues.iter().take_while(|cue| last.is_none_or(|last| cue.frame < last)) {
            self.pull_until(cue.frame - cue.frame % QUANTUM as u64, &mut out)?;
            self.rig.guarded(|renderer| tools::run_until(renderer, cue.frame));
            self.carry_out(cue)?;
            self.report_events(&mut out)?;
            out.busy_until = out.busy_until.max(cue.frame);
        }
        while last.is_none() && !(out.pulled > out.busy_until && tools::is_silent(&self.rig.renderer)) {
            self.pull_until(out.pulled + self.performance.block as u64, &mut out)?;
        }
        self.pull_until(last.unwrap_or(out.pulled + QUANTUM as u64 + latency), &mut out)?;
        out.silence_held = out.silence_held.min(out.busy_until.saturating_sub(out.report.frames));
        out.release_silence().map_err(Failure::Audio)?;
        out.trace.map_or(Ok(()), Write::flush).map_err(Failure::Trace)?;
        Ok(out.report)
    }

    fn carry_out(&mut self, cue: &Cue) -> Result<(), Message> {
        if let Step::Load(input) = &cue.step {
            let lengths = input.bank().sequences.iter().map(|sequence| sequence.time.seconds_at(sequence.end));
            self.longest_sequence = lengths.fold(self.longest_sequence, f64::max);
        }
        self.rig.carry_out(&cue.step).map_err(|error| self.performance.plan.blame(cue, error.to_string()))
    }

    fn pull_until(&mut self, frame: u64, out: &mut Outlet) -> Result<(), Failure> {
        while out.pulled < frame {
            let frames = (frame - out.pulled).min(self.performance.block as u64) as usize;
            let mut block = std::mem::take(&mut out.block);
            self.rig.guarded(|renderer| renderer.render(&mut block[..2 * frames]));
            let delay = u64::from(self.rig.renderer.latency()).saturating_sub(out.pulled).min(frames as u64) as usize;
            out.pulled += frames as u64;
            out.write(&block[2 * delay..2 * frames]).map_err(Failure::Audio)?;
            out.block = block;
            self.report_events(out)?;
        }
        Ok(())
    }

    fn report_events(&mut self, out: &mut Outlet) -> Result<(), Failure> {
        let Performance { plan, name, config, .. } = self.performance;
        let is_inside = |event: &Event| plan.end.is_none_or(|end| event.frame < end);
        for event in tools::take_trace(&mut self.rig.renderer).filter(is_inside) {
            match event.kind {
                EventKind::SequenceEnd { .. } | EventKind::SoundEnd { .. } => {
                    out.busy_until = out.busy_until.max(event.frame);
                }
                EventKind::Error(fault) if out.report.faults.len() < MAX_FAULTS => {
                    let source = event.source.and_then(|place| self.rig.words.source(place));
                    let text = self.rig.words.fault(fault) + &source.map(|at| format!(" ({at})")).unwrap_or_default();
                    if out.report.faults.iter().all(|known| known.text != text) {
                        let seconds = event.frame as f64 / f64::from(config.rate);
                        out.report.faults.push(Message::warning(name, text).at(format!("{seconds:.3} s")));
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

impl Outlet<'_, '_> {
    fn write(&mut self, samples: &[f32]) -> std::io::Result<()> {
        let sounding = || samples.iter().rposition(|&sample| sample != 0.0).map_or(0, |last| last / 2 * 2 + 2);
        let (sound, silence) = samples.split_at(if self.trims { sounding() } else { samples.len() });
        if !sound.is_empty() {
            self.release_silence()?;
            self.report.peak = sound.iter().fold(self.report.peak, |peak, sample| peak.max(sample.abs()));
            self.report.frames += sound.len() as u64 / 2;
            (self.sink)(sound)?;
        }
        self.silence_held += silence.len() as u64 / 2;
        Ok(())
    }

    fn release_silence(&mut self) -> std::io::Result<()> {
        static SILENCE: [f32; 4096] = [0.0; 4096];
        while self.silence_held > 0 {
            let frames = self.silence_held.min(SILENCE.len() as u64 / 2);
            (self.sink)(&SILENCE[..2 * frames as usize])?;
            self.silence_held -= frames;
            self.report.frames += frames;
        }
        Ok(())
    }
}
