//! The notes that the game plays.
//!
//! They belong to a playback of their instrument's live sequence, in a player with no name. Both are over from the
//! start, so they have no beats and lead nothing, and go once the last note has rung out.

use super::state::Frame;
use crate::conductor::banks::Asset;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::{PlaybackId, ScopeId};
use crate::conductor::music::{Opening, Plan};
use crate::conductor::store::Walk;
use dalsegno_format::bank::Duration;
use dalsegno_format::event::{Noun, Resource};
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Life, Purpose};

/// With no length a note is held, and a velocity of 0 lets it go.
pub fn play_note(f: &mut Frame, instrument: NameId, [key, velocity]: [u8; 2], length: Option<Duration>) {
    let Some(sequence) = f.cx.banks.find_live(instrument, None) else {
        return f.cx.report_unknown(Noun::Instrument, instrument, None, Cause::GAME);
    };
    let (mut playbacks, mut open) = (Walk::default(), None);
    while let Some(id) = playbacks.next(f.cx.tree.playbacks()) {
        if f.playbacks[id].sequence == sequence {
            f.playbacks.lift_key(&mut f.cx, id, key);
            let is_fading = |it: ScopeId| f.cx.tree[it].fade < 1.0 || f.motions.frames_to_silence(it).is_some();
            open = open.or((!f.cx.tree.lineage(id.into()).any(is_fading)).then_some(id));
        }
    }
    if velocity > 0
        && let Some(id) = open.or_else(|| add(f, sequence, instrument))
    {
        let frames = length.map(|length| f.playbacks.frames_in(f.cx.as_ref(), length, None));
        f.playbacks.press_key(&mut f.cx, id, [key, velocity], frames);
    }
}

fn add(f: &mut Frame, sequence: Asset, instrument: NameId) -> Option<PlaybackId> {
    let player = f.players.add(&mut f.cx, NameId::NONE, Plan::empty(sequence.bank), None, Asker::GAME)?;
    f.cx.tree.set_life(player.into(), Life::Over);
    f.cx.tree.queue_review(player);
    let opening = Opening::at(f.cx.banks, sequence, 0);
    let Some(id) = f.playbacks.add(&mut f.cx, player, &opening) else {
        f.cx.report_full(Resource::Playbacks, None, Cause::GAME);
        return None;
    };
    f.cx.tree.set_life(id.into(), Life::Over);
    // Or else every note that follows a silence would be the first of its round robin.
    let turn = f.cx.random.deck(Purpose::Notes, instrument).fraction();
    f.playbacks.set_turns(id, turn);
    Some(id)
}
