//! Sound effects and ambience.

use std::collections::HashSet;

use dalsegno_format::bank::{
    Cone, Contents, Curve, Distance, Index, Layer, MAX_CHOICES, MAX_SCATTER, MAX_SOUND_SENDS, Occlusion, Pick, Repeat,
    Rolloff, Scatter, Sound,
};
use dalsegno_lang::{Owner, Program};
use dalsegno_media::audio;

use super::names::Kind;
use super::request::LoopUse;
use super::resolver::Resolver;
use super::samples::Samples;
use super::{mix, routing};
use crate::project::keys;
use crate::project::value::{At, Spread, Table, Text};

pub(super) fn add_sounds(
    resolver: &mut Resolver,
    samples: &mut Samples,
    contents: &mut Contents,
    programs: &mut Vec<Program>,
    sounds: &Table<keys::Sound>,
    lines: &HashSet<Index>,
) {
    for (name, written) in sounds.iter() {
        if written.is_empty() && !lines.contains(&(contents.sounds.len() as Index)) {
            resolver.messages.warn(
                &name.span,
                format!("the sound `{}` has no `samples` or `script`, so it plays nothing", name.value),
            );
        }
        if !written.script.is_empty() {
            let program = resolver.program(Owner::Sound(contents.sounds.len() as Index), &written.script);
            programs.push(program);
        }
        let sound = build_sound(resolver, samples, contents, name, written);
        contents.sounds.push(sound);
    }
    if let Some(cycle) = cycle_among(&contents.sounds) {
        let path: Vec<_> = cycle.iter().map(|&index| sounds[index].0.as_str()).collect();
        resolver
            .messages
            .error(&sounds[cycle[0]].0.span, format!("the sound `{}` plays itself: {}", path[0], path.join(" -> ")));
    }
}

pub(super) fn build_sound(
    resolver: &mut Resolver,
    samples: &mut Samples,
    contents: &mut Contents,
    name: &Text,
    sound: &keys::Sound,
) -> Sound {
    if sound.r#loop && sound.chain {
        resolver.messages.error(&name.span, format!("the sound `{}` can `loop` or `chain`, but not both", name.value));
    }
    if let Some(extra) = sound.scatter.get(MAX_SCATTER) {
        resolver.messages.error(&extra.span, format!("one sound can scatter {MAX_SCATTER} others at most"));
    }
    let mut layers: Vec<_> = sound.layers.iter().map(|layer| build_layer(resolver, contents, name, layer)).collect();
    layers.extend(sound.blend.iter().flat_map(|blend| blend_layers(resolver, contents, name, blend)));
    Sound {
        name: name.as_str().into(),
        samples: choices(resolver, samples, name, sound),
        pick: match sound.pick {
            keys::Pick::Random => Pick::Random,
            keys::Pick::NoRepeat => Pick::NoRepeat,
            keys::Pick::InOrder => Pick::InOrder,
        },
        repeat: match (sound.r#loop, sound.chain) {
            (true, _) => Repeat::Loop,
            (_, true) => Repeat::Chain,
            _ => Repeat::Once,
        },
        polyphony: sound.polyphony,
        limit: mix::limit(sound.limit),
        cooldown: sound.cooldown,
        priority: sound.priority,
        gain: sound.gain.ends(),
        pitch: sound.pitch.ends(),
        pan: sound.pan.ends(),
        bus: resolver.optional_index(Kind::Bus, &sound.bus),
        sends: routing::sends(resolver, &sound.sends, MAX_SOUND_SENDS),
        script: None,
        distance: build_distance(resolver, &sound.distance, sound.doppler),
        cone: sound.cone.as_ref().map(|cone| build_cone(resolver, cone)),
        spread: sound.spread,
        occlusion: sound.occlusion.map(|keys::Occlusion { gain, lowpass, sends }| Occlusion { gain, lowpass, sends }),
        layers,
        scatter: sound.scatter.iter().map(|scatter| build_scatter(resolver, scatter)).collect(),
    }
}

fn choices(resolver: &mut Resolver, samples: &mut Samples, name: &Text, sound: &keys::Sound) -> Vec<(Index, f32)> {
    let looping = if sound.r#loop { LoopUse::OwnOrWhole } else { LoopUse::Never };
    let groups: Vec<_> = sound.samples.iter().map(|written| resolver.expand(written, audio::EXTENSIONS)).collect();
    let count = groups.iter().map(Vec::len).sum::<usize>();
    if count > MAX_CHOICES {
        resolver.messages.error(&name.span, format!("a sound has {MAX_CHOICES} samples at most, and this has {count}"));
    }
    let weights = match &sound.weights {
        Some(weights) if weights.len() == groups.len() => {
            groups.iter().zip(weights.iter()).flat_map(|(files, &weight)| vec![weight; files.len()]).collect()
        }
        Some(weights) if weights.len() == count || groups.iter().any(Vec::is_empty) => weights.value.clone(),
        Some(weights) => {
            resolver.messages.error(&weights.span, format!("there are {} weights for {count} samples", weights.len()));
            Vec::new()
        }
        None => vec![1.0; count],
    };
    groups.into_iter().flatten().map(|file| samples.want_file(file, looping.clone())).zip(weights).collect()
}

fn build_distance(resolver: &mut Resolver, written: &At<keys::Distance>, doppler: f32) -> Distance {
    let keys::Distance { near, far, lowpass, sends, .. } = written.value;
    if near >= far {
        resolver.messages.error(&written.span, format!("`far` ({far}) must lie beyond `near` ({near})"));
    }
    let rolloff = match (resolver.optional_index(Kind::Curve, &written.curve), written.rolloff) {
        (Some(curve), _) => Rolloff::Curve(curve),
        (None, keys::Rolloff::Inverse) => Rolloff::Inverse,
        (None, keys::Rolloff::Linear) => Rolloff::Linear,
    };
    let reverb = match written.reverb {
        Some(Spread::Between(ends)) => ends,
        Some(Spread::Fixed(at_far)) => [0.0, at_far],
        None => [0.0; 2],
    };
    Distance { near, far, rolloff, doppler, lowpass, reverb, sends }
}

fn build_cone(resolver: &mut Resolver, written: &At<keys::Cone>) -> Cone {
    let keys::Cone { inner, outer, gain, lowpass } = written.value;
    if inner > outer {
        resolver.messages.error(&written.span, format!("`outer` ({outer}) must be no less than `inner` ({inner})"));
    }
    Cone { inner, outer, gain, lowpass }
}

fn build_layer(resolver: &mut Resolver, contents: &mut Contents, owner: &Text, layer: &keys::Layer) -> Layer {
    let curve = resolver.optional_index(Kind::Curve, &layer.curve);
    Layer {
        sound: resolver.index(Kind::Sound, &layer.sound),
        register: resolver.index(Kind::Register, &layer.register),
        curve: curve.unwrap_or_else(|| own_curve(contents, owner, vec![[0.0, 0.0], [127.0, 127.0]])),
    }
}

/// Each sound's power falls to nothing at its neighbours' values, so the powers always add up to the whole.
fn blend_layers(resolver: &mut Resolver, contents: &mut Contents, owner: &Text, blend: &At<keys::Blend>) -> Vec<Layer> {
    let register = resolver.index(Kind::Register, &blend.register);
    let mut stops: Vec<_> = blend.sounds.iter().map(|(sound, value)| (value.0, sound)).collect();
    stops.sort_by_key(|(value, _)| *value);
    if let Some([(value, a), (_, b)]) = stops.array_windows().find(|[a, b]| a.0 == b.0) {
        resolver.messages.error(&b.span, format!("`{}` and `{}` both stand at {value}", a.value, b.value));
    }
    let layer = |(own, (_, sound)): (usize, &(u8, &Text))| {
        let near = own.saturating_sub(1)..stops.len().min(own + 2);
        let points = near.map(|stop| [stops[stop].0.into(), if stop == own { 127.0 } else { 0.0 }]).collect();
        Layer { sound: resolver.index(Kind::Sound, sound), register, curve: own_curve(contents, owner, points) }
    };
    stops.iter().enumerate().map(layer).collect()
}

fn own_curve(contents: &mut Contents, owner: &Text, points: Vec<[f32; 2]>) -> Index {
    let index = contents.curves.len() as Index;
    contents.curves.push(Curve { name: format!("{} #{index}", owner.value).into(), points });
    index
}

fn build_scatter(resolver: &mut Resolver, scatter: &At<keys::Scatter>) -> Scatter {
    if let (Some(curve), None) = (&scatter.curve, &scatter.register) {
        resolver.messages.error(&curve.span, "a `curve` needs a `register` to read");
    }
    Scatter {
        sound: resolver.index(Kind::Sound, &scatter.sound),
        density: scatter.density,
        register: resolver.optional_index(Kind::Register, &scatter.register),
        curve: resolver.optional_index(Kind::Curve, &scatter.curve),
        distance: scatter.distance.map(|distance| distance.ends()),
    }
}

/// A way from a sound back to itself through layers and scattered one-shots, which would multiply without end.
fn cycle_among(sounds: &[Sound]) -> Option<Vec<usize>> {
    let children = |index: usize| {
        let Sound { layers, scatter, .. } = &sounds[index];
        let all = layers.iter().map(|layer| layer.sound).chain(scatter.iter().map(|scatter| scatter.sound));
        all.map(|child| child as usize).filter(|&child| child < sounds.len())
    };
    let (mut entered, mut left) = (vec![false; sounds.len()], vec![false; sounds.len()]);
    for start in 0..sounds.len() {
        let mut path = vec![(start, children(start))];
        while let Some((parent, rest)) = path.last_mut() {
            entered[*parent] = true;
            match rest.find(|&child| !left[child]) {
                Some(child) if entered[child] => {
                    let way = path.iter().map(|(sound, _)| *sound).skip_while(|&sound| sound != child);
                    return Some(way.chain([child]).collect());
                }
                Some(child) => path.push((child, children(child))),
                None => {
                    left[*parent] = true;
                    path.pop();
                }
            }
        }
    }
    None
}
