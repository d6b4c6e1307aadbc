//! Brings a playback whose script has been edited to the settings that its statements would have given it by now.
//!
//! The statements that lie behind are rehearsed in the order written, with the registers as they are now. Only what
//! they set on the music and the buses is kept: nothing is played, and no jump is taken.

use super::state::Frame;
use super::values;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::PlaybackId;
use crate::conductor::script::{Action, Rehearsal, Thread};
use dalsegno_format::bank::{Op, Target};

/// Enough for some thousands of statements.
const OPS: i64 = 200_000;

/// Call when the script has run its set-up again.
pub fn chase(f: &mut Frame, id: PlaybackId) -> Option<()> {
    let (script, until) = (f.cx.tree[id].script?, f.playbacks[id].transport.tick);
    let placed = f.cx.banks.script(f.scripts[script].code).code.iter().position(|op| *op == Op::Enter)? + 1;
    let (mut rehearsal, mut thread) =
        (Rehearsal::within(&f.scripts[script], OPS), Thread::new(script, id.into(), placed as u32));
    f.cx.random.rehearse(true);
    while let Ok(Some((_, action))) = rehearsal.interpreter(f.host_with(None)).next_action(&mut thread) {
        match action {
            Action::At(tick) if tick > until => break,
            Action::Set(Target::Register(_) | Target::Variable(_), _) => {}
            Action::Sweep(Target::Register(_) | Target::Variable(_), ..) => {}
            Action::Set(target, value) | Action::Sweep(target, value, _) => {
                values::set_target(f, script, target, value, Asker::new(id.into(), Cause::RESTORED));
            }
            Action::Bind(target, pc) => values::bind_target(f, script, target, pc),
            _ => {}
        }
    }
    f.cx.random.rehearse(false);
    Some(())
}
