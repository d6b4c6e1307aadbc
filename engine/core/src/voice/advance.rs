//! Moves a voice through time, heard or not.

use super::Voice;
use super::ending::Ending;
use super::tail::Tail;
use super::time::NEVER;
use dalsegno_format::QUANTUM;
use dalsegno_format::gain::Gain;
use dalsegno_format::run::{FRAME, Lowpass, Position, Run};

const QUANTUM_FRAMES: u64 = QUANTUM as u64;

impl Voice {
    /// Moves on to the frame `to`, and gives `emit` what is heard on the way. `slot` goes into each run.
    #[inline]
    pub fn advance(&mut self, to: u64, slot: u32, mut emit: impl FnMut(&Run)) {
        while self.now < to {
            if self.audible {
                self.play_run(to, slot, &mut emit);
            } else if let Some(run) = self.next_unheard(to, slot) {
                emit(&run);
            }
        }
    }

    /// Moves on to the frame `to` in silence, at a cost that grows with the distance only while its pitch slides.
    pub fn skip(&mut self, to: u64) {
        if self.now >= to {
            return;
        }
        if self.tail.take().is_some() {
            self.plan();
        }
        while self.now < to {
            self.pass(to);
        }
        if self.audible {
            self.sounded = true;
            self.enter();
        }
    }

    #[inline]
    fn play_run(&mut self, to: u64, slot: u32, emit: &mut impl FnMut(&Run)) {
        if self.lead > 0 {
            self.go_back_to_lead_in();
        }
        // Only what is about to change is kept. A whole run made here would have to be copied to its list.
        let (position, offset, gain) =
            (self.playhead.position as Position, (self.now % QUANTUM_FRAMES) as u16, self.gain);
        let frames = self.playhead.travel(self.frames_towards(to));
        self.now += frames;
        self.age += frames;
        if self.gain_moves {
            self.gain = self.present_gain();
        }
        emit(&Run { position, offset, frames: frames as u16, gain, ..self.run_from(slot) });
        (self.fresh, self.sounded) = (false, true);
        if self.now >= self.corner || self.playhead.has_ended() {
            self.plan();
        }
        if self.tone_moves && self.now.is_multiple_of(QUANTUM_FRAMES) {
            self.tune(QUANTUM_FRAMES / 2, true);
        }
    }

    /// This waits for its first run, by when all that was set on its first frame holds.
    #[cold]
    fn go_back_to_lead_in(&mut self) {
        let lead = std::mem::take(&mut self.lead);
        self.now -= u64::from(lead);
        self.playhead.position -= i64::from(lead) * self.playhead.step as i64;
    }

    /// Where its sample runs out if it is left alone, or the nearest seam of a sample that it loops. The runs that come
    /// of it take `slot`. A voice that is paused or fading out has none.
    pub fn ending(&self, slot: u32) -> Option<Ending> {
        if self.frozen || self.is_fading() {
            return None;
        }
        let (mut playhead, step) = (self.playhead, self.playhead.step);
        let length = i64::from(playhead.unrolling.end) * FRAME as i64;
        let frames = match playhead.frames_left(step) {
            Some(frames) => frames,
            None if playhead.position < length => ((length - playhead.position) as u64).div_ceil(step),
            None => {
                let place = playhead.place() as i64;
                playhead.position = if place < length / 2 { place + length } else { place };
                ((length - playhead.position).max(0) as u64).div_ceil(step)
            }
        };
        let position = (playhead.position as Position).wrapping_add(frames * step);
        let gain = if self.parked { Gain::default() } else { self.gain };
        let run = Run { position, gain, gain_after: gain, fresh: true, is_edge: true, ..self.run_from(slot) };
        Some(Ending { run, began: self.now.saturating_sub(self.age), stop: self.now.saturating_add(frames) })
    }

    /// The voice itself is not heard, but its tail may be.
    fn next_unheard(&mut self, to: u64, slot: u32) -> Option<Run> {
        if self.tail.is_none() {
            self.pass(to);
            return None;
        }
        let (now, frames, own) = (self.now, self.frames_towards(to), self.run_from(slot));
        let run = self.tail.as_mut()?.play(now, frames, own);
        while self.now < now + frames {
            self.pass(now + frames);
        }
        run
    }

    /// The length of the longest run that could start now.
    #[inline]
    fn frames_towards(&self, to: u64) -> u64 {
        (to.min(self.corner) - self.now).min(QUANTUM_FRAMES - self.now % QUANTUM_FRAMES)
    }

    /// A run that starts now and has no length yet.
    #[inline]
    fn run_from(&self, slot: u32) -> Run {
        let [cutoff, q] = self.lowpass;
        Run {
            voice: slot,
            fresh: self.fresh,
            is_edge: false,
            is_stretched: self.is_stretched,
            bank: self.bank,
            sample: self.sample,
            unrolling: self.playhead.unrolling,
            position: self.playhead.position as Position,
            step: self.playhead.step,
            offset: (self.now % QUANTUM_FRAMES) as u16,
            frames: 0,
            gain: self.gain,
            gain_after: self.gain,
            placed: self.placed,
            lowpass: (cutoff > 0.0).then_some(Lowpass { cutoff, q }),
            bus: self.bus,
            reverb: self.sends[0],
            chorus: self.sends[1],
            sends: self.bus_sends,
            bearing: self.bearing,
        }
    }

    /// Goes towards `to` in silence, as far as one step and one plan hold.
    fn pass(&mut self, to: u64) {
        let mut frames = to.min(self.corner) - self.now;
        self.lead = 0;
        if !self.frozen && !self.finished {
            // A slide takes the steps that would be heard, so where it ends does not depend on when it is looked at.
            let slides = self.tone_moves && self.tone.stale;
            if slides {
                frames = self.frames_towards(to);
            } else if self.tone_moves {
                self.tune(frames / 2, false);
            }
            if self.age >= u64::from(self.delay) {
                frames = self.playhead.travel(frames);
            }
            self.age += frames;
            self.now += frames;
            if slides && self.now.is_multiple_of(QUANTUM_FRAMES) {
                self.tune(QUANTUM_FRAMES / 2, false);
            }
        } else {
            self.now += frames;
        }
        if self.now >= self.corner || self.playhead.has_ended() {
            self.plan();
        }
    }

    /// Decides what the voice does from now on, and for how long.
    pub(super) fn plan(&mut self) {
        let now = self.now;
        if self.tail.as_ref().is_some_and(|tail| now >= tail.end()) {
            self.tail = None;
            self.swing_gate();
        }
        let stage = self.level.stage(self.age);
        self.finished |=
            stage.is_none() || self.playhead.has_ended() || self.fader.fade_end().is_some_and(|end| now >= end);
        let (stage_end, level_moves) = stage.unwrap_or((NEVER, false));

        let next_ramp_end = self.fader.plan(now);
        let running = !self.frozen && !self.finished && stage_end != NEVER;
        let next_stage = if running { now.saturating_add(stage_end.saturating_sub(self.age).max(1)) } else { NEVER };
        self.corner = next_stage.min(next_ramp_end.unwrap_or(NEVER)).min(self.tail.as_ref().map_or(NEVER, Tail::end));
        self.gain_moves = next_ramp_end.is_some() || level_moves || self.movement.moves_gain();

        let was_audible = self.audible;
        self.audible = self.is_mixed() && self.tail.is_none() && self.age >= u64::from(self.delay);
        if self.audible && !(was_audible && self.sounded) {
            self.enter();
        }
    }

    /// Readies the first run after a time unheard.
    fn enter(&mut self) {
        self.fresh = true;
        self.gain = self.present_gain();
        self.retune();
    }

    #[inline]
    fn present_gain(&mut self) -> Gain {
        let mut level = self.level.at(self.age);
        if self.movement.moves_gain() {
            level *= self.movement.tremolo(self.age);
        }
        Gain { direction: self.fader.at(self.now), level }
    }

    /// Sets the step and the filter for the rest of this quantum.
    pub(super) fn retune(&mut self) {
        self.tone.stale = true;
        self.tune((QUANTUM_FRAMES - self.now % QUANTUM_FRAMES) / 2, true);
    }

    /// Sets the step and the filter for the stretch whose middle is `ahead` frames from now.
    #[inline]
    fn tune(&mut self, ahead: u64, with_lfos: bool) {
        let (stale, moving) = (self.tone.stale, self.movement.moves_tone());
        if stale {
            self.tone.read_lines(self.now + ahead, self.age + ahead);
        }
        let moved = if moving { self.movement.tone(self.age + ahead, ahead, with_lfos) } else { [0.0; 2] };
        if stale || moved[0] != self.tone.moved[0] {
            self.playhead.step = self.tone.step(moved[0]);
        }
        if stale || moved[1] != self.tone.moved[1] {
            self.lowpass = self.tone.lowpass(moved[1]);
        }
        self.tone.moved = moved;
        self.tone_moves = moving || self.tone.stale;
    }

    /// A step that it will not go below if it is left alone.
    pub(super) fn slowest_step(&self) -> Position {
        self.tone.slowest_step(self.now, self.age, self.movement.lowest()[0]).min(self.playhead.step)
    }
}
