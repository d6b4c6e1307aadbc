//! One sequence being played.

use super::transport::Transport;
use crate::conductor::banks::{Asset, Banks};
use crate::conductor::clock::HALF_FRAME;
use crate::conductor::ids::{PlaybackId, PlayerId, ScopeId};
use dalsegno_format::name::NameId;
use dalsegno_format::save::Route;
use dalsegno_format::time::Tick;

/// Anyone may read a playback; only the music changes one.
#[derive(Clone, Debug)]
pub struct Playback {
    pub player: PlayerId,
    pub sequence: Asset,
    /// What it stands in for, if a transition chose it; else its own name.
    pub counts_as: NameId,
    pub transport: Transport,
    /// As a percentage.
    pub tempo: f32,

    /// Until its set-up is over: where the main thread then goes on.
    pub entry: Option<u32>,
    /// Where it came in, until its main thread has caught up.
    pub joined: Option<Tick>,
    /// Its script has said `end`.
    pub ending: bool,
    /// Its handlers have had their turn on the line where it ends.
    pub end_handled: bool,
    pub end_reported: bool,
    pub returns_to: Option<PlaybackId>,
    /// The scope whose stop waits for this call.
    pub for_stop: Option<ScopeId>,
    /// Where it leads, if it is a transition.
    pub onward: Option<Route>,
    /// While the next one's pickup plays over it: when it gives way, by `elapsed`, and the frames of its fade.
    pub leaves: Option<(i128, u64)>,
    /// The `time` at which its player is expected to leave it.
    pub changes_at: Option<i128>,

    /// No note ends before this, by `elapsed`.
    pub next_release: Option<i128>,
    /// Its stems are where the transport is.
    pub stems_placed: bool,
    /// It was playing on the frame before, so a stem that starts now may carry on from one that has run out.
    pub runs_on: bool,
    /// How far its stems were ahead of the transport in a save, until they are placed again.
    pub drift: i64,
    /// Some part's voices have yet to hear of a change to its channel.
    pub channels_moved: bool,
}

impl Playback {
    pub(super) fn new(player: PlayerId, name: NameId, opening: &Opening, rate: u32) -> Self {
        Self {
            player,
            sequence: opening.sequence,
            counts_as: name,
            transport: Transport::new(rate, opening.late),
            tempo: 100.0,
            entry: Some(opening.pc),
            joined: None,
            ending: false,
            end_handled: false,
            end_reported: false,
            returns_to: None,
            for_stop: None,
            onward: None,
            leaves: None,
            changes_at: None,
            next_release: None,
            stems_placed: false,
            runs_on: false,
            drift: 0,
            channels_moved: false,
        }
    }

    /// Whether it would go round at the end of a loop. One that was called, or that is a transition, plays once.
    pub fn may_wrap(&self) -> bool {
        !self.ending && self.onward.is_none() && self.returns_to.is_none()
    }
}

/// Where and how a playback begins.
pub struct Opening {
    pub sequence: Asset,
    pub tick: Tick,
    /// Where its main thread goes on.
    pub pc: u32,
    pub late: i128,
}

impl Opening {
    /// At a place with no label.
    pub fn at(banks: &Banks, sequence: Asset, tick: Tick) -> Self {
        let script = banks.sequence(sequence).script.map(|index| banks.script(Asset { index, ..sequence }));
        let entries = script.map_or(&[][..], |script| &script.entries);
        let pc = entries.get(entries.partition_point(|entry| entry.0 < tick)).map_or(u32::MAX, |entry| entry.1);
        Self { sequence, tick, pc, late: HALF_FRAME }
    }
}
