//! Holding the game's commands until a player's count of beats comes to theirs.

use super::state::Frame;
use crate::conductor::cause::Cause;
use crate::conductor::clock::frames_for;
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
pub fn give_up(f: &mut Frame, command: Command, reason: Reason) {
    if let Command::Play { sound, handle, .. } = command {
        f.cx.report(EventKind::SoundBlocked { sound, handle }, None, Cause::because(reason));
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
