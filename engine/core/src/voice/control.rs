//! What can be done to a voice while it plays.

use std::f32::consts::FRAC_1_SQRT_2;

use super::contour::frames_in;
use super::{Channel, INAUDIBLE, Level, Line, Steering, Tail, Voice, ramp_frames};
use dalsegno_format::bank::{Looping, OPEN, Patch, Zone};
use dalsegno_format::math::{OCTAVES_PER_CENT, OCTAVES_PER_DB, bounded, exp2, log2, pan_gains};

/// The most that a voice is amplified, 60 dB, so that no sum of voices overflows.
const LOUDEST: f32 = 1000.0;

/// Further, in cents, than any step can follow.
const FARTHEST: f32 = 48_000.0;

impl Voice {
    /// Moves smoothly to new steering.
    pub fn steer(&mut self, steering: Steering) {
        if steering != self.steering {
            self.steering = steering;
            self.aim();
        }
    }

    /// Takes up a change on its note's channel. `zone` is the one that it was made from.
    pub fn follow(&mut self, zone: &Zone, channel: &Channel) {
        self.take(&self.strike.patch(zone, channel));
    }

    /// Slides an extra offset of its pitch.
    pub fn glide(&mut self, from_cents: f32, to_cents: f32, frames: u32) {
        let [from, to] = [from_cents, to_cents].map(|cents| bounded(cents, -FARTHEST, FARTHEST));
        self.tone.glide = Line::between(from, to, self.age, frames);
        self.retune();
    }

    /// Ends its note. A plain sample stops, and a one-shot zone plays on.
    pub fn release(&mut self) {
        self.release_at(self.age);
        self.plan();
    }

    pub(super) fn release_at(&mut self, age: u64) {
        if self.released.is_some() {
            return;
        }
        self.released = Some(age);
        let ramp = ramp_frames(self.tone.rate);
        match (&self.level, self.looping) {
            (Level::Flat, _) => return self.fade_out(ramp),
            (_, Looping::OneShot) => return,
            (_, Looping::UntilRelease) => self.playhead.leave_loop(),
            (_, Looping::Off | Looping::Forever) => {}
        }
        // Drum tracks often have notes of no length, which would otherwise end before their attack.
        let age = age.max(2 * u64::from(ramp));
        self.level.release(age, self.own_gain);
        self.movement.release(age);
    }

    /// Ends it because a zone that [silences](Zone::silences) it has started. `zone` is its own.
    pub fn choke(&mut self, zone: &Zone) {
        if let Some(seconds) = zone.off_fade {
            return self.fade_out(frames_in(seconds, self.tone.rate).max(ramp_frames(self.tone.rate)));
        }
        if self.looping == Looping::OneShot {
            (self.looping, self.released) = (Looping::Off, None);
        }
        self.release();
    }

    /// Falls to silence in a straight line and finishes, even while paused. Of two fades, the one to end first holds.
    pub fn fade_out(&mut self, frames: u32) {
        // What is stopped on its first frame should not be heard at all.
        let frames = if self.sounded || frames > ramp_frames(self.tone.rate) { frames } else { 0 };
        if !self.is_fading() || self.now + u64::from(frames) < self.fade.end {
            self.fade = Line::between(self.fade.at(self.now), 0.0, self.now, frames);
            self.plan();
        }
    }

    /// Ramps out and then makes no runs. A `frozen` voice is paused where it stands; any other runs on unheard.
    pub fn park(&mut self, frozen: bool) {
        if self.parked && self.frozen == frozen {
            return;
        }
        (self.parked, self.frozen) = (true, frozen);
        if !self.is_heard() {
            self.gate = Line::flat(0.0);
        } else if frozen {
            let gain = self.gain.map(|side| Line::between(side, 0.0, self.now, self.gate_frames(0.0)));
            self.tail = Some(Tail { playhead: self.playhead, gain, began: (self.now, self.gate) });
            self.gate = Line::flat(0.0);
        } else {
            self.swing_gate();
        }
        self.plan();
    }

    /// Ramps back in.
    pub fn unpark(&mut self) {
        if !self.parked {
            return;
        }
        (self.parked, self.frozen) = (false, false);
        if let Some(Tail { began: (frame, gate), .. }) = self.tail
            && frame == self.now
        {
            (self.tail, self.gate, self.audible) = (None, gate, true);
        }
        if self.playhead.position == 0 && !self.sounded {
            // Nothing has been missed, so the sample keeps its own onset.
            self.gate = Line::flat(1.0);
        } else if self.tail.is_none() {
            self.swing_gate();
        }
        self.plan();
    }

    /// Sends the gate towards open or closed, always at the same speed.
    pub(super) fn swing_gate(&mut self) {
        let target = if self.parked { 0.0 } else { 1.0 };
        if self.gate.target != target {
            let frames = if self.gate.at(self.now) == target { 0 } else { self.gate_frames(target) };
            self.gate.aim(target, self.now, frames);
        }
    }

    fn gate_frames(&self, target: f32) -> u32 {
        (((target - self.gate.at(self.now)).abs() * ramp_frames(self.tone.rate) as f32 + 0.5) as u32).max(1)
    }

    /// Whether a jump would be heard.
    fn is_heard(&self) -> bool {
        self.audible && self.sounded
    }

    /// The frames that a change of gain takes. Pitch and cutoff take twice as long, since they move in steps.
    fn smoothing(&self) -> u32 {
        if self.is_heard() { ramp_frames(self.tone.rate) } else { 0 }
    }

    /// Adopts all of a modulated patch that can change in the middle of a note.
    pub(super) fn take(&mut self, patch: &Patch) {
        let resonance = bounded(patch.resonance, 0.0, 96.0);
        let attenuation = bounded(patch.attenuation, 0.0, 96.0);
        let decibels = patch.gain - attenuation - resonance * patch.resonance_loss;
        let gain = exp2(decibels * OCTAVES_PER_DB) * bounded(patch.amplitude, 0.0, 1.0);
        self.own_gain = if attenuation < 96.0 { gain } else { 0.0 };
        self.own_pan = patch.pan;
        self.sends = [patch.reverb, patch.chorus].map(|send| bounded(send, 0.0, 1.0));
        self.movement.follow(patch, self.tone.rate, self.age);

        let (smoothing, tone) = (self.smoothing(), &mut self.tone);
        tone.own_cents = bounded(patch.tune, -FARTHEST, FARTHEST);
        tone.own_q = FRAC_1_SQRT_2 * exp2(resonance * OCTAVES_PER_DB);
        let cutoff = log2(patch.cutoff / tone.rate as f32);
        tone.own_cutoff.aim(cutoff, self.now, 2 * smoothing);
        // Once in use the filter stays, since taking it out of a sounding voice would be heard.
        tone.filtered = (tone.filtered && smoothing > 0)
            || resonance > 0.0
            || cutoff + self.movement.lowest()[1] * OCTAVES_PER_CENT < tone.open;
        self.aim();
        if smoothing > 0 {
            self.retune();
        }
    }

    /// Heads for what its own settings and the steering come to.
    pub(super) fn aim(&mut self) {
        let (now, smoothing, steering) = (self.now, self.smoothing(), self.steering);
        let gain = bounded(self.own_gain * steering.gain, 0.0, LOUDEST);
        // Far below hearing, products of gains would turn subnormal.
        let gain = if gain < INAUDIBLE / 64.0 { 0.0 } else { gain };
        let pan = pan_gains(bounded(self.own_pan + steering.pan, -1.0, 1.0), self.stereo);
        for (side, pan) in self.sides.iter_mut().zip(pan) {
            side.aim(gain * pan, now, smoothing);
        }
        let tone = &mut self.tone;
        // Pitch and cutoff move once a quantum, so a leap takes longer, in steps that are too small to be heard as ticks.
        let frames = |leap: f32| (bounded(leap.abs(), 1.0, 12.0) * (2 * smoothing) as f32) as u32;
        let cents = bounded(steering.cents, -FARTHEST, FARTHEST);
        tone.cents.aim(cents, now, frames((cents - tone.cents.at(now)) / 300.0));
        let lowpass = steering.lowpass;
        let cutoff = if lowpass < OPEN { log2(lowpass.max(10.0) / tone.rate as f32) } else { tone.open };
        tone.cutoff.aim(cutoff, now, frames(cutoff - tone.cutoff.at(now)));
        // A voice that is heard takes up the change with its next quantum, so that its end stays where it was foreseen.
        tone.stale |= now < tone.cents.end.max(tone.cutoff.end) || self.tail.is_some();
        self.tone_moves |= tone.stale;
        self.plan();
        if !self.audible && self.tail.is_none() {
            self.retune();
        }
    }
}
