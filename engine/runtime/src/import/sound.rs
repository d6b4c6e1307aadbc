//! The bank of one sound.

use std::sync::Arc;

use dalsegno_format::bank::{Bank, Codec, Contents, Kind, Repeat, Rolloff, Sample, Sound};

use super::clip::Clip;
use super::contents::{asked_bus, find, mention_bus, unusable};
use super::options::Options;
use crate::error::{Error, ErrorKind, Result};

pub(super) fn build(contents: Contents, clip: Clip, options: Options, banks: &[Arc<Bank>]) -> Result<Bank> {
    let (Clip { rate, channels, looped, bytes }, name) = (clip, contents.about.name.text().to_owned());
    let frames = (bytes.len() / 2 / usize::from(channels.max(1))) as u32;
    if frames == 0 || looped.as_ref().is_some_and(|it| it.is_empty() || it.end > frames) {
        let fault = if frames == 0 { "there is no audio" } else { "its loop points lie outside it" };
        return Err(Error::new(ErrorKind::Argument, format!("{name}: {fault}")));
    }
    let sample = Sample { name, rate, channels, frames, looped, codec: Codec::Pcm16, bytes: 0..bytes.len() as u64 };
    Bank::new(with_sound(contents, sample, options, banks), bytes).map_err(unusable)
}

pub(super) fn feed(contents: Contents, format: &Clip, options: Options, banks: &[Arc<Bank>]) -> Result<Bank> {
    let (&Clip { rate, channels, .. }, name) = (format, contents.about.name.text().to_owned());
    let sample = Sample { name, rate, channels, frames: 0, looped: None, codec: Codec::Pcm16, bytes: 0..0 };
    let mut contents = with_sound(contents, sample, options, banks);
    // Its frames are played once, so it has one voice, at the pitch that it was given at.
    let sound = &mut contents.sounds[0];
    (sound.repeat, sound.polyphony, sound.pitch) = (Repeat::Loop, 1, [0.0; 2]);
    Bank::new(contents, Vec::new()).map(Bank::into_feeds).map_err(unusable)
}

fn with_sound(mut contents: Contents, sample: Sample, options: Options, banks: &[Arc<Bank>]) -> Contents {
    let name = contents.about.name.clone();
    let model = find(banks, Kind::Sound, options.like.unwrap_or(name.id()));
    let like = model.map(|(bank, index)| settings_of(&mut contents, bank, &bank.sounds[index])).unwrap_or_default();
    let bus = asked_bus(&mut contents, options.bus, banks).or(like.bus);
    let repeat = options.looping.map_or(like.repeat, |looping| if looping { Repeat::Loop } else { Repeat::Once });
    contents.sounds.push(Sound { name, samples: vec![(0, 1.0)], bus, repeat, ..like });
    contents.samples.push(sample);
    contents
}

/// What an import takes from the sound that it is like, with the indices of `contents`.
fn settings_of(contents: &mut Contents, bank: &Bank, sound: &Sound) -> Sound {
    let mut distance = sound.distance.clone();
    if let Rolloff::Curve(curve) = &mut distance.rolloff {
        contents.curves.push(bank.curves[std::mem::replace(curve, contents.curves.len() as u32) as usize].clone());
    }
    let mut bus = |index: u32| mention_bus(contents, &bank.buses[index as usize].name);
    let Sound { repeat, polyphony, limit, cooldown, priority, gain, pitch, pan, fade_in, fade_out, .. } = *sound;
    Sound {
        repeat,
        polyphony,
        limit,
        cooldown,
        priority,
        gain,
        pitch,
        pan,
        fade_in,
        fade_out,
        distance,
        bus: sound.bus.map(&mut bus),
        sends: sound.sends.iter().map(|&(to, level)| (bus(to), level)).collect(),
        ..Sound::default()
    }
}
