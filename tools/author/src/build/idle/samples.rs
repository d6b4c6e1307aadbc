//! The keys that say how audio is stored.

use std::collections::HashSet;

use dalsegno_format::bank::Contents;
use dalsegno_media::audio;

use super::Verdicts;
use crate::build::files::Files;
use crate::build::omissions::extension_of;
use crate::build::storage::{Storage, Use};
use crate::project::Written;
use crate::project::keys::{self, Codec, Loop};
use crate::project::value::At;

const KEYS: [&str; 10] =
    ["codec", "quality", "stream", "loop", "root", "rate", "mono", "crossfade", "rotations", "effort"];

pub(super) fn judge(
    verdicts: &mut Verdicts,
    written: &Written,
    project: &keys::File,
    contents: &Contents,
    (storage, files): (&Storage, &Files),
) {
    let roots = contents.sounds.iter().flat_map(|sound| &sound.tuning).flat_map(|tuning| &tuning.roots);
    let tuned: HashSet<_> = roots.map(|(sample, _)| contents.samples[*sample as usize].name.as_str()).collect();
    let uses = storage.uses();
    let is_vorbis = |codec: &Option<At<Codec>>| codec.as_ref().is_some_and(|it| it.value == Codec::Vorbis);
    let has_vorbis = is_vorbis(&project.bank.codec) || project.samples.iter().any(|(_, keys)| is_vorbis(&keys.codec));
    verdicts.judge(&written["bank"], &[("quality", !has_vorbis, "no `codec` is `\"vorbis\"`")]);
    for (file, patterns) in &storage.patterns {
        for (at, &pattern) in patterns.iter().enumerate() {
            let entry_of = |pattern: usize| &written["samples"][project.samples[pattern].0.as_str()];
            let (entry, keys) = (entry_of(pattern), &project.samples[pattern].1);
            // An instrument that no note reaches asks for no files, and its keys may yet be needed.
            let is_audio = audio::EXTENSIONS.contains(&extension_of(file).as_str());
            let is_unused = is_audio && !uses.contains_key(file) && !files.takes_in(file);
            let why = || format!("this has no effect, because no sound, stem or zone names `{file}`");
            verdicts.note(&entry.span, is_unused.then(why));
            let Some(&Use { codec, may_loop, is_instrument }) = uses.get(file) else { continue };
            let is_overruled = |key: &str| patterns[..at].iter().any(|other| entry_of(*other)[key].is_given());
            let gives_loop = keys.r#loop.as_ref().is_some_and(|it| it.value != Loop::Whole(false));
            let mut rules: Vec<_> = KEYS.map(|key| (key, is_overruled(key), "a more specific entry gives it")).into();
            rules.extend([
                ("quality", codec != Codec::Vorbis, "the `codec` is not `\"vorbis\"`"),
                ("effort", codec != Codec::Adpcm, "the `codec` is not `\"adpcm\"`"),
                (
                    "root",
                    !is_instrument && !tuned.contains(file.as_str()),
                    "no instrument or tuned sound plays the file",
                ),
                ("loop", gives_loop && !may_loop, NO_LOOP),
                ("crossfade rotations", !may_loop, NO_LOOP),
            ]);
            verdicts.judge(entry, &rules);
        }
    }
}

const NO_LOOP: &str = "nothing loops the file: a sound needs `loop = true`, and a sequence `loop = \"file\"`";
