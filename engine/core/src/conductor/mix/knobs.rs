//! The settings of effects and the levels of sends: the bank's, or what was last set, and over those the snapshots.

use crate::conductor::banks::Banks;
use crate::conductor::bus_tree::BusTree;
use crate::conductor::store::Bounded;
use crate::link::EFFECTS;
use dalsegno_format::bank::{Knob, LONGEST_DELAY, Measure};
use dalsegno_format::draft::BusKey;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Record, Save, Spot};

/// Seconds in a beat until any music has played.
const USUAL_BEAT: f32 = 0.5;

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Knobs {
    /// What scripts and the game have set, by bus and name, the latest last.
    moved: Bounded<(u16, NameId, f32)>,
    /// What the mixer is given. A delay's beats have been turned into its time, so that the two can be blended.
    values: Bounded<f32>,
    /// Seconds. It outlasts the music, so that the echoes of the last note keep their pace.
    beat: f32,
    has_delays: bool,
}

impl Knobs {
    pub fn new(buses: usize) -> Self {
        let most = if EFFECTS { buses * Knob::MOST } else { 0 };
        Self { moved: Bounded::new(most), values: Bounded::new(most), beat: USUAL_BEAT, has_delays: false }
    }

    /// Forgets those that no bank has any longer.
    pub fn adopt(&mut self, banks: &Banks) {
        self.moved.retain(|&mut (bus, name, _)| banks.knob(bus, name).is_some());
        self.has_delays = banks.buses().names().any(|(_, bus)| banks.knobs(bus).iter().any(Knob::counts_beats));
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn beat(&self) -> f32 {
        self.beat
    }

    pub fn count_moved(&self) -> usize {
        self.moved.len()
    }

    pub fn has_delays(&self) -> bool {
        EFFECTS && self.has_delays
    }

    pub fn set_beat(&mut self, seconds: f32) {
        self.beat = dalsegno_format::math::bounded(seconds, 1e-3, 1e3);
    }

    fn own(&self, bus: u16, knob: &Knob) -> f32 {
        self.moved.iter().find(|it| (it.0, it.1) == (bus, knob.name.id())).map_or(knob.value, |it| it.2)
    }

    /// As it lies under the snapshots. A delay's time and its beats each tell its length, whichever has set it.
    pub fn get(&self, banks: &Banks, bus: u16, name: NameId) -> f32 {
        let Some((at, knob)) = banks.knob(bus, name) else { return 0.0 };
        let (knobs, own) = (banks.knobs(bus), self.own(bus, knob));
        match knobs.get(at + 1).filter(|next| next.counts_beats()).map(|beats| self.own(bus, beats)) {
            Some(beats) if beats > 0.0 => self.seconds_of(beats),
            _ if knob.counts_beats() && own == 0.0 => self.own(bus, &knobs[at - 1]) / self.beat,
            _ => own,
        }
    }

    pub fn set(&mut self, banks: &Banks, bus: u16, name: NameId, value: f32) {
        let Some((at, _)) = banks.knob(bus, name) else { return };
        self.unset(bus, name);
        self.moved.push((bus, name, value));
        if let Some(beats) = banks.knobs(bus).get(at + 1).filter(|next| next.counts_beats()) {
            self.set(banks, bus, beats.name.id(), 0.0);
        }
    }

    pub fn unset(&mut self, bus: u16, name: NameId) {
        self.moved.retain(|it| (it.0, it.1) != (bus, name));
    }

    pub fn reset(&mut self) {
        self.moved.clear();
        self.beat = USUAL_BEAT;
    }

    /// A length that is too long is halved until it fits, which keeps it in time.
    fn seconds_of(&self, beats: f32) -> f32 {
        let mut seconds = beats * self.beat;
        while seconds > LONGEST_DELAY {
            seconds /= 2.0;
        }
        seconds
    }

    /// Works out the values that lie under the snapshots.
    pub fn lay_out(&mut self, banks: &Banks) {
        self.values.clear();
        for (_, bus) in banks.buses().names() {
            for knob in banks.knobs(bus) {
                self.values.push(knob.value);
            }
        }
        for (bus, key, value) in banks.drafts.of_buses(None, banks.buses()) {
            if let Some((at, knob)) = if let BusKey::Knob(name) = key { banks.knob(bus, name) } else { None } {
                self.values[banks.buses().get(bus).first_value + at] =
                    value.clamp(knob.setting.least, knob.setting.most);
            }
        }
        for &(bus, name, value) in self.moved.iter() {
            if let Some((at, _)) = banks.knob(bus, name) {
                self.values[banks.buses().get(bus).first_value + at] = value;
            }
        }
        for (_, bus) in banks.buses().names().filter(|_| self.has_delays) {
            let knobs = banks.knobs(bus).iter().zip(banks.buses().get(bus).first_value..);
            for (_, at) in knobs.filter(|(knob, _)| knob.counts_beats()) {
                let beats = std::mem::take(&mut self.values[at]);
                if beats > 0.0 {
                    self.values[at - 1] = self.seconds_of(beats);
                }
            }
        }
    }

    /// Lays a snapshot's value over one, with a weight from 0 to 1.
    pub fn blend(&mut self, banks: &Banks, (bus, name): (u16, NameId), over: f32, weight: f32) {
        let Some((at, knob)) = banks.knob(bus, name) else { return };
        let (at, over) = (banks.buses().get(bus).first_value + at, over.clamp(knob.setting.least, knob.setting.most));
        let (at, over) = match knob.counts_beats() {
            true if over == 0.0 => return,
            true => (at - 1, self.seconds_of(over)),
            false => (at, over),
        };
        let under = self.values[at];
        self.values[at] = match knob.setting.measure {
            Measure::Hertz => libm::powf(under, 1.0 - weight) * libm::powf(over, weight),
            _ => under * (1.0 - weight) + over * weight,
        };
    }

    pub fn capture(&self, save: &mut Save, tree: &BusTree) {
        let Self { moved, beat, values: _, has_delays: _ } = self;
        for &(bus, name, value) in moved.iter().filter(|_| EFFECTS) {
            tree.get(bus).name.inspect(|bus| save.push(&Record::Value(Spot::Knob(*bus, name), value.into())));
        }
        if *beat != USUAL_BEAT {
            save.push(&Record::Beat(*beat));
        }
    }
}

#[cfg(feature = "explore")]
impl Knobs {
    pub fn fingerprint(
        &self,
        banks: &Banks,
        digest: &crate::conductor::digest::Digest,
        h: &mut impl std::hash::Hasher,
    ) {
        use crate::conductor::{address::Address, digest::in_any_order};
        use std::hash::Hash;
        let Self { moved, beat, values: _, has_delays: _ } = self;
        beat.to_bits().hash(h);
        in_any_order(moved.iter(), h, |&(bus, name, value), h| {
            let address = banks.knob(bus, name).map(|(_, knob)| Address::Knob(bus, name, knob.setting));
            (bus, name, address.is_some_and(|it| !digest.bound.contains(&it)).then_some(value.to_bits())).hash(h);
        });
    }
}
