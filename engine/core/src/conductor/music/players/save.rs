//! Players in saves and fingerprints.

use super::{Players, set_calling};
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::{PlaybackId, PlayerId, ScopeId};
use crate::conductor::music::playbacks::Playbacks;
use crate::conductor::music::player::{Plan, Player, Waiting};
use crate::conductor::restoring::Restoring;
use crate::conductor::tree::Tree;
use dalsegno_format::bank::{Grid, Target};
use dalsegno_format::event::EventKind;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::{Id, Life, Line, Record, Save, SavedScope, SavedSwitch, Spot};

/// Whether a restored playback is neither its player's current one nor a caller yet, and could be.
fn is_unclaimed(tree: &Tree, playbacks: &Playbacks, id: PlaybackId) -> bool {
    tree[id].superseded && !playbacks[id].end_reported && playbacks[id].leaves.is_none()
}

fn claim(cx: &mut Context, playbacks: &mut Playbacks, id: PlaybackId) {
    cx.tree.set_superseded(id, false);
    playbacks.update_paces(cx.tree);
    cx.report(EventKind::SequenceStart { name: cx.tree[id].name }, id, Cause::RESTORED);
}

impl Players {
    pub fn capture(&self, save: &mut Save, id: PlayerId, scope: SavedScope) {
        // What it waits for follows its playbacks, and what stands follows its script.
        let Player { plan, awaiting, waiting: _, standing: _, passed, changes: _ } = &self.0[id];
        save.push(&Record::Player { scope, has_first: plan.first.is_some(), awaiting: awaiting.map(|it| it.0) });
        passed.capture(save, scope.id);
    }

    /// What it plays, what that will go back to, and what it waits for.
    pub fn capture_calls(&self, save: &mut Save, tree: &Tree, playbacks: &Playbacks, id: PlayerId) {
        let serial = |id: PlaybackId| tree[id].serial;
        let waiting =
            self.0[id].waiting.map(|Waiting { route, via, grid, fade_out: fade, fade_in: _, behind, cause: _ }| {
                SavedSwitch { route, via, grid, fade, behind: behind.map(serial) }
            });
        save.push(&Record::Playing { of: tree[id].serial, current: tree[id].current.map(serial), waiting });
        if let Some(waiting) = self.0[id].waiting.filter(|it| it.fade_in != it.fade_out) {
            save.push(&Record::FadeIn { of: tree[id].serial, fade: waiting.fade_in });
        }
        for callee in playbacks.calls(tree[id].current) {
            if let Some(caller) = playbacks[callee].returns_to {
                let for_stop = playbacks[callee].for_stop.map(|scope| tree[scope].serial);
                save.push(&Record::Call { callee: serial(callee), caller: serial(caller), for_stop });
            }
        }
    }

    pub fn standing_spot(of: Id, target: Target) -> Spot {
        Spot::Standing(of, if let Target::Parts(set, param) = target { Some((set, param)) } else { None })
    }

    pub fn capture_standing(&self, save: &mut Save, cx: ContextRef, id: PlayerId) {
        for &(target, value) in self.0[id].standing.all() {
            value.capture(save, Self::standing_spot(cx.tree[id].serial, target), cx.banks);
        }
    }

    /// Makes a saved player again, from its own `bank` if that is loaded.
    pub fn restore(
        &mut self,
        cx: &mut Context,
        (parent, bank): (Option<ScopeId>, Option<BankSlot>),
        (scope, has_first, awaiting): (&SavedScope, bool, Option<Grid>),
    ) -> Option<PlayerId> {
        // The game may have opened it under a name that no bank has.
        let unnamed = || bank.or(cx.banks.loaded().next().map(|it| it.slot)).map(Plan::empty);
        let plan = Plan::named(cx.banks, scope.name, bank).or_else(unnamed)?;
        let plan = Plan { first: plan.first.filter(|_| has_first), ..plan };
        self.add(
            cx,
            scope.name,
            plan,
            awaiting.filter(|_| scope.life != Life::Over),
            Asker::new(parent, Cause::RESTORED),
        )
    }

    pub fn restore_passed(&mut self, id: PlayerId, line: Line) {
        self.0[id].passed.restore(line);
    }

    pub fn restore_calls(
        &mut self,
        cx: &mut Context,
        playbacks: &mut Playbacks,
        record: Record,
        restoring: &Restoring,
    ) -> Option<()> {
        let unclaimed = |id| restoring.playback(id).filter(|id| is_unclaimed(cx.tree, playbacks, *id));
        match record {
            Record::Playing { of, current, waiting } => {
                let id = restoring.player(of).filter(|id| !cx.tree[*id].is_over())?;
                self.0[id].waiting = waiting.map(|SavedSwitch { route, via, grid, fade, behind }| {
                    let behind = behind.and_then(|id| restoring.playback(id));
                    Waiting { route, via, grid, fade_out: fade, fade_in: fade, behind, cause: Cause::RESTORED }
                });
                let current = unclaimed(current?).filter(|it| playbacks[*it].player == id)?;
                cx.tree.set_current(id, cx.tree[id].current.or(Some(current)));
                claim(cx, playbacks, current);
            }
            Record::FadeIn { of, fade } => self.0[restoring.player(of)?].waiting.as_mut()?.fade_in = fade,
            Record::Call { callee, caller, for_stop } => {
                let caller = unclaimed(caller)?;
                let id = playbacks[caller].player;
                let is_open = |it: &PlaybackId| {
                    playbacks[*it].player == id && !cx.tree[*it].superseded && playbacks[*it].returns_to.is_none()
                };
                match restoring.playback(callee).filter(is_open) {
                    Some(callee) => {
                        let playback = playbacks.get_mut(callee);
                        (playback.returns_to, playback.for_stop) =
                            (Some(caller), for_stop.and_then(|id| restoring.scope(id)));
                        set_calling(cx, caller, true);
                    }
                    // What it called is gone, so it goes on.
                    None if cx.tree[id].current.is_none() => _ = cx.tree.set_current(id, Some(caller)),
                    None => return None,
                }
                claim(cx, playbacks, caller);
            }
            _ => {}
        }
        Some(())
    }

    #[cfg(feature = "explore")]
    pub fn fingerprint(&self, id: PlayerId, digest: &crate::conductor::digest::Digest, h: &mut impl std::hash::Hasher) {
        use crate::conductor::{address::Address, music::player::Standing};
        use std::hash::Hash;
        let Player { awaiting, waiting, standing, plan: _, passed: _, changes: _ } = &self.0[id];
        let waiting = waiting.map(|Waiting { route, via, grid, fade_out, fade_in, behind, cause: _ }| {
            (route, via, grid, fade_out, fade_in, digest.age(behind))
        });
        (awaiting.map(|it| it.0), waiting).hash(h);
        // A usual value matters only where it lies over another.
        for &(target, value) in standing.all().iter().skip_while(|(target, value)| *value == Standing::usual(*target)) {
            (target, digest.value(Address::Standing(id, target), value)).hash(h);
        }
    }
}
