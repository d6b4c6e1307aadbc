//! The music and the game: where it is, moving it, its notes, and the game's own.

use dalsegno::{Parts, Song};

use crate::boundary::{Foreign, Versioned, dsg_text};
use crate::controls::time;
use crate::handles::{self, Object, dsg_engine, with_controls, with_engine};
use crate::status::{Outcome, Refusal, dsg_status, guarded};

/// Where a player is heard to be.
#[repr(C)]
pub struct dsg_song {
    /// Set by DSG_INIT.
    pub size: u32,
    /// 1 while it stands still.
    pub paused: u32,
    /// The hash of the name of the sequence that it is playing.
    pub sequence: u64,
    /// From the start of that, at its written tempo. A loop or a jump takes it back.
    pub seconds: f64,
    /// The sequence's length, in the same seconds.
    pub length: f64,
    /// The same place in beats, from 0 at bar 1. A pickup's are negative.
    pub beats: f64,
    /// The beats that the player has played, counted on through loops, jumps, switches and calls. Until the first of
    /// those it equals `beats`, and it always has the same fraction. dsg_batch_submit_on goes by it.
    pub count: f64,
    /// Beats a minute, with what scripts have made of the tempo.
    pub tempo: f64,
    /// From 1; a pickup lies in bar 0.
    pub bar: i32,
    /// From 1, within the bar.
    pub beat: i32,
}

// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_song {}

fn byte(value: u32, what: &str) -> Outcome<u8> {
    u8::try_from(value).map_err(|_| Refusal::argument(format!("`{what}` is {value}, which is out of range")))
}

/// Where a player is heard to be, whether it is moving or paused, or DSG_EMPTY while it plays nothing. Like the clock,
/// this moves smoothly between buffers and allows for all latency.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_get_song(engine: *mut dsg_engine, player: dsg_text, song: *mut dsg_song) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(song, "song") }?;
        let Song { sequence, seconds, length, beats, count, bar, beat, tempo, paused, .. } =
            engine.song(player.name("player")?).ok_or(Refusal::EMPTY)?;
        let (sequence, paused) = (sequence.to_bits(), paused.into());
        out.write(dsg_song { size: 0, paused, sequence, seconds, length, beats, count, tempo, bar, beat });
        Ok(())
    })
}

/// Adds a delay of the game's own, from -2 to 2 seconds, to what dsg_get_clock and dsg_get_song allow for, whether the
/// engine has a device or is pulled. This is for what a player calibrates. The audio itself does not change.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_extra_latency(engine: *mut dsg_engine, seconds: f64) -> dsg_status {
    with_engine(engine, |engine| Ok(engine.set_extra_latency(seconds)?))
}

/// Moves a player within the sequence that it is playing, even while it is paused. DSG_SECONDS count from the start,
/// and DSG_BEATS and DSG_BARS from 0 at bar 1: in 4/4, the third beat of bar 9 is 8.5 bars.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_seek(engine: *mut dsg_engine, player: dsg_text, position: f64, unit: u32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.seek(player.name("player")?, time(position, unit)?)?))
}

/// Plays a note on one of a bank's instruments, for a length of time. With DSG_DEFAULT_TIME it is held until that key
/// is played again, and a `velocity` of 0 only lets the key go. dsg_stop and dsg_pause take the instrument's name.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_play_note(
    engine: *mut dsg_engine,
    instrument: dsg_text,
    key: u32,
    velocity: u32,
    length: f64,
    unit: u32,
) -> dsg_status {
    with_controls(engine, |engine| {
        let (key, velocity) = (byte(key, "key")?, byte(velocity, "velocity")?);
        Ok(engine.play_note(instrument.name("instrument")?, key, velocity, time(length, unit)?)?)
    })
}

/// Has the notes of the tracks named `part`, or else of a `channel` from 1, polled as DSG_EVENT_NOTE_ON and
/// DSG_EVENT_NOTE_OFF or, if `on` is 0, no longer. NULL and 0 stand for every part. Choices add up, and outlast
/// restores and reloads.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_report_notes(engine: *mut dsg_engine, part: dsg_text, channel: u32, on: u32) -> dsg_status {
    with_engine(engine, |engine| {
        let parts = match (part.optional_name("part")?, u16::try_from(channel).unwrap_or(u16::MAX)) {
            (None, 0) => Parts::All,
            (None, channel) => Parts::Channel(channel),
            (Some(name), 0) => Parts::Named(name),
            _ => return Err(Refusal::argument("give a `part` or a `channel`, but not both")),
        };
        Ok(engine.report_notes(parts, on != 0)?)
    })
}

/// Sends a batch's calls, to land when a player's dsg_song.count comes to `count`, or at once if it is past that. A
/// pause or a change of tempo moves them with the music. If the player stops first, they are dropped.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_batch_submit_on(batch: *mut dsg_engine, player: dsg_text, count: f64) -> dsg_status {
    guarded(|| match &*handles::find(batch, "batch")? {
        Object::Batch(batch) => Ok(batch.submit_on(player.name("player")?, count)?),
        other => Err(handles::mistaken(other, "batch", "is not a batch")),
    })
}
