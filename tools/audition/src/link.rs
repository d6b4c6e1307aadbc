//! All that the window knows of an engine. What passes is plain data, so the engine can be in another process.

use std::sync::Arc;

use dalsegno::inspect::{Overrides, View};
use dalsegno::tools::Words;
use dalsegno_author::Message;
use dalsegno_format::bank::Bank;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use dalsegno_perform::Input;

use crate::log::Log;

/// A line to an engine. It keeps the log itself, since events go on coming while the window is not drawn.
pub trait Link: Send {
    /// Has the commands land together, now. A write to a held register moves the hold.
    fn send(&mut self, commands: &[Command]);

    /// Does what a line of a timeline says.
    fn obey(&mut self, line: &str) -> Result<(), Vec<Message>>;

    /// Replaces what is held, muted and soloed. That lasts through rebuilds and winding.
    fn set_overrides(&mut self, overrides: Overrides);

    /// Has it play on in a rebuilt bank.
    fn load(&mut self, bank: Input);

    /// The latest that is known, with the local registers of the emitter or sound named `focus`.
    fn read(&mut self, focus: NameId) -> Reading<'_>;
}

pub struct Reading<'a> {
    pub view: View,
    /// Frames a second.
    pub rate: u32,
    /// The bank that is being worked on.
    pub bank: &'a Arc<Bank>,
    /// Gives the banks that `view` names by serial, and the text of its names.
    pub words: &'a Words,
    pub log: &'a Log,
    pub overrides: &'a Overrides,
}
