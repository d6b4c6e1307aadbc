//! What players, playbacks and sounds have in common.

use crate::conductor::ids::{EmitterId, PlaybackId, ScopeId, ScriptId};
use crate::voice::Steering;
use dalsegno_format::bank::Index;
use dalsegno_format::command::Handle;
use dalsegno_format::event::{BankSerial, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::Life;

/// What a scope is born with.
#[derive(Clone, Copy, Debug, Default)]
pub struct NewScope {
    pub name: NameId,
    pub bank: BankSlot,
    pub parent: Option<ScopeId>,
    pub bus: Option<u16>,
    /// With none it has its parent's.
    pub emitter: Option<EmitterId>,
    pub handle: Option<Handle>,
}

/// Anyone may read a scope; only the tree changes one.
#[derive(Clone, Debug)]
pub struct Scope {
    pub name: NameId,
    pub bank: BankSlot,
    /// Lower is older.
    pub serial: u64,
    pub parent: Option<ScopeId>,
    pub(super) first_child: Option<ScopeId>,
    pub(super) next_sibling: Option<ScopeId>,
    pub(super) previous_sibling: Option<ScopeId>,
    pub life: Life,
    pub ended_by: Reason,
    /// It was itself asked to pause.
    pub paused: bool,
    /// It stands still, because it, its bus or a scope above it is paused.
    pub suspended: bool,
    /// It began under a pause, as a jingle in a pause menu does, and that pause does not suspend it.
    pub(super) exempt: bool,
    /// As a factor, or as power in a cross-fade.
    pub fade: f32,
    pub(super) crossfades: bool,
    /// What it does to its own voices and to those below it, beside the fade.
    pub(super) steering: Steering,
    pub script: Option<ScriptId>,
    pub bus: Option<u16>,
    pub emitter: Option<EmitterId>,
    /// A sound that the game played: the game's name for it.
    pub handle: Option<Handle>,
    /// A sound: its emitter's name and the sample that it last picked, which its events give.
    pub emitter_name: Option<NameId>,
    pub sample: Option<(BankSerial, Index)>,
    /// A sound whose sample has markers: the first frame of which they are yet to be reported.
    pub markers_from: Option<u32>,
    /// A sound that its parent's `on stop` played, and that neither that stop nor its fade touches.
    pub is_tail: bool,
    /// A player: what it plays now.
    pub current: Option<PlaybackId>,
    /// A playback: it waits for the sequence that it called.
    pub calling: bool,
    /// A playback: its player has gone on to another sequence.
    pub superseded: bool,
    pub(super) needs_steering: bool,
    pub(super) needs_review: bool,
}

impl Scope {
    pub(super) fn new(new: NewScope, serial: u64) -> Self {
        let NewScope { name, bank, parent, bus, emitter, handle } = new;
        Self {
            name,
            bank,
            serial,
            parent,
            first_child: None,
            next_sibling: None,
            previous_sibling: None,
            life: Life::Live,
            ended_by: Reason::Finished,
            paused: false,
            suspended: false,
            exempt: false,
            fade: 1.0,
            crossfades: false,
            steering: Steering::default(),
            script: None,
            bus,
            emitter,
            handle,
            emitter_name: None,
            sample: None,
            markers_from: None,
            is_tail: false,
            current: None,
            calling: false,
            superseded: false,
            needs_steering: false,
            needs_review: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.life == Life::Over
    }

    /// Whether its time stands still.
    pub fn rests(&self) -> bool {
        self.suspended || self.calling
    }

    /// Whether a playback is what its player plays, or will go back to.
    pub fn is_in_play(&self) -> bool {
        !self.is_over() && !self.superseded
    }

    pub fn has_children(&self) -> bool {
        self.first_child.is_some()
    }
}
