//! Saves and forecasts, which wait for the renderer. Each goes by the serial of the call that asked for it.

use dalsegno::{Forecast, PendingSave};

use crate::notes::Notes;

#[derive(Default)]
pub struct Pending {
    pub saves: Vec<(u64, PendingSave)>,
    /// With whether it has been given. It is then kept until it is stale.
    pub forecasts: Vec<(u64, Forecast, bool)>,
}

impl Pending {
    pub fn report(&mut self, notes: &mut Notes) {
        self.saves.retain(|(serial, save)| {
            let Some(bytes) = save.bytes() else { return true };
            notes.reply(*serial).bytes(bytes.len()).copy_from_slice(bytes);
            notes.end();
            false
        });
        self.forecasts.retain_mut(|(serial, forecast, is_given)| {
            let Some(events) = forecast.events() else { return true };
            if !std::mem::replace(is_given, true) {
                let frames = forecast.frames();
                notes.reply(*serial).record().numbers("start end", &[frames.start as f64, frames.end as f64]);
                notes.text("events").list();
                events.iter().for_each(|event| _ = notes.event(event));
                notes.end().end().end();
            }
            let is_stale = forecast.is_stale();
            if is_stale {
                notes.begin("stale").number(*serial as f64).end();
            }
            !is_stale
        });
    }
}
