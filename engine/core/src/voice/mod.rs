//! One sample being played: plain data that turns into [`Run`](dalsegno_format::run::Run)s.
//!
//! Envelopes, LFOs and ramps are functions of time, so a voice can pass over any distance at once. Gains are exact
//! at the ends of each run, and runs are cut wherever a gain changes course. Pitch and cutoff are worked out once a
//! quantum, for its middle.
//!
//! Times are the engine's frames. Whatever changes a voice acts at the frame that it was last advanced to.

mod advance;
mod console;
mod contour;
mod control;
mod edits;
mod ending;
mod fader;
mod level;
mod line;
mod modulate;
mod movement;
mod playhead;
mod tail;
#[cfg(test)]
mod tests;
mod time;
mod tone;

use self::console::Adsr;
use self::contour::Contour;
pub use self::ending::{Ending, Entrance, LONGEST_EDGE};
use self::fader::{Fader, Gate};
use self::level::Level;
use self::modulate::{Strike, gain_of};
use self::movement::Movement;
use self::playhead::Playhead;
use self::tail::Tail;
use self::time::NEVER;
pub use self::time::ramp_frames;
use self::tone::Tone;
use dalsegno_format::bank::{Index, Looping, NoteTrigger, Profile, Sample, Zone, console_words};
pub use dalsegno_format::channel::Channel;
use dalsegno_format::gain::Gain;
use dalsegno_format::run::{BankSlot, Bearing, FRAME, Position, Sends};
pub use dalsegno_format::save::{Progress, Steering};
use dalsegno_format::view::Gains;

/// Where and when a voice starts.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The output's frames a second.
    pub rate: u32,
    /// Its bank's.
    pub profile: Profile,
    /// Its bank's slot.
    pub bank: BankSlot,
    /// Its bus's slot.
    pub bus: u16,
    /// Its first frame.
    pub now: u64,
}

/// How a voice moves through its sample.
#[derive(Clone, Copy, Debug)]
pub struct Travel {
    /// The frame that it was last advanced to.
    pub frame: u64,
    /// Its place then.
    pub position: Position,
    /// How far each frame moves it on; 0 while it is paused.
    pub step: Position,
    /// The ends of the loop that it repeats.
    pub looped: Option<[u32; 2]>,
    /// Whether the step holds if it is left alone.
    pub is_steady: bool,
}

/// One sample being played. The fields are in order of use: a steady voice reads only the first group.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Voice {
    now: u64,
    /// The next frame on which [`Self::plan`] has something to decide.
    corner: u64,
    /// The frames that it has run, pauses aside.
    age: u64,
    playhead: Playhead,
    /// On the present frame.
    gain: Gain,
    /// The cutoff over the output rate, or 0 with no filter; then the resonance.
    lowpass: [f32; 2],
    /// To the room and to the chorus.
    sends: [f32; 2],
    bus_sends: Sends,
    bearing: Bearing,
    sample: Index,
    bus: u16,
    bank: BankSlot,
    placed: bool,
    is_stretched: bool,
    /// It is making runs of its own.
    audible: bool,
    fresh: bool,
    gain_moves: bool,
    tone_moves: bool,
    finished: bool,
    parked: bool,
    frozen: bool,
    sounded: bool,
    /// The frames before its first in which it leads in, until its first run is made.
    lead: u8,

    fader: Fader,
    level: Level,
    tone: Tone,
    movement: Movement,

    tail: Option<Tail>,
    steering: Steering,
    /// The age at which its sample starts.
    delay: u32,
    /// The age at which it was released.
    released: Option<u64>,
    strike: Strike,
    looping: Looping,
}

impl Voice {
    /// Plays a sample as it is, from `start`. With `looping` it repeats its loop, or all of itself if it has none.
    /// `ramp_in` is for a start in the middle of the sound.
    pub fn for_sample(
        setting: Setting,
        index: Index,
        sample: &Sample,
        looping: bool,
        start: Position,
        ramp_in: bool,
        steering: Steering,
    ) -> Self {
        let looped = looping.then(|| sample.looped.clone().unwrap_or(0..sample.frames));
        let mut playhead = Playhead::new(sample.frames, sample.frames, looped);
        playhead.seek(start.into());
        let mut voice = Self::new(setting, index, sample, playhead, steering);
        if ramp_in {
            voice.fader.gate = Gate::opening(setting.now, setting.rate);
        }
        voice.aim();
        voice
    }

    /// Plays one zone of a note. `sample` is the zone's.
    pub fn for_note(
        setting: Setting,
        zone: &Zone,
        sample: &Sample,
        key: u8,
        velocity: u8,
        channel: &Channel,
        steering: Steering,
    ) -> Self {
        let strike = Strike::new(zone, key, velocity, channel, setting.now);
        let patch = strike.patch(zone, channel);
        let looping = if zone.trigger == NoteTrigger::Attack { zone.looping } else { Looping::OneShot };
        let start = (patch.start + 0.5) as u32;
        let loops = matches!(looping, Looping::Forever | Looping::UntilRelease);
        let looped = zone.looped.as_ref().or(sample.looped.as_ref()).filter(|looped| loops && start < looped.end);
        let mut playhead = Playhead::new(sample.frames, zone.end.unwrap_or(sample.frames), looped.cloned());
        playhead.seek(i128::from(start) * i128::from(FRAME));

        let mut voice = Self::new(setting, zone.sample, sample, playhead, steering);
        (voice.strike, voice.looping) = (strike, looping);
        let rate = voice.tone.rate;
        voice.level = match zone.adsr.or_else(|| voice.tone.console.then(|| console_words(&patch.envelope))) {
            Some(words) => Level::Console(Adsr::new(words, rate)),
            None => {
                let contour = Contour::for_level(&patch.envelope, rate);
                voice.delay = contour.delay();
                Level::Contour(contour)
            }
        };
        voice.movement.start(zone, &patch, rate);
        voice.take(&patch);
        voice
    }

    #[inline]
    fn new(setting: Setting, index: Index, sample: &Sample, playhead: Playhead, steering: Steering) -> Self {
        Self {
            now: setting.now,
            corner: NEVER,
            age: 0,
            playhead,
            gain: Gain::default(),
            lowpass: [0.0; 2],
            sends: [0.0; 2],
            bus_sends: Sends::NONE,
            bearing: [0.0; 3],
            sample: index,
            bus: setting.bus,
            bank: setting.bank,
            placed: false,
            is_stretched: false,
            audible: false,
            fresh: true,
            gain_moves: false,
            tone_moves: false,
            finished: false,
            parked: false,
            frozen: false,
            sounded: false,
            lead: 0,
            level: Level::Flat,
            tone: Tone::new(sample.rate, setting.rate.max(1), setting.profile == Profile::Ps1),
            movement: Movement::default(),
            fader: Fader::new(sample.channels),
            tail: None,
            steering,
            delay: 0,
            released: None,
            strike: Strike::default(),
            looping: Looping::Forever,
        }
    }

    /// Whether it makes runs, now or once its delay is over.
    pub fn is_mixed(&self) -> bool {
        self.tail.is_some() || (!self.finished && (!self.parked || self.fader.gate.is_moving(self.now)))
    }

    /// Whether it is making runs now. This reads less of the voice than [`Self::is_mixed`].
    pub fn is_audible(&self) -> bool {
        self.audible
    }

    /// Whether it will never sound again.
    pub fn is_finished(&self) -> bool {
        self.finished && self.tail.is_none()
    }

    /// Whether it has been told of its note's end.
    pub fn is_released(&self) -> bool {
        self.released.is_some()
    }

    /// Whether it is fading out for good.
    pub fn is_fading(&self) -> bool {
        self.fader.fade_end().is_some()
    }

    /// Whether it goes on for ever if it is left alone.
    pub fn is_endless(&self) -> bool {
        !self.finished && self.playhead.is_endless() && !self.is_fading() && self.level.end() == NEVER
    }

    /// Its gain, parked or not. A note that is still rising counts as at its peak.
    pub fn loudness(&self) -> f32 {
        self.fader.loudness(self.now) * self.level.loudness(self.age)
    }

    /// Adds its own factors of [`Self::loudness`] to those of its steering. A note needs its zone and its channel.
    pub fn explain(&self, steered: Gains, note: Option<(&Zone, &Channel)>) -> Gains {
        let [pan, fade] = self.fader.pan_and_fade(&self.steering, self.now);
        let mut gains = Gains { pan, fade: steered.fade * fade, envelope: self.level.loudness(self.age), ..steered };
        if let Some((zone, channel)) = note {
            let [plain, loudest] =
                [zone.patch, self.strike.at_full_velocity().patch(zone, channel)].map(|it| gain_of(&it));
            let ratio = |over: f32, under: f32| if under > 0.0 { over / under } else { 1.0 };
            gains.source *= plain;
            (gains.controllers, gains.velocity) = (ratio(loudest, plain), ratio(self.fader.own_gain(), loudest));
        }
        gains
    }

    /// Whether its steering and controllers make it inaudible.
    pub fn is_silent(&self) -> bool {
        self.fader.is_silent()
    }

    /// Its place in its sample: passes of a loop do not count.
    pub fn position(&self) -> Position {
        self.playhead.place()
    }

    /// All that is needed to tell where it will be.
    pub fn travel(&self) -> Travel {
        let Playhead { step, unrolling, .. } = self.playhead;
        let looped = self.playhead.is_endless().then_some([unrolling.loop_start, unrolling.loop_end]);
        let step = if self.frozen { 0 } else { step };
        Travel { frame: self.now, position: self.position(), step, looped, is_steady: self.frozen || !self.tone_moves }
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        Progress { position: self.position(), age: self.age, released: self.released, rate: self.tone.rate }
    }

    /// An index into its bank's samples.
    pub fn sample(&self) -> Index {
        self.sample
    }

    /// The extra pitch from [`Self::glide`].
    pub fn glide_cents(&self) -> f32 {
        self.tone.glide_cents(self.age)
    }

    /// The frame after its last, if it is left alone. For a plain sample this is exact while the step stays as it is,
    /// and the step changes only between quanta. For one that slides unheard it may be early, and for a note late.
    pub fn ends_at(&self) -> Option<u64> {
        let mut end = self.fader.fade_end().unwrap_or(NEVER);
        if self.finished {
            end = self.now;
        } else if !self.frozen {
            let step = match self.level {
                Level::Flat if self.tone.stale && !self.is_mixed() => {
                    self.tone.fastest_step(self.now, self.age).max(self.playhead.step)
                }
                Level::Flat => self.playhead.step,
                _ => self.slowest_step(),
            };
            let waiting = u64::from(self.delay).saturating_sub(self.age);
            let sample = self.playhead.frames_left(step).map_or(NEVER, |left| left.saturating_add(waiting));
            let envelope = Some(self.level.end()).filter(|&end| end != NEVER);
            end = end
                .min(self.now.saturating_add(envelope.map_or(sample, |end| sample.min(end.saturating_sub(self.age)))));
        }
        (end != NEVER).then(|| self.tail.as_ref().map_or(end, |tail| end.max(tail.end())))
    }

    /// How far past its sample's end the frame after its last falls: where the next link of a chain starts.
    pub fn overshoot(&self) -> Position {
        let mut playhead = self.playhead;
        playhead.travel(playhead.frames_left(playhead.step).unwrap_or(0));
        playhead.position.saturating_sub(playhead.limit).max(0) as Position
    }
}
