//! The key that each sample of a tuned sound is in.

use dalsegno_format::bank::{Harmony, Index, Tuning};
use dalsegno_media::audio;

use super::files::Found;
use super::pitch;
use super::resolver::Resolver;
use super::samples::Samples;
use crate::project::keys;
use crate::project::value::At;

/// `files` are the sound's, each with its sample.
pub(super) fn tuning<'a>(
    resolver: &mut Resolver,
    samples: &Samples,
    tune: &At<keys::Tune>,
    files: impl Iterator<Item = (&'a Found, &'a Index)>,
) -> Tuning {
    let mut root = |file: &Found| {
        samples.storage.root(&file.name).or_else(|| {
            // Whatever is wrong with the file is reported when it is encoded.
            let audio = audio::read(&file.path, &mut Vec::new()).ok()?;
            let root = audio.root.or_else(|| pitch::key_of(audio));
            if root.is_none() {
                let text = format!("`{}` has no clear pitch to tune: give it a `root` under [samples]", file.name);
                resolver.messages.error(&tune.span, text);
            }
            root
        })
    };
    let to = match tune.value {
        keys::Tune::Chord => Harmony::Chord,
        keys::Tune::Scale => Harmony::Scale,
    };
    // Rounded, since the last bits of a transform differ from one processor to another.
    Tuning {
        to,
        roots: files
            .filter_map(|(file, sample)| Some((*sample, ((root(file)? * 1000.0).round() / 1000.0) as f32)))
            .collect(),
    }
}
