//! How scopes end. A stop runs the `on stop` handlers, then fades, then closes; an end of its own leaves tails to ring.

use super::motion::Aim;
use super::scope::{Life, Owner, Scope};
use super::script::Wait;
use super::state::State;
use super::step::{Cause, Step};
use dalsegno_format::bank::Reads;
use dalsegno_format::event::Reason;

impl State {
    /// Has a scope looked at before this frame is settled, since it may have come to an end.
    pub fn doubt(&mut self, owner: Owner) {
        if self.exists(owner) && !self.scope(owner).doubtful {
            self.scope_mut(owner).doubtful = self.doubtful.push(owner);
        }
    }
}

impl Step<'_> {
    pub fn stop(&mut self, owner: Owner, fade: u64, cause: Cause) {
        let &Scope { life, held, .. } = self.state.scope(owner);
        match life {
            Life::Live if self.begin_goodbye(owner, fade) => {}
            Life::Hurried => {}
            // What stands still is silent already.
            _ if held => self.close(owner, cause),
            Life::Stopping(_) => {}
            Life::Live | Life::Fading | Life::Over => self.fade_away(owner, fade, cause),
        }
    }

    /// Starts a scope's `on stop` handlers, and says whether it has any.
    fn begin_goodbye(&mut self, owner: Owner, fade: u64) -> bool {
        let has_handlers = self.start_stop_handlers(owner);
        if has_handlers {
            let scope = self.state.scope_mut(owner);
            scope.life = if scope.held { Life::Hurried } else { Life::Stopping(fade) };
            self.state.doubt(owner);
        }
        has_handlers
    }

    /// Stops a player whose starter has been switched away from. It is left as that was, so its tails ring too.
    pub fn dismiss(&mut self, player: Owner) {
        let cause = Cause::because(Reason::Stopped);
        if self.state.scope(player).held {
            self.stop(player, 0, cause);
        } else if !self.begin_goodbye(player, 0) {
            self.finish(player, cause);
            self.for_children(player, |step, child| match child {
                Owner::Playback(key) if step.state.scope(child).life != Life::Over => step.leave(key, 0, cause),
                _ => {}
            });
        }
    }

    /// Fades a scope out and then closes it. A fade that is under way can only be hastened.
    pub fn fade_away(&mut self, owner: Owner, frames: u64, cause: Cause) {
        let scope = self.state.scope_mut(owner);
        if scope.life != Life::Over {
            scope.life = Life::Fading;
        }
        let sooner = self.frames_to_silence(owner).is_some_and(|left| left <= frames);
        if frames == 0 || !(sooner || self.sweep(Aim::Fade(owner), 0.0, frames, None)) {
            self.close(owner, cause);
        }
    }

    /// Ends a scope now: its voices ramp out, and its children are stopped.
    pub fn close(&mut self, owner: Owner, cause: Cause) {
        self.cut(owner);
        self.end_life(owner, cause.with(Reason::Stopped));
        self.for_children(owner, |step, child| match child {
            Owner::Playback(_) => step.close(child, cause),
            _ => step.stop(child, 0, Cause::NONE),
        });
    }

    fn cut(&mut self, owner: Owner) {
        match owner {
            Owner::Playback(key) => self.cut_playback(key),
            Owner::Sound(key) => self.cut_sound(key),
            Owner::Player(_) => {}
        }
    }

    /// Closes a scope and all below it, running no handlers.
    pub fn abolish(&mut self, owner: Owner, cause: Cause) {
        self.cut(owner);
        self.end_life(owner, cause);
        self.for_children(owner, |step, child| step.abolish(child, cause));
        self.close(owner, Cause::NONE);
    }

    pub fn close_bank(&mut self, slot: u8) {
        self.catch_up();
        self.for_owners(|step, owner| {
            if step.state.scope(owner).bank == slot {
                step.abolish(owner, Cause::because(Reason::Stopped));
            }
        });
    }

    /// Ends a scope of its own accord. What is sounding rings out; only what would never end is stopped.
    pub fn finish(&mut self, owner: Owner, cause: Cause) {
        self.end_life(owner, cause);
        self.for_children(owner, Self::stop_if_endless);
    }

    /// Stops a scope that would never end, or else any such below it.
    pub fn stop_if_endless(&mut self, owner: Owner) {
        let endless = match owner {
            Owner::Player(key) => self.player_is_endless(key),
            Owner::Sound(key) => self.sound_is_endless(key),
            Owner::Playback(_) => false,
        };
        if !endless {
            self.for_children(owner, Self::stop_if_endless);
        } else if self.state.scope(owner).life == Life::Live {
            self.stop(owner, 0, Cause::NONE);
        }
    }

    fn end_life(&mut self, owner: Owner, cause: Cause) {
        let scope = self.state.scope_mut(owner);
        if std::mem::replace(&mut scope.life, Life::Over) == Life::Over {
            return;
        }
        scope.ended_by = cause.reason.unwrap_or(Reason::Finished);
        if let Some(script) = scope.script.take() {
            self.end_script(script);
        }
        match owner {
            Owner::Player(key) => self.state.players[key].shut(),
            Owner::Playback(key) => self.end_playback(key, cause),
            Owner::Sound(_) => {}
        }
        self.state.changed |= Reads::PLAYING;
        self.state.doubt(owner);
    }

    /// Moves on each scope that is in doubt. Nowhere else does one leave the tree.
    pub fn review_scopes(&mut self) {
        while let Some(owner) = self.state.doubtful.pop() {
            if !self.state.exists(owner) {
                continue;
            }
            self.state.scope_mut(owner).doubtful = false;
            let spent = match owner {
                Owner::Player(key) => self.player_is_spent(key),
                Owner::Sound(key) => self.sound_is_spent(key),
                Owner::Playback(_) => false,
            };
            match self.state.scope(owner).life {
                Life::Over => self.remove_if_done(owner),
                Life::Stopping(fade) if !self.is_saying_goodbye(owner) => self.fade_away(owner, fade, Cause::NONE),
                Life::Hurried if !self.has_words_to_say(owner) => self.close(owner, Cause::NONE),
                Life::Live | Life::Fading if spent => self.finish(owner, Cause::because(Reason::Finished)),
                _ => {}
            }
        }
    }

    fn has_words_to_say(&self, owner: Owner) -> bool {
        self.state
            .threads
            .iter()
            .any(|thread| thread.errand == Some(owner) && thread.awake && thread.wait == Wait::Ready)
    }

    fn is_saying_goodbye(&self, owner: Owner) -> bool {
        let state = &*self.state;
        let for_stop = |errand: Option<Owner>| errand == Some(owner);
        state.threads.iter().any(|thread| !thread.is_done() && for_stop(thread.errand))
            || state.motions.iter().any(|motion| for_stop(motion.errand()))
            || state.playbacks.iter().any(|(_, it)| it.scope.life != Life::Over && for_stop(it.errand))
    }

    fn remove_if_done(&mut self, owner: Owner) {
        let scope = self.state.scope(owner);
        let (parent, emitter) = (scope.parent, scope.emitter);
        let has_notes = |key| self.state.notes.iter().any(|note| note.playback == key);
        if scope.voices > 0 || matches!(owner, Owner::Playback(key) if has_notes(key)) {
            return;
        }
        if scope.first_child.is_some() && !self.can_hand_over_children(owner) {
            return;
        }
        match owner {
            Owner::Player(key) => self.state.players.remove(key),
            Owner::Playback(key) => self.remove_playback(key),
            Owner::Sound(key) => self.remove_sound(key),
        }
        self.for_children(owner, |step, child| step.state.attach(child, parent));
        self.state.detach(owner);
        self.drop_motions_on_the_departed();
        if let Some(emitter) = emitter {
            self.state.space.leave(emitter);
        }
        if let Some(parent) = parent {
            self.state.doubt(parent);
        }
        self.state.unsettled = true;
    }

    /// A scope that does nothing to its children gives them to its parent, or else a chain of pieces that each start
    /// the next would grow for ever.
    fn can_hand_over_children(&self, owner: Owner) -> bool {
        let (state, scope) = (&*self.state, self.state.scope(owner));
        scope.parent.is_some_and(|parent| state.steering(parent) == state.steering(owner))
            && !scope.paused
            && self.frames_to_silence(owner).is_none()
            && !state.children(owner).any(|child| matches!(child, Owner::Playback(_)))
    }
}
