//! The snapshots that are in force, one over another.

use arrayvec::ArrayVec;

use super::knobs::Knobs;
use crate::conductor::banks::{Asset, Banks};
use crate::conductor::params::SILENT;
use dalsegno_format::bank::{BusParam, Kind, Room};
use dalsegno_format::draft::BusKey;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Record, Save, Spot};

/// Snapshots in force at once.
const MAX_SNAPSHOTS: usize = 32;

#[derive(Clone, Default)]
pub struct Snapshots {
    /// Each one's name and weight, lowest first.
    weights: ArrayVec<(NameId, f32), MAX_SNAPSHOTS>,
    /// Those that are on their way in or fully in force.
    laid: ArrayVec<NameId, MAX_SNAPSHOTS>,
}

/// What a snapshot sets, with a tool's drafts in place of its own values, by the slot of each bus.
fn changes(banks: &Banks, asset: Asset) -> impl Iterator<Item = (u16, BusKey, f32)> {
    let snapshot = &banks.get(asset.bank).snapshots[asset.index as usize];
    let drafts = banks.drafts.of_buses(Some(snapshot.name.id()), banks.buses());
    let own = snapshot.changes().map(move |(bus, key, value)| (banks.bus_slot(asset.bank, bus), key, value));
    drafts.clone().chain(own.filter(move |it| drafts.clone().all(|draft| (draft.0, draft.1) != (it.0, it.1))))
}

impl Snapshots {
    pub fn view(&self) -> &[(NameId, f32)] {
        &self.weights
    }

    pub fn weight(&self, name: NameId) -> f32 {
        self.weights.iter().find(|it| it.0 == name).map_or(0.0, |it| it.1)
    }

    pub fn set_weight(&mut self, name: NameId, weight: f32) {
        self.weights.iter_mut().filter(|it| it.0 == name).for_each(|it| it.1 = weight);
    }

    pub fn is_laid(&self, name: NameId) -> bool {
        self.laid.contains(&name)
    }

    pub fn is_on_top(&self, name: NameId) -> bool {
        self.laid.last() == Some(&name)
    }

    /// Puts a snapshot on top with the weight that it has, and says whether it fitted.
    pub fn put(&mut self, name: NameId, laid: bool) -> bool {
        let weight = self.weight(name);
        self.weights.retain(|it| it.0 != name);
        self.lift(name);
        self.weights.try_push((name, weight)).is_ok() && (!laid || self.laid.try_push(name).is_ok())
    }

    /// It stays in force until its weight is 0 and [`Self::drop_lifted`] is called.
    pub fn lift(&mut self, name: NameId) {
        self.laid.retain(|other| *other != name);
    }

    pub fn drop_lifted(&mut self) {
        self.weights.retain(|(name, weight)| *weight > 0.0 || self.laid.contains(name));
    }

    /// Lays each in turn over the room and, by way of `change`, over the buses' settings.
    pub fn blend(&self, banks: &Banks, room: &mut Room, mut change: impl FnMut(u16, BusParam, &dyn Fn(f32) -> f32)) {
        for &(name, weight) in &self.weights {
            let Some(asset) = banks.find(Kind::Snapshot, name, None) else { continue };
            let snapshot = &banks.get(asset.bank).snapshots[asset.index as usize];
            let blend = |under: f32, over: f32| under * (1.0 - weight) + over * weight;
            for (bus, key, over) in changes(banks, asset) {
                let BusKey::Param(param) = key else { continue };
                change(bus, param, &|under| match param {
                    BusParam::Lowpass => libm::powf(under, 1.0 - weight) * libm::powf(over, weight),
                    BusParam::Gain => blend(under.max(SILENT), over.max(SILENT)),
                    BusParam::Reverb | BusParam::Chorus => blend(under, over),
                });
            }
            for (bus, _, trim) in changes(banks, asset).filter(|it| it.1 == BusKey::Trim) {
                change(bus, BusParam::Gain, &|under| under + trim * weight);
            }
            if let Some(over) = snapshot.room {
                *room = Room {
                    decay: blend(room.decay, over.decay),
                    damping: blend(room.damping, over.damping),
                    size: blend(room.size, over.size),
                    predelay: blend(room.predelay, over.predelay),
                    gain: blend(room.gain, over.gain),
                };
            }
        }
    }

    /// The same for the settings of effects and the sends.
    pub fn blend_knobs(&self, banks: &Banks, knobs: &mut Knobs) {
        if !crate::link::EFFECTS {
            return;
        }
        knobs.lay_out(banks);
        for &(name, weight) in &self.weights {
            let Some(asset) = banks.find(Kind::Snapshot, name, None) else { continue };
            for (bus, key, over) in changes(banks, asset) {
                if let BusKey::Knob(knob) = key {
                    knobs.blend(banks, (bus, knob), over, weight);
                }
            }
        }
    }

    pub fn capture(&self, save: &mut Save) {
        let Self { weights, laid } = self;
        for &(name, weight) in weights {
            save.push(&Record::Snapshot { name, laid: laid.contains(&name) });
            save.push(&Record::Value(Spot::Snapshot(name), weight.into()));
        }
    }
}
