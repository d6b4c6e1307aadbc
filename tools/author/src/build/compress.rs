//! The slow codecs, ADPCM and Vorbis, whose results are kept on disk.

use std::hash::Hash;

use dalsegno_media::audio::Audio;
use dalsegno_media::ps1;
use dalsegno_media::vorbis::{self, Correction, Packets};
use serde::{Deserialize, Serialize};

use super::disk_cache::{self, DiskCache};
use super::original::{Facts, Original};
use super::request::Recipe;
use crate::Message;
use crate::project::keys;

/// An Ogg file is encoded again only for a quality of its own that brings it under this share of its size.
const WORTH_THE_LOSS: f64 = 0.75;

#[derive(Serialize, Deserialize)]
pub(super) enum Form {
    /// The audio is so short that Vorbis would be no smaller.
    Pcm,
    Adpcm {
        checkpoints: Vec<[i16; 2]>,
        at_loop: [[i16; 2]; 2],
    },
    /// With no corrections if it is the file's own.
    Vorbis(Packets, Vec<Correction>),
}

pub(super) struct Compressed {
    pub facts: Facts,
    pub form: Form,
    /// Those of `form`, unless that is Vorbis and holds its own.
    pub bytes: Vec<u8>,
}

pub(super) fn compress(original: &Original, cache: &DiskCache) -> Result<Compressed, Message> {
    let recipe = &original.request.recipe;
    let mut key = disk_cache::key();
    original.identify(&mut key)?;
    Recipe { stream: None, entries: Vec::new(), ..recipe.clone() }.hash(&mut key);
    let ((facts, mut form), mut bytes) = match cache.get(key.digest128()) {
        Some(known) => known,
        None => {
            let (value, bytes) = encode(original)?;
            cache.put(key.digest128(), &value, &bytes);
            (value, bytes)
        }
    };
    if let Form::Vorbis(packets, corrections) = &mut form {
        packets.bytes = std::mem::take(&mut bytes);
        // These are kept apart, so that moving a label does not encode a stem again.
        if !recipe.entries.is_empty() && !corrections.is_empty() {
            recipe.entries.hash(&mut key);
            if let Some((known, _)) = cache.get(key.digest128()) {
                *corrections = known;
            } else {
                *corrections = correct(original, &original.prepare()?.0, packets, &recipe.entries_at(facts.rate))?;
                cache.put(key.digest128(), corrections, &[]);
            }
        }
    }
    Ok(Compressed { facts, form, bytes })
}

fn encode(original: &Original) -> Result<((Facts, Form), Vec<u8>), Message> {
    let (recipe, (audio, mut facts)) = (&original.request.recipe, original.prepare()?);
    if recipe.codec == keys::Codec::Adpcm {
        let options = ps1::Options { effort: recipe.effort, rate: recipe.rate.map(Into::into), ..Default::default() };
        let ps1::Packed { rate, frames, looped, history, bytes, .. } = ps1::pack(&audio, &options);
        (facts.rate, facts.frames, facts.looped) = (rate, frames, looped);
        return Ok(((facts, Form::Adpcm { checkpoints: history.checkpoints, at_loop: history.at_loop }), bytes));
    }
    let fresh = || Packets::encode(&audio, recipe.quality as f32 / 100.0).map_err(|fault| original.error(fault));
    let (mut packets, is_kept) = match Packets::keep(&original.bytes, &audio, facts.peak) {
        Some(kept) if recipe.has_own_quality => match fresh()? {
            fresh if (fresh.bytes.len() as f64) < WORTH_THE_LOSS * kept.bytes.len() as f64 => (fresh, false),
            _ => (kept, true),
        },
        Some(kept) => (kept, true),
        None => (fresh()?, false),
    };
    let corrections = if is_kept { Vec::new() } else { correct(original, &audio, &packets, &[])? };
    let bytes = std::mem::take(&mut packets.bytes);
    if bytes.len() + postcard::to_stdvec(&corrections).map_or(0, |it| it.len()) >= facts.sample().bytes.end as usize {
        return Ok(((facts, Form::Pcm), pcm16(&audio)));
    }
    Ok(((facts, Form::Vorbis(packets, corrections)), bytes))
}

fn correct(original: &Original, audio: &Audio, packets: &Packets, entries: &[u32]) -> Result<Vec<Correction>, Message> {
    let corrections = vorbis::corrections(audio, packets, entries);
    corrections.ok_or_else(|| original.error("the Vorbis that was made of it cannot be decoded"))
}

pub(super) fn pcm16(audio: &Audio) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(2 * audio.frames() * audio.channels.len());
    for channel in &audio.channels {
        bytes.extend(channel.iter().flat_map(|&sample| dalsegno_media::audio::to_i16(sample).to_le_bytes()));
    }
    bytes
}
