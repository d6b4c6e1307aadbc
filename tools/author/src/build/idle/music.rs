//! The keys of sequences, transitions, instruments, pitch maps and registers.

use std::collections::HashSet;

use dalsegno_format::bank::Contents;

use super::Verdicts;
use crate::project::value::At;
use crate::project::{Written, keys};

pub(super) fn judge(verdicts: &mut Verdicts, written: &Written, project: &keys::File, contents: &Contents) {
    for (name, keys) in project.sequences.iter() {
        let (has_midi, has_stems) = (!keys.midi.is_empty(), !keys.stems.is_empty());
        verdicts.judge(
            &written["sequences"][name.as_str()],
            &[
                ("markers", !has_stems, "the sequence has no `stems`"),
                ("stretch", keys.stretch && !has_stems, "the sequence has no `stems`"),
                ("loop_controllers", !has_midi, "the sequence has no `midi`"),
                ("gain priority", !has_midi && !has_stems, "the sequence has no `midi` or `stems`"),
            ],
        );
    }
    for (index, keys) in project.transitions.iter().enumerate() {
        let is_replaced = keys.fade_out.is_some() && keys.fade_in.is_some();
        verdicts.judge(
            written["transitions"].item(index),
            &[("fade", is_replaced, "`fade_out` and `fade_in` take its place")],
        );
    }
    for (name, keys) in project.pitchmaps.iter() {
        verdicts.judge(
            &written["pitchmaps"][name.as_str()],
            &[
                ("root", keys.table.is_some(), "a `table` gives every key"),
                ("glide", !matches!(keys.held, keys::Held::Glide), "`held` is not `\"glide\"`"),
            ],
        );
    }
    for (name, keys) in project.instruments.iter() {
        judge_instrument(verdicts, &written["instruments"][name.as_str()], keys);
    }
    let has_no_use = contents.instruments.is_empty();
    verdicts.judge(&written["bank"], &[("soundfont", has_no_use, "nothing plays a note; see `general_midi`")]);
    judge_registers(verdicts, &written["registers"], project, contents);
}

fn judge_instrument(verdicts: &mut Verdicts, entry: &Written, keys: &keys::Instrument) {
    const NO_FALL: &str = "there is no `sustain` below 1 to fall to";
    const REPLACED: &str = "every zone has its own";
    let is_level = |zone: &keys::Zone| zone.envelope.sustain.or(keys.envelope.sustain).is_none_or(|level| level >= 1.0);
    let all = |holds: &dyn Fn(&keys::Zone) -> bool| !keys.zones.is_empty() && keys.zones.iter().all(|it| holds(it));
    verdicts.judge(
        entry,
        &[
            ("gain pitch pan lowpass envelope", keys.is_borrowed(), "the instrument has no `zones` or `file`"),
            ("bank", keys.drums, "a drum kit lies in none"),
            ("lowpass", all(&|zone| zone.lowpass.is_some()), REPLACED),
            ("envelope.delay", all(&|zone| zone.envelope.delay.is_some()), REPLACED),
            ("envelope.attack", all(&|zone| zone.envelope.attack.is_some()), REPLACED),
            ("envelope.hold", all(&|zone| zone.envelope.hold.is_some()), REPLACED),
            ("envelope.decay", all(&|zone| zone.envelope.decay.is_some()), REPLACED),
            ("envelope.sustain", all(&|zone| zone.envelope.sustain.is_some()), REPLACED),
            ("envelope.release", all(&|zone| zone.envelope.release.is_some()), REPLACED),
            ("envelope.hold envelope.decay", all(&is_level), NO_FALL),
        ],
    );
    for (index, At { value: zone, .. }) in keys.zones.iter().enumerate() {
        verdicts.judge(entry["zones"].item(index), &[("envelope.hold envelope.decay", is_level(zone), NO_FALL)]);
    }
}

fn judge_registers(verdicts: &mut Verdicts, written: &Written, project: &keys::File, contents: &Contents) {
    let curves = contents.sequences.iter().flat_map(|sequence| &sequence.register_curves);
    let held: HashSet<_> = curves.map(|(register, _)| *register as usize).collect();
    for (index, (name, keys)) in project.registers.iter().enumerate() {
        const OUT: &str = "it acts on the game's writes, and the register is `out`";
        let is_never_sent = !held.contains(&index) && !project.bank.general_midi;
        verdicts.judge(
            &written[name.as_str()],
            &[
                ("hysteresis hold", keys.local, "the register is `local`"),
                ("hysteresis hold", keys.out, OUT),
                ("smooth", keys.out && keys.controller.is_none(), OUT),
                ("controller", is_never_sent, "no sequence has that controller"),
            ],
        );
    }
}
