//! Restoring players, playbacks and their notes.

use super::restore::{RESTORED, Restorer, asker};
use crate::conductor::music::{Opening, Plan, Sounding, Waiting};
use crate::conductor::scope::{Life, Owner};
use crate::conductor::store::Key;
use crate::conductor::voices::{Casting, Role};
use crate::voice::Voice;
use dalsegno_format::bank::{Kind, PartSource};
use dalsegno_format::event::EventKind;
use dalsegno_format::save::*;
use dalsegno_format::time::{BarBeat, MAX_TICK, SECOND};

impl Restorer<'_, '_> {
    pub fn part(&self, playback: Key, id: PartId) -> Option<u8> {
        let parts = self.step.sequence_of(playback).parts.iter().zip(0..=u8::MAX);
        let alike = parts.filter(|(part, _)| match part.source {
            PartSource::Midi { channel, .. } => id.channel == Some(channel),
            PartSource::Stem { .. } => id.channel.is_none() && part.name.id() == id.name,
        });
        alike.min_by_key(|(part, index)| (part.name.id() != id.name, *index != id.index)).map(|(_, index)| index)
    }

    pub fn restore_music(&mut self, record: Record) -> Option<()> {
        match record {
            Record::Player { scope, has_first, awaiting } => {
                let (bank, parent) = self.origin_of(&scope)?;
                // The game may have opened it under a name that no bank has.
                let unnamed = || {
                    Some(Plan {
                        bank: bank.or(self.step.banks.loaded().next().map(|it| it.slot))?,
                        first: None,
                        script: None,
                    })
                };
                let plan = self.step.plan_of(scope.name, bank).or_else(unnamed)?;
                let plan = Plan { first: plan.first.filter(|_| has_first), ..plan };
                let key = self.step.new_player(scope.name, plan, asker(parent))?;
                self.step.state.players[key].awaiting =
                    awaiting.filter(|_| scope.life != Life::Over).map(|grid| (grid, RESTORED));
                self.adopt(Owner::Player(key), &scope, plan.script.filter(|_| awaiting.is_none()));
            }
            Record::Playback { scope, place, course } => self.restore_playback(&scope, place, course)?,
            Record::Playing { of, current, waiting } => {
                let key = self.player(of).filter(|key| self.step.state.players[*key].scope.life != Life::Over)?;
                let waiting = waiting.map(|SavedSwitch { route, via, grid, fade, behind }| Waiting {
                    route,
                    via,
                    grid,
                    fade,
                    behind: behind.and_then(|id| self.playback(id)),
                    cause: RESTORED,
                });
                let current = current.and_then(|id| self.unclaimed(id, key));
                let player = &mut self.step.state.players[key];
                (player.current, player.waiting) = (player.current.or(current), waiting);
                current.into_iter().for_each(|current| self.claim(current));
            }
            Record::Call { callee, caller, errand } => {
                let (callee, errand) = (self.playback(callee), errand.and_then(|id| self.owners.get(id)));
                let player = self.step.state.playbacks[self.playback(caller)?].player;
                let caller = self.unclaimed(caller, player)?;
                let is_open = |key: &Key| {
                    let playback = &self.step.state.playbacks[*key];
                    playback.player == player && !playback.superseded && playback.returns_to.is_none()
                };
                match callee.filter(is_open) {
                    Some(callee) => {
                        let playback = &mut self.step.state.playbacks[callee];
                        (playback.returns_to, playback.errand) = (Some(caller), errand);
                        self.step.set_calling(caller, true);
                    }
                    // What it called is gone, so it goes on.
                    None if self.step.state.players[player].current.is_none() => {
                        self.step.state.players[player].current = Some(caller);
                    }
                    None => return None,
                }
                self.claim(caller);
            }
            Record::Turns { of, part, last_key, turns } => {
                let (key, part) = (self.playback(of)?, self.part(self.playback(of)?, part)?);
                let part = self.step.state.part_mut(key, part);
                part.last_key = last_key;
                turns.into_iter().for_each(|(key, count)| part.turns[usize::from(key % 128)] = count.min(239));
            }
            Record::Note { of, note, written, key, left, sostenuto, age } => {
                let note = self.sounding(of, note).filter(|_| self.step.state.notes.room() > 0)?;
                let ends = left.map(|left| self.step.state.playbacks[note.playback].elapsed + self.time(left));
                // Only a pedal that is down can hold a note that has ended, and the rebuilt file may have none.
                let ends = ends.or(Some(0));
                let started = self.step.state.now.saturating_sub(self.frames(age));
                let note = Sounding { written: written % 128, key: key % 128, ends, sostenuto, started, ..note };
                self.step.hold_note(note);
                self.step.tell_note_on(&note, 1, RESTORED);
            }
            Record::NoteVoice { of, note, zone, sample, trim, glide, progress } => {
                let note = self.sounding(of, note)?;
                let bank = self.step.banks.get(self.step.state.playbacks[note.playback].scope.bank);
                let (instrument, names) = (note.instrument?, &bank.indexes.sample_names);
                let zones = &bank.instruments[instrument as usize].zones;
                let fits = |at: &usize| {
                    zones
                        .get(*at)
                        .is_some_and(|it| names[it.sample as usize] == sample && it.covers(note.struck, note.velocity))
                };
                let zone = [usize::from(zone)].into_iter().chain(0..zones.len()).find(fits)?;
                let held =
                    self.step.state.notes.iter().find(|it| it.serial == note.serial && it.playback == note.playback);
                let (held, trim) = (held.copied(), if (0.0..=1.0).contains(&trim) { trim } else { 1.0 });
                let voice = self.step.sound_zone(&note, instrument, zone, trim)?;
                let heading = held.map_or(glide, |held| (f32::from(held.key) - f32::from(held.struck)) * 100.0);
                let frames = self.step.state.frames(0.05) as u32;
                self.step.with_voice(voice, |voice| {
                    voice.resume(progress);
                    if glide != 0.0 || heading != 0.0 {
                        voice.glide(glide, heading, frames);
                    }
                    if held.is_none() {
                        voice.release();
                    }
                });
            }
            Record::Tail { of, part, progress } => {
                let (key, part) = (self.playback(of)?, self.part(self.playback(of)?, part)?);
                let (owner, role, sequence) = (Owner::Playback(key), Role::Tail { part }, self.step.sequence_of(key));
                let PartSource::Stem { sample: index } = sequence.parts[usize::from(part)].source else { return None };
                let (setting, steering) = (self.step.setting_for(owner), self.step.steering_for(key, role));
                let sample = &self.step.banks.get(setting.bank).samples[index as usize];
                let voice = Voice::for_sample(setting, index, sample, false, progress.position, true, steering);
                let (priority, paused) = (sequence.priority, self.step.state.playbacks[key].scope.held);
                self.step.add_voice(voice, Casting { owner, role, priority, persistent: true, paused }).ok()?;
            }
            _ => {}
        }
        Some(())
    }

    /// A playback of this player that is neither its current one nor a caller yet, and could be.
    fn unclaimed(&self, id: Id, player: Key) -> Option<Key> {
        let is_free = |it: &crate::conductor::music::Playback| it.superseded && !it.end_told && it.leaves.is_none();
        self.playback(id)
            .filter(|key| self.step.state.playbacks[*key].player == player && is_free(&self.step.state.playbacks[*key]))
    }

    fn claim(&mut self, key: Key) {
        let playback = &mut self.step.state.playbacks[key];
        playback.superseded = false;
        let (name, tempo) = (playback.scope.name, playback.tempo);
        self.step.state.set_tempo(key, tempo);
        self.step.tell(EventKind::SequenceStart { name }, Some(Owner::Playback(key)), RESTORED);
    }

    fn restore_playback(&mut self, scope: &SavedScope, place: Place, course: Course) -> Option<()> {
        let (bank, Some(Owner::Player(player))) = self.origin_of(scope)? else { return None };
        let asset = self.step.banks.find(Kind::Sequence, scope.name, bank)?;
        let sequence = self.step.banks.sequence(asset);
        let by_label = place.label.and_then(|(name, number, since)| {
            let marker = sequence.markers.iter().filter(|marker| marker.name.id() == name).nth(number as usize)?;
            Some(marker.tick + since.clamp(0, MAX_TICK))
        });
        let BarBeat { bar, beat, ticks } = place.bar_beat;
        let by_bar =
            || sequence.time.tick_of(BarBeat { bar, beat: beat.clamp(1, 256), ticks: ticks.clamp(0, MAX_TICK) });
        let tick = by_label.unwrap_or_else(by_bar).clamp(0, sequence.end);
        // Less than a frame is measured in frames, whatever the rate.
        let [ahead, late] = [place.ahead, place.late].map(|time| time.clamp(-SECOND, 10 * SECOND));
        let key = self.step.new_playback(player, &Opening { late: ahead, ..self.step.opening(asset, tick) })?;
        let leaves = course.leaves.map(|(left, fade)| (self.time(left), self.frames(fade)));
        let playback = &mut self.step.state.playbacks[key];
        (playback.counts_as, playback.onward, playback.ending) = (course.counts_as, course.onward, course.ending);
        // Until its player claims it, it is as one that has been left.
        (playback.superseded, playback.leaves, playback.late) = (true, leaves, late.max(0));
        playback.end_told = scope.life == Life::Over || (course.superseded && leaves.is_none());
        self.adopt(Owner::Playback(key), scope, sequence.script);
        Some(())
    }

    fn sounding(&mut self, of: Id, note: SavedNote) -> Option<Sounding> {
        let playback = self.playback(of)?;
        let bank = self.step.banks.get(self.step.state.playbacks[playback].scope.bank);
        let (struck, state) = (note.struck % 128, &mut *self.step.state);
        state.serial = state.serial.max(note.serial.min(u64::MAX / 2));
        Some(Sounding {
            playback,
            serial: note.serial,
            part: self.part(playback, note.part)?,
            written: struck,
            struck,
            key: struck,
            velocity: note.velocity % 128,
            ends: None,
            sostenuto: false,
            instrument: note.program.and_then(|(number, program)| bank.instrument_for(number, program)),
            started: self.step.state.now,
        })
    }
}
