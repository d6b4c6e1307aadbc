//! The parts of the playbacks: their channels, and what scripts set on them.

use arrayvec::ArrayVec;

use crate::conductor::banks::Banks;
use crate::conductor::ids::{OfPlayback, PlaybackId};
use crate::conductor::params::Params;
use crate::conductor::sizes::Sizes;
use crate::conductor::store::{Bounded, Column, Pool};
use crate::voice::Channel;
use dalsegno_format::bank::{DRUM_BANK, MAX_PARTS, PartSource, PitchMap, Sequence, fold_key};
use dalsegno_format::name::NameId;
use dalsegno_format::save::PartId;

pub const PORTAMENTO: u8 = 65;
pub const SUSTAIN: u8 = 64;
pub const SOSTENUTO: u8 = 66;

#[derive(Clone, Debug)]
pub struct Part {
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
    /// Its held notes may now map to other keys.
    pub keys_moved: bool,
}

impl Part {
    fn new(source: PartSource) -> Self {
        let (last_key, slide_from, channel_moved, keys_moved) = Default::default();
        let (channel, params) = (fresh_channel(source), Params::UNSET);
        Self { channel, params, last_key, slide_from, turns: [0; 128], channel_moved, keys_moved }
    }

    pub fn pedal(&self, controller: u8) -> bool {
        self.channel.controller(controller) >= 64
    }

    pub fn is_drums(&self) -> bool {
        self.channel.program().0 == DRUM_BANK
    }

    pub fn pitch_map<'a>(&self, banks: &'a Banks) -> Option<&'a PitchMap> {
        banks.pitch_map(self.params.pitch_map?)
    }

    /// The key that a note written on `written` would sound on now.
    pub fn key_for(&self, banks: &Banks, written: u8) -> u8 {
        let mapped =
            self.pitch_map(banks).map_or(written.into(), |it| it.tones.map(written, self.params.degrees as i32));
        fold_key(mapped + self.params.transpose as i32)
    }
}

pub fn lane_of(sequence: &Sequence, part: u8) -> Option<u16> {
    if let PartSource::Midi { lane, .. } = sequence.parts[usize::from(part)].source { Some(lane) } else { None }
}

pub fn fresh_channel(source: PartSource) -> Channel {
    Channel::new(matches!(source, PartSource::Midi { channel, .. } if channel % 16 == 9))
}

/// One pool for all, since few sequences have many parts.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Parts {
    pool: Pool<(), Part>,
    slots: Column<OfPlayback, ArrayVec<u16, MAX_PARTS>>,
    /// By sequence, for auditioning.
    silenced: Bounded<(NameId, u8)>,
}

impl Parts {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            pool: Pool::new(sizes.parts),
            slots: Column::new(sizes.playbacks),
            silenced: Bounded::new(4 * MAX_PARTS),
        }
    }

    pub fn can_add(&self, sequence: &Sequence) -> bool {
        self.pool.spare() >= sequence.parts.len()
    }

    pub fn add(&mut self, playback: PlaybackId, sequence: &Sequence) {
        let added = sequence.parts.iter().filter_map(|part| self.pool.insert(Part::new(part.source)));
        self.slots.put(playback, added.map(|key| key.slot() as u16).collect());
    }

    pub fn remove(&mut self, playback: PlaybackId) {
        self.slots[playback].drain(..).for_each(|slot| self.pool.remove(self.pool.key_at(slot.into())));
    }

    pub fn indices(&self, playback: PlaybackId) -> impl Iterator<Item = u8> + use<> {
        (0..self.slots[playback].len()).map(|index| index as u8)
    }

    fn slot(&self, playback: PlaybackId, part: u8) -> u32 {
        // A playback that has gone has no parts, and then any will do for a motion that is about to go too.
        self.slots[playback].get(usize::from(part)).map_or(0, |slot| (*slot).into())
    }

    pub fn get(&self, playback: PlaybackId, part: u8) -> &Part {
        &self.pool[self.pool.key_at(self.slot(playback, part))]
    }

    pub fn get_mut(&mut self, playback: PlaybackId, part: u8) -> &mut Part {
        let key = self.pool.key_at(self.slot(playback, part));
        &mut self.pool[key]
    }

    pub fn is_silenced(&self, sequence: NameId, part: u8) -> bool {
        self.silenced.contains(&(sequence, part))
    }

    pub fn silence(&mut self, sequence: NameId, part: u8, silent: bool) {
        self.silenced.retain(|other| *other != (sequence, part));
        if silent {
            self.silenced.push((sequence, part));
        }
    }
}

/// How a save names a part.
pub fn saved_part(sequence: &Sequence, index: u8) -> PartId {
    let part = &sequence.parts[usize::from(index)];
    let channel = if let PartSource::Midi { channel, .. } = part.source { Some(channel) } else { None };
    PartId { name: part.name.id(), channel, index }
}

pub fn find_part(sequence: &Sequence, id: PartId) -> Option<u8> {
    let alike = sequence.parts.iter().zip(0..=u8::MAX).filter(|(part, _)| match part.source {
        PartSource::Midi { channel, .. } => id.channel == Some(channel),
        PartSource::Stem { .. } => id.channel.is_none() && part.name.id() == id.name,
    });
    alike.min_by_key(|(part, index)| (part.name.id() != id.name, *index != id.index)).map(|(_, index)| index)
}
