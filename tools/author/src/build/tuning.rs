//! The key that each sample of a tuned sound is in.

use dalsegno_format::bank::{Harmony, Index, Tuning};

use super::files::Found;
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
        // Whatever is wrong with the file is reported when it is encoded.
        let root = samples.root(file).ok()?;
        if root.is_none() {
            let text = format!("`{}` has no clear pitch to tune: give it a `root` under [samples]", file.name);
            resolver.messages.error(&tune.span, text);
        }
        root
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
