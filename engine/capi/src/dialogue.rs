//! The languages of dialogue.

use crate::boundary::dsg_text;
use crate::handles::{dsg_engine, with_controls};
use crate::status::dsg_status;

/// Chooses the language in which lines are spoken and that of their subtitles, from the next line on. `text` may be
/// NULL, for the same as `voice`. Load the voice's bank first: that of "fr" beside game.dsb is game.fr.dsb. A restore
/// brings back the languages of its save.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_language(engine: *mut dsg_engine, voice: dsg_text, text: dsg_text) -> dsg_status {
    with_controls(engine, |engine| {
        let voice = voice.name("voice")?;
        Ok(engine.set_language(voice, text.optional_name("text")?.unwrap_or(voice))?)
    })
}
