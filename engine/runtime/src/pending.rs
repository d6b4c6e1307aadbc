//! Stands in until core can save.
use dalsegno_core::{command::Handle, conductor::*, output::Output};
pub(crate) struct Save;
impl Save {
    pub fn new(_: &Capacities) -> Self {
        Self
    }
    pub fn to_bytes(&self) -> Vec<u8> {
        Vec::new()
    }
    pub fn from_bytes(_: &[u8]) -> Result<Self, &'static str> {
        Err("saves cannot be read yet")
    }
    pub fn last_handle(&self) -> Handle {
        Handle(0)
    }
}
pub(crate) trait Saving {
    fn capture(&self, _: &mut Save) {}
    fn restore(&mut self, _: &Save, _: &mut dyn Output) {}
}
impl Saving for Conductor {}
