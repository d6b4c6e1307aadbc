//! What the buses need of the other parts.

use super::state::Frame;
use crate::conductor::address::Address;
use dalsegno_format::name::NameId;

/// The address of a bus's knob, if the loaded banks have it.
pub fn knob_address(f: &Frame, bus: NameId, name: NameId) -> Option<Address> {
    let bus = f.cx.banks.buses().named(bus)?;
    Some(Address::Knob(bus, name, f.cx.banks.knob(bus, name)?.1.setting))
}

/// Works out the mix for the quantum that begins on this frame. Delays follow `main`, or else the oldest player.
pub fn update_desk(f: &mut Frame) {
    if f.desk.knobs().has_delays()
        && let Some(lead) = f.cx.tree.lead_player().and_then(|id| f.players.view(f.cx.as_ref(), f.playbacks, id))
    {
        let beat = lead.beat_frames as f32 / f.cx.clock.rate as f32;
        if beat != f.desk.knobs().beat() {
            f.desk.knobs_mut().set_beat(beat);
        }
    }
    f.desk.update(f.cx.banks, f.cx.clock.rate, f.cx.voices.audible().map(|it| it.bus));
}
