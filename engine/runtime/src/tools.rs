//! How Dalsegno's own tools drive an engine whose renderer they hold. It may change in any release.

pub use dalsegno_core::conductor::Coordinates;
use dalsegno_format::QUANTUM;
use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::BankSerial;

pub use crate::bounds::check_knob;
use crate::bounds::check_numbers;
#[cfg(feature = "device")]
pub use crate::device::{News, Speaker};
use crate::error::Result;
use crate::game::{Engine, Forecast};
pub use crate::game::{Opened, Spellings};
pub use crate::import::{Clip, Material, Options as ImportOptions};
use crate::inspect::Inspector;
pub use crate::render::Wait;
use crate::render::{Job, Renderer, Watcher};
pub use crate::words::{Kind, Words};

/// Sends commands as one batch, without checking their names.
pub fn send(engine: &Engine, commands: &[Command]) -> Result<()> {
    commands.iter().try_for_each(check_numbers)?;
    engine.shared().lock().send(commands, crate::channel::NOW)
}

/// The same for one that waits for a beat.
pub fn cue(engine: &Engine, Cue { player, beat, command }: Cue) -> Result<()> {
    check_numbers(&command)?;
    engine.shared().lock().send_on(&[command], player, beat)
}

/// Loads a bank, and gives the serial by which events will name it.
pub fn load(engine: &Engine, bank: &Opened) -> Result<BankSerial> {
    engine.shared().load(bank)
}

/// Restores a save, with the game's own bus settings if `everything` is set.
pub fn restore(engine: &Engine, save: &[u8], everything: bool) -> Result<()> {
    engine.shared().restore(save, everything)
}

/// Watches from the renderer's next call on, in place of any other inspector. With `wait` no event is lost, but the
/// renderer is no longer fit for real time.
pub fn watch(engine: &Engine, wait: Option<Wait>) -> Result<Inspector> {
    let (watcher, inspector) = Watcher::new(&engine.shared().config, wait);
    engine.shared().lock().start(Job::Watch(Some(watcher))).map(|()| inspector)
}

/// Serves what a stream says as a listening game would serve a tool, on this thread, until it ends or makes no sense.
#[cfg(feature = "attach")]
pub fn serve(engine: &Engine, token: &str, stream: impl std::io::Read + std::io::Write) {
    crate::game::serve(engine.shared(), token, stream);
}

/// Where a player will be heard to be when `frame` leaves the mixer, with the game's own latency allowed for.
pub fn song(engine: &Engine, player: dalsegno_format::name::NameId, frame: u64) -> Option<crate::Song> {
    let heard = frame.saturating_add_signed(-engine.shared().lock().latency);
    engine.song_on(crate::Id(player).into(), heard)
}

/// A forecast's events, as the conductor reported them.
pub fn foreseen(forecast: &Forecast) -> impl Iterator<Item = &dalsegno_format::event::Event> {
    forecast.reported()
}

/// Waits until the banks that the renderer has let go are freed.
pub fn flush(engine: &Engine) {
    engine.pump();
    engine.shared().worker.flush();
}

/// Drops the engine here, once the calls that are under way have ended and its other handles are gone.
#[allow(clippy::disallowed_methods, reason = "this is the game's thread")]
pub fn close(engine: Engine) {
    engine.stop_listening();
    while std::sync::Arc::strong_count(engine.shared()) > 1 {
        std::thread::yield_now();
    }
}

/// The first frame that has not been played.
pub fn frame(renderer: &Renderer) -> u64 {
    renderer.stage.frame()
}

/// Runs on to `frame`, which lies in the next quantum to be rendered, so that calls made now will land on it.
pub fn run_until(renderer: &mut Renderer, frame: u64) {
    let last = renderer.stage.frame() | (QUANTUM as u64 - 1);
    renderer.run_until(frame.min(last));
}

/// Carries out the calls that have been made, and answers an inspector, without rendering.
pub fn take_calls(renderer: &mut Renderer) {
    renderer.take_calls();
    renderer.intake.send_back_retired(&mut renderer.stage, &mut renderer.reporter);
    renderer.publish();
}

/// Lets time pass in silence, from event to event. The mixer is left behind, so render nothing afterwards.
pub fn skip(renderer: &mut Renderer, frames: u64) {
    let (conductor, mut out) = renderer.stage.wired(&mut renderer.reporter);
    conductor.skip(frames, &mut out);
}

/// The most that the limiter has taken off, in dB.
pub fn limited(renderer: &Renderer) -> f32 {
    renderer.stage.mixer.limited()
}

/// Whether nothing is playing, and nothing will happen unless the game asks for it.
pub fn is_idle(renderer: &Renderer) -> bool {
    renderer.stage.conductor.is_idle()
}

/// The same, once the effects' tails have died too.
pub fn is_silent(renderer: &Renderer) -> bool {
    is_idle(renderer) && renderer.stage.mixer.is_silent()
}
