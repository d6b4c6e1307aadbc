//! The parts of a playback: their controllers, what scripts set on them, and how that reaches their voices.

use crate::conductor::scope::{Owner, combine};
use crate::conductor::state::State;
use crate::conductor::step::Step;
use crate::conductor::store::{Key, Walk};
use crate::conductor::targets::{Params, decibels_to_gain};
use crate::conductor::voices::Role;
use dalsegno_format::bank::{Control, ControlChange, DRUM_BANK, Param, PartSource};
use dalsegno_format::name::NameId;

use crate::voice::{Channel, Steering};

pub(super) const SUSTAIN: u8 = 64;
pub(super) const SOSTENUTO: u8 = 66;

#[derive(Clone, Debug)]
pub(in crate::conductor) struct Part {
    pub channel: Channel,
    pub params: Params,
    /// The key that a portamento slides from.
    pub last_key: Option<u8>,
    /// The key that controller 84 gave for the next note alone.
    pub slide_from: Option<u8>,
    /// Notes so far on each key, for round robins.
    pub turns: [u8; 128],
    /// Its voices have yet to hear of a change to its channel.
    pub channel_moved: bool,
    /// Its sounding notes may now map to other keys.
    pub keys_moved: bool,
}

impl Part {
    pub fn pedal(&self, controller: u8) -> bool {
        self.channel.controller(controller) >= 64
    }
}

fn fresh_channel(source: PartSource) -> Channel {
    Channel::new(matches!(source, PartSource::Midi { channel, .. } if channel % 16 == 9))
}

impl State {
    fn part_key(&self, playback: Key, part: u8) -> Key {
        // A playback that has gone has no parts, and then any will do for a motion that is about to go too.
        self.parts.key_at(self.playbacks[playback].parts.get(usize::from(part)).map_or(0, |slot| (*slot).into()))
    }

    pub fn part(&self, playback: Key, part: u8) -> &Part {
        &self.parts[self.part_key(playback, part)]
    }

    pub fn part_mut(&mut self, playback: Key, part: u8) -> &mut Part {
        let key = self.part_key(playback, part);
        &mut self.parts[key]
    }

    pub fn set_part_param(&mut self, playback: Key, part: u8, param: Param, value: f32) {
        let part = self.part_mut(playback, part);
        part.params[param] = value;
        match param {
            Param::Transpose | Param::Degrees | Param::PitchMap => part.keys_moved = true,
            Param::Program => {}
            _ => self.touch_alone(Owner::Playback(playback)),
        }
    }
}

impl Step<'_> {
    pub(super) fn add_parts(&mut self, key: Key) {
        for part in &self.sequence_of(key).parts {
            let (channel, params, turns) = (fresh_channel(part.source), Params::default(), [0; 128]);
            let part = Part {
                channel,
                params,
                last_key: None,
                slide_from: None,
                turns,
                channel_moved: false,
                keys_moved: false,
            };
            self.state.playbacks[key].parts.extend(self.state.parts.insert(part).map(|part| part.slot as u16));
        }
    }

    pub fn is_drums(&self, playback: Key, part: u8) -> bool {
        self.state.part(playback, part).channel.program().0 == DRUM_BANK
    }

    pub fn silence(&mut self, sequence: NameId, part: u8, silent: bool) {
        self.state.silenced.retain(|other| *other != (sequence, part));
        if silent {
            self.state.silenced.push((sequence, part));
        }
        let mut playbacks = Walk::default();
        while let Some(key) = playbacks.next(&self.state.playbacks) {
            self.state.touch_alone(Owner::Playback(key));
        }
    }

    /// Acts on each voice that a playback had when this began.
    pub fn for_voices_of(&mut self, playback: Key, mut act: impl FnMut(&mut Self, Key, Role)) {
        for at in 0..self.state.voices.music.len() {
            let key = self.state.voices.music[at];
            let seat = &self.state.voices.seats[key];
            if seat.owner == Owner::Playback(playback) {
                act(self, key, seat.role);
            }
        }
    }

    /// Sets every channel to what it is just before the next control change.
    pub(super) fn chase_controls(&mut self, key: Key) {
        let (sequence, playback) = (self.sequence_of(key), &self.state.playbacks[key]);
        let (asset, next) = (playback.asset(), playback.next.control);
        for (part, index) in sequence.parts.iter().zip(0..=u8::MAX) {
            let state = self.state.part_mut(key, index);
            (state.channel, state.channel_moved) = (fresh_channel(part.source), true);
        }
        for history in &self.banks.get(asset.bank).indexes.sequences[asset.index as usize].histories {
            if let Some(&latest) = history[..history.partition_point(|change| (*change as usize) < next)].last() {
                self.apply_control(key, &sequence.controls[latest as usize], false);
            }
        }
        self.state.playbacks[key].channels_moved = true;
    }

    pub(super) fn apply_due_controls(&mut self, key: Key) {
        let (controls, tick) = (&self.sequence_of(key).controls, self.state.playbacks[key].tick);
        while let Some(change) = controls.get(self.state.playbacks[key].next.control).filter(|it| it.tick <= tick) {
            self.state.playbacks[key].next.control += 1;
            self.apply_control(key, change, true);
        }
    }

    /// With `live`, the change is being played rather than caught up with, and acts on the sounding notes.
    fn apply_control(&mut self, key: Key, change: &ControlChange, live: bool) {
        for (part, index) in self.sequence_of(key).parts.iter().zip(0..=u8::MAX) {
            if !matches!(part.source, PartSource::Midi { lane, .. } if lane == change.lane) {
                continue;
            }
            let part = self.state.part_mut(key, index);
            let was_sostenuto = part.pedal(SOSTENUTO);
            part.channel.apply(change.control, change.value);
            part.channel_moved |= change.control != Control::Program;
            match change.control {
                Control::Controller(84) if live => part.slide_from = Some(change.value as u8),
                Control::Controller(SUSTAIN | SOSTENUTO) if live => self.follow_pedals(key, index, was_sostenuto),
                _ => {}
            }
        }
        self.state.playbacks[key].channels_moved = true;
    }

    /// What a playback does to all of its voices.
    fn music_steering(&self, key: Key) -> Steering {
        let gain = decibels_to_gain(self.sequence_of(key).gain);
        combine(self.state.steering(Owner::Playback(key)), Steering { gain, ..Steering::default() })
    }

    pub fn steering_for(&self, key: Key, role: Role) -> Steering {
        self.voice_steering(key, self.music_steering(key), role)
    }

    fn voice_steering(&self, key: Key, whole: Steering, role: Role) -> Steering {
        let playback = &self.state.playbacks[key];
        let (part, gain) = match role {
            Role::Note { part, trim, .. } => (part, trim),
            Role::Stem { part, .. } | Role::Tail { part } => (part, 1.0),
            Role::Sample => return whole,
        };
        let gain = if self.state.silenced.contains(&(playback.scope.name, part)) { 0.0 } else { gain };
        combine(combine(whole, self.state.part(key, part).params.steering()), Steering { gain, ..Steering::default() })
    }

    pub fn steer_playback(&mut self, key: Key) {
        let (whole, playback) = (self.music_steering(key), &self.state.playbacks[key]);
        let (held, rests) = (playback.scope.held, playback.rests());
        self.for_voices_of(key, |step, voice, role| {
            // Under a call the notes have been released and ring out, but the stems wait.
            let paused = if matches!(role, Role::Stem { .. }) { rests } else { held };
            step.steer_voice(voice, step.voice_steering(key, whole, role), paused);
            if !matches!(role, Role::Note { .. }) {
                step.keep_pace(key, voice);
            }
        });
    }

    /// Passes this frame's controller changes on to the voices of their parts, and to no others.
    pub(super) fn follow_channels(&mut self, key: Key) {
        if !std::mem::take(&mut self.state.playbacks[key].channels_moved) {
            return;
        }
        let (bank, held) = (self.banks.get(self.state.playbacks[key].scope.bank), self.state.playbacks[key].scope.held);
        self.for_voices_of(key, |step, voice, role| {
            if let Role::Note { part, instrument, zone, .. } = role
                && step.state.part(key, part).channel_moved
            {
                let (zone, channel) = (
                    &bank.instruments[instrument as usize].zones[usize::from(zone)],
                    step.state.part(key, part).channel.clone(),
                );
                step.change_level(voice, held, |voice| voice.follow(zone, &channel));
            }
        });
        for part in 0..self.state.playbacks[key].parts.len() {
            self.state.part_mut(key, part as u8).channel_moved = false;
        }
    }
}
