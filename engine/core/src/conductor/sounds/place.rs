//! Where a sound is in its sample: where it starts, going elsewhere, and telling the game.

use super::{Sounds, Start};
use crate::conductor::banks::Asset;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::{ScopeId, SoundId, VoiceId};
use crate::conductor::space::Space;
use crate::conductor::view::{SoundPlace, SoundState};
use dalsegno_format::event::Reason;
use dalsegno_format::run::FRAME;
use dalsegno_format::save::Life;

/// Cross-fades a sound's own voice to so many seconds into its sample. After an error the sound has no voice.
pub fn seek(sounds: &Sounds, cx: &mut Context, space: &Space, id: SoundId, seconds: f64) -> Result<(), Reason> {
    let Some(old) = cx.voices.of_sound(id).filter(|_| !cx.tree[id].is_over()) else { return Ok(()) };
    let sample = Asset { bank: cx.voices[old].bank, index: cx.voices[old].voice.sample() };
    let (voices, mut sink) = cx.voices_and_sink();
    voices.disown(&mut sink, old);
    sounds.start_sample(cx, space, id, sample, Start::Seconds(seconds)).map(drop)
}

/// A sound's own voice, or else that of the oldest sound below it that has one.
fn leading_voice(cx: ContextRef, id: SoundId) -> Option<VoiceId> {
    let below = || cx.tree.children_oldest_first(id.into()).filter_map(ScopeId::sound);
    cx.voices.of_sound(id).or_else(|| below().find_map(|child| leading_voice(cx, child)))
}

/// Every sound that has a handle, in the order of those.
pub fn places<'a>(sounds: &'a Sounds, cx: ContextRef<'a>) -> impl Iterator<Item = SoundPlace> + 'a {
    sounds.handles.iter().map(move |(handle, id)| {
        let scope = &cx.tree[id];
        let state = match scope.life {
            Life::Live if sounds[id].is_waiting() => SoundState::Waiting,
            Life::Over if scope.ended_by != Reason::Finished => SoundState::Stopping,
            Life::Live | Life::Over if scope.suspended => SoundState::Paused,
            Life::Live | Life::Over => SoundState::Playing,
            Life::Stopping(_) | Life::StoppingSuspended | Life::Fading => SoundState::Stopping,
        };
        let mut place = SoundPlace::new(handle, scope.name, state);
        if let Some(it) = leading_voice(cx, id).map(|voice| &cx.voices[voice]) {
            let (sample, travel) = (&cx.banks.get(it.bank).samples[it.voice.sample() as usize], it.voice.travel());
            let seconds = |position: u64| position as f64 / (FRAME as f64 * sample.rate);
            (place.frame, place.position, place.speed) = (travel.frame, seconds(travel.position), seconds(travel.step));
            place.length = Some(sample.seconds());
            place.looped = travel.looped.map(|ends| ends.map(|frame| f64::from(frame) / sample.rate));
            place.is_steady = travel.is_steady;
        }
        place
    })
}
