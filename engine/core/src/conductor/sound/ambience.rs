//! What a sound plays without a script: layers that follow a register, and scattered one-shots.

use super::Request;
use crate::conductor::banks::Asset;
use crate::conductor::commands::Asker;
use crate::conductor::motion::{Aim, Drive};
use crate::conductor::random::Purpose;
use crate::conductor::scope::{Life, Owner};
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::Key;
use dalsegno_format::event::Reason;

/// The mean distance from one one-shot to the next. It is counted in integers, so it does not matter how often.
const MEAN_GAP: f64 = (1_u64 << 48) as f64;
/// One-shots a second from one source, at most.
const DENSEST: f32 = 200.0;

/// One source of scattered one-shots. They come as a Poisson process, whose rate may change at any time.
#[derive(Clone, Copy, Debug)]
pub(in crate::conductor) struct Scatterer {
    pub sound: Key,
    pub index: u8,
    pub left: u64,
    /// How much of `left` passes in a frame.
    speed: u64,
}

impl Step<'_> {
    fn asker_for(&self, key: Key) -> Asker {
        Asker {
            owner: Some(Owner::Sound(key)),
            cause: Cause::because(Reason::PickedBy(self.state.sounds[key].scope.name)),
        }
    }

    /// Starts whichever of a sound's layers are not yet playing, and its scattering. One that is `restored` has
    /// drawn its gaps before.
    pub fn begin_ambience(&mut self, key: Key, restored: bool) {
        let (owner, sound, bank) = (Owner::Sound(key), self.sound_of(key), self.state.sounds[key].scope.bank);
        let in_bank = |index| Asset { bank, index };
        for layer in &sound.layers {
            let (cell, curve) = (self.cell_of(in_bank(layer.register), owner), in_bank(layer.curve));
            let share = self.banks.get(bank).curves[layer.curve as usize].at(self.state.read_register(cell).into());
            let playing = self.state.children(owner).find_map(|child| match child {
                Owner::Sound(it) if self.state.sounds[it].asset() == in_bank(layer.sound) => {
                    self.state.motion_on(Aim::Share(it)).is_none().then_some(it)
                }
                _ => None,
            });
            let request = Request { share: Some(share.clamp(0.0, 127.0)), ..Request::default() };
            if let Some(child) = playing.or_else(|| self.play(in_bank(layer.sound), request, self.asker_for(key))) {
                self.set_moving(Aim::Share(child), Drive::Curve { cell, curve });
                self.follow_curve(Aim::Share(child), cell, curve);
                self.begin_sound(child);
            }
        }
        for index in 0..sound.scatter.len() as u8 {
            let left = if restored { MEAN_GAP as u64 } else { self.draw_gap(key) };
            if !self.state.scatterers.push(Scatterer { sound: key, index, left, speed: 0 }) {
                self.tell_full("scattered sounds", Some(owner), Cause::NONE);
            }
        }
    }

    fn draw_gap(&mut self, key: Key) -> u64 {
        let fraction = self.state.decks.get(Purpose::Scatter, self.state.sounds[key].scope.name).fraction();
        (-libm::log(1.0 - fraction) * MEAN_GAP) as u64 + 1
    }

    pub fn elapse_scatter(&mut self, frames: u64) {
        self.state
            .scatterers
            .iter_mut()
            .for_each(|it| it.left = it.left.saturating_sub(it.speed.saturating_mul(frames)));
    }

    pub fn frames_to_scatter(&self) -> Option<u64> {
        self.state.scatterers.iter().filter(|it| it.speed > 0).map(|it| it.left.div_ceil(it.speed)).min()
    }

    fn is_scattering(&self, key: Key) -> bool {
        self.state.sounds.has(key) && self.state.sounds[key].scope.life != Life::Over
    }

    pub fn scatter(&mut self) {
        for at in 0..self.state.scatterers.len() {
            let Scatterer { sound: key, index, left: 0, .. } = self.state.scatterers[at] else { continue };
            if !self.is_scattering(key) {
                continue;
            }
            self.state.scatterers[at].left = self.draw_gap(key);
            let (scatter, playing) = (&self.sound_of(key).scatter[usize::from(index)], &self.state.sounds[key]);
            let (bank, centre) = (playing.scope.bank, self.state.space.centre_for(playing));
            let offset = scatter.distance.map(|distance| {
                let deck = self.state.decks.get(Purpose::Scatter, self.state.sounds[key].scope.name);
                let (radius, (sine, cosine)) =
                    (deck.within(distance), libm::sincosf(deck.within([0.0, std::f32::consts::TAU])));
                [centre[0] + radius * sine, centre[1], centre[2] + radius * cosine]
            });
            let request = Request { offset, ..Request::default() };
            if let Some(child) = self.play(Asset { bank, index: scatter.sound }, request, self.asker_for(key)) {
                self.begin_sound(child);
            }
        }
    }

    /// Sets each source's speed for the frames to come.
    pub fn plan_scatter(&mut self) {
        for at in (0..self.state.scatterers.len()).rev() {
            let Scatterer { sound: key, index, .. } = self.state.scatterers[at];
            if !self.is_scattering(key) {
                self.state.scatterers.remove(at);
                continue;
            }
            let (scatter, scope) = (&self.sound_of(key).scatter[usize::from(index)], &self.state.sounds[key].scope);
            let level = scatter.register.map_or(127.0, |index| {
                let value =
                    self.state.read_register(self.cell_of(Asset { bank: scope.bank, index }, Owner::Sound(key)));
                let curve = scatter.curve.map(|curve| &self.banks.get(scope.bank).curves[curve as usize]);
                curve.map_or(value.into(), |curve| curve.at(value.into()))
            });
            let density = if scope.held { 0.0 } else { (scatter.density * level / 127.0).clamp(0.0, DENSEST) };
            self.state.scatterers[at].speed = (f64::from(density) / f64::from(self.state.rate) * MEAN_GAP) as u64;
        }
    }
}
