//! One playback, lent to the code that sounds its notes and stems.

use dalsegno_format::bank::{Bank, KeyParam, Sequence, SequenceIndex};
use dalsegno_format::channel::Channel;
use dalsegno_format::event::EventKind;

use super::parts::{Part, Parts, lane_of};
use super::playback::Playback;
use crate::conductor::cause::Cause;
use crate::conductor::context::Context;
use crate::conductor::ids::{PlaybackId, VoiceId};
use crate::conductor::params::{combine, decibels_to_gain};
use crate::conductor::tree::Scope;
use crate::conductor::voices::Role;
use crate::conductor::work;
use crate::voice::Steering;

pub struct Performance<'p, 'a> {
    pub id: PlaybackId,
    pub playback: &'p mut Playback,
    pub parts: &'p mut Parts,
    pub cx: &'p mut Context<'a>,
    pub bank: &'a Bank,
    pub sequence: &'a Sequence,
}

impl<'a> Performance<'_, 'a> {
    pub fn index(&self) -> &'a SequenceIndex {
        self.bank.indexes.sequence(self.playback.sequence.index)
    }

    /// A part's channel with one note's own controls, if the sequence has such. Pressure goes to the key that was
    /// written, and a drum's edits to the one that sounds.
    pub fn channel_for(&self, part: u8, written: u8, struck: u8) -> Option<Channel> {
        let lane = lane_of(self.sequence, part).filter(|_| self.index().has_key_controls)?;
        let controls = |key| self.index().key_controls(self.sequence, lane, key, self.playback.transport.next.control);
        let mut key = controls(struck);
        if written != struck {
            key[KeyParam::Pressure] = controls(written)[KeyParam::Pressure];
        }
        let mut channel = self.part(part).channel.clone();
        channel.key = key;
        Some(channel)
    }

    pub fn scope(&self) -> &Scope {
        &self.cx.tree[self.id]
    }

    pub fn part(&self, part: u8) -> &Part {
        self.parts.get(self.id, part)
    }

    pub fn part_mut(&mut self, part: u8) -> &mut Part {
        self.parts.get_mut(self.id, part)
    }

    pub fn report(&mut self, kind: EventKind, cause: Cause) {
        self.cx.report(kind, self.id, cause);
    }

    /// Acts on each voice that the playback had when this began.
    pub fn for_voices(&mut self, mut act: impl FnMut(&mut Self, VoiceId, Role)) {
        self.cx.charge(work::looks(self.cx.voices.of_music().len()));
        for at in 0..self.cx.voices.of_music().len() {
            let voice = self.cx.voices.of_music()[at];
            if self.cx.voices[voice].scope == self.id.into() {
                act(self, voice, self.cx.voices[voice].role);
            }
        }
    }

    /// What the playback does to all of its voices.
    pub fn steering(&self) -> Steering {
        let gain = decibels_to_gain(self.sequence.gain);
        combine(self.cx.tree.steering(self.id.into()), Steering { gain, ..Steering::default() })
    }

    /// That, with what its part does to one voice.
    pub fn steering_for(&self, whole: Steering, role: Role) -> Steering {
        let Some(part) = role.part() else { return whole };
        let gain = match role {
            _ if self.parts.is_silenced(self.scope().name, part) => 0.0,
            Role::Note { trim, .. } => trim,
            _ => decibels_to_gain(self.sequence.gain_of(part)),
        };
        let steering =
            combine(combine(whole, self.part(part).params.steering()), Steering { gain, ..Steering::default() });
        // A stretched stem's step is its pace, so any `pitch` would only take it out of time.
        if self.sequence.stretches && !matches!(role, Role::Note { .. }) {
            Steering { cents: 0.0, ..steering }
        } else {
            steering
        }
    }
}
