//! The keys of sounds.

use std::collections::HashSet;

use dalsegno_format::bank::{Bus, Contents, Index, Sound};

use super::Verdicts;
use crate::project::value::Text;
use crate::project::{Written, keys};

pub(super) fn judge(
    verdicts: &mut Verdicts,
    written: &Written,
    (project, template): (&keys::File, Option<&(Text, keys::Sound)>),
    contents: &Contents,
) {
    let lines: HashSet<_> = contents.dialogue.lines.iter().map(|line| line.sound as usize).collect();
    let is_voice = |bus: Index| Bus::lineage(&contents.buses, bus).any(|bus| bus == Bus::VOICE);
    let lends_voice =
        |it: &Sound| it.bus.is_some_and(is_voice) && (it.script.is_some() || it.inner_sounds().count() > 0);
    let may_inherit_voice = contents.sounds.iter().any(lends_voice);
    for (index, ((name, keys), sound)) in project.sounds.iter().zip(&contents.sounds).enumerate() {
        let (entry, is_line) = (&written[name.as_str()], lines.contains(&index));
        let may_speak = sound.bus.map_or(may_inherit_voice, is_voice);
        let is_unlimited = keys.polyphony == 0 && !may_speak;
        verdicts.judge(entry, &[("limit", is_unlimited, "the sound has no `polyphony`")]);
        judge_distance(verdicts, entry, keys);
        if is_line {
            judge_line(verdicts, entry);
            verdicts.keep(entry, &["loop"]);
        } else {
            judge_samples(verdicts, entry, keys, sound);
        }
    }
    if let Some((name, keys)) = template {
        let entry = &written[name.as_str()];
        judge_distance(verdicts, entry, keys);
        judge_line(verdicts, entry);
        verdicts.judge(entry, &[("loop", keys.r#loop, "a line loops only by an entry of its own")]);
        verdicts.keep(entry, &["limit"]);
    }
}

fn judge_line(verdicts: &mut Verdicts, entry: &Written) {
    // Its takes are in other banks, and these keys act on them.
    verdicts.keep(entry, &["pick", "offset"]);
    verdicts.judge(entry, &[("weights tune", true, "a line has no `samples`")]);
}

fn judge_samples(verdicts: &mut Verdicts, entry: &Written, keys: &keys::Sound, sound: &Sound) {
    const NO_SAMPLES: &str = "the sound has no `samples` of its own";
    let (count, has_layers) = (sound.samples.len(), !sound.layers.is_empty() || !sound.fixed_layers.is_empty());
    verdicts.judge(
        entry,
        &[
            ("pick weights tune", count == 0, NO_SAMPLES),
            ("loop", count == 0 && keys.r#loop, NO_SAMPLES),
            ("chain", count == 0 && keys.chain, NO_SAMPLES),
            ("offset", count == 0 && !has_layers, NO_SAMPLES),
            ("pick weights", count == 1, "the sound has only one sample"),
            ("weights", matches!(keys.pick, keys::Pick::InOrder), "the samples play in order"),
        ],
    );
}

fn judge_distance(verdicts: &mut Verdicts, entry: &Written, keys: &keys::Sound) {
    const CURVE: &str = "a `curve` takes its place";
    let keys::Distance { curve, lowpass, reverb, sends, .. } = &keys.distance.value;
    let is_only_level = lowpass.is_none() && reverb.is_none() && *sends == 0.0;
    verdicts.judge(
        entry,
        &[
            ("distance.rolloff", curve.is_some(), CURVE),
            ("distance.near distance.far", curve.is_some() && is_only_level, CURVE),
            ("cone", keys.cone.as_ref().is_some_and(|cone| cone.inner >= 360.0), "`inner` goes all the way round"),
        ],
    );
}
