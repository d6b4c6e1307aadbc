//! Tells whether the music has kept to a forecast.

use dalsegno_format::event::{Event, EventKind};

/// Whether the engine was built with forecasts. Without them, none of their code is linked.
pub(crate) const FORECASTS: bool = cfg!(feature = "forecast");

/// Sums up the events that a forecast would hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub count: u64,
    sum: u64,
}

impl Tally {
    /// Says whether it is such an event.
    pub(crate) fn add(&mut self, event: &Event) -> bool {
        use EventKind::*;
        let what = match event.kind {
            _ if !FORECASTS || event.player.is_none() => return false,
            NoteOn { key, .. } | NoteOff { key, .. } => key.into(),
            SequenceStart { name } | SequenceEnd { name } | Marker { name } | Emit { name } => name.0,
            Register { name, value, local: false } => name.0 ^ u64::from(value),
            Jump { to, .. } => to as u64,
            Beat { beat, .. } => beat as u64,
            _ => return false,
        };
        // Any large odd number keeps a change of frame from making up for another change.
        self.sum = self.sum.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(what ^ event.frame.rotate_left(24));
        self.count += 1;
        true
    }
}
