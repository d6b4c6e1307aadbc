//! The buses' settings: the bank's, under its snapshots, then what scripts and the game set, then ducking.

use arrayvec::ArrayVec;

use super::banks::Banks;
use super::commands::Asker;
use super::motion::Aim;
use super::scope::Owner;
use super::step::Step;
use super::store::Bounded;
use super::targets::{decibels_to_gain, level_to_gain};
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{BusParam, BusSettings, Duck, Duration, Kind, Limit, MAX_DUCKS, OPEN, Room};
use dalsegno_format::name::NameId;
use dalsegno_format::run::{BusMix, Mix};

/// Snapshots in force at once.
pub(super) const MAX_SNAPSHOTS: usize = 32;
/// Seconds that a change to a sounding mix takes at least, so that it does not click.
const SMOOTHING: f32 = 0.01;

#[derive(Clone, Debug)]
pub(super) struct BusState {
    /// `None` once no loaded bank has it.
    pub name: Option<NameId>,
    pub parent: u16,
    pub polyphony: u32,
    pub limit: Limit,
    declared: BusSettings,
    under_snapshots: BusSettings,
    /// By [`BusParam`], where it has been set.
    pub by_script: [Option<f32>; 4],
    pub by_game: [Option<f32>; 4],
    pub paused: bool,
    /// Each with `by` as a slot, and how far down it is, from 0 to 1.
    pub ducks: ArrayVec<(Duck, f32), MAX_DUCKS>,
    sounding: bool,
}

#[derive(Clone)]
pub(super) struct Buses {
    pub all: Bounded<BusState>,
    /// Each one's name and weight, lowest first.
    pub snapshots: ArrayVec<(NameId, f32), MAX_SNAPSHOTS>,
    /// Those that are on their way in or fully in force.
    pub laid: ArrayVec<NameId, MAX_SNAPSHOTS>,
    mix: Bounded<BusMix>,
    room: Room,
    has_ducks: bool,
    pub stale: bool,
}

impl Buses {
    pub fn new(limit: usize) -> Self {
        let (all, mut mix) = (Bounded::new(limit), Bounded::new(limit.max(1)));
        mix.push(BusMix { parent: 0, gain: 1.0, lowpass: OPEN, reverb: 0.0, chorus: 0.0 });
        let (snapshots, laid) = Default::default();
        Self { all, snapshots, laid, mix, room: Room::default(), has_ducks: false, stale: false }
    }

    pub fn adopt(&mut self, banks: &Banks) {
        self.all.iter_mut().for_each(|bus| bus.name = None);
        for bank in banks.loaded() {
            for (bus, &slot) in bank.buses.iter().zip(&bank.bus_slots) {
                while self.all.len() <= usize::from(slot) && self.all.push(BusState::unused()) {}
                let state = &mut self.all[usize::from(slot)];
                if state.name.replace(bus.name.id()).is_some() && bus.is_plain() {
                    continue;
                }
                state.parent = bus.parent.map_or(0, |parent| bank.bus_slots[parent as usize]);
                (state.declared, state.polyphony, state.limit) = (bus.settings, bus.polyphony, bus.limit);
                let depth = |at: usize| state.ducks.get(at).map_or(0.0, |duck| duck.1);
                let link =
                    |(at, duck): (_, &Duck)| (Duck { by: bank.bus_slots[duck.by as usize].into(), ..*duck }, depth(at));
                state.ducks = bus.ducks.iter().enumerate().map(link).collect();
            }
        }
        self.has_ducks = self.all.iter().any(|bus| !bus.ducks.is_empty());
        self.stale = true;
    }

    pub fn mix(&self) -> Mix<'_> {
        Mix { buses: &self.mix, room: self.room }
    }

    pub fn named(&self, name: NameId) -> Option<u16> {
        self.all.iter().position(|bus| bus.name == Some(name)).map(|slot| slot as u16)
    }

    /// A bus and those above it.
    pub fn lineage(&self, bus: u16) -> impl Iterator<Item = u16> {
        std::iter::successors(Some(bus), |bus| (*bus != 0).then(|| self.all[usize::from(*bus)].parent))
    }

    pub fn is_under(&self, bus: u16, top: u16) -> bool {
        self.lineage(bus).any(|above| above == top)
    }

    pub fn is_paused(&self, bus: u16) -> bool {
        self.lineage(bus).any(|above| self.all[usize::from(above)].paused)
    }

    pub fn set_paused(&mut self, bus: u16, paused: bool) {
        self.all[usize::from(bus)].paused = paused;
    }

    pub fn script_value(&self, bus: u16, param: BusParam) -> f32 {
        let bus = &self.all[usize::from(bus)];
        bus.by_script[param as usize].unwrap_or(match param {
            BusParam::Gain => 127.0,
            BusParam::Lowpass => OPEN,
            BusParam::Reverb | BusParam::Chorus => bus.send(param) * 127.0,
        })
    }

    pub fn game_value(&self, bus: u16, param: BusParam) -> f32 {
        let bus = &self.all[usize::from(bus)];
        bus.by_game[param as usize].unwrap_or(match param {
            BusParam::Gain | BusParam::Lowpass => BusSettings::default()[param],
            BusParam::Reverb | BusParam::Chorus => bus.send(param),
        })
    }

    pub fn set_by_script(&mut self, bus: u16, param: BusParam, value: f32) {
        let bus = &mut self.all[usize::from(bus)];
        bus.by_script[param as usize] = Some(value);
        if matches!(param, BusParam::Reverb | BusParam::Chorus) {
            bus.by_game[param as usize] = None;
        }
        self.stale = true;
    }

    pub fn set_by_game(&mut self, bus: u16, param: BusParam, value: f32) {
        self.all[usize::from(bus)].by_game[param as usize] = Some(value);
        self.stale = true;
    }

    pub fn snapshot_weight(&self, name: NameId) -> f32 {
        self.snapshots.iter().find(|snapshot| snapshot.0 == name).map_or(0.0, |snapshot| snapshot.1)
    }

    pub fn set_snapshot_weight(&mut self, name: NameId, weight: f32) {
        self.snapshots.iter_mut().filter(|snapshot| snapshot.0 == name).for_each(|snapshot| snapshot.1 = weight);
        self.stale = true;
    }

    /// Puts a snapshot on top with the weight that it has, and says whether there was room.
    pub fn put_snapshot(&mut self, name: NameId, laid: bool) -> bool {
        let weight = self.snapshot_weight(name);
        self.snapshots.retain(|snapshot| snapshot.0 != name);
        self.laid.retain(|other| *other != name);
        self.stale = true;
        self.snapshots.try_push((name, weight)).is_ok() && (!laid || self.laid.try_push(name).is_ok())
    }

    pub fn set_duck(&mut self, bus: NameId, by: NameId, depth: f32) -> Option<()> {
        let (bus, by) = (self.named(bus)?, self.named(by).filter(|_| (0.0..=1.0).contains(&depth))?);
        self.all[usize::from(bus)].ducks.iter_mut().find(|duck| duck.0.by == u32::from(by))?.1 = depth;
        Some(())
    }

    /// Takes back all that has been done to the buses.
    pub fn reset(&mut self, keep_game_settings: bool) {
        for bus in self.all.iter_mut() {
            (bus.paused, bus.by_script, bus.by_game) =
                (false, [None; 4], bus.by_game.map(|it| it.filter(|_| keep_game_settings)));
        }
        (self.snapshots, self.laid) = Default::default();
        self.stale = true;
    }

    pub fn drop_lifted_snapshots(&mut self) {
        self.snapshots.retain(|(name, weight)| *weight > 0.0 || self.laid.contains(name));
    }

    /// Moves each duck on by one quantum.
    fn duck(&mut self, sounding: impl Iterator<Item = u16>, quantum: f32) {
        self.all.iter_mut().for_each(|bus| bus.sounding = false);
        sounding.for_each(|bus| self.all[usize::from(bus)].sounding = true);
        for slot in (1..self.all.len()).rev() {
            let BusState { parent, sounding, .. } = self.all[slot];
            self.all[usize::from(parent)].sounding |= sounding;
        }
        for slot in 0..self.all.len() {
            for at in 0..self.all[slot].ducks.len() {
                let (duck, depth) = self.all[slot].ducks[at];
                let (way, seconds) =
                    if self.all[duck.by as usize].sounding { (1.0, duck.attack) } else { (-1.0, duck.release) };
                let moved = (depth + way * quantum / seconds.max(SMOOTHING)).clamp(0.0, 1.0);
                self.all[slot].ducks[at].1 = moved;
                self.stale |= moved != depth;
            }
        }
    }

    fn blend_snapshots(&mut self, banks: &Banks) {
        self.all.iter_mut().for_each(|bus| bus.under_snapshots = bus.declared);
        self.room = banks.loaded().rev().find_map(|bank| bank.about.room).unwrap_or_default();
        for &(name, weight) in &self.snapshots {
            let Some(asset) = banks.find(Kind::Snapshot, name, None) else { continue };
            let snapshot = &banks.get(asset.bank).snapshots[asset.index as usize];
            let blend = |under: f32, over: f32| under * (1.0 - weight) + over * weight;
            for &(bus, param, over) in &snapshot.settings {
                let under = &mut self.all[usize::from(banks.bus_slot(asset.bank, bus))].under_snapshots[param];
                *under = match param {
                    BusParam::Lowpass => libm::powf(*under, 1.0 - weight) * libm::powf(over, weight),
                    BusParam::Gain => blend(under.max(-144.0), over.max(-144.0)),
                    BusParam::Reverb | BusParam::Chorus => blend(*under, over),
                };
            }
            if let (Some(over), under) = (snapshot.room, self.room) {
                self.room = Room {
                    decay: blend(under.decay, over.decay),
                    damping: blend(under.damping, over.damping),
                    size: blend(under.size, over.size),
                    predelay: blend(under.predelay, over.predelay),
                    gain: blend(under.gain, over.gain),
                };
            }
        }
    }
}

impl BusState {
    fn unused() -> Self {
        Self {
            name: None,
            parent: 0,
            polyphony: 0,
            limit: Limit::Steal,
            declared: BusSettings::default(),
            under_snapshots: BusSettings::default(),
            by_script: [None; 4],
            by_game: [None; 4],
            paused: false,
            ducks: ArrayVec::new(),
            sounding: false,
        }
    }

    /// Gains multiply and the lowest cutoff holds, but a send is simply whatever was last set.
    fn send(&self, param: BusParam) -> f32 {
        let by_script = self.by_script[param as usize].map(|level| level / 127.0);
        self.by_game[param as usize].or(by_script).unwrap_or(self.under_snapshots[param])
    }

    fn mixed(&self) -> BusMix {
        let ([script_gain, script_lowpass, ..], [game_gain, game_lowpass, ..]) = (self.by_script, self.by_game);
        let ducked = self.ducks.iter().map(|(duck, depth)| duck.gain * depth).fold(0.0, f32::min);
        let decibels = self.under_snapshots.gain + game_gain.unwrap_or(0.0) + ducked;
        BusMix {
            parent: self.parent,
            gain: if decibels <= -120.0 { 0.0 } else { decibels_to_gain(decibels) }
                * script_gain.map_or(1.0, level_to_gain),
            lowpass: [script_lowpass, game_lowpass].into_iter().flatten().fold(self.under_snapshots.lowpass, f32::min),
            reverb: self.send(BusParam::Reverb),
            chorus: self.send(BusParam::Chorus),
        }
    }
}

impl Step<'_> {
    /// Works out the mix for the quantum that begins on this frame.
    pub fn update_mix(&mut self) {
        let (buses, quantum) = (&mut self.state.buses, QUANTUM as f32 / self.state.rate as f32);
        if buses.has_ducks {
            buses.duck(self.state.voices.audible_buses(), quantum);
        }
        if std::mem::take(&mut buses.stale) && !buses.all.is_empty() {
            buses.blend_snapshots(self.banks);
            buses.mix.clear();
            buses.all.iter().for_each(|bus| _ = buses.mix.push(bus.mixed()));
        }
    }

    /// The frames that a change to the mix takes: as asked, or else `usual` seconds, but never so few as to click.
    pub fn mix_frames(&self, asked: Option<Duration>, usual: f32, asker: Option<Owner>) -> u64 {
        let frames = asked.map_or(self.state.frames(usual), |asked| self.frames_in(asked, asker));
        frames.max(if self.state.voices.have_sounded(self.state.now) { self.state.frames(SMOOTHING) } else { 0 })
    }

    /// Lays a snapshot on top of the others, or lifts it.
    pub fn lay_snapshot(&mut self, name: NameId, over: Option<Duration>, lay: bool, asker: Asker) {
        let Some(asset) = self.banks.find(Kind::Snapshot, name, None) else {
            return self.tell_unknown("snapshot", name, asker.owner, asker.cause);
        };
        let frames =
            self.mix_frames(over, self.banks.get(asset.bank).snapshots[asset.index as usize].fade, asker.owner);
        let buses = &mut self.state.buses;
        let was_laid = buses.laid.contains(&name);
        if lay == was_laid && (!lay || buses.laid.last() == Some(&name)) {
            return;
        }
        buses.laid.retain(|other| *other != name);
        if lay && !buses.put_snapshot(name, true) {
            return self.tell_full("snapshots", asker.owner, asker.cause);
        }
        self.sweep(Aim::Snapshot(name), u8::from(lay).into(), frames, None);
        self.state.buses.drop_lifted_snapshots();
    }
}
