//! The back door for Dalsegno's own tools. It shows core's types, and may change in any release.

use std::ops::RangeInclusive;

use dalsegno_core::conductor::Conductor;
use dalsegno_format::QUANTUM;
use dalsegno_format::command::Command;
use dalsegno_format::event::{BankSerial, Event};

pub use crate::arguments::{check_numbers, exact_duration};
#[cfg(feature = "device")]
pub use crate::device::Speaker;
pub use crate::game::{Opened, QUALITIES, RECORDING_VERSION, command_line};
pub use crate::words::{Kind, Words};
use crate::{Config, Engine, Quality, Renderer, Result};

/// Events that a trace holds before it has to grow.
const TRACE_ROOM: usize = 1 << 15;

/// Sends commands as one batch, without checking their names.
pub fn send(engine: &Engine, commands: &[Command]) -> Result<()> {
    commands.iter().try_for_each(check_numbers)?;
    engine.shared().lock().send(commands, crate::channel::NOW)
}

/// Loads a bank, and gives the serial by which events will name it.
pub fn load(engine: &Engine, bank: Opened) -> Result<BankSerial> {
    engine.shared().lock().install(bank)
}

/// Restores a save, with the game's own bus settings if `everything` is set.
pub fn restore(engine: &Engine, save: &[u8], everything: bool) -> Result<()> {
    engine.restore_some(save, everything)
}

/// The settings of `config` that are plain counts, by name, with their limits.
pub fn counts(config: &mut Config) -> [(&'static str, &mut u32, RangeInclusive<u32>); 8] {
    config.counts()
}

/// The renderer's conductor, to look at between buffers.
pub fn conductor(renderer: &Renderer) -> &Conductor {
    &renderer.stage.conductor
}

/// Keeps every event from now on, for [`take_trace`].
pub fn begin_trace(renderer: &mut Renderer) {
    renderer.reporter.trace = Some(Vec::with_capacity(TRACE_ROOM));
}

/// The events since the last call.
pub fn take_trace(renderer: &mut Renderer) -> impl Iterator<Item = Event> + '_ {
    renderer.reporter.trace.iter_mut().flat_map(|trace| trace.drain(..))
}

/// Runs on to `frame`, which lies in the next quantum to be rendered, so that calls made now will land on it.
pub fn run_until(renderer: &mut Renderer, frame: u64) {
    let last = renderer.stage.frame() | (QUANTUM as u64 - 1);
    renderer.run_until(frame.min(last));
}

/// Carries out the calls that have been made, without rendering.
pub fn take_calls(renderer: &mut Renderer) {
    renderer.take_calls();
    renderer.intake.send_back_retired(&mut renderer.stage);
    renderer.reporter.publish(&renderer.stage, &renderer.intake);
}

/// Lets time pass in silence, from event to event. The mixer is left behind, so render nothing afterwards.
pub fn skip(renderer: &mut Renderer, frames: u64) {
    let (conductor, mut out) = renderer.stage.wired(&mut renderer.reporter);
    conductor.skip(frames, &mut out);
}

/// Whether nothing more will be heard unless the game asks for it.
pub fn is_silent(renderer: &Renderer) -> bool {
    renderer.stage.conductor.is_idle() && renderer.stage.mixer.is_silent()
}

/// Changes how the mixer sounds while it plays.
pub fn set_sound(renderer: &mut Renderer, quality: Option<Quality>, dry: bool) {
    renderer.stage.mixer.set_quality(quality);
    renderer.stage.mixer.set_dry(dry);
}
