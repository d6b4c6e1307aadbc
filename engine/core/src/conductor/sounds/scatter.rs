//! When and where sounds scatter their one-shots. These come as a Poisson process, whose rate may change at any time.

use super::Sounds;
use super::instance::Request;
use crate::conductor::banks::Asset;
use crate::conductor::cause::Cause;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::SoundId;
use crate::conductor::space::Space;
use crate::conductor::store::{Bounded, sort_by_key};
use crate::conductor::tree::Tree;
use dalsegno_format::event::Resource;
use dalsegno_format::save::{Id, Purpose, Record, Save};

/// The mean distance from one one-shot to the next. It is counted in integers, so it does not matter how often.
const MEAN_GAP: f64 = (1_u64 << 48) as f64;
/// One-shots a second from one scatterer, at most.
const DENSEST: f32 = 200.0;

/// One entry of one sound's `scatter`.
#[derive(Clone, Copy, Debug)]
struct Scatterer {
    sound: SoundId,
    index: u8,
    left: u64,
    /// How much of `left` passes in a frame.
    speed: u64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Scatterers(Bounded<Scatterer>);

fn draw_gap(cx: &mut Context, sound: SoundId) -> u64 {
    let fraction = cx.random.deck(Purpose::Scatter, cx.tree[sound].name).fraction();
    (-libm::log(1.0 - fraction) * MEAN_GAP) as u64 + 1
}

fn is_scattering(tree: &Tree, sound: SoundId) -> bool {
    tree.has(sound.into()) && !tree[sound].is_over()
}

impl Scatterers {
    pub fn new(limit: usize) -> Self {
        Self(Bounded::new(limit))
    }

    /// A sound that is `restored` has drawn its gaps before.
    pub fn begin(&mut self, cx: &mut Context, sounds: &Sounds, sound: SoundId, restored: bool) {
        for index in 0..sounds.sound(cx.banks, sound).scatter.len() as u8 {
            let left = if restored { MEAN_GAP as u64 } else { draw_gap(cx, sound) };
            if !self.0.push(Scatterer { sound, index, left, speed: 0 }) {
                cx.report_full(Resource::ScatteredSounds, sound, Cause::NONE);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn elapse(&mut self, frames: u64) {
        self.0.iter_mut().for_each(|it| it.left = it.left.saturating_sub(it.speed.saturating_mul(frames)));
    }

    pub fn frames_to_next(&self) -> Option<u64> {
        self.0.iter().filter(|it| it.speed > 0).map(|it| it.left.div_ceil(it.speed)).min()
    }

    /// If the scatterer at `at` has a one-shot due: the sound that scatters it, what to play, and where.
    pub fn take_due(
        &mut self,
        cx: &mut Context,
        sounds: &Sounds,
        space: &Space,
        at: usize,
    ) -> Option<(SoundId, Asset, Request)> {
        let it = Some(&mut self.0[at]).filter(|it| it.left == 0 && is_scattering(cx.tree, it.sound))?;
        it.left = draw_gap(cx, it.sound);
        let (scatter, scope) = (&sounds.sound(cx.banks, it.sound).scatter[usize::from(it.index)], &cx.tree[it.sound]);
        let centre = space.centre_for(scope.emitter, sounds[it.sound].offset);
        let offset = scatter.distance.map(|distance| {
            let deck = cx.random.deck(Purpose::Scatter, scope.name);
            let radius = deck.within(distance);
            let (sine, cosine) = libm::sincosf(deck.within([0.0, std::f32::consts::TAU]));
            [centre[0] + radius * sine, centre[1], centre[2] + radius * cosine]
        });
        Some((it.sound, Asset { bank: scope.bank, index: scatter.sound }, Request { offset, ..Request::default() }))
    }

    pub fn drop_ended(&mut self, tree: &Tree) {
        self.0.retain(|it| is_scattering(tree, it.sound));
    }

    /// Sets each one's speed for the frames to come. `read` gives a register as a sound sees it.
    pub fn plan(&mut self, cx: ContextRef, sounds: &Sounds, read: impl Fn(Asset, SoundId) -> f32) {
        self.drop_ended(cx.tree);
        for it in self.0.iter_mut() {
            let (scatter, scope) =
                (&sounds.sound(cx.banks, it.sound).scatter[usize::from(it.index)], &cx.tree[it.sound]);
            let in_bank = |index| Asset { bank: scope.bank, index };
            let level = scatter.register.map_or(127.0, |register| {
                let value = read(in_bank(register), it.sound);
                scatter.curve.map_or(value, |curve| cx.banks.curve(in_bank(curve)).at(value))
            });
            let density = if scope.suspended { 0.0 } else { (scatter.density * level / 127.0).clamp(0.0, DENSEST) };
            it.speed = (f64::from(density) / f64::from(cx.clock.rate) * MEAN_GAP) as u64;
        }
    }

    pub fn capture(&self, save: &mut Save, id: SoundId, of: Id) {
        for &Scatterer { sound: _, index, left, speed: _ } in self.0.iter().filter(|it| it.sound == id) {
            save.push(&Record::Scatter { of, index, left });
        }
    }

    /// A save lists them by family, and they go by age.
    pub fn end_restore(&mut self, tree: &Tree) {
        sort_by_key(&mut self.0, |it| tree[it.sound].serial);
    }

    pub fn restore(&mut self, sound: SoundId, index: u8, left: u64) {
        self.0.iter_mut().filter(|it| it.sound == sound && it.index == index).for_each(|it| it.left = left);
    }
}
