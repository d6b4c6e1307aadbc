//! One piece of audio, from its file to the bytes that a bank stores.

use dalsegno_format::bank::{AdpcmHistory, Codec, Packed, Sample};
use dalsegno_format::name::Name;
use dalsegno_media::stream;
use dalsegno_media::vorbis::{self, Correction, Packets};

use super::compress::{Compressed, Form, compress, pcm16};
use super::disk_cache::DiskCache;
use super::original::{Facts, Original};
use super::request::Request;
use crate::Message;
use crate::project::keys;

/// Vorbis that is longer streams, unless the project says otherwise.
const DECODED_SECONDS: f64 = 10.0;

pub(super) struct Encoded {
    pub audio: Stored,
    pub source_frames: usize,
    pub source_rate: f64,
    pub root: Option<f64>,
    pub has_inner_loop: bool,
    /// The dB by which it was turned down to fit 16 bits.
    pub lowered: f32,
    /// In order, each with its frame as it is stored.
    pub markers: Vec<(u32, Name)>,
    pub warnings: Vec<Message>,
}

/// Audio as the only sample of a bank: its places count from the start of what is here.
#[derive(PartialEq)]
pub(super) struct Stored {
    /// With no name.
    pub sample: Sample,
    pub resident: Vec<u8>,
    pub streamed: Vec<u8>,
    /// What is decoded from `streamed` at load. If there is any, it stands in place of `resident`.
    pub packed: Vec<Packed>,
    /// Vorbis's, if any is packed.
    pub headers: Vec<u8>,
}

impl Stored {
    fn plain(sample: Sample, resident: Vec<u8>, streamed: Vec<u8>) -> Self {
        Self { sample, resident, streamed, packed: Vec::new(), headers: Vec::new() }
    }

    fn resident(facts: &Facts, codec: Codec, bytes: Vec<u8>) -> Self {
        Self::plain(Sample { codec, bytes: 0..bytes.len() as u64, ..facts.sample() }, bytes, Vec::new())
    }

    /// With `entries` it is a stream.
    fn vorbis(facts: &Facts, packets: Packets, corrections: &[Correction], entries: Option<&[u32]>) -> Option<Self> {
        let mut sample = facts.sample();
        let packed = match entries {
            Some(entries) => stream::pack_vorbis(&mut sample, &packets, corrections, entries)?,
            None => vec![vorbis::packed(&packets, corrections, facts.channels, 0..facts.frames as usize)?],
        };
        Some(Self { sample, resident: Vec::new(), streamed: packets.bytes, packed, headers: packets.headers })
    }
}

pub(super) fn encode(request: &Request, cache: &DiskCache) -> Result<Encoded, Message> {
    let (recipe, original) = (&request.recipe, Original::read(request)?);
    let (audio, facts) = match recipe.codec {
        keys::Codec::Pcm => {
            original.prepare().map(|(audio, facts)| (Stored::resident(&facts, Codec::Pcm16, pcm16(&audio)), facts))?
        }
        keys::Codec::Stream => streamed(&original)?,
        keys::Codec::Adpcm | keys::Codec::Vorbis => compressed(&original, cache)?,
    };
    let Facts { source_frames, source_rate, root, peak, has_inner_loop, .. } = facts;
    let (lowered, warnings) = (20.0 * libm::log10f(peak), facts.warnings(&original.name));
    let markers = markers(&facts, &audio.sample);
    Ok(Encoded { markers, audio, source_frames, source_rate, root, has_inner_loop, lowered, warnings })
}

/// Cue points that only mark the loop are left out.
fn markers(facts: &Facts, sample: &Sample) -> Vec<(u32, Name)> {
    let stored = |frame: usize| ((frame as f64 * sample.rate / facts.source_rate).round() as u32).min(sample.frames);
    let is_at_loop =
        |frame| sample.looped.iter().any(|it| it.start.abs_diff(frame) <= 1 || it.end.abs_diff(frame) <= 1);
    let inside = facts.markers.iter().filter(|(frame, _)| *frame <= facts.source_frames);
    let markers = inside.map(|(frame, label)| (stored(*frame), label.as_str()));
    let own = markers
        .filter(|(frame, label)| !(label.is_empty() && is_at_loop(*frame) || label.to_lowercase().contains("loop")));
    own.map(|(frame, label)| (frame, if label.is_empty() { "marker" } else { label }.into())).collect()
}

/// A stream that loses nothing: the file's own Vorbis, or else 16 bits.
fn streamed(original: &Original) -> Result<(Stored, Facts), Message> {
    let (audio, facts) = original.prepare()?;
    let entries = original.request.recipe.entries_at(facts.rate);
    let mut kept = Packets::keep(&original.bytes, &audio, facts.peak);
    // Only an Ogg that must be turned down needs a form that release 1 cannot read.
    let hot = kept.take_if(|packets| packets.peak > 1.0);
    let stored = hot.and_then(|packets| Stored::vorbis(&facts, packets, &[], Some(&entries))).unwrap_or_else(|| {
        let stream::Paged { sample, resident, streamed } = stream::pack(&audio, kept, &entries);
        Stored::plain(sample, resident, streamed)
    });
    Ok((stored, facts))
}

fn compressed(original: &Original, cache: &DiskCache) -> Result<(Stored, Facts), Message> {
    let (recipe, Compressed { facts, form, bytes }) = (&original.request.recipe, compress(original, cache)?);
    let stored = match form {
        Form::Pcm => Stored::resident(&facts, Codec::Pcm16, bytes),
        Form::Adpcm { checkpoints, at_loop } => {
            Stored::resident(&facts, Codec::Adpcm(AdpcmHistory { checkpoints, at_loop }), bytes)
        }
        Form::Vorbis(packets, corrections) => {
            let streams = recipe.stream.unwrap_or(f64::from(facts.frames) > DECODED_SECONDS * facts.rate);
            let entries = recipe.entries_at(facts.rate);
            Stored::vorbis(&facts, packets, &corrections, streams.then_some(&entries))
                .ok_or_else(|| original.error("its Vorbis packets are too large for a bank"))?
        }
    };
    Ok((stored, facts))
}
