//! How a sound is heard: its place, its emitter's surroundings, and the keys that it has or inherits.

use super::instance::Instance;
use crate::conductor::banks::Asset;
use crate::conductor::context::ContextRef;
use crate::conductor::ids::{OfSound, ScopeId, SoundId};
use crate::conductor::params::{combine, decibels_to_gain};
use crate::conductor::space::{Sounding, Space, Vector, add, closing_to, minus, scaled, tame};
use crate::conductor::store::Column;
use crate::conductor::tree::Tree;
use crate::link::SCENE;
use crate::voice::{Steering, Voice};
use dalsegno_format::bank::{Distance, Sound};
use dalsegno_format::run::{Bearing, Sends};
use dalsegno_format::save::{Body, Flight};

type All = Column<OfSound, Instance>;

/// All that a sound's voice is told.
pub struct Hearing {
    pub steering: Steering,
    /// Two of the factors in its gain.
    pub distance: f32,
    pub occlusion: f32,
    bearing: Option<Bearing>,
    reverb: f32,
    sends: Sends,
}

/// Where a script's `move` has taken a sound, and how fast.
pub fn body_in(Flight { from, to, seconds, progress }: Flight) -> Body {
    match progress < 1.0 && seconds > 0.0 {
        true => Body {
            position: add(from, scaled(minus(to, from), progress)),
            velocity: tame(scaled(minus(to, from), 1.0 / seconds)),
        },
        false => Body { position: to, velocity: [0.0; 3] },
    }
}

/// A sound and those above it.
fn lineage<'a>(all: &'a All, tree: &'a Tree, id: SoundId) -> impl Iterator<Item = &'a Instance> {
    tree.lineage(id.into()).filter_map(ScopeId::sound).map(|id| &all[id])
}

/// With whether that is from the listener's head, as it is for a sound that only scripts have placed.
pub fn place_of(all: &All, tree: &Tree, space: &Space, id: SoundId) -> Option<(Body, bool)> {
    let mut place = space.place_of(tree[id].emitter, all[id].offset).map(|body| (body, false));
    for moved in lineage(all, tree, id).take_while(|_| SCENE).filter_map(|it| it.flight).map(body_in) {
        let (body, _) = place.get_or_insert((Body::default(), true));
        *body =
            Body { position: tame(add(body.position, moved.position)), velocity: add(body.velocity, moved.velocity) };
    }
    place
}

/// The same in the world.
pub fn position_of(all: &All, tree: &Tree, space: &Space, id: SoundId) -> Option<Vector> {
    let (Body { position, .. }, follows_head) = place_of(all, tree, space, id)?;
    Some(if follows_head { space.beside_listener(position) } else { position })
}

impl Hearing {
    pub fn of(all: &All, cx: ContextRef, space: &Space, id: SoundId) -> Self {
        // A layer or a line that says nothing of something is heard as the sound that plays it is.
        let (own, is_root) = ((all[id].sound, cx.banks.sound(all[id].sound)), cx.tree[id].parent.is_none());
        let nearest = |has: fn(&Sound) -> bool| -> (Asset, &Sound) {
            let mut sounds = lineage(all, cx.tree, id).map(|it| (it.sound, cx.banks.sound(it.sound)));
            if is_root { own } else { sounds.find(|(_, sound)| has(sound)).unwrap_or(own) }
        };
        let around = cx.tree[id].emitter.filter(|_| SCENE).map(|emitter| &space.emitters[emitter].surroundings);
        let mut it = Self {
            steering: cx.tree.steering(id.into()),
            distance: 1.0,
            occlusion: 1.0,
            bearing: None,
            reverb: 0.0,
            sends: Sends::NONE,
        };
        let mut sent = 0.0;
        if let Some((body, follows_head)) = place_of(all, cx.tree, space, id) {
            let (asset, sound) = nearest(|it| it.distance != Distance::default());
            let drafted = (!cx.banks.drafts.is_empty()).then(|| cx.banks.drafts.distance(sound));
            let distance = drafted.as_ref().unwrap_or(&sound.distance);
            let forward = around.and_then(|it| it.forward);
            let cone = forward.and_then(|forward| Some((forward, nearest(|it| it.cone.is_some()).1.cone?)));
            let (spread, bank) = (nearest(|it| it.spread > 0.0).1.spread, cx.banks.get(asset.bank));
            let heard = space.hear(&Sounding { body, follows_head, cone, spread, distance, bank });
            (it.steering, it.bearing) = (combine(it.steering, heard.steering), Some(heard.bearing));
            (it.distance, it.reverb, sent) = (heard.steering.gain, heard.reverb, heard.sends);
        }
        if let Some(amount) = around.map(|it| it.occlusion[0]).filter(|amount| *amount > 0.0) {
            let wall = nearest(|it| it.occlusion.is_some()).1.occlusion.unwrap_or_default();
            let (gain, lowpass) = (decibels_to_gain(wall.gain * amount), closing_to(wall.lowpass, amount));
            it.steering = combine(it.steering, Steering { gain, lowpass, ..Steering::default() });
            it.occlusion = gain;
            // A send is taken after the gain, so it has that given back.
            let change = (wall.sends - wall.gain) * amount;
            (it.reverb, sent) = (it.reverb * decibels_to_gain(change), sent + change);
        }
        let (of_emitter, (asset, sound)) = (around.map_or(&[][..], |it| &it.sends), nearest(|it| !it.sends.is_empty()));
        let own = sound.sends.iter().map(|&(bus, level)| (cx.banks.bus_slot(asset.bank, bus), level));
        let own = own.filter(|(bus, _)| of_emitter.iter().all(|other| other.0 != *bus));
        for (at, (bus, level)) in of_emitter.iter().copied().chain(own).take(Sends::MOST).enumerate() {
            (it.sends.buses[at], it.sends.levels[at]) = (bus, decibels_to_gain(level + sent));
        }
        it
    }

    /// Tells a voice all but the steering.
    pub fn route(&self, voice: &mut Voice) {
        voice.route(self.bearing, self.reverb, self.sends);
    }
}
