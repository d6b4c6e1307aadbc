//! What music and sounds are lent to do their work: the tree, the voices, chance, and a way to report.

use super::banks::Banks;
use super::cause::Cause;
use super::clock::Clock;
use super::ids::{ScopeId, SoundId, VoiceId};
use super::random::Random;
use super::store::Bounded;
use super::tree::{Children, Tree};
use super::voices::{Claim, Robbed, Sink, Status, Voices};
use super::work;
use crate::output::Output;
use crate::voice::{Setting, Voice};
use dalsegno_format::bank::Reads;
use dalsegno_format::event::{Event, EventKind, Fault, Noun, Reason, Resource};
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;

/// What has happened on this frame that the rest of the conductor has yet to react to.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Pending {
    /// Something happened that something else may be waiting for.
    pub unsettled: bool,
    /// What binds and handlers have not yet been told of.
    pub changed: Reads,
    /// Sounds that have lost their voices to others, and are yet to be ended.
    pub stolen: Bounded<SoundId>,
    /// The [`work`] that has been done, and that a script may have to pay for.
    pub work: u32,
    pub load: work::Load,
    /// How many times the settling of this frame has gone round.
    pub laps: u32,
    /// A save has been restored on this frame. Its bank may have changed, so every scope is to be looked at.
    pub is_resuming: bool,
}

impl Pending {
    pub fn new(sounds: usize) -> Self {
        let (stolen, load) = (Bounded::new(sounds), work::Load::default());
        Self { unsettled: false, changed: Reads::NOTHING, stolen, work: 0, load, laps: 0, is_resuming: false }
    }

    pub fn is_settled(&self) -> bool {
        !self.unsettled && self.changed == Reads::NOTHING
    }
}

pub struct Context<'a> {
    pub banks: &'a Banks,
    pub clock: &'a mut Clock,
    pub pending: &'a mut Pending,
    pub tree: &'a mut Tree,
    pub voices: &'a mut Voices,
    pub random: &'a mut Random,
    pub out: &'a mut dyn Output,
}

/// The same, for work that only looks.
#[derive(Clone, Copy)]
pub struct ContextRef<'a> {
    pub banks: &'a Banks,
    pub clock: &'a Clock,
    pub tree: &'a Tree,
    pub voices: &'a Voices,
}

impl ContextRef<'_> {
    /// An event in `scope`, on the present frame.
    pub fn event(&self, kind: EventKind, scope: Option<ScopeId>, Cause { statement, reason }: Cause) -> Event {
        let ((player, sequence), sound) = (self.tree.setting_of(scope), self.tree.handle_of(scope));
        let own = scope.and_then(ScopeId::sound).map(|id| (self.tree[id].emitter_name, self.tree[id].sample));
        let (emitter, sample) = own.unwrap_or_default();
        Event { frame: self.clock.now, kind, player, sequence, sound, emitter, sample, source: statement, reason }
    }
}

impl Context<'_> {
    #[inline]
    pub fn charge(&mut self, work: u32) {
        self.pending.work = self.pending.work.saturating_add(work);
        self.pending.load.add(work);
    }

    /// Whether what can wait must wait for the next quantum. The checker explores a score, not its load.
    #[inline]
    pub fn is_overworked(&mut self) -> bool {
        self.pending.load.is_full(self.clock) && self.out.probe().is_none()
    }

    pub fn as_ref(&self) -> ContextRef<'_> {
        ContextRef { banks: self.banks, clock: self.clock, tree: self.tree, voices: self.voices }
    }

    /// Reports an event that happened in `scope`.
    #[inline]
    pub fn report(&mut self, kind: EventKind, scope: impl Into<Option<ScopeId>>, cause: Cause) {
        self.charge(work::EVENT);
        self.out.event(&self.as_ref().event(kind, scope.into(), cause));
    }

    pub fn report_fault(&mut self, fault: Fault, scope: Option<ScopeId>, cause: Cause) {
        self.report(EventKind::Error(fault), scope, cause);
    }

    pub fn report_unknown(&mut self, noun: Noun, name: NameId, scope: impl Into<Option<ScopeId>>, cause: Cause) {
        self.report_fault(Fault::Unknown(noun, name), scope.into(), cause);
    }

    pub fn report_full(&mut self, resource: Resource, scope: impl Into<Option<ScopeId>>, cause: Cause) {
        self.report_fault(Fault::Full(resource), scope.into(), cause);
    }

    pub fn report_stolen(&mut self, sound: SoundId, cause: Cause) {
        let scope = &self.tree[sound];
        self.report(EventKind::SoundStolen { sound: scope.name, handle: scope.handle }, sound, cause);
    }

    /// Call for each scope that has been added to the tree.
    pub fn welcome(&mut self, scope: ScopeId) {
        self.charge(work::SCOPE);
        self.update_suspension(scope);
        self.pending.changed |= Reads::PLAYING;
    }

    pub fn update_suspension(&mut self, scope: ScopeId) {
        self.charge_for_family(scope);
        self.pending.unsettled |= self.tree.update_suspension(scope, self.banks.buses());
    }

    /// Charges for a walk over a scope and all below it.
    pub fn charge_for_family(&mut self, scope: ScopeId) {
        self.charge(work::looks(4 * self.tree.count_from(scope)));
    }

    /// Charges for a search for a voice to steal, if one is needed.
    fn charge_for_place(&mut self) {
        if self.voices.audible().len() >= self.voices.limit() {
            self.charge(work::looks(4 * self.voices.limit()));
        }
    }

    /// The voices, and what they need to be changed.
    pub fn voices_and_sink(&mut self) -> (&mut Voices, Sink<'_>) {
        (self.voices, Sink { banks: self.banks, clock: self.clock, out: self.out })
    }

    /// Starts the voice that `make` builds for the claim's scope.
    #[inline(always)]
    pub fn add_voice(&mut self, claim: Claim, make: impl FnOnce(Setting) -> Voice) -> Result<VoiceId, Reason> {
        self.add_voice_from(self.tree[claim.scope].bank, claim, make)
    }

    /// The same, for a sample that may lie in another bank than the scope's.
    #[inline(always)]
    pub fn add_voice_from(
        &mut self,
        bank: BankSlot,
        claim: Claim,
        make: impl FnOnce(Setting) -> Voice,
    ) -> Result<VoiceId, Reason> {
        let (scope, Clock { rate, now, .. }) = (&self.tree[claim.scope], *self.clock);
        let profile = self.banks.get(bank).about.profile;
        let setting = Setting { rate, profile, bank, bus: scope.bus.unwrap_or(0), now };
        let serial = self.tree.next_serial();
        self.charge(work::VOICE_START);
        self.charge_for_place();
        let (voices, mut sink) = self.voices_and_sink();
        let (id, robbed) = voices.add(&mut sink, make(setting), setting, claim, serial)?;
        self.report_theft(robbed);
        Ok(id)
    }

    pub fn change_voice<T>(&mut self, id: VoiceId, change: impl FnOnce(&mut Voice) -> T) -> T {
        self.charge(work::VOICE_CHANGE);
        let (voices, mut sink) = self.voices_and_sink();
        voices.change(&mut sink, id, change)
    }

    /// Changes a voice in a way that may make it audible or inaudible.
    pub fn change_level(&mut self, id: VoiceId, paused: bool, change: impl FnOnce(&mut Voice)) {
        self.charge(work::VOICE_CHANGE);
        if self.voices[id].status == Status::Outranked {
            self.charge_for_place();
        }
        let (voices, mut sink) = self.voices_and_sink();
        let robbed = voices.change_level(&mut sink, id, paused, change);
        self.report_theft(robbed);
    }

    pub fn cut_voice(&mut self, id: VoiceId) {
        let (voices, mut sink) = self.voices_and_sink();
        voices.cut(&mut sink, id);
    }

    pub fn cut_voices_of(&mut self, scope: ScopeId) {
        let count = if scope.playback().is_some() { self.voices.of_music().len() } else { 1 };
        self.charge(work::VOICE_CHANGE * count as u32);
        let (voices, mut sink) = self.voices_and_sink();
        voices.cut_all_of(&mut sink, scope);
    }

    /// Takes away the voices that a restore has brought beyond the limit.
    pub fn trim_voices(&mut self) {
        loop {
            let (voices, mut sink) = self.voices_and_sink();
            let Some(robbed) = voices.trim(&mut sink) else { return };
            self.report_theft(robbed);
        }
    }

    /// Reports a theft. Music only loses the one voice, but a sound goes with all that it plays, even the thief.
    #[inline]
    fn report_theft(&mut self, robbed: Robbed) {
        let Some(scope) = robbed else { return };
        let cause = Cause::because(Reason::Voices(self.voices.limit() as u32));
        let Some(sound) = scope.sound() else { return self.report(EventKind::VoiceStolen, scope, cause) };
        self.report_stolen(sound, cause);
        self.cut_voices_below(scope);
        self.pending.stolen.push(sound);
    }

    fn cut_voices_below(&mut self, scope: ScopeId) {
        let mut children = Children::of(self.tree, scope);
        while let Some(child) = children.next(self.tree) {
            self.cut_voices_of(child);
            self.cut_voices_below(child);
        }
    }
}
