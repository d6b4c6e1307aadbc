//! Where a player is, for clocks and tools.

use super::Players;
use crate::conductor::clock::{HALF_FRAME, frames_for};
use crate::conductor::context::ContextRef;
use crate::conductor::ids::PlayerId;
use crate::conductor::music::playbacks::Playbacks;
use crate::conductor::view::{PlayerView, SongView, WaitingView};
use dalsegno_format::bank::Grid;
use dalsegno_format::time::{SECOND, Unit};

impl Players {
    /// None if it is silent.
    pub fn song(cx: ContextRef, playbacks: &Playbacks, id: PlayerId) -> Option<SongView> {
        let current = cx.tree[id].current?;
        let (playback, scope) = (&playbacks[current], &cx.tree[current]);
        let behind = if scope.rests() { 0 } else { cx.clock.now - cx.clock.synced };
        let time = playback.transport.time - HALF_FRAME + playback.transport.pace * i128::from(behind);
        Some(SongView {
            player: cx.tree[id].name,
            name: scope.name,
            sequence: (cx.banks.get(scope.bank).serial, playback.sequence.index),
            seconds: time as f64 / SECOND as f64 / f64::from(cx.clock.rate),
            pace: playback.transport.pace as f64 / SECOND as f64,
            paused: scope.rests(),
            beat_offset: playbacks.beats.offset(current),
        })
    }

    /// None if it is silent.
    pub fn view<'a>(&self, cx: ContextRef<'a>, playbacks: &Playbacks, id: PlayerId) -> Option<PlayerView<'a>> {
        let (current, rate) = (cx.tree[id].current?, i128::from(cx.clock.rate));
        let (playback, scope) = (&playbacks[current], &cx.tree[current]);
        let (map, pace) = (&cx.banks.sequence(playback.sequence).time, playback.transport.pace);
        let behind = if scope.rests() { 0 } else { cx.clock.now - cx.clock.synced };
        let time = playback.transport.time + pace * i128::from(behind);
        // The present frame has yet to be played, so a beat that falls on it is still to come.
        let tick = map.tick_at((time - if behind > 0 { pace } else { 0 }) / rate);
        let beat = map.start_of(Unit::Beat, map.count_at(Unit::Beat, tick));
        let next = map.line_after(Unit::Beat, 1, tick);
        let waiting = self.0[id].waiting.map(|it| (it.route.counts_as, it.via, it.grid));
        let waiting = waiting.or(playback.onward.map(|route| (route.counts_as, None, Grid::End)));
        let frames = playback.changes_at.map(|at| frames_for(at - time, pace));
        Some(PlayerView {
            player: cx.tree[id].name,
            bank: cx.banks.get(scope.bank),
            sequence: playback.sequence.index,
            tick,
            place: map.bar_beat(tick),
            frames_to_beat: frames_for(map.time_at(next) * rate - time, pace),
            beat_frames: frames_for((map.time_at(next) - map.time_at(beat)) * rate - pace / 2, pace),
            tempo: playback.tempo,
            paused: scope.suspended,
            caller: playback.returns_to.map(|caller| cx.tree[caller].name),
            waiting: waiting.map(|(to, via, on)| WaitingView { to, via, on, frames }),
            playback: current,
        })
    }
}
