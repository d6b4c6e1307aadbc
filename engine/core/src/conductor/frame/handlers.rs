//! Giving `when` and `every` handlers their turns.

use super::state::Frame;
use super::threads;
use crate::conductor::cause::Cause;
use crate::conductor::ids::{ScopeId, ScriptId};
use crate::conductor::lines::Lines;
use crate::conductor::script::{Halt, World};
use crate::conductor::store::Walk;
use dalsegno_format::event::Resource;

/// `follow_up` runs after each handler, so that the next sees where that one's switch or jump has led.
pub fn run_all(f: &mut Frame, follow_up: fn(&mut Frame)) {
    let mut scripts = Walk::default();
    while let Some(script) = scripts.next(f.scripts.all()) {
        // A round that had to wait comes before this frame's own.
        if f.scripts.has_unfinished_round(script) {
            serve(f, script, Some(follow_up));
        }
        serve(f, script, Some(follow_up));
    }
}

/// Gives a scope's handlers their turn on the line where its music ends, while they can still carry it on.
pub fn run_at_end(f: &mut Frame, scope: ScopeId) {
    if let Some(script) = f.cx.tree[scope].script {
        serve(f, script, None);
    }
}

fn serve(f: &mut Frame, script: ScriptId, follow_up: Option<fn(&mut Frame)>) {
    let (scope, index) = (f.scripts[script].scope, f.cx.banks.script_index(f.scripts[script].code));
    let is_listening = |f: &Frame| f.scripts.all().has(script) && f.reader().listens(scope);
    let is_setting_up = scope.playback().is_some_and(|id| f.playbacks[id].entry.is_some());
    // One that is deferred begins no round, but keeps this frame's lines for later.
    if !is_listening(f) || (is_setting_up && !f.scripts[script].main.is_done() && !f.scripts.is_deferred(script)) {
        return;
    }
    let lines =
        |f: &Frame| if index.has_grids { f.players.lines_for(f.cx.tree, f.playbacks, scope) } else { Lines::default() };
    let (news, was_unfinished) = ((f.cx.pending.changed, lines(f)), f.scripts.has_unfinished_round(script));
    let Some(mut round) = f.scripts.begin_round(script, f.cx.banks, news, follow_up.is_none()) else { return };
    loop {
        let Some((mut thread, paid)) = round.next_to_fire(&mut f.interpreter(script)) else { return };
        match paid {
            Err(Halt::Spinning) => return f.stop_spinning(&thread),
            Err(Halt::Deferred) => return,
            Ok(()) => {}
        }
        if let Some(id) = f.cx.tree.music_of(scope).filter(|_| !round.lines.is_empty()) {
            thread.late = f.playbacks[id].transport.late;
        }
        threads::run(f, &mut thread, false);
        if !f.scripts.keep(thread) {
            f.cx.report_full(Resource::WaitingHandlers, scope, Cause::NONE);
        }
        follow_up.inspect(|follow_up| f.on_account_of(script, follow_up));
        if !is_listening(f) {
            return f.scripts.break_off_round(script);
        }
        round.stale |= f.cx.pending.changed;
        if !was_unfinished {
            round.lines = lines(f);
        }
    }
}
