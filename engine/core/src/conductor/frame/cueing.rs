//! Holding the game's commands until a player's count of beats comes to theirs.

use super::state::Frame;
use crate::conductor::cause::Cause;
use crate::conductor::clock::frames_for;
use crate::conductor::restoring::Restoring;
use dalsegno_format::command::{Command, Cue, Subject};
use dalsegno_format::event::{EventKind, Noun, Reason, Resource};

pub fn add(f: &mut Frame, cue: Cue) {
    if f.cx.tree.running_player(cue.player).is_none() {
        f.cx.report_unknown(Noun::RunningPlayer, cue.player, None, Cause::GAME);
        give_up(f, cue.command, Reason::Stopped);
    } else if !f.cues.add(cue) {
        f.cx.report_full(Resource::Cues, None, Cause::GAME);
        give_up(f, cue.command, Reason::Full);
    }
}

/// The game is told of each sound that will never start.
fn give_up(f: &mut Frame, command: Command, reason: Reason) {
    refusal_of(command).inspect(|refusal| f.cx.report(*refusal, None, Cause::because(reason)));
}

fn refusal_of(command: Command) -> Option<EventKind> {
    if let Command::Play { sound, handle, .. } = command {
        Some(EventKind::SoundBlocked { sound, handle })
    } else {
        None
    }
}

/// Call once a restore has taken scopes away. Only the cues of the players that it keeps are left.
pub fn clear(f: &mut Frame, restoring: &mut Restoring) {
    let cx = f.cx.as_ref();
    f.cues.retain(|cue| {
        let stays = cx.tree.running_player(cue.player).is_some();
        let refusal = refusal_of(cue.command).filter(|_| !stays);
        refusal.inspect(|refusal| restoring.hold_end(u64::MAX, cx.event(*refusal, None, Cause::RESTORED)));
        stays
    });
}

/// Cues come before the players in a save, so one that is running has been kept.
pub fn restore(f: &mut Frame, cue: Cue, restoring: &mut Restoring) {
    if f.cx.tree.running_player(cue.player).is_none() && f.cues.add(cue) {
        refusal_of(cue.command).inspect(|refusal| restoring.forget_end(*refusal));
    }
}

/// A stop takes back the play of its handle, if that is still waiting.
pub fn cancel(f: &mut Frame, command: &Command) {
    let Command::Stop { subject: Subject::Handle(stopped), .. } = *command else { return };
    let is_its_play = |cue: &Cue| matches!(cue.command, Command::Play { handle, .. } if handle == Some(stopped));
    if let Some(at) = f.cues.all().iter().position(is_its_play) {
        let play = f.cues.take(at);
        give_up(f, play, Reason::Stopped);
    }
}

/// Gives up those whose player has stopped.
pub fn drop_stranded(f: &mut Frame) {
    let stranded =
        |f: &Frame| f.cues.firsts().find(|(_, cue)| f.cx.tree.running_player(cue.player).is_none()).map(|it| it.0);
    while let Some(at) = stranded(f) {
        let command = f.cues.take(at);
        give_up(f, command, Reason::Stopped);
    }
}

/// The frames until a cue's beat, if its player is moving and does not jump first.
fn wait_of(f: &Frame, cue: &Cue) -> Option<u64> {
    let id = f.cx.tree[f.cx.tree.running_player(cue.player)?].current.filter(|id| !f.cx.tree[*id].rests())?;
    let music = f.playbacks.timing(f.cx.as_ref(), id);
    let tick = music.sequence.time.tick_of_beats(cue.beat - f.playbacks.beats.offset(id));
    let transport = &music.playback.transport;
    Some(frames_for(music.time_at(tick) - transport.time, transport.pace))
}

pub fn take_due(f: &mut Frame) -> Option<Command> {
    let (at, _) = f.cues.firsts().find(|(_, cue)| wait_of(f, cue) == Some(0))?;
    Some(f.cues.take(at))
}

pub fn frames_to_next(f: &Frame) -> Option<u64> {
    f.cues.firsts().filter_map(|(_, cue)| wait_of(f, cue)).min()
}
