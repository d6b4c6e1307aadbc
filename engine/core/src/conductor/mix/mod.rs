//! The buses' settings: the bank's, under its snapshots, then what scripts and the game set, then ducking.

mod knobs;
mod snapshots;
#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;

use self::knobs::Knobs;
use self::snapshots::Snapshots;
use super::banks::Banks;
use super::bus_tree::BusTree;
use super::params::{SILENT, decibels_to_gain, level_to_gain};
use super::store::Bounded;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{BusParam, BusSettings, Duck, MAX_DUCKS, OPEN, Room};
use dalsegno_format::draft::BusKey;
use dalsegno_format::name::NameId;
use dalsegno_format::run::{BusMix, Mix};
use dalsegno_format::save::{Record, Save, Spot};
use dalsegno_format::view::BusGains;

/// Seconds that a change to a sounding mix takes at least, so that it does not click.
pub const SMOOTHING: f32 = 0.01;

#[derive(Clone, Debug, Default)]
struct Strip {
    declared: BusSettings,
    under_snapshots: BusSettings,
    /// By [`BusParam`], where it has been set.
    by_script: [Option<f32>; 4],
    by_game: [Option<f32>; 4],
    /// Each with `by` as a slot, and how far down it is, from 0 to 1.
    ducks: ArrayVec<(Duck, f32), MAX_DUCKS>,
    sounding: bool,
}

/// The mixing desk: a strip for each bus, by slot.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Desk {
    strips: Bounded<Strip>,
    knobs: Knobs,
    snapshots: Snapshots,
    has_ducks: bool,
    /// What the mixer is given, and whether that is out of date.
    buses: Bounded<BusMix>,
    room: Room,
    ceiling: Option<f32>,
    stale: bool,
}

impl Desk {
    pub fn new(limit: usize) -> Self {
        let (strips, mut buses) = (Bounded::new(limit), Bounded::new(limit.max(1)));
        buses.push(Strip::default().mixed(0));
        let (knobs, (snapshots, has_ducks, room, ceiling, stale)) = (Knobs::new(limit), Default::default());
        Self { strips, knobs, snapshots, has_ducks, buses, room, ceiling, stale }
    }

    pub fn adopt(&mut self, banks: &Banks) {
        let nodes = banks.buses().nodes();
        while self.strips.len() < nodes.len() && self.strips.push(Strip::default()) {}
        for (strip, node) in self.strips.iter_mut().zip(nodes).filter(|(_, node)| node.name.is_some()) {
            let (bank, index) = node.declared;
            let bus = &banks.get(bank).buses[index as usize];
            let depth = |at: usize| strip.ducks.get(at).map_or(0.0, |duck| duck.1);
            let link = |(at, duck): (_, &Duck)| (Duck { by: banks.bus_slot(bank, duck.by).into(), ..*duck }, depth(at));
            (strip.declared, strip.ducks) = (bus.settings, bus.ducks.iter().enumerate().map(link).collect());
        }
        for (bus, key, value) in banks.drafts.of_buses(None, banks.buses()) {
            if let (Some(strip), BusKey::Param(param)) = (self.strips.get_mut(usize::from(bus)), key) {
                strip.declared[param] = value;
            }
        }
        self.has_ducks = self.strips.iter().any(|strip| !strip.ducks.is_empty());
        self.ceiling = banks.loaded().filter_map(|bank| bank.about.ceiling).reduce(f32::min);
        self.knobs.adopt(banks);
        // The mixer gets its new effects at once, and would look for their values in the wrong places.
        self.snapshots.blend_knobs(banks, &mut self.knobs);
        self.stale = true;
    }

    pub fn mix(&self) -> Mix<'_> {
        let (values, beat) = (self.knobs.values(), self.knobs.beat());
        Mix { buses: &self.buses, room: self.room, values, beat, ceiling: self.ceiling }
    }

    /// What a bus's gain is made of.
    pub fn gains(&self, tree: &BusTree, (bus, slot): (NameId, u16)) -> BusGains {
        let strip = &self.strips[usize::from(slot)];
        BusGains {
            bus,
            parent: tree.get(tree.get(slot).parent).name.filter(|_| slot != 0),
            own: strip.declared.gain,
            // Those of a new bank are blended with its first quantum.
            snapshots: if self.snapshots.view().is_empty() {
                0.0
            } else {
                strip.under_snapshots.gain - strip.declared.gain
            },
            script: strip.by_script[BusParam::Gain as usize]
                .map_or(0.0, |level| 20.0 * libm::log10f(level_to_gain(level))),
            game: strip.by_game[BusParam::Gain as usize].unwrap_or(0.0),
            duck: strip.ducked(),
        }
    }

    pub fn knobs(&self) -> &Knobs {
        &self.knobs
    }

    pub fn knobs_mut(&mut self) -> &mut Knobs {
        self.stale = true;
        &mut self.knobs
    }

    pub fn snapshots(&self) -> &Snapshots {
        &self.snapshots
    }

    pub fn snapshots_mut(&mut self) -> &mut Snapshots {
        self.stale = true;
        &mut self.snapshots
    }

    pub fn script_value(&self, bus: u16, param: BusParam) -> f32 {
        let strip = &self.strips[usize::from(bus)];
        strip.by_script[param as usize].unwrap_or(match param {
            BusParam::Gain => 127.0,
            BusParam::Lowpass => OPEN,
            BusParam::Reverb | BusParam::Chorus => strip.send(param) * 127.0,
        })
    }

    pub fn game_value(&self, bus: u16, param: BusParam) -> f32 {
        let strip = &self.strips[usize::from(bus)];
        strip.by_game[param as usize].unwrap_or(match param {
            BusParam::Gain | BusParam::Lowpass => BusSettings::default()[param],
            BusParam::Reverb | BusParam::Chorus => strip.send(param),
        })
    }

    pub fn set_by_script(&mut self, bus: u16, param: BusParam, value: f32) {
        let strip = &mut self.strips[usize::from(bus)];
        strip.by_script[param as usize] = Some(value);
        if matches!(param, BusParam::Reverb | BusParam::Chorus) {
            strip.by_game[param as usize] = None;
        }
        self.stale = true;
    }

    pub fn unset_by_script(&mut self, bus: u16, param: BusParam) {
        self.strips[usize::from(bus)].by_script[param as usize] = None;
        self.stale = true;
    }

    pub fn set_by_game(&mut self, bus: u16, param: BusParam, value: f32) {
        self.strips[usize::from(bus)].by_game[param as usize] = Some(value);
        self.stale = true;
    }

    /// Takes back all that has been done to the buses.
    pub fn reset(&mut self, keep_game_settings: bool) {
        for strip in self.strips.iter_mut() {
            (strip.by_script, strip.by_game) = ([None; 4], strip.by_game.map(|it| it.filter(|_| keep_game_settings)));
        }
        self.knobs.reset();
        *self.snapshots_mut() = Snapshots::default();
    }

    /// Works out the mix for the quantum that begins on this frame, given the buses of the audible voices.
    pub fn update(&mut self, banks: &Banks, rate: u32, sounding: impl Iterator<Item = u16>) {
        if self.has_ducks {
            self.duck(banks.buses(), sounding, QUANTUM as f32 / rate as f32);
        }
        if std::mem::take(&mut self.stale) && !self.strips.is_empty() {
            self.strips.iter_mut().for_each(|strip| strip.under_snapshots = strip.declared);
            self.room = banks.loaded().rev().find_map(|bank| bank.about.room).unwrap_or_default();
            self.snapshots.blend(banks, &mut self.room, |bus, param, blend| {
                let setting = &mut self.strips[usize::from(bus)].under_snapshots[param];
                *setting = blend(*setting);
            });
            self.snapshots.blend_knobs(banks, &mut self.knobs);
            self.buses.clear();
            for (strip, node) in self.strips.iter().zip(banks.buses().nodes()) {
                self.buses.push(strip.mixed(node.parent));
            }
        }
    }

    /// Moves each duck on by one quantum.
    fn duck(&mut self, tree: &BusTree, sounding: impl Iterator<Item = u16>, quantum: f32) {
        let strips = &mut self.strips;
        strips.iter_mut().for_each(|strip| strip.sounding = false);
        for mut bus in sounding {
            while !std::mem::replace(&mut strips[usize::from(bus)].sounding, true) {
                bus = tree.get(bus).parent;
            }
        }
        for slot in 0..strips.len() {
            for at in 0..strips[slot].ducks.len() {
                let (duck, depth) = strips[slot].ducks[at];
                let (way, seconds) =
                    if strips[duck.by as usize].sounding { (1.0, duck.attack) } else { (-1.0, duck.release) };
                let moved = (depth + way * quantum / seconds.max(SMOOTHING)).clamp(0.0, 1.0);
                strips[slot].ducks[at].1 = moved;
                self.stale |= moved != depth;
            }
        }
    }

    pub fn capture_bus(&self, save: &mut Save, name: NameId, slot: u16, tree: &BusTree) {
        let Strip { by_script, by_game, ducks, declared: _, under_snapshots: _, sounding: _ } =
            &self.strips[usize::from(slot)];
        for &(duck, depth) in ducks {
            save.push(&Record::Duck { bus: name, by: tree.get(duck.by as u16).name.unwrap_or(name), depth });
        }
        for param in BusParam::ALL {
            for (spot, values) in [(Spot::ScriptBus(name, param), by_script), (Spot::GameBus(name, param), by_game)] {
                values[param as usize].inspect(|value| save.push(&Record::Value(spot, (*value).into())));
            }
        }
    }

    pub fn restore(&mut self, record: Record, tree: &BusTree) -> Option<()> {
        match record {
            Record::Duck { bus, by, depth: depth @ 0.0..=1.0 } => {
                let (ducks, by) = (&mut self.strips[usize::from(tree.named(bus)?)].ducks, tree.named(by)?);
                ducks.iter_mut().find(|duck| duck.0.by == u32::from(by)).map(|duck| duck.1 = depth)
            }
            Record::Beat(seconds) => Some(seconds).map(|seconds| self.knobs_mut().set_beat(seconds)),
            Record::Snapshot { name, laid } => self.snapshots_mut().put(name, laid).then_some(()),
            _ => None,
        }
    }
}

impl Strip {
    /// Gains multiply and the lowest cutoff holds, but a send is simply whatever was last set.
    fn send(&self, param: BusParam) -> f32 {
        let by_script = self.by_script[param as usize].map(|level| level / 127.0);
        self.by_game[param as usize].or(by_script).unwrap_or(self.under_snapshots[param])
    }

    fn ducked(&self) -> f32 {
        self.ducks.iter().map(|(duck, depth)| duck.gain * depth).fold(0.0, f32::min)
    }

    fn mixed(&self, parent: u16) -> BusMix {
        let ([script_gain, script_lowpass, ..], [game_gain, game_lowpass, ..]) = (self.by_script, self.by_game);
        let decibels = self.under_snapshots.gain + game_gain.unwrap_or(0.0) + self.ducked();
        BusMix {
            parent,
            gain: if decibels <= -120.0 || game_gain == Some(SILENT) { 0.0 } else { decibels_to_gain(decibels) }
                * script_gain.map_or(1.0, level_to_gain),
            lowpass: [script_lowpass, game_lowpass].into_iter().flatten().fold(self.under_snapshots.lowpass, f32::min),
            reverb: self.send(BusParam::Reverb),
            chorus: self.send(BusParam::Chorus),
        }
    }
}

#[cfg(feature = "explore")]
impl Desk {
    pub fn fingerprint(&self, banks: &Banks, digest: &super::digest::Digest, h: &mut impl std::hash::Hasher) {
        use super::address::Address;
        use std::hash::Hash;
        // The rest follows from these.
        let Self { strips, knobs, snapshots, has_ducks: _, buses: _, room: _, ceiling: _, stale: _ } = self;
        for (strip, bus) in strips.iter().zip(0..) {
            // No script can read what the game sets, or a duck.
            let Strip { by_script, declared: _, under_snapshots: _, by_game: _, ducks: _, sounding: _ } = strip;
            for (param, value) in BusParam::ALL.iter().filter_map(|it| Some((*it, by_script[*it as usize]?))) {
                (bus, param, digest.value(Address::ScriptBus(bus, param), value.into())).hash(h);
            }
        }
        knobs.fingerprint(banks, digest, h);
        for &(name, weight) in snapshots.view() {
            (name, (weight * 127.0) as u8, snapshots.is_laid(name)).hash(h);
        }
    }
}
