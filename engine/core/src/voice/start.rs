//! Makes voices.

use super::console::Adsr;
use super::contour::Contour;
use super::{Channel, Level, Line, Movement, NEVER, Playhead, Setting, Steering, Strike, Tone, Voice, ramp_frames};
use dalsegno_format::bank::console_words;
use dalsegno_format::bank::{Index, Looping, NoteTrigger, Profile, Sample, Zone};
use dalsegno_format::run::{FRAME, Position};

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
        playhead.seek(u128::from(start));
        let mut voice = Self::new(setting, index, sample, playhead, steering);
        if ramp_in {
            voice.gate = Line::between(0.0, 1.0, setting.now, ramp_frames(setting.rate));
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
        let strike = Strike::new(zone, key, velocity, setting.now);
        let patch = strike.patch(zone, channel);
        let looping = if zone.trigger == NoteTrigger::Release { Looping::OneShot } else { zone.looping };
        let start = (patch.start + 0.5) as u32;
        let loops = matches!(looping, Looping::Forever | Looping::UntilRelease);
        let looped = zone.looped.as_ref().or(sample.looped.as_ref()).filter(|looped| loops && start < looped.end);
        let mut playhead = Playhead::new(sample.frames, zone.end.unwrap_or(sample.frames), looped.cloned());
        playhead.seek(u128::from(start) * u128::from(FRAME));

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
            gain: [0.0; 2],
            lowpass: [0.0; 2],
            sends: [0.0; 2],
            sample: index,
            bus: setting.bus,
            bank: setting.bank,
            audible: false,
            fresh: true,
            gain_moves: false,
            ramping: false,
            tone_moves: false,
            finished: false,
            parked: false,
            frozen: false,
            sounded: false,
            settled: [0.0; 2],
            level: Level::Flat,
            tone: Tone::new(sample.rate, setting.rate.max(1), setting.profile == Profile::Ps1),
            movement: Movement::default(),
            sides: [Line::flat(0.0); 2],
            gate: Line::flat(1.0),
            fade: Line::flat(1.0),
            tail: None,
            steering,
            own_gain: 1.0,
            own_pan: 0.0,
            delay: 0,
            released: None,
            strike: Strike::default(),
            looping: Looping::Forever,
            stereo: sample.channels == 2,
        }
    }
}
