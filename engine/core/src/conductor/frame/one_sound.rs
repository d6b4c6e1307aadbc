//! What the game does to a sound that is playing.

use super::state::Frame;
use super::{lifetime, playing, subjects, values};
use crate::conductor::address::Address;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::SoundId;
use crate::conductor::sounds;
use dalsegno_format::bank::Duration;
use dalsegno_format::command::{Handle, SoundParam, Subject};
use dalsegno_format::event::Noun;

pub fn set(f: &mut Frame, subject: Subject, (param, value): (SoundParam, f32), over: Option<Duration>, asker: Asker) {
    subjects::report_if_unknown(f, subject, Noun::Sound, asker);
    subjects::for_subject(f, subject, |f, scope| {
        let frames = over.map_or(0, |over| f.playbacks.frames_in(f.cx.as_ref(), over, Some(scope)));
        scope.sound().inspect(|id| _ = values::sweep(f, Address::GameSound(*id, param), value.into(), frames, None));
    });
}

pub fn seek(f: &mut Frame, handle: Handle, to: Duration) {
    if let Some(id) = f.sounds.with_handle(handle) {
        f.sounds.set_from(id, to);
        seek_with_layers(f, id, playing::seconds_in(f, to, Some(id.into())));
    }
}

fn seek_with_layers(f: &mut Frame, id: SoundId, seconds: f64) {
    if let Err(reason) = sounds::seek(f.sounds, &mut f.cx, f.space, id, seconds) {
        return lifetime::kill(f, id.into(), Cause::because(reason));
    }
    lifetime::for_children(f, id.into(), |f, child| {
        let is_layer = |it: &SoundId| {
            f.sounds.is_fixed_layer(f.cx.banks, id, *it) || f.motions.drive_of(Address::Share(*it)).is_some()
        };
        if let Some(layer) = child.sound().filter(is_layer) {
            seek_with_layers(f, layer, seconds);
        }
    });
}
