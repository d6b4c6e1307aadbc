//! Sound effects and ambience.

use std::collections::HashSet;

use dalsegno_format::bank::{
    Cone, Contents, Curve, Distance, Duration, Index, Layer, MAX_CHOICES, MAX_SCATTER, MAX_SOUND_SENDS, Occlusion,
    Pick, Repeat, Rolloff, Scatter, Sound,
};
use dalsegno_lang::{Owner, Program};
use dalsegno_media::audio;

use super::files::Found;
use super::messages::Messages;
use super::names::Kind;
use super::request::LoopUse;
use super::resolver::Resolver;
use super::samples::Samples;
use super::{mix, routing, tuning};
use crate::project::keys;
use crate::project::value::{At, Several, Spread, Table, Text};

const NEEDS_REGISTER: &str = "a `curve` needs a `register` to read";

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
        let owner = Owner::Sound(contents.sounds.len() as Index);
        let mut program = resolver.program(owner, &written.script, &written.commands);
        program.files.extend(written.tail.iter().map(|tail| resolver.commands.for_tail(tail)));
        programs.extend((!program.files.is_empty()).then_some(program));
        let sound = build_sound(resolver, samples, contents, name, written);
        contents.sounds.push(sound);
    }
    if let Some(cycle) = cycle_among(&contents.sounds) {
        let path: Vec<_> = cycle.iter().map(|&index| sounds[index].0.as_str()).collect();
        resolver
            .messages
            .error(&sounds[cycle[0]].0.span, format!("the sound `{}` plays itself: {}", path[0], path.join(" -> ")));
        return;
    }
    for tail in sounds.iter().filter_map(|(_, written)| written.tail.as_ref()) {
        if let Some(why) = why_no_tail(&contents.sounds, resolver.index(Kind::Sound, tail)) {
            resolver.messages.error(&tail.span, format!("`{}` {why}, so it cannot be a tail", tail.value));
        }
    }
}

/// Call once the samples' lengths are known.
pub(super) fn warn_of_late_offsets(messages: &mut Messages, contents: &Contents, written: &Table<keys::Sound>) {
    for (sound, (name, _)) in contents.sounds.iter().zip(written.iter()).filter(|it| it.0.repeat == Repeat::Once) {
        let mut samples = sound.samples.iter().map(|(index, _)| &contents.samples[*index as usize]);
        if let Some(sample) = samples.find(|sample| sound.offset[1] > 0.0 && sample.seconds() <= sound.offset[1].into())
        {
            let text = format!("`offset` is in seconds, and can lie past the end of `{}`", sample.name);
            messages.warn(&messages.document.written["sounds"][name.as_str()]["offset"].span, text);
        }
    }
}

/// Why its keys, or those of its layers, would have the engine stop it along with the sound whose tail it is.
fn why_no_tail(sounds: &[Sound], index: Index) -> Option<&'static str> {
    let (mut waiting, mut seen) = (vec![index], HashSet::new());
    while let Some(index) = waiting.pop() {
        match sounds.get(index as usize).filter(|_| seen.insert(index)) {
            Some(sound) if !sound.layers.is_empty() => return Some("has layers that follow a register"),
            Some(sound) if !sound.samples.is_empty() && sound.repeat != Repeat::Once => return Some("never ends"),
            Some(sound) if !sound.samples.is_empty() => {}
            Some(sound) if !sound.scatter.is_empty() => return Some("never ends"),
            Some(sound) => waiting.extend(sound.inner_sounds()),
            None => {}
        }
    }
    None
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
    let (mut layers, fixed_layers) = build_layers(resolver, contents, name, &sound.layers);
    layers.extend(sound.blend.iter().flat_map(|blend| blend_layers(resolver, contents, name, blend)));
    let (files, weights) = choices(resolver, name, sound);
    let wanted: Vec<_> = files.iter().map(|file| want_sample(samples, file, sound)).collect();
    let [fade_in, fade_out] = [&sound.fade_in, &sound.fade_out].map(|fade| resolver.duration(fade.as_ref()?));
    Sound {
        name: name.as_str().into(),
        tuning: sound.tune.as_ref().map(|tune| tuning::tuning(resolver, samples, tune, files.iter().zip(&wanted))),
        samples: wanted.into_iter().zip(weights).collect(),
        fade_in,
        // With a fade of its own, not even the game's touches its tail.
        fade_out: fade_out.or(sound.tail.as_ref().map(|_| Duration::from_seconds(0.0))),
        offset: sound.offset.ends(),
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
        fixed_layers,
        scatter: sound.scatter.iter().map(|scatter| build_scatter(resolver, scatter)).collect(),
    }
}

fn want_sample(samples: &mut Samples, file: &Found, sound: &keys::Sound) -> Index {
    let looping = if sound.r#loop { LoopUse::OwnOrWhole } else { LoopUse::Never };
    let (mut recipe, [low, high]) = (samples.storage.recipe(&file.name, looping, false), sound.offset.ends());
    // A stream keeps a head where it is always entered, so that it sounds at once.
    if low == high && low > 0.0 && matches!(recipe.codec, keys::Codec::Stream | keys::Codec::Vorbis) {
        recipe.entries.push((f64::from(low) * 1e6) as u64);
    }
    samples.want_file_as(file.clone(), recipe)
}

/// The files, and the weight of each.
fn choices(resolver: &mut Resolver, name: &Text, sound: &keys::Sound) -> (Vec<Found>, Vec<f32>) {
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
    (groups.concat(), weights)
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

/// Those that follow a register, and the rest.
fn build_layers(
    resolver: &mut Resolver,
    contents: &mut Contents,
    owner: &Text,
    written: &Several<keys::NameOrLayer>,
) -> (Vec<Layer>, Vec<Index>) {
    let (mut following, mut fixed) = (Vec::new(), Vec::new());
    for At { value, span } in written.iter() {
        match value {
            keys::NameOrLayer::Name(name) => {
                fixed.push(resolver.index(Kind::Sound, &At { value: name.clone(), span: span.clone() }));
            }
            keys::NameOrLayer::Layer(keys::Layer { sound, register: None, curve }) => {
                curve.iter().for_each(|curve| resolver.messages.error(&curve.span, NEEDS_REGISTER));
                fixed.push(resolver.index(Kind::Sound, sound));
            }
            keys::NameOrLayer::Layer(keys::Layer { sound, register: Some(register), curve }) => {
                let curve = resolver.optional_index(Kind::Curve, curve);
                following.push(Layer {
                    sound: resolver.index(Kind::Sound, sound),
                    register: resolver.index(Kind::Register, register),
                    curve: curve.unwrap_or_else(|| own_curve(contents, owner, vec![[0.0, 0.0], [127.0, 127.0]])),
                });
            }
        }
    }
    (following, fixed)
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
        resolver.messages.error(&curve.span, NEEDS_REGISTER);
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
    let children =
        |index: usize| sounds[index].inner_sounds().map(|child| child as usize).filter(|&child| child < sounds.len());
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
