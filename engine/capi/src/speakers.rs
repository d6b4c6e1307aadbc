//! What the player listens on.

use std::mem::MaybeUninit;

use dalsegno::Layout;

use crate::boundary::null;
use crate::handles::{dsg_engine, with_engine};
use crate::status::{Outcome, Refusal, dsg_status};

/// For dsg_config.speakers: two channels, left and right. Channels are always in WAV's order.
pub const DSG_SPEAKERS_STEREO: u32 = 0;
/// One channel.
pub const DSG_SPEAKERS_MONO: u32 = 1;
/// Two, with sounds that have a place filtered as a head would.
pub const DSG_SPEAKERS_HEADPHONES: u32 = 2;
/// Four: left, right, back left and back right.
pub const DSG_SPEAKERS_QUAD: u32 = 3;
/// Six: left, right, centre, LFE, surround left and surround right.
pub const DSG_SPEAKERS_5_1: u32 = 4;
/// Eight: left, right, centre, LFE, back left, back right, side left and side right.
pub const DSG_SPEAKERS_7_1: u32 = 5;

const LAYOUTS: [(u32, Layout); 6] = [
    (DSG_SPEAKERS_STEREO, Layout::Stereo),
    (DSG_SPEAKERS_MONO, Layout::Mono),
    (DSG_SPEAKERS_HEADPHONES, Layout::Headphones),
    (DSG_SPEAKERS_QUAD, Layout::Quad),
    (DSG_SPEAKERS_5_1, Layout::Surround51),
    (DSG_SPEAKERS_7_1, Layout::Surround71),
];

pub(crate) fn layout(speakers: u32) -> Outcome<Layout> {
    let found = LAYOUTS.iter().find(|(constant, _)| *constant == speakers);
    found.map(|(_, layout)| *layout).ok_or(Refusal::argument("`speakers` is not a DSG_SPEAKERS_ constant"))
}

/// Mixes for other speakers from now on. Everything plays on through a dip of 5 ms, but the tails of effects end. An
/// engine on a device opens that again if the channels differ. A host's buffers keep their channels until it calls
/// dsg_set_output_speakers.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_speakers(engine: *mut dsg_engine, speakers: u32) -> dsg_status {
    with_engine(engine, |engine| Ok(engine.set_speakers(layout(speakers)?)?))
}

/// What the engine mixes for: a DSG_SPEAKERS_ constant.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_get_speakers(engine: *mut dsg_engine, speakers: Option<&mut MaybeUninit<u32>>) -> dsg_status {
    with_engine(engine, |engine| {
        let (out, own) = (speakers.ok_or_else(|| null("speakers"))?, engine.speakers());
        out.write(LAYOUTS.iter().find(|(_, layout)| *layout == own).map_or(0, |(constant, _)| *constant));
        Ok(())
    })
}
