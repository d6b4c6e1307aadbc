//! The keys of buses, their effects, snapshots and the room.

use super::Verdicts;
use crate::project::value::TextOr;
use crate::project::{Written, keys};

pub(super) fn judge(verdicts: &mut Verdicts, written: &Written, project: &keys::File) {
    const ROOM: &str = "room.decay room.damping room.size room.predelay";
    let is_ps1 = project.bank.room.as_ref().is_some_and(|room| crate::build::mix::room(room).1.is_some());
    verdicts.judge(&written["bank"], &[(ROOM, is_ps1, "the PlayStation's reverbs have only a `gain`")]);
    for (name, _) in project.snapshots.iter().filter(|(_, snapshot)| snapshot.room.is_some()) {
        verdicts.judge(&written["snapshots"][name.as_str()], &[(ROOM, is_ps1, "the bank's room is a PlayStation's")]);
    }
    for (name, bus) in project.buses.iter() {
        let entry = &written["buses"][name.as_str()];
        verdicts.judge(entry, &[("limit", bus.polyphony == 0, "the bus has no `polyphony`")]);
        for (index, effect) in bus.effects.iter().enumerate() {
            let has_beats = effect
                .0
                .iter()
                .any(|(key, value)| key.value == "beats" && matches!(value.value, TextOr::Value(beats) if beats > 0.0));
            verdicts.judge(entry["effects"].item(index), &[("time", has_beats, "`beats` takes its place")]);
        }
    }
}
