//! Playbacks as the score checker sees them.

use std::hash::{Hash, Hasher};

use super::Playbacks;
use crate::conductor::address::Address;
use crate::conductor::banks::Asset;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::digest::{Digest, in_any_order};
use crate::conductor::ids::PlaybackId;
use crate::conductor::music::playback::Playback;
use crate::conductor::music::timing::Timing;
use dalsegno_format::bank::{Entry, EntryKind, Grid, Op};
use dalsegno_format::save::Route;
use dalsegno_format::time::{QUARTER, Tick, Unit};

/// Transports that lie between the same lines and nearer than this are in the same state.
const TICK_GRAIN: Tick = QUARTER / 48;

impl Playbacks {
    /// The next beat or half beat, statement or end.
    pub fn line_after(&self, cx: ContextRef, id: PlaybackId, half_beats: bool) -> Tick {
        let Timing { playback, sequence, .. } = self.timing(cx, id);
        let (tick, map) = (playback.transport.tick, &sequence.time);
        let beat = map.line_after(Unit::Beat, 1, tick);
        let half = beat - map.meter_at(tick).beat() / 2;
        let script = sequence.script.map(|index| cx.banks.script(Asset { index, ..playback.sequence }));
        let entries = script.map_or(&[][..], |script| &script.entries);
        let statement = entries.get(entries.partition_point(|entry| entry.0 <= tick)).map(|entry| entry.0);
        let others = statement.into_iter().chain((half_beats && half > tick).then_some(half));
        others.fold(beat.min(sequence.end), Tick::min)
    }

    pub fn fingerprint(&self, cx: ContextRef, id: PlaybackId, digest: &Digest, h: &mut impl Hasher) {
        let &Playback {
            counts_as,
            ref transport,
            tempo,
            entry,
            ending,
            returns_to,
            onward,
            leaves,
            sequence,
            for_stop,
            // These follow from the rest, or no script can tell them.
            player: _,
            joined: _,
            end_handled: _,
            end_reported: _,
            changes_at: _,
            next_release: _,
            stems_placed: _,
            runs_on: _,
            drift: _,
            channels_moved: _,
        } = &self.all[id];
        let period = digest.periods.get(sequence.index as usize).copied().filter(|period| *period > 0);
        let behind = period.map_or(0, |period| transport.tick / period * period);
        let line = self.line_after(cx, id, digest.half_beats) - behind;
        let place = ((transport.tick - behind + TICK_GRAIN / 3) / TICK_GRAIN, line);
        // The lines hold the counts of bars and beats, which do not repeat.
        let lines = (period.is_none().then_some(&transport.lines), transport.lines.has(Grid::Every(1, Unit::Beat)));
        // Only `at same` looks back at how many beats came before a transition.
        let onward = onward.map(|to| if to.entry == Entry::Same { to } else { Route { beats_before: 0, ..to } });
        let leaves = leaves.map(|(at, fade)| (digest.time(at - transport.elapsed), digest.frames(fade)));
        (place, lines, counts_as, entry, ending, onward, leaves, digest.age(for_stop)).hash(h);
        (digest.age(returns_to), digest.value(Address::Tempo(id), tempo.into())).hash(h);
        for part in self.parts.indices(id) {
            digest.params(&self.parts.get(id, part).params, |param| Address::Part(id, part, param), h);
        }
    }

    /// Where sequences were left matters only in a bank that goes back there.
    pub(super) fn explore_places(&mut self, cx: &mut Context, id: PlaybackId) {
        let bank = cx.banks.get(self.all[id].sequence.bank);
        let goes_back = |op: &Op| {
            matches!(
                op,
                Op::Switch { at: Some(EntryKind::Last), .. } | Op::SwitchFading { at: Some(EntryKind::Last), .. }
            )
        };
        self.places.are_explored = cx.out.probe().is_some()
            && (bank.transitions.iter().any(|it| it.at == Some(Entry::Last))
                || bank.scripts.iter().any(|it| it.code.iter().any(goes_back)));
    }

    pub fn fingerprint_notes(&self, digest: &Digest, h: &mut impl Hasher) {
        self.places.latest().map(|(name, tick)| (name, (tick + TICK_GRAIN / 3) / TICK_GRAIN)).hash(h);
        in_any_order(self.notes.all().iter(), h, |note, h| {
            let playback = &self.all[note.playback];
            let ends = note.ends.map(|end| digest.time(end - playback.transport.elapsed));
            (playback.sequence, note.part, note.struck, ends).hash(h);
        });
    }
}
