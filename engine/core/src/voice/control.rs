//! What can be done to a voice while it plays.

use super::Voice;
use super::ending::Entrance;
use super::fader::Gate;
use super::level::Level;
use super::modulate::gain_of;
use super::tail::Tail;
use super::time::{frames_in, ramp_frames};
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Looping, Patch, Zone};
use dalsegno_format::channel::Channel;
use dalsegno_format::math::bounded;
use dalsegno_format::run::{Bearing, FRAME, MAX_STEP, Sends};
use dalsegno_format::save::{Progress, Ramps, Steering};

/// Ages count as at most this many frames, some months, so that sums of them cannot overflow.
const OLDEST: u64 = 1 << 40;

impl Voice {
    /// Makes a new voice carry on from `progress`, with a ramp in. Any values are safe.
    pub fn resume(&mut self, progress: Progress) {
        let rate = self.tone.rate;
        let frames = |age: u64| {
            (u128::from(age) * u128::from(rate) / u128::from(progress.rate.max(1))).min(u128::from(OLDEST)) as u64
        };
        self.age = self.age.max(frames(progress.age));
        self.playhead.seek(progress.position.into());
        if let Some(released) = progress.released {
            self.release_at(frames(released).min(self.age));
        }
        if self.age > u64::from(self.delay) {
            self.fader.rise(self.now, ramp_frames(rate));
        }
        self.plan();
    }

    /// Makes a new voice carry on from the end of another recording.
    pub fn join(&mut self, Entrance { first, offset, lead }: Entrance) {
        self.playhead.unrolling.start = first;
        self.playhead.seek(i128::from(first) * i128::from(FRAME) + i128::from(offset));
        self.lead = lead;
        self.plan();
    }

    /// What [`Self::progress`] leaves out: all that is on its way somewhere.
    pub fn ramps(&self) -> Ramps {
        Ramps {
            tone: self.tone.saved(self.now, self.age),
            fade: self.fader.saved_fade(self.now),
            gate: self.fader.gate.saved(self.now),
            course: self.fader.saved_course(self.now),
            tail: self.tail.as_ref().map(|tail| tail.end().saturating_sub(self.now)),
            steered: [self.steering.gain, self.steering.pan, self.steering.cents, self.steering.lowpass],
            step: self.tone_moves.then_some(self.playhead.step),
            sounded: self.sounded,
        }
    }

    /// Follows [`Self::resume`]. `frames` turns the save's frames into those of now. Any values are safe.
    pub fn resume_ramps(&mut self, ramps: &Ramps, frames: &dyn Fn(u64) -> u64) {
        let (&Ramps { tone, fade, gate, course, tail, steered, step, sounded }, now) = (ramps, self.now);
        let (ramp, steering) = (ramp_frames(self.tone.rate), &mut self.steering);
        [steering.gain, steering.pan, steering.cents, steering.lowpass] = steered;
        self.aim();
        self.tone.restore(tone, now, self.age, frames);
        fade.inspect(|fade| self.fader.restore_fade(*fade, now, frames));
        self.tail = tail.map(|left| Tail::silent(self.playhead, now, frames(left).min(ramp.into()) as u32));
        self.fader.gate =
            Gate::restored(gate, !self.parked && tail.is_none(), now, |left| frames(left).min(ramp.into()));
        self.fader.restore_course(course, now, frames);
        if sounded {
            self.fader.rise(now, ramp);
        }
        self.plan();
        self.retune();
        if let Some(step) = step.filter(|step| frames(*step) == *step && !now.is_multiple_of(QUANTUM as u64)) {
            (self.playhead.step, self.tone.stale, self.tone_moves) = (step.clamp(1, MAX_STEP), true, true);
        }
        // So that it takes the next change as smoothly as it would have.
        self.sounded = sounded;
    }

    /// Says where a plain sample is, if anywhere, and what it sends to the shared room and to buses. With a place, both
    /// channels of a stereo sample are heard from either side.
    pub fn route(&mut self, bearing: Option<Bearing>, reverb: f32, sends: Sends) {
        (self.placed, self.bearing) = (bearing.is_some(), bearing.unwrap_or_default());
        (self.sends[0], self.bus_sends) = (reverb, sends);
    }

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

    /// Has its step change its pace and not its pitch.
    pub fn stretch(&mut self, is_stretched: bool) {
        self.is_stretched = is_stretched;
    }

    /// See [`Self::stretch`].
    pub fn is_stretched(&self) -> bool {
        self.is_stretched
    }

    /// Slides an extra offset of its pitch.
    pub fn glide(&mut self, from_cents: f32, to_cents: f32, frames: u32) {
        self.tone.glide(from_cents, to_cents, self.age, frames);
        self.retune();
    }

    /// Ends its note. A plain sample stops, and a one-shot zone plays on.
    pub fn release(&mut self) {
        self.release_at(self.age);
        self.plan();
    }

    fn release_at(&mut self, age: u64) {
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
        self.level.release(age, self.fader.own_gain());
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
        if self.fader.fade_out(self.now, frames) {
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
            self.fader.gate = Gate::SHUT;
        } else if frozen {
            self.tail = Some(Tail::new(self.playhead, self.gain, self.fader.gate, self.now, self.tone.rate));
            self.fader.gate = Gate::SHUT;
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
        if let Some(gate) = self.tail.as_ref().and_then(|tail| tail.gate_to_undo(self.now)) {
            (self.tail, self.fader.gate, self.audible) = (None, gate, true);
        }
        if self.playhead.position <= 0 && !self.sounded {
            // Nothing has been missed, so the sample keeps its own onset.
            self.fader.gate = Gate::OPEN;
        } else if self.tail.is_none() {
            self.swing_gate();
        }
        self.plan();
    }

    pub(super) fn swing_gate(&mut self) {
        self.fader.gate.swing(!self.parked, self.now, self.tone.rate);
    }

    /// Whether any of it has been mixed.
    pub fn has_sounded(&self) -> bool {
        self.sounded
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
        self.fader.set_own(gain_of(patch), patch.pan);
        self.sends = [patch.reverb, patch.chorus].map(|send| bounded(send, 0.0, 1.0));
        self.movement.follow(patch, self.tone.rate, self.age);

        let smoothing = self.smoothing();
        self.tone.take(patch, resonance, self.movement.lowest()[1], self.now, smoothing);
        self.aim();
        if smoothing > 0 {
            self.retune();
        }
    }

    /// Heads for what its own settings and the steering come to.
    pub(super) fn aim(&mut self) {
        let smoothing = self.smoothing();
        self.fader.aim(&self.steering, self.now, smoothing);
        self.tone.aim(&self.steering, self.now, smoothing);
        // A voice that is heard takes up the change with its next quantum, so that its end stays where it was foreseen.
        self.tone.stale |= self.tail.is_some();
        self.tone_moves |= self.tone.stale;
        self.plan();
        if !self.audible && self.tail.is_none() {
            self.retune();
        }
    }
}
