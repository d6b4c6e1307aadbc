//! What a tool has heard in place of the banks' own values.

use arrayvec::ArrayVec;

use super::bus_tree::BusTree;
use dalsegno_format::bank::{Distance, Sound, Spread};
use dalsegno_format::draft::{BusKey, Draft, Drafted, SoundKey};
use dalsegno_format::name::NameId;

#[derive(Clone, Default)]
pub struct Drafts(ArrayVec<Draft, { Draft::MOST }>);

impl Drafts {
    /// Says whether they differ from what it had.
    pub fn replace(&mut self, drafts: &[Draft]) -> bool {
        let drafts = drafts.iter().take(Draft::MOST).map(|draft| draft.bounded());
        let differs = !drafts.clone().eq(self.0.iter().copied());
        if differs {
            self.0 = drafts.collect();
        }
        differs
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those of a snapshot, or else of the buses themselves, each with its bus's slot.
    pub fn of_buses(&self, of: Option<NameId>, tree: &BusTree) -> impl Iterator<Item = (u16, BusKey, f32)> + Clone {
        self.0.iter().filter_map(move |draft| match draft.of {
            Drafted::Bus { snapshot, bus, key } if snapshot == of => Some((tree.named(bus)?, key, draft.values[0])),
            _ => None,
        })
    }

    fn of_sound(&self, sound: &Sound, key: SoundKey) -> Option<Spread> {
        self.0.iter().find(|draft| draft.of == Drafted::Sound(sound.name.id(), key)).map(|draft| draft.values)
    }

    /// The ranges of a sound's gain, pitch and pan.
    pub fn ranges(&self, sound: &Sound) -> [Spread; 3] {
        let [gain, pitch] = [SoundKey::Gain, SoundKey::Pitch].map(|key| self.of_sound(sound, key));
        [gain.unwrap_or(sound.gain), pitch.unwrap_or(sound.pitch), sound.pan]
    }

    pub fn distance(&self, sound: &Sound) -> Distance {
        let [near, far] =
            [SoundKey::Near, SoundKey::Far].map(|key| self.of_sound(sound, key).map(|[metres, _]| metres));
        Distance { near: near.unwrap_or(sound.distance.near), far: far.unwrap_or(sound.distance.far), ..sound.distance }
    }
}
