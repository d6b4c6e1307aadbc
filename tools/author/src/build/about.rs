//! The bank's name and needs.

use dalsegno_format::bank::{About, Profile};

use super::messages::Messages;
use super::mix;
use crate::project::keys;

/// The PlayStation's sound chip has this many voices.
const PS1_VOICES: u32 = 24;

pub(super) fn about(messages: &mut Messages, bank: &keys::Bank) -> About {
    let (profile, usual) = match bank.profile {
        keys::Profile::Modern => (Profile::Modern, About::default().voices),
        keys::Profile::Ps1 => (Profile::Ps1, PS1_VOICES),
    };
    if let Some(voices) = bank.voices.as_ref().filter(|voices| profile == Profile::Ps1 && voices.value > usual) {
        messages.error(&voices.span, format!("the `ps1` profile has {PS1_VOICES} voices at most"));
    }
    let voices = bank.voices.as_ref().map_or(usual, |voices| voices.value);
    if let Some(reserved) = bank.music_voices.as_ref().filter(|reserved| reserved.value > voices) {
        messages.error(&reserved.span, format!("`music_voices` is more than the bank's {voices} voices"));
    }
    let music_voices = bank.music_voices.as_ref().map_or(voices / 2, |reserved| reserved.value);
    let (room, ps1_room) = bank.room.as_ref().map(mix::room).unzip();
    let (ps1_room, ceiling) = (ps1_room.flatten(), bank.ceiling);
    About { name: bank.name.as_str().into(), voices, music_voices, profile, room, ps1_room, ceiling }
}
