//! Running threads: each action is carried out before the script goes on. A sound that a script plays runs its own
//! script at once, so beginning a sound is here too.

use super::apply::apply;
use super::reader::cell_of;
use super::state::Frame;
use super::{lifetime, playing, switching, values};
use crate::conductor::address::Address;
use crate::conductor::banks::Asset;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::{PlaybackId, ScopeId, SoundId};
use crate::conductor::motion::Drive;
use crate::conductor::script::{Action, Halt, Thread, Wait};
use crate::conductor::sounds::Request;
use crate::conductor::store::Walk;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Repeat, TimeUnit};
use dalsegno_format::command::{Command, PlayOptions};
use dalsegno_format::event::{EventKind, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::time::SECOND;

/// Runs a scope's main thread, if it is ready.
pub fn run_main(f: &mut Frame, scope: ScopeId) {
    if let Some(mut thread) = f.cx.tree[scope].script.and_then(|script| f.scripts.ready_main(script, &f.reader())) {
        run(f, &mut thread, true);
        f.scripts.put_main(thread);
    }
}

/// Runs the threads of sounds and of handlers whose wait is over.
pub fn run_ready(f: &mut Frame) {
    let mut scripts = Walk::default();
    while let Some(id) = scripts.next(f.scripts.all()) {
        if let scope @ ScopeId::Sound(_) = f.scripts[id].scope {
            run_main(f, scope);
        }
    }
    let mut next = 0;
    while let Some((at, mut thread)) = f.scripts.ready_thread(next, &f.reader()) {
        run(f, &mut thread, false);
        f.scripts.put_thread(at, thread);
        next = at + 1;
    }
}

/// Runs a thread until it waits, rests, ends or is deferred.
pub fn run(f: &mut Frame, thread: &mut Thread, is_main: bool) {
    let scope = thread.scope;
    let score = scope.playback().filter(|_| is_main);
    if let Some((tick, id)) = thread.wake().zip(score) {
        f.playbacks.arrive(&f.cx, id, tick);
    }
    while thread.wait == Wait::Ready {
        let next = if f.scripts.all().has(thread.script) {
            f.interpreter(thread.script).next_action(thread)
        } else {
            Ok(None)
        };
        let (pc, action) = match next {
            Ok(Some(next)) => next,
            Err(Halt::Deferred) => {
                thread.deferred_at = thread.deferred_at.or(score.map(|id| f.playbacks[id].transport.tick));
                break;
            }
            Ok(None) | Err(Halt::Spinning) => {
                if next.is_err() {
                    f.stop_spinning(thread);
                }
                thread.wait = Wait::Done;
                break;
            }
        };
        let cause = f.scripts.cause_of(f.cx.banks, thread, pc);
        f.on_account_of(thread.script, |f| {
            if !score.is_some_and(|id| follow_score(f, id, action, thread, cause)) {
                act(f, (pc, action), thread, Asker { scope: Some(scope), cause, for_stop: thread.for_stop });
            }
            lifetime::end_stolen(f);
        });
        let has_paused = matches!(action, Action::Command(Command::Pause(_)));
        thread.awake = !is_main && (thread.awake || has_paused) && f.cx.tree[scope].suspended;
        let must_leave = |id| f.players.due_change(f.cx.as_ref(), f.playbacks, id, false).is_some();
        if thread.rests(&f.reader()) || (matches!(action, Action::EndPass) && score.is_some_and(must_leave)) {
            break;
        }
    }
    thread.is_catching_up &= f.scripts.is_deferred(thread.script);
    if thread.lets_time_pass() {
        thread.deferred_at = None;
        f.scripts.fuel(thread.script).note_wait();
    }
    if thread.is_done() || thread.awake {
        f.cx.tree.queue_review(scope);
        f.cx.tree.queue_review(thread.for_stop);
    }
    f.cx.pending.unsettled = true;
}

/// Carries out an action if it ties a sequence's main thread to its transport, and says whether it does.
fn follow_score(f: &mut Frame, id: PlaybackId, action: Action, thread: &mut Thread, cause: Cause) -> bool {
    match action {
        Action::Enter => {
            thread.pc = f.playbacks.enter(id);
            f.scripts.set_rerunning(thread.script, false);
        }
        Action::At(tick) => {
            thread.is_catching_up = f.playbacks.is_catching_up(id, tick);
            thread.deferred_at = thread.deferred_at.and(Some(tick));
            if tick > f.playbacks[id].transport.tick {
                (thread.wait, thread.readings) = (Wait::Tick(tick), Default::default());
            } else {
                f.playbacks.arrive(&f.cx, id, tick);
            }
        }
        Action::EndPass => f.playbacks.end_pass(id),
        // The music has run on meanwhile, and must not be dragged back by a jump that would not have moved it.
        Action::Seek { tick, pc } if thread.deferred_at == Some(tick) => thread.pc = pc,
        Action::Seek { tick, pc } => {
            thread.deferred_at = None;
            f.playbacks.report_markers(&mut f.cx, id, thread.pc);
            f.playbacks.jump(&mut f.cx, id, tick, None, if pc < thread.pc { cause.with(Reason::Loop) } else { cause });
            thread.pc = pc;
        }
        Action::Command(Command::Goto { label, .. }) => {
            let sequence = f.playbacks[id].sequence;
            match f.cx.banks.get(sequence.bank).label(sequence.index, label) {
                Some(marker) if thread.deferred_at == Some(marker.tick) => thread.pc = marker.pc,
                _ => {
                    thread.deferred_at = None;
                    f.playbacks.report_markers(&mut f.cx, id, thread.pc);
                    thread.pc = switching::goto(f, id, label, cause).unwrap_or(thread.pc);
                }
            }
        }
        _ => return false,
    }
    true
}

fn act(f: &mut Frame, (pc, action): (u32, Action), thread: &mut Thread, asker: Asker) {
    match action {
        Action::Command(command) => _ = apply(f, command, asker),
        Action::Play { sound, wait } => {
            let sound = play(f, thread, (pc, sound), asker);
            if wait {
                // A refused sound takes a moment too, or else a loop around it would spin.
                thread.wait = sound.map_or(Wait::Time { left: QUANTUM as i128 * SECOND, musical: false }, Wait::Sound);
            }
        }
        Action::Set(target, value) => values::set_target(f, thread.script, target, value, asker),
        Action::Sweep(target, to, over) => values::sweep_target(f, thread.script, target, (to, over), asker),
        Action::Move(to, over) => super::scene::fly(f, thread.script, to, over, asker),
        Action::Bind(target, pc) => values::bind_target(f, thread.script, target, pc),
        Action::Wait(duration) => {
            let left = f.playbacks.length_of(f.cx.as_ref(), duration, asker.scope) - thread.late;
            thread.wait = Wait::Time { left, musical: duration.unit != TimeUnit::Seconds };
        }
        Action::Emit(name) => f.cx.report(EventKind::Emit { name }, asker.scope, asker.cause),
        Action::End => {
            match thread.scope {
                ScopeId::Playback(id) => f.playbacks.end_here(id),
                scope => lifetime::close(f, scope, asker.cause),
            }
            thread.wait = Wait::Done;
        }
        Action::EndPass => {}
        // These have no place on this thread.
        Action::Enter | Action::At(_) | Action::Seek { .. } => thread.wait = Wait::Done,
    }
}

fn play(f: &mut Frame, thread: &Thread, (pc, sound): (u32, NameId), asker: Asker) -> Option<SoundId> {
    let playing = || f.cx.tree.children(thread.scope).find(|it| f.cx.tree[*it].name == sound)?.sound();
    f.scripts[thread.script].rerunning.then(playing).flatten().or_else(|| {
        let next = f.cx.banks.script(f.scripts[thread.script].code).play_grid_at(pc);
        let options = PlayOptions { next, ..PlayOptions::default() };
        let id = apply(f, Command::Play { sound, handle: None, emitter: None, options }, asker)?;
        if asker.for_stop.is_some_and(|stopping| lifetime::plays_tails(f, stopping)) {
            f.cx.tree.set_tail(id);
        }
        begin_sound(f, id);
        Some(id)
    })
}

/// Starts a sound's layers, its scattering and its script, which runs until it first waits.
pub fn begin_sound(f: &mut Frame, id: SoundId) {
    if !f.sounds.begin(f.cx.tree, id) {
        return;
    }
    begin_layers(f, id, true);
    begin_fixed_layers(f, id, false);
    f.scatterers.begin(&mut f.cx, f.sounds, id, false);
    if f.attach_script(id.into(), f.sounds.sound(f.cx.banks, id).script).is_some() {
        run_main(f, id.into());
    }
    if f.cx.voices.of_sound(id).is_none() {
        f.cx.tree.queue_review(id);
    }
}

/// Starts the sounds whose grid has a line on this frame.
pub fn start_waiting(f: &mut Frame) {
    while let Some(id) = playing::next_due(f) {
        playing::start_due(f, id);
        begin_sound(f, id);
    }
}

fn picked_by(f: &Frame, id: SoundId) -> Asker {
    Asker::new(id.into(), Cause::because(Reason::PickedBy(f.cx.tree[id].name)))
}

/// Ties a sound's layers to their curves. With `starts` it also starts those that are not playing.
pub fn begin_layers(f: &mut Frame, id: SoundId, starts: bool) {
    let in_bank = |f: &Frame, index| Asset { index, ..f.sounds[id].sound };
    let is_restored = f.cx.tree[id].has_children();
    for layer in &f.sounds.sound(f.cx.banks, id).layers {
        let (sound, curve) = (in_bank(f, layer.sound), in_bank(f, layer.curve));
        let cell = cell_of(f.cx.as_ref(), in_bank(f, layer.register), id.into());
        let share = Some(f.cx.banks.curve(curve).at(f.registers.exact(cell)).clamp(0.0, 127.0));
        let is_free = |it: &SoundId| f.sounds[*it].sound == sound && f.motions.drive_of(Address::Share(*it)).is_none();
        let playing =
            is_restored.then(|| f.cx.tree.children(id.into()).filter_map(ScopeId::sound).find(is_free)).flatten();
        let options = PlayOptions { from: f.sounds[id].options.from, ..PlayOptions::default() };
        let request = Request { share, options, ..Request::default() };
        if let Some(child) = playing.or_else(|| starts.then(|| playing::play(f, sound, request, picked_by(f, id)))?) {
            values::start_motion(f, Address::Share(child), Drive::Curve { cell, curve });
            begin_sound(f, child);
        } else if !is_restored && f.cx.tree.sounds().spare() == 0 {
            return;
        }
    }
}

/// Starts the layers that follow no register. After an edit only the loops that are not playing are started.
pub fn begin_fixed_layers(f: &mut Frame, id: SoundId, is_edited: bool) {
    let PlayOptions { from, looping, .. } = f.sounds[id].options;
    for &index in &f.sounds.sound(f.cx.banks, id).fixed_layers {
        let sound = Asset { index, ..f.sounds[id].sound };
        let is_playing =
            || f.cx.tree.children(id.into()).filter_map(ScopeId::sound).any(|it| f.sounds[it].sound == sound);
        if is_edited && (f.cx.banks.sound(sound).repeat == Repeat::Once || is_playing()) {
            continue;
        }
        let request =
            Request { options: PlayOptions { from, looping, ..PlayOptions::default() }, ..Request::default() };
        if let Some(child) = playing::play(f, sound, request, picked_by(f, id)) {
            begin_sound(f, child);
        } else if f.cx.tree.sounds().spare() == 0 || f.cx.is_overworked() {
            return;
        }
    }
}

/// Plays the scattered one-shots that are due.
pub fn scatter(f: &mut Frame) {
    for at in 0..f.scatterers.len() {
        if f.cx.is_overworked() {
            return;
        }
        if let Some((parent, sound, request)) = f.scatterers.take_due(&mut f.cx, f.sounds, f.space, at)
            && let Some(id) = playing::play(f, sound, request, picked_by(f, parent))
        {
            begin_sound(f, id);
        }
    }
}
