//! The table of samples: what is asked for, with the project's options, and where it lies in the bank.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use dalsegno_format::bank::{Codec, Contents, Index, PartSource, Profile, SampleMarkers, Sequence};
use dalsegno_media::audio::Audio;
use rayon::prelude::*;

use super::cache::{Cache, CachedLibrary};
use super::encode::Encoded;
use super::files::{Found, Version};
use super::layout::Layout;
use super::messages::Messages;
use super::original::Original;
use super::progress::Progress;
use super::request::{LoopUse, Origin, Recipe, Request};
use super::storage::Storage;
use crate::Message;
use crate::project::keys;

/// The PlayStation's sound memory.
const PS1_BYTES: usize = 512 * 1024;

/// The rate of a silence, which needs only a length.
const SILENCE_RATE: f64 = 20.0;

pub(super) struct Samples<'a> {
    cache: &'a Cache,
    progress: Progress<'a>,
    pub storage: &'a Storage,
    /// In the order of the bank's table.
    pub requests: Vec<Request>,
    indices: HashMap<(Origin, Recipe), Index>,
    /// Stems whose sequence says nothing of loop points, and whether their markers give some.
    pub unheeded_loops: BTreeMap<Index, bool>,
}

impl<'a> Samples<'a> {
    pub fn new(cache: &'a Cache, storage: &'a Storage, progress: Progress<'a>) -> Self {
        Self {
            cache,
            progress,
            storage,
            requests: Vec::new(),
            indices: HashMap::new(),
            unheeded_loops: BTreeMap::new(),
        }
    }

    /// An empty table, whose samples are stored by the same rules.
    pub fn for_another_bank(&self) -> Self {
        Self::new(self.cache, self.storage, self.progress.afresh())
    }

    /// One sample, as the bank will store it.
    pub fn encoded(&self, sample: Index) -> Result<Arc<Encoded>, Message> {
        self.progress.during(sample, self.requests.len(), || self.cache.encoded(&self.requests[sample as usize]))
    }

    /// The key that a file is in: the project's word, the file's own, or else a measurement.
    pub fn root(&self, file: &Found) -> Result<Option<f64>, Message> {
        self.storage.root(&file.name).map_or_else(|| self.cache.root(&file.path), |root| Ok(Some(root)))
    }

    /// A file's loop, in seconds.
    pub fn own_loop(&self, file: &Found) -> Result<Option<[f64; 2]>, Message> {
        let (origin, recipe) =
            (Origin::File(Version::of(&file.path)), self.storage.recipe(&file.name, LoopUse::Own, false));
        Original::read(&Request { origin, name: file.name.clone(), audio: None, recipe, root: None })?.own_loop()
    }

    /// Asks for the audio file of a sound or a stem, and gives the index that it will have.
    pub fn want_file(&mut self, file: Found, loop_use: LoopUse) -> Index {
        let recipe = self.storage.recipe(&file.name, loop_use, false);
        self.want_file_as(file, recipe)
    }

    /// Asks for an audio file, whatever the project says of it.
    pub fn want_file_as(&mut self, file: Found, recipe: Recipe) -> Index {
        let root = self.storage.root(&file.name);
        self.want(Request { origin: Origin::File(Version::of(&file.path)), name: file.name, audio: None, recipe, root })
    }

    /// Asks for at least so many seconds of silence.
    pub fn want_silence(&mut self, seconds: f64) -> Index {
        let frames = (seconds * SILENCE_RATE).ceil() as usize;
        let audio = Audio { rate: SILENCE_RATE, channels: vec![vec![0.0; frames]], ..Audio::default() };
        let recipe = Recipe { codec: keys::Codec::Pcm, ..self.storage.recipe("", LoopUse::Never, false) };
        let (name, origin) = ("silence".into(), Origin::Silence(frames));
        self.want(Request { name, origin, audio: Some(audio.into()), recipe, root: None })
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

    /// Encodes all that was asked for, in parallel. After an error the list is short.
    pub fn encode(&mut self, sequences: &[Sequence], messages: &mut Messages) -> Vec<Arc<Encoded>> {
        self.note_entries(sequences);
        // One at a time, so that a few long ones among many short are still shared out.
        let samples = (0..self.requests.len() as Index).into_par_iter().with_max_len(1);
        let outcomes: Vec<_> = samples.map(|sample| self.encoded(sample)).collect();
        let encoded: Vec<_> = outcomes.into_iter().filter_map(|outcome| messages.keep(outcome)).collect();
        messages.all.extend(encoded.iter().flat_map(|encoded| encoded.warnings.iter().cloned()));
        encoded
    }

    /// At bar 1, the loop and each label of a sequence, a stream keeps a decoded head, and Vorbis is made fit to join.
    fn note_entries(&mut self, sequences: &[Sequence]) {
        for sequence in sequences {
            for sample in stems(sequence) {
                let recipe = &mut self.requests[sample as usize].recipe;
                if matches!(recipe.codec, keys::Codec::Stream | keys::Codec::Vorbis) {
                    let ticks = sequence
                        .markers
                        .iter()
                        .map(|marker| marker.tick)
                        .chain([sequence.time.origin(), sequence.restart()]);
                    recipe.entries.extend(ticks.map(|tick| (sequence.time.seconds_at(tick) * 1e6) as u64));
                    recipe.entries.retain(|micros| *micros > 0);
                    recipe.entries.sort_unstable();
                    recipe.entries.dedup();
                }
            }
        }
    }

    /// Fills the table, and gives the audio.
    pub fn lay_out(&self, encoded: &[Arc<Encoded>], contents: &mut Contents, messages: &mut Messages) -> Layout {
        let named = self.requests.iter().zip(encoded).map(|(request, encoded)| (&*request.name, &encoded.audio));
        let layout = Layout::new(&named.collect::<Vec<_>>(), contents);
        if contents.about.profile == Profile::Ps1 {
            messages.all.extend(over_budget(&messages.document.name, contents));
        }
        self.warn_of_lowered(encoded, contents, messages);
        let marked = of_sounds(contents).filter(|&sample| !encoded[sample as usize].markers.is_empty());
        let markers = |sample: Index| SampleMarkers { sample, markers: encoded[sample as usize].markers.clone() };
        contents.sample_markers = marked.collect::<BTreeSet<_>>().into_iter().map(markers).collect();
        self.warn_of_unheeded_loops(encoded, messages);
        layout
    }

    fn warn_of_unheeded_loops(&self, encoded: &[Arc<Encoded>], messages: &mut Messages) {
        for (&sample, &is_marked) in &self.unheeded_loops {
            if let Origin::File(file) = &self.requests[sample as usize].origin
                && (is_marked || encoded[sample as usize].has_inner_loop)
            {
                let help =
                    "give it `loop = \"file\"`; to keep it as it is, give this file `loop = false` under [samples]";
                let text = "this stem has loop points, which its sequence does not use";
                messages.all.push(Message::warning(file.path.display(), text).with_help(help));
            }
        }
    }

    /// An instrument's zones make up for it, but a sound or a stem is heard that much quieter.
    fn warn_of_lowered(&self, encoded: &[Arc<Encoded>], contents: &Contents, messages: &mut Messages) {
        for sample in of_sounds(contents).chain(contents.sequences.iter().flat_map(stems)) {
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

fn over_budget(project: &str, contents: &Contents) -> Option<Message> {
    let in_sound_memory = contents.samples.iter().filter(|sample| !matches!(sample.codec, Codec::Stream(_)));
    let by_place: BTreeMap<_, _> = in_sound_memory.map(|sample| (sample.bytes.start, sample)).collect();
    let mut sizes: Vec<_> = by_place.values().map(|it| ((it.bytes.end - it.bytes.start) as usize, &it.name)).collect();
    let reverb = "the reverb".to_owned();
    sizes.extend(Some((contents.ps1_reverb_bytes(), &reverb)).filter(|(bytes, _)| *bytes > 0));
    let total: usize = sizes.iter().map(|(bytes, _)| bytes).sum();
    sizes.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    let kib = |bytes: usize| bytes.div_ceil(1024);
    let largest: String =
        sizes.iter().take(10).map(|(bytes, name)| format!("\n{:5} KiB  {name}", kib(*bytes))).collect();
    let text = format!("the samples take {} KiB, and the `ps1` profile has {} KiB", kib(total), kib(PS1_BYTES));
    let help = format!("shorten the largest, or give them a lower `rate` or `mono = true` under [samples]:{largest}");
    (total > PS1_BYTES).then(|| Message::error(project, text).with_help(help))
}

/// The samples of all sounds and lines.
fn of_sounds(contents: &Contents) -> impl Iterator<Item = Index> {
    let takes = contents.speech.iter().flat_map(|speech| &speech.takes).flat_map(|(_, takes)| takes);
    contents.sounds.iter().flat_map(|sound| &sound.samples).chain(takes).map(|(sample, _)| *sample)
}

/// The samples of a sequence's stems.
pub(super) fn stems(sequence: &Sequence) -> impl Iterator<Item = Index> {
    sequence.parts.iter().filter_map(|part| match part.source {
        PartSource::Stem { sample } => Some(sample),
        PartSource::Midi { .. } => None,
    })
}
