//! The table of samples: what is asked for, with the project's options, and where it lies in the bank.

use std::collections::HashMap;
use std::sync::Arc;

use dalsegno_format::bank::{Codec, Contents, Index, PartSource, Profile, Sample, Sequence};
use rayon::prelude::*;

use super::cache::{Cache, CachedLibrary};
use super::encode::{Encoded, LoopUse, Origin, Recipe, Request};
use super::files::{Found, Version};
use super::messages::Messages;
use super::names::is_glob;
use super::resolver::Resolver;
use crate::Message;
use crate::project::keys::{self, Loop};
use crate::project::specificity;
use crate::project::value::Table;

/// The PlayStation's sound memory.
const PS1_BYTES: usize = 512 * 1024;

pub(super) struct Samples<'a> {
    cache: &'a Cache,
    is_ps1: bool,
    /// In the order of the bank's table.
    pub requests: Vec<Request>,
    indices: HashMap<(Origin, Recipe), Index>,
    /// By the file's name.
    options: HashMap<String, keys::Sample>,
}

impl<'a> Samples<'a> {
    pub fn new(cache: &'a Cache, profile: Profile) -> Self {
        let (requests, indices, options) = Default::default();
        Self { cache, is_ps1: profile == Profile::Ps1, requests, indices, options }
    }

    /// One sample, as the bank will store it.
    pub fn encoded(&self, sample: Index) -> Result<Arc<Encoded>, Message> {
        self.cache.encoded(&self.requests[sample as usize])
    }

    pub fn add_options(&mut self, resolver: &mut Resolver, table: &Table<keys::Sample>) {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(pattern, _)| std::cmp::Reverse(specificity(pattern)));
        for (pattern, options) in entries {
            if let Some(written) = &options.r#loop
                && let Loop::Frames([start, end]) = written.value
                && start >= end
            {
                resolver
                    .messages
                    .error(&written.span, "a loop is `[first frame, frame after the last]`, so the second is greater");
            }
            if let Some(codec) = options.codec.as_ref().filter(|codec| self.is_ps1 && codec.value == keys::Codec::Pcm) {
                resolver.messages.error(&codec.span, "the `ps1` profile has no `pcm`: use `adpcm` or `stream`");
            }
            let files = match is_glob(pattern) {
                true => resolver.files.covered(pattern).unwrap_or_else(|missing| {
                    resolver.messages.warn(&pattern.span, missing.text);
                    Vec::new()
                }),
                false => resolver.find(pattern).into_iter().collect(),
            };
            files.into_iter().for_each(|file| self.options.entry(file.name).or_default().fill_from(options));
        }
    }

    /// What the project asks for the file of this name.
    pub fn recipe(&self, file: &str, loop_use: LoopUse) -> Recipe {
        let options = self.options.get(file).cloned().unwrap_or_default();
        let usual = if self.is_ps1 { keys::Codec::Adpcm } else { keys::Codec::Pcm };
        Recipe {
            codec: options.codec.map_or(usual, |codec| codec.value),
            effort: options.effort.unwrap_or_default(),
            own_loop: options.r#loop.map(|written| written.value),
            loop_use,
            crossfade_micros: options.crossfade.map(|seconds| (seconds * 1e6).round() as u64),
            rotations: options.rotations,
            rate: options.rate,
            mono: options.mono.unwrap_or(false),
            entries: Vec::new(),
        }
    }

    /// Asks for an audio file, and gives the index that it will have.
    pub fn want_file(&mut self, file: Found, loop_use: LoopUse) -> Index {
        let recipe = self.recipe(&file.name, loop_use);
        let root = self.options.get(&file.name).and_then(|options| options.root);
        self.want(Request { origin: Origin::File(Version::of(&file.path)), name: file.name, audio: None, recipe, root })
    }

    /// Asks for a sample of an instrument file.
    pub fn want_from(&mut self, cached: &CachedLibrary, sample: Index, recipe: Recipe) -> Index {
        let (name, audio) = cached.library.samples[sample as usize].clone();
        let origin = Origin::Library { serial: cached.serial, sample };
        self.want(Request { name, origin, audio: Some(audio), recipe: Recipe { own_loop: None, ..recipe }, root: None })
    }

    fn want(&mut self, request: Request) -> Index {
        let Samples { requests, indices, .. } = self;
        *indices.entry((request.origin.clone(), request.recipe.clone())).or_insert_with(|| {
            requests.push(request);
            requests.len() as Index - 1
        })
    }

    /// Decodes all that was asked for, in parallel. After an error the list is short.
    pub fn encode(&mut self, sequences: &[Sequence], messages: &mut Messages) -> Vec<Arc<Encoded>> {
        self.note_stream_entries(sequences);
        let outcomes: Vec<_> = self.requests.par_iter().map(|request| self.cache.encoded(request)).collect();
        let encoded: Vec<_> = outcomes.into_iter().filter_map(|outcome| messages.keep(outcome)).collect();
        messages.all.extend(encoded.iter().flat_map(|encoded| encoded.warnings.iter().cloned()));
        encoded
    }

    /// A stream keeps a decoded head at bar 1 and at each label of every sequence that it is a stem of.
    fn note_stream_entries(&mut self, sequences: &[Sequence]) {
        for sequence in sequences {
            for sample in stems(sequence) {
                let recipe = &mut self.requests[sample as usize].recipe;
                if recipe.codec == keys::Codec::Stream {
                    let ticks = sequence.markers.iter().map(|marker| marker.tick).chain([sequence.time.origin()]);
                    recipe.entries.extend(ticks.map(|tick| (sequence.time.seconds_at(tick) * 1e6) as u64));
                    recipe.entries.retain(|micros| *micros > 0);
                    recipe.entries.sort_unstable();
                    recipe.entries.dedup();
                }
            }
        }
    }

    /// Fills the table, and gives the resident and the streamed audio.
    pub fn lay_out(
        &self,
        encoded: &[Arc<Encoded>],
        contents: &mut Contents,
        messages: &mut Messages,
    ) -> (Vec<u8>, Vec<u8>) {
        let mut resident = Vec::with_capacity(encoded.iter().map(|encoded| encoded.resident.len()).sum());
        let mut streamed = Vec::with_capacity(encoded.iter().map(|encoded| encoded.streamed.len()).sum());
        let mut stored = HashMap::<&str, (&Encoded, u64, u64)>::new();
        let mut in_sound_memory = Vec::new();
        for (request, encoded) in self.requests.iter().zip(encoded) {
            // Two uses of one file often differ only in their loops, and then share their bytes.
            let twin = stored.get(request.name.as_str()).copied();
            let twin = twin.filter(|(twin, ..)| twin.resident == encoded.resident && twin.streamed == encoded.streamed);
            let (_, resident_start, streamed_start) = twin.unwrap_or_else(|| {
                let place = (&**encoded, resident.len() as u64, streamed.len() as u64);
                resident.extend_from_slice(&encoded.resident);
                streamed.extend_from_slice(&encoded.streamed);
                in_sound_memory.extend(encoded.streamed.is_empty().then_some((encoded.resident.len(), &request.name)));
                stored.insert(&request.name, place);
                place
            });
            let sample = Sample { name: request.name.clone(), ..encoded.sample.clone() };
            contents.samples.push(moved(sample, resident_start, streamed_start));
        }
        if self.is_ps1 {
            messages.all.extend(over_budget(&messages.document.name, in_sound_memory));
        }
        self.warn_of_lowered(encoded, contents, messages);
        (resident, streamed)
    }

    /// An instrument's zones make up for it, but a sound or a stem is heard that much quieter.
    fn warn_of_lowered(&self, encoded: &[Arc<Encoded>], contents: &Contents, messages: &mut Messages) {
        let of_sounds = contents.sounds.iter().flat_map(|sound| &sound.samples).map(|(sample, _)| *sample);
        for sample in of_sounds.chain(contents.sequences.iter().flat_map(stems)) {
            let (origin, lowered) = (&self.requests[sample as usize].origin, encoded[sample as usize].lowered);
            if let Origin::File(file) = origin
                && lowered >= 0.05
            {
                let text = format!("this peaks {lowered:.1} dB above full scale, and is turned down to fit 16 bits");
                messages.all.push(Message::warning(file.path.display(), text).with_help("export it more quietly"));
            }
        }
    }
}

fn moved(mut sample: Sample, resident: u64, streamed: u64) -> Sample {
    let shift = |range: &mut std::ops::Range<u64>, by| *range = range.start + by..range.end + by;
    match &mut sample.codec {
        Codec::Stream(stream) => {
            stream.heads.iter_mut().for_each(|head| shift(&mut head.bytes, resident));
            shift(&mut sample.bytes, streamed);
        }
        Codec::Pcm16 | Codec::Adpcm(_) => shift(&mut sample.bytes, resident),
    }
    sample
}

fn over_budget(project: &str, mut sizes: Vec<(usize, &String)>) -> Option<Message> {
    let total: usize = sizes.iter().map(|(bytes, _)| bytes).sum();
    sizes.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    let kib = |bytes: usize| bytes.div_ceil(1024);
    let largest: String =
        sizes.iter().take(10).map(|(bytes, name)| format!("\n{:5} KiB  {name}", kib(*bytes))).collect();
    let text = format!("the samples take {} KiB, and the `ps1` profile has {} KiB", kib(total), kib(PS1_BYTES));
    let help = format!("shorten the largest, or give them a lower `rate` or `mono = true` under [samples]:{largest}");
    (total > PS1_BYTES).then(|| Message::error(project, text).with_help(help))
}

/// The samples of a sequence's stems.
pub(super) fn stems(sequence: &Sequence) -> impl Iterator<Item = Index> {
    sequence.parts.iter().filter_map(|part| match part.source {
        PartSource::Stem { sample } => Some(sample),
        PartSource::Midi { .. } => None,
    })
}
