//! Stands in for the importers in a library that is built without them.

use std::sync::Arc;

use dalsegno_format::bank::{Bank, Contents};

use super::clip::Clip;
use super::contents::unusable;
use super::options::Options;
use crate::error::Result;

const MISSING: &str = "the engine was built without `import`, and so reads no audio or MIDI files";

pub(super) fn decode(_: &str, _: &[u8], _: &mut Vec<String>) -> Result<Clip> {
    Err(unusable(MISSING))
}

pub(super) fn sequence(_: Contents, _: &[u8], _: Options, _: &[Arc<Bank>], _: &mut Vec<String>) -> Result<Bank> {
    Err(unusable(MISSING))
}
