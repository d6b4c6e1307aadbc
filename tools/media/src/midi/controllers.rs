//! The curves that controllers draw, for the registers that follow them.

use dalsegno_format::bank::{Index, MAX_REGISTER_CURVES, Register};
use dalsegno_format::time::Tick;

/// Each message of a controller, whatever its channel: its tick, its number and its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controllers(Vec<(Tick, u8, u8)>);

impl Controllers {
    pub(super) fn add(&mut self, tick: Tick, number: u8, value: u8) {
        self.0.push((tick, number, value));
    }

    /// What a sequence holds of these registers.
    pub fn curves(&self, registers: &[Register]) -> Vec<(Index, Vec<(Tick, u8)>)> {
        let curve = |(register, index): (&Register, Index)| {
            let number = register.controller?;
            let mut points: Vec<_> = self.0.iter().filter(|it| it.1 == number).map(|it| (it.0, it.2)).collect();
            points.sort_by_key(|(tick, _)| *tick);
            points.dedup_by_key(|(_, value)| *value);
            (!points.is_empty()).then_some((index, points))
        };
        registers.iter().zip(0..).filter_map(curve).take(MAX_REGISTER_CURVES).collect()
    }
}
