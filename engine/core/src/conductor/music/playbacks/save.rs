//! Playbacks in saves.

use super::Playbacks;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::{PlaybackId, PlayerId};
use crate::conductor::music::notes::Notes;
use crate::conductor::music::parts::{Part, find_part, saved_part};
use crate::conductor::music::playback::{Opening, Playback};
use crate::conductor::music::{stems, transport};
use crate::conductor::restoring::Restoring;
use crate::conductor::voices::Role;
use dalsegno_format::bank::Kind;
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::{Course, Life, PartId, Place, Record, Save, SavedScope, Spot};
use dalsegno_format::time::SECOND;

impl Playbacks {
    pub fn saved_part(&self, cx: ContextRef, id: PlaybackId, part: u8) -> PartId {
        saved_part(cx.banks.sequence(self.all[id].sequence), part)
    }

    pub fn find_part(&self, cx: ContextRef, id: PlaybackId, part: PartId) -> Option<u8> {
        find_part(cx.banks.sequence(self.all[id].sequence), part)
    }

    pub fn capture(&self, save: &mut Save, cx: ContextRef, id: PlaybackId, scope: SavedScope) {
        let (music, of) = (self.timing(cx, id), scope.id);
        let &Playback {
            counts_as,
            ref transport,
            tempo,
            ending,
            onward,
            leaves,
            end_handled,
            // These go with its player's calls, and with its main thread.
            returns_to: _,
            for_stop: _,
            entry: _,
            // These follow from the rest.
            player: _,
            sequence: _,
            joined: _,
            end_reported: _,
            changes_at: _,
            next_release: _,
            stems_placed: _,
            runs_on: _,
            drift: _,
            channels_moved: _,
        } = music.playback;
        let leaves = leaves.map(|(at, fade)| (at - transport.elapsed, fade));
        let course = Course { counts_as, onward, superseded: music.scope.superseded, leaves, ending };
        save.push(&Record::Playback { scope, place: transport.saved(music.sequence, music.scope.is_over()), course });
        transport.lines.capture(save, of);
        if end_handled {
            save.push(&Record::EndHandled(of));
        }
        save.push(&Record::Value(Spot::Tempo(of), tempo.into()));
        for index in self.parts.indices(id) {
            // The channel is chased from the file.
            let Part { params, last_key, turns, channel: _, slide_from: _, channel_moved: _, keys_moved: _ } =
                self.parts.get(id, index);
            let part = saved_part(music.sequence, index);
            params.changed().for_each(|(param, value)| value.capture(save, Spot::Part(of, part, param), cx.banks));
            if last_key.is_some() {
                let turns = (0..).zip(*turns).filter(|(_, count)| *count > 0).collect();
                save.push(&Record::Turns { of, part, last_key: *last_key, turns });
            }
        }
        let offset = stems::drift(cx, id, music.playback);
        if offset != 0 {
            save.push(&Record::Drift { of, offset });
        }
        self.notes.capture(save, id, &music, cx.clock.now);
    }

    pub fn capture_voices(&self, save: &mut Save, cx: ContextRef, id: PlaybackId) {
        let (music, of) = (self.timing(cx, id), cx.tree[id].serial);
        for it in cx.voices.of_playback(id) {
            let Some(voice) = it.to_save(cx.clock.now) else { continue };
            match it.role {
                Role::Tail { part } => {
                    save.push(&Record::Tail { of, part: saved_part(music.sequence, part), progress: voice.progress() });
                }
                Role::Note { .. } => Notes::capture_voice(save, &music, it.role, &voice),
                Role::Stem { .. } | Role::Sample => continue,
            }
            it.capture(save, &voice);
        }
        if self.has_notes(id) || !music.sequence.notes.is_empty() {
            let (indexes, index) = (&cx.banks.get(music.scope.bank).indexes, music.playback.sequence.index);
            save.push(&Record::Score { of, notes: indexes.sequence(index).shape, zones: indexes.zones_shape });
        }
    }

    pub fn capture_stems(&self, save: &mut Save, cx: ContextRef, id: PlaybackId) {
        for it in cx.voices.of_playback(id).filter(|_| self.all[id].stems_placed) {
            if let (Role::Stem { part, .. }, Some(voice)) = (it.role, it.to_save(cx.clock.now)) {
                save.push(&Record::StemVoice { of: cx.tree[id].serial, part: self.saved_part(cx, id, part) });
                it.capture(save, &voice);
            }
        }
    }

    /// Makes a saved playback again, from its own `bank` if that is loaded. Until its player claims it, it is as one
    /// that has been left.
    pub fn restore(
        &mut self,
        cx: &mut Context,
        (player, bank): (PlayerId, Option<BankSlot>),
        (scope, place, course): (&SavedScope, Place, Course),
        restoring: &Restoring,
    ) -> Option<PlaybackId> {
        let asset = match cx.tree[player].name {
            NameId::NONE => cx.banks.find_live(scope.name, bank),
            _ => cx.banks.find(Kind::Sequence, scope.name, bank),
        }?;
        let opening = Opening::at(cx.banks, asset, transport::tick_of(&place, cx.banks.sequence(asset)));
        // Less than a frame is measured in frames, whatever the rate.
        let [ahead, late] = [place.ahead, place.late].map(|time| time.clamp(-SECOND, 10 * SECOND));
        let id = self.add(cx, player, &Opening { late: ahead, ..opening })?;
        let (playback, Course { counts_as, onward, superseded, leaves, ending }) = (&mut self.all[id], course);
        (playback.counts_as, playback.onward, playback.ending) = (counts_as, onward, ending);
        playback.leaves = leaves.map(|(left, fade)| (restoring.time(left), restoring.frames(fade)));
        playback.transport.late = late.max(0);
        playback.end_reported = scope.life == Life::Over || (superseded && leaves.is_none());
        cx.tree.set_superseded(id, superseded || scope.life != Life::Over);
        Some(id)
    }

    /// Takes a record of a playback's parts, notes or voices.
    pub fn restore_within(
        &mut self,
        cx: &mut Context,
        id: PlaybackId,
        record: Record,
        restoring: &Restoring,
    ) -> Option<()> {
        let (mut on, notes) = self.perform(cx, id);
        match record {
            Record::Tail { of: _, part, progress } => {
                find_part(on.sequence, part).map(|part| stems::restore_tail(&mut on, part, progress))
            }
            Record::StemVoice { of: _, part } if !on.scope().is_over() => {
                let part = find_part(on.sequence, part)?;
                stems::place(&mut on);
                on.playback.runs_on = !on.scope().rests();
                on.cx.voices.make_newest(|it| {
                    it.scope == id.into() && matches!(it.role, Role::Stem { part: own, .. } if own == part)
                });
                Some(())
            }
            Record::Drift { of: _, offset } => restoring
                .has_saved_rate()
                .then(|| on.playback.drift = offset.clamp(-stems::MOST_DRIFT, stems::MOST_DRIFT)),
            Record::Line(_, line) => {
                on.playback.transport.lines.restore(line);
                Some(())
            }
            Record::EndHandled(_) => {
                on.playback.end_handled = true;
                Some(())
            }
            Record::Score { of: _, notes: shape, zones } if !on.scope().is_over() => {
                let indexes = &on.bank.indexes;
                let edited = [shape != on.index().shape, zones != indexes.zones_shape];
                notes.follow_edits(&mut on, edited);
                Some(())
            }
            _ => notes.restore(&mut on, record, restoring),
        }
    }

    pub fn end_restore(&mut self) {
        self.notes.end_restore();
    }

    /// Its main thread has been taken up where it was, which may be in its set-up.
    pub fn restore_entry(&mut self, id: PlaybackId, entry: Option<u32>) {
        let playback = &mut self.all[id];
        (playback.entry, playback.joined) = (entry, playback.joined.filter(|_| entry.is_some()));
    }
}
