//! Forecasts.

use std::mem::MaybeUninit;

use dalsegno::Forecast;

use crate::boundary::{Foreign, Versioned, null};
use crate::handles::{self, Object, dsg_engine, dsg_forecast};
use crate::patience::Patience;
use crate::reports::{dsg_event, event_for};
use crate::status::{Outcome, Refusal, dsg_status, guarded};
use crate::texts::Poller;

/// How a forecast stands.
#[repr(C)]
pub struct dsg_forecast_state {
    /// Set by DSG_INIT.
    pub size: u32,
    /// 1 once it can no longer be trusted: the game has made a call that may change the music, the music has departed
    /// from it, or all of it has been rendered.
    pub stale: u32,
    /// The first frame that it covers, which is the first that had not been rendered.
    pub start: u64,
    /// The frame after its last.
    pub end: u64,
    /// How many events it holds.
    pub count: u32,
    /// Always 0.
    pub reserved: u32,
}

// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_forecast_state {}

#[allow(clippy::disallowed_types, reason = "this is the game's thread")]
fn with_forecast(
    forecast: *mut dsg_forecast,
    body: impl FnOnce(&Forecast, &std::sync::Mutex<Option<Poller>>) -> Outcome,
) -> Outcome {
    match &*handles::find(forecast, "forecast")? {
        Object::Forecast(forecast, poller) if cfg!(feature = "forecast") => body(forecast, poller),
        other => Err(handles::mistaken(other, "forecast", "is not a forecast")),
    }
}

/// Asks what the music will do in the next so many seconds, up to 60, if the game changes nothing: the notes of every
/// part, beats, bars, markers, jumps, the starts and ends of sequences, and the music's `emit`s and writes. It follows
/// loops, branches, chance and the calls that are already scheduled, and is exact to the frame.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_forecast_create(
    engine: *mut dsg_engine,
    seconds: f64,
    forecast: Option<&mut MaybeUninit<*mut dsg_forecast>>,
) -> dsg_status {
    let out = forecast.map(|out| out.write(std::ptr::null_mut()));
    guarded(|| match &*handles::find(engine, "engine")? {
        Object::Engine(owner, poller) => {
            let out = out.ok_or_else(|| null("forecast"))?;
            *out = handles::add(Object::Forecast(owner.forecast(seconds)?, poller.clone()), engine);
            Ok(())
        }
        other => Err(handles::mistaken(other, "engine", "is not an engine itself")),
    })
}

/// How a forecast stands, or DSG_EMPTY if the renderer has not run within `wait_ms`. The first call after it has plays
/// a copy of the engine's state ahead in silence, on the caller's thread.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_forecast_get(
    forecast: *mut dsg_forecast,
    wait_ms: u32,
    state: *mut dsg_forecast_state,
) -> dsg_status {
    guarded(|| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(state, "state") }?;
        let mut patience = Patience::new(wait_ms);
        loop {
            let outcome = with_forecast(forecast, |forecast, _| {
                let (count, frames) = (forecast.events().ok_or(Refusal::EMPTY)?.len() as u32, forecast.frames());
                let (stale, start, end) = (forecast.is_stale().into(), frames.start, frames.end);
                out.write(dsg_forecast_state { size: 0, stale, start, end, count, reserved: 0 });
                Ok(())
            });
            if !matches!(outcome, Err(Refusal(dsg_status::DSG_EMPTY, _))) || !patience.waits() {
                return outcome;
            }
        }
    })
}

/// One of a forecast's events, from 0 and in order of frame, or DSG_EMPTY if there are not so many yet.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_forecast_event(
    forecast: *mut dsg_forecast,
    index: u32,
    event: *mut dsg_event,
) -> dsg_status {
    guarded(|| {
        with_forecast(forecast, |forecast, poller| {
            // SAFETY: the header binds the caller to a struct of the size that it states.
            let out = unsafe { Foreign::new(event, "event") }?;
            let event = forecast.events().and_then(|events| events.get(index as usize)).ok_or(Refusal::EMPTY)?;
            out.write(event_for(event, handles::lock(poller).get_or_insert_with(Poller::new).texts.keep(event)));
            Ok(())
        })
    })
}

/// Frees a forecast; NULL does nothing.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_forecast_destroy(forecast: *mut dsg_forecast) -> dsg_status {
    let is_one = || -> Outcome<bool> {
        Ok(matches!(*handles::find(forecast, "forecast")?, Object::Forecast(..) | Object::Orphan))
    };
    guarded(|| match forecast.is_null() || is_one()? {
        true => handles::remove(forecast.addr(), "forecast"),
        false => Err(handles::wrong("forecast", "is not a forecast")),
    })
}
