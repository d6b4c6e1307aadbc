//! Reading and writing the values that scripts, the game and motions aim at.

use arrayvec::ArrayVec;

use super::motion::Aim;
use super::scope::{Life, Owner};
use super::step::{Cause, Step};
use super::store::Key;
use crate::conductor::banks::Asset;
use crate::voice::Steering;
use dalsegno_format::bank::{BusParam, OPEN, Param, PartSet, PartSource, Reads, Target};

/// What a script has set on a part or a sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Params([f32; 9]);

impl Default for Params {
    fn default() -> Self {
        Self([127.0, 64.0, 0.0, OPEN, 0.0, 0.0, -1.0, 0.0, -1.0])
    }
}

impl std::ops::Index<Param> for Params {
    type Output = f32;

    fn index(&self, param: Param) -> &f32 {
        &self.0[param as usize]
    }
}

impl std::ops::IndexMut<Param> for Params {
    fn index_mut(&mut self, param: Param) -> &mut f32 {
        &mut self.0[param as usize]
    }
}

impl Params {
    pub fn steering(&self) -> Steering {
        Steering {
            gain: level_to_gain(self[Param::Volume]) * (1.0 - self[Param::Mute]),
            pan: ((self[Param::Pan] - 64.0) / 63.0).max(-1.0),
            cents: self[Param::Pitch],
            lowpass: self[Param::Lowpass],
        }
    }
}

/// Controller 7's curve.
pub(super) fn level_to_gain(level: f32) -> f32 {
    (level / 127.0) * (level / 127.0)
}

pub(super) fn decibels_to_gain(decibels: f32) -> f32 {
    if decibels == 0.0 { 1.0 } else { libm::exp10f(decibels.min(120.0) / 20.0) }
}

/// A part's pitch map may come from another bank than its sequence, so the value names both.
pub(super) fn pitch_map_value(map: Asset) -> f64 {
    f64::from(map.index) * 256.0 + f64::from(map.bank)
}

pub(super) fn pitch_map_of(value: f32) -> Option<Asset> {
    (value >= 0.0).then_some(Asset { bank: value as u32 as u8, index: value as u32 >> 8 })
}

fn param_range(param: Param) -> (f64, f64) {
    match param {
        Param::Volume | Param::Pan => (0.0, 127.0),
        Param::Pitch => (-24_000.0, 24_000.0),
        Param::Lowpass => (10.0, OPEN.into()),
        Param::Transpose | Param::Degrees => (-1024.0, 1024.0),
        Param::PitchMap => (-1.0, f64::from(1 << 24)),
        Param::Mute => (0.0, 1.0),
        Param::Program => (-1.0, 127.0),
    }
}

impl Aim {
    /// The nearest value that it can take.
    pub fn clamp(self, value: f64) -> f64 {
        let (low, high) = match self {
            Self::Variable(..) => (i32::MIN.into(), i32::MAX.into()),
            Self::Part(_, _, param) | Self::Sound(_, param) | Self::Standing(_, Target::Parts(_, param)) => {
                param_range(param)
            }
            Self::Tempo(_) | Self::Standing(..) => (1.0, 1000.0),
            Self::ScriptBus(_, BusParam::Lowpass) | Self::GameBus(_, BusParam::Lowpass) => param_range(Param::Lowpass),
            Self::Register(_) | Self::Share(_) | Self::ScriptBus(..) => (0.0, 127.0),
            Self::GameBus(_, BusParam::Gain) => (-144.0, 48.0),
            Self::GameBus(..) | Self::Snapshot(_) | Self::Fade(_) => (0.0, 1.0),
        };
        // Unlike `clamp`, this also disposes of a NaN.
        value.max(low).min(high)
    }
}

impl Step<'_> {
    pub fn read(&self, aim: Aim) -> f64 {
        let state = &*self.state;
        match aim {
            Aim::Register(cell) => state.read_register(cell).into(),
            Aim::Variable(script, slot) => state.scripts[script].variables[usize::from(slot)].into(),
            Aim::Part(playback, part, param) => state.part(playback, part).params[param].into(),
            Aim::Tempo(playback) => state.playbacks[playback].tempo.into(),
            Aim::Standing(player, target) => state.players[player].standing_value(target),
            Aim::Sound(sound, param) => state.sounds[sound].params[param].into(),
            Aim::Share(sound) => state.sounds[sound].share.into(),
            Aim::ScriptBus(bus, param) => state.buses.script_value(bus, param).into(),
            Aim::GameBus(bus, param) => state.buses.game_value(bus, param).into(),
            Aim::Snapshot(name) => state.buses.snapshot_weight(name).into(),
            Aim::Fade(owner) => state.scope(owner).fade.into(),
        }
    }

    /// Changes a value, and leaves any motion on it running.
    pub fn write(&mut self, aim: Aim, value: f64, by: Option<Owner>, cause: Cause) {
        let value = aim.clamp(value);
        let (differs, narrow) = (self.read(aim) as f32 != value as f32, value as f32);
        let state = &mut *self.state;
        match aim {
            Aim::Register(cell) => return self.write_register(cell, value as u8, by, cause),
            Aim::Variable(script, slot) => {
                let variable = &mut state.scripts[script].variables[usize::from(slot)];
                if std::mem::replace(variable, value as i32) != value as i32 {
                    state.changed |= Reads::VARIABLES;
                }
                return;
            }
            Aim::Standing(player, target) => state.players[player].set_standing(target, value),
            Aim::ScriptBus(bus, param) => state.buses.set_by_script(bus, param, narrow),
            Aim::GameBus(bus, param) => state.buses.set_by_game(bus, param, narrow),
            _ if !differs => {}
            Aim::Part(playback, part, param) => state.set_part_param(playback, part, param, narrow),
            Aim::Tempo(playback) => state.set_tempo(playback, narrow),
            Aim::Snapshot(name) => state.buses.set_snapshot_weight(name, narrow),
            Aim::Sound(sound, param) => {
                state.sounds[sound].params[param] = narrow;
                state.touch(Owner::Sound(sound));
            }
            Aim::Share(sound) => {
                state.sounds[sound].share = narrow;
                state.touch(Owner::Sound(sound));
            }
            Aim::Fade(owner) => {
                state.scope_mut(owner).fade = narrow;
                state.touch(owner);
            }
        }
        if differs {
            state.changed |= Reads::PARAMETERS;
        }
    }

    /// Acts on each value that a script means by `target`.
    pub fn for_aims(&mut self, script: Key, target: Target, mut act: impl FnMut(&mut Self, Aim)) {
        let owner = self.state.scripts[script].owner;
        match (target, owner) {
            (Target::Parts(..) | Target::Tempo, Owner::Player(player)) => {
                // Until it is set, what stands is whatever the sequence has now.
                let present = self.first_aim(script, target).map(|aim| self.read(aim));
                self.renew_standing(player, target, present);
                act(self, Aim::Standing(player, target));
                self.for_children(owner, |step, child| match child {
                    Owner::Playback(key) if step.state.playbacks[key].scope.life != Life::Over => {
                        step.aims_in(key, script, target).for_each(|aim| act(step, aim));
                    }
                    _ => {}
                });
            }
            (Target::Parts(..) | Target::Tempo, _) => {
                if let Some(key) = self.music_of(owner) {
                    self.aims_in(key, script, target).for_each(|aim| act(self, aim));
                }
            }
            _ => self.first_aim(script, target).into_iter().for_each(|aim| act(self, aim)),
        }
    }

    /// The value that reading `target` gives.
    pub fn first_aim(&self, script: Key, target: Target) -> Option<Aim> {
        let (owner, bank) = (self.state.scripts[script].owner, self.state.scripts[script].code.bank);
        match (target, owner) {
            (Target::Register(index), _) => Some(Aim::Register(self.cell_of(Asset { bank, index }, owner))),
            (Target::Variable(slot), _) => Some(Aim::Variable(script, slot)),
            (Target::Bus(bus, param), _) => Some(Aim::ScriptBus(self.banks.bus_slot(bank, bus), param)),
            (Target::Own(param), Owner::Sound(sound)) => Some(Aim::Sound(sound, param)),
            (Target::Own(_), _) => None,
            (Target::Parts(..) | Target::Tempo, _) => self.aims_in(self.music_of(owner)?, script, target).next(),
        }
    }

    /// The values in one playback that a script means by its parts or its tempo.
    pub fn aims_in(&self, playback: Key, script: Key, target: Target) -> impl Iterator<Item = Aim> + use<> {
        let mut parts = ArrayVec::<u8, { dalsegno_format::bank::MAX_PARTS }>::new();
        if let Target::Parts(set, param) = target {
            let set = &self.banks.script(self.state.scripts[script].code).part_sets[set as usize];
            let count = self.state.playbacks[playback].parts.len();
            parts.extend((0..count).map(|part| part as u8).filter(|part| self.names_part(set, param, playback, *part)));
        } else {
            parts.push(0);
        }
        parts.into_iter().map(move |part| match target {
            Target::Parts(_, param) => Aim::Part(playback, part, param),
            _ => Aim::Tempo(playback),
        })
    }

    fn names_part(&self, set: &PartSet, param: Param, playback: Key, index: u8) -> bool {
        let part = &self.sequence_of(playback).parts[usize::from(index)];
        let on_channel = matches!(part.source, PartSource::Midi { channel, .. } if set.channels.contains(&channel));
        let moves_pitch = matches!(param, Param::Pitch | Param::Transpose | Param::Degrees | Param::PitchMap);
        on_channel
            || set.names.contains(&part.name.id())
            || (set.all && !(moves_pitch && self.is_drums(playback, index)))
    }
}
