//! Recorded parts, kept on the playhead's clock.

use super::HALF_FRAME;
use crate::conductor::scope::{Life, Owner};
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::Key;
use crate::conductor::voices::{Casting, Gate, Role};
use crate::voice::Voice;
use dalsegno_format::bank::{Codec, Index, PartSource, Sample};
use dalsegno_format::event::EventKind;
use dalsegno_format::run::{FRAME, Position};
use dalsegno_format::time::SECOND;

impl Step<'_> {
    /// Where a stem is at a time of the playhead. At the output's rate that is a whole frame, which is copied as it is.
    fn stem_position(&self, sample: &Sample, time: i128) -> Position {
        let rate = f64::from(self.state.rate);
        if sample.rate == rate {
            return ((time / SECOND).clamp(0, u32::MAX.into()) as Position) * FRAME;
        }
        ((time - HALF_FRAME).max(0) as f64 / SECOND as f64 * sample.rate / rate * FRAME as f64) as Position
    }

    /// A recording can only keep pace by changing its pitch. It does so at once, since any smoothing would leave it behind.
    pub(super) fn keep_pace(&mut self, key: Key, voice: Key) {
        let cents = (1200.0 * libm::log2(self.state.playbacks[key].pace as f64 / SECOND as f64)) as f32;
        if self.state.voices.seats[voice].voice.glide_cents() != cents {
            self.with_voice(voice, |voice| voice.glide(cents, cents, 0));
        }
    }

    /// Called as the playhead leaves its place. From the sequence's end the stems ring on; from anywhere else they go.
    pub(super) fn let_stems_go(&mut self, key: Key) {
        let playback = &mut self.state.playbacks[key];
        if std::mem::replace(&mut playback.stems_astray, true) {
            return;
        }
        let (tick, is_over) = (playback.tick, playback.scope.life == Life::Over);
        let at_end = tick >= self.sequence_of(key).end;
        self.for_voices_of(key, |step, voice, role| match role {
            // One that wraps is dealt with when the playhead has landed, if it does.
            Role::Stem { wraps: true, .. } if at_end && !is_over => {}
            Role::Stem { wraps: true, .. } if at_end => step.end_voice_in(voice, 0),
            Role::Stem { part, .. } if at_end => step.state.voices.seats[voice].role = Role::Tail { part },
            Role::Stem { .. } => step.cut_voice(voice),
            _ => {}
        });
    }

    pub fn place_stems(&mut self, key: Key) {
        if !std::mem::take(&mut self.state.playbacks[key].stems_astray) {
            return;
        }
        for (part, index) in self.sequence_of(key).parts.iter().zip(0..=u8::MAX) {
            if let PartSource::Stem { sample } = part.source {
                self.place_stem(key, index, sample);
            }
        }
    }

    fn place_stem(&mut self, key: Key, part: u8, index: Index) {
        let (owner, sequence) = (Owner::Playback(key), self.sequence_of(key));
        let setting = self.setting_for(owner);
        let (sample, playback) = (&self.banks.get(setting.bank).samples[index as usize], &self.state.playbacks[key]);
        let (start, length) = (self.stem_position(sample, playback.time), Position::from(sample.frames) * FRAME);
        let (paused, has_played) = (playback.rests(), playback.elapsed > 0);
        // Its start and its first bar are onsets, which no ramp may blunt.
        let from_the_top = [0, sequence.time.origin()].contains(&self.exact_tick(key));
        let (mut is_in_place, mut overlaps) = (false, false);
        self.for_voices_of(key, |step, voice, role| match role {
            Role::Stem { part: own, wraps: true }
                if own == part && step.state.voices.seats[voice].gate != Gate::Leaving =>
            {
                let apart = step.with_voice(voice, |voice| voice.position()).abs_diff(start);
                is_in_place = apart.min(length.abs_diff(apart)) < FRAME;
                if !is_in_place {
                    step.cut_voice(voice);
                    overlaps = true;
                }
            }
            Role::Stem { part: own, .. } | Role::Tail { part: own } if own == part => {
                overlaps |= !from_the_top && !step.with_voice(voice, |voice| voice.is_finished());
            }
            _ => {}
        });
        if is_in_place || start >= length {
            return;
        }
        // A loop whose length is no whole number of frames would leave a gap of one frame now and then.
        let pass = self.stem_position(sample, self.time_at(key, sequence.end) + HALF_FRAME);
        let can_wrap =
            sample.looped.is_none() && !matches!(sample.codec, Codec::Adpcm(_)) && sequence.time.origin() == 0;
        let role = Role::Stem { part, wraps: can_wrap && self.wraps(key) && pass.abs_diff(length) <= 2 * FRAME };
        // Where the last pass has just run out, the composer's own join is left alone.
        let ramp_in = overlaps || !(from_the_top || has_played);
        let (steering, wraps) = (self.steering_for(key, role), role == Role::Stem { part, wraps: true });
        let voice = Voice::for_sample(setting, index, sample, wraps, start, ramp_in, steering);
        let casting = Casting { owner, role, priority: sequence.priority, persistent: true, paused };
        match self.add_voice(voice, casting) {
            Ok(voice) => self.keep_pace(key, voice),
            Err(reason) => self.tell(EventKind::VoiceStolen, Some(owner), Cause::because(reason)),
        }
    }

    /// Tells the streams where each muted or paused stem has got to, so that it can come back on its frame.
    pub(in crate::conductor) fn follow_silent_streams(&mut self) {
        /// Frames between tellings: a fraction of what a stream reads ahead.
        const EVERY: u64 = 16 * dalsegno_format::QUANTUM as u64;
        if self.state.skipping || !self.state.now.is_multiple_of(EVERY) {
            return;
        }
        for &key in self.state.voices.music.iter() {
            let seat = &self.state.voices.seats[key];
            let (bank, sample) = (self.banks.get(seat.bank), seat.voice.sample());
            if matches!(seat.role, Role::Stem { .. } | Role::Tail { .. })
                && !seat.voice.is_mixed()
                && matches!(bank.samples[sample as usize].codec, Codec::Stream(_))
            {
                let mut voice = seat.voice.clone();
                voice.skip(self.state.now);
                self.out.expect(seat.bank, bank, sample, (voice.position() / FRAME) as u32);
            }
        }
    }

    /// Notes when a waiting switch is expected, and tells the streams where it will enter so that they can read ahead.
    pub(super) fn look_ahead(&mut self, key: Key) {
        let player = self.state.playbacks[key].player;
        let change = self.next_change(player).filter(|change| change.from == key && !self.state.skipping);
        let wait = change.and_then(|change| self.time_to_lead_in(key, change.grid, change.lead));
        self.state.playbacks[key].changes_at = wait.map(|wait| self.state.playbacks[key].time + wait);
        let (Some(change), Some(wait)) = (change.filter(|change| change.waiting.via.is_none()), wait) else { return };
        let line = self.tick_at(key, self.state.playbacks[key].time + wait);
        let Some(opening) = self.opening_for(player, change.waiting.route, Some((key, line))) else { return };
        let (bank, sequence) = (self.banks.get(opening.sequence.bank), self.banks.sequence(opening.sequence));
        let time = sequence.time.time_at(opening.tick) * i128::from(self.state.rate);
        for part in &sequence.parts {
            if let PartSource::Stem { sample } = part.source {
                let frame = self.stem_position(&bank.samples[sample as usize], time) / FRAME;
                self.out.expect(opening.sequence.bank, bank, sample, frame as u32);
            }
        }
    }
}
