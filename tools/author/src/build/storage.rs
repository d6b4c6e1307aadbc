//! How the project asks for each file to be stored.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::messages::Messages;
use super::names::is_glob;
use super::request::{LoopUse, Recipe};
use super::resolver::Resolver;
use crate::project::keys::{self, Codec, Loop};
use crate::project::specificity;

pub(super) struct Storage {
    is_ps1: bool,
    codec: Option<Codec>,
    quality: f64,
    /// By the file's name.
    options: HashMap<String, keys::Sample>,
    /// For the same files, the entries of `[samples]` that match, the most specific first.
    pub patterns: BTreeMap<String, Vec<usize>>,
    uses: Mutex<HashMap<String, Use>>,
}

/// All that a file has been asked for.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub codec: Codec,
    pub may_loop: bool,
    pub is_instrument: bool,
}

impl Use {
    fn add(&mut self, other: Self) {
        self.may_loop |= other.may_loop;
        self.is_instrument |= other.is_instrument;
    }
}

impl Storage {
    pub fn new(resolver: &mut Resolver, project: &keys::File) -> Self {
        let keys::Bank { profile, codec, quality, .. } = &project.bank;
        let is_ps1 = *profile == keys::Profile::Ps1;
        if let Some(codec) = codec.as_ref().filter(|codec| is_ps1 && codec.value != Codec::Adpcm) {
            let text = "the `ps1` profile keeps its samples as `adpcm`: take this key out";
            resolver.messages.error(&codec.span, text);
        }
        let mut options = HashMap::<_, keys::Sample>::new();
        let mut patterns = BTreeMap::<_, Vec<_>>::new();
        let mut entries: Vec<_> = project.samples.iter().enumerate().collect();
        entries.sort_by_key(|(_, (pattern, _))| std::cmp::Reverse(specificity(pattern)));
        for (index, (pattern, written)) in entries {
            check(&mut resolver.messages, written, is_ps1);
            let files = match is_glob(pattern) {
                true => resolver.files.covered(pattern).unwrap_or_else(|missing| {
                    resolver.messages.warn(&pattern.span, missing.text);
                    Vec::new()
                }),
                false => resolver.find(pattern).into_iter().collect(),
            };
            for file in files {
                patterns.entry(file.name.clone()).or_default().push(index);
                options.entry(file.name).or_default().fill_from(written);
            }
        }
        let codec = codec.as_ref().map(|codec| codec.value);
        Self { is_ps1, codec, quality: *quality, options, patterns, uses: Mutex::default() }
    }

    /// By the file's name.
    pub fn uses(&self) -> MutexGuard<'_, HashMap<String, Use>> {
        self.uses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the project asks for the file of this name. An instrument streams only by a mistake that is reported.
    pub fn recipe(&self, file: &str, loop_use: LoopUse, is_instrument: bool) -> Recipe {
        let options = self.options.get(file).cloned().unwrap_or_default();
        let in_memory = if self.is_ps1 { Codec::Adpcm } else { Codec::Pcm };
        let of_bank = self.codec.filter(|codec| !(is_instrument && *codec == Codec::Stream));
        let stream = options.stream.map(|stream| stream.value);
        let codec = match (options.codec.map(|codec| codec.value).or(of_bank).unwrap_or(in_memory), stream) {
            (Codec::Vorbis, Some(false)) if self.is_ps1 => in_memory,
            (Codec::Vorbis, _) => Codec::Vorbis,
            (_, Some(true)) => Codec::Stream,
            (Codec::Stream, Some(false)) => in_memory,
            (codec, _) => codec,
        };
        let own = Use { codec, may_loop: loop_use != LoopUse::Never, is_instrument };
        self.uses().entry(file.to_owned()).and_modify(|all| all.add(own)).or_insert(own);
        Recipe {
            codec,
            effort: options.effort.unwrap_or_default(),
            quality: (100.0 * options.quality.unwrap_or(self.quality)).round() as i32,
            has_own_quality: options.quality.is_some(),
            // The console could play compressed music from its disc, but had no room to decode any.
            stream: match codec {
                Codec::Vorbis => stream.or(self.is_ps1.then_some(true)).or(is_instrument.then_some(false)),
                _ => None,
            },
            own_loop: options.r#loop.map(|written| written.value),
            loop_use,
            crossfade_micros: options.crossfade.map(|seconds| (seconds * 1e6).round() as u64),
            rotations: options.rotations,
            rate: options.rate,
            mono: options.mono.unwrap_or(false),
            end_nanos: None,
            entries: Vec::new(),
        }
    }

    /// The root key that the project gives a file.
    pub fn root(&self, file: &str) -> Option<f64> {
        self.options.get(file)?.root
    }
}

fn check(messages: &mut Messages, options: &keys::Sample, is_ps1: bool) {
    if let Some(written) = &options.r#loop
        && let Loop::Frames([start, end]) = written.value
        && start >= end
    {
        messages.error(&written.span, "a loop is `[first frame, frame after the last]`, so the second is greater");
    }
    let Some(codec) = &options.codec else { return };
    match (codec.value, &options.stream) {
        (Codec::Pcm, stream) if is_ps1 && stream.as_ref().is_none_or(|stream| !stream.value) => {
            messages.error(&codec.span, "the `ps1` profile has no `pcm`: use `adpcm` or `stream`");
        }
        (Codec::Adpcm, Some(stream)) if stream.value => {
            messages.error(&stream.span, "`adpcm` cannot stream: use `vorbis` or `pcm`");
        }
        (Codec::Stream, Some(stream)) if !stream.value => {
            messages.error(&stream.span, "this contradicts `codec = \"stream\"`");
        }
        _ => {}
    }
}
