//! Every playback, with its parts and its held notes.

#[cfg(feature = "explore")]
mod explore;
mod save;

use super::beats::BeatCounts;
use super::notes::{Notes, TURNS};
use super::parts::{Part, Parts};
use super::performance::Performance;
use super::places::{self, LastPlaces};
use super::playback::{Opening, Playback};
use super::timing::{self, Timing};
use super::{stems, zones};
use crate::conductor::cause::Cause;
use crate::conductor::clock::frames_for;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::{OfPlayback, PlaybackId, PlayerId, ScopeId, ScriptId};
use crate::conductor::params::Value;
use crate::conductor::sizes::Sizes;
use crate::conductor::store::{Column, Walk};
use crate::conductor::tree::{NewScope, Tree};
use crate::conductor::voices::Role;
use crate::conductor::work;
use dalsegno_format::bank::{Duration, Param, Reads};
use dalsegno_format::event::{EventKind, Noun};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{SECOND, Tick};

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Playbacks {
    all: Column<OfPlayback, Playback>,
    parts: Parts,
    notes: Notes,
    pub beats: BeatCounts,
    pub places: LastPlaces,
}

impl std::ops::Index<PlaybackId> for Playbacks {
    type Output = Playback;

    fn index(&self, id: PlaybackId) -> &Playback {
        &self.all[id]
    }
}

impl Playbacks {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            all: Column::new(sizes.playbacks),
            parts: Parts::new(sizes),
            notes: Notes::new(sizes.notes),
            beats: BeatCounts::new(sizes),
            places: LastPlaces::default(),
        }
    }

    pub(super) fn get_mut(&mut self, id: PlaybackId) -> &mut Playback {
        &mut self.all[id]
    }

    fn perform<'p, 'a>(&'p mut self, cx: &'p mut Context<'a>, id: PlaybackId) -> (Performance<'p, 'a>, &'p mut Notes) {
        let playback = &mut self.all[id];
        let (bank, sequence) = (cx.banks.get(playback.sequence.bank), cx.banks.sequence(playback.sequence));
        (Performance { id, playback, parts: &mut self.parts, cx, bank, sequence }, &mut self.notes)
    }

    pub fn timing<'a>(&'a self, cx: ContextRef<'a>, id: PlaybackId) -> Timing<'a> {
        let (playback, banks) = (&self.all[id], cx.banks);
        Timing {
            playback,
            scope: &cx.tree[id],
            sequence: banks.sequence(playback.sequence),
            banks,
            rate: cx.clock.rate,
        }
    }

    /// A length of time in the music that a scope, or else the game, follows.
    pub fn length_of(&self, cx: ContextRef, duration: Duration, scope: Option<ScopeId>) -> i128 {
        timing::length_of(duration, cx.tree.music_of(scope).map(|id| self.timing(cx, id)), cx.clock.rate)
    }

    pub fn frames_in(&self, cx: ContextRef, duration: Duration, scope: Option<ScopeId>) -> u64 {
        timing::frames_in(duration, cx.tree.music_of(scope).map(|id| self.timing(cx, id)), cx.clock.rate)
    }

    pub fn goes_by(&self, tree: &Tree, id: PlaybackId, name: NameId) -> bool {
        tree[id].name == name || self.all[id].counts_as == name
    }

    /// A playback and those that it will go back to.
    pub fn calls(&self, id: Option<PlaybackId>) -> impl Iterator<Item = PlaybackId> {
        std::iter::successors(id, |id| self.all[*id].returns_to)
    }

    pub fn part_indices(&self, id: PlaybackId) -> impl Iterator<Item = u8> + use<> {
        self.parts.indices(id)
    }

    pub fn part(&self, id: PlaybackId, part: u8) -> &Part {
        self.parts.get(id, part)
    }

    pub fn is_silenced(&self, sequence: NameId, part: u8) -> bool {
        self.parts.is_silenced(sequence, part)
    }

    pub fn count_notes(&self) -> usize {
        self.notes.all().len()
    }

    pub fn has_notes(&self, id: PlaybackId) -> bool {
        self.notes.all().iter().any(|note| note.playback == id)
    }

    /// Makes a playback with no script under a player, reporting nothing and leaving the player as it is.
    pub fn add(&mut self, cx: &mut Context, player: PlayerId, opening: &Opening) -> Option<PlaybackId> {
        let (bank, sequence) = (opening.sequence.bank, cx.banks.sequence(opening.sequence));
        let (name, bus) = (sequence.name.id(), Some(cx.banks.bus_slot(bank, sequence.bus)));
        let new = NewScope { name, bank, parent: player.into(), bus, ..NewScope::default() };
        let id = self.parts.can_add(sequence).then(|| cx.tree.add_playback(new))??;
        self.all.put(id, Playback::new(player, name, opening, cx.clock.rate));
        self.parts.add(id, sequence);
        cx.welcome(id.into());
        self.update_pace(cx.tree, id);
        self.seek(cx, id, opening.tick);
        Some(id)
    }

    pub fn remove(&mut self, id: PlaybackId) {
        self.parts.remove(id);
    }

    pub fn set_tempo(&mut self, tree: &mut Tree, id: PlaybackId, percent: f32) {
        self.all[id].tempo = percent;
        self.update_paces(tree);
    }

    pub(super) fn update_paces(&mut self, tree: &mut Tree) {
        let mut playbacks = Walk::default();
        while let Some(id) = playbacks.next(tree.playbacks()) {
            self.update_pace(tree, id);
        }
    }

    /// A player that a script started keeps in step with that script's music, so its tempo counts too.
    fn update_pace(&mut self, tree: &mut Tree, id: PlaybackId) {
        let (mut ratio, mut below) = (1.0, None);
        for above in tree.lineage(id.into()) {
            let music = match (above, below) {
                (ScopeId::Playback(id), _) => Some(id),
                (ScopeId::Player(_), Some(ScopeId::Playback(_))) | (ScopeId::Sound(_), _) => None,
                (ScopeId::Player(id), _) => tree[id].current,
            };
            ratio *= music.map_or(1.0, |id| f64::from(self.all[id].tempo) / 100.0);
            below = Some(above);
        }
        let pace = SECOND / 1_000_000 * libm::round(ratio.clamp(0.01, 10.0) * 1e6) as i128;
        if std::mem::replace(&mut self.all[id].transport.pace, pace) != pace {
            tree.queue_steering(id.into());
        }
    }

    pub fn set_param(&mut self, tree: &mut Tree, id: PlaybackId, part: u8, param: Param, value: Value) {
        let part = self.parts.get_mut(id, part);
        part.params.set(param, value);
        match param {
            Param::Transpose | Param::Degrees | Param::PitchMap => part.keys_moved = true,
            Param::Program => {}
            _ => tree.queue_steering(id.into()),
        }
    }

    pub fn silence(&mut self, tree: &mut Tree, sequence: NameId, part: u8, silent: bool) {
        self.parts.silence(sequence, part, silent);
        let mut playbacks = Walk::default();
        while let Some(id) = playbacks.next(tree.playbacks()) {
            tree.queue_steering(id.into());
        }
    }

    pub fn elapse(&mut self, cx: &mut Context, frames: u64) {
        for (id, scope) in cx.tree.playbacks().iter() {
            let playback = &mut self.all[id];
            playback.runs_on = !scope.rests();
            if scope.rests() {
                continue;
            }
            if scope.is_over() {
                playback.transport.ring_on(frames);
                continue;
            }
            playback.end_handled = false;
            if playback.transport.advance(cx.banks.sequence(playback.sequence), frames) {
                cx.pending.changed |= Reads::POSITION;
            }
        }
    }

    /// The wait until any playback has something to do. `statement` gives the tick that a main thread waits for.
    /// One whose script `is_deferred` goes on playing, but neither its statements nor its end are due.
    pub fn frames_to_next(
        &self,
        cx: ContextRef,
        statement: impl Fn(ScriptId) -> Option<Tick>,
        is_deferred: impl Fn(ScriptId) -> bool,
    ) -> Option<u64> {
        let wait = |id| {
            let music @ Timing { playback, scope, sequence, .. } = self.timing(cx, id);
            let transport = &playback.transport;
            let by_elapsed = [playback.next_release, playback.leaves.map(|leaves| leaves.0)];
            let by_elapsed = by_elapsed.into_iter().flatten().map(|at| at - transport.elapsed);
            let script = scope.script.filter(|script| !is_deferred(*script));
            let by_tick = (!scope.is_over() && (script == scope.script || !music.is_at_end())).then(|| {
                let tick = script.and_then(&statement).into_iter().fold(transport.next_tick(sequence), Tick::min);
                music.time_at(tick) - transport.time
            });
            Some(frames_for(by_elapsed.chain(by_tick).min()?, transport.pace))
        };
        cx.tree.playbacks().iter().filter(|(_, scope)| !scope.rests()).filter_map(|(id, _)| wait(id)).min()
    }

    /// Puts the transport at `tick`, with everything that the file sets as it is there.
    fn seek(&mut self, cx: &mut Context, id: PlaybackId, tick: Tick) {
        let (mut on, notes) = self.perform(cx, id);
        let histories = on.index().histories.len();
        on.cx.charge(work::SCOPE + work::looks((20 + histories) * (10 + on.sequence.parts.len())));
        on.playback.transport.locate(on.sequence, tick);
        (on.playback.ending, on.playback.joined) = (false, Some(tick));
        stems::let_go(&mut on);
        notes.lift_pedals(&mut on);
        notes.chase_controls(&mut on);
        on.playback.transport.read_position(on.sequence);
        cx.pending.changed |= Reads::POSITION;
        cx.pending.unsettled = true;
    }

    pub fn jump(&mut self, cx: &mut Context, id: PlaybackId, to: Tick, label: Option<NameId>, cause: Cause) {
        let from = self.timing(cx.as_ref(), id).exact_tick();
        let map = &cx.banks.sequence(self.all[id].sequence).time;
        self.beats.jump(id, map.beats_at(from), map.beats_at(to));
        cx.report(EventKind::Jump { label, from, to }, id, cause);
        self.seek(cx, id, to);
    }

    /// Jumps to a label, and says where the main thread is to go on.
    pub fn goto(&mut self, cx: &mut Context, id: PlaybackId, label: NameId, cause: Cause) -> Option<u32> {
        let sequence = self.all[id].sequence;
        let Some(marker) = cx.banks.get(sequence.bank).label(sequence.index, label) else {
            cx.report_unknown(Noun::Label, label, id, cause);
            return None;
        };
        self.jump(cx, id, marker.tick, Some(label), cause);
        Some(marker.pc)
    }

    /// If the main thread is still in its set-up, has it go on at `pc` after that, and says so.
    pub fn enter_at(&mut self, id: PlaybackId, pc: u32) -> bool {
        self.all[id].entry.as_mut().map(|entry| *entry = pc).is_some()
    }

    /// Ends the set-up, and says where the main thread goes on.
    pub fn enter(&mut self, id: PlaybackId) -> u32 {
        self.all[id].entry.take().unwrap_or(u32::MAX)
    }

    /// The main thread has come to a statement's tick. Says whether that lies before where the playback came in.
    pub fn is_catching_up(&mut self, id: PlaybackId, tick: Tick) -> bool {
        let joined = &mut self.all[id].joined;
        *joined = joined.filter(|joined| tick < *joined);
        joined.is_some()
    }

    pub fn arrive(&mut self, cx: &Context, id: PlaybackId, tick: Tick) {
        let playback = &mut self.all[id];
        playback.transport.arrive(cx.banks.sequence(playback.sequence), tick);
    }

    /// It stands at the end of the sequence or of a loop's pass.
    pub fn end_pass(&mut self, id: PlaybackId) {
        self.all[id].transport.lines.end = true;
    }

    pub fn end_here(&mut self, id: PlaybackId) {
        self.all[id].ending = true;
    }

    /// Says whether its handlers have yet to have their turn on the line where it ends.
    pub fn handle_end(&mut self, id: PlaybackId) -> bool {
        !std::mem::replace(&mut self.all[id].end_handled, true)
    }

    /// It no longer waits to give way.
    pub fn give_way(&mut self, id: PlaybackId) {
        self.all[id].leaves = None;
    }

    /// Reports the markers that it has reached, of those on its tick only the ones written before `pc`.
    pub fn report_markers(&mut self, cx: &mut Context, id: PlaybackId, pc: u32) {
        let (markers, next) = (&cx.banks.sequence(self.all[id].sequence).markers, &mut self.all[id].transport.next);
        while let Some(marker) = markers[..next.marker].get(next.unreported_marker)
            && (marker.pc < pc || pc == u32::MAX)
        {
            // One that there is no time for is not reported.
            next.unreported_marker = if cx.is_overworked() { next.marker } else { next.unreported_marker + 1 };
            if !cx.tree[id].superseded {
                cx.report(EventKind::Marker { name: marker.name.id() }, id, Cause::NONE);
            }
        }
    }

    fn report_beat(&mut self, cx: &mut Context, id: PlaybackId) {
        let (sequence, transport) = (cx.banks.sequence(self.all[id].sequence), &mut self.all[id].transport);
        if std::mem::take(&mut transport.next.beat_unreported) && !cx.tree[id].superseded {
            let length = frames_for(transport.time_at(sequence, transport.next.beat) - transport.time, transport.pace);
            let (place, length) = (sequence.time.bar_beat(transport.tick), length.min(u32::MAX.into()) as u32);
            cx.report(EventKind::Beat { bar: place.bar, beat: place.beat, length }, id, Cause::NONE);
        }
    }

    pub fn report_end(&mut self, cx: &mut Context, id: PlaybackId, cause: Cause) {
        if !std::mem::replace(&mut self.all[id].end_reported, true) {
            cx.report(EventKind::SequenceEnd { name: cx.tree[id].name }, id, cause);
            // The game's own notes have a player with no name.
            if cause.reason != Cause::RESTORED.reason && cx.tree[self.all[id].player].name != NameId::NONE {
                self.places.set(cx.tree[id].name, places::place_of(self.timing(cx.as_ref(), id)));
                #[cfg(feature = "explore")]
                self.explore_places(cx, id);
            }
        }
    }

    pub fn end_due_notes(&mut self, cx: &mut Context, id: PlaybackId) {
        let (mut on, notes) = self.perform(cx, id);
        notes.end_due(&mut on);
    }

    /// Sounds all that is due on this frame.
    pub fn play(&mut self, cx: &mut Context, id: PlaybackId) {
        self.report_beat(cx, id);
        self.report_markers(cx, id, u32::MAX);
        let (mut on, notes) = self.perform(cx, id);
        notes.apply_due_controls(&mut on);
        zones::follow_channels(&mut on, notes.all());
        notes.follow_pitch_maps(&mut on);
        notes.start_due(&mut on);
        stems::place(&mut on);
    }

    pub fn steer(&mut self, cx: &mut Context, id: PlaybackId) {
        let (mut on, _) = self.perform(cx, id);
        let (whole, suspended, rests) = (on.steering(), on.scope().suspended, on.scope().rests());
        on.for_voices(|on, voice, role| {
            // Under a call the notes have been released and ring out, but the stems wait.
            let paused = if matches!(role, Role::Stem { .. }) { rests } else { suspended };
            let steering = on.steering_for(whole, role);
            on.cx.change_level(voice, paused, |voice| voice.steer(steering));
            if !matches!(role, Role::Note { .. }) {
                stems::keep_pace(on, voice);
            }
        });
    }

    pub fn release_notes(&mut self, cx: &mut Context, id: PlaybackId) {
        let (mut on, notes) = self.perform(cx, id);
        notes.release_all(&mut on);
    }

    /// Plays a note of the game's on a live sequence, for so many frames or until its key is lifted.
    pub fn press_key(&mut self, cx: &mut Context, id: PlaybackId, note: [u8; 2], frames: Option<u64>) {
        let (mut on, notes) = self.perform(cx, id);
        notes.press_key(&mut on, note, frames);
    }

    pub fn lift_key(&mut self, cx: &mut Context, id: PlaybackId, key: u8) {
        let (mut on, notes) = self.perform(cx, id);
        notes.let_go_where(&mut on, |note| note.written == key);
    }

    /// Starts the round robins of a live sequence this far through their turns, from 0 to 1.
    pub fn set_turns(&mut self, id: PlaybackId, fraction: f64) {
        self.parts.get_mut(id, 0).turns = [(fraction * f64::from(TURNS)) as u8; 128];
    }

    /// For when its voices have been cut.
    pub fn drop_notes(&mut self, cx: &mut Context, id: PlaybackId) {
        let (mut on, notes) = self.perform(cx, id);
        notes.drop_all(&mut on);
    }

    /// Leaves a playback whose scope is over to ring out.
    pub fn end(&mut self, cx: &mut Context, id: PlaybackId, cause: Cause) {
        let (mut on, notes) = self.perform(cx, id);
        // Notes that hang over the written end are its tail. Anywhere else they belong to music that has been left.
        if on.playback.transport.tick < on.sequence.end {
            notes.release_all(&mut on);
        }
        notes.lift_pedals(&mut on);
        stems::let_go(&mut on);
        self.report_end(cx, id, cause);
        self.give_way(id);
        cx.tree.set_calling(id, false);
        cx.tree.queue_review(self.all[id].for_stop);
    }
}
