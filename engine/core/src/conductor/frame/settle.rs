//! The order of things on one frame, and the sleep until the next that matters.

use super::apply::apply;
use super::reader::{Reader, cell_of};
use super::state::Frame;
use super::{buses, controllers, cueing, drive, handlers, joining, lifetime, smoothing, subjects, threads, values};
use crate::conductor::address::Address;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::clock::NEVER;
use crate::conductor::ids::ScopeId;
use crate::conductor::motion::{Drive, Motion};
use crate::conductor::script::{Scripts, World};
use crate::conductor::voices::{Ended, Stem};
use crate::conductor::{sounds, work};
use crate::link::FOLLOW;
use dalsegno_format::QUANTUM;
use dalsegno_format::command::{Command, Cue, Subject};
use dalsegno_format::event::Reason;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::Life;

pub fn run_until(f: &mut Frame, to: u64) {
    while f.cx.clock.now < to {
        if next_due(f) <= f.cx.clock.now {
            settle(f);
        }
        if f.cx.clock.now.is_multiple_of(QUANTUM as u64) && !f.cx.clock.skipping {
            buses::update_desk(f);
        }
        f.cx.clock.now = to.min(next_due(f)).max(f.cx.clock.now + 1);
    }
}

fn next_due(f: &Frame) -> u64 {
    f.cx.clock.wake.min(f.cx.voices.next_due().max(f.cx.pending.load.resumes_at))
}

pub fn mix_voices(f: &mut Frame) {
    let (voices, mut sink) = f.cx.voices_and_sink();
    voices.mix(&mut sink);
    joining::lead_in(f);
}

fn sweep_rests(scripts: &Scripts, world: &Reader, motion: &Motion) -> bool {
    if let Drive::Bind { script, .. } = motion.drive {
        return scripts.scope_of(script).is_some_and(|scope| world.rests(scope, None));
    }
    match (motion.sweeper(), motion.address) {
        (Some(by), _) => scripts.scope_of(by.script).is_some_and(|scope| world.rests(scope, by.for_stop)),
        // A fade in and the game's changes wait with their sound. A fade out does not.
        (None, Address::GameSound(id, _) | Address::Fade(ScopeId::Sound(id))) => {
            world.cx.tree[id].life == Life::Live && (world.cx.tree[id].suspended || world.sounds[id].is_waiting())
        }
        (None, _) => false,
    }
}

/// Brings every countdown and transport to the present frame, and sees that the frame is settled.
pub fn catch_up(f: &mut Frame) {
    let clock = &mut *f.cx.clock;
    let frames = clock.now - clock.synced;
    (clock.synced, clock.wake) = (clock.now, clock.now);
    f.scripts.begin_frame(clock);
    if frames > 0 {
        let (world, scripts, motions) = f.with_reader();
        scripts.elapse(frames, &world);
        motions.elapse(frames, |it| sweep_rests(scripts, &world, it));
        f.scatterers.elapse(frames);
        f.players.elapse(f.cx.tree);
        f.playbacks.elapse(&mut f.cx, frames);
    }
}

/// Carries out a command of the game's, before anything else that is due on this frame.
pub fn obey(f: &mut Frame, command: Command) {
    catch_up(f);
    cueing::cancel(f, &command);
    let is_deferred = |handle| f.sounds.deferred().is_some_and(|id| f.sounds.with_handle(handle) == Some(id));
    if !matches!(command, Command::SetLocal { of: Subject::Handle(handle), .. } if is_deferred(handle)) {
        begin_deferred_sound(f);
    }
    if let started @ Some(_) = apply(f, command, Asker::GAME) {
        f.sounds.defer(started);
    }
}

pub fn cue(f: &mut Frame, cue: Cue) {
    catch_up(f);
    cueing::add(f, cue);
}

fn begin_deferred_sound(f: &mut Frame) {
    if let Some(id) = f.sounds.defer(None) {
        threads::begin_sound(f, id);
    }
}

fn settle(f: &mut Frame) {
    catch_up(f);
    f.cx.pending.load.begin_frame(f.cx.clock);
    begin_deferred_sound(f);
    while let Some((cell, value)) = f.registers.take_due(f.cx.clock.now) {
        smoothing::write(f, cell, value.into(), None, Cause::GAME);
    }
    sounds::report_markers(&mut f.cx);
    end_due_voices(f);
    if FOLLOW {
        move_glides(f);
    }
    move_sweeps(f);
    threads::scatter(f);
    // This ends because whatever unsettles a frame again has spent fuel or taken one of a player's changes.
    loop {
        while let Some(command) = cueing::take_due(f) {
            obey(f, command);
        }
        begin_deferred_sound(f);
        (f.cx.pending.unsettled, f.cx.pending.work) = (false, 0);
        values::follow_changes(f);
        drive::drive_music(f);
        threads::run_ready(f);
        handlers::run_all(f, drive::drive_music);
        threads::start_waiting(f);
        lifetime::review(f);
        if f.cx.pending.is_resuming && f.cx.pending.laps == 0 {
            lifetime::for_scopes(f, |f, scope| f.cx.tree.queue_review(scope));
            lifetime::review(f);
        }
        f.cx.charge(work::looks(6 * f.scripts.load() + 3 * f.motions.all().len()));
        f.scripts.charge_latest(f.cx.pending.work);
        if f.cx.pending.is_settled() {
            break;
        }
        f.cx.pending.laps += 1;
    }
    f.cx.pending.laps = 0;
    cueing::drop_stranded(f);
    drive::play_music(f);
    f.sounds.follow_moves(&mut f.cx, f.space);
    f.cx.pending.work = 0;
    f.cx.charge(work::SCOPE + work::looks(4 * (f.scripts.load() + f.motions.all().len() + f.scatterers.len())));
    let is_overworked = f.cx.is_overworked();
    f.cx.pending.load.end_frame(is_overworked);
    steer(f);
    f.scripts.charge_latest(f.cx.pending.work);
    f.scripts.end_frame();
    if std::mem::take(&mut f.cx.pending.is_resuming) {
        lifetime::for_scopes(f, |f, scope| f.cx.tree.queue_steering(scope));
        f.cx.voices.set_resuming(true);
        steer(f);
        f.cx.voices.set_resuming(false);
    }
    sounds::report_markers(&mut f.cx);
    let cx = f.cx.as_ref();
    f.scatterers.plan(cx, f.sounds, |register, sound| f.registers.exact(cell_of(cx, register, sound.into())));
    f.cx.clock.wake = next_wake(f).max(f.cx.pending.load.resumes_at);
}

fn end_due_voices(f: &mut Frame) {
    if f.cx.voices.next_due() > f.cx.clock.now {
        return;
    }
    f.cx.voices.find_ended(f.cx.clock.now);
    f.cx.charge(work::looks(f.cx.voices.len()));
    while !f.cx.is_overworked() {
        let (voices, mut sink) = f.cx.voices_and_sink();
        let Some(Ended { scope, role, overshoot, ending }) = voices.take_ended(&mut sink) else { return };
        f.cx.tree.queue_review(scope);
        if let (Some(playback), Some(part), Some((voice, ending))) = (scope.playback(), role.part(), ending) {
            let stem = Stem { player: f.playbacks[playback].player, playback, part, voice };
            f.cx.voices.joins_mut().offer(stem, ending, f.cx.clock);
        }
        let ending = ending.map(|(_, ending)| ending);
        if scope.sound().is_some_and(|id| !f.sounds.follow_on(&mut f.cx, f.space, id, overshoot, ending)) {
            lifetime::finish(f, scope, Cause::because(Reason::Finished));
        }
        lifetime::end_stolen(f);
    }
}

fn move_glides(f: &mut Frame) {
    for at in 0..f.motions.all().len() {
        let motion @ Motion { address, drive } = f.motions.all()[at];
        let Some(glide) = drive.glide().filter(|glide| glide.is_due(f.cx.clock.now)) else { continue };
        if !sweep_rests(f.scripts, &f.reader(), &motion) {
            let cause = match (drive, address) {
                (Drive::Smooth(_), Address::Register(cell)) if !controllers::holds(f, cell) => Cause::GAME,
                _ => Cause::NONE,
            };
            values::write(f, address, glide.value(address).into(), None, cause);
            f.motions.set_glide(at, Some(glide).filter(|glide| !glide.has_arrived()));
        }
    }
}

fn move_sweeps(f: &mut Frame) {
    let mut next = 0;
    while let Some((address, value)) = f.motions.next_write(&mut next, f.cx.clock.now) {
        values::write(f, address, value.into(), None, Cause::NONE);
    }
    while let Some(motion) = f.motions.take_arrived() {
        f.cx.tree.queue_review(motion.for_stop());
        match motion.address {
            Address::Fade(scope) if f.cx.tree[scope].fade == 0.0 => lifetime::close(f, scope, Cause::NONE),
            Address::Snapshot(_) => f.desk.snapshots_mut().drop_lifted(),
            _ => {}
        }
    }
}

fn steer(f: &mut Frame) {
    let mut next = 0;
    while let Some(scope) = f.cx.tree.next_to_steer(&mut next) {
        match scope {
            ScopeId::Playback(id) => f.playbacks.steer(&mut f.cx, id),
            ScopeId::Sound(id) => f.sounds.steer(&mut f.cx, f.space, id),
            ScopeId::Player(_) => {}
        }
        lifetime::end_stolen(f);
    }
}

fn next_wake(f: &Frame) -> u64 {
    let (cx, world) = (f.cx.as_ref(), f.reader());
    // Striking a note can end a sound, whose scripts hear of it on the next frame.
    let has_loose_ends = !f.cx.pending.is_settled() || cx.tree.has_any_to_review();
    let waits = [
        has_loose_ends.then_some(1),
        f.playbacks.frames_to_next(cx, |script| f.scripts.awaited_tick(script), |script| f.scripts.is_deferred(script)),
        f.players.frames_to_pickups(cx, f.playbacks),
        f.scripts.frames_to_next(cx.clock, &world),
        f.motions.frames_to_next(cx.clock.now, cx.clock.skipping, |it| sweep_rests(f.scripts, &world, it)),
        f.scatterers.frames_to_next(),
        sounds::frames_to_marker(cx),
        cueing::frames_to_next(f),
        f.registers.next_due().map(|due| cx.clock.until(due)),
        f.space.next_due().map(|due| cx.clock.until(due)),
    ];
    waits.into_iter().flatten().min().map_or(NEVER, |frames| cx.clock.now.saturating_add(frames.max(1)))
}

/// Takes in the registers, buses and needs of the banks now loaded.
pub fn adopt_banks(f: &mut Frame) {
    catch_up(f);
    f.registers.adopt(f.cx.banks);
    f.desk.adopt(f.cx.banks);
    f.cx.voices.adopt(f.cx.banks);
    // A bus may now lie under one that is paused, or no longer.
    subjects::update_all_suspensions(f);
}

pub fn adopt_drafts(f: &mut Frame) {
    catch_up(f);
    f.desk.adopt(f.cx.banks);
    f.sounds.adopt_drafts(&mut f.cx);
}

/// Ends all that comes from the bank in that slot.
pub fn close_bank(f: &mut Frame, slot: BankSlot) {
    catch_up(f);
    lifetime::for_scopes(f, |f, scope| {
        if f.cx.tree[scope].bank == slot {
            lifetime::kill(f, scope, Cause::because(Reason::Stopped));
        }
    });
}
